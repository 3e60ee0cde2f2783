func.func @numbers(%x: i32, %y: i32, %f: f32, %v: vector<2xi8>, %n: index) -> (i32, f32, vector<2xi8>, i64) {
  %zero = arith.constant 0 : i32
  %eight = arith.constant 8 : i32
  %one = arith.constant 1.0 : f32
  %ones = arith.constant dense<-1> : vector<2xi8>
  %sum = arith.addi %x, %y overflow<nsw> : i32
  %back = arith.subi %sum, %y : i32
  %product = arith.muli %back, %eight : i32
  %quotient = arith.divui %product, %eight : i32
  %less = arith.cmpi slt, %quotient, %zero : i32
  %picked = arith.select %less, %x, %quotient : i32
  %wide = arith.extsi %picked : i32 to i64
  %square = arith.mulf %f, %f fastmath<fast> : f32
  %root = math.sqrt %square : f32
  %flipped = arith.xori %v, %ones : vector<2xi8>
  %total = scf.for %i = %n to %n step %n iter_args(%so_far = %root) -> f32 {
    %next = arith.addf %so_far, %one : f32
    scf.yield %next : f32
  }
  return %picked, %total, %flipped, %wide : i32, f32, vector<2xi8>, i64
}

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @cell : !spirv.ptr<vector<2xi32>, Private>
  spirv.func @shader(%x: i32) -> i32 "None" {
    %two = spirv.Constant 2 : i32
    %cell = spirv.mlir.addressof @cell : !spirv.ptr<vector<2xi32>, Private>
    %pair = spirv.CompositeConstruct %x, %two : (i32, i32) -> vector<2xi32>
    spirv.Store "Private" %cell, %pair : vector<2xi32>
    %loaded = spirv.Load "Private" %cell : vector<2xi32>
    %first = spirv.CompositeExtract %loaded[0 : i32] : vector<2xi32>
    %twice = spirv.IMul %first, %two : i32
    %sum = spirv.IAdd %twice, %x : i32
    spirv.ReturnValue %sum : i32
  }
}
