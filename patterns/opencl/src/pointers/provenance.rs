//! Points-to analysis: finds the roots that each pointer may point into, after Andersen, "Program Analysis and Specialization for the C
//! Programming Language" (1994). Integers carry roots too, since a copy or a cast may hide a pointer in one.
//! O(uses × roots that reach them).

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirula::{Body, OpId, Type, Use, Value};
use spirula_spirv::ops;

use super::offsets::Offsets;
use super::roots::Roots;
use super::{is_atomic, is_cast, is_chain, is_pointer};
use crate::build::{class_of, int_of};
use crate::sizes::Sizes;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Root(usize),
    Null,
    /// A number, or bytes from a buffer.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    /// What is stored in one word of a root.
    Word(usize, i64),
    /// What is stored in a root at an offset that varies.
    Scattered(usize),
    /// All that a root holds.
    Contents(usize),
}

pub(super) struct Provenance {
    origins: FxHashMap<Node, SmallVec<[Origin; 2]>>,
}

impl Provenance {
    pub(super) fn new(body: &Body, sizes: &Sizes, roots: &Roots, offsets: &Offsets) -> Self {
        let mut solver = Solver {
            body,
            sizes,
            roots,
            offsets,
            origins: FxHashMap::default(),
            known: FxHashSet::default(),
            flows: FxHashMap::default(),
            pending: Vec::new(),
        };
        for (index, root) in roots.all.iter().enumerate() {
            let addresses = root.data.iter().flat_map(|data| &data.addresses);
            let held = addresses.map(|(_, address)| Origin::Root(roots.named(address.variable)));
            held.for_each(|origin| solver.add(Node::Scattered(index), origin));
        }
        for op in body.walk() {
            match roots.at(op) {
                Some(root) => solver.add(Node::Value(body.result(op, 0)), Origin::Root(root)),
                None if may_be_null(body, op) => solver.add(Node::Value(body.result(op, 0)), Origin::Null),
                None => {}
            }
        }
        solver.solve();
        // A pointer that has no origin by now was read from a buffer or made from a number.
        let is_source = |&op: &OpId| match body.kind(op) {
            ops::UNDEF => false,
            ops::LOAD => true,
            _ => !body.operands(op).iter().any(|&operand| is_pointer(body, operand)),
        };
        for pointer in
            body.walk().filter(is_source).flat_map(|op| body.results(op)).filter(|&value| is_pointer(body, value))
        {
            if !solver.origins.contains_key(&Node::Value(pointer)) {
                solver.add(Node::Value(pointer), Origin::Unknown);
            }
        }
        solver.solve();
        Provenance { origins: solver.origins }
    }

    pub(super) fn origins(&self, value: Value) -> &[Origin] {
        self.origins.get(&Node::Value(value)).map_or(&[], |origins| origins)
    }

    pub(super) fn roots(&self, value: Value) -> impl Iterator<Item = usize> + Clone {
        self.origins(value).iter().filter_map(|origin| if let Origin::Root(root) = origin { Some(*root) } else { None })
    }

    /// The roots whose addresses must differ from those of all others, and from null. The rest may all start at 0.
    pub(super) fn compared_roots(&self, body: &Body, count: usize) -> Vec<bool> {
        let mut compared = vec![false; count];
        for (node, origins) in &self.origins {
            let is_seen = match *node {
                Node::Value(value) if is_pointer(body, value) => {
                    origins.len() > 1 || body.uses(value).any(|at| self.shows_address(body, value, at))
                }
                _ => true,
            };
            for origin in origins.iter().filter(|_| is_seen) {
                if let Origin::Root(root) = *origin {
                    compared[root] = true;
                }
            }
        }
        compared
    }

    /// Whether a use compares a pointer with one that may have other origins.
    fn shows_address(&self, body: &Body, pointer: Value, at: Use) -> bool {
        let op = body.user(at);
        matches!(body.kind(op), ops::PTR_EQUAL | ops::PTR_NOT_EQUAL | ops::PTR_DIFF)
            && body.operands(op).iter().any(|&other| self.origins(other) != self.origins(pointer))
    }
}

fn may_be_null(body: &Body, op: OpId) -> bool {
    match body.kind(op) {
        ops::CONSTANT => {
            may_hold_address(body, body.result(op, 0))
                && body.ty(body.result(op, 0)).element(body.cx()).bit_width(body.cx()).is_none()
        }
        ops::GENERIC_CAST_TO_PTR_EXPLICIT => true,
        ops::CONVERT_U_TO_PTR => int_of(body, body.operand(op, 0)) == Some(0),
        _ => false,
    }
}

fn may_hold_address(body: &Body, value: Value) -> bool {
    let scalar = body.ty(value).element(body.cx());
    scalar != Type::I1 && scalar.float_kind(body.cx()).is_none()
}

