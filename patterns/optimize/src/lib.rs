//! A SPIR-V shader optimizer for spirula.
