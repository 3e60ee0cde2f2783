//! Reads the builtin attributes, but for elements, affine structures and locations.

use std::borrow::Cow;
use std::sync::PoisonError;

use rustc_hash::FxHashSet;

use super::tokens::Number;
use super::{Entries, Parser};
use crate::num::{Float, FloatKind, Int};
use crate::{Attr, AttrKind, DYNAMIC, Name, Result, Signedness, Type, TypeKind};

/// The keywords that start an attribute other than a type.
const KEYWORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "loc",
    "dense",
    "sparse",
    "dense_resource",
    "array",
    "strided",
    "distinct",
    "affine_map",
    "affine_set",
];

/// Up to this many keys, a search for a duplicate is quicker than a set.
const FEW_KEYS: usize = 16;

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attr(&mut self) -> Result<Attr> {
        self.attr_with(None)
    }

    /// Reads an attribute that is written without its `: type`.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.attr_with(Some(ty))
    }

    /// Whether an attribute is next.
    pub(crate) fn at_attr(&self) -> bool {
        matches!(self.peek(), b'#' | b'@' | b'"' | b'[' | b'{')
            || self.at_integer()
            || KEYWORDS.contains(&self.peek_keyword())
            || self.at_type()
    }

    #[inline]
    fn attr_with(&mut self, ty: Option<Type>) -> Result<Attr> {
        if self.at_integer() { self.number_attr(ty) } else { self.nested(|p| p.compound_attr(ty)) }
    }

    fn compound_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        match self.peek() {
            b'#' => self.extended_attr(),
            b'"' => self.string_attr(ty),
            b'@' => self.symbol_attr(),
            b'[' => self.list("[", "]", Self::attr).map(|items| self.cx.array_attr(&items)),
            b'{' => self.dict(),
            _ if KEYWORDS.contains(&self.peek_keyword()) => self.keyword_attr(ty),
            _ if self.at_type() => self.ty().map(|ty| self.cx.type_attr(ty)),
            _ => Err(self.expected("attribute value")),
        }
    }

    fn keyword_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        match self.keyword()? {
            "true" => Ok(Attr::TRUE),
            "false" => Ok(Attr::FALSE),
            "loc" => self.parenthesized_location().map(|loc| self.cx.attr(AttrKind::Location(loc.kind(self.cx)))),
            "dense" => self.dense_attr(ty),
            "sparse" => self.sparse_attr(ty),
            "dense_resource" => self.resource_attr(ty),
            "array" => self.dense_array_attr(),
            "strided" => self.strided_attr(),
            "distinct" => self.distinct_attr(),
            "affine_map" => self.affine_map_attr(),
            "affine_set" => self.affine_set_attr(),
            _ => Ok(Attr::UNIT),
        }
    }

    fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let number = self.number()?;
        let ty = match ty {
            Some(ty) => ty,
            None if self.eat(":") => self.ty()?,
            None if number.is_float => Type::F64,
            None => Type::I64,
        };
        let key = (number.digits, number.negative, ty);
        if let Some(&attr) = self.caches.numbers.get(&key) {
            return Ok(attr);
        }
        let attr = self.cx.attr(match ty.float_kind(self.cx) {
            Some(kind) => AttrKind::Float(self.float_value(number, kind)?, ty),
            None => AttrKind::Int(self.int_value(number, ty)?, ty),
        });
        self.caches.numbers.insert(key, attr);
        Ok(attr)
    }

    pub(super) fn int_value(&self, number: Number<'_>, ty: Type) -> Result<Int> {
        let fail = |message| Err(self.error_at(number.start, message));
        let (width, signedness) = match *ty.kind(self.cx) {
            _ if number.is_float => return fail("floating point value not valid for specified type"),
            TypeKind::Int(width, signedness) => (width, signedness),
            TypeKind::Index => (64, Signedness::Signed),
            _ => return fail("integer literal not valid for specified type"),
        };
        if number.negative && signedness == Signedness::Unsigned {
            return fail("negative integer literal not valid for unsigned integer type");
        }
        match Int::parse(width, number.digits, number.negative) {
            Some(value) if number.negative || signedness != Signedness::Signed || !value.is_negative() => Ok(value),
            _ => fail("integer constant out of range for its type"),
        }
    }

    pub(super) fn float_value(&self, number: Number<'_>, kind: FloatKind) -> Result<Float> {
        let fail = |message| self.error_at(number.start, message);
        if number.is_float {
            let magnitude: f64 = number.digits.parse().map_err(|_| fail("invalid floating point value"))?;
            Ok(Float::from_f64(kind, if number.negative { -magnitude } else { magnitude }))
        } else if !number.digits.starts_with("0x") {
            Err(fail("unexpected decimal integer literal for a floating point value; add a trailing dot"))
        } else if number.negative {
            Err(fail("hexadecimal float literal should not have a leading minus"))
        } else {
            Float::parse(kind, number.digits).ok_or_else(|| fail("hexadecimal float constant out of range for type"))
        }
    }

    fn string_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let bytes = self.byte_string()?;
        let string = match str::from_utf8(&bytes) {
            Ok(text) => self.cx.string_attr(text),
            Err(_) => self.cx.attr(AttrKind::Bytes(bytes.into())),
        };
        let ty = if ty.is_none() && self.eat(":") { self.ty()? } else { ty.unwrap_or(Type::NONE) };
        Ok(if ty == Type::NONE { string } else { self.cx.attr(AttrKind::TypedString(string, ty)) })
    }

    fn symbol_attr(&mut self) -> Result<Attr> {
        let (root, mut nested) = (self.symbol()?, Vec::new());
        while self.eat("::") {
            nested.push(self.symbol()?);
        }
        Ok(self.cx.attr(AttrKind::Symbol(root, nested.into())))
    }

    /// Reads `{key = value, flag}`.
    fn dict(&mut self) -> Result<Attr> {
        let mut entries = Entries::new();
        self.dict_entries(&mut entries)?;
        Ok(self.dict_of(&entries))
    }

    /// Reads a dictionary if one is next, and else gives an empty one.
    #[inline]
    pub fn attr_dict(&mut self) -> Result<Attr> {
        if self.at("{") { self.dict() } else { Ok(Attr::EMPTY_DICT) }
    }

    /// As [`attr_dict`](Self::attr_dict), after the word `attributes`.
    pub fn attr_dict_with_keyword(&mut self) -> Result<Attr> {
        if self.eat("attributes") { self.dict() } else { Ok(Attr::EMPTY_DICT) }
    }

    #[inline]
    pub(super) fn dict_of(&mut self, entries: &[(Name, Attr)]) -> Attr {
        match *entries {
            [only] => *self.caches.dicts.entry(only).or_insert_with(|| self.cx.sorted_dict(entries)),
            _ => self.cx.dict_attr(entries.iter().copied()),
        }
    }

    /// Reads a dictionary into `entries`, whose keys it must not repeat.
    pub(in crate::text) fn dict_entries(&mut self, entries: &mut Entries) -> Result<()> {
        let mut seen = FxHashSet::default();
        self.delimited("{", "}", |p| {
            let key = p.dict_key(entries, &mut seen)?;
            let value = if p.eat("=") { p.attr()? } else { Attr::UNIT };
            entries.push((key, value));
            Ok(())
        })
    }

    fn dict_key(&mut self, entries: &[(Name, Attr)], seen: &mut FxHashSet<Name>) -> Result<Name> {
        let start = self.pos;
        let text = if self.at("\"") { self.string()? } else { Cow::Borrowed(self.try_keyword().unwrap_or_default()) };
        if text.is_empty() {
            return Err(self.error_at(start, "expected attribute name"));
        }
        let key = self.intern(text);
        let is_duplicate = if entries.len() <= FEW_KEYS {
            entries.iter().any(|entry| entry.0 == key)
        } else {
            seen.extend(entries[seen.len().min(entries.len())..].iter().map(|entry| entry.0));
            seen.contains(&key)
        };
        if is_duplicate {
            return Err(
                self.error_at(start, format_args!("duplicate key '{}' in dictionary attribute", self.cx.str(key)))
            );
        }
        Ok(key)
    }

    fn strided_attr(&mut self) -> Result<Attr> {
        let extent = |p: &mut Self| if p.eat("?") { Ok(DYNAMIC) } else { p.integer() };
        self.expect("<")?;
        let strides = self.list("[", "]", extent)?;
        let mut offset = 0;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = extent(self)?;
        }
        self.expect(">").map(|()| self.cx.attr(AttrKind::Strided(strides.into(), offset)))
    }

    /// Reads what follows `distinct`.
    pub(super) fn distinct_attr(&mut self) -> Result<Attr> {
        let start = self.pos;
        self.expect("[")?;
        let number: u64 = self.integer()?;
        self.expect("]")?;
        self.expect("<")?;
        let inner = if self.at(">") { Attr::UNIT } else { self.attr()? };
        self.expect(">")?;
        let mut known = self.definitions.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        let (id, first) = *known.entry(number).or_insert_with(|| (self.cx.fresh_id(), inner));
        if first != inner {
            let message =
                format!("referenced attribute does not match previous definition: {}", self.cx.display(first));
            return Err(self.error_at(start, message));
        }
        Ok(self.cx.attr(AttrKind::Distinct(id, inner)))
    }
}
