//! The IR: flat arenas of ops, blocks, regions and values behind small handles.
//!
//! Invariant: a slot is never reused while its body lives, so a stale handle never names something else.

mod blocks;
mod body;
mod builder;
mod clone;
mod compact;
mod edges;
mod edit;
mod effects;
mod handles;
mod key;
mod module;
mod named;
mod new_op;
mod reachable;
mod reshape;
mod rewriter;
mod shed;
mod symbols;
mod values;
mod view;
mod walk;

pub use body::Body;
pub(crate) use body::Change;
pub use builder::BodyBuilder;
pub use clone::Mapping;
pub use edit::Point;
pub(crate) use effects::DeadOps;
pub use handles::{BlockId, Edge, OpId, RegionId, Use, Value};
pub(crate) use key::OpKey;
pub use module::Module;
pub use new_op::NewOp;
pub(crate) use new_op::PROPERTIES;
pub use rewriter::Rewriter;
pub(crate) use symbols::{Mentions, References};
pub(crate) use view::Settings;
pub use view::View;
