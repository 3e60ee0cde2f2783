//! Compiles the text of a format; [`OpDef::format`] documents the syntax.

use super::{AttrElement, Element, Format, Part, Step, Style};
use crate::ops::{AttrRule, OPERAND_SEGMENTS, Signature, TypeRule};
use crate::{Context, OpDef, Type};

type Compiled<T> = Result<T, String>;

struct Compiler<'a> {
    cx: &'a Context,
    def: &'a OpDef,
    signature: &'a Signature,
    rest: &'a str,
    format: Format,
    has_dict: bool,
    /// What MLIR's rules for spacing remember of the element before.
    wants_space: bool,
    after_punctuation: bool,
}

impl Format {
    pub fn compile(cx: &Context, def: &OpDef, text: &str) -> Compiled<Self> {
        let signature = def.compiled(cx);
        let shown = Vec::from_iter(signature.segmented.then(|| cx.name(OPERAND_SEGMENTS)));
        let format = Format { steps: Vec::new(), shown, typed: Vec::new(), inferred: Vec::new() };
        let mut compiler = Compiler {
            cx,
            def,
            signature,
            rest: text,
            format,
            has_dict: false,
            wants_space: true,
            after_punctuation: false,
        };
        let (steps, _) = compiler.steps().map_err(|why| format!("{why}, at `{}`", compiler.rest))?;
        if !compiler.rest.is_empty() || !compiler.has_dict {
            return Err("it must have `attr-dict`, and no unmatched `)`".into());
        }
        let mut format = Format { steps, ..compiler.format };
        format.settle_types(signature)?;
        Ok(format)
    }

    /// Spreads `type(operands)` and `type(results)` over the groups, and checks that all other types can be inferred.
    fn settle_types(&mut self, signature: &Signature) -> Compiled<()> {
        let operands = (0..signature.operands.len()).map(|index| (Part::Operand(index as u8), Part::AllOperands));
        let results = (0..signature.results.len()).map(|index| (Part::Result(index as u8), Part::AllResults));
        let written = std::mem::take(&mut self.typed);
        for (part, all) in operands.chain(results) {
            if written.contains(&part) || written.contains(&all) { &mut self.typed } else { &mut self.inferred }
                .push(part);
        }
        let groups = |parts: &[Part]| parts.iter().filter_map(|part| part.group(signature)).collect::<Vec<_>>();
        let is_bound =
            |var| groups(&self.typed).iter().any(|group| matches!(group.rule, TypeRule::Var(own) if own == var));
        let unknown = groups(&self.inferred).into_iter().find(|group| match group.rule {
            TypeRule::Var(var) | TypeRule::Of(_, var) => !is_bound(var),
            TypeRule::In(_) => true,
            TypeRule::Fixed(_) | TypeRule::OfAttr(_) => false,
        });
        unknown.map_or(Ok(()), |group| Err(format!("the type of `{}` is neither written nor inferred", group.name)))
    }
}

impl<'a> Compiler<'a> {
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
        Step { space, element: Element::Literal(text.into()) }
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
        Ok(Element::Optional { then, otherwise, anchor: anchor.ok_or("the group has no anchor")? })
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
            return Ok(Element::Operands(Part::AllOperands));
        } else {
            let name = self.variable()?;
            return self.named(name).ok_or_else(|| format!("the signature has no `{name}`"));
        };
        self.expect(")").map(|()| element)
    }

    fn named(&mut self, name: &str) -> Option<Element> {
        let Signature { regions, successors, .. } = self.signature;
        let operands = self.part(name).filter(|part| matches!(part, Part::Operand(_))).map(Element::Operands);
        operands
            .or_else(|| regions.iter().position(|slot| *slot.name == *name).map(Element::Region))
            .or_else(|| successors.iter().position(|slot| *slot.name == *name).map(Element::Successor))
            .or_else(|| self.attr(name).map(Element::Attr))
    }

    fn part(&self, name: &str) -> Option<Part> {
        let Signature { operands, results, .. } = self.signature;
        let [operand, result] = [operands, results].map(|groups| groups.iter().position(|group| *group.name == *name));
        operand.map(|index| Part::Operand(index as u8)).or(result.map(|index| Part::Result(index as u8)))
    }

    fn typed_part(&mut self) -> Compiled<Part> {
        let part = if self.eat("operands") {
            Part::AllOperands
        } else if self.eat("results") {
            Part::AllResults
        } else {
            let name = self.variable()?;
            self.part(name).ok_or_else(|| format!("the signature has no operand or result `{name}`"))?
        };
        self.format.typed.push(part);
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
