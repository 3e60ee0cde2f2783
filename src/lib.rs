//! An MLIR-like, multi-dialect IR with declarative rewrite rules.

pub mod affine;
pub mod analysis;
pub mod builtin;
pub mod eval;
pub mod interfaces;
pub mod num;
pub mod passes;
pub mod rules;
pub mod shape;
pub mod text;

mod context;
mod dialect_file;
mod drivers;
mod error;
mod ir;
mod ops;
mod pipeline;
mod verify;

pub use affine::{AffineExpr, AffineMap, AffineOp};
pub use context::attrs::{Attr, AttrKind};
pub use context::location::{Loc, LocKind};
pub use context::parametric::{Mnemonic, Param, Parametric};
pub use context::replacer::TypeReplacer;
pub use context::types::{DYNAMIC, Signedness, Type, TypeKind};
pub use context::{Context, Name};
pub use drivers::{Greedy, Match, Observer, Pattern, PatternRoot, Refusal, Settled, convert};
pub use error::{Diagnostic, Error, ErrorKind, Position, Result, Severity, Span, catch_panic, nearest_name};
pub use ir::{
    BlockId, Body, BodyBuilder, Edge, Mapping, Module, NewOp, OpId, Point, RegionId, Rewriter, Use, Value, View,
};
pub use ops::{Dialect, OpDef, OpKind, ParametricDef, Traits};
pub use pipeline::{Pass, PassDef, PassEvent, PassOptions, Pipeline, PipelineRun};
pub use verify::Violations;
