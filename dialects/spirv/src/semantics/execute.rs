//! What the interpreter needs beyond `evaluate` and the branches: `Function` variables, and MLIR's structured regions.

use spirula::eval::{Datum, Flow, Step, Stop};
use spirula::{OpDef, Value};

use super::memory::{read, write};
use crate::{ops, types};

pub(super) fn attach(def: OpDef) -> OpDef {
    match def.kind() {
        ops::VARIABLE => def.execute(variable),
        ops::LOAD | ops::ATOMIC_LOAD => def.execute(load),
        ops::STORE | ops::ATOMIC_STORE => def.execute(|step| store(step, operand(step, 1).clone())),
        ops::COPY_MEMORY => def.execute(|step| store(step, step.load(operand(step, 1))?)),
        ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN => def.execute(access_chain),
        ops::UNDEF => def.execute(|_| Ok(Flow::Done(vec![Datum::Poison]))),
        ops::MLIR_DECORATE => def.execute(|step| Ok(Flow::Done(vec![operand(step, 0).clone()]))),
        ops::SELECTION | ops::LOOP => def.execute(construct),
        ops::UNREACHABLE => def.execute(|_| Err(Stop::Undefined("control reached it"))),
        ops::KILL | ops::TERMINATE_INVOCATION => def.execute(|_| Ok(Flow::Abort("ended the invocation".into()))),
        _ => def,
    }
}

fn operand<'a>(step: &'a Step, index: usize) -> &'a Datum {
    let (view, op) = step.op();
    view.operands(op).get(index).map_or(&Datum::Poison, |&value| step.value(value))
}

/// Without an initializer, the content is undefined.
fn variable(step: &mut Step) -> Result<Flow, Stop> {
    Ok(Flow::Done(vec![Datum::Pointer(step.allocate(operand(step, 0).clone()))]))
}

fn load(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    Ok(Flow::Done(vec![read(step, operand(step, 0), view.ty(view.result(op, 0)))?]))
}

fn store(step: &Step, content: Datum) -> Result<Flow, Stop> {
    write(step, operand(step, 0), content).map(|()| Flow::Done(Vec::new()))
}

fn access_chain(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (cx, Datum::Pointer(base)) = (view.cx(), operand(step, 0)) else { return Err(Stop::Unknown) };
    let pointee = types::PointerType::of(cx, view.ty(view.operand(op, 0))).ok_or(Stop::Unknown)?.pointee();
    let descend = |(pointer, ty): (spirula::eval::Pointer, _), &index: &Value| {
        let count = types::element_count(cx, ty).and_then(|count| count.try_into().ok()).ok_or(Stop::Unknown)?;
        let index = step.value(index).as_int().and_then(|index| u32::try_from(index.to_i64()?).ok());
        let member = index.and_then(|index| pointer.member(index, count).zip(types::element(cx, ty, index as usize)));
        member.ok_or(Stop::Undefined("an index is out of bounds"))
    };
    let (pointer, _) = view.operands(op)[1..].iter().try_fold((base.clone(), pointee), descend)?;
    Ok(Flow::Done(vec![Datum::Pointer(pointer)]))
}

fn construct(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let region = view.regions(op)[0];
    Ok(match step.ended() {
        None if view.entry(region).is_some() => Flow::Enter(region, Vec::new()),
        merge => Flow::Done(merge.map_or_else(Vec::new, |merge| step.values(view.operands(merge)))),
    })
}
