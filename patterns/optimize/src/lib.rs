//! A SPIR-V shader optimizer: `-O`, and each of its passes alone. `docs/optimize.md` says what they may change.
//!
//! ```
//! use spirula::{Context, Module, Pipeline};
//! use spirula_optimize::{Options, optimize};
//!
//! let cx = Context::new([spirula_spirv::dialect()]);
//! let pipeline = Pipeline::new([optimize(&cx, &Options::default())?]);
//! pipeline.run(&mut Module::new(&cx))?;
//! # Ok::<(), spirula::Error>(())
//! ```

mod control;
mod dead;
mod descriptors;
mod flags;
mod hlsl;
mod memory;
mod pipeline;
mod robust;
mod specialize;
mod strip;

pub use dead::Preserve;
pub use flags::passes;
pub use pipeline::{Options, optimize};
