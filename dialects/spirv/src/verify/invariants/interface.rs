//! What a pipeline sees of a module: the names of its entry points, its push constants and its ray payloads.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirula::{Body, OpId, View, Violations};

use crate::{Capability, Decoration, Requirements, StorageClass, constant, keys, ops, types};

const NAMES: &str = "names of entry points";
const PUSH_CONSTANTS: &str = "one push-constant block";
const PAYLOADS: &str = "payload locations";

pub(super) fn check(module: View, declared: &Requirements, violations: &mut Violations) {
    let entry_points: Vec<OpId> = module.walk().filter(|&op| module.kind(op) == ops::ENTRY_POINT).collect();
    check_names(&module, &entry_points, violations);
    if !declared.has(Capability::PushConstantBanksNV) {
        check_push_constants(&module, &entry_points, violations);
    }
    if declared.has(Capability::RayTracingNV) || declared.has(Capability::RayTracingMotionBlurNV) {
        check_payloads(module, violations);
    }
}

fn storage_class(module: &Body, variable: OpId) -> Option<StorageClass> {
    let is_variable = matches!(module.kind(variable), ops::GLOBAL_VARIABLE | ops::GLOBAL_UNTYPED_VARIABLE_KHR);
    if is_variable { types::storage_class(module.cx(), module.type_attr(variable, keys::TYPE)?) } else { None }
}

/// The op of the module that an attribute of `op` names.
fn named_by(module: &Body, body: &Body, op: OpId, key: &str) -> Option<OpId> {
    module.symbol(body.attr(op, key)?.as_symbol(body.cx())?)
}

fn check_names(module: &Body, entry_points: &[OpId], violations: &mut Violations) {
    let cx = module.cx();
    let mut taken = FxHashSet::default();
    for &op in entry_points {
        let function = || Some(cx.str(module.attr(op, keys::FN)?.as_symbol(cx)?));
        let name = module.string_attr(op, "name").or_else(function).unwrap_or_default();
        if !taken.insert((module.attr(op, "execution_model"), name)) {
            violations.report(NAMES, || module.error(op, format_args!("is a second entry point named '{name}'")));
        }
    }
}

/// An entry point may use only one push-constant block (VUID 06674).
fn check_push_constants(module: &Body, entry_points: &[OpId], violations: &mut Violations) {
    let is_block = |&op: &OpId| storage_class(module, op) == Some(StorageClass::PushConstant);
    let blocks: Vec<OpId> = module.walk().filter(is_block).collect();
    if blocks.len() < 2 {
        return;
    }
    // The functions that name each variable or function.
    let mut users: FxHashMap<OpId, Vec<OpId>> = FxHashMap::default();
    for function in module.isolated_ops() {
        let Some(body) = module.inner(function) else { continue };
        for op in body.walk() {
            let used = match body.kind(op) {
                ops::ADDRESS_OF if body.has_uses(body.result(op, 0)) => named_by(module, body, op, keys::VARIABLE),
                ops::FUNCTION_CALL => named_by(module, body, op, keys::CALLEE),
                _ => None,
            };
            if let Some(used) = used {
                users.entry(used).or_default().push(function);
            }
        }
    }
    // Each block spreads from callees to callers. A function takes two at most, which keeps this linear.
    let mut blocks_used: FxHashMap<OpId, SmallVec<[OpId; 2]>> = FxHashMap::default();
    for block in blocks {
        let mut pending = vec![block];
        while let Some(used) = pending.pop() {
            for &function in users.get(&used).into_iter().flatten() {
                let known = blocks_used.entry(function).or_default();
                if known.len() < 2 && !known.contains(&block) {
                    known.push(block);
                    pending.push(function);
                }
            }
        }
    }
    for &op in entry_points {
        let used = named_by(module, module, op, keys::FN).and_then(|function| blocks_used.get(&function));
        if used.is_some_and(|used| used.len() > 1) {
            violations
                .report(PUSH_CONSTANTS, || module.error(op, "uses two push-constant blocks, which Vulkan forbids"));
        }
    }
}

/// NVIDIA's ray-tracing instructions name a payload by its location, so nothing else shows that the variable is used.
fn check_payloads(module: View, violations: &mut Violations) {
    use StorageClass as S;
    let location = |op| Decoration::Location.word_in(module.cx(), module.attrs(op));
    let located: FxHashSet<(S, u32)> =
        module.walk().filter_map(|op| Some((storage_class(&module, op)?, location(op)?))).collect();
    for function in module.isolated_ops() {
        let Some(body) = module.enter(function) else { continue };
        for op in body.walk() {
            let classes = match body.kind(op) {
                ops::TRACE_NV | ops::TRACE_MOTION_NV => [S::RayPayloadKHR, S::IncomingRayPayloadKHR],
                ops::EXECUTE_CALLABLE_NV => [S::CallableDataKHR, S::IncomingCallableDataKHR],
                _ => continue,
            };
            let Some(wanted) = body.operands(op).last().and_then(|&value| constant::index(body, value)) else {
                violations.waive(PAYLOADS);
                continue;
            };
            if !classes.into_iter().any(|class| located.contains(&(class, wanted))) {
                let message = format!("names the location {wanted}, but no variable in {} has it", classes[0]);
                violations.report(PAYLOADS, || body.error(op, message));
            }
        }
    }
}
