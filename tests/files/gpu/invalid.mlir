// What the verifiers of gpu refuse.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

// expected-error@+1 {{expects parent op 'gpu.module'}}
gpu.func @k() { gpu.return }

// -----

gpu.module @m {
  // expected-error@+1 {{expected void return type for kernel function}}
  gpu.func @k(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----

gpu.module @m {
  // expected-error@+1 {{expected memory space workgroup in attribution}}
  gpu.func @k() workgroup(%w: memref<1xf32, #gpu.address_space<private>>) { gpu.return }
}

// -----

gpu.module @m {
  // expected-error@+1 {{expected 1 result operands}}
  gpu.func @k() -> f32 { gpu.return }
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{`xor` reduction operation is not compatible with type 'f32'}}
  %0 = gpu.all_reduce xor %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{expected either an op attribute or a non-empty body}}
  %0 = gpu.all_reduce %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{cluster size 3 is not a power of two}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (f32) -> f32
  return
}

// -----

func.func @f(%i: index) {
  // expected-error@+1 {{to have the 'gpu.container_module' attribute}}
  gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
    gpu.func @helper() { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error@+1 {{kernel container 'n' is undefined}}
    gpu.launch_func @n::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
    gpu.func @helper() { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error@+1 {{kernel function '@m::@other' is undefined}}
    gpu.launch_func @m::@other blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
    gpu.func @helper() { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error@+1 {{missing the 'gpu.kernel' attribute}}
    gpu.launch_func @m::@helper blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
    gpu.func @helper() { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error@+1 {{type of function argument 0 does not match}}
    gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%i : index)
    return
  }
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{offset must be in the range [0, 4)}}
  %y, %valid = gpu.rotate %x, 4, 4 : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{lane must be specified for `specific_lane` broadcast}}
  %y = gpu.subgroup_broadcast %x, specific_lane : f32
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{dimension operand count does not equal memref dynamic dimension count}}
  %m = gpu.alloc (%n) : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @below {{arguments have incompatible shape}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<5xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %x: i32) {
  // expected-error @below {{have same element type}}
  gpu.memset %a, %x : memref<4xf32>, i32
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{unexpected number of region arguments}}
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%x: index):
    gpu.terminator
  }) : (index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{address space must be address_space<workgroup>}}
  %m = gpu.dynamic_shared_memory : memref<?xi8>
  return
}

// -----

func.func @f(%a: !gpu.mma_matrix<8x4xf16, "AOp">, %b: !gpu.mma_matrix<8x8xf16, "BOp">, %c: !gpu.mma_matrix<8x8xf16, "COp">) {
  // expected-error @below {{operand shapes do not satisfy matmul constraints}}
  %d = gpu.subgroup_mma_compute %a, %b, %c
    : !gpu.mma_matrix<8x4xf16, "AOp">, !gpu.mma_matrix<8x8xf16, "BOp"> -> !gpu.mma_matrix<8x8xf16, "COp">
  return
}

// -----

func.func @f(%m: memref<8x8xf16, strided<[16, 2]>>, %i: index) {
  // expected-error @below {{expected source memref most minor dim must have unit stride}}
  %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index}
    : memref<8x8xf16, strided<[16, 2]>> -> !gpu.mma_matrix<8x8xf16, "AOp">
  return
}

// -----

// expected-error @below {{operand expected to be one of AOp, BOp or COp}}
func.func private @f(!gpu.mma_matrix<8x8xf16, "DOp">)
