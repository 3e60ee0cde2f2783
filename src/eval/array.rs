//! Tensors and memrefs as the interpreter sees them: sizes, and strides into a row of cells.
//! Invariant: there are as many strides as sizes, and no size is negative.

use std::sync::Arc;

use super::buffer::{Buffer, Packing};
use super::{Datum, Stop};
use crate::{AttrKind, Context, DYNAMIC, Type, TypeKind};

/// The most elements that one tensor or buffer may spell out. A splat may have any number.
pub(super) const MAX_ELEMENTS: usize = 1 << 26;

pub(super) const POISON_INDEX: Stop = Stop::Undefined("an index or a size is poison");
const OUT_OF_BOUNDS: Stop = Stop::Undefined("an index is out of bounds");
pub(super) const TOO_LARGE: Stop = Stop::Limit("needs more than 67108864 elements in one tensor or buffer");

/// A tensor, or a view of a buffer. The copies and the slices of a view share its buffer, while a tensor is a value:
/// writing to one changes no other.
///
/// ```
/// use spirula::eval::{Array, Datum};
///
/// let buffer = Array::buffer(&[2, 3], Datum::from(false))?;
/// let mut last_column = buffer.slice(&[0, 2], &[2, 1], &[1, 1])?;
/// last_column.set(&[1, 0], true.into())?;
/// assert_eq!(buffer.get(&[1, 2])?, true.into());
/// # Ok::<(), spirula::eval::Stop>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Array {
    sizes: Vec<i64>,
    strides: Vec<i64>,
    offset: i64,
    cells: Cells,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Cells {
    /// A list or a splat.
    Value(Datum),
    Shared(Buffer, Option<Arc<Packing>>),
}

impl Array {
    /// A tensor of `elements`, which are a list in row-major order or a splat.
    pub fn tensor(sizes: &[i64], elements: Datum) -> Result<Array, Stop> {
        let count = Array::count(sizes)?;
        match &elements {
            Datum::List(list) if list.len() != count => Err(Stop::Undefined("the numbers of elements differ")),
            Datum::Opaque(_) | Datum::Array(_) => Err(Stop::Unknown),
            _ => Ok(Array::row_major(sizes, Cells::Value(elements))),
        }
    }

    /// A new buffer that holds `elements`, which are a list in row-major order or a splat.
    pub fn buffer(sizes: &[i64], elements: Datum) -> Result<Array, Stop> {
        let elements = Array::tensor(sizes, elements)?.elements()?;
        let cells = spelled_out(&elements, Array::count(sizes)?)?;
        Ok(Array::row_major(sizes, Cells::Shared(Buffer::new(cells), None)))
    }

    /// A new buffer, just large enough for this layout, whose elements are poison.
    pub fn strided_buffer(offset: i64, sizes: &[i64], strides: &[i64]) -> Result<Array, Stop> {
        let reaches =
            sizes.iter().zip(strides).map(|(&size, &stride)| size.max(1).saturating_sub(1).saturating_mul(stride));
        let highest = reaches.fold(offset, |highest, reach| highest.saturating_add(reach.max(0)));
        Array::buffer(&[highest.saturating_add(1)], Datum::Poison)?.with_layout(offset, sizes, strides)
    }

    /// A new buffer with these elements, and with the strides and the offset that a memref type states.
    pub fn to_buffer(&self, cx: &Context, memref: Type) -> Result<Array, Stop> {
        let layout = if let TypeKind::MemRef { layout, .. } = *memref.kind(cx) { layout } else { None };
        let Some(AttrKind::Strided(stated, offset)) = layout.map(|layout| layout.kind(cx)) else {
            return Array::buffer(&self.sizes, self.elements()?);
        };
        // Each open stride steps over all that the stated ones and the open ones after it reach.
        let reaches = self.sizes.iter().zip(stated).filter(|(_, stride)| **stride != DYNAMIC);
        let mut span = reaches.map(|(&size, &stride)| size.saturating_mul(stride)).fold(1, i64::max);
        let mut strides = stated.to_vec();
        for (stride, &size) in strides.iter_mut().zip(&self.sizes).rev().filter(|(stride, _)| **stride == DYNAMIC) {
            (*stride, span) = (span, span.saturating_mul(size));
        }
        let mut buffer = Array::strided_buffer(if *offset == DYNAMIC { 0 } else { *offset }, &self.sizes, &strides)?;
        buffer.copy_from(self).map(|()| buffer)
    }

    /// The elements as indices or sizes, read as signed. Poison is undefined behaviour.
    pub fn to_indices(&self) -> Result<Vec<i64>, Stop> {
        let index = |element: &Datum| element.as_int().and_then(|index| index.to_i64()).ok_or(POISON_INDEX);
        spelled_out(&self.elements()?, Array::count(&self.sizes)?)?.iter().map(index).collect()
    }

