//! The choices that a user has in a lowering.

use spirula::{PassDef, PassOptions, Result, Type};

const WIDE_INDEX: &str = "use-64bit-index";
const NARROW_F64: &str = "narrow-f64";

/// The options of [`gpu_to_vulkan`](crate::gpu_to_vulkan). The default has a 32-bit `index`, and narrows nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Options {
    pub(crate) has_wide_index: bool,
    pub(crate) narrows_f64: bool,
}

impl Options {
    /// Makes `index` an `i64`, which memrefs of 2³¹ elements or more need.
    pub fn use_64bit_index(self, has_wide_index: bool) -> Self {
        Self { has_wide_index, ..self }
    }

    /// On a target without Float64, computes `f64` arithmetic in `f32`. Without this, such arithmetic is refused.
    pub fn narrow_f64(self, narrows_f64: bool) -> Self {
        Self { narrows_f64, ..self }
    }

    pub(crate) fn index_type(self) -> Type {
        if self.has_wide_index { Type::I64 } else { Type::I32 }
    }

    pub(crate) fn read(given: &PassOptions) -> Result<Self> {
        Ok(Self { has_wide_index: given.flag(WIDE_INDEX)?, narrows_f64: given.flag(NARROW_F64)? })
    }

    /// Declares the options of every lowering.
    pub(crate) fn declare(pass: PassDef) -> PassDef {
        pass.option(WIDE_INDEX, "makes index an i64, not an i32")
    }

    /// Declares those that only the lowering of whole kernels has.
    pub(crate) fn declare_for_kernels(pass: PassDef) -> PassDef {
        pass.option(NARROW_F64, "computes f64 arithmetic in f32 if the target lacks Float64")
    }
}
