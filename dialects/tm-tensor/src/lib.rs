//! torch-mlir's `tm_tensor` dialect.

use spirula::Dialect;

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("tm_tensor").lazy().partial()
}
