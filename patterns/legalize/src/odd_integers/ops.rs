//! Makes the ops of a function compute on widened integers what they computed on the odd ones.
//!
//! Invariant: a widened value is the odd one extended with zeros. So an op that reads an operand as signed first
//! extends its sign, and an op that may set high bits is followed by a mask.

use smallvec::SmallVec;
use spirula::{Context, OpId, OpKind, Point, Rewriter, Type, TypeReplacer, Value};
use spirula_spirv::build::{self, binary_with};
use spirula_spirv::grammar::{self, Class};
use spirula_spirv::ops::*;
use spirula_spirv::{Decoration, PointerType};

use super::odd_width;
use crate::{Unsupported, repack_bits};

/// An op, with the types that it had before they were widened.
struct Original {
    op: OpId,
    operands: SmallVec<[Type; 4]>,
    result: Type,
}

pub(super) fn widen(rw: &mut Rewriter, widening: &TypeReplacer) -> Result<(), Unsupported> {
    let cx = rw.cx();
    let Some(entry) = rw.entry(rw.root()) else { return Ok(()) };
    let remember = |op| Original {
        op,
        operands: rw.operands(op).iter().map(|&value| rw.ty(value)).collect(),
        result: rw.results(op).next().map_or(Type::NONE, |value| rw.ty(value)),
    };
    let originals: Vec<Original> = rw.walk().map(remember).collect();
    let parameters = rw.args(entry).to_vec();
    let parameter_types = rw.types_of(&parameters);

    widening.apply(rw);
    for (parameter, ty) in parameters.into_iter().zip(parameter_types) {
        clear_high_bits(rw.at(Point::Start(entry)), parameter, ty);
    }
    for original in originals {
        let op = original.op;
        if matches!(rw.kind(op), BITCAST | CONVERT_U_TO_PTR) && grows_in_memory(cx, original.result, widening) {
            return Err(Unsupported::new(op, "the widened integer takes more memory"));
        }
        let has_odd_type = original.operands.iter().chain([&original.result]).any(|&ty| odd_width(cx, ty).is_some());
        if has_odd_type {
            repair(rw.before(op), &original).map_err(|why| Unsupported::new(op, why))?;
        }
    }
    Ok(())
}

/// Whether a pointer is to an odd integer whose store would touch more bytes once it is widened.
fn grows_in_memory(cx: &Context, pointer: Type, widening: &TypeReplacer) -> bool {
    let Some(pointee) = PointerType::of(cx, pointer).map(PointerType::pointee) else { return false };
    let Some(width) = odd_width(cx, pointee) else { return false };
    let is_vector = pointee.shape(cx).is_some();
    is_vector || width.div_ceil(8) != lane_width(cx, widening.ty(pointee)) / 8
}

/// Which operands an op reads as signed. It is `None` for an op whose result depends on the width in other ways, such
/// as a rotation, and for any op that is not known.
#[rustfmt::skip]
fn signed_operands(kind: OpKind) -> Option<std::ops::Range<usize>> {
    Some(match kind {
        S_DIV | S_REM | S_MOD | S_LESS_THAN | S_LESS_THAN_EQUAL | S_GREATER_THAN | S_GREATER_THAN_EQUAL | S_CONVERT
        | CONVERT_S_TO_F | GL_S_ABS | GL_S_SIGN | GL_FIND_S_MSB | GL_S_MIN | GL_S_MAX | GL_S_CLAMP | CL_S_ABS | CL_S_MIN | CL_S_MAX
        | CL_S_CLAMP | CL_S_ABS_DIFF | CL_S_HADD | CL_S_RHADD | ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN | PTR_ACCESS_CHAIN
        | IN_BOUNDS_PTR_ACCESS_CHAIN => 0..usize::MAX,
        SHIFT_RIGHT_ARITHMETIC => 0..1,
        I_ADD | I_SUB | I_MUL | S_NEGATE | NOT | SHIFT_LEFT_LOGICAL | U_CONVERT | CONVERT_U_TO_F | CONVERT_F_TO_U
        | CONVERT_F_TO_S | CONVERT_PTR_TO_U | CONVERT_U_TO_PTR | I_EQUAL | I_NOT_EQUAL | U_LESS_THAN | U_LESS_THAN_EQUAL
        | U_GREATER_THAN | U_GREATER_THAN_EQUAL | BIT_COUNT | BIT_FIELD_INSERT | BIT_FIELD_S_EXTRACT | BIT_FIELD_U_EXTRACT
        | GL_FIND_I_LSB | GL_FIND_U_MSB | CL_U_ABS | CL_U_ABS_DIFF | CL_U_HADD | CL_U_RHADD | CL_POPCOUNT | LOAD | STORE | VARIABLE
        | UNDEF | REFERENCE_OF | BIT_REVERSE | CL_CLZ | CL_CTZ | BITCAST => 0..0,
        _ if keeps_high_bits_clear(kind) => 0..0,
        _ if matches!(grammar::instruction(kind)?.class, Class::Composite | Class::ControlFlow) => 0..0,
        _ => return None,
    })
}

