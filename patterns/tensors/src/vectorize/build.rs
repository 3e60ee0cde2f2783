//! Builds the vector ops of a plan.
//!
//! Transfers stop at the end of an operand by themselves. So where a loop may be shorter than its lanes, only reductions,
//! gathers and divisions need a mask.

use rustc_hash::FxHashMap;
use spirula::eval::{Datum, constant_op};
use spirula::shape::Index;
use spirula::{AffineExpr, AffineMap, Mapping, NewOp, OpId, Rewriter, Traits, Type, Value};
use spirula_arith::{self as arith, index_value, int_constant};
use spirula_linalg::{INDEX, operand_shape};
use spirula_vector::build::{self as vector, Transfer};
use spirula_vector::{BROADCAST, CREATE_MASK, GATHER, STEP};

use super::plan::{DIVISIONS, Plan, Reduction, linear_form};
use crate::extents::{extents, size};

struct Builder<'b, 'a> {
    rw: &'b mut Rewriter<'a>,
    plan: &'b Plan,
    /// The vector, with a lane for each point, of each scalar so far.
    vectors: FxHashMap<Value, Value>,
    /// Set in the lanes that are points of the loops.
    mask: Option<Value>,
}

pub(super) fn replace(rw: &mut Rewriter, plan: &Plan) {
    let (nest, first_new) = (&plan.nest, rw.op_bound());
    rw.before(nest.op);
    let mask = plan.is_masked().then(|| {
        let sizes = Vec::from_iter(extents(rw, nest).into_iter().map(|extent| index_value(rw, extent)));
        rw.emit(CREATE_MASK, &sizes, rw.cx().vector_type(&plan.lanes, Type::I1))
    });
    let mut builder = Builder { rw, plan, vectors: FxHashMap::default(), mask };
    let results = builder.build();
    let mut last = rw.prev_op(nest.op);
    rw.replace(nest.op, &results);
    while let Some(op) = last.filter(|op| op.index() >= first_new) {
        last = rw.prev_op(op);
        if rw.is_dead(op) {
            rw.erase(op);
        }
    }
}

impl Builder<'_, '_> {
    /// Gives the tensors that are written.
    fn build(&mut self) -> Vec<Value> {
        let nest = &self.plan.nest;
        let all = Vec::from_iter(0..self.plan.lanes.len());
        for (position, arg) in self.rw.args(nest.block).to_vec().into_iter().enumerate() {
            if self.rw.has_uses(arg) {
                let vector = self.read(position, &all);
                self.vectors.insert(arg, vector);
            }
        }
        for op in Vec::from_iter(self.rw.ops(nest.block)) {
            let is_combiner = self.plan.reductions.iter().flatten().any(|reduction| reduction.combiner == op);
            if !is_combiner && !self.rw.has(op, Traits::TERMINATOR) {
                let vectors = self.widen(op);
                self.vectors.extend(self.rw.results(op).zip(vectors));
            }
        }
        // All is read before anything is written, since memrefs may overlap.
        let mut outputs = Vec::new();
        for (init, yielded) in nest.yielded(self.rw).to_vec().into_iter().enumerate() {
            let position = nest.inputs.len() + init;
            let vector = match self.plan.reductions[init] {
                Some(reduction) => self.reduce(position, reduction),
                None => self.vector(yielded),
            };
            outputs.push((position, vector));
        }
        let mut results = Vec::new();
        for (position, vector) in outputs {
            let write = self.transfer(position, &self.loops_of(position), |rw, transfer| transfer.write(rw, vector));
            results.extend(self.rw.results(write));
        }
        results
    }

    fn vector_type(&self, loops: &[usize], element: Type) -> Type {
        self.rw.cx().vector_type(&Vec::from_iter(loops.iter().map(|&index| self.plan.lanes[index])), element)
    }

    fn full_type(&self, element: Type) -> Type {
        self.rw.cx().vector_type(&self.plan.lanes, element)
    }

    /// The loops that index an operand, in their own order.
    fn loops_of(&self, position: usize) -> Vec<usize> {
        let subscripts = &self.plan.accesses[position];
        (0..self.plan.lanes.len())
            .filter(|&index| subscripts.iter().any(|subscript| subscript.along == Some(index)))
            .collect()
    }

    /// A value from outside the body is the same in every lane.
    fn vector(&mut self, scalar: Value) -> Value {
        if let Some(&vector) = self.vectors.get(&scalar) {
            return vector;
        }
        let vector = self.rw.emit(BROADCAST, &[scalar], self.full_type(self.rw.ty(scalar)));
        self.vectors.insert(scalar, vector);
        vector
    }

