//! Names, decorations and lines, from the attributes that hold them.

use spirula::{Attr, OpId};

use super::attribute_keys::Key;
use super::sections::Section;
use super::writer::Writer;
use crate::binary::Fault;
use crate::grammar::{Instruction, OperandKind, opcode, takes_ids};
use crate::ops::declare;
use crate::{Decoration, Version, constant, keys, ops};

/// What is named or decorated.
#[derive(Clone, Copy)]
pub(super) enum Annotated {
    Id(u32),
    Member(u32, u32),
}

impl Writer<'_> {
    /// Writes the names and decorations in a dictionary, leaving out the attributes that are operands of `row`.
    #[inline]
    pub(super) fn annotate(
        &mut self,
        target: Annotated,
        dictionary: Attr,
        row: Option<&Instruction>,
    ) -> Result<(), Fault> {
        let cx = self.cx;
        for &(name, value) in dictionary.entries(cx) {
            match self.keys.get(cx, name) {
                Key::Name => self.names(target, value)?,
                Key::Decoration(_) if row.is_some_and(|row| declare::has_attribute(row, cx.str(name))) => {}
                Key::Decoration(decoration) => {
                    for arguments in decoration.unpack(cx, value) {
                        self.decorate(target, decoration, &arguments)?;
                    }
                }
                Key::NamedDecoration => {
                    let decoration = Decoration::of(cx, value).ok_or_else(|| self.mismatch(value, "a decoration"))?;
                    self.decorate(target, decoration, &[])?;
                }
                Key::Other => {}
            }
        }
        Ok(())
    }

    /// Annotates a symbol or struct, which is called by its identifier unless the dictionary has a name.
    pub(super) fn annotate_symbol(&mut self, id: u32, identifier: &str, dictionary: Attr) -> Result<(), Fault> {
        if !keys::is_anonymous(identifier) && dictionary.get(self.cx, keys::NAME).is_none() {
            self.push_text(Section::Names, opcode::Name, &[id], identifier.as_bytes())?;
        }
        self.annotate(Annotated::Id(id), dictionary, None)
    }

    /// Writes a name, or each of an array of them.
    pub(super) fn names(&mut self, target: Annotated, names: Attr) -> Result<(), Fault> {
        for &name in names.as_array(self.cx).unwrap_or(&[names]) {
            let text = self.text(name)?;
            match target {
                Annotated::Id(id) => self.push_text(Section::Names, opcode::Name, &[id], text)?,
                Annotated::Member(id, index) => {
                    self.push_text(Section::Names, opcode::MemberName, &[id, index], text)?
                }
            }
        }
        Ok(())
    }

    pub(super) fn decorate(
        &mut self,
        target: Annotated,
        decoration: Decoration,
        arguments: &[Attr],
    ) -> Result<(), Fault> {
        let parameters = decoration.parameters();
        let numbers = if takes_ids(parameters) {
            [opcode::DecorateId, opcode::MemberDecorateIdEXT]
        } else if !parameters.is_empty()
            && parameters.iter().all(|parameter| parameter.kind == OperandKind::String)
            && self.has_decorate_string()
        {
            [opcode::DecorateString, opcode::MemberDecorateString]
        } else {
            [opcode::Decorate, opcode::MemberDecorate]
        };
        let (number, mut operands) = match target {
            Annotated::Id(id) => (numbers[0], vec![id, decoration.0]),
            Annotated::Member(id, index) => (numbers[1], vec![id, index, decoration.0]),
        };
        self.arguments(parameters, arguments, &mut operands).map_err(|fault| format!("{fault}, in {decoration}"))?;
        self.push(Section::Decorations, number, &operands)
    }

    fn has_decorate_string(&self) -> bool {
        let provides = |name: &String| name == "SPV_GOOGLE_decorate_string" || name == "SPV_GOOGLE_hlsl_functionality1";
        self.requirements.version >= Version::V1_4 || self.requirements.extensions.iter().any(provides)
    }

    /// Writes a `spirv.Name` or `spirv.Decorate` op, if its target was written.
    pub(super) fn loose_annotation(&mut self, op: OpId) -> Result<(), Fault> {
        let cx = self.cx;
        let [target, first, ref rest @ ..] = *self.items(self.module.attrs(op), keys::ARGUMENTS) else {
            return Err("needs a target, and a name or decoration".into());
        };
        let id = match (target.as_type(cx), constant::dereference(cx, target)) {
            (Some(ty), _) => self.types.ids.get(&ty).copied(),
            (_, Some(constant)) => self.constants.get(&constant).copied(),
            _ => Some(self.reference(target)?),
        };
        match id.map(Annotated::Id) {
            None => Ok(()),
            Some(target) if self.module.kind(op) == ops::NAME => self.names(target, first),
            Some(target) => {
                let decoration = Decoration::of(cx, first).ok_or_else(|| self.mismatch(first, "a decoration"))?;
                self.decorate(target, decoration, rest)
            }
        }
    }

    /// Adds the `OpLine` of a line attribute to the globals, or else `OpNoLine`.
    pub(super) fn line(&mut self, line: Option<Attr>) -> Result<(), Fault> {
        let Some(line) = line else { return self.push(Section::Globals, opcode::NoLine, &[]) };
        let (name, [line, column]) = self.position(line)?;
        let file = self.file(name)?;
        self.push(Section::Globals, opcode::Line, &[file, line, column])
    }
}
