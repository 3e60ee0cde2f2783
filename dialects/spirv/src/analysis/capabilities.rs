//! What a module's capabilities allow its code to do with values of each type.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula::{Context, Param, Type, TypeKind, View};

use crate::{Capability, PlainType, RuntimeArrayType, StorageClass, StructType, TargetEnv, attrs, keys, types};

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

/// A [setting](spirula::Rewriter::with_setting) under which [`can_merge`] also allows [resources](is_resource). A pass
/// that sets it must resolve each such merge before it ends.
pub struct MergeResources;

/// Whether this is an image, a sampler, an acceleration structure or a logical pointer. A shader must name those where
/// it uses them, while HLSL passes them around like numbers.
pub fn is_resource(cx: &Context, ty: Type) -> bool {
    crate::cfg::is_handle(cx, ty)
        || PlainType::of(cx, ty) == Some(PlainType::AccelerationStructure)
        || types::storage_class(cx, ty).is_some_and(|class| class != StorageClass::PhysicalStorageBuffer)
}

/// Whether the module allows a block argument of this type. A shader's logical pointers and opaque handles, and numbers
/// that it may only load and store, cannot be merged.
pub fn can_merge(view: View, ty: Type) -> bool {
    let cx = view.cx();
    let (mut pending, mut seen) = (SmallVec::<[Type; 8]>::from_elem(ty, 1), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let is_fine = match ty.kind(cx) {
            TypeKind::Dialect(_) if !seen.insert(ty) => true,
            TypeKind::Dialect(_) if let Some(structure) = StructType::of(cx, ty) => {
                pending.extend(structure.members().map(|member| member.ty));
                true
            }
            TypeKind::Dialect(_) if let Some(element) = types::element(cx, ty, 0) => {
                pending.push(element);
                RuntimeArrayType::of(cx, ty).is_none()
            }
            TypeKind::Dialect(_) => {
                types::storage_class(cx, ty) == Some(StorageClass::PhysicalStorageBuffer)
                    || declares(view, &[Capability::Kernel, Capability::Addresses])
                    || view.setting::<MergeResources>().is_some() && is_resource(cx, ty)
            }
            _ => !is_storage_only(view, ty),
        };
        if !is_fine {
            return false;
        }
    }
    true
}
