//! `scf` as SPIR-V's structured regions, and `cf` as its branches. Values pass as block arguments throughout.

use rustc_hash::FxHashSet;
use spirula::convert::Converter;
use spirula::eval::Datum;
use spirula::interfaces::transfers;
use spirula::num::{Int, Sign};
use spirula::{
    BlockId, Edge, Match, NewOp, OpId, OpKind, Pattern, Point, Refusal, RegionId, Rewriter, Traits, Type, Use, Value,
    View,
};
use spirula_arith as arith;
use spirula_cf as cf;
use spirula_scf as scf;
use spirula_spirv::{LoopControl, SelectionControl, attrs, ops};

use crate::build::{Build, bind_args, integers, unwrap_region};
use crate::functions;

pub(crate) fn patterns() -> impl Iterator<Item = Pattern> {
    let unwrap = |rw: &mut Rewriter, op| unwrap_region(rw, op).map(drop).ok_or("it has several blocks".into());
    [
        Pattern::convert("for", scf::FOR, for_loop),
        Pattern::convert("while", scf::WHILE, while_loop),
        Pattern::new("parallel", scf::PARALLEL, parallel),
        Pattern::convert("if", scf::IF, if_else),
        Pattern::convert("index_switch", scf::INDEX_SWITCH, index_switch),
        Pattern::new("single_block", scf::EXECUTE_REGION, unwrap),
        Pattern::convert("execute_region", scf::EXECUTE_REGION, execute_region),
        Pattern::convert("br", cf::BR, |cv, op| cv.rebuild(op, ops::BRANCH).map(drop)),
        Pattern::convert("cond_br", cf::COND_BR, cond_br),
        Pattern::convert("switch", cf::SWITCH, switch),
        Pattern::convert("assert", cf::ASSERT, assert),
    ]
    .into_iter()
}

/// A `spirv.mlir.selection` or `spirv.mlir.loop` that takes the place of an op, and the blocks of its regions.
struct Construct {
    op: OpId,
    region: RegionId,
    entry: BlockId,
    /// The first block of each region of the op, if it has one.
    parts: Vec<Option<BlockId>>,
    merge: BlockId,
    /// The converted types of each result.
    results: Vec<Vec<Type>>,
}

struct Loop<'a> {
    header: BlockId,
    /// The block in which an iteration ends.
    last: BlockId,
    /// The header's arguments in the first iteration, and in each later one.
    initial: &'a [Value],
    next: &'a [Value],
    results: &'a [Value],
}

impl Construct {
    /// Moves the op's blocks into a new region. All types are checked first, so a refusal leaves the op unchanged.
    fn new(cv: &mut Converter, op: OpId) -> Result<Self, Refusal> {
        let cx = cv.cx();
        let types = cv.types();
        let regions = cv.regions(op).to_vec();
        let results = cv.results(op).map(|result| types.convert(cx, &[cv.ty(result)])).collect::<Result<_, _>>()?;
        let args = regions.iter().flat_map(|&region| cv.blocks(region)).flat_map(|block| cv.args(block));
        types.convert(cx, &cv.types_of(args.copied().chain(cv.inputs(op))))?;
        let region = cv.new_region();
        let entry = cv.append_block(region, &[]);
        let parts = regions.iter().map(|&old| cv.entry(old)).collect();
        regions.into_iter().for_each(|old| cv.move_blocks(old, region, None));
        Ok(Self { op, region, entry, parts, merge: cv.append_block(region, &[]), results })
    }

    fn part(&self, index: usize) -> BlockId {
        self.parts[index].expect("a loop's regions have a block")
    }

    fn add_block(&self, cv: &mut Converter, before: BlockId, args: &[Type]) -> BlockId {
        let block = cv.append_block(self.region, args);
        cv.move_block(block, self.region, Some(before));
        block
    }

