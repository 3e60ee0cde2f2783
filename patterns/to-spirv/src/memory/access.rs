//! Reading and writing the elements of a view.

use spirula::{Match, NewOp, OpId, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_scf::build::{Bounds, loop_nest};
use spirula_spirv::{MemorySemantics, PointerType, StorageClass, ops, types};

use super::buffers::Buffer;
use super::size::Size;
use super::storage::{Storage, row_length};
use super::views::View;
use super::{Memory, globals};
use crate::build::Build;
use crate::features::{Features, lane_count};

/// Where one part of an element is.
pub(super) struct Slot {
    pub(super) storage: Storage,
    /// Points to the unit.
    pub(super) pointer: Value,
    /// The place of the part's lowest bit, if it shares its unit.
    shift: Option<Value>,
    /// The type that holds a unit while it is worked on.
    holder: Type,
}

impl Slot {
    /// The slot of the part that has this number in the buffer.
    pub(super) fn new(rw: &mut Rewriter, features: Features, buffer: &Buffer, part: Size) -> Result<Self, Refusal> {
        let (cx, storage) = (rw.cx(), buffer.storage);
        let (per_unit, per_row) = (Size::Known(storage.parts_per_unit()), Size::Known(storage.units_per_row));
        let unit = part.over(rw, per_unit);
        let mut path = vec![unit.over(rw, per_row)];
        path.extend((storage.units_per_row > 1).then(|| unit.modulo(rw, per_row)));
        let mut indices = vec![rw.int(Type::I32, 0)];
        for index in path {
            let index = index.value(rw)?;
            indices.push(rw.cast(index, features.index));
        }
        let variable = match buffer.private_copy {
            Some(copy) if !matches!(part, Size::Known(_)) => copy,
            _ => buffer.pointer,
        };
        let class = types::storage_class(cx, rw.ty(variable)).unwrap_or(storage.class);
        indices.insert(0, variable);
        let pointer = rw.emit(ops::ACCESS_CHAIN, &indices, PointerType::get(cx, storage.unit, class));
        let shift = match storage.parts_per_unit() {
            1 => None,
            _ => Some(part.modulo(rw, per_unit).times(rw, Size::Known(storage.bits[0].into())).value(rw)?),
        };
        let holder = if storage.is_plain { storage.unit } else { features.scalar(cx, storage.unit)? };
        Ok(Self { storage, pointer, shift: shift.map(|shift| rw.resize(shift, holder)), holder })
    }

    /// The integer type as wide as a part.
    fn bits_type(&self, rw: &Rewriter) -> Type {
        rw.cx().int_type(self.storage.part.bit_width(rw.cx()).unwrap_or(self.storage.bits[0]))
    }

    /// The part in a unit.
    pub(super) fn decode(&self, rw: &mut Rewriter, unit: Value) -> Value {
        let part = self.storage.part;
        if self.storage.is_plain {
            return rw.cast(unit, part);
        }
        let word = rw.convert_by(ops::U_CONVERT, unit, self.holder);
        let word = self.shift.map_or(word, |shift| rw.apply(arith::SHRUI, &[word, shift]));
        if part == Type::I1 {
            let byte = rw.with_int(arith::ANDI, word, 0xff);
            return rw.compare_to("ne", byte, 0);
        }
        let bits = self.bits_type(rw);
        let bits = rw.resize(word, bits);
        rw.reinterpret(bits, part)
    }

    /// A unit that has the part in its place, and zeros elsewhere.
    pub(super) fn encode(&self, rw: &mut Rewriter, part: Value) -> Value {
        if self.storage.is_plain {
            return rw.cast(part, self.storage.unit);
        }
        let bits = self.bits_type(rw);
        let bits = rw.reinterpret(part, bits);
        let word = rw.resize(bits, self.holder);
        let word = self.shift.map_or(word, |shift| rw.apply(arith::SHLI, &[word, shift]));
        rw.convert_by(ops::U_CONVERT, word, self.storage.unit)
    }

    /// The bits of the other parts in the unit, if there are any.
    pub(super) fn neighbours(&self, rw: &mut Rewriter) -> Option<Value> {
        let (shift, own) = (self.shift?, rw.int(self.holder, (1 << self.storage.bits[0]) - 1));
        let own = rw.apply(arith::SHLI, &[own, shift]);
        Some(rw.with_int(arith::XORI, own, -1))
    }

    pub(super) fn read(&self, rw: &mut Rewriter) -> Value {
        let unit = rw.emit(ops::LOAD, &[self.pointer], self.storage.unit);
        self.decode(rw, unit)
    }

    /// Other invocations may be writing the neighbours.
    pub(super) fn write(&self, rw: &mut Rewriter, part: Value) {
        let unit = self.encode(rw, part);
        match self.neighbours(rw) {
            Some(neighbours) => {
                self.atomic(rw, ops::ATOMIC_AND, &[neighbours], MemorySemantics::None);
                self.atomic(rw, ops::ATOMIC_OR, &[unit], MemorySemantics::None);
            }
            None => _ = rw.build(NewOp::new(ops::STORE).operands(&[self.pointer, unit])),
        }
    }
}

impl Buffer {
    pub(super) fn check_writable(&self) -> Match {
        match self.storage.class {
            _ if self.is_shared_global => Err(format!("writes to a global, and {}", globals::SHARED).into()),
            class @ (StorageClass::Uniform | StorageClass::PushConstant) => {
                Err(format!("writes to {class} memory, which a shader can only read").into())
            }
            _ => Ok(()),
        }
    }
}

impl Memory {
    /// What `access` gives for the buffer that a view shows.
    pub(super) fn in_buffer(
        &self,
        rw: &mut Rewriter,
        view: &View,
        results: &[Type],
        access: impl Fn(&mut Rewriter, &Buffer) -> Result<Vec<Value>, Refusal>,
    ) -> Result<Vec<Value>, Refusal> {
        let access = |rw: &mut Rewriter, number: i64| access(rw, &self.buffers[number as usize]);
        if let Size::Known(number @ 0..) = view.buffer {
            return access(rw, number);
        }
        let number = view.buffer.value(rw)?;
        rw.switch(number, &view.candidates, results, access)
    }

    /// The slot of each part of the element at `place`.
    fn slots(&self, rw: &mut Rewriter, buffer: &Buffer, element: Type, place: Size) -> Result<Vec<Slot>, Refusal> {
        let (first, [row, padded]) = (place.times(rw, Size::Known(buffer.storage.parts)), row_length(rw.cx(), element));
        let count = if buffer.storage.part == element { 1 } else { lane_count(rw.cx(), element)? as i64 };
        let slot = |lane| {
            let part = first.plus(rw, Size::Known(lane / row * padded + lane % row));
            Slot::new(rw, self.features, buffer, part)
        };
        (0..count).map(slot).collect()
    }

    pub(super) fn read(&self, rw: &mut Rewriter, view: &View, indices: &[Size]) -> Result<Value, Refusal> {
        let (element, place) = (view.ty.element(rw.cx()), view.locate(rw, indices));
        let read = self.in_buffer(rw, view, &[element], |rw, buffer| {
            let parts: Vec<Value> = self.slots(rw, buffer, element, place)?.iter().map(|slot| slot.read(rw)).collect();
            Ok(if buffer.storage.part == element { parts } else { vec![rw.join_lanes(&parts, element)] })
        });
        Ok(read?[0])
    }

    pub(super) fn write(&self, rw: &mut Rewriter, view: &View, indices: &[Size], value: Value) -> Match {
        let (element, place) = (view.ty.element(rw.cx()), view.locate(rw, indices));
        let written = self.in_buffer(rw, view, &[], |rw, buffer| {
            buffer.check_writable()?;
            let parts = if buffer.storage.part == element { vec![value] } else { rw.split_lanes(value) };
            self.slots(rw, buffer, element, place)?.iter().zip(parts).for_each(|(slot, part)| slot.write(rw, part));
            Ok(Vec::new())
        });
        written.map(drop)
    }

    pub(super) fn load(&self, rw: &mut Rewriter, op: OpId) -> Result<Value, Refusal> {
        let (view, indices) = (self.view(rw.operand(op, 0))?, Size::each_of(rw, &rw.operands(op)[1..]));
        self.read(rw, view, &indices)
    }

    pub(super) fn store(&self, rw: &mut Rewriter, op: OpId) -> Match {
        let (view, indices) = (self.view(rw.operand(op, 1))?, Size::each_of(rw, &rw.operands(op)[2..]));
        self.write(rw, view, &indices, rw.operand(op, 0))
    }

    /// A loop for each dimension.
    pub(super) fn copy(&self, rw: &mut Rewriter, op: OpId) -> Match {
        let (source, target) = (self.view(rw.operand(op, 0))?, self.view(rw.operand(op, 1))?);
        let [lower, step] = [0, 1].map(|number| rw.int(Type::INDEX, number));
        let mut bounds = Vec::new();
        for (&size, &other) in source.sizes.iter().zip(&target.sizes) {
            let prefers_other = size == Size::Unknown || matches!(other, Size::Known(_));
            let upper = if prefers_other { other } else { size }.value(rw)?;
            bounds.push(Bounds { lower, upper, step });
        }
        loop_nest(rw, &bounds, &[], |rw, indices, _| {
            let indices = Size::each_of(rw, indices);
            let value = self.read(rw, source, &indices)?;
            self.write(rw, target, &indices, value)
        })
    }
}
