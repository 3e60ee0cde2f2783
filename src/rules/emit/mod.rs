//! Builds the result of a rule that has matched.

pub(crate) mod direct;
mod ops;
pub(crate) mod plan;
