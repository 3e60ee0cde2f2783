//! Lowers MLIR's `arith`, `math`, `index`, `ub`, `cf`, `scf`, `func`, `memref`, `vector` and `gpu` to Vulkan SPIR-V.
//!
//! Most ops are lowered by the rules in `rules/`; control flow and memory by Rust. `docs/kernels.md`
//! describes the result.

mod abi;
mod annotate;
mod build;
mod control;
mod doubles;
mod features;
mod float_controls;
mod functions;
mod gpu;
mod indices;
mod limits;
mod loops;
mod lowering;
mod memory;
mod options;
mod rules;
mod scalars;
mod vectors;
mod word_pairs;

use spirula::rules::Checker;
use spirula::{Context, Greedy, NewOp, Pass, PassDef, Result};
use spirula_spirv::{Capability, Requirements, TargetEnv, Version, keys, ops};

use features::Features;
use lowering::{Lowering, Scope};
pub use options::Options;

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

const ISOLATE: &str = "gpu-isolate-kernels";
const CONVERT_GPU: &str = "convert-gpu-to-spirv";
const LOWER_ABI: &str = "spirv-lower-abi-attrs";
const FOLD: &str = "spirv-fold";
const GPU_TO_VULKAN: &str = "gpu-to-vulkan";

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    let dialects = CONVERSIONS.map(|(name, summary, scope)| {
        PassDef::new(name, summary, move |_, options| {
            let lowering = Lowering::new(scope, Options::read(options)?);
            Ok(Pass::on_root(name, move |rw| lowering.run(rw)))
        })
    });
    let kernels = [
        PassDef::new(CONVERT_GPU, "Adds a spirv.module for each gpu.module", |_, options| {
            Ok(convert_gpu(Options::read(options)?, !options.flag("replace")?))
        })
        .option("replace", "erases the gpu.module"),
        PassDef::new(GPU_TO_VULKAN, "Compiles the kernels of a file into one Vulkan shader module", |cx, options| {
            gpu_to_vulkan(cx, Options::read(options)?)
        }),
    ];
    let converting = dialects.into_iter().chain(kernels.map(Options::declare_for_kernels)).map(Options::declare);
    let others = [
        PassDef::new(ISOLATE, "Keeps only the kernels, in one gpu.module, with their calls inlined", |_, _| {
            Ok(isolate())
        }),
        PassDef::new(LOWER_ABI, "Turns the ABI attributes into entry points and variables", |_, _| Ok(lower_abi())),
        PassDef::new(FOLD, "Folds constants and erases dead ops in each spirv.module", |_, _| Ok(fold())),
    ];
    converting.chain(others).chain(annotate::passes()).collect()
}

fn isolate() -> Pass {
    Pass::on_root(ISOLATE, gpu::isolate_kernels)
}

fn convert_gpu(options: Options, keeps_source: bool) -> Pass {
    let lowering = Lowering::new(Scope::Kernels, options);
    Pass::on_root(CONVERT_GPU, move |rw| gpu::convert_modules(rw, &lowering, keeps_source))
}

fn lower_abi() -> Pass {
    Pass::on_op(LOWER_ABI, ops::MODULE, |rw, module| rw.enter(module, abi::lower_abi))
}

fn fold() -> Pass {
    let greedy = Greedy::new([]);
    Pass::on_op(FOLD, ops::MODULE, move |rw, module| rw.enter(module, |rw| greedy.run_nested(rw).map(drop)))
}

/// The pass `--gpu-to-vulkan`, which leaves one `spirv.module` that has an entry point for each kernel.
///
/// It compiles for the [`TargetEnv`] that the pipeline is given, or else for the module's own.
///
/// ```
/// use spirula::{Context, Pipeline, text};
/// use spirula_spirv::TargetEnv;
/// use spirula_to_spirv::{Options, gpu_to_vulkan};
///
/// let dialects = [spirula_arith::dialect, spirula_cf::dialect, spirula_func::dialect, spirula_gpu::dialect,
///     spirula_index::dialect, spirula_math::dialect, spirula_memref::dialect, spirula_scf::dialect,
///     spirula_spirv::dialect, spirula_ub::dialect, spirula_vector::dialect];
/// let cx = Context::new(dialects.map(|dialect| dialect()));
/// let source = "gpu.module @kernels {
///     gpu.func @idle() kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
/// }";
/// let mut module = text::parse(&cx, source, "in.mlir", &Default::default())?;
///
/// let mut pipeline = Pipeline::new([gpu_to_vulkan(&cx, Options::default().narrow_f64(true))?]);
/// pipeline.set("vulkan1.1,-Float64".parse::<TargetEnv>()?).run(&mut module)?;
/// assert!(spirula_spirv::write_bytes(&module)?.starts_with(&0x0723_0203_u32.to_le_bytes()));
/// # Ok::<(), spirula::Error>(())
/// ```
pub fn gpu_to_vulkan(cx: &Context, options: Options) -> Result<Pass> {
    let cse = Pass::on_bodies("cse", |rw| {
        spirula::passes::cse(rw);
        Ok(())
    });
    let lowerings = [isolate(), convert_gpu(options, false), lower_abi()];
    let finish =
        [spirula_structurize::structurizer(), spirula_layout::lay_out(cx, None)?, spirula_legalize::update_vce()];
    Ok(Pass::sequence(GPU_TO_VULKAN, lowerings.into_iter().chain([fold(), cse]).chain(finish)))
}

/// Checkers of the rules: for a target that has every type, and for one that has no type narrower than 32 bits, and
/// only the shuffles that the rules fall back on.
pub fn checkers(cx: &Context) -> Result<Vec<Checker>> {
    let capabilities = [
        Capability::Shader,
        Capability::Int64,
        Capability::Float64,
        Capability::GroupNonUniformShuffleRelative,
        Capability::GroupNonUniformRotateKHR,
    ];
    let wide_only = Requirements::new(Version::V1_3, &capabilities, &["SPV_KHR_subgroup_rotate"]);
    let checker = |target: Option<TargetEnv>| -> Result<Checker> {
        let features = Features::new(target.as_ref(), Options::default().use_64bit_index(true));
        let module = NewOp::new(ops::MODULE).attr(keys::VCE_TRIPLE, wide_only.attr(cx));
        let mut rules = rules::common(cx, features)?;
        rules::Files::all().load(&mut rules)?;
        Ok(Checker::new(&rules).converting(features.type_converter()).inside(module))
    };
    let in_shader = NewOp::new(ops::MODULE).attr(keys::VCE_TRIPLE, wide_only.attr(cx));
    Ok(vec![
        checker(None)?,
        checker(Some(wide_only.clone().into()))?,
        Checker::new(&rules::workgroup(cx)?),
        Checker::new(&word_pairs::narrowing_rules(cx)?),
        Checker::new(&doubles::rules(cx)?),
        Checker::new(&word_pairs::rules(cx)?).inside(in_shader),
    ])
}
