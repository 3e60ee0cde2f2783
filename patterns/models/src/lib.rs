//! Compiles a model, as linalg on tensors, into kernels for Vulkan and a plan that launches them.
//!
//! Each step reads the function into formulas for single elements (`read`, `graph`, `terms`), changes those, and writes
//! them back. `schedule` shares a formula out among invocations, `kernel` makes the `gpu.func`, and `program` the file.
//! `docs/models.md` describes the steps.

mod graph;
mod kernel;
mod launches;
mod program;
mod read;
mod schedule;
mod terms;

pub use program::write_program;
pub use schedule::Processor;
use spirula::{Body, Context, Error, OpId, Pass, PassDef, PassOptions, Point, Result, Rewriter, Type, builtin};
use spirula_program::Element;
use spirula_spirv::TargetEnv;

use crate::graph::Graph;
use crate::schedule::Schedule;
use crate::terms::Terms;

const GENERATE: &str = "model-to-generate";
const FUSE: &str = "model-fuse";
const FOLD: &str = "model-fold-constants";
const SCHEDULE: &str = "model-to-kernels";
const LINALG_TO_VULKAN: &str = "linalg-to-vulkan";

/// The options of [`linalg_to_vulkan`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Options {
    processor: Option<Processor>,
    narrows_f64: bool,
}

impl Options {
    /// Chooses the schedule. By default it is that for the target's device, and without one that for a GPU.
    pub fn schedule(self, processor: Processor) -> Self {
        Self { processor: Some(processor), ..self }
    }

    /// On a target without Float64, computes `f64` arithmetic in `f32`. Without this, such arithmetic is refused.
    pub fn narrow_f64(self, narrows_f64: bool) -> Self {
        Self { narrows_f64, ..self }
    }

    fn read(given: &PassOptions) -> Result<Self> {
        let processor = match given.get::<String>("schedule")?.as_deref() {
            None => None,
            Some("gpu") => Some(Processor::Gpu),
            Some("cpu") => Some(Processor::Cpu),
            Some(other) => return Err(Error::new(format_args!("`schedule` is `gpu` or `cpu`, not `{other}`"))),
        };
        Ok(Self { processor, narrows_f64: given.flag("narrow-f64")? })
    }
}

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    let with_schedule = |def: PassDef| {
        def.option("schedule", "gpu or cpu: what the kernels are shaped for; by default the target's device")
    };
    vec![
        PassDef::new(GENERATE, "Writes each tensor op of a model as a tensor.generate", |_, _| {
            Ok(step(GENERATE, |_, _| {}))
        }),
        PassDef::new(FUSE, "Computes a model's tensors inside their users where that pays", |_, _| Ok(fuse())),
        PassDef::new(FOLD, "Computes a model's small tensors that depend only on constants", |_, _| Ok(fold())),
        with_schedule(PassDef::new(SCHEDULE, "Turns a model into gpu kernels and their launches", |_, options| {
            Ok(to_kernels(Options::read(options)?))
        })),
        with_schedule(PassDef::new(
            LINALG_TO_VULKAN,
            "Compiles a model into SPIR-V and a plan, for --emit=program",
            |cx, options| linalg_to_vulkan(cx, Options::read(options)?),
        ))
        .option("narrow-f64", "computes f64 arithmetic in f32 if the target lacks Float64"),
    ]
}

/// `--linalg-to-vulkan`. [`write_program`] writes what it leaves.
pub fn linalg_to_vulkan(cx: &Context, options: Options) -> Result<Pass> {
    let lowering =
        spirula_to_spirv::gpu_to_vulkan(cx, spirula_to_spirv::Options::default().narrow_f64(options.narrows_f64))?;
    Ok(Pass::sequence(
        LINALG_TO_VULKAN,
        [fuse(), fold(), to_kernels(options), Pass::nested(builtin::MODULE, [lowering])],
    ))
}

/// A pass that changes the graph of the model's function.
fn step(name: &str, change: impl Fn(&mut Graph, &Schedule) + Send + Sync + 'static) -> Pass {
    Pass::on_root(name, move |rw| {
        with_graph(rw, Options::default(), |rw, graph, schedule| {
            change(graph, schedule);
            graph.write(rw);
        })
    })
}

fn fuse() -> Pass {
    // A kernel also binds its result and the flags of its assertions.
    step(FUSE, |graph, schedule| graph.fuse(schedule.max_buffers.saturating_sub(2)))
}

fn fold() -> Pass {
    step(FOLD, |graph, _| graph.fold_constants())
}

fn to_kernels(options: Options) -> Pass {
    Pass::on_root(SCHEDULE, move |rw| {
        let kernels = with_graph(rw, options, |rw, graph, schedule| launches::write(rw, graph, schedule))?;
        let end = Point::End(rw.entry(rw.root()).expect("a module has a block"));
        kernels.into_iter().for_each(|module| _ = rw.create(end, module));
        Ok(())
    })
}

/// Calls `edit` inside the model's function, once that is the module's only op.
fn with_graph<T>(
    rw: &mut Rewriter,
    options: Options,
    edit: impl FnOnce(&mut Rewriter, &mut Graph, &Schedule) -> T,
) -> Result<T> {
    let function = entry_function(rw)?;
    let others = Vec::from_iter(rw.walk().filter(|&op| op != function && rw.kind(op) == spirula_func::FUNC));
    if !others.is_empty() {
        spirula::passes::inline(rw, None);
    }
    let result = rw.enter(function, |rw| {
        let (terms, schedule) = (Terms::new(rw.cx()), Schedule::new(TargetEnv::of(rw).as_ref(), options));
        let (module, _) = rw.owner().expect("a function is in a module");
        let mut graph = read::read(&terms, module, function, rw)?;
        Ok(edit(rw, &mut graph, &schedule))
    });
    others.into_iter().filter(|_| result.is_ok()).for_each(|op| {
        if !rw.is_erased(op) {
            rw.erase(op)
        }
    });
    result
}

/// `@main`, or else the only public function.
fn entry_function(module: &Body) -> Result<OpId> {
    let has_body = |&op: &OpId| {
        module.kind(op) == spirula_func::FUNC && module.inner(op).is_some_and(|body| body.entry(body.root()).is_some())
    };
    let main = module.symbol(module.cx().name("main")).filter(has_body);
    let is_public =
        |&op: &OpId| module.string_attr(op, "sym_visibility").is_none_or(|visibility| visibility == "public");
    let public = Vec::from_iter(module.walk().filter(has_body).filter(is_public));
    match (main, &public[..]) {
        (Some(entry), _) | (None, &[entry]) => Ok(entry),
        (None, []) => Err(Error::new("there is no public 'func.func' with a body, so there is no model")),
        (None, [_, second, ..]) => {
            Err(module.error(*second, "is a second public function; name the model's own @main"))
        }
    }
}

/// The type that a buffer holds elements of this type as, if it can.
fn element_of(ty: Type) -> Option<Element> {
    Some(match ty {
        Type::I1 => Element::I1,
        Type::I8 => Element::I8,
        Type::I16 => Element::I16,
        Type::I32 => Element::I32,
        Type::I64 | Type::INDEX => Element::I64,
        Type::F16 => Element::F16,
        Type::BF16 => Element::BF16,
        Type::F32 => Element::F32,
        Type::F64 => Element::F64,
        _ => return None,
    })
}

/// The bytes that a number of this type takes in a buffer.
fn element_bytes(cx: &Context, ty: Type) -> i64 {
    ty.bit_width(cx).map_or(8, |bits| bits.div_ceil(8).next_power_of_two().into())
}
