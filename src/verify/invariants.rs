//! Invariants: rules that the input may break, but that a pass must not.
//!
//! Real compilers break some rules of the formats that they write, so the verifier cannot refuse such input. A pipeline
//! therefore notes which rules are broken before each pass, and blames the pass only for the others. A rule is broken
//! or not for the module as a whole, since passes move code from one function to another.

use super::is_stale;
use crate::{Body, Error, OpDef, OpId, Result, View};

type Hook = fn(View, OpId, &mut Violations);

struct InvariantsHook(Hook);

impl OpDef {
    /// Gives an isolated op, such as a function, rules that the input may break but that a pass must not.
    ///
    /// A [`Pipeline`](crate::Pipeline) calls `check` on verified IR: before its first pass, and after each pass that
    /// changed the op. A pass that breaks a rule which held in the whole module fails as if it had left invalid IR.
    pub fn invariants(self, check: fn(View, OpId, &mut Violations)) -> Self {
        self.with(InvariantsHook(check))
    }
}

/// Collects the rules that an op breaks, for [`OpDef::invariants`]. A rule is known by its name.
pub struct Violations<'a> {
    before: &'a Invariants,
    /// Each rule once. It has no error if it was broken before.
    broken: Vec<(&'static str, Option<Error>)>,
    waived: Vec<&'static str>,
    has_checked_an_op: bool,
}

impl<'a> Violations<'a> {
    fn new(before: &'a Invariants) -> Self {
        Self { before, broken: Vec::new(), waived: Vec::new(), has_checked_an_op: false }
    }

    /// Says that a rule is broken. `error` is called only if a pass may be to blame.
    #[cold]
    pub fn report(&mut self, rule: &'static str, error: impl FnOnce() -> Error) {
        if !self.has_reported(rule) {
            let is_new = self.before.is_known && !self.before.broken.contains(&rule);
            self.broken.push((rule, is_new.then(error)));
        }
    }

    /// Says that a rule does not apply yet, or that it cannot be decided. Neither the pass that has just run nor the
    /// next one is blamed for it.
    pub fn waive(&mut self, rule: &'static str) {
        if !self.waived.contains(&rule) {
            self.waived.push(rule);
        }
    }

    /// Whether the pass made the module's first ops with invariants, as a lowering from another dialect does.
    pub fn follow_lowering(&self) -> bool {
        self.before.is_known && !self.before.has_checked_an_op
    }

    fn has_reported(&self, rule: &str) -> bool {
        self.broken.iter().any(|(known, _)| *known == rule)
    }

    fn merge(&mut self, other: Self) {
        self.has_checked_an_op |= other.has_checked_an_op;
        for rule in other.waived {
            self.waive(rule);
        }
        for (rule, error) in other.broken {
            if !self.has_reported(rule) {
                self.broken.push((rule, error));
            }
        }
    }

    /// Runs the hooks of the isolated ops in a body, at any depth. Unless `is_forced`, it skips what is unchanged.
    fn visit_body(&mut self, view: View, is_forced: bool) {
        let is_forced = is_forced || is_stale(&view);
        let mut ops = view.isolated_ops();
        ops.retain(|&op| is_forced || view.inner(op).is_some_and(holds_change));
        let hook_of = |op: OpId| view.def(op).interface::<InvariantsHook>();
        let checked = ops.iter().filter(|&&op| hook_of(op).is_some());
        let size = checked.filter_map(|&op| view.inner(op)).map(Body::op_count).sum();
        let before = self.before;
        let visit_op = |op: OpId| {
            let mut found = Violations::new(before);
            if let Some(hook) = hook_of(op) {
                found.has_checked_an_op = true;
                hook.0(view, op, &mut found);
            }
            if let Some(inner) = view.enter(op) {
                found.visit_body(inner, is_forced);
            }
            found
        };
        for found in view.cx().parallel_map(ops, size, visit_op) {
            self.merge(found);
        }
    }
}

fn holds_change(body: &Body) -> bool {
    is_stale(body) || body.isolated_ops().into_iter().filter_map(|op| body.inner(op)).any(holds_change)
}

/// What a pipeline knew of a module's invariants when it last checked them.
#[derive(Default)]
pub(crate) struct Invariants {
    /// False until the first check, which blames nobody.
    is_known: bool,
    has_checked_an_op: bool,
    /// The rules that were broken or waived.
    broken: Vec<&'static str>,
}

impl Invariants {
    /// Fails if a rule that held at the last check is broken now. It must run before the bodies are marked as verified.
    pub(crate) fn check(&mut self, top: View) -> Result<()> {
        let mut found = Violations::new(self);
        // Only a look at everything tells whether a broken rule has been mended.
        found.visit_body(top, !self.is_known || !self.broken.is_empty());
        let Violations { broken, waived: mut tolerated, has_checked_an_op, .. } = found;
        for (rule, error) in broken {
            match error {
                _ if tolerated.contains(&rule) => {}
                Some(error) => return Err(error),
                None => tolerated.push(rule),
            }
        }
        self.is_known = true;
        self.has_checked_an_op |= has_checked_an_op;
        self.broken = tolerated;
        Ok(())
    }
}
