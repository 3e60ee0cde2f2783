//! MLIR's func dialect for spirula.
