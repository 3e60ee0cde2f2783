//! All that there is to an op apart from its place, its values and what its regions hold.

use std::hash::{Hash, Hasher};

use super::Body;
use crate::{Attr, OpId};

/// The most operands and results that a key has room for.
const MAX_TYPES: usize = 5;

/// An op's definition, attributes and types, and how many parts of each kind it has. Work that depends on no more than
/// these is done once for all the ops with one key. No op has the default key.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct OpKey {
    def: u32,
    attrs: u32,
    /// The numbers of operands, results, successors and regions, after a leading one.
    counts: u32,
    types: [u32; MAX_TYPES],
}

impl OpKey {
    /// The key of all the ops that differ from this one only in their attributes. No op has it itself.
    #[inline]
    pub(crate) fn with_any_attrs(self) -> Self {
        Self { attrs: Attr::UNIT.0, ..self }
    }

    /// A hash whose high bits are well mixed.
    #[inline(always)]
    pub(crate) fn digest(&self) -> u64 {
        let word = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let [a, b, c, d, e] = self.types;
        let types = word(a ^ c << 16, b ^ d << 10 ^ e << 20 ^ self.counts << 8);
        let mixed = word(self.def, self.attrs) ^ types.wrapping_mul(0xf135_7aea_2e62_a9c5);
        (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

impl Hash for OpKey {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.digest());
    }
}

impl Body {
    /// `None` for an op with too many parts.
    #[inline(always)]
    pub(crate) fn op_key(&self, op: OpId) -> Option<OpKey> {
        let (operands, results) = (self.operands(op), self.result_span(op).range());
        let (edges, regions) = self.extra(op).map_or((0, 0), |extra| (extra.edges.len(), extra.regions.len()));
        if operands.len() + results.len() > MAX_TYPES || edges | regions > 0xf {
            return None;
        }
        let counts = (1 << 16 | operands.len() << 12 | results.len() << 8 | edges << 4 | regions) as u32;
        let mut types = [0; MAX_TYPES];
        let (of_operands, of_results) = types.split_at_mut(operands.len());
        for (place, &value) in of_operands.iter_mut().zip(operands) {
            *place = self.ty(value).0;
        }
        for (place, value) in of_results.iter_mut().zip(&self.values.0[results]) {
            *place = value.ty.0;
        }
        Some(OpKey { def: self.ops[op].def, attrs: self.ops[op].attrs.0, counts, types })
    }
}
