//! `--inline`. Which functions are copied is settled from the leaves of the call graph up, and the copies are made from
//! its roots down, so the time is linear in the size of the result however deep the calls go.

mod survey;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::survey::{Surroundings, Survey, home_for_slots};
use crate::interfaces::{CallSite, Callable, Inlining, callee_of, discardable};
use crate::ir::References;
use crate::{BlockId, Body, Loc, LocKind, Mapping, Name, NewOp, OpId, Point, Rewriter, Traits, Value, View};

/// The most ops that a function may have to be copied just because it asks to be.
const HINTED_SIZE_LIMIT: usize = 1 << 16;
const DEFAULT_SIZE_LIMIT: usize = 10_000;
/// All the copies beyond the first of each function have at most this many times the size limit, together.
const GROWTH_FACTOR: usize = 200;
/// How deep inlining may make regions and constructs nest. It leaves room below the 1,000 regions that the parser
/// takes, and below the 1,023 constructs that SPIR-V allows.
const NESTING_LIMIT: usize = 900;
/// How many calls deep a location tells where an op was inlined.
const LOCATION_DEPTH: usize = 32;

/// Inlines the calls among the functions of a symbol table, and erases the discardable ones that this leaves unused.
///
/// A function is inlined if it is discardable and called once, or has at most `size_limit` ops (by default 10,000) with
/// its own calls inlined. One that is recursive, or holds an unregistered op, never is. A call stays if its copy would
/// nest too deep, or if it is in a loop and its callee takes stack memory that cannot be moved out of the loop.
pub fn inline(rw: &mut Rewriter, size_limit: Option<usize>) {
    if rw.owner().is_some_and(|(outer, op)| !outer.has(op, Traits::SYMBOL_TABLE)) {
        return;
    }
    let mut graph = CallGraph::new(rw.view());
    let callees_first = graph.choose(rw, size_limit.unwrap_or(DEFAULT_SIZE_LIMIT));
    let mut unused = Vec::new();
    for &index in callees_first.iter().rev() {
        let function = &graph.functions[index];
        if !function.is_needed && function.is_mentioned {
            // Inlining into each function of a chain of these would take quadratic space, for code that never runs.
            function.callees.clone().into_iter().for_each(|callee| graph.functions[callee].is_mentioned = true);
        } else if !function.is_needed {
            unused.push(function.op);
        } else if !function.callees.is_empty() {
            for callee in rw.enter(function.op, |caller| graph.expand(caller, function)) {
                graph.functions[callee].is_needed = true;
            }
        }
    }
    unused.into_iter().for_each(|op| rw.erase(op));
}

struct Function {
    op: OpId,
    hooks: Callable,
    /// One for each call in it.
    callees: Vec<usize>,
    calls_to_it: usize,
    /// Its ops, with its calls inlined.
    size: usize,
    /// Whether it must stay even if every call to it goes.
    is_needed: bool,
    /// Whether debug information names it, or one so named calls it. It then stays, but as it is.
    is_mentioned: bool,
    is_inlined: bool,
    /// Whether it has no other way out.
    only_returns: bool,
    /// Filled in once it is known to be inlined.
    survey: Survey,
}

struct CallGraph {
    functions: Vec<Function>,
    by_name: FxHashMap<Name, usize>,
}

/// A call that is yet to be looked at.
struct Pending {
    call: OpId,
    surroundings: Surroundings,
    /// How many inlined calls it came through.
    depth: usize,
}

