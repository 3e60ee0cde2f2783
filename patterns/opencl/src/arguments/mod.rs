//! `--opencl-lower-arguments`: makes a global variable of each kernel argument, and a compute shader of the kernel.
//!
//! Memory is declared as bytes, and cast to the pointer type that the argument had. The types that it ends up with, and
//! the logical addressing model, are left to `--opencl-lower-pointers`. `docs/opencl.md` gives the ABI.

mod launch;
mod sets;
mod sharing;
mod slots;
mod values;

use spirula::{Attr, Body, Name, NewOp, Result, Rewriter, Type, Value};
use spirula_spirv::{
    ArrayType, Capability, Dim, ExecutionModel, ImageType, MemoryModel, PointerType, Requirements, RuntimeArrayType,
    StorageClass, StructType, Version, attrs, keys, ops,
};

use crate::Options;
use crate::build::{address_of, at_entry, bitcast, pointee};
use crate::images::{is_sampler, load_at_each_use};
use crate::module::{
    Kernel, bound, declare, erase_unused, global_variable, is_by_value, parameter_attrs, retype_kernel,
    stated_alignment,
};
use crate::reflection::{Fact, Reflection};
use crate::sizes::Sizes;
use launch::Launch;
pub(crate) use launch::PUSHED;
use sets::Sets;
use sharing::Sharing;
pub(crate) use slots::PER_WORK_ITEM;

/// On a parameter, the operands of its `ArgumentInfo`.
pub(crate) const ARGUMENT_INFO: &str = "opencl.argument_info";
/// On a parameter that a step has added: the instruction that describes it, and the argument that it tells about.
pub(crate) const TOLD: &str = "opencl.told";
/// On an image parameter that a step has added, the argument whose binding it shares.
pub(crate) const VIEW_OF: &str = "opencl.view_of";
/// The flag of a kernel that says so.
const MAY_USE_PRINTF: u32 = 1;

