//! Reads ops on scalars, and the regions that hold them.

use spirula::num::Sign;
use spirula::{AffineExpr, AffineOp, BlockId, OpId, Result, Traits, Type};
use spirula_arith as arith;
use spirula_linalg as linalg;
use spirula_scf as scf;
use spirula_tensor as tensor;

use super::{Reader, is_tensor};
use crate::graph::Check;
use crate::terms::{Carried, Term, Var};

/// Powers up to this one become multiplications.
const MAX_EXPONENT: i64 = 16;

impl Reader<'_, '_> {
    /// What the first region of `op` yields for these arguments.
    pub(super) fn region(&mut self, op: OpId, arguments: &[Term]) -> Result<Vec<Term>> {
        self.block(self.body.entry(self.body.regions(op)[0]).expect("a verified region has a block"), arguments)
    }

    pub(super) fn block(&mut self, block: BlockId, arguments: &[Term]) -> Result<Vec<Term>> {
        let body = self.body;
        self.scalars.extend(body.args(block).iter().copied().zip(arguments.iter().copied()));
        let end = body.last_op(block).expect("a verified block has a terminator");
        body.ops(block).take_while(|&op| op != end).try_for_each(|op| self.scalar_op(op))?;
        self.operands(end)
    }

    fn operands(&self, op: OpId) -> Result<Vec<Term>> {
        let scalar = |operand| self.scalars.get(operand).copied().ok_or_else(|| self.unsupported(op));
        self.body.operands(op).iter().map(scalar).collect()
    }

    pub(super) fn unsupported(&self, op: OpId) -> spirula::Error {
        let why = match self.body.regions(op) {
            [] => "cannot be part of a model: spirula has no lowering for it",
            _ => {
                "cannot be part of a model: a program launches the same kernels in every run, so it has no control flow on tensors"
            }
        };
        self.body.error(op, why)
    }

    pub(super) fn scalar_op(&mut self, op: OpId) -> Result<()> {
        let (body, terms) = (self.body, self.terms);
        let is_number = |value| {
            !is_tensor(body, value) && body.ty(value).bit_width(body.cx()).is_some() || body.ty(value) == Type::INDEX
        };
        if !body.results(op).all(|result| is_number(result) && body.ty(result).shape(body.cx()).is_none()) {
            return Err(self.unsupported(op));
        }
        let results = match body.kind(op) {
            linalg::INDEX => vec![self.loop_indices[body.int_attr(op, "dim").unwrap_or(0) as usize]],
            tensor::EXTRACT => vec![self.extract(op)],
            tensor::RANK => vec![terms.int(self.shape(body.operand(op, 0)).len() as i64)],
            tensor::DIM => {
                let axis = terms.as_int(self.scalars[&body.operand(op, 1)]);
                let size = axis.and_then(|axis| self.shape(body.operand(op, 0)).get(axis as usize).copied());
                vec![size.ok_or_else(|| body.error(op, "must name one of the tensor's dimensions by a constant"))?]
            }
            spirula_cf::ASSERT => {
                let holds = terms.or(terms.not(self.condition), self.operands(op)?[0]);
                self.check(holds, body.attr(op, "msg").expect("an assertion has a message"), body.loc(op));
                Vec::new()
            }
            scf::IF => self.branch(op)?,
            scf::FOR if scf::bound_sign(body, op) == Sign::Signed => self.for_loop(op)?,
            spirula_affine::APPLY | spirula_affine::MIN | spirula_affine::MAX => vec![self.affine_op(op)?],
            _ => vec![self.arithmetic(op)?],
        };
        self.scalars.extend(body.results(op).zip(results));
        Ok(())
    }

    /// An index is clamped if it comes from data, or if a branch or an assertion may be what keeps it in bounds.
    fn extract(&self, op: OpId) -> Term {
        let (terms, source) = (self.terms, self.tensor(self.body.operand(op, 0)));
        let may_not_run = terms.as_int(self.condition) != Some(1) || self.is_guarded || self.has_index_assertion;
        let index = |(value, &size): (&spirula::Value, &Term)| {
            let index = self.scalars[value];
            if may_not_run || terms.reads_data(index) { terms.clamp(index, size) } else { index }
        };
        self.graph
            .load(source, &Vec::from_iter(self.body.operands(op)[1..].iter().zip(&self.graph[source].shape).map(index)))
    }

    fn arithmetic(&self, op: OpId) -> Result<Term> {
        let (body, terms) = (self.body, self.terms);
        let is_plain = body.results(op).len() == 1 && body.regions(op).is_empty();
        if !is_plain || !body.effects(op).contains(Traits::NO_EFFECT) {
            return Err(self.unsupported(op));
        }
        let ty = body.ty(body.result(op, 0));
        if let Some(datum) = spirula::eval::constant(body, body.result(op, 0)) {
            return Ok(terms.constant(&datum, ty).unwrap_or_else(|| terms.number(ty, 0.0)));
        }
        let mut operands = self.operands(op)?;
        match (body.kind(op), &mut operands[..]) {
            (spirula_math::FPOWI, &mut [base, exponent]) => {
                if let Some(exponent @ 1..=MAX_EXPONENT) = terms.as_int(exponent) {
                    return Ok((1..exponent).fold(base, |power, _| terms.apply(arith::MULF, &[power, base])));
                }
            }
            // A division in a branch that is not taken must not trap.
            (_, [_, divisor])
                if !body.effects(op).contains(Traits::SPECULATABLE) && ty.float_kind(body.cx()).is_none() =>
            {
                *divisor = terms.select(self.condition, *divisor, terms.integer(terms.ty(*divisor), 1));
            }
            _ => {}
        }
        Ok(terms.op(body.kind(op), body.attrs(op), ty, &operands))
    }

