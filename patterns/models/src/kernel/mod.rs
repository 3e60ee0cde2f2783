//! A scheduled kernel: the stores that one invocation makes. It is made fit for a device, and then written as a `gpu.func`.

mod function;
mod iterations;
mod legalize;
mod vectorize;

pub(crate) use function::Function;
use spirula::Type;
pub(crate) use spirula_plan::Packing;

use crate::terms::{Term, Terms, Var};

/// A buffer that a kernel loads from or stores to.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub(crate) role: Role,
    element: Type,
    /// How many elements it has, if that is static.
    length: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// One of the formula's sources, by its position among them.
    Source(usize),
    /// A copy of such a source in another order.
    Packed(usize, Packing),
    Result,
    /// A word for each assertion.
    Flags,
    /// Workgroup memory, in rows of this length.
    Shared(i64),
}

/// An element type, and a length if it is static.
type Contents = (Type, Option<i64>);

impl Memory {
    fn new(role: Role, (element, length): Contents) -> Self {
        Self { role, element, length }
    }

    pub(crate) fn source(position: usize, contents: Contents) -> Self {
        Self::new(Role::Source(position), contents)
    }

    pub(crate) fn packed(position: usize, packing: Packing, contents: Contents) -> Self {
        Self::new(Role::Packed(position, packing), contents)
    }

    pub(crate) fn result(contents: Contents) -> Self {
        Self::new(Role::Result, contents)
    }

    pub(crate) fn flags(count: usize) -> Self {
        Self::new(Role::Flags, (Type::I32, Some(count as i64)))
    }

    pub(crate) fn shared(element: Type, [rows, columns]: [i64; 2]) -> Self {
        Self::new(Role::Shared(columns), (element, Some(rows * columns)))
    }

    fn is_shared(&self) -> bool {
        matches!(self.role, Role::Shared(_))
    }
}

/// Stores `value` at a flat position of a memory, if `condition` holds.
#[derive(Clone, Copy)]
pub(crate) struct Store {
    pub(crate) memory: usize,
    pub(crate) position: Term,
    pub(crate) value: Term,
    pub(crate) condition: Term,
}

pub(crate) struct Kernel<'t> {
    terms: &'t Terms,
    /// What the loads and stores name by position.
    memories: Vec<Memory>,
    /// How many workgroups there are along x and y.
    grid: [Term; 2],
    /// The place of the workgroup in that grid.
    pub(crate) workgroup: [Var; 2],
    /// Whether the workgroup has work, and is not one of those that fill up the grid.
    pub(crate) is_needed: Term,
    workgroup_size: i64,
    /// The place of the invocation in its workgroup.
    pub(crate) invocation: Var,
    /// The index and the count of a loop around the stores.
    outer_loop: Option<(Var, Term)>,
    pub(crate) stores: Vec<Store>,
    /// Stores to workgroup memory, which start each iteration of the loop with this index, between two barriers.
    pub(crate) staging: Option<(Var, Vec<Store>)>,
    /// Stores to workgroup memory, which come after the loops, and a barrier before the other stores.
    pub(crate) exchange: Vec<Store>,
    /// The place of the invocation's subgroup in its workgroup.
    pub(crate) subgroup: Var,
    /// What `plan.launch` states as `matrices`.
    pub(crate) matrices: Option<[i64; 4]>,
}

impl<'t> Kernel<'t> {
    pub(crate) fn new(terms: &'t Terms, grid: [Term; 2], workgroup_size: i64) -> Self {
        Self {
            terms,
            memories: Vec::new(),
            grid,
            workgroup: grid.map(|count| terms.new_index(count)),
            is_needed: terms.truth(true),
            workgroup_size,
            invocation: terms.new_index(terms.int(workgroup_size)),
            outer_loop: None,
            stores: Vec::new(),
            staging: None,
            exchange: Vec::new(),
            subgroup: terms.new_index(terms.int(workgroup_size)),
            matrices: None,
        }
    }

    /// Has the stores be made `count` times, and gives the number of the present time.
    pub(crate) fn repeat(&mut self, count: Term) -> Term {
        let index = self.terms.new_index(count);
        self.outer_loop = (self.terms.as_int(count) != Some(1)).then_some((index, count));
        self.terms.var(index)
    }

    pub(crate) fn with_memories(self, memories: Vec<Memory>) -> Self {
        Self { memories, ..self }
    }

    fn store_lists(&mut self) -> impl Iterator<Item = &mut Vec<Store>> {
        [&mut self.stores, &mut self.exchange].into_iter().chain(self.staging.as_mut().map(|(_, copies)| copies))
    }

    /// The terms of all stores.
    fn roots(&self) -> Vec<Term> {
        roots_of(self.stores.iter().chain(&self.exchange).chain(self.staging.iter().flat_map(|(_, copies)| copies)))
    }

    /// Puts `change(old, new)` in place of each term that reads data, where `new` is `old` with its new operands.
    fn change(&mut self, change: impl FnMut(Term, Term) -> Term) {
        let roots = self.roots();
        let roots = self.terms.rewrite(&roots, &self.terms.reading_data(&roots), change);
        for (store, &[position, value, condition]) in self.store_lists().flatten().zip(roots.as_chunks().0) {
            *store = Store { position, value, condition, ..*store };
        }
    }
}

fn roots_of<'a>(stores: impl IntoIterator<Item = &'a Store>) -> Vec<Term> {
    stores.into_iter().flat_map(|store| [store.position, store.value, store.condition]).collect()
}
