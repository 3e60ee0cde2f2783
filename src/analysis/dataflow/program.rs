//! Where control and values go from each op. This is all that the solvers know about branches, regions and calls.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Solution;
use crate::eval::Datum;
use crate::interfaces::{Transfer, callee_of, discardable, taken_successor, transfers_given};
use crate::ir::References;
use crate::{Attr, BlockId, Body, Edge, Name, OpId, RegionId, Traits, Value, View};

/// An op of one of a program's bodies.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Site {
    pub body: usize,
    pub op: OpId,
}

/// A body, and the functions directly inside it.
pub(super) struct Program<'a> {
    pub bodies: Vec<View<'a>>,
    /// The body of each function that has one.
    functions: FxHashMap<OpId, usize>,
    /// For each body, the calls of it.
    callers: Vec<Vec<Site>>,
    /// For each body, whether it may be entered by other ways than those calls.
    is_open: Vec<bool>,
}

/// Where control arrives.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// At the start of a block, whose arguments receive the values.
    Block(BlockId),
    /// Just after an op, whose results receive the values.
    After(OpId),
}

/// One way that control may take from an op.
pub(super) struct Flow<'a> {
    /// The body in which it arrives.
    pub body: usize,
    pub to: Destination,
    /// The values of the sender's body that go along.
    pub passed: &'a [Value],
    /// The first receiver that gets one of them. Those before it, such as an induction variable, get something else.
    pub first_receiver: usize,
    /// How many of the sender's operands decide on this way, and do not go along.
    pub deciders: usize,
    /// The edge, if the sender is a branch.
    pub edge: Option<Edge>,
}

