//! The ops from floats to floats of the same type.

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
        .evaluate(|inputs| map_fast_floats(inputs, |[a]| a.negate()));
    /// The sum.
    ADDF = "arith.addf": symmetric(|a, b| a.add(b, NEAREST));
    /// The difference.
    SUBF = "arith.subf": binary(|a, b| a.sub(b, NEAREST));
    /// The product.
    MULF = "arith.mulf": symmetric(|a, b| a.mul(b, NEAREST));
    /// The quotient.
    DIVF = "arith.divf": binary(|a, b| a.div(b, NEAREST));
    /// The remainder, with the sign of the dividend.
    REMF = "arith.remf": binary(Float::remainder);
    /// The greater, or a NaN if either is one.
    MAXIMUMF = "arith.maximumf": symmetric(|a, b| Some(a.maximum(b)));
    /// The lesser, or a NaN if either is one.
    MINIMUMF = "arith.minimumf": symmetric(|a, b| Some(a.minimum(b)));
    /// The greater, or the other if one is a NaN.
    MAXNUMF = "arith.maxnumf": symmetric(|a, b| Some(a.max_num(b)));
    /// The lesser, or the other if one is a NaN.
    MINNUMF = "arith.minnumf": symmetric(|a, b| Some(a.min_num(b)));
}

/// What the declarations above have in common.
trait FloatOp: Into<OpDef> {
    fn binary(self, compute: fn(Float, Float) -> Option<Float>) -> OpDef {
        let signature = r##"(lhs: T, rhs: T) {fastmath: #arith.fastmath = "#arith.fastmath<none>"}
            -> (result: T) where T: float_like"##;
        (self.into().signature(signature).traits(LANEWISE))
            .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
            .evaluate(move |inputs| map_fast_floats(inputs, |[a, b]| compute(a, b)))
    }

    fn symmetric(self, compute: fn(Float, Float) -> Option<Float>) -> OpDef {
        self.binary(compute).traits(Traits::COMMUTATIVE)
    }
}

impl FloatOp for OpDef {}
