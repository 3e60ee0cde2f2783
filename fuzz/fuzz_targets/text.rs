//! The reader of MLIR text, and the passes behind it.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    spirula_fuzz::Bench::with(|bench| _ = bench.exercise(input, input.len()));
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let text = str::from_utf8(&input[..size]).ok().filter(|_| rng.u8(..4) != 0);
    match text.map(|text| spirula_fuzz::words::mutate(text, &mut rng)).filter(|new| new.len() <= max_size) {
        Some(new) => {
            input[..new.len()].copy_from_slice(new.as_bytes());
            new.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(input, size, max_size),
    }
});
