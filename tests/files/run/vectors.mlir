// What the ops of vector compute. The numbers are those that mlir-runner prints for the same ops.
// RUN: spirula-opt %s --run main | FileCheck %s
// RUN: spirula-opt %s --canonicalize --cse --sccp --run main | FileCheck %s

func.func @orders(%m: vector<2x3xi32>, %v: vector<4xi32>) {
  // CHECK: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  %0 = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %0 : vector<3x2xi32>
  // CHECK-NEXT: ( 10, 30 )
  // CHECK-NEXT: ( 20, 10, 40, 30 )
  %1:2 = vector.deinterleave %v : vector<4xi32> -> vector<2xi32>
  %2 = vector.interleave %1#1, %1#0 : vector<2xi32> -> vector<4xi32>
  vector.print %1#0 : vector<2xi32>
  vector.print %2 : vector<4xi32>
  // CHECK-NEXT: ( ( 1, 10, 30 ), ( 4, 5, 6 ) )
  // CHECK-NEXT: ( ( 10, 30 ), ( 5, 6 ) )
  %3 = vector.insert_strided_slice %1#0, %m {offsets = [0, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
  %4 = vector.extract_strided_slice %3 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xi32> to vector<2x2xi32>
  vector.print %3 : vector<2x3xi32>
  vector.print %4 : vector<2x2xi32>
  // CHECK-NEXT: ( 128849018890 )
  // CHECK-NEXT: ( 10, 0, 30, 0 )
  %5 = vector.bitcast %1#0 : vector<2xi32> to vector<1xi64>
  %6 = vector.bitcast %1#0 : vector<2xi32> to vector<4xi16>
  vector.print %5 : vector<1xi64>
  vector.print %6 : vector<4xi16>
  return
}

