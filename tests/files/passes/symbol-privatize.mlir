// RUN: spirula-opt %s --symbol-privatize=exclude=main,table | FileCheck %s
// RUN: spirula-opt %s --symbol-privatize=exclude=main --symbol-dce | FileCheck %s --check-prefix=DCE

// CHECK: memref.global constant @table
// CHECK: memref.global "private" @counter
// CHECK: func.func private @helper
// CHECK: func.func @main
// CHECK: module @inner attributes {sym_visibility = "private"} {
// CHECK-NEXT: func.func @untouched

// DCE:      module {
// DCE-NEXT: func.func private @helper
// DCE-NOT:  @inner
memref.global constant @table : memref<1xi32> = dense<1>
memref.global @counter : memref<i32> = dense<0>
func.func @helper() {
  return
}
func.func @main() {
  call @helper() : () -> ()
  return
}
module @inner {
  func.func @untouched() {
    return
  }
}