pub(crate) fn lower(module: &mut Rewriter, op: spirula::OpId, options: &Options) -> Result<()> {
    let cx = module.cx();
    let lowered = module.enter(op, |module| -> Result<bool> {
        let kernels = Kernel::all(module, ExecutionModel::Kernel)?;
        let sizes = Sizes::new(module);
        let arguments = kernels.iter().map(|kernel| classify(module, &sizes, kernel)).collect::<Result<Vec<_>>>()?;
        let locals =
            arguments.iter().map(|all| all.iter().filter(|one| matches!(one.kind, Kind::Local { .. })).count());
        let launch = Launch::new(module, &kernels, locals.max().unwrap_or(0) as u32, options);
        let sets = Sets::new(module, options);
        let takes_descriptor = |argument: &Argument| matches!(argument.kind, Kind::Buffer | Kind::Handle(_));
        let needs_descriptor = sets.must_be_alike() && arguments.iter().flatten().any(takes_descriptor);
        let reflection = Reflection::new(options);
        let mut lowering = Lowering { options, sizes, launch, sets, needs_descriptor, reflection };
        let mut unbound = Vec::new();
        for (kernel, arguments) in kernels.iter().zip(arguments) {
            if lowering.lower_kernel(module, kernel, &arguments)? == 0 {
                unbound.push(*kernel);
            }
        }
        lowering.sets.bind_printf(module, &unbound, &mut lowering.reflection)?;
        erase_unused(module, |module, op| [PUSHED, PER_WORK_ITEM].iter().any(|&mark| module.attr(op, mark).is_some()));
        Ok(!kernels.is_empty())
    })?;
    if lowered {
        let version = spirula_spirv::TargetEnv::of_op(module, op).map_or(Version::V1_4, |target| target.version());
        // `-O` reads the capabilities to learn which rules for floats hold.
        let mut capabilities = vec![Capability::Shader];
        capabilities.extend(module.inner(op).into_iter().flat_map(spirula_spirv_math::float_control_capabilities));
        module.set_attr(op, "memory_model", MemoryModel::GLSL450.attr(cx));
        module.set_attr(op, keys::VCE_TRIPLE, Requirements::new(version, &capabilities, &[]).attr(cx));
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Kind {
    Buffer,
    Local {
        element_size: u32,
    },
    /// An image or a sampler.
    Handle(Fact),
    /// Passed by value: a scalar or vector, or a struct behind a pointer.
    Value {
        content: Type,
        size: u64,
        alignment: u64,
    },
    /// A word that the host tells about the argument with this ordinal.
    Told(Fact, u32),
}

struct Argument {
    ordinal: u32,
    value: Value,
    ty: Type,
    name: Option<Attr>,
    /// All that `clGetKernelArgInfo` tells.
    info: Option<Attr>,
    /// The ordinal of the image that this is too, with another type.
    view_of: Option<u32>,
    kind: Kind,
}

fn classify(module: &Body, sizes: &Sizes, kernel: &Kernel) -> Result<Vec<Argument>> {
    let cx = module.cx();
    let body = module.inner(kernel.function).expect("a kernel has a body");
    let values = body.parameters();
    let argument = |(ordinal, &value): (usize, &Value)| {
        let ty = body.ty(value);
        let attrs = parameter_attrs(module, kernel.function, ordinal);
        let by_value = |content, stated: Option<u64>| {
            let layout = sizes.layout(content).filter(|layout| layout.size < 1 << 24)?;
            Some(Kind::Value { content, size: layout.size, alignment: stated.unwrap_or(layout.alignment) })
        };
        let kind = match PointerType::of(cx, ty).map(|pointer| (pointer.storage_class(), pointer.pointee())) {
            Some((StorageClass::CrossWorkgroup | StorageClass::UniformConstant, _)) => Some(Kind::Buffer),
            Some((StorageClass::Workgroup, _)) => {
                Some(Kind::Local { element_size: local_element_size(body, sizes, value, attrs) })
            }
            Some((StorageClass::Function, content)) if is_by_value(cx, attrs) => {
                by_value(content, stated_alignment(cx, attrs))
            }
            Some(_) => None,
            None if let Some(told) = attrs.get(cx, TOLD) => told_kind(cx, told),
            None => handle_fact(cx, ty).map(Kind::Handle).or_else(|| by_value(ty, None)),
        };
        let why =
            || format!("takes argument {ordinal} as {}, which is no type of an OpenCL C argument", cx.display(ty));
        let kind = kind.ok_or_else(|| kernel.refuse(module, kernel.function, why()))?;
        Ok(Argument {
            ordinal: ordinal as u32,
            value,
            ty,
            name: attrs.get(cx, keys::NAME),
            info: attrs.get(cx, ARGUMENT_INFO),
            view_of: attrs.get(cx, VIEW_OF).and_then(|ordinal| attrs::as_word(cx, ordinal)),
            kind,
        })
    };
    values.iter().enumerate().map(argument).collect()
}

fn told_kind(cx: &spirula::Context, told: Attr) -> Option<Kind> {
    let &[number, ordinal] = told.as_array(cx)? else { return None };
    let facts = [
        Fact::ImageArgumentInfoChannelOrderPushConstant,
        Fact::ImageArgumentInfoChannelDataTypePushConstant,
        Fact::NormalizedSamplerMaskPushConstant,
    ];
    let fact = facts.into_iter().find(|&fact| attrs::as_word(cx, number) == Some(fact as u32))?;
    Some(Kind::Told(fact, attrs::as_word(cx, ordinal)?))
}

fn handle_fact(cx: &spirula::Context, ty: Type) -> Option<Fact> {
    if is_sampler(cx, ty) {
        return Some(Fact::ArgumentSampler);
    }
    let image = ImageType::of(cx, ty)?.description();
    Some(match (image.sampled?, image.dim == Dim::Buffer) {
        (true, false) => Fact::ArgumentSampledImage,
        (true, true) => Fact::ArgumentUniformTexelBuffer,
        (false, false) => Fact::ArgumentStorageImage,
        (false, true) => Fact::ArgumentStorageTexelBuffer,
    })
}

/// The size of what a `local` pointer points to in the source. Its type does not tell, but its alignment is that of
/// the element, which for a scalar or vector is the size too. A struct shows in the casts of the pointer.
fn local_element_size(body: &Body, sizes: &Sizes, pointer: Value, attrs: Attr) -> u32 {
    let cx = body.cx();
    let natural = || Some(sizes.layout(pointee(body, pointer)?)?.alignment);
    let alignment = stated_alignment(cx, attrs).or_else(natural).unwrap_or(1);
    let casts = body.users(pointer).filter(|&op| body.kind(op) == ops::BITCAST).map(|cast| body.result(cast, 0));
    let structs =
        casts.chain([pointer]).filter_map(|cast| pointee(body, cast)).filter(|&ty| StructType::of(cx, ty).is_some());
    let layouts =
        structs.filter_map(|ty| sizes.layout(ty)).filter(|layout| layout.alignment == alignment && layout.size > 0);
    layouts.filter_map(|layout| u32::try_from(layout.size).ok()).min().unwrap_or(alignment as u32)
}

struct Lowering<'a> {
    options: &'a Options,
    sizes: Sizes<'a>,
    launch: Launch,
    sets: Sets,
    /// Whether a kernel that has no descriptor is to get one, for its by-value arguments.
    needs_descriptor: bool,
    reflection: Reflection,
}

impl Lowering<'_> {
    fn describe_kernel(&mut self, module: &mut Rewriter, kernel: &Kernel, arguments: &[Argument]) -> Attr {
        let cx = module.cx();
        let identity = [cx.symbol_attr(kernel.symbol), cx.string_attr(cx.str(kernel.name))];
        let is_added = |argument: &Argument| matches!(argument.kind, Kind::Told(..)) || argument.view_of.is_some();
        let count = arguments.iter().filter(|argument| !is_added(argument)).count() as u32;
        let flags = if self.sets.may_print(module, kernel) { MAY_USE_PRINTF } else { 0 };
        // clvk reads the last two operands whether they are there or not.
        if self.options.clvk || flags != 0 || self.launch.requires_sub_group_size(kernel) {
            let attributes = cx.string_attr(&self.launch.attributes(kernel));
            return self.reflection.add(module, Fact::Kernel, &identity, &[count, flags], Some(attributes));
        }
        self.reflection.add(module, Fact::Kernel, &identity, &[count], None)
    }

    /// Gives the number of its descriptors.
    fn lower_kernel(&mut self, module: &mut Rewriter, kernel: &Kernel, arguments: &[Argument]) -> Result<u32> {
        let cx = module.cx();
        let declaration = self.describe_kernel(module, kernel, arguments);
        let set = self.sets.arguments;
        let sharing = Sharing::new(module, kernel, arguments);
        let mut bindings = 0;
        let mut locals = 0;
        let mut places = rustc_hash::FxHashMap::default();
        for argument in arguments {
            let (content, class, fact, place) = match argument.kind {
                Kind::Buffer => (
                    RuntimeArrayType::get(cx, Type::I8),
                    StorageClass::StorageBuffer,
                    Fact::ArgumentStorageBuffer,
                    [set, bindings],
                ),
                Kind::Handle(fact) => (argument.ty, StorageClass::UniformConstant, fact, [set, bindings]),
                Kind::Local { element_size } => {
                    let (id, length) = self.launch.local_length(module, kernel, locals);
                    let array =
                        ArrayType::sized_by(cx, ArrayType::get(cx, Type::I8, element_size), cx.symbol_attr(length));
                    (array, StorageClass::Workgroup, Fact::ArgumentWorkgroup, [id, element_size])
                }
                Kind::Value { .. } | Kind::Told(..) => continue,
            };
            let (mut variable, pointer) = global_variable(cx, content, class);
            let shared_place = argument.view_of.and_then(|ordinal| places.get(&ordinal).copied());
            if class == StorageClass::Workgroup {
                locals += 1;
            } else if let Some(place) = shared_place {
                variable = bound(cx, variable, place);
            } else {
                variable = bound(cx, variable, place);
                places.insert(argument.ordinal, place);
                bindings += 1;
            }
            for decoration in sharing.decorations(module, kernel, argument) {
                variable = variable.attr(decoration.key(), Attr::UNIT);
            }
            if shared_place.is_none() {
                self.describe(module, fact, declaration, argument, &place);
            }
            replace_by_global(module, kernel, argument, variable, pointer);
        }
        let pushed = self.pass_values(module, kernel, declaration, arguments, &mut bindings)?;
        self.launch.apply(module, kernel, declaration, pushed, &mut self.reflection)?;

        module.enter(kernel.function, |rw| rw.entry(rw.root()).map(|entry| rw.retain_args(entry, |_| false)));
        module.set_attr(kernel.function, keys::ARG_ATTRS, None);
        module.set_attr(kernel.entry_point, "execution_model", ExecutionModel::GLCompute.attr(cx));
        retype_kernel(module, kernel.function);
        Ok(bindings)
    }

    fn describe(&mut self, module: &mut Rewriter, fact: Fact, declaration: Attr, argument: &Argument, place: &[u32]) {
        let known = argument.info.and_then(|info| info.as_array(module.cx())).unwrap_or(argument.name.as_slice());
        let info = (!known.is_empty()).then(|| self.reflection.add(module, Fact::ArgumentInfo, known, &[], None));
        self.reflection.add(module, fact, &[declaration], &[&[argument.ordinal], place].concat(), info);
    }
}

fn declare_for(module: &mut Rewriter, kernel: &Kernel, part: &str, new: NewOp) -> Name {
    declare(module, kernel.function, &format!("{}.{part}", module.cx().str(kernel.name)), new)
}

fn replace_by_global(module: &mut Rewriter, kernel: &Kernel, argument: &Argument, variable: NewOp, pointer: Type) {
    let name = argument.name.and_then(|name| name.as_str(module.cx()));
    let part = name.map_or_else(|| format!("arg{}", argument.ordinal), str::to_owned);
    let global = declare_for(module, kernel, &part, variable);
    module.enter(kernel.function, |rw| {
        at_entry(rw);
        let address = address_of(rw, global, pointer);
        if matches!(argument.kind, Kind::Handle(_)) {
            load_at_each_use(rw, argument.value, address);
        } else {
            let pointer = bitcast(rw, address, argument.ty);
            rw.replace_uses(argument.value, pointer);
        }
    });
}
