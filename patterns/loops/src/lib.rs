//! Lowers spirula's affine ops, and maps loops to GPU kernels.

use spirula::PassDef;

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    Vec::new()
}
