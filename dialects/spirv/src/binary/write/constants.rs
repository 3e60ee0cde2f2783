//! The registry of constants, and the ids that attributes stand for.

use spirula::{Attr, AttrKind, Name, Param, Type};

use super::module_info::Piece;
use super::sections::{MAX_OPERANDS, Section};
use super::writer::Writer;
use crate::binary::Fault;
use crate::grammar::{Operand, opcode};
use crate::{Capability, attrs, constant, types};

/// The most elements that a constant may have in a module whose instructions can be continued.
const MAX_LONG_COMPOSITE: usize = 1 << 24;

/// An instruction's opcode, and its operands after the result.
pub(super) type Encoded = (u16, Vec<u32>);

/// The opcode of the specialization constant that has the form of a constant.
pub(super) fn specialize(number: u16) -> u16 {
    match number {
        opcode::ConstantTrue => opcode::SpecConstantTrue,
        opcode::ConstantFalse => opcode::SpecConstantFalse,
        opcode::Constant => opcode::SpecConstant,
        opcode::ConstantComposite => opcode::SpecConstantComposite,
        opcode::ConstantCompositeReplicateEXT => opcode::SpecConstantCompositeReplicateEXT,
        _ => number,
    }
}

impl<'a> Writer<'a> {
    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Result<u32, Fault> {
        if let Some(&id) = self.constants.get(&(value, ty)) {
            return Ok(id);
        }
        if value.as_symbol(self.cx).is_some() || value.params(self.cx, constant::TYPED).is_some() {
            return self.nested(|writer| writer.reference(value));
        }
        let encoded = self.nested(|writer| writer.encode_constant(value, ty))?;
        let id = self.unique_constant(ty, encoded)?;
        self.constants.insert((value, ty), id);
        Ok(id)
    }

    pub(super) fn word_constant(&mut self, value: u32) -> Result<u32, Fault> {
        self.constant(attrs::word(self.cx, value), Type::I32)
    }

    /// Declares a constant, unless the same instruction has declared one already.
    pub(super) fn unique_constant(&mut self, ty: Type, (number, operands): Encoded) -> Result<u32, Fault> {
        let mut words = [&[self.ty(ty)?, number.into()], &operands[..]].concat();
        let key = (words.as_slice().into(), Attr::UNIT);
        if let Some(&id) = self.declared.get(&key) {
            return Ok(id);
        }
        words[1] = self.fresh_id();
        self.declared.insert(key, words[1]);
        self.note_specialization(number, words[1]);
        self.push_continued(number, &words).map(|()| words[1])
    }

    pub(super) fn note_specialization(&mut self, number: u16, id: u32) {
        let row = crate::grammar::Set::Core.instruction(number.into());
        if row.is_some_and(|row| row.khronos_name.starts_with("OpSpecConstant")) {
            self.specialized.insert(id);
        }
    }

    pub(super) fn encode_constant(&mut self, value: Attr, ty: Type) -> Result<Encoded, Fault> {
        let cx = self.cx;
        let (number, elements) = match value.kind(cx) {
            _ if value.params(cx, constant::NULL).is_some() => return Ok((opcode::ConstantNull, Vec::new())),
            _ if value.params(cx, constant::UNDEF).is_some() => return Ok((opcode::Undef, Vec::new())),
            AttrKind::Int(bit, _) if ty == Type::I1 => {
                return Ok((if bit.is_zero() { opcode::ConstantFalse } else { opcode::ConstantTrue }, Vec::new()));
            }
            _ if ty.bit_width(cx).is_some() => return Ok((opcode::Constant, self.number(value, ty)?.into_vec())),
            _ if let Some(&[Param::Attr(element)]) = value.params(cx, constant::REPLICATE) => {
                (opcode::ConstantCompositeReplicateEXT, vec![self.replicated(element, ty)?])
            }
            _ => (opcode::ConstantComposite, self.constituents(value, ty)?),
        };
        let is_specialized = elements.iter().any(|id| self.specialized.contains(id));
        Ok((if is_specialized { specialize(number) } else { number }, elements))
    }

