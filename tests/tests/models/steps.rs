//! The steps of the compiler, without a device.

use spirula_program::{Size, Sizes};
use spirula_run::{Plan, Program};
use spirula_tests::interpreted::{compile, compiler};
use spirula_tests::{assert_valid, opt};

use crate::case::{Case, source};

const MODELS: [&str; 8] = ["attention", "convolution", "dense", "lookup", "narrow_types", "ordering", "rows", "total"];

fn plan(text: &str) -> Plan {
    Program::read(&opt(&["--linalg-to-vulkan", "--emit=program"], text)).unwrap().plan().clone()
}

#[test]
fn each_step_keeps_the_results() {
    let steps = [&["--model-to-generate"][..], &["--model-fuse"], &["--model-fuse", "--model-fold-constants"]];
    let compilers = steps.map(compiler);
    let written = MODELS.into_iter().flat_map(|name| Case::both(name, [3, 4, 5]).map(|case| (name, case)));
    // A line of a dynamic size is sorted in twenty passes, which take the interpreter long.
    let written = written.filter(|(name, case)| *name != "ordering" || !case.text.contains('?'));
    for case in written.map(|(_, case)| case).chain((0..60).map(Case::random)) {
        for (flags, compiler) in steps.iter().zip(&compilers) {
            case.assert_outputs(&case.interpret(&compile(compiler, &case.text)), &flags.join(" "));
        }
    }
}

#[test]
fn a_product_takes_its_transpose_bias_and_activation_along() {
    for sizes in [["64", "48", "32"], ["?"; 3]] {
        assert_eq!(plan(&source("dense", sizes)).launches.len(), 1);
    }
}

/// `count` softmaxes in a row, along alternating dimensions so that none fuses with the next.
fn softmaxes(count: usize) -> String {
    let step =
        |n: usize| format!("%v{} = linalg.softmax dimension({}) ins(%v{n} : !t) outs(%v0 : !t) -> !t\n", n + 1, n % 2);
    let steps = String::from_iter((0..count).map(step));
    format!("!t = tensor<256x256xf32>\nfunc.func @main(%v0: !t) -> !t {{\n{steps}return %v{count} : !t\n}}")
}

#[test]
fn a_softmax_is_one_kernel() {
    assert_eq!(plan(&softmaxes(1)).launches.len(), 1);
}

#[test]
fn like_launches_share_their_kernels_and_reuse_buffers() {
    let [short, long] = [6, 12].map(|count| plan(&softmaxes(count)));
    assert!(long.launches.len() > short.launches.len());
    assert_eq!((long.kernels.len(), long.buffers.len()), (short.kernels.len(), short.buffers.len()));
}

#[test]
fn an_empty_tensor_has_room_for_the_element_that_a_concatenation_loads() {
    let plan = plan(&source("corners", ["?"; 3]));
    let sizes = Sizes::new(&plan, &[&[5], &[0, 4096], &[1, 4096], &[5, 3], &[3, 8], &[2, 5, 8]]).unwrap();
    assert_eq!(sizes.get(plan.buffers[plan.inputs[1].buffer].bytes), 4 * 4096);
}

#[test]
fn a_loop_counts_its_iterations_each_time_that_it_runs() {
    let plan = plan(
        "func.func @main(%x: f32) -> f32 {
           %0 = arith.constant 0 : index
           %1 = arith.constant 1 : index
           %n = arith.constant 1000 : index
           %y = scf.for %i = %0 to %n step %1 iter_args(%outer = %x) -> f32 {
             %z = scf.for %j = %0 to %n step %1 iter_args(%inner = %outer) -> f32 {
               %next = arith.subf %x, %inner : f32
               scf.yield %next : f32
             }
             scf.yield %z : f32
           }
           return %y : f32
         }",
    );
    assert_eq!(plan.launches[0].iterations, Size::Fixed(1000 * 1001 + 1001));
}

#[test]
#[ignore = "needs spirv-val"]
fn each_kernel_of_a_program_is_a_valid_module() {
    for name in MODELS {
        let file = opt(&["--linalg-to-vulkan", "--emit=program"], source(name, [9, 10, 130]));
        let program = Program::read(&file).unwrap();
        for kernel in &program.plan().kernels {
            assert_valid(program.spirv(kernel), "vulkan1.2");
        }
    }
}
