//! Writes an op by the steps of its format, unless reading that text would give another op.

use std::ops::Range;

use super::{AttrElement, Element, Format, Part, Step, Style};
use crate::ops::{Arity, Bindings, Group, Signature, Slot, TypeRule, share_out};
use crate::text::Printer;
use crate::text::syntax::Parts;
use crate::{Attr, DYNAMIC, Name, OpId, Traits, Type, View};

struct Writer<'a> {
    format: &'a Format,
    signature: &'a Signature,
    defaults: &'a [(Name, Attr)],
    view: View<'a>,
    op: OpId,
    parts: &'a Parts,
}

impl Format {
    #[inline]
    pub fn print(&self, p: &mut Printer<'_>, view: View<'_>, op: OpId, parts: &Parts) -> Option<()> {
        let (cx, def) = (view.cx(), view.body().def(op));
        let writer = Writer {
            format: self,
            signature: def.compiled(cx),
            defaults: &def.compiled_syntax(cx).defaults,
            view,
            op,
            parts,
        };
        writer.check_inferred()?;
        writer.steps(p, &self.steps)
    }
}

fn slot_range(slots: &[Slot], slot: usize, count: usize) -> Range<usize> {
    share_out(slots.iter().map(|slot| slot.arity), count).map_or(0..0, |ranges| ranges[slot].clone())
}

