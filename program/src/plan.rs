//! The plan: what a host allocates, launches and checks. Items refer to each other by their positions.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Formula, Size};

/// How to run a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The tensors that the model takes.
    pub inputs: Vec<Input>,
    /// The tensors that it gives.
    pub outputs: Vec<Output>,
    /// The numbers that follow from the inputs' shapes. Each uses only earlier ones.
    pub formulas: Vec<Formula>,
    /// What must hold of those numbers before anything runs.
    pub checks: Vec<Check>,
    /// The device memory. Tensors whose lives do not overlap share a buffer.
    pub buffers: Vec<Buffer>,
    /// The compute shaders.
    pub kernels: Vec<Kernel>,
    /// The dispatches, in order.
    pub launches: Vec<Launch>,
    /// What the kernels check.
    pub assertions: Vec<Assertion>,
}

/// The type of a tensor's elements, named as in MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Element {
    /// A byte that is 0 or 1.
    I1,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

impl Element {
    /// The bytes that one element takes.
    pub fn bytes(self) -> u64 {
        match self {
            Self::I1 | Self::I8 => 1,
            Self::I16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A tensor that the host copies to the start of a buffer, in row-major order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The type of its elements.
    pub element: Element,
    /// Its sizes, with `None` for each that the caller chooses.
    pub shape: Vec<Option<u64>>,
    /// Where it goes.
    pub buffer: usize,
    /// Whether its elements are of MLIR's type `index`, so that they must pass [`are_indices`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub indices: bool,
}

/// Whether each of these `i64`s fits the 32 bits that an `index` has in a kernel.
pub fn are_indices(bytes: &[u8]) -> bool {
    bytes.as_chunks().0.iter().all(|&bytes| i32::try_from(i64::from_le_bytes(bytes)).is_ok())
}

/// A tensor that lies at the start of a buffer after a run, in row-major order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// The type of its elements.
    pub element: Element,
    /// Its sizes.
    pub shape: Vec<Size>,
    /// Where it is.
    pub buffer: usize,
}

/// An assertion on the shapes of the inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// A number that must not be zero.
    pub condition: Size,
    /// What to tell the user otherwise.
    pub message: String,
    /// The place in the model's source.
    pub source: String,
}

/// A storage buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// Its size.
    pub bytes: Size,
    /// Where its contents start in the weights, if it is constant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<u64>,
}

/// A compute entry point. It takes storage buffers at bindings 0, 1, ... of set 0, and 32-bit push constants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The name of the entry point.
    pub name: String,
    /// Where its module starts in the SPIR-V section, and where it ends.
    pub spirv: [u64; 2],
    /// The invocations of a workgroup, all along x.
    pub workgroup_size: u32,
    /// The workgroup memory that it uses, in bytes.
    pub shared_bytes: u32,
    /// How many buffers it takes.
    pub bindings: u32,
    /// How many push constants it takes.
    pub push_constants: u32,
    /// The cooperative matrices that it multiplies, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matrices: Option<Matrices>,
}

/// What a kernel that multiplies cooperative matrices needs of a device. They hold `f16`, and are summed in `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrices {
    /// M, N and K.
    pub sizes: [u32; 3],
    /// With larger subgroups, a workgroup would have too few of them.
    pub max_subgroup_size: u32,
}

/// One dispatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// What it runs.
    pub kernel: usize,
    /// Whether it must wait for all earlier launches, and see what they wrote.
    pub barrier: bool,
    /// The workgroups along x and y.
    pub groups: [Size; 2],
    /// About how many iterations the loops of one invocation make together, which some drivers limit.
    pub iterations: Size,
    /// The buffers, by binding.
    pub bindings: Vec<Binding>,
    /// The push constants.
    pub push_constants: Vec<Size>,
    /// The places in the model's source that it computes.
    pub source: Vec<String>,
}

/// The part of a buffer that a descriptor covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    /// The buffer.
    pub buffer: usize,
    /// Where the part starts.
    pub offset: u64,
    /// Its size.
    pub bytes: Size,
}

/// An assertion on the tensors' elements. The host zeroes the buffer before a run, and a kernel sets the word if it fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assertion {
    /// The buffer of flags.
    pub buffer: usize,
    /// Which 32-bit word of it.
    pub word: u32,
    /// What to tell the user.
    pub message: String,
    /// The place in the model's source.
    pub source: String,
}
