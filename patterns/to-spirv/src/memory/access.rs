//! Reading and writing the elements of a memref.

use spirula::{Context, Match, OpId, Refusal, Rewriter, Type, Value};
use spirula_legalize::buffer::{Array, BitField, Sum};
use spirula_scf::build::{Bounds, loop_nest};
use spirula_spirv::{StorageClass, build, ops};

use super::buffers::Buffer;
use super::size::Size;
use super::storage::{Storage, is_own, padded_lane};
use super::views::StridedView;
use super::windows::Pieces;
use super::{Memory, globals};
use crate::build::Build;
use crate::features::{Features, is_short_vector, lane_count};

/// Turns parts into units, and back.
#[derive(Clone, Copy)]
pub(super) struct Codec {
    storage: Storage,
    /// The type that holds a unit while it is worked on.
    holder: Type,
}

impl Codec {
    pub(super) fn new(cx: &Context, features: Features, storage: Storage) -> Result<Self, Refusal> {
        let holder = if storage.is_plain { storage.unit } else { features.scalar(cx, storage.unit)? };
        Ok(Self { storage, holder })
    }

    /// The integer type as wide as a part.
    fn bits_type(self, rw: &Rewriter) -> Type {
        rw.cx().int_type(self.storage.part.bit_width(rw.cx()).unwrap_or(self.storage.part_bits))
    }

    /// The value of the part in a field of a unit, or else in its lowest bits.
    pub(super) fn decode(self, rw: &mut Rewriter, unit: Value, field: Option<BitField>) -> Value {
        let ty = self.storage.part;
        if self.storage.is_plain {
            return rw.cast(unit, ty);
        }
        let word = build::convert(rw, ops::U_CONVERT, unit, self.holder);
        let word = field.map_or(word, |field| field.extract(rw, word));
        if ty == Type::I1 {
            let byte = build::low_bits(rw, word, 8);
            return rw.compare_to("ne", byte, 0);
        }
        let bits_type = self.bits_type(rw);
        let bits = rw.resize(word, bits_type);
        rw.reinterpret(bits, ty)
    }

    /// A unit that has this value in its lowest bits, and zeros above them.
    pub(super) fn encode(self, rw: &mut Rewriter, value: Value) -> Value {
        if self.storage.is_plain {
            return rw.cast(value, self.storage.unit);
        }
        let bits_type = self.bits_type(rw);
        let bits = rw.reinterpret(value, bits_type);
        let word = rw.resize(bits, self.holder);
        build::convert(rw, ops::U_CONVERT, word, self.storage.unit)
    }
}

/// The array in a variable that has this storage.
pub(super) fn array_of(features: Features, storage: Storage, variable: Value) -> Array {
    Array {
        variable,
        is_in_struct: true,
        row_length: storage.units_per_row as u64,
        scalar_bits: storage.unit_bits,
        offset_type: features.index,
        index_type: features.index,
        is_shared: !is_own(storage.class),
        is_volatile: false,
    }
}

/// Where an element is in its buffer, or one lane of an element.
pub(super) struct Part {
    codec: Codec,
    array: Array,
    /// Points to the unit, or to its low word if it is split.
    pub(super) pointer: Value,
    /// Points to the high word of a unit that is split.
    high_word: Option<Value>,
    /// The part's bits, if it shares its unit with others.
    pub(super) field: Option<BitField>,
    /// The rest of a number, if the fields above are only for its lowest piece.
    pub(super) pieces: Option<Pieces>,
}

impl Part {
    /// The part that has this number in the buffer.
    pub(super) fn new(rw: &mut Rewriter, features: Features, buffer: &Buffer, number: Size) -> Result<Self, Refusal> {
        match buffer.window {
            Some(window) => window.part(rw, features, buffer, number),
            None => Self::in_storage(rw, features, buffer, buffer.storage, number),
        }
    }

