//! A shortcut for most of a function: instructions of only ids, which become ops without attributes.
//! Invariant: it builds what [`Reader::instruction`] would, and leaves all else to that.

use spirula::{Attr, Point, Traits, Type};

use super::function::Function;
use super::reader::Reader;
use crate::binary::Fault;
use crate::grammar::{ResultKind, Set, opcode};

impl Reader<'_> {
    /// Reads the run of such instructions at `offset`, and returns the offset after it.
    pub(super) fn plain_instructions(&mut self, f: &mut Function, mut offset: usize) -> Result<usize, Fault> {
        // Lines and the names of blocks become attributes.
        let may_be_plain = f.lines.is_empty() && !f.has_block_names && self.cx.shortcuts();
        let Some((block, label)) = f.block.filter(|_| may_be_plain) else { return Ok(offset) };
        // The first pass has checked the framing, and the function's last instruction ends any run.
        while let Some(row) = Set::Core.instruction(self.words[offset] & 0xffff) {
            let words = &self.words[offset + 1..offset + (self.words[offset] >> 16) as usize];
            let (result, ids) = words.split_at(if row.result == ResultKind::Typed { 2 } else { 0 });
            let (ids, targets) = match (row.opcode, ids.len()) {
                (_, count) if row.is_plain(count) => (ids, &[][..]),
                (opcode::Branch, 1) => ids.split_at(0),
                (opcode::BranchConditional, 3) => ids.split_at(1),
                _ => break,
            };
            self.at = offset;
            let ty = match *result {
                [_, id] if self.index.get(id).notes != 0 => break,
                [ty, _] => self.ty(ty)?,
                _ => Type::NONE,
            };
            f.operands.clear();
            for &id in ids {
                let value = self.value(f, id)?;
                f.operands.push(value);
            }
            let results = &[ty][..usize::from(ty != Type::NONE)];
            let op = f.body.add(Point::End(block), row.kind, &f.operands, results, Attr::EMPTY_DICT, self.loc());
            if let Some(result) = f.body.results(op).next() {
                f.define(offset, result);
            }
            offset += 1 + words.len();
            if f.body.has(op, Traits::TERMINATOR) {
                f.block = None;
                targets.iter().try_for_each(|&target| self.edge(f, op, label, target))?;
                break;
            }
        }
        Ok(offset)
    }
}
