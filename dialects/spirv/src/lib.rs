//! The SPIR-V dialect for spirula, with a binary reader and writer.

pub mod attrs;
pub mod build;
pub mod cfg;
pub mod grammar;
pub mod ops;
pub mod types;

mod analysis;
mod binary;
mod interfaces;
mod semantics;
mod syntax;
mod target;
mod transforms;
mod verify;

use spirula::rules::Library;
use spirula::{Body, Dialect, OpId};

pub use analysis::defaults::default_value;
pub use analysis::{
    MergeResources, accesses, any_member, can_merge, declares, has_invariant_output, is_access_chain, is_debug_info,
    is_plain_access, is_resource, literals, must_feed_access,
};
pub use attrs::{abi, constant};
pub use binary::assemble::{read_assembly, read_literal};
pub use binary::assembly::{disassemble, write_assembly};
#[cfg(feature = "rspirv")]
pub use binary::bridge::{from_rspirv, to_rspirv};
pub use binary::is_binary;
pub use binary::link::{LinkOptions, link};
pub use binary::read::{read, round_trip};
pub use binary::renumber::{Numbering, write_numbered};
pub use binary::write::{write, write_bytes, write_entry_points, write_op};
pub use cfg::check::check_structure;
pub use cfg::flatten::{flatten_regions, flattened};
pub use grammar::enums::*;
pub use interfaces::debug::forget_in_debug_info;
pub use ops::keys;
pub use target::requirements::Requirements;
pub use target::{Device, DeviceKind, TargetEnv, has_physical_addressing};
pub use transforms::returns::return_once;
pub use types::composite::{ArrayType, CooperativeMatrixType, MatrixType, PointerType, RuntimeArrayType};
pub use types::image::{ImageDescription, ImageType, SampledImageType};
pub use types::opaque::{PipeType, PlainType, TensorType, UntypedPointerType};
pub use types::structs::{Member, StructType};
pub use types::with_plain_numbers;
pub use verify::invariants::check_frozen;
pub use verify::logically_match;

/// How deeply the types and constants of a binary may nest.
const MAX_DEPTH: u32 = 300;

/// What rule files can `use`.
const LIBRARIES: &[Library] = &[
    Library::new("spirv/logic.rules", include_str!("../rules/logic.rules")),
    Library::new("spirv/integers.rules", include_str!("../rules/integers.rules")),
    Library::new("spirv/signed.rules", include_str!("../rules/signed.rules")),
    Library::new("spirv/unsigned.rules", include_str!("../rules/unsigned.rules")),
    Library::new("spirv/floats.rules", include_str!("../rules/floats.rules")),
    analysis::natives::NATIVES,
];

/// The `spirv` dialect.
pub fn dialect() -> Dialect {
    let dialect = Dialect::new("spirv").lazy().libraries(LIBRARIES).ops(ops::declare::definitions());
    let parts =
        [ops::constraints::attach, interfaces::attach_dialect, semantics::attach_dialect, syntax::attach_dialect];
    parts.into_iter().fold(dialect, |dialect, attach| attach(dialect))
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
