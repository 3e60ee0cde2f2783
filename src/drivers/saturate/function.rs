//! One round over a function: saturates the window of each value, from definitions to uses, and puts in what is cheaper.
//!
//! New ops go where the old root was, and use only values that reach it, so dominance holds and nothing is speculated.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::egraph::{EGraph, Label, Labels};
use super::explore::Explorer;
use super::extract::{Derivation, Form, extract};
use super::window::{Originals, Window, is_node, label, may_enter};
use super::{Effort, Saturation};
use crate::analysis::Bits;
use crate::analysis::known_bits::KnownBits;
use crate::analysis::{Cfg, Dominance, Dominators, LoopNest};
use crate::drivers::greedy::constant_home;
use crate::drivers::{Attempt, Failure};
use crate::rules::machine::Scratch;
use crate::{BlockId, Body, Context, NewOp, Observer, OpDef, OpId, Point, Rewriter, Traits, Value, eval};

/// The name under which a replacement is traced.
const NAME: &str = "saturate";

pub(super) struct Function<'a> {
    pub cx: &'a Context,
    pub effort: Effort,
    saturation: &'a Saturation,
    /// The fingerprints of the windows in which earlier rounds found nothing.
    examined: &'a mut FxHashSet<u64>,
    dominance: std::sync::Arc<Dominance>,
    /// By block: the first block of the innermost loop around it.
    loops: Vec<Option<BlockId>>,
    /// By value, for those passed so far: how many ops the longest chain up to it has, and its known bits.
    summaries: Vec<(u32, Option<KnownBits>)>,
    /// The latest op of each form among those passed so far.
    passed: FxHashMap<(Label, SmallVec<[Value; 4]>), OpId>,
}

impl<'a> Function<'a> {
    pub(super) fn new(
        saturation: &'a Saturation,
        rw: &Rewriter<'a>,
        effort: Effort,
        examined: &'a mut FxHashSet<u64>,
    ) -> Self {
        let dominance = rw.analysis::<Dominance>();
        let loops = innermost_loops(rw);
        Self {
            cx: rw.cx(),
            effort,
            saturation,
            examined,
            dominance,
            loops,
            summaries: Vec::new(),
            passed: FxHashMap::default(),
        }
    }

    pub(super) fn improve(mut self, rw: &mut Rewriter) {
        let observer = rw.setting::<Observer>();
        let mut scratch = Scratch::default();
        for op in rw.ops_in_dominance_order() {
            if rw.is_erased(op) || !is_node(rw, op) || rw.is_verbatim(op) || !self.is_ordered(rw, op) {
                continue;
            }
            self.summarize(rw, op);
            let is_wanted = self.saturation.rules.has_rules(rw.kind(op))
                || !rw.operands(op).is_empty() && rw.def(op).can_evaluate();
            let is_wanted = is_wanted && may_enter(rw.view(), op);
            if is_wanted && rw.has_uses(rw.result(op, 0)) && !observer.is_some_and(Observer::is_at_limit) {
                let window = Window::new(&self, rw.view(), op);
                if self.examined.insert(window.fingerprint(rw))
                    && let Some((forms, best)) = self.search(rw, &window, &mut scratch)
                {
                    match observer {
                        Some(observer) => _ = observer.watch(rw, op, NAME, |rw, _| self.replace(rw, op, &forms, best)),
                        None => _ = self.replace(rw, op, &forms, best),
                    }
                }
            }
            self.remember(rw, op);
        }
    }

    /// Whether the op runs, and comes after its operands.
    fn is_ordered(&self, body: &Body, op: OpId) -> bool {
        let comes_before = |def| {
            !is_node(body, def) || self.summaries.get(body.result(def, 0).index()).is_some_and(|summary| summary.0 > 0)
        };
        body.parent_block(op).is_some_and(|block| {
            self.dominance.is_reachable(block)
                && body.parent_op(op).is_none_or(|owner| !body.is_graph_region(owner, block))
                && body.operands(op).iter().filter_map(|&value| body.defining_op(value)).all(comes_before)
        })
    }

