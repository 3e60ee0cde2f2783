//! Tests rules: makes IR that a pattern matches, rewrites it as a driver would, and runs it before and after.
//!
//! This is testing, not proof: exhaustive at small widths, and on edge and seeded random values at the others.

mod casts;
mod counterexample;
mod examples;
mod generate;
mod numbers;
mod outline;
mod program;
mod replay;
mod report;
mod sample;
mod trial;
mod warnings;

use std::any::Any;
use std::sync::Arc;

pub(super) use self::casts::Cast;
pub use self::report::{Report, Verdict};
pub(super) use self::sample::{Instance, SINK};
use super::RuleSet;
use crate::convert::TypeConverter;
use crate::drivers::{Attempt, Explain};
use crate::eval::DEFAULT_INDEX_WIDTH;
use crate::interfaces::NarrowIndex;
use crate::ir::Settings;
use crate::verify::{Level, verify};
use crate::{Body, Module, NewOp, Pattern, Point, Result, Rewriter, convert};

const DEFAULT_CASES: usize = 200_000;

/// Looks for inputs on which a rule changes what a program computes, and for rules that get in each other's way.
///
/// The result may be more defined than what it replaces, never less. The same rules always give the same report.
///
/// ```
/// use spirula::rules::{Checker, RuleSet, Verdict};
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
/// let mut rules = RuleSet::new(&cx);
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
    around: Option<NewOp>,
    examples: Vec<Arc<Module>>,
}

impl Checker {
    /// A checker of all of `rules`.
    pub fn new(rules: &RuleSet) -> Self {
        Self {
            rules: rules.compiled(),
            cases: DEFAULT_CASES,
            types: rules.type_converter(),
            settings: Settings::default(),
            around: None,
            examples: Vec::new(),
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

    /// Puts the IR that rules are tried on inside an isolated op, for natives that look at the module around them.
    pub fn inside(self, op: NewOp) -> Self {
        Self { around: Some(op), ..self }
    }

    /// Also tries each rule wherever it matches in these modules, and runs the function that it changed before and after.
    ///
    /// That serves rules for which the checker cannot make up IR, such as those about memory or calls. The functions must
    /// take numbers, and have different names. A function `@F.meaning` runs in place of `@F`, which may be a declaration.
    pub fn examples(mut self, modules: impl IntoIterator<Item = Arc<Module>>) -> Self {
        self.examples.extend(modules);
        self
    }

    /// Checks each rule.
    pub fn run(&self) -> Report {
        let (rules, greedy) = (&self.rules.rules, crate::Greedy::new(self.rules.patterns()));
        let indices = Vec::from_iter(0..rules.len());
        Report::new(self.rules.cx.parallel_map(indices, usize::MAX, |index| trial::check(self, &greedy, index)))
    }

    fn edit<T>(&self, body: &mut Body, edit: impl FnOnce(&mut Rewriter) -> T) -> T {
        self.edit_under(&self.settings, body, edit)
    }

    fn edit_under<T>(&self, settings: &Settings, body: &mut Body, edit: impl FnOnce(&mut Rewriter) -> T) -> T {
        let cx = &self.rules.cx;
        let mut rw = Rewriter::new(cx, body);
        rw.settings = Some(settings);
        let Some(around) = self.around.clone() else { return edit(&mut rw) };
        let inner = std::mem::replace(&mut *rw, Body::new(cx));
        let root = rw.root();
        let block = rw.append_block(root, &[]);
        let op = rw.create(Point::End(block), around.inner(inner));
        let result = rw.enter(op, edit);
        *rw = rw.take_inner(op).expect("the op has the body that it was made with");
        result
    }

    fn verify(&self, instance: &mut Instance) -> Result<()> {
        self.edit(&mut instance.body, |rw| verify(rw.view(), Level::Typed))
    }

    /// The settings for a target whose `index` has this width.
    fn settings_for(&self, index_width: u32) -> Settings<'_> {
        let mut settings = Settings::within(&self.settings);
        if index_width < DEFAULT_INDEX_WIDTH {
            settings.values.insert(NarrowIndex);
        }
        settings
    }

    /// Applies one pattern to the root.
    pub(super) fn apply(
        &self,
        pattern: &Pattern,
        instance: &mut Instance,
        index_width: u32,
        explain: Explain,
    ) -> Attempt {
        let apply = |rw: &mut Rewriter| convert::apply_alone(rw, &self.types, pattern, instance.root, explain);
        self.edit_under(&self.settings_for(index_width), &mut instance.body, apply)
    }
}
