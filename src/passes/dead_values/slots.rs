//! Finds the slots of a program: the values that receive the same operands, and so can only be removed together with them.
//!
//! A loop-carried value is one slot with its initial value, its argument, what is yielded for it and its result. So is a
//! result of a private function with what each return passes and each call gives. A slot is *fixed* if it cannot be
//! removed, as the result of an addition or a parameter of a public function cannot.

use rustc_hash::FxHashMap;

use crate::analysis::dataflow::private_functions;
use crate::interfaces::{callee_of, transfers};
use crate::ops::Arity;
use crate::{Body, OpId, Traits, Value, View};

/// An operand of an op in one of the units.
pub(super) type Operand = (usize, OpId, usize);

/// A union-find forest, with a node for each value of each unit and for each result of each function. Unit 0 is the
/// outer body, and the others are the bodies of its functions.
pub(super) struct Slots {
    pub functions: Vec<OpId>,
    /// By unit, its first node for values, and its nodes for the results of its function.
    first_values: Vec<usize>,
    pub results: Vec<std::ops::Range<usize>>,
    parents: Vec<usize>,
    is_fixed: Vec<bool>,
    /// The node that each operand is passed to, if it is only passed on.
    pub passed_to: FxHashMap<Operand, usize>,
}

impl Slots {
    pub(super) fn new(root: View) -> Self {
        let is_defined = |&op: &OpId| {
            root.has(op, Traits::FUNCTION) && root.inner(op).is_some_and(|body| body.entry(body.root()).is_some())
        };
        let functions = Vec::from_iter(root.isolated_ops().into_iter().filter(is_defined));
        let views = Vec::from_iter([root].into_iter().chain(functions.iter().filter_map(|&op| root.enter(op))));
        let mut slots = Self {
            functions: functions.clone(),
            first_values: Vec::new(),
            results: Vec::new(),
            parents: Vec::new(),
            is_fixed: Vec::new(),
            passed_to: FxHashMap::default(),
        };
        for (unit, view) in views.iter().enumerate() {
            let ty = unit.checked_sub(1).and_then(|number| root.type_attr(functions[number], "function_type"));
            let result_count = ty.and_then(|ty| ty.as_function(root.cx())).map_or(0, |(_, results)| results.len());
            let end_of_values = slots.parents.len() + view.value_bound();
            slots.first_values.push(slots.parents.len());
            slots.results.push(end_of_values..end_of_values + result_count);
            slots.parents.extend(slots.parents.len()..end_of_values + result_count);
        }
        slots.is_fixed = vec![false; slots.parents.len()];

        let private = private_functions(root);
        let mut callees = FxHashMap::default();
        for (unit, function) in (1..).zip(&functions) {
            if private.contains(function) {
                callees.insert(*function, (unit, views[unit].body().parameters()));
            } else {
                slots.results[unit].clone().for_each(|node| slots.fix(node));
                slots.fix_all(unit, views[unit].parameters().iter().copied());
            }
        }
        slots.fix_all(0, root.entry(root.root()).into_iter().flat_map(|entry| root.body().args(entry)).copied());
        for (unit, &view) in views.iter().enumerate() {
            for op in view.walk() {
                match callee_of(view, op).and_then(|name| callees.get(&root.symbol(name)?)) {
                    Some(&(callee, parameters)) => slots.call(view, unit, op, callee, parameters),
                    None => slots.op(view, unit, op),
                }
            }
        }
        for node in 0..slots.parents.len() {
            slots.parents[node] = slots.leader(node);
        }
        slots
    }

    pub(super) fn node_count(&self) -> usize {
        self.parents.len()
    }

    pub(super) fn node(&self, unit: usize, value: Value) -> usize {
        self.first_values[unit] + value.index()
    }

    /// The slot that a node belongs to, unless that is fixed.
    pub(super) fn removable(&self, node: usize) -> Option<usize> {
        Some(self.parents[node]).filter(|&slot| !self.is_fixed[slot])
    }

    fn leader(&mut self, mut node: usize) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    fn join(&mut self, a: usize, b: usize) {
        let a = self.leader(a);
        let b = self.leader(b);
        self.parents[a.max(b)] = a.min(b);
        self.is_fixed[a.min(b)] |= self.is_fixed[a.max(b)];
    }

    fn fix(&mut self, node: usize) {
        let slot = self.leader(node);
        self.is_fixed[slot] = true;
    }

