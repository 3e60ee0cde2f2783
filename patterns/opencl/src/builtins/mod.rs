//! `--opencl-lower-builtins`: turns OpenCL's built-in functions and variables into what Vulkan has.
//!
//! The functions are the rules in `rules/`. This file runs them, and refuses whatever is left that Vulkan lacks.

mod natives;
mod radians;
mod synchronization;
mod work_items;

use rustc_hash::FxHashSet;
use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::rules::RuleSet;
use spirula::{Attr, Body, Context, NewOp, OpId, Point, Result, Rewriter};
use spirula_spirv::grammar::{self, Class, Set};
use spirula_spirv::{
    Decoration, ExecutionMode, ExecutionModel, FPFastMathMode, TargetEnv, attrs, flatten_regions, keys, ops,
};

use crate::Options;
use crate::functions::MEMSET;
use crate::module::{Kernel, is_defined, named_by, ops_of, symbol_of};
pub(crate) use work_items::built_in_at;

macro_rules! rule_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../rules/", $name)))),*] };
}

pub(crate) fn rules(cx: &Context, native_math: bool) -> Result<RuleSet> {
    let mut rules = spirula_spirv_math::basics(cx)?;
    spirula_spirv_math::add_functions(&mut rules, true)?;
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
    let cx = module.cx();
    let forbids_contraction =
        |&op: &OpId| module.attr(op, "execution_mode") == Some(ExecutionMode::ContractionOff.attr(cx));
    let exact = ops_of(module, ops::EXECUTION_MODE).into_iter().filter(forbids_contraction);
    let exact: FxHashSet<Attr> = exact.filter_map(|op| module.attr(op, keys::FN)).collect();
    for kernel in Kernel::all(module, ExecutionModel::Kernel)? {
        let is_exact = exact.contains(&cx.symbol_attr(kernel.symbol)) && !options.native_math;
        let float_widths = module.enter(kernel.function, |rw| -> Result<_> {
            work_items::lower(rw, &kernel)?;
            conversion.partial(rw)?;
            flatten_regions(rw);
            synchronization::lower(rw);
            refuse_leftovers(rw, &kernel)?;
            Ok(decorate(rw, is_exact))
        })?;
        // Without this mode, a driver may take it that no value is infinite or NaN.
        for width in float_widths.into_iter().filter(|_| !options.native_math) {
            let new = NewOp::new(ops::EXECUTION_MODE).attr(keys::FN, cx.symbol_attr(kernel.symbol));
            let new = new.attr("execution_mode", ExecutionMode::SignedZeroInfNanPreserve.attr(cx));
            module.at(Point::After(kernel.entry_point)).build(new.attr("values", attrs::words(cx, &[width])));
        }
    }
    Ok(())
}

/// Drops the decorations that only kernels may have, and gives the widths of the floats that are computed with.
fn decorate(rw: &mut Rewriter, is_exact: bool) -> Vec<u32> {
    use Decoration as D;
    let (cx, mut widths) = (rw.cx(), Vec::new());
    for op in rw.walk().collect::<Vec<_>>() {
        let (kind, mut attrs) = (rw.kind(op), rw.attrs(op));
        let states_alignment = matches!(kind, ops::LOAD | ops::STORE | ops::COPY_MEMORY | ops::COPY_MEMORY_SIZED);
        let hints = [D::FPFastMathMode, D::NoSignedWrap, D::NoUnsignedWrap, D::MaxByteOffset].map(D::key);
        for key in hints.into_iter().chain([if states_alignment { "spirv.alignment" } else { "alignment" }]) {
            attrs = if attrs.get(cx, key).is_some() { attrs.with(cx, key, None) } else { attrs };
        }
        // Without `NoContraction` a driver may regroup, which the modes on NaNs, infinities and zeros do not allow.
        let mode = rw.attr(op, D::FPFastMathMode.key()).and_then(|mode| FPFastMathMode::of(cx, mode));
        let is_loosened =
            mode.is_some_and(|mode| mode.contains(FPFastMathMode::Fast) || mode.contains(FPFastMathMode::AllowReassoc));
        if is_exact && !is_loosened && matches!(kind, ops::F_ADD | ops::F_SUB | ops::F_MUL | ops::F_DIV) {
            attrs = attrs.with(cx, D::NoContraction.key(), Attr::UNIT);
        }
        if attrs != rw.attrs(op) {
            rw.set_attrs(op, attrs);
        }
        let floats = rw.inputs(op).chain(rw.results(op)).filter_map(|value| rw.ty(value).element(cx).float_kind(cx));
        for width in floats.map(|kind| kind.width()) {
            if !widths.contains(&width) {
                widths.push(width);
            }
        }
    }
    widths.sort_unstable_by(|a, b| b.cmp(a));
    widths
}

fn refuse_leftovers(rw: &Rewriter, kernel: &Kernel) -> Result<()> {
    let vulkan = crate::vulkan();
    let mut allowed = FxHashSet::default();
    for op in rw.walk() {
        if rw.kind(op) == ops::FUNCTION_CALL {
            check_call(rw, kernel, op)?;
        } else if allowed.insert(rw.kind(op)) {
            why_not(rw, &vulkan, op).map_or(Ok(()), |why| Err(kernel.refuse(rw, op, why)))?;
        }
    }
    Ok(())
}

fn check_call(rw: &Rewriter, kernel: &Kernel, call: OpId) -> Result<()> {
    let Some((module, callee)) = named_by(rw.view(), call, keys::CALLEE) else {
        return Err(kernel.refuse(rw, call, "calls its kernel"));
    };
    let (name, why) = (
        symbol_of(module, callee),
        match is_defined(module, callee) {
            _ if natives::demangle(symbol_of(module, callee)).starts_with("get_image_channel") => {
                "but Vulkan cannot tell an image's channel order or data type"
            }
            true => "which is not inlined: run `--inline` first, and keep a kernel under a million instructions",
            false => "which is neither defined nor a built-in function that Vulkan can compute",
        },
    );
    if name.starts_with(MEMSET) {
        Ok(())
    } else {
        Err(kernel.refuse(rw, call, format_args!("calls `{}`, {why}", natives::demangle(name))))
    }
}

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
