//! Splits the loops of a `linalg.generic` as a reshape next to it splits dimensions, so that the reshape is no longer
//! between it and its neighbour. Expansions so move towards a function's arguments, and collapses towards its results.

use std::ops::Range;

use spirula::shape::{Index, may_agree, reassociation};
use spirula::{AffineExpr, AffineMap, Match, OpId, Refusal, Rewriter, Traits, Value};
use spirula_linalg::build::Generic;
use spirula_linalg::{self as linalg, Structured, loop_sizes};
use spirula_tensor::{self as tensor, build};

use crate::edit::{known_sizes, replace_indices, shape_of, structured, take_region};

/// How the loops of one op are split.
struct Expansion {
    /// For each old loop, the new ones.
    loops: Vec<Range<usize>>,
    /// For each new loop that comes from a split, the dimension of the expanded tensor that has its size.
    sources: Vec<Option<usize>>,
    maps: Vec<AffineMap>,
}

fn ranges(lengths: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut end = 0;
    let next = |length| {
        end += length;
        end - length..end
    };
    lengths.into_iter().map(next).collect()
}

impl Expansion {
    /// The operand with this index is `expanded`, with the dimensions of each of `groups` joined.
    fn plan(
        rw: &Rewriter,
        op: &Structured,
        operand: usize,
        groups: &[Range<usize>],
        expanded: Value,
    ) -> Result<Self, Refusal> {
        if groups.is_empty() || !op.maps.iter().all(AffineMap::is_projected_permutation) {
            return Err("its maps are no projected permutations, or the reshape is of rank 0".into());
        }
        let dims = |map: &AffineMap| map.result_dims().unwrap_or_default();
        let mut split = vec![vec![None]; op.iterators.len()];
        for (index, group) in dims(&op.maps[operand]).into_iter().zip(groups).filter(|(_, group)| group.len() > 1) {
            split[index] = group.clone().map(Some).collect();
        }
        let (loops, sources) = (ranges(split.iter().map(Vec::len)), split.concat());
        let map =
            |map| AffineMap::projection(sources.len(), dims(map).into_iter().flat_map(|index| loops[index].clone()));
        let maps: Vec<AffineMap> = op.maps.iter().map(map).collect();

        let wide = shape_of(rw, expanded);
        let mut shapes = vec![Vec::new(); maps.len()];
        for ((map, old), new) in op.maps.iter().zip(op.shapes(rw)).zip(&mut shapes) {
            for (index, &size) in dims(map).into_iter().zip(old) {
                let sizes: Vec<i64> = split[index].iter().map(|source| source.map_or(size, |dim| wide[dim])).collect();
                if !may_agree(size, build::collapsed_shape(&sizes, &ranges([sizes.len()]))[0]) {
                    return Err("its sizes contradict those of the reshape".into());
                }
                new.extend(sizes);
            }
        }
        loop_sizes(&maps, &shapes.iter().map(Vec::as_slice).collect::<Vec<_>>())
            .ok_or("its sizes contradict each other")?;
        Ok(Self { loops, sources, maps })
    }

    /// The groups in which an operand with this old map is expanded.
    fn groups(&self, map: &AffineMap) -> Vec<Range<usize>> {
        ranges(map.results.iter().filter_map(AffineExpr::as_dim).map(|index| self.loops[index].len()))
    }

    fn operand(&self, rw: &mut Rewriter, value: Value, map: &AffineMap, sizes: &[Index]) -> Value {
        let groups = self.groups(map);
        if groups.iter().all(|group| group.len() == 1) {
            return value;
        }
        let mut shape = Vec::new();
        for (dim, index) in map.results.iter().filter_map(AffineExpr::as_dim).enumerate() {
            for source in &self.sources[self.loops[index].clone()] {
                shape.push(source.map_or_else(|| build::dim(rw, value, dim), |source| sizes[source]));
            }
        }
        build::expand_shape(rw, value, &groups, &shape)
    }

