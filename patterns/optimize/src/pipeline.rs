//! `-O`: the passes in order.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use spirula::{Body, Context, Greedy, OpId, Pass, Result, Rewriter, Settled, passes};
use spirula_spirv::{MergeResources, cfg, has_invariant_output, is_debug_info, keys, ops};

use crate::control::{self, Shape, Steps, Unroller};
use crate::hlsl::{self, Strictness};
use crate::{Preserve, dead, memory};

/// How often a function is swept at most. A sweep finds more only where one pass makes work for an earlier one, as in
/// loops that are unrolled from the inside out.
const ROUNDS: usize = 12;

/// A round that shrinks a function by less than one part in this many is the last.
const WORTH_A_ROUND: usize = 32;

/// The most ops that a function may have for `-Os` to copy it to several calls.
const SMALL_CALLEE: usize = 100;

/// The options of [`optimize`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Keeps the bindings, inputs, push constants and specialization constants that the code does not use.
    pub keep_interface: bool,
    /// The most instructions that unrolling may take a function to. By default that is 1,000, or four times its size
    /// if that is more.
    pub unroll_limit: Option<usize>,
    /// Leaves the loops and the larger functions that would only be copied, as `-Os` does.
    pub for_size: bool,
    /// Takes each module for the output of an HLSL front end, whatever its `OpSource` says.
    pub hlsl: bool,
    /// Lets HLSL sample at offsets that are no constants, as `VK_KHR_maintenance8` allows.
    pub variable_offsets: bool,
}

impl Options {
    pub(crate) fn preserve(&self) -> Preserve {
        if self.keep_interface { Preserve::ALL } else { Preserve::default() }
    }
}

/// `-O`, for each `spirv.module`.
pub fn optimize(cx: &Context, options: &Options) -> Result<Pass> {
    let preserve = options.preserve();
    let unroll_limit = options.unroll_limit.or(options.for_size.then_some(0));
    let inline_limit = options.for_size.then_some(SMALL_CALLEE);
    let strictness = Strictness { is_hlsl: options.hlsl, allows_variable_offsets: options.variable_offsets };
    // Blocks are left to `control::simplify`, which knows of merge instructions.
    let algebra = Arc::new(Greedy::new(spirula_algebra::spirv::patterns(cx)?).simplify_blocks(false));
    let shared = algebra.clone();
    // A function that is copied is made small first, and that in parallel.
    let before = on_modules("spirv-simplify-callees", move |rw| {
        dead::remove_dead_globals(rw, preserve);
        hlsl::legalize(rw, strictness, |function| {
            let shape = Shape::settle(function);
            simplify(function, shape, &shared, unroll_limit)
        })?;
        let prepare = |rw: &mut Rewriter| {
            let shape = Shape::settle(rw);
            run_round(rw, shape, false, |rw| apply_algebra(rw, |rw| shared.run(rw)))
        };
        rw.enter_all(&callees(rw), prepare).map(drop)
    });
    let inline = on_modules("inline", move |rw| {
        passes::inline(rw, inline_limit);
        dead::remove_dead_globals(rw, preserve);
        passes::localize_globals(rw);
        Ok(())
    });
    let after = on_functions("spirv-simplify", move |rw, shape| simplify(rw, shape, &algebra, unroll_limit));
    Ok(Pass::sequence("O", [before, inline, after, dead_globals(preserve)]).verified_whole())
}

pub(crate) fn dead_globals(preserve: Preserve) -> Pass {
    on_modules("spirv-dead-globals", move |rw| {
        dead::remove_dead_globals(rw, preserve);
        Ok(())
    })
}

/// A pass on each `spirv.func`, flat and without unreachable code.
pub(crate) fn on_functions(
    name: &str,
    run: impl Fn(&mut Rewriter, Shape) -> Result<()> + Send + Sync + 'static,
) -> Pass {
    Pass::on_functions(name, move |rw| {
        if rw.owner().is_some_and(|(outer, op)| outer.kind(op) == ops::FUNC) {
            let shape = Shape::settle(rw);
            run(rw, shape)?;
        }
        Ok(())
    })
    .optimizes()
}

