//! Tiling: a structured op becomes loops around the same op on slices of its operands.

mod fuse;
mod pass;
mod tile;

pub use fuse::{fuse_producer, tile_and_fuse};
pub(crate) use pass::definition;
use spirula::AffineExpr::{Dim, Symbol};
use spirula::shape::{Index, Slice};
use spirula::{AffineMap, Attr, Body, OpId, Point, Refusal, Rewriter, Value};
use spirula_affine::build::{min, value};
use spirula_linalg::Structured;
use spirula_scf::Forall;
use spirula_scf::build::{Bounds, forall, loop_nest};
use spirula_tensor::build::{insert_slice, parallel_insert_slice};

use self::tile::{Tile, Window, can_slice, is_independent};
use crate::edit::structured;
use crate::extents::extents;

/// How to tile an op.
///
/// ```
/// use spirula::{OpId, Refusal, Rewriter};
/// use spirula_tensors::{Tiling, tile, tile_and_fuse};
///
/// /// Gives each block of 32 x 32 results to a thread, with all that feeds it, and sums 8 products at a time.
/// fn schedule(rw: &mut Rewriter, matmul: OpId) -> Result<OpId, Refusal> {
///     let block = tile_and_fuse(rw, matmul, &Tiling::new([32, 32]).in_parallel(), |_, _| true)?;
///     Ok(tile(rw, block.op, &Tiling::new([0, 0, 8]))?.op)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Tiling {
    sizes: Vec<Index>,
    is_parallel: bool,
    mapping: Option<Attr>,
    reorders: bool,
}

impl Tiling {
    /// A nest of `scf.for`, with tiles of these sizes, which are numbers or positive values. A loop stays whole if its size
    /// is the number zero, is missing, or is known to cover it. The last tile of a loop may be smaller.
    pub fn new(sizes: impl IntoIterator<Item: Into<Index>>) -> Self {
        Self { sizes: sizes.into_iter().map(Into::into).collect(), is_parallel: false, mapping: None, reorders: false }
    }

    /// One `scf.forall` in place of the nest. No reduction can then be tiled.
    pub fn in_parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    /// Sets the `mapping` of the `scf.forall`: an array with an entry for each size that is not zero.
    pub fn mapping(self, mapping: Attr) -> Self {
        Self { mapping: Some(mapping), ..self }
    }

    /// Allows tiles that change the order in which the terms of a reduction are combined, and so the rounding of floats.
    pub fn reordering(self) -> Self {
        Self { reorders: true, ..self }
    }

    /// The same, but with each loop of `op` left whole that [`tile`] would refuse.
    pub fn fitted_to(mut self, body: &Body, op: OpId) -> Self {
        let Some(nest) = Structured::of(body, op) else { return self };
        self.sizes.truncate(nest.iterators.len());
        for index in 0..self.sizes.len() {
            if self.check_loop(body, &nest, index).is_err() {
                self.sizes[index] = Index::Static(0);
            }
        }
        self
    }

    /// The size of the tiles of a loop, unless it stays whole. A mapping needs all its loops.
    fn size_of(&self, known: &[i64], index: usize) -> Option<Index> {
        let covers = |size: i64| size == 0 || (self.mapping.is_none() && (0..=size).contains(&known[index]));
        self.sizes.get(index).copied().filter(|size| !size.as_static().is_some_and(covers))
    }

    fn check_loop(&self, body: &Body, nest: &Structured, index: usize) -> Result<(), Refusal> {
        let known = nest.static_sizes(body);
        let Some(size) = self.size_of(&known, index) else { return Ok(()) };
        let goes_one_by_one = |outer: usize| known[outer] == 1 || self.size_of(&known, outer) == Some(Index::Static(1));
        let keeps_order = (0..index).all(|outer| is_independent(nest, outer) || goes_one_by_one(outer));
        let why = match is_independent(nest, index) {
            _ if size.as_static().is_some_and(|size| size < 0) => "has a negative tile size",
            _ if !can_slice(body, nest, index) => "indexes an operand that cannot be sliced along it",
            false if self.is_parallel => "is a reduction, whose tiles cannot run in parallel",
            false if !keeps_order && !self.reorders => "is a reduction whose terms would change their order",
            _ => return Ok(()),
        };
        Err(format!("loop {index} {why}").into())
    }
}

