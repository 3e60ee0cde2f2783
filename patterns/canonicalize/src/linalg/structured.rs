//! The patterns that hold for structured ops by their loops alone.

use spirula::shape::{self, Index};
use spirula::{AffineMap, Match, OpId, OpKind, Refusal, Rewriter, Type, Value};
use spirula_linalg::{self as linalg, Structured, loop_sizes, operand_shape};
use spirula_tensor::{self as tensor, build};

use crate::tensor::*;

fn structured(rw: &Rewriter, op: OpId) -> Result<Structured, Refusal> {
    Ok(Structured::of(rw, op).ok_or("the op is not structured")?)
}

/// An op that yields its operands as they are, each element in its own place.
///
/// Equal maps are not enough: with `(d0) -> (d0, d0)` only the diagonal is copied.
pub(super) fn identity(rw: &mut Rewriter, op: OpId) -> Match {
    let only_yields = rw.entry(rw.regions(op)[0]).is_some_and(|block| rw.first_op(block) == rw.last_op(block));
    if !only_yields {
        return Err("its body computes".into());
    }
    let (cx, loops) = (rw.cx(), structured(rw, op)?);
    let mut sources = Vec::new();
    for ((&yielded, map), &init) in loops.yielded(rw).iter().zip(loops.init_maps()).zip(&loops.inits) {
        let (_, index) =
            rw.as_arg(yielded).filter(|arg| arg.0 == loops.block).ok_or("it yields a value from outside")?;
        let source = rw.operand(op, index);
        let (from, to) = (rw.ty(source), rw.ty(init));
        let is_tensor = from.is_tensor(cx);
        let can_cast = is_tensor && shape::shapes_may_agree(shape_of(rw, source), shape_of(rw, init));
        let is_alike = source == init || (can_cast && tensor::with_shape(cx, from, shape_of(rw, init)) == to);
        if !is_alike || loops.maps[index] != *map || !map.is_permutation() {
            return Err("it moves elements".into());
        }
        sources.push((source, to));
    }
    sources.truncate(rw.results(op).len());
    let values: Vec<Value> = sources.into_iter().map(|(source, ty)| build::cast(rw, source, ty)).collect();
    rw.replace(op, &values);
    Ok(())
}

/// These ops want the sizes of their operands equal as written, and not only at run time.
fn wants_equal_types(kind: OpKind) -> bool {
    matches!(kind, linalg::MAP | linalg::REDUCE | linalg::TRANSPOSE | linalg::BROADCAST)
}

/// The shapes, with what their loops' sizes add to them.
fn completed(maps: &[AffineMap], shapes: &[&[i64]]) -> Result<Vec<Vec<i64>>, Refusal> {
    let sizes = loop_sizes(maps, shapes).ok_or(CONTRADICTION)?;
    let complete = |(map, shape): (&AffineMap, &&[i64])| {
        map.results.iter().zip(*shape).map(|(expr, &size)| expr.as_dim().map_or(size, |index| sizes[index])).collect()
    };
    Ok(maps.iter().zip(shapes).map(complete).collect())
}

/// Erases an op with a loop that never runs, and looks through `memref.cast`.
pub(super) fn on_buffers(rw: &mut Rewriter, op: OpId) -> Match {
    if rw.results(op).len() > 0 {
        return Err("it is on tensors".into());
    }
    let (cx, loops) = (rw.cx(), structured(rw, op)?);
    if loops.static_sizes(rw).contains(&0) {
        rw.erase(op);
        return Ok(());
    }
    let uncast = |operand| {
        let source = producer(rw, operand, spirula_memref::CAST).ok().map(|cast| rw.operand(cast, 0));
        source.filter(|&source| rw.ty(source).shape(cx).is_some()).unwrap_or(operand)
    };
    let operands: Vec<Value> = loops.operands().map(uncast).collect();
    if operands == rw.operands(op) {
        return Err(NOTHING_NEW.into());
    }
    let shapes: Vec<&[i64]> = operands.iter().map(|&operand| operand_shape(cx, rw.ty(operand))).collect();
    if completed(&loops.maps, &shapes)? != shapes && wants_equal_types(rw.kind(op)) {
        return Err("its operands would differ in what they know of their sizes".into());
    }
    rw.set_operands(op, &operands);
    Ok(())
}

