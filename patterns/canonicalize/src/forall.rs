//! Simplifies the dimensions and the shared outputs of `scf.forall`.

use spirula::shape::{Index, Slice};
use spirula::{BlockId, Body, DYNAMIC, Match, OpId, Pattern, Point, Rewriter, Value};
use spirula_arith::index_value;
use spirula_scf::{FORALL, Forall};
use spirula_tensor as tensor;

use crate::values::defined_by;

pub(crate) fn patterns() -> Vec<Pattern> {
    vec![
        Pattern::new("known_forall_trips", FORALL, known_trips),
        Pattern::new("needless_forall_outputs", FORALL, needless_outputs),
        Pattern::new("forall_before_casts", FORALL, before_casts),
    ]
}

fn block(body: &Body, op: OpId) -> BlockId {
    body.entry(body.regions(op)[0]).expect("the verifier has seen the block")
}

/// The `scf.forall.in_parallel`, and the insertions in it.
fn insertions(body: &Body, op: OpId) -> (OpId, Vec<OpId>) {
    let end = body.last_op(block(body, op)).expect("the verifier has seen the terminator");
    (end, body.ops(block(body, end)).collect())
}

/// Whether all in the terminator is known to do no more than insert into its second operand.
fn only_inserts(body: &Body, op: OpId) -> Match {
    let is_known = insertions(body, op).1.into_iter().all(|inner| body.kind(inner) == tensor::PARALLEL_INSERT_SLICE);
    if is_known { Ok(()) } else { Err("it combines by an unknown op".into()) }
}

/// Builds a loop with other operands, which takes over the body of `op`, and gives its results.
fn rebuild(rw: &mut Rewriter, op: OpId, forall: &Forall) -> Vec<Value> {
    let (old, region) = (rw.regions(op)[0], rw.new_region());
    rw.move_blocks(old, region, None);
    let new = forall.new_op(rw.cx()).attrs(rw.attrs(op)).results(&rw.types_of(&forall.outputs)).region(region);
    let new = rw.before(op).build(new);
    rw.results(new).collect()
}

/// Makes constant bounds static, and removes a loop of no trips and each dimension of one. A loop with a mapping keeps
/// its dimensions, since those say who runs it.
fn known_trips(rw: &mut Rewriter, op: OpId) -> Match {
    let (old, body) = (Forall::of(rw, op), block(rw, op));
    let [lower, upper, step] =
        [&old.lower, &old.upper, &old.step].map(|list| Vec::from_iter(list.iter().map(|index| index.folded(rw))));
    let distance = |dim: usize| upper[dim].as_static()?.checked_sub(lower[dim].as_static()?);
    if (0..step.len()).any(|dim| lower[dim] == upper[dim] || distance(dim).is_some_and(|distance| distance <= 0)) {
        rw.replace(op, &old.outputs);
        return Ok(());
    }
    let is_single =
        |dim: usize| distance(dim).zip(step[dim].as_static()).is_some_and(|(distance, step)| distance <= step);
    let is_mapped = rw.attr(op, "mapping").and_then(|list| list.as_array(rw.cx())).is_some_and(|list| !list.is_empty());
    let is_kept = |dim: usize| is_mapped || dim >= step.len() || !is_single(dim);
    let kept = |list: &[Index]| Vec::from_iter((0..list.len()).filter(|&dim| is_kept(dim)).map(|dim| list[dim]));
    let new = Forall { lower: kept(&lower), upper: kept(&upper), step: kept(&step), outputs: old.outputs.clone() };
    let constant = Vec::from_iter((0..step.len()).filter(|&dim| is_single(dim) && rw.has_uses(rw.args(body)[dim])));
    let runs_once = new.step.is_empty() && only_inserts(rw, op).is_ok();
    if new == old && constant.is_empty() && !runs_once {
        return Err("no bound is a constant operand, and no dimension is known to have at most one trip".into());
    }
    for dim in constant {
        let (index, first) = (rw.args(body)[dim], index_value(rw, lower[dim]));
        rw.replace_uses(index, first);
    }
    rw.retain_args(body, is_kept);
    let results = if runs_once { run_once(rw, op, old.outputs) } else { rebuild(rw, op, &new) };
    rw.replace(op, &results);
    Ok(())
}

