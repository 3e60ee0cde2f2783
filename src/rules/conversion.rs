//! The conversion that a rule set describes with `convert type`, `legal`, `illegal` and `convert` items.

use std::cell::Cell;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::RuleSet;
use super::machine::graph::{Converting, Ir};
use super::machine::plan::Types;
use super::machine::{NoMatch, Scratch};
use super::program::Rule;
use super::term::Term;
use crate::convert::{Conversion, Legality, Target, TypeConverter, carries_values};
use crate::drivers::Explain;
use crate::{Body, Context, OpId, Pattern, PatternRoot, Refusal, Type, View};

/// How deep type rules may call `convert`, and how often for one type.
const MAX_TYPE_DEPTH: usize = 16;
const MAX_TYPE_STEPS: usize = 1 << 12;

/// The items of a rule set that describe a conversion, apart from its `convert` rules.
#[derive(Clone, Default)]
pub(super) struct ConversionItems {
    pub type_rules: Vec<Arc<Rule>>,
    pub legality: Vec<LegalityRule>,
    /// The ops that `convert types in` names.
    pub retyped: Vec<Arc<Rule>>,
}

/// One subject of a `legal` or an `illegal` item.
#[derive(Clone)]
pub(super) struct LegalityRule {
    pub is_legal: bool,
    pub breadth: Breadth,
    pub test: Arc<Rule>,
}

/// How much an item is about. What is said of less counts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breadth {
    Ops,
    Dialect,
    Everything,
}

impl ConversionItems {
    pub(super) fn extend(&mut self, other: &Self) {
        self.type_rules.extend_from_slice(&other.type_rules);
        self.legality.extend_from_slice(&other.legality);
        self.retyped.extend_from_slice(&other.retyped);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.type_rules.is_empty() && self.legality.is_empty()
    }
}

impl RuleSet {
    /// The converter that the `convert type` items describe. The first that matches a type decides, and a type that
    /// none matches stays.
    pub fn type_converter(&self) -> TypeConverter {
        if self.conversion.type_rules.is_empty() {
            return TypeConverter::default();
        }
        let rules = self.conversion.type_rules.clone();
        let cache = RwLock::new(FxHashMap::<Type, Result<Vec<Type>, Refusal>>::default());
        TypeConverter::one_to_many(move |cx, ty| {
            if let Some(known) = cache.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
                return known.clone();
            }
            let converted = TypeRules::convert(cx, &rules, ty);
            cache.write().unwrap_or_else(PoisonError::into_inner).insert(ty, converted.clone());
            converted
        })
    }

    /// The conversion that the set describes: its types, what is legal, and its `convert` rules. Functions, calls,
    /// branches, loops, selects and their like follow the types with no rule.
    pub fn conversion(&self) -> Conversion {
        let types = self.type_converter();
        let mut patterns = self.patterns_where(|converts| converts);
        if !self.conversion.type_rules.is_empty() {
            patterns.extend(self.conversion.retyped.iter().map(|test| retyping(test.clone())));
            patterns.push(Pattern::convert_types(PatternRoot::matching(carries_values)).benefit(-1));
        }
        let mut legality = self.conversion.legality.clone();
        legality.sort_by_key(|rule| rule.breadth);
        let mut target = Target::default();
        if !legality.is_empty() {
            target = target.deciding(move |view, op| legality_of(&legality, view, op));
        }
        if !self.conversion.type_rules.is_empty() {
            target = target.legal_types(types.clone());
        }
        Conversion::new(target, types, patterns)
    }
}

/// A pattern that converts the types of the ops that `test` matches, and keeps them otherwise.
fn retyping(test: Arc<Rule>) -> Pattern {
    let root = test.root.clone();
    let pattern = Pattern::convert("convert_types", root, move |converter, op| {
        test_op(&test, converter.view(), op, Explain::Yes).map_err(|why| why.to_string())?;
        converter.convert_types(op)
    });
    pattern.benefit(0)
}

