// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out
// The expected output is that of mlir-opt 22.

func.func @all(%i: index, %a: si16) {
  %0 = index.add %i, %i
  %1 = index.sub %i, %i
  %2 = index.mul %i, %i
  %3 = index.divs %i, %i
  %4 = index.divu %i, %i
  %5 = index.ceildivs %i, %i
  %6 = index.ceildivu %i, %i
  %7 = index.floordivs %i, %i
  %8 = index.rems %i, %i
  %9 = index.remu %i, %i
  %10 = index.maxs %i, %i
  %11 = index.maxu %i, %i
  %12 = index.mins %i, %i
  %13 = index.minu %i, %i
  %14 = index.shl %i, %i
  %15 = index.shrs %i, %i
  %16 = index.shru %i, %i
  %17 = index.and %i, %i
  %18 = index.or %i, %i
  %19 = index.xor %i, %i
  %20 = index.cmp eq(%i, %i)
  %21 = index.cmp ne(%i, %i)
  %22 = index.cmp slt(%i, %i)
  %23 = index.cmp sle(%i, %i)
  %24 = index.cmp sgt(%i, %i)
  %25 = index.cmp sge(%i, %i)
  %26 = index.cmp ult(%i, %i)
  %27 = index.cmp ule(%i, %i)
  %28 = index.cmp ugt(%i, %i)
  %29 = index.cmp uge(%i, %i)
  %30 = index.casts %a : si16 to index
  %31 = index.castu %i {note} : index to i128
  %32 = index.sizeof
  %33 = index.constant -5
  %34 = index.constant {note} 4294967296
  %35 = index.bool.constant false
  return
}
