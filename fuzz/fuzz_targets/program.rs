//! The reader of program files, and the sizes that a host works out from a plan.
#![no_main]

use spirula_program::{Plan, Program, Sizes, WEIGHT_ALIGNMENT};

const WEIGHT_BYTES: usize = 1 << 12;

/// A file with a right header around this plan, since the checksum would stop nearly every mutation of a whole one.
fn file_with(plan: &[u8]) -> Vec<u8> {
    let mut rest = [plan.len(), 0, WEIGHT_BYTES].map(|length| (length as u64).to_le_bytes()).concat();
    rest.resize(WEIGHT_ALIGNMENT - 16, 0);
    rest.extend(plan);
    rest.resize(WEIGHT_ALIGNMENT - 16 + plan.len().next_multiple_of(WEIGHT_ALIGNMENT) + WEIGHT_BYTES, 0);
    let magic_and_version = &Program::write(&Plan::default(), &[], 0, |_| {})[..12];
    [magic_and_version, &crc32fast::hash(&rest).to_le_bytes(), &rest].concat()
}

fn read(file: &[u8]) {
    let Ok(program) = Program::read(file) else { return };
    for chosen in [0, 3, 1 << 30] {
        let inputs = program.plan().inputs.iter();
        let shapes = inputs.map(|input| Vec::from_iter(input.shape.iter().map(|size| size.unwrap_or(chosen))));
        let shapes = Vec::from_iter(shapes);
        _ = Sizes::new(program.plan(), &Vec::from_iter(shapes.iter().map(Vec::as_slice)));
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if Program::is_program(input) { read(input) } else { read(&file_with(input)) }
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirula_fuzz::words::mutate_bytes(input, size, max_size, seed)
});
