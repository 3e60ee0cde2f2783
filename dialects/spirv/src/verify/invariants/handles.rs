//! Images and samplers are used in the block that loads them, and are never chosen between (SPIR-V 2.16.1).

use spirula::{Context, OpId, Type, Value};

use super::function::{CheckedFunction, is_common_number};
use crate::{cfg, is_debug_info};

/// This is one rule, because promoting a variable that holds an image turns one form of the fault into another.
pub(super) const RULE: &str = "images and samplers";

#[inline]
fn is_handle(cx: &Context, ty: Type) -> bool {
    !is_common_number(ty) && cfg::is_handle(cx, ty)
}

/// Checks where the result of a load or of a `spirv.SampledImage` is used.
#[inline]
pub(super) fn check_definition(function: &mut CheckedFunction, op: OpId) {
    let body = function.body;
    let value = body.result(op, 0);
    if !is_handle(function.cx, body.ty(value)) {
        return;
    }
    let is_elsewhere = |&user: &OpId| body.parent_block(user) != body.parent_block(op) && !is_debug_info(&body, user);
    if let Some(user) = body.users(value).find(is_elsewhere) {
        function.report(RULE, user, "uses an image or sampler outside the block that loads it, which SPIR-V forbids");
    }
}

/// Checks a value that `op` selects, passes to a block, stores or leaves undefined.
#[inline]
pub(super) fn check_choice(function: &mut CheckedFunction, op: OpId, value: Value) {
    let body = function.body;
    // An undefined value that nothing uses is not written.
    if is_handle(function.cx, body.ty(value)) && body.has_uses(value) {
        function.report(RULE, op, "chooses, stores or leaves undefined an image or sampler, which SPIR-V forbids");
    }
}
