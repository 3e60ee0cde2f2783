//! Compiles the text of a signature; [`OpDef`] documents the syntax.

use super::constraints::{self, FIXED_TYPES};
use super::{Arity, AttrDecl, AttrRule, Counts, Cursor, Group, Inference, MAX_TYPE_VARS, Mistake, PartCounts};
use super::{Signature, Slot, TypeChoice, TypePattern, TypeRule, TypeSet, TypeVar};
use crate::{Context, Dialect, Mnemonic, OpDef, ParametricDef, Traits};

type Parsed<T> = Result<T, Mistake>;

/// How deeply types may nest in a signature.
const MAX_DEPTH: usize = 16;

/// How many operands, attributes and other parts a signature may name.
const MAX_NAMES: usize = 1024;

struct Reader<'a> {
    cx: &'a Context,
    dialect: Option<&'a Dialect>,
    cursor: Cursor<'a>,
    signature: Signature,
    /// The names of the parts that have been declared.
    names: Vec<&'a str>,
    /// Where each type variable is first named.
    first_uses: Vec<usize>,
    depth: usize,
}

impl Signature {
    pub(super) fn parse(cx: &Context, def: &OpDef, text: &str) -> Parsed<Self> {
        let mut reader = Reader::new(cx, def.dialect(cx), text);
        reader.parts()?;
        reader.check_vars_are_bound()?;
        let mut signature = reader.signature;
        if def.has(Traits::ISOLATED) && signature.regions.len() != 1 {
            let message = "an isolated op, such as a function, must have exactly one region".into();
            return Err(Mistake { offset: 0, message });
        }
        signature.summarize();
        signature.checks_inference = def.interface::<Inference>().is_some_and(|inference| inference.is_exact);
        signature.is_call_or_return = def.has(Traits::RETURNS) || def.is_call();
        Ok(signature)
    }

    /// Fills the fields that follow from the declarations.
    fn summarize(&mut self) {
        let of_groups = |groups: &[Group]| Counts::of(groups.iter().map(|group| group.arity));
        let of_slots = |slots: &[Slot]| Counts::of(slots.iter().map(|slot| slot.arity));
        self.counts = PartCounts {
            operands: of_groups(&self.operands),
            results: of_groups(&self.results),
            regions: of_slots(&self.regions),
            successors: of_slots(&self.successors),
        };
        self.segmented = self.operands.iter().filter(|group| group.arity != Arity::One).count() > 1;
        self.requires_attrs = self.attrs.iter().any(|attr| !attr.optional);
        self.has_derived_vars = self.vars.iter().any(|var| var.set.pattern.is_some() || var.set.default.is_some());

        let takes_any = |group: &Group| matches!(&group.rule, TypeRule::In(set) if set.is_any());
        let reads_attrs = self.segmented || self.groups().any(|group| matches!(group.rule, TypeRule::OfAttr(_)));
        let is_untyped = !self.segmented && self.groups().all(takes_any);
        self.types_depend_on_attrs = reads_attrs;
        self.is_untyped = is_untyped;
    }
}

impl TypeSet {
    /// Compiles conditions on one type that stands alone, and so has no variables to relate to.
    pub(crate) fn parse(cx: &Context, dialect: &Dialect, text: &str) -> Parsed<Self> {
        let mut reader = Reader::new(cx, Some(dialect), text);
        let set = reader.type_set()?;
        if !reader.cursor.rest().is_empty() || !reader.signature.vars.is_empty() || set.pattern.is_some() {
            return Err(Mistake { offset: 0, message: "expected types and constraints, joined by `|` or `&`".into() });
        }
        Ok(set)
    }
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
}

impl<'a> Reader<'a> {
    fn new(cx: &'a Context, dialect: Option<&'a Dialect>, text: &'a str) -> Self {
        let cursor = Cursor::new(text);
        Self {
            cx,
            dialect,
            cursor,
            signature: Signature::default(),
            names: Vec::new(),
            first_uses: Vec::new(),
            depth: 0,
        }
    }

