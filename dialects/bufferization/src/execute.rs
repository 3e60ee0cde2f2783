//! What the ops do in the interpreter. There a tensor is a value, so each crossing of the border is a copy.

use spirula::eval::{Array, Datum, Flow, Step, Stop};

pub(crate) fn nothing(_: &mut Step) -> Result<Flow, Stop> {
    Ok(Flow::Done(Vec::new()))
}

pub(crate) fn alloc_tensor(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    match view.operand_group(op, "copy") {
        &[copy] => Ok(Flow::result(step.take(copy))),
        _ => Array::tensor(&step.result_sizes(0)?, Datum::Poison).map(Flow::result),
    }
}

pub(crate) fn to_buffer(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let buffer = step.array_operand(0)?.to_buffer(view.cx(), step.result_type())?;
    if view.attr(op, "read_only").is_some() {
        buffer.freeze();
    }
    Ok(Flow::result(buffer))
}

pub(crate) fn to_tensor(step: &mut Step) -> Result<Flow, Stop> {
    let buffer = step.array_operand(0)?;
    Array::tensor(buffer.sizes(), buffer.elements()?).map(Flow::result)
}

pub(crate) fn materialize(step: &mut Step) -> Result<Flow, Stop> {
    let (source, mut dest) = (step.array_operand(0)?, step.take_array(step.operands()[1])?);
    dest.copy_from(&source)?;
    Ok(Flow::outputs([dest]))
}
