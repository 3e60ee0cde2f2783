//! Writes attributes, but for elements, affine structures and locations.

use std::fmt::Write;
use std::sync::PoisonError;

use super::{Item, Printer, Reach, push_string};
use crate::num::{Int, Sign};
use crate::{Attr, AttrKind, Loc, Name, Signedness, Type, TypeKind};

/// When an attribute is written without its `: type`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Elide {
    Never,
    /// If a reader would assume that type: `i64` and `f64`.
    Default,
    Always,
}

impl Printer<'_> {
    /// Writes an attribute.
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.elided_attr(attr, Elide::Never)
    }

    /// Writes an attribute without its `: type`.
    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        self.elided_attr(attr, Elide::Always)
    }

    /// Writes only what follows the mnemonic of a dialect's attribute. Any other attribute is written in full.
    pub(crate) fn stripped_attr(&mut self, attr: Attr) -> &mut Self {
        let start = self.out.len();
        if let AttrKind::Dialect(parametric) = attr.kind(self.cx)
            && let Some(def) = self.cx.attr_def(parametric.mnemonic())
            && Item::Attr(attr).alias_stem(self.cx).is_none()
        {
            def.print(self, attr.into(), parametric.params());
        }
        if self.out.len() == start { self.attr(attr) } else { self }
    }

    pub(super) fn elided_attr(&mut self, attr: Attr, elide: Elide) -> &mut Self {
        self.item(Item::Attr(attr), elide)
    }

    /// Writes `{key = value, flag}`.
    pub(super) fn dict(&mut self, entries: impl IntoIterator<Item = (Name, Attr)>) -> &mut Self {
        self.text("{").separated(entries, |p, (key, value)| {
            p.keyword_or_string(p.cx.str(key));
            if value != Attr::UNIT {
                p.text(" = ").attr(value);
            }
        });
        self.text("}")
    }

    pub(super) fn spell_attr(&mut self, attr: Attr, elide: Elide) {
        let cx = self.cx;
        let mut ty = attr.ty(cx);
        match attr.kind(cx) {
            AttrKind::Array(items) => {
                self.text("[").separated(items, |p, &item| _ = p.elided_attr(item, Elide::Default)).text("]")
            }
            AttrKind::Dict(entries) => self.dict(entries.iter().copied()),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Distinct(id, inner) => self.distinct(*id, *inner),
            AttrKind::Location(kind) => self.text("loc(").spell_location(Loc::new(cx, kind.clone())).text(")"),
            AttrKind::Dialect(parametric) => {
                let def = cx.attr_def(parametric.mnemonic());
                self.defined('#', def.map(|def| def.name()), |p| {
                    def.map(|def| def.print(p, attr.into(), parametric.params()))
                })
            }
            AttrKind::Opaque(dialect, text, parts, _) => self.opaque('#', *dialect, text, parts),
            leaf => {
                let is_type_implied = self.leaf_attr(leaf, elide);
                ty.take_if(|_| is_type_implied);
                &mut *self
            }
        };
        if let Some(ty) = ty.filter(|_| elide != Elide::Always) {
            self.text(" : ").ty(ty);
        }
    }

    /// Writes an attribute that holds no other, and tells whether its type goes without saying.
    fn leaf_attr(&mut self, kind: &AttrKind, elide: Elide) -> bool {
        let cx = self.cx;
        match kind {
            AttrKind::Int(value, Type::I1) => _ = self.boolean(!value.is_zero()),
            AttrKind::Int(value, ty) => self.int_value(value, *ty),
            AttrKind::Float(value, ty) => {
                return value.write_literal(&mut self.out) && *ty == Type::F64 && elide == Elide::Default;
            }
            AttrKind::String(text) => _ = self.string(cx.str(*text)),
            AttrKind::Bytes(bytes) => push_string(&mut self.out, bytes),
            AttrKind::TypedString(string, _) => _ = self.attr(*string),
            AttrKind::Symbol(root, nested) => {
                self.symbol_name(cx.str(*root));
                nested.iter().for_each(|&name| _ = self.text("::").symbol_name(cx.str(name)));
            }
            AttrKind::DenseArray(ty, bytes) => self.dense_array(*ty, bytes),
            AttrKind::Dense(..) | AttrKind::DenseStrings(..) => _ = self.text("dense<").elements(kind, true).text(">"),
            AttrKind::Sparse(_, indices, values) => self.sparse(*indices, *values),
            AttrKind::DenseResource(_, key) => {
                self.findings.reach |= Reach::RESOURCE;
                self.findings.resources.push(*key);
                self.text("dense_resource<").keyword_or_string(cx.str(*key)).text(">");
            }
            AttrKind::AffineMap(map) => _ = self.text("affine_map<").affine_map(map).text(">"),
            AttrKind::IntegerSet(map, equalities) => self.affine_set(map, equalities),
            AttrKind::Strided(strides, offset) => {
                self.text("strided<[").separated(strides, |p, &stride| _ = p.extent(stride)).text("]");
                if *offset != 0 { self.text(", offset: ").extent(*offset) } else { self }.text(">");
            }
            _ => _ = self.text("unit"),
        }
        matches!((kind, elide), (AttrKind::Int(_, Type::I1), _) | (AttrKind::Int(_, Type::I64), Elide::Default))
    }

    pub(super) fn boolean(&mut self, value: bool) -> &mut Self {
        self.text(if value { "true" } else { "false" })
    }

    pub(super) fn int_value(&mut self, value: &Int, ty: Type) {
        let is_unsigned = matches!(ty.kind(self.cx), TypeKind::Int(_, Signedness::Unsigned));
        match value.to_i64() {
            Some(small) if small >= 0 || !is_unsigned => _ = self.integer(small),
            _ => _ = write!(self, "{}", value.decimal(if is_unsigned { Sign::Unsigned } else { Sign::Signed })),
        }
    }

    /// Distinct attributes are numbered as they are first written.
    fn distinct(&mut self, id: u32, inner: Attr) -> &mut Self {
        self.findings.reach |= Reach::DISTINCT;
        let mut numbers = self.file.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        let next = numbers.len() as u32;
        let number = *numbers.entry(id).or_insert(next);
        drop(numbers);
        self.text("distinct[").integer(number).text("]<");
        if inner == Attr::UNIT { self } else { self.attr(inner) }.text(">")
    }
}
