//! Guesses the attributes of a sample's op.

use super::Generator;
use crate::ops::{AttrDecl, AttrRule};
use crate::rules::check::outline::Outline;
use crate::rules::interfaces::undeclared_values;
use crate::rules::parts::{AttrSpec, Form};
use crate::rules::program::Register;
use crate::rules::term::Term;
use crate::{Attr, OpDef, Type};

impl Generator<'_> {
    /// The attributes that `def` declares, and any others that the pattern of the op in `register` names.
    pub(super) fn dictionary(&mut self, outline: &Outline, def: &OpDef, register: Option<Register>) -> Option<Attr> {
        let cx = self.cx;
        let named = register.map_or(&[][..], |register| &outline.of(register).attrs);
        let declared = &def.compiled(cx).attrs;
        let undeclared = named.iter().map(|entry| entry.0).filter(|&key| declared.iter().all(|decl| decl.name != key));
        let mut entries = Vec::new();
        for key in declared.iter().map(|decl| decl.name).chain(undeclared) {
            let spec = AttrSpec::of_op(cx, def, cx.str(key)).unwrap_or(AttrSpec::FREE);
            let decl = declared.iter().find(|decl| decl.name == key);
            let held = named.iter().find(|entry| entry.0 == key).map(|entry| outline.leader(entry.1));
            let demands = held.map(|held| outline.of(held));
            // An optional attribute is left out two times in three, or one in three if the pattern names it.
            let odds = if held.is_some() { 6 } else { 3 };
            let attr = match demands.and_then(|demands| demands.literal.as_ref()) {
                _ if let Some(&earlier) = held.and_then(|held| self.draft.attrs.get(&held)) => Some(earlier),
                Some(Term::None) => None,
                _ if let Some(values) = undeclared_values(cx, def.kind(), key).filter(|_| decl.is_none()) => {
                    self.rng.choice(Vec::from_iter(values.into_iter().map(Some).chain([None]))).flatten()
                }
                Some(literal) => Some(self.with_machine(|machine| machine.attribute(literal, spec))?),
                None if decl.is_none_or(|decl| decl.optional) && self.rng.u8(..odds) < 2 => None,
                None => {
                    let items = demands.and_then(|demands| demands.items).filter(|items| items.rest.is_none());
                    self.attribute(spec, decl, items.map(|items| items.count))
                }
            };
            if let Some(attr) = attr.filter(|&attr| Some(attr) != spec.default) {
                entries.push((key, attr));
            }
        }
        Some(cx.dict_attr(entries))
    }

    fn attribute(&mut self, spec: AttrSpec, decl: Option<&AttrDecl>, length: Option<u32>) -> Option<Attr> {
        let cx = self.cx;
        if let Some(cases) = spec.cases() {
            let values = Vec::from_iter(cases.values());
            let one = self.pick(&values);
            let other = self.pick(&values);
            let case = if self.rng.bool() && cases.spells(one | other) { one | other } else { one };
            return self.with_machine(|machine| machine.attribute(&Term::Case(case, cases), spec));
        }
        if let Some(AttrRule::Dialect(_, mnemonic)) = decl.map(|decl| &decl.rule) {
            return Some(cx.dialect_attr(*mnemonic, &self.params(cx.attr_def(*mnemonic)?)?));
        }
        let length = length.unwrap_or_else(|| self.pick(&[1, 1, 1, 2, 2, 3]));
        let numbers = Vec::from_iter((0..length.max(1)).map(|_| self.pick(&[0, 0, 1, 1, 2, 3])));
        let number = numbers[0];
        let numbers = &numbers[..length as usize];
        let ty = self.theme[self.rng.usize(..3)];
        match spec.form {
            Form::Unit => return Some(Attr::UNIT),
            Form::Int(ty) => return Some(cx.int_attr(ty, number)),
            Form::IntArray(ty) => return Some(cx.int_array_attr(ty, numbers.iter().copied())),
            _ => {}
        }
        let array = |ty| cx.array_attr(&Vec::from_iter(numbers.iter().map(|&number| cx.int_attr(ty, number))));
        let typed = self.with_machine(|machine| machine.constant(&Term::Number(number.into()), ty));
        let forms = [
            array(Type::I32),
            array(Type::I64),
            cx.int_attr(Type::I32, number),
            cx.type_attr(ty),
            cx.string_attr("a"),
            Attr::UNIT,
        ];
        let suits = |&attr: &Attr| {
            decl.is_none_or(|decl| matches!(&decl.rule, AttrRule::Named(constraint) if (constraint.check)(cx, attr)))
        };
        self.rng.choice(Vec::from_iter(forms.into_iter().chain(typed).filter(suits)))
    }
}
