//! How the numbers of a dense attribute lie in its bytes, and in MLIR's hexadecimal form of them.

use std::borrow::Cow;

use crate::{Context, Type, TypeKind};

/// An element type whose values are numbers.
#[derive(Clone, Copy)]
pub(super) struct Element {
    /// The type of the number, or of each part of a complex one.
    pub scalar: Type,
    pub width: u32,
    pub is_complex: bool,
}

impl Element {
    pub(super) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let scalar = if let TypeKind::Complex(part) = *ty.kind(cx) { part } else { ty };
        let width = if scalar == Type::INDEX { 64 } else { scalar.bit_width(cx)? };
        Some(Self { scalar, width, is_complex: scalar != ty })
    }

    pub(super) fn scalar_size(self) -> usize {
        self.width.div_ceil(8) as usize
    }

    pub(super) fn size(self) -> usize {
        self.scalar_size() * (1 + usize::from(self.is_complex))
    }

    /// The hexadecimal form holds eight booleans in a byte.
    fn is_packed(self) -> bool {
        self.width == 1 && !self.is_complex
    }

    /// An attribute's bytes from those of the hexadecimal form, if they are `count` elements or one.
    pub(super) fn unpack(self, mut raw: Vec<u8>, count: usize) -> Option<Vec<u8>> {
        if self.is_packed() {
            return match raw[..] {
                [only @ (0 | 0xFF)] => Some(vec![only & 1]),
                _ => (raw.len() == count.div_ceil(8)).then(|| (0..count).map(|i| raw[i / 8] >> (i % 8) & 1).collect()),
            };
        }
        if raw.len() != self.size() && Some(raw.len()) != count.checked_mul(self.size()) {
            return None;
        }
        if let spare @ 1.. = self.width.wrapping_neg() % 8 {
            raw.iter_mut()
                .skip(self.scalar_size() - 1)
                .step_by(self.scalar_size())
                .for_each(|top| *top &= 0xFF >> spare);
        }
        Some(raw)
    }

    /// The bytes of the hexadecimal form.
    pub(super) fn pack(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        if !self.is_packed() {
            return Cow::Borrowed(bytes);
        }
        bytes.chunks(8).map(|bits| bits.iter().rfold(0, |byte, bit| byte << 1 | bit & 1)).collect()
    }
}

/// The number of elements of a static shape, or `usize::MAX` if there are more.
pub(super) fn count_elements(shape: &[i64]) -> usize {
    shape.iter().fold(1, |count: usize, &size| count.saturating_mul(usize::try_from(size).unwrap_or(usize::MAX)))
}

/// The dimensions and the element type of a ranked type, builtin or a dialect's.
pub(super) fn shape_and_element(cx: &Context, ty: Type) -> Option<(Cow<'_, [i64]>, Type)> {
    match ty.kind(cx) {
        TypeKind::Dialect(parametric) => {
            let (shape, element) = cx.type_def(parametric.mnemonic())?.spelling.shape.as_ref()?(cx, ty)?;
            Some((shape.into(), element))
        }
        _ => Some((ty.shape(cx)?.into(), ty.element(cx))),
    }
}