    fn fix_all(&mut self, unit: usize, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| self.fix(self.node(unit, value)));
    }

    /// Notes that the operands of `op` at these indices go to these nodes.
    fn pass(&mut self, body: &Body, unit: usize, op: OpId, ways: impl IntoIterator<Item = (usize, usize)>) {
        let signature = body.def(op).compiled(body.cx());
        let ranges = signature.operand_ranges(body.cx(), body.attrs(op), body.operands(op).len()).unwrap_or_default();
        for (index, node) in ways {
            let mut groups = signature.operands.iter().zip(&ranges);
            if !groups.any(|(group, range)| group.arity == Arity::Variadic && range.contains(&index)) {
                self.fix(node);
            }
            let earlier = *self.passed_to.entry((unit, op, index)).or_insert(node);
            self.join(earlier, node);
        }
    }

    fn fix_results_unless_variadic(&mut self, body: &Body, unit: usize, op: OpId) {
        if !matches!(&body.def(op).compiled(body.cx()).results[..], [only] if only.arity == Arity::Variadic) {
            self.fix_all(unit, body.results(op));
        }
    }

    fn call(&mut self, view: View, unit: usize, op: OpId, callee: usize, parameters: &[Value]) {
        let nodes = Vec::from_iter(parameters.iter().map(|&parameter| self.node(callee, parameter)));
        self.pass(&view, unit, op, nodes.into_iter().enumerate());
        for (result, node) in view.results(op).zip(self.results[callee].clone()) {
            self.join(self.node(unit, result), node);
        }
        self.fix_results_unless_variadic(&view, unit, op);
    }

    fn op(&mut self, view: View, unit: usize, op: OpId) {
        let body = view.body();
        let is_unknown = body.has(op, Traits::UNREGISTERED);
        if is_unknown {
            self.fix_all(unit, body.edges(op).iter().flat_map(|&edge| body.args(body.target(edge))).copied());
        }
        let ends_function = body.parent_op(op).is_none() && body.next_op(op).is_none() && body.edges(op).is_empty();
        if body.has(op, Traits::RETURNS) {
            self.pass(body, unit, op, (0..body.operands(op).len()).zip(self.results[unit].clone()));
        } else if ends_function && (is_unknown || !body.operands(op).is_empty()) {
            self.results[unit].clone().for_each(|node| self.fix(node));
        }
        if body.regions(op).is_empty() || self.region_branch(view, unit, op).is_none() {
            let entries = body.regions(op).iter().filter_map(|&region| body.entry(region));
            self.fix_all(unit, entries.flat_map(|entry| body.args(entry)).copied().chain(body.results(op)));
        }
    }

    /// Gives `None` if the op does not say all that its regions take and give.
    fn region_branch(&mut self, view: View, unit: usize, op: OpId) -> Option<()> {
        let body = view.body();
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let ends: Vec<OpId> = blocks.map(|block| body.last_op(block)).collect::<Option<_>>()?;
        let exits = ends.into_iter().filter(|&end| body.edges(end).is_empty() && !body.has(end, Traits::RETURNS));
        for sender in [op].into_iter().chain(exits) {
            for transfer in transfers(view, op, sender)? {
                let receivers = match transfer.region() {
                    Some(index) => body.args(body.entry(body.regions(op)[index])?).to_vec(),
                    None => body.results(op).collect(),
                };
                let passed = transfer.values(body, op, sender);
                // Those that get no operand, such as an induction variable, stay.
                let given = transfer.first_input..transfer.first_input + passed.len();
                let others = receivers.into_iter().enumerate().filter(|(index, _)| !given.contains(index));
                self.fix_all(unit, others.map(|(_, value)| value));
                let ways = Vec::from_iter(passed.into_iter().map(|(index, value)| (index, self.node(unit, value))));
                self.pass(body, unit, sender, ways);
            }
        }
        // A loop that is known to make one trip or none may leave out a way, but its lists must still agree.
        if let (true, &[region]) = (body.has(op, Traits::LOOP), body.regions(op)) {
            let arguments = body.args(body.entry(region)?);
            for (result, &argument) in body.results(op).rev().zip(arguments.iter().rev()) {
                self.join(self.node(unit, result), self.node(unit, argument));
            }
            let own = &arguments[..arguments.len().saturating_sub(body.results(op).len())];
            self.fix_all(unit, own.iter().copied());
        }
        self.fix_results_unless_variadic(body, unit, op);
        Some(())
    }
}
