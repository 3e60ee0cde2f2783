//! What proving found, rule by rule.

use std::fmt;

use rustc_hash::FxHashSet;

use super::survey::Obstacle;
use super::topic::Topic;
use super::typings::element_width;
use crate::{Context, Type};

/// What became of one rule, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum Proof {
    /// The interpreter confirmed an input on which it changes the result, or it builds invalid IR.
    Wrong,
    /// Unknown: it is neither proved nor sampled.
    Unchecked,
    /// Unknown: it is not proved, but sampling found no fault.
    Sampled,
    /// Unknown: it is proved for some types, and at most sampled for others.
    Partly,
    /// It is proved for every type that was tried.
    Proved,
}

#[derive(Clone, Debug)]
pub(super) struct Finding {
    pub name: String,
    pub place: String,
    pub verdict: Proof,
    pub topic: Topic,
    /// The types, the counterexample, or why there is no proof.
    pub detail: String,
    /// Whether it applied to anything.
    pub applies: bool,
}

impl Finding {
    /// A rule that was proved in several settings, as for two targets, gets its worst verdict among those where it applies.
    /// That it could not be checked in one counts only if it could in none.
    pub(super) fn worst(findings: Vec<Self>) -> Option<Self> {
        findings.into_iter().min_by_key(|finding| {
            // What lacks more than products is the worse, however many types are proved.
            let is_excused = finding.verdict == Proof::Proved || finding.topic == Topic::Product;
            let is_wrong = finding.verdict == Proof::Wrong;
            (!is_wrong, finding.verdict == Proof::Unchecked, !finding.applies, is_excused, finding.verdict)
        })
    }

    pub(super) fn untried(name: &str, place: &str) -> Self {
        let detail = "the time limit came first".into();
        Self {
            name: name.into(),
            place: place.into(),
            verdict: Proof::Unchecked,
            topic: Topic::Other,
            detail,
            applies: false,
        }
    }
}

/// The outcome of a [`Prover`](super::Prover). It displays as a line for each rule, the wrong ones last, and a summary.
#[derive(Clone, Debug)]
pub struct Proofs {
    findings: Vec<Finding>,
    /// The rules whose verdicts were taken from a record. They get no line.
    unchanged: Vec<(String, Proof)>,
}

impl Proofs {
    pub(super) fn new(findings: Vec<Finding>, unchanged: Vec<(String, Proof)>) -> Self {
        Self { findings, unchanged }
    }

    /// The name and the verdict of each rule, in order, with those from a [record](super::Prover::record) last.
    pub fn verdicts(&self) -> impl ExactSizeIterator<Item = (&str, Proof)> {
        let found = self.findings.iter().map(|finding| (finding.name.as_str(), finding.verdict));
        let recorded = self.unchanged.iter().map(|(name, verdict)| (name.as_str(), *verdict));
        Vec::from_iter(found.chain(recorded)).into_iter()
    }

    /// Whether every rule is proved.
    pub fn is_ok(&self) -> bool {
        self.count(Proof::Proved) == self.verdicts().len()
    }

    fn count(&self, verdict: Proof) -> usize {
        self.verdicts().filter(|rule| rule.1 == verdict).count()
    }
}

impl fmt::Display for Proofs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut findings = Vec::from_iter(&self.findings);
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
        for Finding { name, place, verdict, detail, .. } in findings {
            match verdict {
                Proof::Proved => writeln!(f, "{place}: note: rule `{name}` is proved {detail}")?,
                Proof::Partly => writeln!(f, "{place}: warning: rule `{name}` is unknown: it holds {detail}")?,
                Proof::Sampled => {
                    writeln!(f, "{place}: warning: rule `{name}` is unknown, and only sampled: {detail}")?
                }
                Proof::Unchecked => {
                    writeln!(f, "{place}: warning: rule `{name}` is unknown, and not sampled: {detail}")?
                }
                Proof::Wrong => writeln!(f, "{place}: error: rule `{name}` is wrong: {detail}")?,
            }
        }
        if !self.unchanged.is_empty() {
            writeln!(f, "note: the record has the verdicts of {} unchanged rules", self.unchanged.len())?;
        }
        let all = self.verdicts().len();
        let [proved, wrong, partly, sampled, unchecked] =
            [Proof::Proved, Proof::Wrong, Proof::Partly, Proof::Sampled, Proof::Unchecked]
                .map(|verdict| self.count(verdict));
        let rules = if all == 1 { "rule" } else { "rules" };
        write!(f, "{all} {rules}: {proved} proved, {wrong} wrong, {} unknown", all - proved - wrong)?;
        if proved + wrong < all {
            write!(f, " ({partly} proved for some types, {sampled} only sampled, {unchecked} neither)")?;
        }
        Ok(())
    }
}

