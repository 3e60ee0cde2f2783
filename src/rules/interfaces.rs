//! What a dialect can tell the rules beyond its signatures.

use crate::text::Enum;
use crate::{Attr, Context, Mnemonic, OpKind, Type};

/// An op's interface that gives the type of its one result, where the signature does not settle it.
///
/// It takes the operands' types and the op's dictionary. An op that a rule builds inside another needs no `: type` then.
pub struct Infer(pub fn(&Context, &[Type], Attr) -> Option<Type>);

/// An attribute's interface that gives the keywords of its one integer parameter, if no template does.
pub struct Keywords(pub(super) Box<dyn Fn() -> &'static Enum + Send + Sync>);

impl Keywords {
    /// The keywords that `cases` gives. It is called on each use, so a table can be built on the first.
    pub fn new(cases: impl Fn() -> &'static Enum + Send + Sync + 'static) -> Self {
        Self(Box::new(cases))
    }
}

/// A type's or an attribute's interface that lists which of its parameters are enum attributes, and of which kind.
/// Rules can then spell those as keywords.
pub struct EnumParams(pub &'static [(usize, Mnemonic)]);

/// A dialect's interface that keeps rules from losing what its attributes demand, such as exact arithmetic.
pub struct Inherit {
    pub(super) inherit: fn(&Context, &[Attr], OpKind, Attr, bool) -> Attr,
    pub(super) may_match: fn(&Context, OpKind, Attr) -> bool,
}

impl Inherit {
    /// `inherit` gives the dictionary of each op of the dialect that a rule builds. It takes the dictionaries of the
    /// matched ops, the outermost first; the new op's kind and dictionary; and whether its result replaces an old one.
    pub fn new(inherit: fn(&Context, &[Attr], OpKind, Attr, bool) -> Attr) -> Self {
        Self { inherit, may_match: |_, _, _| true }
    }

    /// Keeps rules from replacing or looking through the ops that `may_match` refuses, given their kind and
    /// dictionary. It does not bind `convert` rules, nor rules that change an op in place.
    pub fn matching(self, may_match: fn(&Context, OpKind, Attr) -> bool) -> Self {
        Self { may_match, ..self }
    }
}
