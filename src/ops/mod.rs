//! Ops as data: definitions, their signatures and traits, and the dialects that group them.

mod check;
mod constraints;
mod cursor;
mod def;
mod dialect;
mod inference;
mod parametric_def;
mod reference;
mod signature;
mod signature_parser;
mod traits;
mod type_set;

pub(crate) use constraints::{AttrCheck, Constraint, TypeCheck, TypeFunction, TypeRelation};
pub(crate) use cursor::{Cursor, Mistake};
pub use def::{OpDef, OpKind};
pub(crate) use def::{Quoted, Source};
pub use dialect::Dialect;
pub(crate) use inference::{Inference, ResultTypes};
pub use parametric_def::ParametricDef;
pub(crate) use signature::*;
pub use traits::Traits;
pub(crate) use type_set::{TypeChoice, TypePattern, TypeSet};

/// A name or a description, which is either in the program or made at run time.
pub(crate) type Text = std::borrow::Cow<'static, str>;