/// What an op does with control.
pub(super) enum Control<'a> {
    /// Control goes on to the next op. If the op has regions, it may run them in any way.
    Plain,
    /// The op passes control on in one of these ways.
    Flows(SmallVec<[Flow<'a>; 2]>),
    /// The op is a terminator that passes control on in these ways, and maybe to somewhere unknown.
    Escapes(SmallVec<[Flow<'a>; 2]>),
}

impl<'a> Program<'a> {
    pub(super) fn new(root: &'a View<'a>) -> Self {
        let mut bodies = vec![*root];
        let mut functions = FxHashMap::default();
        for op in root.isolated_ops().into_iter().filter(|&op| root.has(op, Traits::FUNCTION)) {
            if let Some(inner) = root.enter(op).filter(|inner| is_defined(inner)) {
                functions.insert(op, bodies.len());
                bodies.push(inner);
            }
        }
        let count = bodies.len();
        let mut program = Self { bodies, functions, callers: vec![Vec::new(); count], is_open: vec![true; count] };
        if count > 1 {
            program.find_callers();
        }
        program
    }

    /// Fills in the callers of each function, and closes the private ones that nothing else refers to.
    fn find_callers(&mut self) {
        let root = self.bodies[0];
        let mut referenced = FxHashSet::<Name>::default();
        let mut references = References::default();
        for (body, view) in self.bodies.iter().enumerate() {
            for op in view.walk().filter(|&op| view.attrs(op) != Attr::EMPTY_DICT || view.inner(op).is_some()) {
                let site = Site { body, op };
                let is_analysed = body == 0 && self.functions.contains_key(&op);
                if view.inner(op).is_some() && !is_analysed {
                    referenced.extend(view.referenced_symbols(op));
                    continue;
                }
                let callee = self.callee(site);
                let mut own_reference = callee.and_then(|_| callee_of(*view, op));
                if let Some(callee) = callee {
                    self.callers[callee].push(site);
                }
                for &(_, attr) in view.attrs(op).entries(view.cx()) {
                    let is_callee = own_reference.take_if(|name| attr.as_symbol(view.cx()) == Some(*name)).is_some();
                    if !is_callee {
                        references.find(view.cx(), attr, |name, _| _ = referenced.insert(name));
                    }
                }
            }
        }
        let is_private = discardable(root);
        for (&op, &body) in &self.functions {
            let is_referenced = root.symbol_name(op).is_none_or(|name| referenced.contains(&name));
            self.is_open[body] = is_referenced || !is_private[op.index()];
        }
    }

    /// The body that an op calls, if that is one of the program's.
    fn callee(&self, site: Site) -> Option<usize> {
        if self.functions.is_empty() || self.bodies[site.body].attrs(site.op) == Attr::EMPTY_DICT {
            return None;
        }
        let function = self.bodies[0].symbol(callee_of(self.bodies[site.body], site.op)?)?;
        self.functions.get(&function).copied()
    }

    /// The entry block of each body that may be entered from outside the program.
    pub(super) fn entries(&self) -> Vec<(usize, BlockId)> {
        let open = self.bodies.iter().enumerate().filter(|&(body, _)| self.is_open[body]);
        open.filter_map(|(body, view)| Some((body, view.entry(view.root())?))).collect()
    }

    /// Every op of every body.
    pub(super) fn sites(&self) -> impl Iterator<Item = Site> {
        self.bodies.iter().enumerate().flat_map(|(body, view)| view.walk().map(move |op| Site { body, op }))
    }

    /// Each receiver at the end of a flow, with the value that it gets, if it gets one of its own type.
    pub(super) fn receivers(&self, from: usize, flow: &Flow) -> SmallVec<[(Value, Option<Value>); 4]> {
        let view = self.bodies[flow.body];
        let with_sender = |(index, receiver): (usize, Value)| {
            let sender = index.checked_sub(flow.first_receiver).and_then(|index| flow.passed.get(index));
            (receiver, sender.copied().filter(|&sender| self.bodies[from].ty(sender) == view.ty(receiver)))
        };
        match flow.to {
            Destination::Block(block) => view.args(block).iter().copied().enumerate().map(with_sender).collect(),
            Destination::After(op) => view.results(op).enumerate().map(with_sender).collect(),
        }
    }

    /// What an op does with control, given those of its operands that `constant` knows.
    pub(super) fn control(&self, site: Site, constant: impl Fn(Value) -> Option<Datum>) -> Control<'a> {
        let (view, op) = (self.bodies[site.body], site.op);
        if !view.edges(op).is_empty() && !view.has(op, Traits::LABELS) {
            return self.branch(site, constant);
        }
        if ends_block(&view, op) {
            return self.exit(site, constant);
        }
        if let Some(callee) = self.callee(site) {
            let inner = self.bodies[callee];
            let entry = inner.entry(inner.root()).expect("only functions with a block are analysed");
            let call = Flow::new(callee, Destination::Block(entry), view.body().operands(op));
            return Control::Flows([call].into_iter().collect());
        }
        if view.regions(op).is_empty() || !view.regions(op).iter().all(|&region| is_terminated(&view, region)) {
            return Control::Plain;
        }
        self.region_flows(site, op, constant).map_or(Control::Plain, Control::Flows)
    }

    fn branch(&self, site: Site, constant: impl Fn(Value) -> Option<Datum>) -> Control<'a> {
        let (view, op) = (self.bodies[site.body], site.op);
        let body = view.body();
        let selector = body.operands(op).first().and_then(|&selector| constant(selector));
        let edges = match selector.and_then(|selector| taken_successor(view, op, &selector)) {
            Some(index) => &body.edges(op)[index..=index],
            None => body.edges(op),
        };
        let flows = edges.iter().map(|&edge| Flow {
            deciders: body.operands(op).len(),
            edge: Some(edge),
            ..Flow::new(site.body, Destination::Block(body.target(edge)), body.edge_args(edge))
        });
        Control::Flows(flows.collect())
    }

    /// A terminator without successors leaves its region or its function.
    fn exit(&self, site: Site, constant: impl Fn(Value) -> Option<Datum>) -> Control<'a> {
        let (view, op) = (self.bodies[site.body], site.op);
        let returns = view.has(op, Traits::RETURNS);
        let Some(parent) = view.parent_op(op).filter(|_| !returns) else {
            // A terminator that does not say that it returns may still do so, with values unknown.
            let passed = if returns { view.body().operands(op) } else { &[] };
            let callers = self.callers[site.body].iter();
            let flows = callers.map(|call| Flow::new(call.body, Destination::After(call.op), passed)).collect();
            return if returns && !self.is_open[site.body] { Control::Flows(flows) } else { Control::Escapes(flows) };
        };
        if let Some(flows) = self.region_flows(site, parent, constant) {
            return Control::Flows(flows);
        }
        // The op around it may do anything next.
        let entries = view.regions(parent).iter().filter_map(|&region| view.entry(region)).map(Destination::Block);
        Control::Escapes(entries.chain([Destination::After(parent)]).map(|to| Flow::new(site.body, to, &[])).collect())
    }

    /// The ways from `sender`, which is the region branch `op` itself or ends one of its regions.
    fn region_flows(
        &self,
        sender: Site,
        op: OpId,
        constant: impl Fn(Value) -> Option<Datum>,
    ) -> Option<SmallVec<[Flow<'a>; 2]>> {
        let view = self.bodies[sender.body];
        let operands = view.body().operands(sender.op);
        let constants = Vec::from_iter(operands.iter().map(|&operand| constant(operand)));
        let flow = |transfer: Transfer| {
            let to = match transfer.region {
                Some(index) => Destination::Block(view.entry(view.regions(op)[index])?),
                None => Destination::After(op),
            };
            let deciders = transfer.first_operand.min(operands.len());
            let first_receiver = transfer.first_input;
            Some(Flow { first_receiver, deciders, ..Flow::new(sender.body, to, &operands[deciders..]) })
        };
        transfers_given(view, op, sender.op, &constants)?.into_iter().map(flow).collect()
    }

    /// The solution that has these results, one for each body.
    pub(super) fn solution<T>(&self, results: impl IntoIterator<Item = T>) -> Solution<T> {
        Solution { bodies: results.into_iter().collect(), functions: self.functions.clone() }
    }
}

/// The functions of a body whose callers are all known: they are private, and only calls refer to them.
pub(crate) fn private_functions(view: View) -> FxHashSet<OpId> {
    let program = Program::new(&view);
    program.functions.iter().filter(|&(_, &body)| !program.is_open[body]).map(|(&op, _)| op).collect()
}

/// Whether an op is a terminator, or for all we know might be one.
pub(super) fn ends_block(body: &Body, op: OpId) -> bool {
    body.has(op, Traits::TERMINATOR) || (body.has(op, Traits::UNREGISTERED) && body.next_op(op).is_none())
}

/// Whether each block of a region ends with an op that says where control goes.
fn is_terminated(body: &Body, region: RegionId) -> bool {
    body.blocks(region).all(|block| body.last_op(block).is_some_and(|op| ends_block(body, op)))
}

/// Whether a function has a body that can be followed.
fn is_defined(function: &Body) -> bool {
    function.entry(function.root()).is_some() && is_terminated(function, function.root())
}

impl<'a> Flow<'a> {
    pub(super) fn new(body: usize, to: Destination, passed: &'a [Value]) -> Self {
        Self { body, to, passed, first_receiver: 0, deciders: 0, edge: None }
    }
}
