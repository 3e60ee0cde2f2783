//! Shuffles that are wider than the subgroups of a device, in kernels that state no subgroup size.

use spirula_tests::{opt_error, opt_text};
use spirula_vulkan::Dispatch;

use crate::{compile_and_validate, module_for};

/// A kernel of 16 x 4 invocations. `body` makes `%result` of `%x`, which is the invocation's element of the buffer.
fn kernel(body: &str) -> String {
    format!(
        "gpu.func @main(%m: memref<64xi32>) kernel attributes {{known_block_size = array<i32: 16, 4, 1>}} {{
           %c16 = arith.constant 16 : index
           %tx = gpu.thread_id x
           %ty = gpu.thread_id y
           %row = arith.muli %ty, %c16 : index
           %own = arith.addi %row, %tx : index
           %x = memref.load %m[%own] : memref<64xi32>
           %zero = arith.constant 0 : i32
           %one = arith.constant 1 : i32
           %five = arith.constant 5 : i32
           %width = arith.constant 64 : i32
           {body}
           memref.store %result, %m[%own] : memref<64xi32>
           gpu.return
         }}"
    )
}

fn without_target(body: &str) -> String {
    format!("gpu.module @m {{ {} }}", kernel(body))
}

fn run(body: &str) -> Vec<i32> {
    let shader = compile_and_validate(&without_target(body));
    Dispatch::new(&shader).storage(0, &Vec::from_iter(0..64_i32)).run().unwrap().read(0)
}

const BUTTERFLY: &str = "
    %six = arith.addi %five, %one : i32
    %result = scf.for %level = %zero to %six step %one iter_args(%sum = %x) -> i32 : i32 {
      %distance = arith.shli %one, %level : i32
      %other, %valid = gpu.shuffle xor %sum, %distance, %width : i32
      %next = arith.addi %sum, %other : i32
      scf.yield %next : i32
    }";

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_butterfly_sums_all_its_lanes() {
    assert_eq!(run(BUTTERFLY), [2016; 64]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn each_mode_reads_its_lane() {
    for mode in ["xor", "up", "down", "idx"] {
        let body = format!(
            "%none = arith.constant -1 : i32
             %offset = arith.constant 37 : i32
             %other, %valid = gpu.shuffle {mode} %x, %offset, %width : i32
             %result = arith.select %valid, %other, %none : i32"
        );
        let source = |lane: i32| match mode {
            "xor" => lane ^ 37,
            "up" => lane - 37,
            "down" => lane + 37,
            _ => 37,
        };
        let expected = (0..64).map(source).map(|lane| if (0..64).contains(&lane) { lane } else { -1 });
        assert_eq!(run(&body), Vec::from_iter(expected), "{mode}");
    }
}

#[test]
fn barriers_are_added_only_where_they_are_needed_and_safe() {
    let has_barrier = |source: String| opt_text(&["--gpu-to-vulkan"], source).contains("ControlBarrier");
    assert!(has_barrier(without_target(BUTTERFLY)));
    let stated = module_for(&["GroupNonUniformShuffle"], &kernel(BUTTERFLY).replace("64 : i32", "32 : i32"));
    assert!(!has_barrier(stated));
    assert!(!has_barrier(without_target(&BUTTERFLY.replace("to %six", "to %x"))));
    assert!(!has_barrier(without_target(&format!("%lane = gpu.lane_id\n{BUTTERFLY}"))));
}

#[test]
fn a_target_without_subgroups_refuses_the_shuffle() {
    let message = opt_error(&["--gpu-to-vulkan", "--target-env=vulkan1.0"], without_target(BUTTERFLY));
    assert!(message.contains("'gpu.shuffle'") && message.contains("GroupNonUniformShuffle"), "{message}");
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_rotation_goes_around_all_its_lanes() {
    let rotated = Vec::from_iter((0..64).map(|lane| (lane + 37) % 64));
    assert_eq!(run("%result, %valid = gpu.rotate %x, 37, 64 : i32"), rotated);
}
