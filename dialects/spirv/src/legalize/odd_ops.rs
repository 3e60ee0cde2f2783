//! Makes the ops of a function compute on widened integers what they computed on the narrow ones.
//! Invariant: a widened value is the narrow one extended with zeros.

use smallvec::SmallVec;
use spirula::{Context, NewOp, OpId, OpKind, Point, Result, Rewriter, Type, Value};

use super::convert::splat;
use super::odd_types::{Widths, odd_width};
use crate::grammar::{self, Class};
use crate::ops::*;
use crate::{Decoration, PointerType, types};

/// An op, with the types that it had.
struct Narrow {
    op: OpId,
    operands: SmallVec<[Type; 4]>,
    result: Type,
}

pub(super) fn widen(rw: &mut Rewriter, widths: &Widths) -> Result<()> {
    let cx = rw.cx();
    let narrow = |op| Narrow {
        op,
        operands: rw.operands(op).iter().map(|&value| rw.ty(value)).collect(),
        result: rw.results(op).next().map_or(Type::NONE, |value| rw.ty(value)),
    };
    let ops: Vec<Narrow> = rw.walk().map(narrow).collect();
    let parameters =
        rw.entry(rw.root()).map(|entry| (entry, Vec::from_iter(rw.args(entry).iter().map(|&arg| (arg, rw.ty(arg))))));
    retype(rw, widths);
    if let Some((entry, parameters)) = parameters {
        parameters.into_iter().for_each(|(parameter, ty)| clear_high_bits(rw.at(Point::Start(entry)), parameter, ty));
    }
    for narrow in ops {
        let is_odd = |&ty: &Type| odd_width(cx, ty).is_some();
        let repair = match rw.kind(narrow.op) {
            BITCAST | CONVERT_U_TO_PTR if is_longer_in_memory(cx, narrow.result, widths) => {
                Err("the widened integer takes more memory")
            }
            _ if is_odd(&narrow.result) || narrow.operands.iter().any(is_odd) => repair(rw.before(narrow.op), &narrow),
            _ => Ok(()),
        };
        repair.map_err(|why| rw.error(narrow.op, format_args!("cannot be repaired: {why}")))?;
    }
    Ok(())
}

fn retype(rw: &mut Rewriter, widths: &Widths) {
    let ops: Vec<OpId> = rw.walk().collect();
    let regions = ops.iter().flat_map(|&op| rw.regions(op)).copied().chain([rw.root()]);
    let args = regions.flat_map(|region| rw.blocks(region)).flat_map(|block| rw.args(block)).copied();
    for value in Vec::from_iter(args.chain(ops.iter().flat_map(|&op| rw.results(op)))) {
        let ty = widths.ty(rw.ty(value));
        rw.set_type(value, ty);
    }
    for op in ops {
        let attrs = widths.attr(rw.attrs(op));
        rw.set_attrs(op, attrs);
    }
}

/// Whether a pointer is to an odd integer whose store would touch more bytes once it is widened.
fn is_longer_in_memory(cx: &Context, pointer: Type, widths: &Widths) -> bool {
    PointerType::of(cx, pointer).map(PointerType::pointee).is_some_and(|pointee| {
        let bytes = |ty: Type| ty.element(cx).int_width(cx).map(|width| width.div_ceil(8));
        odd_width(cx, pointee).is_some() && (pointee.shape(cx).is_some() || bytes(pointee) != bytes(widths.ty(pointee)))
    })
}

