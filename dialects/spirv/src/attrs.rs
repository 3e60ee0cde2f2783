//! The dialect's attributes other than enums and constants.

use spirula::{Attr, Context, Mnemonic, Param, Type};

use crate::{Capability, Version};

/// `#spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>`; see [`Requirements`].
pub const VCE: Mnemonic = Mnemonic::named("spirv.vce");
/// `#spirv.line<"a.frag", 12, 3>`: a name and two integers.
pub const LINE: Mnemonic = Mnemonic::named("spirv.line");
/// `#spirv.opcode<OpIAdd>`: the number of a core instruction.
pub const OPCODE: Mnemonic = Mnemonic::named("spirv.opcode");
/// `#spirv.linkage_attributes<...>`: a name, and a linkage type attribute.
pub const LINKAGE_ATTRIBUTES: Mnemonic = Mnemonic::named("spirv.linkage_attributes");
/// `#spirv.cache_control_load_intel<...>`: the cache level and the control, both integers.
pub const CACHE_CONTROL_LOAD: Mnemonic = Mnemonic::named("spirv.cache_control_load_intel");
/// `#spirv.cache_control_store_intel<...>`: the cache level and the control, both integers.
pub const CACHE_CONTROL_STORE: Mnemonic = Mnemonic::named("spirv.cache_control_store_intel");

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

/// A version with capabilities and extensions: what a module requires, or what a target has.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Requirements {
    /// The version of SPIR-V.
    pub version: Version,
    /// The capabilities, as they are listed; those that they imply are not added.
    pub capabilities: Vec<Capability>,
    /// The names of the extensions.
    pub extensions: Vec<String>,
}

impl Requirements {
    /// A version with these capabilities and extensions.
    pub fn new(version: Version, capabilities: &[Capability], extensions: &[&str]) -> Self {
        Self { version, capabilities: capabilities.into(), extensions: extensions.iter().map(|&e| e.into()).collect() }
    }

    /// Reads a `#spirv.vce` attribute.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[Param::Int(version), Param::Attr(capabilities), Param::Attr(extensions)] = attr.params(cx, VCE)? else {
            return None;
        };
        Some(Self {
            version: Version::from_word(version.try_into().ok()?)?,
            capabilities: capabilities.as_array(cx)?.iter().map(|&c| Capability::of(cx, c)).collect::<Option<_>>()?,
            extensions: extensions.as_array(cx)?.iter().map(|e| e.as_str(cx).map(From::from)).collect::<Option<_>>()?,
        })
    }

    /// The `#spirv.vce` attribute.
    pub fn attr(&self, cx: &Context) -> Attr {
        let capabilities: Vec<_> = self.capabilities.iter().map(|capability| capability.attr(cx)).collect();
        let extensions: Vec<_> = self.extensions.iter().map(|extension| cx.string_attr(extension)).collect();
        let version = Param::Int(self.version.word().into());
        cx.dialect_attr(VCE, &[version, cx.array_attr(&capabilities).into(), cx.array_attr(&extensions).into()])
    }

    /// Whether `wanted` is listed, or implied by a capability that is.
    pub fn has(&self, wanted: Capability) -> bool {
        fn implies(capability: Capability, wanted: Capability) -> bool {
            let row = crate::grammar::EnumKind::Capability.table().get(capability.0);
            let implied = row.map_or(&[][..], |row| row.availability.capabilities);
            capability == wanted || implied.iter().any(|&other| implies(other, wanted))
        }
        self.capabilities.iter().any(|&capability| implies(capability, wanted))
    }
}
