//! Which ops a pattern may match: those of one name, or those with some traits and interfaces.

use crate::interfaces::RegionBranch;
use crate::{Context, OpDef, OpKind, PatternRoot, Traits};

#[derive(Clone)]
pub(crate) enum OpSelector {
    Kind(OpKind),
    Class(OpClass),
}

/// What stands between the angles of `?name<...>`. The default admits every op of a known dialect.
#[derive(Clone, Default)]
pub(crate) struct OpClass {
    traits: Traits,
    interfaces: Vec<fn(&OpDef) -> bool>,
    dialect: Option<Box<str>>,
    /// The words, for messages.
    words: Vec<Box<str>>,
}

type InterfaceTest = fn(&OpDef) -> bool;

const INTERFACES: [(&str, InterfaceTest); 2] =
    [("call", OpDef::is_call), ("region_branch", |def| def.interface::<RegionBranch>().is_some())];

impl OpClass {
    /// Every word that [`require`](Self::require) takes.
    pub(crate) fn known_words(cx: &Context) -> Vec<String> {
        let interfaces = INTERFACES.iter().map(|entry| entry.0.to_owned());
        let dialects = cx.dialects().iter().map(|dialect| dialect.name().to_owned());
        Traits::words().map(|entry| entry.0).chain(interfaces).chain(dialects).collect()
    }

    /// Narrows the class to a trait, an interface or a dialect. It gives `None` if `word` is none of these.
    pub(crate) fn require(&mut self, cx: &Context, word: &str) -> Option<()> {
        if let Some((_, traits)) = Traits::words().find(|entry| entry.0 == word) {
            self.traits = self.traits | traits;
        } else if let Some(&(_, test)) = INTERFACES.iter().find(|entry| entry.0 == word) {
            self.interfaces.push(test);
        } else if self.dialect.is_none() && cx.dialects().iter().any(|dialect| dialect.name() == word) {
            self.dialect = Some(word.into());
        } else {
            return None;
        }
        self.words.push(word.into());
        Some(())
    }

    fn admits(&self, def: &OpDef) -> bool {
        def.has(self.traits)
            && !def.has(Traits::UNREGISTERED)
            && self.interfaces.iter().all(|test| test(def))
            && self.dialect.as_deref().is_none_or(|dialect| def.name().split('.').next() == Some(dialect))
    }
}

impl OpSelector {
    pub(crate) fn kind(&self) -> Option<OpKind> {
        match *self {
            Self::Kind(kind) => Some(kind),
            Self::Class(_) => None,
        }
    }

    pub(crate) fn admits(&self, def: &OpDef) -> bool {
        match self {
            Self::Kind(kind) => def.kind() == *kind,
            Self::Class(class) => class.admits(def),
        }
    }

    /// Whether every op that this admits has these traits.
    pub(crate) fn implies(&self, cx: &Context, traits: Traits) -> bool {
        match self {
            Self::Kind(kind) => cx.op_def(*kind).is_some_and(|def| def.has(traits)),
            Self::Class(class) => class.traits.contains(traits),
        }
    }

    pub(crate) fn describe(&self, cx: &Context) -> String {
        match self {
            Self::Kind(kind) => format!("`{}`", cx.op_def(*kind).map_or("an unknown op", OpDef::name)),
            Self::Class(class) if class.words.is_empty() => "an op of a known dialect".into(),
            Self::Class(class) => format!("an op that is `{}`", class.words.join(", ")),
        }
    }
}

impl From<OpSelector> for PatternRoot {
    fn from(selector: OpSelector) -> Self {
        match selector {
            OpSelector::Kind(kind) => kind.into(),
            OpSelector::Class(class) => Self::matching(move |def| class.admits(def)),
        }
    }
}
