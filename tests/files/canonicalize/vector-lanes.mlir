// The rules of the ops of vector that move lanes, each beside a near miss where it has one.
// RUN: spirula-opt %s --canonicalize | diff - %S/vector-lanes.expected

!row = vector<4xi32>
!rows = vector<3x4xi32>
!cube = vector<2x3x4xi32>

func.func @positions(%m: !rows, %c: !cube, %x: i32, %i: index) -> (!rows, !row, i32, i32, i32, i32, i32, !rows, !rows, !rows) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %poison = ub.poison : !rows
  %sevens = arith.constant dense<7> : !rows
  %whole = vector.extract %m[] : !rows from !rows
  %nowhere = vector.extract %m[-1] : !row from !rows
  %nothing = vector.extract %poison[%i, 0] : i32 from !rows
  %seven = vector.extract %sevens[%i, 0] : i32 from !rows
  %known = vector.extract %c[%c1, %i, %c9] : i32 from !cube
  %plane = vector.extract %c[1] : !rows from !cube
  %twice = vector.extract %plane[2, 3] : i32 from !rows
  %row = vector.extract %m[%i] : !row from !rows
  %dynamic = vector.extract %row[3] : i32 from !row
  %lost = vector.insert %x, %m[0, -1] : i32 into !rows
  %placed = vector.insert %x, %m[%i, %c1] : i32 into !rows
  %first = vector.insert %seven, %m[%i, 0] : i32 into !rows
  %again = vector.insert %x, %first[%i, 0] : i32 into !rows
  return %whole, %nowhere, %nothing, %seven, %known, %twice, %dynamic, %lost, %placed, %again
    : !rows, !row, i32, i32, i32, i32, i32, !rows, !rows, !rows
}

func.func @reads_of_inserts(%m: !rows, %r: !row, %b: vector<2x2xi32>) -> (i32, !row, i32, !row, vector<1x2xi32>, vector<1x2xi32>) {
  %0 = vector.insert %r, %m[0] : !row into !rows
  %1 = vector.insert_strided_slice %b, %0 {offsets = [1, 2], strides = [1, 1]} : vector<2x2xi32> into !rows
  %in_row = vector.extract %1[0, 1] : i32 from !rows
  %row = vector.extract %1[0] : !row from !rows
  %in_box = vector.extract %1[2, 2] : i32 from !rows
  %overlaps = vector.extract %1[1] : !row from !rows
  %inside = vector.extract_strided_slice %1 {offsets = [2, 2], sizes = [1, 2], strides = [1, 1]} : !rows to vector<1x2xi32>
  %beside = vector.extract_strided_slice %1 {offsets = [2, 0], sizes = [1, 2], strides = [1, 1]} : !rows to vector<1x2xi32>
  return %in_row, %row, %in_box, %overlaps, %inside, %beside : i32, !row, i32, !row, vector<1x2xi32>, vector<1x2xi32>
}

func.func @reads_of_views(%c: !cube, %r: !row, %s: !row, %x: i32, %y: i32) -> (!row, !row, vector<3xi32>, i32, i32, vector<2xi32>, index) {
  %slice = vector.extract_strided_slice %c {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]} : !cube to vector<1x2x4xi32>
  %0 = vector.extract %slice[0, 1] : !row from vector<1x2x4xi32>
  %outer = vector.transpose %c, [1, 0, 2] : !cube to vector<3x2x4xi32>
  %1 = vector.extract %outer[2, 1] : !row from vector<3x2x4xi32>
  %inner = vector.transpose %c, [0, 2, 1] : !cube to vector<2x4x3xi32>
  %2 = vector.extract %inner[0, 1] : vector<3xi32> from vector<2x4x3xi32>
  %mixed = vector.shuffle %r, %s [6, 1] : !row, !row
  %3 = vector.extract %mixed[0] : i32 from vector<2xi32>
  %listed = vector.from_elements %x, %x, %y, %x : vector<2x2xi32>
  %4 = vector.extract %listed[1, 0] : i32 from vector<2x2xi32>
  %5 = vector.extract %listed[1] : vector<2xi32> from vector<2x2xi32>
  %step = vector.step : vector<[4]xindex>
  %6 = vector.extract %step[3] : index from vector<[4]xindex>
  return %0, %1, %2, %3, %4, %5, %6 : !row, !row, vector<3xi32>, i32, i32, vector<2xi32>, index
}

