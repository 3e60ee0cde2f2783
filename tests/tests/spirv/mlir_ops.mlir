module {
  spirv.module @shader Logical GLSL450 {
    spirv.func @arithmetic(%arg0: i32, %arg1: f32, %arg2: i64, %arg3: vector<4xi32>, %arg4: vector<4xi8>) "None" {
      %0 = spirv.IAdd %arg0, %arg0 : i32
      %1 = spirv.ISub %arg0, %arg0 : i32
      %2 = spirv.IMul %arg0, %arg0 : i32
      %3 = spirv.SDiv %arg0, %arg0 : i32
      %4 = spirv.UDiv %arg0, %arg0 : i32
      %5 = spirv.SMod %arg0, %arg0 : i32
      %6 = spirv.SRem %arg0, %arg0 : i32
      %7 = spirv.UMod %arg0, %arg0 : i32
      %8 = spirv.BitwiseAnd %arg0, %arg0 : i32
      %9 = spirv.BitwiseOr %arg0, %arg0 : i32
      %10 = spirv.BitwiseXor %arg0, %arg0 : i32
      %11 = spirv.SNegate %arg0 : i32
      %12 = spirv.Not %arg0 : i32
      %13 = spirv.BitCount %arg0 : i32
      %14 = spirv.BitReverse %arg0 : i32
      %15 = spirv.FAdd %arg1, %arg1 : f32
      %16 = spirv.FSub %arg1, %arg1 : f32
      %17 = spirv.FMul %arg1, %arg1 : f32
      %18 = spirv.FDiv %arg1, %arg1 : f32
      %19 = spirv.FMod %arg1, %arg1 : f32
      %20 = spirv.FRem %arg1, %arg1 : f32
      %21 = spirv.FNegate %arg1 : f32
      %22 = spirv.ShiftLeftLogical %arg2, %arg0 : i64, i32
      %23 = spirv.ShiftRightLogical %arg2, %arg0 : i64, i32
      %24 = spirv.ShiftRightArithmetic %arg2, %arg0 : i64, i32
      %25 = spirv.BitFieldInsert %arg3, %arg3, %arg0, %arg0 : vector<4xi32>, i32, i32
      %26 = spirv.BitFieldSExtract %arg3, %arg0, %arg0 : vector<4xi32>, i32, i32
      %27 = spirv.BitFieldUExtract %arg3, %arg0, %arg0 : vector<4xi32>, i32, i32
      %28 = spirv.IAddCarry %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %29 = spirv.ISubBorrow %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %30 = spirv.SMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %31 = spirv.UMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %32 = spirv.SDot %arg4, %arg4 : vector<4xi8> -> i32
      %33 = spirv.UDot %arg4, %arg4 : vector<4xi8> -> i32
      %34 = spirv.SUDot %arg4, %arg4 : vector<4xi8> -> i32
      %35 = spirv.SDotAccSat %arg0, %arg0, %arg2, <PackedVectorFormat4x8Bit> : i32 -> i64
      %36 = spirv.UDotAccSat %arg0, %arg0, %arg2, <PackedVectorFormat4x8Bit> : i32 -> i64
      %37 = spirv.SUDotAccSat %arg0, %arg0, %arg2, <PackedVectorFormat4x8Bit> : i32 -> i64
      spirv.Return
    }
    spirv.func @matrices(%arg0: vector<4xf32>, %arg1: f32, %arg2: !spirv.matrix<4 x vector<4xf32>>) "None" {
      %0 = spirv.Dot %arg0, %arg0 : vector<4xf32> -> f32
      %1 = spirv.VectorTimesScalar %arg0, %arg1 : (vector<4xf32>, f32) -> vector<4xf32>
      %2 = spirv.MatrixTimesScalar %arg2, %arg1 : !spirv.matrix<4 x vector<4xf32>>, f32
      %3 = spirv.MatrixTimesVector %arg2, %arg0 : !spirv.matrix<4 x vector<4xf32>>, vector<4xf32> -> vector<4xf32>
      %4 = spirv.VectorTimesMatrix %arg0, %arg2 : vector<4xf32>, !spirv.matrix<4 x vector<4xf32>> -> vector<4xf32>
      %5 = spirv.MatrixTimesMatrix %arg2, %arg2 : !spirv.matrix<4 x vector<4xf32>>, !spirv.matrix<4 x vector<4xf32>> -> !spirv.matrix<4 x vector<4xf32>>
      %6 = spirv.Transpose %arg2 : !spirv.matrix<4 x vector<4xf32>> -> !spirv.matrix<4 x vector<4xf32>>
      spirv.Return
    }
    spirv.func @logic(%arg0: f32, %arg1: vector<4xf32>, %arg2: i32, %arg3: i1, %arg4: vector<4xi1>) "None" {
      %0 = spirv.FOrdEqual %arg0, %arg0 : f32
      %1 = spirv.FOrdNotEqual %arg0, %arg0 : f32
      %2 = spirv.FOrdLessThan %arg0, %arg0 : f32
      %3 = spirv.FOrdLessThanEqual %arg0, %arg0 : f32
      %4 = spirv.FOrdGreaterThan %arg0, %arg0 : f32
      %5 = spirv.FOrdGreaterThanEqual %arg0, %arg0 : f32
      %6 = spirv.FUnordEqual %arg1, %arg1 : vector<4xf32>
      %7 = spirv.FUnordNotEqual %arg1, %arg1 : vector<4xf32>
      %8 = spirv.FUnordLessThan %arg1, %arg1 : vector<4xf32>
      %9 = spirv.FUnordLessThanEqual %arg1, %arg1 : vector<4xf32>
      %10 = spirv.FUnordGreaterThan %arg1, %arg1 : vector<4xf32>
      %11 = spirv.FUnordGreaterThanEqual %arg1, %arg1 : vector<4xf32>
      %12 = spirv.IEqual %arg2, %arg2 : i32
      %13 = spirv.INotEqual %arg2, %arg2 : i32
      %14 = spirv.SLessThan %arg2, %arg2 : i32
      %15 = spirv.SLessThanEqual %arg2, %arg2 : i32
      %16 = spirv.SGreaterThan %arg2, %arg2 : i32
      %17 = spirv.SGreaterThanEqual %arg2, %arg2 : i32
      %18 = spirv.ULessThan %arg2, %arg2 : i32
      %19 = spirv.ULessThanEqual %arg2, %arg2 : i32
      %20 = spirv.UGreaterThan %arg2, %arg2 : i32
      %21 = spirv.UGreaterThanEqual %arg2, %arg2 : i32
      %22 = spirv.IsInf %arg1 : vector<4xf32>
      %23 = spirv.IsNan %arg1 : vector<4xf32>
      %24 = spirv.LogicalAnd %arg3, %arg3 : i1
      %25 = spirv.LogicalOr %arg3, %arg3 : i1
      %26 = spirv.LogicalEqual %arg3, %arg3 : i1
      %27 = spirv.LogicalNotEqual %arg3, %arg3 : i1
      %28 = spirv.LogicalNot %arg3 : i1
      %29 = spirv.Select %arg4, %arg1, %arg1 : vector<4xi1>, vector<4xf32>
      spirv.KHR.AssumeTrue %arg3
      spirv.Return
    }
    spirv.func @conversions(%arg0: f32, %arg1: i32) "None" {
      %0 = spirv.Bitcast %arg0 : f32 to i32
      %1 = spirv.ConvertFToS %arg0 : f32 to i32
      %2 = spirv.ConvertFToU %arg0 : f32 to i32
      %3 = spirv.ConvertSToF %arg1 : i32 to f32
      %4 = spirv.ConvertUToF %arg1 : i32 to f32
      %5 = spirv.FConvert %arg0 : f32 to f64
      %6 = spirv.SConvert %arg1 : i32 to i64
      %7 = spirv.UConvert %arg1 : i32 to i64
      spirv.Return
    }
    spirv.func @composites(%arg0: vector<2xf32>, %arg1: f32, %arg2: !spirv.matrix<4 x vector<4xf32>>, %arg3: vector<4xf32>, %arg4: i32) "None" {
      %0 = spirv.CompositeConstruct %arg0, %arg1, %arg1 : (vector<2xf32>, f32, f32) -> vector<4xf32>
      %1 = spirv.CompositeExtract %arg2[1 : i32, 2 : i32] : !spirv.matrix<4 x vector<4xf32>>
      %2 = spirv.CompositeInsert %arg3, %arg2[3 : i32] : vector<4xf32> into !spirv.matrix<4 x vector<4xf32>>
      %3 = spirv.VectorExtractDynamic %arg3[%arg4] : vector<4xf32>, i32
      %4 = spirv.VectorInsertDynamic %arg1, %arg3[%arg4] : vector<4xf32>, i32
      %5 = spirv.VectorShuffle [0 : i32, 5 : i32, -1 : i32] %arg3, %arg0 : vector<4xf32>, vector<2xf32> -> vector<3xf32>
      %6 = spirv.EXT.ConstantCompositeReplicate [7 : i32] : vector<4xi32>
      spirv.Return
    }
    spirv.func @glsl(%arg0: f32, %arg1: i32, %arg2: vector<3xf32>, %arg3: vector<4xf32>, %arg4: vector<2xf32>) "None" {
      %0 = spirv.GL.Acos %arg0 : f32
      %1 = spirv.GL.Acosh %arg0 : f32
      %2 = spirv.GL.Asin %arg0 : f32
      %3 = spirv.GL.Asinh %arg0 : f32
      %4 = spirv.GL.Atan %arg0 : f32
      %5 = spirv.GL.Atanh %arg0 : f32
      %6 = spirv.GL.Ceil %arg0 : f32
      %7 = spirv.GL.Cos %arg0 : f32
      %8 = spirv.GL.Cosh %arg0 : f32
      %9 = spirv.GL.Exp %arg0 : f32
      %10 = spirv.GL.Exp2 %arg0 : f32
      %11 = spirv.GL.FAbs %arg0 : f32
      %12 = spirv.GL.FSign %arg0 : f32
      %13 = spirv.GL.Floor %arg0 : f32
      %14 = spirv.GL.Fract %arg0 : f32
      %15 = spirv.GL.InverseSqrt %arg0 : f32
      %16 = spirv.GL.Log %arg0 : f32
      %17 = spirv.GL.Log2 %arg0 : f32
      %18 = spirv.GL.Normalize %arg0 : f32
      %19 = spirv.GL.Round %arg0 : f32
      %20 = spirv.GL.RoundEven %arg0 : f32
      %21 = spirv.GL.Sin %arg0 : f32
      %22 = spirv.GL.Sinh %arg0 : f32
      %23 = spirv.GL.Sqrt %arg0 : f32
      %24 = spirv.GL.Tan %arg0 : f32
      %25 = spirv.GL.Tanh %arg0 : f32
      %26 = spirv.GL.FindILsb %arg1 : i32
      %27 = spirv.GL.FindSMsb %arg1 : i32
      %28 = spirv.GL.FindUMsb %arg1 : i32
      %29 = spirv.GL.SAbs %arg1 : i32
      %30 = spirv.GL.SSign %arg1 : i32
      %31 = spirv.GL.Cross %arg2, %arg2 : vector<3xf32>
      %32 = spirv.GL.FMax %arg2, %arg2 : vector<3xf32>
      %33 = spirv.GL.FMin %arg2, %arg2 : vector<3xf32>
      %34 = spirv.GL.Pow %arg2, %arg2 : vector<3xf32>
      %35 = spirv.GL.Reflect %arg2, %arg2 : vector<3xf32>
      %36 = spirv.GL.SMax %arg1, %arg1 : i32
      %37 = spirv.GL.SMin %arg1, %arg1 : i32
      %38 = spirv.GL.UMax %arg1, %arg1 : i32
      %39 = spirv.GL.UMin %arg1, %arg1 : i32
      %40 = spirv.GL.FClamp %arg0, %arg0, %arg0 : f32
      %41 = spirv.GL.Fma %arg0, %arg0, %arg0 : f32
      %42 = spirv.GL.FMix %arg0 : f32, %arg0 : f32, %arg0 : f32 -> f32
      %43 = spirv.GL.SClamp %arg1, %arg1, %arg1 : i32
      %44 = spirv.GL.UClamp %arg1, %arg1, %arg1 : i32
      %45 = spirv.GL.Length %arg3 : vector<4xf32> -> f32
      %46 = spirv.GL.Distance %arg3, %arg3 : vector<4xf32>, vector<4xf32> -> f32
      %47 = spirv.GL.FrexpStruct %arg0 : f32 -> !spirv.struct<(f32, i32)>
      %48 = spirv.GL.Ldexp %arg0 : f32, %arg1 : i32 -> f32
      %49 = spirv.GL.PackHalf2x16 %arg4 : vector<2xf32> -> i32
      %50 = spirv.GL.PackSnorm4x8 %arg3 : vector<4xf32> -> i32
      %51 = spirv.GL.UnpackHalf2x16 %arg1 : i32 -> vector<2xf32>
      %52 = spirv.GL.UnpackSnorm4x8 %arg1 : i32 -> vector<4xf32>
      spirv.Return
    }
    spirv.func @memory(%arg0: !spirv.ptr<!spirv.array<4 x f32>, Function>, %arg1: i32, %arg2: !spirv.ptr<f32, Function>, %arg3: f32) "None" {
      %0 = spirv.Variable : !spirv.ptr<f32, Function>
      %1 = spirv.AccessChain %arg0[%arg1] : !spirv.ptr<!spirv.array<4 x f32>, Function>, i32 -> !spirv.ptr<f32, Function>
      %2 = spirv.Load "Function" %arg2 : f32
      %3 = spirv.Load "Function" %arg2 ["Volatile|Aligned", 4] : f32
      spirv.Store "Function" %arg2, %arg3 : f32
      spirv.Store "Function" %arg2, %arg3 ["Volatile|Aligned", 4] : f32
      spirv.CopyMemory  "Function" %arg2,  "Function" %arg2,  : f32
      spirv.CopyMemory  "Function" %arg2,  "Function" %arg2 ["Volatile|Aligned", 4],  ["Volatile"] : f32
      spirv.Return
    }
    spirv.func @atomics(%arg0: !spirv.ptr<i32, Workgroup>, %arg1: i32, %arg2: !spirv.ptr<f32, Workgroup>, %arg3: f32) "None" {
      %0 = spirv.AtomicAnd <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %1 = spirv.AtomicOr <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %2 = spirv.AtomicXor <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %3 = spirv.AtomicExchange <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %4 = spirv.AtomicIAdd <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %5 = spirv.AtomicISub <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %6 = spirv.AtomicSMax <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %7 = spirv.AtomicSMin <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %8 = spirv.AtomicUMax <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %9 = spirv.AtomicUMin <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0, %arg1 : !spirv.ptr<i32, Workgroup>
      %10 = spirv.AtomicIIncrement <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0 : !spirv.ptr<i32, Workgroup>
      %11 = spirv.AtomicIDecrement <Workgroup> <AcquireRelease|WorkgroupMemory> %arg0 : !spirv.ptr<i32, Workgroup>
      %12 = spirv.AtomicCompareExchange <Workgroup> <Acquire|WorkgroupMemory> <None> %arg0, %arg1, %arg1 : !spirv.ptr<i32, Workgroup>
      %13 = spirv.EXT.AtomicFAdd <Workgroup> <AcquireRelease|WorkgroupMemory> %arg2, %arg3 : !spirv.ptr<f32, Workgroup>
      spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
      spirv.MemoryBarrier <Workgroup>, <AcquireRelease|WorkgroupMemory>
      spirv.Return
    }
    spirv.func @images(%arg0: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %arg1: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, %arg2: vector<2xi32>, %arg3: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>, %arg4: vector<4xf32>, %arg5: vector<2xf32>, %arg6: f32, %arg7: vector<3xf32>) "None" {
      %0 = spirv.Image %arg0 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
      %1 = spirv.ImageFetch %arg1, %arg2  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, vector<2xi32> -> vector<4xf32>
      %2 = spirv.ImageRead %arg3, %arg2  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>, vector<2xi32> -> vector<4xf32>
      spirv.ImageWrite %arg3, %arg2, %arg4  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>, vector<2xi32>, vector<4xf32>
      %3 = spirv.ImageQuerySize %arg3 : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f> -> vector<2xi32>
      %4 = spirv.ImageDrefGather %arg0, %arg5, %arg6  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
      %5 = spirv.ImageSampleImplicitLod %arg0, %arg5 ["Bias"], %arg6 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
      %6 = spirv.ImageSampleExplicitLod %arg0, %arg5 ["Grad"], %arg5, %arg5 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
      %7 = spirv.ImageSampleProjDrefImplicitLod %arg0, %arg7, %arg6  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<3xf32>, f32 -> f32
      spirv.Return
    }
    spirv.func @subgroups(%arg0: i1, %arg1: f32, %arg2: vector<4xi32>, %arg3: i32) "None" {
      %cst2_i32 = spirv.Constant 2 : i32
      %0 = spirv.GroupNonUniformElect <Subgroup> : i1
      %1 = spirv.GroupNonUniformAll <Subgroup> %arg0 : i1
      %2 = spirv.GroupNonUniformAny <Subgroup> %arg0 : i1
      %3 = spirv.GroupNonUniformAllEqual <Subgroup> %arg1 : f32, i1
      %4 = spirv.GroupNonUniformBallot <Subgroup> %arg0 : vector<4xi32>
      %5 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %arg2 : vector<4xi32>, i32
      %6 = spirv.GroupNonUniformBallotFindMSB <Subgroup> %arg2 : vector<4xi32>, i32
      %7 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %arg2 : vector<4xi32> -> i32
      %8 = spirv.GroupNonUniformBroadcast <Subgroup> %arg1, %cst2_i32 : f32, i32
      %9 = spirv.GroupNonUniformQuadSwap <Subgroup> %arg1 %cst2_i32 : f32, i32
      %10 = spirv.GroupNonUniformShuffle <Subgroup> %arg1, %cst2_i32 : f32, i32
      %11 = spirv.GroupNonUniformShuffleXor <Subgroup> %arg1, %cst2_i32 : f32, i32
      %12 = spirv.GroupNonUniformShuffleUp <Subgroup> %arg1, %cst2_i32 : f32, i32
      %13 = spirv.GroupNonUniformShuffleDown <Subgroup> %arg1, %cst2_i32 : f32, i32
      %14 = spirv.GroupNonUniformRotateKHR <Subgroup> %arg1, %cst2_i32 : f32, i32 -> f32
      %15 = spirv.GroupNonUniformRotateKHR <Subgroup> %arg1, %arg3, cluster_size(%cst2_i32) : f32, i32, i32 -> f32
      %16 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %arg3 : i32 -> i32
      %17 = spirv.GroupNonUniformIMul <Subgroup> <Reduce> %arg3 : i32 -> i32
      %18 = spirv.GroupNonUniformSMax <Subgroup> <Reduce> %arg3 : i32 -> i32
      %19 = spirv.GroupNonUniformSMin <Subgroup> <Reduce> %arg3 : i32 -> i32
      %20 = spirv.GroupNonUniformUMax <Subgroup> <Reduce> %arg3 : i32 -> i32
      %21 = spirv.GroupNonUniformUMin <Subgroup> <Reduce> %arg3 : i32 -> i32
      %22 = spirv.GroupNonUniformBitwiseAnd <Subgroup> <Reduce> %arg3 : i32 -> i32
      %23 = spirv.GroupNonUniformBitwiseOr <Subgroup> <Reduce> %arg3 : i32 -> i32
      %24 = spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %arg3 : i32 -> i32
      %25 = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %arg1 : f32 -> f32
      %26 = spirv.GroupNonUniformFMul <Subgroup> <Reduce> %arg1 : f32 -> f32
      %27 = spirv.GroupNonUniformFMax <Subgroup> <Reduce> %arg1 : f32 -> f32
      %28 = spirv.GroupNonUniformFMin <Subgroup> <Reduce> %arg1 : f32 -> f32
      %29 = spirv.GroupNonUniformLogicalAnd <Subgroup> <ClusteredReduce> %arg0 cluster_size(%cst2_i32) : i1, i32 -> i1
      %30 = spirv.GroupNonUniformLogicalOr <Subgroup> <ClusteredReduce> %arg0 cluster_size(%cst2_i32) : i1, i32 -> i1
      %31 = spirv.GroupNonUniformLogicalXor <Subgroup> <ClusteredReduce> %arg0 cluster_size(%cst2_i32) : i1, i32 -> i1
      %32 = spirv.KHR.SubgroupBallot %arg0 : vector<4xi32>
      spirv.Return
    }
    spirv.func @stages(%arg0: i32) "None" {
      spirv.EmitVertex
      spirv.EndPrimitive
      spirv.EXT.SetMeshOutputs %arg0, %arg0 : i32, i32
      spirv.Kill
    }
    spirv.func @tasks(%arg0: i32) "None" {
      spirv.EXT.EmitMeshTasks %arg0, %arg0, %arg0 : i32, i32, i32
    }
    spirv.SpecConstant @size spec_id(3) = 4 : i32
    spirv.SpecConstantComposite @sizes (@size, @size) : vector<2xi32>
    spirv.EXT.SpecConstantCompositeReplicate @same (@size) : vector<3xi32>
    spirv.GlobalVariable @count initializer(@size) : !spirv.ptr<i32, Private>
    spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.GlobalVariable @data bind(0, 1) : !spirv.ptr<!spirv.struct<Data, (f32 [0, NonWritable], !spirv.rtarray<f32, stride=4> [4]), Block>, StorageBuffer>
    spirv.func @control(%arg0: i1, %arg1: i32) -> i32 "Inline|Pure" {
      %0 = spirv.mlir.selection control(Flatten) -> i32 {
        spirv.BranchConditional %arg0 [1, 2], ^bb1, ^bb2(%arg1 : i32)
      ^bb1:  // pred: ^bb0
        spirv.Branch ^bb2(%arg1 : i32)
      ^bb2(%1: i32):  // 2 preds: ^bb0, ^bb1
        spirv.mlir.merge %1 : i32
      }
      spirv.mlir.selection {
        spirv.Switch %arg1 : i32, [
          default: ^bb2,
          4294967295: ^bb1,
          5: ^bb2
        ]
      ^bb1:  // pred: ^bb0
        spirv.Unreachable
      ^bb2:  // 2 preds: ^bb0, ^bb0
        spirv.mlir.merge
      }
      spirv.mlir.loop control(Unroll) {
        spirv.Branch ^bb1
      ^bb1:  // 2 preds: ^bb0, ^bb2
        spirv.BranchConditional %arg0, ^bb2, ^bb3
      ^bb2:  // pred: ^bb1
        spirv.Branch ^bb1
      ^bb3:  // pred: ^bb1
        spirv.mlir.merge
      }
      spirv.ReturnValue %0 : i32
    }
    spirv.func @main() "None" {
      %true = spirv.Constant true
      %cst-1_si32 = spirv.Constant -1 : si32
      %cst_vec_2xf32 = spirv.Constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf32>
      %cst = spirv.Constant dense<1> : tensor<2x3xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
      %cst_0 = spirv.Constant [5.000000e-01 : f32, 1.500000e+00 : f32] : !spirv.array<2 x f32>
      %id_addr = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
      %0 = spirv.Load "Input" %id_addr : vector<3xi32>
      %1 = spirv.Undef : vector<3xi32>
      %2 = spirv.IAdd %0, %1 : vector<3xi32>
      %3 = spirv.mlir.referenceof @size : i32
      %4 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%3, %3) : (i32, i32) -> i32
      %5 = spirv.FunctionCall @control(%true, %4) : (i1, i32) -> i32
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main, @id
    spirv.ExecutionMode @main "LocalSize", 8, 8, 1
  }
}

