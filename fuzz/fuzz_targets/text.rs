//! The reader of MLIR text, and the passes behind it.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    spirula_fuzz::Bench::with(|bench| _ = bench.exercise(input, input.len()));
});
