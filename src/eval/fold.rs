//! Constant folding of one op.

use crate::interfaces::FoldIf;
use smallvec::SmallVec;

use super::constants::{constant, constant_op, defining_constant};
use super::{Datum, Inputs, dense};
use crate::{Attr, Body, OpId, OpKind, Rewriter, Traits, Type, Value, View};

/// Replaces an op whose operands are all constant by constants of its dialect, built just before it, and tells
/// whether it did. An op that would have undefined behaviour stays, and so does one that would make poison from
/// other values: the mistake remains where it was made.
#[inline(always)]
pub(crate) fn fold(rw: &mut Rewriter, op: OpId) -> bool {
    rw.operands(op).iter().all(|&operand| defining_constant(rw, operand).is_some()) && replace_by_constants(rw, op)
}

/// Whether what [`Inputs::evaluate`] gives for an op may take the place of its results.
#[inline]
pub fn can_fold(view: View, op: OpId) -> bool {
    let def = view.def(op);
    let hook = || def.dialect(view.cx())?.interface::<FoldIf>();
    def.can_evaluate() && (def.has(Traits::CONSTANT) || hook().is_none_or(|hook| hook.0(view, op)))
}

#[inline(never)]
fn replace_by_constants(rw: &mut Rewriter, op: OpId) -> bool {
    if rw.has(op, Traits::CONSTANT) || !can_fold(rw.view(), op) {
        return false;
    }

    let Some(constants) = folded_results(rw, op) else { return false };
    rw.before(op);
    let mut values = SmallVec::<[Value; 2]>::new();
    for (kind, attrs, ty) in constants {
        let constant = rw.build_plain(kind, &[], &[ty], attrs);
        values.push(rw.result(constant, 0));
    }
    rw.replace(op, &values);
    true
}

/// The constant op for each result. All are found before any is built, so that a refusal leaves the IR as it was.
fn folded_results(body: &Body, op: OpId) -> Option<SmallVec<[(OpKind, Attr, Type); 2]>> {
    let (cx, kind) = (body.cx(), body.kind(op));
    let operand_types: SmallVec<[Type; 4]> = body.operands(op).iter().map(|&value| body.ty(value)).collect();
    let result_types: SmallVec<[Type; 4]> = body.results(op).map(|value| body.ty(value)).collect();
    let inputs = Inputs::new(cx, kind, body.attrs(op), &operand_types, &result_types, &[]).ignoring_flags();
    let constants = |results: Vec<Datum>| {
        let build = |(datum, &ty)| constant_op(cx, kind, datum, ty).map(|(kind, attrs)| (kind, attrs, ty));
        results.iter().zip(&result_types).map(build).collect::<Option<_>>()
    };
    if let Some(constants) = dense::evaluate(body, op, inputs).and_then(constants) {
        return Some(constants);
    }
    let operands: SmallVec<[Datum; 3]> =
        body.operands(op).iter().map(|&value| constant(body, value)).collect::<Option<_>>()?;
    let results = inputs.with_operands(&operands).evaluate().ok()?;
    if results.iter().any(Datum::has_poison) && !operands.iter().any(Datum::has_poison) {
        return None;
    }
    assert_eq!(
        results.len(),
        result_types.len(),
        "`evaluate` gives a value for each result of `{}`",
        body.def(op).name()
    );
    constants(results)
}