    /// The elements as the nearest `f64`, or `None` if one is no float.
    pub fn to_floats(&self) -> Result<Option<Vec<f64>>, Stop> {
        let elements = spelled_out(&self.elements()?, Array::count(&self.sizes)?)?;
        Ok(elements.iter().map(|element| Some(element.as_float()?.to_f64())).collect())
    }

    /// The size of a dimension that the program names, so that it may be out of range.
    pub fn size(&self, dim: i64) -> Result<i64, Stop> {
        let size = usize::try_from(dim).ok().and_then(|dim| self.sizes.get(dim));
        size.copied().ok_or(Stop::Undefined("there is no such dimension"))
    }

    fn row_major(sizes: &[i64], cells: Cells) -> Array {
        Array { sizes: sizes.to_vec(), strides: Array::row_major_strides(sizes), offset: 0, cells }
    }

    /// The size of each dimension.
    pub fn sizes(&self) -> &[i64] {
        &self.sizes
    }

    /// How many elements lie between neighbours in each dimension.
    pub fn strides(&self) -> &[i64] {
        &self.strides
    }

    /// How many elements lie before the first.
    pub fn offset(&self) -> i64 {
        self.offset
    }

    /// Whether this is a view of a buffer, and no tensor.
    pub fn is_buffer(&self) -> bool {
        matches!(self.cells, Cells::Shared(..))
    }

    /// A number that the views of one buffer share, and no other buffer that is in use has.
    pub fn address(&self) -> Option<usize> {
        self.shared().map(Buffer::address)
    }

    pub(super) fn shared(&self) -> Option<&Buffer> {
        if let Cells::Shared(buffer, _) = &self.cells { Some(buffer) } else { None }
    }

    fn position(&self, index: &[i64]) -> Result<usize, Stop> {
        let (sizes, strides) = (&*self.sizes, &*self.strides);
        if index.len() != sizes.len() {
            return Err(Stop::Undefined("the number of indices is not the rank"));
        }
        let (mut position, mut dim) = (self.offset, 0);
        while dim < index.len() {
            if index[dim] < 0 || index[dim] >= sizes[dim] {
                return Err(OUT_OF_BOUNDS);
            }
            position = position.wrapping_add(index[dim].wrapping_mul(strides[dim]));
            dim += 1;
        }
        if position < 0 { Err(OUT_OF_BOUNDS) } else { Ok(position as usize) }
    }

    /// The element at `index`.
    pub fn get(&self, index: &[i64]) -> Result<Datum, Stop> {
        let position = self.position(index)?;
        match &self.cells {
            Cells::Value(elements) => Ok(elements.lane(position).clone()),
            Cells::Shared(buffer, None) => buffer.load(position),
            Cells::Shared(buffer, Some(packing)) => packing.load(buffer, position),
        }
    }

    /// Replaces the element at `index`.
    pub fn set(&mut self, index: &[i64], element: Datum) -> Result<(), Stop> {
        let position = self.position(index)?;
        match &mut self.cells {
            Cells::Shared(buffer, None) => buffer.store(position, element),
            Cells::Shared(buffer, Some(packing)) => packing.store(buffer, position, &element),
            Cells::Value(Datum::List(list)) => {
                *Arc::make_mut(list).get_mut(position).ok_or(OUT_OF_BOUNDS)? = element;
                Ok(())
            }
            Cells::Value(splat) => {
                let list = Datum::List(spelled_out(splat, Array::count(&self.sizes)?)?.into());
                *self = Array::row_major(&self.sizes, Cells::Value(list));
                self.set(index, element)
            }
        }
    }

    /// All the elements, as a list in row-major order or a splat.
    pub fn elements(&self) -> Result<Datum, Stop> {
        let count = Array::count(&self.sizes)?;
        match &self.cells {
            _ if count == 0 => return Ok(Datum::List(Arc::default())),
            Cells::Value(Datum::List(list)) if list.len() == count && self.is_row_major() => {
                return Ok(Datum::List(list.clone()));
            }
            Cells::Value(splat) if !matches!(splat, Datum::List(_)) => return Ok(splat.clone()),
            _ if count > MAX_ELEMENTS => return Err(TOO_LARGE),
            _ => {}
        }
        let mut elements = Vec::with_capacity(count);
        Array::each_index(&self.sizes, |index| self.get(index).map(|element| elements.push(element)))?;
        Ok(Datum::List(elements.into()))
    }

    /// Whether the elements lie in row-major order with no gaps.
    pub fn is_row_major(&self) -> bool {
        let dims = self.sizes.iter().zip(&self.strides).zip(Array::row_major_strides(&self.sizes));
        self.sizes.contains(&0) || dims.into_iter().all(|((&size, &stride), wanted)| size == 1 || stride == wanted)
    }

