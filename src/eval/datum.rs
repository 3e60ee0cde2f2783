//! The values that ops compute, and their conversion to and from attributes.
//! Invariant: a list whose elements are all the same scalar is that scalar, so equal values of a type compare equal.

use std::sync::Arc;

use super::{Array, Pointer, placeholders};
use crate::num::{Float, Int, symbolic};
use crate::{Attr, AttrKind, Context, Type, TypeKind};

/// The width of `index` in attributes, and wherever no other is given.
pub(crate) const DEFAULT_INDEX_WIDTH: u32 = 64;

/// A value of some IR type.
///
/// At a vector, tensor or other composite type, a scalar stands for the splat of that scalar, so a splat costs the
/// same at any size.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Datum {
    /// An integer, an `index` or a truth value.
    Int(Int),
    /// A float.
    Float(Float),
    /// The result of an operation whose promise was broken. Any value may take its place.
    Poison,
    /// The members of a composite, or the elements of a shaped type in row-major order. Make it with [`Datum::list`].
    List(Arc<[Datum]>),
    /// A constant that ops can pass on but not look into, such as a function.
    Opaque(Attr),
    /// A place in the interpreter's memory.
    Pointer(Pointer),
    /// A memref, or a tensor whose type does not state all its sizes.
    Array(Arc<Array>),
}

impl Datum {
    /// A composite of these elements, or the scalar if they are all the same one.
    pub fn list(elements: Vec<Datum>) -> Datum {
        match elements.split_first() {
            // Whether symbolic numbers are the same is not worth a question.
            _ if symbolic::is_active() && elements.iter().any(Datum::is_symbolic) => Datum::List(elements.into()),
            Some((first, rest)) if first.is_scalar() && rest.iter().all(|other| other == first) => first.clone(),
            _ => Datum::List(elements.into()),
        }
    }

    /// Element `index` of a composite, which for a splat is the splat itself. Past the end of a list it is poison.
    #[inline]
    pub fn lane(&self, index: usize) -> &Datum {
        match self {
            Datum::List(elements) => elements.get(index).unwrap_or(&Datum::Poison),
            splat => splat,
        }
    }

    /// The first `count` elements of a composite.
    pub fn lanes(&self, count: usize) -> impl ExactSizeIterator<Item = &Datum> {
        (0..count).map(|index| self.lane(index))
    }

    /// The integer, or the integer that fills a splat.
    #[inline]
    pub fn as_int(&self) -> Option<&Int> {
        if let Datum::Int(value) = self { Some(value) } else { None }
    }

    /// The float, or the float that fills a splat.
    #[inline]
    pub fn as_float(&self) -> Option<Float> {
        if let Datum::Float(value) = self { Some(*value) } else { None }
    }

    /// The bits of an integer or a float.
    pub fn bit_pattern(&self) -> Option<Int> {
        self.as_int().cloned().or_else(|| self.as_float().map(Float::to_bit_pattern))
    }

