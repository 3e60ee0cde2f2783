//! The instructions of a block. All but branches, calls and extended instructions follow the grammar.

use smallvec::SmallVec;
use spirula::{Attr, Context, Name, NewOp, OpKind, Point, Type, Value};

use super::function::Function;
use super::meaning::Meaning;
use super::reader::{Entries, Reader};
use crate::binary::{self, Fault, Inst, Item, Words};
use crate::grammar::{self, Count, EnumKind, Instruction, Operand, OperandKind, Place, ResultKind, Set, opcode};
use crate::ops::declare;
use crate::{LoopControl, MemoryAccess, SelectionControl, attrs, cfg, constant, keys, ops, types};

/// The parts of the op that is being read.
#[derive(Default)]
struct Parts {
    operands: SmallVec<[Value; 6]>,
    /// The operands that attributes and masks add after the instruction's own.
    added: SmallVec<[Value; 2]>,
    entries: Entries,
}

impl Parts {
    /// Completes the operands, and gives the attributes.
    fn finish(&mut self, cx: &Context) -> Attr {
        self.operands.append(&mut self.added);
        cx.dict_attr(self.entries.drain(..))
    }
}

impl<'a> Reader<'a> {
    #[inline(never)]
    pub(super) fn instruction(&mut self, f: &mut Function, inst: Inst<'a>) -> Result<(), Fault> {
        let (mut words, mut row) = (inst.operands, inst.row);
        let (mut parts, mut targets) = (Parts::default(), SmallVec::<[u32; 4]>::new());
        let ty = if row.result == ResultKind::Typed { self.ty(inst.ty)? } else { Type::NONE };
        let mut has_result = ty != Type::NONE;
        let attrs = match row.opcode {
            opcode::Branch
            | opcode::BranchConditional
            | opcode::Switch
            | opcode::SelectionMerge
            | opcode::LoopMerge => self.branch(f, row, words, &mut parts, &mut targets)?,
            opcode::FunctionCall | opcode::GenericCastToPtrExplicit | opcode::SizeOf => {
                self.irregular(f, row, ty, words, &mut parts)?
            }
            opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR => {
                let ((name, set), number) = (self.import(words.word()?)?, words.word()?);
                if let Some(known) =
                    set.and_then(|set| set.instruction(number)).filter(|row| row.place == Place::Function)
                {
                    row = known;
                    self.regular(f, row, words, &mut parts)?
                } else if f.block.is_none() && self.only_describes(name) {
                    let attrs = self.extended(f, inst, (name, number), words, &mut parts)?;
                    if parts.operands.is_empty() {
                        self.between_blocks(f, attrs);
                    }
                    return Ok(());
                } else {
                    row = Set::Core.instruction(opcode::ExtInst.into()).unwrap_or(row);
                    has_result |= self.index.used_by_extended.contains(&inst.id);
                    self.extended(f, inst, (name, number), words, &mut parts)?
                }
            }
            _ => self.regular(f, row, words, &mut parts)?,
        };
        let is_annotated = !f.lines.is_empty() || self.index.get(inst.id).notes != 0 || f.has_block_names;
        let attrs = if is_annotated { self.annotated(f, inst.id, row, attrs)? } else { attrs };
        let from = f.block.map_or(0, |block| block.1);
        let op = self.append(f, row.kind, &parts.operands, has_result.then_some(ty), attrs)?;
        if has_result {
            f.define(self.at, f.body.result(op, 0));
        }
        targets.iter().try_for_each(|&target| self.edge(f, op, from, target))
    }

    /// Keeps a debug instruction that is in no block, such as the `DebugNoScope` that spirv-opt puts after a terminator.
    /// It becomes the last op of the block before it, or else the first of the function.
    fn between_blocks(&self, f: &mut Function, attrs: Attr) {
        let new = NewOp::new(ops::EXT_INST).attrs(attrs).loc(self.loc());
        if let Some(block) = f.last_block {
            let end = cfg::end_of(&f.body, block);
            f.body.create(end, new.attr(keys::AFTER_BLOCK, Attr::UNIT));
        } else if let Some(entry) = f.body.entry(f.body.root()) {
            f.body.create(Point::End(entry), new);
        }
    }

    /// Adds the names, decorations and line of an instruction to its attributes.
    fn annotated(&mut self, f: &mut Function, id: u32, row: &Instruction, attrs: Attr) -> Result<Attr, Fault> {
        let (cx, mut entries) = (self.cx, Entries::new());
        if id != 0 {
            self.annotate(id, &mut entries, |key| declare::has_attribute(row, key))?;
        }
        if let Some(line) = f.lines.current {
            self.set(&mut entries, keys::LINE, line);
        }
        if let Some(repeated) = f.lines.take_repeated(cx) {
            self.set(&mut entries, keys::REPEATED_LINES, repeated);
        }
        if f.has_block_names && declare::is_terminator(row.kind) {
            self.set(&mut entries, keys::BLOCK_NAMES, cx.array_attr(&f.block_names));
        }
        Ok(if entries.is_empty() { attrs } else { cx.dict_attr(attrs.entries(cx).iter().copied().chain(entries)) })
    }