/// The types for which one rule is proved so far, and those for which it is not.
#[derive(Default)]
pub(super) struct Coverage {
    proved: FxHashSet<Type>,
    /// The largest type of each typing that has no proof.
    gaps: FxHashSet<Type>,
    obstacles: Vec<Obstacle>,
    /// Whether it is wrong where `index` has 32 bits, about ops that do not promise to serve such targets.
    pub needs_wide_index: bool,
    pub relies_on_promise: bool,
}

impl Coverage {
    pub(super) fn add_proof(&mut self, types: &[Type]) {
        self.proved.extend(types);
    }

    pub(super) fn add_gap(&mut self, cx: &Context, types: &[Type], obstacle: Obstacle) {
        self.gaps.extend(types.iter().max_by_key(|&&ty| (element_width(cx, ty), ty.element(cx) != ty)));
        if !self.obstacles.contains(&obstacle) {
            self.obstacles.push(obstacle);
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.obstacles.is_empty()
    }

    /// Whether this obstacle was met, and no other.
    pub(super) fn has_only(&self, obstacle: &str) -> bool {
        self.obstacles == [obstacle]
    }

    pub(super) fn first_obstacle(&self) -> Option<Obstacle> {
        self.obstacles.first().cloned()
    }

    /// Why the rule is proved for no type, if that is so.
    pub(super) fn obstacle_to_all(&self) -> Option<Obstacle> {
        self.first_obstacle().filter(|_| self.proved.is_subset(&self.gaps))
    }

    pub(super) fn describe(&self, cx: &Context, is_sampled: bool) -> String {
        let is_gap = |ty: &Type| self.gaps.contains(ty) || self.gaps.contains(&ty.element(cx));
        let proved = Vec::from_iter(self.proved.iter().copied().filter(|ty| !is_gap(ty)));
        let mut text = format!("for {}", list_types(cx, &proved));
        if self.needs_wide_index {
            text += ", but only where `index` has 64 bits";
        }
        if self.relies_on_promise {
            text += ", wherever the defs that it calls keep what they say";
        }
        if let Some(obstacle) = self.obstacles.first() {
            let gaps = list_types(cx, &Vec::from_iter(self.gaps.iter().copied()));
            text +=
                &format!("; it is {} for {gaps}: {obstacle}", if is_sampled { "only sampled" } else { "not proved" });
        }
        text
    }
}

/// Names types by their elements and their shapes, as in `i1 to i8, i16 (scalar, vector<2>)`.
fn list_types(cx: &Context, types: &[Type]) -> String {
    let mut elements = Vec::new();
    let mut shapes = Vec::new();
    let (declared, types): (Vec<Type>, Vec<Type>) = types.iter().partition(|ty| ty.held(cx).is_some());
    for ty in types {
        let element = ty.element(cx);
        let name = cx.display(element).to_string();
        let family = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_string();
        elements.push((element.float_kind(cx).is_some(), family, element_width(cx, ty), name));
        let sizes = ty.shape(cx).unwrap_or_default().to_vec();
        let container = cx.display(ty).split('<').next().unwrap_or_default().to_string();
        let shape = format!("{container}<{}>", Vec::from_iter(sizes.iter().map(i64::to_string)).join("x"));
        shapes.push((sizes.len(), sizes, if element == ty { "scalar".into() } else { shape }));
    }
    elements.sort();
    elements.dedup();
    shapes.sort();
    shapes.dedup();

    let runs = elements.chunk_by(|a, b| a.1 == b.1 && a.2 + 1 == b.2).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{} to {}", first.3, last.3)],
        _ => run.iter().map(|element| element.3.clone()).collect(),
    });
    let elements = Vec::from_iter(runs).join(", ");
    let mut lists = list_declared(cx, &declared);
    match &shapes[..] {
        [] if lists.is_empty() => return "some of their combinations".into(),
        [] => {}
        [(0, ..)] => lists.push(elements),
        _ => lists.push(format!("{elements} ({})", Vec::from_iter(shapes.iter().map(|shape| &*shape.2)).join(", "))),
    }
    lists.join(", ")
}

/// Names the smallest and the largest of a dialect's types of each name, as in `12 types from !a.b<i1> to !a.b<i128>`.
fn list_declared(cx: &Context, types: &[Type]) -> Vec<String> {
    let described = types.iter().map(|&ty| {
        let text = cx.display(ty).to_string();
        let name = text.split('<').next().unwrap_or_default().to_string();
        (name, element_width(cx, ty), text.len(), text)
    });
    let mut described = Vec::from_iter(described);
    described.sort();
    let list = |run: &[(String, u32, usize, String)]| match run {
        [first, _, .., last] => format!("{} types from {} to {}", run.len(), first.3, last.3),
        _ => Vec::from_iter(run.iter().map(|entry| &*entry.3)).join(", "),
    };
    described.chunk_by(|a, b| a.0 == b.0).map(list).collect()
}
