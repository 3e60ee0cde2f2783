//! MLIR's `vector` dialect: building, taking apart, reducing, loading and storing vectors.
//!
//! Its other ops pass through as unregistered ones. A context with this dialect needs `arith` too.

mod memory;
mod shape;
mod syntax;
mod transfer;
mod verify;

use spirula::text::Enum;
use spirula::{Dialect, ParametricDef, Traits, Type, TypeKind};

use crate::shape::Shape;

/// The keywords of `#vector.kind<...>`, which says how [`REDUCTION`] combines.
pub(crate) static COMBINING_KINDS: Enum = Enum::new(&[
    ("add", 0),
    ("mul", 1),
    ("minui", 2),
    ("minsi", 3),
    ("minnumf", 4),
    ("maxui", 5),
    ("maxsi", 6),
    ("maxnumf", 7),
    ("and", 8),
    ("or", 9),
    ("xor", 10),
    ("minimumf", 11),
    ("maximumf", 12),
]);

const CAST: &str = "(source: vector) -> (result: vector)";
const CAST_FORMAT: &str = "$source attr-dict `:` type($source) `to` type(results)";

spirula::ops! {
    fn definitions;
    /// The same bits, with the last dimension cut into lanes of another type.
    BITCAST = "vector.bitcast": signature(CAST).format(CAST_FORMAT).traits(Traits::PURE).verify(verify::bitcast);
    /// Repeats a scalar or a vector to fill a larger vector.
    BROADCAST = "vector.broadcast": signature("(source: any) -> (vector: vector)").format(CAST_FORMAT)
        .traits(Traits::PURE).verify(verify::broadcast);
    /// The lane or the smaller vector at a position. A position of -1 gives poison.
    EXTRACT = "vector.extract":
        signature("(source: vector, dynamic_position: index*) {static_position: i64_array} -> (result: any)")
        .format("$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
                 `:` type($result) `from` type($source)")
        .traits(Traits::PURE).verify(verify::extract);
    /// A box of a vector's lanes.
    EXTRACT_STRIDED_SLICE = "vector.extract_strided_slice":
        signature("(source: vector) {offsets: array, sizes: array, strides: array} -> (result: vector)")
        .format(CAST_FORMAT).traits(Traits::PURE).verify(verify::extract_slice);
    /// `lhs * rhs + acc` in each lane, rounded once.
    FMA = "vector.fma": signature("(lhs: T, rhs: T, acc: T) -> (result: T) where T: float_vector")
        .format("$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)").traits(Traits::PURE | Traits::ELEMENTWISE);
    /// The vector with these lanes, in row-major order.
    FROM_ELEMENTS = "vector.from_elements": signature("(elements: element(T)*) -> (dest: T) where T: fixed_vector")
        .format("$elements attr-dict `:` type($dest)").traits(Traits::PURE)
        .verify(|view, op| verify::lane_count(view, op, view.result(op, 0), view.operands(op).len()));
    /// A vector with another lane or smaller vector at a position. A position of -1 gives poison.
    INSERT = "vector.insert":
        signature("(valueToStore: any, dest: T, dynamic_position: index*) {static_position: i64_array} -> (result: T)
                   where T: vector")
        .format("$valueToStore `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
                 `:` type($valueToStore) `into` type($dest)")
        .traits(Traits::PURE).verify(verify::insert);
    /// A vector with a box of its lanes replaced.
    INSERT_STRIDED_SLICE = "vector.insert_strided_slice":
        signature("(valueToStore: vector, dest: T) {offsets: array, strides: array} -> (result: T) where T: vector")
        .format("$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)")
        .traits(Traits::PURE).verify(verify::insert_slice);
    /// Reads neighbouring elements of a buffer.
    LOAD = "vector.load":
        signature(r#"(base: ranked_memref, indices: index*) {nontemporal: bool = "false"?, alignment: alignment?}
                     -> (result: vector)"#)
        .format("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)").reads("base")
        .verify(|view, op| memory::verify(view, op, view.operand(op, 0), view.result(op, 0)));
    /// Combines all the lanes of a vector, and `acc` if it is given.
    REDUCTION = "vector.reduction":
        signature(r##"(vector: T, acc: element(T)?) {kind: #vector.kind, fastmath: #arith.fastmath = "#arith.fastmath<none>"}
                      -> (dest: element(T)) where T: vector"##)
        .format("$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)")
        .traits(Traits::PURE).verify(verify::reduction);
    /// The same lanes in another shape.
    SHAPE_CAST = "vector.shape_cast": signature(CAST).format(CAST_FORMAT).traits(Traits::PURE).verify(verify::shape_cast);
    /// Picks along the first dimension of two vectors, as if they were joined. An index of -1 gives poison.
    SHUFFLE = "vector.shuffle": signature("(v1: fixed_vector, v2: fixed_vector) {mask: i64_array} -> (vector: vector)")
        .syntax(syntax::parse_shuffle, syntax::print_shuffle).traits(Traits::PURE).verify(verify::shuffle);
    /// The vector 0, 1, 2, ...
    STEP = "vector.step": signature("-> (result: index_vector)").format("attr-dict `:` type($result)").traits(Traits::PURE);
    /// Writes neighbouring elements of a buffer.
    STORE = "vector.store":
        signature(r#"(valueToStore: vector, base: ranked_memref, indices: index*)
                     {nontemporal: bool = "false"?, alignment: alignment?}"#)
        .format("$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)")
        .writes("base").verify(|view, op| memory::verify(view, op, view.operand(op, 1), view.operand(op, 0)));
    /// The lanes of a vector, in row-major order.
    TO_ELEMENTS = "vector.to_elements": signature("(source: T) -> (elements: element(T)*) where T: vector")
        .syntax(syntax::parse_to_elements, syntax::print_to_elements).traits(Traits::PURE)
        .verify(|view, op| verify::lane_count(view, op, view.operand(op, 0), view.results(op).len()));
    /// Reads a box of a buffer or tensor, permuted, masked, and padded where it lies outside.
    TRANSFER_READ = "vector.transfer_read":
        signature("(base: memref | tensor, indices: index*, padding: any, mask: vector?)
                   {permutation_map: affine_map, in_bounds: array} -> (vector: vector)")
        .syntax(transfer::parse, transfer::print).reads("base").effects(transfer::effects).verify(transfer::verify);
    /// Writes a box of a buffer, or gives a tensor with that box replaced.
    TRANSFER_WRITE = "vector.transfer_write":
        signature("(valueToStore: vector, base: T, indices: index*, mask: vector?)
                   {permutation_map: affine_map, in_bounds: array} -> (result: T?) where T: memref | tensor")
        .syntax(transfer::parse, transfer::print).writes("base").effects(transfer::effects).verify(transfer::verify);
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("vector")
        .lazy()
        .partial()
        .ops(definitions())
        .attrs([ParametricDef::new("vector.kind").template("<$enum>").cases(&COMBINING_KINDS)])
        .type_constraint("fixed_vector", "fixed-length vector", |cx, ty| Shape::of(cx, ty).is_some_and(Shape::is_fixed))
        .type_constraint("float_vector", "vector of floating-point values", |cx, ty| {
            Shape::of(cx, ty).is_some_and(|shape| shape.element.float_kind(cx).is_some())
        })
        .type_constraint(
            "index_vector",
            "vector of index values of rank 1",
            |cx, ty| matches!(ty.kind(cx), TypeKind::Vector { shape, element: Type::INDEX, .. } if shape.len() == 1),
        )
}