    /// The index of an old loop, in row-major order from the new ones.
    fn index(&self, rw: &mut Rewriter, old: usize, sizes: &[Index]) -> Index {
        let mut loops = self.loops[old].clone();
        let first = loops.next().map_or(Index::Static(0), |index| linalg::build::index(rw, index).into());
        let step = AffineMap::new(2, 1, [AffineExpr::Dim(0) * AffineExpr::Symbol(0) + AffineExpr::Dim(1)]);
        loops.fold(first, |outer, index| {
            let (inner, size) =
                (linalg::build::index(rw, index), self.sources[index].map_or(Index::Static(1), |dim| sizes[dim]));
            spirula_affine::build::apply(rw, &step, &[outer, inner.into(), size])
        })
    }

    /// Replaces the op by one that is built at the rewriter's point. `sizes` are those of the expanded tensor.
    fn apply(&self, rw: &mut Rewriter, op: &Structured, sizes: &[Index], given: Option<(usize, Value)>) -> OpId {
        let expand = |(index, (value, map))| match given {
            Some((operand, expanded)) if operand == index => expanded,
            _ => self.operand(rw, value, map, sizes),
        };
        let operands: Vec<Value> = op.operands().zip(&op.maps).enumerate().map(expand).collect();
        let (inputs, inits) = operands.split_at(op.inputs.len());
        let iterators: Vec<_> =
            self.loops.iter().zip(&op.iterators).flat_map(|(new, &kind)| new.clone().map(move |_| kind)).collect();
        let region = take_region(rw, op.op);
        let new = Generic { inputs, inits, maps: &self.maps, iterators: &iterators }.with_region(rw, region);
        let mut results = Vec::new();
        for ((old, expanded), map) in rw.results(op.op).zip(rw.results(new)).zip(op.init_maps()) {
            let (collapsed, ty) = (build::collapse_shape(rw, expanded, &self.groups(map)), rw.ty(old));
            results.push(build::cast(rw, collapsed, ty));
        }
        replace_indices(rw, op.block, |rw, old| self.index(rw, old, sizes));
        rw.replace(op.op, &results);
        new
    }
}

/// For a generic that is the only user of a `tensor.collapse_shape`.
pub(super) fn collapsed_input(rw: &mut Rewriter, op: OpId) -> Match {
    let generic = structured(rw, op)?;
    let plan = |(index, &input): (usize, &Value)| {
        let collapse = rw
            .defining_op(input)
            .filter(|&op| rw.kind(op) == tensor::COLLAPSE_SHAPE && rw.only_use(input).is_some())?;
        let source = rw.operand(collapse, 0);
        Some((index, source, Expansion::plan(rw, &generic, index, &reassociation(rw, collapse), source).ok()?))
    };
    let (index, source, expansion) =
        generic.inputs.iter().enumerate().find_map(plan).ok_or("no input can be taken expanded")?;
    let sizes = known_sizes(rw, source);
    expansion.apply(rw, &generic, &sizes, Some((index, source)));
    Ok(())
}

/// For a `tensor.expand_shape` that is the only user of a generic. That moves down to it, where its sizes are known.
pub(super) fn expanded_result(rw: &mut Rewriter, expand: OpId) -> Match {
    let (op, result) = rw
        .as_result(rw.operand(expand, 0))
        .filter(|&(op, _)| rw.kind(op) == linalg::GENERIC)
        .ok_or("no generic gives its source")?;
    let can_move = rw.parent_block(op) == rw.parent_block(expand) && rw.effects(op).contains(Traits::NO_EFFECT);
    if !can_move || !super::has_one_use(rw, op) {
        return Err("the generic has other uses, or cannot move".into());
    }
    let (generic, expanded) = (structured(rw, op)?, rw.result(expand, 0));
    let expansion = Expansion::plan(rw, &generic, generic.inputs.len() + result, &reassociation(rw, expand), expanded)?;
    let sizes = known_sizes(rw, expanded);
    let new = expansion.apply(rw, &generic, &sizes, None);
    let (value, ty) = (rw.result(new, result), rw.ty(expanded));
    let value = build::cast(rw.before(expand), value, ty);
    rw.replace(expand, &[value]);
    Ok(())
}
