//! Fusion, tiling and vectorization of linalg on tensors, for spirula.

mod edit;
mod extents;
mod fusion;
mod generalize;
mod tiling;
mod to_loops;
mod unit_dims;
mod vectorize;

pub use fusion::{can_fuse_elementwise, fuse_elementwise, fuse_elementwise_ops};
pub use generalize::{generalize, generalize_named_ops};
use spirula::PassDef;
pub use tiling::{Tiled, Tiling, fuse_producer, tile, tile_and_fuse};
pub use to_loops::{to_loops, to_parallel_loops};
pub use unit_dims::{RankReduction, drop_unit_dims, fold_unit_extent_dims};
pub use vectorize::vectorize;

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    let mut passes = vec![generalize::definition(), fusion::definition(), unit_dims::definition()];
    passes.extend([tiling::definition(), vectorize::definition()]);
    passes.extend(to_loops::definitions());
    passes
}