/// What tiling has built.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tiled {
    /// The op that computes one tile.
    pub op: OpId,
    /// The loops, the outermost first. If there is none, nothing has changed.
    pub loops: Vec<OpId>,
    /// The tiles of the producers that were fused, each before those of its own producers.
    pub producers: Vec<OpId>,
}

/// Replaces a structured op, on tensors or memrefs, by loops over its tiles. A refusal leaves the IR as it was.
pub fn tile(rw: &mut Rewriter, op: OpId, tiling: &Tiling) -> Result<Tiled, Refusal> {
    let nest = structured(rw, op)?;
    if tiling.sizes.len() > nest.iterators.len() {
        return Err(format!("there are {} tile sizes for {} loops", tiling.sizes.len(), nest.iterators.len()).into());
    }
    (0..tiling.sizes.len()).try_for_each(|index| tiling.check_loop(rw, &nest, index))?;
    let known = nest.static_sizes(rw);
    let steps = Vec::from_iter((0..known.len()).filter_map(|index| Some((index, tiling.size_of(&known, index)?))));
    if tiling.mapping.is_some_and(|mapping| mapping.as_array(rw.cx()).map(<[_]>::len) != Some(steps.len())) {
        return Err("the mapping needs an entry for each tiled loop".into());
    }
    if steps.is_empty() {
        return Ok(Tiled { op, loops: Vec::new(), producers: Vec::new() });
    }
    let extents = extents(rw.before(op), &nest);
    let tensors = Vec::from_iter(nest.inits.iter().copied().filter(|&init| !crate::extents::is_memref(rw, init)));
    let mut tiled = op;
    // Builds the tile at these offsets, and gives each result with the slice where it belongs.
    let mut build_tile = |rw: &mut Rewriter, offsets: &[Value], carried: &[Value]| -> Vec<(Value, Slice)> {
        let mut windows = vec![None; extents.len()];
        for (&(index, step), &offset) in steps.iter().zip(offsets) {
            windows[index] = Some(Window { offset: offset.into(), size: tile_size(rw, step, extents[index], offset) });
        }
        let inits = if carried.is_empty() { &nest.inits } else { carried };
        let (op, slices) = Tile { nest: &nest, extents: &extents, windows }.build(rw, inits);
        tiled = op;
        rw.results(op).zip(slices).collect()
    };
    let results = if tiling.is_parallel {
        let (upper, step): (Vec<Index>, Vec<Index>) = steps.iter().map(|&(index, step)| (extents[index], step)).unzip();
        let grid = Forall { step, outputs: tensors, ..Forall::normalized(upper) };
        let grid = forall(rw, &grid, |rw, offsets, shared, insertions| {
            for ((part, slice), &whole) in build_tile(rw, offsets, shared).into_iter().zip(shared) {
                parallel_insert_slice(rw.at(Point::End(insertions)), part, whole, &slice);
            }
        });
        rw.set_attr(grid, "mapping", tiling.mapping);
        rw.results(grid).collect()
    } else {
        let lower = value(rw, Index::Static(0));
        let bounds = Vec::from_iter(steps.iter().map(|&(index, step)| Bounds {
            lower,
            upper: value(rw, extents[index]),
            step: value(rw, step),
        }));
        loop_nest(rw, &bounds, &tensors, |rw, offsets, carried| {
            let parts = build_tile(rw, offsets, carried).into_iter().zip(carried);
            Vec::from_iter(parts.map(|((part, slice), &whole)| insert_slice(rw, part, whole, &slice)))
        })
    };
    rw.replace(op, &results);
    let around = std::iter::successors(rw.parent_op(tiled), |&inner| rw.parent_op(inner));
    let mut loops = Vec::from_iter(around.take(if tiling.is_parallel { 1 } else { steps.len() }));
    loops.reverse();
    Ok(Tiled { op: tiled, loops, producers: Vec::new() })
}

/// `step`, or what is left of `extent` at the end.
fn tile_size(rw: &mut Rewriter, step: Index, extent: Index, offset: Value) -> Index {
    match (step, extent) {
        (Index::Static(1), _) => step,
        (Index::Static(size), Index::Static(extent)) if extent % size == 0 => step,
        _ => min(rw, &AffineMap::new(1, 2, [Symbol(0), Symbol(1) - Dim(0)]), &[offset.into(), step, extent]),
    }
}
