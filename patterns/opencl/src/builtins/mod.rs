//! `--opencl-lower-builtins`: turns OpenCL's built-in functions and variables into what Vulkan has.
//!
//! The functions are the rules in `rules/`. This file runs them, and refuses whatever is left that Vulkan lacks.

mod floats;
mod natives;
mod work_items;

use rustc_hash::FxHashSet;
use spirula::rules::RuleSet;
use spirula::{Body, Context, OpId, Result, Rewriter};
use spirula_legalize::LazyRules;
use spirula_spirv::grammar::{self, Class, Set};
use spirula_spirv::{Decoration, ExecutionModel, TargetEnv, flatten_regions, keys, ops};
use spirula_spirv_math::{SpecialValues, declare_float_controls};

use crate::Options;
use crate::functions::MEMSET;
use crate::module::{Kernel, is_defined, named_by, symbol_of};
pub(crate) use natives::demangle;
pub(crate) use work_items::built_in_at;

macro_rules! rule_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../rules/", $name)))),*] };
}

/// The rules for all but the transcendental functions.
pub(crate) fn common_rules(cx: &Context, has_regions: bool) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    natives::add_to(&mut rules, has_regions);
    let numbers = rule_files!("integers.rules", "floats.rules", "conversions.rules");
    let others =
        rule_files!("memory.rules", "atomics.rules", "work_items.rules", "groups.rules", "synchronization.rules");
    numbers.into_iter().chain(others).try_for_each(|(name, text)| rules.load_lazily(name, text))?;
    Ok(rules)
}

/// The common rules, and those for the transcendental functions.
pub(crate) fn with_functions(mut rules: RuleSet, native_math: bool) -> Result<RuleSet> {
    let asked = rule_files!("native.rules").into_iter().filter(|_| native_math);
    rule_files!("functions.rules")
        .into_iter()
        .chain(asked)
        .try_for_each(|(name, text)| rules.load_lazily(name, text))?;
    Ok(rules)
}

/// The rules of the pass. Those for the transcendental functions are the larger part, and most kernels need none.
pub(crate) struct Rules {
    common: LazyRules,
    all: LazyRules,
}

impl Rules {
    pub(crate) fn new(cx: &Context, options: &Options) -> Result<Self> {
        let native_math = options.native_math;
        let common = common_rules(cx, options.non_uniform_work_groups)?;
        let start = common.clone();
        let all = LazyRules::new(move |_| with_functions(start.clone(), native_math));
        Ok(Self { common: LazyRules::new(move |_| Ok(common.clone())), all })
    }

    fn apply(&self, rw: &mut Rewriter, native_math: bool) -> Result<()> {
        let mut ops = rw.ops_in_dominance_order();
        // The rules of `native-math` go before some of the common ones.
        if !native_math {
            self.common.apply(rw, &ops)?;
            ops = rw.ops_in_dominance_order();
            ops.retain(|&op| grammar::instruction(rw.kind(op)).is_some_and(|row| row.set == Set::OpenCl));
        }
        self.all.apply(rw, &ops)
    }
}

pub(crate) fn lower(module: &mut Rewriter, rules: &Rules, options: &Options) -> Result<()> {
    let defaults = floats::Defaults::by_function(module);
    let no_defaults = floats::Defaults::default();
    let mut lowered = Vec::new();
    for kernel in Kernel::all(module, ExecutionModel::Kernel)? {
        let special_values = module.enter(kernel.function, |rw| -> Result<_> {
            floats::state_modes(rw, defaults.get(&kernel.symbol).unwrap_or(&no_defaults), options.native_math);
            let special_values = if options.native_math { SpecialValues::GivenUp } else { floats::special_values(rw) };
            work_items::hoist_loads(rw);
            rules.apply(rw, options.native_math)?;
            work_items::erase_addresses(rw, &kernel)?;
            flatten_regions(rw);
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
    let name = demangle(symbol);
    let why = if is_defined(module, callee) {
        "which is not inlined: run `--inline` first, and keep a kernel under a million instructions"
    } else {
        "which is neither defined nor a built-in function that spirula has"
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
        _ if kind == ops::CL_PRINTF => "needs `--opencl-lower-printf` first",
        _ if kind == ops::FUNCTION_POINTER_CALL_INTEL => "calls through a pointer, which Vulkan cannot",
        (Set::OpenCl, _) => "has operands of types that OpenCL does not define it for",
        (_, Class::Pipe) => "uses a pipe, which Vulkan lacks",
        (_, Class::DeviceSideEnqueue) => "enqueues from the device, which Vulkan cannot",
        (_, Class::Group) => "is a group function in a form that spirula does not lower",
        _ if kind == ops::EXT_INST || !vulkan.allows_op(kind) => {
            "is an instruction that Vulkan lacks, and that spirula does not lower"
        }
        _ => return None,
    })
}
