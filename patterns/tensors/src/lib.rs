//! Fusion, tiling and vectorization of linalg on tensors, for spirula.

mod edit;
mod fusion;
mod generalize;
mod unit_dims;

pub use fusion::{can_fuse_elementwise, fuse_elementwise, fuse_elementwise_ops};
pub use generalize::{generalize, generalize_named_ops};
use spirula::PassDef;
pub use unit_dims::{RankReduction, drop_unit_dims, fold_unit_extent_dims};

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    vec![generalize::definition(), fusion::definition(), unit_dims::definition()]
}
