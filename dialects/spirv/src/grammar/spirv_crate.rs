//! Conversions between our enums and those of the `spirv` crate.
//!
//! Each of its values is one of ours. The other way can fail, since ours hold any number and the crate may be older than
//! our grammar.

use spirula::Error;

use super::enums;
use super::schema::{Instruction, Set};

fn unknown(kind: &str, value: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the spirv crate has no {kind} {value}"))
}

macro_rules! conversions {
    // The crate lacks this enum.
    (GatherModes value) => {};
    ($kind:ident value) => {
        conversions!($kind, |theirs: spirv::$kind| theirs as u32, spirv::$kind::from_u32);
    };
    ($kind:ident mask) => {
        conversions!($kind, |theirs: spirv::$kind| theirs.bits(), spirv::$kind::from_bits);
    };
    ($kind:ident, $to_number:expr, $from_number:expr) => {
        impl From<spirv::$kind> for enums::$kind {
            #[inline]
            fn from(theirs: spirv::$kind) -> Self {
                Self($to_number(theirs))
            }
        }

        impl TryFrom<enums::$kind> for spirv::$kind {
            type Error = Error;

            #[inline]
            fn try_from(ours: enums::$kind) -> Result<Self, Error> {
                $from_number(ours.0).ok_or_else(|| unknown(stringify!($kind), ours))
            }
        }
    };
}

macro_rules! enums {
    ($($kind:ident $category:ident $enumerants:tt)*) => { $(conversions!($kind $category);)* };
}

include!("generated/enums.rs");

/// The row of a core instruction. Its `kind` is the op that the instruction becomes.
impl TryFrom<spirv::Op> for &'static Instruction {
    type Error = Error;

    fn try_from(op: spirv::Op) -> Result<Self, Error> {
        Set::Core.instruction(op as u32).ok_or_else(|| Error::new(format_args!("Op{op:?} is newer than our grammar")))
    }
}

/// The opcode of a core instruction.
impl TryFrom<&Instruction> for spirv::Op {
    type Error = Error;

    fn try_from(row: &Instruction) -> Result<Self, Error> {
        let op = if row.set == Set::Core { Self::from_u32(row.opcode.into()) } else { None };
        op.ok_or_else(|| unknown("core instruction", row.name))
    }
}
