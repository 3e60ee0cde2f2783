// Functions on which the rules of MLIR's dialects are sampled that need calls, blocks, memory or a value with several uses.

func.func @difference(%x: i32, %y: i32) -> i32 {
  %0 = arith.subi %x, %y : i32
  return %0 : i32
}

func.func @indirect_call(%x: i32, %y: i32) -> i32 {
  %callee = constant @difference : (i32, i32) -> i32
  %0 = call_indirect %callee(%x, %y) : (i32, i32) -> i32
  %1 = call @difference(%0, %x) : (i32, i32) -> i32
  return %1 : i32
}

func.func @branches(%c: i1, %d: i1, %x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  cf.assert %true, "never fails"
  cf.cond_br %d, ^join(%x : i32), ^join(%y : i32)
^join(%z: i32):
  cf.cond_br %c, ^yes, ^no
^yes:
  %0 = arith.select %c, %z, %x : i32
  return %0 : i32
^no:
  %1 = arith.select %c, %y, %z : i32
  return %1 : i32
}

func.func @known_condition(%c: i1, %x: i32, %y: i32, %z: i32) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = arith.select %c, %x, %y : i32
    scf.yield %1 : i32
  } else {
    %1 = arith.select %c, %y, %z : i32
    scf.yield %1 : i32
  }
  return %0 : i32
}

func.func @constant_switches(%x: i32, %y: i32, %z: i32, %any: index) -> (i32, i32, i32) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = scf.index_switch %c2 -> i32
  case 5 { scf.yield %x : i32 }
  case 2 { scf.yield %y : i32 }
  default { scf.yield %z : i32 }
  %1 = scf.index_switch %c3 -> i32
  case 2 { scf.yield %y : i32 }
  default { scf.yield %z : i32 }
  %2 = scf.index_switch %any -> i32
  default { scf.yield %x : i32 }
  return %0, %1, %2 : i32, i32, i32
}

func.func @poison(%c: i1, %x: i32) -> i32 {
  %0 = ub.poison : i32
  %1 = arith.select %c, %x, %0 : i32
  return %1 : i32
}

func.func @lanes(%v: vector<4xf32>, %w: vector<4xf32>, %x: f32, %at: i2) -> (f32, f32, vector<4xf32>, vector<4xf32>) {
  %i = arith.index_castui %at : i2 to index
  %0 = vector.extract %v[2] : f32 from vector<4xf32>
  %1 = vector.extract %v[%i] : f32 from vector<4xf32>
  %2 = vector.insert %x, %v[1] : f32 into vector<4xf32>
  %3 = vector.insert %x, %w[%i] : f32 into vector<4xf32>
  return %0, %1, %2, %3 : f32, f32, vector<4xf32>, vector<4xf32>
}

func.func @slices(%v: vector<3x4xi32>, %w: vector<2x2xi32>) -> (vector<2x2xi32>, vector<3x4xi32>, vector<2x4xi32>) {
  %0 = vector.extract_strided_slice %v {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi32> to vector<2x2xi32>
  %1 = vector.insert_strided_slice %w, %v {offsets = [0, 1], strides = [1, 1]} : vector<2x2xi32> into vector<3x4xi32>
  %2 = vector.shuffle %v, %1 [4, 2] : vector<3x4xi32>, vector<3x4xi32>
  return %0, %1, %2 : vector<2x2xi32>, vector<3x4xi32>, vector<2x4xi32>
}
