//! What may be done with pointers, and how push constants may be indexed.

use rustc_hash::FxHashSet;
use spirula::{OpId, Traits, Value, View};

use super::function::{CheckedFunction, is_common_number};
use crate::analysis::{addresses_matrix, indexed_types, is_array};
use crate::target::is_constant;
use crate::{BuiltIn, Decoration, StorageClass, is_access_chain, is_debug_info, keys, ops, types};

pub(super) const LOGICAL: &str = "logical pointers";
const PHYSICAL: &str = "physical pointers";
const PUSH_CONSTANT_INDEX: &str = "push-constant indices";

#[inline]
fn storage_class(function: &CheckedFunction, value: Value) -> Option<StorageClass> {
    let ty = function.body.ty(value);
    if is_common_number(ty) { None } else { types::storage_class(function.cx, ty) }
}

/// Checks a value that `op` selects, passes to a block, stores or leaves undefined. No capability allows that of a
/// pointer into these storage classes.
#[inline]
pub(super) fn check_choice(function: &mut CheckedFunction, op: OpId, value: Value) {
    use StorageClass as S;
    let Some(class) = storage_class(function, value) else { return };
    let is_never_variable = matches!(
        class,
        S::Function | S::Private | S::Uniform | S::UniformConstant | S::PushConstant | S::Input | S::Output
    );
    if is_never_variable && function.body.kind(op) != ops::UNDEF {
        function.report(LOGICAL, op, format_args!("chooses or stores a pointer into {class}, which SPIR-V forbids"));
    }
}

/// A call may pass private memory only as a whole variable.
pub(super) fn check_arguments(function: &mut CheckedFunction, call: OpId) {
    let body = function.body;
    for &argument in body.operands(call) {
        let is_private =
            matches!(storage_class(function, argument), Some(StorageClass::Function | StorageClass::Private));
        if is_private && body.defining_op(argument).is_some_and(|def| is_access_chain(&body, def)) {
            function.report(LOGICAL, call, "passes a pointer to a part of a variable, which SPIR-V forbids");
        }
    }
}

#[inline]
pub(super) fn check_constant(function: &mut CheckedFunction, op: OpId) {
    let value = function.body.result(op, 0);
    if storage_class(function, value) == Some(StorageClass::PhysicalStorageBuffer) && function.body.has_uses(value) {
        function.report(PHYSICAL, op, "is a null pointer into PhysicalStorageBuffer, which SPIR-V forbids");
    }
}

/// The layout of a matrix belongs to the struct around it. So an address of a matrix, or of a part of one, has a meaning
/// only while the access chain that made it is in view (SPIR-V 2.16.1).
#[inline]
pub(super) fn check_matrix_pointer(function: &mut CheckedFunction, chain: OpId) {
    let body = function.body;
    if !addresses_matrix(body, chain) {
        return;
    }
    let pointer = body.result(chain, 0);
    let is_allowed = |user| match body.kind(user) {
        ops::STORE => body.operand(user, 1) != pointer,
        ops::LOAD => true,
        _ => is_access_chain(&body, user) || is_debug_info(&body, user),
    };
    if let Some(user) = body.users(pointer).find(|&user| !is_allowed(user)) {
        function.report(
            PHYSICAL,
            user,
            "uses the address of a matrix other than to load or store, which SPIR-V forbids",
        );
    }
}

/// Checks that arrays of push constants have dynamically uniform indices (VUID 04745).
///
/// That cannot be decided in general. An index that is computed from the invocation's own id breaks the rule. Any other
/// index that is no constant waives it, since a pass may merely bring such a computation into view.
#[derive(Default)]
pub(super) struct PushConstantIndices {
    /// The values that have been searched, so that the search takes linear time in all.
    searched: FxHashSet<Value>,
    has_found_one: bool,
}

impl PushConstantIndices {
    #[inline]
    pub(super) fn check(&mut self, function: &mut CheckedFunction, chain: OpId) {
        let body = function.body;
        if self.has_found_one || storage_class(function, body.operand(chain, 0)) != Some(StorageClass::PushConstant) {
            return;
        }
        for (composite, index) in indexed_types(body, chain) {
            if !is_array(function.cx, composite) || is_constant(&body, index) {
                continue;
            }
            self.has_found_one = self.depends_on_invocation(body, index);
            if self.has_found_one {
                let message = "indexes an array of push constants by a value that differs between invocations";
                return function.report(PUSH_CONSTANT_INDEX, chain, format_args!("{message}, which Vulkan forbids"));
            }
            function.violations.waive(PUSH_CONSTANT_INDEX);
        }
    }

    fn depends_on_invocation(&mut self, body: View, index: Value) -> bool {
        let mut pending = vec![index];
        while let Some(value) = pending.pop() {
            let Some(op) = body.defining_op(value).filter(|_| self.searched.insert(value)) else { continue };
            match body.kind(op) {
                ops::ADDRESS_OF if is_invocation_id(body, op) => return true,
                ops::LOAD
                    if types::storage_class(body.cx(), body.ty(body.operand(op, 0))) == Some(StorageClass::Input) =>
                {
                    pending.push(body.operand(op, 0));
                }
                // A subgroup op, such as a broadcast, may make a value uniform.
                _ if body.effects(op).contains(Traits::NO_EFFECT) && !body.effects(op).contains(Traits::CONVERGENT) => {
                    pending.extend(body.operands(op));
                }
                _ => {}
            }
        }
        false
    }
}

fn is_invocation_id(body: View, address: OpId) -> bool {
    let built_in = || {
        let (module, variable) = body.resolve(body.attr(address, keys::VARIABLE)?)?;
        BuiltIn::of_decoration(body.cx(), module.attr(variable, Decoration::BuiltIn.key())?)
    };
    matches!(
        built_in(),
        Some(
            BuiltIn::LocalInvocationId
                | BuiltIn::LocalInvocationIndex
                | BuiltIn::GlobalInvocationId
                | BuiltIn::SubgroupLocalInvocationId
                | BuiltIn::VertexIndex
                | BuiltIn::FragCoord
        )
    )
}
