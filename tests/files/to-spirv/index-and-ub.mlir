// RUN: spirula-opt %s --convert-index-to-spirv --convert-ub-to-spirv | FileCheck %s -DBITS=32
// RUN: spirula-opt %s --convert-index-to-spirv=use-64bit-index --convert-ub-to-spirv=use-64bit-index | FileCheck %s -DBITS=64

// CHECK-LABEL: func.func @width(
// CHECK: %[[SIZE:.*]] = spirv.Constant [[BITS]] : i[[BITS]]
// CHECK: %[[ANY:.*]] = spirv.Undef : i[[BITS]]
// CHECK: %[[MOST:.*]] = spirv.GL.UMax %[[SIZE]], %[[ANY]] : i[[BITS]]
// CHECK: unrealized_conversion_cast %[[MOST]] : i[[BITS]] to index
func.func @width() -> index {
  %size = index.sizeof
  %any = ub.poison : index
  %most = index.maxu %size, %any
  return %most : index
}

// CHECK-LABEL: func.func @never(
// CHECK-NEXT: spirv.Unreachable
func.func @never() {
  ub.unreachable
}
