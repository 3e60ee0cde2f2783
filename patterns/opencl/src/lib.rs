//! Compiles OpenCL kernels, as SPIR-V of the `Kernel` model, to Vulkan compute shaders: `--opencl-to-vulkan`.
//! [`Clang`] makes such SPIR-V of OpenCL C source.
//!
//! `docs/opencl.md` gives the ABI, the limits and the accuracy of the built-in functions.

mod arguments;
mod build;
mod builtins;
mod constants;
mod data;
mod foreign;
mod functions;
mod images;
mod lengths;
mod module;
mod options;
mod pointers;
mod printf;
mod reflection;
mod sizes;
mod source;
mod types;

use spirula::convert::TypeConverter;
use spirula::rules::Checker;
use spirula::{Context, Error, OpId, Pass, PassDef, Result, Rewriter, Type, passes};
use spirula_legalize::vectors::WideVectors;
use spirula_legalize::{LazyRules, OddIntegers};
use spirula_spirv::{Requirements, TargetEnv, keys, ops};

use foreign::Stage;
use options::{CLVK, CONSTANTS, DISTINCT, GLOBAL_OFFSET, NATIVE_MATH, NON_UNIFORM, PRINTF_SIZE, PUSH_SIZE, REFLECTION};
use options::{Declared, GlobalOffset, Options, SIGNED_IMAGES};
pub use source::Clang;

/// The most ops that a function may have, with its own calls inlined, to be copied to several calls.
const INLINE_SIZE_LIMIT: usize = 1 << 20;

type Constructor = fn(&Context, Options) -> Result<Pass>;

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    let table: [(&str, &str, &[Declared], Constructor); 9] = [
        (
            "opencl-to-vulkan",
            "Compiles OpenCL kernels to Vulkan compute shaders",
            &[
                NATIVE_MATH,
                SIGNED_IMAGES,
                CONSTANTS,
                GLOBAL_OFFSET,
                NON_UNIFORM,
                PUSH_SIZE,
                PRINTF_SIZE,
                REFLECTION,
                CLVK,
                DISTINCT,
            ],
            opencl_to_vulkan,
        ),
        ("opencl-lower-functions", "Readies a kernel's functions for inlining", &[], |_, _| Ok(lower_functions())),
        ("opencl-lower-printf", "Makes printf write to a buffer", &[PRINTF_SIZE, REFLECTION], |_, o| {
            Ok(alone(lower_printf(o)))
        }),
        (
            "opencl-lower-builtins",
            "Turns OpenCL's built-ins into Vulkan's operations",
            &[NATIVE_MATH, NON_UNIFORM],
            |cx, o| lower_builtins(cx, o).map(alone),
        ),
        (
            "opencl-lower-images",
            "Gives images their texel types and uses",
            &[SIGNED_IMAGES, REFLECTION, CLVK],
            |_, o| Ok(alone(lower_images(o))),
        ),
        ("opencl-lower-constants", "Moves constant data to variables or a buffer", &[CONSTANTS, REFLECTION], |_, o| {
            Ok(alone(lower_constants(o)))
        }),
        (
            "opencl-lower-arguments",
            "Passes kernel arguments as Vulkan does",
            &[GLOBAL_OFFSET, NON_UNIFORM, PUSH_SIZE, REFLECTION, CLVK],
            |_, o| Ok(alone(lower_arguments(o))),
        ),
        (
            "opencl-lower-pointers",
            "Turns physical pointers into logical ones",
            &[REFLECTION, CLVK, DISTINCT],
            |_, o| Ok(alone(lower_pointers(o))),
        ),
        ("opencl-lower-types", "Splits long vectors and widens odd integers", &[], |_, _| Ok(alone(lower_types()))),
    ];
    let declare = |(name, summary, options, constructor): (_, _, &[Declared], Constructor)| {
        let def = PassDef::new(name, summary, move |cx, given| constructor(cx, Options::read(given)?));
        options.iter().fold(def, |def, &(option, help)| def.option(option, help))
    };
    table.into_iter().map(declare).collect()
}

/// Checkers of the rules for the built-in functions, without `native-math` and with it, on the types that OpenCL has.
pub fn checkers(cx: &Context) -> Result<Vec<Checker>> {
    let types = TypeConverter::new(|cx, ty| match ty.element(cx) {
        Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64 => Ok(ty),
        _ if spirula_spirv::PointerType::of(cx, ty).is_some() => Ok(ty),
        _ => Err("OpenCL has no such type".into()),
    });
    let checker = |native_math| -> Result<Checker> {
        let rules = builtins::with_functions(builtins::common_rules(cx, false)?, native_math)?;
        Ok(Checker::new(&rules).converting(types.clone()))
    };
    Ok(vec![checker(false)?, checker(true)?, Checker::new(&images::rules(cx)?)])
}

