//! The capabilities and extensions that the Vulkan registry allows a module to declare.

use super::enums::Capability;

// `CAPABILITIES` is sorted by number, and has the `N` of the first Vulkan 1.N with each. `EXTENSIONS` is sorted by name.
include!("generated/vulkan.rs");

/// Whether some device of Vulkan 1.`minor` may have this capability.
pub(crate) fn has_capability(minor: u8, capability: Capability) -> bool {
    let found = CAPABILITIES.binary_search_by_key(&capability, |&(listed, _)| listed);
    found.is_ok_and(|index| CAPABILITIES[index].1 <= minor)
}

/// Whether some Vulkan device may have this extension of SPIR-V.
pub(crate) fn has_extension(extension: &str) -> bool {
    EXTENSIONS.binary_search(&extension).is_ok()
}
