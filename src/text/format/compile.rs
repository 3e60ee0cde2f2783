//! Compiles the text of a format; [`OpDef::format`] documents the syntax.

use super::{AttrElement, Directives, Element, Format, Part, Place, Step, Style, TypeSource};
use crate::ops::{Arity, AttrRule, Cursor, Group, Inference, Mistake, OPERAND_SEGMENTS, Signature, TypeRule};
use crate::{Context, OpDef, Type};

type Compiled<T> = Result<T, Mistake>;

/// How deeply the groups of a format may nest.
const MAX_DEPTH: usize = 16;

struct Compiler<'a> {
    cx: &'a Context,
    def: &'a OpDef,
    signature: &'a Signature,
    cursor: Cursor<'a>,
    format: Format,
    /// The ids of the parts whose values are written.
    written: Vec<u16>,
    /// The ids of the parts whose types are written.
    typed: Vec<u16>,
    /// The names of the regions and successors that are written.
    slots: Vec<&'a str>,
    has_dict: bool,
    depth: usize,
    /// What MLIR's rules for spacing remember of the element before.
    wants_space: bool,
    after_punctuation: bool,
}

impl Format {
    pub(crate) fn compile(cx: &Context, def: &OpDef, text: &str) -> Compiled<Self> {
        let signature = def.compiled(cx);
        let shown = Vec::from_iter(signature.segmented.then(|| cx.name(OPERAND_SEGMENTS)));
        let mut compiler = Compiler {
            cx,
            def,
            signature,
            cursor: Cursor::new(text),
            format: Format { shown, ..Format::default() },
            written: Vec::new(),
            typed: Vec::new(),
            slots: Vec::new(),
            has_dict: false,
            depth: 0,
            wants_space: true,
            after_punctuation: false,
        };
        compiler.format.steps = compiler.steps()?.0;
        if compiler.cursor.at(")") {
            return compiler.cursor.fail("this `)` closes nothing");
        }
        compiler.check_nothing_is_lost()?;
        compiler.find_type_sources()?;
        Ok(compiler.format)
    }
}

/// The groups of operands, and then those of results.
fn parts(signature: &Signature) -> impl Iterator<Item = (Part, &Group)> {
    let sides = [(&signature.operands, false, 0), (&signature.results, true, signature.operands.len() as u16)];
    sides.into_iter().flat_map(|(groups, is_result, first_id)| {
        let fixed = groups.iter().take_while(|group| group.arity == Arity::One).count();
        groups.iter().zip(0_u16..).map(move |(group, index)| {
            let place = match usize::from(index) {
                early if early < fixed => Place::At(index),
                _ if fixed + 1 == groups.len() => Place::From(index),
                _ => Place::Shared(index),
            };
            (Part { id: first_id + index, is_result, arity: group.arity, place }, group)
        })
    })
}

impl<'a> Compiler<'a> {
    fn check_nothing_is_lost(&mut self) -> Compiled<()> {
        if !self.has_dict {
            return self.cursor.fail("a format needs `attr-dict`");
        }
        let Signature { regions, successors, .. } = self.signature;
        if let Some(slot) = regions.iter().chain(successors).find(|slot| !self.slots.contains(&&*slot.name)) {
            return self.cursor.fail(format!("`${}` is missing", slot.name));
        }
        for (part, group) in parts(self.signature).filter(|(part, _)| !part.is_result && !part.is_among(&self.written))
        {
            if part.arity == Arity::One {
                return self.cursor.fail(format!("`${}` is missing", group.name));
            }
            self.format.omitted.push(part);
        }
        Ok(())
    }

    fn find_type_sources(&mut self) -> Compiled<()> {
        let signature = self.signature;
        let mut typed = Vec::from_iter(parts(signature).filter(|(part, _)| part.is_among(&self.typed)));
        // A group that is sure to have a value binds its variable before one that may be empty.
        typed.sort_by_key(|(part, _)| part.arity != Arity::One);
        for (part, group) in &typed {
            if let TypeRule::Var(var) = group.rule {
                self.format.binders.push((*part, var));
            }
        }
        let known = signature.known_vars(typed.iter().map(|(_, group)| *group));
        let follows = |group: &Group| signature.can_infer(&group.rule, &known);
        let uses_hook = self.def.interface::<Inference>().is_some()
            && typed.iter().all(|(part, _)| !part.is_result)
            && !signature.results.iter().all(|group| group.arity == Arity::One && follows(group));
        for (part, group) in parts(signature) {
            let is_omitted = !part.is_result && !part.is_among(&self.written);
            let source = if part.is_among(&self.typed) {
                TypeSource::Written
            } else if part.is_result && uses_hook {
                TypeSource::Hook
            } else if follows(group) || is_omitted || self.format.has_short_types {
                TypeSource::Signature
            } else {
                return self.cursor.fail(format!("the type of `{}` is neither written nor inferred", group.name));
            };
            self.format.groups.push((part, source));
        }
        Ok(())
    }

