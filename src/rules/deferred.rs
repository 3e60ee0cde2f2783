//! The rules and defs of [`RuleSet::load_lazily`], which are compiled when they are first needed.
//! Invariant: each compiles to what it would have at its place in the file, since it keeps what it could refer to there.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::RuleSet;
use super::compile::{Defs, FileScope, Operators};
use super::load::{NameCounts, number_repeated};
use super::natives::Natives;
use super::program::{Def, Rule, SourceFile};
use super::syntax::lexer::{Token, tokenize_item};
use super::syntax::outline::Outline;
use super::syntax::{self, Item, Parsed, UnreadRule};
use crate::drivers::{Action, Failure, Family, Member};
use crate::{Context, OpKind, Pattern, Result};

/// The text of an item, and the names that it may use.
struct Saved {
    cx: Context,
    natives: Natives,
    defs: Defs,
    operators: Operators,
    source: Arc<SourceFile>,
    text: &'static str,
    start: u32,
    /// Whether it names something that may ask for facts.
    may_read_facts: bool,
}

/// A place in a file that is being loaded.
pub(super) struct Place<'a> {
    pub set: &'a RuleSet,
    pub operators: &'a Operators,
    pub source: &'a Arc<SourceFile>,
    pub text: &'static str,
}

impl Saved {
    fn new(place: &Place, outline: &Outline) -> Self {
        let Place { set, operators, source, text } = *place;
        let mut defs = Defs::default();
        let mut may_read_facts = operators.values().any(|def| def.uses.facts);
        for &name in &outline.calls {
            if let Some((name, def)) = set.defs.get_key_value(name) {
                may_read_facts |= def.may_read_facts();
                defs.insert(name.clone(), def.clone());
            }
            may_read_facts |= set.natives.get(name).is_some_and(|native| native.uses.facts);
        }
        Self {
            cx: set.cx.clone(),
            natives: set.natives.clone(),
            defs,
            operators: operators.clone(),
            source: source.clone(),
            text,
            start: outline.start,
            may_read_facts,
        }
    }

    fn tokens(&self) -> Parsed<Vec<Token<'static>>> {
        let mut tokens = Vec::with_capacity(96);
        tokenize_item(self.text, self.start, &mut tokens).map(|()| tokens)
    }

    fn scope(&self) -> FileScope<'_> {
        let Self { cx, natives, defs, operators, source, .. } = self;
        FileScope { cx, natives, defs, operators, source }
    }

    fn placed<T>(&self, parsed: Parsed<T>) -> Result<T> {
        parsed.map_err(|fault| self.source.fault(&self.cx, &fault))
    }
}

/// A def that has a name.
#[derive(Clone)]
pub(super) enum NamedDef {
    Compiled(Arc<Def>),
    Deferred(Arc<DeferredDef>),
}

pub(super) struct DeferredDef {
    saved: Saved,
    def: OnceLock<Result<Arc<Def>>>,
}

impl NamedDef {
    pub(super) fn deferred(place: &Place, outline: &Outline) -> Self {
        Self::Deferred(Arc::new(DeferredDef { saved: Saved::new(place, outline), def: OnceLock::new() }))
    }

    fn may_read_facts(&self) -> bool {
        match self {
            Self::Compiled(def) => def.uses.facts,
            Self::Deferred(deferred) => deferred.saved.may_read_facts,
        }
    }

    pub(super) fn get(&self) -> Result<&Arc<Def>> {
        match self {
            Self::Compiled(def) => Ok(def),
            Self::Deferred(deferred) => deferred.def.get_or_init(|| deferred.compile()).as_ref().map_err(Clone::clone),
        }
    }
}

impl DeferredDef {
    fn compile(&self) -> Result<Arc<Def>> {
        let saved = &self.saved;
        let mut def = None;
        let tokens = saved.placed(saved.tokens())?;
        saved.placed(syntax::parse(saved.text, &tokens, &mut |item| {
            if let Item::Def(item) = item {
                def = Some(saved.scope().def(&item)?);
            }
            Ok(())
        }))?;
        Ok(Arc::new(def.expect("the item starts with `def`")))
    }
}

/// A rule or a family that [is plain](Outline::is_plain).
pub(super) struct DeferredRules {
    saved: Saved,
    name: &'static str,
    roots: SmallVec<[OpKind; 2]>,
    pub converts: bool,
    members: OnceLock<Vec<Member>>,
    expansion: OnceLock<Vec<LazyRule>>,
}

struct LazyRule {
    unread: UnreadRule<'static>,
    rule: OnceLock<Result<Arc<Rule>>>,
    pattern: OnceLock<Box<Pattern>>,
}

impl DeferredRules {
    pub(super) fn new(place: &Place, outline: &mut Outline<'static>) -> Self {
        Self {
            saved: Saved::new(place, outline),
            name: outline.names[0],
            roots: std::mem::take(&mut outline.roots),
            converts: outline.converts,
            members: outline.members.take().map_or_else(OnceLock::new, OnceLock::from),
            expansion: OnceLock::new(),
        }
    }

    /// Names the rules now, since others of their file have the same name and so get a number.
    pub(super) fn count_names(&self, counts: &mut NameCounts) {
        self.expansion.get_or_init(|| self.expand(counts));
    }

    fn expansion(&self) -> &[LazyRule] {
        self.expansion.get_or_init(|| self.expand(&mut FxHashMap::default()))
    }

    fn expand(&self, counts: &mut NameCounts) -> Vec<LazyRule> {
        let saved = &self.saved;
        let unread = saved.placed(saved.tokens().and_then(|tokens| syntax::expand(saved.text, &tokens)));
        let numbered = |mut unread: UnreadRule<'static>| {
            number_repeated(counts, &mut unread.head.name);
            LazyRule { unread, rule: OnceLock::new(), pattern: OnceLock::new() }
        };
        unread.unwrap_or_else(|error| panic!("{error}")).into_iter().map(numbered).collect()
    }

    fn compiled<'a>(&self, lazy: &'a LazyRule) -> &'a Result<Arc<Rule>> {
        lazy.rule.get_or_init(|| {
            let rules = lazy.unread.read().and_then(|item| self.saved.scope().rules(&item));
            self.saved.placed(rules).map(|mut rules| Arc::new(rules.remove(0)))
        })
    }

    /// All the rules.
    ///
    /// # Panics
    /// If one has a mistake.
    pub(super) fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.expansion().iter().map(|lazy| self.compiled(lazy).as_ref().unwrap_or_else(|error| panic!("{error}")))
    }

    /// One pattern that stands for all the rules.
    pub(super) fn as_pattern(self: &Arc<Self>) -> Pattern {
        Pattern::of_family(self.name, self.clone(), self.saved.may_read_facts)
    }
}

impl Family for DeferredRules {
    fn roots(&self) -> &[OpKind] {
        &self.roots
    }

    fn members(&self) -> &[Member] {
        self.members.get_or_init(|| self.expansion().iter().map(|lazy| lazy.unread.member()).collect())
    }

    fn pattern(&self, member: usize) -> &Pattern {
        let (members, rules) = (self.members(), self.expansion());
        rules[member].pattern.get_or_init(|| {
            Box::new(match self.compiled(&rules[member]).clone() {
                Ok(rule) => rule.pattern(),
                Err(error) => {
                    let fail = Action::Rewrite(Arc::new(move |_, _, _| Err(Failure::Fatal(error.clone()))));
                    Pattern::from_action(&rules[member].unread.head.name, members[member].root.into(), fail)
                }
            })
        })
    }
}
