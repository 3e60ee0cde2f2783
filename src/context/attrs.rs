//! Attributes: small handles to [`AttrKind`]s that a [`Context`] interns, so that equal ones have equal handles.

use smallvec::SmallVec;

use crate::num::{Float, Int};
use crate::{AffineMap, Context, LocKind, Mnemonic, Name, Param, Parametric, Signedness, Type, TypeKind};

/// A handle to an interned attribute. It has no order, so that no output can depend on which was made first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attr(pub(crate) u32);

/// What an [`Attr`] stands for.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum AttrKind {
    /// `unit`
    Unit,
    /// An integer, as wide as its type; an `index` takes 64 bits, and `true` is an `i1`.
    Int(Int, Type),
    /// A float and its type.
    Float(Float, Type),
    /// A string.
    String(Name),
    /// A string that is not UTF-8.
    Bytes(Box<[u8]>),
    /// `"text" : type`: a string or bytes attribute, and a type.
    TypedString(Attr, Type),
    /// A type.
    Type(Type),
    /// `[a, b]`
    Array(Box<[Attr]>),
    /// `{a = b}`, sorted by the text of the keys, as [`Context::dict_attr`] builds it.
    Dict(Box<[(Name, Attr)]>),
    /// `@root::@nested`
    Symbol(Name, Box<[Name]>),
    /// `array<i32: 1, 2>`: the element type, and little-endian elements of whole bytes.
    DenseArray(Type, Box<[u8]>),
    /// `dense<...>`: the shaped type, and little-endian elements of whole bytes. If all are equal, exactly one is held.
    Dense(Type, Box<[u8]>),
    /// `dense<["a", "b"]>`: the shaped type and its strings. If all are equal, exactly one is held.
    DenseStrings(Type, Box<[Box<[u8]>]>),
    /// `sparse<indices, values>`: the shaped type and two dense attributes.
    Sparse(Type, Attr, Attr),
    /// `dense_resource<key>`: the shaped type, and the key of the data among the module's resources.
    DenseResource(Type, Name),
    /// `affine_map<...>`
    AffineMap(AffineMap),
    /// `affine_set<...>`: each result of the map is `== 0` where its flag is set, and `>= 0` elsewhere.
    IntegerSet(AffineMap, Box<[bool]>),
    /// `strided<[strides], offset: n>`
    Strided(Box<[i64]>, i64),
    /// `distinct[n]<attr>`, with a number that no other in the context has.
    Distinct(u32, Attr),
    /// `loc(...)`
    Location(LocKind),
    /// An attribute that a registered dialect defines.
    Dialect(Parametric),
    /// An attribute that no registered dialect defines: as [`TypeKind::Opaque`], and its type.
    Opaque(Name, Box<str>, Box<[Param]>, Option<Type>),
}

impl AttrKind {
    /// Calls `visit` on each type and attribute directly inside this attribute.
    pub(crate) fn for_each_part(&self, mut visit: impl FnMut(Param)) {
        match self {
            Self::Int(_, ty) | Self::Float(_, ty) | Self::Type(ty) | Self::DenseArray(ty, _) => visit((*ty).into()),
            Self::TypedString(_, ty) | Self::Dense(ty, _) | Self::DenseStrings(ty, _) => visit((*ty).into()),
            Self::Sparse(ty, ..) | Self::DenseResource(ty, _) => visit((*ty).into()),
            Self::Opaque(_, _, parts, ty) => parts.iter().copied().chain(ty.map(Param::Type)).for_each(visit),
            Self::Array(items) => items.iter().for_each(|&a| visit(a.into())),
            Self::Dict(entries) => entries.iter().for_each(|&(_, a)| visit(a.into())),
            Self::Distinct(_, attr) => visit((*attr).into()),
            Self::Dialect(parametric) => parametric.params().iter().copied().for_each(visit),
            _ => {}
        }
    }
}

impl Context {
    /// The integer `value`, wrapped to the width of `ty`, which is an integer type or `index`.
    pub fn int_attr(&self, ty: Type, value: i64) -> Attr {
        self.attr(AttrKind::Int(Int::new(ty.int_width(self).unwrap_or(64), value), ty))
    }

    /// A string.
    pub fn string_attr(&self, text: &str) -> Attr {
        self.attr(AttrKind::String(self.name(text)))
    }

    /// A type as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.attr(AttrKind::Type(ty))
    }

    /// `[items]`
    pub fn array_attr(&self, items: &[Attr]) -> Attr {
        self.attr(AttrKind::Array(items.into()))
    }

    /// `@name`
    pub fn symbol_attr(&self, name: Name) -> Attr {
        self.attr(AttrKind::Symbol(name, Box::default()))
    }

    /// `array<element: values>`, for an integer type of at most 64 bits.
    pub fn int_array_attr(&self, element: Type, values: impl IntoIterator<Item = i64>) -> Attr {
        let size = element.int_width(self).map_or(8, |width| width.div_ceil(8).min(8) as usize);
        let bytes = values.into_iter().flat_map(|value| value.to_le_bytes().into_iter().take(size));
        self.attr(AttrKind::DenseArray(element, bytes.collect()))
    }

    /// A dictionary. Of two entries with one key, the later counts.
    pub fn dict_attr(&self, entries: impl IntoIterator<Item = (Name, Attr)>) -> Attr {
        let mut entries: SmallVec<[(Name, Attr); 8]> = entries.into_iter().collect();
        match entries.len() {
            0 => return Attr::EMPTY_DICT,
            1 => {}
            _ => {
                entries.reverse();
                entries.sort_by_key(|&(key, _)| self.str(key));
                entries.dedup_by_key(|entry| entry.0);
            }
        }
        self.sorted_dict(&entries)
    }

    /// A dialect's attribute with these parameters.
    pub fn dialect_attr(&self, mnemonic: Mnemonic, params: &[Param]) -> Attr {
        self.attr(AttrKind::Dialect(Parametric::new(mnemonic, params)))
    }
}

