//! `--opencl-lower-builtins`: turns OpenCL's built-in functions and variables into what Vulkan has.
//!
//! The functions are the rules in `rules/`. This file runs them, and refuses whatever is left that Vulkan lacks.

mod floats;
mod natives;
mod synchronization;
mod work_items;

use rustc_hash::FxHashSet;
use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::rules::RuleSet;
use spirula::{Body, Context, OpId, Result, Rewriter};
use spirula_spirv::grammar::{self, Class, Set};
use spirula_spirv::{Decoration, ExecutionModel, TargetEnv, flatten_regions, keys, ops};
use spirula_spirv_math::{SpecialValues, declare_float_controls};

use crate::Options;
use crate::functions::MEMSET;
use crate::module::{Kernel, is_defined, named_by, symbol_of};
pub(crate) use work_items::built_in_at;

macro_rules! rule_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../rules/", $name)))),*] };
}

pub(crate) fn rules(cx: &Context, native_math: bool) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    natives::add_to(&mut rules);
    let always = rule_files!("integers.rules", "floats.rules", "functions.rules", "conversions.rules", "memory.rules");
    let asked = rule_files!("native.rules").into_iter().filter(|_| native_math);
    always.into_iter().chain(asked).try_for_each(|(name, text)| rules.load(name, text))?;
    Ok(rules)
}

pub(crate) fn conversion(cx: &Context, options: &Options) -> Result<Conversion> {
    Ok(Conversion::new(
        Target::default(),
        TypeConverter::new(|_, ty| Ok(ty)),
        rules(cx, options.native_math)?.patterns(),
    ))
}

pub(crate) fn lower(module: &mut Rewriter, conversion: &Conversion, options: &Options) -> Result<()> {
    let defaults = floats::Defaults::by_function(module);
    let no_defaults = floats::Defaults::default();
    let mut lowered = Vec::new();
    for kernel in Kernel::all(module, ExecutionModel::Kernel)? {
        let special_values = module.enter(kernel.function, |rw| -> Result<_> {
            floats::state_modes(rw, defaults.get(&kernel.symbol).unwrap_or(&no_defaults), options.native_math);
            let special_values = if options.native_math { SpecialValues::GivenUp } else { floats::special_values(rw) };
            work_items::lower(rw, &kernel)?;
            conversion.partial(rw)?;
            flatten_regions(rw);
            synchronization::lower(rw);
            refuse_leftovers(rw, &kernel)?;
            floats::forbid_contraction(rw);
            drop_kernel_decorations(rw);
            Ok(special_values)
        })?;
        lowered.push((kernel.function, special_values));
    }
    declare_float_controls(module, &lowered);
    Ok(())
}

/// Drops the decorations that only kernels may have.
fn drop_kernel_decorations(rw: &mut Rewriter) {
    let hints =
        [Decoration::FPFastMathMode, Decoration::NoSignedWrap, Decoration::NoUnsignedWrap, Decoration::MaxByteOffset];
    let hints = hints.map(Decoration::key);
    for op in rw.walk().collect::<Vec<_>>() {
        // On a memory access, `alignment` is an operand, and the decoration has a longer key.
        let is_access = matches!(rw.kind(op), ops::LOAD | ops::STORE | ops::COPY_MEMORY | ops::COPY_MEMORY_SIZED);
        let alignment = if is_access { "spirv.alignment" } else { "alignment" };
        for key in hints.into_iter().chain([alignment]) {
            if rw.attr(op, key).is_some() {
                rw.set_attr(op, key, None);
            }
        }
    }
}

fn refuse_leftovers(rw: &Rewriter, kernel: &Kernel) -> Result<()> {
    let vulkan = crate::vulkan();
    let mut seen = FxHashSet::default();
    for op in rw.walk() {
        if rw.kind(op) == ops::FUNCTION_CALL {
            check_call(rw, kernel, op)?;
        } else if seen.insert(rw.kind(op))
            && let Some(why) = why_not(rw, &vulkan, op)
        {
            return Err(kernel.refuse(rw, op, why));
        }
    }
    Ok(())
}

fn check_call(rw: &Rewriter, kernel: &Kernel, call: OpId) -> Result<()> {
    let Some((module, callee)) = named_by(rw.view(), call, keys::CALLEE) else {
        return Err(kernel.refuse(rw, call, "calls its kernel"));
    };
    let symbol = symbol_of(module, callee);
    if symbol.starts_with(MEMSET) {
        return Ok(());
    }
    let name = natives::demangle(symbol);
    let why = if name.starts_with("get_image_channel") {
        "but Vulkan cannot tell an image's channel order or data type"
    } else if is_defined(module, callee) {
        "which is not inlined: run `--inline` first, and keep a kernel under a million instructions"
    } else {
        "which is neither defined nor a built-in function that Vulkan can compute"
    };
    Err(kernel.refuse(rw, call, format_args!("calls `{name}`, {why}")))
}

/// Why Vulkan cannot have an op of this kind, unless it can or a later step lowers it.
fn why_not(body: &Body, vulkan: &TargetEnv, op: OpId) -> Option<&'static str> {
    let kind = body.kind(op);
    let Some(row) = grammar::instruction(kind) else { return Some("is no instruction of SPIR-V") };
    let is_lowered_later = crate::pointers::is_lowered(kind) || row.class == Class::Image;
    Some(match (row.set, row.class) {
        _ if is_lowered_later => return None,
        _ if kind == ops::CL_PRINTF => "prints, which Vulkan cannot",
        _ if kind == ops::FUNCTION_POINTER_CALL_INTEL => "calls through a pointer, which Vulkan cannot",
        (Set::OpenCl, _) => "has operands of types that OpenCL does not define it for",
        (_, Class::Pipe) => "uses a pipe, which Vulkan lacks",
        (_, Class::DeviceSideEnqueue) => "enqueues from the device, which Vulkan cannot",
        (_, Class::Group) => "is a work-group function, which Vulkan lacks",
        _ if kind == ops::EXT_INST || !vulkan.allows_op(kind) => "is an instruction that Vulkan lacks",
        _ => return None,
    })
}
