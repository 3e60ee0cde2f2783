//! The types of the grammar's tables.

use spirula::{Mnemonic, OpKind};

use super::enums::{Capability, EnumKind, Version};

/// An instruction of the grammar, or an op of the dialect that has no instruction of its own.
#[derive(Debug)]
#[non_exhaustive]
pub struct Instruction {
    /// The full name of the op (`spirv.IAdd`) or the type (`spirv.ptr`).
    pub name: &'static str,
    /// The name in the grammar: `OpIAdd`, `FAbs`.
    pub khronos_name: &'static str,
    /// The op that `name` names.
    pub kind: OpKind,
    /// The set that numbers it.
    pub set: Set,
    /// Its number in that set.
    pub opcode: u16,
    /// The chapter of the specification that describes it.
    pub class: Class,
    /// What it becomes in the IR.
    pub place: Place,
    /// Whether it has a result id, and a type for it.
    pub result: ResultKind,
    /// What it needs of a target.
    pub availability: &'static Availability,
    /// The operands after the result.
    pub operands: &'static [Operand],
    /// How many of its operand words are ids of values, before anything else: at least, and at most.
    pub(crate) leading_ids: (u16, u16),
    /// Whether those ids are all that it must have.
    pub(crate) needs_only_ids: bool,
    /// Whether it is a core instruction of a block that the reader and the writer know only from the grammar.
    pub(super) is_regular: bool,
}

impl Instruction {
    /// Whether with this many operand words it is nothing but its opcode, its result and the ids of its op's operands.
    #[inline(always)]
    pub(crate) fn is_plain(&self, operands: usize) -> bool {
        let (least, most) = self.leading_ids;
        self.is_regular & self.needs_only_ids & (usize::from(least) <= operands) & (operands <= usize::from(most))
    }
}

/// A set of instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Set {
    /// The core instructions.
    Core,
    /// `GLSL.std.450`
    Glsl,
    /// `OpenCL.std`
    OpenCl,
    /// `DebugInfo`
    DebugInfo,
    /// `OpenCL.DebugInfo.100`
    OpenClDebugInfo,
    /// `NonSemantic.Shader.DebugInfo.100`
    ShaderDebugInfo,
    /// The ops that only the IR has, such as `spirv.func`. Their opcode is that of the nearest core instruction, or 0.
    Ir,
}

/// The grammar's classes of instructions. Extended sets and most vendor instructions are `Other`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are the specification's chapter titles")]
pub enum Class {
    Annotation,
    Arithmetic,
    Atomic,
    Barrier,
    Bit,
    Composite,
    ConstantCreation,
    ControlFlow,
    Conversion,
    Debug,
    Derivative,
    DeviceSideEnqueue,
    Extension,
    Function,
    Graph,
    Group,
    Image,
    Memory,
    Miscellaneous,
    ModeSetting,
    NonUniform,
    Pipe,
    Primitive,
    RelationalAndLogical,
    Tensor,
    TypeDeclaration,
    Other,
}

/// What an instruction becomes in the IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Place {
    /// An op in a function.
    Function,
    /// An op in the module.
    Module,
    /// A type.
    Type,
    /// An attribute, a block, or part of another op.
    Nowhere,
}

/// What an instruction has before its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ResultKind {
    /// No result.
    Nothing,
    /// A result id.
    Untyped,
    /// A type and a result id.
    Typed,
}

/// An operand of an instruction, or a parameter of an enumerant.
#[derive(Debug)]
#[non_exhaustive]
pub struct Operand {
    /// The name of the op's operand or attribute.
    pub name: &'static str,
    /// What it holds.
    pub kind: OperandKind,
    /// How often it occurs.
    pub count: Count,
}

impl Operand {
    /// Whether this operand of a type's declaration must itself be a type.
    pub(crate) fn is_type(&self) -> bool {
        matches!(self.kind, OperandKind::Id) && self.name.ends_with("_type")
    }
}

/// What an operand holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum OperandKind {
    /// An id: in a function, an operand of the op.
    Id,
    /// The id of a type, which is an attribute of the op.
    Type,
    /// The id of an integer that holds an enumerant, such as a scope, which is an attribute of the op.
    EnumId(EnumKind),
    /// A literal enumerant or mask, which its parameters follow.
    Enum(EnumKind),
    /// A literal word.
    Integer,
    /// A literal `f32`.
    Float,
    /// A literal string.
    String,
    /// Words whose meaning depends on the rest of the instruction, such as a constant's value or a switch's cases.
    Words,
}

/// How often an operand occurs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Count {
    /// Once.
    One,
    /// At most once.
    Optional,
    /// Any number of times.
    Many,
}

/// What an instruction or enumerant needs of a target.
#[derive(Debug)]
#[non_exhaustive]
pub struct Availability {
    /// The first version that has it without an extension.
    pub version: Option<Version>,
    /// The last version that has it, if it was removed.
    pub last_version: Option<Version>,
    /// Any one of these enables it. For a capability, these are the ones that it implies.
    pub capabilities: &'static [Capability],
    /// Any one of these provides it before `version`.
    pub extensions: &'static [&'static str],
}

/// An enum or mask of the grammar.
#[derive(Debug)]
#[non_exhaustive]
pub struct EnumTable {
    /// The name in the grammar: `StorageClass`.
    pub name: &'static str,
    /// The full name of its attribute: `spirv.storage_class`.
    pub attr_name: &'static str,
    /// The mnemonic of its attribute.
    pub mnemonic: Mnemonic,
    /// Whether its values are bits to combine.
    pub is_mask: bool,
    /// Its values, in rising order.
    pub enumerants: &'static [Enumerant],
}

/// One value of an enum, or one bit of a mask.
#[derive(Debug)]
#[non_exhaustive]
pub struct Enumerant {
    /// The name in the grammar.
    pub name: &'static str,
    /// The name in the text, which is MLIR's.
    pub spelling: &'static str,
    /// Its other names in the grammar.
    pub aliases: &'static [&'static str],
    /// Its number.
    pub value: u32,
    /// What it needs of a target.
    pub availability: &'static Availability,
    /// The operands that follow it.
    pub parameters: &'static [Operand],
}
