//! Compiles the text of a signature; [`OpDef`] documents the syntax.

use super::constraints::{ATTRS, FIXED_TYPES, TYPE_FUNCTIONS, TYPES};
use super::{
    Arity, AttrDecl, AttrRule, Counts, Group, MAX_TYPE_VARS, Signature, Slot, TypeChoice, TypeRule, TypeSet, TypeVar,
};
use crate::{Context, Dialect, Mnemonic, OpDef, Traits};

type Parsed<T> = Result<T, String>;

struct Reader<'a> {
    cx: &'a Context,
    dialect: Option<&'a Dialect>,
    rest: &'a str,
    signature: Signature,
}

impl Signature {
    pub(super) fn parse(cx: &Context, def: &OpDef, text: &str) -> Parsed<Self> {
        let mut reader = Reader { cx, dialect: def.dialect(cx), rest: text, signature: Self::default() };
        reader.parts().map_err(|why| format!("{why}, at `{}`", reader.rest))?;
        let mut signature = reader.signature;
        signature.segmented = signature.operands.iter().filter(|group| group.arity != Arity::One).count() > 1;
        let of_groups = |groups: &[Group]| Counts::of(groups.iter().map(|group| group.arity));
        let of_slots = |slots: &[Slot]| Counts::of(slots.iter().map(|slot| slot.arity));
        let Self { ref operands, ref results, ref regions, ref successors, ref attrs, .. } = signature;
        let takes_any = |group: &Group| matches!(&group.rule, TypeRule::In(set) if set.is_any());
        signature.counts = [of_groups(operands), of_groups(results), of_slots(regions), of_slots(successors)];
        signature.is_untyped = !signature.segmented && operands.iter().chain(results).all(takes_any);
        signature.requires_attrs = attrs.iter().any(|attr| !attr.optional);
        if def.has(Traits::ISOLATED) && signature.regions.len() != 1 {
            return Err("an isolated op has exactly one region".into());
        }
        Ok(signature)
    }
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}`")) }
    }

    fn word(&mut self) -> Parsed<&'a str> {
        let text = self.rest.trim_ascii_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.').unwrap_or(text.len());
        self.rest = &text[end..];
        if end == 0 { Err("expected a name".into()) } else { Ok(&text[..end]) }
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

    fn parts(&mut self) -> Parsed<()> {
        if self.eat("(") {
            self.signature.operands = self.list(")", Self::group)?;
        }
        if self.eat("{") {
            self.signature.attrs = self.list("}", Self::attr)?;
        }
        if self.eat("->") {
            self.expect("(")?;
            self.signature.results = self.list(")", Self::group)?;
        }
        if self.eat("regions(") {
            self.signature.regions = self.list(")", Self::slot)?;
        }
        if self.eat("successors(") {
            self.signature.successors = self.list(")", Self::slot)?;
        }
        while self.eat("where") || self.eat(",") {
            let name = self.word()?;
            let var = self.var(name)?;
            self.expect(":")?;
            self.signature.vars[var].set = self.type_set()?;
        }
        if self.rest.is_empty() { Ok(()) } else { Err("unexpected text".into()) }
    }

    fn arity(&mut self) -> Arity {
        match () {
            _ if self.eat("*") => Arity::Variadic,
            _ if self.eat("?") => Arity::Optional,
            _ => Arity::One,
        }
    }

    fn slot(&mut self) -> Parsed<Slot> {
        Ok(Slot { name: self.word()?.into(), arity: self.arity() })
    }

    fn group(&mut self) -> Parsed<Group> {
        let name = self.word()?.into();
        self.expect(":")?;
        Ok(Group { name, rule: self.type_rule()?, arity: self.arity() })
    }

    fn var(&mut self, name: &str) -> Parsed<usize> {
        let vars = &mut self.signature.vars;
        let index = vars.iter().position(|var| *var.name == *name).unwrap_or_else(|| {
            vars.push(TypeVar { name: name.into(), set: TypeSet::default() });
            vars.len() - 1
        });
        if index < MAX_TYPE_VARS { Ok(index) } else { Err(format!("more than {MAX_TYPE_VARS} type variables")) }
    }

    fn type_rule(&mut self) -> Parsed<TypeRule> {
        let start = self.rest;
        match self.word() {
            Ok(name) if name.starts_with(|c: char| c.is_ascii_uppercase()) => Ok(TypeRule::Var(self.var(name)?)),
            Ok(name) if self.eat("(") => self.type_function(name),
            _ => {
                self.rest = start;
                let set = self.type_set()?;
                Ok(if let [TypeChoice::Fixed(_, ty)] = set.0[..] { TypeRule::Fixed(ty) } else { TypeRule::In(set) })
            }
        }
    }

    fn type_function(&mut self, name: &str) -> Parsed<TypeRule> {
        let argument = self.word()?;
        self.expect(")")?;
        if name == "typeof" {
            let index = self.signature.attrs.iter().position(|attr| self.cx.str(attr.name) == argument);
            return index.map(TypeRule::OfAttr).ok_or_else(|| format!("no attribute `{argument}`"));
        }
        let mut known = self.dialect.iter().flat_map(|dialect| &dialect.type_functions).chain(TYPE_FUNCTIONS);
        let function = known.find(|entry| entry.0 == name).ok_or_else(|| format!("no type function `{name}`"))?.1;
        Ok(TypeRule::Of(function, self.var(argument)?))
    }

    fn type_set(&mut self) -> Parsed<TypeSet> {
        let mut choices = vec![self.type_choice()?];
        while self.eat("|") {
            choices.push(self.type_choice()?);
        }
        Ok(TypeSet(choices))
    }

    fn type_choice(&mut self) -> Parsed<TypeChoice> {
        let of_dialect = self.eat("!");
        let name = self.word()?;
        if of_dialect {
            return Ok(TypeChoice::Dialect(format!("!{name}").into(), Mnemonic::named(name)));
        }
        if let Some(&(name, ty)) = FIXED_TYPES.iter().find(|entry| entry.0 == name) {
            return Ok(TypeChoice::Fixed(name, ty));
        }
        let mut known = self.dialect.iter().flat_map(|dialect| &dialect.type_constraints).chain(TYPES);
        known.find(|c| c.name == name).map(|c| TypeChoice::Named(*c)).ok_or_else(|| format!("no constraint `{name}`"))
    }

    fn attr(&mut self) -> Parsed<AttrDecl> {
        let name = self.cx.name(self.word()?);
        self.expect(":")?;
        let rule = self.attr_rule()?;
        let mut default = None;
        if self.eat("=") {
            self.expect("\"")?;
            let (text, rest) = self.rest.split_once('"').ok_or("unclosed quote")?;
            (default, self.rest) = (Some(text.into()), rest);
        }
        let is_marked = self.eat("?");
        Ok(AttrDecl { name, rule, optional: is_marked || default.is_some(), default, keeps_default: is_marked })
    }

    fn attr_rule(&mut self) -> Parsed<AttrRule> {
        let of_dialect = self.eat("#");
        let name = self.word()?;
        if of_dialect {
            return Ok(AttrRule::Dialect(format!("#{name}").into(), Mnemonic::named(name)));
        }
        let mut known = self.dialect.iter().flat_map(|dialect| &dialect.attr_constraints).chain(ATTRS);
        known.find(|c| c.name == name).map(|c| AttrRule::Named(*c)).ok_or_else(|| format!("no constraint `{name}`"))
    }
}
