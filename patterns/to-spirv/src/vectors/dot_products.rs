//! Sums of products of 8-bit integers, four at a time, by SPIR-V's integer dot products.

use rustc_hash::FxHashMap;
use spirula::num::Sign;
use spirula::{NewOp, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_spirv::{Capability, ops};
use spirula_vector::{self as vector, Term};

use super::reductions::promote;
use crate::build::Build;
use crate::features::Features;

/// How many products one instruction adds up.
const GROUP: usize = 4;

/// A vector of bytes that an op multiplies, once they are extended.
struct Factor {
    bytes: Value,
    sign: Sign,
    lanes: Vec<Value>,
    /// The operands that have been built, by their lanes. In a product of matrices each serves a whole row or column.
    groups: FxHashMap<Vec<usize>, Value>,
}

impl Factor {
    fn of(rw: &Rewriter, vector: Value) -> Option<Self> {
        let (bytes, sign) = match rw.defining_op(vector).map(|op| (op, rw.kind(op))) {
            _ if rw.ty(vector).element(rw.cx()) == Type::I8 => (vector, Sign::Signed),
            Some((op, arith::EXTSI)) => (rw.operand(op, 0), Sign::Signed),
            Some((op, arith::EXTUI)) => (rw.operand(op, 0), Sign::Unsigned),
            _ => return None,
        };
        let factor = Self { bytes, sign, lanes: Vec::new(), groups: FxHashMap::default() };
        (rw.ty(bytes).element(rw.cx()) == Type::I8).then_some(factor)
    }

    /// These lanes, filled up with zeros, as a vector or packed into a word.
    fn group(&mut self, rw: &mut Rewriter, chosen: Vec<usize>, is_packed: bool) -> Value {
        if self.lanes.is_empty() {
            self.lanes = rw.split_lanes(self.bytes);
        }
        *self.groups.entry(chosen).or_insert_with_key(|chosen| {
            let mut lanes: Vec<Value> = chosen.iter().map(|&lane| self.lanes[lane]).collect();
            lanes.resize_with(GROUP, || rw.int(Type::I8, 0));
            let [bytes_type, word_type] =
                [(GROUP as i64, Type::I8), (1, Type::I32)].map(|(n, ty)| rw.cx().vector_type(&[n], ty));
            let bytes = rw.join_lanes(&lanes, bytes_type);
            if !is_packed {
                return bytes;
            }
            let word = rw.emit(vector::BITCAST, &[bytes], word_type);
            rw.split_lanes(word)[0]
        })
    }
}

/// The two factors of the terms of a sum.
pub(super) struct DotProducts {
    factors: [Factor; 2],
    is_packed: bool,
}

impl DotProducts {
    /// `operands` are the two factors of a contraction, or the one vector that a reduction adds up. There is no answer
    /// unless those are products of bytes and the target has the instructions.
    pub(super) fn of(rw: &Rewriter, operands: &[Value], features: Features) -> Option<Self> {
        let has_vectors = features.has(Capability::Int8) && features.has(Capability::DotProductInput4x8Bit);
        if !features.has(Capability::DotProduct)
            || !(has_vectors || features.has(Capability::DotProductInput4x8BitPacked))
        {
            return None;
        }
        let factors = match *operands {
            [product] => rw.operands(rw.defining_op(product).filter(|&op| rw.kind(op) == arith::MULI)?),
            _ => operands,
        };
        Some(Self { factors: [Factor::of(rw, factors[0])?, Factor::of(rw, factors[1])?], is_packed: !has_vectors })
    }

    /// Adds the terms to the sums of their lanes, whose type is `element`. Gives back those that are alone in a group.
    pub(super) fn add_up(
        mut self,
        rw: &mut Rewriter,
        mut terms: Vec<Term>,
        sums: &mut [Option<Value>],
        element: Type,
    ) -> Vec<Term> {
        terms.sort_by_key(|term| term.result);
        let mut left = Vec::new();
        for group in terms.chunk_by(|a, b| a.result == b.result).flat_map(|of_lane| of_lane.chunks(GROUP)) {
            if let [alone] = *group {
                left.push(alone);
                continue;
            }
            // Four products of bytes fit in a word with room to spare, so its sign is that of their sum.
            let word = self.dot(rw, group);
            let (sum, part) = (&mut sums[group[0].result], promote(rw, word, element));
            *sum = Some(sum.map_or(part, |sum| rw.apply(arith::ADDI, &[sum, part])));
        }
        left
    }

    fn dot(&mut self, rw: &mut Rewriter, terms: &[Term]) -> Value {
        let [lhs, rhs] = &mut self.factors;
        let a = lhs.group(rw, terms.iter().map(|term| term.lhs).collect(), self.is_packed);
        let b = rhs.group(rw, terms.iter().map(|term| term.rhs.unwrap_or(term.lhs)).collect(), self.is_packed);
        let (kind, operands) = match (lhs.sign, rhs.sign) {
            (Sign::Signed, Sign::Signed) => (ops::S_DOT, [a, b]),
            (Sign::Unsigned, Sign::Unsigned) => (ops::U_DOT, [a, b]),
            (Sign::Signed, Sign::Unsigned) => (ops::SU_DOT, [a, b]),
            (Sign::Unsigned, Sign::Signed) => (ops::SU_DOT, [b, a]),
        };
        let format = rw.cx().keyword_attr(kind, "format", "PackedVectorFormat4x8Bit").filter(|_| self.is_packed);
        rw.value(NewOp::new(kind).operands(&operands).attr("format", format).result(Type::I32))
    }
}
