//! What the ops give that tell an invocation where it stands.

use spirula::eval::{Datum, Stop, Subgroup};
use spirula::num::Int;

use crate::{DIMENSIONS, keyword};

/// `number` as an `index`.
pub(crate) fn index(group: &Subgroup, number: usize) -> Result<Vec<Datum>, Stop> {
    Ok(vec![Int::new(group.inputs().result_width()?, number as i64).into()])
}

/// The one of `numbers` that the op's dimension names.
pub(crate) fn along(group: &Subgroup, [x, y, z]: [usize; 3]) -> Result<Vec<Datum>, Stop> {
    let inputs = group.inputs();
    match keyword(inputs.cx(), inputs.attr("dimension"), "gpu.dim", &DIMENSIONS).ok_or(Stop::Unknown)? {
        "x" => index(group, x),
        "y" => index(group, y),
        _ => index(group, z),
    }
}
