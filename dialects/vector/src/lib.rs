//! MLIR's `vector` dialect: building, rearranging, reducing, masking, loading and storing vectors.
//!
//! Which lanes an op means is stated once, for the interpreter and for the passes: [`picks`] for the ops that move lanes,
//! [`Reduction`] for those that combine them, and [`Access`] for those on memory. A context with this dialect needs
//! `arith` too.

pub mod build;
mod indices;
mod mask;
mod memory;
mod print;
mod rearrange;
mod reduce;
mod shape;

pub use indices::*;
pub use mask::*;
pub use memory::*;
pub use print::*;
pub use rearrange::*;
pub use reduce::*;
pub use shape::{Dimension, Shape, lane_at, positions, vector_type};
use spirula::eval::{Datum, Inputs};
use spirula::{Attr, Body, Context, Dialect, OpId, Type, TypeKind};

type Constraint = (&'static str, &'static str, fn(&Context, Shape) -> bool);

/// The sets of vector types that signatures name.
const CONSTRAINTS: [Constraint; 9] = [
    ("fixed_vector", "fixed-length vector", |_, shape| shape.is_fixed()),
    ("ranked_vector", "vector of non-zero rank", |_, shape| shape.rank() > 0),
    ("row", "vector of rank 1", |_, shape| shape.rank() == 1),
    ("scalable_row", "scalable vector of rank 1", |_, shape| shape.scalable == [true]),
    ("float_vector", "vector of floating-point values", |cx, shape| shape.element.float_kind(cx).is_some()),
    ("index_vector", "vector of index values of rank 1", |_, shape| shape.rank() == 1 && shape.element == Type::INDEX),
    ("bool_vector", "vector of 1-bit signless integer values", |_, shape| shape.element == Type::I1),
    ("mask", "vector of 1-bit signless integer values", |_, shape| shape.rank() > 0 && shape.element == Type::I1),
    ("offset_vector", "vector of integer or index values", |cx, shape| {
        shape.rank() > 0 && matches!(shape.element.kind(cx), TypeKind::Int(..) | TypeKind::Index)
    }),
];

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    let ops = [rearranging_ops(), reducing_ops(), mask_ops(), memory_ops(), index_ops(), print_ops()];
    let dialect = Dialect::new("vector")
        .lazy()
        .ops(ops.into_iter().flatten().map(|def| def.lazily(|def| def.with(spirula::eval::SpreadsPoison))))
        .attrs(reduce::attrs().into_iter().chain([punctuation()]))
        .extend(spirula_arith::MULI, |product| product.result_names(name_scaled))
        .constants(spirula_arith::constant_op)
        .fold_if(|view, op| {
            // These say more, in less room, than the list of their lanes.
            let is_pattern = matches!(view.kind(op), CONSTANT_MASK | CREATE_MASK | STEP);
            !is_pattern && masking_op(&view, op).is_none()
        });
    CONSTRAINTS.into_iter().fold(dialect, |dialect, (name, description, holds)| {
        dialect
            .type_constraint(name, description, move |cx, ty| Shape::of(cx, ty).is_some_and(|shape| holds(cx, shape)))
    })
}

/// The numbers in an `array<i64>`, or in an array of `i64` attributes.
pub fn integers(cx: &Context, attr: Attr) -> Option<Vec<i64>> {
    match attr.as_array(cx) {
        Some(items) => items.iter().map(|item| item.as_int(cx).filter(|_| item.ty(cx) == Some(Type::I64))).collect(),
        None => Some(attr.as_int_array(cx)?.collect()),
    }
}

/// Shows an op of a body to code that is written for the `evaluate` hook.
fn with_inputs<T>(body: &Body, op: OpId, operands: &[Datum], read: impl FnOnce(Inputs) -> T) -> T {
    let (operand_types, result_types) = (body.types_of(body.operands(op)), body.types_of(body.results(op)));
    read(Inputs::new(body.cx(), body.kind(op), body.attrs(op), &operand_types, &result_types, operands))
}
