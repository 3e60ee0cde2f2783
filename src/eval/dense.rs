//! Evaluates an elementwise op on large dense constants a run of elements at a time. The runs stay in the cache and
//! are shared among threads, where a [`Datum`] for each element of the whole would take eight times the constant.

use std::ops::Range;
use std::sync::Arc;

use super::constants::constant_attr;
use super::{Datum, Inputs, Stop};
use crate::num::{Float, FloatKind, Int, symbolic};
use crate::{Attr, AttrKind, Body, Context, OpId, Traits, Type};

/// How many elements an `evaluate` hook is given at once. Smaller constants take the general path.
const RUN: usize = 256;
/// How many elements one thread takes at a time.
const SHARE: usize = 16 * RUN;
/// About how many elements take as long as a pass takes for an op.
const ELEMENTS_PER_OP: usize = 16;

/// An element that fits a word.
#[derive(Clone, Copy)]
enum Element {
    Int(u32),
    Float(FloatKind),
}

impl Element {
    fn of(cx: &Context, shaped: Type) -> Option<Self> {
        let element = match Datum::zero(cx, shaped)? {
            Datum::Float(zero) => Self::Float(zero.kind()),
            zero => Self::Int(zero.as_int()?.width()),
        };
        matches!(element.size(), 1 | 2 | 4 | 8).then_some(element)
    }

    fn size(self) -> usize {
        let width = match self {
            Self::Int(width) => width,
            Self::Float(kind) => kind.width(),
        };
        width.div_ceil(8) as usize
    }

    /// Overwrites `lanes`, which are such elements already, with those in `bytes`.
    fn read(self, bytes: &[u8], lanes: &mut [Datum]) {
        match self.size() {
            1 => self.read_sized::<1>(bytes, lanes),
            2 => self.read_sized::<2>(bytes, lanes),
            4 => self.read_sized::<4>(bytes, lanes),
            _ => self.read_sized::<8>(bytes, lanes),
        }
    }

    fn read_sized<const SIZE: usize>(self, bytes: &[u8], lanes: &mut [Datum]) {
        let words = bytes.as_chunks::<SIZE>().0.iter().map(|element| {
            let mut word = [0; 8];
            word[..SIZE].copy_from_slice(element);
            u64::from_le_bytes(word)
        });
        for (lane, word) in lanes.iter_mut().zip(words) {
            match (self, lane) {
                (Self::Int(width), Datum::Int(int)) => *int = Int::from_word(width, word),
                (Self::Float(kind), Datum::Float(float)) => *float = Float::from_bits(kind, word.into()),
                _ => unreachable!("the lanes are such elements"),
            }
        }
    }

    fn zero(self) -> Datum {
        match self {
            Self::Int(width) => Datum::Int(Int::from_word(width, 0)),
            Self::Float(kind) => Datum::Float(Float::from_bits(kind, 0)),
        }
    }

    /// Fills `bytes` with the lanes of `datum`. Gives `None` if one is poison, or no such element.
    fn write(self, datum: &Datum, bytes: &mut [u8]) -> Option<()> {
        match self.size() {
            1 => self.write_sized::<1>(datum, bytes),
            2 => self.write_sized::<2>(datum, bytes),
            4 => self.write_sized::<4>(datum, bytes),
            _ => self.write_sized::<8>(datum, bytes),
        }
    }

    fn write_sized<const SIZE: usize>(self, datum: &Datum, bytes: &mut [u8]) -> Option<()> {
        for (index, element) in bytes.as_chunks_mut::<SIZE>().0.iter_mut().enumerate() {
            let word = match (self, datum.lane(index)) {
                (Self::Int(width), Datum::Int(int)) => int.to_word(width)?,
                (Self::Float(kind), Datum::Float(float)) if float.kind() == kind => float.bits() as u64,
                _ => return None,
            };
            element.copy_from_slice(&word.to_le_bytes()[..SIZE]);
        }
        Some(())
    }
}

