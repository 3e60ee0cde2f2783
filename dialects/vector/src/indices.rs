//! The ops that give the numbers of lanes, and the scale.

use spirula::eval::{Datum, Inputs, Stop, scalar_constant};
use spirula::num::Int;
use spirula::{Body, OpId, Traits, Type};

use crate::shape::{Shape, check_lanes};

spirula::ops! {
    pub(crate) fn index_ops;
    /// The vector 0, 1, 2, ...
    STEP = "vector.step": signature("-> (result: index_vector)").format("attr-dict `:` type($result)")
        .traits(Traits::PURE).evaluate(step);
    /// The factor by which the target multiplies each scalable dimension. In the interpreter it is one.
    VSCALE = "vector.vscale": signature("-> (res: index)").format("attr-dict").traits(Traits::PURE)
        .result_names(|_, _, _, name| name.push_str("vscale"))
        .evaluate(|inputs| Ok(vec![Int::new(inputs.index_width().ok_or(Stop::Unknown)?, 1).into()]));
}

/// Names the product of a constant and the scale as MLIR does, such as `%c4_vscale`.
pub(crate) fn name_scaled(body: &Body, product: OpId, _: usize, name: &mut String) {
    let is_scale = |value| body.defining_op(value).is_some_and(|op| body.kind(op) == VSCALE);
    let factor = match *body.operands(product) {
        [a, _] if body.ty(a) != Type::INDEX => return,
        [factor, scale] | [scale, factor] if is_scale(scale) => factor,
        _ => return,
    };
    if let Some(Datum::Int(factor)) = scalar_constant(body, factor) {
        name.push_str(&format!("c{factor}_vscale"));
    }
}

fn step(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    check_lanes(inputs)?;
    let (lanes, width) = (Shape::or_scalar(inputs.cx(), inputs.result_type(0)).lanes(), inputs.result_width()?);
    Ok(vec![Datum::list((0..lanes).map(|lane| Int::new(width, lane).into()).collect())])
}
