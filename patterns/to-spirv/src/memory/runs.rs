//! Loads and stores a *run* of adjacent elements with one instruction, where its place is a multiple of its length.
//!
//! That takes an array of vectors. Workgroup and uniform memory are declared as one. The buffer of an argument may have
//! any length, so it stays an array of scalars and gets a *twin*: a second argument at the same binding, with vectors.

use spirula::{Context, Refusal, Rewriter, Type, Value};
use spirula_legalize::buffer::Sum;
use spirula_spirv::{StorageClass, build, ops};

use super::Memory;
use super::access::{Codec, array_of};
use super::buffers::Buffer;
use super::size::Size;
use super::storage::{Storage, is_own};
use super::views::StridedView;
use crate::build::Build;

/// The lengths of the vectors that runs are stored as, longest first.
const ROW_LENGTHS: [i64; 3] = [4, 2, 1];

/// A way to access a buffer in runs.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    buffer: usize,
    /// The buffer's storage, with a row for each run.
    storage: Storage,
    /// How many elements a run has.
    pub(super) length: usize,
}

/// An argument that shows the buffer of another one in rows.
pub(super) struct Twin {
    pub(super) value: Value,
    /// The index of the other argument.
    pub(super) original: usize,
}

impl Buffer {
    /// Each storage that the buffer has or that a twin could have, longest rows first.
    fn row_storages(&self, cx: &Context, memory: &Memory, element: Type) -> Vec<Storage> {
        let own = self.storage;
        if own.part != element
            || own.parts != 1
            || own.is_split
            || self.window.is_some()
            || is_own(own.class)
            || own.class == StorageClass::PushConstant
        {
            return Vec::new();
        }
        if self.argument.is_none() || own.class != StorageClass::StorageBuffer {
            return vec![own];
        }
        // Numbers that have to be unpacked anyway are taken a word at a time.
        let is_packed = !own.is_plain && own.part_bits <= 32;
        let base = if is_packed { Storage::new(cx, memory.features, element, own.class, Type::I32) } else { Ok(own) };
        base.into_iter().flat_map(|base| ROW_LENGTHS.map(|units_per_row| Storage { units_per_row, ..base })).collect()
    }
}

impl Memory {
    /// The longest runs that cover a block of a view. The block starts at `corner`, and has this many elements along
    /// each of these dimensions of the view. Runs lie along the last of them.
    pub(super) fn runs_for(
        &self,
        rw: &mut Rewriter,
        view: &StridedView,
        corner: &[Size],
        block: &[(usize, i64)],
    ) -> Option<Runs> {
        let cx = rw.cx();
        let element = view.ty.element(cx);
        let (&(axis, row), outer) = block.split_last()?;
        let Size::Known(number @ 0..) = view.buffer else { return None };
        if view.strides[axis] != Size::Known(1) || element.is_vector(cx) {
            return None;
        }
        let steps = outer.iter().filter(|&&(_, count)| count > 1).map(|&(axis, _)| view.strides[axis]);
        let multiples = [view.locate(rw, corner), Size::Known(row)].into_iter().chain(steps);
        let mut alignments = self.alignments.borrow_mut();
        let zeros = multiples.map(|size| alignments.trailing_zeros(rw, size)).min()?;

        let buffer = number as usize;
        let runs = |storage: Storage| {
            let length = (storage.units_per_row * storage.parts_per_unit()) as usize;
            (length > 1 && length.ilog2() <= zeros).then_some(Runs { buffer, storage, length })
        };
        self.buffers[buffer].row_storages(cx, self, element).into_iter().find_map(runs)
    }

    /// The pointer to the run that starts at these indices.
    fn run_pointer(&self, rw: &mut Rewriter, runs: Runs, view: &StridedView, at: &[Size]) -> Result<Value, Refusal> {
        let variable = self.variable_for(rw, runs)?;
        let place = view.locate(rw, at).value(rw)?;
        let place = Sum::of(rw.cast(place, self.features.index));
        let row = place.divided(rw, runs.length as u64, self.features.index);
        Ok(array_of(self.features, runs.storage, variable).row_pointer(rw, &row))
    }

