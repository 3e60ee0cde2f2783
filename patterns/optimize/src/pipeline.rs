//! `-O`: the passes in order.

use std::sync::Arc;

use spirula::{Context, Greedy, Pass, Result, Rewriter, passes};
use spirula_spirv::ops;

use crate::control::{self, Shape, Steps};
use crate::{dead, memory, on_functions, on_modules};

/// How often a function is swept at most. A sweep finds more only where one pass makes work for an earlier one, as in
/// loops that are unrolled from the inside out.
const ROUNDS: usize = 12;

/// A round that shrinks a function by less than one part in this many is the last.
const WORTH_A_ROUND: usize = 128;

/// The options of [`optimize`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Keeps the bindings, inputs, push constants and specialization constants that the code does not use.
    pub keep_interface: bool,
}

/// `-O`, for each `spirv.module`.
pub fn optimize(cx: &Context, options: &Options) -> Result<Pass> {
    let (algebra, keeps) = (Arc::new(Greedy::new(crate::patterns(cx)?)), options.keep_interface);
    let dead_globals = || {
        on_modules("spirv-dead-globals", move |rw| {
            dead::remove_dead_globals(rw, keeps);
            Ok(())
        })
    };
    let simplify_functions = |rounds| {
        let algebra = algebra.clone();
        on_functions("spirv-simplify", move |rw, shape| simplify(rw, shape, &algebra, rounds))
    };
    let inline = on_modules("inline", move |rw| {
        passes::inline(rw, passes::INLINE_SIZE_LIMIT);
        dead::remove_dead_globals(rw, keeps);
        passes::with_globals(rw, |_| {})
    });
    // A function that is copied is made small first, and that in parallel.
    let algebra = algebra.clone();
    let callees = on_modules("spirv-simplify-callees", move |rw| {
        dead::remove_dead_globals(rw, keeps);
        let callees = callees(rw);
        let prepare = |rw: &mut Rewriter| {
            let shape = Shape::settle(rw);
            simplify(rw, shape, &algebra, 1)
        };
        rw.enter_all(&callees, prepare).map(drop)
    });
    Ok(Pass::sequence("O", [callees, inline, simplify_functions(ROUNDS), dead_globals()]))
}

/// The functions with a body that are no entry points.
fn callees(rw: &Rewriter) -> Vec<spirula::OpId> {
    let entry_points = rw.walk().filter(|&op| rw.kind(op) == ops::ENTRY_POINT);
    let entries: rustc_hash::FxHashSet<_> =
        entry_points.filter_map(|op| rw.symbol(rw.attr(op, spirula_spirv::keys::FN)?.as_symbol(rw.cx())?)).collect();
    let has_body = |op| rw.kind(op) == ops::FUNC && rw.inner(op).is_some_and(|body| body.entry(body.root()).is_some());
    rw.walk().filter(|&op| has_body(op) && !entries.contains(&op)).collect()
}

/// Sweeps until a round leaves the function hardly smaller.
pub(crate) fn simplify(rw: &mut Rewriter, shape: Shape, algebra: &Greedy, rounds: usize) -> Result<()> {
    for round in 1..=rounds {
        let size = rw.op_count();
        passes::sroa(rw);
        passes::mem2reg(rw);
        control::simplify_arguments(rw);
        if round == 2 {
            passes::sccp(rw);
        }
        algebra.run(rw)?;
        control::propagate_conditions(rw);
        control::simplify(rw, shape, Steps::ALL);
        passes::cse(rw);
        memory::forward_memory(rw);
        memory::propagate_copies(rw);
        memory::remove_dead_stores(rw, shape);
        dead::remove_dead_lanes(rw);
        dead::remove_dead_code(rw, shape);
        let has_unrolled = round < rounds && control::unroll_loops(rw, shape);
        if rw.op_count() + size / WORTH_A_ROUND >= size && round > 1 && !has_unrolled {
            break;
        }
    }
    Ok(())
}
