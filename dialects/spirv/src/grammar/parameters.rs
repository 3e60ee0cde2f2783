//! The operands that follow an enumerant, such as the `Lod` of an image instruction.

use super::enums::EnumKind;
use super::schema::{Count, Enumerant, Operand, OperandKind};

/// The parameters of an enumerant that is newer than the grammar.
pub(crate) static ANY_WORDS: [Operand; 1] = [Operand { name: "words", kind: OperandKind::Integer, count: Count::Many }];

/// The operands that follow an enum or mask of this value.
pub(crate) fn parameters(kind: EnumKind, value: u32) -> impl Iterator<Item = &'static Operand> + Clone {
    let is_new = matches!(kind, EnumKind::Decoration | EnumKind::ExecutionMode) && kind.table().get(value).is_none();
    kind.table().parts(value).flat_map(|case| case.parameters).chain(is_new.then_some(&ANY_WORDS[0]))
}

/// Pairs each parameter of a mask with the bit that it belongs to. The parameters are the last of `operands`.
pub(crate) fn mask_arguments<T: Copy>(
    kind: EnumKind,
    mask: u32,
    operands: &[T],
) -> impl Iterator<Item = (&'static Enumerant, T)> {
    let bits = kind.table().parts(mask).flat_map(|bit| std::iter::repeat_n(bit, bit.parameters.len()));
    let first = operands.len().saturating_sub(bits.clone().count());
    bits.zip(operands[first..].iter().copied())
}

/// Whether any of these parameters is an id, which takes the `Id` form of their instruction.
pub(crate) fn takes_ids(parameters: &[Operand]) -> bool {
    parameters.iter().any(|p| matches!(p.kind, OperandKind::Id | OperandKind::EnumId(_) | OperandKind::Type))
}