enum Operand<'a> {
    Splat(Datum),
    Dense(Element, &'a [u8]),
}

impl<'a> Operand<'a> {
    fn of(cx: &'a Context, attr: Attr, count: usize) -> Option<Self> {
        if let Some(splat) = Datum::from_scalar_attr(cx, attr) {
            return Some(Self::Splat(splat));
        }
        let AttrKind::Dense(ty, bytes) = attr.kind(cx) else { return None };
        let element = Element::of(cx, *ty)?;
        (count.checked_mul(element.size()) == Some(bytes.len())).then_some(Self::Dense(element, bytes))
    }

    /// Makes `datum` the elements of this run. Making and dropping a list takes longer than most ops do, so that of
    /// the last run is used again if it can be.
    fn load(&self, run: &Range<usize>, datum: &mut Datum) {
        let (element, bytes) = match self {
            Self::Splat(splat) => return datum.clone_from(splat),
            Self::Dense(element, bytes) => (*element, &bytes[run.start * element.size()..run.end * element.size()]),
        };
        let mut list = match std::mem::replace(datum, Datum::Poison) {
            Datum::List(list) if list.len() == run.len() => list,
            _ => std::iter::repeat_n(element.zero(), run.len()).collect(),
        };
        element.read(bytes, Arc::make_mut(&mut list));
        *datum = Datum::List(list);
    }
}

/// The results of `op` as dense attributes, or `None` to leave the op to the general path. `inputs` lacks its operands.
pub(super) fn evaluate(body: &Body, op: OpId, inputs: Inputs) -> Option<Vec<Datum>> {
    let cx = body.cx();
    let shape = inputs.result_type(0).shape(cx)?;
    let count = shape.iter().try_fold(1_usize, |count, &size| count.checked_mul(size.try_into().ok()?))?;
    if count <= RUN || !body.has(op, Traits::ELEMENTWISE) || !cx.shortcuts() || symbolic::is_active() {
        return None;
    }
    let operands = body.operands(op).iter().map(|&value| Operand::of(cx, constant_attr(body, value)?, count));
    let operands: Vec<Operand> = operands.collect::<Option<_>>()?;
    if operands.iter().all(|operand| matches!(operand, Operand::Splat(_))) {
        return None;
    }
    let result = |(index, &ty): (usize, &Type)| {
        let element = Element::of(cx, ty).filter(|_| ty.shape(cx) == Some(shape))?;
        let mut bytes = vec![0; count * element.size()];
        let shares = Vec::from_iter(bytes.chunks_mut(SHARE * element.size()).zip((0..).step_by(SHARE)));
        let fill = |(bytes, first)| fill_share(inputs, &operands, index, element, first, bytes);
        cx.parallel_map(shares, count / ELEMENTS_PER_OP, fill).into_iter().collect::<Result<(), _>>().ok()?;
        if bytes[element.size()..] == bytes[..bytes.len() - element.size()] {
            bytes.truncate(element.size());
        }
        Some(Datum::Opaque(cx.attr(AttrKind::Dense(ty, bytes.into()))))
    };
    inputs.result_types().iter().enumerate().map(result).collect()
}

/// Fills `bytes` with the elements of one result, from the element `first` on.
fn fill_share(
    inputs: Inputs,
    operands: &[Operand],
    result: usize,
    element: Element,
    first: usize,
    bytes: &mut [u8],
) -> Result<(), Stop> {
    let mut values = vec![Datum::Poison; operands.len()];
    for (bytes, start) in bytes.chunks_mut(RUN * element.size()).zip((first..).step_by(RUN)) {
        let run = start..start + bytes.len() / element.size();
        operands.iter().zip(&mut values).for_each(|(operand, value)| operand.load(&run, value));
        let results = inputs.with_operands(&values).evaluate()?;
        element.write(&results[result], bytes).ok_or(Stop::Unknown)?;
    }
    Ok(())
}
