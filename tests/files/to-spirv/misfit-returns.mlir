// RUN: spirula-opt %s --convert-func-to-spirv --split-input-file --verify-diagnostics

// expected-error @+1 {{a `spirv` return in it does not fit its signature}}
func.func @nothing(%a: i32) -> i32 {
  spirv.Return
}

// -----

// expected-error @+1 {{a `spirv` return in it does not fit its signature}}
func.func @other_type(%a: i32) -> f32 {
  spirv.ReturnValue %a : i32
}

// -----

func.func @fits(%a: i32) -> i32 {
  spirv.ReturnValue %a : i32
}
