//! The SPIR-V dialect for spirula, with a binary reader and writer.

pub mod abi;
pub mod attrs;
pub mod constant;
pub mod flow;
pub mod grammar;
pub mod keys;
pub mod ops;
pub mod types;

mod assembly;
mod binary;
#[cfg(feature = "rspirv")]
mod bridge;
mod declare;
mod decoration;
mod enums;
mod flatten;
mod interfaces;
mod legalize;
mod read;
mod requirements;
mod semantics;
mod structure;
mod syntax;
mod target;
mod verify;
mod write;

use spirula::{Body, Dialect, OpId, PassDef};

pub use assembly::write_assembly;
pub use binary::is_binary;
#[cfg(feature = "rspirv")]
pub use bridge::{from_rspirv, to_rspirv};
pub use enums::*;
pub use flatten::{flatten_regions, flattened};
pub use interfaces::{declares, is_debug_info, is_plain_access};
pub use legalize::{convert_value, legalize_types};
pub use read::read;
pub use requirements::Requirements;
pub use structure::check_structure;
pub use target::{TargetEnv, update_vce};
pub use types::composite::{ArrayType, CooperativeMatrixType, MatrixType, PointerType, RuntimeArrayType};
pub use types::image::{ImageDescription, ImageType, SampledImageType};
pub use types::opaque::{PipeType, PlainType, TensorType, UntypedPointerType};
pub use types::structure::{Member, StructType};
pub use write::{write, write_bytes, write_op};

/// How deeply the types and constants of a binary may nest.
const MAX_DEPTH: u32 = 300;

/// The `spirv` dialect.
pub fn dialect() -> Dialect {
    syntax::attach_dialect(semantics::attach_dialect(
        interfaces::attach_dialect(Dialect::new("spirv")).ops(declare::definitions()),
    ))
}

/// The `spirv.module` ops in a body at any depth, in order, each with the body that holds it.
pub fn modules(body: &Body) -> Vec<(&Body, OpId)> {
    let (mut found, mut pending) =
        (Vec::new(), Vec::from_iter(body.isolated_ops().into_iter().rev().map(|op| (body, op))));
    while let Some((body, op)) = pending.pop() {
        match body.inner(op) {
            _ if body.kind(op) == ops::MODULE => found.push((body, op)),
            Some(inner) => pending.extend(inner.isolated_ops().into_iter().rev().map(|op| (inner, op))),
            None => {}
        }
    }
    found
}

/// The dialect's passes.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new("spirv-legalize-types", "Repairs types that disagree, and widens odd integers", |_, _| {
            Ok(legalize_types())
        }),
        PassDef::new("spirv-update-vce", "Declares the least version, capabilities and extensions", |_, _| {
            Ok(update_vce())
        }),
    ]
}
