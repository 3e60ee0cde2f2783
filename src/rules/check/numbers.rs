//! The types that samples draw on, and the values that constants and inputs take: all of a small type, edge and random ones of any, and simpler ones.

use fastrand::Rng;

use crate::eval::Datum;
use crate::num::{Float, FloatKind, Int, Sign};
use crate::{Context, Signedness, Type, TypeKind};

const SMALL_WIDTHS: &[u32] = &[1, 2, 3, 3, 4, 4, 8];
const LARGE_WIDTHS: &[u32] = &[7, 8, 8, 16, 24, 32, 32, 32, 48, 64, 64, 128];
const LENGTHS: &[i64] = &[2, 2, 2, 2, 2, 2, 3, 3, 4, 4, 8, 16];
pub(super) const USUAL_FORMATS: &[FloatKind] =
    &[FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F32, FloatKind::F32, FloatKind::F64];

/// Types of one shape that go together. The first is an integer, the second a float, and the third `i1`.
pub(super) fn theme(cx: &Context, rng: &mut Rng, mentioned_widths: &[u32]) -> Vec<Type> {
    let int = |rng: &mut Rng, widths: &[u32]| {
        let width = widths[rng.usize(..widths.len())];
        match rng.u8(..32) {
            0 | 1 => Type::INDEX,
            2 => cx.ty(TypeKind::Int(width, Signedness::Signed)),
            3 => cx.ty(TypeKind::Int(width, Signedness::Unsigned)),
            4..7 => cx.int_type(rng.choice(mentioned_widths).map_or(width, |width| *width)),
            _ => cx.int_type(width),
        }
    };
    let float = |rng: &mut Rng| {
        let formats = if rng.u8(..8) == 0 { FloatKind::ALL } else { USUAL_FORMATS };
        // Random bits would give an f80 several encodings of one number.
        cx.ty(TypeKind::Float(rng.choice(formats).copied().filter(|kind| kind.width() != 80).unwrap_or(FloatKind::F32)))
    };
    let widths = if rng.bool() { SMALL_WIDTHS } else { LARGE_WIDTHS };
    let main = int(rng, widths);
    let signedness = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned][rng.usize(..3)];
    let twin = main.int_width(cx).map_or(main, |width| cx.ty(TypeKind::Int(width, signedness)));
    let scalars = [main, float(rng), Type::I1, int(rng, widths), int(rng, &[8, 16, 32, 64]), float(rng), twin];
    if rng.u8(..3) > 0 {
        return [&scalars[..], &[Type::I1, Type::INDEX]].concat();
    }
    let shape = [LENGTHS[rng.usize(..LENGTHS.len())]];
    let kind = rng.u8(..12);
    let shaped = scalars.map(|element| match kind {
        0 => cx.ty(TypeKind::Tensor { shape: Some(shape.into()), element, encoding: None }),
        1 => cx.ty(TypeKind::MemRef { shape: Some(shape.into()), element, layout: None, space: None }),
        _ => cx.vector_type(&shape, element),
    });
    [&shaped[..], &scalars[..3], &scalars[..2], &[Type::I32, Type::INDEX]].concat()
}

/// The values of one constant or input.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    width: u32,
    format: Option<FloatKind>,
    lanes: usize,
    has_poison: bool,
}

impl Domain {
    pub(super) fn new(cx: &Context, ty: Type, index_width: u32, has_poison: bool) -> Option<Self> {
        let element = ty.element(cx);
        let width = if element == Type::INDEX {
            index_width
        } else {
            element.bit_width(cx).filter(|width| (1..=128).contains(width))?
        };
        let lanes = ty
            .shape(cx)
            .unwrap_or_default()
            .iter()
            .product::<i64>()
            .try_into()
            .ok()
            .filter(|lanes| (1..=64).contains(lanes))?;
        Some(Self { width, format: element.float_kind(cx), lanes, has_poison })
    }

    /// How many values there are, if they can be listed.
    pub(super) fn count(self) -> Option<usize> {
        (self.lanes == 1 && self.width <= 16).then(|| (1 << self.width) + usize::from(self.has_poison))
    }

    /// One of those, from the smallest up.
    pub(super) fn nth(self, index: usize) -> Datum {
        if index >> self.width == 0 { self.with_bits(index as u128) } else { Datum::Poison }
    }

    fn with_bits(self, bits: u128) -> Datum {
        let int = Int::from_u128(self.width, bits);
        self.format.zip(int.to_u128()).map_or(Datum::Int(int), |(kind, bits)| Float::from_bits(kind, bits).into())
    }

    /// An edge value, a random one, or one that is related to one of `others`.
    pub(super) fn draw(self, rng: &mut Rng, others: &[Datum]) -> Datum {
        let mut lane = || match (rng.u8(..32), self.format) {
            (0, _) if self.has_poison => Datum::Poison,
            (1..9, _) if let Some(related) = rng.choice(others).and_then(|other| self.related(rng, other.lane(0))) => {
                related
            }
            (9..13, _) => self.with_bits(rng.u128(..)),
            (_, Some(kind)) => self.float(rng, kind),
            (_, None) => self.with_bits(self.int(rng)),
        };
        if self.lanes == 1 { lane() } else { Datum::list((0..self.lanes).map(|_| lane()).collect()) }
    }

