//! A small ML compiler: a dialect of matrices, rules that simplify and fuse it, and a lowering through `gpu` and `scf`
//! to a kernel that runs on Vulkan.
//!
//! With no arguments it compiles `model.mlir` and runs it. With any, it is `spirula-opt` with four more passes:
//!
//! ```sh
//! cargo run --example tensor_compiler
//! cargo run --example tensor_compiler -- examples/tensor_compiler/model.mlir --nn-simplify --nn-fuse
//! ```

mod kernel;
mod nn;

use std::error::Error;
use std::process::ExitCode;

use spirula::rules::RuleSet;
use spirula::{Context, Pass, PassDef};
use spirula_opt::Tool;
use spirula_vulkan::Dispatch;

const PIPELINE: [&str; 6] =
    ["--nn-simplify", "--nn-fuse", "--nn-to-gpu", "--nn-to-loops", "--gpu-to-vulkan", "--emit=spirv"];

fn tool() -> Tool {
    Tool::default().named("tensor_compiler").dialect(nn::dialect).passes(passes)
}

fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new("nn-simplify", "Remove the matrix ops that do nothing", |cx, _| {
            Ok(rules(cx, "simplify.rules", include_str!("simplify.rules"))?.greedy_pass("nn-simplify"))
        }),
        PassDef::new("nn-fuse", "Fuse each product with its bias and activation", |cx, _| {
            Ok(rules(cx, "fuse.rules", include_str!("fuse.rules"))?.greedy_pass("nn-fuse"))
        }),
        PassDef::new("nn-to-gpu", "Make a kernel of each function", |cx, _| {
            let store = rules(cx, "store.rules", include_str!("store.rules"))?.greedy_pass("nn-store");
            Ok(Pass::sequence("nn-to-gpu", [kernel::pass(), store]))
        }),
        PassDef::new("nn-to-loops", "Compute each element with scalars and loops", |cx, _| {
            Ok(rules(cx, "elements.rules", include_str!("elements.rules"))?.greedy_pass("nn-to-loops"))
        }),
    ]
}

fn rules(cx: &Context, file: &str, text: &str) -> spirula::Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    rules.load(file, text).map(|()| rules)
}

/// Runs `model.mlir` on a 2x3 input, and gives its 2x2 result.
fn infer(input: [f32; 6]) -> Result<Vec<f32>, Box<dyn Error>> {
    let shader = tool().compiler(PIPELINE)?.compile("model.mlir", include_bytes!("model.mlir"))?;
    let (weights, bias) = ([1.0_f32, 0.0, -1.0, 0.5, 0.5, 0.5], [0.25_f32, -1.0, 4.0, -1.0]);
    let dispatch = Dispatch::new(&shader).entry("model").storage(0, &input).storage(1, &weights).storage(2, &bias);
    let groups = 2_u32.div_ceil(kernel::TILE);
    Ok(dispatch.storage(3, &[0.0_f32; 4]).groups([groups, groups, 1]).run()?.read(3))
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if std::env::args_os().len() > 1 {
        return Ok(tool().main());
    }
    println!("{:?}", infer([1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?);
    Ok(ExitCode::SUCCESS)
}

#[test]
fn each_step_passes_its_file_test() {
    let tests = spirula_opt::FileTests::new(tool());
    for step in ["dialect", "simplify", "fuse", "to_gpu", "to_loops", "to_vulkan"] {
        let path = format!("{}/tensor_compiler/tests/{step}.mlir", env!("CARGO_MANIFEST_DIR"));
        tests.run_file(path).unwrap_or_else(|report| panic!("{report}"));
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn the_model_runs() {
    // The products are [-2, 3] and [-2, 7.5]; with the bias and relu, [0, 2] and [2, 6.5].
    assert_eq!(infer([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap(), [0.0, 1.0, 1.0, 3.25]);
}
