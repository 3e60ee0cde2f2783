//! A SPIR-V shader optimizer: `-O`, and each of its passes alone. `docs/optimize.md` says what they may change.
//!
//! ```
//! use spirula::{Context, Module, Pipeline};
//! use spirula_optimize::{Options, optimize};
//!
//! let cx = Context::new([spirula_spirv::dialect()]);
//! let pipeline = Pipeline::new([optimize(&cx, &Options::default())?]);
//! pipeline.run(&mut Module::new(&cx))?;
//! # Ok::<(), spirula::Error>(())
//! ```

mod algebra;
mod control;
mod dead;
mod memory;
mod pipeline;
mod specialize;
mod strip;

use spirula::{Greedy, Pass, PassDef, Result, Rewriter};
use spirula_spirv::ops;

pub use algebra::{patterns, rules};
use control::{Shape, Steps};
pub use pipeline::{Options, optimize};

const KEEP_INTERFACE: (&str, &str) =
    ("keep-interface", "keeps the bindings, inputs, push constants and specialization constants that are not used");

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    let simple = |name, summary, run: fn(&mut Rewriter, Shape)| {
        PassDef::new(name, summary, move |_, _| {
            Ok(on_functions(name, move |rw, shape| {
                run(rw, shape);
                Ok(())
            }))
        })
    };
    let all = PassDef::new("O", "Optimizes shaders", |cx, options| {
        optimize(cx, &Options { keep_interface: options.flag(KEEP_INTERFACE.0)? })
    });
    let algebra = PassDef::new("spirv-algebra", "Folds constants and applies the algebra of -O", |cx, _| {
        Ok(Greedy::new(patterns(cx)?).into_pass("spirv-algebra"))
    });
    let globals =
        PassDef::new("spirv-dead-globals", "Erases unused functions, variables and constants", |_, options| {
            let keeps = options.flag(KEEP_INTERFACE.0)?;
            Ok(on_modules("spirv-dead-globals", move |rw| {
                dead::remove_dead_globals(rw, keeps);
                Ok(())
            }))
        });
    let set =
        PassDef::new("spirv-set-spec-constants", "Sets the defaults of specialization constants", |_, options| {
            let (values, freezes) =
                (options.get::<specialize::Values>("values")?.unwrap_or_default(), options.flag("freeze")?);
            Ok(on_modules("spirv-set-spec-constants", move |rw| {
                specialize::set_defaults(rw, &values).inspect(|()| {
                    if freezes {
                        specialize::freeze(rw, Some(&values));
                    }
                })
            }))
        });
    let on_module = |name, summary, run: fn(&mut Rewriter)| {
        PassDef::new(name, summary, move |_, _| {
            Ok(on_modules(name, move |rw| {
                run(rw);
                Ok(())
            }))
        })
    };
    vec![
        all.option(KEEP_INTERFACE.0, KEEP_INTERFACE.1),
        algebra,
        simple("spirv-dead-branches", "Erases the branches that are never taken", |rw, shape| {
            control::propagate_conditions(rw);
            control::simplify(rw, shape, Steps { fold_branches: true, ..Steps::default() });
        }),
        simple("spirv-dead-code", "Erases the ops, loops and vector lanes that no effect depends on", |rw, shape| {
            dead::remove_dead_lanes(rw);
            dead::remove_dead_code(rw, shape);
        }),
        globals.option(KEEP_INTERFACE.0, KEEP_INTERFACE.1),
        simple("spirv-dead-stores", "Erases the stores that no load sees", memory::remove_dead_stores),
        simple("spirv-forward-memory", "Gives loads the values that are known to be in memory", |rw, _| {
            memory::forward_memory(rw)
        }),
        on_module("spirv-freeze-spec-constants", "Makes specialization constants plain ones", |rw| {
            specialize::freeze(rw, None)
        }),
        simple("spirv-if-conversion", "Turns small selections into selects", |rw, shape| {
            control::simplify(rw, shape, Steps { convert_ifs: true, ..Steps::default() });
        }),
        simple(
            "spirv-merge-blocks",
            "Merges blocks, and erases empty ones and needless block arguments",
            |rw, shape| {
                control::simplify_arguments(rw);
                control::simplify(rw, shape, Steps { merge_blocks: true, ..Steps::default() });
            },
        ),
        simple("spirv-propagate-copies", "Reads constant memory in place of a local copy of it", |rw, _| {
            memory::propagate_copies(rw)
        }),
        set.option("values", "each constant's SpecId and value, as in 0:5,1:true,7:0.5")
            .option("freeze", "makes those constants plain ones"),
        on_module("spirv-strip-debug", "Erases names, lines, sources and debug instructions", strip::strip_debug),
        simple("spirv-unroll", "Unrolls the loops that ask for it, or that get smaller by it", |rw, shape| {
            while control::unroll_loops(rw, shape) {}
        }),
    ]
}

/// A pass on each `spirv.func`, flat and without unreachable code.
fn on_functions(name: &str, run: impl Fn(&mut Rewriter, Shape) -> Result<()> + Send + Sync + 'static) -> Pass {
    Pass::on_functions(name, move |rw| {
        if rw.owner().is_none_or(|(outer, op)| outer.kind(op) != ops::FUNC) {
            return Ok(());
        }
        let shape = Shape::settle(rw);
        run(rw, shape)
    })
}

/// A pass on the body of each `spirv.module`.
fn on_modules(name: &str, run: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Pass {
    Pass::on_op(name, ops::MODULE, move |rw, module| rw.enter(module, &run))
}
