//! Equality saturation, after Willsey et al., "egg: Fast and Extensible Equality Saturation" (2021).
//!
//! Each value gets an e-graph of its own, over a window of the pure ops that compute it, as in DAG-aware rewriting
//! (Mishchenko et al., 2006). That keeps the work linear, and makes it sound to read a rule as an equation although it
//! only refines: wherever the value is not poison, neither is anything that it strictly depends on.

mod egraph;
mod explore;
mod extract;
mod function;
mod snapshot;
mod window;

use std::sync::Arc;

use self::explore::Index;
use self::function::Function;
use crate::rules::RuleSet;
use crate::{Body, Greedy, Observer, OpDef, Pass, Result, Rewriter};

/// The e-nodes that a run shares out among its ops, and the least and the most that one window gets.
const SHARED_NODES: usize = 400_000;
const NODES: std::ops::RangeInclusive<usize> = 4..=300;

type CleanUpFn = dyn Fn(&mut Rewriter) -> Result<()> + Send + Sync;
type CostFn = dyn Fn(&OpDef) -> u32 + Send + Sync;

/// Applies rules in every order at once, and keeps the cheapest form of each value.
///
/// Its limits count nodes, never time, so the same input gives the same output. A function never comes out dearer.
///
/// ```
/// use spirula::rules::{RuleSet, Saturation};
/// use spirula::{Context, Module, Pipeline};
///
/// let cx = Context::new([]);
/// let rules = RuleSet::new(&cx);
/// let saturation = Saturation::new(&rules).cost(|op| if op.name().ends_with("div") { 20 } else { 1 });
/// Pipeline::new([saturation.into_pass("saturate")]).run(&mut Module::new(&cx))?;
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone)]
pub struct Saturation {
    rules: Index,
    cost: Arc<CostFn>,
    nodes: Option<usize>,
    always_cleans_up: bool,
    clean_up: Arc<CleanUpFn>,
}

impl Saturation {
    /// Saturates with the rules of `rules` that are not marked `greedy`, at a cost of 1 for every op.
    pub fn new(rules: &RuleSet) -> Self {
        Self {
            rules: Index::new(&rules.compiled()),
            cost: Arc::new(|_| 1),
            nodes: None,
            always_cleans_up: false,
            clean_up: Arc::new(|rw| Greedy::new([]).run(rw).map(drop)),
        }
    }

    /// Sets what each kind of op costs.
    pub fn cost(self, cost: impl Fn(&OpDef) -> u32 + Send + Sync + 'static) -> Self {
        Self { cost: Arc::new(cost), ..self }
    }

    /// Sets how many nodes rules may add to the e-graph of one value. By default that is 300, and down to 4 as the
    /// input grows.
    pub fn node_limit(self, nodes: usize) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// Sets what runs on a function after each round, in place of folding alone: a driver that removes a branch whose
    /// condition has become constant, say. What it does is kept if that costs no more.
    pub fn clean_up(self, clean_up: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { clean_up: Arc::new(clean_up), ..self }
    }

    /// Sets whether the [clean-up](Self::clean_up) also runs on a function that saturation did not change. It can apply
    /// the rules that an e-graph cannot, such as those about regions or about ops on composite values.
    pub fn always_clean_up(self, always_cleans_up: bool) -> Self {
        Self { always_cleans_up, ..self }
    }

    /// A pass that saturates each function.
    pub fn into_pass(self, name: &str) -> Pass {
        let saturation = Arc::new(self);
        let own_name = name.to_owned();
        Pass::on_root_op(name, move |rw, op| {
            let shared = || (SHARED_NODES / rw.inner(op).map_or(1, size).max(1)).clamp(*NODES.start(), *NODES.end());
            let (saturation, effort) = (saturation.clone(), Effort::new(saturation.nodes.unwrap_or_else(shared)));
            Pass::on_functions(&own_name, move |rw| saturation.run(rw, effort)).run(rw, &[op])
        })
    }

    fn run(&self, rw: &mut Rewriter, effort: Effort) -> Result<()> {
        if let Some(observer) = rw.setting::<Observer>() {
            observer.introduce(self.rules.names());
        }
        let mut examined = Default::default();
        let mut cheapest = Body::clone(rw);
        let mut least = self.total_cost(rw);
        for round in 0..effort.rounds {
            let version = rw.version();
            Function::new(self, rw, effort, &mut examined).improve(rw);
            let must_clean_up = round == 0 && self.always_cleans_up;
            if rw.version() == version && !must_clean_up {
                break;
            }
            let saturated = Body::clone(rw);
            let cost = self.total_cost(rw);
            (self.clean_up)(rw)?;
            if self.total_cost(rw) > cost {
                **rw = saturated;
            }
            if self.total_cost(rw) < least {
                (cheapest, least) = (Body::clone(rw), self.total_cost(rw));
            }
        }
        **rw = cheapest;
        Ok(())
    }

    fn total_cost(&self, body: &Body) -> u64 {
        body.walk().map(|op| u64::from((self.cost)(body.def(op)))).sum()
    }
}

/// The ops in a body and in those inside it.
fn size(body: &Body) -> usize {
    body.op_count() + body.isolated_ops().into_iter().filter_map(|op| body.inner(op)).map(size).sum::<usize>()
}

/// How hard to try.
#[derive(Clone, Copy)]
struct Effort {
    /// The nodes that rules may add to one e-graph.
    nodes: usize,
    /// The most ops of a window that only its root uses, and the most that others use too.
    own_ops: usize,
    shared_ops: usize,
    /// How often a function is gone through.
    rounds: usize,
}

impl Effort {
    fn new(nodes: usize) -> Self {
        let steps = nodes.max(4).ilog2() as usize;
        Self { nodes, own_ops: 1 + steps, shared_ops: steps - 1, rounds: (steps / 2).min(4) }
    }
}
