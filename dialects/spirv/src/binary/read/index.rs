//! The first pass over a binary: where each id is defined and annotated, and which instructions belong to the module.
//! Invariant: memory is in proportion to the number of words, whatever the id bound says.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::meaning::Global;
use crate::binary::{Fault, HEADER_WORDS, Inst};
use crate::grammar::{Instruction, Place, ResultKind, Set, opcode};

/// What the first pass has found of one id.
#[derive(Clone, Copy, Default)]
pub(super) struct IdEntry {
    /// Where the id is defined; 0 if it is not.
    pub offset: u32,
    /// One more than the index of its last note; 0 if it has none.
    pub notes: u32,
    /// One more than its index in [`Index::globals`]; 0 if it belongs to a function.
    pub global: u32,
}

/// An instruction that names or decorates an id, in a list that runs backwards.
#[derive(Clone, Copy)]
pub(super) struct Note {
    pub offset: u32,
    pub target: u32,
    pub member: Option<u32>,
    pub previous: u32,
}

/// A module-level instruction, and the `OpLine` in force there, or 0.
#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub offset: u32,
    pub line: u32,
    /// Of a function, the offset of its last instruction; else 0.
    pub end: u32,
}

#[derive(Default)]
pub(super) struct Index {
    dense: Vec<IdEntry>,
    /// The ids that are too large for `dense`.
    sparse: FxHashMap<u32, IdEntry>,
    pub notes: Vec<Note>,
    pub declarations: Vec<Declaration>,
    pub functions: Vec<Declaration>,
    /// What each module-level id means, from when it is first read.
    pub globals: Vec<OnceLock<Global>>,
    /// The ids that instructions of sets other than GLSL.std.450 and OpenCL.std use in functions.
    pub used_by_extended: FxHashSet<u32>,
    pub graph_entry_points: FxHashSet<u32>,
}

impl Index {
    #[inline]
    pub(super) fn get(&self, id: u32) -> IdEntry {
        self.dense.get(id as usize).or_else(|| self.sparse.get(&id)).copied().unwrap_or_default()
    }

    #[inline]
    fn entry(&mut self, id: u32) -> &mut IdEntry {
        match self.dense.get_mut(id as usize) {
            Some(entry) => entry,
            None => self.sparse.entry(id).or_default(),
        }
    }

    /// Gives `id`, unless it is 0, a place among the globals.
    fn add_global(&mut self, id: u32) {
        if id != 0 {
            self.globals.push(OnceLock::new());
            self.entry(id).global = self.globals.len() as u32;
        }
    }

    fn note(&mut self, target: u32, member: Option<u32>, offset: usize) {
        let last = self.notes.len() as u32 + 1;
        let previous = std::mem::replace(&mut self.entry(target).notes, last);
        self.notes.push(Note { offset: offset as u32, target, member, previous });
    }
}

/// Whether an instruction can stand between `OpFunction` and `OpFunctionEnd` and is read there.
#[inline]
pub(super) fn belongs_in_function(row: &Instruction) -> bool {
    match row.opcode {
        opcode::Constant | opcode::ConstantCompositeReplicateEXT | opcode::GraphConstantARM => false,
        opcode::Label | opcode::Phi | opcode::FunctionParameter | opcode::ExtInstWithForwardRefsKHR => true,
        _ => row.place == Place::Function,
    }
}

/// By opcode, which word of an instruction is its result id, or 0, if in a function that is all there is to note.
fn id_places() -> [Option<u8>; 512] {
    std::array::from_fn(|number| {
        let row = Set::Core.instruction(number as u32)?;
        (belongs_in_function(row) && row.opcode != opcode::ExtInst).then_some(match row.result {
            ResultKind::Nothing => 0,
            ResultKind::Untyped => 1,
            ResultKind::Typed => 2,
        })
    })
}

