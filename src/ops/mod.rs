//! Ops as data: definitions, their signatures and traits, and the dialects that group them.

mod constraints;
mod def;
mod dialect;
mod reference;
mod signature;
mod signature_parser;
mod traits;

pub use def::{OpDef, OpKind};
pub use dialect::{Dialect, ParametricDef};
pub(crate) use signature::*;
pub use traits::Traits;