impl Attr {
    /// `{}`
    pub const EMPTY_DICT: Attr = Attr(0);
    /// `unit`
    pub const UNIT: Attr = Attr(1);
    /// `false`
    pub const FALSE: Attr = Attr(2);
    /// `true`
    pub const TRUE: Attr = Attr(3);
    pub(crate) const UNKNOWN_LOC: Attr = Attr(4);

    /// The kinds of the constants above, in the order of their handles.
    pub(crate) fn common() -> Vec<AttrKind> {
        let bit = |value| AttrKind::Int(Int::new(1, value), Type::I1);
        vec![AttrKind::Dict(Box::default()), AttrKind::Unit, bit(0), bit(1), AttrKind::Location(LocKind::Unknown)]
    }

    /// What this attribute stands for.
    #[inline]
    pub fn kind(self, cx: &Context) -> &AttrKind {
        cx.attr_kind(self)
    }

    /// The type of a number, of elements, or of another attribute that has one.
    pub fn ty(self, cx: &Context) -> Option<Type> {
        match *self.kind(cx) {
            AttrKind::Int(_, ty) | AttrKind::Float(_, ty) | AttrKind::TypedString(_, ty) => Some(ty),
            AttrKind::Dense(ty, _) | AttrKind::DenseStrings(ty, _) | AttrKind::Sparse(ty, ..) => Some(ty),
            AttrKind::DenseResource(ty, _) => Some(ty),
            AttrKind::Opaque(.., ty) => ty,
            _ => None,
        }
    }

    /// An integer that fits an `i64`. It is read as signed, unless its type is unsigned or `i1`.
    pub fn as_int(self, cx: &Context) -> Option<i64> {
        let AttrKind::Int(value, ty) = self.kind(cx) else { return None };
        match ty.kind(cx) {
            TypeKind::Int(_, Signedness::Unsigned) | TypeKind::Int(1, Signedness::Signless) => {
                value.to_u64().and_then(|value| value.try_into().ok())
            }
            _ => value.to_i64(),
        }
    }

    /// The text of a string.
    pub fn as_str(self, cx: &Context) -> Option<&str> {
        if let AttrKind::String(name) = self.kind(cx) { Some(cx.str(*name)) } else { None }
    }

    /// The name in a reference such as `@name`, which has no nested part.
    pub fn as_symbol(self, cx: &Context) -> Option<Name> {
        match self.kind(cx) {
            AttrKind::Symbol(name, nested) if nested.is_empty() => Some(*name),
            _ => None,
        }
    }

    /// The type in a type attribute.
    pub fn as_type(self, cx: &Context) -> Option<Type> {
        if let AttrKind::Type(ty) = self.kind(cx) { Some(*ty) } else { None }
    }

    /// The items of an array.
    pub fn as_array(self, cx: &Context) -> Option<&[Attr]> {
        if let AttrKind::Array(items) = self.kind(cx) { Some(items) } else { None }
    }

    /// The values of `array<iN: ...>`, read as signed, for N up to 64.
    pub fn as_int_array(self, cx: &Context) -> Option<impl ExactSizeIterator<Item = i64> + Clone> {
        let AttrKind::DenseArray(element, bytes) = self.kind(cx) else { return None };
        let size = element.int_width(cx).filter(|width| (1..=64).contains(width))?.div_ceil(8) as usize;
        let unused = 64 - 8 * size;
        let read = move |chunk: &[u8]| chunk.iter().rfold(0, |n, &byte| n << 8 | i64::from(byte)) << unused >> unused;
        Some(bytes.chunks_exact(size).map(read))
    }

    /// The parameters of this attribute, if it is the dialect attribute `mnemonic`.
    #[inline]
    pub fn params(self, cx: &Context, mnemonic: Mnemonic) -> Option<&[Param]> {
        match self.kind(cx) {
            AttrKind::Dialect(parametric) if parametric.mnemonic() == mnemonic => Some(parametric.params()),
            _ => None,
        }
    }

    /// The entries of a dictionary; any other attribute has none.
    #[inline]
    pub fn entries(self, cx: &Context) -> &[(Name, Attr)] {
        if self == Self::EMPTY_DICT {
            return &[];
        }
        if let AttrKind::Dict(entries) = self.kind(cx) { entries } else { &[] }
    }

    /// The value that a dictionary has for `key`.
    #[inline]
    pub fn get(self, cx: &Context, key: &str) -> Option<Attr> {
        self.entries(cx).iter().find(|&&(name, _)| cx.str(name) == key).map(|entry| entry.1)
    }

    /// This dictionary with `key` set, or with `None` removed.
    pub fn with(self, cx: &Context, key: &str, value: impl Into<Option<Attr>>) -> Attr {
        let value = value.into();
        if self.get(cx, key) == value {
            return self;
        }
        let others = self.entries(cx).iter().copied().filter(|&(name, _)| cx.str(name) != key);
        cx.dict_attr(others.chain(value.map(|value| (cx.name(key), value))))
    }
}
