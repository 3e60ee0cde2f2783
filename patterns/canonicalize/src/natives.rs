//! The natives that the rules call beyond the standard ones.

use spirula::Context;
use spirula::View;
use spirula::num::{Float, Int, Rounding, Sign};
use spirula::rules::RuleSet;
use spirula::{Attr, OpId, Signedness, Type, TypeKind};
use spirula_arith::Predicate;

pub(crate) fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules.native("is_beside", |view: View, a: OpId, b: OpId| view.parent_block(a) == view.parent_block(b));
    rules.native("sum_wraps", |_: View, a: Int, b: Int, is_index: bool| wraps(Int::checked_add, &a, &b, is_index));
    rules.native("product_wraps", |_: View, a: Int, b: Int, is_index: bool| wraps(Int::checked_mul, &a, &b, is_index));
    rules.native("is_signless", is_signless);
    rules.native("holds_all", holds_all);
    rules.native("run_of_ints", run_of_ints);
    rules.native("bounded_comparison", bounded_comparison);
    rules
}

/// Whether a signed operation overflows: for an `index`, at either of its widths.
fn wraps(operation: fn(&Int, &Int, Sign) -> Option<Int>, a: &Int, b: &Int, is_index: bool) -> bool {
    let wraps_at =
        |width| operation(&a.resize(width, Sign::Signed), &b.resize(width, Sign::Signed), Sign::Signed).is_none();
    wraps_at(a.width()) || is_index && wraps_at(32)
}

fn is_signless(view: View, ty: Type) -> bool {
    matches!(ty.element(view.cx()).kind(view.cx()), TypeKind::Int(_, Signedness::Signless))
}

/// Whether every float of the type `narrow` is one of the type `wide`.
fn holds_all(view: View, wide: Type, narrow: Type) -> Option<bool> {
    let kind = |ty: Type| ty.element(view.cx()).float_kind(view.cx());
    Some(kind(wide)?.contains(kind(narrow)?))
}

/// Four signed numbers about the integers of type `ty`: the least, the first whose float is at least `limit`, the first
/// whose float is above it, and one more than the greatest. The last also stands for "there is none".
fn run_of_ints(view: View, limit: Float, ty: Type, is_signed: bool) -> Option<Vec<Int>> {
    let width = ty.element(view.cx()).int_width(view.cx()).filter(|width| (1..=64).contains(width))?;
    let least = if is_signed { -1_i128 << (width - 1) } else { 0 };
    let end = least + (1 << width);
    let wide = |number: i128| Int::from_u128(128, number as u128);
    let order =
        |number| Float::from_int(limit.kind(), &wide(number), Sign::Signed, Rounding::NearestEven)?.compare(limit);
    order(least).and(order(end - 1))?;
    let first_where = |holds: fn(std::cmp::Ordering) -> bool| {
        let (mut low, mut high) = (least, end);
        while low < high {
            let middle = low + (high - low) / 2;
            (low, high) = if holds(order(middle)?) { (low, middle) } else { (middle + 1, high) };
        }
        Some(low)
    };
    Some([least, first_where(|order| order.is_ge())?, first_where(|order| order.is_gt())?, end].map(wide).into())
}

/// The answer of `index.cmp` on `constant` and any index that is at least, or else at most, `bound`, if it is the same
/// for all of them and at both widths.
fn bounded_comparison(
    view: View,
    predicate: Attr,
    bound: Int,
    is_signed: bool,
    at_least: bool,
    constant: Int,
    constant_first: bool,
) -> Option<bool> {
    let predicate = Predicate::from_number(predicate.params(view.cx(), spirula_index::PREDICATE)?.first()?.as_int()?)?;
    let sign = if is_signed { Sign::Signed } else { Sign::Unsigned };
    let at_width = |width: u32| {
        let bound = bound.resize(width, sign);
        let constant = constant.resize(width, sign);
        let (low, high) =
            if at_least { (bound, Int::max_value(width, sign)) } else { (Int::min_value(width, sign), bound) };
        let holds =
            |x: &Int| if constant_first { predicate.holds(&constant, x) } else { predicate.holds(x, &constant) };
        let order = match predicate {
            Predicate::Eq | Predicate::Ne => {
                let is_outside = constant.compare(&low, sign).is_lt() || constant.compare(&high, sign).is_gt();
                return (is_outside || low == high).then(|| holds(&low));
            }
            Predicate::Slt | Predicate::Sle | Predicate::Sgt | Predicate::Sge => Sign::Signed,
            _ => Sign::Unsigned,
        };
        // In the other order, a range that has both signs reaches from the least number to the greatest.
        let wraps_round = order != sign && low.is_negative() != high.is_negative();
        let ends = if wraps_round { [Int::min_value(width, order), Int::max_value(width, order)] } else { [low, high] };
        let answer = holds(&ends[0]);
        (answer == holds(&ends[1])).then_some(answer)
    };
    at_width(64).filter(|&answer| at_width(32) == Some(answer))
}
