//! The first pass over a binary: where each id is defined and annotated, and which instructions belong to the module.
//! Invariant: memory is in proportion to the number of words, whatever the id bound says.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{BlockId, Value};

use super::Reader;
use crate::binary::{Fault, HEADER_WORDS, Inst};
use crate::grammar::{Place, ResultKind, Set, opcode};

/// What an id has become.
#[derive(Clone, Copy, Default)]
pub(super) enum Binding {
    #[default]
    None,
    /// An index into [`Reader::globals`].
    Global(u32),
    Value(Value),
    /// A stand-in for a value that is used before its definition is read.
    Forward(Value),
    Block(BlockId),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    /// Where the id is defined; 0 if it is not.
    pub offset: u32,
    /// One more than the index of its last note; 0 if it has none.
    pub notes: u32,
    pub binding: Binding,
}

impl Slot {
    pub fn is_bound(self) -> bool {
        !matches!(self.binding, Binding::None)
    }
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
}

#[derive(Default)]
pub(super) struct Index {
    dense: Vec<Slot>,
    /// The ids that are too large for `dense`.
    sparse: FxHashMap<u32, Slot>,
    pub notes: Vec<Note>,
    pub declarations: Vec<Declaration>,
    /// The ids that instructions of sets other than GLSL.std.450 and OpenCL.std use in functions.
    pub used_by_extended: FxHashSet<u32>,
    pub graph_entry_points: FxHashSet<u32>,
}

impl Index {
    #[inline]
    pub fn get(&self, id: u32) -> Slot {
        self.dense.get(id as usize).or_else(|| self.sparse.get(&id)).copied().unwrap_or_default()
    }

    #[inline]
    pub fn slot(&mut self, id: u32) -> &mut Slot {
        match self.dense.get_mut(id as usize) {
            Some(slot) => slot,
            None => self.sparse.entry(id).or_default(),
        }
    }

    fn note(&mut self, target: u32, member: Option<u32>, offset: usize) {
        let last = self.notes.len() as u32 + 1;
        let previous = std::mem::replace(&mut self.slot(target).notes, last);
        self.notes.push(Note { offset: offset as u32, target, member, previous });
    }
}

/// Whether an instruction can stand between `OpFunction` and `OpFunctionEnd` and is read there.
pub(super) fn belongs_in_function(inst: &Inst) -> bool {
    match inst.row.opcode {
        opcode::Constant | opcode::ConstantCompositeReplicateEXT | opcode::GraphConstantARM => false,
        opcode::Label | opcode::Phi | opcode::FunctionParameter | opcode::ExtInstWithForwardRefsKHR => true,
        _ => inst.row.place == Place::Function,
    }
}

impl Reader<'_> {
    /// Checks the framing of every instruction, and fills the index.
    pub(super) fn scan(&mut self, bound: u32) -> Result<(), Fault> {
        let (words, index) = (self.words, &mut self.index);
        index.dense = vec![Slot::default(); words.len().min(bound as usize)];
        let mut other_sets = FxHashSet::default();
        let (mut function, mut line) = (None, 0);
        let mut offset = HEADER_WORDS;
        while offset < words.len() {
            self.at = offset;
            let inst = Inst::at(words, offset)?;
            let (id, mut operands) = (inst.id, inst.operands);
            if inst.row.result != ResultKind::Nothing {
                if id == 0 || id >= bound {
                    return Err(format!("the id %{id} is not between 0 and the module's bound of {bound}"));
                }
                if let earlier @ 1.. = std::mem::replace(&mut index.slot(id).offset, offset as u32) {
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
                    if let Some(start) = function.replace(offset) {
                        return Err(format!("the function at word {start} has no end"));
                    }
                    index.declarations.push(Declaration { offset: offset as u32, line: std::mem::take(&mut line) });
                }
                opcode::FunctionEnd | opcode::GraphEndARM => drop(function.take().ok_or("no function has begun")?),
                opcode::ExtInstImport => {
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
                _ if function.is_some() && belongs_in_function(&inst) => {}
                _ => index.declarations.push(Declaration { offset: offset as u32, line }),
            }
            if inst.row.opcode == opcode::GraphEntryPointARM {
                index.graph_entry_points.insert(operands.word()?);
            }
            offset = inst.end;
        }
        if let Some(start) = function {
            self.at = start;
            return Err("the binary ends inside this function".into());
        }
        Ok(())
    }
}
