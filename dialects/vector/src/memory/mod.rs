//! The ops that read and write buffers and tensors.

mod access;
mod execute;
mod transfer;
mod verify;

pub use access::Access;
pub(crate) use execute::{Masking, masked_access};
use spirula::{Body, OpDef, OpId, Traits};
pub use transfer::transfer_mask_type;

use crate::mask::pinned_if_masked;

const MASKED_LOAD_SIGNATURE: &str = "(base: ranked_memref, indices: index*, mask: mask, pass_thru: ranked_vector)
    {alignment: alignment?} -> (result: ranked_vector)";
const MASKED_LOAD_FORMAT: &str = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
    `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)";
const MASKED_STORE_SIGNATURE: &str =
    "(base: ranked_memref, indices: index*, mask: mask, valueToStore: ranked_vector) {alignment: alignment?}";
const MASKED_STORE_FORMAT: &str = "$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict
    `:` type($base) `,` type($mask) `,` type($valueToStore)";

spirula::ops! {
    pub(crate) fn memory_ops;
    /// Writes the lanes that the mask chooses to neighbouring elements, with no gaps.
    COMPRESS_STORE = "vector.compressstore":
        signature(MASKED_STORE_SIGNATURE).format(MASKED_STORE_FORMAT).stores().verify(verify::packed);
    /// Reads neighbouring elements into the lanes that the mask chooses. The others are those of `pass_thru`.
    EXPAND_LOAD = "vector.expandload":
        signature(MASKED_LOAD_SIGNATURE).format(MASKED_LOAD_FORMAT).loads().verify(verify::packed);
    /// Reads each lane that the mask chooses from its own offset along the last dimension.
    GATHER = "vector.gather":
        signature("(base: memref | tensor, offsets: index*, indices: offset_vector, mask: mask, pass_thru: ranked_vector)
                   {alignment: alignment?} -> (result: ranked_vector)")
        .format("$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
                 `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)")
        .loads().effects(effects).verify(verify::masked);
    /// Reads neighbouring elements of a buffer.
    LOAD = "vector.load":
        signature(r#"(base: ranked_memref, indices: index*) {nontemporal: bool = "false"?, alignment: alignment?}
                     -> (result: vector)"#)
        .format("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)").loads()
        .verify(verify::plain);
    /// Reads neighbouring elements where the mask is set. The other lanes are those of `pass_thru`.
    MASKED_LOAD = "vector.maskedload":
        signature(MASKED_LOAD_SIGNATURE).format(MASKED_LOAD_FORMAT).loads().verify(verify::masked);
    /// Writes neighbouring elements where the mask is set.
    MASKED_STORE = "vector.maskedstore":
        signature(MASKED_STORE_SIGNATURE).format(MASKED_STORE_FORMAT).stores().verify(verify::masked);
    /// Writes each lane that the mask chooses to its own offset along the last dimension.
    SCATTER = "vector.scatter":
        signature("(base: memref | tensor, offsets: index*, indices: offset_vector, mask: mask, valueToStore: ranked_vector)
                   {alignment: alignment?} -> (result: tensor?)")
        .format("$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $valueToStore attr-dict
                 `:` type($base) `,` type($indices) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?")
        .stores().effects(effects).verify(verify::masked);
    /// Writes neighbouring elements of a buffer.
    STORE = "vector.store":
        signature(r#"(valueToStore: vector, base: ranked_memref, indices: index*)
                     {nontemporal: bool = "false"?, alignment: alignment?}"#)
        .format("$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)")
        .stores().verify(verify::plain);
    /// Reads a box of a buffer or tensor, permuted, masked, and padded where it lies outside.
    TRANSFER_READ = "vector.transfer_read":
        signature("(base: memref | tensor, indices: index*, padding: any, mask: vector?)
                   {permutation_map: affine_map, in_bounds: array} -> (vector: vector)")
        .syntax(transfer::parse, transfer::print).loads().effects(effects).verify(transfer::verify);
    /// Writes a box of a buffer, or gives a tensor with that box replaced.
    TRANSFER_WRITE = "vector.transfer_write":
        signature("(valueToStore: vector, base: T, indices: index*, mask: vector?)
                   {permutation_map: affine_map, in_bounds: array} -> (result: T?) where T: memref | tensor")
        .syntax(transfer::parse, transfer::print).stores().effects(effects).verify(transfer::verify);
    /// The same memory, with its last dimensions seen as those of a vector element.
    TYPE_CAST = "vector.type_cast": signature("(memref: ranked_memref) -> (result: ranked_memref)")
        .format("$memref attr-dict `:` type($memref) `to` type($result)")
        .traits(Traits::PURE).view_of("memref").verify(verify::type_cast).execute(execute::type_cast);
}

/// What the declarations above have in common.
trait MemoryOp: Into<OpDef> {
    fn loads(self) -> OpDef {
        self.into().reads("base").execute(execute::access)
    }

    fn stores(self) -> OpDef {
        self.into().writes("base").execute(execute::access)
    }
}

impl MemoryOp for OpDef {}

/// A tensor is no memory. An access to one still may not be speculated, since it may lie out of bounds.
fn effects(body: &Body, op: OpId) -> Traits {
    let own = match body.operand_group(op, "base") {
        &[base] if body.ty(base).is_tensor(body.cx()) => Traits::NO_EFFECT,
        _ if body.def(op).has(Traits::READS) => Traits::READS,
        _ => Traits::WRITES,
    };
    pinned_if_masked(body, op, own)
}