    /// Ends a selection, each of whose parts yields its results.
    fn finish_selection(self, cv: &mut Converter) -> Match {
        cv.types().convert_region(cv, self.region)?;
        let loc = cv.loc(self.op);
        let merged: Vec<Value> = self.results.concat().into_iter().map(|ty| cv.add_arg(self.merge, ty, loc)).collect();
        let exits = cv.blocks(self.region).filter_map(|block| cv.last_op(block));
        for exit in exits.filter(|&exit| cv.kind(exit) == scf::YIELD).collect::<Vec<_>>() {
            let yielded = take_operands(cv, exit)?;
            jump(cv, self.merge, &yielded);
        }
        self.finish(cv, &merged, selection(cv))
    }

    /// Adds the branch into a loop and its back edge, and puts the loop in place of the op.
    fn finish_loop(self, cv: &mut Converter, parts: Loop) -> Match {
        jump(cv.at(Point::End(self.entry)), parts.header, parts.initial);
        let latch = self.add_block(cv, self.merge, &[]);
        jump(cv.at(Point::End(parts.last)), latch, &[]);
        jump(cv.at(Point::End(latch)), parts.header, parts.next);
        let new = NewOp::new(ops::LOOP).attr("loop_control", LoopControl::None.attr(cv.cx()));
        self.finish(cv, parts.results, new)
    }

    fn finish(self, cv: &mut Converter, results: &[Value], new: NewOp) -> Match {
        cv.at(Point::End(self.merge)).build(NewOp::new(ops::MERGE).operands(results));
        let new = cv.before(self.op).build(new.results(&self.results.concat()).region(self.region));
        let mut values = cv.results(new);
        let group = |types: &Vec<Type>| values.by_ref().take(types.len()).collect();
        let groups: Vec<Vec<Value>> = self.results.iter().map(group).collect();
        cv.substitute_groups(self.op, groups.iter().map(Vec::as_slice));
        Ok(())
    }
}

fn selection(rw: &Rewriter) -> NewOp {
    NewOp::new(ops::SELECTION).attr("selection_control", SelectionControl::None.attr(rw.cx()))
}

fn jump(rw: &mut Rewriter, target: BlockId, args: &[Value]) {
    rw.build(NewOp::new(ops::BRANCH).edge(target, args));
}

fn fork(rw: &mut Rewriter, condition: Value, yes: BlockId, no: BlockId) {
    rw.build(NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[condition]).edge(yes, &[]).edge(no, &[]));
}

/// Erases a terminator, moves the rewriter to its place, and gives its converted operands.
fn take_operands(cv: &mut Converter, exit: OpId) -> Result<Vec<Value>, Refusal> {
    let operands = cv.operands(exit).to_vec();
    let block = cv.parent_block(exit).ok_or("a terminator is in no block")?;
    let converted = cv.converted_all(&operands)?;
    cv.erase(exit);
    cv.at(Point::End(block));
    Ok(converted)
}

fn take_yield(cv: &mut Converter, block: BlockId) -> Result<Vec<Value>, Refusal> {
    take_operands(cv, cv.last_op(block).ok_or("a block has no terminator")?)
}

/// A block before `body` that takes over its arguments.
fn add_header(cv: &mut Converter, construct: &Construct, body: BlockId) -> BlockId {
    let header = construct.add_block(cv, body, &cv.types_of(cv.args(body).iter().copied()));
    let args = cv.args(header).to_vec();
    bind_args(cv, body, &args);
    header
}