    fn zero(&mut self, ty: Type) -> Value {
        let cx = self.rw.cx();
        let constant = Datum::zero(cx, ty).and_then(|zero| constant_op(cx, arith::CONSTANT, &zero, ty));
        let (kind, attrs) = constant.expect("the plan has only signless integers and floats");
        self.rw.value(NewOp::new(kind).attrs(attrs).result(ty))
    }

    fn splat(&mut self, ty: Type, number: i64) -> Value {
        let scalar = int_constant(self.rw, ty, number);
        self.vector(scalar)
    }

    /// Calls `build` with the transfer between an operand and a vector that has a dimension for each of `loops`.
    fn transfer<T>(&mut self, position: usize, loops: &[usize], build: impl FnOnce(&mut Rewriter, Transfer) -> T) -> T {
        let (base, subscripts) = (self.rw.operand(self.plan.nest.op, position), &self.plan.accesses[position]);
        let indices = Vec::from_iter(subscripts.iter().map(|subscript| index_value(self.rw, subscript.offset.into())));
        let dims = Vec::from_iter(
            loops.iter().map(|&index| subscripts.iter().position(|subscript| subscript.along == Some(index))),
        );
        let exprs = dims.iter().map(|dim| dim.map_or(AffineExpr::Constant(0), |dim| AffineExpr::Dim(dim as u32)));
        let in_bounds =
            Vec::from_iter(loops.iter().zip(&dims).map(|(&index, dim)| dim.is_none() || !self.plan.is_partial[index]));
        let map = AffineMap::new(subscripts.len(), 0, exprs);
        build(self.rw, Transfer { base, indices: &indices, map, in_bounds: &in_bounds, mask: None })
    }

    fn read(&mut self, position: usize, loops: &[usize]) -> Value {
        let operand = self.rw.operand(self.plan.nest.op, position);
        let element = self.rw.ty(operand).element(self.rw.cx());
        let ty = self.vector_type(loops, element);
        if self.rw.ty(operand) == element {
            return self.rw.emit(BROADCAST, &[operand], ty);
        }
        let padding = self.zero(element);
        self.transfer(position, loops, |rw, transfer| transfer.read(rw, padding, ty))
    }

    /// The vector of each result of an op of the body.
    fn widen(&mut self, op: OpId) -> Vec<Value> {
        let kind = self.rw.kind(op);
        match kind {
            INDEX => return vec![self.indices(self.rw.int_attr(op, "dim").unwrap_or(0) as usize)],
            spirula_tensor::EXTRACT => return vec![self.gather(op)],
            spirula_affine::APPLY => {
                let (factors, constant) = linear_form(self.rw, op).expect("the plan has only linear maps");
                let terms =
                    Vec::from_iter(self.rw.operands(op).iter().copied().zip(factors.into_iter().map(Index::Static)));
                return vec![self.weighted_sum(&terms, constant)];
            }
            arith::CONSTANT => {
                let at = self.rw.point().expect("the rewriter has a point");
                let copy = self.rw.clone_op(None, op, at, &mut Mapping::default());
                return vec![self.vector(self.rw.result(copy, 0))];
            }
            _ => {}
        }
        let mut operands =
            Vec::from_iter(self.rw.operands(op).to_vec().into_iter().map(|operand| self.vector(operand)));
        if let Some(mask) = self.mask.filter(|_| DIVISIONS.contains(&kind)) {
            let one = self.splat(self.rw.ty(self.rw.operand(op, 1)), 1);
            operands[1] = self.rw.value(NewOp::new(arith::SELECT).operands(&[mask, operands[1], one]));
        }
        let types = Vec::from_iter(self.rw.results(op).map(|result| self.full_type(self.rw.ty(result))));
        let new = NewOp::new(kind).operands(&operands).attrs(self.rw.attrs(op)).results(&types).loc(self.rw.loc(op));
        let new = self.rw.build(new);
        self.rw.results(new).collect()
    }

    /// The index of a loop in each lane. A broadcast adds dimensions only in front, so that loop starts as the last.
    fn indices(&mut self, dim: usize) -> Value {
        let last = self.plan.lanes.len() - 1;
        let mut order = Vec::from_iter(0..=last);
        order.swap(dim, last);
        let steps = self.rw.emit(STEP, &[], self.vector_type(&[dim], Type::INDEX));
        let spread =
            if last == 0 { steps } else { self.rw.emit(BROADCAST, &[steps], self.vector_type(&order, Type::INDEX)) };
        if dim == last { spread } else { vector::transpose(self.rw, spread, &order) }
    }

