//! Dialect conversion: rewrites ops until a [`Target`] finds them legal, while a [`TypeConverter`] changes types.
//!
//! Nothing is rolled back, so a pattern decides first and changes the IR after. A converted op stays in place until
//! its body is done, which lets the patterns of its users still see the original.

mod casts;
mod converter;
mod driver;
mod signatures;
mod target;
mod types;

pub use casts::reconcile_casts;
pub(crate) use casts::reconcile_pass;
pub use converter::Converter;
pub(crate) use converter::only_type;
pub use driver::Conversion;
pub(crate) use driver::apply_alone;
pub(crate) use signatures::carries_values;
pub(crate) use target::Legality;
pub use target::Target;
pub use types::TypeConverter;
