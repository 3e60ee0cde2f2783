//! Runs rules on an e-graph until they add nothing or a limit is reached.
//!
//! The rules that the greedy driver also runs go first in each iteration and may go on longer, since they simplify.

use std::sync::Arc;

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::egraph::{self, EGraph, Label};
use super::snapshot::Snapshot;
use super::window::Originals;
use crate::drivers::trace::Heading;
use crate::drivers::{Explain, Need};
use crate::rules::RuleSet;
use crate::rules::machine::plan::Effect;
use crate::rules::machine::{Machine, Scratch};
use crate::rules::program::Rule;
use crate::rules::term::Term;
use crate::{Observer, OpId, OpKind, Traits, View, eval};

const MAX_ITERATIONS: usize = 8;

/// How many matches may be tried for each node that may be added.
const MATCHES_PER_NODE: usize = 8;

/// How many steps one rule may take at one node.
const FUEL: usize = 1 << 14;

/// The rules for each kind of op.
#[derive(Clone, Default)]
pub(super) struct Index(FxHashMap<OpKind, Vec<Entry>>);

#[derive(Clone)]
struct Entry {
    rule: Arc<Rule>,
    phase: Phase,
    /// What must define one of the op's operands.
    need: Option<Need>,
}

/// The two halves of an iteration, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The rules that the greedy driver also runs.
    Simplify,
    /// The rules that are for saturation only.
    Explore,
}

/// How far a phase may go.
struct Budget {
    /// It stops once the e-graph has this many nodes.
    max_nodes: usize,
    matches_left: usize,
}

impl Budget {
    fn is_spent(&self, egraph: &EGraph) -> bool {
        self.matches_left == 0 || egraph.nodes().len() >= self.max_nodes
    }
}

impl Index {
    pub(super) fn new(rules: &RuleSet) -> Self {
        let mut index = Self::default();
        for rule in rules.rules.iter().filter(|rule| rule.options.saturates && !rule.uses.real_ir) {
            let phase = if rule.options.greedy { Phase::Simplify } else { Phase::Explore };
            let entry = Entry { rule: rule.clone(), phase, need: rule.needs().first().copied() };
            if let Some(kind) = rule.root.kind() {
                index.0.entry(kind).or_default().push(entry);
            }
        }
        index
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().flatten().map(|entry| entry.rule.name.as_str())
    }

    pub(super) fn has_rules(&self, kind: OpKind) -> bool {
        self.0.contains_key(&kind)
    }
}

pub(super) struct Explorer<'a, 'c> {
    pub rules: &'a Index,
    pub view: View<'c>,
    pub observer: Option<&'a Observer>,
    pub egraph: &'a mut EGraph<'c>,
    pub originals: &'a Originals,
    /// The op that the e-graph is for, and its class.
    pub root: (OpId, Id),
}

