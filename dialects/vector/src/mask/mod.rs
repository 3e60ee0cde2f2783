//! The ops that make masks, and `vector.mask`, which applies one to another op.

mod boxes;
mod region;

pub(crate) use region::pinned_if_masked;
pub use region::{masked_op, masking_op};
use spirula::Traits;

spirula::ops! {
    pub(crate) fn mask_ops;
    /// The mask that is set in a box of these sizes at the first lane. The size of a scalable dimension is scaled too.
    CONSTANT_MASK = "vector.constant_mask": signature("{mask_dim_sizes: i64_array} -> (result: bool_vector)")
        .format("$mask_dim_sizes attr-dict `:` type(results)")
        .traits(Traits::PURE).verify(boxes::verify_constant).evaluate(boxes::evaluate_constant);
    /// The mask that is set where each index is less than its operand.
    CREATE_MASK = "vector.create_mask": signature("(sizes: index*) -> (result: bool_vector)")
        .format("$sizes attr-dict `:` type(results)")
        .traits(Traits::PURE).verify(boxes::verify_created).evaluate(boxes::evaluate_created);
    /// Runs the one reduction, contraction, outer product, transfer or gather in its region where the mask is set.
    MASK = "vector.mask": signature("(mask: mask, passthru: any?) -> (results: any*) regions(maskRegion)")
        .syntax(region::parse, region::print)
        .traits(Traits::SINGLE_BLOCK | Traits::RECURSIVE_EFFECTS).verify(region::verify).execute(region::execute);
    /// Ends the region of a `vector.mask`, and gives it its results.
    YIELD = "vector.yield": signature("(values: any*)").format("attr-dict ($values^ `:` type($values))?")
        .traits(Traits::PURE | Traits::TERMINATOR | Traits::YIELDS);
}
