//! Constants, poison and the float remainder: the patterns for numbers that rules cannot state.

use spirula::convert::Converter;
use spirula::eval::{self, Datum};
use spirula::num::{Int, Sign};
use spirula::{Context, Match, NewOp, OpId, Pattern, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_index as index;
use spirula_math as math;
use spirula_scf::build::{do_while, if_then};
use spirula_spirv::{keys, ops};
use spirula_ub as ub;

use crate::build::Build;
use crate::features::is_vector;

pub(crate) fn patterns() -> impl Iterator<Item = Pattern> {
    let constants = [arith::CONSTANT, index::CONSTANT, index::BOOL_CONSTANT];
    let others = [Pattern::convert("poison", ub::POISON, poison), Pattern::convert("remf", arith::REMF, remf)];
    constants.map(|kind| Pattern::convert("constant", kind, constant)).into_iter().chain(others)
}

fn constant(cv: &mut Converter, op: OpId) -> Match {
    let (cx, result) = (cv.cx(), cv.result(op, 0));
    let ty = cv.ty(result);
    let datum = eval::constant(cv, result).filter(|datum| !matches!(datum, Datum::Opaque(_)));
    let datum = datum.ok_or("its value is neither a number nor `dense` numbers")?;
    if cv.kind(op) == arith::CONSTANT && matches!(ty, Type::I1 | Type::I32 | Type::F32) {
        let value = cv.attr(op, keys::VALUE);
        let only_value = Some(cv.attrs(op)).filter(|attrs| attrs.entries(cx).len() == 1);
        let new = NewOp::new(ops::CONSTANT).result(ty);
        let new = cv.value(if let Some(attrs) = only_value { new.attrs(attrs) } else { new.attr(keys::VALUE, value) });
        cv.replace(op, &[new]);
        return Ok(());
    }
    let types = cv.types().convert(cx, &[ty])?;
    let part = |(lane, &ty): (usize, &Type)| {
        held_in(cx, if is_vector(cx, ty) { &datum } else { datum.lane(lane) }, ty.element(cx)).to_attr(cx, ty)
    };
    let values: Vec<_> = types.iter().enumerate().map(part).collect::<Option<_>>().ok_or("it holds no numbers")?;
    let build = |(value, ty)| cv.value(NewOp::new(ops::CONSTANT).attr(keys::VALUE, value).result(ty));
    let parts: Vec<Value> = values.into_iter().zip(types).map(build).collect();
    cv.replace_with_groups(op, [&parts[..]].into_iter());
    Ok(())
}

/// The numbers as values of the type that holds them.
pub(crate) fn held_in(cx: &Context, datum: &Datum, holder: Type) -> Datum {
    match (datum, holder.int_width(cx)) {
        (Datum::List(lanes), _) => Datum::list(lanes.iter().map(|lane| held_in(cx, lane, holder)).collect()),
        (Datum::Int(number), Some(width)) => number.resize(width, Sign::Signed).into(),
        (Datum::Float(number), Some(width)) => Int::from_u128(width, number.bits()).into(),
        _ => datum.clone(),
    }
}

fn poison(cv: &mut Converter, op: OpId) -> Match {
    let types = cv.types().convert(cv.cx(), &[cv.ty(cv.result(op, 0))])?;
    let parts: Vec<Value> = types.into_iter().map(|ty| cv.emit(ops::UNDEF, &[], ty)).collect();
    cv.replace_with_groups(op, [&parts[..]].into_iter());
    Ok(())
}

/// Vulkan's OpFRem may round the quotient, which makes the remainder of a large one wholly wrong.
fn remf(cv: &mut Converter, op: OpId) -> Match {
    let ty = cv.ty(cv.result(op, 0));
    cv.converted_type(ty)?;
    ty.float_kind(cv.cx()).ok_or("it takes scalars")?;
    let wide = if ty == Type::F64 { ty } else { Type::F32 };
    let [x, y] = [0, 1].map(|index| cv.operand(op, index)).map(|value| cv.convert_by(arith::EXTF, value, wide));
    let [dividend, divisor] = [x, y].map(|value| cv.apply(math::ABSF, &[value]));
    let [zero, infinity, nan] = [0.0, f64::INFINITY, f64::NAN].map(|number| cv.float(wide, number));
    let conditions = [cv.compare("olt", dividend, infinity), cv.compare("ogt", divisor, zero)];
    let is_defined = cv.apply(arith::ANDI, &conditions);
    let remainder = if_then(cv, is_defined, &[nan], |rw| {
        let divides = rw.compare("oge", dividend, divisor);
        if_then(rw, divides, &[dividend], |rw| long_division(rw, dividend, divisor))
    });
    let signed = cv.apply(math::COPYSIGN, &[remainder, x]);
    let result = cv.convert_by(arith::TRUNCF, signed, ty);
    cv.replace(op, &[result]);
    Ok(())
}

/// Takes away the divisor times falling powers of two. Every step is exact.
fn long_division(rw: &mut Rewriter, dividend: Value, divisor: Value) -> Value {
    let [highest] = do_while(rw, [divisor], |rw, [multiple]| {
        let doubled = rw.apply(arith::ADDF, &[multiple, multiple]);
        let fits = rw.compare("ole", doubled, dividend);
        (fits, [rw.apply(arith::SELECT, &[fits, doubled, multiple])])
    });
    let [remainder, _] = do_while(rw, [dividend, highest], |rw, [left, multiple]| {
        let (fits, reduced) = (rw.compare("ole", multiple, left), rw.apply(arith::SUBF, &[left, multiple]));
        let half = rw.float(rw.ty(multiple), 0.5);
        let next = [rw.apply(arith::SELECT, &[fits, reduced, left]), rw.apply(arith::MULF, &[multiple, half])];
        (rw.compare("ogt", multiple, divisor), next)
    });
    remainder
}