fn test_op(test: &Rule, view: View, op: OpId, explain: Explain) -> Result<(), NoMatch> {
    if test.steps.is_empty() {
        return Ok(());
    }
    let graph = Ir { view, converter: None };
    Scratch::with(|scratch| test.matches(&graph, Term::Op(op), explain, scratch).map(drop))
}

/// What the first rule that matches says of an op.
fn legality_of(rules: &[LegalityRule], view: View, op: OpId) -> Legality {
    // A `legal` item that the op failed tells best why it is illegal.
    let mut failed = None;
    for rule in rules.iter().filter(|rule| rule.breadth == Breadth::Everything || rule.test.root.admits(view.def(op))) {
        match test_op(&rule.test, view, op, Explain::No) {
            Ok(()) if rule.is_legal => return Legality::Legal,
            Ok(()) => {
                let why = failed.and_then(|test| test_op(test, view, op, Explain::Yes).err());
                return Legality::Illegal(why.map(|why| why.to_string().into()));
            }
            Err(NoMatch::Refused(_)) if rule.is_legal => failed = failed.or(Some(&*rule.test)),
            Err(NoMatch::Refused(_)) => {}
            Err(limit @ NoMatch::OverLimit) => {
                return Legality::Illegal(Some(format!("its `legal` item {limit}").into()));
            }
        }
    }
    Legality::Unknown
}

/// Runs the type rules for one type, and for those that they ask about.
struct TypeRules<'a> {
    rules: &'a [Arc<Rule>],
    /// An empty body, since natives take one.
    view: View<'a>,
    depth: Cell<usize>,
    steps: Cell<usize>,
}

impl TypeRules<'_> {
    fn convert(cx: &Context, rules: &[Arc<Rule>], ty: Type) -> Result<Vec<Type>, Refusal> {
        let body = Body::new(cx);
        let run = TypeRules { rules, view: View::new(&body), depth: Cell::new(0), steps: Cell::new(0) };
        let types = run.types(ty)?;
        for &given in types.iter().filter(|&&given| given != ty) {
            if run.types(given)?[..] != [given] {
                let given = cx.display(given);
                return Err(
                    format!("it becomes '{given}', which does not stay as it is; `convert` that in the rule").into()
                );
            }
        }
        if types.len() > 1 && types.contains(&ty) {
            return Err("it would be a part of itself".into());
        }
        Ok(types.into_vec())
    }

    fn first_match(&self, ty: Type) -> Result<Types, Refusal> {
        let graph = Ir { view: self.view, converter: Some(self) };
        for rule in self.rules {
            let outcome = Scratch::with(|scratch| match rule.matches(&graph, Term::Type(ty), Explain::Yes, scratch) {
                Ok(machine) => Some(machine.result(|machine, result| {
                    let types = machine.types_in(&result)?;
                    Some(machine.scratch.types(types))
                })),
                Err(NoMatch::Refused(_)) => None,
                Err(limit) => Some(Err(limit)),
            });
            if let Some(outcome) = outcome {
                return outcome.map_err(|why| why.to_string().into());
            }
        }
        Ok(Types::from_slice(&[ty]))
    }
}

impl Converting for TypeRules<'_> {
    fn types(&self, ty: Type) -> Result<Types, Refusal> {
        let depth = self.depth.get();
        // Once a limit is passed, every call fails, so that a guard cannot hide it.
        self.steps.set(if depth < MAX_TYPE_DEPTH { self.steps.get() + 1 } else { MAX_TYPE_STEPS });
        let mut types = Ok(Types::new());
        if self.steps.get() < MAX_TYPE_STEPS {
            self.depth.set(depth + 1);
            types = self.first_match(ty);
            self.depth.set(depth);
        }
        if self.steps.get() >= MAX_TYPE_STEPS {
            return Err(
                format!("type rules call `convert` more than {MAX_TYPE_DEPTH} deep or {MAX_TYPE_STEPS} times").into()
            );
        }
        types
    }
}
