//! The dialect's attributes other than enums and constants.

pub mod abi;
pub mod constant;
pub(crate) mod decoration;

use spirula::{Attr, Context, Mnemonic, Type};

/// `#spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>`; see [`Requirements`](crate::Requirements).
pub(crate) const VCE: Mnemonic = Mnemonic::named("spirv.vce");
/// `#spirv.line<"a.frag", 12, 3>`: a name and two integers.
pub(crate) const LINE: Mnemonic = Mnemonic::named("spirv.line");
/// `#spirv.opcode<OpIAdd>`: the number of a core instruction.
pub const OPCODE: Mnemonic = Mnemonic::named("spirv.opcode");
/// `#spirv.linkage_attributes<...>`: a name, and a linkage type attribute.
pub const LINKAGE_ATTRIBUTES: Mnemonic = Mnemonic::named("spirv.linkage_attributes");
/// `#spirv.cache_control_load_intel<...>`: the cache level and the control, both integers.
pub(crate) const CACHE_CONTROL_LOAD: Mnemonic = Mnemonic::named("spirv.cache_control_load_intel");
/// `#spirv.cache_control_store_intel<...>`: the cache level and the control, both integers.
pub(crate) const CACHE_CONTROL_STORE: Mnemonic = Mnemonic::named("spirv.cache_control_store_intel");

/// A literal word, as `i32`.
pub fn word(cx: &Context, value: u32) -> Attr {
    cx.int_attr(Type::I32, value.into())
}

/// An array of literal words, such as the indices of `spirv.CompositeExtract`.
pub fn words(cx: &Context, values: &[u32]) -> Attr {
    cx.array_attr(&values.iter().map(|&value| word(cx, value)).collect::<smallvec::SmallVec<[Attr; 4]>>())
}

/// The word that an integer attribute holds, whether it is read as signed or not.
pub fn as_word(cx: &Context, attr: Attr) -> Option<u32> {
    attr.as_int(cx).filter(|value| (i64::from(i32::MIN)..=u32::MAX.into()).contains(value)).map(|value| value as u32)
}
