//! Lowers MLIR's `arith`, `math`, `index`, `ub`, `cf`, `scf`, `func`, `memref`, `vector` and `gpu` to Vulkan SPIR-V.
//!
//! Most ops are lowered by the rules in `rules/`; control flow and memory by Rust. `docs/kernels.md`
//! describes the result.

mod abi;
mod build;
mod control;
mod features;
mod float_controls;
mod functions;
mod gpu;
mod indices;
mod limits;
mod lowering;
mod memory;
mod rules;
mod scalars;
mod vectors;

use spirula::rules::Checker;
use spirula::{Context, Greedy, NewOp, Pass, PassDef, PassOptions, Result, Type};
use spirula_spirv::{Capability, Requirements, TargetEnv, Version, keys, ops};

use features::Features;
use lowering::{Lowering, Scope};

/// Each `--convert-X-to-spirv` but that of `gpu`: its name, its summary, and what it converts.
macro_rules! conversions {
    ($($dialect:literal $(with $($other:literal)+)?),*) => {[$((
        concat!("convert-", $dialect, "-to-spirv"),
        concat!("Lowers the ", $dialect, " dialect to SPIR-V" $(, ", and with it" $(, " ", $other)+)?),
        Scope::Dialect($dialect, &[$($($other),+)?]),
    )),*]};
}

const CONVERSIONS: [(&str, &str, Scope); 9] = conversions!(
    "arith", "cf", "func", "index", "math", "memref", "scf" with "arith" "func" "index" "memref", "ub", "vector"
);

const WIDE_INDEX: (&str, &str) = ("use-64bit-index", "makes index an i64, not an i32");
const ISOLATE: &str = "gpu-isolate-kernels";
const CONVERT_GPU: &str = "convert-gpu-to-spirv";
const LOWER_ABI: &str = "spirv-lower-abi-attrs";
const FOLD: &str = "spirv-fold";
const GPU_TO_VULKAN: &str = "gpu-to-vulkan";

fn index_type(options: &PassOptions) -> Result<Type> {
    Ok(if options.flag(WIDE_INDEX.0)? { Type::I64 } else { Type::I32 })
}

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    let dialects = CONVERSIONS.map(|(name, summary, scope)| {
        PassDef::new(name, summary, move |_, options| {
            let lowering = Lowering::new(scope, index_type(options)?);
            Ok(Pass::on_root(name, move |rw| lowering.run(rw)))
        })
    });
    let kernels = [
        PassDef::new(CONVERT_GPU, "Adds a spirv.module for each gpu.module", |_, options| {
            Ok(convert_gpu(index_type(options)?, !options.flag("replace")?))
        })
        .option("replace", "erases the gpu.module"),
        PassDef::new(GPU_TO_VULKAN, "Compiles the kernels of a file into one Vulkan shader module", |cx, options| {
            gpu_to_vulkan(cx, index_type(options)?)
        }),
    ];
    let converting = dialects.into_iter().chain(kernels).map(|def| def.option(WIDE_INDEX.0, WIDE_INDEX.1));
    let others = [
        PassDef::new(ISOLATE, "Keeps only the kernels, in one gpu.module, with their calls inlined", |_, _| {
            Ok(isolate())
        }),
        PassDef::new(LOWER_ABI, "Turns the ABI attributes into entry points and variables", |_, _| Ok(lower_abi())),
        PassDef::new(FOLD, "Folds constants and erases dead ops in each spirv.module", |_, _| Ok(fold())),
    ];
    converting.chain(others).collect()
}

fn isolate() -> Pass {
    Pass::on_root(ISOLATE, gpu::isolate_kernels)
}

fn convert_gpu(index: Type, keeps_source: bool) -> Pass {
    let lowering = Lowering::new(Scope::Kernels, index);
    Pass::on_root(CONVERT_GPU, move |rw| gpu::convert_modules(rw, &lowering, keeps_source))
}

fn lower_abi() -> Pass {
    Pass::on_op(LOWER_ABI, ops::MODULE, |rw, module| rw.enter(module, abi::lower_abi))
}

fn fold() -> Pass {
    let greedy = Greedy::new([]);
    Pass::on_op(FOLD, ops::MODULE, move |rw, module| rw.enter(module, |rw| greedy.run_nested(rw).map(drop)))
}

fn gpu_to_vulkan(cx: &Context, index: Type) -> Result<Pass> {
    let cse = Pass::on_bodies("cse", |rw| {
        spirula::passes::cse(rw);
        Ok(())
    });
    let lowerings = [isolate(), convert_gpu(index, false), lower_abi()];
    let finish =
        [spirula_structurize::structurizer(), spirula_layout::lay_out(cx, None)?, spirula_legalize::update_vce()];
    Ok(Pass::sequence(GPU_TO_VULKAN, lowerings.into_iter().chain([fold(), cse]).chain(finish)))
}

/// Checkers of the rules: for a target that has every type, and for one that has no type narrower than 32 bits.
pub fn checkers(cx: &Context) -> Result<Vec<Checker>> {
    let wide_only =
        Requirements::new(Version::V1_3, &[Capability::Shader, Capability::Int64, Capability::Float64], &[]);
    let checker = |target: Option<TargetEnv>| -> Result<Checker> {
        let features = Features::new(target.as_ref(), Type::I64);
        let module = NewOp::new(ops::MODULE).attr(keys::VCE_TRIPLE, wide_only.attr(cx));
        let mut rules = rules::common(cx, features)?;
        rules::Files::all().load(&mut rules)?;
        Ok(Checker::new(&rules).converting(features.type_converter()).inside(module))
    };
    Ok(vec![checker(None)?, checker(Some(wide_only.clone().into()))?, Checker::new(&rules::workgroup(cx)?)])
}
