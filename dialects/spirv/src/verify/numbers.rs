//! The checks on arithmetic, matrices and conversions that relate several types at once.

use spirula::{Context, Result, Type};

use super::shape::{Class, Lanes};
use super::{RESULT, Shape, Slot, Typing};
use crate::ops::constraints::{INTS, points_to, same_shape};
use crate::{CooperativeMatrixType, CooperativeMatrixUse, MatrixType, StructType, ops, types};

/// The result is a struct of the operand's type and of a second member that passes `is_second`.
fn pair(op: &Typing<'_>, second: &str, is_second: impl Fn(Type) -> bool) -> Result<()> {
    let member = |index| StructType::of(op.cx, op.result)?.member(index).map(|member| member.ty);
    if member(0) == Some(op.ty(0)) && member(1).is_some_and(is_second) && member(2).is_none() {
        return Ok(());
    }
    Err(op.must_be(RESULT, format!("a struct of '{}' and one more member {second}", op.cx.display(op.ty(0)))))
}

pub(super) fn pair_of_operand(op: &Typing<'_>) -> Result<()> {
    pair(op, "of that type", |ty| ty == op.ty(0))
}

/// Whether `ty` holds an integer for each component of the first operand.
fn is_exponent(op: &Typing<'_>, ty: Type) -> bool {
    (INTS.check)(op.cx, ty) && same_shape(op.cx, ty, op.ty(0))
}

pub(super) fn fraction_and_exponent(op: &Typing<'_>) -> Result<()> {
    pair(op, "of as many integers", |ty| is_exponent(op, ty))
}

pub(super) fn exponent_pointer(op: &Typing<'_>) -> Result<()> {
    if points_to(op.cx, op.ty(1), |ty| is_exponent(op, ty)) {
        return Ok(());
    }
    Err(op.must_be(1, "a pointer to as many integers as the result has components"))
}

pub(super) fn unsigned(op: &Typing<'_>, slots: &[Slot]) -> Result<()> {
    match slots.iter().find(|&&slot| op.shape(slot).is_some_and(|shape| shape.class == Class::Signed)) {
        Some(&slot) => Err(op.must_be(slot, "of unsigned integers")),
        None => Ok(()),
    }
}

pub(super) fn unsigned_division(op: &Typing<'_>) -> Result<()> {
    unsigned(op, &[RESULT])?;
    op.expect_type(0, op.result)?;
    op.expect_type(1, op.result)
}

pub(super) fn cross(op: &Typing<'_>) -> Result<()> {
    let has_three = op.shape(RESULT).is_some_and(|shape| shape.has_lanes(3));
    if has_three { Ok(()) } else { Err(op.must_be(RESULT, "a vector of 3 floats")) }
}

/// The result is a component of the operand. SPV_KHR_bfloat16 lets a dot product accumulate in another format.
pub(super) fn dot(op: &Typing<'_>) -> Result<()> {
    let element = op.shape(0).map_or(op.result, |shape| shape.element);
    if element == Type::BF16 { Ok(()) } else { op.expect_type(RESULT, element) }
}

pub(super) fn integer_dot(op: &Typing<'_>) -> Result<()> {
    let (Some(factor), Some(result)) = (op.shape(0), op.shape(RESULT)) else { return Ok(()) };
    let is_packed = factor.lanes == Lanes::Scalar;
    op.require(!is_packed || factor.width == 32, "takes vectors, or 32-bit integers that pack them")?;
    op.require(!is_packed || op.attr("format").is_some(), "needs a packed vector format for scalar operands")?;
    op.require(result.width >= if is_packed { 8 } else { factor.width }, "result is narrower than a component")
}

pub(super) fn matrix_times_scalar(op: &Typing<'_>) -> Result<()> {
    let element = match (MatrixType::of(op.cx, op.result), op.shape(RESULT)) {
        (Some(matrix), _) => matrix.column().element(op.cx),
        (_, Some(shape)) if shape.lanes == Lanes::Matrix => shape.element,
        _ => return Err(op.must_be(RESULT, "a matrix")),
    };
    op.expect_type(1, element)
}

/// The rows, columns and component type of a matrix, or of a vector that stands as one row or as one column.
fn dimensions(op: &Typing<'_>, slot: Slot, is_row: bool) -> Option<(u32, u32, Type)> {
    if let Some(matrix) = MatrixType::of(op.cx, op.ty(slot)) {
        return Some((matrix.rows(), matrix.columns(), matrix.column().element(op.cx)));
    }
    let shape = op.shape(slot)?;
    Some(if is_row { (1, shape.count()?, shape.element) } else { (shape.count()?, 1, shape.element) })
}

