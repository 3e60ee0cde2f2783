// RUN: spirula-opt %s --allow-unregistered-dialect --split-input-file --inline | FileCheck %s
// RUN: spirula-opt %s --allow-unregistered-dialect --split-input-file --inline=size-limit=1 | FileCheck %s --check-prefix=SMALL

// CHECK-NOT:   @double
// CHECK-LABEL: @chain
// CHECK-NEXT:    %[[A:.*]] = arith.addi %arg0, %arg0
// CHECK-NEXT:    %[[B:.*]] = arith.addi %[[A]], %[[A]]
// CHECK-NEXT:    return %[[B]]
// SMALL-LABEL:   @chain
// SMALL-COUNT-2:   call @double
func.func private @double(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func private @quadruple(%x: i32) -> i32 {
  %0 = call @double(%x) : (i32) -> i32
  %1 = call @double(%0) : (i32) -> i32
  return %1 : i32
}
func.func @chain(%x: i32) -> i32 {
  %0 = call @quadruple(%x) : (i32) -> i32
  return %0 : i32
}

// -----

// A function of several blocks does not fit in a region of one.
// CHECK-LABEL: @blocks
// CHECK-NEXT:    cf.cond_br
// CHECK:         scf.if
// CHECK-NEXT:      call @pick
func.func private @pick(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  return %x : i32
^no:
  return %y : i32
}
func.func @blocks(%c: i1, %x: i32, %y: i32) -> i32 {
  %0 = call @pick(%c, %x, %y) : (i1, i32, i32) -> i32
  scf.if %c {
    %1 = func.call @pick(%c, %0, %y) : (i1, i32, i32) -> i32
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: @what_stays
// CHECK-NEXT:    call @even
// CHECK-NEXT:    call @declared
// CHECK-NEXT:    call @unknown
func.func private @even() { call @odd() : () -> ()  return }
func.func private @odd() { call @even() : () -> ()  return }
func.func private @declared()
func.func private @unknown() { "other.op"() : () -> ()  return }
func.func @what_stays() {
  call @even() : () -> ()
  call @declared() : () -> ()
  call @unknown() : () -> ()
  return
}

// -----

// A call that nothing reaches may take its own result, here once the other is inlined.
// CHECK-LABEL: @own_result
// CHECK:         %[[R:.*]] = call @same(%[[R]])
func.func private @same(%x: i32) -> i32 {
  return %x : i32
}
func.func @own_result() {
  return
^unreached:
  %0 = call @same(%1) : (i32) -> i32
  %1 = call @same(%0) : (i32) -> i32
  return
}
