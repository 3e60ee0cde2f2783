//! The ops from floats to floats of the same type.

use spirula::eval::FloatRole::{self, Add, Divide, Multiply, Other, Subtract};
use spirula::num::{Float, Rounding};
use spirula::{OpDef, Traits};

use crate::{LANEWISE, map_fast_floats};

const NEAREST: Rounding = Rounding::NearestEven;

spirula::ops! {
    pub(crate) fn float_ops;
    /// The number with the other sign.
    NEGF = "arith.negf": signature(
        r##"(operand: T) {fastmath: #arith.fastmath = "#arith.fastmath<none>"} -> (result: T) where T: float_like"##
    )
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
        .traits(LANEWISE)
        .with(Other)
        .evaluate(|inputs| map_fast_floats(inputs, |[a]| a.negate()));
    /// The sum.
    ADDF = "arith.addf": symmetric(Add, |a, b| a.add(b, NEAREST));
    /// The difference.
    SUBF = "arith.subf": binary(Subtract, |a, b| a.sub(b, NEAREST));
    /// The product.
    MULF = "arith.mulf": symmetric(Multiply, |a, b| a.mul(b, NEAREST));
    /// The quotient.
    DIVF = "arith.divf": binary(Divide, |a, b| a.div(b, NEAREST));
    /// The remainder, with the sign of the dividend.
    REMF = "arith.remf": binary(Other, Float::remainder);
    /// The greater, or a NaN if either is one.
    MAXIMUMF = "arith.maximumf": symmetric(Other, |a, b| Some(a.maximum(b)));
    /// The lesser, or a NaN if either is one.
    MINIMUMF = "arith.minimumf": symmetric(Other, |a, b| Some(a.minimum(b)));
    /// The greater, or the other if one is a NaN.
    MAXNUMF = "arith.maxnumf": symmetric(Other, |a, b| Some(a.max_num(b)));
    /// The lesser, or the other if one is a NaN.
    MINNUMF = "arith.minnumf": symmetric(Other, |a, b| Some(a.min_num(b)));
}

/// What the declarations above have in common.
trait FloatOp: Into<OpDef> {
    fn binary(self, role: FloatRole, compute: fn(Float, Float) -> Option<Float>) -> OpDef {
        let signature = r##"(lhs: T, rhs: T) {fastmath: #arith.fastmath = "#arith.fastmath<none>"}
            -> (result: T) where T: float_like"##;
        (self.into().signature(signature).traits(LANEWISE).with(role))
            .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
            .evaluate(move |inputs| map_fast_floats(inputs, |[a, b]| compute(a, b)))
    }

    fn symmetric(self, role: FloatRole, compute: fn(Float, Float) -> Option<Float>) -> OpDef {
        self.binary(role, compute).traits(Traits::COMMUTATIVE)
    }
}

impl FloatOp for OpDef {}