/// `--opencl-to-vulkan`: every step, from the kernels that clang writes to optimized shaders.
fn opencl_to_vulkan(cx: &Context, options: Options) -> Result<Pass> {
    let on_modules = |name, run: fn(&mut Rewriter)| {
        on_module(name, move |module| {
            run(module);
            Ok(())
        })
    };
    let inline = on_modules("inline", |module| passes::inline(module, Some(INLINE_SIZE_LIMIT)));
    let promote = Pass::on_functions("mem2reg", |rw| {
        passes::mem2reg(rw);
        Ok(())
    });
    let mut optimizer = spirula_optimize::Options::default();
    optimizer.keep_interface = true;
    let steps = [
        Pass::on_root("opencl-find-kernels", require_module).repairs_types(),
        lower_functions(),
        inline,
        promote.repairs_types(),
        lower_printf(options),
        lower_builtins(cx, options)?,
        lower_images(options),
        lower_constants(options),
        lower_arguments(options),
        lower_pointers(options),
        lower_types(),
        on_modules("symbol-dce", |module| passes::symbol_dce(module, &[])),
        spirula_structurize::structurizer(),
        spirula_layout::lay_out(cx, None)?,
        spirula_optimize::optimize(cx, &optimizer)?,
    ];
    let for_clvk = on_module("opencl-describe-locals", move |module| {
        reflection::describe_local_variables(module, &options);
        Ok(())
    });
    let last_steps = [
        spirula_legalize::update_vce(),
        Pass::on_op("opencl-check-capabilities", ops::MODULE, refuse_kernel_capabilities),
    ];
    Ok(Pass::sequence("opencl-to-vulkan", steps.into_iter().chain(options.clvk.then_some(for_clvk)).chain(last_steps)))
}

fn require_module(rw: &mut Rewriter) -> Result<()> {
    let is_root = rw.owner().is_some_and(|(outer, op)| outer.kind(op) == ops::MODULE);
    match is_root || !spirula_spirv::modules(rw).is_empty() {
        true => Ok(()),
        false => Err(Error::new("the input has no `spirv.module`, and so no `Kernel` entry point")),
    }
}

/// All that a shader may use on some device.
fn vulkan() -> TargetEnv {
    "vulkan1.3".parse().expect("this is the name of a target")
}

/// The steps refuse what they know Vulkan to lack. This catches the rest, such as the decorations of an extension.
fn refuse_kernel_capabilities(rw: &mut Rewriter, module: OpId) -> Result<()> {
    let declared = rw.attr(module, keys::VCE_TRIPLE).and_then(|triple| Requirements::of(rw.cx(), triple));
    let (vulkan, mut needed) = (vulkan(), declared.into_iter().flat_map(|declared| declared.capabilities));
    needed.find(|&capability| !vulkan.allows(capability)).map_or(Ok(()), |capability| {
        Err(rw.error(
            module,
            format_args!("needs the capability {capability}, which Vulkan lacks; `--target-env=vulkan1.3` shows where"),
        ))
    })
}

/// A step that edits the body of each `spirv.module`.
fn on_module(name: &str, run: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Pass {
    Pass::on_op(name, ops::MODULE, move |rw, module| rw.enter(module, &run)).repairs_types()
}

/// A later step as a pass of its own, whose input the first step may not have checked.
fn alone(step: Pass) -> Pass {
    let name = step.name().to_owned();
    Pass::sequence(&name, [on_module(&name, |module| foreign::refuse_types(module, Stage::Lowered)), step])
}

fn lower_functions() -> Pass {
    on_module("opencl-lower-functions", functions::lower)
}

fn lower_printf(options: Options) -> Pass {
    on_module("opencl-lower-printf", move |module| printf::lower(module, &options))
}

fn lower_builtins(cx: &Context, options: Options) -> Result<Pass> {
    let rules = builtins::Rules::new(cx, &options)?;
    Ok(on_module("opencl-lower-builtins", move |module| builtins::lower(module, &rules, &options)))
}

fn lower_images(options: Options) -> Pass {
    let rules = LazyRules::new(images::rules);
    on_module("opencl-lower-images", move |module| images::lower(module, &rules, &options))
}

fn lower_constants(options: Options) -> Pass {
    on_module("opencl-lower-constants", move |module| constants::lower(module, &options))
}

fn lower_arguments(options: Options) -> Pass {
    Pass::on_op("opencl-lower-arguments", ops::MODULE, move |rw, op| arguments::lower(rw, op, &options)).repairs_types()
}

fn lower_pointers(options: Options) -> Pass {
    Pass::on_op("opencl-lower-pointers", ops::MODULE, move |rw, op| pointers::lower(rw, op, &options)).repairs_types()
}

fn lower_types() -> Pass {
    let vectors = WideVectors::default();
    let integers = OddIntegers::default();
    on_module("opencl-lower-types", move |module| types::lower(module, &vectors, &integers))
}
