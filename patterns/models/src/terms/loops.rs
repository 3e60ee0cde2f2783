//! Loops as terms. One that only combines values by an associative op is a [`Reduce`], and may be regrouped.

use rustc_hash::FxHashMap;
use spirula::eval::Datum;
use spirula::num::{Int, Sign};
use spirula::{Attr, OpKind, Type};
use spirula_arith as arith;

use super::{Node, Term, Terms, Var};

/// Combines `initial` with the values at every point of a nest of loops.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Reduce {
    /// Each loop's index and count, the outermost first.
    pub(crate) indices: Vec<(Var, Term)>,
    pub(crate) kind: OpKind,
    pub(crate) attrs: Attr,
    pub(crate) initial: Term,
    /// One value, or several once the loop is unrolled.
    pub(crate) values: Vec<Term>,
    /// Whether each invocation of a workgroup has a share of the values, and all get the whole result.
    pub(crate) is_shared: bool,
}

/// Any other counted loop.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Loop {
    pub(crate) index: Var,
    pub(crate) count: Term,
    pub(crate) carried: Vec<Carried>,
}

/// A variable that starts as `initial`, and becomes `next` in each iteration.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Carried {
    pub(crate) var: Var,
    pub(crate) initial: Term,
    pub(crate) next: Term,
}

/// The value that leaves others as they are under `kind`, if that op is associative and commutative.
pub(crate) fn identity(terms: &Terms, kind: OpKind, ty: Type) -> Option<Term> {
    let extreme =
        |pick: fn(u32, Sign) -> Int, sign| terms.constant(&Datum::Int(pick(ty.int_width(&terms.cx)?, sign)), ty);
    match kind {
        arith::ADDF => Some(terms.number(ty, -0.0)),
        arith::ADDI | arith::ORI | arith::XORI | arith::MAXUI => Some(terms.integer(ty, 0)),
        arith::MULF | arith::MULI => Some(terms.number(ty, 1.0)),
        arith::ANDI | arith::MINUI => Some(terms.integer(ty, -1)),
        arith::MAXIMUMF => Some(terms.number(ty, f64::NEG_INFINITY)),
        arith::MINIMUMF => Some(terms.number(ty, f64::INFINITY)),
        arith::MAXNUMF | arith::MINNUMF => Some(terms.number(ty, f64::NAN)),
        arith::MAXSI => extreme(Int::min_value, Sign::Signed),
        arith::MINSI => extreme(Int::max_value, Sign::Signed),
        _ => None,
    }
}

impl Terms {
    /// A reduction over all of these indices.
    pub(crate) fn reduce(&self, kind: OpKind, indices: &[Var], initial: Term, value: Term) -> Term {
        let indices = indices.iter().map(|&index| (index, self.extent(index))).collect();
        self.reduction(Reduce {
            indices,
            kind,
            attrs: Attr::EMPTY_DICT,
            initial,
            values: vec![value],
            is_shared: false,
        })
    }

    /// A reduction, without the loops that run once, or no reduction if one never runs.
    pub(crate) fn reduction(&self, mut reduce: Reduce) -> Term {
        if reduce.is_shared {
            return self.make(Node::Reduce(Box::new(reduce)));
        }
        if reduce.indices.iter().any(|&(_, count)| self.range(count).high <= 0) {
            return reduce.initial;
        }
        let runs_once = |&mut (_, count): &mut (Var, Term)| self.as_int(count) == Some(1);
        let zeros = Vec::from_iter(reduce.indices.extract_if(.., runs_once).map(|(index, _)| (index, self.int(0))));
        reduce.values = self.substitute_all(&reduce.values, &zeros);
        if !reduce.indices.is_empty() {
            return self.make(Node::Reduce(Box::new(reduce)));
        }
        let ty = self.ty(reduce.initial);
        reduce
            .values
            .iter()
            .fold(reduce.initial, |total, &value| self.op(reduce.kind, reduce.attrs, ty, &[total, value]))
    }

