//! The patterns of `linalg.pack` and `linalg.unpack`.

use spirula::shape::{Index, Slice, meet};
use spirula::{Body, DYNAMIC, Match, NewOp, OpId, Refusal, Rewriter, Value, View};
use spirula_linalg::{self as linalg, Packing};
use spirula_tensor::build;

use crate::tensor::*;

fn packing(body: &Body, op: OpId) -> Result<Packing, Refusal> {
    Ok(Packing::of(body, op).ok_or("the op does not pack or unpack")?)
}

fn padding(body: &Body, op: OpId) -> &[Value] {
    if body.kind(op) == linalg::PACK { body.operand_group(op, "padding_value") } else { &[] }
}

/// Whether `op` gives back the source of `earlier`, which has the type of its result.
///
/// An unpack may drop the end of its last tiles, so equal types settle its sizes only where they are static.
pub(super) fn undoes(view: View, op: OpId, earlier: OpId) -> Option<bool> {
    let (own, other) = (Packing::of(&view, op)?, Packing::of(&view, earlier)?);
    let tiles = |op| folded_sizes(&view, &view.index_list(op, "inner_tiles"));
    let is_same_tiling =
        own.outer_dims == other.outer_dims && own.inner_dims == other.inner_dims && tiles(op) == tiles(earlier);
    let shape = view.ty(own.plain).shape(view.cx())?;
    let keeps_all = match view.kind(op) {
        linalg::PACK => padding(&view, op).is_empty(),
        _ => own.plain == other.plain || own.inner_dims.iter().all(|&dim| shape[dim] != DYNAMIC),
    };
    Some(is_same_tiling && keeps_all)
}

/// Replaces a pack or an unpack by one with these operands.
fn rebuild(rw: &mut Rewriter, op: OpId, [source, dest]: [Value; 2], padding: &[Value], tiles: &[Index]) -> Value {
    let mut new = NewOp::new(rw.kind(op)).attrs(rw.attrs(op)).operand_group(&[source]).operand_group(&[dest]);
    if rw.kind(op) == linalg::PACK {
        new = new.operand_group(padding);
    }
    rw.value(new.index_list(rw.cx(), "static_inner_tiles", tiles).result(rw.ty(dest)))
}

pub(super) fn needless_padding(rw: &mut Rewriter, op: OpId) -> Match {
    let packing = packing(rw, op)?;
    let shape = shape_of(rw, packing.plain);
    let is_whole = |(&dim, &tile): (&usize, &i64)| {
        tile == 1 || (tile != DYNAMIC && shape[dim] != DYNAMIC && shape[dim] % tile == 0)
    };
    if padding(rw, op).is_empty() || !packing.inner_dims.iter().zip(&packing.tiles).all(is_whole) {
        return Err("it has no padding, or may need it".into());
    }
    let tiles = rw.index_list(op, "inner_tiles");
    let new = rebuild(rw, op, [packing.plain, packing.tiled], &[], &tiles);
    replace_with_cast(rw, op, new)
}

/// Looks through casts, and gives both sides the static sizes of the dimensions that have no tiles.
pub(super) fn static_shapes(rw: &mut Rewriter, op: OpId) -> Match {
    let mut packing = packing(rw, op)?;
    let old = [packing.plain, packing.tiled].map(|value| shape_of(rw, value));
    let sides = [packing.plain, packing.tiled].map(|value| uncast(rw, value));
    let [mut plain, mut tiled] = sides.map(|value| shape_of(rw, value).to_vec());
    for (place, &dim) in packing.outer_dims.iter().enumerate().filter(|&(_, &dim)| packing.tile_of(dim).is_none()) {
        let size = meet(&[plain[dim]], &[tiled[place]]).ok_or(CONTRADICTION)?[0];
        (plain[dim], tiled[place]) = (size, size);
    }
    if old == [&plain[..], &tiled[..]] {
        return Err(NOTHING_NEW.into());
    }
    let mut tiles = rw.index_list(op, "inner_tiles");
    take_static(&mut folded_sizes(rw, &tiles), &tiled[plain.len()..])?;
    take_static(&mut tiles, &tiled[plain.len()..])?;
    packing.tiles = Index::split(&tiles).0;
    let (padding, is_pack) = (padding(rw, op).to_vec(), rw.kind(op) == linalg::PACK);
    packing.check(&plain, &tiled, !is_pack || !padding.is_empty())?;
    let (plain, tiled) = (cast_to_shape(rw, sides[0], &plain), cast_to_shape(rw, sides[1], &tiled));
    let new = rebuild(rw, op, if is_pack { [plain, tiled] } else { [tiled, plain] }, &padding, &tiles);
    replace_with_cast(rw, op, new)
}

/// An unpack can itself drop a part of its last tiles.
pub(super) fn slice_of_unpack(rw: &mut Rewriter, op: OpId) -> Match {
    let (whole, part) = (rw.operand(op, 0), rw.result(op, 0));
    let unpack = producer(rw, whole, linalg::UNPACK)?;
    rw.only_use(whole).ok_or("the unpack has other uses")?;
    let (packing, slice, shape) = (packing(rw, unpack)?, Slice::of(rw, op), shape_of(rw, part));
    if !is_all(&slice.offsets, 0) || !is_all(&slice.strides, 1) || shape.len() != slice.sizes.len() {
        return Err("it has offsets, strides or a rank reduction".into());
    }
    let tiled = packing.tiled_shape(shape);
    if tiled.contains(&DYNAMIC) || tiled != shape_of(rw, packing.tiled) {
        return Err("it may drop whole tiles".into());
    }
    let (dest, tiles) = (build::extract_slice(rw, packing.plain, &slice), rw.index_list(unpack, "inner_tiles"));
    let new = rebuild(rw, unpack, [packing.tiled, dest], &[], &tiles);
    replace_with_cast(rw, op, new)
}
