//! MLIR's `affine` dialect.

use spirula::Dialect;

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("affine").lazy().partial()
}
