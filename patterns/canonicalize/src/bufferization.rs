//! The patterns of `bufferization` that rework lists of operands, or look ahead in a block.

use spirula::rules::RuleSet;
use spirula::shape::Index;
use spirula::{Match, NewOp, OpId, Pattern, Rewriter, Traits, Type, Value, View};
use spirula_bufferization::{ALLOC_TENSOR, CLONE, DEALLOC};
use spirula_memref as memref;
use spirula_tensor as tensor;

/// How many ops after a clone are searched for the end of one of its two buffers.
const MAX_DISTANCE: usize = 64;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules.native("always_casts", |view: View, from: Type, to: Type| memref::always_casts(view.cx(), from, to));
}

pub(crate) fn patterns() -> Vec<Pattern> {
    vec![
        Pattern::new("allocation_of_constant_size", ALLOC_TENSOR, allocation_of_constant_size),
        Pattern::new("dim_of_allocation", tensor::DIM, dim_of_allocation),
        Pattern::new("needless_clone", CLONE, needless_clone),
        Pattern::new("simplify_dealloc", DEALLOC, simplify_dealloc),
    ]
}

/// The sizes of an `alloc_tensor` that copies nothing.
fn sizes(rw: &Rewriter, op: OpId) -> Option<Vec<Index>> {
    let shape = rw.ty(rw.result(op, 0)).shape(rw.cx()).filter(|_| rw.operand_group(op, "copy").is_empty())?;
    Some(Index::merge(shape.iter().copied(), rw.operand_group(op, "dynamic_sizes")))
}

fn allocation_of_constant_size(rw: &mut Rewriter, op: OpId) -> Match {
    let fold =
        |size: Index| if size.folded(rw).as_static().is_some_and(|size| size >= 0) { size.folded(rw) } else { size };
    let sizes = Vec::from_iter(sizes(rw, op).ok_or("it is a copy")?.into_iter().map(fold));
    let ((shape, dynamic), ty) = (Index::split(&sizes), rw.ty(rw.result(op, 0)));
    if ty.shape(rw.cx()) == Some(&shape) {
        return Err("no size is a constant".into());
    }
    let new = NewOp::new(ALLOC_TENSOR)
        .operand_group(&dynamic)
        .operand_group(&[])
        .operand_group(rw.operand_group(op, "size_hint"));
    let new = new.attr("memory_space", rw.attr(op, "memory_space")).result(tensor::with_shape(rw.cx(), ty, &shape));
    let precise = rw.before(op).value(new);
    let vague = tensor::build::cast(rw, precise, ty);
    rw.replace(op, &[vague]);
    Ok(())
}

fn dim_of_allocation(rw: &mut Rewriter, op: OpId) -> Match {
    let allocation = rw
        .defining_op(rw.operand(op, 0))
        .filter(|&maker| rw.kind(maker) == ALLOC_TENSOR)
        .ok_or("it is no allocation")?;
    if let [copied] = *rw.operand_group(allocation, "copy") {
        rw.set_operand(op, 0, copied);
        return Ok(());
    }
    let dim = Index::from(rw.operand(op, 1)).folded(rw).as_static();
    let size =
        dim.and_then(|dim| sizes(rw, allocation)?.get(dim as usize)?.as_value()).ok_or("the size is no operand")?;
    rw.replace(op, &[size]);
    Ok(())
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
