//! One tile of a structured op: the slices of its operands, and the op on those.

use spirula::AffineExpr::{Constant, Dim};
use spirula::shape::{Index, Slice};
use spirula::{AffineExpr, AffineMap, Body, Mapping, OpId, Point, Rewriter, Value};
use spirula_affine::build::apply;
use spirula_linalg::{IteratorKind, Structured};

use crate::edit::replace_indices;
use crate::extents::{is_memref, size};

/// The iterations of one loop that a tile has.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) offset: Index,
    pub(super) size: Index,
}

pub(super) struct Tile<'t> {
    pub(super) nest: &'t Structured,
    /// The trip count of each loop.
    pub(super) extents: &'t [Index],
    /// `None` for a loop that stays whole.
    pub(super) windows: Vec<Option<Window>>,
}

/// The factors and the constant of an index that grows with each loop, and is never negative.
fn rising(expr: &AffineExpr, loops: usize) -> Option<(Vec<i64>, i64)> {
    expr.linear_form(loops).filter(|(factors, constant)| *constant >= 0 && factors.iter().all(|&factor| factor >= 0))
}

/// Whether what a window of this loop touches of each operand is a slice, in which the same maps hold.
pub(super) fn can_slice(body: &Body, nest: &Structured, index: usize) -> bool {
    let has_views =
        |operand| !is_memref(body, operand) || spirula_memref::strides(body.cx(), body.ty(operand)).is_some();
    let rises = |expr: &AffineExpr| !expr.uses_dim(index) || rising(expr, nest.iterators.len()).is_some();
    nest.operands()
        .zip(&nest.maps)
        .all(|(operand, map)| !map.uses_dim(index) || (has_views(operand) && map.results.iter().all(rises)))
}

/// Whether the iterations of a loop write different elements of every output.
pub(super) fn is_independent(nest: &Structured, index: usize) -> bool {
    nest.iterators[index] == IteratorKind::Parallel
        && nest.init_maps().iter().all(|map| map.results.contains(&Dim(index as u32)))
}

impl Tile<'_> {
    /// Builds the op, with slices of `inits` as its outputs. Gives it, and where those slices lie.
    pub(super) fn build(&self, rw: &mut Rewriter, inits: &[Value]) -> (OpId, Vec<Slice>) {
        let (mut operands, mut slices) = (Vec::new(), Vec::new());
        for (position, (&whole, map)) in self.nest.inputs.iter().chain(inits).zip(&self.nest.maps).enumerate() {
            let is_init = position >= self.nest.inputs.len();
            let is_cut = map.results.iter().any(|expr| self.cuts(expr));
            if !is_cut && (!is_init || is_memref(rw, whole)) {
                operands.push(whole);
                continue;
            }
            let slice = self.slice(rw, whole, map);
            operands.push(match is_memref(rw, whole) {
                true => spirula_memref::build::subview(rw, whole, &slice, &[]),
                false => spirula_tensor::build::extract_slice(rw, whole, &slice),
            });
            slices.extend(is_init.then_some(slice));
        }
        let at = rw.point().expect("the rewriter has a point");
        let op = rw.clone_op(None, self.nest.op, at, &mut Mapping::default());
        rw.set_operands(op, &operands);
        for (result, &init) in rw.results(op).zip(&operands[self.nest.inputs.len()..]) {
            let ty = rw.ty(init);
            rw.set_type(result, ty);
        }
        self.shift_indices(rw, op);
        rw.at(Point::After(op));
        (op, slices)
    }

    fn cuts(&self, expr: &AffineExpr) -> bool {
        self.windows.iter().enumerate().any(|(index, window)| window.is_some() && expr.uses_dim(index))
    }

    fn slice(&self, rw: &mut Rewriter, whole: Value, map: &AffineMap) -> Slice {
        let loops = self.windows.len();
        let window = |index: usize| {
            self.windows[index].unwrap_or(Window { offset: Index::Static(0), size: self.extents[index] })
        };
        let (offsets, sizes): (Vec<Index>, Vec<Index>) =
            (0..loops).map(|index| (window(index).offset, window(index).size)).unzip();
        let mut slice = Slice { strides: vec![Index::Static(1); map.results.len()], ..Slice::default() };
        for (dim, expr) in map.results.iter().enumerate() {
            let (offset, size) = match (expr.as_dim(), rising(expr, loops).filter(|_| self.cuts(expr))) {
                (Some(index), _) => (offsets[index], sizes[index]),
                (None, None) => (Index::Static(0), size(rw, whole, dim)),
                // The constant stays in the map, so the slice starts that far before the first element.
                (None, Some((factors, constant))) => {
                    let sum = |shift: i64| {
                        (0..)
                            .zip(&factors)
                            .fold(Constant(0), |sum, (index, &factor)| sum + (Dim(index) - shift) * factor)
                    };
                    let first = apply(rw, &AffineMap::new(loops, 0, [sum(0)]), &offsets);
                    (first, apply(rw, &AffineMap::new(loops, 0, [sum(1) + constant + 1]), &sizes))
                }
            };
            slice.offsets.push(offset);
            slice.sizes.push(size);
        }
        slice
    }

    /// In the tile each loop counts from zero.
    fn shift_indices(&self, rw: &mut Rewriter, op: OpId) {
        let Some(block) = rw.entry(rw.regions(op)[0]) else { return };
        replace_indices(rw, block, |rw, dim| {
            let local = spirula_linalg::build::index(rw, dim).into();
            let offset = self.windows[dim].map_or(Index::Static(0), |window| window.offset);
            apply(rw, &AffineMap::new(2, 0, [Dim(0) + Dim(1)]), &[local, offset])
        });
    }
}
