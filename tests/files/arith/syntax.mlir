// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out
// The expected output is that of mlir-opt 22.

func.func @constants() {
  %0 = arith.constant 255 : i8
  %1 = arith.constant -5 : index
  %2 = arith.constant true
  %3 = arith.constant {note} 123456789012345678901234567890 : i128
  %4 = arith.constant 0.1 : f16
  %5 = arith.constant 0x7FC00000 : f32
  %6 = arith.constant dense<[1, 2]> : vector<2xi32>
  %7 = arith.constant dense<1.5> : vector<[4]xf32>
  %8 = arith.constant dense<1> : tensor<2xui8>
  %9 = ub.poison : i32
  %10 = ub.poison {note} <#ub.poison> : vector<2xf32>
  ub.unreachable
}

func.func @integers(%a: i32, %i: index, %v: vector<[2]xi1>, %t: tensor<?x4xi64>) {
  %0 = arith.addi %a, %a : i32
  %1 = arith.subi %i, %i : index
  %2 = arith.muli %v, %v : vector<[2]xi1>
  %3 = arith.divui %t, %t : tensor<?x4xi64>
  %4 = arith.divsi %a, %a : i32
  %5 = arith.ceildivui %i, %i : index
  %6 = arith.ceildivsi %v, %v : vector<[2]xi1>
  %7 = arith.floordivsi %t, %t : tensor<?x4xi64>
  %8 = arith.remui %a, %a : i32
  %9 = arith.remsi %i, %i : index
  %10 = arith.andi %v, %v : vector<[2]xi1>
  %11 = arith.ori %t, %t : tensor<?x4xi64>
  %12 = arith.xori %a, %a : i32
  %13 = arith.maxsi %i, %i : index
  %14 = arith.maxui %v, %v : vector<[2]xi1>
  %15 = arith.minsi %t, %t : tensor<?x4xi64>
  %16 = arith.minui %a, %a : i32
  %17 = arith.shli %i, %i : index
  %18 = arith.shrui %v, %v : vector<[2]xi1>
  %19 = arith.shrsi %t, %t : tensor<?x4xi64>
  %20 = arith.addi %a, %a overflow<nsw> : i32
  %21 = arith.subi %a, %a overflow<nuw> {note} : i32
  %22 = arith.muli %a, %a overflow<nuw,nsw> : i32
  %23 = arith.shli %a, %a overflow<none> : i32
  %24 = arith.divui %a, %a exact : i32
  %25 = arith.divsi %a, %a exact {note} : i32
  %26 = arith.shrui %a, %a exact : i32
  %27 = arith.shrsi %a, %a exact : i32
  %28:2 = arith.addui_extended %t, %t : tensor<?x4xi64>, tensor<?x4xi1>
  %29:2 = arith.mulsi_extended %a, %a : i32
  %30:2 = arith.mului_extended %i, %i {note} : index
  %31 = arith.cmpi eq, %a, %a : i32
  %32 = arith.cmpi ne, %a, %a : i32
  %33 = arith.cmpi slt, %a, %a : i32
  %34 = arith.cmpi sle, %a, %a : i32
  %35 = arith.cmpi sgt, %a, %a : i32
  %36 = arith.cmpi sge, %a, %a : i32
  %37 = arith.cmpi ult, %a, %a : i32
  %38 = arith.cmpi ule, %a, %a : i32
  %39 = arith.cmpi ugt, %a, %a : i32
  %40 = arith.cmpi uge, %a, %a : i32
  %41 = arith.select %v, %v, %v {note} : vector<[2]xi1>, vector<[2]xi1>
  %42 = arith.select %40, %t, %t : tensor<?x4xi64>
  return
}

func.func @floats(%x: f32, %v: vector<2xbf16>) {
  %0 = arith.negf %x fastmath<nnan,ninf> : f32
  %1 = arith.addf %x, %x : f32
  %2 = arith.subf %x, %x fastmath<fast> : f32
  %3 = arith.mulf %x, %x fastmath<afn,reassoc> {note} : f32
  %4 = arith.divf %x, %x : f32
  %5 = arith.remf %x, %x fastmath<fast> : f32
  %6 = arith.maximumf %x, %x fastmath<afn,reassoc> {note} : f32
  %7 = arith.minimumf %x, %x : f32
  %8 = arith.maxnumf %x, %x fastmath<fast> : f32
  %9 = arith.minnumf %x, %x fastmath<afn,reassoc> {note} : f32
  %10 = arith.cmpf false, %v, %v : vector<2xbf16>
  %11 = arith.cmpf oeq, %v, %v : vector<2xbf16>
  %12 = arith.cmpf ogt, %v, %v : vector<2xbf16>
  %13 = arith.cmpf oge, %v, %v : vector<2xbf16>
  %14 = arith.cmpf olt, %v, %v : vector<2xbf16>
  %15 = arith.cmpf ole, %v, %v : vector<2xbf16>
  %16 = arith.cmpf one, %v, %v : vector<2xbf16>
  %17 = arith.cmpf ord, %v, %v fastmath<nsz> : vector<2xbf16>
  %18 = arith.cmpf ueq, %v, %v : vector<2xbf16>
  %19 = arith.cmpf ugt, %v, %v : vector<2xbf16>
  %20 = arith.cmpf uge, %v, %v : vector<2xbf16>
  %21 = arith.cmpf ult, %v, %v : vector<2xbf16>
  %22 = arith.cmpf ule, %v, %v : vector<2xbf16>
  %23 = arith.cmpf une, %v, %v : vector<2xbf16>
  %24 = arith.cmpf uno, %v, %v : vector<2xbf16>
  %25 = arith.cmpf true, %v, %v : vector<2xbf16>
  return
}

func.func @casts(%a: i32, %x: f32, %e: f8E8M0FNU, %m: memref<?xi32>) {
  %0 = arith.extui %a : i32 to i33
  %1 = arith.extsi %a : i32 to i64
  %2 = arith.trunci %a : i32 to i1
  %3 = arith.trunci %a overflow<nsw, nuw> : i32 to i8
  %4 = arith.index_cast %a : i32 to index
  %5 = arith.index_castui %m : memref<?xi32> to memref<?xindex>
  %6 = arith.extf %x : f32 to f80
  %7 = arith.extf %x fastmath<none> : f32 to f64
  %8 = arith.truncf %x to_nearest_even : f32 to f16
  %9 = arith.truncf %x downward : f32 to f16
  %10 = arith.truncf %x upward : f32 to f16
  %11 = arith.truncf %x toward_zero : f32 to f16
  %12 = arith.truncf %x to_nearest_away fastmath<contract> : f32 to f16
  %13 = arith.scaling_extf %x, %e fastmath<fast> : f32, f8E8M0FNU to f64
  %14 = arith.scaling_truncf %x, %e upward : f32, f8E8M0FNU to f4E2M1FN
  %15 = arith.uitofp %a : i32 to f16
  %16 = arith.sitofp %a : i32 to f64
  %17 = arith.fptoui %x : f32 to i8
  %18 = arith.fptosi %x : f32 to i64
  %19 = arith.bitcast %x : f32 to i32
  %20 = arith.bitcast %m : memref<?xi32> to memref<?xf32>
  return
}
