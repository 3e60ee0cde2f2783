//! The values that specialization constants have unless the host says otherwise.

use spirula::eval::{self, Datum, Inputs};
use spirula::{Attr, Body, Context, Module, NewOp, OpId, Type, Value};

use crate::grammar::{Count, OperandKind, Set};
use crate::{attrs, constant, keys, ops};

/// Gives the value and type of what a reference names, if it has a value.
type Resolve<'a> = &'a dyn Fn(Attr) -> Option<(Attr, Type)>;

/// The value and type that a specialization constant has by default, if that can be worked out. `resolve` gives those
/// of the references that it is computed from.
pub fn default_value(body: &Body, op: OpId, resolve: Resolve) -> Option<(Attr, Type)> {
    let cx = body.cx();
    if let Some(value) = body.attr(op, "default_value") {
        return constant::dereference(cx, value);
    }
    let ty = body.attr(op, keys::TYPE)?.as_type(cx)?;
    let value = match body.kind(op) {
        ops::SPEC_CONSTANT_COMPOSITE => {
            let parts = body.attr(op, "constituents")?.as_array(cx)?.iter().map(|&part| Some(resolve(part)?.0));
            constant::composite(cx, ty, &parts.collect::<Option<Vec<_>>>()?)
        }
        ops::SPEC_CONSTANT_OP => evaluate(body, op, ty, resolve)?,
        _ => constant::replicate(cx, resolve(body.attr(op, "constituent")?)?.0),
    };
    Some((value, ty))
}

fn evaluate(body: &Body, op: OpId, ty: Type, resolve: Resolve) -> Option<Attr> {
    let cx = body.cx();
    let opcode = body.attr(op, "opcode")?.params(cx, attrs::OPCODE)?.first()?.as_int()?;
    let row = Set::Core.instruction(opcode.try_into().ok()?)?;
    let ids = row.operands.iter().take_while(|operand| operand.kind == OperandKind::Id && operand.count == Count::One);
    let (ids, literals) = body.attr(op, keys::ARGUMENTS)?.as_array(cx)?.split_at_checked(ids.count())?;
    let dict = row
        .operands
        .get(ids.len())
        .map_or(Attr::EMPTY_DICT, |rest| Attr::EMPTY_DICT.with(cx, rest.name, cx.array_attr(literals)));
    let (values, inputs): (Vec<Attr>, Vec<Type>) = ids.iter().map(|&id| resolve(id)).collect::<Option<_>>()?;
    let read = |(&value, &ty)| {
        Inputs::new(cx, ops::CONSTANT, Attr::EMPTY_DICT.with(cx, keys::VALUE, value), &[], &[ty], &[])
            .evaluate()
            .ok()?
            .pop()
    };
    let operands: Vec<Datum> = values.iter().zip(&inputs).map(read).collect::<Option<_>>()?;
    // The module's float controls apply to these too, so only what merely moves a float is evaluated.
    let is_exact = |ty: &Type| ty.element(cx).float_kind(cx).is_none();
    let moves = matches!(row.kind, ops::SELECT | ops::COMPOSITE_EXTRACT | ops::COMPOSITE_INSERT | ops::VECTOR_SHUFFLE);
    if !moves && !inputs.iter().chain([&ty]).all(is_exact) {
        return None;
    }
    if !is_well_typed(cx, NewOp::new(row.kind).attrs(dict).result(ty), &inputs) {
        return None;
    }
    let result = Inputs::new(cx, row.kind, dict, &inputs, &[ty], &operands).evaluate().ok()?.pop()?;
    eval::constant_op(cx, row.kind, &result, ty)?.1.get(cx, keys::VALUE)
}

/// The verifier does not look into a `SpecConstantOp`, as `spirv-val` does not, but evaluation relies on the types.
fn is_well_typed(cx: &Context, new: NewOp, inputs: &[Type]) -> bool {
    let mut scratch = Module::new(cx);
    scratch.edit(|rw| {
        let operands: Vec<Value> = inputs.iter().map(|&ty| rw.emit(ops::UNDEF, &[], ty)).collect();
        rw.build(new.operands(&operands));
    });
    scratch.verify().is_ok()
}
