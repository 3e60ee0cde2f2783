//! A dataflow analysis of your own: which values are the same in all invocations of a subgroup. A rule then asks it.
//!
//! `cargo run --example uniformity -- examples/uniformity/reduce.mlir --drop-uniform-reductions`

use std::process::ExitCode;
use std::sync::Arc;

use spirula::analysis::dataflow::{Facts, Forward, Lattice, Solution, solve_forward};
use spirula::interfaces::inductions;
use spirula::rules::RuleSet;
use spirula::{Context, Dialect, Greedy, OpId, Pass, PassDef, Result, Rewriter, Traits, Value, View, ensure};
use spirula_opt::{Tool, gpu, scf};

/// Whether a value is the same in all the invocations that compute it together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Uniform,
    Varying,
}

impl Lattice for Spread {
    fn join(&self, other: &Self) -> Self {
        *self.max(other)
    }
}

/// An interface of our own, for ops that take no operand and are uniform all the same.
struct SameForAll;

/// A dialect with no ops. It only attaches the interface to those of `gpu`.
fn interfaces() -> Dialect {
    let uniform = [gpu::BLOCK_ID, gpu::BLOCK_DIM, gpu::GRID_DIM, gpu::SUBGROUP_ID, gpu::SUBGROUP_SIZE];
    uniform.into_iter().fold(Dialect::new("uniformity"), |dialect, op| dialect.extend(op, |def| def.with(SameForAll)))
}

struct Uniformity;

impl Forward for Uniformity {
    type Fact = Spread;

    fn unknown(&self, view: View, value: Value) -> Spread {
        let is_kernel = view.owner().is_some_and(|(outer, op)| outer.attr(op, "gpu.kernel").is_some());
        let is_argument = view.as_arg(value).is_some_and(|(block, _)| view.entry(view.root()) == Some(block));
        // Private memory comes after the arguments that the host passes.
        let is_memory = view.ty(value).shape(view.cx()).is_some();
        if is_kernel && is_argument && !is_memory { Spread::Uniform } else { Spread::Varying }
    }

    fn transfer(&self, view: View, op: OpId, _: usize, operands: &[&Spread]) -> Option<Spread> {
        if view.has(op, Traits::CONSTANT) || view.def(op).interface::<SameForAll>().is_some() {
            return Some(Spread::Uniform);
        }
        let effects = view.effects(op);
        let is_plain = effects.contains(Traits::NO_EFFECT) && !effects.contains(Traits::CONVERGENT);
        if !is_plain || !view.regions(op).is_empty() {
            return None;
        }
        operands.iter().map(|&&spread| spread).max()
    }

    fn region_argument(&self, view: View, op: OpId, argument: Value, _: &[&Spread]) -> Option<Spread> {
        // The variable of an `scf.for` is as uniform as the bounds, which `decided_by` is given next.
        let is_counter = inductions(&view, op).iter().any(|induction| induction.variable == argument);
        (is_counter && view.kind(op) == scf::FOR).then_some(Spread::Uniform)
    }

    /// Invocations that take different ways bring different values.
    fn decided_by(&self, fact: Spread, deciders: &[&Spread]) -> Spread {
        deciders.iter().fold(fact, |fact, decider| fact.join(decider))
    }
}

const RULES: &str = r#"
    rule uniform_reduction:
        gpu.subgroup_reduce(x) {op: "minsi" | "minui" | "maxsi" | "maxui" | "and" | "or"} if is_uniform(x) => x;
"#;

fn is_uniform(view: View, value: Value) -> bool {
    let solution = view.setting::<Arc<Solution<Facts<Spread>>>>();
    let facts = solution.zip(view.owner()).and_then(|(solution, (_, function))| solution.function(function));
    facts.and_then(|facts| facts.get(value)) == Some(&Spread::Uniform)
}

/// The solver tells `decided_by` about regions only, so branches between blocks are refused.
fn require_regions(module: &Rewriter) -> Result<()> {
    for body in module.isolated_ops().into_iter().filter_map(|function| module.inner(function)) {
        for op in body.walk() {
            ensure!(body, op, body.edges(op).is_empty(), "is not structured; run `--lift-cf-to-scf` first");
        }
    }
    Ok(())
}

fn drop_uniform_reductions(cx: &Context) -> Result<Pass> {
    let mut rules = RuleSet::new(cx);
    rules.native("is_uniform", is_uniform).load("uniformity.rules", RULES)?;
    let greedy = Greedy::new(rules.patterns());
    Ok(Pass::on_op("drop-uniform-reductions", gpu::MODULE, move |rw, module| {
        rw.enter(module, |module| {
            require_regions(module)?;
            let solution = Arc::new(solve_forward(&Uniformity, module.view()));
            module.with_setting(solution, |module| module.enter_all(&module.isolated_ops(), |rw| greedy.run(rw)))?;
            Ok(())
        })
    }))
}

fn tool() -> Tool {
    let passes = || {
        let summary = "Drops subgroup reductions of uniform values";
        vec![PassDef::new("drop-uniform-reductions", summary, |cx, _| drop_uniform_reductions(cx))]
    };
    Tool::default().named("uniformity-opt").dialect(interfaces).passes(passes)
}

fn main() -> ExitCode {
    tool().main()
}

#[test]
fn file_test() {
    let result = spirula_opt::FileTests::new(tool()).run_file("uniformity/reduce.mlir");
    result.unwrap_or_else(|report| panic!("{report}"));
}
