// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --verify-diagnostics | FileCheck %s

// The launch gives the size of the workgroup, whatever is around it.
// CHECK: spirv.ExecutionMode @known "LocalSize", 8, 1, 1
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @known(%m: memref<4xf32>) kernel {
      gpu.return
    }
  }
  func.func @main(%t: tensor<?xf128>, %host: memref<4xf32>) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %any = memref.cast %host : memref<4xf32> to memref<*xf32>
    gpu.host_register %any : memref<*xf32>
    %m, %ready = gpu.alloc async () : memref<4xf32>
    %copied = gpu.memcpy async [%ready] %m, %host : memref<4xf32>, memref<4xf32>
    affine.for %i = 0 to 4 {
      %done = gpu.launch_func async [%copied] @kernels::@known blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
        args(%m : memref<4xf32>)
    }
    func.call @main(%t, %host) : (tensor<?xf128>, memref<4xf32>) -> ()
    return
  }
}

// -----

// CHECK: spirv.ExecutionMode @foreign "LocalSize", 4, 1, 1
#layout = strided<[1]>
module attributes {
  gpu.container_module
} {
  llvm.mlir.global internal constant @text("} gpu.module \" {")
  llvm.func @puts(!llvm.ptr)
    -> i32
  func.func @main()
  {
    %token = async.execute { // }
      "my.op"() : () -> ()
      async.yield
    }
    return
  }
  gpu.module @kernels {
    gpu.func @foreign(%m: memref<4xf32, #layout>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      gpu.return
    }
  }
  llvm.func @last(%p: !llvm.ptr) { llvm.return } }

// -----

// A mistake in a kernel is still reported at its place.
llvm.func @puts(!llvm.ptr) -> i32
gpu.module @kernels {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    // expected-error @below {{custom op 'nvvm.barrier0' is unknown}}
    nvvm.barrier0
    gpu.return
  }
}

// -----

// expected-error @below {{custom op 'llvm.func' is unknown}}
llvm.func @puts(!llvm.ptr) -> i32
gpu.module @kernels {
  gpu.func @without_size() kernel {
    gpu.return
  }
}
