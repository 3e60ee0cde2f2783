//! Each pass under its flag.

use spirula::{Context, Greedy, Pass, PassDef, PassOptions, Result, Rewriter};

use crate::control::{self, Shape, Steps, Unroller};
use crate::pipeline::{dead_globals, on_functions, on_modules};
use crate::specialize::{self, Freeze, Values};
use crate::{Options, dead, memory, optimize, strip};

const KEEP_INTERFACE: &str = "keep-interface";
const KEEP_INTERFACE_HELP: &str =
    "keeps the bindings, inputs, push constants and specialization constants that are not used";
const UNROLL_LIMIT: &str = "unroll-limit";
const UNROLL_LIMIT_HELP: &str =
    "the most instructions that unrolling may take a function to (1000, or four times its size)";
const ALGEBRA: &str = "spirv-algebra";
const FREEZE: &str = "spirv-freeze-spec-constants";
const SET: &str = "spirv-set-spec-constants";

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new("O", "Optimizes shaders", |cx, given| optimize(cx, &options(given)?))
            .option(KEEP_INTERFACE, KEEP_INTERFACE_HELP)
            .option(UNROLL_LIMIT, UNROLL_LIMIT_HELP),
        PassDef::new(ALGEBRA, "Folds constants and applies the algebra of -O", algebra),
        function_pass("spirv-dead-branches", "Erases the branches that are never taken", dead_branches),
        function_pass("spirv-dead-code", "Erases the ops, loops and vector lanes that no effect depends on", dead_code),
        PassDef::new("spirv-dead-globals", "Erases unused functions, variables and constants", |_, given| {
            Ok(dead_globals(&options(given)?))
        })
        .option(KEEP_INTERFACE, KEEP_INTERFACE_HELP),
        function_pass("spirv-dead-stores", "Erases the stores that no load sees", memory::remove_dead_stores),
        function_pass("spirv-forward-memory", "Gives loads the values that are known to be in memory", |rw, _| {
            memory::forward_memory(rw)
        }),
        PassDef::new(FREEZE, "Makes specialization constants plain ones", |_, _| {
            Ok(on_modules(FREEZE, |rw| specialize::specialize(rw, &Values::default(), Freeze::All)))
        }),
        function_pass("spirv-if-conversion", "Turns small selections into selects", |rw, shape| {
            control::simplify(rw, shape, Steps { convert_ifs: true, ..Steps::default() })
        }),
        function_pass(
            "spirv-merge-blocks",
            "Merges blocks, and erases empty ones and needless block arguments",
            merge_blocks,
        ),
        function_pass("spirv-propagate-copies", "Reads constant memory in place of a local copy of it", |rw, _| {
            memory::propagate_copies(rw)
        }),
        PassDef::new(SET, "Sets the defaults of specialization constants", set_spec_constants)
            .option("values", "each constant's SpecId and value, as in 0:5,1:true,7:0.5")
            .option("freeze", "makes those constants plain ones"),
        module_pass("spirv-strip-debug", "Erases names, lines, sources and debug instructions", strip::strip_debug),
        PassDef::new("spirv-unroll", "Unrolls the loops that ask for it, or that get smaller by it", unroll)
            .option(UNROLL_LIMIT, UNROLL_LIMIT_HELP),
    ]
}

fn function_pass(name: &'static str, summary: &'static str, run: fn(&mut Rewriter, Shape)) -> PassDef {
    let run = move |rw: &mut Rewriter, shape| {
        run(rw, shape);
        Ok(())
    };
    PassDef::new(name, summary, move |_, _| Ok(on_functions(name, run)))
}

fn module_pass(name: &'static str, summary: &'static str, run: fn(&mut Rewriter)) -> PassDef {
    let run = move |rw: &mut Rewriter| {
        run(rw);
        Ok(())
    };
    PassDef::new(name, summary, move |_, _| Ok(on_modules(name, run)))
}

fn options(given: &PassOptions) -> Result<Options> {
    Ok(Options { keep_interface: given.flag(KEEP_INTERFACE)?, unroll_limit: given.get(UNROLL_LIMIT)? })
}

fn algebra(cx: &Context, _: &PassOptions) -> Result<Pass> {
    let greedy = Greedy::new(spirula_algebra::spirv::patterns(cx)?);
    Ok(Pass::on_root(ALGEBRA, move |rw| greedy.run_nested(rw).map(drop)).optimizes())
}

fn unroll(_: &Context, given: &PassOptions) -> Result<Pass> {
    let size_limit = given.get(UNROLL_LIMIT)?;
    Ok(on_functions("spirv-unroll", move |rw, shape| {
        let mut unroller = Unroller { size_limit, folds_afterwards: false };
        while unroller.run(rw, shape) {}
        Ok(())
    }))
}

fn dead_branches(rw: &mut Rewriter, shape: Shape) {
    control::propagate_conditions(rw);
    control::simplify(rw, shape, Steps { fold_branches: true, ..Steps::default() });
}

fn dead_code(rw: &mut Rewriter, shape: Shape) {
    dead::remove_dead_lanes(rw);
    dead::remove_dead_code(rw, shape);
}

fn merge_blocks(rw: &mut Rewriter, shape: Shape) {
    control::simplify_arguments(rw);
    control::simplify(rw, shape, Steps { merge_blocks: true, ..Steps::default() });
}

fn set_spec_constants(_: &Context, given: &PassOptions) -> Result<Pass> {
    let values = given.get::<Values>("values")?.unwrap_or_default();
    let freeze = if given.flag("freeze")? { Freeze::Given } else { Freeze::None };
    Ok(on_modules(SET, move |rw| specialize::specialize(rw, &values, freeze)))
}
