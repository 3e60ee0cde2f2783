//! The reader of dialect files. What follows a line `// -----` is a module that is canonicalized with the dialect.
#![no_main]

use spirula_fuzz::accept;
use spirula_opt::Tool;

fn apply(text: &str) -> Option<()> {
    let (dialect, module) = text.split_once("// -----\n").unwrap_or((text, ""));
    let compiler = accept(Tool::default().dialect_text("input", dialect).compiler(["--canonicalize"]))?;
    let printed = accept(compiler.compile("module", module.as_bytes()))?;
    let shown = String::from_utf8_lossy(&printed);
    compiler.read("printed", &printed).unwrap_or_else(|error| panic!("{error}\nin\n{shown}"));
    Some(())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    apply(text);
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirula_fuzz::words::mutate_bytes(input, size, max_size, seed)
});
