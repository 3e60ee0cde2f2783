//! The transformations that the framework's general passes ask of this dialect, through its `interfaces`. They are here,
//! and not among the patterns, so that `--inline` and `--mem2reg` work wherever the dialect is loaded.

pub(crate) mod invariance;
pub(crate) mod private;
pub(crate) mod returns;
