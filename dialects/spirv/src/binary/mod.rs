//! The physical layout of a binary: its header, its instructions, and their operands as the grammar divides them.

pub(crate) mod assemble;
pub(crate) mod assembly;
#[cfg(feature = "rspirv")]
pub(crate) mod bridge;
pub(crate) mod link;
mod listing;
pub(crate) mod read;
pub(crate) mod renumber;
pub(crate) mod write;

use std::borrow::Cow;

use crate::grammar::{ANY_WORDS, is_non_semantic, parameters};
use crate::grammar::{Count, EnumKind, Instruction, Operand, OperandKind, ResultKind, Set, opcode};
use crate::{ExecutionMode, Version};

/// The first word of every binary.
pub(crate) const MAGIC: u32 = 0x0723_0203;
/// The number of words before the first instruction.
pub(crate) const HEADER_WORDS: usize = 5;

/// Why reading or writing failed. Whoever called knows where, and adds that.
pub(crate) type Fault = String;

/// Whether `bytes` start as a SPIR-V binary does, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

/// The whole words of a binary, in the host's byte order.
pub(crate) fn words_of(bytes: &[u8]) -> Cow<'_, [u32]> {
    if let Ok(words @ [MAGIC, ..]) = bytemuck::try_cast_slice(bytes) {
        return Cow::Borrowed(words);
    }
    let chunks = bytes.as_chunks().0.iter().copied();
    if bytes.starts_with(&MAGIC.to_be_bytes()) {
        chunks.map(u32::from_be_bytes).collect()
    } else {
        chunks.map(u32::from_le_bytes).collect()
    }
}

/// The version and the id bound that a binary's header states.
pub(crate) fn header(words: &[u32]) -> Result<(Version, u32), Fault> {
    let &[MAGIC, version, _generator, bound, _schema, ..] = words else {
        return Err("the header of a SPIR-V binary is missing or cut".into());
    };
    if u32::try_from(words.len()).is_err() {
        return Err("the binary is too long".into());
    }
    let unknown = || format!("the version word {version:#x} is none of SPIR-V 1.0 to 1.6");
    Ok((Version::from_word(version).ok_or_else(unknown)?, bound))
}

/// A fault, after the name of the instruction at `offset`.
pub(crate) fn describe(words: &[u32], offset: usize, fault: &str) -> String {
    let first = words.get(offset).filter(|_| offset >= HEADER_WORDS);
    match first.and_then(|first| Set::Core.instruction(first & 0xffff)) {
        Some(row) => format!("{}: {fault}", row.khronos_name),
        None => fault.into(),
    }
}

/// One instruction of a binary.
#[derive(Clone, Copy)]
pub(crate) struct Inst<'a> {
    pub row: &'static Instruction,
    /// The offset of the word after it.
    pub end: usize,
    /// The id of its result's type, or 0.
    pub ty: u32,
    /// Its result id, or 0.
    pub id: u32,
    pub operands: Words<'a>,
}

impl<'a> Inst<'a> {
    /// The instruction that starts at `offset`.
    #[inline(always)]
    pub(crate) fn at(words: &'a [u32], offset: usize) -> Result<Self, Fault> {
        Self::framed(words, offset).ok_or_else(|| Self::misframed(words, offset))
    }

    #[inline(always)]
    fn framed(words: &'a [u32], offset: usize) -> Option<Self> {
        let first = *words.get(offset)?;
        let (row, end) = (Set::Core.instruction(first & 0xffff)?, offset + (first >> 16) as usize);
        let (ty, id, operands) = match (row.result, words.get(offset + 1..end)?) {
            (ResultKind::Typed, &[ty, id, ref operands @ ..]) => (ty, id, operands),
            (ResultKind::Untyped, &[id, ref operands @ ..]) => (0, id, operands),
            (ResultKind::Nothing, operands) => (0, 0, operands),
            _ => return None,
        };
        Some(Self { row, end, ty, id, operands: Words(operands) })
    }

    #[cold]
    fn misframed(words: &[u32], offset: usize) -> Fault {
        let Some(first) = words.get(offset) else { return "the binary ends too early".into() };
        match ((first >> 16) as usize, first & 0xffff, words.len() - offset) {
            (_, number, _) if Set::Core.instruction(number).is_none() => {
                format!("opcode {number} is not in our grammar")
            }
            (0, ..) => "the word count is 0".into(),
            (count, _, left) if count > left => format!("the binary ends after {left} of its {count} words"),
            _ => "its result is missing".into(),
        }
    }
}

