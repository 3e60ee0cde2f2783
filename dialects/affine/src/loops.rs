//! The bounds and the reductions of affine loops, and where control goes in those and in `affine.if`.

use spirula::eval::Datum;
use spirula::interfaces::Transfer;
use spirula::num::{Float, Int, Sign};
use spirula::{Body, Context, OpId, OpKind, Signedness, Traits, Type, TypeKind, View};
use spirula_arith as arith;
use spirula_memref::ATOMIC_KINDS;

use crate::applied::parts;
use crate::evaluate::is_total;
use crate::{Applied, FOR, IF};

/// One dimension of an `affine.for` or an `affine.parallel`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Dimension {
    /// The first index is the greatest result of this.
    pub lower: Applied,
    /// The end, which is not reached, is the least result of this.
    pub upper: Applied,
    /// The distance between indices.
    pub step: i64,
}

/// The dimensions of a verified `affine.for` or `affine.parallel`.
pub fn dimensions(body: &Body, op: OpId) -> Vec<Dimension> {
    let Ok([lower, upper]) = <[Applied; 2]>::try_from(Applied::of(body, op)) else { return Vec::new() };
    if body.kind(op) == FOR {
        return vec![Dimension { lower, upper, step: body.int_attr(op, "step").unwrap_or(1) }];
    }
    let steps = numbers(body, op, "steps").unwrap_or_default();
    let split = |bounds: Applied, name: &str| {
        let mut results = bounds.map.results.iter().cloned();
        let sizes = group_sizes(body, op, name, steps.len()).unwrap_or_default();
        Vec::from_iter(sizes.into_iter().map(|size| bounds.with_results(results.by_ref().take(size))))
    };
    let bounds = split(lower, "lowerBoundsGroups").into_iter().zip(split(upper, "upperBoundsGroups"));
    bounds.zip(&steps).map(|((lower, upper), &step)| Dimension { lower, upper, step }).collect()
}

/// An array attribute of integers.
pub(crate) fn numbers(body: &Body, op: OpId, name: &str) -> Option<Vec<i64>> {
    body.attr(op, name)?.as_array(body.cx())?.iter().map(|number| number.as_int(body.cx())).collect()
}

/// The type of the attribute that says how many results of a map bound each of so many dimensions.
pub(crate) fn groups_type(cx: &Context, dims: usize) -> Type {
    cx.ty(TypeKind::Tensor { shape: Some([dims as i64].into()), element: Type::I32, encoding: None })
}

pub(crate) fn group_sizes(body: &Body, op: OpId, name: &str, dims: usize) -> Option<Vec<usize>> {
    let cx = body.cx();
    let sizes = Datum::from_attr(cx, body.attr(op, name).filter(|attr| attr.ty(cx) == Some(groups_type(cx, dims)))?);
    sizes.lanes(dims).map(|size| size.as_int()?.to_i64()?.try_into().ok()).collect()
}

/// How an `affine.parallel` combines what its runs give for one result.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Reduction {
    /// The op of `arith` that combines two values. `assign`, which keeps any one of them, has none.
    pub combiner: Option<OpKind>,
    /// The result if there is no run.
    pub identity: Datum,
}

/// The reduction of each result of an `affine.parallel`. It is `None` if one does not suit the type of its result.
pub fn reductions(body: &Body, op: OpId) -> Option<Vec<Reduction>> {
    let kinds = numbers(body, op, "reductions")?;
    let each = |(kind, result)| reduction(body.cx(), ATOMIC_KINDS.keyword(kind)?, body.ty(result));
    kinds.into_iter().zip(body.results(op)).map(each).collect()
}

