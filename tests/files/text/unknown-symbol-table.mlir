// An unregistered op may be a symbol table, so a reference from inside it is not refused.
// RUN: spirula-opt %s --allow-unregistered-dialect | FileCheck %s

// CHECK: call @sibling()
// CHECK: memref.get_global @hidden
"t.symbol_table"() ({
  memref.global @hidden : memref<i32>
  func.func @sibling() {
    call @sibling() : () -> ()
    %0 = memref.get_global @hidden : memref<i32>
    return
  }
}) : () -> ()