// -----
module {
  spirv.module @cooperative Logical Vulkan {
    spirv.func @tiles(%arg0: !spirv.ptr<f32, Workgroup>, %arg1: i32, %arg2: !spirv.coopmatrix<8x16xf32, Subgroup, MatrixA>, %arg3: !spirv.coopmatrix<16x8xf32, Subgroup, MatrixB>, %arg4: !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>) "None" {
      %0 = spirv.KHR.CooperativeMatrixLoad %arg0, %arg1, <RowMajor>, <Aligned>, 16 : !spirv.ptr<f32, Workgroup>, i32 -> !spirv.coopmatrix<8x16xf32, Subgroup, MatrixA>
      %1 = spirv.KHR.CooperativeMatrixMulAdd %arg2, %arg3, %arg4 : !spirv.coopmatrix<8x16xf32, Subgroup, MatrixA>, !spirv.coopmatrix<16x8xf32, Subgroup, MatrixB> -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
      spirv.KHR.CooperativeMatrixStore %arg0, %arg4, %arg1, <RowMajor> : !spirv.ptr<f32, Workgroup>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, i32
      %2 = spirv.KHR.CooperativeMatrixLength : !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
      spirv.Return
    }
  }
}

// -----
module {
  spirv.module @kernel Physical64 OpenCL requires #spirv.vce<v1.0, [SplitBarrierINTEL], [SPV_INTEL_split_barrier]> {
    spirv.func @opencl(%arg0: f32, %arg1: i32, %arg2: !spirv.ptr<i8, UniformConstant>) "None" {
      %0 = spirv.CL.acos %arg0 : f32
      %1 = spirv.CL.acosh %arg0 : f32
      %2 = spirv.CL.asin %arg0 : f32
      %3 = spirv.CL.asinh %arg0 : f32
      %4 = spirv.CL.atan %arg0 : f32
      %5 = spirv.CL.atanh %arg0 : f32
      %6 = spirv.CL.ceil %arg0 : f32
      %7 = spirv.CL.cos %arg0 : f32
      %8 = spirv.CL.cosh %arg0 : f32
      %9 = spirv.CL.erf %arg0 : f32
      %10 = spirv.CL.exp %arg0 : f32
      %11 = spirv.CL.fabs %arg0 : f32
      %12 = spirv.CL.floor %arg0 : f32
      %13 = spirv.CL.log %arg0 : f32
      %14 = spirv.CL.rint %arg0 : f32
      %15 = spirv.CL.round %arg0 : f32
      %16 = spirv.CL.rsqrt %arg0 : f32
      %17 = spirv.CL.sin %arg0 : f32
      %18 = spirv.CL.sinh %arg0 : f32
      %19 = spirv.CL.sqrt %arg0 : f32
      %20 = spirv.CL.tan %arg0 : f32
      %21 = spirv.CL.tanh %arg0 : f32
      %22 = spirv.CL.atan2 %arg0, %arg0 : f32
      %23 = spirv.CL.fmax %arg0, %arg0 : f32
      %24 = spirv.CL.fmin %arg0, %arg0 : f32
      %25 = spirv.CL.pow %arg0, %arg0 : f32
      %26 = spirv.CL.fma %arg0, %arg0, %arg0 : f32
      %27 = spirv.CL.mix %arg0, %arg0, %arg0 : f32
      %28 = spirv.CL.s_abs %arg1 : i32
      %29 = spirv.CL.s_max %arg1, %arg1 : i32
      %30 = spirv.CL.s_min %arg1, %arg1 : i32
      %31 = spirv.CL.u_max %arg1, %arg1 : i32
      %32 = spirv.CL.u_min %arg1, %arg1 : i32
      %33 = spirv.CL.printf %arg2 %arg1, %arg0 : !spirv.ptr<i8, UniformConstant>, i32, f32 -> i32
      %34 = spirv.IsFinite %arg0 : f32
      %35 = spirv.Ordered %arg0, %arg0 : f32
      %36 = spirv.Unordered %arg0, %arg0 : f32
      spirv.Return
    }
    spirv.func @pointers(%arg0: !spirv.ptr<i32, CrossWorkgroup>, %arg1: i32, %arg2: !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>, %arg3: i64, %arg4: !spirv.ptr<i32, Generic>, %arg5: !spirv.ptr<i32, Workgroup>) "None" {
      %0 = spirv.PtrAccessChain %arg0[%arg1] : !spirv.ptr<i32, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>
      %1 = spirv.InBoundsPtrAccessChain %arg2[%arg1 %arg3] : !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>, i32, i64 -> !spirv.ptr<i32, CrossWorkgroup>
      %2 = spirv.ConvertPtrToU %arg0 : !spirv.ptr<i32, CrossWorkgroup> to i64
      %3 = spirv.ConvertUToPtr %arg3 : i64 to !spirv.ptr<i32, CrossWorkgroup>
      %4 = spirv.PtrCastToGeneric %arg0 : !spirv.ptr<i32, CrossWorkgroup> to !spirv.ptr<i32, Generic>
      %5 = spirv.GenericCastToPtr %arg4 : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, CrossWorkgroup>
      %6 = spirv.GenericCastToPtrExplicit %arg4 : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, CrossWorkgroup>
      %7 = spirv.AtomicCompareExchangeWeak <Workgroup> <Acquire|WorkgroupMemory> <None> %arg5, %arg1, %arg1 : !spirv.ptr<i32, Workgroup>
      spirv.Return
    }
    spirv.func @groups(%arg0: f32, %arg1: i32) "None" {
      %0 = spirv.GroupBroadcast <Subgroup> %arg0, %arg1 : f32, i32
      %1 = spirv.GroupIAdd <Subgroup> <Reduce> %arg1 : i32
      %2 = spirv.GroupSMax <Subgroup> <Reduce> %arg1 : i32
      %3 = spirv.GroupSMin <Subgroup> <Reduce> %arg1 : i32
      %4 = spirv.GroupUMax <Subgroup> <Reduce> %arg1 : i32
      %5 = spirv.GroupUMin <Subgroup> <Reduce> %arg1 : i32
      %6 = spirv.KHR.GroupIMul <Subgroup> <Reduce> %arg1 : i32
      %7 = spirv.GroupFAdd <Subgroup> <Reduce> %arg0 : f32
      %8 = spirv.GroupFMax <Subgroup> <Reduce> %arg0 : f32
      %9 = spirv.GroupFMin <Subgroup> <Reduce> %arg0 : f32
      %10 = spirv.KHR.GroupFMul <Subgroup> <Reduce> %arg0 : f32
      spirv.Return
    }
    spirv.func @intel(%arg0: f32, %arg1: i16, %arg2: !spirv.ptr<i32, CrossWorkgroup>, %arg3: i32) "None" {
      %0 = spirv.INTEL.ConvertFToBF16 %arg0 : f32 to i16
      %1 = spirv.INTEL.ConvertBF16ToF %arg1 : i16 to f32
      %2 = spirv.INTEL.RoundFToTF32 %arg0 : f32 to f32
      %3 = spirv.INTEL.SubgroupBlockRead %arg2 : !spirv.ptr<i32, CrossWorkgroup> -> i32
      spirv.INTEL.SubgroupBlockWrite %arg2, %arg3 : i32
      spirv.INTEL.ControlBarrierArrive <Workgroup> <Workgroup> <AcquireRelease|WorkgroupMemory>
      spirv.INTEL.ControlBarrierWait <Workgroup> <Workgroup> <AcquireRelease|WorkgroupMemory>
      spirv.Return
    }
  }
}

// -----
module {
  spirv.module @graphs Logical Vulkan {
    spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<2x3xi8>, UniformConstant>
    spirv.GlobalVariable @out bind(0, 1) : !spirv.ptr<!spirv.arm.tensor<2x3xi8>, UniformConstant>
    spirv.ARM.GraphEntryPoint @graph, @in, @out
    spirv.ARM.Graph @graph(%arg0: !spirv.arm.tensor<2x3xi8>) -> !spirv.arm.tensor<2x3xi8> attributes {entry_point = true} {
      %0 = spirv.ARM.GraphConstant {graph_constant_id = 42 : i32} : !spirv.arm.tensor<2x3xi8>
      spirv.ARM.GraphOutputs %0 : !spirv.arm.tensor<2x3xi8>
    }
  }
}

