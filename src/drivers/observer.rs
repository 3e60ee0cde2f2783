//! Watches the drivers: traces rewrites, explains refusals, counts tries, and stops after so many rewrites.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::index::{Candidates, PatternSet};
use super::pattern::{Attempt, Editor, Explain, Failure, Pattern};
use super::trace::{Before, Heading};
use crate::{OpId, Result};

/// The name under which constant folding is traced and counted.
pub(crate) const FOLD: &str = "fold";

/// Reports on the rewrites of a run. Give a clone to [`Pipeline::set`](crate::Pipeline::set); clones share their counts.
///
/// While one watches, functions are rewritten one after another, so that the report is the same on every run.
///
/// ```
/// use spirula::rules::RuleSet;
/// use spirula::{Context, Module, Observer, Pipeline};
///
/// let cx = Context::new([]);
/// let mut rules = RuleSet::new(&cx);
/// rules.load("casts.rules", "rule same_type: builtin.unrealized_conversion_cast(x : t) : t => x;")?;
///
/// let observer = Observer::new(|line| eprintln!("{line}")).trace(true).explain("same_type");
/// Pipeline::new([rules.greedy_pass("casts")]).set(observer.clone()).run(&mut Module::new(&cx))?;
/// assert_eq!(observer.counts(), [("same_type".to_owned(), 0, 0)]);
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone)]
pub struct Observer {
    report: Arc<dyn Fn(&str) + Send + Sync>,
    traces: bool,
    explained: Vec<String>,
    limit: Option<u64>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Tries and hits, by name.
    counts: BTreeMap<String, (u64, u64)>,
    rewrites: u64,
    /// An op is visited many times, and each explanation is given once.
    explanations: FxHashSet<String>,
    /// The names that were asked about and met an op.
    met: FxHashSet<String>,
}

impl Observer {
    /// An observer that only counts, and hands each message that it is asked for to `report`.
    pub fn new(report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { report: Arc::new(report), traces: false, explained: Vec::new(), limit: None, state: Arc::default() }
    }

    /// Chooses whether to report each rewrite, with the ops before and after.
    pub fn trace(self, traces: bool) -> Self {
        Self { traces, ..self }
    }

    /// Reports, for each op that this rule or family could have matched, the first thing that differed.
    pub fn explain(mut self, rule: &str) -> Self {
        self.explained.push(rule.into());
        self
    }

    /// Stops rewriting and folding after `count` rewrites, and traces the last. Conversions are not stopped.
    pub fn rewrite_limit(self, count: u64) -> Self {
        Self { limit: Some(count), ..self }
    }

    /// The name, tries and hits of each pattern that a driver was given, in the order of the names.
    pub fn counts(&self) -> Vec<(String, u64, u64)> {
        self.state().counts.iter().map(|(name, &(tries, hits))| (name.clone(), tries, hits)).collect()
    }

    /// After a run, reports each rule that was to be explained and never met an op.
    pub fn report_unexplained(&self) {
        let state = self.state();
        for wanted in self.explained.iter().filter(|&wanted| !state.met.contains(wanted)) {
            let known = || state.counts.keys().map(|name| name.split('[').next().unwrap_or(name));
            (self.report)(&match crate::nearest_name(wanted, known()) {
                _ if state.counts.keys().any(|name| is_member(name, wanted)) => {
                    format!("note: `{wanted}` was never tried: no op of the kind that it starts with was left")
                }
                Some(nearest) => format!("note: no pass ran a rule called `{wanted}`; did you mean `{nearest}`?"),
                None => format!("note: no pass ran a rule called `{wanted}`"),
            });
        }
    }

    pub(crate) fn report(&self, message: &str) {
        (self.report)(message);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes rules known, so that those that are never tried are counted too.
    pub(crate) fn introduce<'n>(&self, names: impl Iterator<Item = &'n str>) {
        names.for_each(|name| self.count(name, 0, 0));
    }

    pub(crate) fn count(&self, name: &str, tries: u64, hits: u64) {
        let counts = &mut self.state().counts;
        match counts.get_mut(name) {
            Some(count) => *count = (count.0 + tries, count.1 + hits),
            None => drop(counts.insert(name.into(), (tries, hits))),
        }
    }

