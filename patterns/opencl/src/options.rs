//! The choices that a user has, and their names on the command line.

use std::str::FromStr;

use spirula::{PassOptions, Result};

/// How kernels are compiled. The default is the ABI that `docs/opencl.md` describes first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// Use the device's own math instructions, and let it contract and reorder arithmetic.
    pub native_math: bool,
    /// Images of integers hold signed ones.
    pub signed_images: bool,
    /// Program-scope constants form one storage buffer, which the host fills from the reflection.
    pub constants_in_storage_buffer: bool,
    /// Where `get_global_offset` comes from.
    pub global_offset: GlobalOffset,
    /// The most bytes of push constants. Larger by-value arguments go in a buffer.
    pub max_push_constant_size: u32,
    /// Write `NonSemantic.ClspvReflection` instructions.
    pub reflection: bool,
    /// The host may cut a range into regions, each dispatched with a workgroup size of its own.
    pub non_uniform_work_groups: bool,
    /// How many bytes the buffer of `printf` has.
    pub printf_buffer_size: u32,
    /// The host is clvk.
    pub clvk: bool,
    /// Whether the host can say that a buffer is null or overlaps another, or has promised that none is or does.
    pub host_locates_buffers: bool,
}

/// Where `get_global_offset` comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GlobalOffset {
    /// It is zero.
    Zero,
    /// Three specialization constants.
    SpecConstants,
    /// The first 12 bytes of the push constants.
    PushConstant,
}

impl FromStr for GlobalOffset {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "zero" => Ok(GlobalOffset::Zero),
            "spec-constants" => Ok(GlobalOffset::SpecConstants),
            "push-constant" => Ok(GlobalOffset::PushConstant),
            _ => Err("expected zero, spec-constants or push-constant"),
        }
    }
}

/// An option's name and help.
pub(crate) type Declared = (&'static str, &'static str);

pub(crate) const NATIVE_MATH: Declared =
    ("native-math", "uses the device's own math instructions, whatever their accuracy");
pub(crate) const SIGNED_IMAGES: Declared = ("signed-images", "images of integers hold signed ones");
pub(crate) const CONSTANTS: Declared =
    ("constants-in-storage-buffer", "program-scope constants form one buffer that the host fills");
pub(crate) const GLOBAL_OFFSET: Declared =
    ("global-offset", "where it comes from: zero (default), spec-constants or push-constant");
pub(crate) const PUSH_SIZE: Declared =
    ("max-push-constant-size", "by-value arguments of more bytes go in a buffer (128)");
pub(crate) const REFLECTION: Declared = ("reflection", "false leaves out the ClspvReflection instructions");
pub(crate) const NON_UNIFORM: Declared =
    ("non-uniform-work-groups", "the global size need not be a multiple of the work-group size");
pub(crate) const PRINTF_SIZE: Declared = ("printf-buffer-size", "the bytes of the buffer that printf fills (1048576)");
pub(crate) const CLVK: Declared = ("clvk", "numbers the descriptor sets and writes the reflection as clvk reads them");
pub(crate) const DISTINCT: Declared =
    ("distinct-buffers", "with clvk, promises that no buffer that a kernel asks about is null or overlaps another");

impl Options {
    pub(crate) fn read(given: &PassOptions) -> Result<Self> {
        Ok(Options {
            native_math: given.flag(NATIVE_MATH.0)?,
            signed_images: given.flag(SIGNED_IMAGES.0)?,
            // clvk numbers each kernel's sets without gaps, so no one number would suit all kernels.
            constants_in_storage_buffer: given.flag(CONSTANTS.0)? && !given.flag(CLVK.0)?,
            global_offset: given.get(GLOBAL_OFFSET.0)?.unwrap_or(GlobalOffset::Zero),
            max_push_constant_size: given.get(PUSH_SIZE.0)?.unwrap_or(128),
            reflection: given.all(REFLECTION.0).next().is_none() || given.flag(REFLECTION.0)?,
            non_uniform_work_groups: given.flag(NON_UNIFORM.0)?,
            printf_buffer_size: given.get(PRINTF_SIZE.0)?.unwrap_or(1 << 20),
            clvk: given.flag(CLVK.0)?,
            // clvk sets no specialization constants but those that clspv knows.
            host_locates_buffers: !given.flag(CLVK.0)? || given.flag(DISTINCT.0)?,
        })
    }
}
