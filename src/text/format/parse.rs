//! Reads an op by the steps of its format.

use smallvec::SmallVec;

use super::{AttrElement, Element, Format, Part, Step, Style, TypeSource};
use crate::ops::{Arity, Bindings, Group, Inference, OPERAND_SEGMENTS, Signature, share_out};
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
    /// Whether a function type stood in place of `short-types`, so that no type is left to infer.
    has_all_types: bool,
}

impl Format {
    /// Fills `op` with all but its attributes, which go to `attrs`.
    #[inline]
    pub(crate) fn parse(&self, p: &mut Parser<'_>, op: &mut NewOp, attrs: &mut Entries) -> Result<()> {
        let start = p.pos();
        let signature = p.op_def().compiled(p.cx());
        let mut reader =
            Reader { signature, op, attrs, operands: SmallVec::new(), types: SmallVec::new(), has_all_types: false };
        reader.steps(p, &self.steps)?;
        if self.spreads || reader.has_all_types {
            reader.assign_to_groups(p, start)?;
        }
        reader.resolve(p, self, start)
    }
}

/// Gives each of the `items` that stand for `all` to its group. False if they do not fit the groups.
fn spread<T>(items: &mut [(u16, T)], all: u16, groups: &[Group], first_id: usize) -> bool {
    let count = items.iter().filter(|item| item.0 == all).count();
    if count == 0 {
        return true;
    }
    let Some(ranges) = share_out(groups.iter().map(|group| group.arity), count) else { return false };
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
                Element::FunctionalType(inputs, results) => self.function_type(p, inputs, results)?,
                Element::ShortTypes(_) if p.at("(") => {
                    self.has_all_types = true;
                    self.types.clear();
                    self.function_type(p, Part::all(false), Part::all(true))?;
                }
                Element::ShortTypes(ref steps) => self.steps(p, steps)?,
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

    fn function_type(&mut self, p: &mut Parser<'a>, inputs: Part, results: Part) -> Result<()> {
        let (input_types, result_types) = p.function_type()?;
        self.types.extend(input_types.into_iter().map(|ty| (inputs.id, ty)));
        self.types.extend(result_types.into_iter().map(|ty| (results.id, ty)));
        Ok(())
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

    /// Finds the group of each operand and type that was read as one of `operands` or `results`.
    fn assign_to_groups(&mut self, p: &Parser<'a>, start: usize) -> Result<()> {
        let Signature { operands, results, .. } = self.signature;
        if !spread(&mut self.operands, Part::ALL_OPERANDS, operands, 0) {
            return Err(p.error_at(start, "the number of operands does not fit the op"));
        }
        if !spread(&mut self.types, Part::ALL_RESULTS, results, operands.len()) {
            return Err(p.error_at(start, "the number of result types does not fit the op"));
        }
        let is_unassigned = |item: &(u16, Type)| item.0 == Part::ALL_OPERANDS;
        let count = self.types.iter().filter(|item| is_unassigned(item)).count();
        if count != 0 && count != self.operands.len() {
            return Err(p.count_mismatch(start, self.operands.len(), count));
        }
        // The types are in the order of the signature, whichever order the format gives the operands.
        self.operands.sort_by_key(|item| item.0);
        for (ty, operand) in self.types.iter_mut().filter(|item| is_unassigned(item)).zip(&self.operands) {
            ty.0 = operand.0;
        }
        Ok(())
    }

    /// Gives each operand its type and its value, and the op its results.
    #[inline]
    fn resolve(&mut self, p: &mut Parser<'a>, format: &Format, start: usize) -> Result<()> {
        let cx = p.cx();
        let signature = self.signature;
        let types = &*self.types;
        let written = |part: Part| types.iter().filter(move |item| item.0 == part.id).map(|item| item.1);
        let mut bindings = Bindings::default();
        for &(part, var) in &format.binders {
            bindings[var] = bindings[var].or_else(|| written(part).next());
        }
        signature.complete(cx, &mut bindings, self.attrs);

        let mut operand_types = SmallVec::<[Type; 4]>::new();
        for (&(part, source), group) in format.groups.iter().zip(signature.groups()) {
            let source = if self.has_all_types { TypeSource::Written } else { source };
            let infer = |p: &Parser<'_>| {
                let ty = signature.infer(cx, &group.rule, &bindings, self.attrs);
                ty.ok_or_else(|| {
                    p.error_at(start, format_args!("cannot infer the type of '{}' from what is written", group.name))
                })
            };
            if part.is_result {
                match source {
                    TypeSource::Written => self.op.results.extend(written(part)),
                    TypeSource::Signature if part.arity == Arity::One => self.op.results.push(infer(p)?),
                    TypeSource::Signature => {}
                    TypeSource::Hook => return self.infer_results(p, &operand_types, start),
                }
                continue;
            }
            let names = self.operands.iter().filter(|item| item.0 == part.id);
            let mismatch = |p: &Parser<'_>| p.count_mismatch(start, names.clone().count(), written(part).count());
            let mut given = written(part);
            for &(_, name) in names.clone() {
                let ty =
                    if source == TypeSource::Written { given.next().ok_or_else(|| mismatch(p))? } else { infer(p)? };
                operand_types.push(ty);
                self.op.operands.push(p.resolve(name, ty)?);
            }
            if given.next().is_some() {
                return Err(mismatch(p));
            }
            if signature.segmented {
                self.op.segments.push(names.count() as i64);
            }
        }
        Ok(())
    }

    /// Gives the op the results that its inference hook finds.
    fn infer_results(&mut self, p: &Parser<'a>, operands: &[Type], start: usize) -> Result<()> {
        let inference = p.op_def().interface::<Inference>().expect("the format was compiled for an op with the hook");
        let cx = p.cx();
        let segments = || (cx.name(OPERAND_SEGMENTS), cx.int_array_attr(Type::I32, self.op.segments.iter().copied()));
        let attrs = cx.dict_attr(self.attrs.iter().copied().chain(self.signature.segmented.then(segments)));
        let types = (inference.hook)(p.cx(), operands, attrs).map_err(|why| p.error_at(start, why))?;
        self.op.results.extend(types);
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
        Element::Types(_) | Element::FunctionalType(..) | Element::ShortTypes(_) => Some(p.at_type()),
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
            Style::Directive(ref directive) => directive.is_next(p),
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
            Style::Directive(ref directive) => directive.parse(p, p.cx().str(self.name)),
            Style::Stripped(mnemonic) => p.stripped_attr(mnemonic),
        }
    }
}
