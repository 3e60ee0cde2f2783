//! Parallel loops, made into kernels by the passes of `spirula-loops`.

use spirula_tests::{assert_valid, opt};
use spirula_vulkan::Dispatch;

/// Numbers the elements of a 10 x 3 memref, in tiles of four rows of which the last is cut short.
const TILED: &str = "func.func @number(%m: memref<10x3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  scf.parallel (%first) = (%c0) to (%c10) step (%c4) {
    %height = affine.min affine_map<(i) -> (4, 10 - i)>(%first)
    scf.parallel (%i, %j) = (%c0, %c1) to (%height, %c3) step (%c1, %c1) {
      %row = arith.addi %first, %i : index
      %number = affine.min affine_map<(i, j) -> (i * 3 + j)>(%row, %j)
      %x = arith.index_cast %number : index to i32
      memref.store %x, %m[%row, %j] : memref<10x3xi32>
    }
  }
  return
}";

const TO_KERNEL: &[&str] = &[
    "--gpu-map-parallel-loops",
    "--convert-parallel-loops-to-gpu",
    "--canonicalize",
    "--gpu-launch-sink-index-computations",
    "--gpu-kernel-outlining",
    "--gpu-to-vulkan",
    "--emit=spirv",
];

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn tiled_loops_run_as_a_kernel() {
    let shader = opt(TO_KERNEL, TILED);
    assert_valid(&shader, "vulkan1.2");
    let dispatch = Dispatch::new(&shader).entry("number_kernel").groups([3, 1, 1]).storage(0, &[-1; 36]);
    let wanted = (0..36).map(|number| if number < 30 && number % 3 != 0 { number } else { -1 });
    assert_eq!(dispatch.run().unwrap().read::<i32>(0), wanted.collect::<Vec<_>>());
}
