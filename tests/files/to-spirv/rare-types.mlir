// RUN: spirula-opt %s --convert-arith-to-spirv --convert-index-to-spirv --convert-math-to-spirv | FileCheck %s
// RUN: spirula-opt %s --convert-math-to-spirv --run clamp --args 0.0 0.0 -0.0 | FileCheck %s --check-prefix=ZERO

// SPIR-V has no vector of one component to spread the condition over.
// CHECK-LABEL: func.func @select_of_one_lane
// CHECK-NOT:     spirv.CompositeConstruct
// CHECK:         spirv.Select %{{.*}} : i1, i32
func.func @select_of_one_lane(%c: i1, %x: vector<1xi32>, %y: vector<1xi32>) -> vector<1xi32> {
  %0 = arith.select %c, %x, %y : vector<1xi32>
  return %0 : vector<1xi32>
}

// `UConvert` cannot give a signed type.
// CHECK-LABEL: func.func @unsigned_cast_to_signed_type
// CHECK:         %[[WIDE:.*]] = spirv.UConvert %{{.*}} : i32 to i64
// CHECK-NEXT:    spirv.Bitcast %[[WIDE]] : i64 to si64
func.func @unsigned_cast_to_signed_type(%x: index) -> si64 {
  %0 = index.castu %x : index to si64
  return %0 : si64
}

// The lower bound is applied last.
// ZERO: {{^}}0.000000e+00
func.func @clamp(%x: f32, %low: f32, %high: f32) -> f32 {
  %0 = math.clampf %x to [%low, %high] : f32
  return %0 : f32
}

// CHECK-LABEL: func.func @one_scale_for_all_lanes
// CHECK:         spirv.FMul %{{.*}} : vector<2xf32>
func.func @one_scale_for_all_lanes(%x: vector<2xf16>, %scale: f8E8M0FNU) -> vector<2xf32> {
  %0 = "arith.scaling_extf"(%x, %scale) : (vector<2xf16>, f8E8M0FNU) -> vector<2xf32>
  return %0 : vector<2xf32>
}

// Widening the second operand could lose the sign of a NaN.
// CHECK-LABEL: func.func @sign_of_a_half
// CHECK:         %[[BOTH:.*]] = spirv.CompositeConstruct %arg1, %arg1
// CHECK-NEXT:    %[[WORD:.*]] = spirv.Bitcast %[[BOTH]] : vector<2xf16> to i32
// CHECK:         spirv.BitwiseAnd %[[WORD]]
func.func @sign_of_a_half(%x: f16, %y: f16) -> f16 {
  %0 = math.copysign %x, %y : f16
  return %0 : f16
}