/// A pass on the body of each `spirv.module`.
pub(crate) fn on_modules(name: &str, run: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Pass {
    Pass::on_op(name, ops::MODULE, move |rw, module| rw.enter(module, &run)).optimizes()
}

/// The functions with a body that are no entry points.
fn callees(rw: &Rewriter) -> Vec<OpId> {
    let entry_points = rw.walk().filter(|&op| rw.kind(op) == ops::ENTRY_POINT);
    let entries: FxHashSet<OpId> = entry_points.filter_map(|op| rw.symbol(rw.symbol_attr(op, keys::FN)?)).collect();
    let has_body = |op| rw.kind(op) == ops::FUNC && rw.inner(op).is_some_and(|body| body.entry(body.root()).is_some());
    rw.walk().filter(|&op| has_body(op) && !entries.contains(&op)).collect()
}

/// Runs rounds of all the function passes, until one leaves the function hardly smaller.
fn simplify(rw: &mut Rewriter, shape: Shape, algebra: &Greedy, unroll_limit: Option<usize>) -> Result<()> {
    let mut unroller = Unroller { size_limit: unroll_limit, folds_afterwards: true };
    let mut size = code_size(rw);
    let mut settled = Settled::default();
    // How far the code of an `Invariant` output gets must not depend on the code around it, and neither must whether a
    // resource is resolved.
    let is_thorough = has_invariant_output(rw.view()) || rw.view().setting::<MergeResources>().is_some();
    for round in 1..=ROUNDS {
        // Constant propagation finds more once the first round has put the variables into values.
        let propagates_constants = round == 2;
        let mut run = |rw: &mut Rewriter| {
            if is_thorough { algebra.run(rw) } else { algebra.run_again(rw, &mut settled) }
        };
        run_round(rw, shape, propagates_constants, |rw| apply_algebra(rw, &mut run))?;
        let has_unrolled = round < ROUNDS && unroller.run(rw, shape);
        let negligible = if is_thorough { 0 } else { size / WORTH_A_ROUND };
        let old_size = std::mem::replace(&mut size, code_size(rw));
        let has_shrunk = size + negligible < old_size;
        if round > 1 && !has_unrolled && !has_shrunk {
            break;
        }
    }
    hlsl::make_offsets_constant(rw);
    Ok(())
}

/// How many ops become instructions of the function. Debug information, and the constants that it keeps, do not count.
fn code_size(body: &Body) -> usize {
    body.walk().filter(|&op| !cfg::is_global(body, op) && !is_debug_info(body, op)).count()
}

fn run_round(
    rw: &mut Rewriter,
    shape: Shape,
    propagates_constants: bool,
    algebra: impl FnOnce(&mut Rewriter) -> Result<()>,
) -> Result<()> {
    passes::sroa(rw);
    passes::mem2reg(rw);
    control::simplify_arguments(rw);
    if propagates_constants {
        passes::sccp(rw);
    }
    algebra(rw)?;
    control::propagate_conditions(rw);
    control::simplify(rw, shape, Steps::ALL);
    passes::cse(rw);
    memory::forward_memory(rw);
    memory::propagate_copies(rw);
    memory::remove_dead_stores(rw, shape);
    dead::remove_dead_lanes(rw);
    dead::remove_dead_code(rw, shape);
    split_aggregates(rw, shape);
    if rw.view().setting::<MergeResources>().is_some() {
        hlsl::resolve_merges(rw);
        hlsl::resolve_addresses(rw);
        hlsl::make_offsets_constant(rw);
        dead::remove_dead_code(rw, shape);
    }
    Ok(())
}

/// Splits what is copied whole, one level after another.
pub(crate) fn split_aggregates(rw: &mut Rewriter, shape: Shape) {
    /// Types nest no deeper in the code of any real shader.
    const LEVELS: usize = 64;
    // Such a function keeps its unreachable code, in which an aggregate may come from itself.
    if shape == Shape::Irregular {
        return;
    }
    for _ in 0..LEVELS {
        if !memory::split_aggregates(rw) {
            return;
        }
        dead::remove_dead_code(rw, shape);
        passes::sroa(rw);
        passes::mem2reg(rw);
        control::simplify_arguments(rw);
        dead::remove_dead_code(rw, shape);
    }
}

/// The driver fails when it has spent its budget of rewrites. It gets a new budget as long as the function shrinks.
/// Otherwise the rules go round in a cycle, which is a fault of ours, and the error names them.
fn apply_algebra(rw: &mut Rewriter, mut run: impl FnMut(&mut Rewriter) -> Result<bool>) -> Result<()> {
    loop {
        let size = rw.op_count();
        match run(rw) {
            Ok(_) => return Ok(()),
            Err(error) if rw.op_count() >= size => return Err(error.internal()),
            Err(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use spirula::{Pattern, Pipeline, Type};

    use super::*;

    #[test]
    fn a_cycle_of_rules_is_an_internal_error_that_names_them() {
        let swap = Pattern::new("swap", ops::I_SUB, |rw, op| {
            let swapped = rw.emit(ops::I_SUB, &[rw.operand(op, 1), rw.operand(op, 0)], Type::I32);
            rw.replace(op, &[swapped]);
            Ok(())
        });
        let algebra = Greedy::new([swap]);
        let pass = on_functions("simplify", move |rw, shape| simplify(rw, shape, &algebra, None));
        let source = r#"spirv.func @f(%x: i32, %y: i32) -> i32 "None" {
            %0 = spirv.ISub %x, %y : i32
            spirv.ReturnValue %0 : i32
        }"#;
        let cx = Context::new([spirula_spirv::dialect()]);
        let mut module = spirula::text::parse(&cx, source, "cycle.mlir", &Default::default()).unwrap();
        let error = Pipeline::new([pass]).run(&mut module).unwrap_err();
        assert!(error.is_internal());
        assert!(error.to_string().contains("rule `swap` keeps firing"), "{error}");
    }
}
