// RUN: tensor_compiler %S/../model.mlir --nn-simplify --nn-fuse --nn-to-gpu --nn-to-loops --gpu-to-vulkan --emit=spvasm | FileCheck %s

// The whole model is one kernel with one loop.
// CHECK: OpEntryPoint GLCompute {{.*}} "model"
// CHECK: LocalSize 8 8 1
// CHECK: OpLoopMerge
// CHECK-NOT: OpLoopMerge
// CHECK: OpStore