    /// The part that has this number, from the start of the buffer's variable, if that is taken to have this storage.
    pub(super) fn in_storage(
        rw: &mut Rewriter,
        features: Features,
        buffer: &Buffer,
        storage: Storage,
        number: Size,
    ) -> Result<Self, Refusal> {
        let codec = Codec::new(rw.cx(), features, storage)?;
        let (is_split, storage) = (storage.is_split, storage.declared());
        let offset = match number.times(rw, Size::Known(if is_split { 2 } else { 1 })) {
            // A larger number becomes an `index` constant, which is checked against the width of an index.
            Size::Known(number) if i32::try_from(number).is_ok() => Sum::default().plus(number),
            number => {
                let index = number.value(rw)?;
                Sum::of(rw.cast(index, features.index))
            }
        };
        let variable = buffer.private_copy.filter(|_| offset.as_constant().is_none()).unwrap_or(buffer.pointer);
        let array = array_of(features, storage, variable);
        let position = array.locate(rw, &offset, storage.part_bits, storage.part_bits);
        let pointer = array.scalar_pointer(rw, &position.index);
        let high_word = is_split.then(|| array.scalar_pointer(rw, &position.index.plus(1)));
        Ok(Self { codec, array, pointer, high_word, field: position.field, pieces: None })
    }

    /// The value of the part in a unit.
    pub(super) fn decode(&self, rw: &mut Rewriter, unit: Value) -> Value {
        self.codec.decode(rw, unit, self.field)
    }

    /// A unit that has this value in its lowest bits, and zeros above them.
    pub(super) fn encode(&self, rw: &mut Rewriter, value: Value) -> Value {
        self.codec.encode(rw, value)
    }

    pub(super) fn read(&self, rw: &mut Rewriter) -> Value {
        let mut unit = self.array.load(rw, self.pointer);
        if let Some(high_word) = self.high_word {
            let high = self.array.load(rw, high_word);
            let words = build::from_lanes(rw, &[unit, high]);
            unit = build::bitcast(rw, words, self.codec.storage.unit);
        }
        let value = self.decode(rw, unit);
        self.pieces.as_ref().map_or(value, |pieces| pieces.join(rw, value))
    }