impl<'c> Explorer<'_, 'c> {
    /// Adds about `nodes` nodes at most, and gives the e-graph as it ends up.
    pub(super) fn run(mut self, nodes: usize, scratch: &mut Scratch) -> Snapshot<'c> {
        let max_nodes = self.egraph.nodes().len().saturating_add(nodes);
        let matches = nodes.saturating_mul(MATCHES_PER_NODE);
        let mut exploring = Budget { max_nodes, matches_left: matches };
        let mut snapshot = self.snapshot();
        self.explain(&snapshot, scratch);
        for _ in 0..MAX_ITERATIONS {
            let mut changed = self.add_constants(&snapshot);
            let is_last = exploring.is_spent(self.egraph);
            if snapshot.classes[0].facts.constant.is_none() {
                let mut simplifying =
                    Budget { max_nodes: max_nodes.saturating_add(nodes / 2 + 4), matches_left: matches };
                changed |= self.apply(&snapshot, Phase::Simplify, &mut simplifying, scratch);
                changed |= self.apply(&snapshot, Phase::Explore, &mut exploring, scratch);
            }
            if !changed {
                break;
            }
            snapshot = self.snapshot();
            if is_last {
                break;
            }
        }
        snapshot
    }

    fn snapshot(&mut self) -> Snapshot<'c> {
        self.egraph.rebuild();
        Snapshot::new(self.view, self.egraph, self.root.1, self.originals)
    }

    /// Gives each class that the analyses found to be constant an op that says so.
    fn add_constants(&mut self, snapshot: &Snapshot) -> bool {
        let cx = self.view.cx();
        let mut changed = false;
        for class in snapshot.classes.iter().filter(|class| class.is_strict) {
            let (Some(constant), ty) = (&class.facts.constant, class.facts.ty) else { continue };
            let first = snapshot.ops[class.ops.clone()].first();
            if first.is_some_and(|op| op.operands.is_empty()) {
                continue;
            }
            let user = first.map_or(self.view.kind(self.root.0), |op| op.label.kind);
            if let Some((kind, attrs)) = eval::constant_op(cx, user, constant, ty)
                && let Some(def) = cx.op_def(kind)
            {
                let new = egraph::add_op(self.egraph, def, Label { kind, attrs, ty }, SmallVec::new());
                changed |= self.egraph.union(class.id, new);
            }
        }
        changed
    }

    /// Applies the rules of a phase everywhere, until the budget is spent. Returns whether the e-graph changed.
    fn apply(&mut self, snapshot: &Snapshot, phase: Phase, budget: &mut Budget, scratch: &mut Scratch) -> bool {
        let mut changed = false;
        for (index, op) in snapshot.ops.iter().enumerate() {
            let class = &snapshot.classes[op.class];
            if !class.is_strict || class.facts.constant.is_some() {
                continue;
            }
            for entry in self.rules.0.get(&op.label.kind).into_iter().flatten() {
                if entry.phase != phase || entry.need.is_some_and(|need| !snapshot.meets(op, need)) {
                    continue;
                }
                if budget.is_spent(self.egraph) {
                    return changed;
                }
                let mut hits = 0;
                let machine = Machine::new(snapshot, &entry.rule, Term::Op(OpId::from_index(index)), scratch);
                machine.with_fuel(FUEL).search(&mut |machine| {
                    if let Some(new) = self.add_result(snapshot, machine)
                        && self.egraph[new].data.ty == op.label.ty
                        && self.egraph.union(class.id, new)
                    {
                        hits += 1;
                    }
                    budget.matches_left -= 1;
                    budget.is_spent(self.egraph)
                });
                if let Some(observer) = self.observer {
                    observer.count(&entry.rule.name, 1, hits);
                }
                changed |= hits > 0;
            }
        }
        changed
    }

    /// Adds the ops that the machine has planned, if all of them can be nodes, and gives the class of the result.
    fn add_result(&mut self, snapshot: &Snapshot, machine: &Machine) -> Option<Id> {
        let cx = self.view.cx();
        let scratch = &*machine.scratch;
        let mut built = SmallVec::<[Id; 8]>::new();
        let class_of = |term: &Term, built: &[Id]| match *term {
            Term::Value(value) => Some(snapshot.class(value).id),
            Term::NewValue(action, _) => built.get(action as usize).copied(),
            _ => None,
        };
        for action in &scratch.plan.actions {
            let kind = if let Effect::Build(kind) = action.effect { kind } else { machine.rule.root.kind()? };
            let def = cx.op_def(kind).filter(|def| def.has(Traits::NO_EFFECT) && !def.has(Traits::CONVERGENT))?;
            let [ty] = *scratch.types(action.types) else { return None };
            let children =
                scratch.items(action.operands).iter().map(|term| class_of(term, &built)).collect::<Option<_>>()?;
            built.push(egraph::add_op(self.egraph, def, Label { kind, attrs: action.attrs, ty }, children));
        }
        class_of(scratch.items(scratch.plan.replacements).first()?, &built)
    }

    /// Tells the observer what the rules that it asks about make of the root as it was written.
    fn explain(&self, snapshot: &Snapshot, scratch: &mut Scratch) {
        let (Some(observer), Some(root)) = (self.observer, snapshot.ops.first().filter(|op| op.class == 0)) else {
            return;
        };
        let rules = self.rules.0.get(&root.label.kind).into_iter().flatten();
        for Entry { rule, .. } in rules.filter(|entry| observer.explains(&entry.rule.name)) {
            let outcome = match rule.plan(snapshot, OpId::from_index(0), Explain::Yes, scratch) {
                Ok(()) => "matched; its result is kept if it is the cheapest".into(),
                Err(why) => format!("did not apply: {why}"),
            };
            observer.explanation(&rule.name, &Heading::of(&self.view, self.root.0), &outcome);
        }
    }
}
