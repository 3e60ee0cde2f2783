//! The instructions of a block. All but branches, calls and extended instructions follow the grammar.

use smallvec::SmallVec;
use spirula::{Attr, NewOp, Type, Value};

use super::Reader;
use super::annotations::Entries;
use super::function::Function;
use super::globals::Meaning;
use crate::binary::{self, Fault, Inst, Item, Words};
use crate::grammar::{Count, EnumKind, Instruction, Operand, OperandKind, Place, ResultKind, opcode};
use crate::{LoopControl, MemoryAccess, SelectionControl, attrs, constant, declare, keys, ops, types};

/// The parts of the op that is being read.
#[derive(Default)]
struct Parts {
    operands: SmallVec<[Value; 6]>,
    /// The operands that attributes and masks add after the instruction's own.
    added: SmallVec<[Value; 2]>,
    entries: Entries,
}

impl Reader<'_> {
    pub(super) fn instruction(&mut self, f: &mut Function, inst: Inst) -> Result<(), Fault> {
        let (cx, mut words, mut row) = (self.cx, inst.operands, inst.row);
        let mut parts = Parts::default();
        let mut new = NewOp::new(row.kind);
        let ty = if row.result == ResultKind::Typed { self.ty(inst.ty)? } else { Type::NONE };
        let mut has_result = ty != Type::NONE;
        match row.opcode {
            opcode::Branch => new = self.edge(f, new, words.word()?)?,
            opcode::BranchConditional => {
                parts.operands.push(self.value(f, words.word()?)?);
                new = self.edge(f, new, words.word()?)?;
                new = self.edge(f, new, words.word()?)?;
                if !words.is_empty() {
                    self.set(&mut parts.entries, "branch_weights", attrs::words(cx, words.rest()));
                }
            }
            opcode::Switch => new = self.switch(f, new, &mut words, &mut parts)?,
            opcode::SelectionMerge => {
                new = new.edge(self.block(f, words.word()?)?, &[]);
                self.set(&mut parts.entries, "selection_control", SelectionControl(words.word()?).attr(cx));
            }
            opcode::LoopMerge => {
                new = new.edge(self.block(f, words.word()?)?, &[]).edge(self.block(f, words.word()?)?, &[]);
                self.set(&mut parts.entries, "loop_control", LoopControl(words.word()?).attr(cx));
                if !words.is_empty() {
                    self.set(&mut parts.entries, "loop_parameters", attrs::words(cx, words.rest()));
                }
            }
            opcode::FunctionCall => {
                let callee = self.symbol(words.word()?)?;
                self.set(&mut parts.entries, keys::CALLEE, callee);
                self.operands(f, &binary::ANY_IDS, &mut words, &mut parts)?;
            }
            opcode::SizeOf
                if let &[id] = words.0
                    && !self.is_local(f, id)
                    && !self.is_value(id)? =>
            {
                let undefined = NewOp::new(ops::UNDEF).result(self.ty(words.word()?)?);
                let undefined = self.append(f, undefined)?;
                parts.operands.push(f.body.result(undefined, 0));
                self.set(&mut parts.entries, keys::OF_TYPE, Attr::UNIT);
            }
            opcode::GenericCastToPtrExplicit => {
                parts.operands.push(self.value(f, words.word()?)?);
                if types::storage_class(cx, ty).map(|class| class.0) != Some(words.word()?) {
                    return Err("its storage class is not that of its type".into());
                }
            }
            opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR => {
                match self.extended(f, inst, &mut words, &mut parts)? {
                    Some(known) => (row, new) = (known, NewOp::new(known.kind)),
                    None => {
                        new = NewOp::new(ops::EXT_INST);
                        has_result |= self.index.used_by_extended.contains(&inst.id);
                    }
                }
            }
            _ => self.operands(f, row.operands, &mut words, &mut parts)?,
        }
        words.finish()?;

        if inst.id != 0 {
            self.annotate(inst.id, &mut parts.entries, |key| declare::has_attribute(row, key))?;
        }
        if let Some(line) = f.line {
            self.set(&mut parts.entries, keys::LINE, line);
        }
        if declare::is_terminator(row.kind) && f.block_names.iter().any(Option::is_some) {
            let names: Vec<Attr> = f.block_names.iter().map(|name| name.unwrap_or(Attr::UNIT)).collect();
            self.set(&mut parts.entries, keys::BLOCK_NAMES, cx.array_attr(&names));
        }
        if !parts.entries.is_empty() {
            new = new.attrs(cx.dict_attr(parts.entries));
        }
        new = new.operands(&parts.operands).operands(&parts.added);
        let op = self.append(f, if has_result { new.result(ty) } else { new })?;
        if has_result {
            self.define(f, inst.id, f.body.result(op, 0));
        }
        Ok(())
    }

    fn switch(&mut self, f: &mut Function, new: NewOp, words: &mut Words, parts: &mut Parts) -> Result<NewOp, Fault> {
        let selector = self.value(f, words.word()?)?;
        let ty = f.body.ty(selector);
        parts.operands.push(selector);
        let mut new = self.edge(f, new, words.word()?)?;
        let mut literals = Vec::new();
        while !words.is_empty() {
            literals.push(self.number(ty, words)?);
            new = self.edge(f, new, words.word()?)?;
        }
        if !literals.is_empty() {
            let vector = self.cx.vector_type(&[literals.len() as i64], ty);
            self.set(&mut parts.entries, "literals", constant::composite(self.cx, vector, &literals));
        }
        Ok(new)
    }

    /// Reads an extended instruction, and returns its row if it has an op of its own.
    fn extended(
        &mut self,
        f: &mut Function,
        inst: Inst,
        words: &mut Words,
        parts: &mut Parts,
    ) -> Result<Option<&'static Instruction>, Fault> {
        let ((name, set), number) = (self.import(words.word()?)?, words.word()?);
        if let Some(row) = set.and_then(|set| set.instruction(number)).filter(|row| row.place == Place::Function) {
            return self.operands(f, row.operands, words, parts).map(|()| Some(row));
        }
        let only_describes = set.is_some() || binary::is_non_semantic(self.cx.str(name));
        let mut arguments = SmallVec::<[Attr; 8]>::new();
        words.operands(binary::extended_operands(self.cx.str(name), number), &mut |item| {
            arguments.push(match item {
                Item::Id(id) if self.is_local(f, id) || !only_describes && self.is_value(id)? => {
                    parts.operands.push(self.value(f, id)?);
                    Attr::UNIT
                }
                other => self.argument(other)?,
            });
            Ok(())
        })?;
        self.name_extended(inst, name, number, &mut parts.entries);
        self.set(&mut parts.entries, keys::ARGUMENTS, self.cx.array_attr(&arguments));
        Ok(None)
    }

    fn is_value(&mut self, id: u32) -> Result<bool, Fault> {
        Ok(!matches!(self.meaning(id)?, Meaning::Type(_) | Meaning::String(_)))
    }

    #[inline]
    fn operands(
        &mut self,
        f: &mut Function,
        grammar: &[Operand],
        words: &mut Words,
        parts: &mut Parts,
    ) -> Result<(), Fault> {
        for operand in grammar {
            match (operand.kind, operand.count) {
                (_, Count::Optional) if words.is_empty() => break,
                (OperandKind::Id, Count::Many) => {
                    for &id in words.rest() {
                        parts.operands.push(self.value(f, id)?);
                    }
                }
                (OperandKind::Id, _) => parts.operands.push(self.value(f, words.word()?)?),
                _ => {
                    let value = self.attribute(f, operand, words, parts)?;
                    self.set(&mut parts.entries, operand.name, value);
                }
            }
        }
        Ok(())
    }

    fn attribute(
        &mut self,
        f: &mut Function,
        operand: &Operand,
        words: &mut Words,
        parts: &mut Parts,
    ) -> Result<Attr, Fault> {
        let cx = self.cx;
        if operand.count == Count::Many {
            return Ok(attrs::words(cx, words.rest()));
        }
        let word = words.word()?;
        Ok(match operand.kind {
            OperandKind::Type => cx.type_attr(self.ty(word)?),
            OperandKind::Id => self.id_attribute(f, word, parts)?,
            OperandKind::EnumId(kind) => {
                let reference = self.id_attribute(f, word, parts)?;
                let number = attrs::as_word(cx, reference).filter(|_| reference.ty(cx) == Some(Type::I32));
                number.map_or(reference, |number| kind.attr(cx, number))
            }
            OperandKind::Enum(EnumKind::MemoryAccess) => {
                for (bit, key) in keys::memory_parameters(operand.name) {
                    for parameter in binary::parameters(EnumKind::MemoryAccess, word & bit.0) {
                        let value = self.attribute(f, parameter, words, parts)?;
                        self.set(&mut parts.entries, key, value);
                    }
                }
                MemoryAccess(word).attr(cx)
            }
            OperandKind::Enum(kind) => {
                for _ in binary::parameters(kind, word) {
                    parts.added.push(self.value(f, words.word()?)?);
                }
                kind.attr(cx, word)
            }
            _ => attrs::word(cx, word),
        })
    }

    /// The reference to an id that an attribute holds.
    fn id_attribute(&mut self, f: &mut Function, id: u32, parts: &mut Parts) -> Result<Attr, Fault> {
        if !self.is_local(f, id) {
            return self.reference(id);
        }
        parts.added.push(self.value(f, id)?);
        Ok(Attr::UNIT)
    }
}
