//! The spirv dialect's syntax, what its ops compute, and its own passes.

mod evaluate;
mod invariants;
mod mlir_ops;
mod shared_types;
mod update_vce;
