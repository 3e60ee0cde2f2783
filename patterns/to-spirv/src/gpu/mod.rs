//! Kernels and their modules.

mod inline;
mod isolate;
mod matrices;
mod printf;
mod reductions;
mod shared_memory;
mod shuffles;

use spirula::{
    Attr, Body, Context, Error, NewOp, OpId, Param, Pattern, Point, Refusal, Result, Rewriter, Traits, Type, TypeKind,
    View,
};
use spirula_gpu as gpu;
use spirula_legalize::LazyRules;
use spirula_memref as memref;
use spirula_spirv::{
    AddressingModel, Capability, MemoryModel, PointerType, StorageClass, TargetEnv, abi, attrs, keys, ops,
};

use crate::abi::{NOALIAS_KEY, SHAPE_KEY, TWIN_KEY};
use crate::build::integers;
use crate::features::Features;
use crate::functions::{argument_attr, replace_function, signature};
use crate::limits;
use crate::lowering::Lowering;
use crate::memory::Added;
pub(crate) use isolate::isolate_kernels;
pub(crate) use matrices::{MATRIX_OPS, matrix_type};
pub(crate) use reductions::{combine, scratch_memory};

const KNOWN_BLOCK_SIZE: &str = "known_block_size";

pub(crate) fn is_kernel(body: &Body, op: OpId) -> bool {
    body.kind(op) == gpu::FUNC && body.attr(op, "gpu.kernel").is_some()
}

/// The workgroup size that a function's attributes state.
pub(crate) fn stated_size(body: &Body, function: OpId) -> Option<[u32; 3]> {
    let cx = body.cx();
    let listed = body.attr(function, abi::ENTRY_POINT_KEY).and_then(|abi| abi::field(cx, abi, "workgroup_size"));
    let mut sizes = match listed.and_then(|sizes| sizes.as_array(cx)) {
        Some(sizes) => sizes.iter().filter_map(|size| size.as_int(cx)).collect(),
        None => Some(integers(body, function, KNOWN_BLOCK_SIZE)).filter(|sizes| !sizes.is_empty())?,
    };
    sizes.resize(sizes.len().max(3), 1);
    let sizes: Vec<u32> =
        sizes.into_iter().map(|size| u32::try_from(size).ok().filter(|&n| n > 0)).collect::<Option<_>>()?;
    sizes.try_into().ok()
}

pub(crate) const HOST_ONLY: &str = "only the host can launch a kernel";

const NO_SIZE: &str = "Vulkan needs the size of a workgroup before it runs: give the kernel `spirv.entry_point_abi` \
    or `known_block_size` with three positive sizes, or launch it with one constant size";

/// The size of a workgroup of the kernel whose body this is.
pub(crate) fn workgroup_size(view: View) -> Result<[u32; 3], Refusal> {
    let kernel = view.owner().filter(|(outer, op)| is_kernel(outer, *op));
    let (outer, kernel) =
        kernel.ok_or("only a kernel knows the size of its workgroup; --gpu-isolate-kernels inlines")?;
    stated_size(&outer, kernel).ok_or(NO_SIZE.into())
}

/// The lowering cannot take a block that control never reaches: an op there may use its own result, and a memref may
/// belong to no buffer.
fn erase_unreachable_blocks(body: &mut Body) {
    // The blocks that SPIR-V's merge instructions name would have to be rebuilt, so a body with those is left alone.
    if !body.walk().any(|op| body.has(op, Traits::LABELS)) {
        body.erase_unreachable_blocks();
    }
}

/// The patterns for the ops that `gpu.rules` leaves to Rust.
pub(crate) fn patterns(features: Features) -> impl Iterator<Item = Pattern> {
    let printf = Pattern::convert("printf", gpu::PRINTF, move |cv, op| printf::printf(cv, op, features));
    matrices::patterns().into_iter().chain([printf])
}

