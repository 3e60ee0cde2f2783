//! `--link`.

use spirula_opt::{Outcome, Tool};
use spirula_tests::{assert_valid, opt, opt_text};
use spirula_vulkan::Dispatch;

const MAIN: &str = include_str!("link/main.mlir");
const LIBRARY: &str = include_str!("link/library.mlir");

fn link(flags: &[&str], sources: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let paths = Vec::from_iter((0..sources.len()).map(|index| format!("{}/{index}.mlir", folder.path().display())));
    paths.iter().zip(sources).for_each(|(path, source)| std::fs::write(path, source).unwrap());
    Tool::default().run(["--link"].iter().chain(flags).copied().chain(paths.iter().map(String::as_str)), &[])
}

fn linked(flags: &[&str], sources: &[&str]) -> String {
    let outcome = link(flags, sources);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    String::from_utf8(outcome.stdout).unwrap()
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_shader_calls_the_function_and_shares_the_variable_that_it_imports() {
    for sources in [[MAIN, LIBRARY], [LIBRARY, MAIN]] {
        let module = opt(&["--emit=spirv"], linked(&[], &sources));
        assert_valid(&module, "vulkan1.1");
        assert_eq!(Dispatch::new(&module).storage(0, &[5_u32]).run().unwrap().read::<u32>(0), [5 * 5 + 100]);
    }
}

#[test]
fn linkage_stays_only_where_it_is_asked_for() {
    assert!(!linked(&[], &[MAIN, LIBRARY]).to_lowercase().contains("linkage"));
    let library = linked(&["--create-library"], &[LIBRARY, MAIN]);
    assert!(library.contains("Export") && !library.contains("Import"), "{library}");
    let partial = linked(&["--allow-partial-linkage"], &[MAIN]);
    assert_eq!(opt_text(&["-O"], linked(&[], &[&partial, LIBRARY])).matches("spirv.func").count(), 1);
    let repeatable = LIBRARY.replace("Export", "LinkOnceODR");
    assert_eq!(linked(&[], &[&repeatable, MAIN, &repeatable]).matches("spirv.IMul").count(), 1);
}

#[test]
fn a_built_in_that_is_declared_alike_becomes_one_variable() {
    let with_index = |source: &str, ty: &str| {
        let variable =
            format!("spirv.GlobalVariable @index built_in(\"LocalInvocationIndex\") : !spirv.ptr<{ty}, Input>");
        source.replacen("spirv.func", &format!("{variable}\n  spirv.func"), 1)
    };
    for (other, count) in [("i32", 1), ("si32", 2)] {
        let text = linked(&[], &[&with_index(MAIN, "i32"), &with_index(LIBRARY, other)]);
        assert_eq!(text.matches("built_in(").count(), count, "{text}");
    }
}

#[test]
fn what_does_not_fit_is_named() {
    let newer = LIBRARY.replace("v1.3", "v1.5");
    let misfits: [(&[&str], &str); 5] = [
        (&[MAIN], "which no module exports"),
        (&[MAIN, LIBRARY, LIBRARY], "is exported by both"),
        (&[MAIN, MAIN, LIBRARY], "also has the entry point `main`"),
        (&[MAIN, &LIBRARY.replace("(i32, i32)", "(i32, i32, f32)")], "`area` has one type in"),
        (&[MAIN, &newer], "--use-highest-version"),
    ];
    for (sources, expected) in misfits {
        let outcome = link(&[], sources);
        assert!(outcome.status == 1 && outcome.stderr.contains(expected), "{}", outcome.stderr);
    }
    assert!(linked(&["--use-highest-version"], &[MAIN, &newer]).contains("v1.5"));
}