fn reduction(cx: &Context, keyword: &str, ty: Type) -> Option<Reduction> {
    let float = |number: f64| {
        let kind = ty.float_kind(cx)?;
        let exact = Some(Float::from_f64(kind, number)).filter(|float| !float.is_nan());
        Some(Datum::Float(
            exact.unwrap_or_else(|| Float::largest(kind).with_sign(number < 0.0).unwrap_or(Float::largest(kind))),
        ))
    };
    let int = |number: i64| Some(Datum::Int(Int::new(ty.int_width(cx)?, number)));
    let extreme = |signedness: Signedness, of: fn(u32, Sign) -> Int, sign: Sign| match *ty.kind(cx) {
        TypeKind::Int(width, own) if own == signedness => Some(Datum::Int(of(width, sign))),
        _ => None,
    };
    let (combiner, identity) = match keyword {
        "assign" => return Some(Reduction { combiner: None, identity: Datum::Poison }),
        "addf" => (arith::ADDF, float(0.0)),
        "mulf" => (arith::MULF, float(1.0)),
        "maximumf" => (arith::MAXIMUMF, float(f64::NEG_INFINITY)),
        "minimumf" => (arith::MINIMUMF, float(f64::INFINITY)),
        "addi" => (arith::ADDI, int(0)),
        "muli" => (arith::MULI, int(1)),
        "andi" => (arith::ANDI, int(-1)),
        "ori" => (arith::ORI, int(0)),
        "maxs" => (arith::MAXSI, extreme(Signedness::Signed, Int::min_value, Sign::Signed)),
        "mins" => (arith::MINSI, extreme(Signedness::Signed, Int::max_value, Sign::Signed)),
        "maxu" => (arith::MAXUI, extreme(Signedness::Unsigned, Int::min_value, Sign::Unsigned)),
        "minu" => (arith::MINUI, extreme(Signedness::Unsigned, Int::max_value, Sign::Unsigned)),
        _ => return None,
    };
    Some(Reduction { combiner: Some(combiner), identity: identity? })
}

/// A loop with positive steps ends, so it may run anywhere if its maps cannot divide by zero.
pub(crate) fn effects(body: &Body, op: OpId) -> Traits {
    let is_total = parts(body, op).is_some_and(|(parts, _)| parts.iter().all(|part| is_total(part.map)));
    let ends = match body.kind(op) {
        IF => true,
        FOR => body.int_attr(op, "step").is_some_and(|step| step > 0),
        _ => numbers(body, op, "steps").is_some_and(|steps| steps.iter().all(|&step| step > 0)),
    };
    if is_total && ends { Traits::SPECULATABLE } else { Traits::NONE }
}

pub(crate) fn for_transfers(view: View, op: OpId, from: Option<usize>, _: &[Option<Datum>]) -> Vec<Transfer> {
    let skipped = if from.is_some() { 0 } else { view.operands(op).len() - view.operand_group(op, "inits").len() };
    let [enter, leave] = [Transfer::to_region(0).skipping(skipped, 1), Transfer::to_results().skipping(skipped, 0)];
    let constant = |name| view.attr(op, name)?.as_map(view.cx())?.as_constant();
    match constant("lowerBoundMap").zip(constant("upperBoundMap")).filter(|_| from.is_none()) {
        Some((lower, upper)) => vec![if lower < upper { enter } else { leave }],
        None => vec![enter, leave],
    }
}

pub(crate) fn if_transfers(view: View, op: OpId, from: Option<usize>, constants: &[Option<Datum>]) -> Vec<Transfer> {
    if from.is_some() {
        return vec![Transfer::to_results()];
    }
    let otherwise = view.entry(view.regions(op)[1]).map_or(Transfer::to_results(), |_| Transfer::to_region(1));
    let [then, otherwise] = [Transfer::to_region(0), otherwise].map(|way| way.skipping(view.operands(op).len(), 0));
    let point: Option<Vec<i64>> = constants.iter().map(|known| known.as_ref()?.as_int()?.to_i64()).collect();
    match point.and_then(|point| view.attr(op, "condition")?.as_set(view.cx())?.contains(&point)) {
        Some(holds) => vec![if holds { then } else { otherwise }],
        None => vec![then, otherwise],
    }
}
