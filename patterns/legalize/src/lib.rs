//! Type legalization that every lowering to SPIR-V needs.