    pub(crate) fn is_at_limit(&self) -> bool {
        self.limit.is_some_and(|limit| self.state().rewrites >= limit)
    }

    pub(crate) fn explains(&self, name: &str) -> bool {
        self.explained.iter().any(|wanted| is_member(name, wanted))
    }

    /// Reports what became of the rule `name` at an op.
    pub(super) fn explanation(&self, name: &str, op: &Heading, outcome: &str) {
        let message = format!("{}note: `{name}` {outcome}\n    {}", op.place, op.text);
        let mut state = self.state();
        state.met.extend(self.explained.iter().filter(|wanted| is_member(name, wanted)).cloned());
        if state.explanations.insert(message.clone()) {
            (self.report)(&message);
        }
    }

    /// Counts one rewrite, and traces it if that is wanted.
    pub(crate) fn rewrote(&self, place: &str, name: &str, diff: impl FnOnce() -> String) {
        let mut state = self.state();
        state.rewrites += 1;
        if self.traces || self.limit == Some(state.rewrites) {
            (self.report)(&format!("{place}rewrite {}: `{name}`{}", state.rewrites, diff()));
        }
    }

    /// Runs `attempt` on `op`, reports on it, and tells whether it applied.
    pub(super) fn watch<E: Editor>(
        &self,
        editor: &mut E,
        op: OpId,
        name: &str,
        attempt: impl FnOnce(&mut E, Explain) -> Attempt,
    ) -> Result<bool> {
        let explains = self.explains(name);
        let is_reported = explains || self.traces || self.limit.is_some();
        let before = is_reported.then(|| Before::new(editor.body(), op));
        let refusal = match attempt(editor, if explains { Explain::Yes } else { Explain::No }) {
            Ok(()) => None,
            Err(Failure::Refused(why)) => Some(why),
            Err(Failure::Fatal(error)) => return Err(error),
        };
        let applied = refusal.is_none();
        self.count(name, 1, applied.into());
        let Some(before) = before else { return Ok(applied) };
        if explains {
            let outcome = refusal.map_or_else(|| "applied".into(), |why| format!("did not apply: {why}"));
            self.explanation(name, &before.heading, &outcome);
        }
        if applied {
            self.rewrote(&before.heading.place, name, || before.diff(editor.body(), op));
        }
        Ok(applied)
    }

    /// Does what [`PatternSet::first_match`] does, and also explains the patterns that are not tried.
    pub(super) fn first_match<'p, E: Editor>(
        &self,
        editor: &mut E,
        op: OpId,
        patterns: &'p PatternSet,
        attempt: impl Fn(&Pattern, &mut E, OpId, Explain) -> Attempt,
    ) -> Result<Option<&'p Pattern>> {
        let watch = |pattern: &Pattern, editor: &mut E| {
            self.watch(editor, op, pattern.name(), |editor, explain| attempt(pattern, editor, op, explain))
        };
        // Asking for these first has the candidates come from the trie, so that tries are counted alike in every run.
        let rooted = patterns.rooted_at(editor.body().def(op));
        let mut candidates = Candidates::new();
        patterns.candidates(editor.body(), op, &mut candidates);
        let heading = (!self.explained.is_empty()).then(|| Heading::of(editor.body(), op));
        if heading.is_some() {
            // A pattern that the index rules out is sure to refuse, and is run only for its reason.
            for pattern in rooted {
                let is_candidate = candidates.iter().any(|&candidate| std::ptr::eq(candidate, pattern));
                if !is_candidate && self.explains(pattern.name()) {
                    watch(pattern, editor)?;
                }
            }
        }
        let mut remaining = candidates.into_iter();
        while let Some(pattern) = remaining.next() {
            if !watch(pattern, editor)? {
                continue;
            }
            if let Some(heading) = &heading {
                let outcome = format!("was not tried: `{}` applied first", pattern.name());
                for later in remaining.filter(|later| self.explains(later.name())) {
                    self.explanation(later.name(), heading, &outcome);
                }
            }
            return Ok(Some(pattern));
        }
        Ok(None)
    }
}

/// Whether `name` is the rule `wanted` or a member of that family.
fn is_member(name: &str, wanted: &str) -> bool {
    name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}
