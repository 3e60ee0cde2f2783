//! Numbers as the IR holds them: integers of any width and floats of every format.
//!
//! All arithmetic here is exact or correctly rounded, and gives the same bits on every host.

mod float;
mod float_arithmetic;
mod float_format;
mod float_text;
mod int;
mod int_arithmetic;

pub use float::{Float, Rounding};
pub use float_format::FloatKind;
pub use int::{Int, Sign};