    fn int(self, rng: &mut Rng) -> u128 {
        let width = u128::from(self.width);
        let power = 1_u128 << rng.u32(..self.width);
        let top = 1_u128 << (self.width - 1);
        let small = rng.u128(..=width.min(16));
        let shifted = rng.u128(..) >> rng.u32(128 - self.width..128);
        let edges = [
            0,
            0,
            1,
            1,
            2,
            !0,
            !0,
            !1,
            top,
            top - 1,
            top + 1,
            width,
            width - 1,
            power,
            power,
            power - 1,
            !(power - 1),
            small,
            small,
            !small,
            shifted,
            rng.u128(..width),
        ];
        edges[rng.usize(..edges.len())]
    }

    fn float(self, rng: &mut Rng, kind: FloatKind) -> Datum {
        let number = |number| Float::from_f64(kind, number);
        let magnitude = match rng.u8(..20) {
            0 => Float::nan(kind),
            1 => Float::infinity(kind),
            2 => Some(Float::largest(kind)),
            3 => Some(Float::from_bits(kind, rng.u128(1..4))),
            4 => Some(Float::from_bits(kind, 1 << (kind.precision() - 1))),
            5..8 => None,
            8..10 => Some(number(1.0)),
            10..12 => Some(number(f64::from(rng.u8(..10)) / 2.0)),
            12 => Some(number(2_f64.powi(rng.i32(-8..66)))),
            13..16 => Some(number(rng.f64() * 2_f64.powi(rng.i32(-12..12)))),
            _ => Some(number(rng.f64() * 4.0)),
        };
        let magnitude = magnitude.unwrap_or_else(|| number(0.0));
        magnitude.with_sign(rng.u8(..5) < 2).unwrap_or(magnitude).into()
    }

    fn related(self, rng: &mut Rng, other: &Datum) -> Option<Datum> {
        let bits = match (other, self.format) {
            (Datum::Float(float), Some(kind)) => {
                let other = float.to_f64();
                return Some(Float::from_f64(kind, [other, other, -other, 1.0 / other][rng.usize(..4)]).into());
            }
            (Datum::Int(int), None) => int.resize(128, Sign::Signed).to_u128()?,
            _ => return None,
        };
        let rest = u128::from(self.width).wrapping_sub(bits);
        let forms = [
            bits,
            bits,
            !bits,
            bits.wrapping_neg(),
            bits.wrapping_add(1),
            bits.wrapping_sub(1),
            bits << 1,
            bits & rng.u128(..),
            bits | rng.u128(..),
            rest,
        ];
        Some(self.with_bits(forms[rng.usize(..forms.len())]))
    }

    /// Values that are simpler than `datum`, the simplest first.
    pub(super) fn simpler(self, datum: &Datum) -> Vec<Datum> {
        match datum {
            Datum::List(lanes) => lanes.to_vec(),
            Datum::Poison => vec![self.with_bits(0), self.with_bits(1)],
            Datum::Int(int) => {
                let size = |int: &Int| (int.wrapping_abs().to_u128(), int.is_negative());
                let small = [0, 1, -1, 2, -2, 3, -3].map(|number| Int::new(self.width, number));
                let cleared = (0..self.width).rev().map(|bit| int.xor(&Int::from_u128(self.width, 1 << bit)));
                let all = small.into_iter().chain([int.shift_right(1, Sign::Signed)]).chain(cleared);
                all.filter(|other| size(other) < size(int)).map(Datum::Int).collect()
            }
            Datum::Float(float) => {
                let plain = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0, float.to_f64().trunc()]
                    .map(|number| Float::from_f64(float.kind(), number));
                plain.into_iter().take_while(|other| other != float).map(Datum::from).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The numbers that `text` spells.
pub(super) fn mentioned(text: &str) -> Vec<Datum> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
    let number = |word: String| {
        let int = word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u128::from_str_radix(digits, 16));
        int.map(|int| Int::from_u128(128, int).into())
            .or_else(|_| word.parse().map(|real| Float::from_f64(FloatKind::F64, real).into()))
            .ok()
    };
    words
        .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        .filter_map(|word| number(word.replace('_', "")))
        .collect()
}

pub(super) fn show(datum: &Datum) -> String {
    match datum {
        Datum::Int(int) if int.width() == 1 => int.is_one().to_string(),
        Datum::Int(int) => int.to_string(),
        Datum::Float(float) => format!("{:?}", float.to_f64()),
        Datum::List(lanes) => format!("[{}]", Vec::from_iter(lanes.iter().map(show)).join(", ")),
        Datum::Poison => "poison".into(),
        _ => "a constant".into(),
    }
}