fn for_loop(cv: &mut Converter, op: OpId) -> Match {
    let index_width = cv.converted_type(Type::INDEX)?.int_width(cv.cx()).unwrap_or(64);
    let construct = Construct::new(cv, op)?;
    let [lower, upper, step] = ["lowerBound", "upperBound", "step"].map(|name| cv.named_operand(op, name));
    let initial = [&[lower], cv.operand_group(op, "initArgs")].concat();
    let body = construct.part(0);
    let header = add_header(cv, &construct, body);
    let counter = cv.args(header)[0];
    let exit = cv.last_op(body).ok_or("it has no terminator")?;
    let predicate = if scf::bound_sign(cv, op) == Sign::Unsigned { "ult" } else { "slt" };
    let goes_on = cv.at(Point::End(header)).compare(predicate, counter, upper);
    fork(cv, goes_on, body, construct.merge);
    let mut stepped = cv.at(Point::Before(exit)).apply(arith::ADDI, &[counter, step]);
    if scf::may_wrap(cv, op, index_width) {
        let wrapped = cv.compare(predicate, stepped, counter);
        stepped = cv.apply(arith::SELECT, &[wrapped, upper, stepped]);
    }
    cv.types().convert_region(cv, construct.region)?;
    let initial = cv.converted_all(&initial)?;
    let next = [vec![cv.converted(stepped)?], take_yield(cv, body)?].concat();
    let results = cv.args(header)[1..].to_vec();
    construct.finish_loop(cv, Loop { header, last: body, initial: &initial, next: &next, results: &results })
}

/// The header holds only a branch, since a construct in the first region would split it.
fn while_loop(cv: &mut Converter, op: OpId) -> Match {
    let construct = Construct::new(cv, op)?;
    let operands = cv.operands(op).to_vec();
    let [before, after] = [0, 1].map(|region| construct.part(region));
    let header = add_header(cv, &construct, before);
    cv.types().convert_region(cv, construct.region)?;
    jump(cv.at(Point::End(header)), before, &[]);
    let passed = take_yield(cv, before)?;
    fork(cv, passed[0], after, construct.merge);
    bind_args(cv, after, &passed[1..]);
    let initial = cv.converted_all(&operands)?;
    let next = take_yield(cv, after)?;
    construct.finish_loop(cv, Loop { header, last: after, initial: &initial, next: &next, results: &passed[1..] })
}

/// One invocation runs all the iterations, in nested loops.
fn parallel(rw: &mut Rewriter, op: OpId) -> Match {
    scf::build::parallel_to_for(rw, op);
    Ok(())
}

fn if_else(cv: &mut Converter, op: OpId) -> Match {
    let construct = Construct::new(cv, op)?;
    let condition = cv.converted(cv.operand(op, 0))?;
    let [yes, no] = [0, 1].map(|part| construct.parts[part].unwrap_or(construct.merge));
    fork(cv.at(Point::End(construct.entry)), condition, yes, no);
    construct.finish_selection(cv)
}

/// A `spirv.Switch` on the converted `selector` that has a case for each of `literals`, but no successors yet.
fn switch_on(rw: &Rewriter, selector: Value, literals: Vec<Datum>) -> NewOp {
    let cx = rw.cx();
    let count = literals.len() as i64;
    let literals = (count > 0).then(|| Datum::list(literals).to_attr(cx, cx.vector_type(&[count], rw.ty(selector))));
    NewOp::new(ops::SWITCH).operands(&[selector]).attr("literals", literals.flatten())
}

fn index_switch(cv: &mut Converter, op: OpId) -> Match {
    let construct = Construct::new(cv, op)?;
    let selector = cv.converted(cv.operand(op, 0))?;
    let width = cv.ty(selector).int_width(cv.cx()).unwrap_or(64);
    let mut seen = FxHashSet::default();
    let mut literals = Vec::new();
    let mut targets = vec![construct.part(0)];
    for (index, case) in scf::case_values(cv, op).into_iter().enumerate() {
        // No index of this width equals a case that needs more bits.
        let fits = width == 64 || i32::try_from(case).is_ok();
        if fits && seen.insert(Int::new(width, case)) {
            literals.push(Int::new(width, case).into());
            targets.push(construct.part(index + 1));
        } else {
            cv.erase_block(construct.part(index + 1));
        }
    }
    let switch = targets.into_iter().fold(switch_on(cv, selector, literals), |new, target| new.edge(target, &[]));
    cv.at(Point::End(construct.entry)).build(switch);
    construct.finish_selection(cv)
}

