//! What SPIR-V asks of types beyond what the verifier does: explicit layouts, integer widths and logical pointers.

use spirula::{Attr, Context, OpId, Result, Type};

use super::annotations::Annotated;
use super::module_info::ModuleInfo;
use super::writer::Writer;
use crate::binary::Fault;
use crate::types::{self, MatrixType, PointerType, StructType};
use crate::{Capability, Decoration, StorageClass, keys};

const LAYOUT_PASS: &str = "`--decorate-spirv-composite-type-layout` mends this";

/// The struct of a variable of this type, if it is a buffer or an array of buffers.
fn buffer_struct(cx: &Context, pointer: Type) -> Option<(Type, StructType<'_>)> {
    use StorageClass as Class;
    let pointer = PointerType::of(cx, pointer)?;
    let classes = [Class::StorageBuffer, Class::Uniform, Class::PushConstant, Class::ShaderRecordBufferKHR];
    let pointee = classes.contains(&pointer.storage_class()).then_some(pointer.pointee());
    let ty = types::without_arrays(cx, pointee?);
    Some((ty, StructType::of(cx, ty)?))
}

/// Whether a variable of this type is a buffer whose struct is neither `Block` nor `BufferBlock`.
pub(crate) fn lacks_block(cx: &Context, pointer: Type) -> bool {
    buffer_struct(cx, pointer).is_some_and(|(_, structure)| !structure.is_block(cx))
}

impl Writer<'_> {
    /// Checks the layout of a global variable, and gives its struct `Block` if it needs that.
    pub(super) fn check_buffer(&mut self, variable: OpId, pointer: Type) -> Result<(), Fault> {
        let is_exempt = !self.is_shader || self.module.attr(variable, keys::NO_BLOCK).is_some();
        let Some((ty, structure)) = buffer_struct(self.cx, pointer).filter(|_| !is_exempt) else { return Ok(()) };
        self.check_layout(ty)?;
        let id = self.ty(ty)?;
        if !structure.is_block(self.cx) && self.buffers.given_block.insert(id) {
            self.buffers.blocks.push((ty, variable));
            self.decorate(Annotated::Id(id), Decoration::Block, &[])?;
        }
        Ok(())
    }

    pub(super) fn check_blocks_are_outermost(&self) -> Result<()> {
        match self.buffers.blocks.iter().find(|(ty, _)| self.buffers.inner.contains(ty)) {
            Some(&(_, variable)) => Err(self
                .module
                .error(variable, format_args!("is a buffer whose struct lies in another; {LAYOUT_PASS}"))),
            None => Ok(()),
        }
    }

    pub(super) fn check_pointee(&mut self, pointer: PointerType) -> Result<(), Fault> {
        if self.is_shader && pointer.storage_class() == StorageClass::PhysicalStorageBuffer {
            self.check_layout(types::without_arrays(self.cx, pointer.pointee()))?;
        }
        Ok(())
    }

    /// Checks that a struct, and every struct in it, states where its members lie.
    fn check_layout(&mut self, root: Type) -> Result<(), Fault> {
        let (cx, mut pending) = (self.cx, vec![root]);
        while let Some(ty) = pending.pop() {
            let Some(structure) = StructType::of(cx, ty).filter(|_| self.buffers.checked.insert(ty)) else { continue };
            for (index, member) in structure.members().enumerate() {
                let element = member_element(cx, member.ty, member.decorations).map_err(|lacking| {
                    let member = member.name(cx).map_or(index.to_string(), |name| format!("'{name}'"));
                    let of = structure.name(cx).map_or(cx.display(ty).to_string(), |name| format!("'{name}'"));
                    format!("needs an explicit layout, but member {member} of {of} has no {lacking}; {LAYOUT_PASS}")
                })?;
                if StructType::of(cx, element).is_some() {
                    self.buffers.inner.insert(element);
                    pending.push(element);
                }
            }
        }
        Ok(())
    }
}

impl ModuleInfo<'_> {
    pub(super) fn check_width(&self, ty: Type, width: u32) -> Result<(), Fault> {
        let has = |capability| self.requirements.has(capability);
        if matches!(width, 8 | 16 | 32 | 64)
            || width == 4 && has(Capability::Int4TypeINTEL)
            || has(Capability::ArbitraryPrecisionIntegersINTEL)
        {
            return Ok(());
        }
        Err(format!("uses {}, a width that SPIR-V lacks; `--spirv-legalize-types` mends this", self.cx.display(ty)))
    }

    /// Checks that a phi or a select may have the type `ty`.
    #[inline]
    pub(super) fn check_choice(&self, ty: Type) -> Result<(), Fault> {
        let needed = match types::storage_class(self.cx, ty) {
            None | Some(StorageClass::PhysicalStorageBuffer) => return Ok(()),
            Some(_) if self.requirements.has(Capability::Addresses) => return Ok(()),
            Some(StorageClass::StorageBuffer) => Capability::VariablePointersStorageBuffer,
            Some(_) => Capability::VariablePointers,
        };
        if self.requirements.has(needed) {
            return Ok(());
        }
        Err(format!(
            "chooses between logical pointers of type {}, which needs the capability {needed}; \
             `--spirv-update-vce` adds it",
            self.cx.display(ty)
        ))
    }
}

/// What a member holds inside any arrays, or else the decoration that it lacks.
fn member_element(cx: &Context, mut ty: Type, decorations: Attr) -> Result<Type, &'static str> {
    let has = |decoration: Decoration, dictionary| decoration.is_in(cx, dictionary);
    if !has(Decoration::Offset, decorations) && !has(Decoration::OffsetIdEXT, decorations) {
        return Err("Offset");
    }
    while let Some(element) = types::array_element(cx, ty) {
        let own = types::decorations(cx, ty);
        if !has(Decoration::ArrayStride, own) && !has(Decoration::ArrayStrideIdEXT, own) {
            return Err("ArrayStride");
        }
        ty = element;
    }
    match MatrixType::of(cx, ty) {
        Some(_) if !has(Decoration::MatrixStride, decorations) => Err("MatrixStride"),
        Some(_) if !has(Decoration::RowMajor, decorations) && !has(Decoration::ColMajor, decorations) => {
            Err("RowMajor or ColMajor")
        }
        _ => Ok(ty),
    }
}