pub(super) fn product(op: &Typing<'_>) -> Result<()> {
    let kind = op.view.kind(op.op);
    let starts_with_row = kind == ops::VECTOR_TIMES_MATRIX;
    let (Some(left), Some(right), Some(result)) = (
        dimensions(op, 0, starts_with_row),
        dimensions(op, 1, kind == ops::OUTER_PRODUCT),
        dimensions(op, RESULT, starts_with_row),
    ) else {
        return Ok(());
    };
    op.require(left.2 == right.2 && left.2 == result.2, "operands and result must have one component type")?;
    if left.1 == right.0 && (left.0, right.1) == (result.0, result.1) {
        return Ok(());
    }
    let [left, right, result] = [left, right, result].map(|(rows, columns, _)| format!("{rows}x{columns}"));
    Err(op.error(format!("cannot multiply {left} by {right} to give {result} (rows x columns)")))
}

pub(super) fn transpose(op: &Typing<'_>) -> Result<()> {
    let flipped = dimensions(op, 0, false).map(|(rows, columns, element)| (columns, rows, element));
    op.require(flipped == dimensions(op, RESULT, false), "result must be the operand with rows and columns exchanged")
}

/// The operand is a square matrix, and the result is made of its components.
pub(super) fn square(op: &Typing<'_>) -> Result<()> {
    let Some((rows, columns, element)) = dimensions(op, 0, false) else { return Ok(()) };
    op.require(rows == columns, "needs a square matrix")?;
    if op.result == op.ty(0) { Ok(()) } else { op.expect_type(RESULT, element) }
}

pub(super) fn cooperative_product(op: &Typing<'_>) -> Result<()> {
    use CooperativeMatrixUse as Use;
    let [Some(a), Some(b), Some(c), Some(result)] =
        [0, 1, 2, RESULT].map(|s| CooperativeMatrixType::of(op.cx, op.ty(s)))
    else {
        return Ok(());
    };
    let uses = [(a, Use::MatrixAKHR), (b, Use::MatrixBKHR), (c, Use::MatrixAccumulatorKHR)];
    let uses_agree = uses.iter().all(|(matrix, wanted)| matrix.usage().is_none_or(|usage| usage == *wanted));
    op.require(uses_agree, "operands must have the uses MatrixA, MatrixB and MatrixAcc")?;
    let sizes = [
        (a.columns(), b.rows()),
        (a.rows(), c.rows()),
        (b.columns(), c.columns()),
        (c.rows(), result.rows()),
        (c.columns(), result.columns()),
    ];
    op.require(sizes.iter().all(|&(x, y)| x.zip(y).is_none_or(|(x, y)| x == y)), "matrices must be MxK, KxN and MxN")
}

pub(super) fn select(op: &Typing<'_>) -> Result<()> {
    if op.ty(0) == Type::I1 || same_shape(op.cx, op.ty(0), op.result) {
        return Ok(());
    }
    Err(op.must_be(0, format!("one bool, or one for each component of the result, '{}'", op.cx.display(op.result))))
}

pub(super) fn changes_width(op: &Typing<'_>) -> Result<()> {
    let (Some(from), Some(to)) = (op.shape(0), op.shape(RESULT)) else { return Ok(()) };
    let changes_format = from.element != to.element && from.element.float_kind(op.cx).is_some();
    op.require(from.width != to.width || changes_format, "operand and result must have different widths")
}

/// How many bits a scalar or vector of numbers has.
pub(crate) fn bit_size(cx: &Context, ty: Type) -> Option<u64> {
    let shape = Shape::of(cx, ty).filter(|shape| shape.element != Type::I1)?;
    Some(u64::from(shape.count()?) * u64::from(shape.width))
}

pub(super) fn bitcast(op: &Typing<'_>) -> Result<()> {
    let sizes = (bit_size(op.cx, op.ty(0)), bit_size(op.cx, op.result));
    if sizes.0.is_some() && sizes.0 == sizes.1 {
        return Ok(());
    }
    let is_pointer = |slot| types::storage_class(op.cx, op.ty(slot)).is_some();
    let is_bits = |slot| {
        if is_pointer(0) || is_pointer(RESULT) {
            (INTS.check)(op.cx, op.ty(slot))
        } else {
            op.shape(slot).is_some_and(Shape::is_number)
        }
    };
    if let Some(slot) = [RESULT, 0].into_iter().find(|&slot| !is_pointer(slot) && !is_bits(slot)) {
        return Err(op.must_be(slot, "a pointer, or a scalar or vector of numbers (integers, opposite a pointer)"));
    }
    match sizes {
        (Some(from), Some(to)) if from != to => Err(op.error(format!("cannot cast {from} bits to {to} bits"))),
        _ => Ok(()),
    }
}
