//! The reader of SPIR-V assembly, and the passes behind it.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A comment of this form makes any text assembly.
    let input = format!("; SPIR-V\n{text}");
    spirula_fuzz::Bench::with(|bench| _ = bench.exercise(input.as_bytes(), text.len()));
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirula_fuzz::words::mutate_bytes(input, size, max_size, seed)
});
