//! How the interpreter runs the ops on memory that are more than a load or a store: atomics as one invocation sees them,
//! steps and casts of pointers within an array, and the functions of OpenCL.std that take a pointer.
//!
//! A pointer to a scalar that is cast to one to a vector becomes a list, with a pointer for each component.

use spirula::eval::{Datum, Flow, Inputs, Step, Stop};
use spirula::num::Sign::{Signed, Unsigned};
use spirula::num::{Float, FloatKind, Int, Rounding};
use spirula::{Attr, Context, OpDef, OpKind, Type};

use super::conversions::rounding_named;
use super::floats::{kept, rounded};
use crate::ops::*;
use crate::types::{self, PointerType};

type Run = Result<Flow, Stop>;

#[rustfmt::skip]
pub(super) fn attach(def: OpDef) -> OpDef {
    let atomic = |def: OpDef, combine: OpKind| def.execute(move |step| read_modify_write(step, combine));
    match def.kind() {
        PTR_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN => def.execute(step_pointer),
        ATOMIC_I_ADD | ATOMIC_I_INCREMENT => atomic(def, I_ADD),
        ATOMIC_I_SUB | ATOMIC_I_DECREMENT => atomic(def, I_SUB),
        ATOMIC_AND => atomic(def, BITWISE_AND),
        ATOMIC_OR => atomic(def, BITWISE_OR),
        ATOMIC_XOR => atomic(def, BITWISE_XOR),
        ATOMIC_S_MIN => atomic(def, GL_S_MIN),
        ATOMIC_S_MAX => atomic(def, GL_S_MAX),
        ATOMIC_U_MIN => atomic(def, GL_U_MIN),
        ATOMIC_U_MAX => atomic(def, GL_U_MAX),
        ATOMIC_EXCHANGE | ATOMIC_COMPARE_EXCHANGE | ATOMIC_COMPARE_EXCHANGE_WEAK => def.execute(exchange),
        ATOMIC_FLAG_TEST_AND_SET => def.execute(|step| Ok(Flow::Done(vec![set_flag(step, true)?.as_bool().into()]))),
        ATOMIC_FLAG_CLEAR => def.execute(|step| set_flag(step, false).map(|_| Flow::Done(Vec::new()))),
        CL_VLOADN | CL_VLOAD_HALF | CL_VLOAD_HALFN | CL_VLOADA_HALFN => def.execute(load_run),
        CL_VSTOREN | CL_VSTORE_HALF | CL_VSTORE_HALF_R | CL_VSTORE_HALFN | CL_VSTORE_HALFN_R | CL_VSTOREA_HALFN
        | CL_VSTOREA_HALFN_R => def.execute(store_run),
        CL_SINCOS => def.execute(|step| two_results(step, |[a]| Some((libm::sin(a), libm::cos(a))))),
        CL_MODF => def.execute(|step| two_results(step, |[a]| Some(libm::modf(a)))),
        // Just below a whole number the result is limited to less than 1, which depends on the format.
        CL_FRACT => def.execute(|step| two_results(step, |[a]| Some((a - a.floor(), a.floor())).filter(|(part, _)| *part > 0.0 && *part < 0.999))),
        CL_FREXP => def.execute(|step| two_results(step, |[a]| a.is_finite().then(|| with_whole(libm::frexp(a))))),
        CL_LGAMMA_R => def.execute(|step| two_results(step, |[a]| Some(with_whole(libm::lgamma_r(a))).filter(|(value, _)| value.is_finite()))),
        CL_REMQUO => def.execute(|step| two_results(step, |[a, b]| remainder_and_quotient(a, b))),
        _ => def,
    }
}

fn operands(step: &Step) -> Vec<Datum> {
    let (view, op) = step.op();
    step.values(view.operands(op))
}

fn pointee(cx: &Context, pointer: Type) -> Result<Type, Stop> {
    Ok(PointerType::of(cx, pointer).ok_or(Stop::Unknown)?.pointee())
}

fn component_count(cx: &Context, ty: Type) -> usize {
    if ty.element(cx) == ty { 1 } else { types::element_count(cx, ty).unwrap_or(1) }
}

/// The pointer so many elements after `pointer`. It is poison outside the array.
fn stepped(pointer: &Datum, count: i64) -> Result<Datum, Stop> {
    match pointer {
        Datum::Pointer(pointer) => Ok(pointer.offset(count).map_or(Datum::Poison, Datum::Pointer)),
        Datum::Poison => Ok(Datum::Poison),
        _ => Err(Stop::Unknown),
    }
}

