//! Structures a `spirv.func`: drops its merge instructions, keeps what they asked for, and writes new ones.

use rustc_hash::FxHashMap;
use spirula::{
    Attr, BlockId, Body, ErrorKind, NewOp, OpId, OpKind, Point, Result, Rewriter, Traits, Type, Value, View,
};
use spirula_spirv::cfg::MAX_NESTING;
use spirula_spirv::{
    LoopControl, SelectionControl, StorageClass, build, cfg, check_structure, constant, flatten_regions, flattened,
    keys, must_feed_access, ops, types,
};

use crate::plan::{Hints, NodeId, Style};
use crate::reroute::{Region, Vocabulary, separate_switch_edges, terminator};

pub(crate) fn structure_function(rw: &mut Rewriter) -> Result<()> {
    let is_spirv = rw.owner().is_some_and(|(outer, function)| outer.kind(function) == ops::FUNC);
    if !is_spirv || check_structure(&flattened(rw)).is_ok() {
        return Ok(());
    }
    flatten_regions(rw);
    let root = rw.root();
    let declared = take_merges(rw);
    rw.erase_unreachable_blocks();
    hoist_variables(rw);
    separate_switch_edges::<Spirv>(rw, root);
    let names = block_names(rw);

    let mut region = Region::read(rw, root, |block, nodes| {
        let merge = declared.get(&block);
        Hints {
            multiway: rw.kind(terminator(rw, block)) == ops::SWITCH,
            convergent: rw.ops(block).any(|op| is_convergent(rw, op)),
            keeps_merge: merge.is_some_and(|merge| merge.has_selection_control),
            loop_merge: merge.and_then(|merge| nodes.get(&merge.loop_merge?).copied()),
        }
    });
    let order = region.structure::<Spirv>(rw);
    write_merges(rw, &region, &order, &declared);
    order_cases(rw, &region, &order);
    restore_block_names(rw, names);
    check_nesting(rw)
}

fn check_nesting(function: &Rewriter) -> Result<()> {
    if function.block_bound() <= MAX_NESTING {
        return Ok(());
    }
    let depths = cfg::Constructs::new(function).depths();
    let Some(block) = function.blocks(function.root()).find(|block| depths[block.index()] > MAX_NESTING) else {
        return Ok(());
    };
    let why = format_args!("would lie deeper than SPIR-V's limit of {MAX_NESTING} nested constructs");
    Err(function.error(terminator(function, block), why).classify(ErrorKind::Limit))
}

fn is_convergent(body: &Body, op: OpId) -> bool {
    !body.has(op, Traits::TERMINATOR) && body.effects(op).contains(Traits::CONVERGENT)
}

/// A merge instruction of the input.
struct Declared {
    attrs: Attr,
    loop_merge: Option<BlockId>,
    has_selection_control: bool,
}

fn take_merges(body: &mut Body) -> FxHashMap<BlockId, Declared> {
    let merges: Vec<OpId> = body.walk().filter(|&op| body.has(op, Traits::LABELS)).collect();
    let mut declared = FxHashMap::default();
    for op in merges {
        let control = body.attr(op, "selection_control").and_then(|control| SelectionControl::of(body.cx(), control));
        let merge = Declared {
            attrs: body.attrs(op),
            loop_merge: (body.kind(op) == ops::LOOP_MERGE).then(|| body.target(body.edges(op)[0])),
            has_selection_control: control.is_some_and(|control| control != SelectionControl::None),
        };
        declared.extend(body.parent_block(op).map(|block| (block, merge)));
        body.erase(op);
    }
    declared
}

/// A variable can neither pass a phi nor be repeated, so it must dominate everything.
fn hoist_variables(body: &mut Body) {
    let Some(entry) = body.entry(body.root()) else { return };
    let is_late = |&op: &OpId| body.kind(op) == ops::VARIABLE && body.parent_block(op) != Some(entry);
    for variable in body.walk().filter(is_late).collect::<Vec<_>>() {
        if let Some(&initial) = body.operands(variable).first() {
            let store = NewOp::new(ops::STORE).operands(&[body.result(variable, 0), initial]);
            body.create(Point::After(variable), store.loc(body.loc(variable)));
            body.set_operands(variable, &[]);
        }
        body.move_op(variable, Point::Before(terminator(body, entry)));
    }
}

fn write_merges(rw: &mut Rewriter, region: &Region, order: &[NodeId], declared: &FxHashMap<BlockId, Declared>) {
    let cx = rw.cx();
    for &id in order {
        let node = &region.graph.nodes[id];
        let Some(merge) = node.merge else { continue };
        let inherited = |from: NodeId, is_loop: bool| {
            declared.get(&region.blocks[from]).filter(|old| old.loop_merge.is_some() == is_loop).map(|old| old.attrs)
        };
        let new = match node.latch {
            Some(latch) => {
                let plain = || Attr::EMPTY_DICT.with(cx, "loop_control", LoopControl::None.attr(cx));
                let attrs = node.goals.iter().find_map(|&entry| inherited(entry, true)).unwrap_or_else(plain);
                NewOp::new(ops::LOOP_MERGE).attrs(attrs).edge(region.blocks[merge], &[]).edge(region.blocks[latch], &[])
            }
            None => {
                let plain = || Attr::EMPTY_DICT.with(cx, "selection_control", SelectionControl::None.attr(cx));
                let attrs = inherited(id, false).unwrap_or_else(plain);
                NewOp::new(ops::SELECTION_MERGE).attrs(attrs).edge(region.blocks[merge], &[])
            }
        };
        let branch = terminator(rw, region.blocks[id]);
        rw.before(branch).build(new);
    }
}

