//! Decorations as attributes: their keys, and the shapes of their values.

use smallvec::{SmallVec, smallvec};
use spirula::{Attr, Context, Mnemonic, Param};

use crate::grammar::{self, Count, EnumKind, Operand};
use crate::{BuiltIn, Decoration, attrs, keys};

/// The key of a decoration that is newer than the grammar is this and its number; the value is an array of its words.
const UNKNOWN: &str = "decoration_";

/// The parameters of one use of a decoration, in the form of a module-level op's `arguments`.
pub(crate) type Arguments = SmallVec<[Attr; 2]>;

impl Decoration {
    /// The name of the attribute that holds this decoration, such as `descriptor_set`. It is empty for a decoration
    /// that the grammar lacks.
    pub fn key(self) -> &'static str {
        EnumKind::Decoration.table().position(self.0).map_or("", |index| grammar::decoration_keys()[index])
    }

    /// The decoration that an attribute of this name holds, with the prefix `spirv.` or without it.
    pub fn from_key(key: &str) -> Option<Self> {
        let key = key.strip_prefix(keys::PREFIX).unwrap_or(key);
        match grammar::decoration_keys().iter().position(|&known| known == key) {
            Some(index) => Some(Self(EnumKind::Decoration.table().enumerants[index].value)),
            None => key.strip_prefix(UNKNOWN)?.parse().ok().map(Self),
        }
    }

    /// The number that a dictionary has for this decoration, such as a member's `Offset`.
    pub fn word_in(self, cx: &Context, dictionary: Attr) -> Option<u32> {
        attrs::as_word(cx, dictionary.get(cx, self.key())?)
    }

    /// Whether a dictionary has this decoration.
    pub fn is_in(self, cx: &Context, dictionary: Attr) -> bool {
        dictionary.get(cx, self.key()).is_some()
    }

    /// Like [`Self::key`], for any number.
    pub(crate) fn full_key(self) -> std::borrow::Cow<'static, str> {
        match self.key() {
            "" => format!("{UNKNOWN}{}", self.0).into(),
            key => key.into(),
        }
    }

    pub(crate) fn parameters(self) -> &'static [Operand] {
        EnumKind::Decoration.table().get(self.0).map_or(&grammar::ANY_WORDS, |row| row.parameters)
    }

    /// Whether one use of it is an array.
    fn takes_several(self) -> bool {
        !matches!(self.parameters(), [] | [Operand { count: Count::One, .. }]) && self != Self::LinkageAttributes
    }

    fn cache_control(self) -> Option<(Mnemonic, EnumKind)> {
        match self {
            Self::CacheControlLoadINTEL => Some((attrs::CACHE_CONTROL_LOAD, EnumKind::LoadCacheControl)),
            Self::CacheControlStoreINTEL => Some((attrs::CACHE_CONTROL_STORE, EnumKind::StoreCacheControl)),
            _ => None,
        }
    }

    /// The attribute that holds these uses of the decoration, of which there is at least one.
    pub(crate) fn pack(self, cx: &Context, uses: &[Arguments]) -> Attr {
        let pack_one = |arguments: &Arguments| -> Option<Attr> {
            Some(match (self, self.cache_control(), &arguments[..]) {
                (_, Some((mnemonic, kind)), &[level, control]) => {
                    let params = [attrs::as_word(cx, level)?, kind.value(cx, control)?].map(|n| Param::Int(n.into()));
                    cx.dialect_attr(mnemonic, &params)
                }
                (Self::LinkageAttributes, _, &[name, linkage]) => {
                    cx.dialect_attr(attrs::LINKAGE_ATTRIBUTES, &[cx.name(name.as_str(cx)?).into(), linkage.into()])
                }
                (Self::BuiltIn, _, &[built_in]) => match EnumKind::BuiltIn.table().get(BuiltIn::of(cx, built_in)?.0) {
                    Some(row) => cx.string_attr(row.spelling),
                    None => cx.string_attr(&BuiltIn::of(cx, built_in)?.0.to_string()),
                },
                _ if self.takes_several() => return None,
                (_, _, &[only]) => only,
                _ => Attr::UNIT,
            })
        };
        let values: Arguments = uses.iter().map(|one| pack_one(one).unwrap_or_else(|| cx.array_attr(one))).collect();
        match values[..] {
            [only] if self.cache_control().is_none() => only,
            _ => cx.array_attr(&values),
        }
    }

    /// The uses of the decoration that an attribute holds.
    pub(crate) fn unpack(self, cx: &Context, value: Attr) -> SmallVec<[Arguments; 1]> {
        let unpack_one = |value: Attr| -> Arguments {
            if let Some((mnemonic, kind)) = self.cache_control()
                && let Some(&[Param::Int(level), Param::Int(control)]) = value.params(cx, mnemonic)
            {
                return smallvec![attrs::word(cx, level as u32), kind.attr(cx, control as u32)];
            }
            if let Some(&[Param::Name(name), Param::Attr(linkage)]) = value.params(cx, attrs::LINKAGE_ATTRIBUTES) {
                return smallvec![cx.string_attr(cx.str(name)), linkage];
            }
            if self == Self::BuiltIn
                && let Some(built_in) = BuiltIn::of_decoration(cx, value)
            {
                return smallvec![built_in.attr(cx)];
            }
            match value.as_array(cx) {
                Some(arguments) => arguments.into(),
                None if value == Attr::UNIT => smallvec![],
                None => smallvec![value],
            }
        };
        let is_one_use = |items: &[Attr]| {
            self.takes_several() && self.cache_control().is_none() && items.iter().all(|a| a.as_array(cx).is_none())
        };
        match value.as_array(cx) {
            Some(items) if !is_one_use(items) => items.iter().copied().map(unpack_one).collect(),
            _ => smallvec![unpack_one(value)],
        }
    }
}

impl BuiltIn {
    /// The value of a `built_in` attribute, which is a string.
    pub fn of_decoration(cx: &Context, value: Attr) -> Option<Self> {
        match value.as_str(cx) {
            Some(name) => Self::named(name).or_else(|| name.parse().ok().map(Self)),
            None => Self::of(cx, value),
        }
    }
}