fn pointers_from(first: &Datum, count: usize) -> Result<Datum, Stop> {
    let pointers = (0..count as i64).map(|index| stepped(first, index));
    if count == 1 { Ok(first.clone()) } else { pointers.collect::<Result<_, _>>().map(Datum::list) }
}

/// A cast of a pointer to a number, to one to numbers of the same width.
pub(super) fn cast_pointer(inputs: &Inputs<'_>) -> Result<Datum, Stop> {
    let cx = inputs.cx();
    let from = pointee(cx, inputs.operand_types()[0])?.bit_width(cx).ok_or(Stop::Unknown)?;
    let to = pointee(cx, inputs.result_type(0))?;
    if to.element(cx).bit_width(cx) != Some(from) {
        return Err(Stop::Unknown);
    }
    pointers_from(&inputs.operands()[0], component_count(cx, to))
}

fn step_pointer(step: &mut Step) -> Run {
    let [base, count] = &operands(step)[..] else { return Err(Stop::Unknown) };
    Ok(Flow::Done(vec![stepped(base, count.as_int().and_then(Int::to_i64).ok_or(Stop::Unknown)?)?]))
}

/// The bits of `number` as a number of the kind of `model`. Memory is read through casts of pointers.
fn reinterpreted(number: Datum, model: Option<&Datum>) -> Datum {
    match (&number, model) {
        (Datum::Int(bits), Some(Datum::Float(like))) if bits.width() == like.kind().width() => {
            Float::from_bit_pattern(like.kind(), bits).into()
        }
        (Datum::Float(float), Some(Datum::Int(like))) if like.width() == float.kind().width() => {
            float.to_bit_pattern().into()
        }
        _ => number,
    }
}

pub(super) fn read(step: &Step, pointer: &Datum, ty: Type) -> Result<Datum, Stop> {
    let model = Datum::zero(step.op().0.cx(), ty);
    let read_one = |pointer| Ok(reinterpreted(step.load(pointer)?, model.as_ref()));
    match pointer {
        Datum::List(pointers) => pointers.iter().map(read_one).collect::<Result<_, _>>().map(Datum::list),
        _ => read_one(pointer),
    }
}

pub(super) fn write(step: &Step, pointer: &Datum, content: Datum) -> Result<(), Stop> {
    match pointer {
        Datum::List(pointers) => {
            pointers.iter().enumerate().try_for_each(|(lane, pointer)| write(step, pointer, content.lane(lane).clone()))
        }
        // Memory keeps the kind of number that it was declared with, whatever a cast pointer stores.
        _ if content.bit_pattern().is_some() => step.store(pointer, reinterpreted(content, Some(&step.load(pointer)?))),
        _ => step.store(pointer, content),
    }
}

fn result_type(step: &Step) -> Type {
    let (view, op) = step.op();
    view.ty(view.result(op, 0))
}

/// An op that combines the content with its operand, or with 1, as the op `combine` does.
fn read_modify_write(step: &mut Step, combine: OpKind) -> Run {
    let cx = step.op().0.cx();
    let ty = result_type(step);
    let operands = operands(step);
    let old = read(step, &operands[0], ty)?;
    let one = || ty.int_width(cx).map(|width| Int::new(width, 1).into());
    let both = [old.clone(), operands.get(1).cloned().or_else(one).ok_or(Stop::Unknown)?];
    let mut new = Inputs::new(cx, combine, Attr::EMPTY_DICT, &[ty, ty], &[ty], &both).evaluate()?;
    write(step, &operands[0], new.remove(0))?;
    Ok(Flow::Done(vec![old]))
}

fn exchange(step: &mut Step) -> Run {
    let operands = operands(step);
    let old = read(step, &operands[0], result_type(step))?;
    let is_expected = match operands.get(2) {
        Some(expected) => expected.bit_pattern().ok_or(Stop::Unknown)? == old.bit_pattern().ok_or(Stop::Unknown)?,
        None => true,
    };
    if is_expected {
        write(step, &operands[0], operands[1].clone())?;
    }
    Ok(Flow::Done(vec![old]))
}

