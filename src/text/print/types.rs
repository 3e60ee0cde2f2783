//! Writes types.

use std::fmt::Write;

use super::attrs::Elide;
use super::{Item, Printer, Reach};
use crate::text::PART_MARK;
use crate::text::parse::brackets_end;
use crate::{AttrKind, DYNAMIC, Name, Param, Signedness, Type, TypeKind};

/// How many declared types one type spells out before it refers to those that it has spelled.
const MAX_RESPELLED: usize = 64;

impl Printer<'_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::I1 => self.text("i1"),
            Type::I32 => self.text("i32"),
            Type::I64 => self.text("i64"),
            Type::F32 => self.text("f32"),
            Type::INDEX => self.text("index"),
            _ => self.item(Item::Type(ty), Elide::Never),
        }
    }

    /// Writes types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.separated(types, |p, ty| _ = p.ty(ty))
    }

    /// Writes ` -> type` or ` -> (types)`, or nothing for no types.
    pub fn arrow_types(&mut self, types: &[Type]) -> &mut Self {
        if types.is_empty() { self } else { self.text(" -> ").result_types(types.iter().copied()) }
    }

    /// Writes `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.functional_type(inputs.iter().copied(), results.iter().copied())
    }

    pub(in crate::text) fn functional_type(
        &mut self,
        inputs: impl Iterator<Item = Type>,
        results: impl Iterator<Item = Type>,
    ) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    fn result_types(&mut self, mut types: impl Iterator<Item = Type>) -> &mut Self {
        match (types.next(), types.next()) {
            (Some(only), None) if only.as_function(self.cx).is_none() => self.ty(only),
            (first, second) => self.text("(").types(first.into_iter().chain(second).chain(types)).text(")"),
        }
    }

    /// Whether the hook of a recursive type should write a reference to `ty`, because it is being written further out.
    /// Types that all refer to each other would be spelled exponentially often, so in a long type, one that has been
    /// spelled before counts too.
    pub fn is_open(&self, ty: Type) -> bool {
        self.open_types.split_last().is_some_and(|(_, outer)| outer.contains(&ty))
            || self.spelled.1 > MAX_RESPELLED && self.spelled.0.contains(&ty)
    }

    pub(super) fn spell_type(&mut self, ty: Type) {
        match ty.kind(self.cx) {
            TypeKind::Int(width, Signedness::Signless) => self.text("i").integer(*width),
            TypeKind::Int(width, Signedness::Signed) => self.text("si").integer(*width),
            TypeKind::Int(width, Signedness::Unsigned) => self.text("ui").integer(*width),
            TypeKind::Index => self.text("index"),
            TypeKind::Float(kind) => self.text(kind.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Function(inputs, results) => self.function_type(inputs, results),
            TypeKind::Tuple(types) => self.text("tuple<").types(types.iter().copied()).text(">"),
            TypeKind::Complex(element) => self.text("complex<").ty(*element).text(">"),
            TypeKind::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (&size, &is_scalable) in shape.iter().zip(scalable) {
                    if is_scalable {
                        self.text("[").integer(size).text("]x")
                    } else {
                        self.integer(size).text("x")
                    };
                }
                self.ty(*element).text(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape(shape.as_deref()).ty(*element);
                if let Some(encoding) = *encoding {
                    self.text(", ").attr(encoding);
                }
                self.text(">")
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                self.text("memref<").shape(shape.as_deref()).ty(*element);
                for &attr in layout.iter().chain(space) {
                    self.text(", ").elided_attr(attr, Elide::Default);
                }
                self.text(">")
            }
            TypeKind::Dialect(parametric) => {
                let def = self.cx.type_def(parametric.mnemonic());
                self.open_types.push(ty);
                self.defined('!', def.map(|def| def.name()), |p| {
                    def.map(|def| def.print(p, ty.into(), parametric.params()))
                });
                self.open_types.pop();
                if parametric.is_declared() && !self.open_types.contains(&ty) {
                    self.spelled.0.insert(ty);
                    self.spelled.1 += 1;
                }
                self
            }
            TypeKind::Opaque(dialect, text, parts) => self.opaque('!', *dialect, text, parts),
        };
    }

    fn shape(&mut self, shape: Option<&[i64]>) -> &mut Self {
        match shape {
            None => self.text("*x"),
            Some(shape) => shape.iter().fold(self, |p, &size| p.extent(size).text("x")),
        }
    }

    /// Writes a size, stride or offset: a number or `?`.
    pub(super) fn extent(&mut self, value: i64) -> &mut Self {
        if value == DYNAMIC { self.text("?") } else { self.integer(value) }
    }

    /// Writes a dialect's type or attribute, with `body` for what follows the mnemonic.
    pub(super) fn defined(
        &mut self,
        sigil: char,
        name: Option<&str>,
        body: impl FnOnce(&mut Self) -> Option<()>,
    ) -> &mut Self {
        let name = name.unwrap_or("unregistered.mnemonic");
        let dot = self.out.len() + 1 + name.find('.').unwrap_or_default();
        _ = write!(self, "{sigil}{name}");
        body(self);
        self.wrap_unless_simple(dot)
    }

    pub(super) fn opaque(&mut self, sigil: char, dialect: Name, text: &str, parts: &[Param]) -> &mut Self {
        _ = write!(self, "{sigil}{}.", self.cx.str(dialect));
        let dot = self.out.len() - 1;
        let mut parts = parts.iter();
        for piece in text.split(PART_MARK) {
            self.text(piece);
            let Some(part) = parts.next().and_then(|&part| Item::of(self.cx, part)) else { continue };
            // The first pass spells out nothing that opaque text shares, since that could take exponential time.
            if self.is_collecting()
                && !matches!(part, Item::Attr(attr) if matches!(attr.kind(self.cx), AttrKind::Distinct(..)))
            {
                self.findings.reach |= Reach::ALIAS | Reach::SHARED;
            } else {
                self.item(part, Elide::Never);
            }
        }
        self.wrap_unless_simple(dot)
    }

    /// Turns `dialect.text` into `dialect<text>`, unless the text is a name and at most one pair of angle brackets.
    fn wrap_unless_simple(&mut self, dot: usize) -> &mut Self {
        let text = &self.out[dot + 1..];
        let name =
            text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_').count();
        let has_one_body =
            || text[name..].starts_with('<') && brackets_end(text, name).is_ok_and(|end| end == text.len());
        if text.starts_with(|first: char| first.is_ascii_alphabetic()) && (name == text.len() || has_one_body()) {
            return self;
        }
        self.out.replace_range(dot..=dot, "<");
        self.text(">")
    }
}
