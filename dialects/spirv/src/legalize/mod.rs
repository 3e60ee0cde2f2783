//! `--spirv-legalize-types`: repairs the types that lowerings leave behind.

mod convert;

pub use convert::convert_value;
