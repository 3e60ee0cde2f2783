//! Finds the code that feeds an `Invariant` output, and marks it for the length of an optimizing pass.
//!
//! Two shaders that compute such an output alike must get the same bits, whatever else they do. Any rewrite might
//! happen in one and not in the other, so a marked op is not rewritten, folded, unrolled or made unconditional.
//!
//! The marked code is the backward slice of the outputs, after Weiser, "Program Slicing" (1984). It follows operands,
//! block arguments, memory, calls and control dependence. It does not tell the members of a variable apart, nor the
//! calls of a function; marking too much only costs some optimization.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::analysis::Graph;
use spirula::{Attr, BlockId, Body, Name, OpId, Rewriter, Traits, Value};

use crate::analysis::{any_member, is_debug_info};
use crate::grammar::{self, Class};
use crate::{Decoration, PointerType, StorageClass, keys, ops, types};

/// Puts [`keys::FEEDS_INVARIANT`] on the slice, and on every function of a module that has an `Invariant` output.
pub(crate) fn mark(module: &mut Rewriter) {
    let outputs = module.walk().filter(|&op| is_invariant_output(module, op));
    let outputs: Vec<Name> = outputs.filter_map(|op| module.symbol_name(op)).collect();
    if outputs.is_empty() {
        return;
    }
    for (function, op) in Slice::of(module, outputs) {
        if let Some(body) = module.inner_mut(function).filter(|body| !only_moves_data(body, op)) {
            body.set_attr(op, keys::FEEDS_INVARIANT, Attr::UNIT);
        }
    }
    for function in module.isolated_ops() {
        module.set_attr(function, keys::FEEDS_INVARIANT, Attr::UNIT);
    }
}

pub(crate) fn unmark(module: &mut Rewriter) {
    for function in module.isolated_ops() {
        if module.attr(function, keys::FEEDS_INVARIANT).is_none() {
            continue;
        }
        module.set_attr(function, keys::FEEDS_INVARIANT, None);
        let Some(body) = module.inner_mut(function) else { continue };
        for op in body.walk().collect::<Vec<_>>() {
            body.set_attr(op, keys::FEEDS_INVARIANT, None);
        }
    }
}

fn is_invariant_output(module: &Body, op: OpId) -> bool {
    let cx = module.cx();
    if module.kind(op) != ops::GLOBAL_VARIABLE {
        return false;
    }
    let ty = module.type_attr(op, keys::TYPE);
    let Some(pointer) = ty.and_then(|ty| PointerType::of(cx, ty)) else { return false };
    let is_invariant = |decorations| Decoration::Invariant.is_in(cx, decorations);
    pointer.storage_class() == StorageClass::Output
        && (is_invariant(module.attrs(op)) || any_member(cx, pointer.pointee(), is_invariant))
}

/// Constants, addresses and the ops on composites compute nothing, so passes remain free to tidy them.
fn only_moves_data(body: &Body, op: OpId) -> bool {
    body.operands(op).is_empty()
        || body.results(op).any(|result| is_pointer(body, result))
        || grammar::instruction(body.kind(op)).is_some_and(|row| row.class == Class::Composite)
}

fn is_pointer(body: &Body, value: Value) -> bool {
    types::storage_class(body.cx(), body.ty(value)).is_some()
}

/// Something of a function that an output depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    /// That the function is called, and with what.
    Call,
    /// Whether and how often the block runs.
    Block(BlockId),
    Op(OpId),
    Value(Value),
    /// All that is written through this pointer, or through one that derives from it.
    Memory(Value),
}

#[derive(Default)]
struct Slice {
    /// By symbol, the ops that call it or take its address, each with its function.
    references: FxHashMap<Name, Vec<(OpId, OpId)>>,
    /// By function and block, the branches that decide whether the block runs.
    controllers: FxHashMap<OpId, FxHashMap<BlockId, Vec<OpId>>>,
    seen: FxHashSet<(OpId, Need)>,
    pending: Vec<(OpId, Need)>,
}

impl Slice {
    /// The ops that the variables depend on, each with its function.
    fn of(module: &Body, variables: Vec<Name>) -> Vec<(OpId, OpId)> {
        let mut slice = Self::default();
        for function in module.isolated_ops() {
            let Some(body) = module.inner(function) else { continue };
            for op in body.walk() {
                if let Some(name) = referenced_symbol(body, op) {
                    slice.references.entry(name).or_default().push((function, op));
                }
            }
        }
        for variable in variables {
            slice.need_variable(module, variable);
        }
        let mut found = Vec::new();
        while let Some((function, need)) = slice.pending.pop() {
            let Some(body) = module.inner(function) else { continue };
            match need {
                Need::Call => slice.follow_calls(module, function, body),
                Need::Block(block) => slice.follow_control(function, body, block),
                Need::Value(value) => slice.follow_value(module, function, body, value),
                Need::Memory(pointer) => slice.follow_memory(module, function, body, pointer),
                Need::Op(op) => {
                    found.push((function, op));
                    slice.need(function, [Need::Call]);
                    slice.need(function, body.parent_block(op).map(Need::Block));
                    slice.need(function, body.parent_op(op).map(Need::Op));
                    slice.need(function, body.operands(op).iter().copied().map(Need::Value));
                }
            }
        }
        found
    }

