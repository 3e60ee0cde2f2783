// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{must be signless-integer-like}}
  %0 = arith.addi %x, %x : f32
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{integer return type must be signless}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{value must be an integer, float, or elements attribute}}
  %0 = arith.constant "text" : i32
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{unless it's a vector splat}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi32>
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{'i32' and result type 'i32' are cast incompatible}}
  %0 = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.truncf %x : f32 to f64
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.bitcast %a : i32 to f16
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{requires the same shape}}
  %0 = arith.sitofp %v : vector<2xi32> to vector<[2]xf32>
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{has matching shape}}
  %0 = arith.select %m, %v, %v : vector<3xi1>, vector<2xi32>
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{'predicate' failed to satisfy}}
  %0 = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{'roundingmode' failed to satisfy}}
  %0 = "arith.truncf"(%x) <{roundingmode = 5 : i32}> : (f32) -> f16
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{requires the same shape}}
  %0 = math.fpowi %x, %v : f32, vector<2xi32>
  return
}

// -----

func.func @f(%a: i32, %x: f32, %v: vector<2xi32>, %m: vector<3xi1>) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = index.casts %a : i32 to i64
  return
}
