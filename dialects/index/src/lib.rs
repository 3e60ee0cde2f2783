//! MLIR's `index` dialect: arithmetic on `index` that means the same on every target.
//!
//! Unless the width of `index` is known, an op is evaluated only if 32 and 64 bits give the same answer.

use std::fmt::Write;

use spirula::analysis::Bits;
use spirula::eval::{Datum, Inputs, PortableIndex, Stop, value_attr};
use spirula::num::Sign::{Signed, Unsigned};
use spirula::num::{Int, Sign};
use spirula::{Attr, Body, Context, Dialect, Mnemonic, OpDef, OpId, OpKind, ParametricDef, Result, Traits, Type, View};
use spirula_arith::Predicate;

/// `#index<cmp_predicate ...>`, whose one parameter is the number of a [`Predicate`].
pub const PREDICATE: Mnemonic = Mnemonic::named("index.cmp_predicate");

/// The narrowest `index` that a target may have.
const NARROW: u32 = 32;

spirula::ops! {
    fn definitions;
    /// The sum, wrapped.
    ADD = "index.add": symmetric(Int::wrapping_add).with(Bits::Add);
    /// The difference, wrapped.
    SUB = "index.sub": binary(Traits::PURE, |inputs| inputs.map_ints(|[a, b]| Ok(a.wrapping_sub(b)))).with(Bits::Subtract);
    /// The product, wrapped.
    MUL = "index.mul": symmetric(Int::wrapping_mul).with(Bits::Multiply);
    /// The signed quotient, rounded toward zero.
    DIVS = "index.divs": division(Signed, Int::checked_div).with(Bits::SignedDivide);
    /// The unsigned quotient.
    DIVU = "index.divu": division(Unsigned, Int::checked_div).with(Bits::Divide);
    /// The signed quotient, rounded up.
    CEILDIVS = "index.ceildivs": division(Signed, Int::checked_div_ceil);
    /// The unsigned quotient, rounded up.
    CEILDIVU = "index.ceildivu": division(Unsigned, Int::checked_div_ceil);
    /// The signed quotient, rounded down.
    FLOORDIVS = "index.floordivs": division(Signed, Int::checked_div_floor);
    /// The signed remainder, with the sign of the dividend.
    REMS = "index.rems": division(Signed, Int::checked_rem).with(Bits::SignedRemainder);
    /// The unsigned remainder.
    REMU = "index.remu": division(Unsigned, Int::checked_rem).with(Bits::Remainder);
    /// The greater, read as signed.
    MAXS = "index.maxs": symmetric(|a, b| a.max(b, Signed)).with(Bits::Max(Signed));
    /// The greater, read as unsigned.
    MAXU = "index.maxu": symmetric(|a, b| a.max(b, Unsigned)).with(Bits::Max(Unsigned));
    /// The lesser, read as signed.
    MINS = "index.mins": symmetric(|a, b| a.min(b, Signed)).with(Bits::Min(Signed));
    /// The lesser, read as unsigned.
    MINU = "index.minu": symmetric(|a, b| a.min(b, Unsigned)).with(Bits::Min(Unsigned));
    /// Shifts left. An amount of the width or more gives poison.
    SHL = "index.shl": shift(Int::checked_shl).with(Bits::ShiftLeft);
    /// Shifts right, filling with the sign. An amount of the width or more gives poison.
    SHRS = "index.shrs": shift(|value, amount| value.checked_shr(amount, Signed)).with(Bits::ShiftRight(Signed));
    /// Shifts right, filling with zeros. An amount of the width or more gives poison.
    SHRU = "index.shru": shift(|value, amount| value.checked_shr(amount, Unsigned)).with(Bits::ShiftRight(Unsigned));
    /// Bitwise and.
    AND = "index.and": symmetric(Int::and).with(Bits::And);
    /// Bitwise or.
    OR = "index.or": symmetric(Int::or).with(Bits::Or);
    /// Bitwise exclusive or.
    XOR = "index.xor": symmetric(Int::xor).with(Bits::Xor);
    /// Converts between an integer and `index`, extending with the sign.
    CASTS = "index.casts": cast(Signed).with(Bits::Resize(Signed));
    /// Converts between an integer and `index`, extending with zeros.
    CASTU = "index.castu": cast(Unsigned).with(Bits::Resize(Unsigned));
    /// Compares two indices.
    CMP = "index.cmp": signature("(lhs: index, rhs: index) {pred: #index.cmp_predicate} -> (result: i1)")
        .format("`` $pred `(` $lhs `,` $rhs `)` attr-dict")
        .traits(Traits::PURE)
        .evaluate(|inputs| on_every_target(inputs, &compare)).with(Bits::Compare);
    /// The number of bits in `index`.
    SIZEOF = "index.sizeof": signature("-> (result: index)")
        .format("attr-dict")
        .traits(Traits::PURE)
        .evaluate(|inputs| on_every_target(inputs, &size));
    /// A constant, of which a narrow target keeps the low bits.
    CONSTANT = "index.constant": signature("{value: index} -> (result: index)")
        .format("attr-dict $value")
        .result_names(name)
        .constant(value_attr);
    /// A truth value.
    BOOL_CONSTANT = "index.bool.constant": signature("{value: bool} -> (result: i1)")
        .format("attr-dict $value")
        .result_names(name)
        .constant(value_attr);
}