    /// The attributes that `read` makes of the last words of an instruction, which few differ in.
    #[inline]
    fn remembering(
        &mut self,
        key: (OpKind, &'a [u32]),
        parts: &mut Parts,
        read: impl FnOnce(&mut Self, Words, &mut Parts) -> Result<(), Fault>,
    ) -> Result<Attr, Fault> {
        if let Some(&attrs) = self.tails.get(&key) {
            return Ok(attrs);
        }
        let before = parts.operands.len();
        read(self, Words(key.1), parts)?;
        let attrs = parts.finish(self.cx);
        if parts.operands.len() == before {
            self.tails.insert(key, attrs);
        }
        Ok(attrs)
    }

    /// Reads an instruction that follows the grammar.
    #[inline(always)]
    fn regular(
        &mut self,
        f: &mut Function,
        row: &Instruction,
        words: Words<'a>,
        parts: &mut Parts,
    ) -> Result<Attr, Fault> {
        let (least, most) = row.leading_ids;
        let (ids, tail) = words.0.split_at(words.0.len().min(most.into()));
        if ids.len() < least.into() {
            return Err("an operand is missing".into());
        }
        for &id in ids {
            parts.operands.push(self.value(f, id)?);
        }
        if tail.is_empty() && row.needs_only_ids {
            return Ok(Attr::EMPTY_DICT);
        }
        self.remembering((row.kind, tail), parts, |reader, mut words, parts| {
            let first = row.operands.iter().take_while(|operand| operand.kind == OperandKind::Id).count();
            reader.operands(f, &row.operands[first..], &mut words, parts)?;
            words.finish()
        })
    }

    /// Reads a branch or a merge instruction. The ids of the blocks that it names are added to `targets`.
    fn branch(
        &mut self,
        f: &mut Function,
        row: &Instruction,
        mut words: Words<'a>,
        parts: &mut Parts,
        targets: &mut SmallVec<[u32; 4]>,
    ) -> Result<Attr, Fault> {
        let cx = self.cx;
        if matches!(row.opcode, opcode::BranchConditional | opcode::Switch) {
            parts.operands.push(self.value(f, words.word()?)?);
        }
        targets.push(words.word()?);
        if matches!(row.opcode, opcode::BranchConditional | opcode::LoopMerge) {
            targets.push(words.word()?);
        }
        match row.opcode {
            opcode::SelectionMerge | opcode::LoopMerge => {
                return self.remembering((row.kind, words.0), parts, |reader, mut words, parts| {
                    if row.opcode == opcode::SelectionMerge {
                        reader.set(&mut parts.entries, "selection_control", SelectionControl(words.word()?).attr(cx));
                        return words.finish();
                    }
                    reader.set(&mut parts.entries, "loop_control", LoopControl(words.word()?).attr(cx));
                    if !words.is_empty() {
                        reader.set(&mut parts.entries, "loop_parameters", attrs::words(cx, words.rest()));
                    }
                    Ok(())
                });
            }
            _ if words.is_empty() => return Ok(Attr::EMPTY_DICT),
            opcode::BranchConditional => self.set(&mut parts.entries, "branch_weights", attrs::words(cx, words.rest())),
            opcode::Switch => {
                let (ty, mut literals) = (f.body.ty(parts.operands[0]), Vec::new());
                while !words.is_empty() {
                    literals.push(self.number(ty, &mut words)?);
                    targets.push(words.word()?);
                }
                let vector = cx.vector_type(&[literals.len() as i64], ty);
                self.set(&mut parts.entries, "literals", constant::composite(cx, vector, &literals));
            }
            _ => {}
        }
        words.finish().map(|()| parts.finish(cx))
    }

    /// Reads a call, or an instruction with an operand that its op does not hold as the grammar has it.
    fn irregular(
        &mut self,
        f: &mut Function,
        row: &Instruction,
        ty: Type,
        mut words: Words<'a>,
        parts: &mut Parts,
    ) -> Result<Attr, Fault> {
        let first = words.word()?;
        match row.opcode {
            opcode::FunctionCall => {
                let callee = self.symbol(first)?;
                self.set(&mut parts.entries, keys::CALLEE, callee);
                self.operands(f, &binary::ANY_IDS, &mut words, parts)?;
            }
            opcode::SizeOf if !self.is_local(f, first) && !self.is_value(first)? => {
                let named = Some(self.ty(first)?);
                let undefined = self.append(f, ops::UNDEF, &[], named, Attr::EMPTY_DICT)?;
                parts.operands.push(f.body.result(undefined, 0));
                self.set(&mut parts.entries, keys::OF_TYPE, Attr::UNIT);
            }
            _ => parts.operands.push(self.value(f, first)?),
        }
        let class = || types::storage_class(self.cx, ty).map(|class| class.0);
        if row.opcode == opcode::GenericCastToPtrExplicit && class() != Some(words.word()?) {
            return Err("its storage class is not that of its type".into());
        }
        words.finish().map(|()| parts.finish(self.cx))
    }

    /// Reads an extended instruction that has no op of its own.
    fn extended(
        &mut self,
        f: &mut Function,
        inst: Inst,
        (name, number): (Name, u32),
        mut words: Words,
        parts: &mut Parts,
    ) -> Result<Attr, Fault> {
        let only_describes = self.only_describes(name);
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
        words.finish().map(|()| parts.finish(self.cx))
    }

    /// Whether the instructions of this set that have no op of their own compute nothing.
    fn only_describes(&self, set: Name) -> bool {
        Set::named(self.cx.str(set)).is_some() || grammar::is_non_semantic(self.cx.str(set))
    }

    fn is_value(&mut self, id: u32) -> Result<bool, Fault> {
        Ok(!matches!(self.meaning(id)?, Meaning::Type(_) | Meaning::String(_)))
    }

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
                    for parameter in grammar::parameters(EnumKind::MemoryAccess, word & bit.0) {
                        let value = self.attribute(f, parameter, words, parts)?;
                        self.set(&mut parts.entries, key, value);
                    }
                }
                MemoryAccess(word).attr(cx)
            }
            OperandKind::Enum(kind) => {
                for _ in grammar::parameters(kind, word) {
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
