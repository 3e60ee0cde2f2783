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
            (Want::PointeeOf(0), _) | (_, [Want::PointerTo(Want::Same(RESULT)), ..]) => {
                |cx, operands, _| PointerType::of(cx, *operands.first()?).map(PointerType::pointee)
            }
            (_, [first, ..]) if first.model() == Some(RESULT) => |_, operands, _| operands.first().copied(),
            (_, [_, second, ..]) if second.model() == Some(RESULT) => |_, operands, _| operands.get(1).copied(),
            (BOOL, _) => |cx, operands, _| Some(operands.first()?.with_element(cx, Type::I1)),
            (rules::TRUTH, _) => |_, _, _| Some(Type::I1),
            _ => return None,
        },
    })
}

/// The type of the result, or why the operands do not settle it. An operand whose type is not known has `none`.
pub(crate) fn result_type(
    cx: &Context,
    kind: OpKind,
    operands: &[Type],
    indices: Option<Attr>,
) -> Result<Type, String> {
    match (kind, operands.first()) {
        (COMPOSITE_EXTRACT, Some(&composite)) => composites::part_at(cx, composite, indices.unwrap_or(Attr::UNIT)),
        (MLIR_DECORATE, Some(&only)) => Ok(only),
        _ => inference(kind)
            .and_then(|infer| infer(cx, operands, Attr::EMPTY_DICT))
            .ok_or_else(|| "the type of the result does not follow from these".into()),
    }
}

/// The type of an operand, where those of the earlier operands and of the result settle it.
pub(crate) fn operand_type(cx: &Context, kind: OpKind, slot: usize, operands: &[Type], result: Type) -> Option<Type> {
    let ty = |slot: usize| operands.get(slot).copied().unwrap_or(result);
    let pointee = |slot| PointerType::of(cx, ty(slot)).map(PointerType::pointee);
    let found = match (kind, slot, *rules::rule(kind)?.operands.get(slot)?) {
        (I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED | S_MUL_EXTENDED, 0, _) => types::element(cx, result, 0),
        (ATOMIC_STORE | INTEL_SUBGROUP_BLOCK_WRITE, 1, _) => pointee(0),
        (.., Want::PointeeOf(other)) => pointee(other),
        (.., Want::ElementOf(other)) => types::element(cx, ty(other), 0),
        (.., rules::TRUTH) => Some(Type::I1),
        (.., want) => want.model().map(ty),
    };
    found.filter(|&found| found != Type::NONE)
}

/// Whether the op's first `count` operands are all like its result.
pub(crate) fn has_one_type(kind: OpKind, count: usize) -> bool {
    let wants = rules::rule(kind).and_then(|rule| rule.operands.get(..count));
    wants.is_some_and(|wants| wants.iter().all(|want| want.model() == Some(RESULT)))
}