    fn weighted_sum(&mut self, terms: &[(Value, Index)], constant: i64) -> Value {
        let (ty, mut sum) = (self.full_type(Type::INDEX), self.splat(Type::INDEX, constant));
        for &(scalar, factor) in terms {
            let mut term = self.vector(scalar);
            if factor != Index::Static(1) {
                let factor = index_value(self.rw, factor);
                let factor = self.vector(factor);
                term = self.rw.emit(arith::MULI, &[term, factor], ty);
            }
            sum = self.rw.emit(arith::ADDI, &[sum, term], ty);
        }
        sum
    }

    /// A gather has one offset for each lane, so the tensor is flattened.
    fn gather(&mut self, op: OpId) -> Value {
        let (cx, operands) = (self.rw.cx(), self.rw.operands(op).to_vec());
        let (source, rank) = (operands[0], operand_shape(cx, self.rw.ty(operands[0])).len());
        if rank == 0 {
            let element = spirula_tensor::build::extract(self.rw, source, &[]);
            return self.vector(element);
        }
        let mut offsets = self.vector(operands[1]);
        for dim in 1..rank {
            let size = size(self.rw, source, dim);
            let size = index_value(self.rw, size);
            let (ty, size, index) = (self.full_type(Type::INDEX), self.vector(size), self.vector(operands[dim + 1]));
            let scaled = self.rw.emit(arith::MULI, &[offsets, size], ty);
            offsets = self.rw.emit(arith::ADDI, &[scaled, index], ty);
        }
        let flat = spirula_tensor::build::collapse_shape(self.rw, source, std::slice::from_ref(&(0..rank)));
        let ty = self.full_type(self.rw.ty(source).element(cx));
        let mask = self.mask.unwrap_or_else(|| self.splat(Type::I1, 1));
        let operands = [flat, self.zero(Type::INDEX), offsets, mask, self.zero(ty)];
        self.rw.emit(GATHER, &operands, ty)
    }

    fn reduce(&mut self, position: usize, Reduction { kind, term, .. }: Reduction) -> Value {
        let (loops, kept) = (self.plan.lanes.len(), self.loops_of(position));
        let reduced = Vec::from_iter((0..loops).filter(|index| !kept.contains(index)));
        let old = self.read(position, &kept);
        let start = if kept.is_empty() { vector::extract(self.rw, old, &[]) } else { old };
        let mut combined = match self.factors(term, &reduced).filter(|_| kind == spirula_vector::CombiningKind::Add) {
            Some(factors) => {
                let [lhs, rhs] = factors.map(|factor| self.read(factor, &self.loops_of(factor)));
                let maps = [factors[0], factors[1], position]
                    .map(|operand| AffineMap::projection(loops, self.loops_of(operand)));
                vector::contract(self.rw, kind, [lhs, rhs, start], maps)
            }
            None => {
                let terms = self.vector(term);
                vector::multi_reduction(self.rw, kind, terms, start, &reduced)
            }
        };
        if let Some((mask, reduction)) = self.mask.zip(self.rw.defining_op(combined)) {
            let masked = vector::mask(self.rw, reduction, mask);
            combined = self.rw.result(masked, 0);
            self.rw.before(self.plan.nest.op);
        }
        if kept.is_empty() { self.rw.emit(BROADCAST, &[combined], self.rw.ty(old)) } else { combined }
    }

    /// The two inputs whose product `term` is, if both follow each of the `reduced` loops, and one follows each other.
    fn factors(&self, term: Value, reduced: &[usize]) -> Option<[usize; 2]> {
        let product = self.rw.defining_op(term).filter(|&op| matches!(self.rw.kind(op), arith::MULF | arith::MULI))?;
        let input = |index| {
            self.rw
                .as_arg(self.rw.operand(product, index))
                .filter(|&(block, _)| block == self.plan.nest.block)
                .map(|(_, position)| position)
        };
        let factors = [input(0)?, input(1)?];
        let [lhs, rhs] = factors.map(|factor| self.loops_of(factor));
        let is_followed = |index: usize| match reduced.contains(&index) {
            true => lhs.contains(&index) && rhs.contains(&index),
            false => lhs.contains(&index) || rhs.contains(&index),
        };
        let is_index = self.rw.ty(term) == Type::INDEX;
        (!is_index && (0..self.plan.lanes.len()).all(is_followed)).then_some(factors)
    }
}
