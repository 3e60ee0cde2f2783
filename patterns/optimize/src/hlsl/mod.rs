//! Makes the output of HLSL's front ends valid for Vulkan.
//!
//! HLSL passes textures, samplers and buffers around like numbers, and a shader may not. So everything is inlined, what
//! holds a resource is split and promoted as if resources could be merged, and in the end each merge must have turned
//! out to be of one resource.

mod addresses;
mod inline;
mod merges;
mod offsets;
mod storage_classes;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, Body, Context, Error, ErrorKind, OpId, Result, Rewriter, Type, TypeKind, View, passes};
use spirula_spirv::{
    Capability, Decoration, MergeResources, PointerType, Requirements, SourceLanguage, StorageClass, StructType, attrs,
    is_debug_info, is_resource, keys, ops, types,
};

pub(crate) use addresses::resolve_addresses;
pub(crate) use inline::{allow_inlining, inline_all};
pub(crate) use merges::resolve_merges;
pub(crate) use offsets::{has_variable_offset, make_offsets_constant};
pub(crate) use storage_classes::fix_storage_classes;

use crate::{Preserve, dead, descriptors};

/// The setting under which a module is legalized, beside [`MergeResources`].
pub(crate) struct Legalizing {
    /// Whether an offset that is no constant is illegal.
    pub checks_offsets: bool,
}

/// Tells which types hold a resource that the module may not keep in a variable.
pub(crate) struct Resources<'a> {
    cx: &'a Context,
    allows_pointers: bool,
    known: FxHashMap<Type, bool>,
}

impl<'a> Resources<'a> {
    pub(crate) fn new(view: View<'a>) -> Self {
        let variable_pointers = [Capability::VariablePointers, Capability::VariablePointersStorageBuffer];
        Self {
            cx: view.cx(),
            allows_pointers: spirula_spirv::declares(view, &variable_pointers),
            known: FxHashMap::default(),
        }
    }

    pub(crate) fn is_in(&mut self, ty: Type) -> bool {
        let cx = self.cx;
        if !matches!(ty.kind(cx), TypeKind::Dialect(_)) {
            return false;
        }
        *self.known.entry(ty).or_insert_with(|| {
            let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
            while let Some(ty) = pending.pop() {
                if is_resource(cx, ty) && !(self.allows_pointers && types::storage_class(cx, ty).is_some()) {
                    return true;
                }
                match StructType::of(cx, ty) {
                    Some(structure) if seen.insert(ty) => pending.extend(structure.members().map(|member| member.ty)),
                    Some(_) => {}
                    None => pending.extend(types::element(cx, ty, 0)),
                }
            }
            false
        })
    }

    /// Whether this points to a resource in the shader's own memory.
    fn is_behind(&mut self, ty: Type) -> bool {
        let is_own =
            |pointer: &PointerType| matches!(pointer.storage_class(), StorageClass::Function | StorageClass::Private);
        PointerType::of(self.cx, ty).filter(is_own).is_some_and(|pointer| self.is_in(pointer.pointee()))
    }

    /// Whether a function of this type takes or gives what it may not.
    fn is_passed_by(&mut self, signature: Type) -> bool {
        let Some((inputs, results)) = signature.as_function(self.cx) else { return false };
        let is_illegal_input = |this: &mut Self, ty| match types::storage_class(this.cx, ty) {
            Some(StorageClass::Uniform | StorageClass::PushConstant) => true,
            Some(StorageClass::StorageBuffer) => !this.allows_pointers,
            Some(_) => this.is_behind(ty),
            None => !is_resource(this.cx, ty) && this.is_in(ty),
        };
        inputs.iter().any(|&ty| is_illegal_input(self, ty)) || results.iter().any(|&ty| self.is_in(ty))
    }
}

/// How much of what is illegal is an error.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct Strictness {
    /// Takes the module for HLSL, whatever its `OpSource` says.
    pub is_hlsl: bool,
    /// Allows the offsets that `VK_KHR_maintenance8` does.
    pub allows_variable_offsets: bool,
}

/// Legalizes the body of a `spirv.module`, if it needs that. `simplify` optimizes one function.
pub(crate) fn legalize(
    rw: &mut Rewriter,
    strictness: Strictness,
    simplify: impl Fn(&mut Rewriter) -> Result<()> + Sync,
) -> Result<()> {
    let is_exempt =
        |declared: Requirements| !declared.has(Capability::Shader) || declared.has(Capability::BindlessTextureNV);
    // A library is legalized in the module that it is linked into, where its callers are.
    let is_library = rw.walk().all(|op| rw.kind(op) != ops::ENTRY_POINT);
    if is_library || Requirements::around(rw.view()).is_none_or(is_exempt) {
        return Ok(());
    }
    let is_hlsl = strictness.is_hlsl || rw.walk().any(|op| is_hlsl_source(rw, op));
    // A stripped module does not say its language, so offsets are made constant in any. Only in HLSL must that succeed.
    let checks_offsets = !strictness.allows_variable_offsets;
    let faulty = faults(rw.view(), checks_offsets);
    if !faulty.is_empty() {
        faulty.into_iter().for_each(|(global, _)| allow_inlining(rw, global));
        resolve_resources(rw, checks_offsets, simplify)?;
        require_legal(rw, checks_offsets && is_hlsl)?;
    }
    if is_hlsl {
        // Vulkan has neither structs of descriptors nor arrays of arrays of them.
        descriptors::split_aggregates(rw, descriptors::holds_descriptor_struct)?;
        descriptors::flatten_arrays(rw)?;
    }
    Ok(())
}

