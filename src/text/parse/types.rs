//! Reads the builtin types.

use std::sync::PoisonError;

use super::{Parser, brackets_end};
use crate::num::FloatKind;
use crate::{AffineExpr, Attr, AttrKind, Mnemonic, Result, Signedness, Type, TypeKind};

/// The widest integer type that MLIR has.
const MAX_INT_WIDTH: u32 = (1 << 24) - 1;

impl Parser<'_> {
    /// Reads a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let keyword = self.peek_keyword();
        let common = match keyword {
            "i1" => Type::I1,
            "i8" => Type::I8,
            "i16" => Type::I16,
            "i32" => Type::I32,
            "i64" => Type::I64,
            "index" => Type::INDEX,
            "f16" => Type::F16,
            "f32" => Type::F32,
            "f64" => Type::F64,
            _ => return self.cached_type(keyword),
        };
        self.reset(self.pos + keyword.len());
        Ok(common)
    }

    /// Looks an outermost type up by its text, so that each spelling is read and interned once.
    fn cached_type(&mut self, keyword: &str) -> Result<Type> {
        let start = self.pos;
        let name_end = if self.at("!") { self.suffix_end(start) } else { start + keyword.len() };
        let end = match self.byte(self.skip_trivia(name_end)) {
            _ if self.inside_type || name_end == start => None,
            b'<' => brackets_end(self.text, self.skip_trivia(name_end)).ok(),
            _ => Some(name_end),
        };
        if let Some(end) = end
            && let Some(&(ty, expansion)) = self.caches.types.get(&self.text[start..end])
        {
            self.reset(end);
            self.expansion = self.expansion.saturating_add(expansion);
            return Ok(ty);
        }
        let (inside_type, expansion) = (self.inside_type, self.expansion);
        self.inside_type |= name_end > start;
        let ty = self.nested(Self::uncommon_type);
        self.inside_type = inside_type;
        if let (Ok(ty), Some(end)) = (&ty, end)
            && self.pos == self.skip_trivia(end)
            && !self.definitions.is_open
        {
            self.caches.types.insert(&self.text[start..end], (*ty, self.expansion - expansion));
        }
        ty
    }

    fn uncommon_type(&mut self) -> Result<Type> {
        let start = self.pos;
        let kind = match self.try_keyword() {
            Some("none") => return Ok(Type::NONE),
            Some("vector") => self.vector_type(start)?,
            Some("tensor") => self.tensor_type()?,
            Some("memref") => self.memref_type(start)?,
            Some("tuple") => TypeKind::Tuple(self.list("<", ">", Self::ty)?.into()),
            Some("complex") => self.complex_type()?,
            Some(keyword) => self.scalar_type(start, keyword)?,
            None if self.at("!") => return self.extended_type(),
            None if self.at("(") => {
                let (inputs, results) = self.function_type()?;
                TypeKind::Function(inputs.into(), results.into())
            }
            None => return Err(self.expected("a type")),
        };
        Ok(self.cx.ty(kind))
    }

    fn scalar_type(&self, start: usize, keyword: &str) -> Result<TypeKind> {
        if let Some(kind) = FloatKind::from_name(keyword) {
            return Ok(TypeKind::Float(kind));
        }
        let (digits, signedness) = split_int_type(keyword)
            .ok_or_else(|| self.error_at(start, format_args!("expected a type, not '{keyword}'")))?;
        match digits.parse() {
            Ok(width @ ..=MAX_INT_WIDTH) => Ok(TypeKind::Int(width, signedness)),
            _ => Err(self.past_limit(start, format_args!("integer bitwidth is limited to {MAX_INT_WIDTH} bits"))),
        }
    }

    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        match self.peek_keyword() {
            "" => self.at("!") || self.at("("),
            "index" | "none" | "vector" | "tensor" | "memref" | "tuple" | "complex" => true,
            keyword => split_int_type(keyword).is_some() || FloatKind::from_name(keyword).is_some(),
        }
    }

    /// Reads `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        self.separated(|p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads `-> type` or `-> (types)`, if an arrow is next.
    pub fn arrow_types(&mut self) -> Result<Vec<Type>> {
        if self.eat("->") { self.result_types() } else { Ok(Vec::new()) }
    }

    fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.at("(") { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// Reads `(inputs) -> results`.
    pub fn function_type(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        if !self.at("(") {
            let start = self.pos;
            let types = self.ty()?.as_function(self.cx).map(|(inputs, results)| (inputs.into(), results.into()));
            return types.ok_or_else(|| self.error_at(start, "expected function type"));
        }
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// Reads the element type of a `container`, which `allows` must accept unless it belongs to a dialect.
    fn element_type(&mut self, container: &str, allows: fn(&TypeKind) -> bool) -> Result<Type> {
        let (start, element) = (self.pos, self.ty()?);
        match element.kind(self.cx) {
            TypeKind::Int(..) | TypeKind::Float(_) | TypeKind::Index => Ok(element),
            TypeKind::Dialect(_) | TypeKind::Opaque(..) => Ok(element),
            kind if allows(kind) => Ok(element),
            _ => Err(self.error_at(start, format_args!("invalid {container} element type"))),
        }
    }

    fn complex_type(&mut self) -> Result<TypeKind> {
        self.expect("<")?;
        let (start, element) = (self.pos, self.ty()?);
        if element.bit_width(self.cx).is_none() {
            return Err(self.error_at(start, "invalid element type for complex"));
        }
        self.expect(">").map(|()| TypeKind::Complex(element))
    }

    fn vector_type(&mut self, start: usize) -> Result<TypeKind> {
        self.expect("<")?;
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while self.peek().is_ascii_digit() || self.at("[") {
            let is_scalable = self.eat("[");
            shape.push(self.dimension_size()?);
            scalable.push(is_scalable);
            if is_scalable {
                self.expect("]")?;
            }
            self.times()?;
        }
        if shape.contains(&0) {
            return Err(self.error_at(start, "vector types must have positive constant sizes"));
        }
        let element = self.element_type("vector", |_| false)?;
        self.expect(">").map(|()| TypeKind::Vector { shape: shape.into(), scalable: scalable.into(), element })
    }

    /// Reads `<*x` or `<2x?x`.
    fn shape(&mut self) -> Result<Option<Box<[i64]>>> {
        self.expect("<")?;
        if self.eat("*") {
            return self.times().map(|()| None);
        }
        let mut shape = Vec::new();
        while let Some(size) = self.dimension()? {
            shape.push(size);
        }
        Ok(Some(shape.into()))
    }

    fn tensor_type(&mut self) -> Result<TypeKind> {
        let shape = self.shape()?;
        let element =
            self.element_type("tensor", |kind| matches!(kind, TypeKind::Complex(_) | TypeKind::Vector { .. }))?;
        if shape.is_none() && self.at(",") {
            return Err(self.error("cannot apply encoding to unranked tensor"));
        }
        let encoding = if self.eat(",") { Some(self.attr()?) } else { None };
        self.expect(">").map(|()| TypeKind::Tensor { shape, element, encoding })
    }

    fn memref_type(&mut self, start: usize) -> Result<TypeKind> {
        let shape = self.shape()?;
        let element = self.element_type("memref", |kind| {
            matches!(kind, TypeKind::Complex(_) | TypeKind::Vector { .. } | TypeKind::MemRef { .. })
        })?;
        let mut attrs = Vec::new();
        while self.eat(",") {
            attrs.push(self.attr()?);
        }
        self.expect(">")?;
        let (layout, space) =
            self.layout_and_space(shape.as_deref(), &attrs).map_err(|why| self.error_at(start, why))?;
        Ok(TypeKind::MemRef { shape, element, layout, space })
    }

    /// Tells a memref's attributes apart, and drops those that are the default.
    fn layout_and_space(
        &self,
        shape: Option<&[i64]>,
        attrs: &[Attr],
    ) -> Result<(Option<Attr>, Option<Attr>), &'static str> {
        let cx = self.cx;
        let is_builtin_layout = |attr: Attr| matches!(attr.kind(cx), AttrKind::AffineMap(_) | AttrKind::Strided(..));
        let is_dialects = |attr: Attr| matches!(attr.kind(cx), AttrKind::Dialect(_) | AttrKind::Opaque(..));
        let (layout, space) = match *attrs {
            [] => (None, None),
            [layout] if is_builtin_layout(layout) => (Some(layout), None),
            [space] => (None, Some(space)),
            [_, last] if is_builtin_layout(last) => return Err("expected memory space to be last in memref type"),
            [layout, space] if is_builtin_layout(layout) || is_dialects(layout) => (Some(layout), Some(space)),
            _ => return Err("multiple memory spaces specified in memref type"),
        };
        let layout = match (layout.map(|layout| layout.kind(cx)), shape) {
            (Some(_), None) => return Err("cannot have affine map for unranked memref type"),
            (Some(AttrKind::AffineMap(map)), Some(shape)) if map.dims as usize != shape.len() => {
                return Err("memref layout mismatch between rank and affine map");
            }
            (Some(AttrKind::Strided(strides, _)), Some(shape)) if strides.len() != shape.len() => {
                return Err("expected the number of strides to match the rank");
            }
            (Some(AttrKind::AffineMap(map)), _)
                if map.results.iter().cloned().eq((0..map.dims).map(AffineExpr::Dim)) =>
            {
                None
            }
            _ => layout,
        };
        match space.map(|space| space.kind(cx)) {
            Some(AttrKind::Int(value, _)) if value.is_zero() => Ok((layout, None)),
            None | Some(AttrKind::Int(..) | AttrKind::String(_) | AttrKind::Dict(_)) => Ok((layout, space)),
            Some(AttrKind::Dialect(_) | AttrKind::Opaque(..)) => Ok((layout, space)),
            Some(_) => Err("unsupported memory space Attribute"),
        }
    }

    /// The [declared](crate::Context::declare_type) type that `identifier` stands for in this file. Another thread may
    /// read the same definition, so a hook that finds the type defined should compare the parameters.
    pub fn named_type(&mut self, mnemonic: Mnemonic, identifier: &str) -> Type {
        let mut named = self.definitions.named.lock().unwrap_or_else(PoisonError::into_inner);
        *named.entry((mnemonic, self.cx.name(identifier))).or_insert_with(|| self.cx.declare_type(mnemonic))
    }

    /// Notes a reference to `ty`, and tells whether the parser is [within](Self::within) its definition.
    pub fn refer_to(&mut self, ty: Type) -> bool {
        let position = self.open_types.iter().position(|open| open.0 == ty);
        position.map(|first| self.open_types[first..].iter_mut().for_each(|open| open.1 = true)).is_some()
    }

    /// Runs `read` on the definition of `ty`. Also tells whether that [referred](Self::refer_to) to `ty` or to a type
    /// around it, which makes `ty` recursive.
    pub fn within<T>(&mut self, ty: Type, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, bool)> {
        self.open_types.push((ty, false));
        let result = read(self);
        let is_recursive = self.open_types.pop().is_some_and(|open| open.1);
        Ok((result?, is_recursive))
    }
}

/// The digits and signedness of `i32`, `si32` or `ui32`.
fn split_int_type(keyword: &str) -> Option<(&str, Signedness)> {
    [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)]
        .into_iter()
        .find_map(|(prefix, signedness)| Some((keyword.strip_prefix(prefix)?, signedness)))
        .filter(|(digits, _)| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