/// Looks through casts, and spreads static sizes over the operands. `learned` is a more static type for one of them.
fn refine(rw: &mut Rewriter, op: OpId, learned: Option<(usize, Type)>) -> Match {
    let (cx, loops) = (rw.cx(), structured(rw, op)?);
    let operands: Vec<Value> = loops.operands().map(|operand| uncast(rw, operand)).collect();
    let mut shapes: Vec<Vec<i64>> =
        operands.iter().map(|&operand| operand_shape(cx, rw.ty(operand)).to_vec()).collect();
    if let Some((index, ty)) = learned {
        shapes[index] = shape::meet(&shapes[index], operand_shape(cx, ty)).ok_or(CONTRADICTION)?;
    }
    let borrowed = |shapes: &[Vec<i64>]| completed(&loops.maps, &shapes.iter().map(Vec::as_slice).collect::<Vec<_>>());
    if loops.maps.iter().all(AffineMap::is_projected_permutation) {
        shapes = borrowed(&shapes)?;
    }
    borrowed(&shapes)?;
    if shapes == loops.shapes(rw) {
        return Err(NOTHING_NEW.into());
    }
    rw.before(op);
    let cast = |(&operand, shape): (&Value, &Vec<i64>)| {
        if shape.is_empty() { operand } else { cast_to_shape(rw, operand, shape) }
    };
    let operands: Vec<Value> = operands.iter().zip(&shapes).map(cast).collect();
    rw.set_operands(op, &operands);
    for (index, shape) in shapes[loops.inputs.len()..].iter().enumerate() {
        refine_result(rw, op, index, shape);
    }
    Ok(())
}

pub(super) fn static_shapes(rw: &mut Rewriter, op: OpId) -> Match {
    let is_dynamic = |&operand: &Value| shape_of(rw, operand).contains(&spirula::DYNAMIC);
    if rw.results(op).len() == 0 || !rw.operands(op).iter().any(is_dynamic) {
        return Err(NOTHING_NEW.into());
    }
    refine(rw, op, None)
}

/// What a cast promises of a result holds for the op too, if the cast runs whenever the op does.
pub(super) fn cast_of_result(rw: &mut Rewriter, cast: OpId) -> Match {
    let ty = refining_cast(rw, cast)?;
    let (op, index) = rw.as_result(rw.operand(cast, 0)).ok_or("no op gives its operand")?;
    if rw.parent_block(op) != rw.parent_block(cast) || !linalg::STRUCTURED.contains(&rw.kind(op)) {
        return Err("no structured op of its block gives its operand".into());
    }
    let init = rw.operands(op).len() - rw.results(op).len() + index;
    refine(rw, op, Some((init, ty)))
}

pub(super) fn static_softmax(rw: &mut Rewriter, op: OpId) -> Match {
    let operands = [0, 1].map(|index| uncast(rw, rw.operand(op, index)));
    let [input, output] = operands.map(|operand| shape_of(rw, operand));
    if operands == rw.operands(op) || !shape::shapes_may_agree(input, output) {
        return Err(NOTHING_NEW.into());
    }
    rw.set_operands(op, &operands);
    refine_result(rw, op, 0, output);
    Ok(())
}

/// Transposing first moves fewer elements.
pub(super) fn transpose_of_broadcast(rw: &mut Rewriter, op: OpId) -> Match {
    let (wide, init) = (rw.operand(op, 0), rw.operand(op, 1));
    let broadcast = producer(rw, wide, linalg::BROADCAST)?;
    rw.only_use(wide).ok_or("the broadcast has other uses")?;
    let (input, kept) =
        (rw.operand(broadcast, 0), structured(rw, broadcast)?.maps[0].result_dims().unwrap_or_default());
    let permutation = rw.attr(op, "permutation").and_then(|attr| attr.as_int_array(rw.cx())).into_iter().flatten();
    let sources: Vec<Option<usize>> = permutation.map(|dim| kept.iter().position(|&kept| kept as i64 == dim)).collect();
    let added: Vec<usize> = (0..sources.len()).filter(|&dim| sources[dim].is_none()).collect();
    let order: Vec<usize> = sources.into_iter().flatten().collect();
    let (sizes, element) = (build::sizes(rw, input), rw.ty(input).element(rw.cx()));
    let narrow = build::empty(rw, &order.iter().map(|&dim| sizes[dim]).collect::<Vec<Index>>(), element);
    let narrow = linalg::build::transpose(rw, input, narrow, &order);
    let new = linalg::build::broadcast(rw, narrow, init, &added);
    replace_with_cast(rw, op, new)
}
