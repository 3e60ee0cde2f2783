//! MLIR's scf dialect for spirula.