struct Solver<'a> {
    body: &'a Body,
    sizes: &'a Sizes<'a>,
    roots: &'a Roots,
    offsets: &'a Offsets,
    origins: FxHashMap<Node, SmallVec<[Origin; 2]>>,
    known: FxHashSet<(Node, Origin)>,
    /// The flows into and out of memory that have been found so far.
    flows: FxHashMap<Node, Vec<Node>>,
    pending: Vec<(Node, Origin)>,
}

impl Solver<'_> {
    fn add(&mut self, node: Node, origin: Origin) {
        let is_possible = match (node, origin) {
            (Node::Value(value), Origin::Root(root)) => class_of(self.body, value)
                .map_or_else(|| may_hold_address(self.body, value), |space| self.roots.all[root].is_in(space)),
            (Node::Value(value), _) => may_hold_address(self.body, value),
            _ => true,
        };
        if is_possible && self.known.insert((node, origin)) {
            self.origins.entry(node).or_default().push(origin);
            self.pending.push((node, origin));
        }
    }

    /// Lets all the origins of `from`, now and later, flow to `to`.
    fn connect(&mut self, from: Node, to: Node) {
        self.flows.entry(from).or_default().push(to);
        for origin in self.origins.get(&from).cloned().unwrap_or_default() {
            self.add(to, origin);
        }
    }

    fn solve(&mut self) {
        while let Some((node, origin)) = self.pending.pop() {
            for index in 0..self.flows.get(&node).map_or(0, Vec::len) {
                self.add(self.flows[&node][index], origin);
            }
            match node {
                Node::Value(value) => self.body.uses(value).for_each(|at| self.follow(value, at, origin)),
                Node::Word(root, _) | Node::Scattered(root) => self.add(Node::Contents(root), origin),
                Node::Contents(_) => {}
            }
        }
    }

    /// Passes a new origin of `value` on through one of its uses.
    fn follow(&mut self, value: Value, at: Use, origin: Origin) {
        let body = self.body;
        let op = self.body.user(at);
        if let Some(argument) = body.receiving_arg(at) {
            return self.add(Node::Value(argument), origin);
        }
        match (body.kind(op), body.as_operand(at), origin) {
            (ops::LOAD, _, Origin::Root(root)) => self.load(value, root, body.result(op, 0)),
            (ops::STORE, Some(0), Origin::Root(root)) => self.store(value, root, body.operand(op, 1)),
            (ops::LOAD | ops::STORE | ops::PTR_DIFF, ..) => {}
            (kind, index, _) if is_atomic(kind) || is_chain(kind) && index != Some(0) => {}
            // Zeros that were moved as data are a null pointer only as long as nothing is computed from them.
            (_, _, Origin::Null)
                if !is_pointer(body, value) && body.ty(value).bit_width(body.cx()).is_some() && !moves(body, op) => {}
            _ => body.results(op).for_each(|result| self.add(Node::Value(result), origin)),
        }
    }

    /// The words that an access covers, if its offset is constant.
    fn words(&self, pointer: Value, value: Value) -> Option<std::ops::RangeInclusive<i64>> {
        let start = self.offsets.in_root(pointer)?.1.as_constant()?;
        let last = start.checked_add(self.sizes.size(self.body.ty(value))? as i64 - 1)?;
        Some(start >> 2..=last >> 2)
    }

    fn load(&mut self, pointer: Value, root: usize, result: Value) {
        if self.roots.all[root].is_external() || !may_hold_address(self.body, result) {
            return;
        }
        if self.roots.all[root].data.is_some() {
            self.add(Node::Value(result), Origin::Null);
        }
        match self.words(pointer, result) {
            Some(words) => {
                let sources = words.map(|word| Node::Word(root, word)).chain([Node::Scattered(root)]);
                sources.for_each(|source| self.connect(source, Node::Value(result)));
            }
            None => self.connect(Node::Contents(root), Node::Value(result)),
        }
    }

    fn store(&mut self, pointer: Value, root: usize, value: Value) {
        if self.roots.all[root].is_external() || !may_hold_address(self.body, value) {
            return;
        }
        let cells = match self.words(pointer, value) {
            Some(words) => words.map(|word| Node::Word(root, word)).collect(),
            None => vec![Node::Scattered(root)],
        };
        for cell in cells {
            self.connect(Node::Value(value), cell);
            if int_of(self.body, value) == Some(0) {
                self.add(cell, Origin::Null);
            }
        }
    }
}

/// Whether an op passes on the bits of an operand without computing with them.
fn moves(body: &Body, op: OpId) -> bool {
    is_cast(body, op)
        || matches!(body.kind(op), ops::SELECT | ops::COPY_OBJECT | ops::COMPOSITE_CONSTRUCT | ops::COMPOSITE_INSERT)
}
