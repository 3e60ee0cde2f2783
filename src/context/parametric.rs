//! The shape that all types and attributes of dialects share, so that the framework and rules can look inside them.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use crate::{Attr, Name, Type};

/// A hash that a constant can compute, eight bytes at a time. A context checks that no two of its names share one.
#[inline]
pub(crate) const fn quick_hash(text: &str) -> u64 {
    const fn mix(hash: u64, word: u64) -> u64 {
        let product = (hash ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    }
    let (mut bytes, mut hash) = (text.as_bytes(), mix(0, text.len() as u64));
    while let Some((word, rest)) = bytes.split_first_chunk() {
        (bytes, hash) = (rest, mix(hash, u64::from_le_bytes(*word)));
    }
    let mut last = 0;
    while let [byte, rest @ ..] = bytes {
        (bytes, last) = (rest, last << 8 | *byte as u64);
    }
    mix(hash, last)
}

/// FNV-1a, for seeds and records, which must stay as they are.
pub(crate) const fn hash_name(name: &str) -> u64 {
    let (bytes, mut hash, mut i) = (name.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
    while i < bytes.len() {
        hash = (hash ^ bytes[i] as u64).wrapping_mul(0x100_0000_01b3);
        i += 1;
    }
    hash
}

/// Which of a dialect's types or attributes something is. Constants of this type work in a `match`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Mnemonic(u64);

impl Mnemonic {
    /// The mnemonic of a full name without its sigil, such as `"spirv.ptr"`.
    pub const fn named(name: &str) -> Self {
        Self(quick_hash(name))
    }
}

/// One parameter of a dialect's type or attribute.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Param {
    /// A type.
    Type(Type),
    /// An attribute.
    Attr(Attr),
    /// A number or an enumerant.
    Int(i64),
    /// A string.
    Name(Name),
}

macro_rules! param_conversions {
    ($($variant:ident($ty:ty) $getter:ident;)*) => {$(
        impl From<$ty> for Param {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        }

        impl Param {
            #[doc = concat!("The content of [`Param::", stringify!($variant), "`].")]
            #[inline]
            pub fn $getter(self) -> Option<$ty> {
                if let Self::$variant(value) = self { Some(value) } else { None }
            }
        }
    )*};
}

param_conversions! {
    Type(Type) as_type;
    Attr(Attr) as_attr;
    Int(i64) as_int;
    Name(Name) as_name;
}

/// A dialect's type or attribute: a mnemonic and its parameters.
#[derive(Clone, Debug)]
pub struct Parametric {
    mnemonic: Mnemonic,
    /// Nonzero for a declared type, which equals only itself and so may contain itself.
    identity: u32,
    params: OnceLock<Box<[Param]>>,
}

impl Parametric {
    pub(crate) fn new(mnemonic: Mnemonic, params: &[Param]) -> Self {
        Self { mnemonic, identity: 0, params: OnceLock::from(Box::from(params)) }
    }

    pub(crate) fn declared(mnemonic: Mnemonic, identity: u32) -> Self {
        Self { mnemonic, identity, params: OnceLock::new() }
    }

    pub(crate) fn define(&self, params: &[Param]) -> bool {
        self.params.set(params.into()).is_ok()
    }

    /// Which type or attribute this is.
    #[inline]
    pub fn mnemonic(&self) -> Mnemonic {
        self.mnemonic
    }

    /// The parameters. A type that is declared and not yet defined has none.
    #[inline]
    pub fn params(&self) -> &[Param] {
        self.params.get().map_or(&[], |params| params)
    }

    /// Whether [`Context::declare_type`](crate::Context::declare_type) made this, so that a walk may meet it again.
    pub fn is_declared(&self) -> bool {
        self.identity != 0
    }

    fn key(&self) -> (Mnemonic, u32, &[Param]) {
        (self.mnemonic, self.identity, if self.is_declared() { &[] } else { self.params() })
    }
}

impl PartialEq for Parametric {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Parametric {}

impl Hash for Parametric {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
