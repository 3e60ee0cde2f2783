//! The ops from integers to integers of the same type.

use spirula::analysis::Bits;
use spirula::eval::{Datum, Inputs, Stop, constant};
use spirula::num::Sign::{Signed, Unsigned};
use spirula::num::{Int, Sign};
use spirula::{Body, OpDef, OpId, Traits};

use crate::LANEWISE;
use crate::flags::no_wrap;

spirula::ops! {
    pub(crate) fn integer_ops;
    /// The sum, wrapped.
    ADDI = "arith.addi": wrapping(Int::wrapping_add, Int::checked_add).traits(Traits::COMMUTATIVE).with(Bits::Add);
    /// The difference, wrapped.
    SUBI = "arith.subi": wrapping(Int::wrapping_sub, Int::checked_sub).with(Bits::Subtract);
    /// The product, wrapped.
    MULI = "arith.muli": wrapping(Int::wrapping_mul, Int::checked_mul).traits(Traits::COMMUTATIVE).with(Bits::Multiply);
    /// The unsigned quotient.
    DIVUI = "arith.divui": exact().division(Unsigned, Int::checked_div).with(Bits::Divide);
    /// The signed quotient, rounded toward zero.
    DIVSI = "arith.divsi": exact().division(Signed, Int::checked_div).with(Bits::SignedDivide);
    /// The unsigned quotient, rounded up.
    CEILDIVUI = "arith.ceildivui": binary().division(Unsigned, Int::checked_div_ceil);
    /// The signed quotient, rounded up.
    CEILDIVSI = "arith.ceildivsi": binary().division(Signed, Int::checked_div_ceil);
    /// The signed quotient, rounded down.
    FLOORDIVSI = "arith.floordivsi": binary().division(Signed, Int::checked_div_floor);
    /// The unsigned remainder.
    REMUI = "arith.remui": binary().division(Unsigned, Int::checked_rem).with(Bits::Remainder);
    /// The signed remainder, with the sign of the dividend.
    REMSI = "arith.remsi": binary().division(Signed, Int::checked_rem).with(Bits::SignedRemainder);
    /// Bitwise and.
    ANDI = "arith.andi": symmetric(Int::and).with(Bits::And);
    /// Bitwise or.
    ORI = "arith.ori": symmetric(Int::or).with(Bits::Or);
    /// Bitwise exclusive or.
    XORI = "arith.xori": symmetric(Int::xor).with(Bits::Xor);
    /// The greater, read as signed.
    MAXSI = "arith.maxsi": symmetric(|a, b| a.max(b, Signed)).with(Bits::Max(Signed));
    /// The greater, read as unsigned.
    MAXUI = "arith.maxui": symmetric(|a, b| a.max(b, Unsigned)).with(Bits::Max(Unsigned));
    /// The lesser, read as signed.
    MINSI = "arith.minsi": symmetric(|a, b| a.min(b, Signed)).with(Bits::Min(Signed));
    /// The lesser, read as unsigned.
    MINUI = "arith.minui": symmetric(|a, b| a.min(b, Unsigned)).with(Bits::Min(Unsigned));
    /// Shifts left. An amount of the width or more gives poison.
    SHLI = "arith.shli": overflowing().evaluate(shift_left).with(Bits::ShiftLeft);
    /// Shifts right, filling with zeros. An amount of the width or more gives poison.
    SHRUI = "arith.shrui": shift_right(Unsigned);
    /// Shifts right, filling with the sign. An amount of the width or more gives poison.
    SHRSI = "arith.shrsi": shift_right(Signed);
    /// The wrapped sum, and whether it carried.
    ADDUI_EXTENDED = "arith.addui_extended":
        signature("(lhs: T, rhs: T) -> (sum: T, overflow: bool_like(T)) where T: int_like")
        .format("$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")
        .result_names(|_, _, index, name| name.push_str(["sum", "overflow"][index.min(1)]))
        .pair(Int::wrapping_add, |a, b| Int::new(1, a.checked_add(b, Unsigned).is_none().into()));
    /// Both halves of the signed product.
    MULSI_EXTENDED = "arith.mulsi_extended": halves().pair(Int::wrapping_mul, |a, b| a.mul_high(b, Signed));
    /// Both halves of the unsigned product.
    MULUI_EXTENDED = "arith.mului_extended": halves().pair(Int::wrapping_mul, |a, b| a.mul_high(b, Unsigned));
}