/// The words of an instruction that are yet to be read.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a>(pub &'a [u32]);

/// One operand, as [`Words::operands`] reads it.
pub(crate) enum Item {
    Id(u32),
    Enum(EnumKind, u32),
    Integer(u32),
    Float(u32),
    String(Vec<u8>),
}

/// The operands of an instruction of a set that has no table.
pub(crate) static ANY_IDS: [Operand; 1] = [Operand { name: "operands", kind: OperandKind::Id, count: Count::Many }];

impl ExecutionMode {
    pub(crate) fn parameters(self) -> &'static [Operand] {
        EnumKind::ExecutionMode.table().get(self.0).map_or(&ANY_WORDS, |row| row.parameters)
    }
}

/// The operands of the instruction `number` of an extended set.
pub(crate) fn extended_operands(set: &str, number: u32) -> &'static [Operand] {
    // All operands of a non-semantic set are ids, and its later revisions add more of them.
    let row = Set::named(set).filter(|_| !is_non_semantic(set)).and_then(|set| set.instruction(number));
    row.map_or(&ANY_IDS, |row| row.operands)
}

/// The instruction that carries on a struct or composite that is too long for one.
pub(crate) fn continuation(first: u16) -> Option<u16> {
    match first {
        opcode::TypeStruct => Some(opcode::TypeStructContinuedINTEL),
        opcode::ConstantComposite => Some(opcode::ConstantCompositeContinuedINTEL),
        opcode::SpecConstantComposite => Some(opcode::SpecConstantCompositeContinuedINTEL),
        _ => None,
    }
}

impl<'a> Words<'a> {
    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn word(&mut self) -> Result<u32, Fault> {
        Ok(*self.0.split_off_first().ok_or("an operand is missing")?)
    }

    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u32], Fault> {
        Ok(self.0.split_off(..count).ok_or("an operand is missing")?)
    }

    pub(crate) fn rest(&mut self) -> &'a [u32] {
        std::mem::take(&mut self.0)
    }

    pub(crate) fn bytes(&mut self) -> Result<Vec<u8>, Fault> {
        let last = self.0.iter().position(|word| word.to_le_bytes().contains(&0)).ok_or("a string has no end")?;
        let mut text = Vec::from_iter(self.take(last + 1)?.iter().map(|word| word.to_le_bytes())).into_flattened();
        text.truncate(4 * last + text[4 * last..].iter().take_while(|&&byte| byte != 0).count());
        Ok(text)
    }

    /// A string, with U+FFFD for what is not UTF-8.
    pub(crate) fn string(&mut self) -> Result<String, Fault> {
        Ok(String::from_utf8(self.bytes()?).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
    }

    /// Checks that nothing is left.
    #[inline]
    pub(crate) fn finish(self) -> Result<(), Fault> {
        if self.is_empty() { Ok(()) } else { Err(format!("{} words follow the last operand", self.0.len())) }
    }

    /// Reads the operands that `grammar` lists, each enum with its parameters.
    pub(crate) fn operands(
        &mut self,
        grammar: &[Operand],
        visit: &mut dyn FnMut(Item) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for operand in grammar {
            match operand.count {
                Count::Optional if self.is_empty() => {}
                Count::One | Count::Optional => self.operand(operand.kind, visit)?,
                Count::Many => {
                    while !self.is_empty() {
                        self.operand(operand.kind, visit)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: OperandKind, visit: &mut dyn FnMut(Item) -> Result<(), Fault>) -> Result<(), Fault> {
        match kind {
            OperandKind::Id | OperandKind::Type | OperandKind::EnumId(_) => visit(Item::Id(self.word()?)),
            OperandKind::Integer | OperandKind::Words => visit(Item::Integer(self.word()?)),
            OperandKind::Float => visit(Item::Float(self.word()?)),
            OperandKind::String => visit(Item::String(self.bytes()?)),
            OperandKind::Enum(kind) => {
                let value = self.word()?;
                visit(Item::Enum(kind, value))?;
                parameters(kind, value).try_for_each(|parameter| self.operands(std::slice::from_ref(parameter), visit))
            }
        }
    }
}

/// Appends a literal string.
pub(crate) fn push_string(words: &mut Vec<u32>, text: &[u8]) -> Result<(), Fault> {
    if text.contains(&0) {
        return Err("a string in SPIR-V cannot hold a zero byte".into());
    }
    let (whole, rest) = text.as_chunks();
    words.extend(whole.iter().copied().map(u32::from_le_bytes));
    words.push(rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
    Ok(())
}
