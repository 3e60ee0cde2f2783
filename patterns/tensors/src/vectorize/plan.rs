//! Decides whether and how an op is vectorized, before anything is built.

use spirula::shape::Index;
use spirula::{AffineExpr, AffineMap, Body, DYNAMIC, OpId, Refusal, Traits, Type, TypeKind, Value};
use spirula_arith as arith;
use spirula_linalg::{INDEX, Structured};
use spirula_vector::CombiningKind;

use crate::edit::structured;
use crate::extents::{size_source, stated_size};

pub(super) struct Plan {
    pub(super) nest: Structured,
    /// The number of lanes along each loop.
    pub(super) lanes: Vec<i64>,
    /// Whether each loop may have fewer iterations than lanes.
    pub(super) is_partial: Vec<bool>,
    /// For each operand, the index along each of its dimensions.
    pub(super) accesses: Vec<Vec<Subscript>>,
    /// For each init, how it is reduced, if it is.
    pub(super) reductions: Vec<Option<Reduction>>,
}

/// A constant, plus the index of at most one loop.
#[derive(Clone, Copy)]
pub(super) struct Subscript {
    pub(super) along: Option<usize>,
    pub(super) offset: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Reduction {
    /// The op that combines the output's element with `term`.
    pub(super) combiner: OpId,
    pub(super) kind: CombiningKind,
    pub(super) term: Value,
}

impl Plan {
    pub(super) fn new(body: &Body, op: OpId, max_lanes: usize) -> Result<Self, Refusal> {
        let nest = structured(body, op)?;
        let known = nest.static_sizes(body);
        let lanes = |(index, &size): (usize, &i64)| match size {
            DYNAMIC => nest.loop_sources(index).find_map(|(operand, dim)| bound(body, operand, dim)),
            size => Some(size),
        };
        let lanes: Option<Vec<i64>> = known.iter().enumerate().map(lanes).collect();
        let lanes = lanes.ok_or("a loop has no static bound; tile it first")?;
        let count = lanes.iter().try_fold(1_usize, |count, &size| count.checked_mul(size.try_into().ok()?));
        if !count.is_some_and(|count| (1..=max_lanes).contains(&count)) {
            return Err(format!("its loops have no points, or more than {max_lanes}; tile it first").into());
        }
        if !body.args(nest.block).iter().all(|&arg| is_number(body, arg)) {
            return Err("its elements are no integers or floats".into());
        }
        let accesses: Option<Vec<_>> = nest.maps.iter().map(|map| subscripts(map, &known)).collect();
        let accesses = accesses.filter(|_| nest.init_maps().iter().all(AffineMap::is_projected_permutation));
        let accesses =
            accesses.ok_or("an operand is not indexed by one loop in each dimension; tile windows by 1 first")?;
        let reductions: Vec<_> =
            (0..nest.inits.len()).map(|init| reduction(body, &nest, init)).collect::<Result<_, _>>()?;
        let plan =
            Plan { lanes, is_partial: known.iter().map(|&size| size == DYNAMIC).collect(), accesses, reductions, nest };
        let ops = body.ops(plan.nest.block).filter(|&inner| !body.has(inner, Traits::TERMINATOR));
        match ops.into_iter().find(|&inner| !plan.can_widen(body, inner)) {
            Some(inner) => Err(format!("`{}` in its body has no vector form", body.def(inner).name()).into()),
            None => Ok(plan),
        }
    }

    pub(super) fn is_masked(&self) -> bool {
        self.is_partial.contains(&true)
    }

