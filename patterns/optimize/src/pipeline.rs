//! `-O`: the passes in order.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use spirula::{Context, Greedy, OpId, Pass, Result, Rewriter, passes};
use spirula_spirv::{keys, ops};

use crate::control::{self, Shape, Steps};
use crate::{dead, memory};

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
    let shared = algebra.clone();
    // A function that is copied is made small first, and that in parallel.
    let before = on_modules("spirv-simplify-callees", move |rw| {
        dead::remove_dead_globals(rw, keeps);
        let prepare = |rw: &mut Rewriter| {
            let shape = Shape::settle(rw);
            simplify(rw, shape, &shared, 1);
            Ok(())
        };
        rw.enter_all(&callees(rw), prepare).map(drop)
    });
    let inline = on_modules("inline", move |rw| {
        passes::inline(rw, None);
        dead::remove_dead_globals(rw, keeps);
        passes::localize_globals(rw);
        Ok(())
    });
    let after = on_functions("spirv-simplify", move |rw, shape| simplify(rw, shape, &algebra, ROUNDS));
    Ok(Pass::sequence("O", [before, inline, after, dead_globals(options)]))
}

pub(crate) fn dead_globals(options: &Options) -> Pass {
    let keeps = options.keep_interface;
    on_modules("spirv-dead-globals", move |rw| {
        dead::remove_dead_globals(rw, keeps);
        Ok(())
    })
}

/// A pass on each `spirv.func`, flat and without unreachable code.
pub(crate) fn on_functions(name: &str, run: impl Fn(&mut Rewriter, Shape) + Send + Sync + 'static) -> Pass {
    Pass::on_functions(name, move |rw| {
        if rw.owner().is_some_and(|(outer, op)| outer.kind(op) == ops::FUNC) {
            let shape = Shape::settle(rw);
            run(rw, shape);
        }
        Ok(())
    })
}

/// A pass on the body of each `spirv.module`.
pub(crate) fn on_modules(name: &str, run: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Pass {
    Pass::on_op(name, ops::MODULE, move |rw, module| rw.enter(module, &run))
}

/// The functions with a body that are no entry points.
fn callees(rw: &Rewriter) -> Vec<OpId> {
    let entry_points = rw.walk().filter(|&op| rw.kind(op) == ops::ENTRY_POINT);
    let entries: FxHashSet<OpId> =
        entry_points.filter_map(|op| rw.symbol(rw.attr(op, keys::FN)?.as_symbol(rw.cx())?)).collect();
    let has_body = |op| rw.kind(op) == ops::FUNC && rw.inner(op).is_some_and(|body| body.entry(body.root()).is_some());
    rw.walk().filter(|&op| has_body(op) && !entries.contains(&op)).collect()
}

/// Sweeps until a round leaves the function hardly smaller.
fn simplify(rw: &mut Rewriter, shape: Shape, algebra: &Greedy, rounds: usize) {
    for round in 1..=rounds {
        let size = rw.op_count();
        passes::sroa(rw);
        passes::mem2reg(rw);
        control::simplify_arguments(rw);
        if round == 2 {
            passes::sccp(rw);
        }
        // The driver fails only by spending its budget of rewrites. Each was sound, so that is one more limit.
        let is_spent = algebra.run(rw).is_err();
        control::propagate_conditions(rw);
        control::simplify(rw, shape, Steps::ALL);
        passes::cse(rw);
        memory::forward_memory(rw);
        memory::propagate_copies(rw);
        memory::remove_dead_stores(rw, shape);
        dead::remove_dead_lanes(rw);
        dead::remove_dead_code(rw, shape);
        let has_unrolled = round < rounds && control::unroll_loops(rw, shape);
        if is_spent || rw.op_count() + size / WORTH_A_ROUND >= size && round > 1 && !has_unrolled {
            break;
        }
    }
}
