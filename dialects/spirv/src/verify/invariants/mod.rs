//! The validation rules of SPIR-V and Vulkan that a pass could break, and that no single op's types show.
//!
//! Real compilers break several of them, so they are [invariants](OpDef::invariants): input that breaks one is taken,
//! and a pass is blamed only for a rule that held before it. The checks take one walk over each changed function.

mod constants;
mod decorations;
mod frozen;
mod function;
mod handles;
mod interface;
mod limits;
mod locations;
mod pointers;
mod sizes;

use spirula::{OpDef, OpId, View, Violations};

pub use frozen::check_frozen;

use self::function::CheckedFunction;
use crate::{Capability, Requirements, Version, ops};

/// Gives modules and functions their invariants.
pub(crate) fn attach(def: OpDef) -> OpDef {
    match def.kind() {
        ops::MODULE => def.invariants(check_module),
        ops::FUNC => def.invariants(check_function),
        _ => def,
    }
}

fn check_module(outer: View, op: OpId, violations: &mut Violations) {
    let Some(module) = outer.enter(op) else { return };
    let declared = Requirements::around(module).unwrap_or_else(|| Requirements::new(Version::V1_0, &[], &[]));
    // Kernels may round any conversion. A lowering to a shader has until its end to deal with that.
    if declared.has(Capability::Kernel) {
        violations.waive(decorations::ROUNDING);
    }
    if crate::target::has_physical_addressing(module) {
        violations.waive(pointers::LOGICAL);
    }
    if declared.has(Capability::BindlessTextureNV) {
        violations.waive(handles::RULE);
    }
    // A lowering only translates what it is given, so its input decides these. `spirv-val` checks both.
    if violations.follow_lowering() {
        violations.waive(limits::SIZE);
        violations.waive(limits::NESTING);
        violations.waive(pointers::LOGICAL);
    }
    if let Err(error) = sizes::Sizes::new(&module).check_globals() {
        violations.report(sizes::RULE, || error);
    }
    limits::check_globals(&module, violations);
    interface::check(module, &declared, violations);
}

fn check_function(outer: View, op: OpId, violations: &mut Violations) {
    // Outside a `spirv.module` a function is only partly lowered, or is a fragment for MLIR.
    let is_in_module = outer.owner().is_some_and(|(view, parent)| view.kind(parent) == ops::MODULE);
    let Some(body) = outer.enter(op).filter(|_| is_in_module) else { return };
    let mut function = CheckedFunction::new(body, violations);
    let mut counts = limits::Counts::default();
    let mut push_constants = pointers::PushConstantIndices::default();
    for op in body.walk() {
        let kind = body.kind(op);
        counts.note(&mut function, op);
        constants::check(&mut function, op);
        match kind {
            ops::LOAD | ops::SAMPLED_IMAGE => handles::check_definition(&mut function, op),
            ops::SELECT | ops::UNDEF | ops::SELECTION | ops::LOOP => {
                for value in body.results(op) {
                    handles::check_choice(&mut function, op, value);
                    pointers::check_choice(&mut function, op, value);
                }
            }
            ops::STORE => {
                handles::check_choice(&mut function, op, body.operand(op, 1));
                pointers::check_choice(&mut function, op, body.operand(op, 1));
            }
            ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN => {
                pointers::check_matrix_pointer(&mut function, op);
                push_constants.check(&mut function, op);
            }
            ops::FUNCTION_CALL => pointers::check_arguments(&mut function, op),
            ops::CONSTANT => pointers::check_constant(&mut function, op),
            _ => {}
        }
        decorations::check(&mut function, op);
        for &value in body.edges(op).iter().flat_map(|&edge| body.edge_args(edge)) {
            handles::check_choice(&mut function, op, value);
            pointers::check_choice(&mut function, op, value);
        }
    }
    counts.check(&mut function);
}
