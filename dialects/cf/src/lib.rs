//! MLIR's `cf` dialect: branches between blocks.

mod switch;

use spirula::eval::{Datum, Flow, Step, Stop};
use spirula::{Dialect, OpId, Result, Traits, View, ensure};
pub use switch::{case_values, new_switch};

const BRANCH: Traits = Traits::TERMINATOR.union(Traits::PURE);

spirula::ops! {
    fn definitions;
    /// Goes on at another block.
    BR = "cf.br": signature("successors(dest)").traits(BRANCH).format("$dest attr-dict");
    /// Goes on at the first block if the condition is true, and else at the second.
    COND_BR = "cf.cond_br": signature("(condition: i1) {branch_weights: i32_array?} successors(trueDest, falseDest)")
        .traits(BRANCH)
        .format("$condition (`weights` `(` $branch_weights^ `)`)? `,` $trueDest `,` $falseDest attr-dict")
        .verify(verify_weights)
        .branch(|_, _, condition| Some(usize::from(!condition.as_bool()?)));
    /// Goes on at the block of the first case that equals the flag, or else at the default.
    SWITCH = "cf.switch": signature("(flag: any_int) {case_values: typed?} successors(default, cases*)")
        .traits(BRANCH)
        .edge_segments("case_operand_segments")
        .syntax(switch::parse, switch::print)
        .verify(switch::verify)
        .branch(switch::taken);
    /// Ends the program with a message unless the condition is true.
    ASSERT = "cf.assert": signature("(arg: i1) {msg: string}")
        .traits(Traits::WRITES)
        .format("$arg `,` $msg attr-dict")
        .execute(check_assertion);
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("cf").lazy().ops(definitions())
}

fn verify_weights(view: View, op: OpId) -> Result<()> {
    let Some(mut weights) = view.attr(op, "branch_weights").and_then(|attr| attr.as_int_array(view.cx())) else {
        return Ok(());
    };
    let count = weights.len();
    ensure!(
        view,
        op,
        count == 0 || count == 2,
        "expects number of branch weights to match number of successors: {count} vs 2"
    );
    ensure!(view, op, count == 0 || weights.any(|weight| weight != 0), "branch weights cannot all be zero");
    Ok(())
}

fn check_assertion(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let message = view.attr(op, "msg").and_then(|attr| attr.as_str(view.cx())).unwrap_or_default();
    match step.value(view.operand(op, 0)) {
        Datum::Int(holds) if holds.is_zero() => Ok(Flow::Abort(format!("failed: {}", message.escape_debug()))),
        Datum::Int(_) => Ok(Flow::Done(Vec::new())),
        _ => Err(Stop::Undefined("the condition is poison")),
    }
}
