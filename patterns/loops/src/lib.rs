//! Lowers spirula's affine ops, and maps loops to GPU kernels.

mod alias_ops;
mod arith_expand;
mod expand;
mod forall;
mod lower_affine;
mod mapping;
mod outlining;
mod to_gpu;
mod view_indices;

pub use alias_ops::fold_memref_alias_ops;
pub use expand::Division;
pub use forall::foralls_to_parallel;
pub use lower_affine::lower_affine;
pub use mapping::{MappingPolicy, map_parallel_loops};
pub use outlining::{outline_kernels, sink_into_launches};
use spirula::rules::Checker;
use spirula::{Attr, Context, Error, Pass, PassDef, Result, builtin};
pub use to_gpu::parallel_loops_to_gpu;

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new("lower-affine", "Replaces affine ops by those of arith, scf, memref and vector", |cx, _| {
            require(cx, "lower-affine", &["arith", "scf", "memref", "ub", "vector"])?;
            Ok(Pass::on_bodies("lower-affine", |rw| lower_affine(rw, Division::AsMlir)))
        }),
        PassDef::new("fold-memref-alias-ops", "Makes loads and stores go to the source of a view", |cx, _| {
            require(cx, "fold-memref-alias-ops", &["affine", "arith"])?;
            let driver = fold_memref_alias_ops();
            Ok(Pass::on_root("fold-memref-alias-ops", move |rw| driver.run_nested(rw).map(drop)))
        }),
        PassDef::new("scf-forall-to-parallel", "Replaces scf.forall by scf.parallel", |cx, _| {
            require(cx, "scf-forall-to-parallel", &["arith"])?;
            Ok(Pass::on_bodies("scf-forall-to-parallel", foralls_to_parallel))
        }),
        PassDef::new("gpu-map-parallel-loops", "Maps scf.parallel to workgroups and invocations", |cx, options| {
            require(cx, "gpu-map-parallel-loops", &["gpu"])?;
            let policy = options.get("mapping-policy")?.unwrap_or_default();
            Ok(Pass::on_functions("gpu-map-parallel-loops", move |rw| {
                map_parallel_loops(rw, policy);
                Ok(())
            }))
        })
        .option("mapping-policy", "which dimension runs along x: outermost-first, the default, or innermost-first"),
        PassDef::new("convert-parallel-loops-to-gpu", "Replaces mapped scf.parallel by gpu.launch", |cx, _| {
            require(cx, "convert-parallel-loops-to-gpu", &["affine", "arith", "gpu"])?;
            Ok(Pass::on_functions("convert-parallel-loops-to-gpu", parallel_loops_to_gpu))
        }),
        PassDef::new("gpu-launch-sink-index-computations", "Copies constants and sizes into gpu.launch", |_, _| {
            Ok(Pass::on_functions("gpu-launch-sink-index-computations", |rw| {
                sink_into_launches(rw);
                Ok(())
            }))
        }),
        PassDef::new("gpu-kernel-outlining", "Makes a kernel of each gpu.launch", |_, _| {
            Ok(Pass::on_op("gpu-kernel-outlining", builtin::MODULE, |rw, module| {
                if rw.enter(module, outline_kernels)? {
                    rw.set_attr(module, "gpu.container_module", Attr::UNIT);
                }
                Ok(())
            }))
        }),
        arith_expand::definition(),
    ]
}

/// Checkers of this crate's rules.
pub fn checkers(cx: &Context) -> Result<Vec<Checker>> {
    Ok(vec![Checker::new(&arith_expand::rules(cx, |_| Ok(true))?)])
}

/// Checks that the context has the dialects whose ops a pass builds.
fn require(cx: &Context, pass: &str, dialects: &[&str]) -> Result<()> {
    match dialects.iter().find(|name| cx.dialect(name).is_none()) {
        Some(name) => Err(Error::new(format_args!("`{pass}` needs the dialect `{name}`"))),
        None => Ok(()),
    }
}
