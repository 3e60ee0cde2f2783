//! The patterns of `bufferization` that rework lists of operands, or look ahead in a block.

use spirula::rules::RuleSet;
use spirula::{Match, NewOp, OpId, Pattern, Rewriter, Traits, Type, Value, View};
use spirula_bufferization::{CLONE, DEALLOC};
use spirula_memref as memref;

/// How many ops after a clone are searched for the end of one of its two buffers.
const MAX_DISTANCE: usize = 64;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules.native("always_casts", |view: View, from: Type, to: Type| memref::always_casts(view.cx(), from, to));
}

pub(crate) fn patterns() -> Vec<Pattern> {
    vec![
        Pattern::new("needless_clone", CLONE, needless_clone),
        Pattern::new("simplify_dealloc", DEALLOC, simplify_dealloc),
    ]
}

/// One buffer serves for both if either is freed before anything is written.
fn needless_clone(rw: &mut Rewriter, op: OpId) -> Match {
    let (source, clone) = (rw.operand(op, 0), rw.result(op, 0));
    let mut later = std::iter::successors(rw.next_op(op), |&op| rw.next_op(op)).take(MAX_DISTANCE);
    let change = later.find(|&op| rw.effects(op).intersects(Traits::WRITES | Traits::FREES));
    let frees_one = |&op: &OpId| rw.kind(op) == memref::DEALLOC && [source, clone].contains(&rw.operand(op, 0));
    let dealloc = change.filter(frees_one).ok_or("neither buffer is freed before the next write")?;
    let ty = rw.ty(clone);
    if !memref::always_casts(rw.cx(), rw.ty(source), ty) {
        return Err("the clone has another layout".into());
    }
    rw.erase(dealloc);
    let same = memref::build::cast(rw.before(op), source, ty);
    rw.replace(op, &[same]);
    Ok(())
}

/// Drops what is never freed or is listed twice, and allocations that nothing else uses.
fn simplify_dealloc(rw: &mut Rewriter, op: OpId) -> Match {
    let [memrefs, conditions, retained] =
        ["memrefs", "conditions", "retained"].map(|group| rw.operand_group(op, group).to_vec());
    let is_allocation = |value: Value| rw.defining_op(value).is_some_and(|maker| rw.kind(maker) == memref::ALLOC);
    let mut freed: Vec<(Value, Vec<Value>)> = Vec::new();
    for (&listed, &condition) in memrefs.iter().zip(&conditions) {
        let whole = rw.defining_op(listed).filter(|&maker| rw.kind(maker) == memref::EXTRACT_STRIDED_METADATA);
        let buffer = whole.map(|maker| rw.operand(maker, 0)).filter(|&whole| is_allocation(whole)).unwrap_or(listed);
        let is_never = spirula::eval::scalar_constant(rw, condition).and_then(|holds| holds.as_bool()) == Some(false);
        match freed.iter_mut().find(|(earlier, _)| *earlier == buffer) {
            _ if is_never || (is_allocation(listed) && rw.only_use(listed).is_some()) => {}
            Some((_, conditions)) => conditions.push(condition),
            None => freed.push((buffer, vec![condition])),
        }
    }
    let mut kept = retained.clone();
    let mut seen = rustc_hash::FxHashSet::default();
    kept.retain(|&buffer| seen.insert(buffer));
    let buffers = Vec::from_iter(freed.iter().map(|&(buffer, _)| buffer));
    if !buffers.is_empty() && buffers == memrefs && kept == retained {
        return Err("there is nothing to drop".into());
    }
    rw.before(op);
    if buffers.is_empty() {
        let never = Vec::from_iter(retained.iter().map(|_| spirula_arith::int_constant(rw, Type::I1, 0)));
        rw.replace(op, &never);
        return Ok(());
    }
    let any = |(_, conditions): (Value, Vec<Value>)| {
        conditions.into_iter().reduce(|a, b| rw.emit(spirula_arith::ORI, &[a, b], Type::I1))
    };
    let conditions = Vec::from_iter(freed.into_iter().filter_map(any));
    let new = NewOp::new(DEALLOC).operand_group(&buffers).operand_group(&conditions).operand_group(&kept);
    let new = rw.build(new.results(&vec![Type::I1; kept.len()]));
    let results =
        retained.iter().filter_map(|buffer| Some(rw.result(new, kept.iter().position(|kept| kept == buffer)?)));
    let results = Vec::from_iter(results);
    rw.replace(op, &results);
    Ok(())
}
