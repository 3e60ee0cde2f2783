//! Checks that calls, returns and references agree with their functions.

use spirula::{OpId, Result, Type, Value, View, ensure};

use crate::FUNC;

fn function_type(view: View, function: OpId) -> Option<Type> {
    view.attr(function, "function_type")?.as_type(view.cx())
}

/// The name in the op's attribute `key`, and the type of the `func.func` of that name if there is one.
fn referenced<'a>(view: View<'a>, op: OpId, key: &str) -> (&'a str, Option<Type>) {
    let Some(name) = view.attr(op, key).and_then(|attr| attr.as_symbol(view.cx())) else { return ("", None) };
    let function = view.lookup(name).filter(|(table, function)| table.kind(*function) == FUNC);
    (view.cx().str(name), function.and_then(|(table, function)| function_type(table, function)))
}

pub(crate) fn function(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let (inputs, results) = function_type(view, op).and_then(|ty| ty.as_function(cx)).unwrap_or_default();
    for (key, what, count) in [("arg_attrs", "argument", inputs.len()), ("res_attrs", "result", results.len())] {
        let Some(dicts) = view.attr(op, key).and_then(|attr| attr.as_array(cx)) else { continue };
        ensure!(
            view,
            op,
            dicts.len() == count,
            "expects {what} attribute array to have the same number of elements as the number of function {what}s, \
             got {}, but expected {count}",
            dicts.len()
        );
        let mut keys = dicts.iter().flat_map(|dict| dict.entries(cx));
        ensure!(view, op, keys.all(|&(key, _)| cx.str(key).contains('.')), "{what}s may only have dialect attributes");
    }
    let visibility = view.attr(op, "sym_visibility").and_then(|attr| attr.as_str(cx)).unwrap_or("public");
    ensure!(
        view,
        op,
        matches!(visibility, "public" | "private" | "nested"),
        r#"visibility expected to be one of ["public", "private", "nested"], but got {visibility:?}"#
    );
    let Some(inner) = view.inner(op) else { return Ok(()) };
    let count = inputs.len();
    match inner.entry(inner.root()).map(|entry| inner.args(entry).len()) {
        Some(args) => {
            ensure!(view, op, args == count, "entry block must have {count} arguments to match function signature")
        }
        None => ensure!(view, op, visibility != "public", "symbol declaration cannot have public visibility"),
    }
    Ok(())
}

pub(crate) fn returned(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let Some((outer, function)) = view.parent(op).filter(|(outer, parent)| outer.kind(*parent) == FUNC) else {
        return Ok(());
    };
    let (_, results) = function_type(outer, function).and_then(|ty| ty.as_function(cx)).unwrap_or_default();
    let name = || outer.symbol_name(function).map_or("", |name| cx.str(name));
    let operands = view.operands(op);
    ensure!(
        view,
        op,
        operands.len() == results.len(),
        "has {} operands, but enclosing function (@{}) returns {}",
        operands.len(),
        name(),
        results.len()
    );
    let Some((index, given, wanted)) = first_mismatch(view, operands.iter().copied(), results) else { return Ok(()) };
    let message = format!(
        "type of return operand {index} ('{given}') doesn't match function result type ('{wanted}') in function @{}",
        name()
    );
    Err(spirula::Error::at(cx, view.loc(op), message))
}

pub(crate) fn call(view: View, op: OpId) -> Result<()> {
    match referenced(view, op, "callee") {
        (_, Some(ty)) => call_of_type(view, op, view.operands(op), ty),
        (name, None) => Err(view.error(op, format_args!("'{name}' does not reference a valid function"))),
    }
}

pub(crate) fn indirect_call(view: View, op: OpId) -> Result<()> {
    call_of_type(view, op, &view.operands(op)[1..], view.ty(view.operand(op, 0)))
}

fn call_of_type(view: View, op: OpId, args: &[Value], ty: Type) -> Result<()> {
    let (inputs, results) = ty.as_function(view.cx()).unwrap_or_default();
    ensure!(view, op, args.len() == inputs.len(), "incorrect number of operands for callee");
    if let Some((index, given, wanted)) = first_mismatch(view, args.iter().copied(), inputs) {
        let types = format!("expected operand type '{wanted}', but provided '{given}' for operand number {index}");
        return Err(view.error(op, format_args!("operand type mismatch: {types}")));
    }
    ensure!(view, op, view.results(op).len() == results.len(), "incorrect number of results for callee");
    let Some((index, given, wanted)) = first_mismatch(view, view.results(op), results) else { return Ok(()) };
    Err(view.error(op, format_args!("result type mismatch at index {index}: '{given}' is not the callee's '{wanted}'")))
}

pub(crate) fn constant(view: View, op: OpId) -> Result<()> {
    let (name, ty) = referenced(view, op, "value");
    ensure!(view, op, ty.is_some(), "reference to undefined function '{name}'");
    ensure!(view, op, ty == Some(view.ty(view.result(op, 0))), "reference to function with mismatched type");
    Ok(())
}

/// The place of the first value that lacks its type, the type that it has, and the one that it needs.
fn first_mismatch(view: View, values: impl Iterator<Item = Value>, types: &[Type]) -> Option<(usize, String, String)> {
    let mut pairs = values.map(|value| view.ty(value)).zip(types).enumerate();
    let (index, (given, &wanted)) = pairs.find(|(_, (given, wanted))| given != *wanted)?;
    Some((index, view.cx().display(given), view.cx().display(wanted)))
}