    fn branch(&mut self, op: OpId) -> Result<Vec<Term>> {
        let (terms, outer) = (self.terms, self.condition);
        let condition = self.operands(op)?[0];
        let mut sides = Vec::new();
        for (&region, runs) in self.body.regions(op).iter().zip([condition, terms.not(condition)]) {
            self.condition = terms.and(outer, runs);
            sides.push(self.body.entry(region).map_or(Ok(Vec::new()), |block| self.block(block, &[]))?);
        }
        self.condition = outer;
        Ok(sides[0].iter().zip(&sides[1]).map(|(&then, &otherwise)| terms.select(condition, then, otherwise)).collect())
    }

    fn for_loop(&mut self, op: OpId) -> Result<Vec<Term>> {
        let (terms, operands) = (self.terms, self.operands(op)?);
        let counter_type = terms.ty(operands[0]);
        let [lower, upper, step] = [0, 1, 2].map(|n| terms.cast(arith::INDEX_CAST, operands[n], Type::INDEX));
        let distance = terms.max(terms.sub(upper, lower), terms.int(0));
        let count = terms.div(terms.add(distance, terms.offset(step, -1)), step);
        let index = terms.new_index(count);
        let counter = terms.cast(arith::INDEX_CAST, terms.add(lower, terms.mul(step, terms.var(index))), counter_type);
        self.in_loops(&[(index, count)], &operands[3..], |reader, carried| {
            reader.region(op, &[&[counter], carried].concat())
        })
    }

    /// What a nest of loops leaves in the values that it carries. `body` gives their next values.
    pub(super) fn in_loops(
        &mut self,
        nest: &[(Var, Term)],
        initial: &[Term],
        body: impl FnOnce(&mut Self, &[Term]) -> Result<Vec<Term>>,
    ) -> Result<Vec<Term>> {
        let terms = self.terms;
        let new_vars = || Vec::from_iter(initial.iter().map(|&value| terms.new_carried(terms.ty(value))));
        let vars = Vec::from_iter(nest.iter().map(|_| new_vars()));
        // The values that the loop at each depth starts with, and at last those that the body sees.
        let start = |depth: usize| if depth == 0 { initial.to_vec() } else { terms.vars(&vars[depth - 1]) };
        let outer_checks = std::mem::take(&mut self.checks);
        let mut next = body(self, &start(nest.len()))?;
        let mut checks = std::mem::replace(&mut self.checks, outer_checks);
        for (depth, &(index, count)) in nest.iter().enumerate().rev() {
            let values = vars[depth].iter().zip(start(depth)).zip(&next);
            let mut carried = Vec::from_iter(values.map(|((&var, initial), &next)| Carried { var, initial, next }));
            // An assertion inside a loop becomes one that it held in every iteration.
            carried.extend(checks.iter().map(|check| {
                let var = terms.new_carried(Type::I1);
                Carried { var, initial: terms.truth(true), next: terms.and(terms.var(var), check.condition) }
            }));
            next = terms.repeat(index, count, &carried);
            let conditions = next.split_off(initial.len());
            checks =
                checks.into_iter().zip(conditions).map(|(check, condition)| Check { condition, ..check }).collect();
        }
        self.checks.extend(checks);
        Ok(next)
    }

    fn affine_op(&self, op: OpId) -> Result<Term> {
        let map = self.body.attr(op, "map").and_then(|map| map.as_map(self.body.cx())).expect("the op has a map");
        let operands = self.operands(op)?;
        let (dims, symbols) = operands.split_at(map.dims as usize);
        let kind = if self.body.kind(op) == spirula_affine::MIN { arith::MINSI } else { arith::MAXSI };
        let results = map.results.iter().map(|result| self.affine(result, dims, symbols));
        results.reduce(|a, b| self.terms.apply(kind, &[a, b])).ok_or_else(|| self.unsupported(op))
    }

    /// The recursion is bounded by the limit on the size of an affine map.
    pub(super) fn affine(&self, expr: &AffineExpr, dims: &[Term], symbols: &[Term]) -> Term {
        let terms = self.terms;
        let (op, operands) = match *expr {
            AffineExpr::Dim(dim) => return dims[dim as usize],
            AffineExpr::Symbol(symbol) => return symbols[symbol as usize],
            AffineExpr::Constant(value) => return terms.int(value),
            AffineExpr::Binary(op, ref operands) => (op, operands),
        };
        let [a, b] = operands.each_ref().map(|operand| self.affine(operand, dims, symbols));
        match op {
            AffineOp::Add => terms.add(a, b),
            AffineOp::Mul => terms.mul(a, b),
            AffineOp::FloorDiv => terms.apply(arith::FLOORDIVSI, &[a, b]),
            AffineOp::CeilDiv => terms.apply(arith::CEILDIVSI, &[a, b]),
            AffineOp::Mod if terms.range(a).low >= 0 => terms.div_rem(a, b).1,
            AffineOp::Mod => terms.sub(a, terms.mul(terms.apply(arith::FLOORDIVSI, &[a, b]), b)),
        }
    }
}
