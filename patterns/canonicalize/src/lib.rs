//! Canonicalization rules for spirula's dialects.
