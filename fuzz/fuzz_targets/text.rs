//! The reader of MLIR text, and the passes behind it.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    spirula_fuzz::Bench::with(|bench| _ = bench.exercise(input, input.len()));
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirula_fuzz::words::mutate_bytes(input, size, max_size, seed)
});
