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
pub use flags::{cannot_wrap, map_fast_floats};
pub use floats::*;
pub use integers::*;
use spirula::{Dialect, Traits};

const LANEWISE: Traits = Traits::PURE.union(Traits::ELEMENTWISE);

/// The dialect, for [`Context::new`](spirula::Context::new). To fold ops on poison, the context needs `ub` too.
pub fn dialect() -> Dialect {
    let ops = [constant_ops(), integer_ops(), float_ops(), cast_ops(), comparison_ops()];
    let dialect = Dialect::new("arith").ops(ops.into_iter().flatten()).attrs(flags::attrs()).constants(constant_op);
    with_constraints(dialect)
}