    /// All the operands or all the results.
    fn whole(&mut self, is_result: bool) -> Part {
        let mut side = parts(self.signature).filter(|(part, _)| part.is_result == is_result);
        if let (Some((only, _)), None) = (side.next(), side.next()) {
            return only;
        }
        self.format.spreads = true;
        Part::all(is_result)
    }

    /// Reads `$name`.
    fn variable(&mut self) -> Compiled<&'a str> {
        self.cursor.expect("$")?;
        self.cursor.word()
    }

    /// The steps up to the end or a `)`, and which of them is the anchor.
    fn steps(&mut self) -> Compiled<(Vec<Step>, Option<usize>)> {
        let mut steps = Vec::new();
        let mut anchor = None;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.cursor.fail(format!("groups nest more than {MAX_DEPTH} deep"));
        }
        while !self.cursor.rest().is_empty() && !self.cursor.at(")") {
            let spacing = (self.wants_space, self.after_punctuation);
            let mut step = self.step()?;
            if self.cursor.eat("^") {
                anchor = Some(steps.len());
                if let Element::Attr(AttrElement { style: Style::Flag, .. }) = step.element {
                    ((self.wants_space, self.after_punctuation), step.space) = (spacing, false);
                }
            } else if let Element::Attr(AttrElement { style: style @ Style::Flag, .. }) = &mut step.element {
                *style = Style::Full(Some("unit"));
            }
            steps.push(step);
        }
        self.depth -= 1;
        Ok((steps, anchor))
    }

    fn step(&mut self) -> Compiled<Step> {
        if self.cursor.eat("`") {
            let text = self.cursor.until('`')?;
            return Ok(self.literal(text));
        } else if self.cursor.eat("(") {
            return self.optional_group().map(|element| Step { space: false, element });
        } else if self.cursor.eat("short-types(") {
            self.format.has_short_types = true;
            let element = Element::ShortTypes(self.steps()?.0);
            return self.cursor.expect(")").map(|()| Step { space: false, element });
        } else if self.cursor.eat("attr-dict") {
            (self.has_dict, self.after_punctuation) = (true, false);
            return Ok(Step {
                space: false,
                element: Element::AttrDict { with_keyword: self.cursor.eat("-with-keyword") },
            });
        }
        let step = Step { space: self.wants_space || !self.after_punctuation, element: self.element()? };
        (self.wants_space, self.after_punctuation) = (true, false);
        Ok(step)
    }

    fn literal(&mut self, text: &str) -> Step {
        let space = match text {
            "\\n" | "\n" => return Step { space: false, element: Element::Newline },
            "" | " " => {
                (self.wants_space, self.after_punctuation) = (false, text.is_empty());
                return Step { space: !text.is_empty(), element: Element::Literal("".into()) };
            }
            ">" | ")" | "}" | "]" | "," => false,
            "<" | "(" | "{" | "[" => self.wants_space && self.after_punctuation,
            _ => self.wants_space,
        };
        self.wants_space = !matches!(text, "<" | "(" | "{" | "[");
        self.after_punctuation = !text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        match *text.as_bytes() {
            [only] if self.after_punctuation => Step { space, element: Element::Punctuation(only) },
            _ => Step { space, element: Element::Literal(text.into()) },
        }
    }

    fn optional_group(&mut self) -> Compiled<Element> {
        let (then, anchor) = self.steps()?;
        self.cursor.expect(")")?;
        let mut otherwise = Vec::new();
        if self.cursor.eat(":") {
            self.cursor.expect("(")?;
            otherwise = self.steps()?.0;
            self.cursor.expect(")")?;
        }
        self.cursor.expect("?")?;
        let Some(anchor) = anchor else { return self.cursor.fail("this group has no anchor; mark one with `^`") };
        let shows_more =
            |step: &Step| !matches!(step.element, Element::Literal(_) | Element::Punctuation(_) | Element::Types(_));
        let is_lossy = then.iter().enumerate().any(|(index, step)| index != anchor && shows_more(step));
        Ok(Element::Optional { then, otherwise, anchor, is_lossy })
    }

    fn element(&mut self) -> Compiled<Element> {
        let element = if self.cursor.eat("type(") {
            Element::Types(self.typed_part()?)
        } else if self.cursor.eat("functional-type(") {
            let inputs = self.typed_part()?;
            self.cursor.expect(",")?;
            Element::FunctionalType(inputs, self.typed_part()?)
        } else if self.cursor.eat("qualified(type(") {
            let part = self.typed_part()?;
            self.cursor.expect(")")?;
            Element::Types(part)
        } else if self.cursor.eat("qualified(") {
            self.styled_attr(Style::Full(None))?
        } else if self.cursor.eat("symbol(") {
            self.styled_attr(Style::Symbol)?
        } else if self.cursor.eat("custom<") {
            self.directive()?
        } else if self.cursor.eat("operands") {
            let part = self.whole(false);
            self.written.push(part.id);
            return Ok(Element::Operands(part));
        } else if self.cursor.at("$") {
            return self.named();
        } else {
            return self.cursor.fail("expected `$name`, a directive, or text between backquotes");
        };
        self.cursor.expect(")").map(|()| element)
    }

    /// Reads what follows `custom<`, but for the last `)`.
    fn directive(&mut self) -> Compiled<Element> {
        let name = self.cursor.word()?;
        self.cursor.expect(">(")?;
        if name == "DynamicIndexList" {
            let values = self.variable()?;
            self.cursor.expect(",")?;
            let numbers = self.variable()?;
            let Some((part, attr)) = self.part(values).zip(self.attr(numbers)) else {
                return self.cursor.fail_at(values, "expected operands and an attribute");
            };
            self.written.push(part.id);
            return Ok(Element::IndexList(part, attr.name));
        }
        let directives = self.def.dialect(self.cx).and_then(|dialect| dialect.interface::<Directives>());
        match directives.and_then(|directives| directives.0.iter().find(|entry| entry.0 == name)) {
            Some((_, directive)) => self.styled_attr(Style::Directive(directive.clone())),
            None => self.cursor.fail_at(name, format!("the dialect has no directive `{name}`")),
        }
    }

    /// Reads `$name` for a group of operands, a region, a successor or an attribute.
    fn named(&mut self) -> Compiled<Element> {
        let name = self.variable()?;
        let Signature { regions, successors, .. } = self.signature;
        let element = if let Some(part) = self.part(name) {
            if part.is_result {
                return self
                    .cursor
                    .fail_at(name, format!("`{name}` is a result, so only `type(${name})` can be written"));
            }
            self.written.push(part.id);
            Element::Operands(part)
        } else if let Some(slot) = regions.iter().position(|slot| *slot.name == *name) {
            self.slots.push(name);
            Element::Region(slot)
        } else if let Some(slot) = successors.iter().position(|slot| *slot.name == *name) {
            self.slots.push(name);
            Element::Successor(slot)
        } else if let Some(attr) = self.attr(name) {
            Element::Attr(attr)
        } else {
            return self.cursor.fail_at(name, format!("the signature has no `{name}`"));
        };
        Ok(element)
    }

    fn part(&self, name: &str) -> Option<Part> {
        parts(self.signature).find(|(_, group)| *group.name == *name).map(|(part, _)| part)
    }

    fn typed_part(&mut self) -> Compiled<Part> {
        let part = if self.cursor.eat("operands") {
            self.whole(false)
        } else if self.cursor.eat("results") {
            self.whole(true)
        } else {
            let name = self.variable()?;
            match self.part(name) {
                Some(part) => part,
                None => return self.cursor.fail_at(name, format!("the signature has no operand or result `{name}`")),
            }
        };
        self.typed.push(part.id);
        Ok(part)
    }

    fn styled_attr(&mut self, style: Style) -> Compiled<Element> {
        let name = self.variable()?;
        match self.attr(name) {
            Some(attr) => Ok(Element::Attr(AttrElement { style, ..attr })),
            None => self.cursor.fail_at(name, format!("the signature has no attribute `{name}`")),
        }
    }

    fn attr(&mut self, name: &str) -> Option<AttrElement> {
        let cx = self.cx;
        let decl = self.signature.attrs.iter().find(|decl| cx.str(decl.name) == name)?;
        let style = match (&decl.rule, self.def.keywords_of(name)) {
            (_, Some((ty, cases))) => {
                Style::Keyword(ty, cases, cases.values().map(|value| (value, cx.int_attr(ty, value))).collect())
            }
            (AttrRule::Dialect(_, mnemonic), _) => Style::Stripped(*mnemonic),
            (AttrRule::Named(constraint), _) => match &*constraint.name {
                "unit" => Style::Flag,
                "i32" => Style::OfType(Type::I32),
                "i64" => Style::OfType(Type::I64),
                "index" => Style::OfType(Type::INDEX),
                "string" => Style::OfType(Type::NONE),
                "i32_array" => Style::IntArray(Type::I32),
                "i64_array" => Style::IntArray(Type::I64),
                "array" => Style::Full(Some("[")),
                "symbol" | "flat_symbol" => Style::Full(Some("@")),
                _ => Style::Full(None),
            },
        };
        self.format.shown.push(decl.name);
        Some(AttrElement { name: decl.name, style, is_optional: decl.optional })
    }
}
