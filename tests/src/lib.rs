//! Helpers for spirula's integration tests.