fn resolve_resources(
    rw: &mut Rewriter,
    checks_offsets: bool,
    simplify: impl Fn(&mut Rewriter) -> Result<()> + Sync,
) -> Result<()> {
    for function in rw.isolated_ops() {
        rw.enter(function, addresses::isolate_copies);
    }
    rw.with_setting(MergeResources, |rw| {
        inline_all(rw);
        dead::remove_dead_globals(rw, Preserve::ALL);
        passes::localize_globals(rw);
        rw.with_setting(Legalizing { checks_offsets }, |rw| rw.enter_all(&rw.isolated_ops(), &simplify))
    })?;
    dead::remove_dead_globals(rw, Preserve::ALL);
    Ok(())
}

fn require_legal(rw: &Rewriter, checks_offsets: bool) -> Result<()> {
    // A function that is exported has callers that are not known yet.
    let is_exported = |op| Decoration::LinkageAttributes.is_in(rw.cx(), rw.attrs(op));
    match faults(rw.view(), checks_offsets).into_iter().find(|&(global, _)| !is_exported(global)) {
        Some((_, error)) => Err(error.classify(ErrorKind::Unsupported)),
        None => Ok(()),
    }
}

/// Whether the op names HLSL as the source language. With full debug information, glslang writes no `OpSource`.
fn is_hlsl_source(body: &Body, op: OpId) -> bool {
    const COMPILATION_UNIT: i64 = 1;
    let cx = body.cx();
    let position = match body.kind(op) {
        ops::SOURCE => 0,
        _ if is_debug_info(body, op) && body.int_attr(op, "instruction") == Some(COMPILATION_UNIT) => 3,
        _ => return false,
    };
    let language = body.attr(op, keys::ARGUMENTS).and_then(|list| list.as_array(cx)?.get(position).copied());
    let number = |language: Attr| SourceLanguage::of(cx, language).or(attrs::as_word(cx, language).map(SourceLanguage));
    language.and_then(number) == Some(SourceLanguage::HLSL)
}

const UNRESOLVED: &str = "an image, sampler or buffer that depends on values at run time, which Vulkan does not allow; \
    index an array of descriptors instead";

/// The variables and functions of a module that are illegal, each with its first fault.
fn faults(module: View, checks_offsets: bool) -> Vec<(OpId, Error)> {
    let mut resources = Resources::new(module);
    let mut fault = |op| match module.kind(op) {
        ops::GLOBAL_VARIABLE if resources.is_behind(module.type_attr(op, keys::TYPE)?) => {
            Some(module.error(op, format_args!("holds {UNRESOLVED}")))
        }
        ops::FUNC if resources.is_passed_by(module.type_attr(op, keys::FUNCTION_TYPE)?) => {
            Some(module.error(op, "takes or returns an image, sampler or buffer, and cannot be inlined"))
        }
        ops::FUNC => fault_in(module.body().inner(op)?, &mut resources, checks_offsets),
        _ => None,
    };
    module.walk().filter_map(|op| Some((op, fault(op)?))).collect()
}

fn is_used(body: &Body, op: OpId) -> bool {
    body.users(body.result(op, 0)).any(|user| !is_debug_info(body, user))
}

fn fault_in(body: &Body, resources: &mut Resources, checks_offsets: bool) -> Option<Error> {
    body.walk().find_map(|op| {
        let verb = match body.kind(op) {
            ops::VARIABLE if resources.is_behind(body.ty(body.result(op, 0))) => "holds",
            ops::SELECT if resources.is_in(body.ty(body.result(op, 0))) => "chooses",
            ops::BRANCH | ops::BRANCH_CONDITIONAL | ops::SWITCH => {
                let mut passed = body.edges(op).iter().flat_map(|&edge| body.edge_args(edge));
                passed.any(|&value| resources.is_in(body.ty(value))).then_some("passes on")?
            }
            ops::UNDEF if resources.is_in(body.ty(body.result(op, 0))) && is_used(body, op) => {
                return Some(body.error(op, "is an image, sampler or buffer that is used but was never set"));
            }
            ops::COMPOSITE_CONSTRUCT if resources.is_in(body.ty(body.result(op, 0))) => "holds",
            _ if addresses::addresses_copy(body, op) => {
                return Some(body.error(op, "needs an input or an image itself, but is given something computed"));
            }
            _ if checks_offsets && has_variable_offset(body, op) => {
                let why = "has an offset that is no constant, which only a gather may; \
                    `-O=variable-offsets` allows it, for a device with VK_KHR_maintenance8";
                return Some(body.error(op, why));
            }
            _ => return None,
        };
        Some(body.error(op, format_args!("{verb} {UNRESOLVED}")))
    })
}
