//! The command line: inputs of every kind, exit statuses, outputs that are whole or absent, and batches.

use std::fs;
use std::path::Path;

use spirula::{Pass, PassDef};
use spirula_opt::{FileTests, Outcome, Tool};
use spirula_tests::{opt, opt_error, opt_text};

const SUM: &str = "func.func @\"größe\"(%a: i32) -> i32 {\n  %b = arith.addi %a, %a : i32\n  return %b : i32\n}\n";
const RULE: &str = "// Verdoppeln heißt schieben.\nrule double: arith.addi(x, x) => arith.shli(x, 1);\n";

fn run(args: &[&dyn AsRef<std::ffi::OsStr>]) -> Outcome {
    Tool::default().run(args, &[])
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let folder = tempfile::tempdir().unwrap();
    let (input, rules) = (folder.path().join("ein größerer Test.mlir"), folder.path().join("meine Regeln.rules"));
    let savings: [fn(&str) -> String; 5] = [
        |text| text.replace('\n', "\r"),
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().into(),
    ];
    let outputs = savings.map(|save| {
        fs::write(&input, save(SUM)).unwrap();
        fs::write(&rules, save(RULE)).unwrap();
        let outcome = run(&[&input, &"--rules", &rules]);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        String::from_utf8(outcome.stdout).unwrap()
    });
    assert!(outputs[0].contains("arith.shli") && outputs.iter().all(|output| *output == outputs[0]), "{outputs:?}");
}