    fn need(&mut self, function: OpId, needs: impl IntoIterator<Item = Need>) {
        for need in needs {
            if self.seen.insert((function, need)) {
                self.pending.push((function, need));
            }
        }
    }

    fn need_variable(&mut self, module: &Body, name: Name) {
        for (function, address_of) in self.references.remove(&name).unwrap_or_default() {
            let address = module.inner(function).map(|body| body.result(address_of, 0));
            self.need(function, address.map(Need::Memory));
        }
    }

    fn follow_calls(&mut self, module: &Body, function: OpId, body: &Body) {
        let calls = module.symbol_name(function).and_then(|name| self.references.remove(&name));
        for (caller, call) in calls.unwrap_or_default() {
            self.need(caller, [Need::Op(call)]);
        }
        // Control dependence is worked out only for flat blocks, so all control flow inside regions counts.
        let is_nested_terminator = |&op: &OpId| body.has(op, Traits::TERMINATOR) && body.parent_op(op).is_some();
        self.need(function, body.walk().filter(is_nested_terminator).map(Need::Op));
    }

    fn follow_control(&mut self, function: OpId, body: &Body, block: BlockId) {
        let controllers = self.controllers.entry(function).or_insert_with(|| control_dependence(body));
        let branches = controllers.remove(&block).unwrap_or_default();
        self.need(function, branches.into_iter().map(Need::Op));
    }

    fn follow_value(&mut self, module: &Body, function: OpId, body: &Body, value: Value) {
        if is_pointer(body, value) {
            self.need(function, [Need::Memory(value)]);
        }
        if let Some((block, index)) = body.as_arg(value) {
            for edge in body.incoming(block) {
                self.need(function, [Need::Op(body.edge_op(edge)), Need::Value(body.edge_args(edge)[index])]);
            }
        }
        let Some(op) = body.defining_op(value) else { return };
        self.need(function, [Need::Op(op)]);
        if let Some((callee, code)) = callee(module, body, op) {
            self.need(callee, code.walk().filter(|&op| code.kind(op) == ops::RETURN_VALUE).map(Need::Op));
        } else if let Some(variable) = referenced_symbol(body, op) {
            self.need_variable(module, variable);
        }
    }

    fn follow_memory(&mut self, module: &Body, function: OpId, body: &Body, pointer: Value) {
        for at in body.uses(pointer) {
            let user = body.user(at);
            if let Some((edge, index)) = body.as_edge_arg(at) {
                self.need(function, [Need::Memory(body.args(body.target(edge))[index])]);
            } else if let Some((callee, code)) = callee(module, body, user) {
                let parameters = code.entry(code.root()).map_or(&[][..], |entry| code.args(entry));
                let parameter = body.as_operand(at).and_then(|index| parameters.get(index));
                self.need(callee, parameter.copied().map(Need::Memory));
            } else if body.kind(user) != ops::LOAD
                && body.effects(user).contains(Traits::WRITES)
                && !is_debug_info(body, user)
            {
                self.need(function, [Need::Op(user)]);
            }
            self.need(function, body.results(user).filter(|&result| is_pointer(body, result)).map(Need::Memory));
        }
    }
}

/// The variable whose address the op takes, or the function that it calls.
fn referenced_symbol(body: &Body, op: OpId) -> Option<Name> {
    let key = match body.kind(op) {
        ops::ADDRESS_OF => keys::VARIABLE,
        ops::FUNCTION_CALL => keys::CALLEE,
        _ => return None,
    };
    body.symbol_attr(op, key)
}

fn callee<'a>(module: &'a Body, body: &Body, op: OpId) -> Option<(OpId, &'a Body)> {
    let function = module.symbol(referenced_symbol(body, op)?)?;
    Some((function, module.inner(function)?))
}

/// For each block, the branches that it is control dependent on, after Ferrante, Ottenstein and Warren, "The Program
/// Dependence Graph and Its Use in Optimization" (1987): a branch controls the blocks from each of its targets up the
/// post-dominator tree to its own immediate post-dominator.
fn control_dependence(body: &Body) -> FxHashMap<BlockId, Vec<OpId>> {
    // The graph is reversed. Its node 0 stands for leaving the function.
    let node = |block: BlockId| block.index() as u32 + 1;
    let blocks: FxHashMap<u32, BlockId> = body.blocks(body.root()).map(|block| (node(block), block)).collect();
    let mut edges = Vec::new();
    for block in body.blocks(body.root()) {
        edges.extend(body.successors(block).map(|next| (node(next), node(block))));
        if body.successors(block).next().is_none() {
            edges.push((0, node(block)));
        }
    }
    let parents = Graph::new(body.block_bound() + 1, &edges).immediate_dominators();
    let post_dominator = |block: &BlockId| blocks.get(&parents[node(*block) as usize]?).copied();
    let mut controllers: FxHashMap<BlockId, Vec<OpId>> = FxHashMap::default();
    for block in body.blocks(body.root()) {
        let join = post_dominator(&block);
        for target in body.successors(block) {
            for controlled in std::iter::successors(Some(target), post_dominator).take_while(|&at| Some(at) != join) {
                controllers.entry(controlled).or_default().extend(body.last_op(block));
            }
        }
    }
    controllers
}
