//! Declarative rewrite rules: one language for the greedy driver, dialect conversion and saturation.
//!
//! A [`RuleSet`] loads rule files and checks them against the op definitions. `docs/rules.md` describes the language.
//!
//! A rule goes through four stages, each in its folder:
//!
//! 1. `syntax` parses the file into a tree.
//! 2. `compile` checks the tree and turns each rule into a `program` of matching steps.
//! 3. `machine` runs that program against an op, evaluates guards, and plans the result.
//! 4. `emit` carries out the plan, which is the first change to the IR.

mod check;
mod compile;
mod conversion;
mod deferred;
mod emit;
mod fast_math;
mod groups;
mod index;
mod interfaces;
mod library;
mod load;
pub(crate) mod machine;
mod natives;
pub(crate) mod parts;
mod pattern;
mod prefilter;
pub(crate) mod program;
// Without the feature nothing leads here, so the compiler generates no code for it.
#[cfg_attr(not(feature = "prove"), allow(dead_code, unreachable_pub))]
mod prove;
mod selector;
pub(crate) mod syntax;
pub(crate) mod term;

use std::sync::Arc;

use rustc_hash::FxHashMap;

#[cfg(feature = "saturate")]
pub use crate::drivers::Saturation;
pub use check::{Checker, Report, Verdict};
use compile::{Defs, Operators};
use deferred::DeferredRules;
pub use library::Library;
pub(crate) use load::read_source;
use natives::Natives;
pub use natives::{Answer, Argument, BuilderFn, NativeFn, Sizes};
use program::Rule;
#[cfg(feature = "prove")]
pub use prove::{Proof, Proofs, Prover};

use crate::{Context, Greedy, Pass, Pattern, Rewriter};

/// Rules that have been loaded and checked, and the natives and defs that further files may use.
///
/// ```
/// use spirula::rules::RuleSet;
/// use spirula::{Context, Greedy, Module, Type, builtin};
///
/// let cx = Context::new([]);
/// let mut rules = RuleSet::new(&cx);
/// rules.load("casts.rules", "rule same_type: builtin.unrealized_conversion_cast(x : t) : t => x;")?;
///
/// let mut module = Module::new(&cx);
/// module.edit(|rw| {
///     let number = rw.emit(builtin::CAST, &[], Type::I32);
///     rw.emit(builtin::CAST, &[number], Type::I32);
///     Greedy::new(rules.patterns()).clean_up(false).run(rw)
/// })?;
/// assert_eq!(module.body().op_count(), 1);
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone)]
pub struct RuleSet {
    cx: Context,
    natives: Natives,
    defs: Defs,
    libraries: Vec<Library>,
    /// The operators of each file that a `use` has loaded.
    used: FxHashMap<load::FileKey, Operators>,
    conversion: conversion::ConversionItems,
    /// Without the deferred rules, unless the set is [`compiled`](Self::compiled).
    pub(crate) rules: Vec<Arc<Rule>>,
    /// Each with how many of `rules` come before it.
    deferred: Vec<(usize, Arc<DeferredRules>)>,
    /// The files that were loaded lazily, and the [`index`] to look such files up in.
    lazy_texts: Vec<&'static str>,
    index: &'static str,
}

impl RuleSet {
    /// An empty set, whose rules may name the ops of `cx` and call the standard natives.
    pub fn new(cx: &Context) -> Self {
        Self {
            cx: cx.clone(),
            natives: Natives::standard(),
            defs: FxHashMap::default(),
            libraries: Vec::new(),
            used: FxHashMap::default(),
            conversion: Default::default(),
            rules: Vec::new(),
            deferred: Vec::new(),
            lazy_texts: Vec::new(),
            index: "",
        }
    }

    /// Offers a library to the files that are loaded from now on, beside those of the context's dialects.
    pub fn library(&mut self, library: Library) -> &mut Self {
        self.libraries.push(library);
        self
    }

    /// Adds the rules of `other`, which was made with the same context, and its natives, defs and libraries.
    pub fn extend(&mut self, other: &RuleSet) {
        self.conversion.extend(&other.conversion);
        self.libraries.extend(&other.libraries);
        self.lazy_texts.extend(&other.lazy_texts);
        self.used.extend(other.used.clone());
        self.natives.extend(&other.natives);
        self.defs.extend(other.defs.iter().map(|(name, def)| (name.clone(), def.clone())));
        self.deferred.extend(other.deferred.iter().map(|(place, rules)| (self.rules.len() + place, rules.clone())));
        self.rules.extend(other.rules.iter().cloned());
    }

    /// The names of the rules, in order. Each member of a family and each direction of a two-way rule has its own.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.all_rules().into_iter().map(|rule| rule.name.as_str())
    }

    /// What the two functions give for the compiled and the deferred rules, in the order of loading.
    fn in_order<'a, T, C: IntoIterator<Item = T>, D: IntoIterator<Item = T>>(
        &'a self,
        compiled: impl Fn(&'a Arc<Rule>) -> C,
        deferred: impl Fn(&'a Arc<DeferredRules>) -> D,
    ) -> Vec<T> {
        let (mut all, mut done) = (Vec::with_capacity(self.rules.len() + self.deferred.len()), 0);
        for (place, rules) in &self.deferred {
            all.extend(self.rules[done..*place].iter().flat_map(&compiled));
            all.extend(deferred(rules));
            done = *place;
        }
        all.extend(self.rules[done..].iter().flat_map(&compiled));
        all
    }

    fn all_rules(&self) -> Vec<&Arc<Rule>> {
        self.in_order(Some, |deferred| deferred.rules())
    }

    /// The same set, with no rule left deferred.
    pub(crate) fn compiled(&self) -> Self {
        Self { rules: self.all_rules().into_iter().cloned().collect(), deferred: Vec::new(), ..self.clone() }
    }

    /// The patterns of the rules that `wanted` accepts, which is told whether a rule is a `convert` rule.
    fn patterns_where(&self, wanted: impl Fn(bool) -> bool) -> Vec<Pattern> {
        self.in_order(
            |rule| (rule.options.greedy && wanted(rule.options.converts)).then(|| rule.pattern()),
            |deferred| wanted(deferred.converts).then(|| deferred.as_pattern()),
        )
    }

    /// The rules as patterns for the greedy or the conversion driver, without those that are for saturation only.
    pub fn patterns(&self) -> Vec<Pattern> {
        self.patterns_where(|_| true)
    }

    /// A pass that applies the rules greedily, and folds and cleans up as it goes. If the set describes a
    /// [`conversion`](Self::conversion), that runs first.
    pub fn greedy_pass(&self, name: &str) -> Pass {
        let converts = !self.conversion.is_empty() || !self.patterns_where(|converts| converts).is_empty();
        let conversion = converts.then(|| self.conversion());
        let greedy = Greedy::new(self.patterns_where(|converts| !converts));
        let run = move |rw: &mut Rewriter| {
            if let Some(conversion) = &conversion {
                conversion.partial(rw)?;
            }
            greedy.run_nested(rw).map(drop)
        };
        Pass::on_root(name, run).applies_user_rules()
    }
}
