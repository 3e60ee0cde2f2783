//! The natives of the rules in `rules/tensor`.

use spirula::eval::Datum;
use spirula::rules::RuleSet;
use spirula::shape::Index;
use spirula::{AffineExpr, AffineMap, Body, OpId, Rewriter, Traits, Type, Value, View};
use spirula_linalg as linalg;
use spirula_tensor as tensor;

use crate::{elements, reshapes};

/// How far one rewrite follows a chain of destinations. In a graph region they may form a cycle.
const MAX_DESTINATIONS: usize = 1 << 14;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    elements::add_natives(rules);
    rules
        .native("is_plain_number", |view: View, ty: Type| Datum::zero(view.cx(), ty).is_some())
        .native("has_no_effect", |view: View, op: OpId| view.effects(op).contains(Traits::NO_EFFECT))
        .native("destination", first_destination)
        .native("direct_groups", reshapes::direct_groups)
        .builder("affine_sum", affine_sum)
        .builder("cast_before", cast_before);
}

fn affine_sum(rw: &mut Rewriter, terms: Vec<Index>) -> Value {
    let total = (0..terms.len() as u32).map(AffineExpr::Symbol).fold(AffineExpr::Constant(0), |sum, term| sum + term);
    let total = spirula_affine::build::apply(rw, &AffineMap::new(0, terms.len(), [total]), &terms);
    spirula_arith::index_value(rw, total)
}

fn cast_before(rw: &mut Rewriter, op: OpId, tensor: Value, ty: Type) -> Value {
    let point = rw.point().expect("a rule builds at its root");
    let cast = tensor::build::cast(rw.before(op), tensor, ty);
    rw.at(point);
    cast
}

/// Follows a chain of destinations in one step, since many ops along it may ask for its size.
fn first_destination(view: View, value: Value) -> Option<Value> {
    std::iter::successors(destination(&view, value), |&value| destination(&view, value)).take(MAX_DESTINATIONS).last()
}

/// The tensor that a result starts from, if its op is in destination-passing style.
fn destination(body: &Body, value: Value) -> Option<Value> {
    let (op, index) = body.as_result(value)?;
    let operands = body.operands(op);
    match body.kind(op) {
        tensor::INSERT | tensor::INSERT_SLICE | linalg::PACK | linalg::UNPACK | linalg::SOFTMAX => Some(operands[1]),
        linalg::WINOGRAD_FILTER_TRANSFORM | linalg::WINOGRAD_INPUT_TRANSFORM | linalg::WINOGRAD_OUTPUT_TRANSFORM => {
            Some(operands[1])
        }
        kind if linalg::STRUCTURED.contains(&kind) => Some(operands[operands.len() - body.results(op).len() + index]),
        _ => None,
    }
}
