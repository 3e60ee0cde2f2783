//! The instructions of a binary that we have written, with the place of each id in them, for what renumbers ids.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Fault, HEADER_WORDS, Inst, Item, Words};
use crate::grammar::{Instruction, ResultKind, Set, opcode};

/// One instruction, which owns its words.
pub(super) struct Line {
    pub row: &'static Instruction,
    pub words: SmallVec<[u32; 6]>,
    /// The indices of the words that are ids, the result among them, in order.
    pub ids: SmallVec<[u16; 8]>,
}

impl Line {
    fn result_index(&self) -> Option<usize> {
        match self.row.result {
            ResultKind::Nothing => None,
            ResultKind::Untyped => Some(1),
            ResultKind::Typed => Some(2),
        }
    }

    pub(super) fn result(&self) -> Option<u32> {
        self.result_index().map(|index| self.words[index])
    }

    /// Each word after the first, other than the result, and whether it is an id.
    pub(super) fn inputs(&self) -> impl Iterator<Item = (u32, bool)> {
        let indices = (1..self.words.len()).filter(|&index| Some(index) != self.result_index());
        indices.map(|index| (self.words[index], self.ids.binary_search(&(index as u16)).is_ok()))
    }

    /// The string that starts at this word.
    pub(super) fn string(&self, index: usize) -> String {
        Words(&self.words[index..]).string().unwrap_or_default()
    }

    /// The id that this names or decorates, if it is such an instruction.
    pub(super) fn target(&self) -> Option<u32> {
        let is_name = matches!(self.row.opcode, opcode::Name | opcode::MemberName);
        (is_name || self.row.class == crate::grammar::Class::Annotation).then(|| self.words[1])
    }

    pub(super) fn renumber(&mut self, mut new: impl FnMut(u32) -> u32) {
        for &index in &self.ids {
            self.words[usize::from(index)] = new(self.words[usize::from(index)]);
        }
    }
}

/// Splits a binary into its instructions.
pub(super) fn list(words: &[u32]) -> Result<Vec<Line>, Fault> {
    let mut definitions = FxHashMap::default();
    let mut lines = Vec::new();
    let mut offset = HEADER_WORDS;
    while offset < words.len() {
        let inst = Inst::at(words, offset)?;
        definitions.insert(inst.id, inst);
        let first_operand = inst.end - offset - inst.operands.0.len();
        let mut ids = SmallVec::from_iter(1..first_operand as u16);
        let found = find_ids(inst, &definitions, &mut |index| ids.push((first_operand + index) as u16));
        found.map_err(|fault| super::describe(words, offset, &fault))?;
        lines.push(Line { row: inst.row, words: words[offset..inst.end].into(), ids });
        offset = inst.end;
    }
    Ok(lines)
}

/// Reports the index of each operand word that is an id.
fn find_ids(inst: Inst, definitions: &FxHashMap<u32, Inst>, found: &mut dyn FnMut(usize)) -> Result<(), Fault> {
    let definition = |id: u32| definitions.get(&id).copied().ok_or_else(|| format!("%{id} is not defined"));
    let mut words = inst.operands;
    let grammar = match inst.row.opcode {
        opcode::Constant | opcode::SpecConstant => return Ok(()),
        opcode::Switch => {
            let width = definition(definition(words.word()?)?.ty)?.operands.word()?;
            found(0);
            (1..inst.operands.0.len()).step_by(1 + width.div_ceil(32) as usize).for_each(found);
            return Ok(());
        }
        opcode::SpecConstantOp => Set::Core.instruction(words.word()?).ok_or("its operation is unknown")?.operands,
        opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR => {
            found(0);
            let set = definition(words.word()?)?.operands.string()?;
            super::extended_operands(&set, words.word()?)
        }
        _ => inst.row.operands,
    };
    // The parameters of a decoration or mode that the grammar lacks are read as integers.
    let takes_ids = matches!(inst.row.opcode, opcode::DecorateId | opcode::ExecutionModeId);
    let mut index = inst.operands.0.len() - words.0.len();
    words.operands(grammar, &mut |item| {
        if matches!(item, Item::Id(_)) || takes_ids && matches!(item, Item::Integer(_)) {
            found(index);
        }
        index += if let Item::String(bytes) = item { bytes.len() / 4 + 1 } else { 1 };
        Ok(())
    })?;
    // What is left of an extended instruction are the literal parameters of an enumerant.
    let is_known = words.is_empty() || inst.row.opcode == opcode::ExtInst;
    if is_known { Ok(()) } else { Err("it has operands that are newer than our grammar, and may be ids".into()) }
}