impl Writer<'_> {
    #[inline]
    fn range(&self, part: Part) -> Range<usize> {
        match part {
            Part::Operand(index) => self.parts.operands[usize::from(index)].clone(),
            Part::Result(index) => self.parts.results[usize::from(index)].clone(),
            Part::AllOperands => 0..self.view.operands(self.op).len(),
            Part::AllResults => 0..self.view.results(self.op).len(),
        }
    }

    #[inline]
    fn types(&self, part: Part) -> impl Iterator<Item = Type> {
        let (view, op, is_result) = (self.view, self.op, matches!(part, Part::Result(_) | Part::AllResults));
        self.range(part)
            .map(move |index| view.ty(if is_result { view.result(op, index) } else { view.operand(op, index) }))
    }

    /// Checks that the types which are left out are those that a reader infers.
    #[inline]
    fn check_inferred(&self) -> Option<()> {
        let mut bindings = Bindings::default();
        for &part in &self.format.typed {
            if let Some(Group { rule: TypeRule::Var(var), .. }) = part.group(self.signature) {
                for ty in self.types(part) {
                    (*bindings[*var].get_or_insert(ty) == ty).then_some(())?;
                }
            }
        }
        for &part in &self.format.inferred {
            let group = part.group(self.signature)?;
            let is_counted = group.arity == Arity::One || matches!(part, Part::Operand(_));
            let inferred = self.signature.resolve(self.view.cx(), &group.rule, &bindings, self.view.attrs(self.op));
            self.types(part).all(|ty| is_counted && Some(ty) == inferred).then_some(())?;
        }
        Some(())
    }

    fn steps(&self, p: &mut Printer<'_>, steps: &[Step]) -> Option<()> {
        let Self { view, op, .. } = *self;
        for step in steps {
            if step.space {
                p.text(" ");
            }
            match step.element {
                Element::Literal(ref text) => _ = p.text(text),
                Element::Newline => _ = p.newline(),
                Element::Operands(part) => _ = p.values(&view.operands(op)[self.range(part)]),
                Element::Types(part) => _ = p.types(self.types(part)),
                Element::FunctionalType(inputs, results) => {
                    _ = p.functional_type(self.types(inputs), self.types(results))
                }
                Element::Attr(ref attr) => self.attr(p, attr)?,
                Element::IndexList(part, name) => self.index_list(p, part, name)?,
                Element::Region(_) if view.has(op, Traits::ISOLATED) => p.inside(view, op, |p, inner| {
                    p.region(inner, inner.root(), true);
                    Some(())
                })?,
                Element::Region(slot) => {
                    let regions = view.regions(op);
                    let regions = &regions[slot_range(&self.signature.regions, slot, regions.len())];
                    p.separated(regions, |p, &region| _ = p.region(view, region, true));
                }
                Element::Successor(slot) => {
                    let edges = view.edges(op);
                    let edges = &edges[slot_range(&self.signature.successors, slot, edges.len())];
                    p.separated(edges, |p, &edge| _ = p.successor(&view, edge));
                }
                Element::AttrDict { with_keyword } => {
                    let keyword = if with_keyword { " attributes " } else { " " };
                    p.optional_dict(keyword, view.attrs(op), |entry| {
                        self.format.shown.contains(&entry.0) || self.defaults.contains(&entry)
                    });
                }
                Element::Optional { ref then, anchor, .. } if self.is_present(&then[anchor].element) => {
                    self.steps(p, then)?
                }
                Element::Optional { ref then, ref otherwise, .. } => {
                    let would_lose =
                        |step: &Step| !matches!(step.element, Element::Types(_)) && self.is_present(&step.element);
                    (!otherwise.is_empty() || !then.iter().any(would_lose)).then_some(())?;
                    self.steps(p, otherwise)?;
                }
            }
        }
        Some(())
    }

    fn index_list(&self, p: &mut Printer<'_>, part: Part, name: Name) -> Option<()> {
        let numbers = self.held(name)?.as_int_array(self.view.cx())?;
        let mut values = self.view.operands(self.op)[self.range(part)].iter();
        (numbers.clone().filter(|&number| number == DYNAMIC).count() == values.len()).then_some(())?;
        p.text("[").separated(numbers, |p, number| match (number == DYNAMIC).then(|| values.next()).flatten() {
            Some(&value) => _ = p.value(value),
            None => _ = p.integer(number),
        });
        p.text("]");
        Some(())
    }

    #[inline]
    fn held(&self, name: Name) -> Option<Attr> {
        self.view.attrs(self.op).entries(self.view.cx()).iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    #[inline]
    fn is_present(&self, element: &Element) -> bool {
        let Self { view, op, signature, .. } = *self;
        match *element {
            Element::Operands(part) | Element::Types(part) => !self.range(part).is_empty(),
            Element::Attr(AttrElement { name, .. }) | Element::IndexList(_, name) => {
                self.held(name).is_some_and(|held| !self.defaults.contains(&(name, held)))
            }
            Element::Region(_) if let Some(inner) = view.inner(op) => inner.entry(inner.root()).is_some(),
            Element::Region(slot) => {
                let mut range = slot_range(&signature.regions, slot, view.regions(op).len());
                range.any(|index| {
                    signature.regions[slot].arity != Arity::One || view.entry(view.regions(op)[index]).is_some()
                })
            }
            Element::Successor(slot) => !slot_range(&signature.successors, slot, view.edges(op).len()).is_empty(),
            Element::Optional { ref then, anchor, .. } => self.is_present(&then[anchor].element),
            _ => false,
        }
    }

    #[inline]
    fn attr(&self, p: &mut Printer<'_>, element: &AttrElement) -> Option<()> {
        let cx = self.view.cx();
        let default = || self.defaults.iter().find(|entry| entry.0 == element.name).map(|entry| entry.1);
        let Some(attr) = self.held(element.name).or_else(default) else { return Some(()) };
        match element.style {
            Style::Flag => p,
            Style::Full(_) => p.attr(attr),
            Style::Symbol => p.symbol_name(attr.as_str(cx)?),
            Style::OfType(ty) => {
                p.attr_without_type(Some(attr).filter(|attr| attr.ty(cx).unwrap_or(Type::NONE) == ty)?)
            }
            Style::IntArray(_) => {
                p.text("[").separated(attr.as_int_array(cx)?, |p, value| _ = p.integer(value)).text("]")
            }
            Style::Keyword(ty, cases, _) => {
                p.enum_value(cases, attr.as_int(cx).filter(|&value| attr.ty(cx) == Some(ty) && cases.spells(value))?)
            }
            Style::Stripped(_) => p.stripped_attr(attr),
        };
        Some(())
    }
}