func.func @reads_of_casts(%column: vector<3x1xi32>, %m: !rows, %i: index) -> (!rows, i32, !rows, !row, i32, vector<12xi32>, vector<6xi32>) {
  %wide = vector.broadcast %column : vector<3x1xi32> to !cube
  %0 = vector.extract %wide[%i] : !rows from !cube
  %1 = vector.extract %wide[1, %i, 3] : i32 from !cube
  %deep = vector.shape_cast %m : !rows to vector<1x3x4xi32>
  %2 = vector.extract %deep[%i] : !rows from vector<1x3x4xi32>
  %3 = vector.extract %deep[0, %i] : !row from vector<1x3x4xi32>
  %halves = vector.shape_cast %m : !rows to vector<2x6xi32>
  %4 = vector.extract %halves[1, 1] : i32 from vector<2x6xi32>
  %flat = vector.shape_cast %m : !rows to vector<1x12xi32>
  %5 = vector.extract %flat[0] : vector<12xi32> from vector<1x12xi32>
  %6 = vector.extract %halves[1] : vector<6xi32> from vector<2x6xi32>
  return %0, %1, %2, %3, %4, %5, %6 : !rows, i32, !rows, !row, i32, vector<12xi32>, vector<6xi32>
}

func.func @inserts(%r: !row, %one: vector<1x4xi32>, %square: vector<2x2xi32>, %pair: vector<2xi32>, %x: i32, %y: i32)
    -> (vector<1x4xi32>, !rows, !rows, !rows, vector<2x2xi32>, vector<2x2xi32>) {
  %0 = vector.insert %r, %one[0] : !row into vector<1x4xi32>
  %splat = vector.broadcast %x : i32 to !rows
  %part = vector.broadcast %x : i32 to vector<2xi32>
  %1 = vector.insert %x, %splat[1, 1] : i32 into !rows
  %2 = vector.insert_strided_slice %part, %splat {offsets = [1, 1], strides = [1]} : vector<2xi32> into !rows
  %3 = vector.insert %y, %splat[1, 1] : i32 into !rows
  %a = vector.insert %pair, %square[0] : vector<2xi32> into vector<2x2xi32>
  %b = vector.insert %x, %a[1, 0] : i32 into vector<2x2xi32>
  %4 = vector.insert %y, %b[1, 1] : i32 into vector<2x2xi32>
  %c = vector.insert %pair, %square[1] : vector<2xi32> into vector<2x2xi32>
  %d = vector.insert %x, %c[1, 0] : i32 into vector<2x2xi32>
  %5 = vector.insert %y, %d[1, 1] : i32 into vector<2x2xi32>
  return %0, %1, %2, %3, %4, %5 : vector<1x4xi32>, !rows, !rows, !rows, vector<2x2xi32>, vector<2x2xi32>
}