/// A switch with only a default holds any blocks. The structurizer gives them their merges.
fn execute_region(cv: &mut Converter, op: OpId) -> Match {
    let construct = Construct::new(cv, op)?;
    let zero = cv.at(Point::End(construct.entry)).int(Type::I32, 0);
    let switch = switch_on(cv, zero, Vec::new()).edge(construct.part(0), &[]);
    cv.build(switch);
    construct.finish_selection(cv)
}

/// Replaces a branch by `new`, which gets a copy of each of `edges`.
fn replace_branch(cv: &mut Converter, op: OpId, mut new: NewOp, edges: Vec<Edge>) -> Match {
    for edge in edges {
        let args = cv.edge_args(edge).to_vec();
        new = new.edge(cv.target(edge), &cv.converted_all(&args)?);
    }
    cv.build(new);
    cv.erase(op);
    Ok(())
}

fn cond_br(cv: &mut Converter, op: OpId) -> Match {
    cv.convert_successors(op)?;
    let weights: Vec<u32> = integers(cv, op, "branch_weights").into_iter().map(|weight| weight as u32).collect();
    let weights = weights.iter().any(|&weight| weight != 0).then(|| attrs::words(cv.cx(), &weights));
    let condition = cv.converted(cv.operand(op, 0))?;
    let new = NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[condition]).attr("branch_weights", weights);
    replace_branch(cv, op, new, cv.edges(op).to_vec())
}

fn switch(cv: &mut Converter, op: OpId) -> Match {
    let cx = cv.cx();
    let flag = cv.operand(op, 0);
    let width = if cv.converted_type(cv.ty(flag))? == Type::I64 { 64 } else { 32 };
    cv.convert_successors(op)?;
    let selector = cv.resize(flag, cx.int_type(width));
    let mut seen = FxHashSet::default();
    let mut literals = Vec::new();
    let mut edges = vec![cv.edges(op)[0]];
    for (case, &edge) in cf::case_values(cv, op).into_iter().zip(&cv.edges(op)[1..]) {
        // Of several cases with one value the first counts, and SPIR-V allows only one.
        let literal = case.resize(width, Sign::Unsigned);
        if seen.insert(literal.clone()) {
            literals.push(literal.into());
            edges.push(edge);
        }
    }
    let new = switch_on(cv, selector, literals);
    replace_branch(cv, op, new, edges)
}

/// A shader cannot abort its dispatch, so an invocation whose assertion fails returns.
fn assert(cv: &mut Converter, op: OpId) -> Match {
    let returned = functions::returned_type(cv)?;
    let construct = Construct::new(cv, op)?;
    let failed = construct.add_block(cv, construct.merge, &[]);
    let condition = cv.converted(cv.operand(op, 0))?;
    fork(cv.at(Point::End(construct.entry)), condition, construct.merge, failed);
    let value = returned.map(|ty| cv.at(Point::End(failed)).emit(ops::UNDEF, &[], ty));
    let kind = if value.is_some() { ops::RETURN_VALUE } else { ops::RETURN };
    cv.at(Point::End(failed)).build(NewOp::new(kind).operands(value.as_slice()));
    construct.finish_selection(cv)
}

/// The ops that only pass values on, to block arguments or to results.
pub(crate) const CARRIERS: [OpKind; 10] = [
    scf::FOR,
    scf::WHILE,
    scf::IF,
    scf::INDEX_SWITCH,
    scf::EXECUTE_REGION,
    scf::YIELD,
    scf::CONDITION,
    cf::BR,
    cf::COND_BR,
    cf::SWITCH,
];

/// The block arguments and results that get a value which one of the [`CARRIERS`] uses.
pub(crate) fn receivers(view: View, at: Use) -> Vec<Value> {
    if let Some(argument) = view.receiving_arg(at) {
        return vec![argument];
    }
    let sender = view.user(at);
    let op = view.parent_op(sender).filter(|_| view.has(sender, Traits::TERMINATOR)).unwrap_or(sender);
    let passed = transfers(view, op, sender).into_iter().flatten().flat_map(|way| way.values(&view, op, sender));
    passed.filter(|&(operand, _)| Some(operand) == view.as_operand(at)).map(|(_, receiver)| receiver).collect()
}
