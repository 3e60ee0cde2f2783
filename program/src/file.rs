//! The file: a header, and then the plan, the SPIR-V and the weights.

use crate::validate::validate;
use crate::{Error, Kernel, Plan};

const MAGIC: &[u8; 8] = b"SPIRULA\0";

/// The version that this release writes.
pub const VERSION: u32 = 1;

/// Each section of the file, and each constant in the weights, starts at a multiple of this.
pub const WEIGHT_ALIGNMENT: usize = 64;

const VERSION_AT: usize = 8;
const CHECKSUM_AT: usize = 12;
/// The three lengths start here, and so does what the checksum covers.
const LENGTHS_AT: usize = 16;
const HEADER_BYTES: usize = 40;

/// A program, which borrows the bytes of its file. Its plan is valid.
///
/// ```
/// use spirula_program::{Plan, Program};
///
/// let file = Program::write(&Plan::default(), &[], 4, |weights| weights.fill(7));
/// assert_eq!(Program::read(&file)?.weights(), [7; 4]);
/// # Ok::<(), spirula_program::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Program<'a> {
    plan: Plan,
    spirv: &'a [u8],
    weights: &'a [u8],
}

/// Where the sections start, and where the file ends.
fn places([plan, spirv, weights]: [usize; 3]) -> Option<([usize; 3], usize)> {
    let after = |start: usize, length: usize| start.checked_add(length)?.checked_next_multiple_of(WEIGHT_ALIGNMENT);
    let plan_at = after(0, HEADER_BYTES)?;
    let spirv_at = after(plan_at, plan)?;
    let weights_at = after(spirv_at, spirv)?;
    Some(([plan_at, spirv_at, weights_at], weights_at.checked_add(weights)?))
}

impl<'a> Program<'a> {
    /// Whether these bytes start as a program does.
    pub fn is_program(file: &[u8]) -> bool {
        file.starts_with(MAGIC)
    }

    /// Reads a file, and checks its checksum and its plan.
    pub fn read(file: &'a [u8]) -> Result<Self, Error> {
        if !Self::is_program(file) {
            return Err(Error::NotAProgram);
        }
        let header: &[u8; HEADER_BYTES] = file.first_chunk().ok_or(Error::Damaged("its header is cut short".into()))?;
        let (words, _) = header.as_chunks::<4>();
        let version = u32::from_le_bytes(words[VERSION_AT / 4]);
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let (lengths, _) = header[LENGTHS_AT..].as_chunks::<8>();
        let lengths =
            [0, 1, 2].map(|section| usize::try_from(u64::from_le_bytes(lengths[section])).unwrap_or(usize::MAX));
        let Some((starts, _)) = places(lengths).filter(|&(_, end)| end == file.len()) else {
            return Err(Error::Damaged(format!("it has {} bytes, which is not what its header says", file.len())));
        };
        if crc32fast::hash(&file[LENGTHS_AT..]) != u32::from_le_bytes(words[CHECKSUM_AT / 4]) {
            return Err(Error::Damaged("its checksum is wrong".into()));
        }
        let [plan, spirv, weights] = [0, 1, 2].map(|section| &file[starts[section]..][..lengths[section]]);
        let plan = serde_json::from_slice(plan).map_err(|error| Error::Damaged(format!("in its plan, {error}")))?;
        validate(&plan, spirv.len(), weights.len()).map_err(Error::Damaged)?;
        Ok(Self { plan, spirv, weights })
    }

    /// Makes a file. `fill` writes the weights in place, over zeros, so that they are not copied again.
    pub fn write(plan: &Plan, spirv: &[u8], weight_bytes: usize, fill: impl FnOnce(&mut [u8])) -> Vec<u8> {
        let plan = serde_json::to_vec(plan).expect("a plan has no map with keys that JSON lacks");
        let lengths = [plan.len(), spirv.len(), weight_bytes];
        let ([plan_at, spirv_at, weights_at], end) = places(lengths).expect("the sections fit in memory");
        let mut file = vec![0; end];
        fill(&mut file[weights_at..]);
        let mut put = |at: usize, bytes: &[u8]| file[at..][..bytes.len()].copy_from_slice(bytes);
        put(0, MAGIC);
        put(VERSION_AT, &VERSION.to_le_bytes());
        put(LENGTHS_AT, lengths.map(|length| (length as u64).to_le_bytes()).as_flattened());
        put(plan_at, &plan);
        put(spirv_at, spirv);
        let checksum = crc32fast::hash(&file[LENGTHS_AT..]);
        file[CHECKSUM_AT..LENGTHS_AT].copy_from_slice(&checksum.to_le_bytes());
        file
    }

    /// How to run the model.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The module of one of the plan's kernels.
    pub fn spirv(&self, kernel: &Kernel) -> &'a [u8] {
        let [start, end] = kernel.spirv.map(|place| place as usize);
        &self.spirv[start..end]
    }

    /// The contents of the constant buffers.
    pub fn weights(&self) -> &'a [u8] {
        self.weights
    }
}
