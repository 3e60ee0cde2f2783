//! `--prove-rules`, and the flags that go with it.

use std::time::Duration;

use indicatif::ProgressBar;
use spirula::rules::Prover;

use super::authoring::{Cases, checkers};
use super::{Console, Failure, Status};
use crate::Tool;
use crate::options::Options;
use crate::user_rules::{CASES_BESIDE_PROOF, default_proof_cache};

/// How many inputs each of the many built-in rules is sampled on beside its proof.
const BUILT_IN_CASES: usize = 1000;

/// Refuses the flags of proving where there is none.
pub(super) fn require_no_flags(options: &Options) -> Result<(), Failure> {
    let proving = &options.proving;
    let given = [
        ("--solver", proving.solver.is_some()),
        ("--solver-steps", proving.steps.is_some()),
        ("--prove-only", proving.only.is_some()),
        ("--proof-cache", proving.cache.is_some()),
        ("--proof-record", proving.record.is_some()),
        ("--prove-seconds", proving.seconds.is_some()),
        ("--write-queries", proving.queries.is_some()),
    ];
    if !options.rule_examples.is_empty() && options.check_rules.is_none() {
        return Err(Failure::call("`--rule-examples` needs `--check-rules` or `--prove-rules`"));
    }
    match given.into_iter().find(|flag| flag.1) {
        Some((flag, _)) => Err(Failure::call(format_args!("`{flag}` needs `--prove-rules`"))),
        None => Ok(()),
    }
}

pub(super) fn prove_rules(
    tool: &Tool,
    file: Option<&std::path::Path>,
    options: &Options,
    console: &mut Console,
) -> Result<Status, Failure> {
    let proving = &options.proving;
    let checkers = checkers(tool, file, options, Cases { own: Some(CASES_BESIDE_PROOF), built_in: BUILT_IN_CASES })?;
    let mut prover = Prover::new(checkers).threads(options.threads);
    if let Some(solver) = &proving.solver {
        // A path may have spaces in it.
        let is_program = std::path::Path::new(solver).is_file();
        prover = prover.solver(if is_program { vec![&**solver] } else { solver.split_whitespace().collect() });
    }
    if let Some(steps) = proving.steps {
        prover = prover.steps(steps);
    }
    if let Some(text) = &proving.only {
        prover = prover.only(text);
    }
    if let Some(file) = &proving.record {
        prover = prover.record(file);
    }
    if let Some(seconds) = proving.seconds {
        prover = prover.time_limit(Duration::from_secs(seconds));
    }
    if let Some(folder) = &proving.queries {
        prover = prover.write_queries(folder);
    }
    if let Some(folder) =
        proving.cache.clone().or_else(default_proof_cache).filter(|folder| folder.as_os_str() != "none")
    {
        prover = prover.cache(folder);
    }

    // The bar draws on a terminal only.
    let bar = if console.is_process { ProgressBar::new(0) } else { ProgressBar::hidden() };
    let shown = bar.clone();
    let prover = prover.on_progress(move |finished, all| {
        shown.set_length(all as u64);
        shown.set_position(finished as u64);
    });
    let proofs = prover.run();
    bar.finish_and_clear();

    let proofs = proofs.map_err(Failure::setup)?;
    if let Some(text) = proving.only.as_ref().filter(|_| proofs.verdicts().len() == 0) {
        return Err(Failure::call(format_args!(
            "`--prove-only`: no rule has `{text}` in its name or in that of its file"
        )));
    }
    console.print(format!("{proofs}\n").as_bytes())?;
    Ok(if proofs.is_ok() { Status::Success } else { Status::BadInput })
}
