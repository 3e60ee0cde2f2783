//! The ops of the module other than functions. They keep their order, except that each follows those that it needs.

use spirula::{Attr, OpId, Type};

use super::constants::{Encoded, specialize};
use super::sections::Section;
use super::writer::Writer;
use crate::binary::{self, Fault};
use crate::grammar::{self, EnumKind, Instruction, Place, ResultKind, Set, opcode, takes_ids};
use crate::{ExecutionMode, attrs, constant, keys, ops, types};

#[cold]
pub(super) fn not_spirv() -> Fault {
    "is no instruction of SPIR-V; convert it first, with its dialect's `--convert-*-to-spirv`".into()
}

impl Writer<'_> {
    /// The id of an op of the module, which may be yet to be declared.
    pub(super) fn id_of(&mut self, op: OpId) -> u32 {
        if self.symbols[op.index()].id == 0 {
            self.symbols[op.index()].id = self.fresh_id();
        }
        self.symbols[op.index()].id
    }

    /// The id of an op of the module, which is declared now if it must precede its uses.
    pub(super) fn symbol(&mut self, op: OpId) -> Result<u32, Fault> {
        if self.is_due(op) {
            self.nested(|writer| writer.declare(op))?;
        }
        Ok(self.id_of(op))
    }

    fn is_function(&self, op: OpId) -> bool {
        matches!(self.module.kind(op), ops::FUNC | ops::ARM_GRAPH)
    }

    fn is_due(&self, op: OpId) -> bool {
        !self.symbols[op.index()].is_begun && !self.is_function(op)
    }

    /// The ops that the operands of `op` name directly.
    fn named_by(&self, op: OpId) -> impl Iterator<Item = OpId> {
        let values = self.module.attrs(op).entries(self.cx).iter();
        let items = values.flat_map(|(_, value)| value.as_array(self.cx).unwrap_or(std::slice::from_ref(value)));
        items.filter_map(|item| self.module.symbol(item.as_symbol(self.cx)?))
    }

    /// Debug information has cycles, and only the order that it came in is known to be valid.
    fn may_precede(&self, op: OpId, named: OpId) -> bool {
        let is_extended = |op| self.module.kind(op) == ops::GLOBAL_EXT_INST;
        is_extended(op) && is_extended(named) && self.allows_forward_references(self.module.attrs(op))
    }

    fn allows_forward_references(&self, attrs: Attr) -> bool {
        let set = attrs.get(self.cx, "set").and_then(|set| set.as_str(self.cx));
        attrs.get(self.cx, "forward_refs").is_some() || !set.is_some_and(grammar::is_non_semantic)
    }

    /// Writes an op of the module after those that it names, unless it is written already.
    pub(super) fn declare(&mut self, op: OpId) -> Result<(), Fault> {
        let mut pending = vec![(op, false)];
        while let Some((op, is_ready)) = pending.pop() {
            if is_ready {
                self.global(op)?;
            } else if self.is_due(op) {
                self.symbols[op.index()].is_begun = true;
                pending.push((op, true));
                let first = pending.len();
                pending.extend(self.named_by(op).filter(|&to| !self.may_precede(op, to)).map(|to| (to, false)));
                pending[first..].reverse();
            }
        }
        Ok(())
    }

    fn global(&mut self, op: OpId) -> Result<(), Fault> {
        let (cx, attrs) = (self.cx, self.module.attrs(op));
        let row = grammar::instruction(self.module.kind(op)).ok_or_else(not_spirv)?;
        if row.place != Place::Module || row.kind == ops::MODULE {
            return Err("cannot be written outside a function".into());
        }
        let Some(name) = self.module.symbol_name(op) else { return self.statement(row, attrs) };
        let ty = match attrs.get(cx, "default_value") {
            Some(value) => value.ty(cx),
            None => attrs.get(cx, keys::TYPE).and_then(|ty| ty.as_type(cx)),
        };
        let mut words: Vec<u32> = ty.map(|ty| self.ty(ty)).into_iter().collect::<Result<_, _>>()?;
        let (number, operands) = self.encode_symbol(op, row, ty.unwrap_or(Type::NONE))?;
        let id = self.id_of(op);
        words.push(id);
        words.extend(operands);
        self.note_specialization(number, id);
        self.annotate_symbol(id, cx.str(name), attrs)?;

        let is_late = |named: OpId| self.is_function(named) || self.symbols[named.index()].is_late;
        if row.kind == ops::GLOBAL_EXT_INST && !self.allows_forward_references(attrs) && self.named_by(op).any(is_late)
        {
            self.symbols[op.index()].is_late = true;
            return self.push(Section::AfterFunctions, number, &words);
        }
        let line = attrs.get(cx, keys::LINE);
        if std::mem::replace(&mut self.global_line, line) != line {
            self.line(line)?;
        }
        self.push_continued(number, &words)
    }

    fn encode_symbol(&mut self, op: OpId, row: &Instruction, ty: Type) -> Result<Encoded, Fault> {
        let (cx, attrs) = (self.cx, self.module.attrs(op));
        let specialized = |(number, operands)| (specialize(number), operands);
        let mut operands = Vec::new();
        let grammar = match row.kind {
            ops::GLOBAL_CONSTANT => return self.encode_constant(self.required(attrs, keys::VALUE)?, ty),
            ops::SPEC_CONSTANT => {
                return self.encode_constant(self.required(attrs, "default_value")?, ty).map(specialized);
            }
            ops::SPEC_CONSTANT_COMPOSITE => {
                return self.encode_constant(self.required(attrs, "constituents")?, ty).map(specialized);
            }
            ops::EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE => {
                let value = constant::replicate(cx, self.required(attrs, "constituent")?);
                return self.encode_constant(value, ty).map(specialized);
            }
            ops::GLOBAL_VARIABLE => return self.variable(op, ty),
            ops::GLOBAL_EXT_INST => {
                let mut id_of = |writer: &mut Self, reference: Attr| match writer.resolve_if_symbol(reference)? {
                    Some(named) if writer.may_precede(op, named) => Ok(writer.id_of(named)),
                    _ => writer.reference(reference),
                };
                let extended = self.extended(attrs)?;
                operands.extend([self.import(extended.set)?, extended.number]);
                self.arguments_with(extended.grammar, extended.arguments, &mut operands, &mut id_of)?;
                return Ok((extended.opcode, operands));
            }
            ops::SPEC_CONSTANT_OP => {
                let named = self.required(attrs, "opcode")?;
                let number = named.params(cx, attrs::OPCODE).and_then(|params| params.first()?.as_int());
                let inner = number.and_then(|number| Set::Core.instruction(number.try_into().ok()?));
                let inner = inner.ok_or_else(|| self.mismatch(named, "an opcode"))?;
                operands.push(inner.opcode.into());
                inner.operands
            }
            _ => Set::Core.instruction(row.opcode.into()).map_or(row.operands, |core| core.operands),
        };
        self.arguments(grammar, self.items(attrs, keys::ARGUMENTS), &mut operands)?;
        Ok((row.opcode, operands))
    }

    fn resolve_if_symbol(&self, reference: Attr) -> Result<Option<OpId>, Fault> {
        reference.as_symbol(self.cx).map(|_| self.resolve(reference)).transpose()
    }

    fn variable(&mut self, op: OpId, ty: Type) -> Result<Encoded, Fault> {
        let pointer = types::PointerType::of(self.cx, ty).ok_or("must have a pointer type")?;
        self.check_buffer(op, ty)?;
        let mut operands = vec![pointer.storage_class().0];
        if let Some(initializer) = self.module.attr(op, "initializer") {
            operands.push(self.constant(initializer, pointer.pointee())?);
        }
        Ok((opcode::Variable, operands))
    }

    /// Writes an op of the module that defines no symbol.
    fn statement(&mut self, row: &Instruction, attrs: Attr) -> Result<(), Fault> {
        let (arguments, mut operands) = (self.items(attrs, keys::ARGUMENTS), Vec::new());
        let section = match row.kind {
            ops::STRING => return arguments.iter().try_for_each(|&text| self.string(text).map(drop)),
            _ if row.result != ResultKind::Nothing && row.kind != ops::ARM_GRAPH_ENTRY_POINT => {
                return Err("lacks the attribute 'sym_name'".into());
            }
            ops::EXECUTION_MODE => {
                let mode = ExecutionMode(self.enumerant(EnumKind::ExecutionMode, attrs, "execution_mode")?);
                operands.extend([self.reference(self.required(attrs, keys::FN)?)?, mode.0]);
                self.arguments(mode.parameters(), self.items(attrs, "values"), &mut operands)?;
                let number = if takes_ids(mode.parameters()) { opcode::ExecutionModeId } else { row.opcode };
                return self.push(Section::ExecutionModes, number, &operands);
            }
            ops::ARM_GRAPH_ENTRY_POINT => {
                self.name_entry_point(attrs, &mut operands)?;
                self.arguments(&binary::ANY_IDS, self.items(attrs, "interface"), &mut operands)?;
                return self.push(Section::GraphEntryPoints, row.opcode, &operands);
            }
            ops::CONDITIONAL_CAPABILITY_INTEL => Section::Capabilities,
            ops::CONDITIONAL_EXTENSION_INTEL => Section::Extensions,
            ops::SAMPLER_IMAGE_ADDRESSING_MODE_NV => Section::MemoryModel,
            ops::CONDITIONAL_ENTRY_POINT_INTEL => Section::EntryPoints,
            ops::MODULE_PROCESSED => Section::Processes,
            _ => Section::Sources,
        };
        self.arguments(row.operands, arguments, &mut operands)?;
        self.push(section, row.opcode, &operands)
    }

    /// Appends an entry point's function and name, and returns that function.
    pub(super) fn name_entry_point(&mut self, attrs: Attr, out: &mut Vec<u32>) -> Result<OpId, Fault> {
        let function = self.resolve(self.required(attrs, keys::FN)?)?;
        let name = attrs
            .get(self.cx, "name")
            .map_or_else(|| self.required(self.module.attrs(function), keys::SYM_NAME), Ok)?;
        out.push(self.id_of(function));
        binary::push_string(out, self.text(name)?).map(|()| function)
    }
}
