//! Finds a cheap form of the root. A form knows the set of ops that it needs, so a shared one counts once, and a value
//! that stays in the function anyway counts nothing. The best choice is NP-hard; this takes the best for each class.

use smallvec::SmallVec;

use super::egraph::Label;
use super::function::Function;
use super::snapshot::{Op, Snapshot};
use super::window::{Originals, Window};
use crate::{Body, Traits, Value};

/// How often the classes are gone through, at most.
const MAX_SWEEPS: usize = 6;

/// One way to compute a class. Forms refer to earlier ones by index, so they make no cycle.
pub(super) struct Form {
    pub derivation: Derivation,
    /// The forms that have to be paid for, this one among them, in order.
    pub needs: SmallVec<[usize; 8]>,
    own_cost: u64,
    /// The whole cost, and then the longest chain of ops that leads here.
    pub rank: (u64, u32),
}

pub(super) enum Derivation {
    Existing(Value),
    New(Label, SmallVec<[usize; 3]>),
}

pub(super) struct Extractor<'a> {
    function: &'a Function<'a>,
    body: &'a Body,
    window: &'a Window,
    snapshot: &'a Snapshot<'a>,
    forms: Vec<Form>,
    /// By class.
    best: Vec<Option<usize>>,
}

/// The forms that were considered, and the index of the root's best.
pub(super) fn extract(
    function: &Function,
    body: &Body,
    window: &Window,
    snapshot: &Snapshot,
    classes: impl Fn(egg::Id) -> Option<usize>,
    originals: &Originals,
) -> Option<(Vec<Form>, usize)> {
    let best = vec![None; snapshot.classes.len()];
    let mut extractor = Extractor { function, body, window, snapshot, forms: Vec::new(), best };
    for &(value, id) in originals.iter().filter(|original| !window.owns(body, original.0)) {
        if let Some(class) = classes(id) {
            extractor.offer(class, extractor.free(value));
        }
    }
    // An op is looked at again only if one of its operands has got a newer form since.
    let mut seen = vec![None; snapshot.ops.len()];
    for _ in 0..MAX_SWEEPS {
        let mut improved = false;
        for (op, seen) in snapshot.ops.iter().zip(&mut seen).rev() {
            let operands: Option<SmallVec<[usize; 3]>> =
                op.operands.iter().map(|&class| extractor.best[usize::from(class)]).collect();
            let Some(operands) = operands else { continue };
            let newest = operands.iter().max().copied();
            if seen.replace(newest) != Some(newest) {
                improved |= extractor.form(op, operands).is_some_and(|form| extractor.offer(op.class, form));
            }
        }
        if !improved {
            break;
        }
    }
    Some((extractor.forms, extractor.best[0]?))
}

impl Extractor<'_> {
    fn free(&self, value: Value) -> Form {
        Form {
            derivation: Derivation::Existing(value),
            needs: SmallVec::new(),
            own_cost: 0,
            rank: (0, self.function.depth(value)),
        }
    }

    /// Keeps `form` if it is the best of its class so far.
    fn offer(&mut self, class: usize, form: Form) -> bool {
        let is_better = self.best[class].is_none_or(|best| form.rank < self.forms[best].rank);
        if is_better {
            self.best[class] = Some(self.forms.len());
            self.forms.push(form);
        }
        is_better
    }

    fn form(&self, op: &Op, operands: SmallVec<[usize; 3]>) -> Option<Form> {
        let value_of = |&form: &usize| {
            if let Derivation::Existing(value) = self.forms[form].derivation { Some(value) } else { None }
        };
        let values: Option<SmallVec<[Value; 4]>> = operands.iter().map(value_of).collect();
        let existing = values.and_then(|values| self.function.find(self.body, op.label, &values, self.window.root()));
        if let Some(value) = existing.filter(|&value| !self.window.owns(self.body, value)) {
            return Some(self.free(value));
        }
        // Whether a division by a constant is safe is for the op to say, once it is built.
        let is_constant = |&class: &egg::Id| self.snapshot.classes[usize::from(class)].facts.constant.is_some();
        let may_be_safe =
            op.def.has(Traits::SPECULATABLE) || op.operands.len() > 1 && op.operands[1..].iter().all(is_constant);
        if existing.is_none() && !may_be_safe {
            return None;
        }
        let mut needs: SmallVec<[usize; 8]> =
            operands.iter().flat_map(|&form| self.forms[form].needs.iter().copied()).collect();
        needs.sort_unstable();
        needs.dedup();
        let own_cost = self.function.cost(op.def);
        let cost = own_cost + needs.iter().map(|&form| self.forms[form].own_cost).sum::<u64>();
        let depth = operands.iter().map(|&form| self.forms[form].rank.1 + 1).max().unwrap_or(0);
        needs.push(self.forms.len());
        let derivation = existing.map_or(Derivation::New(op.label, operands), Derivation::Existing);
        Some(Form { derivation, needs, own_cost, rank: (cost, depth) })
    }
}
