//! The sections of a binary, and the framing of the instructions in them.

use std::ops::{Index, IndexMut};

use crate::binary::Fault;

/// The parts of a binary, in their order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Header,
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Sources,
    Names,
    Processes,
    Decorations,
    Globals,
    FunctionDeclarations,
    /// Its words are in [`Writer::code`].
    Functions,
    /// Non-semantic instructions that name a function, which they must follow.
    AfterFunctions,
    GraphEntryPoints,
    Graphs,
}

#[derive(Default)]
pub(super) struct Sections(pub [Vec<u32>; Section::Graphs as usize + 1]);

impl Index<Section> for Sections {
    type Output = Vec<u32>;

    fn index(&self, section: Section) -> &Vec<u32> {
        &self.0[section as usize]
    }
}

impl IndexMut<Section> for Sections {
    fn index_mut(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.0[section as usize]
    }
}

/// The most operand words that one instruction holds.
pub(super) const MAX_OPERANDS: usize = 0xfffe;

/// The first word of an instruction of `count` words.
#[inline(always)]
pub(super) fn first_word(count: usize, number: u16) -> Result<u32, Fault> {
    #[cold]
    fn too_long(count: usize) -> Fault {
        format!("needs an instruction of {count} words, but SPIR-V's limit is 65535")
    }
    if count > MAX_OPERANDS + 1 { Err(too_long(count)) } else { Ok((count as u32) << 16 | u32::from(number)) }
}

/// Sets the opcode and word count of the instruction that runs from `start` to the end of `words`.
#[inline]
pub(super) fn seal(words: &mut [u32], start: usize, number: u16) -> Result<(), Fault> {
    words[start] = first_word(words.len() - start, number)?;
    Ok(())
}

#[inline]
pub(super) fn push(words: &mut Vec<u32>, number: u16, operands: &[u32]) -> Result<(), Fault> {
    let start = words.len();
    words.push(0);
    words.extend_from_slice(operands);
    seal(words, start, number)
}
