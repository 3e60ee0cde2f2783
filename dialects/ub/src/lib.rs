//! MLIR's ub dialect for spirula.
