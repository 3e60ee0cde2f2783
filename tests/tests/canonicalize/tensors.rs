//! Functions on tensors compute the same after `--canonicalize` and after each pass on linalg.

use spirula::eval::{Datum, Interpreter};
use spirula::{DYNAMIC, Module, Type};
use spirula_tests::interpreted::{compile, compiler, int, parse};
use spirula_tests::tensor_programs::{Program, argument};

const GENERALIZE: &str = "--linalg-generalize-named-ops";
const FUSE: &str = "--linalg-fuse-elementwise-ops";
const UNIT_DIMS: &str = "--linalg-fold-unit-extent-dims";

const SEEDS: u64 = 150;

const PIPELINES: [&[&str]; 6] = [
    &["--canonicalize"],
    &[FUSE],
    &[GENERALIZE, FUSE],
    &[GENERALIZE, UNIT_DIMS],
    &[GENERALIZE, "--linalg-fold-unit-extent-dims=use-rank-reducing-slices"],
    &["--sccp", "--cse", GENERALIZE, UNIT_DIMS, FUSE, "--canonicalize", "--cse"],
];

fn parameters(module: &Module, function: &str) -> Vec<Type> {
    Interpreter::function_type(module, function).unwrap().as_function(module.cx()).unwrap().0.to_vec()
}

/// `arguments` makes them anew for each run, since a function may write to its buffers.
fn assert_same(before: &Module, after: &Module, function: &str, arguments: impl Fn() -> Vec<Datum>) {
    let run = |module| Interpreter::default().run(module, function, &arguments());
    let wanted = run(before).unwrap_or_else(|halt| panic!("@{function}: {halt}\n{before}"));
    let found = run(after).unwrap_or_else(|halt| panic!("@{function}: {halt}\n{before}\n{after}"));
    assert!(found.iter().zip(&wanted).all(|(found, wanted)| found.refines(wanted)), "@{function}\n{before}\n{after}");
}

#[test]
fn the_functions_of_the_file_tests_compute_the_same() {
    let compilers = PIPELINES.map(compiler);
    for name in ["tensor/canonicalize", "linalg/canonicalize", "linalg/fuse", "linalg/unit-dims"] {
        let source = std::fs::read_to_string(format!("files/{name}.mlir")).unwrap();
        let (before, after) = (parse(&source), compilers.each_ref().map(|compiler| compile(compiler, &source)));
        let functions = source.lines().filter_map(|line| line.strip_prefix("func.func @")?.split('(').next());
        for function in functions.filter(|function| !function.starts_with("undefined")) {
            let make = |(seed, ty): (i64, Type)| {
                let shape = ty.shape(before.cx()).unwrap_or_default().iter();
                let shape: Vec<i64> = shape.map(|&size| if size == DYNAMIC { 4 } else { size }).collect();
                if ty == Type::INDEX { int(64, 2) } else { argument(before.cx(), ty, &shape, seed) }
            };
            let arguments = || (0..).zip(parameters(&before, function)).map(make).collect();
            after.iter().for_each(|after| assert_same(&before, after, function, arguments));
        }
    }
}

#[test]
fn random_functions_compute_the_same() {
    let compilers = PIPELINES.map(compiler);
    for program in (0..SEEDS).map(Program::new) {
        let before = parse(&program.text);
        let arguments = || program.arguments(before.cx(), &parameters(&before, "f"));
        compilers.iter().for_each(|compiler| assert_same(&before, &compile(compiler, &program.text), "f", arguments));
    }
}

#[test]
fn a_long_chain_becomes_one_op() {
    let step = |n| format!("%v{} = linalg.sub ins(%v{n}, %v0 : !t, !t) outs(%v{n} : !t) -> !t\n", n + 1);
    let steps: String = (0..2000).map(step).collect();
    let source = format!("!t = tensor<2xi32>\nfunc.func @f(%v0: !t) -> !t {{\n{steps}return %v2000 : !t\n}}");
    let fused = compile(&compiler(&[GENERALIZE, FUSE]), &source).to_string();
    assert_eq!(fused.matches("linalg.generic").count(), 1);
}

#[test]
fn each_op_of_a_long_chain_may_be_asked_for_its_size() {
    let step = |n| {
        format!(
            "%v{next} = tensor.insert %c into %v{n}[%c] : !t\n%d{n} = tensor.dim %v{next}, %c : !t\nvector.print %d{n} : index\n",
            next = n + 1
        )
    };
    let steps: String = (0..600).map(step).collect();
    let source = format!("!t = tensor<?xindex>\nfunc.func @f(%v0: !t, %c: index) {{\n{steps}return\n}}");
    let simplified = compile(&compiler(&["--canonicalize", "--cse"]), &source).to_string();
    assert_eq!((simplified.matches("tensor.dim").count(), simplified.matches("tensor.insert").count()), (1, 0));
}

#[test]
#[ignore = "needs mlir-opt"]
fn mlir_accepts_what_the_passes_make_of_random_functions() {
    let compilers = PIPELINES.map(compiler);
    let outputs = (0..SEEDS)
        .map(Program::new)
        .flat_map(|program| compilers.each_ref().map(|compiler| compile(compiler, &program.text).to_string()));
    spirula_tests::mlir_opt(&["--split-input-file"], &outputs.collect::<Vec<_>>().join("// -----\n"));
}
