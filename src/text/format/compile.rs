//! Compiles the text of a format; [`OpDef::format`] documents the syntax.

use super::{AttrElement, Element, Format, Part, Place, Source, Step, Style};
use crate::ops::{Arity, AttrRule, Group, OPERAND_SEGMENTS, Signature, TypeRule};
use crate::{Context, OpDef, Type};

type Compiled<T> = Result<T, String>;

struct Compiler<'a> {
    cx: &'a Context,
    def: &'a OpDef,
    signature: &'a Signature,
    rest: &'a str,
    format: Format,
    /// The ids of the parts whose types are written.
    typed: Vec<u16>,
    has_dict: bool,
    /// What MLIR's rules for spacing remember of the element before.
    wants_space: bool,
    after_punctuation: bool,
}

impl Format {
    pub(crate) fn compile(cx: &Context, def: &OpDef, text: &str) -> Compiled<Self> {
        let signature = def.compiled(cx);
        let shown = Vec::from_iter(signature.segmented.then(|| cx.name(OPERAND_SEGMENTS)));
        let format = Format { steps: Vec::new(), shown, groups: Vec::new(), spreads: false };
        let mut compiler = Compiler {
            cx,
            def,
            signature,
            rest: text,
            format,
            typed: Vec::new(),
            has_dict: false,
            wants_space: true,
            after_punctuation: false,
        };
        let (steps, _) = compiler.steps().map_err(|why| format!("{why}, at `{}`", compiler.rest))?;
        if !compiler.rest.is_empty() || !compiler.has_dict {
            return Err("it must have `attr-dict`, and no unmatched `)`".into());
        }
        let groups =
            parts(signature).map(|(part, group)| Ok((part, compiler.source(part, group)?))).collect::<Compiled<_>>()?;
        Ok(Format { steps, groups, ..compiler.format })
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
    fn source(&self, part: Part, group: &Group) -> Compiled<Source> {
        let is_written = |part: Part| {
            self.typed.contains(&part.id)
                || self.typed.contains(if part.is_result { &Part::ALL_RESULTS } else { &Part::ALL_OPERANDS })
        };
        let binder = |var| {
            let binds = |&(part, group): &(Part, &Group)| {
                is_written(part) && matches!(group.rule, TypeRule::Var(own) if own == var)
            };
            parts(self.signature).filter(binds).map(|(part, _)| part).min_by_key(|part| part.arity != Arity::One)
        };
        let source = match group.rule {
            _ if is_written(part) => Some(Source::Written),
            TypeRule::Fixed(ty) => Some(Source::Fixed(ty)),
            TypeRule::Var(var) => binder(var).map(Source::Same),
            TypeRule::Of(function, var) => binder(var).map(|binder| Source::Of(function, binder)),
            TypeRule::OfAttr(index) => Some(Source::OfAttr(self.signature.attrs[index].name)),
            TypeRule::In(_) => None,
        };
        source.ok_or_else(|| format!("the type of `{}` is neither written nor inferred", group.name))
    }

    /// All the operands or all the results.
    fn whole(&mut self, is_result: bool) -> Part {
        let mut side = parts(self.signature).filter(|(part, _)| part.is_result == is_result);
        if let (Some((only, _)), None) = (side.next(), side.next()) {
            return only;
        }
        self.format.spreads = true;
        let id = if is_result { Part::ALL_RESULTS } else { Part::ALL_OPERANDS };
        Part { id, is_result, arity: Arity::Variadic, place: Place::From(0) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Compiled<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}`")) }
    }

    fn variable(&mut self) -> Compiled<&'a str> {
        self.expect("$")?;
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        Ok(name)
    }

    /// The steps up to the end or a `)`, and which of them is the anchor.
    fn steps(&mut self) -> Compiled<(Vec<Step>, Option<usize>)> {
        let (mut steps, mut anchor) = (Vec::new(), None);
        while self.eat("") && !self.rest.is_empty() && !self.rest.starts_with(')') {
            let spacing = (self.wants_space, self.after_punctuation);
            let mut step = self.step()?;
            if self.eat("^") {
                anchor = Some(steps.len());
                if let Element::Attr(AttrElement { style: Style::Flag, .. }) = step.element {
                    ((self.wants_space, self.after_punctuation), step.space) = (spacing, false);
                }
            } else if let Element::Attr(AttrElement { style: style @ Style::Flag, .. }) = &mut step.element {
                *style = Style::Full(Some("unit"));
            }
            steps.push(step);
        }
        Ok((steps, anchor))
    }

    fn step(&mut self) -> Compiled<Step> {
        if self.eat("`") {
            let text;
            (text, self.rest) = self.rest.split_once('`').ok_or("unclosed literal")?;
            return Ok(self.literal(text));
        } else if self.eat("(") {
            return self.optional_group().map(|element| Step { space: false, element });
        } else if self.eat("attr-dict") {
            (self.has_dict, self.after_punctuation) = (true, false);
            return Ok(Step { space: false, element: Element::AttrDict { with_keyword: self.eat("-with-keyword") } });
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
        self.expect(")")?;
        let mut otherwise = Vec::new();
        if self.eat(":") {
            self.expect("(")?;
            otherwise = self.steps()?.0;
            self.expect(")")?;
        }
        self.expect("?")?;
        let shows_more =
            |step: &Step| !matches!(step.element, Element::Literal(_) | Element::Punctuation(_) | Element::Types(_));
        let is_lossy = then.iter().enumerate().any(|(index, step)| Some(index) != anchor && shows_more(step));
        Ok(Element::Optional { then, otherwise, anchor: anchor.ok_or("the group has no anchor")?, is_lossy })
    }

