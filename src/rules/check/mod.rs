//! Tests rules: makes IR that a pattern matches, rewrites it as a driver would, and runs it before and after.
//!
//! This is testing, not proof: exhaustive at small widths, and on edge and seeded random values at the others.

mod generate;
mod numbers;
mod outline;
mod program;
mod report;
mod sample;
mod trial;
mod warnings;

use std::any::Any;

pub use self::report::{Report, Verdict};
use super::RuleSet;
use crate::convert::TypeConverter;
use crate::ir::Settings;

const DEFAULT_CASES: usize = 200_000;

/// Looks for inputs on which a rule changes what a program computes, and for rules that get in each other's way.
///
/// The result may be more defined than what it replaces, never less. The same rules always give the same report.
///
/// ```
/// use spirula::rules::{Checker, Natives, RuleSet, Verdict};
/// use spirula::{Context, Dialect, Traits};
///
/// spirula::ops! {
///     fn definitions;
///     /// Subtracts.
///     SUB = "toy.sub": signature("(lhs: T, rhs: T) -> (result: T) where T: int")
///         .traits(Traits::PURE)
///         .evaluate(|inputs| inputs.map_ints(|[a, b]| Ok(a.wrapping_sub(b))));
/// }
///
/// let cx = Context::new([Dialect::new("toy").ops(definitions())]);
/// let mut rules = RuleSet::new(&cx, Natives::standard());
/// rules.load("toy.rules", "rule right: toy.sub(x, toy.sub(x, y)) => y; rule wrong: toy.sub(toy.sub(x, y), x) => y;")?;
///
/// let report = Checker::new(&rules).cases(1000).run();
/// assert_eq!(Vec::from_iter(report.verdicts()), [("right", Verdict::Passed), ("wrong", Verdict::Wrong)]);
/// # Ok::<(), spirula::Error>(())
/// ```
pub struct Checker {
    rules: RuleSet,
    cases: usize,
    types: TypeConverter,
    settings: Settings<'static>,
}

impl Checker {
    /// A checker of all of `rules`.
    pub fn new(rules: &RuleSet) -> Self {
        Self {
            rules: rules.clone(),
            cases: DEFAULT_CASES,
            types: TypeConverter::default(),
            settings: Settings::default(),
        }
    }

    /// Sets about how many inputs each rule is run on; 200,000 by default.
    pub fn cases(self, cases: usize) -> Self {
        Self { cases, ..self }
    }

    /// Gives the types of `convert` rules. A number stands in the low bits of the type that it converts to, and any
    /// bits above it may hold anything.
    pub fn converting(self, types: TypeConverter) -> Self {
        Self { types, ..self }
    }

    /// Gives natives a value, as [`Pipeline::set`](crate::Pipeline::set) does.
    pub fn set<T: Any + Send + Sync>(mut self, setting: T) -> Self {
        self.settings.values.insert(setting);
        self
    }

    /// Checks each rule.
    pub fn run(&self) -> Report {
        let (rules, greedy) = (&self.rules.rules, crate::Greedy::new(self.rules.patterns()));
        let indices = Vec::from_iter(0..rules.len());
        Report::new(self.rules.cx.par_map(indices, usize::MAX, |index| trial::check(self, &greedy, index)))
    }
}
