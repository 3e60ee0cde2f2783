//! The interpreter's memory: cells that each hold one value, and pointers to them or to their members.

use std::sync::Arc;

use super::{Datum, Stop};

/// The most members that a store may spread a splat over.
const MAX_MEMBERS: u32 = 1 << 20;

/// A cell of the interpreter's memory, or a member at any depth of the composite in one.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Pointer {
    cell: usize,
    /// At each level, the index of the member and how many members there are.
    path: Arc<[(u32, u32)]>,
}

impl Pointer {
    /// A pointer to member `index` of the composite of `count` members that this points to, if it has that member.
    pub fn member(&self, index: u32, count: u32) -> Option<Pointer> {
        (index < count)
            .then(|| Pointer { cell: self.cell, path: self.path.iter().copied().chain([(index, count)]).collect() })
    }

    /// A pointer to the member so many after the one that this points to, if the composite has that member.
    pub fn offset(&self, steps: i64) -> Option<Pointer> {
        let Some((&(index, count), outer)) = self.path.split_last() else { return (steps == 0).then(|| self.clone()) };
        let index = u32::try_from(i64::from(index).checked_add(steps)?).ok()?;
        Pointer { cell: self.cell, path: outer.into() }.member(index, count)
    }
}

#[derive(Default)]
pub(super) struct Memory {
    cells: Vec<Datum>,
}

impl Memory {
    pub(super) fn allocate(&mut self, content: Datum) -> Pointer {
        self.cells.push(content);
        Pointer { cell: self.cells.len() - 1, path: Arc::default() }
    }

    pub(super) fn load(&self, pointer: &Pointer) -> Result<Datum, Stop> {
        let whole = self.cells.get(pointer.cell).ok_or(Stop::Unknown)?;
        Ok(pointer.path.iter().fold(whole, |outer, &(index, _)| outer.lane(index as usize)).clone().collapsed())
    }

    /// In place, so a cell may hold a list of equal scalars; `load` gives the splat for it.
    pub(super) fn store(&mut self, pointer: &Pointer, content: Datum) -> Result<(), Stop> {
        let mut place = self.cells.get_mut(pointer.cell).ok_or(Stop::Unknown)?;
        for &(index, count) in pointer.path.iter() {
            if place.is_scalar() && count <= MAX_MEMBERS {
                *place = Datum::List(vec![place.clone(); count as usize].into());
            }
            let Datum::List(members) = place else { return Err(Stop::Unknown) };
            place = Arc::make_mut(members).get_mut(index as usize).ok_or(Stop::Unknown)?;
        }
        *place = content;
        Ok(())
    }
}

impl Datum {
    pub(super) fn collapsed(self) -> Datum {
        let Datum::List(members) = self else { return self };
        Datum::list(members.iter().cloned().map(Datum::collapsed).collect())
    }
}
