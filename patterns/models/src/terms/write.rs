//! Turns terms into ops. Each is computed once, in the outermost loop that defines all its variables.
//!
//! Reductions over the same indices that do not need each other share one nest of loops (loop jamming), which is how
//! the elements of a tile come to share their loads.

use rustc_hash::FxHashMap;
use spirula::{NewOp, OpKind, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_scf::build::{Bounds, for_loop};

use super::{Loop, Node, Reduce, TensorId, Term, Terms, Var};

/// Where the ops go: a function on tensors, or a kernel on buffers.
pub(crate) trait Target: Sized {
    fn load(&mut self, rw: &mut Rewriter, tensor: TensorId, ty: Type, indices: &[Value]) -> Value;

    fn dim(&mut self, rw: &mut Rewriter, input: usize, axis: usize) -> Value;

    /// Stands for a divisor that may be 0. That is the size of an empty tensor, whose elements no result uses.
    fn divisor(&mut self, _rw: &mut Rewriter, size: Value) -> Value {
        size
    }

    /// Called at the start of the body of each loop.
    fn enter_loop(_writer: &mut Writer<Self>, _rw: &mut Rewriter, _index: Var) {}

    /// Combines the shares of a [shared](Reduce::is_shared) reduction. Alone, an invocation has the whole.
    fn combine(&mut self, _rw: &mut Rewriter, _kind: OpKind, share: Value) -> Value {
        share
    }
}

pub(crate) struct Writer<'t, T> {
    pub(crate) terms: &'t Terms,
    pub(crate) target: T,
    values: FxHashMap<Term, Value>,
    /// The variables that are defined, each with the depth of its scope.
    bound: FxHashMap<Var, usize>,
    /// The keys of `values`, in the order in which they were added.
    written: Vec<Term>,
}

impl<'t, T: Target> Writer<'t, T> {
    pub(crate) fn new(terms: &'t Terms, target: T) -> Self {
        Self { terms, target, values: FxHashMap::default(), bound: FxHashMap::default(), written: Vec::new() }
    }

    /// Says that `value` holds `term`, until the present scope ends.
    pub(crate) fn define(&mut self, term: Term, value: Value) {
        if let std::collections::hash_map::Entry::Vacant(entry) = self.values.entry(term) {
            entry.insert(value);
            self.written.push(term);
        }
    }

    /// Calls `write` with these variables defined, and then forgets them and all that it wrote.
    pub(crate) fn scope<R>(&mut self, vars: &[(Var, Value)], write: impl FnOnce(&mut Self) -> R) -> R {
        let (mark, depth) = (self.written.len(), self.bound.len() + 1);
        for &(var, value) in vars {
            self.bound.insert(var, depth);
            let term = self.terms.var(var);
            if matches!(self.terms.node(term), Node::Var(_)) {
                self.define(term, value);
            }
        }
        let result = write(self);
        self.written.drain(mark..).for_each(|term| _ = self.values.remove(&term));
        vars.iter().for_each(|(var, _)| _ = self.bound.remove(var));
        result
    }

    /// The values of terms whose variables are all defined.
    pub(crate) fn values(&mut self, rw: &mut Rewriter, roots: &[Term]) -> Vec<Value> {
        self.hoist(rw, roots);
        roots.iter().map(|root| self.values[root]).collect()
    }

    pub(crate) fn value(&mut self, rw: &mut Rewriter, root: Term) -> Value {
        self.values.get(&root).copied().unwrap_or_else(|| self.values(rw, &[root])[0])
    }

    /// Computes every part of these terms whose variables are all defined.
    pub(crate) fn hoist(&mut self, rw: &mut Rewriter, roots: &[Term]) {
        let terms = self.terms;
        let mut ready = Vec::new();
        let mut partial_sums = Vec::new();
        let unwritten = terms.reachable_if(roots, |term| !self.values.contains_key(&term));
        for (term, stage) in terms.stages(unwritten, |term| self.is_ready(term)) {
            let node = terms.node(term);
            if self.is_ready(term) {
                ready.push((stage, !node.is_loop(), term));
            } else if let Node::Sum(_, parts) = node {
                partial_sums.push(terms.sum(0, parts.iter().copied().filter(|&(part, _)| self.is_ready(part))));
            }
        }
        ready.sort_unstable();
        for (position, &(stage, _, term)) in ready.iter().enumerate() {
            match terms.node(term) {
                _ if self.values.contains_key(&term) => {}
                Node::Reduce(first) => {
                    let loops = ready[position..].iter().take_while(|&&(own, is_plain, _)| own == stage && !is_plain);
                    let jammed = loops.filter_map(|&(_, _, term)| match terms.node(term) {
                        Node::Reduce(other) if other.indices == first.indices => Some((term, &**other)),
                        _ => None,
                    });
                    self.reductions(rw, &Vec::from_iter(jammed));
                }
                Node::Loop(body) => self.counted_loop(rw, term, body),
                node => {
                    let value = self.plain(rw, node);
                    self.define(term, value);
                }
            }
        }
        // The part of an address that a loop does not change is added up outside it.
        partial_sums.into_iter().for_each(|sum| _ = self.value(rw, sum));
    }

    fn is_ready(&self, term: Term) -> bool {
        self.terms.free(term).iter().all(|var| self.bound.contains_key(var))
    }

