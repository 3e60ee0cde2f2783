//! `--convert-scf-to-cf`: turns the regions of `scf` ops into blocks of the region around them.
//!
//! The ops of a block are lowered from the last to the first, and before those inside them. So no op is moved to a new
//! block twice, and no block to a new region twice.

use spirula::num::{Int, Sign};
use spirula::{
    Attr, AttrKind, BlockId, Body, Error, NewOp, OpId, Pass, PassDef, Point, Result, Rewriter, Traits, Type, Value,
    View,
};
use spirula_arith::{self as arith, Predicate};
use spirula_cf::{BR, COND_BR, new_switch};
use spirula_scf::build::{forall_to_parallel, parallel_to_for};
use spirula_scf::{
    EXECUTE_REGION, FOR, FORALL, IF, INDEX_SWITCH, PARALLEL, WHILE, YIELD, bound_sign, case_values, may_wrap,
};

/// The pass of this crate, under mlir-opt's name.
pub fn passes() -> Vec<PassDef> {
    let to_cf = PassDef::new("convert-scf-to-cf", "Turns structured control flow into branches", |cx, _| {
        match ["cf", "arith"].into_iter().find(|name| cx.dialect(name).is_none()) {
            Some(name) => Err(Error::new(format_args!("`convert-scf-to-cf` needs the dialect `{name}`"))),
            None => Ok(Pass::on_bodies("convert-scf-to-cf", convert_to_cf)),
        }
    });
    vec![to_cf]
}

fn convert_to_cf(rw: &mut Rewriter) -> Result<()> {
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
            FORALL if rw.results(op).len() == 0 => {
                let inner: Vec<OpId> = children(rw, op).filter(|&child| !rw.has(child, Traits::TERMINATOR)).collect();
                pending.extend(forall_to_parallel(rw, op).map_or(inner, |parallel| vec![parallel]));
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
pub fn holds_blocks(view: View, op: OpId) -> bool {
    let limits = [Traits::SINGLE_BLOCK, Traits::GRAPH_REGION];
    view.parent(op).is_some_and(|(outer, parent)| !limits.iter().any(|&limit| outer.has(parent, limit)))
}

/// The first block of one of the op's regions.
fn block(body: &Body, op: OpId, region: usize) -> BlockId {
    body.entry(body.regions(op)[region]).expect("the verifier has seen the block")
}

fn end(body: &Body, block: BlockId) -> OpId {
    body.last_op(block).expect("the verifier has seen the terminator")
}

/// Moves what follows `op` into a block of its own, and puts the blocks of the op's regions in front of that.
fn open(rw: &mut Rewriter, op: OpId, regions: impl IntoIterator<Item = usize>) -> BlockId {
    let head = rw.parent_block(op).expect("the op is in a block");
    let rest = rw.split_block(op);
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
    let results: Vec<Value> = rw.types_of(rw.results(op)).into_iter().map(|ty| rw.add_arg(rest, ty, loc)).collect();
    let enter = enter(rw, rest);
    rw.build(enter);
    rw.replace(op, &results);
    for terminator in yields {
        replace_terminator(rw, terminator, NewOp::new(BR).edge(rest, rw.operands(terminator)));
    }
}

fn lower_if(rw: &mut Rewriter, op: OpId) {
    let yes = block(rw, op, 0);
    let no = rw.entry(rw.named_region(op, "elseRegion"));
    lower_alternatives(rw, op, &[0, 1], |rw, rest| {
        NewOp::new(COND_BR).operands(rw.operands(op)).edge(yes, &[]).edge(no.unwrap_or(rest), &[])
    });
}

/// Replaces an `scf.execute_region` by its blocks. The region around it must [hold blocks](holds_blocks).
pub fn lower_execute_region(rw: &mut Rewriter, op: OpId) {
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
fn loop_annotations(body: &Body, op: OpId) -> Attr {
    let cx = body.cx();
    let is_llvm =
        |&(_, value): &(_, Attr)| matches!(value.kind(cx), AttrKind::Opaque(dialect, ..) if cx.str(*dialect) == "llvm");
    cx.dict_attr(body.attrs(op).entries(cx).iter().copied().filter(is_llvm))
}

fn lower_for(rw: &mut Rewriter, op: OpId) {
    let [lower, upper, step] = ["lowerBound", "upperBound", "step"].map(|name| rw.named_operand(op, name));
    let initial = [&[lower], rw.operand_group(op, "initArgs")].concat();
    let less = if bound_sign(rw, op) == Sign::Signed { Predicate::Slt } else { Predicate::Ult };
    let header = block(rw, op, 0);
    let terminator = end(rw, header);
    let (&counter, carried) = rw.args(header).split_first().expect("a loop has an induction variable");
    let carried = carried.to_vec();

    let rest = open(rw, op, [0]);
    rw.build(NewOp::new(BR).edge(header, &initial));
    let first = rw.first_op(header).unwrap_or(terminator);
    let inner = rw.split_block(first);
    let goes_on = less.build(rw.at(Point::End(header)), counter, upper);
    rw.build(NewOp::new(COND_BR).operands(&[goes_on]).edge(inner, &[]).edge(rest, &[]));

    let mut next = rw.at(Point::Before(terminator)).value(NewOp::new(arith::ADDI).operands(&[counter, step]));
    // A counter that wraps round would start again, so it stops at the upper bound instead.
    if may_wrap(rw, op, 64) {
        let wrapped = less.build(rw, next, counter);
        next = rw.emit(arith::SELECT, &[wrapped, upper, next], rw.ty(next));
    }
    let back =
        NewOp::new(BR).attrs(loop_annotations(rw, op)).edge(header, &[&[next], rw.operands(terminator)].concat());
    replace_terminator(rw, terminator, back);
    rw.replace(op, &carried);
}

/// A loop whose second region only hands its arguments back branches straight to its own start.
fn lower_while(rw: &mut Rewriter, op: OpId) {
    let (before, after) = (block(rw, op, 0), block(rw, op, 1));
    let test = end(rw, before);
    let terminator = end(rw, after);
    let annotations = loop_annotations(rw, op);
    let only_repeats = rw.first_op(after) == Some(terminator) && rw.operands(terminator) == rw.args(after);
    let rest = open(rw, op, 0..if only_repeats { 1 } else { 2 });
    let enter = NewOp::new(BR).edge(before, rw.operands(op));
    rw.build(enter);
    let condition = rw.named_operand(test, "condition");
    let forwarded = rw.operand_group(test, "args").to_vec();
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