#[test]
fn other_kinds_of_input_are_named() {
    let utf16 = Vec::from_iter("\u{feff}module {}".encode_utf16().flat_map(u16::to_le_bytes));
    let inputs: [(&[u8], &str); 7] = [
        (&utf16, "UTF-16"),
        (b"// A shader.\n#version 450\nvoid main() {}", "GLSL source"),
        (b"; ModuleID = 'a.cl'", "LLVM IR"),
        (b"ML\xefR\x0d", "MLIR bytecode; turn it into text"),
        (b"kernel void f() {}", "OpenCL C source"),
        (include_bytes!("../../released/0.2/classifier.program"), "a compiled model; run it with `spirula-run`"),
        (b"module {}\n\xff", "line 2 has the byte 0xff"),
    ];
    for (input, expected) in inputs {
        let said = opt_error(&[], input);
        assert!(said.contains(expected), "{said}");
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(run(&[&folder.path()]).stderr.contains("is a directory"));
}

#[test]
fn a_wrong_call_names_the_nearest_right_one() {
    let calls = [
        ("--canonicalise", "`--canonicalize`"),
        ("--pass-pipeline=builtin.module(func.fun(cse))", "`func.func`"),
        ("--pass-pipeline=builtin.module(cs)", "`cse`"),
        ("--decorate-spirv-composite-type-layout=rule=scalar", "`rules`"),
        ("--decorate-spirv-composite-type-layout=rules=std420", "std140, std430, scalar, relaxed"),
        ("--emit=binary", "mlir, spirv"),
    ];
    for (flag, expected) in calls {
        let outcome = run(&[&flag]);
        assert!(outcome.status == 2 && outcome.stderr.contains(expected), "{flag}: {}", outcome.stderr);
    }
}

#[test]
fn one_dash_works_like_two() {
    assert_eq!(opt(&["-cse", "-mlir-print-op-generic"], SUM), opt(&["--cse", "--mlir-print-op-generic"], SUM));
}

#[test]
fn help_lists_every_pass_and_so_do_completions() {
    for query in ["--help", "--completions=bash", "--completions=zsh", "--completions=fish"] {
        let text = opt_text(&[query], "");
        assert!(Tool::default().pass_defs().iter().all(|pass| text.contains(pass.name())), "{query}");
    }
    assert!(opt_text(&["--version"], "").starts_with("spirula-opt 0."));
    assert!(opt_text(&["--show-dialects"], "").contains("affine,arith,bufferization,builtin,cf,func,gpu"));
}

#[test]
fn dumps_and_timings_name_their_passes() {
    let flags = ["--cse", "--mlir-print-ir-before-all", "--mlir-print-ir-after-all", "--mlir-timing"];
    let said = Tool::default().run(flags, SUM.as_bytes()).stderr;
    assert!(
        said.contains("IR Dump Before cse") && said.contains("IR Dump After cse") && said.contains("%)  cse"),
        "{said}"
    );
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("both.mlir");
    fs::write(&file, SUM).unwrap();
    assert_eq!(run(&[&file, &"--emit=spirv", &"-o", &file]).status, 1);
    assert_eq!(fs::read_to_string(&file).unwrap(), SUM);
    assert_eq!(run(&[&file, &"-o", &file]).status, 0);
    assert!(fs::read_to_string(&file).unwrap().starts_with("module {"));
    assert_eq!(names_in(folder.path()), ["both.mlir"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let said = opt_error(&["-o", "/dev/full"], SUM);
    assert!(said.contains("cannot write /dev/full"), "{said}");
}

#[test]
fn a_fault_of_a_pass_names_it_and_the_function() {
    let passes =
        || vec![PassDef::new("faulty", "Panics", |_, _| Ok(Pass::on_functions("faulty", |_| panic!("oh no"))))];
    let outcome = Tool::default().passes(passes).run(["--cse", "--faulty"], SUM.as_bytes());
    assert_eq!(outcome.status, 70);
    for expected in ["in @größe: oh no", "pass `faulty` failed", "spirula-opt --cse --faulty"] {
        assert!(outcome.stderr.contains(expected), "{}", outcome.stderr);
    }
}

#[test]
fn one_bad_file_does_not_stop_a_batch() {
    let folder = tempfile::tempdir().unwrap();
    let (inputs, outputs) = (folder.path().join("in"), folder.path().join("out"));
    fs::create_dir_all(inputs.join("deeper")).unwrap();
    for (name, text) in [("a.mlir", SUM), ("bad.mlir", "func.func @"), ("deeper/a.mlir", SUM), ("notes.txt", "")] {
        fs::write(inputs.join(name), text).unwrap();
    }
    let outcome = run(&[&inputs, &"--cse", &"--out-dir", &outputs]);
    assert!(outcome.status == 1 && outcome.stderr.contains("compiled 2 of 3 files"), "{}", outcome.stderr);
    assert_eq!(names_in(&outputs), ["a.mlir", "deeper"]);
    assert_eq!(fs::read(outputs.join("deeper/a.mlir")).unwrap(), opt(&["--cse"], SUM));

    let clash =
        run(&[&inputs.join("a.mlir"), &inputs.join("deeper/a.mlir"), &"--out-dir", &folder.path().join("other")]);
    assert!(clash.status == 2 && clash.stderr.contains("would both be written"), "{}", clash.stderr);
    assert_eq!(names_in(folder.path()), ["in", "out"]);
}

#[test]
fn a_file_test_fails_until_it_is_blessed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a test.mlir");
    fs::write(&file, format!("// RUN: spirula-opt %s | FileCheck %s\n// CHECK: arith.muli\n{SUM}")).unwrap();
    let tests = |bless| FileTests::new(Tool::default()).bless(bless);
    assert!(tests(false).run_file(&file).unwrap_err().contains("arith.muli"));
    tests(true).run_file(&file).unwrap();
    tests(false).run_file(&file).unwrap();
    assert!(fs::read_to_string(&file).unwrap().contains("= arith.addi %[[V0]], %[[V0]] : i32"));
}

#[test]
fn each_directive_can_fail() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.mlir");
    let cases = [
        ("CHECK: func\n// CHECK-NEXT: addi", "CHECK: func\n// CHECK-NEXT: return"),
        ("CHECK: addi\n// CHECK-SAME: i32", "CHECK: addi\n// CHECK-SAME: return"),
        ("CHECK: addi\n// CHECK-NOT: func", "CHECK: func\n// CHECK-NOT: addi"),
        ("CHECK-DAG: return\n// CHECK-DAG: addi", "CHECK: return\n// CHECK: addi"),
        ("CHECK-COUNT-4: i32", "CHECK-COUNT-5: i32"),
        ("CHECK: [[X:%[0-9]+]] =\n// CHECK: return [[X]]", "CHECK: addi [[X:%[a-z0-9]+]]\n// CHECK: return [[X]]"),
    ];
    for (passing, failing) in cases {
        let passes = |checks| {
            fs::write(&file, format!("// RUN: spirula-opt %s | FileCheck %s\n// {checks}\n{SUM}")).unwrap();
            FileTests::new(Tool::default()).bless(false).run_file(&file).is_ok()
        };
        assert!(passes(passing) && !passes(failing), "{passing}");
    }
}

#[test]
fn expected_errors_must_come_and_no_others() {
    let bad = "func.func @f() -> i32 {\n  return\n}";
    opt(&["--verify-diagnostics"], bad.replace("return", "return // expected-error {{func.return}}"));
    assert!(opt_error(&["--verify-diagnostics"], bad).contains("unexpected error"));
    assert!(
        opt_error(&["--verify-diagnostics"], format!("// expected-error @+1 {{{{no}}}}\n{SUM}"))
            .contains("was not produced")
    );
}

#[test]
fn invalid_output_of_a_pass_names_it_and_the_function() {
    fn careless(rw: &mut spirula::Rewriter) -> spirula::Result<()> {
        let first = rw.walk().next().unwrap();
        if rw.op_count() > 1 {
            rw.erase(first);
        }
        Ok(())
    }
    let passes = || vec![PassDef::new("careless", "Erases", |_, _| Ok(Pass::on_functions("careless", careless)))];
    let input = format!("func.func @fine() {{\n  return\n}}\n{SUM}");
    let outcome = Tool::default().passes(passes).run(["--careless"], input.as_bytes());
    assert_eq!(outcome.status, 70);
    assert!(outcome.stderr.contains("invalid after pass `careless`, in @größe"), "{}", outcome.stderr);
}

const SHADER: &str = "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {}\n";

#[test]
fn a_binary_gives_a_binary_unless_text_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let (input, binary) = (folder.path().join("shader.comp"), opt(&["--emit=spirv"], SHADER));
    fs::write(&input, &binary).unwrap();
    let written = |name: &str, flag: &str| {
        let output = folder.path().join(name);
        assert_eq!(run(&[&input, &flag, &"-o", &output]).status, 0);
        fs::read(output).unwrap()
    };
    let again = opt(&["--emit=spirv"], &binary);
    for name in ["out.bin", "out.spirv", "out.spv.tmp", "out.frag", "out"] {
        assert_eq!(written(name, "--threads=1"), again, "{name}");
    }
    assert_eq!(opt(&["-", "-o", "-"], &binary), again);
    assert_eq!(run(&[&input, &"--out-dir", &folder.path().join("all")]).status, 0);
    assert_eq!(fs::read(folder.path().join("all/shader.comp.spv")).unwrap(), again);

    assert!(written("out.mlir", "--threads=1").starts_with(b"module"));
    assert!(written("out.bin", "--emit=mlir").starts_with(b"module"));
    assert!(opt(&[], &binary).starts_with(b"module"));
    assert!(opt(&["-o", "-"], SHADER).starts_with(b"module"));
    assert_eq!(written("shader.comp", "--threads=1"), again);
}

#[test]
fn flags_that_would_lose_output_are_refused() {
    let two = format!("{SHADER}// -----\n{SHADER}");
    let calls: [(&[&str], &str); 3] = [
        (&["--split-input-file", "--emit=spirv"], "a binary holds one module"),
        (&["--check-rules", "-o", "report.txt"], "takes no input, pass or output"),
        (&["in.mlir", "--run", "f", "--out-dir", "out"], "--run"),
    ];
    for (flags, expected) in calls {
        let outcome = Tool::default().run(flags, two.as_bytes());
        assert!(outcome.status == 2 && outcome.stderr.contains(expected), "{flags:?}: {}", outcome.stderr);
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_written_through_even_if_its_file_is_new() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link, file] = ["in.mlir", "link.mlir", "file.mlir"].map(|name| folder.path().join(name));
    fs::write(&input, SUM).unwrap();
    std::os::unix::fs::symlink("file.mlir", &link).unwrap();
    assert_eq!(run(&[&input, &"-o", &link]).status, 0);
    assert!(link.is_symlink() && fs::read(file).unwrap() == opt(&[], SUM));
}
