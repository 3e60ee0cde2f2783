//! What a module's capabilities mean for the numbers that its code may compute with.

use spirula::{OpId, Param, Type, View};

use crate::grammar::{self, Class};
use crate::{Capability, TargetEnv, attrs, keys, ops};

/// Whether the `spirv.module` around the view lists one of these capabilities. It allocates nothing.
pub fn declares(view: View, wanted: &[Capability]) -> bool {
    let cx = view.cx();
    let listed = || {
        let (outer, module) = view.symbol_table().owner()?;
        let &[_, Param::Attr(capabilities), _] = outer.attr(module, keys::VCE_TRIPLE)?.params(cx, attrs::VCE)? else {
            return None;
        };
        capabilities.as_array(cx)
    };
    let mut listed = listed().unwrap_or_default().iter().filter_map(|&capability| Capability::of(cx, capability));
    listed.any(|capability| wanted.contains(&capability))
}

/// Whether this scalar or vector is of 8 or 16 bits that the module may only load, store and convert.
pub(crate) fn is_storage_only(view: View, ty: Type) -> bool {
    const STORAGE: &[Capability] = &[
        Capability::StorageBuffer16BitAccess,
        Capability::UniformAndStorageBuffer16BitAccess,
        Capability::StoragePushConstant16,
        Capability::StorageInputOutput16,
        Capability::Float16Buffer,
        Capability::StorageBuffer8BitAccess,
        Capability::UniformAndStorageBuffer8BitAccess,
        Capability::StoragePushConstant8,
        Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
        Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
    ];
    let element = ty.element(view.cx());
    let arithmetic = match element.int_width(view.cx()) {
        Some(8) => Capability::Int8,
        Some(16) => Capability::Int16,
        None if element == Type::F16 => Capability::Float16,
        _ => return false,
    };
    let module = view.symbol_table().owner();
    if module.is_none_or(|(outer, module)| outer.attr(module, keys::VCE_TRIPLE).is_none()) {
        // A module that is being lowered declares nothing yet, so its target tells what it may come to declare.
        return TargetEnv::around(view).is_some_and(|target| !target.allows(arithmetic));
    }
    !declares(view, &[arithmetic]) && declares(view, STORAGE)
}

/// Evaluation rounds to nearest and keeps denormals, which float controls may forbid. It may also round
/// otherwise than the device does, which an `Invariant` output would show.
pub(super) fn may_fold(view: View, op: OpId) -> bool {
    const CONTROLS: &[Capability] = &[
        Capability::RoundingModeRTZ,
        Capability::DenormFlushToZero,
        Capability::RoundToInfinityINTEL,
        Capability::FunctionFloatControlINTEL,
    ];
    let only_moves_bits = || {
        matches!(view.kind(op), ops::SELECT | ops::BITCAST)
            || grammar::instruction(view.kind(op)).is_some_and(|row| row.class == Class::Composite)
    };
    let is_integer = |value| view.ty(value).element(view.cx()).int_width(view.cx()).is_some();
    let may_round = || !declares(view, CONTROLS) && view.attr(op, keys::FEEDS_INVARIANT).is_none();
    !view.results(op).any(|value| is_storage_only(view, view.ty(value)))
        && (view.inputs(op).chain(view.results(op)).all(is_integer) || may_round() || only_moves_bits())
}
