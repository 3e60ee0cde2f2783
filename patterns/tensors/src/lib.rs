//! Fusion, tiling and vectorization of linalg on tensors, for spirula.

use spirula::PassDef;

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    Vec::new()
}
