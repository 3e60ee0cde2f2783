//! All that there is to an op apart from its place, its values and what its regions hold.

use std::hash::{Hash, Hasher};

use super::Body;
use crate::{Attr, OpId, Type};

/// The most operands and results that a key has room for, and the bits that it has for the index of each one's type.
const MAX_TYPES: usize = 5;
const TYPE_BITS: u32 = 22;

/// An op's definition, attributes and types, and how many parts of each kind it has. Work that depends on no more than
/// these is done once for all the ops with one key. No op has the default key.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct OpKey {
    def: u32,
    attrs: u32,
    /// A leading one, the numbers of successors, regions and operands, and the types, in two halves.
    packed: [u64; 2],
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
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mix = |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(GOLDEN_RATIO);
        let head = u64::from(self.def) << 32 | u64::from(self.attrs);
        [head, self.packed[0], self.packed[1]].into_iter().fold(0, mix)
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
        let mut packed = (1 << 12 | edges << 8 | regions << 4 | operands.len()) as u128;
        let mut all_bits = 0;
        let mut push = |ty: Type| {
            all_bits |= ty.0;
            packed = packed << TYPE_BITS | u128::from(ty.0);
        };
        operands.iter().for_each(|&value| push(self.ty(value)));
        self.values.0[results].iter().for_each(|value| push(value.ty));
        let (def, attrs, packed) = (self.ops[op].def, self.ops[op].attrs.0, [packed as u64, (packed >> 64) as u64]);
        (all_bits >> TYPE_BITS == 0).then_some(OpKey { def, attrs, packed })
    }
}