/// Gives what the flag held. As on the usual devices, one that is set holds 1.
fn set_flag(step: &Step, is_set: bool) -> Result<Datum, Stop> {
    let flag = &operands(step)[0];
    let old = step.load(flag)?;
    write(step, flag, Int::new(32, is_set.into()).into()).map(|()| old)
}

/// The pointers to the components of the run of type `ty` that the last two operands name.
fn run_of(step: &Step, ty: Type) -> Result<Datum, Stop> {
    let (view, op) = step.op();
    let [.., offset, base] = &operands(step)[..] else { return Err(Stop::Unknown) };
    let count = component_count(view.cx(), ty);
    let is_padded = count == 3 && matches!(view.kind(op), CL_VLOADA_HALFN | CL_VSTOREA_HALFN | CL_VSTOREA_HALFN_R);
    let stride = if is_padded { 4 } else { count as i64 };
    let start = offset.as_int().and_then(|offset| offset.resize(64, Unsigned).to_i64()?.checked_mul(stride));
    pointers_from(&stepped(base, start.ok_or(Stop::Unknown)?)?, count)
}

fn converted(numbers: &Datum, kind: FloatKind, rounding: Rounding) -> Result<Datum, Stop> {
    match numbers {
        Datum::List(lanes) => {
            lanes.iter().map(|lane| converted(lane, kind, rounding)).collect::<Result<_, _>>().map(Datum::list)
        }
        Datum::Float(number) => number.convert(kind, rounding).map(Datum::from).ok_or(Stop::Unknown),
        _ => Ok(Datum::Poison),
    }
}

fn load_run(step: &mut Step) -> Run {
    let (view, op) = step.op();
    let ty = result_type(step);
    let pointers = run_of(step, ty)?;
    if view.kind(op) == CL_VLOADN {
        return Ok(Flow::Done(vec![read(step, &pointers, ty)?]));
    }
    let kind = ty.element(view.cx()).float_kind(view.cx()).ok_or(Stop::Unknown)?;
    Ok(Flow::Done(vec![converted(&read(step, &pointers, Type::F16)?, kind, Rounding::NearestEven)?]))
}

fn store_run(step: &mut Step) -> Run {
    let (view, op) = step.op();
    let pointers = run_of(step, view.ty(view.operand(op, 0)))?;
    let mut content = operands(step).swap_remove(0);
    if view.kind(op) != CL_VSTOREN {
        let rounding = view.attr(op, "mode").map(|mode| rounding_named(view.cx(), mode)).transpose()?;
        content = converted(&content, FloatKind::F16, rounding.unwrap_or_default())?;
    }
    write(step, &pointers, content).map(|()| Flow::Done(Vec::new()))
}

fn with_whole((first, second): (f64, i32)) -> (f64, f64) {
    (first, second.into())
}

/// Only the low seven bits of the quotient are promised, so a larger one has no known result.
fn remainder_and_quotient(a: f64, b: f64) -> Option<(f64, f64)> {
    ((a / b).abs() < 127.0).then(|| with_whole(libm::remquo(a, b)))
}

/// A function that gives one result and stores another through its last operand. They are not known where it gives `None`.
fn two_results<const N: usize>(step: &mut Step, function: fn([f64; N]) -> Option<(f64, f64)>) -> Run {
    let (view, op) = step.op();
    let cx = view.cx();
    let operands = operands(step);
    let types = [result_type(step), pointee(cx, view.ty(view.operand(op, N)))?];
    let number_of_type = |number: f64, ty: Type| match ty.element(cx).float_kind(cx) {
        Some(kind) => kept(rounded(kind, number)?).ok().map(Datum::from),
        None => Some(Int::new(64, number as i64).resize(ty.element(cx).int_width(cx)?, Signed).into()),
    };
    let lane = |index: usize| {
        let number = |operand: &Datum| Some(kept(operand.lane(index).as_float()?).ok()?.to_f64());
        let arguments: Vec<f64> = operands[..N].iter().map(number).collect::<Option<_>>()?;
        let (given, stored) = function(arguments.try_into().ok()?)?;
        number_of_type(given, types[0]).zip(number_of_type(stored, types[1]))
    };
    let lanes: Option<(Vec<Datum>, Vec<Datum>)> = (0..component_count(cx, types[0])).map(lane).collect();
    let (given, stored) = lanes.ok_or(Stop::Unknown)?;
    write(step, &operands[N], Datum::list(stored))?;
    Ok(Flow::Done(vec![Datum::list(given)]))
}