    /// The forms of the window's root, if the best is cheaper than what is there, or as cheap and less deep.
    fn search(&self, rw: &Rewriter, window: &Window, scratch: &mut Scratch) -> Option<(Vec<Form>, usize)> {
        let mut egraph = EGraph::new(Labels::new(self.cx));
        let mut originals = Originals::new();
        let value = rw.result(window.root(), 0);
        let root = (window.root(), window.add(self, rw, value, &mut egraph, &mut originals));
        let rules = &self.saturation.rules;
        let observer = rw.setting();
        let explorer = Explorer { rules, view: rw.view(), observer, egraph: &mut egraph, originals: &originals, root };
        let snapshot = explorer.run(self.effort.nodes, scratch);
        let class_of = |id| snapshot.classes.iter().position(|class| class.id == egraph.find(id));
        let (forms, best) = extract(self, rw, window, &snapshot, class_of, &originals)?;
        let cost = window.own_ops().iter().map(|&op| self.cost(rw.def(op))).sum();
        (forms[best].rank < (cost, self.depth(value))).then_some((forms, best))
    }

    fn replace(&mut self, rw: &mut Rewriter, root: OpId, forms: &[Form], best: usize) -> Attempt {
        let mut built = SmallVec::<[(usize, Value); 8]>::new();
        let value_of = |form: usize, built: &[(usize, Value)]| match forms[form].derivation {
            Derivation::Existing(value) => value,
            Derivation::New(..) => built.iter().find(|entry| entry.0 == form).expect("a form needs its operands").1,
        };
        for &form in &forms[best].needs {
            let Derivation::New(label, ref operands) = forms[form].derivation else { continue };
            let operands = operands.iter().map(|&operand| value_of(operand, &built)).collect();
            built.push((form, self.build(rw, root, label, operands)));
        }
        let is_safe = |&(_, value): &(usize, Value)| {
            rw.defining_op(value).is_some_and(|op| rw.effects(op).contains(Traits::SPECULATABLE))
        };
        if !built.iter().all(is_safe) {
            erase_unused(rw, built.iter().map(|entry| entry.1).collect());
            return Err(Failure::Refused("the cheaper form might trap".into()));
        }
        let operands = rw.operands(root).to_vec();
        rw.replace(root, &[value_of(best, &built)]);
        erase_unused(rw, operands);
        Ok(())
    }

    fn build(&mut self, rw: &mut Rewriter, root: OpId, label: Label, mut operands: SmallVec<[Value; 4]>) -> Value {
        let has = |traits| self.cx.op_def(label.kind).is_some_and(|def| def.has(traits));
        if has(Traits::COMMUTATIVE) && operands.len() >= 2 && eval::constant(rw, operands[0]).is_some() {
            operands.swap(0, 1);
        }
        rw.before(root);
        if let Some(home) = constant_home(rw, root).filter(|_| has(Traits::CONSTANT)) {
            rw.at(Point::Start(home));
        }
        let op = rw.build(NewOp::new(label.kind).operands(&operands).attrs(label.attrs).result(label.ty));
        self.summarize(rw, op);
        self.remember(rw, op);
        rw.result(op, 0)
    }

    fn summarize(&mut self, body: &Body, op: OpId) {
        let value = body.result(op, 0);
        let operands = body.operands(op);
        let depth = operands.iter().map(|&operand| self.depth(operand) + 1).max().unwrap_or(0);
        let bits = KnownBits::unknown(self.cx, body.ty(value)).map(|unknown| match body.def(op).interface::<Bits>() {
            Some(&effect) => unknown
                .after(effect, &operands.iter().map(|&operand| self.bits(body, operand)).collect::<SmallVec<[_; 3]>>()),
            None => eval::scalar_constant(body, value)
                .and_then(|datum| Some(unknown.exactly(datum.as_int()?)))
                .unwrap_or(unknown),
        });
        self.summaries.resize(body.value_bound(), (0, None));
        self.summaries[value.index()] = (depth + 1, bits);
    }