    /// Whether an integer is not zero.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        self.as_int().map(|value| !value.is_zero())
    }

    /// Whether this may take the place of `other`: it is the same wherever `other` is not poison, with all NaNs
    /// counting as one.
    pub fn refines(&self, other: &Datum) -> bool {
        match (self, other) {
            (_, Datum::Poison) => true,
            (Datum::Float(a), Datum::Float(b)) if a.is_nan() && b.is_nan() => true,
            (Datum::Array(a), Datum::Array(b)) => {
                a.sizes() == b.sizes() && matches!((a.elements(), b.elements()), (Ok(a), Ok(b)) if a.refines(&b))
            }
            // A pass may make a type state more sizes or fewer.
            (Datum::Array(array), _) => array.elements().is_ok_and(|elements| elements.refines(other)),
            (_, Datum::Array(array)) => array.elements().is_ok_and(|elements| self.refines(&elements)),
            (Datum::List(a), Datum::List(b)) if a.len() != b.len() => false,
            (Datum::List(elements), _) | (_, Datum::List(elements)) => {
                (0..elements.len()).all(|index| self.lane(index).refines(other.lane(index)))
            }
            _ => self == other,
        }
    }

    /// Whether this is poison, or has poison in it.
    pub(super) fn has_poison(&self) -> bool {
        match self {
            Datum::List(elements) => elements.iter().any(Datum::has_poison),
            scalar => *scalar == Datum::Poison,
        }
    }

    /// Whether this is a symbolic number, or has one in it.
    pub(super) fn is_symbolic(&self) -> bool {
        match self {
            Datum::Int(int) => int.is_symbolic(),
            Datum::Float(float) => float.is_symbolic(),
            Datum::List(elements) => elements.iter().any(Datum::is_symbolic),
            _ => false,
        }
    }

    /// Zero, or the splat of zero, if `ty` or its element is a builtin number type.
    pub fn zero(cx: &Context, ty: Type) -> Option<Datum> {
        Datum::from_le_bytes(cx.type_kind(ty.element(cx)), &[])
    }

    /// The value of a number or of dense elements of numbers. Any other attribute is [`Datum::Opaque`].
    pub fn from_attr(cx: &Context, attr: Attr) -> Datum {
        if let Some(scalar) = Datum::from_scalar_attr(cx, attr) {
            return scalar;
        }
        let AttrKind::Dense(ty, bytes) = attr.kind(cx) else {
            return placeholders::read(cx, attr).unwrap_or(Datum::Opaque(attr));
        };
        let count = byte_size(cx.type_kind(ty.element(cx))).map(|size| bytes.len() / size);
        count.and_then(|count| Datum::from_bytes(cx, ty.element(cx), bytes, count)).unwrap_or(Datum::Opaque(attr))
    }

    /// The `count` numbers of type `element` in `bytes`, each little-endian in whole bytes.
    pub fn from_bytes(cx: &Context, element: Type, bytes: &[u8], count: usize) -> Option<Datum> {
        let element = cx.type_kind(element);
        let size = byte_size(element).filter(|&size| size.checked_mul(count) == Some(bytes.len()))?;
        let elements = bytes.chunks_exact(size).map(|bytes| Datum::from_le_bytes(element, bytes));
        elements.collect::<Option<_>>().map(Datum::list)
    }

    /// The value of a number or of a splat of numbers, in constant time.
    pub fn from_scalar_attr(cx: &Context, attr: Attr) -> Option<Datum> {
        match attr.kind(cx) {
            AttrKind::Int(value, _) => Some(Datum::Int(value.clone())),
            AttrKind::Float(value, _) => Some(Datum::Float(*value)),
            AttrKind::Dense(ty, bytes) => {
                let element = cx.type_kind(ty.element(cx));
                Datum::from_le_bytes(element, bytes).filter(|_| byte_size(element) == Some(bytes.len()))
            }
            AttrKind::Opaque(..) => placeholders::read(cx, attr).filter(Datum::is_scalar),
            _ => None,
        }
    }

    /// The attribute for this value at a builtin type, if there is one. Poison has none, but poison among other
    /// elements becomes zero.
    pub fn to_attr(&self, cx: &Context, ty: Type) -> Option<Attr> {
        if let Datum::Opaque(attr) = self {
            return (attr.ty(cx) == Some(ty)).then_some(*attr);
        }
        if symbolic::is_active() && self.is_symbolic() {
            return placeholders::placeholder(cx, self, ty);
        }
        let element = ty.element(cx);
        let zero = Datum::zero(cx, element)?;
        if element == ty {
            return Some(cx.attr(match self.in_format_of(&zero)? {
                Datum::Float(value) => AttrKind::Float(value, ty),
                other => AttrKind::Int(other.as_int()?.clone(), ty),
            }));
        }
        let shape = ty.shape(cx).filter(|_| !ty.is_memref(cx))?;
        let count = shape.iter().try_fold(1usize, |count, &size| Some(count.saturating_mul(size.try_into().ok()?)))?;
        let elements = match self {
            Datum::List(elements) if elements.len() == count => elements,
            Datum::Int(_) | Datum::Float(_) => &std::slice::from_ref(self)[..count.min(1)],
            _ => return None,
        };
        let mut bytes = Vec::new();
        for element in elements {
            match if *element == Datum::Poison { zero.clone() } else { element.in_format_of(&zero)? } {
                Datum::Float(value) => Int::from_u128(value.kind().width(), value.bits()).write_le_bytes(&mut bytes),
                other => other.as_int()?.write_le_bytes(&mut bytes),
            }
        }
        let size = byte_size(element.kind(cx))?;
        if bytes.chunks(size).all(|element| element == &bytes[..size]) {
            bytes.truncate(size);
        }
        Some(cx.attr(AttrKind::Dense(ty, bytes.into())))
    }

    /// This with its integers truncated or sign-extended to `width`, as an `index` is between targets.
    pub fn resize_ints(&self, width: u32) -> Datum {
        match self {
            Datum::Int(value) => Datum::Int(value.resize(width, crate::num::Sign::Signed)),
            Datum::List(elements) => Datum::list(elements.iter().map(|element| element.resize_ints(width)).collect()),
            other => other.clone(),
        }
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Datum::Int(_) | Datum::Float(_) | Datum::Poison)
    }

    /// This scalar if it is the same sort of number as `model`. An integer takes its width, as an `index` must.
    pub(super) fn in_format_of(&self, model: &Datum) -> Option<Datum> {
        match (self, model) {
            (Datum::Int(_), Datum::Int(model)) => Some(self.resize_ints(model.width())),
            (Datum::Float(value), Datum::Float(model)) if value.kind() == model.kind() => Some(self.clone()),
            _ => None,
        }
    }

    fn from_le_bytes(element: &TypeKind, bytes: &[u8]) -> Option<Datum> {
        let bits = Int::from_le_bytes(bit_width(element)?, bytes);
        match element {
            TypeKind::Float(kind) => Some(Datum::Float(Float::from_bits(*kind, bits.to_u128()?))),
            _ => Some(Datum::Int(bits)),
        }
    }
}

fn bit_width(element: &TypeKind) -> Option<u32> {
    match element {
        TypeKind::Int(width, _) => Some(*width),
        TypeKind::Index => Some(DEFAULT_INDEX_WIDTH),
        TypeKind::Float(kind) => Some(kind.width()),
        _ => None,
    }
}

/// The bytes that an element takes in a dense attribute. Elements of no bits cannot be counted, so they have none.
fn byte_size(element: &TypeKind) -> Option<usize> {
    bit_width(element).filter(|&width| width > 0).map(|width| width.div_ceil(8) as usize)
}

impl From<Int> for Datum {
    #[inline]
    fn from(value: Int) -> Datum {
        Datum::Int(value)
    }
}

impl From<Float> for Datum {
    #[inline]
    fn from(value: Float) -> Datum {
        Datum::Float(value)
    }
}

impl From<bool> for Datum {
    #[inline]
    fn from(value: bool) -> Datum {
        Datum::Int(Int::new(1, value.into()))
    }
}

/// `None` is poison.
impl<T: Into<Datum>> From<Option<T>> for Datum {
    #[inline]
    fn from(value: Option<T>) -> Datum {
        value.map_or_else(|| Datum::Poison, Into::into)
    }
}
