//! The [assembly format](OpDef::format) of each regular op of a function.
//!
//! A format shows some of the op's types, and the others follow from its signature. Where they do not, as with an `IAdd`
//! of mixed signedness, `short-types` gives way to the whole `(operands) -> result`.
//!
//! In the tables, `$0`, `$1` and so on stand for the op's groups of operands, and `ENUMS` for its required enums.

use spirula::OpDef;

use super::row_of;
use crate::grammar::{Class, Count, Instruction, OperandKind, ResultKind};
use crate::ops::{declare, signatures, *};

const PLAIN: &str = "ENUMS operands attr-dict";
const FIRST: &str = "type($0)";
const EACH: &str = "type(operands)";
const RESULT: &str = "type(results)";
const FIRST_TO_RESULT: &str = "type($0) `->` type(results)";
const EACH_TO_RESULT: &str = "type(operands) `->` type(results)";
const CAST: &str = "type($0) `to` type(results)";

pub(super) fn format(def: &OpDef) -> String {
    let row = row_of(def);
    let mut text = template(row).replace("ENUMS", &required_enums(row, " "));
    for (index, group) in declare::operand_groups(row).iter().enumerate().take(4) {
        text = text.replace(&format!("${index}"), &format!("${}", group.name));
    }
    text
}

/// The op's operands and attributes, and then some of its types. The dictionary comes last unless `head` has it.
fn short(head: &str, types: &str) -> String {
    let dict = if head.contains("attr-dict") { "" } else { " attr-dict" };
    format!("{head} `:` short-types({types}){dict}")
}

#[rustfmt::skip]
fn template(row: &Instruction) -> String {
    match row.kind {
        ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN => short("$0 `[` $1 `]` attr-dict", EACH_TO_RESULT),
        PTR_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN => short("$0 `[` $1 ($2^)? `]` attr-dict", EACH_TO_RESULT),
        ADDRESS_OF => short("$variable attr-dict", RESULT),
        REFERENCE_OF => short("$spec_const attr-dict", RESULT),
        FUNCTION_CALL => "$callee `(` operands `)` attr-dict `:` functional-type(operands, results)".into(),
        MERGE => "attr-dict (operands^ `:` type(operands))?".into(),
        YIELD => short("attr-dict operands", EACH),
        ARM_GRAPH_OUTPUTS => "(operands^)? attr-dict (`:` type(operands)^)?".into(),
        MLIR_DECORATE => short("operands attr-dict", EACH),

        COMPOSITE_CONSTRUCT | VECTOR_TIMES_SCALAR => "(operands^)? attr-dict `:` functional-type(operands, results)".into(),
        COMPOSITE_EXTRACT => short("$0 `` $indices attr-dict", FIRST),
        COMPOSITE_INSERT => short("$0 `,` $1 `` $indices attr-dict", "type($0) `into` type($1)"),
        VECTOR_EXTRACT_DYNAMIC => short("$0 `[` $1 `]` attr-dict", EACH),
        VECTOR_INSERT_DYNAMIC => short("$1 `,` $0 `[` $2 `]` attr-dict", "type($0) `,` type($2)"),
        VECTOR_SHUFFLE => short("attr-dict $components $0 `,` $1", EACH_TO_RESULT),
        EXT_CONSTANT_COMPOSITE_REPLICATE => short("` ` `[` $value `]`", RESULT),
        COPY_LOGICAL | GENERIC_CAST_TO_PTR_EXPLICIT => short("operands attr-dict", "type(operands) `to` type(results)"),

        F_NEGATE | S_NEGATE => short(PLAIN, FIRST),
        GROUP_NON_UNIFORM_ALL | GROUP_NON_UNIFORM_ANY | GROUP_NON_UNIFORM_BALLOT | KHR_SUBGROUP_BALLOT => short(PLAIN, RESULT),
        SELECT | GROUP_NON_UNIFORM_ALL_EQUAL | GROUP_NON_UNIFORM_BALLOT_FIND_LSB
        | GROUP_NON_UNIFORM_BALLOT_FIND_MSB => short(PLAIN, "type($0) `,` type(results)"),
        BIT_COUNT => short("operands", FIRST),
        BIT_FIELD_INSERT => short(PLAIN, "type($0) `,` type($2) `,` type($3)"),
        BIT_FIELD_S_EXTRACT | BIT_FIELD_U_EXTRACT | SHIFT_LEFT_LOGICAL | SHIFT_RIGHT_LOGICAL | SHIFT_RIGHT_ARITHMETIC
        | MATRIX_TIMES_SCALAR | GROUP_BROADCAST | GROUP_NON_UNIFORM_BROADCAST | GROUP_NON_UNIFORM_SHUFFLE
        | GROUP_NON_UNIFORM_SHUFFLE_XOR | GROUP_NON_UNIFORM_SHUFFLE_UP | GROUP_NON_UNIFORM_SHUFFLE_DOWN => short(PLAIN, EACH),
        I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED | S_MUL_EXTENDED => short("` ` attr-dict `` operands", RESULT),
        DOT => short(PLAIN, FIRST_TO_RESULT),
        S_DOT | U_DOT | SU_DOT | S_DOT_ACC_SAT | U_DOT_ACC_SAT
        | SU_DOT_ACC_SAT => short("operands (`,` custom<Bracketed>($format)^)? attr-dict", FIRST_TO_RESULT),
        GL_FREXP_STRUCT | GL_PACK_HALF2X16 | GL_PACK_SNORM4X8 | GL_UNPACK_HALF2X16
        | GL_UNPACK_SNORM4X8 => short("attr-dict operands", FIRST_TO_RESULT),
        GL_LDEXP => "attr-dict $0 `:` type($0) `,` $1 `:` type($1) `->` type(results)".into(),
        GL_F_MIX => "attr-dict $0 `:` type($0) `,` $1 `:` type($1) `,` $2 `:` type($2) `->` type(results)".into(),
        CL_PRINTF => short("$0 ($1^)? attr-dict", EACH_TO_RESULT),

        IMAGE | GROUP_I_ADD | GROUP_F_ADD | GROUP_F_MIN | GROUP_U_MIN | GROUP_S_MIN | GROUP_F_MAX | GROUP_U_MAX | GROUP_S_MAX
        | KHR_GROUP_I_MUL | KHR_GROUP_F_MUL => short(PLAIN, FIRST),
        GROUP_NON_UNIFORM_QUAD_SWAP => short("ENUMS $0 $1 attr-dict", EACH),
        GROUP_NON_UNIFORM_ROTATE_KHR => short("ENUMS $0 `,` $1 (`,` `cluster_size` `(` $2^ `)`)? attr-dict", EACH_TO_RESULT),
        CONTROL_BARRIER | MEMORY_BARRIER => format!("{} attr-dict", required_enums(row, " `,` ")),
        KHR_ASSUME_TRUE => PLAIN.into(),
        KHR_COOPERATIVE_MATRIX_LOAD | KHR_COOPERATIVE_MATRIX_STORE => format!(
            "operands `,` ENUMS (`,` custom<Bracketed>($memory_operand)^ (`,` $alignment^)?)? attr-dict {}", all_types(row)
        ),
        KHR_COOPERATIVE_MATRIX_MUL_ADD => {
            short("operands (`,` custom<Bracketed>($matrix_operands)^)? attr-dict", "type($0) `,` type($1) `->` type($2)")
        }
        KHR_COOPERATIVE_MATRIX_LENGTH => "attr-dict `:` $cooperative_matrix_type".into(),
        _ => family_template(row),
    }
}

