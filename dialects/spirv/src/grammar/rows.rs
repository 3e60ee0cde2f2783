//! The generated tables, the short names that they are written with, and the rows of the ops that only the IR has.

use spirula::{Mnemonic, OpKind};

use super::enums::{Capability as C, EnumKind as K, Version as V};
use super::schema::OperandKind::{self, Enum, EnumId, Float, Id, Integer, String, Type, Words};
use super::schema::{Availability, Count, EnumTable, Enumerant, Instruction, Operand, Set};
use super::schema::{Class as L, Place as P, ResultKind as R};

include!("generated/tables.rs");

/// The numbers of the core instructions.
#[expect(
    dead_code,
    non_upper_case_globals,
    reason = "named as in the grammar; only irregular instructions are named in code"
)]
pub(crate) mod opcode {
    macro_rules! opcodes {
        ($($name:ident = $value:literal,)*) => { $(pub(crate) const $name: u16 = $value;)* };
    }
    include!("generated/opcodes.rs");
}

/// The index in `CORE` of each opcode that is not a vendor's.
pub(super) static LOW_OPCODES: [u16; 512] = {
    let (mut indices, mut index) = ([u16::MAX; 512], 0);
    while CORE[index].opcode < 512 {
        indices[CORE[index].opcode as usize] = index as u16;
        index += 1;
    }
    indices
};

static ALWAYS: Availability = needs(Some(V::V1_0), None, &[], &[]);

pub(super) static IR: [Instruction; 15] = [
    ir("spirv.module", 0, P::Module),
    ir("spirv.GlobalConstant", 0, P::Module),
    ir("spirv.mlir.addressof", 0, P::Function),
    ir("spirv.mlir.referenceof", 0, P::Function),
    ir("spirv.mlir.decorate", 0, P::Function),
    ir("spirv.mlir.selection", 0, P::Function),
    ir("spirv.mlir.loop", 0, P::Function),
    ir("spirv.mlir.merge", 0, P::Function),
    ir("spirv.mlir.yield", 0, P::Function),
    ir("spirv.GlobalExtInst", opcode::ExtInst, P::Module),
    ir("spirv.SpecConstantOperation", opcode::SpecConstantOp, P::Function),
    ir("spirv.func", opcode::Function, P::Module),
    ir("spirv.GlobalVariable", opcode::Variable, P::Module),
    ir("spirv.ARM.GraphOutputs", opcode::GraphSetOutputARM, P::Function),
    ir("spirv.GlobalUntypedVariableKHR", opcode::UntypedVariableKHR, P::Module),
];

const fn ir(name: &'static str, opcode: u16, place: P) -> Instruction {
    row(name, "", (Set::Ir, opcode), (L::Other, place, R::Nothing), &ALWAYS, &[])
}

const fn row(
    name: &'static str,
    khronos_name: &'static str,
    (set, opcode): (Set, u16),
    (class, place, result): (L, P, R),
    availability: &'static Availability,
    operands: &'static [Operand],
) -> Instruction {
    let kind = OpKind::named(name);
    let (leading_ids, needs_only_ids) = count_leading_ids(operands);
    Instruction {
        name,
        khronos_name,
        kind,
        set,
        opcode,
        class,
        place,
        result,
        availability,
        operands,
        leading_ids,
        needs_only_ids,
        is_regular: matches!((set, place), (Set::Core, P::Function)) && !is_irregular(opcode),
    }
}

/// Whether the reader or the writer has code of its own for this instruction of a block.
const fn is_irregular(number: u16) -> bool {
    use opcode::*;
    #[expect(non_upper_case_globals, clippy::match_like_matches_macro, reason = "a table, named as in the grammar")]
    match number {
        Branch | BranchConditional | Switch | SelectionMerge | LoopMerge | Label | Phi | Line | NoLine => true,
        Undef | Constant | ConstantCompositeReplicateEXT | Variable | UntypedVariableKHR | FunctionParameter => true,
        FunctionCall | ExtInst | ExtInstWithForwardRefsKHR => true,
        GenericCastToPtrExplicit | SizeOf | CopyLogical | Select => true,
        GraphConstantARM | GraphInputARM | GraphSetOutputARM => true,
        _ => false,
    }
}

const fn count_leading_ids(mut operands: &[Operand]) -> ((u16, u16), bool) {
    let (mut least, mut most) = (0, 0);
    while let [Operand { kind: Id, count, .. }, rest @ ..] = operands {
        (least, most) = match count {
            Count::One => (least + 1, most + 1),
            Count::Optional => (least, most + 1),
            Count::Many => (least, u16::MAX),
        };
        operands = rest;
    }
    while let [Operand { count: Count::Optional | Count::Many, .. }, rest @ ..] = operands {
        operands = rest;
    }
    ((least, most), operands.is_empty())
}

const fn one(name: &'static str, kind: OperandKind) -> Operand {
    Operand { name, kind, count: Count::One }
}

const fn optional(name: &'static str, kind: OperandKind) -> Operand {
    Operand { name, kind, count: Count::Optional }
}

const fn many(name: &'static str, kind: OperandKind) -> Operand {
    Operand { name, kind, count: Count::Many }
}

const fn needs(
    version: Option<V>,
    last_version: Option<V>,
    capabilities: &'static [C],
    extensions: &'static [&'static str],
) -> Availability {
    Availability { version, last_version, capabilities, extensions }
}

const fn table(name: &'static str, attr_name: &'static str, is_mask: bool, cases: &'static [Enumerant]) -> EnumTable {
    EnumTable { name, attr_name, mnemonic: Mnemonic::named(attr_name), is_mask, enumerants: cases }
}

const fn case(
    name: &'static str,
    spelling: &'static str,
    aliases: &'static [&'static str],
    value: u32,
    availability: &'static Availability,
    parameters: &'static [Operand],
) -> Enumerant {
    Enumerant { name, spelling, aliases, value, availability, parameters }
}
