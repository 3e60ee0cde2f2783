//! The registry of types: each gets one id, and is declared before its uses. Cycles go through forward pointers.

use rustc_hash::FxHashSet;
use spirula::num::FloatKind;
use spirula::{Attr, Context, Param, Signedness, Type, TypeKind};

use super::annotations::Annotated;
use super::sections::{MAX_OPERANDS, Section};
use super::writer::Writer;
use crate::binary::{self, Fault};
use crate::grammar::{self, Count, Operand, OperandKind, opcode};
use crate::types::{self, ArrayType, PointerType, StructType, TensorType};
use crate::{Capability, StorageClass, attrs};

impl Writer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Result<u32, Fault> {
        match self.types.ids.get(&ty) {
            Some(&id) => Ok(id),
            None => self.new_type(ty),
        }
    }

    fn new_type(&mut self, ty: Type) -> Result<u32, Fault> {
        let id = self.nested(|writer| writer.declare_type(ty))?;
        self.types.ids.insert(ty, id);
        while let Some(pointer) = (self.types.open_structs == 0).then(|| self.types.forward.pop()).flatten() {
            // This keeps a long chain of pointers from becoming a deep recursion.
            self.types.open_structs += 1;
            self.complete_pointer(pointer)?;
            self.types.open_structs -= 1;
        }
        Ok(id)
    }

    fn declare_type(&mut self, ty: Type) -> Result<u32, Fault> {
        let cx = self.cx;
        let (number, operands) = match ty.kind(cx) {
            TypeKind::None => (opcode::TypeVoid, Vec::new()),
            TypeKind::Int(1, Signedness::Signless) => (opcode::TypeBool, Vec::new()),
            &TypeKind::Int(width, signedness) => {
                self.check_width(ty, width)?;
                (opcode::TypeInt, vec![width, (signedness == Signedness::Signed).into()])
            }
            &TypeKind::Float(kind @ (FloatKind::F16 | FloatKind::F32 | FloatKind::F64 | FloatKind::F128)) => {
                (opcode::TypeFloat, vec![kind.width()])
            }
            TypeKind::Float(kind) if let Some(known) = types::FLOAT_ENCODINGS.iter().find(|pair| pair.0 == *kind) => {
                (opcode::TypeFloat, vec![kind.width(), known.1.0])
            }
            TypeKind::Vector { shape, scalable, element }
                if let ([lanes @ 1..=0xffff_ffff], [false]) = (&shape[..], &scalable[..]) =>
            {
                (opcode::TypeVector, vec![self.ty(*element)?, *lanes as u32])
            }
            TypeKind::Function(inputs, results) if results.len() <= 1 => {
                let result = results.first().unwrap_or(&Type::NONE);
                (
                    opcode::TypeFunction,
                    [result].into_iter().chain(inputs).map(|&ty| self.ty(ty)).collect::<Result<_, _>>()?,
                )
            }
            _ if let Some(structure) = StructType::of(cx, ty) => return self.declare_struct(structure),
            _ if let Some(pointer) = PointerType::of(cx, ty) => return self.declare_pointer(ty, pointer),
            _ if let Some(tensor) = TensorType::of(cx, ty) => (opcode::TypeTensorARM, self.tensor(tensor)?),
            TypeKind::Dialect(parametric) if let Some(row) = grammar::type_instruction(parametric.mnemonic()) => {
                (row.opcode, self.type_operands(row.operands, types::split_decorations(cx, parametric.params()).0)?)
            }
            _ => return Err(format!("uses the type {}, which SPIR-V does not have", cx.display(ty))),
        };
        let decorations = types::decorations(cx, ty);
        self.unique_type(number, operands, decorations, |writer, id| {
            writer.annotate(Annotated::Id(id), decorations, None)
        })
    }

    /// Declares a type, unless one with the same instruction and `identity` is declared already.
    fn unique_type(
        &mut self,
        number: u16,
        mut operands: Vec<u32>,
        identity: Attr,
        annotate: impl FnOnce(&mut Self, u32) -> Result<(), Fault>,
    ) -> Result<u32, Fault> {
        operands.insert(0, number.into());
        let key = (operands.as_slice().into(), identity);
        if let Some(&id) = self.declared.get(&key) {
            return Ok(id);
        }
        let id = self.fresh_id();
        self.declared.insert(key, id);
        annotate(self, id)?;
        operands[0] = id;
        self.push_continued(number, &operands).map(|()| id)
    }

    /// Adds a global instruction, and carries on in others if it is too long and the module may do so.
    pub(super) fn push_continued(&mut self, number: u16, operands: &[u32]) -> Result<(), Fault> {
        let rest = binary::continuation(number).filter(|_| operands.len() > MAX_OPERANDS);
        let Some(rest) = rest.filter(|_| self.requirements.has(Capability::LongCompositesINTEL)) else {
            return self.push(Section::Globals, number, operands);
        };
        let numbers = [number].into_iter().chain(std::iter::repeat(rest));
        numbers.zip(operands.chunks(MAX_OPERANDS)).try_for_each(|(n, part)| self.push(Section::Globals, n, part))
    }

    fn type_operands(&mut self, grammar: &[Operand], params: &[Param]) -> Result<Vec<u32>, Fault> {
        let cx = self.cx;
        let repeated = grammar.last().filter(|last| last.count == Count::Many);
        let kinds = grammar.iter().chain(repeated.into_iter().cycle()).map(|operand| operand.kind);
        let as_argument = |(&param, kind)| match (param, kind) {
            (Param::Type(ty), _) => cx.type_attr(ty),
            (Param::Attr(attr), _) => attr,
            (Param::Name(name), _) => cx.string_attr(cx.str(name)),
            (Param::Int(number), OperandKind::Id) if u32::try_from(number).is_err() => cx.int_attr(Type::I64, number),
            (param, _) => attrs::word(cx, param.as_int().unwrap_or(0) as u32),
        };
        let arguments: Vec<Attr> = params.iter().zip(kinds).map(as_argument).collect();
        let mut operands = Vec::new();
        self.arguments(grammar, &arguments, &mut operands)?;
        Ok(operands)
    }

    fn tensor(&mut self, tensor: TensorType) -> Result<Vec<u32>, Fault> {
        let (cx, rank) = (self.cx, tensor.shape().len() as u32);
        let mut operands = vec![self.ty(tensor.element())?];
        if rank > 0 {
            operands.push(self.word_constant(rank)?);
            if let Some(sizes) = tensor.shape().collect::<Option<Vec<_>>>() {
                operands.push(self.constant(attrs::words(cx, &sizes), ArrayType::get(cx, Type::I32, rank))?);
            }
        }
        Ok(operands)
    }

    fn declare_struct(&mut self, structure: StructType) -> Result<u32, Fault> {
        let cx = self.cx;
        self.types.open_structs += 1;
        let members = structure.members().map(|member| self.ty(member.ty)).collect::<Result<_, _>>()?;
        self.types.open_structs -= 1;
        let (identifier, decorations) = (structure.identifier(cx), structure.decorations());
        let mut identity = vec![cx.string_attr(identifier), decorations];
        identity.extend(structure.members().map(|member| member.decorations));
        self.unique_type(opcode::TypeStruct, members, cx.array_attr(&identity), |writer, id| {
            writer.annotate_symbol(id, identifier, decorations)?;
            let mut members = structure.members().zip(0..);
            members
                .try_for_each(|(member, index)| writer.annotate(Annotated::Member(id, index), member.decorations, None))
        })
    }

    fn declare_pointer(&mut self, ty: Type, pointer: PointerType) -> Result<u32, Fault> {
        let (pointee, class) = (pointer.pointee(), pointer.storage_class());
        self.check_pointee(pointer)?;
        if self.types.open_structs > 0
            && !self.types.ids.contains_key(&pointee)
            && StructType::of(self.cx, pointee).is_some()
            && self.is_recursive(pointee)?
        {
            let id = self.fresh_id();
            self.types.forward.push(ty);
            return self.push(Section::Globals, opcode::TypeForwardPointer, &[id, class.0]).map(|()| id);
        }
        let operands = vec![class.0, self.ty(pointee)?];
        // The pointee may hold this very pointer, and so have declared it.
        if let Some(&id) = self.types.ids.get(&ty) {
            return Ok(id);
        }
        let decorations = types::decorations(self.cx, ty);
        // spirv-val holds a pointer to the limits on computing with the narrow numbers behind it, unless it is declared
        // forward, as glslang declares all of these.
        let is_forward =
            class == StorageClass::PhysicalStorageBuffer && is_struct_with_narrow_numbers(self.cx, pointee);
        let annotate = |writer: &mut Self, id| {
            if is_forward {
                writer.push(Section::Globals, opcode::TypeForwardPointer, &[id, class.0])?;
            }
            writer.annotate(Annotated::Id(id), decorations, None)
        };
        self.unique_type(opcode::TypePointer, operands, decorations, annotate)
    }

    fn complete_pointer(&mut self, ty: Type) -> Result<(), Fault> {
        let pointer = PointerType::of(self.cx, ty).expect("only pointers are declared forward");
        let (id, pointee) = (self.types.ids[&ty], self.ty(pointer.pointee())?);
        self.annotate(Annotated::Id(id), types::decorations(self.cx, ty), None)?;
        self.push(Section::Globals, opcode::TypePointer, &[id, pointer.storage_class().0, pointee])
    }

    /// Every cycle of types passes through a declared one, so the search ends.
    fn is_recursive(&mut self, ty: Type) -> Result<bool, Fault> {
        if let Some(&known) = self.types.recursive.get(&ty) {
            return Ok(known);
        }
        let parts: Vec<Type> = match ty.kind(self.cx) {
            TypeKind::Dialect(parametric) if parametric.is_declared() => return Ok(true),
            TypeKind::Dialect(parametric) => parametric.params().iter().filter_map(|param| param.as_type()).collect(),
            TypeKind::Function(inputs, results) => [&inputs[..], results].concat(),
            _ => return Ok(false),
        };
        let mut found = false;
        for part in parts {
            found = found || self.nested(|writer| writer.is_recursive(part))?;
        }
        self.types.recursive.insert(ty, found);
        Ok(found)
    }
}

/// Whether this is a struct with numbers of 8 or 16 bits, other than behind a pointer to a further struct.
fn is_struct_with_narrow_numbers(cx: &Context, root: Type) -> bool {
    let is_struct = |ty: &Type| StructType::of(cx, *ty).is_some();
    let mut pending = Vec::from_iter(Some(root).filter(is_struct));
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match (StructType::of(cx, ty), PointerType::of(cx, ty)) {
            _ if !seen.insert(ty) => {}
            (Some(structure), _) => pending.extend(structure.members().map(|member| member.ty)),
            (_, Some(pointer)) => pending.extend(Some(pointer.pointee()).filter(|pointee| !is_struct(pointee))),
            _ if matches!(ty.kind(cx), TypeKind::Int(8 | 16, _)) || ty == Type::F16 => return true,
            _ => pending.extend(types::element(cx, ty, 0)),
        }
    }
    false
}
