// What feeds an `Invariant` output stays as it is, through variables, calls and branches. The rest is optimized.
// RUN: spirula-opt %s -O | FileCheck %s
// RUN: spirula-opt %s -O --canonicalize --sccp --saturate --spirv-unroll | FileCheck %s

// CHECK-NOT: feeds_invariant
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.EntryPoint "Vertex" @main, @in, @fixed, @free
  spirv.GlobalVariable @in {location = 0 : i32} : !spirv.ptr<f32, Input>
  spirv.GlobalVariable @fixed {invariant, location = 0 : i32} : !spirv.ptr<f32, Output>
  spirv.GlobalVariable @free {location = 1 : i32} : !spirv.ptr<f32, Output>

  spirv.func @scale(%p: !spirv.ptr<f32, Function>) "None" {
    %k = spirv.Constant 1.25 : f32
    %0 = spirv.Load "Function" %p : f32
    %1 = spirv.FMul %0, %k : f32
    %2 = spirv.FMul %1, %k : f32
    spirv.Store "Function" %p, %2 : f32
    spirv.Return
  }

  // CHECK-LABEL: spirv.func @main
  // CHECK-NOT:     feeds_invariant
  // CHECK:         %[[SINE:.*]] = spirv.GL.Sin
  // CHECK-NEXT:    %[[TEST:.*]] = spirv.FOrdLessThan %{{.*}}, %[[SINE]] : f32
  // CHECK-NEXT:    spirv.SelectionMerge
  // CHECK-NEXT:    spirv.BranchConditional %[[TEST]], ^bb1
  // CHECK-NEXT:  ^bb1:
  // CHECK-NEXT:    %[[ONCE:.*]] = spirv.FMul %{{.*}}, %[[K:.*]] : f32
  // CHECK-NEXT:    spirv.FMul %[[ONCE]], %[[K]] : f32
  // CHECK:         spirv.Store "Output" %fixed_addr
  // CHECK-NOT:     spirv.FMul
  // CHECK:         %[[FREE:.*]] = spirv.FMul
  // CHECK-NEXT:    spirv.Store "Output" %free_addr, %[[FREE]]
  spirv.func @main() "None" {
    %in = spirv.mlir.addressof @in : !spirv.ptr<f32, Input>
    %fixed = spirv.mlir.addressof @fixed : !spirv.ptr<f32, Output>
    %free = spirv.mlir.addressof @free : !spirv.ptr<f32, Output>
    %k = spirv.Constant 1.25 : f32
    %v = spirv.Variable : !spirv.ptr<f32, Function>
    %x = spirv.Load "Input" %in : f32
    spirv.Store "Function" %v, %x : f32
    %sine = spirv.GL.Sin %k : f32
    %small = spirv.FOrdLessThan %x, %sine : f32
    spirv.SelectionMerge ^join
    spirv.BranchConditional %small, ^then, ^join
  ^then:
    spirv.FunctionCall @scale(%v) : (!spirv.ptr<f32, Function>) -> ()
    spirv.Branch ^join
  ^join:
    %y = spirv.Load "Function" %v : f32
    spirv.Store "Output" %fixed, %y : f32
    %0 = spirv.FMul %x, %k : f32
    %1 = spirv.FMul %0, %k : f32
    spirv.Store "Output" %free, %1 : f32
    spirv.Return
  }
}
