// Without --allow-unregistered-dialect, the error names what is unknown and the flag.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

// expected-error@+1 {{op 't.x' is unknown: the dialect 't' is not registered; use --allow-unregistered-dialect}}
"t.x"() : () -> ()

// -----

// expected-error@+1 {{op 'gpu.spmv' is unknown: it is not among what is registered of the dialect 'gpu'}}
"gpu.spmv"() : () -> ()

// -----

// expected-error@+1 {{unknown type '!t.y'}}
func.func private @f(!t.y)

// -----

// expected-error@+1 {{unknown attribute '#t.z'}}
module attributes {t.a = #t.z} {}
