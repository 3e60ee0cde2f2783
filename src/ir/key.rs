//! All that there is to an op apart from its place, its values and what its regions hold.

use std::hash::{Hash, Hasher};

use super::Body;
use crate::{Attr, OpId};

/// The most operands that a key has room for.
const MAX_OPERANDS: usize = 4;

/// An op's definition, attributes and types, and how many parts of each kind it has. Work that depends on no more than
/// these is done once for all the ops with one key.
///
/// Each word holds a pair: the definition and the attributes; the counts and the result's type; two operands' types; the
/// other two.
#[derive(Clone, Copy, Eq)]
pub(crate) struct OpKey([u64; 4]);

#[inline(always)]
fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl OpKey {
    /// The key of all the ops that differ from this one only in their attributes. No op has it itself.
    #[inline]
    pub(crate) fn with_any_attrs(mut self) -> Self {
        self.0[0] = pair((self.0[0] >> 32) as u32, Attr::UNIT.0);
        self
    }
}

// Word by word, a key that was just made stays in registers.
impl PartialEq for OpKey {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own == other)
    }
}

impl Hash for OpKey {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}

impl Body {
    /// `None` for an op with too many parts.
    #[inline(always)]
    pub(crate) fn op_key(&self, op: OpId) -> Option<OpKey> {
        let (operands, results) = (self.operands(op), self.result_span(op));
        let (edges, regions) = self.extra(op).map_or((0, 0), |extra| (extra.edges.len(), extra.regions.len()));
        if operands.len() > MAX_OPERANDS || results.len > 1 || edges | regions > 0xff {
            return None;
        }
        let counts = (edges << 24 | regions << 16 | operands.len() << 8) as u32 | results.len;
        let result = if results.len == 0 { 0 } else { self.values.0[results.start as usize].ty.0 };
        let operand = |index: usize| operands.get(index).map_or(0, |&value| self.ty(value).0);
        let head = pair(self.ops[op].def, self.ops[op].attrs.0);
        Some(OpKey([head, pair(counts, result), pair(operand(1), operand(0)), pair(operand(3), operand(2))]))
    }
}
