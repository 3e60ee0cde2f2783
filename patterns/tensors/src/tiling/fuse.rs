//! Producer fusion: a slice of what a structured op computes becomes a tile of that op.

use spirula::shape::{Index, Slice};
use spirula::{Body, OpId, Refusal, Rewriter, Traits, Value};
use spirula_linalg::Structured;
use spirula_tensor::{DIM, EXTRACT_SLICE};

use super::tile::{Tile, Window, can_slice, is_independent};
use super::{Tiled, Tiling, tile};
use crate::edit::structured;
use crate::extents::{extents, stated_size};

/// Replaces a `tensor.extract_slice` of a structured op's result by the tile of that op which computes just the slice,
/// and gives the tile. The producer is erased if nothing else needs its elements.
pub fn fuse_producer(rw: &mut Rewriter, slice: OpId) -> Result<OpId, Refusal> {
    if rw.kind(slice) != EXTRACT_SLICE {
        return Err("the op is no `tensor.extract_slice`".into());
    }
    let produced = rw.operand(slice, 0);
    let tile = replace_slice(rw, slice, produced, None)?;
    erase_if_unread(rw, produced);
    Ok(tile)
}

/// [Tiles](tile) an op, and fuses into the loops each producer that `wanted` agrees to and that can be, and theirs in turn.
///
/// `wanted` gets the producer. A producer with several readers is computed once for each.
pub fn tile_and_fuse(
    rw: &mut Rewriter,
    op: OpId,
    tiling: &Tiling,
    mut wanted: impl FnMut(&Body, OpId) -> bool,
) -> Result<Tiled, Refusal> {
    let nest = structured(rw, op)?;
    let known = nest.static_sizes(rw);
    let mut tiled = tile(rw, op, tiling)?;
    let Some(&outermost) = tiled.loops.first() else { return Ok(tiled) };
    // What an output starts as can be computed tile by tile only if the tiles cover it, each once.
    let visits_once =
        (0..known.len()).all(|index| tiling.size_of(&known, index).is_none() || is_independent(&nest, index));
    let results = rw.results(outermost).len();
    let first_initial = rw.operands(outermost).len() - results;
    let covered = (0..results).filter(|&index| visits_once && nest.init_maps()[index].is_projected_permutation());
    let carried = |index: usize| {
        Some((rw.operand(rw.defining_op(rw.operand(tiled.op, nest.inputs.len() + index))?, 0), first_initial + index))
    };
    let carried: Vec<(Value, usize)> = covered.filter_map(carried).collect();

    let mut pending = rw.operands(tiled.op).to_vec();
    while let Some(operand) = pending.pop() {
        let is_inside =
            |slice: &OpId| rw.kind(*slice) == EXTRACT_SLICE && rw.parent_block(*slice) == rw.parent_block(tiled.op);
        let Some(slice) = rw.defining_op(operand).filter(is_inside) else { continue };
        let source = rw.operand(slice, 0);
        let initial = carried.iter().find(|&&(argument, _)| argument == source).map(|&(_, initial)| initial);
        let produced = initial.map_or(source, |initial| rw.operand(outermost, initial));
        let Some((producer, result)) = rw.as_result(produced) else { continue };
        let Some(inits) = Structured::of(rw, producer).map(|producer| producer.inits).filter(|_| wanted(rw, producer))
        else {
            continue;
        };
        let Ok(tile) = replace_slice(rw, slice, produced, initial.map(|_| source)) else { continue };
        if let Some(initial) = initial {
            rw.set_operand(outermost, initial, inits[result]);
        }
        erase_if_unread(rw, produced);
        pending.extend(rw.operands(tile));
        tiled.producers.push(tile);
    }
    Ok(tiled)
}

/// Replaces `slice` by the tile of the producer of `produced`. That takes its init from `destination`, if there is one.
fn replace_slice(rw: &mut Rewriter, slice: OpId, produced: Value, destination: Option<Value>) -> Result<OpId, Refusal> {
    let (producer, result) = rw.as_result(produced).ok_or("the source has no producer")?;
    let nest = Structured::of(rw, producer).ok_or("the producer is not structured")?;
    if rw.effects(producer).intersects(Traits::READS | Traits::WRITES | Traits::FREES) {
        return Err("the producer has effects".into());
    }
    let (Slice { offsets, sizes, strides }, ty) = (Slice::of(rw, slice), rw.ty(rw.result(slice, 0)));
    let is_plain = strides.iter().all(|stride| stride.folded(rw) == Index::Static(1))
        && ty.shape(rw.cx()).map(<[_]>::len) == Some(sizes.len());
    let map = Some(&nest.init_maps()[result]).filter(|map| is_plain && map.is_projected_permutation());
    let loops = map.and_then(|map| map.result_dims()).ok_or("the slice is no box of the producer's iterations")?;
    let mut windows = vec![None; nest.iterators.len()];
    for (dim, index) in loops.into_iter().enumerate() {
        let is_whole = offsets[dim] == Index::Static(0) && stated_size(rw, nest.inits[result], dim) == Some(sizes[dim]);
        let can_tile = is_independent(&nest, index) && can_slice(rw, &nest, index);
        if !is_whole && !can_tile {
            return Err(format!("loop {index} of the producer cannot be tiled").into());
        }
        windows[index] = (!is_whole).then_some(Window { offset: offsets[dim], size: sizes[dim] });
    }
    let mut inits = nest.inits.clone();
    inits[result] = destination.unwrap_or(inits[result]);
    let extents = extents(rw.before(slice), &nest);
    let (tile, _) = Tile { nest: &nest, extents: &extents, windows }.build(rw, &inits);
    let part = rw.result(tile, result);
    let part = spirula_tensor::build::cast(rw, part, ty);
    rw.replace(slice, &[part]);
    for unused in extents.into_iter().filter_map(|extent| extent.as_value()) {
        if let Some(dim) =
            rw.defining_op(unused).filter(|&dim| !rw.is_erased(dim) && rw.kind(dim) == DIM && !rw.has_uses(unused))
        {
            rw.erase(dim);
        }
    }
    Ok(tile)
}

/// Erases the producer of a value if only the sizes of its results are asked for, which its inits have too.
fn erase_if_unread(rw: &mut Rewriter, produced: Value) {
    let Some(nest) = rw.defining_op(produced).and_then(|producer| Structured::of(rw, producer)) else { return };
    if rw.results(nest.op).flat_map(|result| rw.users(result)).all(|user| rw.kind(user) == DIM) {
        rw.replace(nest.op, &nest.inits);
    }
}
