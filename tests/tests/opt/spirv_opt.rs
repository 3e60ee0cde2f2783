//! The flags of spirv-opt.

use spirula_opt::{Outcome, Tool};
use spirula_tests::{opt, opt_error, opt_text, tool};

const UNUSED: &str = r#"
!block = !spirv.ptr<!spirv.struct<(f32 [0]), Block>, Uniform>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @constants bind(0, 0) : !block
  spirv.GlobalVariable @position {location = 0 : i32} : !spirv.ptr<f32, Input>
  spirv.SpecConstant @quality spec_id(4) = 2 : i32
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @main, @position
}"#;

fn run(flags: &[&str]) -> Outcome {
    Tool::default().run(flags, UNUSED.as_bytes())
}

/// The flags that the reference lists, each with whether it says that we lack it.
fn listed() -> Vec<(String, bool)> {
    let table = Tool::spirv_opt_reference();
    table.lines().filter_map(|row| Some((row.split('`').nth(1)?.into(), row.contains("we lack")))).collect()
}

#[test]
fn each_flag_runs_or_says_that_we_lack_it() {
    for (flag, is_lacking) in listed().into_iter().filter(|(flag, _)| flag != "-Oconfig") {
        let value = match &*flag {
            "--max-id-bound" => "=100",
            "--set-spec-const-default-value" | "--switch-descriptorset" => "=4:1",
            "--target-env" => "=opengl4.5",
            _ => "",
        };
        let outcome = run(&[&format!("{flag}{value}"), "--emit=spirv"]);
        let is_refused = outcome.status == 2 && outcome.stderr.contains("that we lack");
        assert!(if is_lacking { is_refused } else { outcome.status == 0 }, "{flag}: {}", outcome.stderr);
    }
}

#[test]
#[ignore = "needs spirv-opt"]
fn the_reference_has_every_flag_and_target_of_spirv_opt() {
    let help = String::from_utf8(tool("spirv-opt", &["--help"], "").unwrap()).unwrap();
    let known = listed();
    let flags = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(['=', '[', ' ']).next());
    let flags = Vec::from_iter(flags.filter(|flag| flag.starts_with('-') && !["-h,", "--version"].contains(flag)));
    assert!(flags.len() > 80);
    let missing = Vec::from_iter(flags.iter().filter(|flag| known.iter().all(|(name, _)| name != *flag)));
    assert!(missing.is_empty(), "{missing:?}");
    for target in help.split_once("{vulkan").unwrap().1.split_once('}').unwrap().0.split('|').skip(1) {
        assert_ne!(run(&["--target-env", target.trim()]).status, 2, "{target}");
    }
}

#[test]
fn each_preserve_flag_keeps_its_own_part_wherever_it_stands() {
    let parts = [
        ("--preserve-bindings", "@constants"),
        ("--preserve-interface", "@position"),
        ("--preserve-spec-constants", "@quality"),
    ];
    for pass in ["-O", "-Os", "--eliminate-dead-code-aggressive"] {
        for (flag, kept) in parts {
            let text = opt_text(&[pass, flag], UNUSED);
            assert!(parts.iter().all(|(_, name)| text.contains(name) == (*name == kept)), "{pass} {flag}: {text}");
        }
    }
    let text = opt_text(&["--eliminate-dead-functions"], UNUSED);
    assert!(parts.iter().all(|(_, name)| text.contains(name)), "{text}");
}

#[test]
fn a_file_of_flags_stands_for_them() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let flag = format!("-Oconfig={}", file.path().display());
    let text =
        "\u{feff}# It's the release build.\r\n--set-spec-const-default-value \"4:9 5:1\"\r\n\t--freeze-spec-const\r\n";
    std::fs::write(&file, text).unwrap();
    assert_eq!(opt(&[&flag], UNUSED), opt(&["--spirv-set-spec-constants=values=4:9 freeze"], UNUSED));
    std::fs::write(&file, "-O -Oconfig=other").unwrap();
    assert!(run(&[&flag]).stderr.contains("may not have `-Oconfig` itself"));
}

#[test]
fn a_hint_is_only_for_a_slip_of_spelling() {
    for (wrong, right) in [("--strip-debg", "--strip-debug"), ("--merge_blocks", "--merge-blocks"), ("-OS", "-Os")] {
        assert!(run(&[wrong]).stderr.contains(&format!("the nearest is `{right}`")), "{wrong}");
    }
    for other in ["--eliminate-dead-output-stores", "--convert-nv-to-spirv", "--dce", "--strip-all", "-O3"] {
        let said = run(&[other]).stderr;
        assert!(said.contains("`--help` lists them"), "{said}");
    }
}

#[test]
fn an_id_bound_past_the_limit_is_an_error() {
    assert!(opt_error(&["--max-id-bound=5", "--emit=spirv"], UNUSED).contains("`--max-id-bound` is 5"));
}
