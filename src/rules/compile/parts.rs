//! What the definitions say about an op's operands, results and attributes, and how a term fills an attribute.

use smallvec::SmallVec;

use crate::num::Float;
use crate::ops::{Arity, AttrRule, Group, OPERAND_SEGMENTS, TypeRule};
use crate::rules::compile::program::Constructor;
use crate::rules::interfaces::{EnumParams, Infer, Keywords};
use crate::rules::machine::Machine;
use crate::rules::machine::term::{Term, fit};
use crate::text::{self, Enum};
use crate::{Attr, Body, Context, Mnemonic, OpDef, OpId, OpKind, Param, Traits, Type, eval};

/// The place of an attribute on an op, or of a parameter in a type or attribute.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub form: Form,
    pub default: Option<Attr>,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Any,
    Unit,
    Symbol,
    Int(Type),
    IntArray(Type),
    /// An integer of that type which has keywords.
    Keyword(Type, &'static Enum),
    /// A dialect's attribute that holds one such integer.
    Enum(Mnemonic, &'static Enum),
}

impl Slot {
    pub(crate) const FREE: Slot = Slot { form: Form::Any, default: None };

    /// The slot that `def` declares for `key`.
    pub(crate) fn of_op(cx: &Context, def: &OpDef, key: &str) -> Option<Slot> {
        if key == OPERAND_SEGMENTS {
            return Some(Slot { form: Form::IntArray(Type::I32), default: None });
        }
        let declared = def.compiled(cx).attrs.iter().find(|declared| cx.str(declared.name) == key)?;
        let form = match &declared.rule {
            _ if let Some((ty, cases)) = def.keywords_of(key) => Form::Keyword(ty, cases),
            AttrRule::Dialect(_, mnemonic) => enum_form(cx, *mnemonic),
            AttrRule::Named(constraint) => match constraint.name {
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
        Some(Slot { form, default: declared.default.as_deref().and_then(|default| text::parse_attr(cx, default).ok()) })
    }

    pub(crate) fn cases(self) -> Option<&'static Enum> {
        if let Form::Keyword(_, cases) | Form::Enum(_, cases) = self.form { Some(cases) } else { None }
    }

    /// The term for what this slot holds.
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
        let slot = Slot::of_op(self.cx(), self.def(op), key)?;
        let attr = self.attr(op, key).or(slot.default)?;
        match slot.form {
            Form::Enum(mnemonic, cases) => cases.keyword(attr.params(self.cx(), mnemonic)?.first()?.as_int()?),
            _ => slot.cases()?.keyword(attr.as_int(self.cx())?),
        }
    }
}

impl Context {
    /// The attribute that `keyword` spells under `key` on an op of this kind. See [`Body::keyword`].
    pub fn keyword_attr(&self, kind: OpKind, key: &str, keyword: &str) -> Option<Attr> {
        match Slot::of_op(self, self.op_def(kind)?, key)?.form {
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

/// The slot of a type's or an attribute's parameter.
pub(crate) fn parameter(cx: &Context, constructor: Constructor, index: usize) -> Slot {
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
    Slot { form, default: None }
}

/// The least and, if there is a bound, the most values that `groups` stand for.
pub(crate) fn counts(groups: &[Group]) -> (usize, Option<usize>) {
    let least = groups.iter().filter(|group| group.arity == Arity::One).count();
    (least, groups.iter().all(|group| group.arity != Arity::Variadic).then_some(groups.len()))
}

/// Whether the op's result types follow from its operands and attributes.
pub(crate) fn can_infer(cx: &Context, def: &OpDef) -> bool {
    let signature = def.compiled(cx);
    let is_bound =
        |var| signature.operands.iter().any(|group| matches!(group.rule, TypeRule::Var(other) if other == var));
    let follows = |group: &Group| match group.rule {
        _ if group.arity != Arity::One => false,
        TypeRule::Fixed(_) | TypeRule::OfAttr(_) => true,
        TypeRule::Var(var) | TypeRule::Of(_, var) => is_bound(var),
        TypeRule::In(_) => false,
    };
    def.interface::<Infer>().is_some() || signature.results.iter().all(follows)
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

impl Machine<'_> {
    /// The attribute that `term` is in `slot`.
    pub(crate) fn attribute(&mut self, term: &Term, slot: Slot) -> Option<Attr> {
        let cx = self.cx;
        Some(match (slot.form, term) {
            (Form::Keyword(ty, cases), _) => cx.int_attr(ty, self.case_in(cases, term)?),
            (Form::Enum(mnemonic, cases), _) => cx.dialect_attr(mnemonic, &[Param::Int(self.case_in(cases, term)?)]),
            (Form::Symbol, _) if let Term::Word(name) = self.opened(term) => cx.symbol_attr(name),
            (Form::Unit, Term::Bool(true)) => Attr::UNIT,
            (Form::Int(ty), Term::Attr(_)) => {
                return self.number(term).and_then(|number| self.constant(&Term::Number(number), ty));
            }
            (Form::Int(ty), Term::Int(_)) if let Some(number) = self.number(term) => {
                self.constant(&Term::Number(number), ty)?
            }
            (Form::Int(ty), _) => self.constant(term, ty)?,
            (Form::IntArray(ty), _) => {
                let items = self.as_list(term)?;
                let number =
                    |place| self.number(&self.item(place)).and_then(|number| fit(number, ty.int_width(cx)?)?.to_i64());
                cx.int_array_attr(ty, items.range().map(number).collect::<Option<SmallVec<[i64; 4]>>>()?)
            }
            (_, Term::Attr(attr)) => *attr,
            (_, Term::Type(ty)) => cx.type_attr(*ty),
            (_, Term::Word(word)) => cx.string_attr(cx.str(*word)),
            (_, Term::Case(case, _)) => cx.int_attr(Type::I64, *case),
            (_, Term::Number(number)) => {
                self.constant(term, if i32::try_from(*number).is_ok() { Type::I32 } else { Type::I64 })?
            }
            (_, Term::Real(_)) => self.constant(term, Type::F64)?,
            (_, Term::Bool(_) | Term::Int(_) | Term::Float(_)) => {
                self.type_of(term).and_then(|ty| self.constant(term, ty))?
            }
            (_, Term::List(items)) => {
                self.spend(items.len as usize)?;
                let item = |place| self.nested(|machine| machine.attribute(&machine.item(place), Slot::FREE));
                cx.array_attr(&items.range().map(item).collect::<Option<SmallVec<[Attr; 4]>>>()?)
            }
            _ => return None,
        })
    }

    /// The parameter that `term` is in `slot`.
    pub(crate) fn param(&mut self, term: &Term, slot: Slot) -> Option<Param> {
        Some(match (slot.form, term) {
            (Form::Keyword(_, cases), _) => Param::Int(self.case_in(cases, term)?),
            (Form::Any, Term::Type(ty)) => Param::Type(*ty),
            (Form::Any, Term::Attr(attr)) if let Some(ty) = attr.as_type(self.cx) => Param::Type(ty),
            (Form::Any, Term::Word(word)) => Param::Name(*word),
            (Form::Any, Term::Number(_) | Term::Int(_) | Term::Case(..)) => {
                Param::Int(self.number(term)?.try_into().ok()?)
            }
            _ => Param::Attr(self.attribute(term, slot)?),
        })
    }

    /// A number as a constant of `ty`, if it is of that width or format, or is plain and fits.
    pub(crate) fn number_of_type(&mut self, term: &Term, ty: Type) -> Option<eval::Datum> {
        let (cx, width) = (self.cx, self.width(ty));
        Some(match (ty.element(cx).float_kind(cx), term) {
            (_, Term::Attr(attr)) if attr.ty(cx) == Some(ty) => eval::Datum::from_attr(cx, *attr),
            (_, Term::Attr(attr)) => return self.open(*attr).and_then(|inner| self.number_of_type(&inner, ty)),
            (Some(kind), Term::Float(float)) if float.kind() == kind => (*float).into(),
            (Some(kind), Term::Real(real)) => Float::from_f64(kind, *real).into(),
            (Some(kind), Term::Number(number)) => Float::from_f64(kind, *number as f64).into(),
            (None, Term::Int(int)) if Some(int.width()) == width => int.clone().into(),
            (None, Term::Number(number)) => fit(*number, width?)?.into(),
            (None, Term::Bool(bit)) if width == Some(1) => (*bit).into(),
            (_, Term::List(items)) if ty.shape(cx).is_some_and(|shape| shape == [i64::from(items.len)]) => {
                let lanes = items.range().map(|place| self.number_of_type(&self.item(place), ty.element(cx)));
                eval::Datum::list(lanes.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// A number as an attribute of type `ty`.
    pub(crate) fn constant(&mut self, term: &Term, ty: Type) -> Option<Attr> {
        self.number_of_type(term, ty)
            .and_then(|constant| constant.to_attr(self.cx, ty))
            .or_else(|| self.refuse_constant(term, ty))
    }

    pub(crate) fn refuse_constant<T>(&mut self, term: &Term, ty: Type) -> Option<T> {
        self.refuse(|machine| format!("{} is no constant of type {}", machine.show(term), machine.cx.display(ty)))
    }
}
