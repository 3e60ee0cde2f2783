//! Changes to the loops inside a formula: unrolling, jamming, and sharing among a workgroup.

use rustc_hash::FxHashMap;

use super::Work;
use crate::terms::{Loop, Node, Reduce, Term, Terms, Var, identity};

/// A loop that is no reduction is unrolled so that it has at most this many iterations, since older releases of
/// lavapipe end an invocation after 65,535.
const MAX_ITERATIONS: i64 = 1 << 14;
const MAX_UNROLL: i64 = 64;

/// The iterations of a loop, as whole rounds of `factor` and the rest.
struct Unrolled {
    round: (Var, Term),
    /// What the old index is in each step of a round.
    steps: Vec<Term>,
    rest: (Var, Term),
    /// What the old index is in the rest.
    rest_step: Term,
}

fn unrolled(terms: &Terms, count: Term, factor: i64) -> Unrolled {
    let (rounds, rest) = terms.div_rem(terms.max(count, terms.int(0)), terms.int(factor));
    let [round, rest] = [rounds, rest].map(|count| (terms.new_index(count), count));
    let steps = (0..factor).map(|step| terms.sum(step, [(terms.var(round.0), factor)])).collect();
    Unrolled { round, steps, rest, rest_step: terms.sum(0, [(rounds, factor), (terms.var(rest.0), 1)]) }
}

/// `wanted`, or a number near it that leaves no rest.
pub(super) fn even_factor(terms: &Terms, count: Term, wanted: i64) -> Option<i64> {
    let divides = |&factor: &i64| terms.div_rem(count, terms.int(factor)).1 == terms.int(0);
    ((wanted + 1) / 2..=wanted).rev().find(divides)
}

/// Unrolls the innermost loop of a reduction.
pub(super) fn unroll_reduction(terms: &Terms, reduce: &Reduce, factor: i64) -> Term {
    let (&(index, count), outer) = reduce.indices.split_last().expect("a reduction has a loop");
    let parts = unrolled(terms, count, factor);
    let at = |step: Term| terms.substitute_all(&reduce.values, &[(index, step)]);
    let values = parts.steps.into_iter().flat_map(at).collect();
    let initial = terms.reduction(Reduce { indices: [outer, &[parts.round]].concat(), values, ..*reduce });
    terms.reduction(Reduce {
        indices: [outer, &[parts.rest]].concat(),
        values: at(parts.rest_step),
        initial,
        ..*reduce
    })
}

fn unroll_loop(terms: &Terms, body: &Loop, factor: i64) -> Term {
    let parts = unrolled(terms, body.count, factor);
    let vars = Vec::from_iter(body.carried.iter().map(|carried| carried.var));
    let next = Vec::from_iter(body.carried.iter().map(|carried| carried.next));
    let step = |values: Vec<Term>, index: Term| {
        terms.substitute_all(&next, &Vec::from_iter(vars.iter().copied().zip(values).chain([(body.index, index)])))
    };
    let initial = Vec::from_iter(body.carried.iter().map(|carried| carried.initial));
    let rounds = terms.whole_loop(parts.round, &vars, &initial, &parts.steps.into_iter().fold(terms.vars(&vars), step));
    terms.whole_loop(parts.rest, &vars, &terms.finals(rounds, &vars), &step(terms.vars(&vars), parts.rest_step))
}

impl Work<'_, '_> {
    /// Unrolls each loop that has a fixed count and no loop inside.
    pub(super) fn unroll_loops(&mut self, factor: i64) {
        let terms = self.terms;
        let has_inner_loop = |term: Term| {
            let is_inner = |&inner: &Term| {
                terms.node(inner).is_loop() && terms.free(inner).iter().any(|var| !terms.uses(term, *var))
            };
            terms.reading_data(&[term]).iter().any(is_inner)
        };
        self.change(|term| match terms.node(term) {
            Node::Reduce(reduce) if !reduce.is_shared && !has_inner_loop(term) => {
                let count = reduce.indices[reduce.indices.len() - 1].1;
                let is_short = terms.range(count).high < 16 * factor;
                match even_factor(terms, count, factor) {
                    _ if !terms.is_size(count) => term,
                    None if is_short => term,
                    even => unroll_reduction(terms, reduce, even.unwrap_or(factor)),
                }
            }
            Node::Loop(body) if terms.is_size(body.count) && !has_inner_loop(term) => match terms.as_int(body.count) {
                Some(..=MAX_ITERATIONS) => term,
                Some(count) => unroll_loop(terms, body, (count / MAX_ITERATIONS + 1).min(MAX_UNROLL)),
                None => unroll_loop(terms, body, factor),
            },
            _ => term,
        });
    }

    /// Gives reductions of equal counts the same indices, so that independent ones become one loop.
    pub(super) fn jam_reductions(&mut self, outer: &[Var]) {
        let terms = self.terms;
        let mut shared: FxHashMap<Vec<Term>, Vec<Var>> = FxHashMap::default();
        self.change(|term| {
            let Node::Reduce(reduce) = terms.node(term) else { return term };
            if !terms.free(term).iter().all(|var| outer.contains(var)) {
                return term;
            }
            let counts = Vec::from_iter(reduce.indices.iter().map(|&(_, count)| count));
            let new_indices = || counts.iter().map(|&count| terms.new_index(count)).collect();
            let indices = shared.entry(counts.clone()).or_insert_with(new_indices);
            let renamed = Vec::from_iter(reduce.indices.iter().map(|&(old, _)| old).zip(terms.vars(indices)));
            let values = terms.substitute_all(&reduce.values, &renamed);
            terms.reduction(Reduce { indices: indices.iter().copied().zip(counts).collect(), values, ..**reduce })
        });
    }

    /// Has each of the `size` invocations of a workgroup take every `size`th step of each reduction.
    pub(super) fn share_reductions(&mut self, invocation: Term, size: i64) {
        let terms = self.terms;
        self.change(|term| {
            let Node::Reduce(reduce) = terms.node(term) else { return term };
            let (old, counts): (Vec<Var>, Vec<Term>) = reduce.indices.iter().copied().unzip();
            let count = terms.div_ceil(terms.sub(terms.product(counts.iter().copied()), invocation), size);
            let step = terms.new_index(count);
            let point = terms.delinearize(terms.sum(0, [(terms.var(step), size), (invocation, 1)]), &counts);
            let values = terms.substitute_all(&reduce.values, &Vec::from_iter(old.into_iter().zip(point)));
            let initial = identity(terms, reduce.kind, terms.ty(term)).expect("a reduction's op has an identity");
            let whole =
                terms.reduction(Reduce { indices: vec![(step, count)], initial, values, is_shared: true, ..**reduce });
            terms.apply(reduce.kind, &[reduce.initial, whole])
        });
    }
}
