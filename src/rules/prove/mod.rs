//! Proves that a rule's result refines what it matched, with an SMT solver. `docs/proving.md` says what that covers.
//!
//! As in Alive (Lopes et al., "Provably Correct Peephole Optimizations with Alive", 2015), types, flags and predicates are
//! enumerated, and inputs and constants are symbolic. Unlike there, nothing has a second specification: the rule runs on
//! the usual machine and each op on its `evaluate` hook, with [symbolic numbers](crate::num::symbolic).
//!
//! 1. `survey` refuses rules that use what the later steps do not model, and notes the types and flags that a rule names.
//! 2. `reader` reads each `skeleton` off the pattern, and `typings` lists the types that it can have.
//! 3. `obligation` applies the rule to each such instance. `numbers` and `facts` answer its guards, `meaning` runs
//!    both sides, and `comparison` says when they differ.
//! 4. `attempt` asks the `solver`, first about an `abstraction`, and has each `counterexample` confirmed on concrete numbers.
//! 5. Where the first two steps fail, the solver still searches some `drawn` instances for a counterexample.
//!
//! Invariant: whatever is not modelled gives up, which makes the verdict unknown. It is never left out.

mod abstraction;
mod attempt;
mod attributes;
mod cache;
mod comparison;
mod counterexample;
mod declared;
mod drawn;
mod facts;
mod freedoms;
mod hooks;
mod lanes;
mod meaning;
mod numbers;
mod obligation;
mod promises;
mod reader;
mod record;
mod regions;
mod report;
mod shifts;
mod skeleton;
mod smtlib;
mod solver;
mod survey;
mod topic;
mod typings;

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use self::cache::Cache;
pub(crate) use self::facts::tries_next_match;
pub(crate) use self::numbers::{call_native, constant_of_width, equals, operate, settled};
pub(crate) use self::promises::{any_number, promised_result, relies_on_promises};
use self::record::{Digests, Entry, Key, Record};
use self::report::Finding;
pub use self::report::{Proof, Proofs};
use self::solver::Solver;
use self::typings::Validity;
use super::Checker;
use crate::Result;

/// About 10 seconds of z3's time.
const DEFAULT_STEPS: u64 = 40_000_000;

const DEFAULT_INSTANCES: usize = 16;

/// The machine recurses once for each level of a rule's expressions.
const STACK_SIZE: usize = 8 << 20;

/// Proves rules, or finds inputs on which they are wrong. It runs an SMT solver, by default `z3` from the `PATH`.
///
/// ```no_run
/// use spirula::rules::{Checker, Proof, Prover, RuleSet};
///
/// fn all_hold(rules: &RuleSet) -> spirula::Result<bool> {
///     let proofs = Prover::new([Checker::new(rules).cases(10_000)]).run()?;
///     println!("{proofs}");
///     Ok(proofs.verdicts().all(|(_, verdict)| verdict == Proof::Proved))
/// }
/// ```
pub struct Prover {
    checkers: Vec<Checker>,
    solver: Vec<String>,
    steps: u64,
    instances: usize,
    filter: String,
    cache: Option<PathBuf>,
    queries: Option<PathBuf>,
    record: Option<PathBuf>,
    time_limit: Duration,
    threads: usize,
    progress: Box<dyn Fn(usize, usize) + Send + Sync>,
}

/// A rule to prove.
struct Subject {
    key: Key,
    place: String,
    /// Each checker that has it, and its index there.
    settings: Vec<(usize, usize)>,
}

impl Prover {
    /// A prover of the rules of these checkers, which also say how types convert and what surrounds the IR.
    ///
    /// Each checker samples its rules too, for the sake of the types that no proof covers, unless it has 0 cases.
    pub fn new(checkers: impl IntoIterator<Item = Checker>) -> Self {
        Self {
            checkers: checkers.into_iter().collect(),
            solver: vec!["z3".into()],
            steps: DEFAULT_STEPS,
            instances: DEFAULT_INSTANCES,
            filter: String::new(),
            cache: None,
            queries: None,
            record: None,
            time_limit: Duration::MAX,
            threads: 0,
            progress: Box::new(|_, _| {}),
        }
    }

