//! `--linalg-fold-unit-extent-dims`: drops loops that run once, and dimensions of size one.

use std::ops::Range;

use spirula::shape::{Index, Slice, reassociation_attr};
use spirula::{
    AffineExpr, AffineMap, Context, Match, NewOp, OpId, Pass, PassDef, Pattern, Result, Rewriter, TypeKind, Value,
};
use spirula_linalg::build::Generic;
use spirula_linalg::{self as linalg, Structured, loop_sizes};
use spirula_memref as memref;
use spirula_tensor::{self as tensor, build};

use crate::edit::{Operand, keeps_bounds, operands, replace_indices, set_operands, shape_of, structured, take_region};

const NAME: &str = "linalg-fold-unit-extent-dims";
const NO_UNIT_DIMS: &str = "it has no dimension of size one to drop";

/// The ops that take dimensions of size one from operands, and give them back to results.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RankReduction {
    /// `collapse_shape` and `expand_shape`.
    Reshapes,
    /// Rank-reducing slices and subviews.
    Slices,
}

pub(crate) fn definition() -> PassDef {
    let definition =
        PassDef::new(NAME, "Drops the loops and dimensions of size one from linalg.generic ops", |cx, options| {
            let with_slices = options.flag("use-rank-reducing-slices")?;
            fold_unit_extent_dims(cx, if with_slices { RankReduction::Slices } else { RankReduction::Reshapes })
        });
    definition.option("use-rank-reducing-slices", "drops dimensions with slices, in place of reshapes")
}

/// The pass. It applies [`drop_unit_dims`] to each `linalg.generic`, and does the like for pads and slices.
pub fn fold_unit_extent_dims(cx: &Context, how: RankReduction) -> Result<Pass> {
    let mut patterns = vec![
        Pattern::new("unit_loops", linalg::GENERIC, move |rw, op| {
            drop_unit_dims(rw, op, how).map(drop).ok_or(NO_UNIT_DIMS.into())
        }),
        Pattern::new("unit_pad", tensor::PAD, move |rw, op| unit_pad(rw, op, how)),
    ];
    if how == RankReduction::Reshapes {
        patterns.extend([
            Pattern::new("init_to_input", linalg::GENERIC, init_to_input),
            Pattern::new("unit_extract_slice", tensor::EXTRACT_SLICE, unit_extract),
            Pattern::new("unit_insert_slice", tensor::INSERT_SLICE, unit_insert),
            Pattern::new("unit_parallel_insert_slice", tensor::PARALLEL_INSERT_SLICE, unit_insert),
        ]);
    }
    let driver = crate::edit::driver(cx, patterns)?;
    Ok(Pass::on_bodies(NAME, move |rw| driver.run(rw).map(drop)))
}

