//! Runs the kernels in `programs/`, each on the least target that it needs and on one that has everything.
//!
//! `// -----` separates cases. A case is the inside of a `gpu.module` with a kernel `@main`, and comments say the rest:
//!
//! ```text
//! // needs: Int64 Float16        capabilities
//! // groups: 2 1 1               workgroups, if more than one
//! // threads: 4, 1, 1            the size of a workgroup, if more than one
//! // pushed: 2 3                 the words of the push constants
//! // i32: 0..4 7*2 => 1 2 3 ...  each argument's buffer before, and after unless it stays the same
//! ```
//!
//! The kernel starts with the indices `%c0` to `%c9` defined.

use spirula::num::{Float, FloatKind};
use spirula_vulkan::Dispatch;

use crate::{compile, compile_and_validate, module_for};

const FILES: &[(&str, &str)] = &[
    ("aligned.mlir", include_str!("programs/aligned.mlir")),
    ("arguments.mlir", include_str!("programs/arguments.mlir")),
    ("control.mlir", include_str!("programs/control.mlir")),
    ("functions.mlir", include_str!("programs/functions.mlir")),
    ("gpu.mlir", include_str!("programs/gpu.mlir")),
    ("loops.mlir", include_str!("programs/loops.mlir")),
    ("matrices.mlir", include_str!("programs/matrices.mlir")),
    ("memory.mlir", include_str!("programs/memory.mlir")),
    ("sixty_four_bits.mlir", include_str!("programs/sixty_four_bits.mlir")),
    ("vector_arithmetic.mlir", include_str!("programs/vector_arithmetic.mlir")),
    ("vectors.mlir", include_str!("programs/vectors.mlir")),
];

const EVERYTHING: &str = "Int8 Int16 Int64 Int64Atomics Float16 Float64 StorageBuffer8BitAccess \
    StorageBuffer16BitAccess AtomicFloat32AddEXT GroupNonUniformArithmetic GroupNonUniformClustered \
    GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformBallot CooperativeMatrixKHR \
    VulkanMemoryModel";
const STORAGE_ONLY: &str = "StorageBuffer8BitAccess StorageBuffer16BitAccess";

struct Case {
    name: String,
    source: &'static str,
}

struct Buffer {
    ty: &'static str,
    before: Vec<u8>,
    after: Vec<u8>,
}

fn cases() -> impl Iterator<Item = Case> {
    FILES.iter().flat_map(|&(file, text)| {
        let case = move |source: &'static str| Case {
            name: format!("{file}: {}", source.trim_start().lines().next().unwrap_or("")),
            source,
        };
        text.split("// -----").map(case)
    })
}

fn size_of(ty: &str) -> Option<usize> {
    let width = FloatKind::from_name(ty).map(FloatKind::width).or_else(|| ty.strip_prefix('i')?.parse().ok());
    Some(width? as usize / 8)
}

/// The bytes of a list such as `1 2.5 0..4 7*3`.
fn bytes(ty: &str, list: &str) -> Vec<u8> {
    let expand = |word: &str| match (word.split_once(".."), word.split_once('*')) {
        (Some((from, to)), _) => (from.parse::<i64>().unwrap()..to.parse().unwrap()).map(|n| n.to_string()).collect(),
        (_, Some((number, count))) => vec![number.to_owned(); count.parse().unwrap()],
        _ => vec![word.to_owned()],
    };
    let bits = |number: String| match FloatKind::from_name(ty) {
        Some(kind) => Float::from_f64(kind, number.parse().unwrap()).bits(),
        None => number.parse::<i128>().unwrap() as u128,
    };
    let size = size_of(ty).unwrap();
    list.split_whitespace().flat_map(expand).flat_map(|number| bits(number).to_le_bytes()[..size].to_vec()).collect()
}

