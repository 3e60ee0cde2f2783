//! Turns terms into attributes, parameters and constants.

use smallvec::SmallVec;

use crate::num::{Float, symbolic};
use crate::rules::machine::Machine;
use crate::rules::parts::{AttrSpec, Form};
use crate::rules::prove;
use crate::rules::term::{Term, fit};
use crate::{Attr, Param, Type, eval};

impl Machine<'_> {
    /// The attribute that `term` is in `spec`.
    pub(crate) fn attribute(&mut self, term: &Term, spec: AttrSpec) -> Option<Attr> {
        let cx = self.cx;
        let term = if symbolic::is_active() { &prove::settled(self, term) } else { term };
        Some(match (spec.form, term) {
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
                let item = |place| self.nested(|machine| machine.attribute(&machine.item(place), AttrSpec::FREE));
                cx.array_attr(&items.range().map(item).collect::<Option<SmallVec<[Attr; 4]>>>()?)
            }
            _ => return None,
        })
    }

    /// The parameter that `term` is in `spec`.
    pub(crate) fn param(&mut self, term: &Term, spec: AttrSpec) -> Option<Param> {
        let term = if symbolic::is_active() { &prove::settled(self, term) } else { term };
        Some(match (spec.form, term) {
            (Form::Keyword(_, cases), _) => Param::Int(self.case_in(cases, term)?),
            (Form::Any, Term::Type(ty)) => Param::Type(*ty),
            (Form::Any, Term::Attr(attr)) if let Some(ty) = attr.as_type(self.cx) => Param::Type(ty),
            (Form::Any, Term::Word(word)) => Param::Name(*word),
            (Form::Any, Term::Number(_) | Term::Int(_) | Term::Case(..)) => {
                Param::Int(self.number(term)?.try_into().ok()?)
            }
            _ => Param::Attr(self.attribute(term, spec)?),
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
            (None, Term::Symbolic(number)) => prove::constant_of_width(number, width?)?.into(),
            (Some(_), Term::Symbolic(_)) => return self.number_of_type(&prove::settled(self, term), ty),
            (None, Term::Bool(bit)) if width == Some(1) => (*bit).into(),
            (_, Term::List(items)) if self.lane_count(ty) == Some(items.len.into()) => {
                self.spend(items.len as usize)?;
                let lanes = items
                    .range()
                    .map(|place| self.nested(|machine| machine.number_of_type(&machine.item(place), ty.element(cx))));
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
