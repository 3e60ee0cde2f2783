//! MLIR's gpu dialect for spirula.
