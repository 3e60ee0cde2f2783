//! Declares an op for each row of the grammar: its parts, and the traits that give the IR its structure.

use spirula::{OpDef, OpKind, Traits};

use super::signatures::Types;
use crate::grammar::{self, Count, EnumKind, Instruction, Operand, OperandKind, Place, ResultKind, Set};
use crate::{keys, ops};

pub(crate) fn definitions() -> impl Iterator<Item = OpDef> {
    grammar::ops().map(|row| OpDef::new(row.name).lazily(declare))
}

fn declare(def: OpDef) -> OpDef {
    let row = grammar::instruction(def.kind()).expect("every op of the dialect has a row");
    let def = crate::syntax::attach(def.traits(structural_traits(row)).signature_with(signature), row);
    crate::verify::invariants::attach(crate::interfaces::attach(crate::semantics::attach(def, row)))
}

/// Whether the op ends a block.
pub(crate) fn is_terminator(kind: OpKind) -> bool {
    matches!(
        kind,
        ops::BRANCH
            | ops::BRANCH_CONDITIONAL
            | ops::SWITCH
            | ops::RETURN
            | ops::RETURN_VALUE
            | ops::KILL
            | ops::UNREACHABLE
            | ops::TERMINATE_INVOCATION
            | ops::IGNORE_INTERSECTION_KHR
            | ops::TERMINATE_RAY_KHR
            | ops::EXT_EMIT_MESH_TASKS
            | ops::ABORT_KHR
    )
}

fn structural_traits(row: &Instruction) -> Traits {
    match row.kind {
        ops::MODULE => Traits::SYMBOL_TABLE | Traits::SYMBOL | Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK,
        ops::FUNC | ops::ARM_GRAPH => Traits::FUNCTION | Traits::SYMBOL,
        ops::RETURN | ops::RETURN_VALUE | ops::MERGE | ops::YIELD | ops::ARM_GRAPH_OUTPUTS => {
            Traits::TERMINATOR | Traits::YIELDS
        }
        ops::SELECTION_MERGE | ops::LOOP_MERGE => Traits::LABELS,
        ops::SELECTION | ops::LOOP => Traits::FIXED_BLOCKS,
        ops::SPEC_CONSTANT_OPERATION => Traits::SINGLE_BLOCK | Traits::VERBATIM,
        ops::CONSTANT => Traits::CONSTANT,
        ops::STRING => Traits::NONE,
        kind if is_terminator(kind) => Traits::TERMINATOR,
        _ if row.place == Place::Module && (row.set == Set::Ir || row.result != ResultKind::Nothing) => Traits::SYMBOL,
        _ => Traits::NONE,
    }
}

