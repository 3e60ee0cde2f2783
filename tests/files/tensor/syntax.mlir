// Each tensor op prints as MLIR prints it.
// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out

!m = tensor<4x4xf32>
!d = tensor<?xf32>

func.func @f(%m: !m, %d: !d, %u: tensor<*xf32>, %n: index, %x: f32, %at: tensor<3x1xi32>) {
  %0 = tensor.bitcast %m : !m to tensor<4x4xui32>
  %1 = tensor.cast %u {note} : tensor<*xf32> to !d
  %2 = tensor.collapse_shape %m [[0, 1]] : !m into tensor<16xf32>
  %3 = tensor.expand_shape %d [[0, 1]] output_shape [%n, 2] : !d into tensor<?x2xf32>
  %4 = tensor.concat dim(0) %d, %2 : (!d, tensor<16xf32>) -> !d
  %5 = tensor.dim %u, %n : tensor<*xf32>
  %6 = tensor.rank %u : tensor<*xf32>
  %7 = tensor.empty(%n) : tensor<?x2xf32, "encoding">
  %8 = tensor.extract %m[%n, %n] : !m
  %9 = tensor.insert %x into %d[%n] : !d
  %10 = tensor.extract_slice %m[%n, 0] [1, %n] [1, 2] : !m to !d
  %11 = tensor.insert_slice %d into %m[%n, 0] [1, %n] [1, 1] : !d into !m
  %12 = tensor.from_elements %n, %n : tensor<2xindex>
  %13 = tensor.from_elements : tensor<0xindex>
  %14 = tensor.reshape %d(%12) : (!d, tensor<2xindex>) -> !m
  %15 = tensor.gather %m[%at] gather_dims([1]) : (!m, tensor<3x1xi32>) -> tensor<3x4xf32>
  %16 = tensor.scatter %15 into %m[%at] scatter_dims([1]) unique : (tensor<3x4xf32>, !m, tensor<3x1xi32>) -> !m
  %17 = tensor.splat %x : !m
  %18 = tensor.splat %x[%n] : !d
  %19 = tensor.generate %n { ^bb0(%i: index): tensor.yield %x : f32 } {note} : !d
  %20 = tensor.pad %d nofold low[%n] high[1] { ^bb0(%i: index): tensor.yield %x : f32 } : !d to !d
  %21 = scf.forall (%i) in (4) shared_outs(%out = %m) -> (!m) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %d into %out[%i, 0] [1, %n] [1, 1] : !d into !m
    }
  }
  return
}