    fn parts(&mut self) -> Parsed<()> {
        if self.cursor.eat("(") {
            self.signature.operands = self.list(")", Self::group)?;
        }
        if self.cursor.eat("{") {
            self.signature.attrs = self.list("}", Self::attr)?;
        }
        if self.cursor.eat("->") {
            self.signature.results = self.results()?;
        }
        if self.cursor.eat("regions") {
            self.cursor.expect("(")?;
            self.signature.regions = self.list(")", Self::slot)?;
        }
        if self.cursor.eat("successors") {
            self.cursor.expect("(")?;
            self.signature.successors = self.list(")", Self::slot)?;
        }
        while self.cursor.eat("where") || self.cursor.eat(",") {
            self.where_clause()?;
        }
        if self.cursor.rest().is_empty() {
            return Ok(());
        }
        self.cursor
            .fail("unexpected text; the order is `(operands) {attributes} -> results regions() successors() where`")
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            items.push(item(self)?);
            if !self.cursor.eat(",") && !self.cursor.at(close) {
                return self.cursor.fail(format!("expected `,` or `{close}`"));
            }
        }
        Ok(items)
    }

    /// Reads the name of an operand, attribute, result, region or successor.
    fn new_name(&mut self) -> Parsed<&'a str> {
        let name = self.cursor.word()?;
        if self.names.contains(&name) {
            return self.cursor.fail_at(name, format!("`{name}` is declared twice"));
        }
        if self.names.len() == MAX_NAMES {
            return self.cursor.fail_at(name, format!("a signature may name at most {MAX_NAMES} parts"));
        }
        self.names.push(name);
        Ok(name)
    }

    fn arity(&mut self) -> Arity {
        if self.cursor.eat("*") {
            Arity::Variadic
        } else if self.cursor.eat("?") {
            Arity::Optional
        } else {
            Arity::One
        }
    }

    fn slot(&mut self) -> Parsed<Slot> {
        Ok(Slot { name: self.new_name()?.into(), arity: self.arity() })
    }

    fn group(&mut self) -> Parsed<Group> {
        let name = self.new_name()?.into();
        self.cursor.expect(":")?;
        Ok(Group { name, rule: self.type_rule()?, arity: self.arity() })
    }

    fn results(&mut self) -> Parsed<Vec<Group>> {
        let start = self.cursor.position();
        if !self.cursor.eat("(") {
            return Ok(vec![Group { name: "result".into(), rule: self.type_rule()?, arity: self.arity() }]);
        }
        let results = self.list(")", Self::group)?;
        if results.iter().filter(|group| group.arity != Arity::One).count() > 1 {
            return Err(Mistake {
                offset: start,
                message: "only one group of results may be optional or variadic".into(),
            });
        }
        Ok(results)
    }

    fn where_clause(&mut self) -> Parsed<()> {
        let name = self.cursor.peek_word();
        let var = self.variable()?;
        if !self.signature.vars[var].set.is_any() {
            return self.cursor.fail_at(name, format!("`{name}` has conditions already; join them with `&`"));
        }
        self.cursor.expect(":")?;
        self.signature.vars[var].set = self.type_set()?;
        Ok(())
    }

    fn variable(&mut self) -> Parsed<usize> {
        let start = self.cursor.position();
        let name = self.cursor.word()?;
        if !is_variable(name) {
            return self.cursor.fail_at(name, "expected a type variable, which starts with a capital letter");
        }
        match self.signature.vars.iter().position(|var| *var.name == *name) {
            Some(var) => Ok(var),
            None => self.new_var(start, TypeSet::default()),
        }
    }

    /// Adds a variable that is named by the text from `start` on.
    fn new_var(&mut self, start: usize, set: TypeSet) -> Parsed<usize> {
        let vars = &mut self.signature.vars;
        if vars.len() == MAX_TYPE_VARS {
            let message = format!("there are more than {MAX_TYPE_VARS} type variables and types with parameters");
            return Err(Mistake { offset: start, message });
        }
        vars.push(TypeVar { name: self.cursor.since(start).into(), set });
        self.first_uses.push(start);
        Ok(vars.len() - 1)
    }

    /// A variable that no operand or result gives a type would make its conditions hold always.
    fn check_vars_are_bound(&self) -> Parsed<()> {
        let signature = &self.signature;
        let known = signature.known_vars(signature.groups());
        let Some(var) = (0..signature.vars.len()).find(|&var| !known[var]) else { return Ok(()) };
        let message = format!("no operand or result has the type `{}`", signature.vars[var].name);
        Err(Mistake { offset: self.first_uses[var], message })
    }

    fn type_rule(&mut self) -> Parsed<TypeRule> {
        let start = self.cursor.position();
        let name = self.cursor.peek_word();
        if is_variable(name) {
            return self.variable().map(TypeRule::Var);
        }
        let is_call = self.cursor.rest()[name.len()..].starts_with('(');
        if is_call && constraints::type_relation(self.dialect, name).is_none() {
            return self.type_function();
        }
        let set = self.type_set()?;
        if set.pattern.is_some() {
            // The parameters are bound through a variable that stands for the whole type.
            return self.new_var(start, set).map(TypeRule::Var);
        }
        let is_plain = set.relations.is_empty() && set.conditions.len() == 1;
        match set.conditions.first().map(Vec::as_slice) {
            Some(&[TypeChoice::Fixed(_, ty)]) if is_plain => Ok(TypeRule::Fixed(ty)),
            Some(&[TypeChoice::Dialect(_, mnemonic)])
                if is_plain && self.cx.type_def(mnemonic).is_some_and(ParametricDef::has_no_params) =>
            {
                Ok(TypeRule::Fixed(self.cx.dialect_type(mnemonic, &[])))
            }
            _ => Ok(TypeRule::In(set)),
        }
    }

    fn type_function(&mut self) -> Parsed<TypeRule> {
        let name = self.cursor.word()?;
        self.cursor.expect("(")?;
        let rule = if name == "typeof" {
            let attr = self.cursor.word()?;
            match self.signature.attrs.iter().position(|decl| self.cx.str(decl.name) == attr) {
                Some(index) => TypeRule::OfAttr(index),
                None => return self.cursor.fail_at(attr, format!("no attribute `{attr}` is declared before this")),
            }
        } else if let Some(function) = constraints::type_function(self.dialect, name) {
            TypeRule::Of(function, self.variable()?)
        } else {
            return self.cursor.fail_at(name, format!("there is no type function or relation `{name}`"));
        };
        self.cursor.expect(")")?;
        Ok(rule)
    }

    /// Reads conditions with `&` between them, and then perhaps `= default`.
    fn type_set(&mut self) -> Parsed<TypeSet> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.cursor.fail(format!("types nest more than {MAX_DEPTH} deep"));
        }
        let mut set = TypeSet::default();
        self.condition(&mut set)?;
        while self.cursor.eat("&") {
            self.condition(&mut set)?;
        }
        if self.cursor.eat("=") {
            set.default = Some(Box::new(self.type_rule()?));
        }
        self.depth -= 1;
        Ok(set)
    }

    fn condition(&mut self, set: &mut TypeSet) -> Parsed<()> {
        let name = self.cursor.peek_word();
        if self.cursor.rest()[name.len()..].starts_with('(') {
            let Some(relation) = constraints::type_relation(self.dialect, name) else {
                return self.cursor.fail(format!("there is no relation `{name}`"));
            };
            self.cursor.word()?;
            self.cursor.expect("(")?;
            set.relations.push((relation, self.variable()?));
            return self.cursor.expect(")");
        }
        let mut choices = vec![self.type_choice()?];
        if let [TypeChoice::Dialect(_, mnemonic)] = choices[..]
            && set.pattern.is_none()
            && self.cursor.eat("<")
        {
            set.pattern = Some(TypePattern { mnemonic, params: self.list(">", Self::param)? });
        }
        while set.pattern.is_none() && self.cursor.eat("|") {
            choices.push(self.type_choice()?);
        }
        let allows_any = choices.iter().any(|choice| matches!(choice, TypeChoice::Named(named) if named.name == "any"));
        if !allows_any {
            set.conditions.push(choices);
        }
        Ok(())
    }

    /// Reads a parameter of a dialect's type, and gives the variable that stands for it.
    fn param(&mut self) -> Parsed<Option<usize>> {
        let start = self.cursor.position();
        let name = self.cursor.peek_word();
        if name == "_" {
            return self.cursor.word().map(|_| None);
        }
        if is_variable(name) {
            return self.variable().map(Some);
        }
        let mut set = self.type_set()?;
        if let Some(&(_, ty)) = FIXED_TYPES.iter().find(|entry| entry.0 == self.cursor.since(start)) {
            set.default = Some(Box::new(TypeRule::Fixed(ty)));
        }
        self.new_var(start, set).map(Some)
    }

    fn type_choice(&mut self) -> Parsed<TypeChoice> {
        let has_sigil = self.cursor.eat("!");
        let name = self.cursor.word()?;
        if !has_sigil {
            if let Some(&(name, ty)) = FIXED_TYPES.iter().find(|entry| entry.0 == name) {
                return Ok(TypeChoice::Fixed(name, ty));
            }
            if let Some(constraint) = constraints::type_constraint(self.dialect, name) {
                return Ok(TypeChoice::Named(constraint));
            }
        }
        match self.dialect_item(name, has_sigil, |mnemonic| self.cx.type_def(mnemonic).is_some()) {
            Some(full) => Ok(TypeChoice::Dialect(format!("!{full}").into(), Mnemonic::named(&full))),
            None => self.cursor.fail_at(name, format!("there is no type or type constraint `{name}`")),
        }
    }

    /// The full name of the type or attribute that `name` refers to. One of the op's own dialect needs no prefix.
    fn dialect_item(&self, name: &str, has_sigil: bool, exists: impl Fn(Mnemonic) -> bool) -> Option<String> {
        let Some((dialect, _)) = name.split_once('.') else {
            let full = format!("{}.{name}", self.dialect?.name());
            return exists(Mnemonic::named(&full)).then_some(full);
        };
        // Nothing is known of the types of a dialect that is absent or partial.
        let may_be_unregistered = has_sigil && self.cx.dialect(dialect).is_none_or(|dialect| dialect.partial);
        (may_be_unregistered || exists(Mnemonic::named(name))).then(|| name.to_owned())
    }

    fn attr(&mut self) -> Parsed<AttrDecl> {
        let name = self.cx.name(self.new_name()?);
        self.cursor.expect(":")?;
        let rule = self.attr_rule()?;
        let mut default = None;
        if self.cursor.eat("=") {
            self.cursor.expect("\"")?;
            let text = self.cursor.until('"')?;
            default = match crate::text::parse_attr(self.cx, text) {
                Ok(value) if rule.accepts(self.cx, value) => Some(value),
                Ok(_) => return self.cursor.fail_at(text, format!("the default is no {}", rule.description())),
                Err(error) => return self.cursor.fail_at(text, &error.diagnostics()[0].message),
            };
        }
        let is_marked = self.cursor.eat("?");
        Ok(AttrDecl { name, rule, optional: is_marked || default.is_some(), default, keeps_default: is_marked })
    }

    fn attr_rule(&mut self) -> Parsed<AttrRule> {
        let has_sigil = self.cursor.eat("#");
        let name = self.cursor.word()?;
        if !has_sigil && let Some(constraint) = constraints::attr_constraint(self.dialect, name) {
            return Ok(AttrRule::Named(constraint));
        }
        match self.dialect_item(name, has_sigil, |mnemonic| self.cx.attr_def(mnemonic).is_some()) {
            Some(full) => Ok(AttrRule::Dialect(format!("#{full}").into(), Mnemonic::named(&full))),
            None => self.cursor.fail_at(name, format!("there is no attribute or attribute constraint `{name}`")),
        }
    }
}
