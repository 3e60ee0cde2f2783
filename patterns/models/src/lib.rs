//! Compiles models, as linalg on tensors, to Vulkan programs.

use spirula::PassDef;

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    Vec::new()
}
