//! MLIR's index dialect for spirula.
