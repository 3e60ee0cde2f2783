// RUN: uniformity-opt %s --drop-uniform-reductions | FileCheck %s

gpu.module @kernels {
  func.func private @twice(%x: i32) -> i32 {
    %sum = arith.addi %x, %x : i32
    return %sum : i32
  }

  // A value stays uniform through a call, and round a loop that all invocations run equally often.
  // CHECK-LABEL: @uniform
  // CHECK-NOT:     gpu.subgroup_reduce
  gpu.func @uniform(%n: i32, %out: memref<i32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %group = gpu.block_id x
    %power = scf.for %i = %c0 to %group step %c1 iter_args(%x = %n) -> i32 {
      %next = func.call @twice(%x) : (i32) -> i32
      scf.yield %next : i32
    }
    %max = gpu.subgroup_reduce maxsi %power : (i32) -> i32
    memref.store %max, %out[] : memref<i32>
    gpu.return
  }

  // Here each invocation runs the loop another number of times.
  // CHECK-LABEL: @varying_trips
  // CHECK:         gpu.subgroup_reduce
  gpu.func @varying_trips(%n: i32, %out: memref<i32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %lane = gpu.thread_id x
    %power = scf.for %i = %c0 to %lane step %c1 iter_args(%x = %n) -> i32 {
      %next = arith.addi %x, %x : i32
      scf.yield %next : i32
    }
    %max = gpu.subgroup_reduce maxsi %power : (i32) -> i32
    memref.store %max, %out[] : memref<i32>
    gpu.return
  }

  // And here each chooses between two uniform values.
  // CHECK-LABEL: @varying_choice
  // CHECK:         gpu.subgroup_reduce
  gpu.func @varying_choice(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %c7 = arith.constant 7 : index
    %lane = gpu.thread_id x
    %is_low = arith.cmpi ult, %lane, %c7 : index
    %chosen = scf.if %is_low -> i32 {
      scf.yield %a : i32
    } else {
      scf.yield %b : i32
    }
    %max = gpu.subgroup_reduce maxsi %chosen : (i32) -> i32
    memref.store %max, %out[] : memref<i32>
    gpu.return
  }
}
