//! What checking found, rule by rule.

use std::fmt;

use rustc_hash::FxHashMap;

/// What became of one rule, from the least that is known to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// Unchecked: it applied to none of the IR that was made for it.
    NeverApplied,
    /// Unchecked: it applied, but an op on one side of it cannot be evaluated.
    NotEvaluated,
    /// No input told its two sides apart.
    Passed,
    /// Some input did, or it built invalid IR.
    Wrong,
}

#[derive(Clone, Debug)]
pub(super) struct Finding {
    pub name: String,
    pub place: String,
    pub verdict: Verdict,
    /// The counterexample, or why it is unchecked.
    pub detail: String,
    /// The rule that took every op that this one matched.
    pub shadowed_by: Option<String>,
    /// What the greedy driver said when it did not end on an op that this rule matched.
    pub cycle: Option<String>,
}

/// The outcome of a [`Checker`](super::Checker). It displays as counterexamples, warnings, unchecked rules and a summary.
#[derive(Clone, Debug, Default)]
pub struct Report {
    findings: Vec<Finding>,
}

impl Report {
    pub(super) fn new(findings: Vec<Finding>) -> Self {
        Self { findings }
    }

    /// The name and the verdict of each rule, in order.
    pub fn verdicts(&self) -> impl ExactSizeIterator<Item = (&str, Verdict)> {
        self.findings.iter().map(|finding| (finding.name.as_str(), finding.verdict))
    }

    /// Whether no rule is wrong.
    pub fn is_ok(&self) -> bool {
        self.count(Verdict::Wrong) == 0
    }

    /// Whether every rule was checked, be it right or wrong.
    pub fn is_complete(&self) -> bool {
        self.findings.iter().all(|finding| finding.verdict >= Verdict::Passed)
    }

    /// A line for each rule that another always shadows, and for each set of rules that undo each other.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut cycles = Vec::new();
        for Finding { name, place, shadowed_by, cycle, .. } in &self.findings {
            if let Some(other) = shadowed_by {
                warnings.push(format!(
                    "{place}: warning: rule `{name}` is shadowed: `{other}` applied first wherever it matched"
                ));
            }
            if let Some(cycle) = cycle.as_ref().filter(|cycle| !cycles.contains(cycle)) {
                warnings.push(format!("{place}: warning: {cycle}"));
                cycles.push(cycle);
            }
        }
        warnings
    }

    /// Adds another report. A rule that is in both, as when it is checked for two targets, gets the later [`Verdict`].
    pub fn merge(&mut self, other: Report) {
        let key = |finding: &Finding| (finding.name.clone(), finding.place.clone());
        let known: FxHashMap<_, usize> = self.findings.iter().map(key).zip(0..).collect();
        for mut finding in other.findings {
            let Some(old) = known.get(&key(&finding)).map(|&index| &mut self.findings[index]) else {
                self.findings.push(finding);
                continue;
            };
            if finding.verdict > old.verdict {
                std::mem::swap(old, &mut finding);
            }
            old.shadowed_by.take_if(|_| finding.verdict != Verdict::NeverApplied && finding.shadowed_by.is_none());
            old.cycle = old.cycle.take().or(finding.cycle);
        }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.findings.iter().filter(|finding| finding.verdict == verdict).count()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Finding { name, place, detail, .. } in
            self.findings.iter().filter(|finding| finding.verdict < Verdict::Passed)
        {
            writeln!(f, "{place}: note: rule `{name}` is unchecked: {detail}")?;
        }
        self.warnings().iter().try_for_each(|warning| writeln!(f, "{warning}"))?;
        for Finding { name, place, detail, .. } in
            self.findings.iter().filter(|finding| finding.verdict == Verdict::Wrong)
        {
            writeln!(f, "{place}: error: rule `{name}` is wrong: {detail}")?;
        }
        let all = self.findings.len();
        let passed = self.count(Verdict::Passed);
        let wrong = self.count(Verdict::Wrong);
        let unchecked = all - passed - wrong;
        let rules = if all == 1 { "rule" } else { "rules" };
        write!(f, "{all} {rules}: {passed} passed, {wrong} wrong, {unchecked} unchecked")?;
        match unchecked {
            0 => Ok(()),
            1 => write!(f, "\nwarning: 1 rule was NOT checked, and may be wrong"),
            _ => write!(f, "\nwarning: {unchecked} rules were NOT checked, and may be wrong"),
        }
    }
}
