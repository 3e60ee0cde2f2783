//! MLIR's `arith` dialect: arithmetic on integers and floats, and on vectors and tensors of them.

mod casts;
mod compare;
mod constants;
mod flags;
mod floats;
mod integers;

pub use casts::*;
pub use compare::*;
pub use constants::*;
pub use flags::{cannot_wrap, has_fast_math, map_fast_floats};
pub use floats::*;
pub use integers::*;
use spirula::rules::Library;
use spirula::{Dialect, Traits};

const LANEWISE: Traits = Traits::PURE.union(Traits::ELEMENTWISE);

/// The attribute that replaces MLIR's default data layout, and so may give `index` another width.
const DATA_LAYOUT: &str = "dlti.dl_spec";

/// What rule files can `use`.
const LIBRARIES: &[Library] = &[
    Library::new("arith/logic.rules", include_str!("../rules/logic.rules")),
    Library::new("arith/integers.rules", include_str!("../rules/integers.rules")),
    Library::new("arith/signed.rules", include_str!("../rules/signed.rules")),
    Library::new("arith/unsigned.rules", include_str!("../rules/unsigned.rules")),
    Library::new("arith/floats.rules", include_str!("../rules/floats.rules")),
];

/// The dialect, for [`Context::new`](spirula::Context::new). To fold ops on poison, the context needs `ub` too.
pub fn dialect() -> Dialect {
    let ops = [constant_ops(), integer_ops(), float_ops(), cast_ops(), comparison_ops()];
    let dialect = Dialect::new("arith")
        .lazy()
        .libraries(LIBRARIES)
        .ops(ops.into_iter().flatten())
        .attrs(flags::attrs())
        .opens_index_width_if(|view, op| view.attr(op, DATA_LAYOUT).is_some())
        .constants(constant_op);
    with_constraints(dialect)
}
