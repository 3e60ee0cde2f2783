//! The reader of SPIR-V binaries, and the passes behind it.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if spirula_opt::spirv::is_binary(input) {
        // The header's third word names the generator, which nothing reads.
        let generator = input.get(8..10).map_or(0, |word| usize::from(word[0]) << 8 | usize::from(word[1]));
        spirula_fuzz::Bench::with(|bench| _ = bench.exercise(input, input.len() / 4 + generator));
    }
});