impl Index {
    /// A shortcut that notes a run of well-formed instructions which only define ids, and returns the offset after it.
    /// This pass runs on one thread, so its speed matters: the loop has no branch that depends on the opcode.
    fn skim(&mut self, words: &[u32], mut offset: usize, places: &[Option<u8>; 512]) -> usize {
        while let Some(&first) = words.get(offset)
            && let Some(&Some(place)) = places.get(first as usize & 0xffff)
            && let Some(inst) = words.get(offset..offset + (first >> 16) as usize)
            && let Some(&word) = inst.get(usize::from(place))
        {
            // An instruction without a result leaves 0 in the entry of %0, which nothing defines.
            let mask = u32::from(place != 0).wrapping_neg();
            match self.dense.get_mut((word & mask) as usize) {
                Some(entry) if (entry.offset == 0) & (word != 0) => entry.offset = offset as u32 & mask,
                _ => break,
            }
            offset += inst.len();
        }
        offset
    }

    /// Checks the framing of every instruction. `at` is kept at the current instruction, so that the caller knows where a fault is.
    pub(super) fn new(words: &[u32], bound: u32, may_skim: bool, at: &mut usize) -> Result<Self, Fault> {
        let mut index = Self { dense: vec![IdEntry::default(); words.len().min(bound as usize)], ..Self::default() };
        let mut other_sets = FxHashSet::default();
        let (mut function, mut line): (Option<Declaration>, _) = (None, 0);
        let (mut offset, places) = (HEADER_WORDS, id_places());
        while offset < words.len() {
            *at = offset;
            let inst = Inst::at(words, offset)?;
            let (id, mut operands) = (inst.id, inst.operands);
            if inst.row.result != ResultKind::Nothing {
                if id == 0 || id >= bound {
                    return Err(format!("the id %{id} is not between 0 and the module's bound of {bound}"));
                }
                if let earlier @ 1.. = std::mem::replace(&mut index.entry(id).offset, offset as u32) {
                    return Err(format!("%{id} is already defined at word {earlier}"));
                }
            }
            match inst.row.opcode {
                opcode::Name | opcode::Decorate | opcode::DecorateId | opcode::DecorateString => {
                    index.note(operands.word()?, None, offset);
                }
                opcode::MemberName
                | opcode::MemberDecorate
                | opcode::MemberDecorateIdEXT
                | opcode::MemberDecorateString => index.note(operands.word()?, Some(operands.word()?), offset),
                opcode::GroupDecorate | opcode::GroupMemberDecorate => {
                    operands.word()?;
                    while !operands.is_empty() {
                        let target = operands.word()?;
                        let has_member = inst.row.opcode == opcode::GroupMemberDecorate;
                        index.note(target, if has_member { Some(operands.word()?) } else { None }, offset);
                    }
                }
                opcode::Line if function.is_none() => line = offset as u32,
                opcode::NoLine if function.is_none() => line = 0,
                opcode::Line | opcode::NoLine | opcode::DecorationGroup => {}
                opcode::Function | opcode::GraphARM => {
                    let header = Declaration { offset: offset as u32, line: std::mem::take(&mut line), end: 0 };
                    if let Some(open) = function.replace(header) {
                        return Err(format!("the function at word {} has no end", open.offset));
                    }
                    index.add_global(id);
                }
                opcode::FunctionEnd | opcode::GraphEndARM => {
                    let header = function.take().ok_or("no function has begun")?;
                    index.functions.push(Declaration { end: offset as u32, ..header });
                }
                opcode::ExtInstImport => {
                    index.add_global(id);
                    if !matches!(Set::named(&operands.string()?), Some(Set::Glsl | Set::OpenCl)) {
                        other_sets.insert(id);
                    }
                }
                opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR if function.is_some() => {
                    if other_sets.contains(&operands.word()?) {
                        operands.word()?;
                        index.used_by_extended.extend(operands.rest());
                    }
                }
                _ if function.is_some() && belongs_in_function(inst.row) => {}
                number => {
                    index.add_global(id);
                    index.declarations.push(Declaration { offset: offset as u32, line, end: 0 });
                    if number == opcode::GraphEntryPointARM {
                        index.graph_entry_points.insert(operands.word()?);
                    }
                }
            }
            offset = if function.is_some() && may_skim { index.skim(words, inst.end, &places) } else { inst.end };
        }
        if let Some(open) = function {
            *at = open.offset as usize;
            return Err("the binary ends inside this function".into());
        }
        Ok(index)
    }
}
