//! The facts about integers that rules may ask for while a driver runs.
//!
//! The analysis takes time in proportion to the body, so it cannot be repeated after each rewrite. It need not be: a
//! rewrite that puts an equal value in place of another leaves every fact true. After any other rewrite the facts are
//! dropped. Until enough work has been done to pay for new ones, a question is answered from the few ops behind the value.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::analysis::{Analysis, IntegerFact, IntegerFacts};
use crate::{Body, Value, View};

/// How many ops of a new analysis each question pays for. A body that has fewer is analysed whenever that is needed.
const OPS_PER_QUESTION: usize = 128;

/// A setting that a driver gives to its patterns. Clones share their state.
#[derive(Clone, Default)]
pub(crate) struct FactCache(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    facts: Option<IntegerFacts>,
    /// How many more questions must be asked before the body may be analysed again.
    debt: usize,
}

impl FactCache {
    /// A cache with the facts about `body` as it is now.
    pub(super) fn of(body: &Body) -> Self {
        let cache = Self::default();
        cache.state().facts = Some(IntegerFacts::compute(body));
        cache
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Drops the facts, after an edit that may have changed what an existing value is.
    pub(crate) fn invalidate(&self) {
        self.state().facts = None;
    }

    /// What is known about `value`, through the driver's cache if there is one.
    pub(crate) fn fact(view: View, value: Value) -> Option<IntegerFact> {
        let Some(cache) = view.setting::<FactCache>() else { return view.analysis::<IntegerFacts>().get(&view, value) };
        let mut state = cache.state();
        state.debt = state.debt.saturating_sub(1);
        if state.facts.is_none() && state.debt == 0 {
            *state = State { facts: Some(IntegerFacts::compute(&view)), debt: view.op_count() / OPS_PER_QUESTION };
        }
        match &state.facts {
            Some(facts) => facts.get(&view, value),
            // To the facts about an empty body every value is new, so they look at the ops behind it.
            None => IntegerFacts::compute(&Body::new(view.cx())).get(&view, value),
        }
    }
}
