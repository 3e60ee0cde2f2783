//! What an op's definition says about its operands, results and attributes, as rules need to know it.

use crate::ops::{Arity, AttrRule, Group, OPERAND_SEGMENTS};
use crate::rules::interfaces::{EnumParams, Keywords};
use crate::rules::program::Constructor;
use crate::rules::term::Term;
use crate::text::Enum;
use crate::{Attr, Body, Context, Mnemonic, Name, OpDef, OpId, OpKind, Param, Traits, Type, eval};

/// What is declared of one attribute of an op, or of one parameter of a type or an attribute.
#[derive(Clone, Copy)]
pub(crate) struct AttrSpec {
    pub form: Form,
    pub default: Option<Attr>,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Any,
    /// The op is not known until the rule runs, so [`AttrSpec::on`] has to be asked then.
    Deferred,
    Unit,
    Symbol,
    Int(Type),
    IntArray(Type),
    /// An integer of that type which has keywords.
    Keyword(Type, &'static Enum),
    /// A dialect's attribute that holds one such integer.
    Enum(Mnemonic, &'static Enum),
}

impl AttrSpec {
    pub(crate) const FREE: AttrSpec = AttrSpec { form: Form::Any, default: None };

    pub(crate) const DEFERRED: AttrSpec = AttrSpec { form: Form::Deferred, default: None };

    /// This, or if it is deferred, what an op of this kind declares for `key`.
    #[inline]
    pub(crate) fn on(self, cx: &Context, kind: impl FnOnce() -> Option<OpKind>, key: Name) -> AttrSpec {
        if !matches!(self.form, Form::Deferred) {
            return self;
        }
        let declared = kind().and_then(|kind| Self::of_op(cx, cx.op_def(kind)?, cx.str(key)));
        declared.unwrap_or(Self::FREE)
    }

    /// The spec that `def` declares for `key`.
    pub(crate) fn of_op(cx: &Context, def: &OpDef, key: &str) -> Option<AttrSpec> {
        if key == OPERAND_SEGMENTS {
            return Some(AttrSpec { form: Form::IntArray(Type::I32), default: None });
        }
        let declared = def.compiled(cx).attrs.iter().find(|declared| cx.str(declared.name) == key)?;
        let form = match &declared.rule {
            _ if let Some((ty, cases)) = def.keywords_of(key) => Form::Keyword(ty, cases),
            AttrRule::Dialect(_, mnemonic) => enum_form(cx, *mnemonic),
            AttrRule::Named(constraint) => match &*constraint.name {
                "unit" => Form::Unit,
                "symbol" | "flat_symbol" => Form::Symbol,
                "bool" => Form::Int(Type::I1),
                "i32" => Form::Int(Type::I32),
                "i64" => Form::Int(Type::I64),
                "index" => Form::Int(Type::INDEX),
                "i32_array" => Form::IntArray(Type::I32),
                "i64_array" => Form::IntArray(Type::I64),
                _ => Form::Any,
            },
        };
        Some(AttrSpec { form, default: declared.default })
    }

    pub(crate) fn cases(self) -> Option<&'static Enum> {
        if let Form::Keyword(_, cases) | Form::Enum(_, cases) = self.form { Some(cases) } else { None }
    }

    /// The term for what this spec holds.
    pub(crate) fn read(self, cx: &Context, held: Param) -> Term {
        match (self.form, held) {
            (Form::Keyword(_, cases), Param::Int(case)) => Term::Case(case, cases),
            (Form::Keyword(_, cases), Param::Attr(attr)) if let Some(case) = attr.as_int(cx) => Term::Case(case, cases),
            _ => held.into(),
        }
    }
}

impl Body {
    /// The keyword that spells an op's attribute, if that is an enum: `slt` for the `predicate` of a comparison.
    pub fn keyword(&self, op: OpId, key: &str) -> Option<&'static str> {
        let spec = AttrSpec::of_op(self.cx(), self.def(op), key)?;
        let attr = self.attr(op, key).or(spec.default)?;
        match spec.form {
            Form::Enum(mnemonic, cases) => cases.keyword(attr.params(self.cx(), mnemonic)?.first()?.as_int()?),
            _ => spec.cases()?.keyword(attr.as_int(self.cx())?),
        }
    }
}

impl Context {
    /// The attribute that `keyword` spells under `key` on an op of this kind. See [`Body::keyword`].
    pub fn keyword_attr(&self, kind: OpKind, key: &str, keyword: &str) -> Option<Attr> {
        match AttrSpec::of_op(self, self.op_def(kind)?, key)?.form {
            Form::Keyword(ty, cases) => Some(self.int_attr(ty, cases.value(keyword)?)),
            Form::Enum(mnemonic, cases) => Some(self.dialect_attr(mnemonic, &[Param::Int(cases.value(keyword)?)])),
            _ => None,
        }
    }
}

