// RUN: spirula-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @twice
// CHECK-NEXT:    %[[ONCE:.*]] = math.absf %arg0 : f32
// CHECK-NEXT:    return %[[ONCE]]
func.func @twice(%x: f32) -> f32 {
  %0 = math.absf %x : f32
  %1 = math.absf %0 : f32
  return %1 : f32
}

// The inner op may give -0, and the outer one may not.
// CHECK-LABEL: func.func @inner_zero_has_any_sign
// CHECK-NEXT:    %[[INNER:.*]] = math.absf %arg0 fastmath<nsz>
// CHECK-NEXT:    math.absf %[[INNER]] : f32
func.func @inner_zero_has_any_sign(%x: f32) -> f32 {
  %0 = math.absf %x fastmath<nsz> : f32
  %1 = math.absf %0 : f32
  return %1 : f32
}
