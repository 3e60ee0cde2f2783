// Functions on which the rules are sampled that retype views of memrefs, regroup indices, or know what a loop gives.

!grid = memref<4x6xi32>
!open = memref<?x6xi32>
!anywhere = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func @allocations(%x: i32) -> (index, index, i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %heap = memref.alloc(%c2) : !open
  %stack = memref.alloca(%c2) : !open
  %0 = memref.dim %heap, %c0 : !open
  %1 = memref.dim %stack, %c0 : !open
  memref.store %x, %heap[%c0, %c2] : !open
  %2 = memref.load %heap[%c0, %c2] : !open
  return %0, %1, %2 : index, index, i32
}

func.func @view(%bytes: memref<8xi8>) -> memref<?xi8> {
  %c2 = arith.constant 2 : index
  %0 = memref.view %bytes[%c2][%c2] : memref<8xi8> to memref<?xi8>
  return %0 : memref<?xi8>
}

func.func @subviews(%m: !grid) -> (memref<4x6xi32, strided<[6, 1]>>, memref<?xi32, strided<[?], offset: ?>>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %open = memref.cast %m : !grid to !open
  %0 = memref.subview %m[0, 0] [4, 6] [1, 1] : !grid to memref<4x6xi32, strided<[6, 1]>>
  %1 = memref.subview %open[%c1, 1] [1, %c2] [1, %c2] : !open to memref<?xi32, strided<[?], offset: ?>>
  return %0, %1 : memref<4x6xi32, strided<[6, 1]>>, memref<?xi32, strided<[?], offset: ?>>
}

func.func @reinterpretations(%m: !grid) -> (!anywhere, !anywhere, memref<3xi32>, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %open = memref.cast %m : !grid to !open
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %open : !open -> memref<i32>, index, index, index, index, index
  %0 = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#0, %sizes#1], strides: [%strides#0, %strides#1]
      : memref<i32> to !anywhere
  %1 = memref.reinterpret_cast %open to offset: [%c1], sizes: [%c2, %c2], strides: [%c2, %c1] : !open to !anywhere
  %corner = memref.subview %m[0, 0] [2, 3] [1, 1] : !grid to memref<2x3xi32, strided<[6, 1]>>
  %2 = memref.reinterpret_cast %corner to offset: [0], sizes: [3], strides: [1] : memref<2x3xi32, strided<[6, 1]>> to memref<3xi32>
  return %0, %1, %2, %strides#0 : !anywhere, !anywhere, memref<3xi32>, index
}

func.func @reshapes(%m: !grid) -> (!grid, !grid, memref<24xi32>, memref<2x2x2x3xi32>, memref<4x3x2xi32>, memref<24xi32>) {
  %0 = memref.collapse_shape %m [[0], [1]] : !grid into !grid
  %1 = memref.expand_shape %m [[0], [1]] output_shape [4, 6] : !grid into !grid
  %cube = memref.expand_shape %m [[0, 1], [2]] output_shape [2, 2, 6] : !grid into memref<2x2x6xi32>
  %2 = memref.collapse_shape %cube [[0, 1, 2]] : memref<2x2x6xi32> into memref<24xi32>
  %3 = memref.expand_shape %cube [[0], [1], [2, 3]] output_shape [2, 2, 2, 3] : memref<2x2x6xi32> into memref<2x2x2x3xi32>
  %line = memref.collapse_shape %m [[0, 1]] : !grid into memref<24xi32>
  %4 = memref.expand_shape %line [[0, 1, 2]] output_shape [4, 3, 2] : memref<24xi32> into memref<4x3x2xi32>
  %5 = memref.collapse_shape %0 [[0, 1]] : !grid into memref<24xi32>
  return %0, %1, %2, %3, %4, %5 : !grid, !grid, memref<24xi32>, memref<2x2x2x3xi32>, memref<4x3x2xi32>, memref<24xi32>
}

func.func @reshapes_of_casts(%m: !grid) -> (memref<?xi32>, memref<?x2x6xi32>) {
  %c2 = arith.constant 2 : index
  %open = memref.cast %m : !grid to !open
  %0 = memref.collapse_shape %open [[0, 1]] : !open into memref<?xi32>
  %1 = memref.expand_shape %open [[0, 1], [2]] output_shape [%c2, 2, 6] : !open into memref<?x2x6xi32>
  return %0, %1 : memref<?xi32>, memref<?x2x6xi32>
}

func.func @indices(%a: i4, %b: i2, %c: i3) -> (index, index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %x = arith.index_cast %a : i4 to index
  %y = arith.index_castui %b : i2 to index
  %z = arith.index_castui %c : i3 to index
  %0:3 = affine.delinearize_index %x into (1, %c4) : index, index, index
  %1 = affine.linearize_index [%c0, %x, %c0, %y] by (3, 5, 1, %c4) : index
  %position = affine.linearize_index disjoint [%x, %y, %z] by (4, 8) : index
  %2:3 = affine.delinearize_index %position into (2, 4) : index, index, index
  return %0#0, %0#1, %0#2, %1, %2#0, %2#1, %2#2 : index, index, index, index, index, index, index
}

func.func @loop_results(%x: i32, %y: i32, %z: i32) -> (i32, i32, i32) {
  %0:3 = affine.for %i = 0 to 1 iter_args(%a = %x, %b = %y, %c = %z) -> (i32, i32, i32) {
    affine.yield %a, %x, %b : i32, i32, i32
  }
  return %0#0, %0#1, %0#2 : i32, i32, i32
}

func.func @repeated_comparison(%start: i3, %end: i3) -> (i3, i32) {
  %one = arith.constant 1 : i3
  %zero = arith.constant 0 : i32
  %0:2 = scf.while (%i = %start, %count = %zero) : (i3, i32) -> (i3, i32) {
    %goes_on = arith.cmpi slt, %i, %end : i3
    scf.condition(%goes_on) %i, %count : i3, i32
  } do {
  ^bb0(%i: i3, %count: i32):
    %same = arith.cmpi slt, %i, %end : i3
    %opposite = arith.cmpi sge, %i, %end : i3
    %other = arith.cmpi ult, %i, %end : i3
    %a = arith.extui %same : i1 to i32
    %b = arith.extsi %opposite : i1 to i32
    %c = arith.extui %other : i1 to i32
    %ab = arith.addi %a, %b : i32
    %abc = arith.addi %ab, %c : i32
    %more = arith.addi %count, %abc : i32
    %next = arith.addi %i, %one : i3
    scf.yield %next, %more : i3, i32
  }
  return %0#0, %0#1 : i3, i32
}
