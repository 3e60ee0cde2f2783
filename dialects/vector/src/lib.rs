//! MLIR's vector dialect for spirula.