/// Lists each case just before the one that it falls through to.
fn order_cases(body: &mut Body, region: &Region, order: &[NodeId]) {
    // For each case that is part of a chain: the chain's last case, and how many steps away that is.
    let mut chains = FxHashMap::<BlockId, (NodeId, usize)>::default();
    for &case in order.iter().rev() {
        if let Some(next) = region.graph.nodes[case].falls_to {
            let (last, steps) = *chains.entry(region.blocks[next]).or_insert((next, 0));
            chains.insert(region.blocks[case], (last, steps + 1));
        }
    }
    let cx = &body.cx().clone();
    for &node in order.iter().filter(|&&node| region.graph.nodes[node].hints.multiway) {
        let switch = terminator(body, region.blocks[node]);
        let edges = body.edges(switch)[1..].to_vec();
        let Some((literals, ty)) = body.attr(switch, "literals").and_then(|attr| Some((attr, attr.ty(cx)?))) else {
            continue;
        };
        let mut cases: Vec<(BlockId, Vec<Value>, Option<Attr>)> = (edges.iter().enumerate())
            .map(|(i, &edge)| {
                (body.target(edge), body.edge_args(edge).to_vec(), constant::element(cx, literals, ty, i))
            })
            .collect();
        cases.sort_by_key(|(target, ..)| chains.get(target).map(|&(last, steps)| (last, std::cmp::Reverse(steps))));
        for (&edge, (target, arguments, _)) in edges.iter().zip(&cases) {
            body.set_target(edge, *target);
            body.set_edge_args(edge, arguments);
        }
        let literals: Vec<Attr> = cases.iter().filter_map(|case| case.2).collect();
        body.set_attr(switch, "literals", constant::composite(cx, ty, &literals));
    }
}

/// A block's name, and those of its arguments.
type BlockNames = (BlockId, Attr, FxHashMap<Value, Attr>);

fn block_names(body: &Body) -> Vec<BlockNames> {
    let names = |block: BlockId| {
        let (&name, arguments) =
            body.attr(terminator(body, block), keys::BLOCK_NAMES)?.as_array(body.cx())?.split_first()?;
        Some((block, name, body.args(block).iter().copied().zip(arguments.iter().copied()).collect()))
    };
    body.blocks(body.root()).filter_map(names).collect()
}

fn restore_block_names(rw: &mut Rewriter, names: Vec<BlockNames>) {
    for (block, name, arguments) in names {
        let arguments = rw.args(block).iter().map(|argument| arguments.get(argument).copied().unwrap_or(Attr::UNIT));
        let names = rw.cx().array_attr(&std::iter::once(name).chain(arguments).collect::<Vec<_>>());
        let branch = terminator(rw, block);
        rw.set_attr(branch, keys::BLOCK_NAMES, names);
    }
}

struct Spirv;

impl Vocabulary for Spirv {
    const STYLE: Style = Style::Jumps;
    const SWITCH: OpKind = ops::SWITCH;

    fn constant(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
        build::int(rw, ty, value)
    }

    fn undefined(rw: &mut Rewriter, ty: Type) -> Value {
        // A variable pointer may be null, but not undefined.
        match types::storage_class(rw.cx(), ty) {
            Some(StorageClass::StorageBuffer | StorageClass::Workgroup) => build::null(rw, ty),
            _ => build::undef(rw, ty),
        }
    }

    fn equal(rw: &mut Rewriter, a: Value, b: Value) -> Value {
        rw.emit(ops::I_EQUAL, &[a, b], Type::I1)
    }

    fn or(rw: &mut Rewriter, a: Value, b: Value) -> Value {
        rw.emit(ops::LOGICAL_OR, &[a, b], Type::I1)
    }

    fn select(rw: &mut Rewriter, condition: Value, a: Value, b: Value) -> Value {
        rw.emit(ops::SELECT, &[condition, a, b], rw.ty(a))
    }

    fn unreachable() -> NewOp {
        NewOp::new(ops::UNREACHABLE)
    }

    fn jump() -> NewOp {
        NewOp::new(ops::BRANCH)
    }

    fn fork(condition: Value) -> NewOp {
        NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[condition])
    }

    fn switch(body: &Body, selector: Value, literals: &[i64]) -> NewOp {
        let cx = body.cx();
        let elements: Vec<Attr> = literals.iter().map(|&literal| cx.int_attr(Type::I32, literal)).collect();
        let vector = constant::composite(cx, cx.vector_type(&[literals.len() as i64], Type::I32), &elements);
        NewOp::new(ops::SWITCH).operands(&[selector]).attr("literals", vector)
    }

    fn repeats(body: &Body, op: OpId) -> bool {
        let cx = body.cx();
        let loads_descriptor = body.kind(op) == ops::LOAD
            && types::storage_class(cx, body.ty(body.operand(op, 0))) == Some(StorageClass::UniformConstant);
        let is_opaque = |ty: Type| match types::storage_class(cx, ty) {
            Some(class) => class != StorageClass::PhysicalStorageBuffer,
            None => cfg::is_handle(cx, ty),
        };
        let is_pure = body.effects(op) & (Traits::NO_EFFECT | Traits::CONVERGENT) == Traits::NO_EFFECT;
        // What is copied or decorated on its way from a descriptor is opaque too, whatever its type.
        let forwards = |op| matches!(body.kind(op), ops::COPY_OBJECT | ops::MLIR_DECORATE);
        let forwards_descriptor = forwards(op)
            && body
                .defining_op(body.operand(op, 0))
                .is_some_and(|source| !forwards(source) && Self::repeats(body, source));
        let makes_opaque = is_pure && body.results(op).any(|result| is_opaque(body.ty(result)));
        loads_descriptor || forwards_descriptor || makes_opaque || must_feed_access(View::new(body), op)
    }
}
