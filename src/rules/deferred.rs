//! The rules and defs of [`RuleSet::load_lazily`], which are compiled when they are first needed.
//! Invariant: each compiles to what it would have at its place in the file, since it keeps what it could refer to there.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::RuleSet;
use super::compile::{Defs, FileScope, Operators};
use super::load::{NameCounts, number_repeated};
use super::natives::Natives;
use super::program::{Def, Rule, SourceFile};
use super::syntax::lexer::{Token, TokenKind, tokenize_item};
use super::syntax::outline::{Outline, root_and_need};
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
    /// Whether the file may call a native that asks for facts.
    pub names_facts: bool,
}

impl Saved {
    fn new(place: &Place, tokens: &[Token]) -> Self {
        let Place { set, operators, source, text, names_facts } = *place;
        let mut defs = Defs::default();
        let mut may_read_facts = operators.values().any(|def| def.uses.facts);
        // A word in a family's table may be called by way of a placeholder.
        let is_family = tokens[0].text == "for";
        for pair in tokens.windows(2) {
            if pair[0].kind != TokenKind::Word || !(is_family || pair[1].symbol() == b'(') {
                continue;
            }
            if let Some((name, def)) = set.defs.get_key_value(pair[0].text) {
                may_read_facts |= def.may_read_facts();
                defs.insert(name.clone(), def.clone());
            }
            may_read_facts |= names_facts && set.natives.get(pair[0].text).is_some_and(|native| native.uses.facts);
        }
        Self {
            cx: set.cx.clone(),
            natives: set.natives.clone(),
            defs,
            operators: operators.clone(),
            source: source.clone(),
            text,
            start: tokens[0].span.start,
            may_read_facts,
        }
    }

    fn tokens(&self) -> Parsed<Vec<Token<'static>>> {
        let mut tokens = Vec::with_capacity(256);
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
    pub(super) fn deferred(place: &Place, tokens: &[Token]) -> Self {
        Self::Deferred(Arc::new(DeferredDef { saved: Saved::new(place, tokens), def: OnceLock::new() }))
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
    roots: Box<[OpKind]>,
    pub converts: bool,
    /// The only member, if that is known without expanding the item.
    lone_member: Option<Member>,
    expansion: OnceLock<Expansion>,
}

struct Expansion {
    members: Vec<Member>,
    rules: Vec<LazyRule>,
}

struct LazyRule {
    unread: UnreadRule<'static>,
    rule: OnceLock<Result<Arc<Rule>>>,
    pattern: OnceLock<Box<Pattern>>,
}

impl DeferredRules {
    pub(super) fn new(place: &Place, tokens: &[Token], outline: &Outline<'static>) -> Self {
        Self {
            saved: Saved::new(place, tokens),
            name: outline.names[0],
            roots: outline.roots.as_slice().into(),
            converts: outline.converts,
            lone_member: outline.lone_rule.map(|(root, need)| Member { root, need, benefit: 1 }),
            expansion: OnceLock::new(),
        }
    }

    /// Names the rules now, since others of their file have the same name and so get a number.
    pub(super) fn count_names(&self, counts: &mut NameCounts) {
        self.expansion.get_or_init(|| self.expand(counts));
    }

    fn expansion(&self) -> &Expansion {
        self.expansion.get_or_init(|| self.expand(&mut FxHashMap::default()))
    }

    fn expand(&self, counts: &mut NameCounts) -> Expansion {
        let saved = &self.saved;
        let unread = saved.placed(saved.tokens().and_then(|tokens| syntax::expand(saved.text, &tokens)));
        let member = |mut unread: UnreadRule<'static>| {
            number_repeated(counts, &mut unread.head.name);
            let (root, need) = root_and_need(&unread.tokens).expect("a table of a lazy file gives each rule one op");
            let member = Member { root, need, benefit: unread.head.options.benefit.try_into().unwrap_or(i32::MAX) };
            (member, LazyRule { unread, rule: OnceLock::new(), pattern: OnceLock::new() })
        };
        let (members, rules) = unread.unwrap_or_else(|error| panic!("{error}")).into_iter().map(member).unzip();
        Expansion { members, rules }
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
        self.expansion().rules.iter().map(|lazy| self.compiled(lazy).as_ref().unwrap_or_else(|error| panic!("{error}")))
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
        self.lone_member.as_ref().map_or_else(|| &self.expansion().members[..], std::slice::from_ref)
    }

    fn pattern(&self, member: usize) -> &Pattern {
        let Expansion { members, rules } = self.expansion();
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
