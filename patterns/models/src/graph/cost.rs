//! Rough costs of formulas, in units of one arithmetic op, and what kind of work a formula is.

use spirula_arith as arith;

use crate::terms::{Node, Reduce, Term, Terms, Var};

pub(super) const LOAD: f64 = 8.0;
pub(super) const STORE: f64 = 16.0;
/// What a launch and its barrier cost even if they do nothing.
pub(super) const LAUNCH: f64 = 100_000.0;
const DIVISION: f64 = 4.0;
const MATH_FUNCTION: f64 = 12.0;

/// What a dynamic size is taken to be.
const TYPICAL_SIZE: i64 = 128;

/// How many elements these sizes make, with a guess for each that is dynamic.
pub(crate) fn element_count(terms: &Terms, sizes: impl IntoIterator<Item = Term>) -> f64 {
    let guess = |size| terms.as_int(size).unwrap_or_else(|| terms.range(size).high.min(TYPICAL_SIZE));
    sizes.into_iter().map(|size| guess(size).max(0) as f64).product()
}

/// How many values these indices take together.
pub(super) fn point_count(terms: &Terms, indices: impl IntoIterator<Item = Var>) -> f64 {
    element_count(terms, indices.into_iter().map(|index| terms.extent(index)))
}

/// What one element of a formula without loops costs. What many elements share, such as a broadcast, is cheap.
pub(super) fn element_cost(terms: &Terms, value: Term, indices: &[Var]) -> f64 {
    let varying = indices.iter().filter(|&&index| terms.as_int(terms.extent(index)) != Some(1)).count();
    let cost = |term: Term| match terms.node(term) {
        _ if terms.free(term).is_empty() => 0.0,
        Node::Load { .. } if terms.free(term).len() < varying => 1.0,
        Node::Load { .. } => LOAD,
        Node::Op { kind: arith::DIVF | arith::DIVSI | arith::REMSI, .. } => DIVISION,
        &Node::Op { kind, .. } if terms.cx.op_def(kind).is_some_and(|def| def.name().starts_with("math.")) => {
            MATH_FUNCTION
        }
        Node::Op { .. } => 1.0,
        _ => 0.0,
    };
    terms.reachable(&[value]).into_iter().map(cost).sum()
}

/// A reduction whose loads are shared among elements, as in a matrix product or a convolution.
pub(crate) struct Contraction {
    /// The two groups of output indices that only one operand depends on. One may be empty.
    pub(crate) sides: [Vec<Var>; 2],
    /// The output indices that both depend on, or neither.
    pub(crate) batch: Vec<Var>,
}

impl Contraction {
    /// `None` unless the reduction multiplies two operands that depend on different ones of `indices`.
    pub(crate) fn of(terms: &Terms, reduce: &Reduce, indices: &[Var]) -> Option<Self> {
        let [a, b] = Self::operands(terms, reduce)?;
        let group = |in_a: bool, in_b: bool| {
            Vec::from_iter(
                indices.iter().copied().filter(|&index| terms.uses(a, index) == in_a && terms.uses(b, index) == in_b),
            )
        };
        let sides = [group(true, false), group(false, true)];
        let is_summed = |operand| reduce.indices.iter().any(|&(index, _)| terms.uses(operand, index));
        let has_fixed_counts = reduce.indices.iter().all(|&(_, count)| terms.is_size(count));
        let is_shared = sides.iter().any(|side| !side.is_empty()) && is_summed(a) && is_summed(b);
        (is_shared && has_fixed_counts)
            .then(|| Self { sides, batch: [group(false, false), group(true, true)].concat() })
    }

    /// The two factors, if the reduction is a sum of products.
    pub(crate) fn operands(terms: &Terms, reduce: &Reduce) -> Option<[Term; 2]> {
        let multiply = match reduce.kind {
            arith::ADDF => arith::MULF,
            arith::ADDI => arith::MULI,
            _ => return None,
        };
        let &[value] = &reduce.values[..] else { return None };
        terms.as_op(value, multiply)?.try_into().ok()
    }
}
