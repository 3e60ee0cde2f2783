//! Fusion: decides which tensors are stored, and computes each other one inside the formulas that load from it.
//!
//! Tensors are visited from the last to the first, so that by then it is known how often each would be computed. The
//! first round fuses only what costs nothing, and so leaves whole chains for the second to weigh. That one stores the
//! statistics of a norm, and only then fuses their loops into them; so it takes a third to see that they suit their rows.

use super::cost::{self, Contraction, element_cost, point_count};
use super::{Formula, Graph, Source, loaded_tensors};
use crate::terms::{Node, TensorId, Term, Terms, Var};

/// A formula stops growing at this many terms, since drivers take long over large kernels.
const MAX_TERMS: usize = 600;
/// A tile of a contraction uses each operand about this many times for one load.
const TILE_REUSE: f64 = 16.0;
/// A reduction may be computed this many times more than once, as around the edge of a pad.
const TOLERATED_WASTE: f64 = 1.1;
/// The most elements that share one run of a reduction. They are stored in turn, and so not in parallel.
pub(crate) const MAX_COLUMNS: f64 = 32_768.0;

#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Fuses views, and elementwise ops of which no element is computed twice.
    Free,
    /// Also fuses loops, and computes again what is cheaper than storing it.
    Weighed,
}

/// What fusion must know of a formula.
struct Summary {
    size: usize,
    loops: Vec<Term>,
    has_contraction: bool,
}

fn summarize(terms: &Terms, roots: &[Term], indices: &[Var]) -> Summary {
    let all = terms.reachable(roots);
    let loops = Vec::from_iter(all.iter().copied().filter(|&term| terms.node(term).is_loop()));
    let is_contraction = |&term: &Term| matches!(terms.node(term), Node::Reduce(reduce) if Contraction::of(terms, reduce, indices).is_some());
    Summary { size: all.len(), has_contraction: loops.iter().any(is_contraction), loops }
}

fn loads_from(terms: &Terms, roots: &[Term], producer: TensorId) -> Vec<Term> {
    let mut loads = terms.reading_data(roots);
    loads.retain(|&term| matches!(terms.node(term), Node::Load { tensor, .. } if *tensor == producer));
    loads
}

/// How often a kernel for `consumer` evaluates `load`.
fn evaluations(terms: &Terms, consumer: &Formula, summary: &Summary, load: Term) -> f64 {
    let outputs = |term| consumer.indices.iter().copied().filter(move |&index| terms.uses(term, index));
    let inner = Vec::from_iter(terms.free(load).iter().copied().filter(|var| !consumer.indices.contains(var)));
    if inner.is_empty() {
        // What depends only on the row of a reduction is computed once for the row.
        let is_per_row = |&row: &Term| !summary.has_contraction && outputs(load).all(|index| terms.uses(row, index));
        return match summary.loops.iter().find(|row| is_per_row(row)) {
            Some(&row) => point_count(terms, outputs(row)),
            None => point_count(terms, consumer.indices.iter().copied()),
        };
    }
    let in_loop = |&term: &Term| match terms.node(term) {
        Node::Reduce(reduce) if reduce.indices.iter().any(|(index, _)| inner.contains(index)) => {
            let steps = cost::element_count(terms, reduce.indices.iter().map(|&(_, count)| count));
            let sharers = point_count(terms, outputs(term).filter(|&index| !terms.uses(load, index)));
            let reuse = if summary.has_contraction { sharers.clamp(1.0, TILE_REUSE) } else { 1.0 };
            point_count(terms, outputs(term)) * steps / reuse
        }
        Node::Loop(body)
            if inner.contains(&body.index) || body.carried.iter().any(|carried| inner.contains(&carried.var)) =>
        {
            point_count(terms, outputs(term)) * cost::element_count(terms, [body.count])
        }
        _ => 0.0,
    };
    summary.loops.iter().map(in_loop).fold(0.0, f64::max)
}

/// Whether one schedule suits all the loops of a formula: none is inside another, and all share their rows.
fn loops_agree(terms: &Terms, summary: &Summary, indices: &[Var]) -> bool {
    let rows = terms.free(summary.loops[0]);
    let columns = point_count(terms, indices.iter().copied().filter(|index| !rows.contains(index)));
    let is_outermost = rows.iter().all(|var| indices.contains(var));
    if summary.has_contraction {
        return is_outermost && summary.loops.len() == 1 && columns <= 1.0;
    }
    is_outermost && columns <= MAX_COLUMNS && summary.loops.iter().all(|&term| terms.free(term) == rows)
}

