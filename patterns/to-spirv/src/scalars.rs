//! Constants. They are the most common ops, so they are converted in Rust.

use spirula::convert::Converter;
use spirula::eval::{self, Datum};
use spirula::num::{Int, Sign};
use spirula::{Context, Match, NewOp, OpId, Pattern, Type, Value};
use spirula_arith as arith;
use spirula_index as index;
use spirula_spirv::{build, ops};

pub(crate) fn patterns() -> impl Iterator<Item = Pattern> {
    let constants = [arith::CONSTANT, index::CONSTANT, index::BOOL_CONSTANT];
    constants.into_iter().map(|kind| Pattern::convert("constant", kind, constant))
}

fn constant(cv: &mut Converter, op: OpId) -> Match {
    let cx = cv.cx();
    let result = cv.result(op, 0);
    let ty = cv.ty(result);
    let datum = eval::constant(cv, result).filter(|datum| !matches!(datum, Datum::Opaque(_)));
    let datum = datum.ok_or("its value is neither a number nor `dense` numbers")?;

    // Every target has these types, so the op's attributes can be used as they are, with nothing to intern.
    let is_native = cv.kind(op) == arith::CONSTANT && matches!(ty, Type::I1 | Type::I32 | Type::F32);
    let attrs = cv.attrs(op);
    if cx.shortcuts() && is_native && attrs.entries(cx).len() == 1 {
        let new = cv.value(NewOp::new(ops::CONSTANT).attrs(attrs).result(ty));
        cv.substitute(op, &[new]);
        return Ok(());
    }

    let mut values = Vec::new();
    for (lane, part_type) in cv.types().convert(cx, &[ty])?.into_iter().enumerate() {
        let numbers = if part_type.is_vector(cx) { &datum } else { datum.lane(lane) };
        let value = held_in(cx, numbers, part_type.element(cx)).to_attr(cx, part_type);
        values.push((part_type, value.ok_or("it holds no numbers")?));
    }
    let parts: Vec<Value> = values.into_iter().map(|(ty, value)| build::constant(cv, ty, value)).collect();
    cv.substitute_groups(op, [&parts[..]].into_iter());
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
