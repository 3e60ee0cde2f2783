//! Reads an op by the steps of its format.

use smallvec::SmallVec;

use super::{AttrElement, Element, Format, Part, Source, Step, Style};
use crate::ops::{Arity, Group, Signature, share_out};
use crate::text::parse::Entries;
use crate::text::{Operand, Parser};
use crate::{Attr, DYNAMIC, NewOp, Result, Traits, Type};

/// What has been read of one op, by the id of its part. Types may come after their operands, so they meet at the end.
struct Reader<'a, 'o> {
    signature: &'o Signature,
    op: &'o mut NewOp,
    attrs: &'o mut Entries,
    operands: SmallVec<[(u16, Operand<'a>); 3]>,
    types: SmallVec<[(u16, Type); 4]>,
}

impl Format {
    /// Fills `op` with all but its attributes, which go to `attrs`.
    #[inline]
    pub(crate) fn parse(&self, p: &mut Parser<'_>, op: &mut NewOp, attrs: &mut Entries) -> Result<()> {
        let (start, signature) = (p.pos(), p.op_def().compiled(p.cx()));
        let mut reader = Reader { signature, op, attrs, operands: SmallVec::new(), types: SmallVec::new() };
        reader.steps(p, &self.steps)?;
        reader.resolve(p, self, start)
    }
}

/// Gives each of the `items` that stand for `all` to its group. False if they do not fit the groups.
fn spread<T>(items: &mut [(u16, T)], all: u16, groups: &[Group], first_id: usize) -> bool {
    let count = items.iter().filter(|item| item.0 == all).count();
    let Some(ranges) = share_out(groups.iter().map(|group| group.arity), count) else { return count == 0 };
    let owners = ranges.into_iter().zip(first_id as u16..).flat_map(|(range, id)| range.map(move |_| id));
    items.iter_mut().filter(|item| item.0 == all).zip(owners).for_each(|(item, owner)| item.0 = owner);
    true
}

impl<'a> Reader<'a, '_> {
    fn steps(&mut self, p: &mut Parser<'a>, steps: &[Step]) -> Result<()> {
        for step in steps {
            match step.element {
                Element::Literal(ref token) => p.expect(token)?,
                Element::Punctuation(byte) => p.expect_byte(byte)?,
                Element::Newline => {}
                Element::Operands(part) => self.operands(p, part, part.arity)?,
                Element::Types(part) => self.types(p, part)?,
                Element::FunctionalType(inputs, results) => {
                    let types = p.function_type()?;
                    for (part, types) in [(inputs, types.0), (results, types.1)] {
                        self.types.extend(types.into_iter().map(|ty| (part.id, ty)));
                    }
                }
                Element::Attr(ref attr) if attr.is_optional && !attr.is_next(p) => {}
                Element::Attr(ref attr) => self.attrs.push((attr.name, attr.parse(p)?)),
                Element::IndexList(part, name) => {
                    let entry = |p: &mut Parser<'a>| match p.at("%") {
                        true => self.operands(p, part, Arity::One).map(|()| DYNAMIC),
                        false => p.integer(),
                    };
                    let numbers = p.list("[", "]", entry)?;
                    self.attrs.push((name, p.cx().int_array_attr(Type::I64, numbers)));
                }
                Element::Region(slot) => self.regions(p, slot)?,
                Element::Successor(slot) => repeat(
                    p,
                    self.signature.successors[slot].arity,
                    |p| p.at("^"),
                    |p| p.successor().map(|(target, args)| self.op.edges.push((target, args.into()))),
                )?,
                Element::AttrDict { with_keyword } => {
                    if if with_keyword { p.eat("attributes") } else { p.at("{") } {
                        p.dict_entries(self.attrs)?;
                    }
                }
                Element::Optional { ref then, .. } if starts(p, then) => self.steps(p, then)?,
                Element::Optional { ref then, ref otherwise, .. } => {
                    if !self.signature.regions.is_empty() {
                        self.absent_regions(p, then);
                    }
                    if !otherwise.is_empty() {
                        self.steps(p, otherwise)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn operands(&mut self, p: &mut Parser<'a>, part: Part, arity: Arity) -> Result<()> {
        repeat(p, arity, |p| p.at("%"), |p| p.operand().map(|operand| self.operands.push((part.id, operand))))
    }

    #[inline(always)]
    fn types(&mut self, p: &mut Parser<'a>, part: Part) -> Result<()> {
        repeat(p, part.arity, Parser::at_type, |p| p.ty().map(|ty| self.types.push((part.id, ty))))
    }

    fn regions(&mut self, p: &mut Parser<'a>, slot: usize) -> Result<()> {
        if p.op_def().has(Traits::ISOLATED) {
            return p.isolated_region(&[]).map(|body| self.op.inner = Some(Box::new(body)));
        }
        repeat(
            p,
            self.signature.regions[slot].arity,
            |p| p.at("{"),
            |p| p.region(&[]).map(|it| self.op.regions.push(it)),
        )
    }

    /// An op has its regions even where its text leaves them out.
    #[cold]
    fn absent_regions(&mut self, p: &mut Parser<'a>, skipped: &[Step]) {
        for step in skipped {
            if let Element::Region(slot) = step.element
                && self.signature.regions[slot].arity == Arity::One
                && !p.op_def().has(Traits::ISOLATED)
            {
                self.op.regions.push(p.empty_region());
            }
        }
    }

    /// Gives each operand its type and its value, and the op its results.
    #[inline]
    fn resolve(&mut self, p: &mut Parser<'a>, format: &Format, start: usize) -> Result<()> {
        let Signature { operands, results, .. } = self.signature;
        if format.spreads
            && !(spread(&mut self.operands, Part::ALL_OPERANDS, operands, 0)
                && spread(&mut self.types, Part::ALL_OPERANDS, operands, 0)
                && spread(&mut self.types, Part::ALL_RESULTS, results, operands.len()))
        {
            return Err(p.error_at(start, "the number of operands or types does not fit the op"));
        }
        let (names, types) = (&*self.operands, &*self.types);
        let written = |part: Part| types.iter().filter(move |item| item.0 == part.id).map(|item| item.1);
        let infer = |p: &Parser<'_>, part: Part, source| {
            let ty = match source {
                Source::Written => None,
                Source::Fixed(ty) => Some(ty),
                Source::Same(other) => written(other).next(),
                Source::Of(function, other) => written(other).next().and_then(|ty| function(p.cx(), ty)),
                Source::OfAttr(name) => {
                    self.attrs.iter().find(|entry| entry.0 == name).and_then(|entry| entry.1.ty(p.cx()))
                }
            };
            let name = || operands.iter().chain(results).nth(part.id.into()).map_or("", |group| &group.name);
            ty.ok_or_else(|| p.error_at(start, format_args!("cannot infer the type of '{}'", name())))
        };
        for &(part, source) in &format.groups {
            let (before, mut types) = (self.op.operands.len(), written(part));
            let names = names.iter().filter(|item| item.0 == part.id);
            let mismatch = |p: &Parser<'_>| p.count_mismatch(start, names.clone().count(), written(part).count());
            match (part.is_result, source) {
                (true, Source::Written) => types.for_each(|ty| self.op.results.push(ty)),
                (true, _) if part.arity == Arity::One => self.op.results.push(infer(p, part, source)?),
                (true, _) => {}
                (false, Source::Written) => {
                    for &(_, operand) in names.clone() {
                        let ty = types.next().ok_or_else(|| mismatch(p))?;
                        self.op.operands.push(p.resolve(operand, ty)?);
                    }
                    types.next().map_or(Ok(()), |_| Err(mismatch(p)))?;
                }
                (false, _) => {
                    for &(_, operand) in names {
                        self.op.operands.push(p.resolve(operand, infer(p, part, source)?)?);
                    }
                }
            }
            if self.signature.segmented && !part.is_result {
                self.op.segments.push((self.op.operands.len() - before) as i64);
            }
        }
        Ok(())
    }
}

/// Reads as many items as `arity` allows. A comma that no item follows is left for the next element.
#[inline(always)]
fn repeat<'a>(
    p: &mut Parser<'a>,
    arity: Arity,
    is_next: impl Fn(&Parser<'a>) -> bool,
    mut item: impl FnMut(&mut Parser<'a>) -> Result<()>,
) -> Result<()> {
    if arity != Arity::One && !is_next(p) {
        return Ok(());
    }
    loop {
        item(p)?;
        if arity != Arity::Variadic || !p.eat_comma_before(&is_next) {
            return Ok(());
        }
    }
}

/// Whether the first element of a group is next.
#[inline]
fn starts(p: &Parser<'_>, group: &[Step]) -> bool {
    let is_next = |step: &Step| match &step.element {
        Element::Literal(token) => (!token.is_empty()).then(|| p.at(token)),
        Element::Punctuation(byte) => Some(p.peek() == *byte),
        Element::Newline | Element::Attr(AttrElement { style: Style::Flag, .. }) => None,
        Element::Operands(_) => Some(p.at("%")),
        Element::Types(_) | Element::FunctionalType(..) => Some(p.at_type()),
        Element::Attr(attr) => Some(attr.is_next(p)),
        Element::Region(_) | Element::AttrDict { .. } => Some(p.at("{")),
        Element::IndexList(..) => Some(p.at("[")),
        Element::Successor(_) => Some(p.at("^")),
        Element::Optional { then, .. } => Some(starts(p, then)),
    };
    group.iter().find_map(is_next).unwrap_or(false)
}

impl AttrElement {
    fn is_next(&self, p: &Parser<'_>) -> bool {
        match self.style {
            Style::Flag => true,
            Style::Full(first) => first.map_or_else(|| p.at_attr(), |first| p.at(first)),
            Style::Symbol => p.at("@"),
            Style::OfType(Type::NONE) => p.at("\""),
            Style::OfType(_) => p.at_integer(),
            Style::IntArray(_) => p.at("["),
            Style::Keyword(_, cases, _) => p.at_enum(cases),
            Style::Stripped(mnemonic) => p.at("#") || p.cx().attr_def(mnemonic).is_some_and(|def| def.is_next(p)),
        }
    }

    #[inline]
    fn parse(&self, p: &mut Parser<'_>) -> Result<Attr> {
        match self.style {
            Style::Flag => Ok(Attr::UNIT),
            Style::Symbol => p.symbol_name(),
            Style::OfType(ty) => p.attr_of_type(ty),
            Style::IntArray(ty) if p.at("[") => {
                let item =
                    |p: &mut Parser<'_>| if ty == Type::I32 { p.integer::<i32>().map(i64::from) } else { p.integer() };
                p.list("[", "]", item).map(|values| p.cx().int_array_attr(ty, values))
            }
            Style::Full(_) | Style::IntArray(_) => p.attr(),
            Style::Keyword(ty, cases, ref known) => {
                let value = p.enum_value(cases)?;
                Ok(known.iter().find(|case| case.0 == value).map_or_else(|| p.cx().int_attr(ty, value), |case| case.1))
            }
            Style::Stripped(mnemonic) => p.stripped_attr(mnemonic),
        }
    }
}