/// The numbers in a buffer, spelled so that all NaNs are alike.
fn numbers(ty: &str, bytes: &[u8]) -> Vec<String> {
    let spell = |chunk: &[u8]| {
        let (bits, spare) = (chunk.iter().rfold(0, |n, &byte| n << 8 | u128::from(byte)), 128 - 8 * chunk.len());
        match FloatKind::from_name(ty) {
            Some(kind) => Float::from_bits(kind, bits).to_f64().to_string(),
            None => ((bits << spare) as i128 >> spare).to_string(),
        }
    };
    bytes.chunks(size_of(ty).unwrap()).map(spell).collect()
}

impl Case {
    fn notes(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.source.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(": "))
    }

    fn note(&self, key: &str) -> Option<&'static str> {
        self.notes().find(|note| note.0 == key).map(|note| note.1)
    }

    fn buffers(&self) -> Vec<Buffer> {
        let buffer = |(ty, lists): (&'static str, &str)| {
            let (before, after) = lists.split_once("=>").unwrap_or((lists, lists));
            Buffer { ty, before: bytes(ty, before), after: bytes(ty, after) }
        };
        self.notes().filter(|note| size_of(note.0).is_some()).map(buffer).collect()
    }

    /// The file for each target. That with narrow storage but no narrow types serves only where it changes something.
    fn modules(&self) -> Vec<(String, String)> {
        let least = self.note("needs").unwrap_or("");
        let is_narrow = self.buffers().iter().any(|buffer| size_of(buffer.ty) < Some(4));
        let emulates = !least.contains("CooperativeMatrixKHR");
        let storage = (is_narrow && emulates).then(|| format!("{} {STORAGE_ONLY}", least.replace("Float16", "")));
        let constants: String = (0..10).map(|n| format!(" %c{n} = arith.constant {n} : index")).collect();
        let size = self.note("threads").unwrap_or("1, 1, 1");
        let start = format!(" kernel attributes {{known_block_size = array<i32: {size}>}} {{{constants}");
        let source = self.source.replace(" kernel {", &start);
        let module = |target: String| {
            let module = module_for(&target.split_whitespace().collect::<Vec<_>>(), &source);
            (format!("{} [{target:.30}]", self.name), module)
        };
        [least.to_owned(), EVERYTHING.to_owned()].into_iter().chain(storage).map(module).collect()
    }

    fn run(&self, name: &str, shader: &[u8]) -> Vec<String> {
        let groups = self.note("groups").unwrap_or("1 1 1").split(' ').map(|count| count.parse().unwrap());
        let buffers = self.buffers();
        assert!(buffers.iter().any(|buffer| buffer.before != buffer.after), "{name} expects nothing");
        let dispatch = Dispatch::new(shader).groups(groups.collect::<Vec<_>>().try_into().unwrap());
        let dispatch = dispatch.push_constants(&bytes("i32", self.note("pushed").unwrap_or("")));
        let bound = (0..).zip(&buffers).fold(dispatch, |dispatch, (at, buffer)| dispatch.storage(at, &buffer.before));
        let outputs = bound.run().unwrap();
        let compare = |(at, buffer): (u32, &Buffer)| {
            let (got, want) = (numbers(buffer.ty, &outputs.read(at)), numbers(buffer.ty, &buffer.after));
            (got != want)
                .then(|| format!("{name}, argument {at}:\n   got {}\n  want {}", got.join(" "), want.join(" ")))
        };
        (0..).zip(&buffers).filter_map(compare).collect()
    }
}

#[test]
fn every_program_compiles() {
    for (name, module) in cases().flat_map(|case| case.modules()) {
        println!("{name}");
        assert!(compile(&module).starts_with(&0x0723_0203_u32.to_le_bytes()));
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn every_program_computes_its_answer() {
    let mut wrong = Vec::new();
    for case in cases() {
        for (name, module) in case.modules() {
            println!("{name}");
            wrong.extend(case.run(&name, &compile_and_validate(&module)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
