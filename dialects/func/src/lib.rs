//! MLIR's `func` dialect: functions, calls and returns.

mod verify;

use spirula::eval::{Datum, Flow, Step, Stop, value_attr};
use spirula::interfaces::{CallSite, Callable, Inlining};
use spirula::text::{Parser, Printer};
use spirula::{Attr, Context, Dialect, NewOp, OpId, OpKind, RegionId, Result, Rewriter, Traits, Type, View};

spirula::ops! {
    fn definitions;
    /// A function, or without a body its declaration.
    FUNC = "func.func": signature(
        "{sym_name: string, function_type: function_type, sym_visibility: string?, arg_attrs: dicts?, \
          res_attrs: dicts?, no_inline: unit?} regions(body)"
    )
        .traits(Traits::FUNCTION | Traits::SYMBOL)
        .function_syntax()
        .default_dialect("func")
        .verify(verify::function)
        .with(Callable::new(spirula_cf::BR).inlining(inlining).prepare_caller(fixed_calls));
    /// Leaves the function with its results.
    RETURN = "func.return": signature("(operands: any*)")
        .traits(Traits::TERMINATOR | Traits::YIELDS | Traits::PURE)
        .inside(&[FUNC])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(verify::returned)
        .traits(Traits::RETURNS);
    /// Calls a function by its name.
    CALL = "func.call": signature(
        "(operands: any*) {callee: flat_symbol, arg_attrs: dicts?, res_attrs: dicts?, no_inline: unit?} \
         -> (results: any*)"
    )
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)")
        .verify(verify::call)
        .call("callee");
    /// Calls a function value.
    CALL_INDIRECT = "func.call_indirect": signature(
        "(callee: function, callee_operands: any*) {arg_attrs: dicts?, res_attrs: dicts?} -> (results: any*)"
    )
        .syntax(parse_indirect_call, print_indirect_call)
        .verify(verify::indirect_call)
        .execute(call_indirectly);
    /// A function as a value.
    CONSTANT = "func.constant": signature("{value: flat_symbol} -> (result: any)")
        .format("attr-dict $value `:` type($result)")
        .result_names(|_, _, _, name| name.push('f'))
        .verify(verify::constant)
        .constant(value_attr);
}

/// The dialect, for [`Context::new`]. To inline functions of several blocks, the context needs `cf` too.
pub fn dialect() -> Dialect {
    let dicts = |cx: &Context, attr: Attr| {
        let is_dict = |item: &Attr| matches!(item.kind(cx), spirula::AttrKind::Dict(_));
        attr.as_array(cx).is_some_and(|items| items.iter().all(is_dict))
    };
    Dialect::new("func")
        .lazy()
        .ops(definitions())
        .attr_constraint("dicts", "Array of dictionary attributes", dicts)
        .constants(constant)
}

fn constant(cx: &Context, datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    let Datum::Opaque(function) = *datum else { return None };
    function.as_symbol(cx).and(ty.as_function(cx))?;
    Some((CONSTANT, Attr::EMPTY_DICT.with(cx, "value", function)))
}

fn inlining(view: View, op: OpId) -> Inlining {
    if view.attr(op, "no_inline").is_some() { Inlining::Never } else { Inlining::BySize }
}

fn fixed_calls(rw: &mut Rewriter, body: RegionId) -> Vec<(OpId, CallSite)> {
    let calls = rw.walk_region(body).filter(|&op| rw.kind(op) == CALL && rw.attr(op, "no_inline").is_some());
    calls.map(|call| (call, CallSite::Fixed)).collect()
}

fn call_indirectly(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let Datum::Opaque(callee) = step.value(view.operand(op, 0)) else { return Err(Stop::Unknown) };
    Ok(Flow::Call(callee.as_symbol(view.cx()).ok_or(Stop::Unknown)?, step.values(&view.operands(op)[1..])))
}

fn parse_indirect_call(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let callee = p.operand()?;
    let args = p.list("(", ")", Parser::operand)?;
    let attrs = p.attr_dict()?;
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    let callee = p.resolve(callee, p.cx().function_type(&inputs, &results))?;
    Ok(op.operands(&[callee]).operands(&p.resolve_all(&args, &inputs)?).attrs(attrs).results(&results))
}

fn print_indirect_call(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    view.ty(view.operand(op, 0)).as_function(view.cx())?;
    verify::indirect_call(view, op).ok()?;
    let (&callee, args) = view.operands(op).split_first()?;
    p.text(" ").value(callee).text("(").values(args).text(")").attr_dict(view.attrs(op), &[]);
    p.text(" : ").ty(view.ty(callee));
    Some(())
}
