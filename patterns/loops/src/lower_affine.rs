//! `--lower-affine`: replaces the ops of `affine` by those of `arith`, `scf`, `memref` and `vector`.

use spirula::AffineExpr::{self, Binary, Constant};
use spirula::AffineOp::{Add, Mul};
use spirula::{NewOp, OpId, OpKind, Point, RegionId, Result, Rewriter, Type, Value, ensure};
use spirula_affine::{self as affine, Applied, Dimension, Reduction};
use spirula_arith::{self as arith, Predicate};
use spirula_memref as memref;
use spirula_scf as scf;
use spirula_vector as vector;

use crate::expand::{Division, delinearize, emit, expand_map, linearize, number};

/// Lowers each `affine` op of a body, but not those of the bodies inside it.
pub fn lower_affine(rw: &mut Rewriter, division: Division) -> Result<()> {
    let is_affine = |&op: &OpId| rw.def(op).name().starts_with("affine.") && rw.kind(op) != affine::YIELD;
    for op in Vec::from_iter(rw.walk().filter(is_affine)) {
        check(rw, op)?;
        let results = Lowering { rw: rw.before(op), op, division }.lower()?;
        rw.replace(op, &results);
    }
    Ok(())
}

fn check(rw: &Rewriter, op: OpId) -> Result<()> {
    let is_bad = |expr: &AffineExpr| matches!(expr, Binary(op, sides) if !matches!((op, &sides[1]), (Add | Mul, _)) && matches!(sides[1], Constant(..=0)));
    let maps = Applied::of(rw, op);
    let has_bad_divisor = maps.iter().flat_map(|applied| &applied.map.results).flat_map(AffineExpr::walk).any(is_bad);
    ensure!(rw, op, !has_bad_divisor, "cannot be lowered: a divisor is not positive");
    if matches!(rw.kind(op), affine::FOR | affine::PARALLEL) {
        let are_positive = affine::dimensions(rw, op).iter().all(|dimension| dimension.step > 0);
        ensure!(rw, op, are_positive, "cannot be lowered: a step is not positive");
    }
    Ok(())
}

struct Lowering<'r, 'a> {
    rw: &'r mut Rewriter<'a>,
    op: OpId,
    division: Division,
}

impl Lowering<'_, '_> {
    /// Builds what takes the op's place, and gives its results.
    fn lower(&mut self) -> Result<Vec<Value>> {
        let (op, maps) = (self.op, Applied::of(self.rw, self.op));
        Ok(match self.rw.kind(op) {
            affine::APPLY | affine::MIN => vec![self.extremum(arith::MINSI, &maps[0])],
            affine::MAX => vec![self.extremum(arith::MAXSI, &maps[0])],
            affine::LINEARIZE_INDEX => {
                let (indices, basis) = (self.rw.operand_group(op, "multi_index").to_vec(), affine::basis(self.rw, op));
                let outer_bounds = basis.len() - indices.len().saturating_sub(1);
                vec![linearize(self.rw, &indices, &basis[outer_bounds..])]
            }
            affine::DELINEARIZE_INDEX => {
                let (position, basis) = (self.rw.operand(op, 0), affine::basis(self.rw, op));
                let outer_bounds = basis.len() + 1 - self.rw.results(op).len();
                delinearize(self.rw, position, &basis[outer_bounds..], self.division)
            }
            affine::FOR => self.for_loop(),
            affine::IF => self.branch(&maps[0]),
            affine::PARALLEL => self.parallel()?,
            affine::LOAD => self.access(NewOp::new(memref::LOAD), &maps[0]),
            affine::STORE => self.access(NewOp::new(memref::STORE), &maps[0]),
            affine::VECTOR_LOAD => self.vector_access(vector::LOAD, self.rw.result(op, 0), &maps[0])?,
            affine::VECTOR_STORE => self.vector_access(vector::STORE, self.rw.operand(op, 0), &maps[0])?,
            affine::PREFETCH => {
                let hints = self.rw.attrs(op).with(self.rw.cx(), "map", None);
                self.access(NewOp::new(memref::PREFETCH).attrs(hints), &maps[0])
            }
            affine::DMA_START | affine::DMA_WAIT => self.dma(&maps)?,
            _ => return Err(self.rw.error(op, "has no lowering")),
        })
    }

