//! The flags for authors of rules: checking rules, and watching them at work.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use spirula::rules::{Checker, Report};
use spirula::{Context, Error, Module, Observer};

use super::{Console, Failure, Status};
use crate::Tool;
use crate::options::{Options, Step};
use crate::registry::in_shader;
use crate::user_rules::user_rules;

/// How many inputs each built-in rule is run on. There are so many that the default would take minutes.
const BUILT_IN_CASES: usize = 10_000;

/// On how many inputs a user's rules are run, if not on the checker's default, and on how many the built-in ones.
pub(super) struct Cases {
    pub own: Option<usize>,
    pub built_in: usize,
}

/// The checkers for the rules of a file, or else for those of `--dialect`, or else for the built-in ones.
pub(super) fn checkers(
    tool: &Tool,
    file: Option<&Path>,
    options: &Options,
    cases: Cases,
) -> Result<Vec<Checker>, Failure> {
    let cx = tool.context_for(options).map_err(Failure::setup)?;
    cx.set_threads(options.threads);
    let own = |checker: Checker| cases.own.into_iter().fold(checker, Checker::cases);
    let checkers = match file {
        Some(file) => user_rules(&cx, file).and_then(|rules| Ok(vec![in_shader(&cx, own(Checker::new(&rules)))?])),
        None if !options.dialect_files.is_empty() => {
            Ok(Vec::from_iter(cx.dialect_rules().as_ref().map(Checker::new).map(own)))
        }
        None => tool.checkers(&cx).map(|all| all.into_iter().map(|checker| checker.cases(cases.built_in)).collect()),
    };
    let examples: spirula::Result<Vec<_>> = options.rule_examples.iter().map(|path| example(&cx, path)).collect();
    let examples = examples.map_err(Failure::setup)?;
    let with_examples = |checker: Checker| checker.examples(examples.iter().cloned());
    Ok(checkers.map_err(Failure::setup)?.into_iter().map(with_examples).collect())
}

fn example(cx: &Context, path: &Path) -> spirula::Result<Arc<Module>> {
    let name = path.display().to_string();
    let text =
        std::fs::read_to_string(path).map_err(|error| Error::new(format_args!("cannot read {name}: {error}")))?;
    Ok(Arc::new(spirula::text::parse(cx, &text, &name, &Default::default())?))
}

/// Refuses what `flag`, which looks at rules alone, would have to ignore.
pub(super) fn require_no_compiling(options: &Options, flag: &str) -> Result<(), Failure> {
    if options.check_rules.is_some() && options.prove_rules.is_some() {
        return Err(Failure::call("`--prove-rules` samples the rules too; leave out `--check-rules`"));
    }
    let has_output = options.output.is_some() || options.out_dir.is_some() || options.format.is_some();
    if !options.inputs.is_empty() || !options.steps.is_empty() || has_output {
        return Err(Failure::call(format_args!(
            "`{flag}` takes no input, pass or output; name a file as in `{flag}=FILE`"
        )));
    }
    Ok(())
}

/// `--check-rules`
pub(super) fn check_rules(
    tool: &Tool,
    file: Option<&Path>,
    options: &Options,
    console: &mut Console,
) -> Result<Status, Failure> {
    let mut report = Report::default();
    checkers(tool, file, options, Cases { own: None, built_in: BUILT_IN_CASES })?
        .iter()
        .for_each(|checker| report.merge(checker.run()));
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
        let prints_stats =
            |step: &Step| matches!(step, Step::Pass(text, _) | Step::Pipeline(text) if text.contains("print-op-stats"));
        let watches_rules =
            options.trace || options.rule_stats || !options.explained.is_empty() || options.rewrite_limit.is_some();
        if !watches_rules && !options.steps.iter().any(prints_stats) {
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
