//! MLIR's memref dialect for spirula.
