//! `--convert-scf-to-cf`: turns the regions of `scf` ops into blocks of the region around them.
//!
//! The ops of a block are lowered from the last to the first, and before those inside them. So no op is moved to a new
//! block twice, and no block to a new region twice.

use spirula::num::{Int, Sign};
use spirula::{BlockId, Body, NewOp, OpId, Point, Result, Rewriter, Traits, Type, View};
use spirula_arith::{self as arith, Predicate};
use spirula_cf::{BR, COND_BR, new_switch};
use spirula_scf::build::parallel_to_for;
use spirula_scf::{EXECUTE_REGION, FOR, IF, INDEX_SWITCH, PARALLEL, WHILE, YIELD, bound_sign, case_values, may_wrap};

use super::{Values, block, end, try_block};
use crate::values::select;

pub(crate) fn convert_to_cf(rw: &mut Rewriter) -> Result<()> {
    let mut pending: Vec<OpId> = rw.blocks(rw.root()).flat_map(|block| rw.ops(block)).collect();
    while let Some(op) = pending.pop() {
        let lower: fn(&mut Rewriter, OpId) = match rw.kind(op) {
            FOR => lower_for,
            IF => lower_if,
            WHILE => lower_while,
            INDEX_SWITCH => lower_switch,
            EXECUTE_REGION => lower_execute_region,
            PARALLEL => {
                pending.push(parallel_to_for(rw, op));
                continue;
            }
            _ => {
                pending.extend(children(rw, op));
                continue;
            }
        };
        if !holds_blocks(rw.view(), op) {
            return Err(rw.error(op, "cannot become blocks: the region around it may have only one"));
        }
        pending.extend(children(rw, op));
        lower(rw.before(op), op);
    }
    Ok(())
}

/// The ops with regions that are directly inside `op`.
fn children(body: &Body, op: OpId) -> impl Iterator<Item = OpId> {
    let ops = body.regions(op).iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.ops(block));
    ops.filter(|&op| !body.regions(op).is_empty())
}

/// Whether the region that holds `op` may have several blocks.
pub(super) fn holds_blocks(view: View, op: OpId) -> bool {
    let limits = [Traits::SINGLE_BLOCK, Traits::GRAPH_REGION];
    view.parent(op).is_some_and(|(outer, parent)| !limits.iter().any(|&limit| outer.has(parent, limit)))
}

/// Moves what follows `op` into a block of its own, and puts the blocks of the op's regions in front of that.
fn open(rw: &mut Rewriter, op: OpId, regions: impl IntoIterator<Item = usize>) -> BlockId {
    let (head, rest) = (rw.parent_block(op).expect("the op is in a block"), rw.split_block(op));
    let region = rw.block_region(rest).expect("a split block is in a region");
    rw.move_op(op, Point::End(head));
    for index in regions {
        let from = rw.regions(op)[index];
        rw.move_blocks(from, region, Some(rest));
    }
    rw.before(op);
    rest
}

fn replace_terminator(rw: &mut Rewriter, old: OpId, new: NewOp) {
    rw.before(old).build(new);
    rw.erase(old);
}

/// Opens an op that runs one of its regions, makes each `scf.yield` go on after it, and replaces it by `enter`, which
/// is given the block that comes after it.
fn lower_alternatives(
    rw: &mut Rewriter,
    op: OpId,
    order: &[usize],
    enter: impl FnOnce(&mut Rewriter, BlockId) -> NewOp,
) {
    let blocks = rw.regions(op).iter().flat_map(|&region| rw.blocks(region));
    let yields: Vec<OpId> =
        blocks.filter_map(|block| rw.terminator(block)).filter(|&end| rw.kind(end) == YIELD).collect();
    let rest = open(rw, op, order.iter().copied());
    let loc = rw.loc(op);
    let results: Values = rw.types_of(rw.results(op)).into_iter().map(|ty| rw.add_arg(rest, ty, loc)).collect();
    let enter = enter(rw, rest);
    rw.build(enter);
    rw.replace(op, &results);
    for terminator in yields {
        replace_terminator(rw, terminator, NewOp::new(BR).edge(rest, rw.operands(terminator)));
    }
}