/// Puts the body of a loop with no dimensions before it, and gives the outputs after its insertions.
fn run_once(rw: &mut Rewriter, op: OpId, inits: Vec<Value>) -> Vec<Value> {
    let (body, (end, insertions), mut outputs) = (block(rw, op), insertions(rw, op), inits.clone());
    for insertion in insertions {
        let (source, slice) = (rw.operand(insertion, 0), Slice::of(rw, insertion));
        let (_, output) = rw.as_arg(rw.operand(insertion, 1)).expect("the verifier has seen the shared output");
        outputs[output] = tensor::build::insert_slice(rw.at(Point::Before(end)), source, outputs[output], &slice);
    }
    rw.erase(end);
    rw.inline_block(body, Point::Before(op), &inits);
    outputs
}

/// Removes each output that nothing is inserted into, or whose result is unused.
fn needless_outputs(rw: &mut Rewriter, op: OpId) -> Match {
    only_inserts(rw, op)?;
    let (mut forall, body, (_, insertions)) = (Forall::of(rw, op), block(rw, op), insertions(rw, op));
    let (rank, results) = (forall.step.len(), Vec::from_iter(rw.results(op)));
    let output_of = |rw: &Rewriter, insertion| rw.as_arg(rw.operand(insertion, 1)).map_or(0, |(_, arg)| arg - rank);
    let mut is_needed = vec![false; results.len()];
    for output in insertions.iter().map(|&insertion| output_of(rw, insertion)) {
        is_needed[output] = rw.has_uses(results[output]);
    }
    if !is_needed.contains(&false) {
        return Err("each output is filled and used".into());
    }
    for insertion in insertions {
        if !is_needed[output_of(rw, insertion)] {
            rw.erase(insertion);
        }
    }
    let inits = std::mem::take(&mut forall.outputs);
    for (output, &init) in inits.iter().enumerate() {
        let shared = rw.args(body)[rank + output];
        if is_needed[output] { forall.outputs.push(init) } else { rw.replace_uses(shared, init) }
    }
    rw.retain_args(body, |arg| arg < rank || is_needed[arg - rank]);
    let mut kept = rebuild(rw, op, &forall).into_iter();
    let values = inits
        .into_iter()
        .zip(is_needed)
        .map(|(init, is_needed)| if is_needed { kept.next().unwrap_or(init) } else { init });
    rw.replace(op, &Vec::from_iter(values));
    Ok(())
}

/// Shares the source of a `tensor.cast` that only forgets sizes.
fn before_casts(rw: &mut Rewriter, op: OpId) -> Match {
    only_inserts(rw, op)?;
    let (cx, mut forall, body, (end, insertions)) = (rw.cx(), Forall::of(rw, op), block(rw, op), insertions(rw, op));
    let (old, shared) = (forall.outputs.clone(), rw.args(body)[forall.step.len()..].to_vec());
    for (output, &shared) in forall.outputs.iter_mut().zip(&shared) {
        let Some(source) = defined_by(rw, *output, tensor::CAST).map(|cast| rw.operand(cast, 0)) else { continue };
        let Some((known, stated)) = rw.ty(source).shape(cx).zip(rw.ty(*output).shape(cx)) else { continue };
        let only_forgets = known.iter().zip(stated).all(|(known, stated)| known == stated || *stated == DYNAMIC);
        let mut own = insertions.iter().filter(|&&insertion| rw.operand(insertion, 1) == shared);
        if only_forgets && own.all(|&insertion| Slice::of(rw, insertion).out_of_bounds(known).is_none()) {
            *output = source;
        }
    }
    if forall.outputs == old {
        return Err("no output is a cast that only forgets sizes".into());
    }
    for (&shared, &output) in shared
        .iter()
        .zip(&forall.outputs)
        .filter(|&(&shared, &output)| rw.ty(shared) != rw.ty(output))
        .collect::<Vec<_>>()
    {
        let (stated, known) = (rw.ty(shared), rw.ty(output));
        rw.set_type(shared, known);
        let cast = tensor::build::cast(rw.at(Point::Start(body)), shared, stated);
        let is_destination =
            |body: &Body, at| body.parent_op(body.user(at)) == Some(end) && body.as_operand(at) == Some(1);
        rw.replace_uses_if(shared, cast, |body, at| {
            body.defining_op(cast) != Some(body.user(at)) && !is_destination(body, at)
        });
    }
    let (results, types) = (rebuild(rw, op, &forall), rw.types_of(old));
    let casts = Vec::from_iter(results.into_iter().zip(types).map(|(result, ty)| tensor::build::cast(rw, result, ty)));
    rw.replace(op, &casts);
    Ok(())
}