    /// The last value of each variable that a loop carries. Each takes only the variables that it depends on.
    pub(crate) fn repeat(&self, index: Var, count: Term, carried: &[Carried]) -> Vec<Term> {
        let last_value = |own: &Carried| {
            let needed = self.needed(own, carried);
            if self.range(count).high <= 0 || own.next == self.var(own.var) {
                return own.initial;
            }
            if self.as_int(count) == Some(1) {
                let start = needed.iter().map(|carried| (carried.var, carried.initial));
                return self.substitute(own.next, &Vec::from_iter(start.chain([(index, self.int(0))])));
            }
            if carried.iter().all(|other| !self.uses(own.next, other.var)) {
                let last = self.substitute(own.next, &[(index, self.max(self.offset(count, -1), self.int(0)))]);
                return self.select(self.less(self.int(0), count), last, own.initial);
            }
            match self.as_reduction(own).filter(|_| needed.len() == 1) {
                Some(mut reduce) if reduce.indices.iter().all(|&(_, inner)| !self.uses(inner, index)) => {
                    reduce.indices.insert(0, (index, count));
                    self.reduction(reduce)
                }
                _ => {
                    let body = self.make(Node::Loop(Box::new(Loop { index, count, carried: needed })));
                    self.make(Node::Final(body, own.var))
                }
            }
        };
        carried.iter().map(last_value).collect()
    }

    /// One loop, in which each of `vars` starts as its `initial` value and becomes its `next` one.
    pub(crate) fn whole_loop(
        &self,
        (index, count): (Var, Term),
        vars: &[Var],
        initial: &[Term],
        next: &[Term],
    ) -> Term {
        let values = vars.iter().zip(initial).zip(next);
        let carried = values.map(|((&var, &initial), &next)| Carried { var, initial, next }).collect();
        self.make(Node::Loop(Box::new(Loop { index, count, carried })))
    }

    /// The last values of variables that the loop `whole` carries.
    pub(crate) fn finals(&self, whole: Term, vars: &[Var]) -> Vec<Term> {
        vars.iter().map(|&var| self.make(Node::Final(whole, var))).collect()
    }

    /// Each of `terms`, which are in ascending order, with its stage: the longest chain of loops among them that it waits
    /// for, itself included. Only loops that `counts` accepts are counted. Those of one stage are independent.
    pub(crate) fn stages(&self, terms: Vec<Term>, counts: impl Fn(Term) -> bool) -> impl Iterator<Item = (Term, u32)> {
        let mut stages: FxHashMap<Term, u32> = FxHashMap::default();
        terms.into_iter().map(move |term| {
            let node = self.node(term);
            let before = node.operands().iter().filter_map(|operand| stages.get(operand)).max().copied().unwrap_or(0);
            let stage = before + u32::from(node.is_loop() && counts(term));
            stages.insert(term, stage);
            (term, stage)
        })
    }

    /// `own`, and the variables that its next value depends on, directly or not.
    fn needed(&self, own: &Carried, carried: &[Carried]) -> Vec<Carried> {
        let mut needed = vec![*own];
        let mut visited = 0;
        while let Some(&Carried { next, .. }) = needed.get(visited) {
            let used =
                Vec::from_iter(carried.iter().filter(|other| self.uses(next, other.var) && !needed.contains(other)));
            needed.extend(used);
            visited += 1;
        }
        needed.sort_by_key(|carried| carried.var);
        needed
    }

    /// The step of a loop as a reduction, with the loops that are inside it so far.
    fn as_reduction(&self, own: &Carried) -> Option<Reduce> {
        let total = self.var(own.var);
        let reduce = match *self.node(own.next) {
            Node::Reduce(ref inner) if inner.initial == total => Reduce { initial: own.initial, ..(**inner).clone() },
            Node::Op { kind, ty, ref operands, .. } if operands.contains(&total) && ty != Type::INDEX => {
                identity(self, kind, ty)?;
                let values = vec![operands[usize::from(operands[0] == total)]];
                Reduce {
                    indices: Vec::new(),
                    kind,
                    attrs: Attr::EMPTY_DICT,
                    initial: own.initial,
                    values,
                    is_shared: false,
                }
            }
            _ => return None,
        };
        let mut inside = reduce.values.iter().chain(reduce.indices.iter().map(|(_, count)| count));
        (!inside.any(|&term| self.uses(term, own.var))).then_some(reduce)
    }
}