fn lower_if(rw: &mut Rewriter, op: OpId) {
    let (yes, no) = (block(rw, op, 0), try_block(rw, op, 1));
    lower_alternatives(rw, op, &[0, 1], |rw, rest| {
        NewOp::new(COND_BR).operands(rw.operands(op)).edge(yes, &[]).edge(no.unwrap_or(rest), &[])
    });
}

pub(super) fn lower_execute_region(rw: &mut Rewriter, op: OpId) {
    let first = block(rw, op, 0);
    lower_alternatives(rw, op, &[0], |_, _| NewOp::new(BR).edge(first, &[]));
}

/// The switch has 64 bits, since a narrower one would take a large index for a small case.
fn lower_switch(rw: &mut Rewriter, op: OpId) {
    let targets: Vec<BlockId> = (0..rw.regions(op).len()).map(|region| block(rw, op, region)).collect();
    let default_last: Vec<usize> = (1..targets.len()).chain([0]).collect();
    lower_alternatives(rw, op, &default_last, |rw, _| {
        let cases: Vec<Int> = case_values(rw, op).into_iter().map(|case| Int::new(64, case)).collect();
        let flag = rw.emit(arith::INDEX_CAST, &[rw.operand(op, 0)], Type::I64);
        targets.iter().fold(new_switch(rw, flag, &cases), |switch, &target| switch.edge(target, &[]))
    });
}

/// The attributes of a loop that belong on its back edge.
fn loop_annotations(body: &Body, op: OpId) -> spirula::Attr {
    let cx = body.cx();
    let is_llvm = |&(_, value): &(_, spirula::Attr)| matches!(value.kind(cx), spirula::AttrKind::Opaque(dialect, ..) if cx.str(*dialect) == "llvm");
    cx.dict_attr(body.attrs(op).entries(cx).iter().copied().filter(is_llvm))
}

fn lower_for(rw: &mut Rewriter, op: OpId) {
    let (header, sign, operands) = (block(rw, op, 0), bound_sign(rw, op), Values::from(rw.operands(op)));
    let (range, args, terminator) =
        ([operands[0], operands[1], operands[2]], Values::from(rw.args(header)), end(rw, header));
    let rest = open(rw, op, [0]);
    rw.build(NewOp::new(BR).edge(header, &[&operands[..1], &operands[3..]].concat()));
    let first = rw.first_op(header).unwrap_or(terminator);
    let inner = rw.split_block(first);
    let less = if sign == Sign::Signed { Predicate::Slt } else { Predicate::Ult };
    let goes_on = less.build(rw.at(Point::End(header)), args[0], range[1]);
    rw.build(NewOp::new(COND_BR).operands(&[goes_on]).edge(inner, &[]).edge(rest, &[]));
    let mut next = rw.at(Point::Before(terminator)).value(NewOp::new(arith::ADDI).operands(&[args[0], range[2]]));
    if may_wrap(rw, op, 64) {
        let wrapped = less.build(rw, next, args[0]);
        next = select(rw, wrapped, range[1], next);
    }
    let back =
        NewOp::new(BR).attrs(loop_annotations(rw, op)).edge(header, &[&[next], rw.operands(terminator)].concat());
    replace_terminator(rw, terminator, back);
    rw.replace(op, &args[1..]);
}

/// A loop whose second region only hands its arguments back branches straight to its own start.
fn lower_while(rw: &mut Rewriter, op: OpId) {
    let (before, after) = (block(rw, op, 0), block(rw, op, 1));
    let (test, terminator, annotations) = (end(rw, before), end(rw, after), loop_annotations(rw, op));
    let only_repeats = rw.first_op(after) == Some(terminator) && rw.operands(terminator) == rw.args(after);
    let rest = open(rw, op, 0..if only_repeats { 1 } else { 2 });
    let enter = NewOp::new(BR).edge(before, rw.operands(op));
    rw.build(enter);
    let (condition, forwarded) = (rw.operand(test, 0), Values::from(&rw.operands(test)[1..]));
    let branch = NewOp::new(COND_BR).operands(&[condition]);
    let branch = if only_repeats {
        branch.attrs(annotations).edge(before, &forwarded)
    } else {
        replace_terminator(rw, terminator, NewOp::new(BR).attrs(annotations).edge(before, rw.operands(terminator)));
        branch.edge(after, &forwarded)
    };
    replace_terminator(rw, test, branch.edge(rest, &[]));
    rw.replace(op, &forwarded);
}
