//! An MLIR-like, multi-dialect IR with declarative rewrite rules.

pub mod analysis;
pub mod builtin;
pub mod convert;
pub mod eval;
pub mod interfaces;
pub mod num;
pub mod passes;
pub mod rules;
pub mod text;

mod affine;
mod attrs;
mod context;
mod error;
mod ir;
mod location;
mod ops;
mod parametric;
mod pass;
mod rewrite;
mod types;
mod verify;

pub use affine::{AffineExpr, AffineMap, AffineOp};
pub use attrs::{Attr, AttrKind};
pub use context::{Context, Name};
pub use error::{Diagnostic, Error, Result, Severity, nearest_name};
pub use ir::{BlockId, Body, Edge, Mapping, Module, NewOp, OpId, Point, RegionId, Rewriter, Use, Value, View};
pub use location::{Loc, LocKind};
pub use ops::{Dialect, OpDef, OpKind, ParametricDef, Traits};
pub use parametric::{Mnemonic, Param, Parametric};
pub use pass::{Pass, PassDef, PassEvent, PassOptions, Pipeline};
pub use rewrite::{Greedy, Match, Observer, Pattern, Refusal};
pub use types::{DYNAMIC, Signedness, Type, TypeKind};
