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