/// Which operands an op reads as signed, if it does the same on wider integers as on narrow ones, high bits aside.
#[rustfmt::skip]
fn signed_operands(kind: OpKind) -> Option<std::ops::Range<usize>> {
    Some(match kind {
        S_DIV | S_REM | S_MOD | S_LESS_THAN | S_LESS_THAN_EQUAL | S_GREATER_THAN | S_GREATER_THAN_EQUAL | S_CONVERT
        | CONVERT_S_TO_F | GL_S_ABS | GL_S_SIGN | GL_S_MIN | GL_S_MAX | GL_S_CLAMP | CL_S_ABS | CL_S_MIN | CL_S_MAX
        | CL_S_CLAMP | CL_S_ABS_DIFF | CL_S_HADD | CL_S_RHADD | ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN | PTR_ACCESS_CHAIN
        | IN_BOUNDS_PTR_ACCESS_CHAIN => 0..usize::MAX,
        SHIFT_RIGHT_ARITHMETIC => 0..1,
        I_ADD | I_SUB | I_MUL | S_NEGATE | NOT | SHIFT_LEFT_LOGICAL | U_CONVERT | CONVERT_U_TO_F | CONVERT_F_TO_U
        | CONVERT_F_TO_S | CONVERT_PTR_TO_U | CONVERT_U_TO_PTR | I_EQUAL | I_NOT_EQUAL | U_LESS_THAN | U_LESS_THAN_EQUAL
        | U_GREATER_THAN | U_GREATER_THAN_EQUAL | BIT_COUNT | BIT_FIELD_INSERT | BIT_FIELD_S_EXTRACT | BIT_FIELD_U_EXTRACT
        | GL_FIND_I_LSB | CL_U_ABS | CL_U_ABS_DIFF | CL_U_HADD | CL_U_RHADD | CL_POPCOUNT | LOAD | STORE | VARIABLE
        | UNDEF | REFERENCE_OF | BIT_REVERSE | CL_CLZ | CL_CTZ | BITCAST => 0..0,
        _ if keeps_high_bits_clear(kind) => 0..0,
        _ => return grammar::instruction(kind).filter(|row| row.class == Class::Composite || row.class == Class::ControlFlow).map(|_| 0..0),
    })
}

#[rustfmt::skip]
fn keeps_high_bits_clear(kind: OpKind) -> bool {
    matches!(kind,
        CONSTANT | U_DIV | U_MOD | BITWISE_AND | BITWISE_OR | BITWISE_XOR | SHIFT_RIGHT_LOGICAL | SELECT | COPY_OBJECT
        | GL_U_MIN | GL_U_MAX | GL_U_CLAMP | CL_U_MIN | CL_U_MAX | CL_U_CLAMP | FUNCTION_CALL | SELECTION | LOOP | MERGE
        | MLIR_DECORATE | EXPECT_KHR | EXT_CONSTANT_COMPOSITE_REPLICATE)
}

fn repair(rw: &mut Rewriter, narrow: &Narrow) -> Result<(), &'static str> {
    let (cx, op, kind) = (rw.cx(), narrow.op, rw.kind(narrow.op));
    let signed = signed_operands(kind).filter(|_| !Decoration::SaturatedConversion.is_in(cx, rw.attrs(op)));
    let signed = signed.ok_or("what it computes depends on the width of its integers, which SPIR-V lacks")?;
    for (index, &ty) in narrow.operands.iter().enumerate().filter(|(index, _)| signed.contains(index)) {
        let extended = extend_sign(rw, rw.operand(op, index), ty);
        rw.set_operand(op, index, extended);
    }
    rw.set_attr(op, Decoration::NoSignedWrap.key(), None);
    rw.set_attr(op, Decoration::NoUnsignedWrap.key(), None);
    let Some(mut result) = rw.results(op).next() else { return Ok(()) };
    let (wide, first) = (rw.ty(result), rw.operands(op).first().copied().unwrap_or(result));
    let (width, wide_width) = (bits(cx, narrow.result), bits(cx, wide));
    let replacement = match kind {
        U_CONVERT | S_CONVERT if bits(cx, rw.ty(first)) == wide_width => Some(resize(rw, first, wide)),
        BITCAST => Some(repack(rw, first, narrow)?),
        BIT_REVERSE => Some(rw.emit(kind, &[first], wide))
            .map(|bits| with(rw, SHIFT_RIGHT_LOGICAL, bits, (wide_width - width).into())),
        CL_CLZ => Some(rw.emit(kind, &[first], wide)).map(|count| with(rw, I_SUB, count, (wide_width - width).into())),
        CL_CTZ => Some(with(rw, BITWISE_OR, first, 1 << width)).map(|marked| rw.emit(kind, &[marked], wide)),
        _ => None,
    };
    match replacement {
        Some(replacement) => {
            result = if odd_width(cx, narrow.result).is_some() {
                with(rw, BITWISE_AND, replacement, low_bits(width))
            } else {
                replacement
            };
            rw.replace(op, &[result]);
        }
        None if keeps_high_bits_clear(kind) => {}
        None => clear_high_bits(rw.at(Point::After(op)), result, narrow.result),
    }
    Ok(())
}

