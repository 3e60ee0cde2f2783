//! Copies into a kernel every function that it calls.
//!
//! Unlike `--inline`, this has no choice: a function that takes a view of a memref, is called through a value, or asks
//! for the size of the workgroup has no SPIR-V form of its own.

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, ErrorKind, Name, NewOp, OpId, Point, Result, Rewriter, Type, View};
use spirula_func as func;
use spirula_scf::build::index_switch;
use spirula_spirv::keys;

use crate::build::Build;

/// The most ops that a kernel may grow to.
const MAX_OPS: usize = 1 << 21;

/// A function that is used as a value. Its place in the list of them is its number at run time.
pub(super) type FunctionValue = (Attr, Type);

/// The functions of a module that are used as values.
pub(super) fn function_values(module: &Body) -> Vec<FunctionValue> {
    let mut values = Vec::new();
    let mut seen = FxHashSet::default();
    for body in module.isolated_ops().into_iter().filter_map(|function| module.inner(function)) {
        values.extend(body.walk().filter_map(|op| function_value(body, op)).filter(|&value| seen.insert(value)));
    }
    values
}

fn function_value(body: &Body, op: OpId) -> Option<FunctionValue> {
    let name = body.attr(op, keys::VALUE).filter(|_| body.kind(op) == func::CONSTANT)?;
    Some((name, body.ty(body.result(op, 0))))
}

enum Task {
    Visit(OpId),
    /// Marks the end of an inlined copy of this function, after which a call of it is no recursion.
    Leave(Name),
}

pub(super) fn inline_calls(rw: &mut Rewriter, values: &[FunctionValue]) -> Result<()> {
    let Some((module, _)) = rw.owner() else { return Ok(()) };
    let mut pending: Vec<Task> = rw.walk().map(Task::Visit).collect();
    let mut active = FxHashSet::default();
    pending.reverse();
    while let Some(task) = pending.pop() {
        match task {
            Task::Leave(name) => _ = active.remove(&name),
            Task::Visit(op) if rw.is_erased(op) => {}
            Task::Visit(op) if rw.kind(op) == func::CALL_INDIRECT => pending.extend(make_direct(rw, op, values)),
            Task::Visit(op) if rw.kind(op) == func::CALL => {
                let (name, callee) = callee(rw, module, op, &active)?;
                let args = rw.operands(op).to_vec();
                let results = rw.types_of(rw.results(op));
                let (returned, copied) = rw.before(op).inline_copy(callee, &args, &results);
                rw.replace(op, &returned);
                active.insert(name);
                pending.push(Task::Leave(name));
                pending.extend(copied.into_iter().rev().map(Task::Visit));
            }
            Task::Visit(_) => {}
        }
    }
    number_function_values(rw, values);
    Ok(())
}

fn callee<'a>(rw: &Rewriter, module: View<'a>, call: OpId, active: &FxHashSet<Name>) -> Result<(Name, &'a Body)> {
    let cx = rw.cx();
    let name = rw.symbol_attr(call, keys::CALLEE).ok_or_else(|| rw.error(call, "names no function"))?;
    let refuse = |why: &str| rw.error(call, format_args!("calls @{}, {why}", cx.str(name)));
    let body = module.symbol(name).and_then(|function| module.body().inner(function));
    match body.filter(|body| body.entry(body.root()).is_some()) {
        None => Err(refuse("which has no body here, and a Vulkan kernel cannot call the host")),
        Some(_) if active.contains(&name) => Err(refuse("which is running already, and Vulkan has no recursion")),
        Some(body) if rw.op_bound() + body.op_count() > MAX_OPS => {
            Err(refuse(&format!("which takes the kernel past the limit of {MAX_OPS} ops")).classify(ErrorKind::Limit))
        }
        Some(body) => Ok((name, body)),
    }
}

/// Switches between direct calls of the functions that the callee may be, and gives those calls.
fn make_direct(rw: &mut Rewriter, op: OpId, values: &[FunctionValue]) -> Vec<Task> {
    let callee = rw.named_operand(op, "callee");
    let args = rw.operand_group(op, "callee_operands").to_vec();
    let results = rw.types_of(rw.results(op));
    let known = rw.defining_op(callee).and_then(|def| function_value(rw, def));
    let may_be = |value: &FunctionValue| known.map_or(value.1 == rw.ty(callee), |known| known == *value);
    let cases: Vec<i64> = (0..).zip(values).filter(|(_, value)| may_be(value)).map(|(number, _)| number).collect();
    let number = rw.before(op).cast(callee, Type::INDEX);
    let mut calls = Vec::new();
    let mut call = |rw: &mut Rewriter, case: i64| {
        let call = NewOp::new(func::CALL).operands(&args).attr(keys::CALLEE, values[case as usize].0);
        let call = rw.build(call.results(&results));
        calls.push(Task::Visit(call));
        rw.results(call).collect()
    };
    let returned: Vec<_> = match cases[..] {
        [] => results.iter().map(|&ty| rw.emit(spirula_ub::POISON, &[], ty)).collect(),
        [only] => call(rw, only),
        [default, ref others @ ..] => {
            index_switch(rw, number, others, &results, |rw, case| call(rw, case.unwrap_or(default)))
        }
    };
    rw.replace(op, &returned);
    calls
}

fn number_function_values(rw: &mut Rewriter, values: &[FunctionValue]) {
    for (op, value) in rw.walk().filter_map(|op| Some((op, function_value(rw, op)?))).collect::<Vec<_>>() {
        let number = values.iter().position(|&other| other == value).unwrap_or(0);
        let number = rw.at(Point::Before(op)).int(Type::INDEX, number as i64);
        let as_function = rw.cast(number, value.1);
        rw.replace(op, &[as_function]);
    }
}
