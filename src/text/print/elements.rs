//! Writes the attributes that hold many elements.

use super::{Printer, push_hex_string, push_string};
use crate::num::{Float, Int};
use crate::text::element::{Element, shape_and_element};
use crate::{Attr, AttrKind, Type};

/// More elements than this are written as one hexadecimal string.
const MAX_SPELLED: usize = 100;

impl Printer<'_> {
    pub(super) fn dense_array(&mut self, ty: Type, bytes: &[u8]) {
        self.text("array<").ty(ty).text(if bytes.is_empty() { "" } else { ": " }).array_elements(ty, bytes).text(">");
    }

    fn array_elements(&mut self, ty: Type, bytes: &[u8]) -> &mut Self {
        let Some(element) = Element::of(self.cx, ty) else { return self };
        self.separated(bytes.chunks_exact(element.size().max(1)), |p, bytes| p.number(element, bytes))
    }

    pub(super) fn sparse(&mut self, indices: Attr, values: Attr) {
        let cx = self.cx;
        self.text("sparse<");
        if !matches!(indices.kind(cx), AttrKind::Dense(_, bytes) if bytes.is_empty()) {
            self.elements(indices.kind(cx), false).text(", ").elements(values.kind(cx), true);
        }
        self.text(">");
    }

    /// Writes what stands between the brackets of `dense<...>`.
    pub(super) fn elements(&mut self, kind: &AttrKind, allow_hex: bool) -> &mut Self {
        let (AttrKind::Dense(ty, _) | AttrKind::DenseStrings(ty, _)) = kind else { return self };
        let Some((shape, element)) = shape_and_element(self.cx, *ty) else { return self };
        match (kind, Element::of(self.cx, element)) {
            (AttrKind::DenseStrings(_, strings), _) => {
                self.nested_lists(&shape, strings.iter(), |p, string| push_string(&mut p.out, string));
            }
            (AttrKind::Dense(_, bytes), Some(element)) => match element.size() {
                0 => _ = self.text("0"),
                size if allow_hex && bytes.len() > MAX_SPELLED * size => {
                    push_hex_string(&mut self.out, &element.pack(bytes))
                }
                size => self.nested_lists(&shape, bytes.chunks_exact(size), |p, bytes| p.number(element, bytes)),
            },
            _ => {}
        }
        self
    }

    fn nested_lists<T>(
        &mut self,
        shape: &[i64],
        items: impl ExactSizeIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let shape = if items.len() == 1 { &[] } else { shape };
        // How many lists start at the element `index`, which is as many as end before it.
        let lists_at = |index: usize| {
            let spans = shape.iter().rev().scan(1_usize, |span, &size| {
                *span = span.saturating_mul(size as usize);
                Some(*span)
            });
            spans.take_while(|&span| index.is_multiple_of(span)).count()
        };
        self.separated(items.enumerate(), |p, (index, item)| {
            p.out.extend(std::iter::repeat_n('[', lists_at(index)));
            write(p, item);
            p.out.extend(std::iter::repeat_n(']', lists_at(index + 1)));
        });
    }

    fn number(&mut self, element: Element, bytes: &[u8]) {
        if element.is_complex {
            let (part, (real, imaginary)) = (Element { is_complex: false, ..element }, bytes.split_at(bytes.len() / 2));
            self.text("(").number(part, real);
            self.text(",").number(part, imaginary);
            self.text(")");
        } else if let Some(kind) = element.scalar.float_kind(self.cx) {
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
            Float::from_bits(kind, bits).write_literal(&mut self.out);
        } else if element.width == 1 {
            self.boolean(bytes != [0]);
        } else {
            self.int_value(&Int::from_le_bytes(element.width, bytes), element.scalar);
        }
    }
}