    /// MLIR gives the replicated value of a nested composite, such as an array of vectors, as the innermost scalar.
    fn replicated(&mut self, value: Attr, composite: Type) -> Result<u32, Fault> {
        let cx = self.cx;
        let ty = types::element(cx, composite, 0).ok_or_else(|| self.not_of_type(value, composite))?;
        let is_deeper = constant::bits(cx, value).is_some() && ty.bit_width(cx).is_none();
        self.constant(if is_deeper { constant::replicate(cx, value) } else { value }, ty)
    }

    fn constituents(&mut self, value: Attr, ty: Type) -> Result<Vec<u32>, Fault> {
        let cx = self.cx;
        // A cooperative matrix has no count, and one constituent.
        let count = value.as_array(cx).map(<[Attr]>::len).or(types::element_count(cx, ty)).unwrap_or(1);
        let is_long = count > MAX_OPERANDS - 2;
        if is_long && (count > MAX_LONG_COMPOSITE || !self.requirements.has(Capability::LongCompositesINTEL)) {
            return Err(format!("has a constant of {count} elements, which is more than an instruction can hold"));
        }
        let constituent = |index| match constant::element(cx, value, ty, index).zip(types::element(cx, ty, index)) {
            Some((element, ty)) => self.constant(element, ty),
            None => Err(self.not_of_type(value, ty)),
        };
        (0..count).map(constituent).collect()
    }

    /// The id that an attribute refers to.
    pub(super) fn reference(&mut self, reference: Attr) -> Result<u32, Fault> {
        match reference.kind(self.cx) {
            AttrKind::Symbol(..) => self.symbol(self.resolve(reference)?),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::String(_) | AttrKind::Bytes(_) => self.string(reference),
            _ => match constant::dereference(self.cx, reference) {
                Some((value, ty)) => self.constant(value, ty),
                None => Err(self.mismatch(reference, "a symbol, type, string or constant")),
            },
        }
    }

    /// The id of an `OpString`.
    pub(super) fn string(&mut self, string: Attr) -> Result<u32, Fault> {
        if let Some(&id) = self.strings.get(&string) {
            return Ok(id);
        }
        let id = self.fresh_id();
        self.strings.insert(string, id);
        self.push_text(Section::Strings, opcode::String, &[id], self.text(string)?).map(|()| id)
    }

    pub(super) fn file(&mut self, name: Name) -> Result<u32, Fault> {
        self.string(self.cx.attr(AttrKind::String(name)))
    }

    pub(super) fn import(&mut self, set: &'a str) -> Result<u32, Fault> {
        if let Some(&id) = self.imports.get(set) {
            return Ok(id);
        }
        let id = self.fresh_id();
        self.imports.insert(set, id);
        self.push_text(Section::Imports, opcode::ExtInstImport, &[id], set.as_bytes()).map(|()| id)
    }

    /// Appends the words of an `arguments` array, which follows `grammar`.
    pub(super) fn arguments(
        &mut self,
        grammar: &[Operand],
        arguments: &[Attr],
        out: &mut Vec<u32>,
    ) -> Result<(), Fault> {
        self.arguments_with(grammar, arguments, out, &mut Self::reference)
    }

    /// Like [`Self::arguments`], where `id_of` gives the id of each reference.
    pub(super) fn arguments_with(
        &mut self,
        grammar: &[Operand],
        arguments: &[Attr],
        out: &mut Vec<u32>,
        id_of: &mut dyn FnMut(&mut Self, Attr) -> Result<u32, Fault>,
    ) -> Result<(), Fault> {
        self.info.pieces(grammar, arguments, &mut |piece| {
            out.push(match piece {
                Piece::Literal(word) => word,
                Piece::Reference(reference) => id_of(self, reference)?,
            });
            Ok(())
        })
    }
}