/// The format of the op's family, or else the one that serves every instruction.
fn family_template(row: &Instruction) -> String {
    let is_id = |operand: &&crate::grammar::Operand| operand.kind == OperandKind::Id && operand.count == Count::One;
    let ids = row.operands.iter().filter(is_id).count();
    let has_only_ids = ids == row.operands.len();
    let has_one_type = has_only_ids && signatures::has_one_type(row.kind, ids);
    let image = |operands: &str| {
        format!(
            "{operands} ` ` (`[` custom<Quoted>($image_operands)^ `]`)? (`,` ${ids}^)? attr-dict {}",
            all_types(row)
        )
    };
    match (row.class, row.operands.last().map(|operand| operand.name), ids) {
        (Class::Conversion, _, 1) if has_only_ids => short(PLAIN, CAST),
        (Class::RelationalAndLogical, ..) => short("operands", FIRST),
        (.., 1) if has_one_type => short("operands", FIRST),
        (.., 2) if has_one_type => short("$0 `,` $1 attr-dict", FIRST),
        (.., 3..) if has_one_type => short(PLAIN, FIRST),
        (Class::Atomic, ..) => short(PLAIN, FIRST),
        (Class::NonUniform, Some("cluster_size"), 1) => {
            short("ENUMS $0 (`cluster_size` `(` $1^ `)`)? attr-dict", EACH_TO_RESULT)
        }
        (Class::Image, Some("image_operands"), 2) => image("$0 `,` $1"),
        (Class::Image, Some("image_operands"), 3) => image("$0 `,` $1 `,` $2"),
        // With nothing after it, the result of the next op would be taken for an operand.
        (.., 0) if row.result == ResultKind::Nothing => "ENUMS attr-dict".into(),
        (.., 0) if declare::operand_groups(row).is_empty() => "ENUMS attr-dict `:` type(results)".into(),
        (.., 0) => format!("ENUMS (operands^ attr-dict {}):(attr-dict `:` type(results))?", all_types(row)),
        _ => format!("{PLAIN} {}", all_types(row)),
    }
}

fn all_types(row: &Instruction) -> &'static str {
    match declare::result_count(row) {
        None => "`:` type(operands)",
        Some(Count::One) => "`:` type(operands) `->` type(results)",
        Some(_) => "`:` type(operands) (`->` type(results)^)?",
    }
}

/// Each enum that the instruction must have, other than its image operands, as `<Device>`.
fn required_enums(row: &Instruction, separator: &str) -> String {
    let is_enum = |kind| matches!(kind, OperandKind::Enum(_) | OperandKind::EnumId(_));
    let enums =
        row.operands.iter().filter(|it| is_enum(it.kind) && it.count == Count::One && it.name != "image_operands");
    Vec::from_iter(enums.map(|operand| format!("custom<Bracketed>(${})", operand.name))).join(separator)
}
