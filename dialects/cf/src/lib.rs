//! MLIR's cf dialect for spirula.
