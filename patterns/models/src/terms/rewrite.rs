//! Walks and rewrites terms, without recursion.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Carried, Node, Operands, Reduce, Term, Terms, Var};

impl Terms {
    /// The terms under `roots` that `enters` accepts, operands first. It does not look into one that is refused.
    pub(crate) fn reachable_if(&self, roots: &[Term], mut enters: impl FnMut(Term) -> bool) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut pending = roots.to_vec();
        let mut found = Vec::new();
        while let Some(term) = pending.pop() {
            if seen.insert(term) && enters(term) {
                found.push(term);
                pending.extend(self.node(term).operands());
            }
        }
        found.sort_unstable();
        found
    }

    /// All terms under `roots`, operands first.
    pub(crate) fn reachable(&self, roots: &[Term]) -> Vec<Term> {
        self.reachable_if(roots, |_| true)
    }

    /// The terms under `roots` that read data, which all loads and loops do.
    pub(crate) fn reading_data(&self, roots: &[Term]) -> Vec<Term> {
        self.reachable_if(roots, |term| self.reads_data(term))
    }

    /// Builds `terms`, which are in ascending order, again. `change` gets each, and what it is with its new operands.
    pub(crate) fn rewrite(
        &self,
        roots: &[Term],
        terms: &[Term],
        mut change: impl FnMut(Term, Term) -> Term,
    ) -> Vec<Term> {
        let mut new = FxHashMap::default();
        for &term in terms {
            let rebuilt = self.rebuild(term, |operand| new.get(&operand).copied().unwrap_or(operand));
            let changed = change(term, rebuilt);
            if changed != term {
                new.insert(term, changed);
            }
        }
        roots.iter().map(|root| *new.get(root).unwrap_or(root)).collect()
    }

    /// Puts terms in place of variables. No loop under `roots` may bind a variable that is free in those terms.
    pub(crate) fn substitute_all(&self, roots: &[Term], values: &[(Var, Term)]) -> Vec<Term> {
        let value = |var: Var| values.iter().find(|&&(own, _)| own == var).map(|&(_, value)| value);
        let affected = self.reachable_if(roots, |term| self.free(term).iter().any(|&var| value(var).is_some()));
        self.rewrite(roots, &affected, |old, new| match *self.node(old) {
            Node::Var(var) => value(var).unwrap_or(new),
            _ => new,
        })
    }

    pub(crate) fn substitute(&self, root: Term, values: &[(Var, Term)]) -> Term {
        self.substitute_all(&[root], values)[0]
    }

    /// A term with other operands, simplified again.
    fn rebuild(&self, term: Term, new: impl Fn(Term) -> Term) -> Term {
        let node = self.node(term);
        let old_operands = node.operands();
        let operands: Operands = old_operands.iter().map(|&operand| new(operand)).collect();
        if operands == old_operands && !matches!(node, Node::Final(..)) {
            return term;
        }
        match *node {
            Node::Constant(_) | Node::Var(_) | Node::Dim { .. } => term,
            Node::Sum(constant, ref parts) => {
                self.sum(constant, parts.iter().map(|&(part, factor)| (new(part), factor)))
            }
            Node::Product(_) => self.product(operands),
            Node::Div(..) => self.div(operands[0], operands[1]),
            Node::Rem(..) => self.div_rem(operands[0], operands[1]).1,
            Node::Op { kind, attrs, ty, .. } => self.op(kind, attrs, ty, &operands),
            Node::Load { tensor, ty, .. } => self.make(Node::Load { tensor, ty, indices: operands }),
            Node::Reduce(ref reduce) => self.reduction(Reduce {
                indices: reduce.indices.iter().map(|&(index, count)| (index, new(count))).collect(),
                initial: new(reduce.initial),
                values: reduce.values.iter().map(|&value| new(value)).collect(),
                ..**reduce
            }),
            Node::Loop(ref body) => {
                let carry = |old: &Carried| Carried { var: old.var, initial: new(old.initial), next: new(old.next) };
                let carried = body.carried.iter().map(carry).collect();
                self.make(Node::Loop(Box::new(super::Loop { index: body.index, count: new(body.count), carried })))
            }
            Node::Final(_, var) => self.make(Node::Final(operands[0], var)),
        }
    }
}
