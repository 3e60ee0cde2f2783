//! Every spirula dialect, pass and pipeline, and the command line that runs them.
//!
//! A [`Compiler`] is built once, from the flags that `spirula-opt` takes, and then compiles any number of inputs:
//!
//! ```
//! let compiler = spirula_opt::Compiler::new(["--mlir-print-op-generic"])?;
//! let output = compiler.compile("empty.mlir", b"module {}")?;
//! assert!(output.starts_with(b"\"builtin.module\"()"));
//! # Ok::<(), spirula_opt::spirula::Error>(())
//! ```
//!
//! A [`Tool`] adds your own dialects and passes to these, and gives them the whole command line and file tests.

#[cfg(feature = "cli")]
mod cli;
mod compiler;
mod dot;
#[cfg(feature = "file-tests")]
mod file_tests;
mod hints;
mod host_code;
mod input;
pub mod npy;
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line reads the help of a flag"))]
mod options;
mod pass_pipeline;
mod registry;
mod spirv_opt;
mod tool;
mod user_rules;

#[cfg(feature = "cli")]
pub use cli::{Outcome, replace_file};
pub use compiler::Compiler;
#[cfg(feature = "file-tests")]
pub use file_tests::FileTests;
pub use registry::Format;
pub use tool::Tool;
pub use user_rules::Rules;

pub use spirula;
pub use spirula_affine as affine;
pub use spirula_arith as arith;
pub use spirula_bufferization as bufferization;
pub use spirula_cf as cf;
pub use spirula_func as func;
pub use spirula_gpu as gpu;
pub use spirula_index as index;
pub use spirula_layout as layout;
pub use spirula_linalg as linalg;
pub use spirula_math as math;
pub use spirula_memref as memref;
#[cfg(feature = "tensors")]
pub use spirula_models as models;
#[cfg(feature = "tensors")]
pub use spirula_plan as plan;
pub use spirula_scf as scf;
pub use spirula_spirv as spirv;
pub use spirula_tensor as tensor;
#[cfg(feature = "tensors")]
pub use spirula_tm_tensor as tm_tensor;
pub use spirula_ub as ub;
pub use spirula_vector as vector;