/// Rewrites four things as accesses to memrefs, so that the lowering of memory serves them too: dynamic shared memory,
/// wide shuffles, reductions across the workgroup, and scalar arguments that have to be unpacked from a word.
pub(crate) fn prepare(rw: &mut Rewriter, features: Features, workgroup_rules: &LazyRules) -> Result<()> {
    erase_unreachable_blocks(rw);
    crate::loops::lower(rw)?;
    limits::check_subgroup_ops(rw)?;
    limits::check_matrix_products(rw)?;
    shared_memory::allocate(rw, features)?;
    shuffles::add_fallbacks(rw, workgroup_rules)?;
    reductions::expand_all_reduces(rw, workgroup_rules)?;
    let cx = rw.cx();
    let Some((outer, kernel)) = rw.owner().filter(|(outer, op)| is_kernel(outer, *op)) else { return Ok(()) };
    let Some(entry) = rw.entry(rw.root()) else { return Ok(()) };
    for (index, &ty) in signature(outer, kernel).0.iter().enumerate() {
        let is_plain = matches!(ty, Type::I32 | Type::I64 | Type::F32 | Type::F64 | Type::INDEX);
        if !is_plain && !matches!(ty.kind(cx), TypeKind::MemRef { .. } | TypeKind::Dialect(_)) {
            let arg = rw.args(entry)[index];
            let load = rw.at(Point::Start(entry)).build(NewOp::new(memref::LOAD).result(ty));
            let loaded = rw.result(load, 0);
            rw.replace_uses(arg, loaded);
            rw.set_operands(load, &[arg]);
            let space = stated_binding(&outer, kernel, index).and_then(|binding| Some(binding.class?.attr(cx)));
            rw.set_type(arg, cx.ty(TypeKind::MemRef { shape: Some([].into()), element: ty, layout: None, space }));
        }
    }
    Ok(())
}

/// Puts a `spirv.func` of type `ty` in place of a `gpu.func`. That of a kernel says where its arguments are bound.
/// `added` describes the last arguments.
pub(crate) fn replace_kernel(rw: &mut Rewriter, op: OpId, ty: Type, added: &[Added]) -> Result<()> {
    let cx = rw.cx();
    let mut new = NewOp::new(ops::FUNC);
    for key in [keys::SYM_NAME, keys::NAME, TargetEnv::KEY] {
        new = new.attr(key, rw.attr(op, key));
    }
    if is_kernel(rw, op) {
        let size = stated_size(rw, op).ok_or_else(|| rw.error(op, format_args!("has no workgroup size. {NO_SIZE}")))?;
        let stated = rw.attr(op, abi::ENTRY_POINT_KEY);
        let fields = stated.and_then(|stated| stated.params(cx, abi::ENTRY_POINT)?.first()?.as_attr());
        let fields = fields.unwrap_or(Attr::EMPTY_DICT).with(cx, "workgroup_size", attrs::words(cx, &size));
        let (inputs, _) = ty.as_function(cx).unwrap_or_default();
        new = new
            .attr(abi::ENTRY_POINT_KEY, cx.dialect_attr(abi::ENTRY_POINT, &[fields.into()]))
            .attr(keys::ARG_ATTRS, argument_attrs(rw, op, inputs, added));
    }
    replace_function(rw, op, ty, new);
    Ok(())
}

/// The fields of a `spirv.interface_var_abi`.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub(crate) set: u32,
    pub(crate) number: u32,
    /// The storage class of a value. A pointer has its own.
    pub(crate) class: Option<StorageClass>,
}

impl Binding {
    /// A dictionary of an argument's attributes that has only this one.
    fn dictionary(self, cx: &Context) -> Attr {
        let mut params = vec![Param::Int(self.set.into()), Param::Int(self.number.into())];
        params.extend(self.class.map(|class| Param::from(class.attr(cx))));
        Attr::EMPTY_DICT.with(cx, abi::INTERFACE_VARIABLE_KEY, cx.dialect_attr(abi::INTERFACE_VARIABLE, &params))
    }
}

/// What an argument's `spirv.interface_var_abi` says.
pub(crate) fn stated_binding(body: &Body, function: OpId, index: usize) -> Option<Binding> {
    let attr = argument_attr(body, function, index, abi::INTERFACE_VARIABLE_KEY)?;
    let (set, number, class) = abi::interface_variable(body.cx(), attr)?;
    Some(Binding { set, number, class })
}

