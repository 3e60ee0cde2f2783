// RUN: spirula-opt %s --int-range-optimizations | FileCheck %s

// CHECK-LABEL: func.func @bounds_check
// CHECK-DAG:     %[[TRUE:.*]] = arith.constant true
// CHECK-DAG:     %[[ALSO:.*]] = index.bool.constant true
// CHECK:         scf.for %[[I:[a-z0-9]*]] =
// CHECK-NEXT:      %[[MAYBE:.*]] = arith.cmpi ult, %[[I]]
// CHECK-NEXT:      func.call @use(%[[TRUE]], %[[ALSO]], %[[MAYBE]], %[[I]])
func.func private @use(i1, i1, i1, index)
func.func @bounds_check() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %minus_one = arith.constant -1 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %inside = arith.cmpi ult, %i, %c8 : index
    %above = index.cmp sgt(%i, %minus_one)
    %maybe = arith.cmpi ult, %i, %c7 : index
    %same = arith.remsi %i, %c8 : index
    func.call @use(%inside, %above, %maybe, %same) : (i1, i1, i1, index) -> ()
  }
  return
}

// From -128 to 127 the signed order decides, and the unsigned one does not.
// CHECK-LABEL: func.func @orders
// CHECK:         %[[TRUE:.*]] = arith.constant true
// CHECK:         %[[UNSIGNED:.*]] = arith.cmpi ult
// CHECK:         %[[REST:.*]] = arith.remsi
// CHECK:         return %[[TRUE]], %[[UNSIGNED]], %[[REST]]
func.func @orders(%x: i8) -> (i1, i1, i32) {
  %wide = arith.extsi %x : i8 to i32
  %limit = arith.constant 128 : i32
  %signed = arith.cmpi slt, %wide, %limit : i32
  %unsigned = arith.cmpi ult, %wide, %limit : i32
  %rest = arith.remsi %wide, %limit : i32
  return %signed, %unsigned, %rest : i1, i1, i32
}

// Where `index` has 32 bits, the divisor is 3 and the limit is 0.
// CHECK-LABEL: func.func @either_width
// CHECK:         arith.remui
// CHECK:         arith.cmpi
func.func @either_width(%x: index) -> (index, i1) {
  %mask = arith.constant 255 : index
  %divisor = arith.constant 0x100000003 : index
  %limit = arith.constant 0x100000000 : index
  %low = arith.andi %x, %mask : index
  %rest = arith.remui %low, %divisor : index
  %below = arith.cmpi ult, %low, %limit : index
  return %rest, %below : index, i1
}

// CHECK-LABEL: func.func private @callee
// CHECK-NEXT:    %[[ZERO:.*]] = arith.constant dense<0> : vector<4xi32>
// CHECK-NEXT:    return %[[ZERO]]
func.func private @callee(%x: vector<4xi32>) -> vector<4xi32> {
  %c256 = arith.constant dense<256> : vector<4xi32>
  %high = arith.divsi %x, %c256 : vector<4xi32>
  return %high : vector<4xi32>
}
func.func @caller(%bytes: vector<4xi8>) -> vector<4xi32> {
  %wide = arith.extui %bytes : vector<4xi8> to vector<4xi32>
  %r = call @callee(%wide) : (vector<4xi32>) -> vector<4xi32>
  return %r : vector<4xi32>
}
