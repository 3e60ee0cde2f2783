//! The passes that serve every dialect, through [`Traits`](crate::Traits) and [`interfaces`](crate::interfaces).
//!
//! [`all`] declares them for a command line. The functions do the same work on one body, for passes made of others.
//!
//! ```
//! use spirula::{Context, Module, Pass, Pipeline, passes};
//!
//! let tidy = Pass::on_functions("tidy", |rw| {
//!     passes::mem2reg(rw);
//!     passes::cse(rw);
//!     Ok(())
//! });
//! Pipeline::new([tidy]).run(&mut Module::new(&Context::new([])))?;
//! # Ok::<(), spirula::Error>(())
//! ```

mod cse;
mod dead_values;
mod debug_info;
mod duplicate_functions;
mod inline;
mod int_ranges;
mod licm;
mod mem2reg;
mod merge_blocks;
mod op_stats;
mod sccp;
mod sink;
mod spelling;
mod sroa;
mod symbol_dce;

pub use cse::cse;
use debug_info::strip_debug_info;
pub use inline::inline;
use licm::hoist_invariants;
pub use mem2reg::mem2reg;
pub use merge_blocks::{BlockMerging, merge_blocks};
pub use sccp::sccp;
pub use sroa::sroa;
pub use symbol_dce::symbol_dce;

use crate::interfaces::Globals;
use crate::{Pass, PassDef, Result, Rewriter};

/// Turns the variables of a symbol table into slots of the functions that use them, where its dialect can.
pub fn localize_globals(rw: &mut Rewriter) {
    if let Some(globals) = rw.owner().and_then(|(outer, op)| outer.body().def(op).interface::<Globals>()) {
        globals.0(rw);
    }
}

/// Runs on this body and all inside it, once their globals are local where they can be.
fn with_globals(rw: &mut Rewriter, run: fn(&mut Rewriter)) -> Result<()> {
    localize_globals(rw);
    rw.enter_all(&rw.isolated_ops(), |inner| with_globals(inner, run))?;
    run(rw);
    Ok(())
}

/// The general passes, under mlir-opt's names.
pub fn all() -> Vec<PassDef> {
    let on_bodies = |name, summary, run: fn(&mut Rewriter)| {
        PassDef::new(name, summary, move |_, _| {
            Ok(Pass::on_bodies(name, move |rw| {
                run(rw);
                Ok(())
            })
            .optimizes())
        })
    };
    let on_slots = |name, summary, run: fn(&mut Rewriter)| {
        PassDef::new(name, summary, move |_, _| Ok(Pass::on_root(name, move |rw| with_globals(rw, run))))
    };
    let inliner = PassDef::new("inline", "Puts the bodies of functions in place of calls to them", |_, options| {
        let limit = options.get("size-limit")?;
        Ok(Pass::on_bodies("inline", move |rw| {
            inline(rw, limit);
            Ok(())
        }))
    });
    let dead_symbols = PassDef::new("symbol-dce", "Erases private symbols that nothing refers to", |_, _| {
        Ok(Pass::on_root_op("symbol-dce", |rw, op| {
            rw.enter(op, |table| symbol_dce(table, &[]));
            Ok(())
        }))
    });
    let locations = PassDef::new("strip-debuginfo", "Erases locations, and the names and lines of values", |_, _| {
        Ok(Pass::on_root_op("strip-debuginfo", |rw, op| {
            strip_debug_info(rw, op);
            Ok(())
        }))
    });
    let on_root = |name, summary, run: fn(&mut Rewriter) -> Result<()>| {
        PassDef::new(name, summary, move |_, _| Ok(Pass::on_root(name, run).optimizes()))
    };
    let dead_values = on_root(
        "remove-dead-values",
        "Removes the ops, arguments and results that no effect depends on",
        dead_values::remove_dead_values,
    );
    vec![
        on_bodies("control-flow-sink", "Moves ops into the branches that alone use them", sink::sink),
        on_bodies("cse", "Computes each value once", cse),
        on_root(
            "duplicate-function-elimination",
            "Keeps one of each set of equal functions",
            duplicate_functions::eliminate_duplicates,
        ),
        on_root("int-range-optimizations", "Folds what the ranges of integers decide", int_ranges::optimize_ranges),
        op_stats::pass(),
        dead_values.option("canonicalize", "has no effect: the lists of loops and branches always shrink"),
        symbol_dce::privatize_pass(),
        inliner.option("size-limit", "the most ops that a function may have to be copied to several calls (10000)"),
        on_bodies("loop-invariant-code-motion", "Moves what does not vary out of loops", hoist_invariants),
        on_slots("mem2reg", "Turns local variables into values", mem2reg),
        on_root(
            "sccp",
            "Propagates constants along the paths that can run, and across functions",
            sccp::sccp_across_functions,
        ),
        on_slots("sroa", "Splits local aggregates into a variable for each part", sroa),
        crate::convert::reconcile_pass(),
        locations,
        dead_symbols,
    ]
}
