//! Checks that each op has the operands that its maps take, and that those are valid dimensions and symbols.

use spirula::interfaces::ScopedOperands;
use spirula::{BlockId, DYNAMIC, ErrorKind, Loc, OpId, Result, Type, TypeKind, Value, View, ensure};

use crate::applied::{Part, layout, parts};
use crate::loops::{group_sizes, numbers};
use crate::scope::{Role, role};
use crate::{DMA_START, VECTOR_LOAD, YIELD, reductions};

/// The maps of an op, and the operands after theirs.
fn maps(view: View<'_>, op: OpId) -> Result<(Vec<Part<'_>>, &[Value])> {
    parts(view.body(), op)
        .ok_or_else(|| view.error(op, "operand count and affine map dimension and symbol count must match"))
}

/// The maps of an op that has no operands after theirs.
fn only_maps(view: View<'_>, op: OpId) -> Result<Vec<Part<'_>>> {
    let (parts, rest) = maps(view, op)?;
    ensure!(view, op, rest.is_empty(), "operand count and affine map dimension and symbol count must match");
    Ok(parts)
}

pub(crate) fn roles(view: View, op: OpId) -> Result<()> {
    for part in maps(view, op)?.0 {
        let (dims, symbols) = part.operands.split_at(part.map.dims as usize);
        let allow =
            |values: &[Value], weakest| values.iter().all(|&value| role(&view, value, Some(op)) <= Some(weakest));
        ensure!(view, op, allow(dims, Role::Dimension), "operand cannot be used as a dimension id");
        ensure!(view, op, allow(symbols, Role::Symbol), "operand cannot be used as a symbol");
    }
    Ok(())
}

/// Refuses a body in which a lowering has left an affine op with a dimension or a symbol that is no longer valid. One that
/// is defined inside a loop may be computed only from `index` values, and a lowering may bring in other types.
pub fn check_roles_after_lowering(view: View) -> Result<()> {
    let is_scoped =
        |&op: &OpId| !layout(view.kind(op)).is_empty() && view.def(op).interface::<ScopedOperands>().is_some();
    let remedy = "this pass would compute it from other types than `index`; run `--lower-affine` first";
    let checked = view.walk().filter(is_scoped).try_for_each(|op| roles(view, op));
    checked.map_err(|error| error.note(view.cx(), Loc::UNKNOWN, remedy).classify(ErrorKind::Unsupported))
}

pub(crate) fn apply(view: View, op: OpId) -> Result<()> {
    let part = &only_maps(view, op)?[0];
    ensure!(view, op, part.map.results.len() == 1, "mapping must produce one value");
    let is_dimension = |&value: &Value| role(&view, value, Some(op)) == Some(Role::Dimension);
    let symbols = &part.operands[part.map.dims as usize..];
    ensure!(view, op, !symbols.iter().any(is_dimension), "dimensional operand cannot be used as a symbol");
    Ok(())
}

pub(crate) fn extremum(view: View, op: OpId) -> Result<()> {
    ensure!(view, op, !only_maps(view, op)?[0].map.results.is_empty(), "affine map expect at least one result");
    Ok(())
}

/// Checks the basis of an op that has `count` indices, called `what`, and gives its numbers.
fn basis(view: View, op: OpId, count: usize, what: &str) -> Result<Vec<i64>> {
    let numbers = view.attr(op, "static_basis").and_then(|basis| basis.as_int_array(view.cx()));
    let numbers: Vec<i64> = numbers.into_iter().flatten().collect();
    let is_fitting = count == numbers.len() || count == numbers.len() + 1;
    ensure!(view, op, is_fitting, "should {what} an index for each basis element and up to one extra index");
    let dynamic = numbers.iter().filter(|&&size| size == DYNAMIC).count();
    let given = view.operand_group(op, "dynamic_basis").len();
    ensure!(view, op, given == dynamic, "mismatch between dynamic and static basis");
    Ok(numbers)
}

pub(crate) fn linearize(view: View, op: OpId) -> Result<()> {
    basis(view, op, view.operand_group(op, "multi_index").len(), "be passed").map(drop)
}

pub(crate) fn delinearize(view: View, op: OpId) -> Result<()> {
    let sizes = basis(view, op, view.results(op).len(), "return")?;
    ensure!(view, op, view.results(op).len() > 0, "should return at least one index");
    let are_positive = sizes.iter().all(|&size| size > 0 || size == DYNAMIC);
    ensure!(view, op, are_positive, "no basis element may be statically non-positive");
    Ok(())
}

/// Checks that a region is one block which yields the op's results.
fn block(view: View, op: OpId, region: usize) -> Result<BlockId> {
    let block = view.entry(view.regions(op)[region]);
    let block = block.ok_or_else(|| view.error(op, format_args!("expects region #{region} to have a block")))?;
    let end = view.last_op(block).filter(|&last| view.kind(last) == YIELD);
    let end = end.ok_or_else(|| view.error(op, format_args!("expects region #{region} to end with 'affine.yield'")))?;
    let is_as_many = view.operands(end).len() == view.results(op).len();
    ensure!(view, end, is_as_many, "parent of yield must have same number of results as the yield operands");
    ensure!(
        view,
        end,
        has_result_types(view, op, view.operands(end)),
        "types mismatch between yield op and its parent"
    );
    Ok(block)
}

fn has_result_types(view: View, op: OpId, values: &[Value]) -> bool {
    values.iter().map(|&value| view.ty(value)).eq(view.results(op).map(|result| view.ty(result)))
}

fn are_indices(view: View, values: &[Value]) -> bool {
    values.iter().all(|&value| view.ty(value) == Type::INDEX)
}

pub(crate) fn for_loop(view: View, op: OpId) -> Result<()> {
    let (bounds, inits) = maps(view, op)?;
    for (part, (group, side)) in bounds.iter().zip([("lowerBoundOperands", "lower"), ("upperBoundOperands", "upper")]) {
        let is_fitting = view.operand_group(op, group).len() == part.operands.len();
        ensure!(view, op, is_fitting, "operand count and affine map dimension and symbol count must match");
        ensure!(view, op, !part.map.results.is_empty(), "expected {side} bound map to have at least one result");
    }
    ensure!(
        view,
        op,
        view.int_attr(op, "step") >= Some(0),
        "expected step to be representable as a positive signed integer"
    );
    let args = view.args(block(view, op, 0)?);
    let counts = args.get(..1).is_some_and(|first| are_indices(view, first));
    ensure!(view, op, counts, "expected body to have a single index argument for the induction variable");
    ensure!(view, op, has_result_types(view, op, inits), "mismatch between the loop-carried values and the results");
    ensure!(view, op, has_result_types(view, op, &args[1..]), "mismatch between the basic block args and the results");
    Ok(())
}

pub(crate) fn branch(view: View, op: OpId) -> Result<()> {
    only_maps(view, op)?;
    let has_else = view.entry(view.regions(op)[1]).is_some();
    ensure!(view, op, has_else || view.results(op).len() == 0, "must have an else block if defining values");
    for region in 0..=usize::from(has_else) {
        ensure!(view, op, view.args(block(view, op, region)?).is_empty(), "region #{region} should have no arguments");
    }
    Ok(())
}

pub(crate) fn parallel(view: View, op: OpId) -> Result<()> {
    let (bounds, indices) = (only_maps(view, op)?, view.args(block(view, op, 0)?));
    let mismatch = || {
        let what = "region arguments, map groups for lower and upper bounds, and steps";
        view.error(op, format_args!("the numbers of {what} must all match"))
    };
    numbers(&view, op, "steps").filter(|steps| steps.len() == indices.len()).ok_or_else(mismatch)?;
    ensure!(view, op, are_indices(view, indices), "expects each induction variable to be an index");
    for (part, side) in bounds.iter().zip(["lower", "upper"]) {
        let sizes = group_sizes(&view, op, &format!("{side}BoundsGroups"), indices.len()).ok_or_else(mismatch)?;
        ensure!(view, op, !sizes.contains(&0), "expected {side} bound map to have at least one result");
        let count: usize = sizes.iter().sum();
        ensure!(view, op, count == part.map.results.len(), "expected {side} bounds map to have {count} results");
    }
    let has_one_each = numbers(&view, op, "reductions").is_some_and(|kinds| kinds.len() == view.results(op).len());
    ensure!(view, op, has_one_each, "a reduction must be specified for each output");
    ensure!(view, op, reductions(&view, op).is_some(), "result type cannot match reduction attribute");
    Ok(())
}

/// Checks that a map's operands are indices and follow a memref, and gives the rank of that.
fn memref_rank(view: View, op: OpId, part: &Part) -> Result<usize> {
    let ty = part.before.last().map(|&memref| view.ty(memref).kind(view.cx()));
    let Some(TypeKind::MemRef { shape: Some(shape), .. }) = ty else {
        return Err(view.error(op, "expected each buffer to be of memref type"));
    };
    ensure!(view, op, are_indices(view, part.operands), "each index must have 'index' type");
    Ok(shape.len())
}

pub(crate) fn access(view: View, op: OpId) -> Result<()> {
    let part = &only_maps(view, op)?[0];
    let rank = memref_rank(view, op, part)?;
    ensure!(view, op, part.map.results.len() == rank, "affine map num results must equal memref rank");
    Ok(())
}

pub(crate) fn vector_access(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let vector = view.ty(if view.kind(op) == VECTOR_LOAD { view.result(op, 0) } else { view.operand(op, 0) });
    ensure!(view, op, vector.shape(cx) != Some(&[]), "requires a vector that has a dimension");
    let is_fitting = view.ty(view.named_operand(op, "memref")).element(cx) == vector.element(cx);
    ensure!(view, op, is_fitting, "requires memref and vector types of the same elemental type");
    access(view, op)
}

pub(crate) fn prefetch(view: View, op: OpId) -> Result<()> {
    spirula_memref::verify_prefetch_hints(view, op)?;
    access(view, op)
}

pub(crate) fn dma(view: View, op: OpId) -> Result<()> {
    let (places, counts) = maps(view, op)?;
    // As in MLIR, the number of indices is not checked.
    places.iter().try_for_each(|place| memref_rank(view, op, place).map(drop))?;
    let is_strided = view.kind(op) == DMA_START && counts.len() == 3;
    ensure!(view, op, counts.len() == 1 || is_strided, "incorrect number of operands");
    ensure!(view, op, are_indices(view, counts), "expected the number of elements and the stride to have 'index' type");
    Ok(())
}
