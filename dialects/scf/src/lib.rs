//! MLIR's `scf` dialect: loops and branches as ops with regions.

pub mod build;
mod control;
mod forall;
mod parse;
mod print;
mod verify;

pub use control::{bound_sign, case_values, may_wrap};
pub use forall::Forall;
use spirula::interfaces::{Induction, Transfer};
use spirula::{Body, Dialect, OpId, Traits};

const NESTS: Traits = Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK);
const ENDS: Traits = Traits::TERMINATOR.union(Traits::YIELDS);

spirula::ops! {
    fn definitions;
    /// Runs its body for each `lowerBound + n * step` that is less than `upperBound`, carrying values along.
    FOR = "scf.for": signature(
        "(lowerBound: T, upperBound: T, step: T, initArgs: any*) {unsignedCmp: unit?} -> (results: any*) \
         regions(region) where T: int | index"
    )
        .traits(NESTS)
        .effects(control::for_effects)
        .syntax(parse::for_loop, print::for_loop)
        .implicit_terminator(YIELD)
        .verify(verify::for_loop)
        .execute(control::run_for)
        .region_branch(control::for_transfers)
        .counted_loop(inductions);
    /// Runs one of two regions. The second may be empty if there are no results.
    IF = "scf.if": signature("(condition: i1) -> (results: any*) regions(thenRegion, elseRegion)")
        .traits(NESTS | Traits::SPECULATABLE)
        .syntax(parse::branch, print::branch)
        .implicit_terminator(YIELD)
        .verify(verify::branch)
        .region_branch(control::if_transfers);
    /// Runs two regions in turn until the first ends with a false condition.
    WHILE = "scf.while": signature("(inits: any*) -> (results: any*) regions(before, after)")
        .traits(NESTS)
        .syntax(parse::while_loop, print::while_loop)
        .verify(verify::while_loop)
        .region_branch(control::while_transfers)
        .traits(Traits::LOOP);
    /// Runs the region of the case that equals the operand, or else the default.
    INDEX_SWITCH = "scf.index_switch":
        signature("(arg: index) {cases: i64_array} -> (results: any*) regions(defaultRegion, caseRegions*)")
        .traits(NESTS)
        .syntax(parse::switch, print::switch)
        .implicit_terminator(YIELD)
        .verify(verify::switch)
        .region_branch(control::switch_transfers);
    /// Runs a region of any number of blocks once.
    EXECUTE_REGION = "scf.execute_region": signature("{no_inline: unit?} -> (results: any*) regions(region)")
        .traits(Traits::RECURSIVE_EFFECTS)
        .syntax(parse::execute_region, print::execute_region)
        .verify(verify::execute_region)
        .region_branch(|_, _, from, _| vec![from.map_or(Transfer::to_region(0), |_| Transfer::to_results())]);
    /// Runs its body, in any order, for each point of a grid, and reduces what the runs give.
    PARALLEL = "scf.parallel": signature(
        "(lowerBound: index*, upperBound: index*, step: index*, initVals: any*) -> (results: any*) regions(region)"
    )
        .traits(NESTS)
        .syntax(parse::parallel, print::parallel)
        .implicit_terminator(REDUCE)
        .verify(verify::parallel)
        .execute(control::run_parallel)
        .counted_loop(inductions);
    /// Runs its body at once for each point of a grid. The runs fill parts of the tensors that they share.
    FORALL = "scf.forall": signature(
        "(dynamicLowerBound: index*, dynamicUpperBound: index*, dynamicStep: index*, outputs: tensor*) \
         {staticLowerBound: i64_array, staticUpperBound: i64_array, staticStep: i64_array, mapping: array?} \
         -> (results: any*) regions(region)"
    )
        .traits(NESTS | Traits::LOOP)
        .syntax(parse::forall, print::forall)
        .implicit_terminator(IN_PARALLEL)
        .verify(verify::forall)
        .execute(forall::run);
    /// Ends the body of `scf.forall`. The ops in its region put parts into the shared tensors.
    IN_PARALLEL = "scf.forall.in_parallel": signature("regions(region)")
        .traits(ENDS | NESTS | Traits::NO_TERMINATOR)
        .inside(&[FORALL])
        .format("$region attr-dict")
        .verify(verify::in_parallel);
    /// Ends a region, and gives values to the op around it.
    YIELD = "scf.yield": signature("(results: any*)")
        .traits(ENDS | Traits::PURE)
        .inside(&[EXECUTE_REGION, FOR, IF, INDEX_SWITCH, WHILE])
        .format("attr-dict ($results^ `:` type($results))?");
    /// Ends the first region of `scf.while`, and passes values to the second or, if false, to the results.
    CONDITION = "scf.condition": signature("(condition: i1, args: any*)")
        .traits(ENDS | Traits::PURE)
        .inside(&[WHILE])
        .format("`(` $condition `)` attr-dict ($args^ `:` type($args))?");
    /// Ends the body of `scf.parallel`. Each region combines two values of one operand.
    REDUCE = "scf.reduce": signature("(operands: any*) regions(reductions*)")
        .traits(ENDS | NESTS)
        .inside(&[PARALLEL])
        .syntax(parse::reduce, print::reduce)
        .verify(verify::reduce);
    /// Ends a region of `scf.reduce` with the combined value.
    REDUCE_RETURN = "scf.reduce.return": signature("(result: any)")
        .traits(ENDS | Traits::PURE)
        .inside(&[REDUCE])
        .format("$result attr-dict `:` type($result)");
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("scf").lazy().ops(definitions())
}

/// The induction variables of an `scf.for` or an `scf.parallel`.
fn inductions(body: &Body, op: OpId) -> Vec<Induction> {
    let variables = control::region_args(body, body.named_region(op, "region"));
    let [lower, upper, step] = ["lowerBound", "upperBound", "step"].map(|name| body.operand_group(op, name));
    let sign = bound_sign(body, op);
    let induction = |dim: usize| Induction {
        variable: variables[dim],
        lower: lower[dim],
        upper: upper[dim],
        step: step[dim],
        sign,
    };
    (0..step.len()).map(induction).collect()
}
