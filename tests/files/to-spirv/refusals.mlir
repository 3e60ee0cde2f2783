// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --verify-diagnostics

gpu.module @m {
  func.func @even(%n: i32) {
    call @odd(%n) : (i32) -> ()
    return
  }
  func.func @odd(%n: i32) {
    // expected-error @below {{calls @even, which is running already, and Vulkan has no recursion}}
    call @even(%n) : (i32) -> ()
    return
  }
  gpu.func @k(%n: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    func.call @even(%n) : (i32) -> ()
    gpu.return
  }
}

// -----

gpu.module @m {
  func.func private @puts()
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{calls @puts, which has no body here, and a Vulkan kernel cannot call the host}}
    func.call @puts() : () -> ()
    gpu.return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c1 = arith.constant 1 : index
      // expected-error @below {{only the host can launch a kernel}}
      gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
      gpu.return
    }
  }
}

// -----

gpu.module @m {
  // expected-error @below {{Vulkan has no unranked memrefs}}
  gpu.func @k(%m: memref<*xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<4xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{Vulkan has no unranked memrefs}}
    %any = memref.cast %m : memref<4xf32> to memref<*xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<4xf32>, %i: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{Vulkan has no scalable vectors}}
    %v = vector.load %m[%i] : memref<4xf32>, vector<[4]xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{its size is not known before it runs, and a shader cannot allocate}}
    %m = memref.alloca(%n) : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%n: index, %first: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> memref<f32> {
      // expected-error @below {{it is in a loop that carries it on}}
      %new = memref.alloc() : memref<f32>
      memref.copy %old, %new : memref<f32> to memref<f32>
      scf.yield %new : memref<f32>
    }
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has 200000000 numbers, and a table may have 2097152; make it an argument}}
  memref.global "private" constant @t : memref<200000000xi32> = dense<7>
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %t = memref.get_global @t : memref<200000000xi32>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{Vulkan's numbers have 1 to 64 bits}}
  gpu.func @k(%m: memref<4xi128>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%x: i64, %m: memref<i64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{the target lacks the capability Int64Atomics}}
    %old = memref.atomic_rmw addi %x, %m[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}

// -----

gpu.module @m {
  memref.global @count : memref<i32> = dense<0>
  gpu.func @k(%x: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %g = memref.get_global @count : memref<i32>
    // expected-error @below {{writes to a global, and Vulkan has no memory that all invocations share}}
    memref.store %x, %g[] : memref<i32>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{it has no value}}
  memref.global @outside : memref<i32>
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %g = memref.get_global @outside : memref<i32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: i32, %m: memref<i32, 4>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{writes to Uniform memory, which a shader can only read}}
    memref.store %x, %m[] : memref<i32, 4>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{Vulkan has no buffers in the memory space 99}}
  gpu.func @k(%m: memref<i32, 99>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has no workgroup size}}
  gpu.func @k() kernel {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{cannot take 'memref<memref<?xi32>>': Vulkan has no such type}}
  gpu.func @k(%m: memref<memref<?xi32>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%n: index, %first: memref<f32>, %again: i1) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    cf.br ^loop(%first : memref<f32>)
  ^loop(%old: memref<f32>):
    cf.br ^body
  ^body:
    // expected-error @below {{it is in a loop that carries it on}}
    %new = memref.alloc() : memref<f32>
    memref.copy %old, %new : memref<f32> to memref<f32>
    cf.cond_br %again, ^loop(%new : memref<f32>), ^end
  ^end:
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%v: vector<2xindex>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{failed to legalize operation 'vector.bitcast'}}
    // expected-note @unknown {{the bits of an `index` depend on the target}}
    %0 = vector.bitcast %v : vector<2xindex> to vector<4xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{failed to legalize operation 'arith.constant'}}
    // expected-note @unknown {{its value is neither a number nor `dense` numbers}}
    %0 = arith.constant dense_resource<blob> : vector<4xi32>
    // expected-error @below {{failed to legalize operation 'arith.constant'}}
    // expected-note @unknown {{its value is neither a number nor `dense` numbers}}
    %1 = arith.constant sparse<[[1]], [2.0]> : vector<4xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{is named by a kernel, which can take only a `memref.global` with it}}
  spirv.func @helper() "None" {
    spirv.Return
  }
  gpu.func @main() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    spirv.FunctionCall @helper() : () -> ()
    gpu.return
  }
}

// -----

// The file is not itself the container.
%host = arith.constant 1 : index
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c1 = arith.constant 1 : index
      // expected-error @+1 {{only the host can launch a kernel}}
      gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
      gpu.return
    }
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%m: memref<i64>, %x: i64) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{the target lacks the capability Int64Atomics}}
    %old = memref.atomic_rmw addi %x, %m[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}
