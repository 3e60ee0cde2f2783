//! What a cast gives when a sample runs. Casts stand at the seams of a conversion, and make inputs of a dialect's types.

use crate::eval::Datum;
use crate::num::{Float, Int, Sign};
use crate::{Context, Type};

pub(super) struct Cast<'a> {
    pub cx: &'a Context,
    pub index_width: u32,
    /// The bits that fill what a wider type has to spare.
    pub noise: u128,
}

impl Cast<'_> {
    /// The results for these operands, or `None` if there is no telling how the types correspond.
    pub(super) fn apply(&self, operands: &[Datum], from: &[Type], to: &[Type]) -> Option<Vec<Datum>> {
        let holds =
            |whole: &[Type], parts: &[Type]| matches!(whole, [ty] if ty.held(self.cx).as_deref() == Some(parts));
        match (from, to) {
            _ if holds(to, from) => Some(vec![Datum::list(operands.to_vec())]),
            _ if holds(from, to) => Some(operands[0].lanes(to.len()).cloned().collect()),
            ([_], [to]) => Some(vec![self.reinterpret(&operands[0], to.element(self.cx))?]),
            ([from], _) => self.split(&operands[0], *from, to),
            (_, [to]) => Some(vec![self.join(operands, from, *to)?]),
            _ => None,
        }
    }

    fn width(&self, ty: Type) -> Option<u32> {
        if ty == Type::INDEX { Some(self.index_width) } else { ty.bit_width(self.cx) }
    }

    /// Whether the values of `whole` are lists of one scalar for each of `parts`. A dialect's type that does not say
    /// what it holds is taken to be.
    fn is_list_of(&self, whole: Type, parts: &[Type]) -> bool {
        let has_that_many = match whole.shape(self.cx) {
            Some(shape) => {
                shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size)) == Some(parts.len() as i64)
            }
            None => self.width(whole).is_none() && whole.held(self.cx).is_none(),
        };
        has_that_many && parts.iter().all(|&part| self.width(part).is_some())
    }

    /// The widths of `parts`, if they are integers that have the bits of the integer `whole` between them.
    fn part_widths(&self, whole: Type, parts: &[Type]) -> Option<Vec<u32>> {
        let widths: Vec<u32> = parts.iter().map(|part| part.int_width(self.cx)).collect::<Option<_>>()?;
        let total = whole.int_width(self.cx).filter(|&total| total <= 128)?;
        (widths.iter().sum::<u32>() == total).then_some(widths)
    }

    /// The members of a composite in order, or the bits of an integer from the lowest up.
    fn split(&self, whole: &Datum, from: Type, to: &[Type]) -> Option<Vec<Datum>> {
        if self.is_list_of(from, to) {
            return whole.lanes(to.len()).zip(to).map(|(member, &ty)| self.reinterpret(member, ty)).collect();
        }
        let widths = self.part_widths(from, to)?;
        let Datum::Int(whole) = whole else { return Some(vec![Datum::Poison; to.len()]) };
        let mut bits = whole.to_u128()?;
        let mut parts = Vec::new();
        for width in widths {
            parts.push(Int::from_u128(width, bits).into());
            bits = bits.unbounded_shr(width);
        }
        Some(parts)
    }

    fn join(&self, parts: &[Datum], from: &[Type], to: Type) -> Option<Datum> {
        if self.is_list_of(to, from) {
            let member = |part: &Datum| match to.shape(self.cx) {
                Some(_) => self.reinterpret(part, to.element(self.cx)),
                None => Some(part.clone()),
            };
            return parts.iter().map(member).collect::<Option<_>>().map(Datum::list);
        }
        let widths = self.part_widths(to, from)?;
        let mut bits = 0_u128;
        for (part, &width) in parts.iter().zip(&widths).rev() {
            let Datum::Int(part) = part else { return Some(Datum::Poison) };
            bits = bits.unbounded_shl(width) | part.to_u128()?;
        }
        Some(Int::from_u128(widths.iter().sum(), bits).into())
    }

    /// The same low bits in each lane, and noise above them. A float keeps its value.
    fn reinterpret(&self, datum: &Datum, to: Type) -> Option<Datum> {
        let format = to.float_kind(self.cx);
        let width = self.width(to)?;
        let (bits, from) = match datum {
            Datum::List(lanes) => {
                return lanes.iter().map(|lane| self.reinterpret(lane, to)).collect::<Option<_>>().map(Datum::list);
            }
            Datum::Poison => return Some(Datum::Poison),
            Datum::Float(float) if let Some(kind) = format => {
                return float.convert(kind, Default::default()).map(Datum::from);
            }
            Datum::Float(float) => (float.bits(), float.kind().width()),
            Datum::Int(int) => (int.resize(128, Sign::Unsigned).to_u128()?, int.width()),
            _ => return None,
        };
        let int = Int::from_u128(width, bits | self.noise.unbounded_shl(from));
        Some(if let Some(kind) = format { Float::from_bits(kind, int.to_u128()?).into() } else { int.into() })
    }
}
