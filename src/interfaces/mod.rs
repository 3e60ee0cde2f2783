//! What an op tells the general passes beyond its traits. Attach each with [`OpDef::with`](crate::OpDef::with).
//!
//! | Interface | On | Serves |
//! | --- | --- | --- |
//! | [`Call`], [`Callable`], [`Return`] | calls, functions, returns | `--inline` |
//! | [`Branch`], [`RegionBranch`] | conditional branches, ops that run their regions | `--sccp` |
//! | [`Loop`] | ops that repeat their regions | `--loop-invariant-code-motion` |
//! | [`Slot`], [`SlotUser`] | local variables and the ops on their addresses | `--mem2reg`, `--sroa` |
//! | [`Globals`] | symbol tables | `--mem2reg`, `--sroa` |
//! | [`Linkage`] | symbol tables | `--symbol-dce`, `--inline` |
//! | [`Foldable`] | dialects | folding, `--sccp` |
//! | [`DebugAttrs`] | dialects | `--cse`, `--strip-debuginfo` |

mod calls;
mod control;
mod memory;
mod symbols;

pub use calls::{Call, CallSite, Callable, Inlined, Inlining, Return};
pub use control::{Branch, Loop, RegionBranch, Transfer};
pub use memory::{Access, Globals, Parts, Slot, SlotUser};
pub use symbols::{DebugAttrs, Foldable, Linkage};
