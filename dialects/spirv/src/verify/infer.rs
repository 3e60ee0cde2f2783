//! The result types that follow from the type rules, for the ops that rules build and for the types that the text omits.

use spirula::{Attr, Context, OpKind, Type};

use super::want::{BOOL, RESULT, Want};
use super::{composites, rules};
use crate::ops::*;
use crate::{MatrixType, PointerType, SampledImageType, types};

/// Gives the type of the result from those of the operands, and from the op's dictionary.
pub(crate) type Inference = fn(&Context, &[Type], Attr) -> Option<Type>;

/// How an op's result type follows from its operands. An integer result has the signedness of the first that decides it.
pub(crate) fn inference(kind: OpKind) -> Option<Inference> {
    let rule = rules::rule(kind)?;
    Some(match kind {
        COMPOSITE_EXTRACT => {
            |cx, operands, attrs| composites::part_at(cx, *operands.first()?, attrs.get(cx, "indices")?).ok()
        }
        DOT | GL_LENGTH | GL_DISTANCE | VECTOR_EXTRACT_DYNAMIC => |cx, operands, _| Some(operands.first()?.element(cx)),
        MATRIX_TIMES_VECTOR => |cx, operands, _| MatrixType::of(cx, *operands.first()?).map(MatrixType::column),
        IMAGE => |cx, operands, _| SampledImageType::of(cx, *operands.first()?).map(SampledImageType::image),
        BIT_COUNT => |_, operands, _| operands.first().copied(),
        KHR_COOPERATIVE_MATRIX_MUL_ADD => |_, operands, _| operands.get(2).copied(),
        KHR_COOPERATIVE_MATRIX_LENGTH => |_, _, _| Some(Type::I32),
        VECTOR_SHUFFLE => |cx, operands, attrs| {
            let count = attrs.get(cx, "components")?.as_array(cx)?.len();
            Some(cx.vector_type(&[count as i64], types::element(cx, *operands.first()?, 0)?))
        },
        _ => match (rule.result, rule.operands) {
            (_, [first, ..]) if first.is_like_result() => |_, operands, _| operands.first().copied(),
            (_, [_, second, ..]) if second.is_like_result() => |_, operands, _| operands.get(1).copied(),
            (Want::PointeeOf(0), _) | (_, [Want::PointerTo(Want::Same(RESULT)), ..]) => {
                |cx, operands, _| PointerType::of(cx, *operands.first()?).map(PointerType::pointee)
            }
            (BOOL, _) => |cx, operands, _| Some(operands.first()?.with_element(cx, Type::I1)),
            (rules::TRUTH, _) => |_, _, _| Some(Type::I1),
            _ => return None,
        },
    })
}
