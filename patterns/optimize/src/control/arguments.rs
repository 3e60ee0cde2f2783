//! Block arguments that say nothing new: those that repeat another, and those that are one value or else undefined.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::analysis::Dominance;
use spirula::{BlockId, Body, Edge, Value};
use spirula_spirv::ops;

pub(crate) fn simplify_arguments(body: &mut Body) {
    let blocks: Vec<BlockId> = body.blocks(body.root()).skip(1).filter(|&block| !body.args(block).is_empty()).collect();
    let mut by_inputs: FxHashMap<SmallVec<[Option<Value>; 4]>, Value> = FxHashMap::default();
    for block in blocks {
        let edges: SmallVec<[Edge; 4]> = body.incoming(block).collect();
        if edges.is_empty() || edges.iter().any(|&edge| body.edge_args(edge).len() != body.args(block).len()) {
            continue;
        }
        by_inputs.clear();
        let mut keep = SmallVec::<[bool; 16]>::new();
        for index in 0..body.args(block).len() {
            let arg = body.args(block)[index];
            // `None` stands for the argument itself.
            let input =
                |&edge: &Edge| Some(body.edge_args(edge)[index]).filter(|&value| undecorated(body, value) != arg);
            let inputs: SmallVec<[Option<Value>; 4]> = edges.iter().map(input).collect();
            let is_defined = |&value: &Value| body.defining_op(value).is_none_or(|op| body.kind(op) != ops::UNDEF);
            let mut defined = inputs.iter().copied().flatten().filter(is_defined);
            let only = defined.next().or(inputs.iter().copied().flatten().next());
            let only = only.filter(|&first| defined.all(|other| other == first)).filter(|&value| {
                let dominance = body.analysis::<Dominance>();
                body.defining_block(value).is_some_and(|home| home != block && dominance.dominates(home, block))
            });
            let same = only.unwrap_or_else(|| *by_inputs.entry(inputs).or_insert(arg));
            keep.push(same == arg || body.ty(same) != body.ty(arg));
            if !keep[index] {
                body.replace_uses(arg, same);
            }
        }
        body.retain_args(block, |index| keep[index]);
    }
}

fn undecorated(body: &Body, value: Value) -> Value {
    body.defining_op(value).filter(|&op| body.kind(op) == ops::MLIR_DECORATE).map_or(value, |op| body.operand(op, 0))
}
