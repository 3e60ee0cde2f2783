// A rule looks through a load only if nothing may have written its memory since.
// RUN: spirula-opt %s --rules %S/Inputs/effects.rules | FileCheck %s
// RUN: spirula-opt %s --rules %S/Inputs/effects.rules --explain store_of_load 2>&1 | FileCheck %s --check-prefix=WHY

func.func private @unknown()

// CHECK-LABEL: @restores
// CHECK-COUNT-2: memref.store
// WHY: the `memref.store` on line [[@LINE+3]] may write what `memref.load` read
func.func @restores(%m: memref<f32>, %v: f32) {
  %old = memref.load %m[] : memref<f32>
  memref.store %v, %m[] : memref<f32>
  memref.store %old, %m[] : memref<f32>
  return
}

// CHECK-LABEL: @other_argument
// CHECK-COUNT-2: memref.store
func.func @other_argument(%m: memref<f32>, %n: memref<f32>, %v: f32) {
  %old = memref.load %m[] : memref<f32>
  memref.store %v, %n[] : memref<f32>
  memref.store %old, %m[] : memref<f32>
  return
}

// CHECK-LABEL: @other_memory
// CHECK-NEXT: %[[LOCAL:.*]] = memref.alloc()
// CHECK-NEXT: memref.store %arg1, %[[LOCAL]]
// CHECK-NEXT: return
func.func @other_memory(%m: memref<f32>, %v: f32, %c: i1) -> memref<f32> {
  %local = memref.alloc() : memref<f32>
  %old = memref.load %m[] : memref<f32>
  memref.store %v, %local[] : memref<f32>
  scf.if %c {
    memref.store %old, %m[] : memref<f32>
  }
  return %local : memref<f32>
}

// CHECK-LABEL: @call_on_one_path
// CHECK: memref.store
func.func @call_on_one_path(%m: memref<f32>, %c: i1) {
  %old = memref.load %m[] : memref<f32>
  cf.cond_br %c, ^call, ^end
^call:
  call @unknown() : () -> ()
  cf.br ^end
^end:
  memref.store %old, %m[] : memref<f32>
  return
}

// The write comes after the root, but before it on the next trip.
// CHECK-LABEL: @next_trip
// CHECK: memref.store
// CHECK-LABEL: @next_trip_by_branch
// CHECK: memref.store
func.func @next_trip(%m: memref<f32>, %n: index) {
  %old = memref.load %m[] : memref<f32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %old, %m[] : memref<f32>
    func.call @unknown() : () -> ()
  }
  return
}

func.func @next_trip_by_branch(%m: memref<f32>, %c: i1) {
  %old = memref.load %m[] : memref<f32>
  cf.br ^loop
^loop:
  memref.store %old, %m[] : memref<f32>
  call @unknown() : () -> ()
  cf.cond_br %c, ^loop, ^end
^end:
  return
}

// CHECK-LABEL: @write_elsewhere
// CHECK-NOT: memref.store
func.func @write_elsewhere(%m: memref<f32>, %c: i1) {
  call @unknown() : () -> ()
  %old = memref.load %m[] : memref<f32>
  cf.cond_br %c, ^call, ^store
^call:
  call @unknown() : () -> ()
  return
^store:
  memref.store %old, %m[] : memref<f32>
  call @unknown() : () -> ()
  return
}