impl CallGraph {
    fn new(table: View) -> Self {
        let mut graph = Self { functions: Vec::new(), by_name: FxHashMap::default() };
        let discardable = discardable(table);
        for op in table.isolated_ops() {
            if let (Some(&hooks), Some(name)) = (table.def(op).interface::<Callable>(), table.symbol_name(op))
                && table.inner(op).is_some_and(|body| body.entry(body.root()).is_some())
                && table.symbol(name) == Some(op)
            {
                graph.by_name.insert(name, graph.functions.len());
                graph.functions.push(Function {
                    op,
                    hooks,
                    callees: Vec::new(),
                    calls_to_it: 0,
                    size: 0,
                    is_needed: !discardable[op.index()],
                    is_mentioned: false,
                    is_inlined: false,
                    only_returns: true,
                    survey: Survey::default(),
                });
            }
        }
        let mut references = References::default();
        let mut bodies = vec![(table.body(), None::<usize>)];
        while let Some((body, caller)) = bodies.pop() {
            for op in body.walk() {
                if let Some((caller, callee)) = caller.and_then(|caller| Some((caller, graph.callee(body, op)?))) {
                    graph.functions[caller].callees.push(callee);
                    graph.functions[callee].calls_to_it += 1;
                    continue;
                }
                references.find(body.cx(), body.attrs(op), |name, _| {
                    if let Some(&named) = graph.by_name.get(&name) {
                        let function = &mut graph.functions[named];
                        match (function.hooks.is_note)(body, op) {
                            true => function.is_mentioned = true,
                            false => function.is_needed = true,
                        }
                    }
                });
                if let Some(inner) = body.inner(op).filter(|_| !body.has(op, Traits::SYMBOL_TABLE)) {
                    let name = body.symbol_name(op).filter(|_| std::ptr::eq(body, table.body()));
                    bodies.push((inner, name.and_then(|name| graph.by_name.get(&name).copied())));
                }
            }
        }
        graph
    }

    fn callee(&self, body: &Body, op: OpId) -> Option<usize> {
        self.by_name.get(&callee_of(View::new(body), op)?).copied()
    }

    /// Settles which functions are inlined, and readies them. Gives all functions, each before its callers.
    fn choose(&mut self, rw: &mut Rewriter, size_limit: usize) -> Vec<usize> {
        let mut graph = DiGraph::<(), ()>::new();
        self.functions.iter().for_each(|_| _ = graph.add_node(()));
        for (caller, function) in self.functions.iter().enumerate() {
            graph.extend_with_edges(function.callees.iter().map(|&to| (NodeIndex::new(caller), NodeIndex::new(to))));
        }
        let mut order = Vec::new();
        let mut room = size_limit.saturating_mul(GROWTH_FACTOR);
        for cycle in kosaraju_scc(&graph) {
            for index in cycle.iter().map(|node| node.index()) {
                order.push(index);
                let copied = self.functions[index].callees.iter().map(|&callee| &self.functions[callee]);
                let copied = copied.filter(|f| f.is_inlined).fold(0, |sum: usize, f| sum.saturating_add(f.size));
                let function = &mut self.functions[index];
                function.size =
                    copied.saturating_add(rw.inner(function.op).map_or(0, |body| code_size(body, &function.hooks)));
                if cycle.len() > 1 || function.callees.contains(&index) {
                    function.is_needed = true;
                    continue;
                }
                let limit = match (function.hooks.inlining)(rw.view(), function.op) {
                    Inlining::Never => continue,
                    _ if function.calls_to_it == 0 => continue,
                    _ if function.calls_to_it == 1 && !function.is_needed => usize::MAX,
                    Inlining::BySize => size_limit,
                    Inlining::Always => size_limit.max(HINTED_SIZE_LIMIT),
                };
                let growth = function.size.saturating_mul(function.calls_to_it - 1);
                function.is_inlined =
                    function.size <= limit && growth <= room && rw.enter(function.op, |body| function.prepare(body));
                room -= if function.is_inlined { growth } else { 0 };
            }
        }
        order
    }

