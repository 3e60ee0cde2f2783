//! The natives that the rules call beyond the standard ones.

use spirula::Context;
use spirula::View;
use spirula::num::{Float, Int, Rounding, Sign};
use spirula::rules::RuleSet;
use spirula::{Attr, OpId, Signedness, Type, TypeKind, Value};
use spirula_arith::Predicate;

pub(crate) fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules.native("definition", |view: View, value: Value| -> Option<OpId> { view.defining_op(value) });
    rules.native("sum_wraps", |_: View, a: Int, b: Int| a.checked_add(&b, Sign::Signed).is_none());
    rules.native("product_wraps", |_: View, a: Int, b: Int| a.checked_mul(&b, Sign::Signed).is_none());
    rules.native("is_signless", is_signless);
    rules.native("holds_all", holds_all);
    rules.native("run_of_ints", run_of_ints);
    rules.native("bounded_comparison", bounded_comparison);
    rules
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
        // The answer can change only at the constant, or where one of the two orders wraps round.
        let corners =
            [Sign::Signed, Sign::Unsigned].map(|sign| [Int::min_value(width, sign), Int::max_value(width, sign)]);
        let points = corners.into_iter().flatten().chain([constant.clone(), low.clone(), high.clone()]);
        let mut answers = points
            .filter(|x| low.compare(x, sign).is_le() && x.compare(&high, sign).is_le())
            .map(|x| if constant_first { predicate.holds(&constant, &x) } else { predicate.holds(&x, &constant) });
        answers.next().filter(|&first| answers.all(|other| other == first))
    };
    at_width(64).filter(|&answer| at_width(32) == Some(answer))
}