    /// Sets the solver: a program and its arguments. It must read SMT-LIB 2.6 from its standard input. If there are no
    /// arguments, `z3` and `cvc5` get those that they need for that.
    pub fn solver(self, command: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { solver: command.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets how many of the solver's steps one query may take; 40 million by default.
    pub fn steps(self, steps: u64) -> Self {
        // To a solver, 0 means no limit.
        Self { steps: steps.max(1), ..self }
    }

    /// Sets how many instances are drawn of a pattern whose instances cannot be listed; 16 by default. The solver searches
    /// all inputs of each for a counterexample.
    pub fn instances(self, instances: usize) -> Self {
        Self { instances, ..self }
    }

    /// Leaves out the rules that have `text` neither in their name nor in that of their file.
    pub fn only(self, text: impl Into<String>) -> Self {
        Self { filter: text.into(), ..self }
    }

    /// Keeps the solver's answers in this folder, by the text of the query, and uses those that are there.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Writes each query to a file in this folder.
    pub fn write_queries(self, folder: impl Into<PathBuf>) -> Self {
        Self { queries: Some(folder.into()), ..self }
    }

    /// Keeps each rule's verdict in this file, and proves only the rules whose text has changed since.
    ///
    /// A change to a native, an op's meaning or the prover goes unnoticed, so delete the file after one.
    pub fn record(self, file: impl Into<PathBuf>) -> Self {
        Self { record: Some(file.into()), ..self }
    }

    /// Stops proving after this long. The rules that are left are unknown, and are not recorded.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Sets how many rules are proved at once. The default, 0, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Calls `progress` with the numbers of finished and of all rules, at the start and after each rule.
    pub fn on_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Proves each rule. It is an error if the solver cannot be started, or a file cannot be read or written.
    pub fn run(&self) -> Result<Proofs> {
        let subjects = self.subjects();
        let mut record = self.record.as_deref().map_or_else(|| Ok(Record::default()), Record::read)?;
        let is_wanted =
            |subject: &&Subject| subject.key.name.contains(&self.filter) || subject.key.file.contains(&self.filter);
        let mut unchanged = Vec::new();
        let mut changed = Vec::new();
        for subject in subjects.iter().filter(is_wanted) {
            match record.verdict(&subject.key, self.steps) {
                Some(verdict) => unchanged.push((subject.key.name.clone(), verdict)),
                None => changed.push(subject),
            }
        }

        let mut findings = Vec::new();
        for (subject, finding) in changed.iter().zip(self.prove_all(&changed)?) {
            if let Some(Finding { verdict, topic, .. }) = finding {
                record.0.insert(subject.key.clone(), Entry { verdict, topic, steps: self.steps });
            }
            findings.push(finding.unwrap_or_else(|| Finding::untried(&subject.key.name, &subject.place)));
        }
        if let Some(path) = &self.record {
            record.write(path, subjects.iter().map(|subject| &subject.key))?;
        }
        Ok(Proofs::new(findings, unchanged))
    }

    /// Every rule, once even if several checkers have it.
    fn subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::<Subject>::new();
        let mut positions = FxHashMap::default();
        let mut digests = Digests::default();
        for (set, checker) in self.checkers.iter().enumerate() {
            for (index, rule) in checker.rule_set().rules.iter().enumerate() {
                let place = rule.source.place(rule.span);
                let position = *positions.entry((&rule.name, place.clone())).or_insert(subjects.len());
                if position == subjects.len() {
                    subjects.push(Subject { key: digests.key(checker.rule_set(), rule), place, settings: Vec::new() });
                }
                subjects[position].settings.push((set, index));
            }
        }
        subjects
    }

    /// What is found about each subject, or `None` if there was no time for it.
    fn prove_all(&self, subjects: &[&Subject]) -> Result<Vec<Option<Finding>>> {
        let start = Instant::now();
        let version = Solver::new(&self.solver).version()?;
        let cache = Cache::open(self.cache.as_deref(), &version);
        let validity = Vec::from_iter(self.checkers.iter().map(|_| Validity::default()));
        let next = AtomicUsize::new(0);
        let finished = Mutex::new(Vec::<(usize, Result<Option<Finding>>)>::new());
        (self.progress)(0, subjects.len());

        let work = || {
            let mut solver = Solver::new(&self.solver);
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(subject) = subjects.get(number) else { return };
                let prove = |&(set, index): &(usize, usize)| {
                    let checker = &self.checkers[set];
                    let validity = &validity[set];
                    attempt::Job { prover: self, checker, index, number, cache: &cache, validity, start }
                        .prove(&mut solver)
                };
                let settings = if start.elapsed() < self.time_limit { &subject.settings[..] } else { &[] };
                let finding = settings.iter().map(prove).collect::<Result<Vec<_>>>().map(Finding::worst);
                // The limit may have cut the proof short. A counterexample stands even so.
                let stands = |finding: &Finding| start.elapsed() < self.time_limit || finding.verdict == Proof::Wrong;
                let finding = finding.map(|finding| finding.filter(stands));
                let mut finished = finished.lock().expect("nothing panics under the lock");
                finished.push((number, finding));
                (self.progress)(finished.len(), subjects.len());
            }
        };
        // These are not the context's threads: a symbolic session belongs to one thread, which must not steal work.
        std::thread::scope(|scope| {
            for _ in 1..self.thread_count().min(subjects.len()) {
                // If no more threads can be started, the others do their share.
                _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
            }
            work();
        });

        let mut finished = finished.into_inner().expect("nothing panics under the lock");
        finished.sort_by_key(|entry| entry.0);
        finished.into_iter().map(|entry| entry.1).collect()
    }

    fn thread_count(&self) -> usize {
        match self.threads {
            _ if cfg!(not(feature = "threads")) => 1,
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            count => count,
        }
    }
}
