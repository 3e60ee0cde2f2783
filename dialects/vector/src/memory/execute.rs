//! Runs the accesses, and `vector.type_cast`, in the interpreter.

use spirula::OpId;
use spirula::eval::{Array, Datum, Flow, Step, Stop};

use super::Access;
use crate::shape::{MAX_LANES, Shape, positions, shape_of};

/// What a `vector.mask` adds to the access inside it.
#[derive(Default)]
pub(crate) struct Masking {
    pub mask: Option<Datum>,
    pub passthru: Option<Datum>,
}

pub(super) fn access(step: &mut Step) -> Result<Flow, Stop> {
    masked_access(step, step.op().1, &Masking::default()).map(Flow::Done)
}

/// Runs `op`, which is the step's op or the one that it masks.
pub(crate) fn masked_access(step: &mut Step, op: OpId, masking: &Masking) -> Result<Vec<Datum>, Stop> {
    let (view, running) = step.op();
    let access = Access::of(view.body(), op).ok_or(Stop::Unknown)?;
    let (vector, held) =
        (shape_of(view, access.vector), Shape::or_scalar(view.cx(), view.ty(access.base).element(view.cx())));
    let is_made_of_elements = vector.element == held.element && vector.sizes[access.sizes.len()..] == *held.sizes;
    if !is_made_of_elements || vector.lanes() > MAX_LANES {
        return Err(Stop::Unknown);
    }
    let [own_mask, fallback, offsets] =
        [access.mask, access.fallback, access.offsets].map(|value| Some(step.value(value?).clone()));
    let stored = access.writes.then(|| step.value(access.vector).clone());
    let mut places = Places { corner: step.indices(access.corner)?, access: &access, offsets, taken: 0 };
    let mut array =
        if access.writes && op == running { step.take_array(access.base)? } else { step.array(access.base)? };

    // A transfer has one element to fall back on, and the other ops have one for each position.
    let is_padded = access.fallback.is_some_and(|value| view.ty(value) == view.ty(access.base).element(view.cx()));
    let length = held.lanes() as usize;
    let element_of = |vector: &Datum, number: usize| {
        Datum::list((0..length).map(|lane| vector.lane(number * length + lane).clone()).collect())
    };
    let mut lanes = Vec::new();
    for (number, position) in positions(access.sizes).enumerate() {
        let is_set = |mask: &Option<Datum>| match mask {
            Some(mask) => mask.lane(access.mask_lane(&position)).as_bool().ok_or(Stop::Undefined("the mask is poison")),
            None => Ok(true),
        };
        let is_unmasked = is_set(&masking.mask)?;
        let index = places.next(&array, number, &position, is_unmasked && is_set(&own_mask)?)?;
        if let Some(stored) = &stored {
            index.map_or(Ok(()), |index| array.set(&index, element_of(stored, number)))?;
            continue;
        }
        let element = match (index, &masking.passthru, &fallback) {
            (Some(index), ..) => array.get(&index)?,
            (None, Some(passthru), _) if !is_unmasked => element_of(passthru, number),
            (None, _, Some(padding)) if is_padded => padding.clone(),
            (None, _, pass_thru) => element_of(pass_thru.as_ref().ok_or(Stop::Unknown)?, number),
        };
        lanes.extend(element.lanes(length).cloned());
    }
    Ok(if access.writes { view.results(op).map(|_| array.clone().into()).collect() } else { vec![Datum::list(lanes)] })
}

/// Finds the element for each position of an access in turn.
struct Places<'a> {
    access: &'a Access<'a>,
    corner: Vec<i64>,
    offsets: Option<Datum>,
    /// How many lanes of this row the mask has chosen so far.
    taken: i64,
}

impl Places<'_> {
    /// The indices of the element for a position, unless that is skipped.
    fn next(
        &mut self,
        array: &Array,
        number: usize,
        position: &[i64],
        is_chosen: bool,
    ) -> Result<Option<Vec<i64>>, Stop> {
        let mut steps = position.to_vec();
        if let Some(last) = steps.last_mut().filter(|_| self.access.is_packed) {
            let taken = if *last == 0 { 0 } else { self.taken };
            (*last, self.taken) = (taken, taken + i64::from(is_chosen));
        }
        if !is_chosen {
            return Ok(None);
        }
        let mut index = self.corner.clone();
        if let Some(offsets) = &self.offsets {
            let offset = offsets.lane(number).as_int().and_then(|offset| offset.to_i64());
            return Ok(Some(moved(array, index, offset.ok_or(Stop::Undefined("an offset is poison"))?)));
        }
        for ((axis, step), &is_promised) in self.access.axes.iter().zip(steps).zip(&self.access.in_bounds) {
            let Some(axis) = *axis else { continue };
            index[axis] = index[axis].saturating_add(step);
            if !is_promised && !(0..array.sizes()[axis]).contains(&index[axis]) {
                return Ok(None);
            }
        }
        Ok(Some(index))
    }
}

/// The indices of the element that lies `offset` further along the last dimension. Where rows follow each other without
/// gaps, that may be in another row: MLIR's vectorizer counts on it.
fn moved(array: &Array, mut index: Vec<i64>, offset: i64) -> Vec<i64> {
    let mut carry = offset;
    for (axis, &size) in array.sizes().iter().enumerate().rev() {
        index[axis] = index[axis].saturating_add(carry);
        if axis == 0 || size == 0 || !array.is_row_major() {
            break;
        }
        (carry, index[axis]) = (index[axis].div_euclid(size), index[axis].rem_euclid(size));
    }
    index
}

pub(super) fn type_cast(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (cx, types) = (view.cx(), [view.ty(view.operand(op, 0)), step.result_type()]);
    let [held, lanes] = types.map(|ty| Shape::or_scalar(cx, ty.element(cx)).lanes());
    let sizes = types[1].shape(cx).filter(|_| held.max(lanes) <= MAX_LANES).ok_or(Stop::Unknown)?;
    Ok(Flow::result(step.array_operand(0)?.as_vectors(sizes, held as usize, lanes as usize)?))
}
