//! The reader of rules, and the greedy driver that applies them to a sample.
#![no_main]

use spirula_fuzz::{Bench, accept};
use spirula_opt::spirula::Pipeline;
use spirula_opt::spirula::rules::RuleSet;

fn apply(bench: &Bench, text: &str) -> Option<()> {
    let mut rules = RuleSet::new(bench.compiler.cx());
    accept(rules.load("input", text))?;
    let mut module = bench.compiler.read("sample", include_bytes!("sample.mlir")).unwrap();
    accept(Pipeline::new([rules.greedy_pass("rules").applies_user_rules()]).run(&mut module))?;
    bench.check_outputs(&module);
    Some(())
}

libfuzzer_sys::fuzz_target!(|text: &str| Bench::with(|bench| _ = apply(bench, text)));

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirula_fuzz::words::mutate_bytes(input, size, max_size, seed)
});
