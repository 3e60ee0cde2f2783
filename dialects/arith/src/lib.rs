//! MLIR's arith dialect for spirula.
