//! What the grammar does not say: where each instruction lives in the IR, and where MLIR's names differ from Khronos's.

use serde_json::Value;

/// Instructions whose vendor MLIR writes first: `OpAssumeTrueKHR` is `spirv.KHR.AssumeTrue`.
const VENDOR_FIRST: &str = "AtomicFAddEXT ConstantCompositeReplicateEXT EmitMeshTasksEXT SetMeshOutputsEXT \
    SpecConstantCompositeReplicateEXT GraphARM GraphConstantARM GraphEntryPointARM GroupFMulKHR GroupIMulKHR \
    ControlBarrierArriveINTEL ControlBarrierWaitINTEL ConvertBF16ToFINTEL ConvertFToBF16INTEL RoundFToTF32INTEL \
    SubgroupBlockReadINTEL SubgroupBlockWriteINTEL AssumeTrueKHR CooperativeMatrixLengthKHR CooperativeMatrixLoadKHR \
    CooperativeMatrixMulAddKHR CooperativeMatrixStoreKHR SubgroupBallotKHR";

/// Instructions, other than types, that become attributes, blocks or parts of other ops.
const NOT_OPS: &str = "MemberName Line NoLine Extension ExtInstImport MemoryModel Capability ConstantTrue \
    ConstantFalse ConstantComposite ConstantNull SpecConstantTrue SpecConstantFalse Function FunctionParameter \
    FunctionEnd MemberDecorate DecorationGroup GroupDecorate GroupMemberDecorate Phi Label ExecutionModeId DecorateId \
    DecorateString MemberDecorateString MemberDecorateIdEXT ExtInstWithForwardRefsKHR GraphEndARM \
    ConstantCompositeContinuedINTEL SpecConstantCompositeContinuedINTEL";

/// Ops of the module, other than constants and specialization constants.
const MODULE_OPS: &str = "SourceContinued Source SourceExtension Name String EntryPoint ExecutionMode Decorate \
    ModuleProcessed GraphARM GraphEntryPointARM SamplerImageAddressingModeNV AsmTargetINTEL AsmINTEL \
    AliasDomainDeclINTEL AliasScopeDeclINTEL AliasScopeListDeclINTEL ConditionalExtensionINTEL \
    ConditionalEntryPointINTEL ConditionalCapabilityINTEL";

/// Enumerants that MLIR spells otherwise, as `kind khronos mlir`. `FooALTERA` is `FooINTEL` without being listed.
const SPELLINGS: &str = "\
    Capability ComputeDerivativeGroupQuadsKHR ComputeDerivativeGroupQuadsNV
    Capability ComputeDerivativeGroupLinearKHR ComputeDerivativeGroupLinearNV
    Capability GroupNonUniformPartitionedEXT GroupNonUniformPartitionedNV
    Capability LongCompositesINTEL LongConstantCompositeINTEL
    Capability OptNoneEXT OptNoneINTEL
    Capability UniformAndStorageBuffer16BitAccess StorageUniform16
    Capability StorageTensorArrayDynamicIndexingARM StorageTensorArrayDynamicIndexingEXT
    Capability StorageTensorArrayNonUniformIndexingARM StorageTensorArrayNonUniformIndexingEXT
    Capability BFloat16ConversionINTEL Bfloat16ConversionINTEL
    Dim 1D Dim1D
    Dim 2D Dim2D
    Dim 3D Dim3D
    CooperativeMatrixReduce 2x2 Reduce2x2
    ExecutionMode DerivativeGroupQuadsKHR DerivativeGroupQuadsNV
    ExecutionMode DerivativeGroupLinearKHR DerivativeGroupLinearNV
    FPFastMathMode AllowContract AllowContractFastINTEL
    FPFastMathMode AllowReassoc AllowReassocINTEL
    FunctionControl OptNoneEXT OptNoneINTEL
    GroupOperation PartitionedReduceEXT PartitionedReduceNV
    GroupOperation PartitionedInclusiveScanEXT PartitionedInclusiveScanNV
    GroupOperation PartitionedExclusiveScanEXT PartitionedExclusiveScanNV
    LoadCacheControl UncachedINTEL Uncached
    LoadCacheControl CachedINTEL Cached
    LoadCacheControl StreamingINTEL Streaming
    LoadCacheControl InvalidateAfterReadINTEL InvalidateAfterR
    LoadCacheControl ConstCachedINTEL ConstCached
    StoreCacheControl UncachedINTEL Uncached
    StoreCacheControl WriteThroughINTEL WriteThrough
    StoreCacheControl WriteBackINTEL WriteBack
    StoreCacheControl StreamingINTEL Streaming
    CooperativeMatrixLayout RowMajorKHR RowMajor
    CooperativeMatrixLayout ColumnMajorKHR ColumnMajor
    CooperativeMatrixOperands NoneKHR None
    CooperativeMatrixOperands MatrixASignedComponentsKHR ASigned
    CooperativeMatrixOperands MatrixBSignedComponentsKHR BSigned
    CooperativeMatrixOperands MatrixCSignedComponentsKHR CSigned
    CooperativeMatrixOperands MatrixResultSignedComponentsKHR ResultSigned
    CooperativeMatrixOperands SaturatingAccumulationKHR AccSat
    CooperativeMatrixUse MatrixAKHR MatrixA
    CooperativeMatrixUse MatrixBKHR MatrixB
    CooperativeMatrixUse MatrixAccumulatorKHR MatrixAcc
    MemorySemantics Relaxed None";

