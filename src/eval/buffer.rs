//! The memory behind memrefs: a row of cells that its views share, and how a view packs several cells into an element.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Datum, Stop};
use crate::num::{Float, Int};

const OUTSIDE: Stop = Stop::Undefined("the access is outside the buffer");
const FREED: Stop = Stop::Undefined("the buffer has been freed");

/// Two are equal if they are the same memory.
#[derive(Clone, Debug)]
pub(super) struct Buffer(Arc<Mutex<Content>>);

#[derive(Debug)]
struct Content {
    /// `None` once it is freed.
    cells: Option<Vec<Datum>>,
    is_constant: bool,
    /// Whether the program may free it, as it may not a global or what is on the stack.
    is_on_heap: bool,
}

impl Buffer {
    pub(super) fn new(cells: Vec<Datum>) -> Buffer {
        Buffer(Arc::new(Mutex::new(Content { cells: Some(cells), is_constant: false, is_on_heap: true })))
    }

    fn content(&self) -> MutexGuard<'_, Content> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn load(&self, position: usize) -> Result<Datum, Stop> {
        let Some(cells) = &self.content().cells else { return Err(FREED) };
        if position < cells.len() { Ok(cells[position].clone()) } else { Err(OUTSIDE) }
    }

    pub(super) fn store(&self, position: usize, element: Datum) -> Result<(), Stop> {
        match &mut *self.content() {
            Content { is_constant: true, .. } => Err(Stop::Undefined("the buffer is constant")),
            Content { cells: None, .. } => Err(FREED),
            Content { cells: Some(cells), .. } => cells.get_mut(position).map(|cell| *cell = element).ok_or(OUTSIDE),
        }
    }

    pub(super) fn free(&self) -> Result<(), Stop> {
        let mut content = self.content();
        if !content.is_on_heap {
            return Err(Stop::Undefined("the buffer is not on the heap"));
        }
        content.cells.take().map(drop).ok_or(FREED)
    }

    pub(super) fn freeze(&self) {
        self.content().is_constant = true;
    }

    /// Takes the right to free it from the program.
    pub(super) fn pin(&self) {
        self.content().is_on_heap = false;
    }

    /// Frees it, wherever it is.
    pub(super) fn expire(&self) {
        self.content().cells = None;
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Buffer) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Buffer {}

impl Hash for Buffer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

/// How the elements of a view are made of cells, where they are not one each.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Packing {
    /// The cell at which element 0 starts. Where cells are vectors, this counts their lanes.
    start: usize,
    /// How many lanes a cell has.
    cell_lanes: usize,
    /// How many numbers an element has, if it is a vector.
    lanes: Option<usize>,
    /// If cells are bytes: zero in the format of a number, and the bytes that one takes.
    format: Option<(Datum, usize)>,
}

impl Packing {
    /// Vectors of `lanes` numbers in a view that is packed as `inner`, from its element `offset` on. Its own elements have
    /// `held` lanes.
    pub(super) fn vectors(inner: Option<&Packing>, offset: i64, held: usize, lanes: usize) -> Option<Packing> {
        let inner = inner.cloned().unwrap_or(Packing { start: 0, cell_lanes: held, lanes: Some(held), format: None });
        let start = inner.first_cell(usize::try_from(offset).ok()?, 0).ok()?;
        Some(Packing { start, lanes: Some(lanes), ..inner })
    }

    /// Numbers in the bytes of a view that is packed as `inner`, from its byte `offset` on.
    pub(super) fn bytes(inner: Option<&Packing>, offset: i64, zero: Datum, lanes: Option<usize>) -> Option<Packing> {
        let start = inner.map_or(0, |inner| inner.start).checked_add(offset.try_into().ok()?)?;
        let bytes = zero.bit_pattern()?.width().div_ceil(8).next_power_of_two() as usize;
        Some(Packing { start, cell_lanes: 1, lanes, format: Some((zero, bytes)) })
    }

    fn first_cell(&self, position: usize, lane: usize) -> Result<usize, Stop> {
        let size = self.format.as_ref().map_or(1, |&(_, bytes)| bytes);
        let number = position.checked_mul(self.lanes.unwrap_or(1)).and_then(|first| first.checked_add(lane));
        number.and_then(|number| number.checked_mul(size)?.checked_add(self.start)).ok_or(OUTSIDE)
    }

    pub(super) fn load(&self, buffer: &Buffer, position: usize) -> Result<Datum, Stop> {
        let number = |lane| self.load_number(buffer, self.first_cell(position, lane)?);
        match self.lanes {
            None => number(0),
            Some(lanes) => (0..lanes).map(number).collect::<Result<_, _>>().map(Datum::list),
        }
    }

    fn load_number(&self, buffer: &Buffer, cell: usize) -> Result<Datum, Stop> {
        let Some((zero, size)) = &self.format else {
            return Ok(buffer.load(cell / self.cell_lanes)?.lane(cell % self.cell_lanes).clone());
        };
        let cells: Vec<Datum> = (0..*size).map(|byte| buffer.load(cell + byte)).collect::<Result<_, _>>()?;
        let bytes: Option<Vec<u8>> = cells.iter().map(|cell| Some(cell.as_int()?.to_u64()? as u8)).collect();
        let Some(bytes) = bytes else { return Ok(Datum::Poison) };
        let width = zero.bit_pattern().ok_or(Stop::Unknown)?.width();
        let bits = Int::from_le_bytes(width, &bytes[..width.div_ceil(8) as usize]);
        Ok(zero.as_float().map_or(bits.clone().into(), |zero| Float::from_bit_pattern(zero.kind(), &bits).into()))
    }

    pub(super) fn store(&self, buffer: &Buffer, position: usize, element: &Datum) -> Result<(), Stop> {
        for (lane, number) in element.lanes(self.lanes.unwrap_or(1)).enumerate() {
            let cell = self.first_cell(position, lane)?;
            let Some((_, size)) = self.format else {
                let mut lanes = Vec::from_iter(buffer.load(cell / self.cell_lanes)?.lanes(self.cell_lanes).cloned());
                lanes[cell % self.cell_lanes] = number.clone();
                buffer.store(cell / self.cell_lanes, Datum::list(lanes))?;
                continue;
            };
            let mut bytes = Vec::new();
            number.bit_pattern().inspect(|bits| bits.write_le_bytes(&mut bytes));
            for byte in 0..size {
                buffer.store(cell + byte, bytes.get(byte).map(|&byte| Int::new(8, byte.into())).into())?;
            }
        }
        Ok(())
    }
}
