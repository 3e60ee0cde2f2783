//! Large inputs, which take paths of their own: weights that are read and written piece by piece, dense constants
//! that are folded in runs, and call graphs.

use std::fs;

use spirula_opt::{Compiler, Format, Tool};

fn hex(seed: u64, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    String::from_iter((0..bytes).map(|_| format!("{:02X}", random.u8(..))))
}

/// Checks that a file gives the same in a file as its bytes do in memory, and returns that.
fn through_files(source: &[u8], flags: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.mlir", "out.mlir"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&input, source).unwrap();
    let outcome = Tool::default().run([flags, &[&input, "-o", &output]].concat(), b"");
    match Compiler::new(flags).unwrap().compile(&input, source) {
        Ok(expected) => {
            assert!(fs::read(&output).is_ok_and(|written| written == expected), "{}", outcome.stderr);
            Ok(String::from_utf8(expected).unwrap())
        }
        Err(error) => {
            assert!(error.to_string().lines().all(|line| outcome.stderr.contains(line)), "{error}");
            assert!(outcome.status == 1 && !fs::exists(&output).unwrap());
            Err(error.to_string())
        }
    }
}

#[test]
fn weights_pass_through_files_unchanged() {
    let (blob, dense) = (hex(1, 600_001), hex(2, 4000));
    let source = format!(
        r#"func.func @f() {{
          %a = arith.constant dense<"0x{dense}"> : tensor<1000xi32> %b = arith.constant dense_resource<w> : tensor<600001xi8>
          return
        }}
        {{-# dialect_resources: {{ builtin: {{ w: "0x01000000{blob}" }} }} #-}}"#
    );
    let flags = ["--mlir-print-debuginfo"];
    for start in ["", " ", "\u{feff}"] {
        let text = through_files(format!("{start}{source}").as_bytes(), &flags).unwrap();
        assert!(text.contains(&blob) && text.contains(&dense) && text.contains("in.mlir\":2:8"));
    }
    // Digits that are no weights stay text.
    let named = source.replace("@f()", &format!("@f() attributes {{note = \"0x{}\"}}", dense.to_lowercase()));
    assert!(through_files(named.as_bytes(), &[]).unwrap().contains(&dense.to_lowercase()));
    for (old, new) in [("\" }", "0\" }"), ("\" }", "zz\" }"), ("\" }", ""), ("%b =", "%a =")] {
        through_files(source.replace(old, new).as_bytes(), &[]).unwrap_err();
    }
    assert!(through_files(&[source.as_bytes(), b"\xff"].concat(), &[]).unwrap_err().contains("the byte 0xff"));
}

#[test]
fn a_file_is_written_again_if_an_alias_turns_up_late() {
    let functions = String::from_iter((0..3000).map(|n| format!("func.func @function{n}(%x: i32) {{ return }}\n")));
    let source = functions + "func.func private @last() attributes {map = affine_map<(d0) -> (d0)>}";
    for threads in ["--threads=1", "--threads=2"] {
        assert!(through_files(source.as_bytes(), &[threads]).unwrap().starts_with("#map = "));
    }
}

#[test]
fn dense_constants_fold_as_they_do_element_by_element() {
    const COUNT: usize = 4500;
    let cases = [
        ("i32", 4, "arith.muli %a, %b : T", true),
        ("i8", 1, "arith.subi %a, %a : T", true),
        ("i12", 2, "arith.maxsi %a, %b : T", true),
        ("i24", 3, "arith.addi %a, %b : T", true),
        ("index", 8, "arith.xori %a, %b : T", true),
        ("i16", 2, "arith.cmpi ult, %a, %b : T", true),
        ("i32", 4, "arith.sitofp %a : T to tensor<4500xf16>", true),
        ("i16", 2, "arith.extsi %a : T to tensor<4500xi64>", true),
        ("f32", 4, "arith.divf %a, %b : T", true),
        ("bf16", 2, "arith.addf %a, %b : T", true),
        ("i8", 1, "arith.divui %a, %b : T", false),
        ("i8", 1, "arith.shli %a, %b : T", false),
    ];
    for (element, size, op, folds) in cases {
        let (a, b, ty) = (hex(3, COUNT * size), hex(4, COUNT * size), format!("tensor<{COUNT}x{element}>"));
        let result = if op.contains("cmpi") { "tensor<4500xi1>" } else { op.split(' ').next_back().unwrap() };
        let source = format!(
            r#"!t = {ty} func.func @f() -> {0} {{
              %a = arith.constant dense<"0x{a}"> : !t
              %b = arith.constant dense<"0x{b}"> : !t
              %r = {1}
              return %r : {0}
            }}"#,
            result.replace('T', "!t"),
            op.replace('T', "!t"),
        );
        let [fast, slow] = ["--no-shortcuts=false", "--no-shortcuts"].map(|switch| {
            let output = Compiler::new(["--canonicalize", switch]).unwrap().compile("in.mlir", source.as_bytes());
            String::from_utf8(output.unwrap()).unwrap()
        });
        assert!(fast == slow, "{op} on {element}");
        assert_eq!(!fast.contains(op.split(' ').next().unwrap()), folds, "{op} on {element}");
    }
}

#[test]
fn each_of_many_entry_points_lists_the_variables_below_it() {
    const COUNT: usize = 150;
    let mut source = "spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {\n".to_owned();
    for n in 0..COUNT {
        let call = if n > 0 { format!("spirv.FunctionCall @f{}() : () -> ()", n - 1) } else { String::new() };
        source += &format!(
            r#"spirv.GlobalVariable @v{n} : !spirv.ptr<i32, Private>
            spirv.func @f{n}() "None" {{
              %p = spirv.mlir.addressof @v{n} : !spirv.ptr<i32, Private>
              %x = spirv.Load "Private" %p : i32
              {call}
              spirv.Return
            }}
            spirv.func @e{n}() "None" {{ spirv.FunctionCall @f{n}() : () -> () spirv.Return }}
            spirv.EntryPoint "Vertex" @e{n}
            "#
        );
    }
    let compiler = Compiler::new([""; 0]).unwrap();
    let module = compiler.read("in.mlir", (source + "}").as_bytes()).unwrap();
    let binary = compiler.emit(&module, Format::Spirv).unwrap();
    let text = compiler.read("in.spv", &binary).unwrap().to_string();
    let entry_points = text.lines().filter(|line| line.contains("spirv.EntryPoint"));
    assert_eq!(Vec::from_iter(entry_points.map(|line| line.matches("@v").count())), Vec::from_iter(1..=COUNT));
}
