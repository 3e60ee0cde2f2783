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
use crate::drivers::{Need, heading};
use crate::rules::RuleSet;
use crate::rules::compile::program::Rule;
use crate::rules::emit::plan::Effect;
use crate::rules::machine::term::Term;
use crate::rules::machine::{Machine, Memory};
use crate::{Observer, OpId, OpKind, Traits, View, eval};

const MAX_ITERATIONS: usize = 8;

/// How many matches may be tried for each node that may be added.
const MATCHES_PER_NODE: usize = 8;

/// How many steps one rule may take at one node.
const FUEL: usize = 1 << 14;

/// The rules for each kind of op: those that simplify, and those that are for saturation only.
#[derive(Clone, Default)]
pub(super) struct Index(FxHashMap<OpKind, [Vec<Entry>; 2]>);

type Entry = (Arc<Rule>, Option<Need>);

impl Index {
    pub(super) fn new(rules: &RuleSet) -> Self {
        let mut index = Self::default();
        for rule in rules.rules.iter().filter(|rule| rule.options.saturates && !rule.needs_ir) {
            let entry = (rule.clone(), rule.needs().first().copied());
            index.0.entry(rule.root).or_default()[usize::from(!rule.options.greedy)].push(entry);
        }
        index
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().flatten().flatten().map(|entry| entry.0.name.as_str())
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
    pub(super) fn run(mut self, nodes: usize, memory: &mut Memory) -> Snapshot<'c> {
        let start = self.egraph.nodes().len();
        let mut matches = nodes.saturating_mul(MATCHES_PER_NODE);
        let mut snapshot = self.snapshot();
        self.explain(&snapshot, memory);
        for _ in 0..MAX_ITERATIONS {
            let mut changed = self.add_constants(&snapshot);
            let is_last = self.egraph.nodes().len() - start >= nodes || matches == 0;
            if snapshot.classes[0].facts.constant.is_none() {
                let mut simplifications = nodes.saturating_mul(MATCHES_PER_NODE);
                changed |= self.apply(
                    &snapshot,
                    0,
                    start.saturating_add(nodes).saturating_add(nodes / 2 + 4),
                    &mut simplifications,
                    memory,
                );
                changed |= self.apply(&snapshot, 1, start.saturating_add(nodes), &mut matches, memory);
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
        let (cx, mut changed) = (self.view.cx(), false);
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

    /// Applies one of the two lists of rules everywhere, while there are fewer than `limit` nodes and `matches` are left.
    fn apply(
        &mut self,
        snapshot: &Snapshot,
        list: usize,
        limit: usize,
        matches: &mut usize,
        memory: &mut Memory,
    ) -> bool {
        let (cx, rules, mut changed) = (self.view.cx(), self.rules, false);
        for (index, op) in snapshot.ops.iter().enumerate() {
            let class = &snapshot.classes[op.class];
            let Some(rules) = rules.0.get(&op.label.kind).filter(|_| class.is_strict && class.facts.constant.is_none())
            else {
                continue;
            };
            for (rule, _) in rules[list].iter().filter(|entry| entry.1.is_none_or(|need| snapshot.meets(op, need))) {
                if *matches == 0 || self.egraph.nodes().len() >= limit {
                    return changed;
                }
                let mut hits = 0;
                Machine::new(cx, snapshot, rule, OpId::from_index(index), memory).with_fuel(FUEL).search(
                    &mut |machine| {
                        let new =
                            self.add_result(snapshot, machine).filter(|&new| self.egraph[new].data.ty == op.label.ty);
                        hits += u64::from(new.is_some_and(|new| self.egraph.union(class.id, new)));
                        *matches -= 1;
                        *matches == 0 || self.egraph.nodes().len() >= limit
                    },
                );
                self.observer.inspect(|observer| observer.count(&rule.name, 1, hits));
                changed |= hits > 0;
            }
        }
        changed
    }

    /// Adds the ops that the machine has planned, if all of them can be nodes, and gives the class of the result.
    fn add_result(&mut self, snapshot: &Snapshot, machine: &Machine) -> Option<Id> {
        let (cx, memory) = (self.view.cx(), &*machine.memory);
        let mut built = SmallVec::<[Id; 8]>::new();
        let class_of = |term: &Term, built: &[Id]| match *term {
            Term::Value(value) => Some(snapshot.class(value).id),
            Term::NewValue(action, _) => built.get(action as usize).copied(),
            _ => None,
        };
        for action in &memory.plan.actions {
            let kind = if let Effect::Build(kind) = action.effect { kind } else { machine.rule.root };
            let def = cx.op_def(kind).filter(|def| def.has(Traits::NO_EFFECT) && !def.has(Traits::CONVERGENT))?;
            let [ty] = *memory.types(action.types) else { return None };
            let children =
                memory.items(action.operands).iter().map(|term| class_of(term, &built)).collect::<Option<_>>()?;
            built.push(egraph::add_op(self.egraph, def, Label { kind, attrs: action.attrs, ty }, children));
        }
        class_of(memory.items(memory.plan.replacements).first()?, &built)
    }

    /// Tells the observer what the rules that it asks about make of the root as it was written.
    fn explain(&self, snapshot: &Snapshot, memory: &mut Memory) {
        let (Some(observer), Some(root)) = (self.observer, snapshot.ops.first().filter(|op| op.class == 0)) else {
            return;
        };
        let rules = self.rules.0.get(&root.label.kind).into_iter().flatten().flatten();
        for (rule, _) in rules.filter(|entry| observer.explains(&entry.0.name)) {
            let outcome = match rule.plan(snapshot, OpId::from_index(0), true, memory) {
                Ok(()) => "matched; its result is kept if it is the cheapest".into(),
                Err(why) => format!("did not apply: {why}"),
            };
            observer.explanation(&rule.name, &heading(&self.view, self.root.0), &outcome);
        }
    }
}