    fn element(&mut self) -> Compiled<Element> {
        let element = if self.eat("type(") {
            Element::Types(self.typed_part()?)
        } else if self.eat("functional-type(") {
            let inputs = self.typed_part()?;
            self.expect(",")?;
            Element::FunctionalType(inputs, self.typed_part()?)
        } else if self.eat("qualified(") {
            if self.rest.starts_with('$') { self.styled_attr(Style::Full(None))? } else { self.element()? }
        } else if self.eat("symbol(") {
            self.styled_attr(Style::Symbol)?
        } else if self.eat("custom<DynamicIndexList>(") {
            let values = self.variable()?;
            self.expect(",")?;
            let numbers = self.variable()?;
            let (part, attr) = self.part(values).zip(self.attr(numbers)).ok_or("it takes operands and an attribute")?;
            Element::IndexList(part, attr.name)
        } else if self.eat("operands") {
            return Ok(Element::Operands(self.whole(false)));
        } else {
            let name = self.variable()?;
            return self.named(name).ok_or_else(|| format!("the signature has no `{name}`"));
        };
        self.expect(")").map(|()| element)
    }

    fn named(&mut self, name: &str) -> Option<Element> {
        let Signature { regions, successors, .. } = self.signature;
        let operands = self.part(name).filter(|part| !part.is_result).map(Element::Operands);
        operands
            .or_else(|| regions.iter().position(|slot| *slot.name == *name).map(Element::Region))
            .or_else(|| successors.iter().position(|slot| *slot.name == *name).map(Element::Successor))
            .or_else(|| self.attr(name).map(Element::Attr))
    }

    fn part(&self, name: &str) -> Option<Part> {
        parts(self.signature).find(|(_, group)| *group.name == *name).map(|(part, _)| part)
    }

    fn typed_part(&mut self) -> Compiled<Part> {
        let part = if self.eat("operands") {
            self.whole(false)
        } else if self.eat("results") {
            self.whole(true)
        } else {
            let name = self.variable()?;
            self.part(name).ok_or_else(|| format!("the signature has no operand or result `{name}`"))?
        };
        self.typed.push(part.id);
        Ok(part)
    }

    fn styled_attr(&mut self, style: Style) -> Compiled<Element> {
        let name = self.variable()?;
        let attr = self.attr(name).ok_or_else(|| format!("the signature has no attribute `{name}`"))?;
        Ok(Element::Attr(AttrElement { style, ..attr }))
    }

    fn attr(&mut self, name: &str) -> Option<AttrElement> {
        let cx = self.cx;
        let decl = self.signature.attrs.iter().find(|decl| cx.str(decl.name) == name)?;
        let style = match (&decl.rule, self.def.keywords_of(name)) {
            (_, Some((ty, cases))) => {
                Style::Keyword(ty, cases, cases.values().map(|value| (value, cx.int_attr(ty, value))).collect())
            }
            (AttrRule::Dialect(_, mnemonic), _) => Style::Stripped(*mnemonic),
            (AttrRule::Named(constraint), _) => match constraint.name {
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