fn enum_form(cx: &Context, mnemonic: Mnemonic) -> Form {
    enum_of(cx, mnemonic).map_or(Form::Any, |cases| Form::Enum(mnemonic, cases))
}

/// The keywords of the attribute `mnemonic`, if it is an enum.
pub(crate) fn enum_of(cx: &Context, mnemonic: Mnemonic) -> Option<&'static Enum> {
    let def = cx.attr_def(mnemonic)?;
    def.interface::<Keywords>().map(|keywords| keywords.0()).or_else(|| def.as_enum())
}

/// The spec of a type's or an attribute's parameter.
pub(crate) fn parameter(cx: &Context, constructor: Constructor, index: usize) -> AttrSpec {
    let (def, cases) = match constructor {
        Constructor::Type(mnemonic) => {
            let def = cx.type_def(mnemonic);
            (def, def.and_then(|def| def.cases_of(index)))
        }
        Constructor::Attr(mnemonic) => {
            let def = cx.attr_def(mnemonic);
            let cases = def.and_then(|def| def.cases_of(index));
            (def, cases.or_else(|| enum_of(cx, mnemonic)))
        }
        _ => (None, None),
    };
    let listed = def.and_then(|def| def.interface::<EnumParams>()?.0.iter().find(|entry| entry.0 == index));
    let form = match (listed, cases) {
        (Some(&(_, mnemonic)), _) => enum_form(cx, mnemonic),
        (None, Some(cases)) => Form::Keyword(Type::I64, cases),
        (None, None) => Form::Any,
    };
    AttrSpec { form, default: None }
}

/// The least and, if there is a bound, the most values that `groups` stand for.
pub(crate) fn counts(groups: &[Group]) -> (usize, Option<usize>) {
    let least = groups.iter().filter(|group| group.arity == Arity::One).count();
    (least, groups.iter().all(|group| group.arity != Arity::Variadic).then_some(groups.len()))
}

/// Whether the op has any number of results, so that those may be taken to be what its regions yield.
pub(crate) fn gives_what_it_yields(cx: &Context, def: &OpDef) -> bool {
    matches!(def.compiled(cx).results[..], [Group { arity: Arity::Variadic, .. }])
}

/// The first attribute that an op must have, and that `is_given` denies.
pub(crate) fn missing_attribute<'c>(cx: &'c Context, def: &OpDef, is_given: impl Fn(&str) -> bool) -> Option<&'c str> {
    let required = def.compiled(cx).attrs.iter().filter(|attr| !attr.optional);
    required.map(|attr| cx.str(attr.name)).find(|key| !is_given(key))
}

/// The op for a constant that an op of kind `user` is to use.
///
/// That is one of the user's own dialect. A dialect that has no general numbers of its own, such as `memref`, takes
/// those of the dialect of `neighbour`, or else of the first dialect that has them.
pub(crate) fn constant_op(
    cx: &Context,
    user: OpKind,
    neighbour: OpKind,
    constant: &eval::Datum,
    ty: Type,
) -> Option<(OpKind, Attr)> {
    if let Some(own) = eval::constant_op(cx, user, constant, ty) {
        return Some(own);
    }
    let zero = eval::Datum::zero(cx, Type::I32)?;
    let has_numbers = |kind: &OpKind| eval::constant_op(cx, *kind, &zero, Type::I32).is_some();
    if has_numbers(&user) {
        return None;
    }
    let constants = cx.op_defs().iter().filter(|def| def.has(Traits::CONSTANT)).map(OpDef::kind);
    let provider = std::iter::once(neighbour).chain(constants).find(has_numbers)?;
    eval::constant_op(cx, provider, constant, ty)
}

pub(crate) fn has_regions(cx: &Context, def: &OpDef) -> bool {
    def.has(Traits::ISOLATED) || def.compiled(cx).regions.iter().any(|region| region.arity == Arity::One)
}

/// The scalar in a constant.
pub(crate) fn scalar(constant: eval::Datum) -> Option<Term> {
    match constant {
        eval::Datum::Int(int) => Some(Term::Int(int)),
        eval::Datum::Float(float) => Some(Term::Float(float)),
        _ => None,
    }
}

/// The ops that may end a region of `owner` and yield to it.
pub(crate) fn terminators(cx: &Context, owner: &OpDef) -> Vec<OpKind> {
    let dialect = |def: &OpDef| def.name().split('.').next().map(str::to_owned);
    let may_end = |def: &&OpDef| {
        let yields = def.has(Traits::YIELDS) && !def.has(Traits::RETURNS);
        yields
            && (def.declared().parents.contains(&owner.kind())
                || def.declared().parents.is_empty() && dialect(def) == dialect(owner))
    };
    cx.op_defs().iter().filter(may_end).map(OpDef::kind).collect()
}
