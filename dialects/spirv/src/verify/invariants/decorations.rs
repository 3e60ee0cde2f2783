//! The decorations that must be on particular instructions: `NonUniform` and `FPRoundingMode`.

use std::sync::LazyLock;

use spirula::{Attr, Body, OpId, Type, Use};

use super::function::CheckedFunction;
use crate::cfg::is_handle;
use crate::{Decoration, PointerType, StorageClass, is_debug_info, ops, types};

const NON_UNIFORM: &str = "NonUniform";
pub(super) const ROUNDING: &str = "FPRoundingMode";

static NON_UNIFORM_KEY: LazyLock<&str> = LazyLock::new(|| Decoration::NonUniform.key());
static ROUNDING_KEY: LazyLock<&str> = LazyLock::new(|| Decoration::FPRoundingMode.key());

#[inline]
pub(super) fn check(function: &mut CheckedFunction, op: OpId) {
    let body = function.body;
    if body.attrs(op) == Attr::EMPTY_DICT || body.results(op).len() != 1 {
        return;
    }
    if is_non_uniform(&body, op) {
        check_non_uniform(function, op);
    }
    if body.attr(op, &ROUNDING_KEY).is_some() {
        check_rounding(function, op);
    }
}

fn is_non_uniform(body: &Body, op: OpId) -> bool {
    body.attr(op, &NON_UNIFORM_KEY).is_some()
}

/// Whether a value of this type is an image or sampler, or leads to one or into a buffer.
fn names_resource(function: &CheckedFunction, ty: Type) -> bool {
    use StorageClass as S;
    let class = types::storage_class(function.cx, ty);
    matches!(class, Some(S::UniformConstant | S::Uniform | S::StorageBuffer | S::Image)) || is_handle(function.cx, ty)
}

/// Vulkan looks for `NonUniform` on the very operand through which a resource is accessed (VUID 10148 and 10149). So the
/// decoration must be on each step from a non-uniform resource to the access.
fn check_non_uniform(function: &mut CheckedFunction, op: OpId) {
    let body = function.body;
    let resource = body.result(op, 0);
    if !names_resource(function, body.ty(resource)) {
        return;
    }
    for user in body.users(resource) {
        let is_step = match body.kind(user) {
            ops::LOAD => is_handle(function.cx, body.ty(body.result(user, 0))),
            ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN | ops::IMAGE_TEXEL_POINTER => true,
            ops::SAMPLED_IMAGE | ops::IMAGE | ops::COPY_OBJECT => true,
            // The steps go on where this check does not follow, and inlining or promotion will bring them into view.
            ops::FUNCTION_CALL | ops::RETURN_VALUE | ops::SELECT => return function.violations.waive(NON_UNIFORM),
            ops::COMPOSITE_CONSTRUCT | ops::COMPOSITE_INSERT | ops::MLIR_DECORATE => {
                return function.violations.waive(NON_UNIFORM);
            }
            ops::STORE if body.operand(user, 1) == resource => return function.violations.waive(NON_UNIFORM),
            _ if !body.edges(user).is_empty() => return function.violations.waive(NON_UNIFORM),
            _ => false,
        };
        if is_step && !is_non_uniform(&body, user) && body.has_uses(body.result(user, 0)) {
            function.report(NON_UNIFORM, user, "leads on from a NonUniform resource, so it must be NonUniform too");
        }
    }
}

/// In a shader, only a conversion that is stored as 16-bit floats may have a rounding mode (SPIR-V 2.16.2).
fn check_rounding(function: &mut CheckedFunction, op: OpId) {
    use StorageClass as S;
    let body = function.body;
    let cx = function.cx;
    let stores_halves = |at: Use| {
        let store = body.user(at);
        if body.kind(store) != ops::STORE || body.as_operand(at) != Some(1) {
            return is_debug_info(&body, store);
        }
        let pointer = body.ty(body.operand(store, 0));
        let class = types::storage_class(cx, pointer);
        let is_half = PointerType::of(cx, pointer).is_none_or(|to| to.pointee().element(cx).bit_width(cx) == Some(16));
        is_half && matches!(class, Some(S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::Output))
    };
    if body.kind(op) != ops::F_CONVERT || !body.uses(body.result(op, 0)).all(stores_halves) {
        let rule =
            "a shader allows one only on a conversion that is just stored as 16-bit floats in a buffer or output";
        function.report(ROUNDING, op, format_args!("has a rounding mode, but {rule}"));
    }
}