    /// The part that has `sizes` elements in each dimension, `steps` apart from `offsets` on.
    pub fn slice(&self, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Result<Array, Stop> {
        self.check_slice(offsets, sizes, steps)?;
        let skipped = offsets.iter().zip(&self.strides).map(|(&offset, &stride)| offset.wrapping_mul(stride));
        let strides = Vec::from_iter(steps.iter().zip(&self.strides).map(|(&step, &stride)| step.wrapping_mul(stride)));
        self.with_layout(skipped.fold(self.offset, i64::wrapping_add), sizes, &strides)
    }

    fn check_slice(&self, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Result<(), Stop> {
        if [offsets, sizes, steps].iter().any(|list| list.len() != self.sizes.len()) {
            return Err(Stop::Undefined("the number of indices is not the rank"));
        }
        let is_inside = |dim: usize| {
            let last = offsets[dim].saturating_add((sizes[dim] - 1).saturating_mul(steps[dim]));
            (0..self.sizes[dim]).contains(&offsets[dim]) && (0..self.sizes[dim]).contains(&last)
        };
        match Array::count(sizes)? == 0 || (0..sizes.len()).all(is_inside) {
            true => Ok(()),
            false => Err(Stop::Undefined("the slice is out of bounds")),
        }
    }

    /// Replaces the elements of a [`slice`](Self::slice) by a list in row-major order or a splat.
    pub fn write(&mut self, offsets: &[i64], sizes: &[i64], steps: &[i64], elements: &Datum) -> Result<(), Stop> {
        self.check_slice(offsets, sizes, steps)?;
        if matches!(elements, Datum::List(list) if Ok(list.len()) != Array::count(sizes)) {
            return Err(Stop::Undefined("the numbers of elements differ"));
        }
        let (mut place, mut written) = (offsets.to_vec(), 0);
        Array::each_index(sizes, |index| {
            for dim in 0..index.len() {
                place[dim] = offsets[dim] + index[dim] * steps[dim];
            }
            written += 1;
            self.set(&place, elements.lane(written - 1).clone())
        })
    }

    /// Replaces all the elements by those of `source`, which must have the same sizes.
    pub fn copy_from(&mut self, source: &Array) -> Result<(), Stop> {
        if self.sizes != source.sizes {
            return Err(Stop::Undefined("the sizes differ"));
        }
        let rank = self.sizes.len();
        self.write(&vec![0; rank], &source.sizes, &vec![1; rank], &source.elements()?)
    }

    /// The same cells under another layout. The offset counts from the start of the buffer.
    pub fn with_layout(&self, offset: i64, sizes: &[i64], strides: &[i64]) -> Result<Array, Stop> {
        Array::count(sizes)?;
        if sizes.len() != strides.len() {
            return Err(Stop::Unknown);
        }
        Ok(Array { sizes: sizes.to_vec(), strides: strides.to_vec(), offset, cells: self.cells.clone() })
    }

    /// A view of a row-major buffer whose elements have `held` lanes, in which each `lanes` numbers in a row are one vector.
    pub fn as_vectors(&self, sizes: &[i64], held: usize, lanes: usize) -> Result<Array, Stop> {
        let Cells::Shared(buffer, packing) = &self.cells else { return Err(Stop::Unknown) };
        let packing = Packing::vectors(packing.as_deref(), self.offset, held, lanes).filter(|_| self.is_row_major());
        Ok(Array::row_major(sizes, Cells::Shared(buffer.clone(), Some(packing.ok_or(Stop::Unknown)?.into()))))
    }

    /// A view of a buffer of bytes, from byte `shift` on, whose elements are numbers in the format of `zero`, or
    /// vectors of `lanes` such numbers. They are little-endian.
    pub fn from_bytes(&self, shift: i64, sizes: &[i64], zero: Datum, lanes: Option<usize>) -> Result<Array, Stop> {
        let Cells::Shared(buffer, packing) = &self.cells else { return Err(Stop::Unknown) };
        Array::count(sizes)?;
        let packing = Packing::bytes(packing.as_deref(), self.offset.saturating_add(shift), zero, lanes);
        Ok(Array::row_major(sizes, Cells::Shared(buffer.clone(), Some(packing.ok_or(Stop::Unknown)?.into()))))
    }

    /// Ends the life of the buffer, so that any later access through any view is undefined behaviour.
    pub fn free(&self) -> Result<(), Stop> {
        self.shared().ok_or(Stop::Unknown)?.free()
    }

    /// Makes any later write to the buffer undefined behaviour.
    pub fn freeze(&self) {
        self.shared().inspect(|buffer| buffer.freeze());
    }
}

fn spelled_out(elements: &Datum, count: usize) -> Result<Vec<Datum>, Stop> {
    if count > MAX_ELEMENTS { Err(TOO_LARGE) } else { Ok(elements.lanes(count).cloned().collect()) }
}

impl From<Array> for Datum {
    fn from(array: Array) -> Datum {
        Datum::Array(array.into())
    }
}
