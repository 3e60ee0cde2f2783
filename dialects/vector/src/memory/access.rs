//! Which elements of a buffer or tensor an op reads or writes.

use spirula::{Attr, Body, OpId, Value};

use super::*;
use crate::shape::Shape;

/// A load, a store, a transfer, a gather or a scatter, in the terms that they have in common.
///
/// The vector is a box of elements. The first is at `corner`, and each dimension of the box runs along one of the base.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Access<'a> {
    /// The memref or tensor.
    pub base: Value,
    /// The indices of the first element.
    pub corner: &'a [Value],
    /// The vector that is written, or the result that is read.
    pub vector: Value,
    /// Whether the op writes.
    pub writes: bool,
    /// The sizes of the box: those of the vector, without the last ones if the base's elements are vectors too.
    pub sizes: &'a [i64],
    /// For each dimension of the box, the dimension of the base that it runs along. One that is broadcast has none.
    pub axes: Vec<Option<usize>>,
    /// For each dimension of the box, whether it is promised to stay inside the base. Else the elements outside are skipped.
    pub in_bounds: Vec<bool>,
    /// The op's own mask. Its lanes are found with [`Access::mask_lane`].
    pub mask: Option<Value>,
    /// What is read in place of an element that is skipped: one element, or a vector with one for each position.
    pub fallback: Option<Value>,
    /// For a gather or a scatter, which has no `axes`: how far along the last dimension each lane lies.
    pub offsets: Option<Value>,
    /// Whether the chosen lanes of a row lie next to each other in memory, as in an expanding load.
    pub is_packed: bool,
}

impl<'a> Access<'a> {
    /// The access of an op that fits its signature, if it is one of these.
    pub fn of(body: &'a Body, op: OpId) -> Option<Self> {
        let (cx, kind) = (body.cx(), body.kind(op));
        let writes = match kind {
            LOAD | MASKED_LOAD | EXPAND_LOAD | GATHER | TRANSFER_READ => false,
            STORE | MASKED_STORE | COMPRESS_STORE | SCATTER | TRANSFER_WRITE => true,
            _ => return None,
        };
        let operand = |name| body.operand_group(op, name).first().copied();
        let (base, vector) = (operand("base")?, if writes { operand("valueToStore")? } else { body.result(op, 0) });
        let is_scattered = matches!(kind, GATHER | SCATTER);
        let corner = body.operand_group(op, if is_scattered { "offsets" } else { "indices" });
        let sizes = Shape::or_scalar(cx, body.ty(vector)).sizes;
        let rank = sizes.len().saturating_sub(Shape::or_scalar(cx, body.ty(base).element(cx)).rank());
        let (axes, in_bounds) = match kind {
            TRANSFER_READ | TRANSFER_WRITE => {
                let map = body.attr(op, "permutation_map")?.as_map(cx)?;
                let promises = body.attr(op, "in_bounds")?.as_array(cx)?;
                let axes = map.results.iter().map(|axis| axis.as_dim()).collect();
                (axes, promises.iter().map(|&promise| promise == Attr::TRUE).collect())
            }
            _ if is_scattered => (vec![None; rank], vec![true; rank]),
            _ => ((0..rank).map(|own| (corner.len() + own).checked_sub(rank)).collect(), vec![true; rank]),
        };
        let fallback = match kind {
            TRANSFER_READ => operand("padding"),
            MASKED_LOAD | EXPAND_LOAD | GATHER => operand("pass_thru"),
            _ => None,
        };
        Some(Self {
            base,
            corner,
            vector,
            writes,
            sizes: &sizes[..rank],
            axes,
            in_bounds,
            mask: if matches!(kind, LOAD | STORE) { None } else { operand("mask") },
            fallback,
            offsets: if is_scattered { operand("indices") } else { None },
            is_packed: matches!(kind, EXPAND_LOAD | COMPRESS_STORE),
        })
    }

    /// The lane of the mask for a position in the box. A transfer's mask has its dimensions in the order of the base's.
    pub fn mask_lane(&self, position: &[i64]) -> usize {
        let mut order: Vec<usize> = (0..self.sizes.len()).collect();
        if self.offsets.is_none() {
            order.retain(|&own| self.axes[own].is_some());
            order.sort_unstable_by_key(|&own| self.axes[own]);
        }
        order.into_iter().fold(0, |lane, own| lane * self.sizes[own] + position[own]) as usize
    }
}
