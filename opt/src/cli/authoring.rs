//! The flags for authors of rules: checking rules, and watching them at work.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use spirula::Observer;
use spirula::rules::{Checker, Report};

use super::{Console, Failure, Status};
use crate::Tool;
use crate::compiler::user_rules;
use crate::options::Options;
use crate::registry::in_shader;

/// How many inputs each built-in rule is run on. There are so many that the default would take minutes.
const BUILT_IN_CASES: usize = 10_000;

/// `--check-rules`
pub(super) fn check_rules(
    tool: &Tool,
    file: Option<&Path>,
    options: &Options,
    console: &mut Console,
) -> Result<Status, Failure> {
    let cx = tool.context_for(options).map_err(Failure::setup)?;
    cx.set_threads(options.threads);
    let checkers = match file {
        Some(file) => user_rules(&cx, file).and_then(|rules| Ok(vec![in_shader(&cx, Checker::new(&rules))?])),
        None if !options.dialect_files.is_empty() => Ok(Vec::from_iter(cx.dialect_rules().as_ref().map(Checker::new))),
        None => tool.checkers(&cx).map(|all| all.into_iter().map(|checker| checker.cases(BUILT_IN_CASES)).collect()),
    };
    let mut report = Report::default();
    checkers.map_err(Failure::setup)?.iter().for_each(|checker| report.merge(checker.run()));
    console.print(format!("{report}\n").as_bytes())?;
    Ok(if report.is_ok() { Status::Success } else { Status::BadInput })
}

/// An observer that reports to standard error.
pub(super) struct Watch {
    pub(super) observer: Observer,
    counts: bool,
    /// What it said, if the streams are in memory. A process prints at once, so that a run that hangs is seen too.
    held: Arc<Mutex<String>>,
}

impl Watch {
    /// The watch that the flags ask for, if any.
    pub(super) fn new(options: &Options, console: &Console) -> Option<Self> {
        if !options.trace && !options.rule_stats && options.explained.is_empty() && options.rewrite_limit.is_none() {
            return None;
        }
        let held = Arc::<Mutex<String>>::default();
        let (sink, is_process) = (held.clone(), console.is_process);
        let observer = Observer::new(move |text| match format!("{text}\n") {
            line if is_process => _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()),
            line => *sink.lock().unwrap_or_else(PoisonError::into_inner) += &line,
        });
        let observer =
            options.explained.iter().fold(observer.trace(options.trace), |observer, rule| observer.explain(rule));
        let observer = options.rewrite_limit.into_iter().fold(observer, Observer::rewrite_limit);
        Some(Self { observer, counts: options.rule_stats, held })
    }

    pub(super) fn finish(self, console: &mut Console) {
        self.observer.report_unexplained();
        console.report(&self.held.lock().unwrap_or_else(PoisonError::into_inner));
        if self.counts {
            let mut counts = self.observer.counts();
            counts.sort_by_key(|&(_, tries, hits)| std::cmp::Reverse((hits, tries)));
            let rows = counts.iter().map(|(name, tries, hits)| format!("{hits:>8} {tries:>9}  {name}\n"));
            console.report(&format!("{:>8} {:>9}  rule\n{}", "hits", "tries", rows.collect::<String>()));
        }
    }
}