/// Each dropped dimension joins the kept one before it, or else the first.
fn groups(dropped: &[bool]) -> Vec<Range<usize>> {
    let mut starts: Vec<usize> = (0..dropped.len()).filter(|&dim| !dropped[dim]).collect();
    if let Some(first) = starts.first_mut() {
        *first = 0;
    }
    starts.push(dropped.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn kept<T: Clone>(items: &[T], dropped: &[bool]) -> Vec<T> {
    items.iter().zip(dropped).filter(|pair| !pair.1).map(|pair| pair.0.clone()).collect()
}

fn whole(sizes: Vec<Index>) -> Slice {
    Slice { offsets: vec![Index::Static(0); sizes.len()], strides: vec![Index::Static(1); sizes.len()], sizes }
}

/// An encoding or a layout may mean something for each dimension.
fn can_reduce(rw: &Rewriter, value: Value) -> bool {
    matches!(
        rw.ty(value).kind(rw.cx()),
        TypeKind::Tensor { encoding: None, .. } | TypeKind::MemRef { layout: None, .. }
    )
}

impl RankReduction {
    fn reduce(self, rw: &mut Rewriter, value: Value, dropped: &[bool]) -> Value {
        if !dropped.contains(&true) {
            return value;
        }
        let (cx, ty) = (rw.cx(), rw.ty(value));
        let shape = kept(shape_of(rw, value), dropped);
        match (self, ty.kind(cx)) {
            (Self::Reshapes, &TypeKind::MemRef { element, space, .. }) => {
                let ty = cx.ty(TypeKind::MemRef { shape: Some(shape.into()), element, layout: None, space });
                let new = NewOp::new(memref::COLLAPSE_SHAPE).operands(&[value]).result(ty);
                rw.value(new.attr("reassociation", reassociation_attr(cx, &groups(dropped))))
            }
            (Self::Slices, TypeKind::MemRef { .. }) => {
                let slice = whole((0..dropped.len()).map(|dim| memref::build::dim(rw, value, dim)).collect());
                memref::build::subview(rw, value, &slice, dropped)
            }
            (Self::Reshapes, _) => build::collapse_shape(rw, value, &groups(dropped)),
            (Self::Slices, _) => {
                let slice = whole(build::sizes(rw, value));
                build::extract_slice_as(rw, value, &slice, tensor::with_shape(cx, ty, &shape))
            }
        }
    }

    /// Undoes [`reduce`](Self::reduce) for a tensor. `like` has the full shape, if such a tensor is at hand.
    fn restore(self, rw: &mut Rewriter, value: Value, dropped: &[bool], like: Option<Value>) -> Value {
        if !dropped.contains(&true) {
            return value;
        }
        let sizes = match like {
            Some(like) => build::sizes(rw, like),
            None => {
                let mut own = build::sizes(rw, value).into_iter();
                dropped
                    .iter()
                    .map(|&is_dropped| if is_dropped { None } else { own.next() }.unwrap_or(Index::Static(1)))
                    .collect()
            }
        };
        if self == Self::Reshapes {
            return build::expand_shape(rw, value, &groups(dropped), &sizes);
        }
        let element = rw.ty(value).element(rw.cx());
        let dest = like.unwrap_or_else(|| build::empty(rw, &sizes, element));
        build::insert_slice(rw, value, dest, &whole(sizes))
    }
}

/// Which loops can go. One stays if an index such as `d0 + d1` would else become a loop alone, and so bound that loop.
fn unit_loops(rw: &Rewriter, op: &Structured) -> Vec<bool> {
    let sizes = op.static_sizes(rw);
    let mut is_unit: Vec<bool> = sizes.iter().map(|&size| size == 1).collect();
    let zeroed = |index: usize| if is_unit[index] { AffineExpr::Constant(0) } else { AffineExpr::Dim(index as u32) };
    let zeroed: Vec<AffineExpr> = (0..sizes.len()).map(zeroed).collect();
    let indices = op.maps.iter().zip(op.shapes(rw)).flat_map(|(map, shape)| map.results.iter().zip(shape));
    for (expr, &size) in indices.filter(|(expr, _)| expr.as_dim().is_none()) {
        if !keeps_bounds(&expr.substitute(&zeroed, &[]), size, &sizes) {
            (0..sizes.len()).filter(|&index| expr.uses_dim(index)).for_each(|index| is_unit[index] = false);
        }
    }
    is_unit
}

/// Replaces a structured op by a `linalg.generic` without its loops and dimensions of size one, and gives that.
/// It is `None`, and nothing changes, if there are none.
pub fn drop_unit_dims(rw: &mut Rewriter, op: OpId, how: RankReduction) -> Option<OpId> {
    let old = Structured::of(rw, op)?;
    let is_unit = unit_loops(rw, &old);
    let (mut maps, mut shapes, mut dropped) = (Vec::new(), Vec::new(), Vec::new());
    for (value, map) in old.operands().zip(&old.maps) {
        let (map, shape) = (map.drop_dims(|index| is_unit[index]), shape_of(rw, value));
        let is_dropped =
            |(expr, &size): (&AffineExpr, &i64)| size == 1 && expr.as_constant() == Some(0) && can_reduce(rw, value);
        let mask: Vec<bool> = map.results.iter().zip(shape).map(is_dropped).collect();
        maps.push(map.drop_results(|dim| mask[dim]));
        shapes.push(kept(shape, &mask));
        dropped.push(mask);
    }
    if maps == old.maps {
        return None;
    }
    loop_sizes(&maps, &shapes.iter().map(Vec::as_slice).collect::<Vec<_>>())?;

    replace_indices(rw, old.block, |rw, index| match is_unit[index] {
        true => Index::Static(0),
        false => linalg::build::index(rw, kept(&is_unit[..index], &is_unit).len()).into(),
    });
    rw.before(op);
    let reduced: Vec<Value> = old.operands().zip(&dropped).map(|(value, mask)| how.reduce(rw, value, mask)).collect();
    let ((inputs, inits), region) = (reduced.split_at(old.inputs.len()), take_region(rw, op));
    let new =
        Generic { inputs, inits, maps: &maps, iterators: &kept(&old.iterators, &is_unit) }.with_region(rw, region);
    let results = rw.results(new).zip(&old.inits).zip(&dropped[inputs.len()..]);
    let results: Vec<Value> =
        results.map(|((result, &init), mask)| how.restore(rw, result, mask, Some(init))).collect();
    rw.replace(op, &results);
    Some(new)
}

/// Once its reductions are gone, an op reads each init just as it reads an input, and so can be fused.
fn init_to_input(rw: &mut Rewriter, op: OpId) -> Match {
    let generic = structured(rw, op)?;
    let [mut inputs, mut inits] = operands(rw, &generic);
    let is_read = |init: &Operand| rw.has_uses(init.element) && AffineMap::is_permutation(&init.map);
    let index = inits.iter().position(is_read).filter(|_| generic.is_parallel() && generic.is_on_tensors(rw));
    let init = &mut inits[index.ok_or("it has a reduction, or reads no init")?];
    inputs.push(init.clone());
    let (ty, loc) = (rw.ty(init.element), rw.value_loc(init.element));
    (init.value, init.element) = (build::empty_like(rw, init.value), rw.add_arg(generic.block, ty, loc));
    set_operands(rw, &generic, &inputs, &inits);
    Ok(())
}

fn unit_dims_of(rw: &Rewriter, value: Value, may_go: impl Fn(usize) -> bool) -> Result<Vec<bool>, &'static str> {
    let dropped: Vec<bool> =
        shape_of(rw, value).iter().enumerate().map(|(dim, &size)| size == 1 && may_go(dim)).collect();
    if dropped.contains(&true) && can_reduce(rw, value) { Ok(dropped) } else { Err(NO_UNIT_DIMS) }
}

fn replace_restored(rw: &mut Rewriter, op: OpId, value: Value, dropped: &[bool], how: RankReduction) -> Match {
    let (restored, ty) = (how.restore(rw, value, dropped, None), rw.ty(rw.result(op, 0)));
    let restored = build::cast(rw, restored, ty);
    rw.replace(op, &[restored]);
    Ok(())
}

fn unit_pad(rw: &mut Rewriter, pad: OpId, how: RankReduction) -> Match {
    let value = tensor::padding_value(rw, pad).ok_or("its padding is not one value")?;
    let (source, low, high) = (rw.operand(pad, 0), rw.index_list(pad, "low"), rw.index_list(pad, "high"));
    let dropped = unit_dims_of(rw, source, |dim| [low[dim], high[dim]] == [Index::Static(0); 2])?;
    let (reduced, nofold) = (how.reduce(rw, source, &dropped), rw.attr(pad, "nofold"));
    let padded = build::pad(rw, reduced, &kept(&low, &dropped), &kept(&high, &dropped), value);
    if let Some(new) = rw.defining_op(padded) {
        rw.set_attr(new, "nofold", nofold);
    }
    replace_restored(rw, pad, padded, &dropped, how)
}

fn unit_extract(rw: &mut Rewriter, op: OpId) -> Match {
    let (source, result, slice) = (rw.operand(op, 0), rw.result(op, 0), Slice::of(rw, op));
    let dropped = unit_dims_of(rw, result, |_| true)?;
    let ty = tensor::with_shape(rw.cx(), rw.ty(result), &kept(shape_of(rw, result), &dropped));
    let reduced = build::extract_slice_as(rw, source, &slice, ty);
    replace_restored(rw, op, reduced, &dropped, RankReduction::Reshapes)
}

fn unit_insert(rw: &mut Rewriter, op: OpId) -> Match {
    let source = rw.operand(op, 0);
    let dropped = unit_dims_of(rw, source, |_| true)?;
    // The terminator of `scf.forall` may hold nothing but insertions.
    let place = rw.parent_op(op).filter(|_| rw.kind(op) == tensor::PARALLEL_INSERT_SLICE).unwrap_or(op);
    let reduced = RankReduction::Reshapes.reduce(rw.before(place), source, &dropped);
    rw.set_operand(op, 0, reduced);
    Ok(())
}
