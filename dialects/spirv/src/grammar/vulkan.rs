//! The capabilities and extensions that the Vulkan registry allows a module to declare, and what a device needs for each.

use super::enums::Capability;

/// One way for a device to have a capability or an extension of SPIR-V.
pub(crate) enum Enable {
    /// It has Vulkan 1.N or later.
    Version(u8),
    /// It has this extension of Vulkan.
    Extension(&'static str),
    /// This feature or property is true.
    Member(&'static str),
    /// This property has this flag.
    Flag(&'static str, &'static str),
}

use Enable::{Extension, Flag, Member, Version};

// `CAPABILITIES` is sorted by number, and has the `N` of the first Vulkan 1.N with each. `EXTENSIONS` is sorted by name.
include!("generated/vulkan.rs");

/// Whether some device of Vulkan 1.`minor` may have this capability.
pub(crate) fn has_capability(minor: u8, capability: Capability) -> bool {
    let found = CAPABILITIES.binary_search_by_key(&capability, |&(listed, ..)| listed);
    found.is_ok_and(|index| CAPABILITIES[index].1 <= minor)
}

/// Whether some Vulkan device may have this extension of SPIR-V.
pub(crate) fn has_extension(extension: &str) -> bool {
    EXTENSIONS.binary_search_by_key(&extension, |&(name, _)| name).is_ok()
}

/// Each capability, with the conditions of which any one enables it.
pub(crate) fn capabilities() -> impl Iterator<Item = (Capability, &'static [Enable])> {
    CAPABILITIES.iter().map(|&(capability, _, conditions)| (capability, conditions))
}

/// Each extension of SPIR-V, with the conditions of which any one enables it.
pub(crate) fn extensions() -> impl Iterator<Item = (&'static str, &'static [Enable])> {
    EXTENSIONS.iter().copied()
}