struct Fusion<'g, 't> {
    graph: &'g mut Graph<'t>,
    /// For each tensor, the stored ones that load from it.
    consumers: Vec<Vec<TensorId>>,
    max_inputs: usize,
    round: Round,
}

impl Graph<'_> {
    /// Fuses, so that no formula comes to load from more than `max_inputs` tensors.
    pub(crate) fn fuse(&mut self, max_inputs: usize) {
        for round in [Round::Free, Round::Weighed, Round::Weighed] {
            let consumers = vec![Vec::new(); self.tensors.len()];
            let mut fusion = Fusion { graph: self, consumers, max_inputs, round };
            fusion.graph.ids().rev().for_each(|id| fusion.visit(id));
        }
    }
}

impl Fusion<'_, '_> {
    fn visit(&mut self, id: TensorId) {
        let terms = self.graph.terms;
        let Some(formula) = self.graph.formula(id).cloned() else { return };
        // Every element is checked, also one that no consumer loads.
        let must_be_stored = self.graph.results.contains(&id) || !formula.checks.is_empty();
        let mut consumers = std::mem::take(&mut self.consumers[id.0]);
        consumers.sort_unstable();
        consumers.dedup();
        let sources = loaded_tensors(terms, &formula.roots());

        let fused = self.fused_consumers(id, &formula, &consumers, must_be_stored);
        if must_be_stored || fused.is_none() {
            sources.iter().for_each(|source| self.consumers[source.0].push(id));
        }
        for (consumer, roots) in consumers.into_iter().zip(fused.into_iter().flatten()) {
            let Source::Computed(target) = &mut self.graph.tensors[consumer.0].source else { continue };
            target.set_roots(&roots);
            let new_locs = Vec::from_iter(formula.locs.iter().filter(|loc| !target.locs.contains(loc)));
            target.locs.splice(..0, new_locs.into_iter().copied());
            sources.iter().for_each(|source| self.consumers[source.0].push(consumer));
        }
    }

    /// The roots of each consumer with the producer inside, or `None` if it is better stored.
    fn fused_consumers(
        &self,
        id: TensorId,
        producer: &Formula,
        consumers: &[TensorId],
        is_stored: bool,
    ) -> Option<Vec<Vec<Term>>> {
        let terms = self.graph.terms;
        let own = summarize(terms, &[producer.value], &producer.indices);
        let has_loops = !own.loops.is_empty();
        let is_view = producer.is_view(terms);
        if !consumers.is_empty() && ((is_stored && !is_view) || (has_loops && self.round == Round::Free)) {
            return None;
        }

        let mut fused = Vec::new();
        let mut count = 0.0;
        for &consumer in consumers {
            let formula = self.graph.formula(consumer).expect("a consumer is a formula");
            let old_roots = formula.roots();
            let roots = self.graph.inline(&old_roots, id);
            if !is_view {
                let [before, after] = [&old_roots, &roots].map(|roots| summarize(terms, roots, &formula.indices));
                let inputs = loaded_tensors(terms, &roots).len();
                if after.size > MAX_TERMS.max(before.size) || inputs > self.max_inputs {
                    return None;
                }
                let loads = loads_from(terms, &old_roots, id);
                if has_loops && !after.loops.is_empty() {
                    if !loops_agree(terms, &after, &formula.indices) {
                        return None;
                    }
                    count += loads.len() as f64 * point_count(terms, terms.free(after.loops[0]).iter().copied());
                } else {
                    count += loads.iter().map(|&load| evaluations(terms, formula, &before, load)).sum::<f64>();
                }
            }
            fused.push(roots);
        }
        (is_view || self.pays(producer, &own, count)).then_some(fused)
    }

    /// Whether computing `count` elements where they are needed is no worse than storing each once.
    fn pays(&self, producer: &Formula, own: &Summary, count: f64) -> bool {
        let terms = self.graph.terms;
        let elements = point_count(terms, producer.indices.iter().copied());
        if count <= elements {
            return true;
        }
        if self.round == Round::Free {
            return false;
        }
        if !own.loops.is_empty() {
            return count <= elements * TOLERATED_WASTE;
        }
        let cost = element_cost(terms, producer.value, &producer.indices);
        count * (cost - cost::LOAD) <= elements * (cost + cost::STORE) + cost::LAUNCH
    }
}
