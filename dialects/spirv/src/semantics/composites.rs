//! The ops that build composites, take them apart, and choose between values.

use spirula::eval::{Datum, Inputs, Stop};
use spirula::{OpKind, Type};

use super::{Evaluate, Outcome, constants, lane_count, lanes};
use crate::ops::*;
use crate::{attrs, constant, types};

pub(super) fn evaluator(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        COPY_OBJECT | COPY_LOGICAL | EXPECT_KHR => |inputs| Ok(vec![inputs.operands()[0].clone()]),
        SELECT => select,
        COMPOSITE_CONSTRUCT => construct,
        COMPOSITE_CONSTRUCT_REPLICATE_EXT => |inputs| {
            Ok(vec![Datum::list(vec![inputs.operands()[0].clone(); lane_count(inputs, inputs.result_type(0))?])])
        },
        COMPOSITE_EXTRACT => |inputs| extract(inputs, &literals(inputs, "indices")?),
        COMPOSITE_INSERT => |inputs| {
            let ([part, whole], path) = (operands(inputs)?, literals(inputs, "indices")?);
            Ok(vec![insert(inputs, whole, inputs.result_type(0), &path, part)?])
        },
        VECTOR_EXTRACT_DYNAMIC => |inputs| match operands(inputs)? {
            [_, Datum::Poison] => Ok(vec![Datum::Poison]),
            _ => extract(inputs, &[dynamic_index(inputs, 1)?]),
        },
        VECTOR_INSERT_DYNAMIC => |inputs| match operands(inputs)? {
            [_, _, Datum::Poison] => Ok(vec![Datum::Poison]),
            [whole, part, _] => {
                Ok(vec![insert(inputs, whole, inputs.result_type(0), &[dynamic_index(inputs, 2)?], part)?])
            }
        },
        VECTOR_SHUFFLE => shuffle,
        _ => return None,
    })
}

fn operands<'a, const N: usize>(inputs: &Inputs<'a>) -> Result<&'a [Datum; N], Stop> {
    inputs.operands().try_into().map_err(|_| Stop::Unknown)
}

fn literals(inputs: &Inputs<'_>, name: &str) -> Result<Vec<usize>, Stop> {
    let items = inputs.attr(name).and_then(|array| array.as_array(inputs.cx())).ok_or(Stop::Unknown)?;
    items.iter().map(|&item| attrs::as_word(inputs.cx(), item).map(|word| word as usize).ok_or(Stop::Unknown)).collect()
}

/// The operand that indexes the first, which is a vector.
fn dynamic_index(inputs: &Inputs<'_>, operand: usize) -> Result<usize, Stop> {
    let count = lane_count(inputs, inputs.operand_types()[0])?;
    let index = inputs.operands()[operand].as_int().ok_or(Stop::Unknown)?.to_shift_amount(count as u32);
    index.map(|index| index as usize).ok_or(Stop::Undefined("the index is out of bounds"))
}

fn select(inputs: &Inputs<'_>) -> Outcome {
    let [condition, if_true, if_false] = operands(inputs)?;
    let choose = |[condition, if_true, if_false]: [&Datum; 3]| match condition {
        Datum::Poison => Ok(Datum::Poison),
        _ => Ok(if condition.as_bool().ok_or(Stop::Unknown)? { if_true } else { if_false }.clone()),
    };
    match (condition, if_true, if_false) {
        (Datum::List(_), Datum::Opaque(_), _) | (Datum::List(_), _, Datum::Opaque(_)) => Err(Stop::Unknown),
        (Datum::List(_), ..) => inputs.map_lanes(choose),
        _ => Ok(vec![choose([condition, if_true, if_false])?]),
    }
}

fn construct(inputs: &Inputs<'_>) -> Outcome {
    if !inputs.result_type(0).is_vector(inputs.cx()) {
        let is_whole = types::element_count(inputs.cx(), inputs.result_type(0)) == Some(inputs.operands().len());
        return if is_whole { Ok(vec![Datum::list(inputs.operands().to_vec())]) } else { Err(Stop::Unknown) };
    }
    let mut components = Vec::new();
    for operand in 0..inputs.operands().len() {
        components.extend(lanes(inputs, operand)?.cloned());
    }
    Ok(vec![Datum::list(components)])
}

fn extract(inputs: &Inputs<'_>, path: &[usize]) -> Outcome {
    let cx = inputs.cx();
    let (mut part, mut ty) = (inputs.operands()[0].clone(), inputs.operand_types()[0]);
    for &index in path {
        let inner = types::element(cx, ty, index).ok_or(Stop::Unknown)?;
        part = match part {
            Datum::Opaque(value) => {
                constants::datum_of(cx, constant::element(cx, value, ty, index).ok_or(Stop::Unknown)?, inner)
            }
            _ => part.lane(index).clone(),
        };
        ty = inner;
    }
    Ok(vec![part])
}

fn insert(inputs: &Inputs<'_>, whole: &Datum, ty: Type, path: &[usize], part: &Datum) -> Result<Datum, Stop> {
    let Some((&index, rest)) = path.split_first() else { return Ok(part.clone()) };
    let inner = types::element(inputs.cx(), ty, index).filter(|_| !matches!(whole, Datum::Opaque(_)));
    let mut parts: Vec<_> = whole.lanes(lane_count(inputs, ty)?).cloned().collect();
    let slot = parts.get_mut(index).ok_or(Stop::Unknown)?;
    *slot = insert(inputs, slot, inner.ok_or(Stop::Unknown)?, rest, part)?;
    Ok(Datum::list(parts))
}

fn shuffle(inputs: &Inputs<'_>) -> Outcome {
    let all: Vec<_> = lanes(inputs, 0)?.chain(lanes(inputs, 1)?).collect();
    let pick = |index: usize| all.get(index).map_or(Datum::Poison, |&lane| lane.clone());
    Ok(vec![Datum::list(literals(inputs, "components")?.into_iter().map(pick).collect())])
}
