//! `--linalg-fuse-elementwise-ops`: merges each `linalg.generic` that has one use into the generic that uses it.

mod elementwise;
mod operands;
mod reshapes;

pub use elementwise::{can_fuse_elementwise, fuse_elementwise};
use spirula::{Body, Context, OpId, Pass, PassDef, Pattern, Result, Rewriter};
use spirula_linalg::{GENERIC, TRANSPOSE};
use spirula_tensor::EXPAND_SHAPE;

const NAME: &str = "linalg-fuse-elementwise-ops";

/// The most operands that the pass lets two ops bring to a fusion, since each one costs time in proportion to them.
const MAX_OPERANDS: usize = 256;

pub(crate) fn definition() -> PassDef {
    PassDef::new(NAME, "Fuses elementwise linalg.generic ops on tensors into their users", |cx, _| {
        fuse_elementwise_ops(cx)
    })
}

/// The pass. It also moves reshapes out of the way, and drops the operands and results that an op does not need.
pub fn fuse_elementwise_ops(cx: &Context) -> Result<Pass> {
    let patterns = [
        Pattern::new("uniform_input", GENERIC, operands::uniform_inputs),
        Pattern::new("needless_input", GENERIC, operands::needless_inputs),
        Pattern::new("unused_output", GENERIC, operands::unused_outputs),
        Pattern::new("unread_init", GENERIC, operands::unread_inits),
        Pattern::new("transposed_constant", GENERIC, operands::transposed_constant),
        Pattern::new("transpose_of_constant", TRANSPOSE, operands::transposed_constant),
        Pattern::new("expand_over_collapse", GENERIC, reshapes::collapsed_input),
        Pattern::new("expand_before_loops", EXPAND_SHAPE, reshapes::expanded_result),
    ];
    let driver = crate::edit::driver(cx, patterns)?;
    Ok(Pass::on_bodies(NAME, move |rw| {
        // Each may give the other more to do. It ends, since each fusion leaves an op fewer.
        fuse_all(rw);
        driver.run(rw)?;
        while fuse_all(rw) {
            driver.run(rw)?;
        }
        Ok(())
    }))
}

/// Goes from the last op back, so that a chain is copied once. From the first, each step would copy all before it.
/// Returns whether it fused anything.
fn fuse_all(rw: &mut Rewriter) -> bool {
    let generics: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == GENERIC).collect();
    let mut has_fused = false;
    for op in generics.into_iter().rev() {
        while !rw.is_erased(op) && fuse_a_producer(rw, op) {
            has_fused = true;
            _ = operands::needless_inputs(rw, op);
        }
    }
    has_fused
}

/// Whether all results of an op together have one use.
fn has_one_use(body: &Body, op: OpId) -> bool {
    body.results(op).flat_map(|result| body.uses(result)).take(2).count() == 1
}

/// Fuses the first producer that can be, and returns whether there was one.
fn fuse_a_producer(rw: &mut Rewriter, op: OpId) -> bool {
    let is_wanted = |&input: &usize| {
        let producer = rw.defining_op(rw.operand(op, input));
        let is_small = |producer| rw.operands(producer).len() + rw.operands(op).len() <= MAX_OPERANDS;
        producer.is_some_and(|producer| rw.kind(producer) == GENERIC && has_one_use(rw, producer) && is_small(producer))
    };
    let candidates: Vec<usize> = (0..rw.operand_group(op, "inputs").len()).filter(is_wanted).collect();
    candidates.into_iter().any(|input| fuse_elementwise(rw, op, input).is_some())
}