    fn expand(&mut self, applied: &Applied) -> Vec<Value> {
        expand_map(self.rw, &applied.map, &applied.operands, self.division)
    }

    fn extremum(&mut self, kind: OpKind, applied: &Applied) -> Value {
        let values = self.expand(applied);
        values[1..].iter().fold(values[0], |so_far, &next| emit(self.rw, kind, so_far, next))
    }

    /// Builds an op with the result types of the lowered one.
    fn finish(&mut self, new: NewOp) -> Vec<Value> {
        let types = self.rw.types_of(self.rw.results(self.op));
        let new = self.rw.before(self.op).build(new.results(&types));
        self.rw.results(new).collect()
    }

    /// Moves the block of one of the op's regions to a new region, and ends it by `end` in place of `affine.yield`.
    fn region(&mut self, index: usize, end: NewOp) -> RegionId {
        let (old, new) = (self.rw.regions(self.op)[index], self.rw.new_region());
        self.rw.move_blocks(old, new, None);
        if let Some(last) = self.rw.entry(new).and_then(|block| self.rw.terminator(block)) {
            let end = end.operands(self.rw.operands(last));
            self.rw.before(last).build(end);
            self.rw.erase(last);
        }
        new
    }

    fn bounds(&mut self, dimension: &Dimension) -> [Value; 2] {
        [self.extremum(arith::MAXSI, &dimension.lower), self.extremum(arith::MINSI, &dimension.upper)]
    }

    fn for_loop(&mut self) -> Vec<Value> {
        let dimension = &affine::dimensions(self.rw, self.op)[0];
        let new = NewOp::new(scf::FOR).operands(&self.bounds(dimension)).operands(&[number(self.rw, dimension.step)]);
        let new = new.operands(self.rw.operand_group(self.op, "inits")).region(self.region(0, NewOp::new(scf::YIELD)));
        self.finish(new)
    }

    fn branch(&mut self, sides: &Applied) -> Vec<Value> {
        let set = self.rw.attr(self.op, "condition").and_then(|set| set.as_set(self.rw.cx()));
        let (zero, mut all) = (number(self.rw, 0), None);
        for (side, is_equality) in sides.map.results.iter().zip(set.into_iter().flat_map(|set| set.equalities)) {
            let side = self.expand(&sides.with_results([side.clone()]))[0];
            let holds = if is_equality { Predicate::Eq } else { Predicate::Sge }.build(self.rw, side, zero);
            all = Some(all.map_or(holds, |earlier| emit(self.rw, arith::ANDI, earlier, holds)));
        }
        let condition = all.unwrap_or_else(|| arith::int_constant(self.rw, Type::I1, 1));
        let [then, otherwise] = [0, 1].map(|index| self.region(index, NewOp::new(scf::YIELD)));
        self.finish(NewOp::new(scf::IF).operands(&[condition]).region(then).region(otherwise))
    }