/// Names that the grammar now has as aliases only, but that MLIR, stored text and older assemblers use.
const KEPT: &str = "OpControlBarrierArriveINTEL OpControlBarrierWaitINTEL OpCooperativeMatrixConvertNV \
    OpCooperativeMatrixReduceNV OpCooperativeMatrixPerElementOpNV SplitBarrierINTEL CooperativeMatrixReductionsNV \
    CooperativeMatrixPerElementOperationsNV RayTracingOpacityMicromapEXT ForceOpacityMicromap2StateEXT";

/// Gives an instruction or enumerant its kept name back, with the grammar's own as an alias. `key` holds the name.
pub(super) fn restore_kept(item: &mut Value, key: &str) {
    let name = item[key].clone();
    let mut aliases = item.get_mut("aliases").and_then(Value::as_array_mut).into_iter().flatten();
    let Some(kept) = aliases.find(|alias| alias.as_str().is_some_and(|alias| listed(KEPT, alias))) else { return };
    item[key] = std::mem::replace(kept, name);
    // The older capability or extension is listed last. More devices have it, so it is to be the first choice.
    for choices in ["capabilities", "extensions"] {
        if let Some(choices) = item.get_mut(choices).and_then(Value::as_array_mut) {
            choices.reverse();
        }
    }
}

fn listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|item| item == name)
}

/// `FPFastMathMode` as `fp_fast_math_mode`, which is also how MLIR names decorations.
pub(super) fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (i, &c) in chars.iter().enumerate() {
        let starts_word = i > 0
            && c.is_ascii_uppercase()
            && (!chars[i - 1].is_ascii_uppercase() || chars.get(i + 1).is_some_and(char::is_ascii_lowercase));
        if starts_word {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().collect::<Vec<_>>().join("_")
}

/// The IR's name for the core instruction `Op{name}`, without the dialect. A type has its mnemonic.
pub(super) fn op_name(name: &str) -> String {
    match name {
        "TypePointer" => return "ptr".into(),
        "TypeRuntimeArray" => return "rtarray".into(),
        "TypeCooperativeMatrixKHR" => return "coopmatrix".into(),
        _ => {}
    }
    if let Some(ty) = name.strip_prefix("Type") {
        return snake_case(ty);
    }
    let vendor_first = ["EXT", "ARM", "KHR", "INTEL"]
        .into_iter()
        .find_map(|vendor| Some(format!("{vendor}.{}", name.strip_suffix(vendor)?)));
    vendor_first.filter(|_| listed(VENDOR_FIRST, name)).unwrap_or_else(|| name.into())
}

/// The variant of `Place` for the core instruction `Op{name}`.
pub(super) fn place(name: &str) -> &'static str {
    match name {
        "TypeForwardPointer" | "TypeStructContinuedINTEL" => "Nowhere",
        "Constant" | "ConstantCompositeReplicateEXT" => "Function",
        _ if name.starts_with("Type") => "Type",
        _ if listed(NOT_OPS, name) => "Nowhere",
        _ if listed(MODULE_OPS, name) || name.starts_with("Constant") || name.starts_with("SpecConstant") => "Module",
        _ => "Function",
    }
}

