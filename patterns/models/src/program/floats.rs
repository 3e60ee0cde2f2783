//! Floats in the formulas of sizes, as torch-mlir writes for `arange` and for scaling an image.
//!
//! Each is held as the bits of an `f64`. Rounding an `f64` sum, product or quotient of two `f32`s gives the `f32` one.

use spirula::{Attr, OpKind, Type};
use spirula_arith as arith;
use spirula_program::Operator::{self, Or, Xor};
use spirula_program::Size;

use super::formulas::{Formulas, ONE, ZERO};
use crate::terms::{Node, Term};

impl Formulas<'_> {
    /// The number for a term that is a float or has such operands, if a plan can compute it.
    pub(super) fn translate_float(&mut self, term: Term, operands: &[Size]) -> Option<Size> {
        let terms = self.terms;
        if let Some(constant) = terms.datum(term) {
            return Some(Size::Fixed(constant.as_float()?.to_f64().to_bits() as i64));
        }
        let &Node::Op { kind, attrs, ty, operands: ref sources } = terms.node(term) else { return None };
        let (a, b) = (operands[0], operands.get(1).copied().unwrap_or(ZERO));
        let wide = match kind {
            arith::CMPF => return self.compare_floats(attrs, a, b),
            arith::FPTOSI | arith::FPTOUI => return Some(self.apply(Operator::Trunc, a, ZERO)),
            arith::SITOFP if terms.ty(sources[0]) != Type::I1 => self.apply(Operator::Float, a, ZERO),
            arith::EXTF | arith::TRUNCF if attrs == Attr::EMPTY_DICT => a,
            _ => self.apply(operator(kind)?, a, b),
        };
        match ty {
            Type::F64 => Some(wide),
            Type::F32 => Some(self.apply(Operator::Single, wide, ZERO)),
            _ => None,
        }
    }

    fn compare_floats(&mut self, attrs: Attr, a: Size, b: Size) -> Option<Size> {
        // The number of an ordered predicate has a bit for each of equal, greater and less. The unordered ones follow in
        // the same order, and each is the negation of the ordered one with the other bits.
        let (bits, is_negated) = match attrs.get(&self.terms.cx, "predicate")?.as_int(&self.terms.cx)? {
            ordered @ 0..=7 => (ordered, false),
            unordered @ 8..=13 => (!(unordered - 7), true),
            14 => (7, true),
            _ => (0, true),
        };
        let tests = [(1, Operator::FEqual, a, b), (2, Operator::FLess, b, a), (4, Operator::FLess, a, b)];
        let mut any = ZERO;
        for (_, op, left, right) in tests.into_iter().filter(|test| bits & test.0 != 0) {
            let holds = self.apply(op, left, right);
            any = self.apply(Or, any, holds);
        }
        Some(if is_negated { self.apply(Xor, any, ONE) } else { any })
    }
}

fn operator(kind: OpKind) -> Option<Operator> {
    Some(match kind {
        arith::ADDF => Operator::FAdd,
        arith::SUBF => Operator::FSub,
        arith::MULF => Operator::FMul,
        arith::DIVF => Operator::FDiv,
        spirula_math::FLOOR => Operator::Floor,
        spirula_math::CEIL => Operator::Ceil,
        _ => return None,
    })
}