fn bits(cx: &Context, ty: Type) -> u32 {
    ty.element(cx).bit_width(cx).unwrap_or(0)
}

fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

/// `kind` of a value and a constant of its type.
fn with(rw: &mut Rewriter, kind: OpKind, value: Value, number: u64) -> Value {
    let ty = rw.ty(value);
    let number = splat(rw, ty, number);
    rw.emit(kind, &[value, number], ty)
}

/// Gives the users of a value, whose type was `narrow`, only the bits that it had.
fn clear_high_bits(rw: &mut Rewriter, value: Value, narrow: Type) {
    if let Some(width) = odd_width(rw.cx(), narrow) {
        let uses: Vec<_> = rw.uses(value).collect();
        let cleared = with(rw, BITWISE_AND, value, low_bits(width));
        uses.into_iter().for_each(|at| rw.set_use(at, cleared));
    }
}

fn extend_sign(rw: &mut Rewriter, value: Value, narrow: Type) -> Value {
    let Some(width) = odd_width(rw.cx(), narrow) else { return value };
    let spare = u64::from(bits(rw.cx(), rw.ty(value)) - width);
    let raised = with(rw, SHIFT_LEFT_LOGICAL, value, spare);
    with(rw, SHIFT_RIGHT_ARITHMETIC, raised, spare)
}

/// The low bits of a number, extended with zeros, as a number of type `to`.
fn resize(rw: &mut Rewriter, mut value: Value, to: Type) -> Value {
    let cx = rw.cx();
    let unsigned = |ty: Type| ty.with_element(cx, cx.int_type(bits(cx, ty)));
    let from = rw.ty(value);
    let steps: &[_] = match bits(cx, from) == bits(cx, to) {
        true => &[(BITCAST, to)],
        false => &[(BITCAST, unsigned(from)), (U_CONVERT, unsigned(to)), (BITCAST, to)],
    };
    for &(kind, ty) in steps {
        if rw.ty(value) != ty {
            value = rw.emit(kind, &[value], ty);
        }
    }
    value
}

/// A bitcast: the lanes of `value` are joined in one integer, which is cut into those of the result.
fn repack(rw: &mut Rewriter, value: Value, narrow: &Narrow) -> Result<Value, &'static str> {
    let (cx, from, to) = (rw.cx(), rw.ty(value), rw.ty(rw.result(narrow.op, 0)));
    let [count, result_count] = [from, to].map(|ty| types::element_count(cx, ty).unwrap_or(1) as u32);
    let [width, result_width] = [narrow.operands[0], narrow.result].map(|ty| bits(cx, ty));
    let total = u64::from(count) * u64::from(width);
    if total != u64::from(result_count) * u64::from(result_width)
        || [from, to].iter().any(|ty| ty.element(cx) == Type::I1)
    {
        return Err("its types are not numbers of one size");
    } else if count == result_count {
        return Ok(resize(rw, value, to));
    } else if total > 64 {
        return Err("it moves more than 64 bits between lanes");
    }
    let whole = if total > 32 { Type::I64 } else { Type::I32 };
    let lane = |rw: &mut Rewriter, index: u32| {
        let extract =
            NewOp::new(COMPOSITE_EXTRACT).operands(&[value]).attr("indices", crate::attrs::words(cx, &[index]));
        let lane = if from.shape(cx).is_some() { rw.value(extract.result(from.element(cx))) } else { value };
        resize(rw, lane, whole)
    };
    let joined = (1..count).fold(lane(rw, 0), |joined, index| {
        let next = lane(rw, index);
        let raised = with(rw, SHIFT_LEFT_LOGICAL, next, (index * width).into());
        rw.emit(BITWISE_OR, &[joined, raised], whole)
    });
    let cut = |index: u32| {
        let lowered =
            if index == 0 { joined } else { with(rw, SHIFT_RIGHT_LOGICAL, joined, (index * result_width).into()) };
        resize(rw, lowered, to.element(cx))
    };
    let lanes: Vec<Value> = (0..result_count).map(cut).collect();
    Ok(if to.shape(cx).is_some() { rw.emit(COMPOSITE_CONSTRUCT, &lanes, to) } else { lanes[0] })
}