    pub(super) fn write(&self, rw: &mut Rewriter, value: Value) {
        let value = self.pieces.as_ref().map_or(value, |pieces| pieces.split(rw, value));
        let bits = self.encode(rw, value);
        let Some(high_word) = self.high_word else { return self.array.store(rw, self.pointer, self.field, bits) };
        let pair = rw.cx().vector_type(&[2], Type::I32);
        let words = build::bitcast(rw, bits, pair);
        for (pointer, word) in [self.pointer, high_word].into_iter().zip(build::lanes(rw, words)) {
            self.array.store(rw, pointer, None, word);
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
    /// Builds `access` for the buffer that a view shows, or for each that it may show. Gives the value of type `ty` that
    /// `access` gives. That type must convert to one SPIR-V type.
    pub(super) fn in_buffer(
        &self,
        rw: &mut Rewriter,
        view: &StridedView,
        ty: Option<Type>,
        access: impl Fn(&mut Rewriter, &Buffer) -> Result<Option<Value>, Refusal>,
    ) -> Result<Option<Value>, Refusal> {
        if let Size::Known(number @ 0..) = view.buffer {
            return access(rw, &self.buffers[number as usize]);
        }
        let chosen = view.buffer.value(rw)?;
        let converted = self.features.type_converter().convert(rw.cx(), ty.as_slice())?.pop();
        let precedes = |rw: &mut Rewriter, &number: &i64| rw.compare_to("ult", chosen, number);
        let mut outcome = Ok(());
        let value = build::dispatch(rw, &view.candidates, converted, &precedes, &mut |rw, &number| {
            let value = access(rw, &self.buffers[number as usize]).map_err(|why| outcome = Err(why)).ok()?;
            Some(rw.cast(value?, converted?))
        });
        outcome?;
        Ok(value.zip(ty).map(|(value, ty)| rw.cast(value, ty)))
    }

    /// As [`in_buffer`](Self::in_buffer), for an access that gives a value.
    pub(super) fn value_from_buffer(
        &self,
        rw: &mut Rewriter,
        view: &StridedView,
        ty: Type,
        access: impl Fn(&mut Rewriter, &Buffer) -> Result<Value, Refusal>,
    ) -> Result<Value, Refusal> {
        let value = self.in_buffer(rw, view, Some(ty), |rw, buffer| access(rw, buffer).map(Some))?;
        Ok(value.expect("an access of a type gives a value"))
    }

    /// One part of the element at `place`: a lane, or with lane 0 all of an element that is stored whole.
    fn part(
        &self,
        rw: &mut Rewriter,
        buffer: &Buffer,
        element: Type,
        place: Size,
        lane: usize,
    ) -> Result<Part, Refusal> {
        let first = place.times(rw, Size::Known(buffer.storage.parts));
        let number = first.plus(rw, Size::Known(padded_lane(rw.cx(), element, lane as i64)));
        Part::new(rw, self.features, buffer, number)
    }

    pub(super) fn read(&self, rw: &mut Rewriter, view: &StridedView, indices: &[Size]) -> Result<Value, Refusal> {
        let cx = rw.cx();
        let element = view.ty.element(cx);
        let place = view.locate(rw, indices);
        let lanes = 0..lane_count(cx, element)?;
        let read_part =
            |rw: &mut Rewriter, buffer: &Buffer, lane| Ok(self.part(rw, buffer, element, place, lane)?.read(rw));
        if element.is_vector(cx) && !is_short_vector(cx, element) {
            // SPIR-V has no such vector, so each lane chooses its buffer.
            let read_lane =
                |lane| self.value_from_buffer(rw, view, element.element(cx), |rw, buffer| read_part(rw, buffer, lane));
            let lanes = lanes.map(read_lane).collect::<Result<Vec<_>, _>>()?;
            return Ok(rw.join_lanes(&lanes, element));
        }
        self.value_from_buffer(rw, view, element, |rw, buffer| {
            if buffer.storage.part == element {
                return read_part(rw, buffer, 0);
            }
            let lanes = lanes.clone().map(|lane| read_part(rw, buffer, lane)).collect::<Result<Vec<_>, _>>()?;
            Ok(rw.join_lanes(&lanes, element))
        })
    }

    pub(super) fn write(&self, rw: &mut Rewriter, view: &StridedView, indices: &[Size], value: Value) -> Match {
        let element = view.ty.element(rw.cx());
        let place = view.locate(rw, indices);
        self.in_buffer(rw, view, None, |rw, buffer| {
            buffer.check_writable()?;
            let parts = if buffer.storage.part == element { vec![value] } else { rw.split_lanes(value) };
            for (lane, value) in parts.into_iter().enumerate() {
                self.part(rw, buffer, element, place, lane)?.write(rw, value);
            }
            Ok(None)
        })?;
        Ok(())
    }

    /// The view and the indices of a `memref.load`, `memref.store` or `memref.atomic_rmw`.
    pub(super) fn accessed(&self, rw: &Rewriter, op: OpId) -> Result<(&StridedView, Vec<Size>), Refusal> {
        Ok((self.view(rw.named_operand(op, "memref"))?, Size::each_of(rw, rw.operand_group(op, "indices"))))
    }

    pub(super) fn load(&self, rw: &mut Rewriter, op: OpId) -> Result<Value, Refusal> {
        let (view, indices) = self.accessed(rw, op)?;
        self.read(rw, view, &indices)
    }

    pub(super) fn store(&self, rw: &mut Rewriter, op: OpId) -> Match {
        let (view, indices) = self.accessed(rw, op)?;
        self.write(rw, view, &indices, rw.named_operand(op, "value"))
    }

    /// Copies element by element, with a loop for each dimension.
    pub(super) fn copy(&self, rw: &mut Rewriter, op: OpId) -> Match {
        let source = self.view(rw.named_operand(op, "source"))?;
        let target = self.view(rw.named_operand(op, "target"))?;
        let [lower, step] = [0, 1].map(|number| rw.int(Type::INDEX, number));
        let mut bounds = Vec::new();
        for (&source_size, &target_size) in source.sizes.iter().zip(&target.sizes) {
            // The two are equal when it runs, so the one that is better known serves.
            let prefers_target = source_size == Size::Unknown || matches!(target_size, Size::Known(_));
            let size = if prefers_target { target_size } else { source_size };
            bounds.push(Bounds { lower, upper: size.value(rw)?, step });
        }
        loop_nest(rw, &bounds, &[], |rw, indices, _| {
            let indices = Size::each_of(rw, indices);
            let value = self.read(rw, source, &indices)?;
            self.write(rw, target, &indices, value)
        })
    }
}
