//! The table of forms in which the regular ops of a function are written.
//!
//! A form shows some of the op's types; the others follow from its type rule. Where they do not, as with an `IAdd` of
//! mixed signedness, the form's types give way to the whole `(operands) -> result`.

use Piece::*;

use crate::grammar::{Class, Count, Instruction, OperandKind, ResultKind};
use crate::ops::*;
use crate::{keys, verify};

/// One part of a form. Operands are named by their index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece {
    /// One token, with the spaces around it.
    Text(&'static str),
    Operand(usize),
    /// If there are operands from this one on: the text, and those.
    Operands(usize, &'static str),
    /// If there is this operand: the text, and `cluster_size(%n)`.
    ClusterSize(usize, &'static str),
    /// The quoted storage class of an operand, which points to the [`Pointee`].
    StorageClass(usize),
    Attribute(&'static str),
    /// Each enum that the instruction must have, as `<Device>`: the text before the first, and that before the others.
    Enums(&'static str, &'static str),
    /// `, <Value>` if the op has its optional enum; then `, 16` if it has an alignment.
    OptionalEnum,
    /// `["Lod|Bias"]`, if the op has image operands.
    ImageOperands,
    /// ` ["Aligned", 4]`, if the op has this memory access.
    MemoryAccess(&'static str),
    /// A comma that a reader can do without.
    OptionalComma,
    /// The attributes that no other piece shows.
    Dict,
    TypeOf(usize),
    /// If there are operands from this one on: the text, and their types.
    TypesFrom(usize, &'static str),
    Pointee,
    Result,
    /// ` : operands -> result`, or as much of it as the op has.
    AllTypes,
    /// `(operands) -> result`
    FunctionType,
}

#[derive(Clone, Copy)]
pub(super) struct Form {
    pub head: &'static [Piece],
    /// What follows ` : `, unless it is empty. If the head has no [`Dict`], that comes last.
    pub types: &'static [Piece],
}

const SPACE: Piece = Text(" ");
const COMMA: Piece = Text(", ");
const COLON: Piece = Text(" : ");
const ARROW: Piece = Text(" -> ");
const OPEN: Piece = Text("[");
const CLOSE: Piece = Text("]");
const ALL_OPERANDS: Piece = Operands(0, " ");
const ENUMS: Piece = Enums(" ", " ");

const PLAIN: &[Piece] = &[ENUMS, ALL_OPERANDS, Dict];
const DICT_FIRST: &[Piece] = &[Dict, ALL_OPERANDS];
const DICT_LAST: &[Piece] = &[ALL_OPERANDS];
const FIRST: &[Piece] = &[TypeOf(0)];
const EACH: &[Piece] = &[TypesFrom(0, "")];
const FIRST_TO_RESULT: &[Piece] = &[TypeOf(0), ARROW, Result];
const EACH_TO_RESULT: &[Piece] = &[TypesFrom(0, ""), ARROW, Result];
const CAST: &[Piece] = &[TypeOf(0), Text(" to "), Result];

macro_rules! images {
    ($($operand:expr),*; $rest:literal) => {
        &[SPACE, Operand(0), $(COMMA, Operand($operand),)* SPACE, ImageOperands, Operands($rest, ", "), Dict, AllTypes]
    };
}

#[rustfmt::skip]
pub(super) fn form(row: &Instruction) -> Form {
    let (head, types): (&[Piece], &[Piece]) = match row.kind {
        LOAD => (&[SPACE, StorageClass(0), Operand(0), MemoryAccess("memory_access"), Dict], &[Pointee]),
        STORE => (&[SPACE, StorageClass(0), Operand(0), COMMA, Operand(1), MemoryAccess("memory_access")], &[Pointee]),
        COPY_MEMORY => (&[SPACE, SPACE, StorageClass(0), Operand(0), COMMA, SPACE, StorageClass(1), Operand(1),
            MemoryAccess("memory_access"), OptionalComma, MemoryAccess("source_memory_access"), Dict], &[Pointee]),
        INTEL_SUBGROUP_BLOCK_WRITE => (&[SPACE, StorageClass(0), Operand(0), COMMA, Operand(1)], &[Pointee]),
        ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN => (&[SPACE, Operand(0), OPEN, Operands(1, ""), CLOSE, Dict], EACH_TO_RESULT),
        PTR_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN => (&[SPACE, Operand(0), OPEN, Operand(1), Operands(2, " "), CLOSE, Dict], EACH_TO_RESULT),
        ADDRESS_OF => (&[SPACE, Attribute(keys::VARIABLE), Dict], &[Result]),
        REFERENCE_OF => (&[SPACE, Attribute(keys::SPEC_CONST), Dict], &[Result]),
        FUNCTION_CALL => (&[SPACE, Attribute(keys::CALLEE), Text("("), Operands(0, ""), Text(")"), Dict], &[FunctionType]),
        MERGE => (&[Dict, ALL_OPERANDS, AllTypes], &[]),
        YIELD => (DICT_FIRST, FIRST),
        ARM_GRAPH_OUTPUTS => (&[ALL_OPERANDS, Dict, AllTypes], &[]),
        MLIR_DECORATE => (PLAIN, FIRST),

        COMPOSITE_CONSTRUCT | VECTOR_TIMES_SCALAR => (PLAIN, &[FunctionType]),
        COMPOSITE_EXTRACT => (&[SPACE, Operand(0), Attribute("indices"), Dict], FIRST),
        COMPOSITE_INSERT => (&[ALL_OPERANDS, Attribute("indices"), Dict], &[TypeOf(0), Text(" into "), TypeOf(1)]),
        VECTOR_EXTRACT_DYNAMIC => (&[SPACE, Operand(0), OPEN, Operand(1), CLOSE, Dict], EACH),
        VECTOR_INSERT_DYNAMIC => (&[SPACE, Operand(1), COMMA, Operand(0), OPEN, Operand(2), CLOSE, Dict], &[TypeOf(0), COMMA, TypeOf(2)]),
        VECTOR_SHUFFLE => (&[Dict, SPACE, Attribute("components"), ALL_OPERANDS], EACH_TO_RESULT),
        EXT_CONSTANT_COMPOSITE_REPLICATE => (&[Text(" ["), Attribute(keys::VALUE), CLOSE], &[Result]),
        COPY_LOGICAL | GENERIC_CAST_TO_PTR_EXPLICIT => (&[ALL_OPERANDS, Dict], CAST),

        F_NEGATE | S_NEGATE | GROUP_NON_UNIFORM_ALL | GROUP_NON_UNIFORM_ANY | GROUP_NON_UNIFORM_BALLOT | KHR_SUBGROUP_BALLOT => (PLAIN, &[Result]),
        SELECT | GROUP_NON_UNIFORM_ALL_EQUAL | GROUP_NON_UNIFORM_BALLOT_FIND_LSB
        | GROUP_NON_UNIFORM_BALLOT_FIND_MSB => (PLAIN, &[TypeOf(0), COMMA, Result]),
        BIT_COUNT => (DICT_LAST, FIRST),
        BIT_FIELD_INSERT => (PLAIN, &[TypeOf(0), TypesFrom(2, ", ")]),
        BIT_FIELD_S_EXTRACT | BIT_FIELD_U_EXTRACT | SHIFT_LEFT_LOGICAL | SHIFT_RIGHT_LOGICAL | SHIFT_RIGHT_ARITHMETIC
        | MATRIX_TIMES_SCALAR | GROUP_BROADCAST | GROUP_NON_UNIFORM_BROADCAST | GROUP_NON_UNIFORM_SHUFFLE
        | GROUP_NON_UNIFORM_SHUFFLE_XOR | GROUP_NON_UNIFORM_SHUFFLE_UP | GROUP_NON_UNIFORM_SHUFFLE_DOWN => (PLAIN, EACH),
        I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED | S_MUL_EXTENDED => (&[SPACE, Dict, Operands(0, "")], &[Result]),
        DOT => (PLAIN, FIRST_TO_RESULT),
        S_DOT | U_DOT | SU_DOT | S_DOT_ACC_SAT | U_DOT_ACC_SAT | SU_DOT_ACC_SAT => (&[ALL_OPERANDS, OptionalEnum, Dict], FIRST_TO_RESULT),
        GL_FREXP_STRUCT | GL_PACK_HALF2X16 | GL_PACK_SNORM4X8 | GL_UNPACK_HALF2X16 | GL_UNPACK_SNORM4X8 => (DICT_FIRST, FIRST_TO_RESULT),
        GL_LDEXP => (&[Dict, SPACE, Operand(0), COLON, TypeOf(0), COMMA, Operand(1), COLON, TypeOf(1), ARROW, Result], &[]),
        GL_F_MIX => (&[Dict, SPACE, Operand(0), COLON, TypeOf(0), COMMA, Operand(1), COLON, TypeOf(1), COMMA, Operand(2), COLON,
            TypeOf(2), ARROW, Result], &[]),
        CL_PRINTF => (&[SPACE, Operand(0), Operands(1, " "), Dict], EACH_TO_RESULT),

        IMAGE | GROUP_I_ADD | GROUP_F_ADD | GROUP_F_MIN | GROUP_U_MIN | GROUP_S_MIN | GROUP_F_MAX | GROUP_U_MAX | GROUP_S_MAX
        | KHR_GROUP_I_MUL | KHR_GROUP_F_MUL => (PLAIN, FIRST),
        GROUP_NON_UNIFORM_QUAD_SWAP => (&[ENUMS, SPACE, Operand(0), SPACE, Operand(1), Dict], EACH),
        GROUP_NON_UNIFORM_ROTATE_KHR => (&[ENUMS, SPACE, Operand(0), COMMA, Operand(1), ClusterSize(2, ", "), Dict], EACH_TO_RESULT),
        CONTROL_BARRIER | MEMORY_BARRIER => (&[Enums(" ", ", "), Dict], &[]),
        KHR_ASSUME_TRUE => (PLAIN, &[]),
        KHR_COOPERATIVE_MATRIX_LOAD | KHR_COOPERATIVE_MATRIX_STORE => (&[ALL_OPERANDS, Enums(", ", ", "), OptionalEnum, Dict, AllTypes], &[]),
        KHR_COOPERATIVE_MATRIX_MUL_ADD => (&[ALL_OPERANDS, OptionalEnum, Dict], &[TypeOf(0), COMMA, TypeOf(1), ARROW, TypeOf(2)]),
        KHR_COOPERATIVE_MATRIX_LENGTH => (&[Dict, COLON, Attribute("cooperative_matrix_type")], &[]),
        _ => regular(row),
    };
    Form { head, types }
}

/// The form of a family, or else the one that serves every instruction.
fn regular(row: &Instruction) -> (&'static [Piece], &'static [Piece]) {
    let ids =
        row.operands.iter().filter(|operand| operand.kind == OperandKind::Id && operand.count == Count::One).count();
    let has_only_ids = ids == row.operands.len();
    match (row.class, row.operands.last().map(|operand| operand.name), ids) {
        (Class::Conversion, _, 1) if has_only_ids => (PLAIN, CAST),
        (Class::RelationalAndLogical, ..) => (DICT_LAST, FIRST),
        (.., 1) if has_only_ids && verify::has_one_type(row.kind, ids) => (DICT_LAST, FIRST),
        (.., 2..) if has_only_ids && verify::has_one_type(row.kind, ids) => (PLAIN, &[Result]),
        (Class::Atomic, ..) => (PLAIN, FIRST),
        (Class::NonUniform, Some("cluster_size"), 1) => {
            (&[ENUMS, SPACE, Operand(0), ClusterSize(1, " "), Dict], EACH_TO_RESULT)
        }
        (Class::Image, Some("image_operands"), 2) => (images!(1; 2), &[]),
        (Class::Image, Some("image_operands"), 3) => (images!(1, 2; 3), &[]),
        // With nothing after it, the result of the next op would be taken for an operand.
        (.., 0) if row.result == ResultKind::Nothing => (&[ENUMS, Dict], &[]),
        _ => (&[ENUMS, ALL_OPERANDS, Dict, AllTypes], &[]),
    }
}
