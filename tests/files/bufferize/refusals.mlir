// RUN: spirula-opt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file --verify-diagnostics

// expected-error @+1 {{it returns a tensor, and has no body}}
func.func private @external() -> tensor<f32>

// -----

func.func @destination_is_read(%a: tensor<f32>, %b: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  // expected-error @+1 {{cannot write to its destination}}
  %0 = bufferization.materialize_in_destination %a in %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0, %b : tensor<f32>, tensor<f32>
}

// -----

// expected-error @+1 {{a tensor of unknown rank cannot be copied}}
func.func @unranked(%t: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  return %t, %t : tensor<*xf32>, tensor<*xf32>
}

// -----

func.func private @callee(tensor<f32>)

func.func @as_value() -> ((tensor<f32>) -> ()) {
  // expected-error @+1 {{cannot be bufferized: its function takes or gives tensors}}
  %0 = func.constant @callee : (tensor<f32>) -> ()
  return %0 : (tensor<f32>) -> ()
}
