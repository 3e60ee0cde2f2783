//! The module that is being written, and the words that its attributes stand for. Nothing here needs an id.

use smallvec::SmallVec;
use spirula::num::Sign;
use spirula::{Attr, AttrKind, Body, Context, Name, OpId, Param, Signedness, Type, TypeKind};

use crate::binary::{self, Fault};
use crate::grammar::{self, Count, EnumKind, Operand, OperandKind, opcode};
use crate::{Requirements, attrs, constant, keys};

/// What the writer and the drafters of functions share. Both deref to it.
#[derive(Clone, Copy)]
pub(super) struct ModuleInfo<'a> {
    pub cx: &'a Context,
    /// The body of the `spirv.module`.
    pub module: &'a Body,
    pub requirements: &'a Requirements,
    /// Whether control flow must be structured and buffers laid out.
    pub is_shader: bool,
}

/// A word of an instruction's operands.
pub(super) enum Piece {
    Literal(u32),
    /// The id that this attribute refers to.
    Reference(Attr),
}

/// The attributes of a `spirv.ExtInst` or `spirv.GlobalExtInst`.
pub(super) struct Extended<'a> {
    pub opcode: u16,
    pub set: &'a str,
    pub number: u32,
    pub grammar: &'static [Operand],
    pub arguments: &'a [Attr],
}

impl<'a> ModuleInfo<'a> {
    /// An attribute that must be there.
    pub(super) fn required(&self, attrs: Attr, key: &str) -> Result<Attr, Fault> {
        attrs.get(self.cx, key).ok_or_else(|| format!("lacks the attribute '{key}'"))
    }

