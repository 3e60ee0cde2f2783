//! Explicit SPIR-V buffer layout as spirula rules.
