//! The interpreter's results, limits and errors.

use spirula::eval::{Datum, Halt, Interpreter};

use spirula_tests::interpreted::{call, int, parse};

const RECURSIVE: &str = "
    func.func @sum(%n: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %done = arith.cmpi eq, %n, %zero : i32
      %r = scf.if %done -> i32 {
        scf.yield %zero : i32
      } else {
        %less = arith.subi %n, %one : i32
        %f = func.constant @sum : (i32) -> i32
        %rest = func.call_indirect %f(%less) : (i32) -> i32
        %all = arith.addi %rest, %n : i32
        scf.yield %all : i32
      }
      return %r : i32
    }";

#[test]
fn deep_recursion_needs_no_native_stack() {
    let results = Interpreter::default().run(&parse(RECURSIVE), "sum", &[int(32, 20_000)]);
    assert_eq!(results, Ok(vec![int(32, 20_000 * 20_001 / 2)]));
}

#[test]
fn endless_programs_meet_a_limit() {
    let module = parse(
        "func.func @spin() {\n cf.br ^top\n^top:\n cf.br ^top\n}
         func.func @dive() {\n call @dive() : () -> ()\n return\n}",
    );
    let spun = Interpreter::default().step_limit(100).run(&module, "spin", &[]).unwrap_err();
    assert!(matches!(&spun, Halt::Limit(error) if error.to_string().contains("100 steps")), "{spun}");
    let dived = Interpreter::default().run(&module, "dive", &[]).unwrap_err();
    assert!(matches!(&dived, Halt::Limit(error) if error.to_string().contains("100000 deep")), "{dived}");
}

#[test]
fn each_way_to_halt_is_told_apart() {
    let module = parse(
        r#"func.func private @elsewhere()
           func.func @f(%way: index, %x: i32) {
             scf.index_switch %way
             case 0 { %q = arith.divui %x, %x : i32 }
             case 1 { %s = arith.shli %x, %x : i32
                      %c = arith.trunci %s : i32 to i1
                      scf.if %c {} }
             case 2 { %no = arith.constant false
                      cf.assert %no, "never" }
             case 3 { scf.for %i = %x to %x step %x : i32 {}
                      %zero = index.constant 0
                      scf.for %i = %zero to %way step %zero {} }
             default { func.call @elsewhere() : () -> () }
             return
           }"#,
    );
    let halt = |args: &[i64]| call(&module, "f", args).unwrap_err();
    assert!(matches!(halt(&[0, 0]), Halt::Undefined(error) if error.to_string().contains("test.mlir:4:")));
    assert_eq!(call(&module, "f", &[1, 31]), Ok(Vec::new()));
    assert!(matches!(halt(&[1, 32]), Halt::Undefined(error) if error.to_string().contains("poison")));
    assert!(matches!(halt(&[2, 0]), Halt::Aborted(error) if error.to_string().contains("never")));
    assert!(matches!(halt(&[3, 0]), Halt::Undefined(error) if error.to_string().contains("step")));
    assert!(matches!(halt(&[4, 0]), Halt::Unsupported(error) if error.to_string().contains("no body")));
    assert!(matches!(halt(&[4]), Halt::Unsupported(error) if error.to_string().contains("takes 2 arguments")));
    assert!(matches!(call(&module, "g", &[]), Err(Halt::Unsupported(_))));
    assert!(matches!(Interpreter::default().run(&module, "f", &[int(64, 0), int(8, 0)]), Err(Halt::Unsupported(_))));
}

#[test]
fn index_has_the_width_that_is_asked_for() {
    let module = parse(
        "func.func @f(%i: index) -> (index, index) {
           %bits = index.sizeof
           %square = arith.muli %i, %i : index
           return %bits, %square : index, index
         }",
    );
    let run = |width| Interpreter::default().index_width(width).run(&module, "f", &[int(64, 1 << 16)]);
    assert_eq!(run(64), Ok(vec![int(64, 64), int(64, 1 << 32)]));
    assert_eq!(run(32), Ok(vec![int(32, 32), int(32, 0)]));
}

#[test]
fn spirv_has_variables_calls_and_regions() {
    let module = parse(
        r#"spirv.module Logical GLSL450 {
             spirv.func @bump(%cell: !spirv.ptr<i32, Function>, %by: i32) "None" {
               %old = spirv.Load "Function" %cell : i32
               %new = spirv.IAdd %old, %by : i32
               spirv.Store "Function" %cell, %new : i32
               spirv.Return
             }
             spirv.func @f(%n: i32) -> vector<2xi32> "None" {
               %zero = spirv.Constant 0 : i32
               %one = spirv.Constant 1 : i32
               %start = spirv.Constant dense<10> : vector<2xi32>
               %pair = spirv.Variable init(%start) : !spirv.ptr<vector<2xi32>, Function>
               %second = spirv.AccessChain %pair[%one] : !spirv.ptr<vector<2xi32>, Function>, i32 -> !spirv.ptr<i32, Function>
               spirv.mlir.loop {
                 spirv.Branch ^header(%zero : i32)
               ^header(%i: i32):
                 %more = spirv.SLessThan %i, %n : i32
                 spirv.BranchConditional %more, ^body, ^merge
               ^body:
                 %next = spirv.IAdd %i, %one : i32
                 spirv.FunctionCall @bump(%second, %next) : (!spirv.ptr<i32, Function>, i32) -> ()
                 spirv.Branch ^header(%next : i32)
               ^merge:
                 spirv.mlir.merge
               }
               %both = spirv.Load "Function" %pair : vector<2xi32>
               spirv.ReturnValue %both : vector<2xi32>
             }
           }"#,
    );
    assert_eq!(call(&module, "f", &[0]), Ok(vec![int(32, 10)]));
    assert_eq!(call(&module, "f", &[4]), Ok(vec![Datum::list(vec![int(32, 10), int(32, 20)])]));
}
