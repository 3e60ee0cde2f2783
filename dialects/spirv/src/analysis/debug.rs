//! Recognizes the instructions of the debug-information sets.

use spirula::{Body, OpId};

use crate::grammar::Set;
use crate::{attrs, ops};

// The three sets number these alike.
pub(crate) const SCOPE: u32 = 23;
pub(crate) const NO_SCOPE: u32 = 24;
pub(crate) const INLINED_AT: u32 = 25;
pub(crate) const DECLARE: u32 = 28;
pub(crate) const VALUE: u32 = 29;
pub(crate) const FUNCTION_DEFINITION: u32 = 101;
pub(crate) const LINE: u32 = 103;

/// Whether the op is an instruction of a debug-information set, which never changes what the code does.
#[inline]
pub fn is_debug_info(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::EXT_INST | ops::GLOBAL_EXT_INST) && set(body, op).is_some()
}

pub(crate) fn set(body: &Body, op: OpId) -> Option<Set> {
    let name = body.string_attr(op, "set")?;
    // Later versions of the shader set only add to it.
    let shader_set = name.starts_with("NonSemantic.Shader.DebugInfo.").then_some(Set::ShaderDebugInfo);
    shader_set.or_else(|| Set::named(name).filter(|set| matches!(set, Set::OpenClDebugInfo | Set::DebugInfo)))
}

pub(crate) fn instruction(body: &Body, op: OpId) -> Option<u32> {
    is_debug_info(body, op).then(|| attrs::as_word(body.cx(), body.attr(op, "instruction")?))?
}
