//! What a module requires of a target, as its `#spirv.vce` attribute says.

use spirula::{Attr, Context, Param};

use crate::attrs::VCE;
use crate::{Capability, Version};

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

    /// Whether this extension is listed.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.iter().any(|listed| listed == extension)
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