    fn parallel(&mut self) -> Result<Vec<Value>> {
        let (op, cx) = (self.op, self.rw.cx());
        let mut dimensions = affine::dimensions(self.rw, op);
        if dimensions.is_empty() {
            // An `scf.parallel` needs a dimension, so it gets one of a single trip.
            let [lower, upper] = [0, 1].map(|bound| Applied::new(&spirula::AffineMap::constant(bound), &[]));
            dimensions.push(Dimension { lower, upper, step: 1 });
            let (block, loc) = (self.rw.entry(self.rw.regions(op)[0]), self.rw.loc(op));
            self.rw.add_arg(block.expect("the verifier has seen the block"), Type::INDEX, loc);
        }
        let (lower, upper): (Vec<Value>, Vec<Value>) = dimensions.iter().map(|each| self.bounds(each).into()).unzip();
        let steps = Vec::from_iter(dimensions.iter().map(|each| number(self.rw, each.step)));
        let (mut inits, mut reduce) = (Vec::new(), NewOp::new(scf::REDUCE));
        for (reduction, result) in affine::reductions(self.rw, op).into_iter().flatten().zip(self.rw.results(op)) {
            let ty = self.rw.ty(result);
            let (kind, attrs) = arith::constant_op(cx, &reduction.identity, ty).ok_or_else(|| {
                self.rw.error(op, format_args!("cannot be lowered: `arith` does not compute with '{}'", cx.display(ty)))
            })?;
            inits.push(self.rw.before(op).value(NewOp::new(kind).attrs(attrs).result(ty)));
            reduce = reduce.region(combining_region(self.rw, &reduction, ty));
        }
        let new =
            [lower, upper, steps, inits].iter().fold(NewOp::new(scf::PARALLEL), |new, group| new.operand_group(group));
        let new = new.region(self.region(0, reduce));
        Ok(self.finish(new))
    }

    fn access(&mut self, new: NewOp, indices: &Applied) -> Vec<Value> {
        let operands = self.rw.operands(self.op);
        let new = new.operands(&operands[..operands.len() - indices.operands.len()]).operands(&self.expand(indices));
        self.finish(new)
    }

    fn vector_access(&mut self, kind: OpKind, vector: Value, indices: &Applied) -> Result<Vec<Value>> {
        let (rw, op, cx) = (&*self.rw, self.op, self.rw.cx());
        let strides = memref::strides(cx, rw.ty(rw.named_operand(op, "memref"))).map(|(strides, _)| strides);
        let shape = rw.ty(vector).shape(cx).unwrap_or_default();
        let is_adjacent = strides.is_some_and(|strides| strides.last() == Some(&1)) || shape == [1];
        ensure!(rw, op, is_adjacent, "cannot be lowered: the last dimension of the memref must have the stride 1");
        ensure!(
            rw,
            op,
            shape.len() <= indices.map.results.len(),
            "cannot be lowered: the memref has fewer dimensions than the vector"
        );
        Ok(self.access(NewOp::new(kind), indices))
    }

    /// `memref.dma_start` has the number of elements before the tag, and `affine.dma_start` after it.
    fn dma(&mut self, maps: &[Applied]) -> Result<Vec<Value>> {
        let (mut rest, mut places) = (&self.rw.operands(self.op).to_vec()[..], Vec::new());
        for indices in maps {
            let is_fitting = self.rw.ty(rest[0]).shape(self.rw.cx()).map(<[_]>::len) == Some(indices.map.results.len());
            ensure!(
                self.rw,
                self.op,
                is_fitting,
                "cannot be lowered: it needs an index for each dimension of a memref"
            );
            places.push([&rest[..1], &self.expand(indices)].concat());
            rest = &rest[1 + indices.operands.len()..];
        }
        Ok(self.finish(match &places[..] {
            [source, target, tag] => {
                NewOp::new(memref::DMA_START).operands(&[source, target, &rest[..1], tag, &rest[1..]].concat())
            }
            _ => NewOp::new(memref::DMA_WAIT).operands(&places.concat()).operands(rest),
        }))
    }
}

/// A region of `scf.reduce`. An assignment keeps the later value.
fn combining_region(rw: &mut Rewriter, reduction: &Reduction, ty: Type) -> RegionId {
    let region = rw.new_region();
    let block = rw.append_block(region, &[ty; 2]);
    let [so_far, term] = [0, 1].map(|index| rw.args(block)[index]);
    rw.at(Point::End(block));
    let combined = reduction.combiner.map_or(term, |kind| emit(rw, kind, so_far, term));
    rw.build(NewOp::new(scf::REDUCE_RETURN).operands(&[combined]));
    region
}
