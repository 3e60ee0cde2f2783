//! MLIR's math dialect for spirula.
