//! The text format: what file tests cannot say.

mod declared;
mod limits;
mod pieces;
mod random;
mod reference;
mod repeats;

use std::fs;

use spirula::text::{ParseOptions, PrintOptions, parse, print};
use spirula::{Context, Module, Result};
use spirula_opt::Tool;
use spirula_tests::file_tests::{all_files, calls_in};

fn context() -> Context {
    Tool::default().context()
}

fn read(cx: &Context, source: &str) -> Result<Module> {
    parse(cx, source, "in.mlir", &ParseOptions::default().allow_unregistered(true))
}

#[track_caller]
fn error(cx: &Context, source: &str) -> String {
    read(cx, source).err().expect("the text is refused").to_string()
}

/// Enough functions for several threads, with all that those must agree on.
fn many_functions(last_line: &str) -> String {
    let function = |n: usize| {
        format!(
            "func.func @f{n}(%a: i32) -> i32 {{ // }}\n  %c = arith.constant {n} : i32\n  %s = arith.addi %a, %c : i32\n  \
             \"t.x\"() {{d = distinct[{}]<>, m = affine_map<(i) -> (i + {})>, s = \"}}\"}} : () -> ()\n  return %s : i32\n}}\n",
            1000 - n % 7,
            n % 5 + 1
        )
    };
    (0..2000).map(function).chain([format!("func.func @last() {{\n  {last_line}\n}}\n")]).collect()
}

#[test]
fn the_output_is_the_same_at_any_thread_count() {
    let source = many_functions("return");
    let outputs = [1, 2, 8].map(|threads| {
        let cx = context();
        cx.set_threads(threads);
        print(&read(&cx, &source).unwrap(), &PrintOptions::default().debug_info(true))
    });
    assert!(outputs[0].contains("loc(\"in.mlir\":12002:3)") && outputs[0].contains("distinct[6]<>"));
    assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2]);
}

#[test]
fn threads_report_the_first_error() {
    let source = many_functions("bad").replace("%c = arith.constant 1500 ", "%d = arith.constant 1500 ");
    assert_eq!(error(&context(), &source), "in.mlir:9003:23: error: use of undeclared SSA value name '%c'");
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let clean =
        "// Größe\n#a = 1 : i8\n\"t.x\"() {a = #a, \"größe\" = dense<[1, // one\n 2]> : tensor<2xi8>} : () -> ()\n";
    let (cx, options) = (context(), PrintOptions::default().debug_info(true));
    let expected = print(&read(&cx, clean).unwrap(), &options);
    for source in [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.trim_end().to_owned()] {
        assert_eq!(print(&read(&cx, &source).unwrap(), &options), expected);
    }
}

#[test]
fn an_error_shows_its_line() {
    let source = "module {\r\n  %0 = arith.adddi %a, %a : i32\r\n}";
    let shown = read(&context(), source).err().unwrap().render(|_, line| source.lines().nth(line));
    let message = "in.mlir:2:8: error: custom op 'arith.adddi' is unknown; did you mean 'arith.addi'?";
    assert_eq!(shown, format!("{message}\n  %0 = arith.adddi %a, %a : i32\n       ^~~~~~~~~~~"));
}

#[test]
#[ignore = "needs mlir-opt"]
fn mlir_prints_what_the_file_tests_expect() {
    let mut expected = all_files();
    expected.retain(|path| path.extension().is_some_and(|extension| extension == "out"));
    assert!(expected.len() >= 16);
    for path in expected {
        let source = fs::read_to_string(path.with_extension("mlir")).unwrap();
        let flags = calls_in(&path.with_extension("mlir")).swap_remove(0);
        let flags = Vec::from_iter(flags.iter().map(String::as_str));
        assert_eq!(spirula_tests::mlir_opt(&flags, &source), fs::read_to_string(&path).unwrap(), "{}", path.display());
    }
}
