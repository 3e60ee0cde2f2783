// REQUIRES: spirv-val
// RUN: spirula-opt %S/functions.mlir --emit=spirv | spirv-val --target-env spv1.6 -
