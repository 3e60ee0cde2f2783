//! What no rule can name: the arguments of blocks, and the results of regions.
//!
//! A pointer cannot be copied to another layout, so an argument takes the type of the first pointer that reaches it.
//! Any other argument keeps its type, and what is passed to it is copied.

use rustc_hash::FxHashSet;
use spirula::{BlockId, Greedy, Result, Rewriter, Type, Value};
use spirula_spirv::{build, ops, types};

use crate::natives::{is_literal, signature, variants};

/// Makes the values of a function follow its signature and the module's variables.
pub(crate) fn follow(rw: &mut Rewriter, rules: &Greedy) -> Result<()> {
    lay_out_arguments(rw);
    rules.run(rw)?;
    while follow_senders(rw) {
        rules.run(rw)?;
    }
    Ok(())
}

fn lay_out_arguments(rw: &mut Rewriter) {
    let inputs = rw.owner().and_then(|(outer, function)| signature(outer, function)?.as_function(rw.cx()));
    let (Some((inputs, _)), Some(entry)) = (inputs, rw.entry(rw.root())) else { return };
    rw.args(entry).to_vec().into_iter().zip(inputs).for_each(|(arg, &ty)| rw.set_type(arg, ty));

    let targets: FxHashSet<BlockId> = rw.walk().flat_map(|op| rw.edges(op)).map(|&edge| rw.target(edge)).collect();
    for arg in Vec::from_iter(targets.into_iter().flat_map(|block| rw.args(block)).copied()) {
        // What has no layout is reported where it is made.
        if let Ok(ty) = variants(rw.view()).of_value(rw.ty(arg)) {
            rw.set_type(arg, ty);
        }
    }
}

/// Gives each block argument, region result and pointer variable the type of the first value that is sent to it.
/// Returns whether any changed.
fn follow_senders(rw: &mut Rewriter) -> bool {
    let cx = rw.cx();
    let version = rw.version();
    // The receivers whose type has been decided.
    let mut decided = FxHashSet::default();
    // A constant can be built anew at any layout, so it decides nothing.
    let decides = |rw: &Rewriter, sent| build::pointee(rw, sent).is_some() && !is_literal(rw.view(), sent);
    for op in rw.ops_in_dominance_order() {
        for (sent, argument) in Vec::from_iter(rw.passed_values(op)) {
            if decides(rw, sent)
                && decided.insert(argument)
                && let Some(pointee) = build::pointee(rw, sent)
            {
                let ty = types::with_element(cx, rw.ty(argument), pointee);
                rw.set_type(argument, ty);
            }
        }
        match (rw.kind(op), rw.operands(op)) {
            (ops::MERGE, sent) => {
                let results = rw.parent_op(op).into_iter().flat_map(|parent| rw.results(parent));
                let changes: Vec<(Value, Type)> = results.zip(rw.types_of(sent)).collect();
                changes.into_iter().for_each(|(result, ty)| rw.set_type(result, ty));
            }
            (ops::STORE, &[slot, sent, ..]) if decides(rw, sent) => {
                let is_variable = rw.defining_op(slot).is_some_and(|def| rw.kind(def) == ops::VARIABLE);
                if is_variable && decided.insert(slot) {
                    let ty = types::with_element(cx, rw.ty(slot), rw.ty(sent));
                    rw.set_type(slot, ty);
                }
            }
            _ => {}
        }
    }
    rw.version() != version
}
