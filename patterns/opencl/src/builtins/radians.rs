//! Multiplies a float's mantissa by those bits of 2/π that decide where on the circle it lies.

use spirula::{Attr, Rewriter, Type, Value};
use spirula_spirv::{ArrayType, StorageClass, StructType, attrs, constant, keys, ops};

use crate::build::{address_of, binary, binary_with, dispatch, element_at, extract, from_lanes, int, vector_of};
use crate::module::global_variable;

/// The binary digits of 2/π, after 64 zeros.
const DIGITS: [u32; 40] = [
    0x0000_0000,
    0x0000_0000,
    0xa2f9_836e,
    0x4e44_1529,
    0xfc27_57d1,
    0xf534_ddc0,
    0xdb62_9599,
    0x3c43_9041,
    0xfe51_63ab,
    0xdebb_c561,
    0xb724_6e3a,
    0x424d_d2e0,
    0x0649_2eea,
    0x09d1_921c,
    0xfe1d_eb1c,
    0xb129_a73e,
    0xe882_35f5,
    0x2ebb_4484,
    0xe99c_7026,
    0xb45f_7e41,
    0x3991_d639,
    0x8353_39f4,
    0x9c84_5f8b,
    0xbdf9_283b,
    0x1ff8_97ff,
    0xde05_980f,
    0xef2f_118b,
    0x5a0a_6d1f,
    0x6d36_7ecf,
    0x27cb_09b7,
    0x4f46_3f66,
    0x9e5f_ea2d,
    0x7527_bac7,
    0xebe5_f17b,
    0x3d07_39f7,
    0x8a52_92ea,
    0x6bfb_5fb1,
    0x1f8d_5d08,
    0x5603_3046,
    0xfc7b_6bab,
];
/// How many words of them one product takes: enough for a mantissa, the closest call of any f64, and a result.
const WINDOW: usize = 6;

/// `mantissa * 2^exponent * 2/π` modulo 4, as four words with the point after the first two bits. Both that and the
/// mantissa have their lowest word first. It is worked out only if `is_wanted`.
pub(super) fn times_two_over_pi(rw: &mut Rewriter, is_wanted: Value, mantissa: Vec<Value>, exponent: Value) -> Value {
    let ty = vector_of(rw.cx(), 4, Type::I32);
    let product = dispatch(rw, &[true, false], Some(ty), &|_, _| is_wanted, &mut |rw, &is_wanted| {
        if !is_wanted {
            return Some(int(rw, ty, 0));
        }
        let window = window(rw, exponent);
        let product = multiply(rw, &window, &mantissa);
        Some(from_lanes(rw, &product[WINDOW - 4..]))
    });
    product.expect("both cases give a value")
}

/// The digits from the first that does not give a multiple of 4, lowest word first.
fn window(rw: &mut Rewriter, exponent: Value) -> Vec<Value> {
    let (cx, name) = (rw.cx(), "opencl.two_over_pi");
    let content = ArrayType::get(cx, Type::I32, DIGITS.len() as u32);
    let (variable, pointer) = global_variable(cx, content, StorageClass::UniformConstant);
    let digits: Attr = constant::reference(cx, attrs::words(cx, &DIGITS), content);
    rw.request_symbol(variable.attr(keys::SYM_NAME, cx.string_attr(name)).attr("initializer", digits));

    let (table, start) = (address_of(rw, cx.name(name), pointer), binary_with(rw, ops::I_ADD, exponent, 64 - 2));
    let (first, shift) =
        (binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, start, 5), binary_with(rw, ops::BITWISE_AND, start, 31));
    let rest = binary_with(rw, ops::BITWISE_XOR, shift, 31);
    let word = |offset| {
        let index = binary_with(rw, ops::I_ADD, first, offset);
        let address = element_at(rw, table, Type::I32, index);
        rw.emit(ops::LOAD, &[address], Type::I32)
    };
    let words: Vec<Value> = (0..=WINDOW as i64).map(word).collect();
    let shifted = |pair: &[Value]| {
        // Two shifts, since one by 32 is undefined.
        let halved = binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, pair[1], 1);
        let (high, low) =
            (binary(rw, ops::SHIFT_LEFT_LOGICAL, pair[0], shift), binary(rw, ops::SHIFT_RIGHT_LOGICAL, halved, rest));
        binary(rw, ops::BITWISE_OR, high, low)
    };
    words.windows(2).rev().map(shifted).collect()
}

/// As many low words of the product as `long` has.
fn multiply(rw: &mut Rewriter, long: &[Value], short: &[Value]) -> Vec<Value> {
    let (pair, zero) = (StructType::literal(rw.cx(), &[Type::I32; 2]), int(rw, Type::I32, 0));
    let extended = |rw: &mut Rewriter, kind, a, b| {
        let both = rw.emit(kind, &[a, b], pair);
        [0, 1].map(|half| extract(rw, both, half))
    };
    let mut sum = vec![zero; long.len()];
    for (row, &factor) in short.iter().enumerate() {
        let mut carry = zero;
        for (place, &word) in sum[row..].iter_mut().zip(long) {
            let [mut low, mut high] = extended(rw, ops::U_MUL_EXTENDED, word, factor);
            for addend in [*place, carry].into_iter().filter(|&addend| addend != zero) {
                let [total, overflow] = extended(rw, ops::I_ADD_CARRY, low, addend);
                (low, high) = (total, binary(rw, ops::I_ADD, high, overflow));
            }
            (*place, carry) = (low, high);
        }
    }
    sum
}