    /// Inlines what may be into one function, and gives the functions that it still calls.
    fn expand(&self, rw: &mut Rewriter, caller: &Function) -> Vec<usize> {
        if !caller.callees.iter().any(|&callee| self.functions[callee].is_inlined) {
            return caller.callees.clone();
        }
        let Some((table, _)) = rw.owner() else { return caller.callees.clone() };
        let survey = caller.survey(rw);
        let pending_call = |call| Some(Pending { call, surroundings: *survey.calls.get(&call)?, depth: 0 });
        // The last call goes first, so that splitting blocks moves each op once.
        let mut pending: Vec<Pending> =
            rw.walk().filter(|&op| self.callee(rw, op).is_some()).filter_map(pending_call).collect();
        let mut still_called = Vec::new();
        while let Some(Pending { call, surroundings, depth }) = pending.pop() {
            let Some(index) = self.callee(rw, call) else { continue };
            let callee = &self.functions[index];
            let source = table.body().inner(callee.op).filter(|source| callee.fits(source, rw, call, surroundings));
            let is_allowed = callee.survey.conditions.values().all(|condition| condition.0(rw, call));
            let Some(source) = source.filter(|_| is_allowed && table.kind(callee.op) == table.kind(caller.op)) else {
                still_called.push(index);
                continue;
            };
            let blocks: Vec<BlockId> = source.blocks(source.root()).collect();
            let copies = copy_after_block(rw, call, source, &blocks);
            let slot_home = if callee.must_move_slots(surroundings) { home_for_slots(rw, call) } else { None };
            let mut slots = callee.survey.slots.iter().peekable();
            for (op, copy) in source.walk().zip(ops_in(rw, &copies)) {
                if let Some(inner) = callee.survey.calls.get(&op) {
                    pending.push(Pending { call: copy, surroundings: inner.inside(surroundings), depth: depth + 1 });
                } else if let Some(home) = slots.next_if_eq(&&op).and(slot_home) {
                    rw.move_op(copy, Point::Start(home));
                }
                if depth < LOCATION_DEPTH && rw.loc(call) != Loc::UNKNOWN {
                    let loc = Loc::new(rw.cx(), LocKind::CallSite(rw.loc(copy), rw.loc(call)));
                    rw.set_loc(copy, loc);
                }
            }
            splice(rw, call, &copies, &callee.hooks);
        }
        still_called
    }
}

impl Function {
    /// Readies the body to have its calls inlined, and finds out where they stand.
    fn survey(&self, rw: &mut Rewriter) -> Survey {
        let root = rw.root();
        let sites = if self.callees.is_empty() { Vec::new() } else { (self.hooks.prepare_caller)(rw, root) };
        Survey::new(rw, &self.hooks, sites)
    }

    /// Whether a copy in this place would take more stack memory on each iteration of a loop.
    fn must_move_slots(&self, surroundings: Surroundings) -> bool {
        surroundings.may_repeat && !self.survey.slots.is_empty()
    }

    /// Readies the body to be copied, or says that it cannot be.
    fn prepare(&mut self, rw: &mut Rewriter) -> bool {
        let is_obstacle = |op| rw.has(op, Traits::UNREGISTERED) || rw.has(op, Traits::ISOLATED);
        if rw.walk().any(is_obstacle) {
            return false;
        }
        let root = rw.root();
        if !(self.hooks.prepare_callee)(rw, root) || rw.walk().any(|op| is_return(rw, op) && rw.parent_op(op).is_some())
        {
            return false;
        }
        self.survey = self.survey(rw);
        let mut exits = rw.blocks(root).filter_map(|block| rw.last_op(block)).filter(|&op| rw.edges(op).is_empty());
        self.only_returns = exits.all(|op| is_return(rw, op));
        true
    }

