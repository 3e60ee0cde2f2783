//! A shortcut claims to do just what the general path does. So every file test must give the same with all of them off.

use spirula_opt::Tool;
use spirula_tests::file_tests::{all_files, calls_in};

/// Runs a call both ways, and gives its output if it succeeded.
fn same_both_ways(name: &str, flags: &[String], input: &[u8]) -> Option<Vec<u8>> {
    let [fast, slow] = [false, true].map(|is_off| {
        let switch = format!("--no-shortcuts={is_off}");
        Tool::default().run(flags.iter().chain([&switch]), input)
    });
    assert_eq!((fast.status, &fast.stderr), (slow.status, &slow.stderr), "{name} {flags:?}");
    assert!(fast.stdout == slow.stdout, "{name} {flags:?} gives other output without shortcuts");
    (fast.status == 0).then_some(fast.stdout)
}

#[test]
fn shortcuts_change_no_output_and_no_error() {
    let mut binaries = 0;
    for path in all_files() {
        let name = path.display().to_string();
        let input = std::fs::read(&path).unwrap();
        for flags in calls_in(&path) {
            // These count or explain the attempts that a shortcut spares.
            if flags.iter().any(|flag| flag == "--rule-stats" || flag == "--mlir-timing") {
                continue;
            }
            let Some(output) = same_both_ways(&name, &flags, &input) else { continue };
            // The binary writer and reader have shortcuts too.
            let text = String::from_utf8_lossy(&output);
            for part in text.split("// -----\n").filter(|part| part.contains("spirv.module")) {
                if let Some(binary) = same_both_ways(&name, &["--emit=spirv".into()], part.as_bytes()) {
                    same_both_ways(&name, &[], &binary);
                    same_both_ways(&name, &["--emit=spirv".into()], &binary);
                    binaries += 1;
                }
            }
        }
    }
    assert!(binaries > 50, "only {binaries} binaries were tried");
}
