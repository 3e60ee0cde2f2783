//! Names, decorations and lines, as attributes; and symbols, which are named after what they stand for.

use smallvec::{SmallVec, smallvec};
use spirula::{Attr, Name, Param};

use super::reader::{Entries, Reader};
use crate::attrs::decoration::Arguments;
use crate::binary::{Fault, Inst, Words};
use crate::grammar::opcode;
use crate::{Decoration, attrs, keys};

/// Instructions that annotate an id, each with its offset and the member that it is about.
type Notes<'a> = SmallVec<[(Inst<'a>, usize, Option<u32>); 2]>;

/// One name or decoration of an id, or of a member of it.
#[derive(PartialEq)]
pub(super) struct Annotation {
    pub member: Option<u32>,
    /// `None` for a name.
    pub decoration: Option<Decoration>,
    pub arguments: Arguments,
}

impl<'a> Reader<'a> {
    /// The instructions that annotate `id`, in the binary's order, with groups flattened.
    fn notes(&self, id: u32) -> Result<Notes<'a>, Fault> {
        let chain = |id: u32| {
            let note = |number: u32| self.index.notes.get((number as usize).wrapping_sub(1));
            std::iter::successors(note(self.index.get(id).notes), move |last| note(last.previous))
        };
        let mut notes = SmallVec::new();
        for note in chain(id) {
            let mut inst = Inst::at(self.words, note.offset as usize)?;
            if !matches!(inst.row.opcode, opcode::GroupDecorate | opcode::GroupMemberDecorate) {
                notes.push((inst, note.offset as usize, note.member));
                continue;
            }
            for shared in chain(inst.operands.word()?) {
                let inst = Inst::at(self.words, shared.offset as usize)?;
                if matches!(inst.row.opcode, opcode::Decorate | opcode::DecorateId | opcode::DecorateString) {
                    notes.push((inst, shared.offset as usize, note.member));
                }
            }
        }
        notes.reverse();
        Ok(notes)
    }

    /// The first `OpName` of `id`.
    pub(super) fn name_of(&self, id: u32) -> Result<Option<String>, Fault> {
        let name = self.notes(id)?.into_iter().find(|note| note.0.row.opcode == opcode::Name);
        name.map(|(inst, ..)| Words(&inst.operands.0[1..]).string()).transpose()
    }

    pub(super) fn is_decorated(&self, id: u32) -> Result<bool, Fault> {
        Ok(self.notes(id)?.iter().any(|note| note.0.row.opcode != opcode::Name))
    }

    /// The names and decorations of `id`, sorted by member and then by decoration.
    pub(super) fn annotations(&mut self, id: u32) -> Result<SmallVec<[Annotation; 2]>, Fault> {
        let mut annotations = SmallVec::<[Annotation; 2]>::new();
        let outer = self.at;
        for (inst, offset, member) in self.notes(id)? {
            self.at = offset;
            // The last operand is the name or the decoration; each one before it is a word.
            let mut operands = inst.operands;
            operands.take(inst.row.operands.len() - 1)?;
            let (decoration, arguments) = if matches!(inst.row.opcode, opcode::Name | opcode::MemberName) {
                (None, smallvec![self.string_attr(operands.bytes()?)])
            } else {
                let decoration = Decoration(operands.word()?);
                (Some(decoration), self.arguments(decoration.parameters(), operands)?.into_iter().collect())
            };
            annotations.push(Annotation { member, decoration, arguments });
        }
        self.at = outer;
        annotations.sort_by_key(|annotation| (annotation.member, annotation.decoration));
        annotations.dedup();
        Ok(annotations)
    }

    /// Adds the annotations of one thing to `entries`. `prefixed` tells which keys need the dialect's prefix.
    pub(super) fn push_entries(
        &self,
        annotations: &[Annotation],
        entries: &mut Entries,
        prefixed: impl Fn(&str) -> bool,
    ) {
        let cx = self.cx;
        for uses in annotations.chunk_by(|a, b| a.decoration == b.decoration) {
            entries.push(match (uses[0].decoration, uses) {
                (None, [only]) => (self.name_key, only.arguments[0]),
                (None, _) => (self.name_key, cx.array_attr(&uses.iter().map(|a| a.arguments[0]).collect::<Vec<_>>())),
                (Some(decoration), _) => {
                    let key = decoration.full_key();
                    let key = if prefixed(&key) { cx.name(&format!("{}{key}", keys::PREFIX)) } else { cx.name(&key) };
                    let uses: SmallVec<[Arguments; 1]> = uses.iter().map(|one| one.arguments.clone()).collect();
                    (key, decoration.pack(cx, &uses))
                }
            });
        }
    }

    /// Adds the name and decorations of `id`, which is no struct, to `entries`.
    #[inline]
    pub(super) fn annotate(
        &mut self,
        id: u32,
        entries: &mut Entries,
        prefixed: impl Fn(&str) -> bool,
    ) -> Result<(), Fault> {
        if self.index.get(id).notes != 0 {
            let annotations = self.annotations(id)?;
            if annotations.last().is_some_and(|last| last.member.is_some()) {
                return Err(format!("%{id} is no struct, but a member of it is named or decorated"));
            }
            self.push_entries(&annotations, entries, prefixed);
        }
        Ok(())
    }

    /// Drops the name from `entries` if `identifier` says it already.
    pub(super) fn drop_implied_name(&self, identifier: Name, entries: &mut Entries) {
        let identifier = self.cx.str(identifier);
        if !keys::is_anonymous(identifier) {
            entries.retain(|entry| entry.0 != self.name_key || entry.1.as_str(self.cx) != Some(identifier));
        }
    }

    /// The attribute of an `OpLine`.
    pub(super) fn line(&mut self, mut operands: Words) -> Result<Attr, Fault> {
        let file = self.string(operands.word()?)?;
        let [line, column] = [operands.word()?, operands.word()?].map(|number| Param::Int(number.into()));
        Ok(self.cx.dialect_attr(attrs::LINE, &[file.into(), line, column]))
    }
}
