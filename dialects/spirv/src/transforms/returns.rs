//! Leaves a structured function one return, outside every construct, so that a branch can take its place.
//!
//! The body is wrapped in a construct that runs once, and each return breaks from it. A loop can only be left through
//! its merge block, so a return inside one goes there first, with a flag that says to keep going. Each such loop gets a new
//! merge block, its *landing*, which tests the flag and then either breaks again or goes on to the old merge block.

use smallvec::SmallVec;
use spirula::{Attr, BlockId, Body, Loc, NewOp, OpId, Point, Rewriter, Type, Value};

use crate::analysis::{can_merge, debug};
use crate::cfg::{self, Constructs, MAX_NESTING};
use crate::{Capability, LoopControl, build, ops};

/// Turns the returns inside a function's constructs into breaks, so that it returns from none of them.
///
/// Gives false if that cannot be done. The function then means what it did.
pub fn return_once(rw: &mut Rewriter) -> bool {
    let constructs = Constructs::new(rw);
    if returns(rw, &constructs).iter().all(|&(block, _)| constructs.around(block).is_none()) {
        return true;
    }
    crate::flatten_regions(rw);
    if crate::check_structure(rw).is_err() {
        return !crate::declares(rw.view(), &[Capability::Shader]);
    }
    cfg::remove_unreachable_blocks(rw);
    let constructs = Constructs::new(rw);
    if constructs.depths().into_iter().any(|depth| depth >= MAX_NESTING) {
        return false;
    }
    let returns = returns(rw, &constructs);
    let nests = nests(rw, &constructs);
    let result = returns.first().and_then(|&(_, op)| Some(rw.ty(*rw.operands(op).first()?)));
    if result.is_some_and(|ty| !can_merge(rw.view(), ty)) {
        return false;
    }
    let loops = loops_to_leave(&constructs, &nests, &returns);
    let Some(landings) = prepare_landings(rw, &constructs, &loops) else { return false };

    let mut leaving = returns.iter().map(|&(block, _)| block).chain(loops.iter().copied());
    let from_switch = leaving.any(|block| nests[block.index()] == Nest::Switch);
    let exit = wrap(rw, result, from_switch);
    let way_out = |block: BlockId| match nests[block.index()] {
        Nest::Loop(header) => landings[header.index()],
        Nest::Switch | Nest::None => None,
    };
    let flagged = |&header: &BlockId| landings[header.index()].map(|to| (header, to, add_flag(rw, to, result)));
    for (header, landing, (flag, value)) in loops.iter().filter_map(flagged).collect::<Vec<_>>() {
        let Some(old) = rw.terminator(landing) else { continue };
        let onward = rw.edges(old)[0];
        let (out, args) = leave(rw, way_out(header), exit, value);
        let test = NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[flag]).edge(out, &args);
        let test = test.edge(rw.target(onward), rw.edge_args(onward));
        rw.before(old).build(test);
        rw.erase(old);
    }
    for (block, op) in returns {
        let value = rw.operands(op).first().copied();
        let (out, args) = leave(rw, way_out(block), exit, value);
        rw.before(op).build(NewOp::new(ops::BRANCH).edge(out, &args));
        rw.erase(op);
    }
    true
}

fn returns(body: &Body, constructs: &Constructs) -> Vec<(BlockId, OpId)> {
    let ends = constructs.order().iter().filter_map(|&block| Some((block, body.terminator(block)?)));
    ends.filter(|&(_, op)| matches!(body.kind(op), ops::RETURN | ops::RETURN_VALUE)).collect()
}

/// What a block must break from to leave the function.
#[derive(Clone, Copy, PartialEq)]
enum Nest {
    None,
    /// A switch, and no loop.
    Switch,
    /// The innermost loop.
    Loop(BlockId),
}

fn nests(body: &Body, constructs: &Constructs) -> Vec<Nest> {
    let mut nests = vec![Nest::None; body.block_bound()];
    for &block in constructs.order() {
        let Some(header) = constructs.around(block) else { continue };
        let is_switch = body.terminator(header).is_some_and(|op| body.kind(op) == ops::SWITCH);
        nests[block.index()] = match nests[header.index()] {
            _ if cfg::continue_target(body, header).is_some() => Nest::Loop(header),
            Nest::None if is_switch => Nest::Switch,
            outer => outer,
        };
    }
    nests
}

/// The headers of the loops that hold a return, the inner ones first.
fn loops_to_leave(constructs: &Constructs, nests: &[Nest], returns: &[(BlockId, OpId)]) -> Vec<BlockId> {
    let mut is_left = vec![false; nests.len()];
    for &(mut block, _) in returns {
        while let Nest::Loop(header) = nests[block.index()]
            && !std::mem::replace(&mut is_left[header.index()], true)
        {
            block = header;
        }
    }
    constructs.order().iter().rev().copied().filter(|block| is_left[block.index()]).collect()
}

