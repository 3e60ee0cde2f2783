//! What no rule can name: the arguments of blocks, and the results of regions.
//!
//! A pointer cannot be copied to another layout, so an argument takes the type of the first pointer that reaches it.
//! Any other argument keeps its type, and what is passed to it is copied.

use rustc_hash::FxHashSet;
use spirula::{BlockId, Greedy, NewOp, OpId, Result, Rewriter, Traits, Type, Value};
use spirula_spirv::{PointerType, ops, types};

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

/// Gives each receiver the type of its first sender. Returns whether any changed.
fn follow_senders(rw: &mut Rewriter) -> bool {
    let (cx, version, mut led) = (rw.cx(), rw.version(), FxHashSet::default());
    let pointee = |ty: Type| PointerType::of(cx, ty).map(PointerType::pointee);
    for op in rw.ops_in_dominance_order() {
        for (sent, receiver) in passed(rw, op).into_iter().flat_map(|(_, pairs)| pairs) {
            if let Some(pointee) = pointee(rw.ty(sent)).filter(|_| !is_literal(rw.view(), sent) && led.insert(receiver))
            {
                let ty = types::with_element(cx, rw.ty(receiver), pointee);
                rw.set_type(receiver, ty);
            }
        }
        match (rw.kind(op), rw.operands(op)) {
            (ops::MERGE, sent) => {
                let results = rw.parent_op(op).into_iter().flat_map(|parent| rw.results(parent));
                let changes = Vec::from_iter(results.zip(sent.iter().map(|&value| rw.ty(value))));
                changes.into_iter().for_each(|(result, ty)| rw.set_type(result, ty));
            }
            (ops::STORE, &[slot, sent, ..]) if pointee(rw.ty(sent)).is_some() => {
                let is_variable = rw.defining_op(slot).is_some_and(|def| rw.kind(def) == ops::VARIABLE);
                if is_variable && !is_literal(rw.view(), sent) && led.insert(slot) {
                    let ty = types::with_element(cx, rw.ty(slot), rw.ty(sent));
                    rw.set_type(slot, ty);
                }
            }
            _ => {}
        }
    }
    rw.version() != version
}

/// For each edge of a branch that has arguments: each value that it passes, and the argument that receives it.
fn passed(rw: &Rewriter, op: OpId) -> Vec<(spirula::Edge, Vec<(Value, Value)>)> {
    let pairs = |edge| rw.edge_args(edge).iter().copied().zip(rw.args(rw.target(edge)).iter().copied()).collect();
    rw.edges(op).iter().filter(|&&edge| !rw.edge_args(edge).is_empty()).map(|&edge| (edge, pairs(edge))).collect()
}

/// Puts a logical copy on each value that a branch passes to an argument of another type.
pub(crate) fn cross_edges(rw: &mut Rewriter) {
    for branch in Vec::from_iter(rw.walk().filter(|&op| !rw.edges(op).is_empty())) {
        // A merge instruction stays next to its branch.
        let anchor = rw.prev_op(branch).filter(|&op| rw.has(op, Traits::LABELS)).unwrap_or(branch);
        for (edge, pairs) in passed(rw, branch) {
            for (index, (sent, receiver)) in pairs.into_iter().enumerate() {
                let ty = rw.ty(receiver);
                if rw.ty(sent) != ty {
                    let copy = rw.before(anchor).value(NewOp::new(ops::COPY_LOGICAL).operands(&[sent]).result(ty));
                    rw.set_edge_arg(edge, index, copy);
                }
            }
        }
    }
}
