//! Reads a term as another sort: an attribute as what it holds, an op as its result, a value as its type.

use crate::num::Sign;
use crate::rules::machine::Machine;
use crate::rules::machine::plan::Types;
use crate::rules::parts::{AttrSpec, enum_of, scalar};
use crate::rules::prove;
use crate::rules::term::{List, Sort, Term, read};
use crate::text::Enum;
use crate::{Attr, AttrKind, Name, Signedness, Type, TypeKind, Value};

impl Machine<'_> {
    /// What an attribute holds, if that is a term of another sort.
    pub(crate) fn open(&mut self, attr: Attr) -> Option<Term> {
        let cx = self.cx;
        Some(match attr.kind(cx) {
            AttrKind::Unit => Term::Bool(true),
            AttrKind::Int(int, ty) => {
                let is_unsigned = matches!(ty.kind(cx), TypeKind::Int(_, Signedness::Unsigned) | TypeKind::Int(1, _));
                Term::Number(read(int, if is_unsigned { Sign::Unsigned } else { Sign::Signed })?)
            }
            AttrKind::Float(float, _) => Term::Float(*float),
            AttrKind::String(name) => Term::Word(*name),
            AttrKind::Symbol(..) => Term::Word(attr.as_symbol(cx)?),
            AttrKind::Type(ty) => Term::Type(*ty),
            AttrKind::Array(items) => Term::List(self.list(items.iter().map(|&item| Term::Attr(item)))),
            AttrKind::DenseArray(..) => Term::List(self.list(attr.as_int_array(cx)?.map(|n| Term::Number(n.into())))),
            AttrKind::Dialect(held) => Term::Case(held.params().first()?.as_int()?, enum_of(cx, held.mnemonic())?),
            AttrKind::Opaque(..) if crate::eval::is_placeholder(cx, attr) => prove::settled(self, &Term::Attr(attr)),
            _ => return None,
        })
    }

    pub(crate) fn opened(&mut self, term: &Term) -> Term {
        match *term {
            Term::Attr(attr) => self.open(attr).unwrap_or(Term::Attr(attr)),
            Term::Symbolic(_) => prove::settled(self, term),
            _ => term.clone(),
        }
    }

    pub(crate) fn truth(&mut self, term: &Term) -> Option<bool> {
        match term {
            Term::Bool(bit) => Some(*bit),
            Term::Int(int) if int.width() == 1 => Some(int.is_one()),
            Term::Attr(Attr::TRUE | Attr::UNIT) => Some(true),
            Term::Attr(Attr::FALSE) | Term::None => Some(false),
            _ => self.refuse(|machine| format!("{} is not a condition", machine.show(term))),
        }
    }

    /// A plain integer, or a constant that is the same whether it is read as signed or as unsigned.
    pub(crate) fn number(&mut self, term: &Term) -> Option<i128> {
        match self.opened(term) {
            Term::Number(number) => Some(number),
            Term::Int(int) if !int.is_negative() => read(&int, Sign::Unsigned),
            Term::Case(case, _) => Some(case.into()),
            _ => None,
        }
    }

    pub(crate) fn case_of(&self, cases: &Enum, keyword: Name) -> Option<i64> {
        cases.value(self.cx.str(keyword))
    }

    /// The number of a keyword, or of a case of this or another enum, in `cases`.
    pub(crate) fn case_in(&mut self, cases: &Enum, term: &Term) -> Option<i64> {
        match self.opened(term) {
            Term::Word(keyword) => self.case_of(cases, keyword),
            Term::Case(case, own) if std::ptr::eq(own, cases) => Some(case),
            Term::Case(case, own) => cases.value(own.keyword(case)?),
            Term::Number(number) => number.try_into().ok().filter(|&case| cases.spells(case)),
            _ => None,
        }
    }

    /// An old or a new value.
    #[inline]
    pub(crate) fn value_of(&self, term: &Term) -> Option<Term> {
        match *term {
            Term::Value(value) => Some(Term::Value(value)),
            Term::Converted(value, index) => Some(Term::Converted(value, index)),
            Term::NewValue(action, index) => Some(Term::NewValue(action, index)),
            Term::Op(op) if self.graph.result_count(op) == 1 => Some(Term::Value(self.graph.result(op, 0))),
            Term::NewOp(action) if self.scratch.plan.actions[action as usize].types.len == 1 => {
                Some(Term::NewValue(action, 0))
            }
            _ => None,
        }
    }

    /// The items of a list or an array, the results of an op, or the values that one converts to if that is not one.
    pub(crate) fn as_list(&mut self, term: &Term) -> Option<List> {
        let term = self.opened(term);
        if let Some(Term::Value(value)) = self.value_of(&term)
            && let Some(parts) = self.converted_parts(value)
        {
            return Some(parts);
        }
        if let Term::List(list) = term { Some(list) } else { self.results_of(&term) }
    }

    /// The lanes of an attribute that is a number or has dense elements.
    pub(super) fn dense_lanes(&mut self, term: &Term) -> Option<List> {
        if matches!(term, Term::Attr(_)) { self.lanes_of(term) } else { None }
    }

    /// The results of an old or a new op.
    pub(crate) fn results_of(&mut self, term: &Term) -> Option<List> {
        let graph = self.graph;
        match *term {
            Term::Op(op) => {
                Some(self.list((0..graph.result_count(op)).map(|index| Term::Value(graph.result(op, index)))))
            }
            Term::NewOp(action) => {
                let count = self.scratch.plan.actions[action as usize].types.len;
                Some(self.list((0..count).map(|index| Term::NewValue(action, index))))
            }
            _ => None,
        }
    }

    /// The values that `value` converts to, unless that is exactly one.
    pub(super) fn converted_parts(&mut self, value: Value) -> Option<List> {
        if !self.rule.options.converts {
            return None;
        }
        let count = self.graph.converted_types_of(value).ok()?.len() as u32;
        (count != 1).then(|| self.list((0..count).map(|index| Term::Converted(value, index))))
    }

    /// The types of these matched values, which in a `convert` rule are converted.
    pub(super) fn converted_types_of(&mut self, values: &[Value]) -> Option<Types> {
        let mut types = Types::new();
        for &value in values {
            types.extend(self.or_refuse(self.graph.converted_types_of(value))?);
        }
        Some(types)
    }

    /// The type of a value, a constant or an attribute. In a `convert` rule, that of a matched value is converted.
    pub(crate) fn type_of(&mut self, term: &Term) -> Option<Type> {
        match *term {
            Term::Value(value) if self.rule.options.converts => self.or_refuse(self.graph.converted_type_of(value)),
            Term::Value(value) => Some(self.graph.ty(value)),
            Term::Converted(value, index) => self.converted_types_of(&[value])?.get(index as usize).copied(),
            Term::NewValue(action, index) => {
                Some(self.scratch.type_at(self.scratch.plan.actions[action as usize].types, index))
            }
            Term::Op(_) | Term::NewOp(_) => self.type_of(&self.value_of(term)?),
            Term::Attr(attr) => attr.ty(self.cx),
            Term::Int(ref int) => Some(self.cx.int_type(int.width())),
            Term::Float(float) => Some(self.cx.ty(TypeKind::Float(float.kind()))),
            Term::Bool(_) => Some(Type::I1),
            _ => None,
        }
    }

    pub(crate) fn or_refuse<T>(&mut self, converted: Result<T, crate::Refusal>) -> Option<T> {
        converted.map_or_else(|why| self.refuse(|_| why.into()), Some)
    }

    /// A type, or the type of something that has one.
    pub(crate) fn as_type(&mut self, term: &Term) -> Option<Type> {
        match *term {
            Term::Type(ty) => Some(ty),
            Term::Attr(attr) if let Some(ty) = attr.as_type(self.cx) => Some(ty),
            _ => self.type_of(term),
        }
    }

    /// The dictionary of an op, or a dictionary itself.
    pub(crate) fn attrs_of(&self, term: &Term) -> Option<Attr> {
        match *term {
            Term::Op(op) => Some(self.graph.attrs(op)),
            Term::Definition(_, attrs) => Some(attrs),
            Term::Attr(attrs) if matches!(attrs.kind(self.cx), AttrKind::Dict(_)) => Some(attrs),
            _ => None,
        }
    }

    /// The scalar in a constant value, or in an attribute that is a number or a splat.
    pub(crate) fn scalar_of(&mut self, term: &Term) -> Option<Term> {
        match *term {
            Term::Int(_) | Term::Float(_) => Some(term.clone()),
            Term::Attr(attr) => scalar(crate::eval::Datum::from_scalar_attr(self.cx, attr)?),
            _ if let Term::Value(value) = self.value_of(term)? => self.graph.scalar(value),
            _ => None,
        }
    }

    /// `term` in the one form that a native expects of `sort`.
    pub(crate) fn coerce(&mut self, term: &Term, sort: Sort) -> Option<Term> {
        Some(match sort {
            Sort::Any => term.clone(),
            Sort::Optional(_) if matches!(term, Term::None) => Term::None,
            Sort::Optional(inner) => self.coerce(term, *inner)?,
            Sort::List(item) => {
                let list = self.as_list(term).or_else(|| self.dense_lanes(term))?;
                let coerce =
                    |machine: &mut Self, index| machine.coerce(&machine.item(list.start as usize + index), *item);
                Term::List(if *item == Sort::Any { list } else { self.list_with(list.len as usize, coerce)? })
            }
            Sort::Bool => Term::Bool(self.truth(term)?),
            Sort::Number => Term::Number(self.number(term)?),
            Sort::Bounded { signed, max } => {
                let range = if signed { i64::MIN.into() } else { 0 }..=max.into();
                Term::Number(self.number(term).filter(|number| range.contains(number))?)
            }
            Sort::Real => Term::Real(match self.opened(term) {
                Term::Real(real) => real,
                Term::Float(float) => float.to_f64(),
                Term::Number(number) => number as f64,
                _ => return None,
            }),
            Sort::Int | Sort::Float | Sort::Constant => match (sort, self.scalar_of(term).filter(|_| !term.is_ir())?) {
                (Sort::Int, Term::Float(_)) | (Sort::Float, Term::Int(_)) => return None,
                (_, scalar) => scalar,
            },
            Sort::Word => match self.opened(term) {
                Term::Word(word) => Term::Word(word),
                Term::OpName(kind) => Term::Word(self.cx.name(self.cx.op_def(kind)?.name())),
                Term::Case(case, cases) => Term::Word(self.cx.name(cases.keyword(case)?)),
                _ => return None,
            },
            Sort::Type => Term::Type(self.as_type(term)?),
            Sort::Attr => Term::Attr(self.attribute(term, AttrSpec::FREE)?),
            Sort::Value => self.value_of(term)?,
            Sort::Index => match self.value_of(term) {
                Some(value) => value,
                None => Term::Number(self.number(term).filter(|&number| number.unsigned_abs() < 1 << 63)?),
            },
            Sort::Op => match *term {
                Term::Value(value) => Term::Op(self.graph.defining_op(value)?),
                Term::Op(op) => Term::Op(op),
                _ => return None,
            },
            Sort::Edge => matches!(term, Term::Edge(_)).then(|| term.clone())?,
            Sort::Region => matches!(term, Term::Region(_)).then(|| term.clone())?,
            Sort::OpName => Term::OpName(self.kind_of(term)?),
        })
    }
}