/// The signatures that do not follow from the grammar.
fn irregular_signature(kind: OpKind) -> Option<&'static str> {
    Some(match kind {
        ops::MODULE => {
            "{addressing_model: #spirv.addressing_model, memory_model: #spirv.memory_model, vce_triple: #spirv.vce?, \
             sym_name: string?} regions(body)"
        }
        ops::FUNC => {
            "{function_type: function_type, arg_attrs: array?, res_attrs: array?, sym_name: string, \
             function_control: #spirv.function_control, linkage_attributes: #spirv.linkage_attributes?} regions(body)"
        }
        ops::ARM_GRAPH => {
            "{function_type: function_type, arg_attrs: array?, res_attrs: array?, entry_point: bool?, \
             sym_name: string} regions(body)"
        }
        ops::GLOBAL_VARIABLE => {
            "{type: type, sym_name: string, initializer: any?, location: i32?, binding: i32?, descriptor_set: i32?, \
             built_in: string?, linkage_attributes: #spirv.linkage_attributes?}"
        }
        ops::GLOBAL_UNTYPED_VARIABLE_KHR => "{sym_name: string, type: type, arguments: array}",
        ops::GLOBAL_CONSTANT => "{sym_name: string, type: type, value: any}",
        ops::GLOBAL_EXT_INST => {
            "{sym_name: string, type: type, set: string, instruction: i32, arguments: array, forward_refs: unit?}"
        }
        ops::SPEC_CONSTANT => "{sym_name: string, default_value: typed}",
        ops::SPEC_CONSTANT_COMPOSITE => "{type: type, sym_name: string, constituents: array}",
        ops::EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE => "{type: type, sym_name: string, constituent: any}",
        ops::SPEC_CONSTANT_OP => "{sym_name: string, type: type, opcode: #spirv.opcode, arguments: array}",
        ops::ENTRY_POINT => {
            "{execution_model: #spirv.execution_model, fn: flat_symbol, interface: array, name: string?}"
        }
        ops::ARM_GRAPH_ENTRY_POINT => "{fn: flat_symbol, interface: array, name: string?}",
        ops::EXECUTION_MODE => "{fn: flat_symbol, execution_mode: #spirv.execution_mode, values: array}",
        ops::STRING => "{arguments: array}",

        ops::CONSTANT | ops::EXT_CONSTANT_COMPOSITE_REPLICATE => "{value: any} -> (result: any)",
        ops::ADDRESS_OF => "{variable: flat_symbol} -> (result: any)",
        ops::REFERENCE_OF => "{spec_const: flat_symbol} -> (result: any)",
        ops::MLIR_DECORATE => "(operand: T) -> (result: T)",
        ops::SPEC_CONSTANT_OPERATION => "-> (result: any) regions(body)",
        ops::SELECTION => "{selection_control: #spirv.selection_control} -> (results: any*) regions(body)",
        ops::LOOP => "{loop_control: #spirv.loop_control} -> (results: any*) regions(body)",
        ops::MERGE | ops::ARM_GRAPH_OUTPUTS => "(operands: any*)",
        ops::YIELD => "(operand: any)",
        ops::SELECTION_MERGE => "{selection_control: #spirv.selection_control} successors(merge_block)",
        ops::LOOP_MERGE => {
            "{loop_control: #spirv.loop_control, loop_parameters: array?} successors(merge_block, continue_target)"
        }
        ops::BRANCH => "successors(target)",
        ops::BRANCH_CONDITIONAL => "(condition: i1) {branch_weights: array?} successors(true_target, false_target)",
        ops::SWITCH => "(selector: int_scalar) {literals: typed?} successors(default, targets*)",
        ops::FUNCTION_CALL => {
            "(arguments: any*) {callee: flat_symbol, arg_attrs: array?, res_attrs: array?} -> (result: any?)"
        }
        ops::GENERIC_CAST_TO_PTR_EXPLICIT => "(pointer: P) -> (result: same_pointee(P)) where P: pointer",
        ops::EXT_INST => {
            "(operands: any*) {set: string, instruction: i32, arguments: array, forward_refs: unit?} -> (result: any?)"
        }
        _ => return None,
    })
}

/// Whether ids that are not the instruction's own operands may follow those, because of this operand.
pub(crate) fn may_add_operands(operand: &Operand) -> bool {
    match operand.kind {
        OperandKind::EnumId(_) => true,
        OperandKind::Enum(kind) => grammar::parameters(kind, u32::MAX).any(|p| p.kind != OperandKind::Integer),
        _ => false,
    }
}

/// Whether an op that follows the grammar has an attribute of this name for one of its operands.
pub(crate) fn has_attribute(row: &Instruction, key: &str) -> bool {
    row.operands.iter().any(|operand| match operand.kind {
        OperandKind::Id => false,
        OperandKind::Enum(EnumKind::MemoryAccess) => keys::memory_parameters(operand.name).iter().any(|p| p.1 == key),
        _ => operand.name == key,
    })
}

fn signature(def: &OpDef) -> String {
    let row = grammar::instruction(def.kind()).expect("every op of the dialect has a row");
    match (irregular_signature(row.kind), row.place, row.result) {
        (Some(signature), ..) => signature.into(),
        (_, Place::Module, ResultKind::Nothing) => "{arguments: array}".into(),
        (_, Place::Module, ResultKind::Untyped) => "{sym_name: string, arguments: array}".into(),
        (_, Place::Module, ResultKind::Typed) => "{sym_name: string, type: type, arguments: array}".into(),
        _ => regular_signature(row),
    }
}