/// The dialect, for [`Context::new`].
pub fn dialect() -> Dialect {
    let predicate = ParametricDef::new("index.cmp_predicate").template(" $enum").cases(Predicate::KEYWORDS);
    let ops = definitions().into_iter().map(|def| def.lazily(|def| def.with(PortableIndex)));
    Dialect::new("index").lazy().ops(ops).attrs([predicate]).constants(constant)
}

type Evaluated = Result<Vec<Datum>, Stop>;

/// What the declarations above have in common.
trait IndexOp: Into<OpDef> {
    fn binary(self, traits: Traits, evaluate: impl Fn(&Inputs) -> Evaluated + Send + Sync + 'static) -> OpDef {
        (self.into().signature("(lhs: index, rhs: index) -> (result: index)").traits(traits))
            .format("$lhs `,` $rhs attr-dict")
            .evaluate(move |inputs| on_every_target(inputs, &evaluate))
    }

    fn symmetric(self, compute: fn(&Int, &Int) -> Int) -> OpDef {
        self.binary(Traits::PURE | Traits::COMMUTATIVE, move |inputs| inputs.map_ints(|[a, b]| Ok(compute(a, b))))
    }

    fn division(self, sign: Sign, compute: fn(&Int, &Int, Sign) -> Option<Int>) -> OpDef {
        self.binary(Traits::NO_EFFECT, move |inputs| inputs.map_divisions(|a, b| compute(a, b, sign)))
    }

    fn shift(self, compute: fn(&Int, &Int) -> Option<Int>) -> OpDef {
        self.binary(Traits::PURE, move |inputs| inputs.map_ints(|[a, b]| Ok(compute(a, b))))
    }

    fn cast(self, sign: Sign) -> OpDef {
        let resize = move |inputs: &Inputs| inputs.map_ints(|[value]| Ok(value.resize(inputs.result_width()?, sign)));
        (self.into().signature("(input: any_int | index) -> (output: any_int | index)").traits(Traits::PURE))
            .format("$input attr-dict `:` type($input) `to` type($output)")
            .verify(verify_cast)
            .evaluate(move |inputs| on_every_target(inputs, &resize))
    }
}

impl IndexOp for OpDef {}

fn on_every_target(inputs: &Inputs, evaluate: &dyn Fn(&Inputs) -> Evaluated) -> Evaluated {
    let wide = evaluate(inputs);
    if inputs.index_width().is_some() {
        return wide;
    }
    let narrowed = |value: &Datum, ty: Type| if ty == Type::INDEX { value.resize_ints(NARROW) } else { value.clone() };
    let operands: Vec<Datum> =
        inputs.operands().iter().zip(inputs.operand_types()).map(|(value, &ty)| narrowed(value, ty)).collect();
    let narrow = evaluate(&inputs.with_operands(&operands).with_index_width(NARROW));
    let expected = wide.clone().map(|results| vec![narrowed(&results[0], inputs.result_type(0))]);
    if narrow == expected { wide } else { Err(Stop::Unknown) }
}

fn compare(inputs: &Inputs) -> Evaluated {
    let number = inputs.attr("pred").and_then(|attr| attr.params(inputs.cx(), PREDICATE)?.first()?.as_int());
    let predicate = number.and_then(Predicate::from_number).ok_or(Stop::Unknown)?;
    inputs.map_ints(|[a, b]| Ok(predicate.holds(a, b)))
}

fn size(inputs: &Inputs) -> Evaluated {
    let width = inputs.result_width()?;
    Ok(vec![Int::new(width, width.into()).into()])
}

fn verify_cast(view: View, op: OpId) -> Result<()> {
    let (from, to) = (view.ty(view.operand(op, 0)), view.ty(view.result(op, 0)));
    spirula::shape::check_cast(view, op, (from == Type::INDEX) != (to == Type::INDEX))
}

fn constant(cx: &Context, datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    let kind = match (datum, ty) {
        (Datum::Int(_), Type::INDEX) => CONSTANT,
        (Datum::Int(_), Type::I1) => BOOL_CONSTANT,
        _ => return spirula_arith::constant_op(cx, datum, ty),
    };
    Some((kind, Attr::EMPTY_DICT.with(cx, "value", datum.to_attr(cx, ty)?)))
}

fn name(body: &Body, op: OpId, _: usize, name: &mut String) {
    let Some(value) = body.attr(op, "value").and_then(|value| value.as_int(body.cx())) else { return };
    // Writing to a string cannot fail.
    _ = if body.kind(op) == CONSTANT { write!(name, "idx{value}") } else { write!(name, "{}", value != 0) };
}
