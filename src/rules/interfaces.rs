//! What a dialect can tell the rules beyond its signatures.

use crate::text::Enum;
use crate::{Attr, Context, Dialect, Mnemonic, Name, OpKind, ParametricDef};

pub(super) struct Keywords(pub Box<dyn Fn() -> &'static Enum + Send + Sync>);

pub(super) struct EnumParams(pub &'static [(usize, Mnemonic)]);

impl ParametricDef {
    /// Gives rules the keywords of an attribute's one integer parameter, if no template does. `cases` is called on each
    /// use, so a table can be built on the first.
    pub fn keywords(self, cases: impl Fn() -> &'static Enum + Send + Sync + 'static) -> Self {
        self.with(Keywords(Box::new(cases)))
    }

    /// Lists which parameters are enum attributes, and of which kind, so that rules can spell them as keywords.
    pub fn enum_params(self, params: &'static [(usize, Mnemonic)]) -> Self {
        self.with(EnumParams(params))
    }
}

struct Inherit {
    inherit: fn(&Context, &[Attr], OpKind, Attr, bool) -> Attr,
    may_match: fn(&Context, OpKind, Attr) -> bool,
}

fn inherit_of(cx: &Context, kind: OpKind) -> Option<&Inherit> {
    cx.op_def(kind)?.dialect(cx)?.interface()
}

/// Whether the dialect lets rules replace or look through an op with the dictionary `attrs`.
pub(super) fn may_match(cx: &Context, kind: OpKind, attrs: Attr) -> bool {
    attrs == Attr::EMPTY_DICT || inherit_of(cx, kind).is_none_or(|hooks| (hooks.may_match)(cx, kind, attrs))
}

/// The dictionary `attrs` of a new op, with what it inherits from the dictionaries of the `matched` ops.
pub(super) fn inherited(cx: &Context, matched: &[Attr], kind: OpKind, attrs: Attr, is_outermost: bool) -> Attr {
    if matched.iter().all(|&attrs| attrs == Attr::EMPTY_DICT) {
        return attrs;
    }
    inherit_of(cx, kind).map_or(attrs, |hooks| (hooks.inherit)(cx, matched, kind, attrs, is_outermost))
}

struct UndeclaredValues(fn(&Context, &str) -> Option<Vec<Attr>>);

/// All values of an attribute that the ops of this kind's dialect may have without declaring it, if they can be listed.
pub(super) fn undeclared_values(cx: &Context, kind: OpKind, key: Name) -> Option<Vec<Attr>> {
    cx.op_def(kind)?.dialect(cx)?.interface::<UndeclaredValues>()?.0(cx, cx.str(key))
}

impl Dialect {
    /// Lists the values of the attributes that any op of the dialect may have, by their names, so that rules which match
    /// those can be sampled and proved.
    pub fn undeclared_attrs(self, values: fn(&Context, &str) -> Option<Vec<Attr>>) -> Self {
        self.with(UndeclaredValues(values))
    }

    /// Keeps rules from losing what the dialect's attributes demand, such as exact arithmetic.
    ///
    /// `inherit` gives the dictionary of each op of the dialect that a rule builds. It takes the dictionaries of the
    /// matched ops, the outermost first; the new op's kind and dictionary; and whether its result replaces an old one.
    ///
    /// Rules neither replace nor look through an op whose kind and dictionary `may_match` refuses. That does not bind
    /// `convert` rules, nor rules that change an op in place.
    pub fn inherit_attrs(
        self,
        inherit: fn(&Context, &[Attr], OpKind, Attr, bool) -> Attr,
        may_match: fn(&Context, OpKind, Attr) -> bool,
    ) -> Self {
        self.with(Inherit { inherit, may_match })
    }
}