/// The mnemonic of an enum's attribute.
pub(super) fn enum_mnemonic(kind: &str) -> String {
    match kind {
        "FPFastMathMode" => "fastmath_mode".into(),
        "FPEncoding" => "f_p_encoding".into(),
        "CooperativeMatrixLayout" => "coop_matrix_layout_khr".into(),
        "CooperativeMatrixOperands" => "cooperative_matrix_operands_khr".into(),
        "CooperativeMatrixUse" => "coop_matrix_use_khr".into(),
        _ => snake_case(kind),
    }
}

/// How the text spells an enumerant.
pub(super) fn spelling(kind: &str, name: &str, aliases: &[&str]) -> String {
    let listed = SPELLINGS.lines().find_map(|line| line.trim().strip_prefix(&format!("{kind} {name} ")));
    let intel = aliases.iter().copied().find(|alias| name.ends_with("ALTERA") && alias.ends_with("INTEL"));
    listed.or(intel).unwrap_or(name).into()
}

/// An operand's name and kind where they are not the grammar's own. `repeated` tells that the name is already taken.
pub(super) fn operand(
    instruction: &str,
    kind: &str,
    name: &str,
    repeated: bool,
) -> (Option<&'static str>, Option<&'static str>) {
    let matrix = instruction.starts_with("CooperativeMatrix") && instruction.ends_with("KHR");
    let renamed = match (kind, name) {
        ("IdScope", "Execution") => Some("execution_scope"),
        ("IdScope", "Memory") => Some("memory_scope"),
        ("IdMemorySemantics", "Equal") => Some("equal_semantics"),
        ("IdMemorySemantics", "Unequal") => Some("unequal_semantics"),
        ("IdMemorySemantics", _) if instruction.contains("Barrier") => Some("memory_semantics"),
        ("GroupOperation", _) => Some("group_operation"),
        ("PackedVectorFormat", _) => Some("format"),
        ("CooperativeMatrixOperands", _) => Some("matrix_operands"),
        ("MemoryAccess", _) if matrix => Some("memory_operand"),
        ("MemoryAccess", _) if repeated => Some("source_memory_access"),
        ("MemoryAccess", _) => Some("memory_access"),
        (_, "MemoryLayout") if matrix => Some("matrix_layout"),
        (_, "Type") if instruction.starts_with("CooperativeMatrixLength") => Some("cooperative_matrix_type"),
        (_, "Indexes") => Some("indices"),
        _ => None,
    };
    let names_type = matches!(
        (instruction, name),
        ("UntypedVariableKHR", "Data Type")
            | ("UntypedArrayLengthKHR", "Structure")
            | ("AbortKHR", "Message Type")
            | ("UntypedImageTexelPointerEXT", "ImageType")
            | ("UntypedVariableLengthArrayINTEL", "Element Type")
            | ("IsNodePayloadValidAMDX", "Payload Type")
    ) || (instruction.starts_with("Untyped") && name == "Base Type");
    let kind = match renamed {
        Some("matrix_layout") => Some("EnumId(K::CooperativeMatrixLayout)"),
        Some("cooperative_matrix_type") => Some("Type"),
        _ => names_type.then_some("Type"),
    };
    (renamed, kind)
}
