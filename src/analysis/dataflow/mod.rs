//! Dataflow solvers that follow branches, regions and calls through the ops' [interfaces](crate::interfaces).
//!
//! | Facts are about | Forward | Backward |
//! | --- | --- | --- |
//! | Values (sparse) | [`Forward`], [`solve_forward`] | [`Backward`], [`solve_backward`] |
//! | Program points (dense) | [`Dense`], [`solve_dense`] | the same, with [`Direction::Backward`] |
//!
//! A solver takes a body and the functions directly inside it. Given a function it works on that function alone, and
//! given a module it also follows the calls. The arguments of a function are known only if all its callers are: it is
//! private, and nothing but calls refers to it. Whatever an op without interfaces does with its regions is unknown.

mod backward;
mod dense;
mod forward;
mod program;

pub use backward::{Backward, solve_backward};
pub use dense::{Dense, Direction, States, solve_dense};
pub use forward::{Forward, solve_forward};
pub(crate) use program::private_functions;
use rustc_hash::FxHashMap;

use crate::{OpId, Value};

/// What a sparse analysis knows about one value.
pub trait Lattice: Clone + PartialEq {
    /// How often the fact about a block argument or result may change before the solver gives up on that value.
    /// That ends the search where a lattice is very tall, as that of integer ranges is.
    const MAX_CHANGES: u8 = 8;

    /// A fact that covers both this one and `other`.
    fn join(&self, other: &Self) -> Self;
}

/// What a solver found in a body, and in each function directly inside it.
#[derive(Clone, Debug)]
pub struct Solution<T> {
    /// The given body first, and then the functions.
    bodies: Vec<T>,
    functions: FxHashMap<OpId, usize>,
}

impl<T> Solution<T> {
    /// What was found in the body that the solver was given.
    pub fn root(&self) -> &T {
        &self.bodies[0]
    }

    /// What was found in a function of that body; `None` for a declaration, and for any other op.
    pub fn function(&self, function: OpId) -> Option<&T> {
        Some(&self.bodies[*self.functions.get(&function)?])
    }

    /// The same as [`root`](Self::root), without the rest.
    pub fn into_root(mut self) -> T {
        self.bodies.swap_remove(0)
    }
}

/// A fact for each value of one body.
#[derive(Clone, Debug)]
pub struct Facts<F>(Vec<Option<F>>);

impl<F> Facts<F> {
    pub(super) const NONE: Self = Self(Vec::new());

    /// `None` if the value is newer than the analysis, or if no fact ever reached it. Going forward, that means that
    /// it is never computed; going backward, that nothing depends on it.
    pub fn get(&self, value: Value) -> Option<&F> {
        self.0.get(value.index())?.as_ref()
    }
}

/// The facts of one body while a sparse solver runs.
struct Table<F> {
    facts: Facts<F>,
    changes: Vec<u8>,
}

impl<F: Lattice> Table<F> {
    fn new(values: usize) -> Self {
        Self { facts: Facts(vec![None; values]), changes: vec![0; values] }
    }

    /// Joins `new` into a value's fact, and returns whether that changed it. After `limit` changes, the fact becomes
    /// `unknown`, which covers all.
    fn raise(&mut self, value: Value, new: F, limit: u8, unknown: impl FnOnce() -> F) -> bool {
        let slot = &mut self.facts.0[value.index()];
        let changes = &mut self.changes[value.index()];
        let joined = match slot {
            Some(_) if *changes > limit => return false,
            Some(old) => old.join(&new),
            None => new,
        };
        if slot.as_ref() == Some(&joined) {
            return false;
        }
        *changes = changes.saturating_add(1);
        *slot = Some(if *changes > limit { unknown() } else { joined });
        true
    }
}

/// The limit on changes for a value that an op computes. Every cycle passes through a merge, which has the lower limit
/// of [`Lattice::MAX_CHANGES`], so this one only bounds the time.
fn limit_for_results<F: Lattice>() -> u8 {
    F::MAX_CHANGES.saturating_mul(4).min(u8::MAX - 1)
}

fn limit_for_merges<F: Lattice>() -> u8 {
    F::MAX_CHANGES.min(u8::MAX - 1)
}
