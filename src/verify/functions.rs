//! Checks functions, calls and returns against the function's type, whichever dialect declares them.

use super::types::is_exempt;
use crate::interfaces::callee_of;
use crate::{Body, OpId, Result, Traits, Type, Value, View, ensure};

/// The inputs and results of an op that has a `function_type`.
fn function_type(body: &Body, op: OpId) -> Option<(&[Type], &[Type])> {
    body.attr(op, "function_type")?.as_type(body.cx())?.as_function(body.cx())
}

/// Checks that a function's entry block starts with the arguments that its type lists. It may have more.
pub(super) fn verify_function(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let Some((inputs, _)) = function_type(&view, op) else {
        return Err(view.error(op, "requires a 'function_type' attribute"));
    };
    let Some((inner, entry)) = view.inner(op).and_then(|inner| Some((inner, inner.entry(inner.root())?))) else {
        return Ok(());
    };
    let (args, count) = (inner.args(entry), inputs.len());
    ensure!(view, op, args.len() >= count, "entry block must have {count} arguments to match function signature");
    for (index, (&arg, &input)) in args.iter().zip(inputs).enumerate() {
        ensure!(
            view,
            op,
            inner.ty(arg) == input,
            "type of entry block argument #{index}('{}') must match the type of the corresponding argument in function \
             signature('{}')",
            cx.display(inner.ty(arg)),
            cx.display(input)
        );
    }
    Ok(())
}

/// Checks that a call names a function, and has that function's arguments and results.
pub(super) fn verify_call(view: View, op: OpId) -> Result<()> {
    let Some(name) = callee_of(view, op) else { return Ok(()) };
    let callee = view.lookup(name).and_then(|(table, callee)| function_type(table.body(), callee));
    let Some((inputs, results)) = callee else {
        return Err(view.error(op, format_args!("calls @{}, which is no function of the module", view.cx().str(name))));
    };
    expect_types(view, op, "operand", view.operands(op).iter().copied(), inputs, "the callee")?;
    expect_types(view, op, "result", view.results(op), results, "the callee")
}

/// Checks that a return gives what the function around it declares.
pub(super) fn verify_return(view: View, op: OpId) -> Result<()> {
    let function = view.owner().filter(|(outer, owner)| outer.has(*owner, Traits::FUNCTION));
    let Some((_, results)) = function.and_then(|(outer, function)| function_type(outer.body(), function)) else {
        return Ok(());
    };
    let operands = view.operands(op).iter().copied();
    let checked = expect_types(view, op, "operand", operands, results, "the function's signature");
    checked.or_else(|error| if is_exempt(view, op) { Ok(()) } else { Err(error) })
}

/// Checks that the op's operands or results, as `side` calls them, have the `types` that `source` states.
fn expect_types(
    view: View,
    op: OpId,
    side: &str,
    values: impl ExactSizeIterator<Item = Value>,
    types: &[Type],
    source: &str,
) -> Result<()> {
    ensure!(view, op, values.len() == types.len(), "has {} {side}s, but {source} needs {}", values.len(), types.len());
    for (index, (value, &wanted)) in values.zip(types).enumerate() {
        if view.ty(value) != wanted {
            let (wanted, ty) = (view.cx().display(wanted), view.cx().display(view.ty(value)));
            return Err(view.error(op, format_args!("{side} #{index} must be '{wanted}' for {source}, but got '{ty}'")));
        }
    }
    Ok(())
}
