//! Resolves the block arguments and selects that merge one resource with itself, or with an undefined one.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Point, Rewriter, Value, passes};
use spirula_spirv::{StorageClass, is_resource, ops, types};

/// The merges themselves are left for the removal of dead code.
pub(crate) fn resolve_merges(rw: &mut Rewriter) {
    let arguments = rw.blocks(rw.root()).skip(1).flat_map(|block| rw.args(block)).copied();
    let selects = rw.walk().filter(|&op| rw.kind(op) == ops::SELECT).map(|op| rw.result(op, 0));
    if !arguments.chain(selects).any(|value| is_resource(rw.cx(), rw.ty(value))) {
        return;
    }
    let fixed = hoist_fixed_resources(rw);
    // What reaches each merge: one fixed resource, or `None` for anything else. Each changes at most twice.
    let mut reaching = FxHashMap::<Value, Option<Value>>::default();
    let results = rw.walk().flat_map(|op| rw.results(op)).chain(rw.parameters().iter().copied());
    let is_source = |&value: &Value| {
        let kind = rw.defining_op(value).map(|op| rw.kind(op));
        is_resource(rw.cx(), rw.ty(value)) && !matches!(kind, Some(ops::SELECT | ops::UNDEF | ops::MLIR_DECORATE))
    };
    let mut pending =
        Vec::from_iter(results.filter(is_source).map(|value| (value, fixed.contains(&value).then_some(value))));
    let mut merges = Vec::new();
    while let Some((value, source)) = pending.pop() {
        for at in rw.uses(value) {
            let is_passed_on = matches!(rw.kind(rw.user(at)), ops::SELECT | ops::MLIR_DECORATE);
            let Some(merge) = rw.receiving_arg(at).or_else(|| is_passed_on.then(|| rw.result(rw.user(at), 0))) else {
                continue;
            };
            let joined = match reaching.get(&merge) {
                None => {
                    merges.push(merge);
                    source
                }
                Some(&known) if known.is_none() || known == source => continue,
                Some(_) => None,
            };
            reaching.insert(merge, joined);
            pending.push((merge, joined));
        }
    }
    for merge in merges {
        if let Some(resource) = reaching[&merge] {
            rw.replace_uses(merge, resource);
        }
    }
}

/// Moves to the start of the function all that names a resource by constants, and makes equal ones one. Gives those.
fn hoist_fixed_resources(rw: &mut Rewriter) -> FxHashSet<Value> {
    let Some(entry) = rw.entry(rw.root()) else { return FxHashSet::default() };
    let is_descriptor =
        |body: &Body, value| types::storage_class(body.cx(), body.ty(value)) == Some(StorageClass::UniformConstant);
    let mut fixed = FxHashSet::default();
    let mut point = Point::Start(entry);
    // The first load of each address. Nothing writes a descriptor.
    let mut loads = FxHashMap::default();
    for op in rw.ops_in_dominance_order() {
        let is_fixed = match rw.kind(op) {
            ops::CONSTANT | ops::ADDRESS_OF | ops::REFERENCE_OF => true,
            ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN => {
                rw.operands(op).iter().all(|value| fixed.contains(value))
            }
            ops::LOAD => fixed.contains(&rw.operand(op, 0)) && is_descriptor(rw, rw.operand(op, 0)),
            _ => false,
        };
        if is_fixed {
            if rw.first_op(entry) != Some(op) {
                rw.move_op(op, point);
            }
            point = Point::After(op);
            fixed.insert(rw.result(op, 0));
        }
    }
    passes::cse(rw);
    for op in Vec::from_iter(rw.ops(entry)) {
        if rw.kind(op) == ops::LOAD && fixed.contains(&rw.result(op, 0)) {
            let first = *loads.entry(rw.operand(op, 0)).or_insert(rw.result(op, 0));
            if first != rw.result(op, 0) {
                rw.replace(op, &[first]);
            }
        }
    }
    fixed
}
