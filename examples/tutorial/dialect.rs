//! The `bits` dialect: bit tricks on integers.

use spirula::num::{Int, Sign};
use spirula::{Dialect, Traits};

spirula::ops! {
    fn definitions;
    /// The bits of `lhs` that `rhs` lacks.
    CLEAR = "bits.clear": signature("(lhs: T, rhs: T) -> (result: T) where T: int")
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
        .traits(Traits::PURE)
        .evaluate(|inputs| inputs.map_ints(|[lhs, rhs]| Ok(lhs.and(&rhs.not()))));
    /// Rotates to the left, by the amount modulo the width.
    ROTATE = "bits.rotate": signature("(value: T, amount: T) -> (result: T) where T: int")
        .format("$value `by` $amount attr-dict `:` type($result)")
        .traits(Traits::PURE)
        .evaluate(|inputs| inputs.map_ints(|[value, amount]| Ok(rotate(value, amount))));
}

fn rotate(value: &Int, amount: &Int) -> Option<Int> {
    let width = value.width();
    let amount = amount.checked_rem(&Int::from_u128(width, width.into()), Sign::Unsigned)?.to_shift_amount(width)?;
    Some(value.shift_left(amount).or(&value.shift_right(width - amount, Sign::Unsigned)))
}

pub(crate) fn dialect() -> Dialect {
    Dialect::new("bits").ops(definitions()).constants(spirula_opt::arith::constant_op)
}
