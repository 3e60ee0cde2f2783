//! The `builtin` dialect, which every context has.

use crate::eval::{Datum, Flow, Step, Stop};
use crate::{Dialect, OpId, Result, Traits, Type, View, ensure};

crate::ops! {
    fn definitions;
    /// A container of symbols.
    MODULE = "builtin.module": signature("{sym_name: string?, sym_visibility: string?} regions(body)").traits(
        Traits::SYMBOL_TABLE | Traits::SYMBOL | Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::GRAPH_REGION
    ).format("(symbol($sym_name)^)? attr-dict-with-keyword $body").default_dialect("builtin").verify(verify_module);
    /// Stands between converted and unconverted code until both sides agree on their types.
    CAST = "builtin.unrealized_conversion_cast": signature("(inputs: any*) -> (outputs: any*)").traits(Traits::PURE)
        .format("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict").verify(verify_cast)
        .execute(execute_cast);
}

pub(crate) fn dialect() -> Dialect {
    Dialect::new("builtin").lazy().ops(definitions())
}

fn verify_module(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let args = view.inner(op).and_then(|inner| Some(inner.args(inner.entry(inner.root())?)));
    ensure!(view, op, args.is_some(), "region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks");
    ensure!(view, op, args.is_some_and(<[_]>::is_empty), "region should have no arguments");
    for key in view.attrs(op).entries(cx).iter().map(|entry| cx.str(entry.0)) {
        let is_allowed = key.contains('.') || key == "sym_name" || key == "sym_visibility";
        ensure!(view, op, is_allowed, "can only contain attributes with dialect-prefixed names, found: '{key}'");
    }
    Ok(())
}

fn verify_cast(view: View, op: OpId) -> Result<()> {
    ensure!(view, op, view.results(op).len() > 0, "expected at least one result for cast operation");
    Ok(())
}

/// Runs a cast between one value and the parts that its type [holds](crate::ParametricDef::holds).
fn execute_cast(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let values = step.values(view.operands(op));
    let inputs = Vec::from_iter(view.operands(op).iter().map(|&value| view.ty(value)));
    let outputs = Vec::from_iter(view.results(op).map(|value| view.ty(value)));
    let holds = |whole: &[Type], parts: &[Type]| matches!(whole, [ty] if ty.held(view.cx()).as_deref() == Some(parts));
    if inputs == outputs {
        Ok(Flow::Done(values))
    } else if holds(&outputs, &inputs) {
        Ok(Flow::Done(vec![Datum::list(values)]))
    } else if holds(&inputs, &outputs) {
        Ok(Flow::Done(values[0].lanes(outputs.len()).cloned().collect()))
    } else {
        Err(Stop::Unknown)
    }
}
