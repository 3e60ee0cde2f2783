//! Reads the attributes that hold many elements: `dense`, `sparse`, `dense_resource` and `array`.
//! The type comes after the literal and says how to read it, so a literal is skipped first and read second.

use super::Parser;
use super::tokens::string_end;
use crate::text::element::{Element, count_elements, shape_and_element};
use crate::{Attr, AttrKind, DYNAMIC, Result, Type, TypeKind};

/// The most bytes that the elements of one literal may take.
const MAX_BYTES: usize = 1 << 30;

/// The elements of a literal, before they are checked against a shape.
#[derive(Default)]
struct Literal {
    start: usize,
    /// The shape that the brackets give; empty for a lone element.
    shape: Vec<i64>,
    bytes: Vec<u8>,
    strings: Vec<Box<[u8]>>,
    is_hex: bool,
}

impl Parser<'_> {
    pub(super) fn dense_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.typed_literal(ty, |p, ty, shape, element| {
            let literal = p.literal(element)?;
            p.build_dense(literal, ty, shape, element)
        })
    }

    pub(super) fn sparse_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.typed_literal(ty, |p, ty, shape, element| {
            let (cx, start) = (p.cx, p.pos);
            let mut indices = p.literal(Type::I64)?;
            if !p.at(">") {
                p.expect(",")?;
            }
            let values = p.literal(element)?;
            let rank = shape.len() as i64;
            if indices.shape == [0] && values.shape == [0] {
                indices.shape.push(rank);
            }
            let index_shape = if indices.shape.is_empty() { vec![1, rank] } else { indices.shape.clone() };
            if !(index_shape[1..] == [rank] || (index_shape.len() == 1 && rank == 1)) || indices.is_hex {
                return Err(p.error_at(start, "expected one index for each dimension of each sparse element"));
            }
            let coordinates = indices.bytes.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes));
            if coordinates.zip(shape.iter().cycle()).any(|(index, &size)| !(0..size).contains(&index)) {
                return Err(p.error_at(start, "a sparse index is not contained within the value shape"));
            }
            let build = |literal, shape: &[i64], element| {
                let tensor = cx.ty(TypeKind::Tensor { shape: Some(shape.into()), element, encoding: None });
                p.build_dense(literal, tensor, shape, element)
            };
            let (indices, values) =
                (build(indices, &index_shape, Type::I64)?, build(values, &index_shape[..1], element)?);
            Ok(cx.attr(AttrKind::Sparse(ty, indices, values)))
        })
    }

    pub(super) fn resource_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.expect("<")?;
        let key = self.keyword_or_string()?;
        self.expect(">")?;
        let ty = self.shaped_type(ty)?;
        Ok(self.cx.attr(AttrKind::DenseResource(ty, self.intern(key))))
    }

    pub(super) fn dense_array_attr(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let (start, ty) = (self.pos, self.ty()?);
        if !ty.bit_width(self.cx).is_some_and(|width| width == 1 || width % 8 == 0) {
            return Err(self.error_at(start, "expected an integer or float type whose width is 1 or a multiple of 8"));
        }
        let mut bytes = Vec::new();
        if self.eat(":") {
            self.separated(|p| {
                p.scalar(ty, &mut bytes)?;
                // An `i0` has no bits, but takes a byte here so that the array keeps its length.
                if ty.int_width(p.cx) == Some(0) {
                    bytes.push(0);
                }
                Ok(())
            })?;
        }
        self.expect(">").map(|()| self.cx.attr(AttrKind::DenseArray(ty, bytes.into())))
    }

    fn shaped_type(&mut self, known: Option<Type>) -> Result<Type> {
        let start = self.pos;
        let ty = known.map_or_else(|| self.colon_type(), Ok)?;
        match ty.kind(self.cx) {
            TypeKind::Vector { .. } | TypeKind::Tensor { .. } | TypeKind::MemRef { .. } => Ok(ty),
            _ if shape_and_element(self.cx, ty).is_some() => Ok(ty),
            _ => Err(self.error_at(start, "elements literal must be a shaped type")),
        }
    }

    /// Reads `<literal> : type`, with `read` for the literal.
    fn typed_literal(
        &mut self,
        known: Option<Type>,
        read: impl FnOnce(&mut Self, Type, &[i64], Type) -> Result<Attr>,
    ) -> Result<Attr> {
        let open = self.pos;
        self.expect("<")?;
        let start = self.pos;
        self.reset(self.literal_end().ok_or_else(|| self.error_at(open, "this '<' is never closed"))?);
        let ty = self.shaped_type(known)?;
        let (shape, element) = shape_and_element(self.cx, ty)
            .filter(|(shape, _)| !shape.contains(&DYNAMIC))
            .ok_or_else(|| self.error_at(open, "elements literal type must have static shape"))?;
        let end = std::mem::replace(&mut self.pos, start);
        let attr = read(self, ty, &shape, element)?;
        self.expect(">")?;
        self.pos = end;
        Ok(attr)
    }

    fn literal_end(&self) -> Option<usize> {
        let mut pos = self.pos;
        loop {
            pos += memchr::memchr3(b'>', b'"', b'/', &self.text.as_bytes()[pos..])?;
            pos = match self.byte(pos) {
                b'>' => return Some(pos + 1),
                b'"' => string_end(self.text, pos)?,
                _ => self.skip_trivia(pos).max(pos + 1),
            };
        }
    }

    fn literal(&mut self, ty: Type) -> Result<Literal> {
        let element = Element::of(self.cx, ty);
        let mut literal = Literal { start: self.pos, ..Literal::default() };
        if self.at(">") {
            literal.shape.push(0);
        } else if element.is_some() && self.at("\"") {
            (literal.bytes, literal.is_hex) = (self.hex_string()?, true);
        } else {
            literal.shape = self.nested_lists(|p| match element {
                None => p.byte_string().map(|string| literal.strings.push(string.into())),
                Some(Element { scalar, is_complex: false, .. }) => p.scalar(scalar, &mut literal.bytes),
                Some(Element { scalar, .. }) => ["(", ","]
                    .into_iter()
                    .try_for_each(|before| p.expect(before).and_then(|()| p.scalar(scalar, &mut literal.bytes)))
                    .and_then(|()| p.expect(")")),
            })?;
        }
        Ok(literal)
    }

    /// Reads an element, or lists of equal length nested to any depth, and gives their shape.
    fn nested_lists(&mut self, mut element: impl FnMut(&mut Self) -> Result<()>) -> Result<Vec<i64>> {
        const UNEVEN: &str = "tensor literal is invalid; ranks are not consistent between elements";
        let (mut shape, mut counts) = (Vec::new(), Vec::new());
        loop {
            while self.eat("[") {
                counts.push(0);
            }
            if shape.is_empty() {
                shape.resize(counts.len(), DYNAMIC);
            } else if shape.len() != counts.len() {
                return Err(self.error(UNEVEN));
            }
            let mut has_item = !(self.at("]") && counts.last() == Some(&0));
            if has_item {
                element(self)?;
            }
            loop {
                let Some(count) = counts.last_mut() else { return Ok(shape) };
                *count += i64::from(has_item);
                if self.eat(",") {
                    break;
                }
                let (count, size) = (*count, &mut shape[counts.len() - 1]);
                if ![DYNAMIC, count].contains(&std::mem::replace(size, count)) {
                    return Err(self.error(UNEVEN));
                }
                self.expect("]")?;
                counts.pop();
                has_item = true;
            }
        }
    }

    fn scalar(&mut self, ty: Type, bytes: &mut Vec<u8>) -> Result<()> {
        if bytes.len() > MAX_BYTES {
            return Err(
                self.past_limit(self.pos, format_args!("the elements take more than the limit of {MAX_BYTES} bytes"))
            );
        }
        if self.at("true") || self.at("false") {
            if ty.int_width(self.cx) != Some(1) {
                return Err(self.error("expected i1 type for 'true' or 'false' values"));
            }
            bytes.push(u8::from(self.keyword()? == "true"));
            return Ok(());
        }
        let number = self.number()?;
        match ty.float_kind(self.cx) {
            Some(kind) => {
                let bits = self.float_value(number, kind)?.bits();
                bytes.extend_from_slice(&bits.to_le_bytes()[..kind.width().div_ceil(8) as usize]);
            }
            None => self.int_value(number, ty)?.write_le_bytes(bytes),
        }
        Ok(())
    }

    fn build_dense(&self, mut literal: Literal, ty: Type, shape: &[i64], element: Type) -> Result<Attr> {
        let cx = self.cx;
        let count = count_elements(shape);
        if !(literal.shape.is_empty() || literal.shape == shape || (literal.shape == [0] && count == 0)) {
            let message =
                format!("inferred shape of elements literal ({:?}) does not match type ({shape:?})", literal.shape);
            return Err(self.error_at(literal.start, message));
        }
        let Some(element) = Element::of(cx, element) else {
            if literal.strings.iter().all(|string| *string == literal.strings[0]) {
                literal.strings.truncate(1);
            }
            return Ok(cx.attr(AttrKind::DenseStrings(ty, literal.strings.into())));
        };
        if literal.is_hex {
            let invalid = || format!("elements hex data size is invalid for provided type: {}", cx.display(ty));
            literal.bytes =
                element.unpack(literal.bytes, count).ok_or_else(|| self.error_at(literal.start, invalid()))?;
        }
        let size = element.size().min(literal.bytes.len());
        if literal.bytes[size..] == literal.bytes[..literal.bytes.len() - size] {
            literal.bytes.truncate(size);
        }
        Ok(cx.attr(AttrKind::Dense(ty, literal.bytes.into())))
    }
}
