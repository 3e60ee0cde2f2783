//! Watches the drivers: traces rewrites, explains refusals, counts tries, and stops after so many rewrites.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::{Candidates, Match, Pattern, PatternSet};
use crate::rules::Host;
use crate::{Attr, Body, Name, OpId, Traits, Use, Value, eval};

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

    /// Reports what became of the rule `name` at an op, which [`heading`] describes.
    pub(crate) fn explanation(&self, name: &str, (place, op): &(String, String), outcome: &str) {
        let message = format!("{place}note: `{name}` {outcome}\n    {op}");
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

    /// Runs `attempt` on `op`, with a flag that says whether its refusal will be read.
    pub(crate) fn watch<'a, H: Host<'a>>(
        &self,
        host: &mut H,
        op: OpId,
        name: &str,
        attempt: impl FnOnce(&mut H, bool) -> Match,
    ) -> bool {
        let explains = self.explains(name);
        let before = (explains || self.traces || self.limit.is_some()).then(|| Snapshot::new(host.rewriter(), op));
        let outcome = attempt(host, explains);
        self.count(name, 1, outcome.is_ok().into());
        let Some(before) = before else { return outcome.is_ok() };
        match &outcome {
            Ok(()) if explains => self.explanation(name, &before.heading, "applied"),
            Err(why) if explains => self.explanation(name, &before.heading, &format!("did not apply: {why}")),
            _ => {}
        }
        if outcome.is_ok() {
            self.rewrote(&before.heading.0, name, || before.diff(host.rewriter(), op));
        }
        outcome.is_ok()
    }

    /// Finds the pattern that applies to `op` as a driver would, and accounts for those that the index rules out.
    pub(crate) fn first_match<'a, 'p, H: Host<'a>>(
        &self,
        host: &mut H,
        op: OpId,
        patterns: &'p PatternSet,
        attempt: impl Fn(&Pattern, &mut H, OpId, bool) -> Match,
    ) -> Option<&'p Pattern> {
        let mut candidates = Candidates::new();
        patterns.candidates(host.rewriter(), op, &mut candidates);
        let mut described = None;
        if !self.explained.is_empty() {
            described = Some(heading(host.rewriter(), op));
            let is_ruled_out = |pattern: &&Pattern| !candidates.iter().any(|&other| std::ptr::eq(other, *pattern));
            for pattern in patterns
                .rooted_at(host.rewriter().kind(op))
                .filter(|pattern| self.explains(pattern.name()))
                .filter(is_ruled_out)
            {
                self.watch(host, op, pattern.name(), |host, explain| attempt(pattern, host, op, explain));
            }
        }
        let mut remaining = candidates.into_iter();
        let fired = remaining.find(|pattern| {
            self.watch(host, op, pattern.name(), |host, explain| attempt(pattern, host, op, explain))
        })?;
        for later in remaining.filter(|pattern| self.explains(pattern.name())) {
            self.explanation(
                later.name(),
                described.as_ref()?,
                &format!("was not tried: `{}` applied first", fired.name()),
            );
        }
        Some(fired)
    }
}

/// Whether `name` is the rule `wanted` or a member of that family.
fn is_member(name: &str, wanted: &str) -> bool {
    name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// An op as it was before a rewrite.
struct Snapshot {
    heading: (String, String),
    /// The index of the first op that the rewrite creates.
    first_new: usize,
    /// One use of each result, which shows afterwards what replaced it.
    uses: Vec<(Value, Use)>,
}

impl Snapshot {
    fn new(body: &Body, op: OpId) -> Self {
        let uses = body.results(op).filter_map(|result| Some((result, body.uses(result).next()?))).collect();
        Self { heading: heading(body, op), first_new: body.op_bound(), uses }
    }

    fn diff(&self, body: &Body, op: OpId) -> String {
        let mut diff = format!("\n  - {}", self.heading.1);
        let changed = (!body.is_erased(op) && line(body, op) != self.heading.1).then_some(op);
        let created = (self.first_new..body.op_bound()).map(OpId::from_index).filter(|&new| !body.is_erased(new));
        for new in created.filter(|&new| !body.has(new, Traits::CONSTANT)).chain(changed) {
            _ = write!(diff, "\n  + {}", line(body, new));
        }
        for &(old, place) in self.uses.iter().filter(|&&(_, place)| !body.is_erased(body.user(place))) {
            let in_edge = || body.as_edge_arg(place).and_then(|(edge, index)| body.edge_args(edge).get(index));
            let new =
                body.as_operand(place).and_then(|index| body.operands(body.user(place)).get(index)).or_else(in_edge);
            if let Some(&new) = new.filter(|&&new| new != old) {
                _ = write!(diff, "\n    %{} becomes {}", old.index(), operand(body, new));
            }
        }
        diff
    }
}

/// The op's place, as `file:line:column: ` or nothing, and its text.
pub(crate) fn heading(body: &Body, op: OpId) -> (String, String) {
    let place = match crate::Span::of(body.cx(), body.loc(op)) {
        Some(span) => format!("{span}: "),
        None => String::new(),
    };
    (place, line(body, op))
}

/// An op on one line. A value keeps its number through the whole run, and small constants are shown in place.
pub(crate) fn line(body: &Body, op: OpId) -> String {
    let cx = body.cx();
    let join = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
    let results = join(&mut body.results(op).map(|result| format!("%{}", result.index())));
    let operands = join(&mut body.operands(op).iter().map(|&value| operand(body, value)));
    let mut text =
        format!("{results}{}{}({operands})", if results.is_empty() { "" } else { " = " }, body.def(op).name());
    let attr = |&(key, attr): &(Name, Attr)| match body.keyword(op, cx.str(key)) {
        Some(keyword) => format!("{}: {keyword:?}", cx.str(key)),
        None => format!("{}: {}", cx.str(key), cx.display(attr)),
    };
    if let entries @ [_, ..] = body.attrs(op).entries(cx) {
        _ = write!(text, " {{{}}}", join(&mut entries.iter().map(attr)));
    }
    if !results.is_empty() {
        _ = write!(text, " : {}", join(&mut body.results(op).map(|result| cx.display(body.ty(result)).to_string())));
    }
    text
}

pub(crate) fn operand(body: &Body, value: Value) -> String {
    match eval::scalar_constant(body, value) {
        Some(eval::Datum::Int(int)) if int.width() == 1 => int.is_one().to_string(),
        Some(eval::Datum::Int(int)) => int.to_string(),
        Some(eval::Datum::Float(float)) => format!("{:?}", float.to_f64()),
        _ => format!("%{}", value.index()),
    }
}
