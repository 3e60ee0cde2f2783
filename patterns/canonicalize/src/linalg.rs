//! Spreads static sizes over the operands of structured ops, and has the natives of the rules in `rules/linalg`.

use spirula::rules::{RuleSet, Sizes};
use spirula::{
    AffineMap, Match, OpId, OpKind, Pattern, PatternRoot, Point, Refusal, Rewriter, Type, Value, View, shape,
};
use spirula_linalg::{self as linalg, Packing, Structured, loop_sizes, operand_shape};
use spirula_tensor::{self as tensor, build};

use crate::values::defined_by;

const NOTHING_NEW: &str = "nothing more is known of its sizes";
const CONTRADICTION: &str = "what is known of its sizes contradicts itself";

pub(crate) fn patterns() -> Vec<Pattern> {
    let any = || PatternRoot::matching(|def| linalg::STRUCTURED.contains(&def.kind()));
    vec![
        Pattern::new("loops_on_buffers", any(), on_buffers),
        Pattern::new("static_loops", any(), static_shapes),
        Pattern::new("cast_of_loops", tensor::CAST, cast_of_result),
    ]
}

pub(crate) fn add_natives(rules: &mut RuleSet) {
    crate::tensor::add_natives(rules);
    rules.native("can_pack", can_pack);
}

/// Whether a pack or an unpack may have sides of these shapes, with the tiles that the second one has.
fn can_pack(view: View, op: OpId, Sizes(plain): Sizes, Sizes(tiled): Sizes) -> Option<bool> {
    let mut packing = Packing::of(&view, op)?;
    packing.tiles = shape::meet(&packing.tiles, tiled.get(plain.len()..)?)?;
    let allows_partial = view.kind(op) == linalg::UNPACK || !view.operand_group(op, "padding_value").is_empty();
    Some(packing.check(&plain, &tiled, allows_partial).is_ok())
}

fn structured(rw: &Rewriter, op: OpId) -> Result<Structured, Refusal> {
    Ok(Structured::of(rw, op).ok_or("the op is not structured")?)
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
fn on_buffers(rw: &mut Rewriter, op: OpId) -> Match {
    if rw.results(op).len() > 0 {
        return Err("it is on tensors".into());
    }
    let (cx, loops) = (rw.cx(), structured(rw, op)?);
    if loops.static_sizes(rw).contains(&0) {
        rw.erase(op);
        return Ok(());
    }
    let uncast = |operand| {
        let source = defined_by(rw, operand, spirula_memref::CAST).map(|cast| rw.operand(cast, 0));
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
    let operands: Vec<Value> = loops.operands().map(|operand| tensor::uncast(rw, operand)).collect();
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
        if shape.is_empty() { operand } else { build::cast(rw, operand, tensor::with_shape(cx, rw.ty(operand), shape)) }
    };
    let operands: Vec<Value> = operands.iter().zip(&shapes).map(cast).collect();
    rw.set_operands(op, &operands);
    for (index, shape) in shapes[loops.inputs.len()..].iter().enumerate() {
        refine_result(rw, op, index, shape);
    }
    Ok(())
}

fn static_shapes(rw: &mut Rewriter, op: OpId) -> Match {
    let is_dynamic = |&operand: &Value| operand_shape(rw.cx(), rw.ty(operand)).contains(&spirula::DYNAMIC);
    if rw.results(op).len() == 0 || !rw.operands(op).iter().any(is_dynamic) {
        return Err(NOTHING_NEW.into());
    }
    refine(rw, op, None)
}

/// What a cast promises of a result holds for the op too, if the cast runs whenever the op does.
fn cast_of_result(rw: &mut Rewriter, cast: OpId) -> Match {
    let (from, ty) = (rw.ty(rw.operand(cast, 0)), rw.ty(rw.result(cast, 0)));
    if from == ty || !tensor::is_refinement(rw.cx(), ty, from) {
        return Err(NOTHING_NEW.into());
    }
    let (op, index) = rw.as_result(rw.operand(cast, 0)).ok_or("no op gives its operand")?;
    if rw.parent_block(op) != rw.parent_block(cast) || !linalg::STRUCTURED.contains(&rw.kind(op)) {
        return Err("no structured op of its block gives its operand".into());
    }
    let init = rw.operands(op).len() - rw.results(op).len() + index;
    refine(rw, op, Some((init, ty)))
}

/// Gives a result another shape, while its users see the old type through a cast.
fn refine_result(rw: &mut Rewriter, op: OpId, index: usize, shape: &[i64]) {
    let result = rw.result(op, index);
    let (old, new) = (rw.ty(result), tensor::with_shape(rw.cx(), rw.ty(result), shape));
    if old != new {
        let cast = rw.at(Point::After(op)).emit(tensor::CAST, &[result], old);
        rw.replace_uses_if(result, cast, |body, at| body.defining_op(cast) != Some(body.user(at)));
        rw.set_type(result, new);
    }
}
