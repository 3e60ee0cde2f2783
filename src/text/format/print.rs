//! Writes an op by the steps of its format, unless reading that text would give another op.

use std::ops::Range;

use smallvec::SmallVec;

use super::{AttrElement, Element, Format, Part, Place, Step, Style, TypeSource};
use crate::ops::{Arity, Bindings, Inference, Signature, Slot, share_out};
use crate::text::Printer;
use crate::{Attr, DYNAMIC, Name, OpId, Traits, Type, Value, View};

struct Writer<'a> {
    format: &'a Format,
    signature: &'a Signature,
    defaults: &'a [(Name, Attr)],
    view: View<'a>,
    op: OpId,
    operands: &'a [Value],
    attrs: &'a [(Name, Attr)],
}

impl Format {
    /// `op` [fits](crate::text::syntax::fits) the signature.
    #[inline]
    pub(crate) fn print(
        &self,
        p: &mut Printer<'_>,
        view: View<'_>,
        op: OpId,
        signature: &Signature,
        defaults: &[(Name, Attr)],
    ) -> Option<()> {
        let operands = view.body().operands(op);
        let attrs = view.attrs(op).entries(view.cx());
        let writer = Writer { format: self, signature, defaults, view, op, operands, attrs };
        if self.omitted.iter().any(|&part| !writer.range(part).is_empty()) {
            return None;
        }
        if !self.has_short_types && !writer.reader_infers_types() {
            return None;
        }
        writer.steps(p, &self.steps)
    }
}

fn slot_range(slots: &[Slot], slot: usize, count: usize) -> Range<usize> {
    share_out(slots.iter().map(|slot| slot.arity), count).map_or(0..0, |ranges| ranges[slot].clone())
}

impl Writer<'_> {
    #[inline(always)]
    fn range(&self, part: Part) -> Range<usize> {
        match part.place {
            Place::At(index) => index.into()..usize::from(index) + 1,
            Place::From(index) if part.is_result => index.into()..self.view.results(self.op).len(),
            Place::From(index) => index.into()..self.operands.len(),
            Place::Shared(group) => self.shared_range(part.is_result, group.into()),
        }
    }

    fn shared_range(&self, is_result: bool, group: usize) -> Range<usize> {
        let ranges = match is_result {
            true => self.signature.result_ranges(self.view.results(self.op).len()),
            false => self.signature.operand_ranges(self.view.cx(), self.view.attrs(self.op), self.operands.len()),
        };
        ranges.map_or(0..0, |ranges| ranges[group].clone())
    }

    #[inline(always)]
    fn ty(&self, part: Part, index: usize) -> Type {
        self.view.ty(if part.is_result { self.view.result(self.op, index) } else { self.operands[index] })
    }

    #[inline(always)]
    fn types(&self, part: Part) -> impl Iterator<Item = Type> {
        self.range(part).map(move |index| self.ty(part, index))
    }

    /// Whether the types that the format leaves out are those that a reader infers.
    #[inline]
    fn reader_infers_types(&self) -> bool {
        let cx = self.view.cx();
        let signature = self.signature;
        let mut bindings = Bindings::default();
        for &(part, var) in &self.format.binders {
            bindings[var] = bindings[var].or_else(|| self.types(part).next());
        }
        signature.complete(cx, &mut bindings, self.attrs);
        for (&(part, source), group) in self.format.groups.iter().zip(signature.groups()) {
            let inferred = match source {
                TypeSource::Written => continue,
                TypeSource::Hook => return self.hook_infers_results(),
                TypeSource::Signature if part.is_result && part.arity != Arity::One => None,
                TypeSource::Signature => signature.infer(cx, &group.rule, &bindings, self.attrs),
            };
            if self.types(part).any(|ty| Some(ty) != inferred) {
                return false;
            }
        }
        true
    }

    fn hook_infers_results(&self) -> bool {
        let Self { view, op, .. } = *self;
        let Some(inference) = view.def(op).interface::<Inference>() else { return false };
        let operands: SmallVec<[Type; 4]> = self.types(Part::all(false)).collect();
        let inferred = (inference.hook)(view.cx(), &operands, view.attrs(op));
        inferred.is_ok_and(|types| self.types(Part::all(true)).eq(types))
    }

    /// Whether the steps inside `short-types` tell a reader all the op's types.
    fn can_shorten(&self, steps: &[Step]) -> bool {
        // A first type that starts with `(` would be taken for the type of the whole op.
        let first = match steps.first().map(|step| &step.element) {
            Some(&Element::Types(part)) => self.types(part).next(),
            _ => None,
        };
        first.is_none_or(|ty| ty.as_function(self.view.cx()).is_none()) && self.reader_infers_types()
    }

    fn steps(&self, p: &mut Printer<'_>, steps: &[Step]) -> Option<()> {
        let Self { view, op, .. } = *self;
        for step in steps {
            if step.space {
                p.byte(b' ');
            }
            match step.element {
                Element::Literal(ref text) => _ = p.text(text),
                Element::Punctuation(byte) => p.byte(byte),
                Element::Newline => _ = p.newline(),
                Element::Operands(part) => _ = p.values(&self.operands[self.range(part)]),
                Element::Types(part) => _ = p.types(self.types(part)),
                Element::FunctionalType(inputs, results) => {
                    _ = p.functional_type(self.types(inputs), self.types(results))
                }
                Element::ShortTypes(ref steps) if self.can_shorten(steps) => self.steps(p, steps)?,
                Element::ShortTypes(_) => {
                    _ = p.text(" ").functional_type(self.types(Part::all(false)), self.types(Part::all(true)))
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
                Element::AttrDict { .. } if self.attrs.is_empty() => {}
                Element::AttrDict { with_keyword } => {
                    let keyword = if with_keyword { " attributes " } else { " " };
                    p.optional_dict(keyword, view.attrs(op), |entry| {
                        self.format.shown.contains(&entry.0) || self.defaults.contains(&entry)
                    });
                }
                Element::Optional { ref then, anchor, .. } if self.is_present(&then[anchor].element) => {
                    self.steps(p, then)?
                }
                Element::Optional { ref then, ref otherwise, is_lossy, .. } => {
                    let is_lost =
                        |step: &Step| !matches!(step.element, Element::Types(_)) && self.is_present(&step.element);
                    if is_lossy && otherwise.is_empty() && then.iter().any(is_lost) {
                        return None;
                    }
                    self.steps(p, otherwise)?;
                }
            }
        }
        Some(())
    }

    fn index_list(&self, p: &mut Printer<'_>, part: Part, name: Name) -> Option<()> {
        let numbers = self.held(name)?.as_int_array(self.view.cx())?;
        let mut values = self.operands[self.range(part)].iter();
        if numbers.clone().filter(|&number| number == DYNAMIC).count() != values.len() {
            return None;
        }
        p.text("[").separated(numbers, |p, number| match (number == DYNAMIC).then(|| values.next()).flatten() {
            Some(&value) => _ = p.value(value),
            None => _ = p.integer(number),
        });
        p.text("]");
        Some(())
    }

    #[inline]
    fn held(&self, name: Name) -> Option<Attr> {
        self.attrs.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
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
            Style::Directive(ref directive) => {
                return directive.print(p, self.view.def(self.op), cx.str(element.name), attr);
            }
        };
        Some(())
    }
}
