//! The SPIR-V dialect for spirula, with a binary reader and writer.

pub mod abi;
pub mod attrs;
pub mod constant;
pub mod grammar;
pub mod keys;
pub mod ops;
pub mod types;

mod binary;
mod declare;
mod decoration;
mod enums;
mod flatten;
mod interfaces;
mod legalize;
mod semantics;
mod structure;
mod syntax;
mod target;
mod verify;

use spirula::Dialect;

pub use attrs::Requirements;
pub use binary::is_binary;
pub use enums::*;
pub use flatten::{flatten_regions, flattened};
pub use legalize::convert_value;
pub use structure::check_structure;
pub use target::TargetEnv;
pub use types::{
    ArrayType, CooperativeMatrixType, ImageDescription, ImageType, MatrixType, Member, PointerType, RuntimeArrayType,
    SampledImageType, StructType,
};

/// How deeply the types and constants of a binary may nest.
const MAX_DEPTH: u32 = 300;

/// The `spirv` dialect.
pub fn dialect() -> Dialect {
    syntax::attach_dialect(Dialect::new("spirv").ops(declare::definitions()))
}
