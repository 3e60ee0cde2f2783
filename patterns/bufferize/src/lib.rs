//! Turns spirula's tensors into buffers.

use spirula::PassDef;

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    Vec::new()
}