    fn can_widen(&self, body: &Body, op: OpId) -> bool {
        if !body.results(op).all(|result| is_number(body, result)) || !body.regions(op).is_empty() {
            return false;
        }
        match body.kind(op) {
            INDEX | arith::CONSTANT => true,
            spirula_affine::APPLY => linear_form(body, op).is_some(),
            spirula_tensor::EXTRACT => body.defining_block(body.operand(op, 0)) != Some(self.nest.block),
            kind => {
                // What is in the lanes past the end of a loop must do no harm.
                let is_harmless =
                    !self.is_masked() || body.effects(op).contains(Traits::PURE) || DIVISIONS.contains(&kind);
                let takes_numbers = body.operands(op).iter().all(|&operand| is_number(body, operand));
                body.has(op, Traits::ELEMENTWISE)
                    && body.effects(op).contains(Traits::NO_EFFECT)
                    && is_harmless
                    && takes_numbers
            }
        }
    }
}

pub(super) const DIVISIONS: [spirula::OpKind; 7] =
    [arith::DIVSI, arith::DIVUI, arith::REMSI, arith::REMUI, arith::CEILDIVSI, arith::CEILDIVUI, arith::FLOORDIVSI];

/// The factor of each operand of an `affine.apply`, and its constant.
pub(super) fn linear_form(body: &Body, op: OpId) -> Option<(Vec<i64>, i64)> {
    let map = body.attr(op, "map")?.as_map(body.cx())?;
    let all = Vec::from_iter((0..map.inputs() as u32).map(AffineExpr::Dim));
    let (dims, symbols) = all.split_at(map.dims as usize);
    map.results[0].substitute(dims, symbols).linear_form(all.len())
}

fn is_number(body: &Body, value: Value) -> bool {
    let is_signless = matches!(body.ty(value).kind(body.cx()), TypeKind::Int(_, spirula::Signedness::Signless));
    is_signless || body.ty(value) == Type::INDEX || body.ty(value).float_kind(body.cx()).is_some()
}

/// A number that the size of a dimension cannot exceed.
fn bound(body: &Body, shaped: Value, dim: usize) -> Option<i64> {
    let size = match stated_size(body, size_source(body, shaped), dim)?.folded(body) {
        Index::Static(size) => return Some(size),
        Index::Dynamic(size) => size,
    };
    let least = body.defining_op(size).filter(|&op| body.kind(op) == spirula_affine::MIN)?;
    body.attr(least, "map")?.as_map(body.cx())?.results.iter().filter_map(AffineExpr::as_constant).min()
}

/// A loop of one iteration adds nothing to a sum, so a window that is tiled by 1 is a plain index.
fn subscripts(map: &AffineMap, known: &[i64]) -> Option<Vec<Subscript>> {
    let subscript = |expr: &AffineExpr| {
        if let Some(dim) = expr.as_dim() {
            return Some(Subscript { along: Some(dim), offset: 0 });
        }
        let (factors, offset) = expr.linear_form(known.len())?;
        let mut moving = (0..known.len()).filter(|&index| factors[index] != 0 && known[index] != 1);
        let along = moving.next();
        (moving.next().is_none() && along.is_none_or(|index| factors[index] == 1))
            .then_some(Subscript { along, offset })
    };
    let subscripts: Vec<Subscript> = map.results.iter().map(subscript).collect::<Option<_>>()?;
    let count = |index| subscripts.iter().filter(|subscript| subscript.along == Some(index)).count();
    (0..known.len()).all(|index| count(index) <= 1).then_some(subscripts)
}

fn reduction(body: &Body, nest: &Structured, init: usize) -> Result<Option<Reduction>, Refusal> {
    if nest.init_maps()[init].is_permutation() {
        return Ok(None);
    }
    let (yielded, old) = (nest.yielded(body)[init], body.args(nest.block)[nest.inputs.len() + init]);
    let found = body.defining_op(yielded).and_then(|combiner| {
        let term = match *body.operands(combiner) {
            [a, b] if a == old => b,
            [a, b] if b == old => a,
            _ => return None,
        };
        let is_private = body.only_use(old).is_some() && body.only_use(yielded).is_some();
        Some(Reduction { combiner, kind: CombiningKind::from_op(body.kind(combiner)).filter(|_| is_private)?, term })
    });
    found.map(Some).ok_or_else(|| {
        format!("output {init} is reduced by no single sum, product, minimum, maximum or bitwise op").into()
    })
}