type Total = fn(&Int, &Int) -> Int;
type Checked = fn(&Int, &Int, Sign) -> Option<Int>;

/// What the declarations above have in common.
trait IntegerOp: Into<OpDef> {
    fn binary(self) -> OpDef {
        (self.into().signature("(lhs: T, rhs: T) -> (result: T) where T: int_like"))
            .format("$lhs `,` $rhs attr-dict `:` type($result)")
    }

    fn exact(self) -> OpDef {
        (self.into().signature("(lhs: T, rhs: T) {isExact: unit?} -> (result: T) where T: int_like"))
            .format("$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)")
    }

    fn overflowing(self) -> OpDef {
        let signature = r##"(lhs: T, rhs: T) {overflowFlags: #arith.overflow = "#arith.overflow<none>"}
            -> (result: T) where T: int_like"##;
        (self.into().signature(signature).traits(LANEWISE))
            .format("$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)")
    }

    fn halves(self) -> OpDef {
        (self.into().signature("(lhs: T, rhs: T) -> (low: T, high: T) where T: int_like"))
            .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
            .result_names(|_, _, index, name| name.push_str(["low", "high"][index.min(1)]))
    }

    fn symmetric(self, compute: Total) -> OpDef {
        (self.binary().traits(LANEWISE | Traits::COMMUTATIVE))
            .evaluate(move |inputs| inputs.map_ints(|[a, b]| Ok(compute(a, b))))
    }

    fn wrapping(self, wrapped: Total, checked: Checked) -> OpDef {
        self.overflowing().evaluate(move |inputs| {
            let signs = no_wrap(inputs);
            inputs.map_ints(|[a, b]| Ok(signs.iter().all(|&sign| checked(a, b, sign).is_some()).then(|| wrapped(a, b))))
        })
    }

    fn pair(self, first: Total, second: Total) -> OpDef {
        self.into().traits(LANEWISE | Traits::COMMUTATIVE).evaluate(move |inputs| {
            Ok([inputs.map_ints(|[a, b]| Ok(first(a, b)))?, inputs.map_ints(|[a, b]| Ok(second(a, b)))?].concat())
        })
    }

    fn shift_right(self, sign: Sign) -> OpDef {
        self.exact().traits(LANEWISE).with(Bits::ShiftRight(sign)).evaluate(move |inputs| {
            let exact = inputs.flag("isExact").is_some();
            inputs.map_ints(|[value, amount]| {
                let loses_nothing = |shifted: &Int| shifted.checked_shl(amount).as_ref() == Some(value);
                Ok(value.checked_shr(amount, sign).filter(|shifted| !exact || loses_nothing(shifted)))
            })
        })
    }

    fn division(self, sign: Sign, compute: Checked) -> OpDef {
        let effects: fn(&Body, OpId) -> Traits = match sign {
            Signed => |body, op| division_effects(body, op, |divisor| !divisor.is_zero() && !divisor.is_all_ones()),
            Unsigned => |body, op| division_effects(body, op, |divisor| !divisor.is_zero()),
        };
        self.into().traits(Traits::NO_EFFECT | Traits::ELEMENTWISE).effects(effects).evaluate(move |inputs| {
            let exact = inputs.flag("isExact").is_some();
            inputs.map_divisions(|a, b| {
                let is_broken = exact && a.checked_rem(b, sign).is_some_and(|rest| !rest.is_zero());
                Some(Datum::from(Some(compute(a, b, sign)?).filter(|_| !is_broken)))
            })
        })
    }
}

impl IntegerOp for OpDef {}

/// A division may be speculated if every lane of its divisor is a constant that is safe for any dividend.
fn division_effects(body: &Body, op: OpId, is_safe: fn(&Int) -> bool) -> Traits {
    let is_safe = |lane: &Datum| lane.as_int().is_some_and(is_safe);
    match body.operands(op).get(1).and_then(|&divisor| constant(body, divisor)) {
        Some(Datum::List(lanes)) if lanes.iter().all(is_safe) => Traits::PURE,
        Some(splat) if is_safe(&splat) => Traits::PURE,
        _ => Traits::NO_EFFECT,
    }
}

fn shift_left(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let signs = no_wrap(inputs);
    inputs.map_ints(|[value, amount]| {
        let loses_nothing = |shifted: &Int, sign| shifted.checked_shr(amount, sign).as_ref() == Some(value);
        Ok(value.checked_shl(amount).filter(|shifted| signs.iter().all(|&sign| loses_nothing(shifted, sign))))
    })
}