    fn fits(&self, source: &Body, caller: &Body, call: OpId, surroundings: Surroundings) -> bool {
        let Some(entry) = source.entry(source.root()).filter(|_| self.is_inlined) else { return false };
        let nests_too_deep = self.survey.nesting > 0 && surroundings.nesting + self.survey.nesting > NESTING_LIMIT;
        let leaks_stack = self.must_move_slots(surroundings)
            && (self.survey.has_pinned_slot || home_for_slots(caller, call).is_none());
        if nests_too_deep || leaks_stack {
            return false;
        }
        let site = surroundings.site;
        let site = match caller.parent_op(call) {
            Some(parent) if caller.has(parent, Traits::UNREGISTERED) => CallSite::Fixed,
            Some(parent) if caller.has(parent, Traits::SINGLE_BLOCK) => site.max(CallSite::SingleBlock),
            _ => site,
        };
        let given = caller.operands(call).iter().map(|&value| caller.ty(value));
        // In a block that nothing reaches, a call may take its own result, which then has nothing to stand for it.
        !caller.operands(call).iter().any(|&value| caller.defining_op(value) == Some(call))
            && given.eq(source.args(entry).iter().map(|&value| source.ty(value)))
            && match site {
                CallSite::Free => true,
                CallSite::MustReturn => self.only_returns,
                CallSite::SingleBlock => self.only_returns && source.next_block(entry).is_none(),
                CallSite::Fixed => false,
            }
    }
}

/// The ops that cost something: constants are shared or free.
fn code_size(body: &Body, hooks: &Callable) -> usize {
    body.walk().filter(|&op| !body.has(op, Traits::CONSTANT) && !(hooks.is_note)(body, op)).count()
}

fn is_return(body: &Body, op: OpId) -> bool {
    body.has(op, Traits::TERMINATOR | Traits::RETURNS)
}

fn ops_in(body: &Body, blocks: &[BlockId]) -> Vec<OpId> {
    blocks.iter().flat_map(|&block| body.ops(block)).flat_map(|op| body.walk_op(op)).collect()
}

/// Copies the callee's blocks to just after the block of the call.
fn copy_after_block(rw: &mut Rewriter, call: OpId, source: &Body, blocks: &[BlockId]) -> Vec<BlockId> {
    let head = rw.parent_block(call).expect("a call is in a block");
    let region = rw.block_region(head).expect("a block is in a region");
    let next = rw.next_block(head);
    rw.clone_blocks(Some(source), blocks, region, next, &mut Mapping::default())
}

/// Leads control through the copied blocks instead of the call.
fn splice(rw: &mut Rewriter, call: OpId, copies: &[BlockId], hooks: &Callable) {
    let head = rw.parent_block(call).expect("a call is in a block");
    let (returns, ops): (Vec<OpId>, Vec<OpId>) =
        copies.iter().flat_map(|&block| rw.ops(block)).partition(|&op| is_return(rw, op));
    let arguments = SmallVec::<[Value; 8]>::from_slice(rw.operands(call));
    let results: Vec<Value>;
    if let ([entry], &[only]) = (copies, &returns[..]) {
        rw.inline_block(*entry, Point::Before(call), &arguments);
        results = rw.operands(only).to_vec();
        rw.erase(only);
    } else {
        let region = rw.block_region(head);
        let after = rw.next_block(copies[copies.len() - 1]);
        let tail = rw.split_block(call);
        rw.move_block(tail, region.expect("a block is in a region"), after);
        rw.inline_block(copies[0], Point::End(head), &arguments);
        let loc = rw.loc(call);
        let types = rw.results(call).map(|value| rw.ty(value)).collect::<Vec<_>>();
        results = match returns[..] {
            [only] => rw.operands(only).to_vec(),
            _ => types.into_iter().map(|ty| rw.add_arg(tail, ty, loc)).collect(),
        };
        for &op in &returns {
            let jump = NewOp::new(hooks.jump).edge(tail, if returns.len() == 1 { &[] } else { rw.operands(op) });
            rw.before(op).build(jump);
            rw.erase(op);
        }
    }
    rw.results(call).zip(results).for_each(|(old, new)| rw.replace_uses(old, new));
    (hooks.finish)(rw.before(call), call, &ops);
    rw.erase(call);
}
