//! Numbers as the IR holds them: integers of any width and floats of every format.
//!
//! All arithmetic here is exact or correctly rounded, and gives the same bits on every host.
//!
//! While a rule is [proved](crate::rules::Prover), numbers are symbolic, and their operations build formulas. Code that
//! computes with these operations can be proved about. Code that takes the bits out, as with [`Int::to_i64`] or
//! [`Float::to_f64`], cannot.

mod float;
mod float_arithmetic;
mod float_format;
mod float_text;
mod int;
mod int_arithmetic;
pub(crate) mod symbolic;

pub use float::{Float, Rounding};
pub use float_format::FloatKind;
pub use int::{Int, Sign};