    /// Offers an op to later windows. Only numbers are shared, since a dialect may tie other values to their block.
    fn remember(&mut self, body: &Body, op: OpId) {
        if !body.is_erased(op) && eval::Datum::zero(self.cx, body.ty(body.result(op, 0))).is_some() {
            self.passed.insert(self.key(label(body, op), body.operands(op)), op);
        }
    }

    fn key(&self, label: Label, operands: &[Value]) -> (Label, SmallVec<[Value; 4]>) {
        let mut operands = SmallVec::from_slice(operands);
        if matches!(operands[..], [a, b, ..] if a > b)
            && self.cx.op_def(label.kind).is_some_and(|def| def.has(Traits::COMMUTATIVE))
        {
            operands.swap(0, 1);
        }
        (label, operands)
    }

    /// The result of such an op, if there is one that `user` may use.
    pub(super) fn find(&self, body: &Body, label: Label, operands: &[Value], user: OpId) -> Option<Value> {
        let op = *self.passed.get(&self.key(label, operands)).filter(|&&op| !body.is_erased(op))?;
        let value = body.result(op, 0);
        (self.dominance.is_available(body, value, user) && constant_home(body, op) == constant_home(body, user))
            .then_some(value)
    }

    pub(super) fn cost(&self, def: &OpDef) -> u64 {
        (self.saturation.cost)(def).into()
    }

    pub(super) fn depth(&self, value: Value) -> u32 {
        self.summaries.get(value.index()).map_or(0, |summary| summary.0.saturating_sub(1))
    }

    pub(super) fn bits(&self, body: &Body, value: Value) -> Option<KnownBits> {
        self.summaries
            .get(value.index())
            .and_then(|summary| summary.1)
            .or_else(|| KnownBits::unknown(self.cx, body.ty(value)))
    }

    /// Whether the two are in the same loop, so that the work of one may move to the other.
    pub(super) fn runs_as_often(&self, body: &Body, a: OpId, b: OpId) -> bool {
        let loop_of = |op| body.parent_block(op).map(|block| self.loops[block.index()]);
        loop_of(a) == loop_of(b)
    }
}

/// Erases those of the values that nothing uses, and then what only they used.
fn erase_unused(body: &mut Body, mut pending: Vec<Value>) {
    while let Some(value) = pending.pop() {
        if let Some(op) =
            body.defining_op(value).filter(|&op| !body.is_erased(op) && is_node(body, op) && !body.has_uses(value))
        {
            pending.extend_from_slice(body.operands(op));
            body.erase(op);
        }
    }
}

/// For each block, the header of the innermost natural loop around it, or the entry of the innermost region that repeats.
fn innermost_loops(body: &Body) -> Vec<Option<BlockId>> {
    let mut loops = vec![None; body.block_bound()];
    for region in std::iter::once(body.root()).chain(body.walk().flat_map(|op| body.regions(op).iter().copied())) {
        let Some(entry) = body.entry(region) else { continue };
        let around = body.region_owner(region).and_then(|owner| {
            let repeats = body.has(owner, Traits::LOOP) || body.has(owner, Traits::UNREGISTERED);
            if repeats { Some(entry) } else { loops[body.parent_block(owner)?.index()] }
        });
        loops[entry.index()] = around;
        if body.next_block(entry).is_some() {
            let cfg = Cfg::new(body, region);
            let nest = LoopNest::new(cfg.graph(), &Dominators::new(cfg.graph()));
            for block in body.blocks(region) {
                loops[block.index()] = nest.innermost(cfg.node(block)).map(|header| cfg.block(header)).or(around);
            }
        }
    }
    loops
}