/// Whether the high bits of the result are zero whenever those of the operands are.
#[rustfmt::skip]
fn keeps_high_bits_clear(kind: OpKind) -> bool {
    matches!(kind,
        CONSTANT | U_DIV | U_MOD | BITWISE_AND | BITWISE_OR | BITWISE_XOR | SHIFT_RIGHT_LOGICAL | SELECT | COPY_OBJECT
        | GL_U_MIN | GL_U_MAX | GL_U_CLAMP | CL_U_MIN | CL_U_MAX | CL_U_CLAMP | FUNCTION_CALL | SELECTION | LOOP | MERGE
        | MLIR_DECORATE | EXPECT_KHR | EXT_CONSTANT_COMPOSITE_REPLICATE)
}

fn repair(rw: &mut Rewriter, original: &Original) -> Result<(), &'static str> {
    let cx = rw.cx();
    let op = original.op;
    let kind = rw.kind(op);
    let saturates = Decoration::SaturatedConversion.is_in(cx, rw.attrs(op));
    let Some(signed) = signed_operands(kind).filter(|_| !saturates) else {
        return Err("what it computes depends on the width of its integers, which SPIR-V lacks");
    };
    for (index, &ty) in original.operands.iter().enumerate() {
        if signed.contains(&index) {
            let extended = extend_sign(rw, rw.operand(op, index), ty);
            rw.set_operand(op, index, extended);
        }
    }
    // These promises were about the old width.
    rw.set_attr(op, Decoration::NoSignedWrap.key(), None);
    rw.set_attr(op, Decoration::NoUnsignedWrap.key(), None);

    let Some(result) = rw.results(op).next() else { return Ok(()) };
    if let Some(replacement) = replacement(rw, original)? {
        let masked = mask(rw, replacement, original.result);
        rw.replace(op, &[masked]);
    } else if !keeps_high_bits_clear(kind) {
        clear_high_bits(rw.at(Point::After(op)), result, original.result);
    }
    Ok(())
}

/// Builds the result anew, for the ops that cannot stay as they are. Its high bits may be anything.
fn replacement(rw: &mut Rewriter, original: &Original) -> Result<Option<Value>, &'static str> {
    let cx = rw.cx();
    let kind = rw.kind(original.op);
    let Some(&operand) = rw.operands(original.op).first() else { return Ok(None) };
    let ty = rw.ty(rw.result(original.op, 0));
    let old_width = lane_width(cx, original.operands[0]);
    let added_bits = i64::from(lane_width(cx, rw.ty(operand)) - old_width);
    Ok(Some(match kind {
        // A conversion must change the width, and this one no longer does.
        U_CONVERT | S_CONVERT if lane_width(cx, rw.ty(operand)) == lane_width(cx, ty) => {
            build::bitcast(rw, operand, ty)
        }
        BITCAST => bitcast(rw, operand, original)?,
        BIT_REVERSE => {
            let reversed = rw.emit(kind, &[operand], ty);
            binary_with(rw, SHIFT_RIGHT_LOGICAL, reversed, added_bits)
        }
        CL_CLZ => {
            let count = rw.emit(kind, &[operand], ty);
            binary_with(rw, I_SUB, count, added_bits)
        }
        CL_CTZ => {
            // A bit just above the old ones stops the count for zero.
            let marked = binary_with(rw, BITWISE_OR, operand, 1_i64.unbounded_shl(old_width));
            rw.emit(kind, &[marked], ty)
        }
        _ => return Ok(None),
    }))
}

fn lane_width(cx: &Context, ty: Type) -> u32 {
    ty.element(cx).bit_width(cx).unwrap_or(0)
}

/// `value` with only the bits that its type `old` had.
fn mask(rw: &mut Rewriter, value: Value, old: Type) -> Value {
    let Some(width) = odd_width(rw.cx(), old) else { return value };
    binary_with(rw, BITWISE_AND, value, (u64::MAX >> (64 - width)) as i64)
}

/// Makes the users of a value see only the bits that its type `old` had.
fn clear_high_bits(rw: &mut Rewriter, value: Value, old: Type) {
    if odd_width(rw.cx(), old).is_some() {
        let uses: Vec<_> = rw.uses(value).collect();
        let masked = mask(rw, value, old);
        uses.into_iter().for_each(|at| rw.set_use(at, masked));
    }
}

fn extend_sign(rw: &mut Rewriter, value: Value, old: Type) -> Value {
    let Some(width) = odd_width(rw.cx(), old) else { return value };
    let added_bits = i64::from(lane_width(rw.cx(), rw.ty(value)) - width);
    let raised = binary_with(rw, SHIFT_LEFT_LOGICAL, value, added_bits);
    binary_with(rw, SHIFT_RIGHT_ARITHMETIC, raised, added_bits)
}

fn bitcast(rw: &mut Rewriter, value: Value, original: &Original) -> Result<Value, &'static str> {
    let cx = rw.cx();
    let ty = rw.ty(rw.result(original.op, 0));
    let size = |ty: Type| build::lane_count(cx, ty).unwrap_or(1) as u64 * u64::from(lane_width(cx, ty));
    if size(original.operands[0]) != size(original.result) {
        return Err("its types are not numbers of one size");
    }
    let from_width = lane_width(cx, original.operands[0]);
    let to_width = lane_width(cx, original.result);
    if from_width == to_width {
        return Ok(build::resize(rw, value, ty));
    }
    let lanes = build::lanes(rw, value);
    let repacked = repack_bits(rw, &lanes, from_width, ty.element(cx), to_width);
    Ok(if ty.shape(cx).is_some() { build::construct(rw, ty, &repacked) } else { repacked[0] })
}
