//! What ops on tensors and memrefs share: sizes that may be [`DYNAMIC`], lists of indices, slices and reassociations.

mod cast;
mod index;
mod reassociation;
mod slice;

pub use cast::check_cast;
pub use index::{Index, check_index_list};
pub use reassociation::{check_reassociation, compose_reassociations, reassociation, reassociation_attr};
pub use slice::{Slice, check_slice, dropped_dims};

use crate::DYNAMIC;

/// The product of two sizes, strides or offsets. It is [`DYNAMIC`] if that depends on one that is, or overflows.
pub fn product(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

/// The sum of two sizes, strides or offsets. It is [`DYNAMIC`] if either is, or if it overflows.
pub fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// Whether two sizes, strides or offsets can be the same at run time.
pub fn may_agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether two shapes can be the same at run time.
pub fn shapes_may_agree(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_agree(a, b))
}

/// All that two descriptions of one shape say together, or `None` if they contradict each other.
pub fn meet(a: &[i64], b: &[i64]) -> Option<Vec<i64>> {
    // `DYNAMIC` is less than any size.
    shapes_may_agree(a, b).then(|| a.iter().zip(b).map(|(&a, &b)| a.max(b)).collect())
}

/// The numbers for a message, as in `4, ?, 2`.
pub fn show(numbers: &[i64]) -> String {
    let show = |&number: &i64| if number == DYNAMIC { "?".to_owned() } else { number.to_string() };
    numbers.iter().map(show).collect::<Vec<_>>().join(", ")
}
