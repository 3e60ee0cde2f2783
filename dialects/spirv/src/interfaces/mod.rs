//! The interfaces through which the general passes and the rules see the ops.

mod calls;
pub(crate) mod debug;
mod rewriting;
mod slots;

use spirula::eval::Datum;
use spirula::{Body, Dialect, OpDef, OpId, Traits, View};

use crate::attrs::abi::ENTRY_POINT_KEY;
use crate::transforms::{invariance, private};
use crate::{Capability, Decoration, StorageClass, TargetEnv, cfg, declares, keys, ops, types};

pub(crate) fn attach_dialect(dialect: Dialect) -> Dialect {
    dialect
        .debug_attrs(&keys::DEBUG)
        .fold_if(rewriting::may_fold)
        .inherit_attrs(rewriting::inherited, rewriting::may_match)
        .opens_index_width_if(is_for_device)
}

/// Whether the code in `op` is SPIR-V, or is meant to become that.
fn is_for_device(view: View, op: OpId) -> bool {
    let is_marked = [TargetEnv::KEY, ENTRY_POINT_KEY].into_iter().any(|key| view.attr(op, key).is_some());
    is_marked || matches!(view.kind(op), ops::MODULE | ops::FUNC) || view.setting::<TargetEnv>().is_some()
}

pub(crate) fn attach(def: OpDef) -> OpDef {
    let def = slots::attach(rewriting::attach(def));
    match def.kind() {
        ops::MODULE => def
            .internal_symbols(internal_symbols)
            .localize_globals(private::localize)
            .protect_from_optimization(invariance::mark, invariance::unmark),
        ops::FUNC => def.with(calls::callable()).repair_after_passes(|rw| cfg::localize_handles(rw)),
        ops::FUNCTION_CALL => def.call(keys::CALLEE),
        ops::RETURN | ops::RETURN_VALUE => def.traits(Traits::RETURNS),
        ops::BRANCH_CONDITIONAL => def.branch(|_, _, truth| Some(usize::from(!truth.as_bool()?))),
        ops::SWITCH => def.branch(switch_case),
        ops::LOOP_MERGE => def.traits(Traits::LOOP),
        _ => def,
    }
}

fn switch_case(view: View, op: OpId, selector: &Datum) -> Option<usize> {
    let selector = selector.as_int()?;
    let Some(literals) = view.attr(op, "literals") else { return Some(0) };
    let literals = Datum::from_attr(view.cx(), literals);
    for (index, literal) in literals.lanes(view.edges(op).len() - 1).enumerate() {
        if literal.as_int()?.resize(selector.width(), spirula::num::Sign::Signed) == *selector {
            return Some(index + 1);
        }
    }
    Some(0)
}

/// Once a module says what it offers, by entry points or by linkage, all its other symbols are its own business.
fn internal_symbols(module: View) -> Vec<OpId> {
    let cx = module.cx();
    let is_entry = |op| matches!(module.kind(op), ops::ENTRY_POINT | ops::ARM_GRAPH_ENTRY_POINT);
    if !module.walk().any(is_entry) && !declares(module, &[Capability::Linkage]) {
        return Vec::new();
    }
    let is_internal = |&op: &OpId| {
        let has = |decoration: Decoration| decoration.is_in(cx, module.attrs(op));
        match module.kind(op) {
            ops::FUNC => !has(Decoration::LinkageAttributes) && !has(Decoration::ReferencedIndirectlyINTEL),
            ops::GLOBAL_VARIABLE | ops::GLOBAL_UNTYPED_VARIABLE_KHR => {
                !has(Decoration::LinkageAttributes) && !is_payload_with_location(&module, op)
            }
            ops::GLOBAL_CONSTANT
            | ops::SPEC_CONSTANT
            | ops::SPEC_CONSTANT_COMPOSITE
            | ops::SPEC_CONSTANT_OP
            | ops::EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE => !has(Decoration::BuiltIn),
            _ => false,
        }
    };
    module.walk().filter(is_internal).collect()
}

/// The ray tracing instructions of `SPV_NV_ray_tracing` name a payload by its location, and not by its symbol.
fn is_payload_with_location(module: &Body, variable: OpId) -> bool {
    use StorageClass as S;
    let cx = module.cx();
    let class = module.type_attr(variable, keys::TYPE).and_then(|ty| types::storage_class(cx, ty));
    matches!(class, Some(S::RayPayloadKHR | S::IncomingRayPayloadKHR | S::CallableDataKHR | S::IncomingCallableDataKHR))
        && Decoration::Location.is_in(cx, module.attrs(variable))
}
