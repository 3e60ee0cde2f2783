//! The grammar's enums and masks as numbers with named constants, so that a value newer than the grammar passes through.

use std::fmt;

use spirula::{Attr, Context, Param};

/// A version of SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Version(u32);

impl Version {
    /// SPIR-V 1.0
    pub const V1_0: Self = Self(0x1_0000);
    /// SPIR-V 1.1
    pub const V1_1: Self = Self(0x1_0100);
    /// SPIR-V 1.2
    pub const V1_2: Self = Self(0x1_0200);
    /// SPIR-V 1.3
    pub const V1_3: Self = Self(0x1_0300);
    /// SPIR-V 1.4
    pub const V1_4: Self = Self(0x1_0400);
    /// SPIR-V 1.5
    pub const V1_5: Self = Self(0x1_0500);
    /// SPIR-V 1.6
    pub const V1_6: Self = Self(0x1_0600);

    /// The version that a binary's header states, if it is one of those above.
    pub(crate) fn from_word(word: u32) -> Option<Self> {
        ((Self::V1_0.0..=Self::V1_6.0).contains(&word) && word & 0xff == 0).then_some(Self(word))
    }

    /// The word in a binary's header.
    pub(crate) fn word(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 >> 16, self.0 >> 8 & 0xff)
    }
}

impl EnumKind {
    /// The attribute that holds `value` of this enum.
    pub fn attr(self, cx: &Context, value: u32) -> Attr {
        cx.dialect_attr(self.table().mnemonic, &[Param::Int(value.into())])
    }

    /// The value of an attribute of this enum, or of an integer that stands for one, as a scope of type `si32` does.
    #[inline]
    pub fn value(self, cx: &Context, attr: Attr) -> Option<u32> {
        match attr.params(cx, self.table().mnemonic) {
            Some(params) => params.first()?.as_int()?.try_into().ok(),
            None => attr.as_int(cx).map(|value| value as u32),
        }
    }

    /// Writes the grammar's name for `value`, or the names of its bits; what has no name is written as a number.
    pub(crate) fn write(self, value: u32, f: &mut impl fmt::Write) -> fmt::Result {
        let table = self.table();
        match table.get(value) {
            Some(case) => f.write_str(case.name),
            None if value != 0 && table.parts(value).map(|case| case.value).sum::<u32>() == value => {
                f.write_str(&table.parts(value).map(|case| case.name).collect::<Vec<_>>().join("|"))
            }
            None => write!(f, "{value}"),
        }
    }
}

macro_rules! mask_operations {
    ($kind:ident value) => {};
    ($kind:ident mask) => {
        impl $kind {
            /// Whether every bit of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $kind {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

macro_rules! enums {
    ($($kind:ident $category:ident { $($name:ident = $value:literal,)* })*) => {
        /// One of the grammar's enums and masks.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "each variant has the name of its enum")]
        pub enum EnumKind { $($kind),* }

        impl EnumKind {
            /// All of them.
            pub const ALL: &[EnumKind] = &[$(EnumKind::$kind),*];
        }

        $(
            #[doc = concat!("A `", stringify!($kind), "` of the SPIR-V specification.")]
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $kind(pub u32);

            #[allow(missing_docs, non_upper_case_globals, reason = "named as in the specification")]
            impl $kind {
                $(pub const $name: Self = Self($value);)*
            }

            impl $kind {
                /// This value as an attribute.
                #[inline]
                pub fn attr(self, cx: &Context) -> Attr {
                    EnumKind::$kind.attr(cx, self.0)
                }

                /// The value of an attribute of this enum, or of an integer that stands for one.
                #[inline]
                pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
                    EnumKind::$kind.value(cx, attr).map(Self)
                }

                /// The value that has this name.
                #[inline]
                pub fn named(name: &str) -> Option<Self> {
                    EnumKind::$kind.table().named(name).map(|case| Self(case.value))
                }
            }

            impl fmt::Display for $kind {
                #[inline]
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    EnumKind::$kind.write(self.0, f)
                }
            }

            impl fmt::Debug for $kind {
                #[inline]
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    EnumKind::$kind.write(self.0, f)
                }
            }

            mask_operations!($kind $category);
        )*
    };
}

include!("generated/enums.rs");