#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
func.func @reductions(%m: vector<2x3xi32>, %v: vector<4xi32>, %two: index) {
  %pair = arith.constant dense<[100, 200]> : vector<2xi32>
  %square = arith.constant dense<[[100, 200], [300, 400]]> : vector<2x2xi32>
  // CHECK-NEXT: ( ( 114, 232 ), ( 332, 477 ) )
  %0 = vector.contract #matmul %m, %m, %square : vector<2x3xi32>, vector<2x3xi32> into vector<2x2xi32>
  vector.print %0 : vector<2x2xi32>
  // The mask leaves out the last product of each sum.
  // CHECK-NEXT: ( ( 105, 214 ), ( 314, 441 ) )
  %first = vector.create_mask %two, %two, %two : vector<2x2x3xi1>
  %1 = vector.mask %first { vector.contract #matmul %m, %m, %square : vector<2x3xi32>, vector<2x3xi32> into vector<2x2xi32> }
    : vector<2x2x3xi1> -> vector<2x2xi32>
  vector.print %1 : vector<2x2xi32>
  // Bytes keep their signs.
  // CHECK-NEXT: ( ( -28, 72 ), ( -84, 16 ) )
  %high = arith.constant dense<[[-128, 0, 0], [-128, 0, 0]]> : vector<2x3xi8>
  %ones = arith.constant dense<[[1, 0, 0], [3, 0, 0]]> : vector<2x3xi8>
  %2 = vector.contract #matmul %ones, %high, %square : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  vector.print %2 : vector<2x2xi32>
  // CHECK-NEXT: ( ( 10100, 20200 ), ( 20300, 40400 ) )
  %3 = vector.outerproduct %pair, %pair, %square : vector<2xi32>, vector<2xi32>
  vector.print %3 : vector<2x2xi32>
  // CHECK-NEXT: ( 600, 24000 )
  %4 = vector.multi_reduction <mul>, %m, %pair [1] : vector<2x3xi32> to vector<2xi32>
  vector.print %4 : vector<2xi32>
  // CHECK-NEXT: ( ( 1, 3, 6 ), ( 4, 9, 15 ) )
  // CHECK-NEXT: ( ( 100, 101, 103 ), ( 200, 204, 209 ) )
  // CHECK-NEXT: ( 103, 209 )
  %5:2 = vector.scan <add>, %m, %pair {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  %6:2 = vector.scan <add>, %m, %pair {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %5#0 : vector<2x3xi32>
  vector.print %6#0 : vector<2x3xi32>
  vector.print %6#1 : vector<2xi32>
  return
}

// A masked op is neither folded nor taken for the same op without a mask.
func.func @masks(%two: index) {
  %v = arith.constant dense<[1, 2, 4, 8]> : vector<4xi32>
  %mask = vector.create_mask %two : vector<4xi1>
  %none = arith.constant dense<false> : vector<4xi1>
  // CHECK-NEXT: 15, 3, 2147483647
  %all = vector.reduction <add>, %v : vector<4xi32> into i32
  %some = vector.mask %mask { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  %least = vector.mask %none { vector.reduction <minsi>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  vector.print %all : i32 punctuation <comma>
  vector.print %some : i32 punctuation <comma>
  vector.print %least : i32
  // CHECK-NEXT: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
  %box = vector.constant_mask [1, 2] : vector<2x3xi1>
  vector.print %box : vector<2x3xi1>
  return
}

func.func @memory(%m: vector<2x3xi32>, %v: vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1 : i32
  %odd = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %buffer = memref.alloca() : memref<2x3xi32>
  vector.transfer_write %m, %buffer[%c0, %c0] : vector<2x3xi32>, memref<2x3xi32>
  // CHECK-NEXT: ( ( 2, 5 ), ( 3, 6 ), ( -1, -1 ) )
  %0 = vector.transfer_read %buffer[%c0, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3xi32>, vector<3x2xi32>
  vector.print %0 : vector<3x2xi32>
  // CHECK-NEXT: ( 10, 5, 30, 6 )
  %1 = vector.expandload %buffer[%c1, %c1], %odd, %v : memref<2x3xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %1 : vector<4xi32>
  // An offset may lead into another row.
  // CHECK-NEXT: ( 10, 1, 30, 6 )
  %at = arith.constant dense<[99, -1, 99, 4]> : vector<4xi32>
  %2 = vector.gather %buffer[%c0, %c1][%at], %odd, %v : memref<2x3xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %2 : vector<4xi32>
  // CHECK-NEXT: ( ( 20, 20, 40 ), ( 4, 5, 40 ) )
  vector.scatter %buffer[%c0, %c1][%at], %odd, %v : memref<2x3xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  vector.compressstore %buffer[%c0, %c1], %odd, %v : memref<2x3xi32>, vector<4xi1>, vector<4xi32>
  %3 = vector.transfer_read %buffer[%c0, %c0], %pad : memref<2x3xi32>, vector<2x3xi32>
  vector.print %3 : vector<2x3xi32>
  // CHECK-NEXT: 30
  %row = memref.alloca() {alignment = 16} : memref<4xi32>
  %whole = vector.type_cast %row : memref<4xi32> to memref<vector<4xi32>>
  memref.store %v, %whole[] : memref<vector<4xi32>>
  %c2 = arith.constant 2 : index
  %4 = memref.load %row[%c2] : memref<4xi32>
  vector.print %4 : i32
  // CHECK-NEXT: ( ( 0, 0, 0, 0 ), ( 10, 20, 30, 40 ) )
  %matrix = memref.alloca() : memref<vector<2x4xi32>>
  %zeros = arith.constant dense<0> : vector<2x4xi32>
  memref.store %zeros, %matrix[] : memref<vector<2x4xi32>>
  %rows = vector.type_cast %matrix : memref<vector<2x4xi32>> to memref<2xvector<4xi32>>
  memref.store %v, %rows[%c1] : memref<2xvector<4xi32>>
  %5 = memref.load %matrix[] : memref<vector<2x4xi32>>
  vector.print %5 : vector<2x4xi32>
  return
}

func.func @floats() {
  // CHECK-NEXT: ( 0.5, -1234.57, 1e+06, 1e-05, inf, 0 )
  %0 = arith.constant dense<[0.5, -1234.5678, 1.0e6, 1.0e-5, 0x7F800000, 0.0]> : vector<6xf32>
  vector.print %0 : vector<6xf32>
  // CHECK-NEXT: done
  vector.print str "done\n"
  return
}

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %v = arith.constant dense<[10, 20, 30, 40]> : vector<4xi32>
  %two = arith.constant 2 : index
  call @orders(%m, %v) : (vector<2x3xi32>, vector<4xi32>) -> ()
  call @reductions(%m, %v, %two) : (vector<2x3xi32>, vector<4xi32>, index) -> ()
  call @masks(%two) : (index) -> ()
  call @memory(%m, %v) : (vector<2x3xi32>, vector<4xi32>) -> ()
  call @floats() : () -> ()
  return
}
