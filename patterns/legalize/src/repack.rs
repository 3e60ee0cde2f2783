//! Moves bits between lanes of different widths, as a bitcast of vectors does. Lane 0 holds the lowest bits.

use spirula::{Rewriter, Type, Value};
use spirula_spirv::build::{self, binary, binary_with, bitcast, int, resize};
use spirula_spirv::ops;

/// The bits of `lanes`, which are scalars of one type, as scalars of type `to`.
///
/// A boolean counts as one bit. If the bits do not fill the last lane, it is extended with zeros.
///
/// ```
/// use spirula::{Context, Module, Type};
/// use spirula_spirv::build;
///
/// let cx = Context::new([spirula_spirv::dialect()]);
/// Module::new(&cx).edit(|rw| {
///     let word = build::int(rw, Type::I32, 0x0403_0201);
///     let bytes = spirula_legalize::repack(rw, &[word], Type::I8);
///     assert_eq!(rw.types_of(bytes), [Type::I8; 4]);
/// });
/// ```
///
/// # Panics
/// If a type is no number or boolean.
pub fn repack(rw: &mut Rewriter, lanes: &[Value], to: Type) -> Vec<Value> {
    let Some(&first) = lanes.first() else { return Vec::new() };
    let from_width = width_of(rw, rw.ty(first));
    let to_width = width_of(rw, to);
    repack_bits(rw, lanes, from_width, to, to_width)
}

/// As [`repack`], for numbers that are kept in the low bits of a wider type.
///
/// Each of `lanes` holds `from_width` bits, and must be zero above them. Each result holds `to_width` bits, and may
/// have anything above them.
pub fn repack_bits(rw: &mut Rewriter, lanes: &[Value], from_width: u32, to: Type, to_width: u32) -> Vec<Value> {
    let Some(&first) = lanes.first() else { return Vec::new() };
    if from_width == to_width {
        return lanes.iter().map(|&lane| resize(rw, lane, to)).collect();
    }
    // Going through a vector of two words lets an `f64` be split or joined without 64-bit integers.
    let are_types_full = width_of(rw, rw.ty(first)) == from_width && width_of(rw, to) == to_width;
    match (from_width, to_width) {
        (32, 64) if are_types_full && lanes.len().is_multiple_of(2) => join_words(rw, lanes, to),
        (64, 32) if are_types_full => split_into_words(rw, lanes, to),
        _ => shift_into_place(rw, lanes, from_width.into(), to, to_width.into()),
    }
}

fn width_of(rw: &Rewriter, ty: Type) -> u32 {
    ty.bit_width(rw.cx()).expect("only numbers and booleans are repacked")
}

fn join_words(rw: &mut Rewriter, words: &[Value], to: Type) -> Vec<Value> {
    let join = |pair: &[Value]| {
        let pair = build::from_lanes(rw, pair);
        bitcast(rw, pair, to)
    };
    words.chunks(2).map(join).collect()
}

fn split_into_words(rw: &mut Rewriter, lanes: &[Value], word: Type) -> Vec<Value> {
    let pair_type = build::vector_of(rw.cx(), 2, word);
    let split = |&lane: &Value| {
        let pair = bitcast(rw, lane, pair_type);
        build::lanes(rw, pair)
    };
    lanes.iter().flat_map(split).collect()
}

/// Builds each result from the lanes that overlap it: each is shifted to its place, and they are or-ed together.
fn shift_into_place(rw: &mut Rewriter, lanes: &[Value], from_width: i64, to: Type, to_width: i64) -> Vec<Value> {
    let cx = rw.cx();
    let source_type = cx.int_type(width_of(rw, rw.ty(lanes[0])));
    let result_type = cx.int_type(width_of(rw, to));
    let sources: Vec<Value> = lanes.iter().map(|&lane| bitcast(rw, lane, source_type)).collect();
    let total = sources.len() as i64 * from_width;

    let mut results = Vec::new();
    for start in (0..total).step_by(to_width as usize) {
        let last_bit = (start + to_width).min(total) - 1;
        let mut bits = None;
        for index in start / from_width..=last_bit / from_width {
            let placed = place(rw, sources[index as usize], index * from_width - start, result_type);
            bits = Some(bits.map_or(placed, |lower| binary(rw, ops::BITWISE_OR, lower, placed)));
        }
        results.extend(bits.map(|bits| bitcast(rw, bits, to)));
    }
    results
}

/// `source` as an integer of type `ty`, with its bit 0 moved to bit `position`. Bits that fall outside are lost.
fn place(rw: &mut Rewriter, source: Value, position: i64, ty: Type) -> Value {
    if rw.ty(source) == Type::I1 {
        let set = int(rw, ty, 1_i64.unbounded_shl(position as u32));
        let clear = int(rw, ty, 0);
        return build::select(rw, source, set, clear);
    }
    if ty == Type::I1 {
        let bit = binary_with(rw, ops::BITWISE_AND, source, 1_i64.unbounded_shl(-position as u32));
        let zero = int(rw, rw.ty(bit), 0);
        return build::compare(rw, ops::I_NOT_EQUAL, bit, zero);
    }
    let lowered = binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, source, (-position).max(0));
    let resized = resize(rw, lowered, ty);
    binary_with(rw, ops::SHIFT_LEFT_LOGICAL, resized, position.max(0))
}
