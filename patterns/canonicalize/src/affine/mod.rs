//! The patterns of `affine` that are Rust, and the natives of `affine.rules`.

mod indexing;

use spirula::rules::RuleSet;
use spirula::{AffineExpr, Body, Match, NewOp, OpId, OpKind, Pattern, Rewriter, Type, View};
use spirula_affine::{self as affine, APPLY, Applied, FOR, IF, MAX, MIN};

use crate::values::defined_by;

/// A minimum or a maximum takes in those among its operands only up to so many results.
const MAX_RESULTS: usize = 32;

const WITH_MAPS: [OpKind; 13] = [
    APPLY,
    MIN,
    MAX,
    FOR,
    IF,
    affine::PARALLEL,
    affine::LOAD,
    affine::STORE,
    affine::VECTOR_LOAD,
    affine::VECTOR_STORE,
    affine::PREFETCH,
    affine::DMA_START,
    affine::DMA_WAIT,
];

pub(crate) fn patterns() -> Vec<Pattern> {
    let maps = WITH_MAPS.map(|kind| Pattern::new("canonical_maps", kind, canonical_maps));
    let joining = Pattern::new("linearize_of_delinearize", affine::LINEARIZE_INDEX, indexing::linearize_of_delinearize);
    maps.into_iter().chain([joining]).collect()
}

pub(crate) fn add_natives(rules: &mut RuleSet) {
    crate::elements::add_natives(rules);
    rules
        .native("lone_operand", |view: View, op: OpId| {
            let applied = Applied::of(&view, op).pop()?;
            applied.as_index(applied.map.results.first()?)?.as_value()
        })
        .native("suits_apply", |view: View, op: OpId| Some(Applied::of(&view, op).pop()?.suits_apply(&view)))
        .native("known_condition", known_condition)
        .native("constant_trips", |view: View, op: OpId| constant_trips(&view, op));
}

fn canonical_maps(rw: &mut Rewriter, op: OpId) -> Match {
    let (kind, old) = (rw.kind(op), Applied::of(rw, op));
    let bound = |applied: &Applied, kind| applied.canonical(rw).without_needless_results(rw, kind).canonical(rw);
    let new: Vec<Applied> = match (kind, &old[..]) {
        (FOR, [lower, upper]) => vec![bound(lower, MAX), bound(upper, MIN)],
        (MIN | MAX, [own]) => vec![in_order(bound(&with_inner_extrema(rw, own, kind), kind))],
        (APPLY, [own]) => vec![indexing::without_delinearized(rw, own.canonical(rw))],
        _ => old.iter().map(|applied| applied.canonical(rw)).collect(),
    };
    if kind == APPLY && !old[0].suits_apply(rw) && !new[0].suits_apply(rw) {
        // An induction variable has taken the place of a symbol, which only `affine.min` allows.
        let min = NewOp::new(MIN).operands(rw.operands(op)).attrs(rw.attrs(op)).result(Type::INDEX);
        let min = rw.value(min);
        rw.replace(op, &[min]);
        return Ok(());
    }
    if new == old || (kind == APPLY && !new[0].suits_apply(rw)) {
        return Err("its maps are as simple as they get".into());
    }
    Applied::set(rw, op, &new);
    Ok(())
}

/// Puts the results of a minimum in the place of a result that is that minimum, and likewise for a maximum.
fn with_inner_extrema(body: &Body, outer: &Applied, kind: OpKind) -> Applied {
    let source = |result: &AffineExpr| defined_by(body, outer.as_index(result)?.as_value()?, kind);
    let own = outer.with_results(outer.map.results.iter().filter(|result| source(result).is_none()).cloned());
    let inner = Vec::from_iter(outer.map.results.iter().filter_map(source).flat_map(|op| Applied::of(body, op)));
    let joined = Applied::join([&own].into_iter().chain(&inner));
    if inner.is_empty() || joined.map.results.len() > MAX_RESULTS { outer.clone() } else { joined }
}

/// Sorts linear results by their factors, so that equal ops look alike.
fn in_order(applied: Applied) -> Applied {
    let map = &applied.map;
    let as_dims = Vec::from_iter((map.dims..map.inputs() as u32).map(AffineExpr::Dim));
    let keyed =
        |result: &AffineExpr| Some((result.substitute(&[], &as_dims).linear_form(map.inputs())?, result.clone()));
    let few = map.results.iter().take(MAX_RESULTS + 1).map(keyed).collect::<Option<Vec<_>>>();
    let Some(mut results) = few.filter(|results| results.len() <= MAX_RESULTS) else { return applied };
    results.sort_by(|a, b| a.0.cmp(&b.0));
    applied.with_results(results.into_iter().map(|(_, result)| result))
}

/// Whether the point of an `affine.if` is in its set, if that is the same each time.
fn known_condition(view: View, op: OpId) -> Option<bool> {
    let (sides, set) = (Applied::of(&view, op).pop()?, view.attr(op, "condition")?.as_set(view.cx())?);
    let equalities = sides.map.results.iter().zip(set.equalities).filter(|(_, is_equality)| *is_equality);
    let at_least_zero = sides.map.results.iter().cloned().chain(equalities.map(|(side, _)| -side.clone()));
    let known = Vec::from_iter(at_least_zero.map(|side| sides.is_non_negative(&view, &side)));
    if known.contains(&Some(false)) { Some(false) } else { (!known.contains(&None)).then_some(true) }
}

fn constant_trips(body: &Body, op: OpId) -> Option<u64> {
    let dimension = affine::dimensions(body, op).pop()?;
    let (lower, upper) = (dimension.lower.map.as_constant()?, dimension.upper.map.as_constant()?);
    let step = u64::try_from(dimension.step).ok().filter(|&step| step > 0)?;
    Some(if lower < upper { upper.abs_diff(lower).div_ceil(step) } else { 0 })
}
