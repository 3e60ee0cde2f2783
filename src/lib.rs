//! An MLIR-like, multi-dialect IR with declarative rewrite rules.

pub mod num;
