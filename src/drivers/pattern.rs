//! Patterns, whether rules or Rust closures.

use std::borrow::Cow;
use std::sync::Arc;

use super::prefilter::{Need, Prefilter};
use crate::convert::Converter;
use crate::{Body, Error, OpDef, OpId, OpKind, Rewriter, Traits};

/// Why a pattern does not apply. `"why".into()` and `option.ok_or("why")?` make one.
pub type Refusal = Cow<'static, str>;

/// How the refusal of a rule starts if its pattern and its guards held.
pub(crate) const UNBUILDABLE: &str = "the result cannot be built: ";

/// What a pattern answers. One that refuses must have changed nothing.
pub type Match = Result<(), Refusal>;

/// Why trying a pattern changed nothing.
pub(crate) enum Failure {
    Refused(Refusal),
    /// The pattern could not tell whether it applies, so the driver must stop.
    Fatal(Error),
}

pub(crate) type Attempt = Result<(), Failure>;

/// Whether anyone will read a refusal, so that it is worth spelling out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Explain {
    No,
    Yes,
}

/// What a driver hands to its patterns: a [`Rewriter`] or a [`Converter`].
pub(crate) trait Editor {
    fn body(&self) -> &Body;
}

impl Editor for Rewriter<'_> {
    fn body(&self) -> &Body {
        self
    }
}

impl Editor for Converter<'_, '_> {
    fn body(&self) -> &Body {
        self
    }
}

type RewriteFn = dyn Fn(&mut Rewriter, OpId, Explain) -> Attempt + Send + Sync;
type ConvertFn = dyn Fn(&mut Converter, OpId, Explain) -> Attempt + Send + Sync;

#[derive(Clone)]
pub(crate) enum Action {
    Rewrite(Arc<RewriteFn>),
    Convert(Arc<ConvertFn>),
    /// The pattern stands for these, with their own benefits or all with this one.
    Family(Arc<dyn Family>, Option<i32>),
}

/// Patterns that take time to make, of which a run needs few.
pub(crate) trait Family: Send + Sync {
    /// Every op that a member may be for.
    fn roots(&self) -> &[OpKind];
    fn members(&self) -> &[Member];
    fn pattern(&self, member: usize) -> &Pattern;
}

/// What is known of a pattern before it is made.
pub(crate) struct Member {
    pub root: OpKind,
    /// What must define one of the root's operands.
    pub need: Option<Need>,
    pub benefit: i32,
}

/// The ops that a [`Pattern`] is tried on: those of one [`OpKind`], those with some [`Traits`], or any that a test picks.
#[derive(Clone)]
pub struct PatternRoot(Selector);

#[derive(Clone)]
enum Selector {
    Kind(OpKind),
    Test(Arc<dyn Fn(&OpDef) -> bool + Send + Sync>),
}

impl PatternRoot {
    /// The ops whose definition `test` accepts, such as those with an [interface](OpDef::interface).
    pub fn matching(test: impl Fn(&OpDef) -> bool + Send + Sync + 'static) -> Self {
        Self(Selector::Test(Arc::new(test)))
    }

    pub(super) fn kind(&self) -> Option<OpKind> {
        match self.0 {
            Selector::Kind(kind) => Some(kind),
            Selector::Test(_) => None,
        }
    }

    pub(super) fn admits(&self, def: &OpDef) -> bool {
        match &self.0 {
            Selector::Kind(kind) => def.kind() == *kind,
            Selector::Test(test) => test(def),
        }
    }
}

impl From<OpKind> for PatternRoot {
    fn from(kind: OpKind) -> Self {
        Self(Selector::Kind(kind))
    }
}

impl From<Traits> for PatternRoot {
    fn from(traits: Traits) -> Self {
        Self::matching(move |def| def.has(traits))
    }
}

/// A named rewrite. Rules compile to these; Rust is for what a rule cannot say.
#[derive(Clone)]
pub struct Pattern {
    name: Arc<str>,
    pub(super) root: PatternRoot,
    pub(super) benefit: i32,
    pub(super) prefilter: Prefilter,
    pub(super) action: Action,
    pub(super) facts: FactUse,
}

/// What a pattern has to do with the driver's [`FactCache`](super::FactCache).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FactUse {
    /// It knows nothing of the cache, so the driver must drop the facts when it applies.
    Unaware,
    /// It drops the facts if it has to.
    Maintains,
    /// It also asks for them.
    Reads,
}

impl Pattern {
    /// A pattern for either driver. `rewrite` starts with the rewriter just before the op.
    pub fn new(
        name: &str,
        root: impl Into<PatternRoot>,
        rewrite: impl Fn(&mut Rewriter, OpId) -> Match + Send + Sync + 'static,
    ) -> Self {
        let action = Action::Rewrite(Arc::new(move |rw, op, _| rewrite(rw, op).map_err(Failure::Refused)));
        Self::from_action(name, root.into(), action)
    }

    /// A pattern for a [`Conversion`](crate::convert::Conversion), which can ask for converted values and types.
    pub fn convert(
        name: &str,
        root: impl Into<PatternRoot>,
        convert: impl Fn(&mut Converter, OpId) -> Match + Send + Sync + 'static,
    ) -> Self {
        let action =
            Action::Convert(Arc::new(move |converter, op, _| convert(converter, op).map_err(Failure::Refused)));
        Self::from_action(name, root.into(), action)
    }

    pub(crate) fn from_action(name: &str, root: PatternRoot, action: Action) -> Self {
        Self { name: name.into(), root, benefit: 1, prefilter: Prefilter::default(), action, facts: FactUse::Unaware }
    }

    pub(crate) fn of_family(name: &str, family: Arc<dyn Family>, may_read_facts: bool) -> Self {
        let facts = if may_read_facts { FactUse::Reads } else { FactUse::Maintains };
        Self::from_action(name, family.roots()[0].into(), Action::Family(family, None)).using_facts(facts)
    }

    /// A pattern for each rule, if this one stands for a family that was
    /// [loaded lazily](crate::rules::RuleSet::load_lazily), and else just this one.
    pub fn members(&self) -> Vec<Pattern> {
        self.members_where(|_| true)
    }

    pub(super) fn members_where(&self, is_wanted: impl Fn(&Member) -> bool) -> Vec<Pattern> {
        let Action::Family(family, benefit) = &self.action else { return vec![self.clone()] };
        let wanted = family.members().iter().enumerate().filter(|(_, member)| is_wanted(member));
        wanted.map(|(index, member)| family.pattern(index).clone().benefit(benefit.unwrap_or(member.benefit))).collect()
    }

    pub(crate) fn using_facts(self, facts: FactUse) -> Self {
        Self { facts, ..self }
    }

    pub(crate) fn prefiltered(self, prefilter: Prefilter) -> Self {
        Self { prefilter, ..self }
    }

    /// Sets the benefit, which is 1 by default. Patterns of higher benefit are tried first.
    pub fn benefit(mut self, benefit: i32) -> Self {
        if let Action::Family(_, of_all) = &mut self.action {
            *of_all = Some(benefit);
        }
        Self { benefit, ..self }
    }

    /// The name that traces and errors show.
    pub fn name(&self) -> &str {
        &self.name
    }
}