    /// The items of an array attribute; none if it is absent.
    #[inline]
    pub(super) fn items(&self, attrs: Attr, key: &str) -> &'a [Attr] {
        attrs.get(self.cx, key).and_then(|array| array.as_array(self.cx)).unwrap_or_default()
    }

    /// The value of an enum attribute. An absent mask has no bit set.
    pub(super) fn enumerant(&self, kind: EnumKind, attrs: Attr, key: &str) -> Result<u32, Fault> {
        match attrs.get(self.cx, key) {
            Some(attr) => self.enum_value(kind, attr),
            None if kind.table().is_mask => Ok(0),
            None => self.enum_value(kind, self.required(attrs, key)?),
        }
    }

    fn enum_value(&self, kind: EnumKind, attr: Attr) -> Result<u32, Fault> {
        kind.value(self.cx, attr).ok_or_else(|| self.mismatch(attr, kind.table().name))
    }

    /// The reference to a scope or the like, which is given as an enum or as a reference.
    pub(super) fn enum_reference(&self, kind: EnumKind, attr: Attr) -> Result<Attr, Fault> {
        match attr.params(self.cx, kind.table().mnemonic) {
            Some(_) => Ok(attrs::word(self.cx, self.enum_value(kind, attr)?)),
            None => Ok(attr),
        }
    }

    pub(super) fn word(&self, attr: Attr) -> Result<u32, Fault> {
        attrs::as_word(self.cx, attr).ok_or_else(|| self.mismatch(attr, "a 32-bit integer"))
    }

    /// The words of a literal number of type `ty`. A narrow one is extended as its type's signedness says.
    pub(super) fn number(&self, value: Attr, ty: Type) -> Result<SmallVec<[u32; 2]>, Fault> {
        let bits = constant::bits(self.cx, value).filter(|bits| Some(bits.width()) == ty.bit_width(self.cx));
        let bits = bits.ok_or_else(|| self.not_of_type(value, ty))?;
        let is_signed = matches!(ty.kind(self.cx), TypeKind::Int(_, Signedness::Signed));
        let mut bytes = Vec::new();
        let sign = if is_signed { Sign::Signed } else { Sign::Unsigned };
        bits.resize(bits.width().next_multiple_of(32), sign).write_le_bytes(&mut bytes);
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    pub(super) fn text(&self, string: Attr) -> Result<&'a [u8], Fault> {
        match string.kind(self.cx) {
            AttrKind::String(name) => Ok(self.cx.str(*name).as_bytes()),
            AttrKind::Bytes(bytes) => Ok(bytes),
            _ => Err(self.mismatch(string, "a string")),
        }
    }

    /// The file, and the line and column, of a line attribute.
    pub(super) fn position(&self, line: Attr) -> Result<(Name, [u32; 2]), Fault> {
        match line.params(self.cx, attrs::LINE) {
            Some(&[Param::Name(file), Param::Int(line), Param::Int(column)]) => {
                Ok((file, [line as u32, column as u32]))
            }
            _ => Err(self.mismatch(line, "a #spirv.line")),
        }
    }

    pub(super) fn resolve(&self, reference: Attr) -> Result<OpId, Fault> {
        let op = reference.as_symbol(self.cx).and_then(|name| self.module.symbol(name));
        op.ok_or_else(|| format!("refers to {}, which is not a symbol of the module", self.cx.display(reference)))
    }

    pub(super) fn extended(&self, attrs: Attr) -> Result<Extended<'a>, Fault> {
        let (cx, set) = (self.cx, self.required(attrs, "set")?);
        let set = set.as_str(cx).ok_or_else(|| self.mismatch(set, "the name of a set"))?;
        let number = self.word(self.required(attrs, "instruction")?)?;
        let refers_ahead = attrs.get(cx, "forward_refs").is_some();
        Ok(Extended {
            opcode: if refers_ahead { opcode::ExtInstWithForwardRefsKHR } else { opcode::ExtInst },
            set,
            number,
            grammar: binary::extended_operands(set, number),
            arguments: self.items(attrs, keys::ARGUMENTS),
        })
    }

    /// Visits the words of an `arguments` array, which follows `grammar`.
    pub(super) fn pieces(
        self,
        grammar: &[Operand],
        mut arguments: &[Attr],
        visit: &mut dyn FnMut(Piece) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut pending: SmallVec<[&Operand; 8]> = grammar.iter().rev().collect();
        while let Some(operand) = pending.pop() {
            let Some(&argument) = arguments.split_off_first() else {
                match operand.count {
                    Count::One => return Err(format!("lacks the operand '{}'", operand.name)),
                    _ => continue,
                }
            };
            pending.extend((operand.count == Count::Many).then_some(operand));
            match operand.kind {
                OperandKind::Id | OperandKind::Type => visit(Piece::Reference(argument))?,
                OperandKind::EnumId(kind) => visit(Piece::Reference(self.enum_reference(kind, argument)?))?,
                OperandKind::Integer | OperandKind::Words => visit(Piece::Literal(self.word(argument)?))?,
                OperandKind::Float => visit(Piece::Literal(self.number(argument, Type::F32)?[0]))?,
                OperandKind::String => {
                    let mut words = Vec::new();
                    binary::push_string(&mut words, self.text(argument)?)?;
                    words.into_iter().map(Piece::Literal).try_for_each(&mut *visit)?;
                }
                OperandKind::Enum(kind) => {
                    let (value, first) = (self.enum_value(kind, argument)?, pending.len());
                    visit(Piece::Literal(value))?;
                    grammar::parameters(kind, value).for_each(|parameter| pending.push(parameter));
                    pending[first..].reverse();
                }
            }
        }
        match arguments {
            [] => Ok(()),
            [extra, ..] => Err(self.mismatch(*extra, "no more operands")),
        }
    }

    #[cold]
    pub(super) fn not_of_type(&self, value: Attr, ty: Type) -> Fault {
        self.mismatch(value, &format!("a constant of type {}", self.cx.display(ty)))
    }

    #[cold]
    pub(super) fn mismatch(&self, found: Attr, wanted: &str) -> Fault {
        format!("has {} where SPIR-V needs {wanted}", self.cx.display(found))
    }
}