    /// Adds the constant last and the parts of the innermost scope before it, so that sums share their beginnings.
    fn sum(&mut self, rw: &mut Rewriter, constant: i64, parts: &[(Term, i64)]) -> Value {
        let terms = self.terms;
        let depth = |&(part, _): &(Term, i64)| terms.free(part).iter().map(|var| self.bound[var]).max();
        let (inner, outer): (Vec<_>, Vec<_>) =
            parts.iter().partition(|part| depth(part) == parts.iter().filter_map(depth).max());
        let sum = |parts: &[(Term, i64)]| terms.sum(0, parts.iter().copied());
        let (kind, operands) = match parts {
            [] => return arith::int_constant(rw, Type::INDEX, constant),
            _ if constant != 0 => (arith::ADDI, [sum(parts), terms.int(constant)]),
            &[(only, factor)] => (arith::MULI, [only, terms.int(factor)]),
            [earlier @ .., last] if outer.is_empty() => (arith::ADDI, [sum(earlier), sum(&[*last])]),
            _ => (arith::ADDI, [sum(&outer), sum(&inner)]),
        };
        let operands = operands.map(|operand| self.value(rw, operand));
        rw.emit(kind, &operands, Type::INDEX)
    }

    fn int(&mut self, rw: &mut Rewriter, value: i64) -> Value {
        self.value(rw, self.terms.int(value))
    }

    fn plain(&mut self, rw: &mut Rewriter, node: &Node) -> Value {
        let mut operands = Vec::from_iter(node.operands().iter().map(|operand| self.values[operand]));
        if matches!(*node, Node::Div(_, divisor) | Node::Rem(_, divisor) if self.terms.range(divisor).low < 1) {
            operands[1] = self.target.divisor(rw, operands[1]);
        }
        let fold = |rw: &mut Rewriter, kind, values: &[Value]| {
            values[1..].iter().fold(values[0], |total, &value| rw.emit(kind, &[total, value], Type::INDEX))
        };
        match *node {
            Node::Constant(value) => {
                let ty = value.ty(rw.cx()).expect("a number has a type");
                rw.value(NewOp::new(arith::CONSTANT).attr("value", value).result(ty))
            }
            Node::Sum(constant, ref parts) => self.sum(rw, constant, parts),
            Node::Product(_) => fold(rw, arith::MULI, &operands),
            Node::Div(..) => fold(rw, arith::DIVUI, &operands),
            Node::Rem(..) => fold(rw, arith::REMUI, &operands),
            Node::Op { kind, attrs, ty, .. } => rw.value(NewOp::new(kind).operands(&operands).attrs(attrs).result(ty)),
            Node::Load { tensor, ty, .. } => self.target.load(rw, tensor, ty, &operands),
            Node::Dim { input, axis } => self.target.dim(rw, input, axis),
            Node::Var(_) | Node::Reduce(_) | Node::Loop(_) | Node::Final(..) => {
                unreachable!("scopes and loops define these")
            }
        }
    }

    /// An `scf.for` from 0 to `count`. `body` gets the carried values, and gives their next ones.
    pub(crate) fn repeat(
        &mut self,
        rw: &mut Rewriter,
        (index, count): (Var, Term),
        initial: &[Value],
        body: impl FnOnce(&mut Self, &mut Rewriter, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let bounds = Bounds { lower: self.int(rw, 0), upper: self.value(rw, count), step: self.int(rw, 1) };
        for_loop(rw, bounds, initial, |rw, position, carried| {
            self.scope(&[(index, position)], |writer| {
                T::enter_loop(writer, rw, index);
                body(writer, rw, carried)
            })
        })
    }

    fn counted_loop(&mut self, rw: &mut Rewriter, term: Term, body: &Loop) {
        let initial = Vec::from_iter(body.carried.iter().map(|carried| self.values[&carried.initial]));
        let next = Vec::from_iter(body.carried.iter().map(|carried| carried.next));
        let results = self.repeat(rw, (body.index, body.count), &initial, |writer, rw, values| {
            let vars = Vec::from_iter(body.carried.iter().map(|carried| carried.var).zip(values.iter().copied()));
            writer.scope(&vars, |writer| writer.values(rw, &next))
        });
        self.define(term, results[0]);
        for (carried, result) in body.carried.iter().zip(results) {
            self.define(self.terms.make(Node::Final(term, carried.var)), result);
        }
    }

    fn reductions(&mut self, rw: &mut Rewriter, jammed: &[(Term, &Reduce)]) {
        let initial = Vec::from_iter(jammed.iter().map(|(_, reduce)| self.values[&reduce.initial]));
        let totals = self.nest(rw, jammed, 0, &initial);
        for (&(term, reduce), total) in jammed.iter().zip(totals) {
            let total = if reduce.is_shared { self.target.combine(rw, reduce.kind, total) } else { total };
            self.define(term, total);
        }
    }

    /// The loops of jammed reductions from `depth` inward.
    fn nest(&mut self, rw: &mut Rewriter, jammed: &[(Term, &Reduce)], depth: usize, totals: &[Value]) -> Vec<Value> {
        let Some(&index) = jammed[0].1.indices.get(depth) else { return self.accumulate(rw, jammed, totals.to_vec()) };
        if depth > 0 {
            self.hoist(rw, &Vec::from_iter(jammed.iter().flat_map(|(_, reduce)| &reduce.values).copied()));
        }
        self.repeat(rw, index, totals, |writer, rw, totals| writer.nest(rw, jammed, depth + 1, totals))
    }

    /// All unrolled steps of one total come together, so that a total that is spilled is loaded and stored only once.
    fn accumulate(&mut self, rw: &mut Rewriter, jammed: &[(Term, &Reduce)], mut totals: Vec<Value>) -> Vec<Value> {
        for ((_, reduce), total) in jammed.iter().zip(&mut totals) {
            for &value in &reduce.values {
                let (value, ty) = (self.value(rw, value), rw.ty(*total));
                *total = rw.value(NewOp::new(reduce.kind).operands(&[*total, value]).attrs(reduce.attrs).result(ty));
            }
        }
        totals
    }
}
