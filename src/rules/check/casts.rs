//! What a cast gives, to the sampler and the prover alike. Casts stand at the seams of a conversion, and make inputs of a
//! dialect's types.

use crate::eval::Datum;
use crate::num::{Float, Int, Sign};
use crate::{Context, Type, TypeKind};

pub(in crate::rules) struct Cast<'a> {
    pub cx: &'a Context,
    pub index_width: u32,
    /// Gives so many bits, to fill what a wider type has to spare.
    pub noise: &'a dyn Fn(u32) -> Int,
}

/// The types among the parameters of a dialect's type.
pub(super) fn type_params(cx: &Context, ty: Type) -> Vec<Type> {
    let TypeKind::Dialect(parametric) = ty.kind(cx) else { return Vec::new() };
    parametric.params().iter().filter_map(|param| param.as_type()).collect()
}

impl Cast<'_> {
    /// The results for these operands, or `None` if there is no telling how the types correspond.
    pub(in crate::rules) fn apply(&self, operands: &[Datum], from: &[Type], to: &[Type]) -> Option<Vec<Datum>> {
        let holds =
            |whole: &[Type], parts: &[Type]| matches!(whole, [ty] if ty.held(self.cx).as_deref() == Some(parts));
        match (from, to) {
            _ if holds(to, from) => Some(vec![Datum::list(operands.to_vec())]),
            _ if holds(from, to) => Some(operands[0].lanes(to.len()).cloned().collect()),
            ([_], [to]) => Some(vec![self.reinterpret(&operands[0], to.element(self.cx))?]),
            ([from], _) => self.split(&operands[0], *from, to),
            (_, [to]) => self.join(operands, from, *to).map(|whole| vec![whole]),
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

    /// The widths of `parts`, if they are integers that have the bits of the integer `whole` between them, lane by lane.
    fn part_widths(&self, whole: Type, parts: &[Type]) -> Option<Vec<u32>> {
        let cx = self.cx;
        let width = |ty: &Type| ty.element(cx).int_width(cx).filter(|_| ty.shape(cx) == whole.shape(cx));
        let widths: Vec<u32> = parts.iter().map(width).collect::<Option<_>>()?;
        (widths.iter().sum::<u32>() == width(&whole)?).then_some(widths)
    }

    /// For a dialect's type with several integer members that each have equally many of `parts`: the widths of each one's.
    fn member_widths(&self, whole: Type, parts: &[Type]) -> Option<Vec<Vec<u32>>> {
        let members = type_params(self.cx, whole);
        if members.len() < 2 || parts.len() <= members.len() || !parts.len().is_multiple_of(members.len()) {
            return None;
        }
        let shares = parts.chunks(parts.len() / members.len());
        members.into_iter().zip(shares).map(|(member, share)| self.part_widths(member, share)).collect()
    }

    /// The members of a composite in order, and the bits of an integer from the lowest up.
    fn split(&self, whole: &Datum, from: Type, to: &[Type]) -> Option<Vec<Datum>> {
        if let Some(members) = self.member_widths(from, to) {
            let parts = members.iter().enumerate().flat_map(|(index, widths)| split_bits(whole.lane(index), widths));
            return Some(parts.collect());
        }
        if self.is_list_of(from, to) {
            return whole.lanes(to.len()).zip(to).map(|(member, &ty)| self.reinterpret(member, ty)).collect();
        }
        Some(split_bits(whole, &self.part_widths(from, to)?))
    }

    fn join(&self, parts: &[Datum], from: &[Type], to: Type) -> Option<Datum> {
        if let Some(members) = self.member_widths(to, from) {
            return Some(Datum::list(parts.chunks(parts.len() / members.len()).map(join_bits).collect()));
        }
        if self.is_list_of(to, from) {
            let member = |part: &Datum| match to.shape(self.cx) {
                Some(_) => self.reinterpret(part, to.element(self.cx)),
                None => Some(part.clone()),
            };
            return parts.iter().map(member).collect::<Option<_>>().map(Datum::list);
        }
        self.part_widths(to, from).map(|_| join_bits(parts))
    }

    /// The same low bits in each lane, and noise above them. A float keeps its value.
    fn reinterpret(&self, datum: &Datum, to: Type) -> Option<Datum> {
        let format = to.float_kind(self.cx);
        let width = self.width(to)?;
        let bits = match datum {
            Datum::List(lanes) => {
                return lanes.iter().map(|lane| self.reinterpret(lane, to)).collect::<Option<_>>().map(Datum::list);
            }
            Datum::Poison => return Some(Datum::Poison),
            Datum::Float(float) if let Some(kind) = format => {
                return float.convert(kind, Default::default()).map(Datum::from);
            }
            Datum::Float(float) => float.to_bit_pattern(),
            Datum::Int(int) => int.clone(),
            _ => return None,
        };
        let mut resized = bits.resize(width, Sign::Unsigned);
        if width > bits.width() {
            resized = resized.or(&(self.noise)(width).shift_left(bits.width()));
        }
        Some(if let Some(kind) = format { Float::from_bit_pattern(kind, &resized).into() } else { resized.into() })
    }
}

/// Cuts the integer in each lane into parts of these widths.
fn split_bits(whole: &Datum, widths: &[u32]) -> Vec<Datum> {
    fn part(whole: &Datum, lowest: u32, width: u32) -> Datum {
        match whole {
            Datum::List(lanes) => Datum::list(lanes.iter().map(|lane| part(lane, lowest, width)).collect()),
            Datum::Int(int) => int.shift_right(lowest, Sign::Unsigned).resize(width, Sign::Unsigned).into(),
            _ => Datum::Poison,
        }
    }
    (0..widths.len()).map(|index| part(whole, widths[..index].iter().sum(), widths[index])).collect()
}

/// The inverse. A lane is poison if one of its parts is.
fn join_bits(parts: &[Datum]) -> Datum {
    let length = |part: &Datum| if let Datum::List(lanes) = part { Some(lanes.len()) } else { None };
    if let Some(length) = parts.iter().find_map(length) {
        let lane = |index| join_bits(&Vec::from_iter(parts.iter().map(|part| part.lane(index).clone())));
        return Datum::list((0..length).map(lane).collect());
    }
    let Some(ints) = parts.iter().map(Datum::as_int).collect::<Option<Vec<_>>>() else { return Datum::Poison };
    let width = ints.iter().map(|int| int.width()).sum();
    let append = |high: Int, low: &&Int| high.shift_left(low.width()).or(&low.resize(width, Sign::Unsigned));
    ints.iter().rfold(Int::zero(width), append).into()
}
