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
mod debug_info;
mod inline;
mod licm;
mod mem2reg;
mod sccp;
mod sroa;
mod symbol_dce;

pub use cse::cse;
pub use debug_info::strip_debug_info;
pub use inline::inline;
pub use licm::hoist_invariants;
pub use mem2reg::mem2reg;
pub use sccp::sccp;
pub use sroa::sroa;
pub use symbol_dce::symbol_dce;

use crate::{Pass, PassDef, Rewriter};

/// The default for `--inline=size-limit=N`.
const INLINE_SIZE_LIMIT: usize = 10_000;

/// The general passes, under mlir-opt's names.
pub fn all() -> Vec<PassDef> {
    let on_bodies = |name, summary, run: fn(&mut Rewriter)| {
        PassDef::new(name, summary, move |_, _| {
            Ok(Pass::on_bodies(name, move |rw| {
                run(rw);
                Ok(())
            }))
        })
    };
    let inliner = PassDef::new("inline", "Put the bodies of functions in place of calls to them", |_, options| {
        let limit = options.get("size-limit")?.unwrap_or(INLINE_SIZE_LIMIT);
        Ok(Pass::on_bodies("inline", move |rw| {
            inline(rw, limit);
            Ok(())
        }))
    });
    let dead_symbols = PassDef::new("symbol-dce", "Erase private symbols that nothing refers to", |_, _| {
        Ok(Pass::on_root("symbol-dce", |rw, op| {
            rw.enter(op, symbol_dce);
            Ok(())
        }))
    });
    let locations = PassDef::new("strip-debuginfo", "Erase locations, and the names and lines of values", |_, _| {
        Ok(Pass::on_root("strip-debuginfo", |rw, op| {
            strip_debug_info(rw, op);
            Ok(())
        }))
    });
    vec![
        on_bodies("cse", "Compute each value once", cse),
        inliner.option("size-limit", "the most ops that a function may have to be copied to several calls (10000)"),
        on_bodies("loop-invariant-code-motion", "Move what does not vary out of loops", hoist_invariants),
        on_bodies("mem2reg", "Turn local variables into values", mem2reg),
        on_bodies("sccp", "Propagate constants along the paths that can run", sccp),
        on_bodies("sroa", "Split local aggregates into a variable for each part", sroa),
        locations,
        dead_symbols,
    ]
}
