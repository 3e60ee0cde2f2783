//! What ops tell the general passes beyond their [`Traits`](crate::Traits).
//!
//! An interface of one hook is a method of [`OpDef`] or [`Dialect`]. One of several is a type here, which
//! [`OpDef::with`] attaches.
//!
//! | Interface | On | Serves |
//! | --- | --- | --- |
//! | [`OpDef::call`], [`Callable`], [`OpDef::inline_if`] | calls, functions, ops that cannot stand everywhere | `--inline` |
//! | [`OpDef::branch`], [`OpDef::region_branch`] | conditional branches, ops that run their regions | `--sccp` |
//! | [`ScopedOperands`] | ops that take only some values as operands | `--control-flow-sink`, `--lift-cf-to-scf` |
//! | [`Slot`], [`SlotUser`] | local variables and the ops on their addresses | `--mem2reg`, `--sroa` |
//! | [`OpDef::localize_globals`] | symbol tables | `--mem2reg`, `--sroa` |
//! | [`OpDef::internal_symbols`] | symbol tables | `--symbol-dce`, `--inline` |
//! | [`OpDef::repair_after_passes`], [`OpDef::protect_from_optimization`] | isolated ops | every pipeline |
//! | [`Dialect::fold_if`] | dialects | folding, `--sccp` |
//! | [`Dialect::opens_index_width_if`] | dialects | rules that ask `has_wide_index()` |
//! | [`Dialect::debug_attrs`] | dialects | `--cse`, `--strip-debuginfo` |

mod calls;
mod control;
mod index_width;
mod memory;
mod passes;
mod symbols;

pub use calls::{CallSite, Callable, Inlining};
pub(crate) use calls::{InlineIf, callee_of};
pub use control::{Induction, ScopedOperands, Transfer, inductions, taken_successor, transfers};
pub(crate) use control::{RegionBranch, transfers_given};
pub(crate) use index_width::{NarrowIndex, has_wide_index};
pub use memory::{Access, Parts, Slot, SlotUser};
pub(crate) use passes::{protect_ops, release_ops, repair_changed_bodies};
pub(crate) use symbols::{DebugAttrs, FoldIf, Globals, discardable};

#[cfg(doc)]
use crate::{Dialect, OpDef};
