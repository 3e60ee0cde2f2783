//! `memref.view`: a *window* onto a buffer of bytes, with elements of any type.
//!
//! The bytes are stored as words, and each window is a buffer of its own with the same pointer. A number that is wider
//! than a word, or that is not known to be aligned, is read and written in pieces.

use spirula::{Context, Match, OpId, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;

use super::access::Part;
use super::buffers::Buffer;
use super::size::Size;
use super::storage::{Storage, check_index_width};
use super::views::StridedView;
use super::{Memory, VIEWS};
use crate::build::Build;
use crate::features::Features;

/// Where a window starts, and how its numbers are split.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// How many bytes of the buffer lie before it.
    pub(super) bytes: Size,
    /// The storage whose parts are the pieces. If a number is one piece, that is the window's own.
    piece: Storage,
    /// How many pieces lie before the window.
    first: Size,
    /// How many pieces a number has.
    count: i64,
}

impl Window {
    /// The part that has this number in the window.
    pub(super) fn part(
        self,
        rw: &mut Rewriter,
        features: Features,
        buffer: &Buffer,
        number: Size,
    ) -> Result<Part, Refusal> {
        let first = number.times(rw, Size::Known(self.count)).plus(rw, self.first);
        let mut piece = |index| {
            let number = first.plus(rw, Size::Known(index));
            Part::in_storage(rw, features, buffer, self.piece, number)
        };
        let mut part = piece(0)?;
        if self.count > 1 {
            let higher = (1..self.count).map(piece).collect::<Result<_, _>>()?;
            part.pieces = Some(Pieces { higher, whole: buffer.storage });
        }
        Ok(part)
    }
}

/// The pieces of a number after its lowest.
pub(super) struct Pieces {
    higher: Vec<Part>,
    whole: Storage,
}

impl Pieces {
    fn width(&self) -> u32 {
        self.whole.part_bits / (self.higher.len() as u32 + 1)
    }

    /// The integer type as wide as the number, and that as wide as its place in memory.
    fn bits_types(&self, cx: &Context) -> [Type; 2] {
        let stored = self.whole.part_bits;
        [self.whole.part.bit_width(cx).unwrap_or(stored), stored].map(|width| cx.int_type(width))
    }

    /// The number whose lowest piece has been read.
    pub(super) fn join(&self, rw: &mut Rewriter, lowest: Value) -> Value {
        let [own, stored] = self.bits_types(rw.cx());
        let mut bits = rw.resize(lowest, stored);
        for (part, place) in self.higher.iter().zip(1..) {
            let piece = part.read(rw);
            let operands = [rw.resize(piece, stored), rw.int(stored, place * i64::from(self.width()))];
            let shifted = rw.apply(arith::SHLI, &operands);
            bits = rw.apply(arith::ORI, &[bits, shifted]);
        }
        let bits = rw.resize(bits, own);
        rw.reinterpret(bits, self.whole.part)
    }

    /// Writes the higher pieces of a number, and gives its lowest.
    pub(super) fn split(&self, rw: &mut Rewriter, value: Value) -> Value {
        let ([own, stored], piece_type) = (self.bits_types(rw.cx()), rw.cx().int_type(self.width()));
        let bits = rw.reinterpret(value, own);
        let bits = rw.resize(bits, stored);
        for (part, place) in self.higher.iter().zip(1..) {
            let amount = rw.int(stored, place * i64::from(self.width()));
            let shifted = rw.apply(arith::SHRUI, &[bits, amount]);
            let piece = rw.resize(shifted, piece_type);
            part.write(rw, piece);
        }
        rw.resize(bits, piece_type)
    }
}

impl Memory {
    /// Adds the buffer for a `memref.view`. `escapes` says that control flow or a select may choose it.
    pub(super) fn add_window(&mut self, rw: &mut Rewriter, op: OpId, escapes: bool) -> Match {
        let (cx, result) = (rw.cx(), rw.result(op, 0));
        let ty = rw.ty(result);
        check_index_width(cx, self.features, ty)?;
        let source = self.buffer_under(rw, rw.operand(op, 0))?.clone();
        let is_in_words = source.storage.unit == Type::I32 && source.storage.unit_bits == 32;
        if !is_in_words {
            return Err(
                "its bytes are not stored as words, as those of a kernel's argument or of an allocation are".into()
            );
        }
        rw.before(op);
        let shift = Size::of(rw, rw.named_operand(op, "byte_shift"));
        let bytes = source.window.map_or(shift, |outer| outer.bytes.plus(rw, shift));
        if escapes && !matches!(bytes, Size::Known(_)) {
            return Err("control flow carries it on, so its byte shift must be a constant".into());
        }
        let in_words = |element| -> Result<Storage, Refusal> {
            let storage = Storage::in_words(cx, self.features, element, source.storage.class)?;
            Ok(Storage { units_per_row: source.storage.units_per_row, ..storage })
        };
        let storage = in_words(ty.element(cx))?;
        let aligned_bits = 8 << self.alignments.borrow_mut().trailing_zeros(rw, bytes).min(2);
        let piece = if storage.part_bits <= aligned_bits { storage } else { in_words(cx.int_type(aligned_bits))? };
        let first = match i64::from(piece.part_bits) {
            bits @ 8.. => bytes.divide(rw, Size::Known(bits / 8)),
            bits => bytes.times(rw, Size::Known(8 / bits)),
        };
        let window = Window { bytes, piece, first, count: (storage.part_bits / piece.part_bits).into() };
        let mut sizes = Size::each_of(rw, rw.operand_group(op, "sizes")).into_iter();
        let view = StridedView::whole(rw, ty, self.buffers.len(), None, |_, _| sizes.next().unwrap_or(Size::Unknown))?;
        self.views.insert(result, view);
        self.buffers.push(Buffer { storage, window: Some(window), argument: None, ..source });
        Ok(())
    }

    /// The buffer that a memref with the identity layout shows from its start.
    fn buffer_under(&self, rw: &Rewriter, mut bytes: Value) -> Result<&Buffer, Refusal> {
        let is_view = |op: &OpId| VIEWS.contains(&rw.kind(*op));
        while let Some(op) = rw.defining_op(bytes).filter(is_view) {
            bytes = rw.operand(op, 0);
        }
        match self.views.get(&bytes).map(|view| view.buffer) {
            Some(Size::Known(number @ 0..)) => Ok(&self.buffers[number as usize]),
            _ => Err("control flow chooses the buffer of bytes that it shows".into()),
        }
    }
}
