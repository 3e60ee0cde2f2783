//! Turns the regions that rules build into SPIR-V's selections and loops.
//!
//! A new region of a rule has one block, and a construct of SPIR-V has several. So a rule builds a
//! `spirv.mlir.selection` or `spirv.mlir.loop` that holds only its *body*, ending in a `spirv.mlir.merge`. It then
//! passes the op's first result to one of the builders here, which adds the other blocks.

use spirula::rules::RuleSet;
use spirula::{OpId, Point, Rewriter, Value};
use spirula_spirv::{build, ops};

pub(crate) fn add_to(rules: &mut RuleSet) {
    rules.builder("run_only_if", run_only_if).builder("repeat_while_below", repeat_while_below);
}

/// Makes a selection run its body only if `condition` holds, and else give `otherwise`.
fn run_only_if(rw: &mut Rewriter, selection: Value, condition: Value, otherwise: Vec<Value>) {
    complete(rw, selection, |rw, op| {
        let types = rw.types_of(&otherwise);
        let arm = |rw: &mut Rewriter, holds| if holds { inline_body(rw, op, &[]) } else { otherwise.clone() };
        build::if_else(rw, condition, &types, arm)
    });
}

/// Makes a loop run its body for as long as its first argument is below `end`, as unsigned integers. The arguments
/// start as `initial`, and the body gives their next values.
fn repeat_while_below(rw: &mut Rewriter, repeated: Value, end: Value, initial: Vec<Value>) {
    complete(rw, repeated, |rw, op| {
        let is_below = |rw: &mut Rewriter, carried: &[Value]| build::compare(rw, ops::U_LESS_THAN, carried[0], end);
        build::while_loop(rw, &initial, is_below, |rw, carried| inline_body(rw, op, carried))
    });
}

/// Gives the op that defines `result` the blocks of the construct that `build` makes. The op itself must stay, since
/// the rule goes on to use its results.
fn complete(rw: &mut Rewriter, result: Value, build: impl FnOnce(&mut Rewriter, OpId) -> Vec<Value>) {
    let op = rw.defining_op(result).expect("the rule has built the construct");
    let built = build(rw, op);
    let built = rw.defining_op(built[0]).expect("a construct was just built");
    let [from, to] = [built, op].map(|owner| rw.regions(owner)[0]);
    rw.move_blocks(from, to, None);
    rw.move_op(op, Point::Before(built));
    rw.erase(built);
}

/// Moves the body of `op` to the rewriter's point, and gives the operands of its terminator.
fn inline_body(rw: &mut Rewriter, op: OpId, arguments: &[Value]) -> Vec<Value> {
    let block = rw.entry(rw.regions(op)[0]).expect("the rule has built a body");
    let exit = rw.last_op(block).expect("a rule's region ends with a terminator");
    let point = rw.point().expect("a construct is being built");
    rw.inline_block(block, point, arguments);
    let values = rw.operands(exit).to_vec();
    rw.erase(exit);
    values
}
