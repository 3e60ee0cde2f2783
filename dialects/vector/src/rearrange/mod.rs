//! The ops that move lanes about and compute nothing.

mod evaluate;
mod picks;
mod syntax;
mod verify;

pub use picks::{Pick, picks};
use spirula::analysis::Bits;
use spirula::num::Sign;
use spirula::{OpDef, Traits};

const CAST: &str = "(source: vector) -> (result: vector)";
const CAST_FORMAT: &str = "$source attr-dict `:` type($source) `to` type(results)";

/// The position, or the entry of a shuffle's mask, that gives poison.
pub const POISON_INDEX: i64 = -1;

spirula::ops! {
    pub(crate) fn rearranging_ops;
    /// The same bits, with the last dimension cut into lanes of another type.
    BITCAST = "vector.bitcast": signature(CAST).format(CAST_FORMAT).traits(Traits::PURE).verify(verify::bitcast).evaluate(evaluate::bitcast);
    /// Repeats a scalar or a vector to fill a larger vector.
    BROADCAST = "vector.broadcast": signature("(source: any) -> (vector: vector)").format(CAST_FORMAT)
        .rearranges().verify(verify::broadcast);
    /// The even and the odd lanes of each row.
    DEINTERLEAVE = "vector.deinterleave": signature("(source: ranked_vector) -> (res1: T, res2: T) where T: ranked_vector")
        .format("$source attr-dict `:` type($source) `->` type($res1)")
        .result_names(|_, _, index, name| name.push_str(["res1", "res2"][index.min(1)]))
        .rearranges().verify(verify::deinterleave);
    /// The lane or the smaller vector at a position. A position of -1 gives poison.
    EXTRACT = "vector.extract":
        signature("(source: vector, dynamic_position: index*) {static_position: i64_array} -> (result: any)")
        .format("$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
                 `:` type($result) `from` type($source)")
        .rearranges().verify(verify::extract);
    /// A box of a vector's lanes.
    EXTRACT_STRIDED_SLICE = "vector.extract_strided_slice":
        signature("(source: vector) {offsets: array, sizes: array, strides: array} -> (result: vector)")
        .format(CAST_FORMAT).rearranges().verify(verify::extract_slice);
    /// The vector with these lanes, in row-major order.
    FROM_ELEMENTS = "vector.from_elements": signature("(elements: element(T)*) -> (dest: T) where T: fixed_vector")
        .format("$elements attr-dict `:` type($dest)").rearranges()
        .verify(|view, op| verify::lane_count(view, op, view.result(op, 0), view.operands(op).len()));
    /// A vector with another lane or smaller vector at a position. A position of -1 gives poison.
    INSERT = "vector.insert":
        signature("(valueToStore: any, dest: T, dynamic_position: index*) {static_position: i64_array} -> (result: T)
                   where T: vector")
        .format("$valueToStore `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
                 `:` type($valueToStore) `into` type($dest)")
        .rearranges().verify(verify::insert);
    /// A vector with a box of its lanes replaced.
    INSERT_STRIDED_SLICE = "vector.insert_strided_slice":
        signature("(valueToStore: vector, dest: T) {offsets: array, strides: array} -> (result: T) where T: vector")
        .format("$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)")
        .rearranges().verify(verify::insert_slice);
    /// The lanes of two vectors in turn, along the last dimension.
    INTERLEAVE = "vector.interleave": signature("(lhs: T, rhs: T) -> (result: ranked_vector) where T: vector")
        .format("$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)").rearranges().verify(verify::interleave);
    /// A run of the lanes of a scalable vector.
    SCALABLE_EXTRACT = "vector.scalable.extract": signature("(source: scalable_row) {pos: i64} -> (result: row)")
        .format("$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)")
        .rearranges().verify(|view, op| verify::scalable_part(view, op, view.result(op, 0), "result"));
    /// A scalable vector with a run of its lanes replaced.
    SCALABLE_INSERT = "vector.scalable.insert":
        signature("(valueToStore: row, dest: T) {pos: i64} -> (result: T) where T: scalable_row")
        .format("$valueToStore `,` $dest `[` $pos `]` attr-dict `:` type($valueToStore) `into` type($dest)")
        .rearranges().verify(|view, op| verify::scalable_part(view, op, view.operand(op, 0), "source"));
    /// The same lanes in another shape.
    SHAPE_CAST = "vector.shape_cast": signature(CAST).format(CAST_FORMAT).rearranges().verify(verify::shape_cast);
    /// Picks along the first dimension of two vectors, as if they were joined. An index of -1 gives poison.
    SHUFFLE = "vector.shuffle": signature("(v1: fixed_vector, v2: fixed_vector) {mask: i64_array} -> (vector: vector)")
        .syntax(syntax::parse_shuffle, syntax::print_shuffle).rearranges().verify(verify::shuffle);
    /// The lanes of a vector, in row-major order.
    TO_ELEMENTS = "vector.to_elements": signature("(source: T) -> (elements: element(T)*) where T: vector")
        .syntax(syntax::parse_to_elements, syntax::print_to_elements).rearranges()
        .verify(|view, op| verify::lane_count(view, op, view.operand(op, 0), view.results(op).len()));
    /// Dimension `i` of the result is dimension `permutation[i]` of the vector.
    TRANSPOSE = "vector.transpose": signature("(vector: vector) {permutation: i64_array} -> (result: vector)")
        .format("$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)")
        .rearranges().verify(verify::transpose);
}

/// What the declarations above have in common.
trait Rearranges: Into<OpDef> {
    fn rearranges(self) -> OpDef {
        let def = self.into().traits(Traits::PURE);
        let kind = def.kind();
        // What holds for every lane of a lone operand holds for the result, as after a cast to the same width.
        let has_one_source = matches!(kind, BROADCAST | EXTRACT | EXTRACT_STRIDED_SLICE | SHAPE_CAST | TRANSPOSE);
        let def = if has_one_source { def.with(Bits::Resize(Sign::Signed)) } else { def };
        def.evaluate(move |inputs| evaluate::rearranged(kind, inputs))
    }
}

impl Rearranges for OpDef {}
