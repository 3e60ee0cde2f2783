//! A shortcut for an op that differs from an earlier one only in its values: the earlier text is copied around their names.
//! Invariant: it serves only ops whose text follows from their key, so none that a hook writes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Printer, Reach};
use crate::ir::OpKey;
use crate::{Body, OpId, Traits, Value, View};

/// Longer text is not worth keeping.
const MAX_TEXT: usize = 400;
/// The table starts again when it has this many entries.
const MAX_KNOWN: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Repeats<'a> {
    known: FxHashMap<OpKey, Template<'a>>,
    /// While an op is written for the first time, the values that it has named, each with its place in the text.
    pub named: Option<Vec<(usize, Value)>>,
}

struct Template<'a> {
    /// The dialect in whose regions the op has a short name, and whether the text is from one of those.
    short_name: Option<(&'a str, bool)>,
    /// The text up to each operand, and the index of that operand.
    parts: SmallVec<[(Box<str>, u8); 2]>,
    rest: Box<str>,
    reach: Reach,
}

impl<'a> Printer<'a> {
    /// Writes an op without the names of its results and without its location.
    #[inline]
    pub(super) fn repeated_or_bare_op(&mut self, view: View<'_>, op: OpId) {
        let is_leaf = view.regions(op).is_empty() && view.edges(op).is_empty() && !view.has(op, Traits::ISOLATED);
        let Some(key) = view.op_key(op).filter(|_| is_leaf) else { return self.bare_op(view, op) };
        let default_dialect = self.current.default_dialect;
        let fits =
            |known: &&Template| known.short_name.is_none_or(|(own, is_short)| (own == default_dialect) == is_short);
        let Some(template) = self.repeats.known.get(&key).filter(fits) else { return self.first_op(view, op, key) };
        let operands = view.operands(op);
        for (text, operand) in &template.parts {
            self.out.push_str(text);
            self.out.push_str(self.names.value(operands[usize::from(*operand)]));
        }
        self.out.push_str(&template.rest);
        self.findings.reach |= template.reach;
    }

    #[inline(never)]
    fn first_op(&mut self, view: View<'_>, op: OpId, key: OpKey) {
        let syntax = &view.def(op).declared().syntax;
        let has_hook = syntax.derived_attr.is_some() || syntax.format.is_none() && syntax.hooks.is_some();
        if has_hook || !self.cx.shortcuts() {
            return self.bare_op(view, op);
        }
        let start = self.out.len();
        self.repeats.named = Some(Vec::new());
        let reach = self.measure(|p| p.bare_op(view, op));
        let named = self.repeats.named.take();
        // Each use of these is noted apart.
        let noted = Reach::RESOURCE | if self.is_collecting() { Reach::ALIAS } else { Reach::empty() };
        if !reach.intersects(noted)
            && let Some(template) = named.and_then(|named| self.template(&view, op, start, &named))
        {
            if self.repeats.known.len() == MAX_KNOWN {
                self.repeats.known.clear();
            }
            self.repeats.known.insert(key, Template { reach, ..template });
        }
    }

    /// Cuts the names out of the text of `op`, which has been written from `start` on.
    fn template(&self, body: &Body, op: OpId, start: usize, named: &[(usize, Value)]) -> Option<Template<'a>> {
        let text = self.out.get(start..)?;
        // The indentation of a further line depends on the op's place.
        if text.len() > MAX_TEXT || text.contains('\n') {
            return None;
        }
        let (mut parts, mut copied) = (SmallVec::new(), start);
        for &(place, value) in named {
            let mut uses = body.operands(op).iter().zip(0..).filter(|&(&operand, _)| operand == value);
            let (Some((_, operand)), None) = (uses.next(), uses.next()) else { return None };
            parts.push((self.out[copied..place].into(), operand));
            copied = place + self.names.value(value).len();
        }
        let syntax = self.cx.op_def_at(body.def_index(op) as u32).compiled_syntax(self.cx);
        let short_name = syntax.short_name.as_ref().map(|(own, _)| (&**own, **own == *self.current.default_dialect));
        Some(Template { short_name, parts, rest: self.out[copied..].into(), reach: Reach::empty() })
    }
}