    /// The buffer itself if its rows are these runs, and else its twin.
    fn variable_for(&self, rw: &mut Rewriter, runs: Runs) -> Result<Value, Refusal> {
        let buffer = &self.buffers[runs.buffer];
        let has_rows =
            (buffer.storage.unit, buffer.storage.units_per_row) == (runs.storage.unit, runs.storage.units_per_row);
        let Some(original) = buffer.argument.filter(|_| !has_rows) else { return Ok(buffer.pointer) };
        let ty = runs.storage.pointer(rw.cx(), buffer.extent(rw))?;
        let mut twins = self.twins.borrow_mut();
        if let Some(twin) = twins.iter().find(|twin| twin.original == original && rw.ty(twin.value) == ty) {
            return Ok(twin.value);
        }
        let entry = rw.entry(rw.root()).expect("a kernel has a body");
        let loc = rw.value_loc(rw.args(entry)[original]);
        let value = rw.add_arg(entry, ty, loc);
        twins.push(Twin { value, original });
        Ok(value)
    }

    /// The run that starts at these indices, as a vector.
    pub(super) fn read_run(
        &self,
        rw: &mut Rewriter,
        runs: Runs,
        view: &StridedView,
        at: &[Size],
    ) -> Result<Value, Refusal> {
        let storage = runs.storage;
        let ty = rw.cx().vector_type(&[runs.length as i64], storage.part);
        let pointer = self.run_pointer(rw, runs, view, at)?;
        let row = build::load(rw, pointer);
        if storage.is_plain {
            return Ok(rw.cast(row, ty));
        }
        let codec = Codec::new(rw.cx(), self.features, storage)?;
        let mut lanes = Vec::new();
        for unit in build::lanes(rw, row) {
            for shift in (0..storage.unit_bits).step_by(storage.part_bits as usize) {
                let shifted = build::binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, unit, shift.into());
                lanes.push(codec.decode(rw, shifted, None));
            }
        }
        Ok(rw.join_lanes(&lanes, ty))
    }

    /// Stores a vector as the run that starts at these indices.
    pub(super) fn write_run(
        &self,
        rw: &mut Rewriter,
        runs: Runs,
        view: &StridedView,
        at: &[Size],
        vector: Value,
    ) -> Result<(), Refusal> {
        let storage = runs.storage;
        self.buffers[runs.buffer].check_writable()?;
        let pointer = self.run_pointer(rw, runs, view, at)?;
        let row = if storage.is_plain {
            let row_type = rw.cx().vector_type(&[storage.units_per_row], storage.unit);
            rw.cast(vector, row_type)
        } else {
            let codec = Codec::new(rw.cx(), self.features, storage)?;
            let lanes = rw.split_lanes(vector);
            let pack = |lanes: &[Value]| pack_unit(rw, codec, lanes, storage.part_bits);
            let units: Vec<Value> = lanes.chunks(storage.parts_per_unit() as usize).map(pack).collect();
            build::from_lanes(rw, &units)
        };
        build::store(rw, pointer, row);
        Ok(())
    }
}

/// The unit that holds these numbers, the first in its lowest bits.
fn pack_unit(rw: &mut Rewriter, codec: Codec, lanes: &[Value], bits: u32) -> Value {
    let mut unit = codec.encode(rw, lanes[0]);
    for (&lane, place) in lanes[1..].iter().zip(1..) {
        let encoded = codec.encode(rw, lane);
        let shifted = build::binary_with(rw, ops::SHIFT_LEFT_LOGICAL, encoded, place * i64::from(bits));
        unit = build::binary(rw, ops::BITWISE_OR, unit, shifted);
    }
    unit
}