func.func @slices(%m: !rows, %n: !rows, %r: !row) -> (!rows, vector<1x2xi32>, vector<2x2xi32>, !row, !rows, !rows, !rows) {
  %0 = vector.extract_strided_slice %m {offsets = [0], sizes = [3], strides = [1]} : !rows to !rows
  %lower = vector.extract_strided_slice %m {offsets = [1], sizes = [2], strides = [1]} : !rows to vector<2x4xi32>
  %1 = vector.extract_strided_slice %lower {offsets = [1, 2], sizes = [1, 2], strides = [1, 1]} : vector<2x4xi32> to vector<1x2xi32>
  %copies = vector.broadcast %r : !row to !rows
  %2 = vector.extract_strided_slice %copies {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : !rows to vector<2x2xi32>
  %last = vector.extract_strided_slice %m {offsets = [2], sizes = [1], strides = [1]} : !rows to vector<1x4xi32>
  %3 = vector.shape_cast %last : vector<1x4xi32> to !row
  %4 = vector.insert_strided_slice %n, %m {offsets = [0, 0], strides = [1, 1]} : !rows into !rows
  %5 = vector.insert_strided_slice %lower, %m {offsets = [1, 0], strides = [1, 1]} : vector<2x4xi32> into !rows
  %6 = vector.insert_strided_slice %lower, %m {offsets = [0, 0], strides = [1, 1]} : vector<2x4xi32> into !rows
  return %0, %1, %2, %3, %4, %5, %6 : !rows, vector<1x2xi32>, vector<2x2xi32>, !row, !rows, !rows, !rows
}

func.func @casts(%r: !row, %m: !rows) -> (!row, vector<8xi16>, !cube, vector<2x6xi32>, !rows, vector<6x4xi32>, vector<4x1xi32>) {
  %a = vector.bitcast %r : !row to !row
  %b = vector.broadcast %a : !row to !row
  %0 = vector.shape_cast %b : !row to !row
  %floats = vector.bitcast %r : !row to vector<4xf32>
  %1 = vector.bitcast %floats : vector<4xf32> to vector<8xi16>
  %copies = vector.broadcast %r : !row to !rows
  %2 = vector.broadcast %copies : !rows to !cube
  %flat = vector.shape_cast %m : !rows to vector<12xi32>
  %3 = vector.shape_cast %flat : vector<12xi32> to vector<2x6xi32>
  %deep = vector.shape_cast %r : !row to vector<1x4xi32>
  %4 = vector.broadcast %deep : vector<1x4xi32> to !rows
  %5 = vector.shape_cast %2 : !cube to vector<6x4xi32>
  %lifted = vector.broadcast %r : !row to vector<1x4xi32>
  %6 = vector.shape_cast %lifted : vector<1x4xi32> to vector<4x1xi32>
  return %0, %1, %2, %3, %4, %5, %6 : !row, vector<8xi16>, !cube, vector<2x6xi32>, !rows, vector<6x4xi32>, vector<4x1xi32>
}

func.func @transposes(%c: !cube, %thin: vector<1x4x1xi32>, %r: !row)
    -> (vector<1x4x1xi32>, vector<4x2x3xi32>, !row, vector<4x1xi32>, vector<3x2x4xi32>, vector<2x4x3xi32>) {
  %0 = vector.transpose %thin, [2, 1, 0] : vector<1x4x1xi32> to vector<1x4x1xi32>
  %once = vector.transpose %c, [1, 0, 2] : !cube to vector<3x2x4xi32>
  %1 = vector.transpose %once, [2, 1, 0] : vector<3x2x4xi32> to vector<4x2x3xi32>
  %turned = vector.transpose %thin, [1, 0, 2] : vector<1x4x1xi32> to vector<4x1x1xi32>
  %2 = vector.shape_cast %turned : vector<4x1x1xi32> to !row
  %deep = vector.shape_cast %r : !row to vector<1x4xi32>
  %3 = vector.transpose %deep, [1, 0] : vector<1x4xi32> to vector<4x1xi32>
  %copies = vector.broadcast %r : !row to !cube
  %4 = vector.transpose %copies, [1, 0, 2] : !cube to vector<3x2x4xi32>
  %5 = vector.transpose %copies, [0, 2, 1] : !cube to vector<2x4x3xi32>
  return %0, %1, %2, %3, %4, %5 : vector<1x4x1xi32>, vector<4x2x3xi32>, !row, vector<4x1xi32>, vector<3x2x4xi32>, vector<2x4x3xi32>
}

!pair = vector<2xi32>
func.func @shuffles(%a: !pair, %b: !pair, %y: vector<i32>, %z: vector<i32>, %x: i32, %r: !row)
    -> (vector<1xi32>, !pair, !pair, !pair, !pair, !pair, !row, !row, !row) {
  %0 = vector.shuffle %y, %z [1] : vector<i32>, vector<i32>
  %1 = vector.shuffle %a, %b [0, 1] : !pair, !pair
  %2 = vector.shuffle %a, %b [2, 3] : !pair, !pair
  %3 = vector.shuffle %a, %b [-1, -1] : !pair, !pair
  %known = arith.constant dense<[5, 6]> : !pair
  %4 = vector.shuffle %known, %known [3, -1] : !pair, !pair
  %splat = vector.broadcast %x : i32 to !row
  %5 = vector.shuffle %splat, %splat [7, 1] : !row, !row
  %6 = vector.shuffle %a, %b [0, 2, 1, 3] : !pair, !pair
  %even, %odd = vector.deinterleave %r : !row -> !pair
  %7 = vector.interleave %even, %odd : !pair -> !row
  %8 = vector.interleave %odd, %even : !pair -> !row
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : vector<1xi32>, !pair, !pair, !pair, !pair, !pair, !row, !row, !row
}

func.func @elements(%a: i32, %b: i32, %c: i32, %pair: !pair, %m: vector<2x2xi32>) -> (!row, vector<2x2xi32>, i32, i32, !row, !pair, !pair, !pair) {
  %listed = vector.from_elements %a, %b, %c, %a : vector<2x2xi32>
  %0 = vector.shape_cast %listed : vector<2x2xi32> to !row
  %1 = vector.transpose %listed, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  %2:4 = vector.to_elements %listed : vector<2x2xi32>
  %copies = vector.broadcast %pair : !pair to vector<2x2xi32>
  %3:4 = vector.to_elements %copies : vector<2x2xi32>
  %all:4 = vector.to_elements %m : vector<2x2xi32>
  %4 = vector.from_elements %all#0, %all#1, %all#2, %all#3 : !row
  %5 = vector.from_elements %all#2, %all#3 : !pair
  %6 = vector.from_elements %all#1, %all#2 : !pair
  %7 = vector.from_elements %b, %b : !pair
  return %0, %1, %2#2, %3#3, %4, %5, %6, %7 : !row, vector<2x2xi32>, i32, i32, !row, !pair, !pair, !pair
}
