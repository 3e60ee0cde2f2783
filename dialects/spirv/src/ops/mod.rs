//! The kind of every op of the dialect. `OpIAdd` is [`I_ADD`], GLSL.std.450's `FAbs` is [`GL_F_ABS`], and OpenCL.std's
//! `fabs` is [`CL_FABS`].

pub(crate) mod constraints;
pub(crate) mod declare;
pub mod keys;
pub(crate) mod signatures;

use spirula::OpKind;

macro_rules! op_kinds {
    ($($constant:ident = $name:literal;)*) => {
        $(#[doc = concat!("`", $name, "`")] pub const $constant: OpKind = OpKind::named($name);)*
    };
}

op_kinds! {
    MODULE = "spirv.module";
    FUNC = "spirv.func";
    GLOBAL_VARIABLE = "spirv.GlobalVariable";
    GLOBAL_UNTYPED_VARIABLE_KHR = "spirv.GlobalUntypedVariableKHR";
    GLOBAL_CONSTANT = "spirv.GlobalConstant";
    GLOBAL_EXT_INST = "spirv.GlobalExtInst";
    ADDRESS_OF = "spirv.mlir.addressof";
    REFERENCE_OF = "spirv.mlir.referenceof";
    MLIR_DECORATE = "spirv.mlir.decorate";
    SELECTION = "spirv.mlir.selection";
    LOOP = "spirv.mlir.loop";
    MERGE = "spirv.mlir.merge";
    YIELD = "spirv.mlir.yield";
    SPEC_CONSTANT_OPERATION = "spirv.SpecConstantOperation";
    ARM_GRAPH_OUTPUTS = "spirv.ARM.GraphOutputs";
}

include!("../grammar/generated/ops.rs");