/// Argument `i` is at set 0 and binding `i`, unless it says otherwise. Shapes are push constants.
fn argument_attrs(rw: &Rewriter, kernel: OpId, inputs: &[Type], added: &[Added]) -> Option<Attr> {
    let cx = rw.cx();
    let mut dictionaries = Vec::new();
    for (index, &ty) in inputs[..inputs.len() - added.len()].iter().enumerate() {
        let default = Binding { set: 0, number: index as u32, class: None };
        let binding = stated_binding(rw, kernel, index).unwrap_or(default);
        let is_value = PointerType::of(cx, ty).is_none();
        let class = is_value.then(|| binding.class.unwrap_or(StorageClass::StorageBuffer));
        let noalias = argument_attr(rw, kernel, index, NOALIAS_KEY);
        dictionaries.push(Binding { class, ..binding }.dictionary(cx).with(cx, NOALIAS_KEY, noalias));
    }
    let pushed = Binding { set: 0, number: 0, class: Some(StorageClass::PushConstant) };
    for argument in added {
        dictionaries.push(match *argument {
            Added::Shape(ref name) => pushed.dictionary(cx).with(cx, SHAPE_KEY, cx.string_attr(name)),
            Added::Twin(original) => dictionaries[original].with(cx, TWIN_KEY, attrs::word(cx, original as u32)),
        });
    }
    (!dictionaries.is_empty()).then(|| cx.array_attr(&dictionaries))
}

/// The target that a `gpu.module` names itself, as an attribute or among its `targets`.
fn own_target(body: &Body, module: OpId) -> Option<Attr> {
    let cx = body.cx();
    let listed = body.attr(module, "targets").and_then(|targets| targets.as_array(cx)).unwrap_or_default();
    listed
        .iter()
        .copied()
        .find(|&target| TargetEnv::of_attr(cx, target).is_some())
        .or(body.attr(module, TargetEnv::KEY))
}

/// Adds a `spirv.module` for each `gpu.module` in a body and in the modules inside it.
pub(crate) fn convert_modules(rw: &mut Rewriter, lowering: &Lowering, keeps_source: bool) -> Result<()> {
    let ops = rw.isolated_ops();
    let convert = |op| match rw.kind(op) {
        gpu::MODULE => convert_module(rw, op, lowering, keeps_source).err(),
        spirula::builtin::MODULE => rw.enter(op, |inner| convert_modules(inner, lowering, keeps_source)).err(),
        _ => None,
    };
    ops.into_iter().filter_map(convert).reduce(Error::and).map_or(Ok(()), Err)
}

fn convert_module(rw: &mut Rewriter, source: OpId, lowering: &Lowering, keeps_source: bool) -> Result<()> {
    let cx = rw.cx();
    let name = rw.fresh_symbol(&format!("__spv__{}", rw.symbol_name(source).map_or("", |name| cx.str(name))));
    let functions = rw.inner(source).into_iter().flat_map(|module| module.walk().filter_map(|op| module.inner(op)));
    let has_matrices = functions.into_iter().any(|body| body.walk().any(|op| MATRIX_OPS.contains(&body.kind(op))));
    let model = if has_matrices { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
    let body = if keeps_source { rw.inner(source).cloned() } else { rw.take_inner(source) };
    let new = NewOp::new(ops::MODULE)
        .attr(keys::SYM_NAME, cx.string_attr(cx.str(name)))
        .attr("addressing_model", AddressingModel::Logical.attr(cx))
        .attr("memory_model", model.attr(cx))
        .attr(TargetEnv::KEY, own_target(rw, source));
    let module = rw.before(source).build(new.inner(body.expect("a module is isolated")));
    if TargetEnv::of_op(rw, module).is_some_and(|target| !target.allows(Capability::Shader)) {
        return Err(rw.error(source, "cannot become a Vulkan shader: the target lacks the capability Shader"));
    }
    if !keeps_source {
        rw.erase(source);
    }
    rw.enter(module, |inner| crate::float_controls::lower_with_modes(inner, |inner| lowering.run(inner)))
}