/// Gives each loop a merge block that only hands the loop's values on. The result is indexed by header.
fn prepare_landings(rw: &mut Rewriter, constructs: &Constructs, loops: &[BlockId]) -> Option<Vec<Option<BlockId>>> {
    let mut landings = vec![None; rw.block_bound() + loops.len()];
    for &header in loops {
        let label = rw.edges(cfg::merge_op(rw, header)?)[0];
        let merge = rw.target(label);
        let landing = rw.new_block();
        let root = rw.root();
        rw.move_block(landing, root, Some(merge));
        let comes_before = |op| rw.parent_block(op).and_then(|from| constructs.place(from)) < constructs.place(merge);
        let breaks: Vec<_> = rw.incoming(merge).filter(|&edge| comes_before(rw.edge_op(edge))).collect();
        breaks.into_iter().chain([label]).for_each(|edge| rw.set_target(edge, landing));
        let params: Vec<_> = rw.args(merge).iter().map(|&arg| (rw.ty(arg), rw.value_loc(arg))).collect();
        let args: Vec<Value> = params.into_iter().map(|(ty, loc)| rw.add_arg(landing, ty, loc)).collect();
        rw.create(Point::End(landing), NewOp::new(ops::BRANCH).edge(merge, &args));
        landings[header.index()] = Some(landing);
    }
    let constructs = Constructs::new(rw);
    for &header in loops {
        let landing = landings[header.index()]?;
        let places = constructs.place(header)?..constructs.place(landing)?;
        let is_inside = |block| constructs.place(block).is_some_and(|place| places.contains(&place));
        let own = own_blocks(&constructs, &landings, header, landing);
        if !cfg::form_lcssa(rw, &own, landing, is_inside) {
            return None;
        }
    }
    Some(landings)
}

/// A loop's blocks, without those of the inner loops that have landings and so have handed their values on.
fn own_blocks(constructs: &Constructs, landings: &[Option<BlockId>], header: BlockId, end: BlockId) -> Vec<BlockId> {
    let mut own = Vec::new();
    let mut rest = constructs.between(header, end);
    while let Some(&block) = rest.first() {
        let inner = landings[block.index()].filter(|_| block != header);
        let skipped = inner.map_or(0, |landing| constructs.between(block, landing).len());
        if skipped == 0 {
            own.push(block);
        }
        rest = rest.get(skipped.max(1)..).unwrap_or_default();
    }
    own
}

/// Gives a landing two more arguments: whether the function is returning, and what.
fn add_flag(body: &mut Body, landing: BlockId, result: Option<Type>) -> (Value, Option<Value>) {
    let staying =
        [Some(build::constant_at_entry(body, Type::I1, Attr::FALSE)), result.map(|ty| build::undef_at_entry(body, ty))];
    for edge in body.incoming(landing).collect::<Vec<_>>() {
        staying.into_iter().flatten().for_each(|value| body.push_edge_arg(edge, value));
    }
    (body.add_arg(landing, Type::I1, Loc::UNKNOWN), result.map(|ty| body.add_arg(landing, ty, Loc::UNKNOWN)))
}

/// The edge that returns `value`: to the landing of the loop around, or else to the exit.
fn leave(
    body: &mut Body,
    landing: Option<BlockId>,
    exit: BlockId,
    value: Option<Value>,
) -> (BlockId, SmallVec<[Value; 4]>) {
    let Some(landing) = landing else { return (exit, value.into_iter().collect()) };
    let unused = body.args(landing).len() - 1 - usize::from(value.is_some());
    let types: Vec<Type> = body.args(landing)[..unused].iter().map(|&arg| body.ty(arg)).collect();
    let mut args: SmallVec<[Value; 4]> = types.into_iter().map(|ty| build::undef_at_entry(body, ty)).collect();
    args.push(build::constant_at_entry(body, Type::I1, Attr::TRUE));
    args.extend(value);
    (landing, args)
}

/// Puts the whole function in a switch, or in a loop if a switch inside must break from it. Gives the merge block,
/// which returns its argument.
fn wrap(body: &mut Body, result: Option<Type>, as_loop: bool) -> BlockId {
    let root = body.root();
    let exit = body.append_block(root, result.as_slice());
    let kind = if result.is_some() { ops::RETURN_VALUE } else { ops::RETURN };
    let end = NewOp::new(kind).operands(body.args(exit));
    body.create(Point::End(exit), end);
    let entry = body.entry(root).expect("a function with a return has a block");
    let first = body.ops(entry).find(|&op| !cfg::is_global(body, op)).expect("a block has a terminator");
    let code = body.split_block(first);
    let definition = body.ops(code).find(|&op| debug::instruction(body, op) == Some(debug::FUNCTION_DEFINITION));
    // This instruction must be in the entry block.
    if let Some(op) = definition {
        body.move_op(op, Point::End(entry));
    }
    if !as_loop {
        build::single_case_switch(body, entry, code, exit);
        return exit;
    }
    let (header, back) = (body.new_block(), body.new_block());
    body.move_block(header, root, Some(code));
    body.move_block(back, root, Some(exit));
    let merge = NewOp::new(ops::LOOP_MERGE).attr("loop_control", LoopControl::None.attr(body.cx()));
    body.create(Point::End(header), merge.edge(exit, &[]).edge(back, &[]));
    for (from, to) in [(entry, header), (header, code), (back, header)] {
        body.create(Point::End(from), NewOp::new(ops::BRANCH).edge(to, &[]));
    }
    exit
}