fn regular_signature(row: &Instruction) -> String {
    let types = Types::of(row.kind);
    let mark = |count| match count {
        Count::One => "",
        Count::Optional => "?",
        Count::Many => "*",
    };
    let mut operands = Vec::new();
    for (index, group) in operand_groups(row).iter().enumerate() {
        let ty = match &types {
            Some(types) if group.name != PARAMETERS => types.operand(index).unwrap_or("any"),
            _ if group.name == PARAMETERS && has_only_word_parameters(row) => "word",
            _ => "any",
        };
        operands.push(format!("{}: {ty}{}", group.name, mark(group.count)));
    }
    let mut text = format!("({}) {{{}}}", operands.join(", "), attributes(row));
    if let Some(count) = result_count(row) {
        text += &format!(" -> {}{}", types.as_ref().map_or("any", Types::result), mark(count));
    }
    if let Some(variables) = types.and_then(|types| types.variables) {
        text += &format!(" where {variables}");
    }
    text
}

/// The name of the group of ids that the op's enums take, such as a computed scope or the bias of a sample.
const PARAMETERS: &str = "operand_arguments";

/// Whether those ids can only be computed scopes and memory semantics.
fn has_only_word_parameters(row: &Instruction) -> bool {
    let mut adding = row.operands.iter().filter(|operand| may_add_operands(operand));
    adding.all(|operand| matches!(operand.kind, OperandKind::EnumId(EnumKind::Scope | EnumKind::MemorySemantics)))
}

/// A group of operands in a signature.
pub(crate) struct Group {
    pub name: &'static str,
    pub count: Count,
}

/// All that varies is one last group, because the attributes tell how it divides and so no op needs segment sizes.
pub(crate) fn operand_groups(row: &Instruction) -> Vec<Group> {
    let ids = row.operands.iter().filter(|operand| operand.kind == OperandKind::Id);
    let (fixed, varying): (Vec<_>, Vec<_>) = ids.partition(|operand| operand.count == Count::One);
    let last = match (&varying[..], row.operands.iter().any(may_add_operands)) {
        ([], false) => None,
        ([], true) => Some(Group { name: PARAMETERS, count: Count::Many }),
        ([only], false) => Some(Group { name: only.name, count: only.count }),
        ([first, ..], _) => Some(Group { name: first.name, count: Count::Many }),
    };
    fixed.iter().map(|operand| Group { name: operand.name, count: Count::One }).chain(last).collect()
}

fn attributes(row: &Instruction) -> String {
    let mut attributes = Vec::new();
    for operand in row.operands {
        let constraint = match operand.kind {
            OperandKind::Id => continue,
            _ if operand.count == Count::Many => "array".into(),
            OperandKind::Enum(kind) => format!("#{}", kind.table().attr_name),
            OperandKind::Type => "type".into(),
            OperandKind::Integer => "i32".into(),
            _ => "any".into(),
        };
        let mark = if operand.count == Count::Optional { "?" } else { "" };
        attributes.push(format!("{}: {constraint}{mark}", operand.name));
        if operand.kind == OperandKind::Enum(EnumKind::MemoryAccess) {
            let [(_, alignment), references @ ..] = keys::memory_parameters(operand.name);
            attributes.push(format!("{alignment}: i32?"));
            attributes.extend(references.map(|(_, name)| format!("{name}: any?")));
        }
    }
    attributes.join(", ")
}

/// How many results the op has, unless it has none. An instruction whose type is void has none.
pub(crate) fn result_count(row: &Instruction) -> Option<Count> {
    match row.kind {
        ops::ASM_CALL_INTEL | ops::FUNCTION_POINTER_CALL_INTEL => Some(Count::Optional),
        _ if row.result == ResultKind::Nothing || row.kind == ops::CL_PREFETCH => None,
        _ if row.set == Set::OpenCl && row.khronos_name.starts_with("vstore") => None,
        _ => Some(Count::One),
    }
}
