//! OpenCL C's layout of types.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirula::{Context, Mnemonic, Rewriter, Type};
use spirula_spirv::{AddressingModel, ArrayType, Decoration, StructType, types};

use crate::build::lane_count;

/// No variable is as large as this, and sums of sizes below it cannot overflow.
const MAX_SIZE: u64 = 1 << 40;

#[derive(Clone)]
pub(crate) struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// Where each member of a struct is.
    pub offsets: Rc<[u64]>,
}

pub(crate) struct Sizes<'a> {
    cx: &'a Context,
    /// The integer type that is as wide as a pointer.
    pub address: Type,
    known: RefCell<FxHashMap<Type, Option<Layout>>>,
}

impl<'a> Sizes<'a> {
    /// `module` edits the body of a `spirv.module`.
    pub(crate) fn new(module: &Rewriter<'a>) -> Self {
        let address = if addressing_model(module) == Some(AddressingModel::Physical64) { Type::I64 } else { Type::I32 };
        Sizes { cx: module.cx(), address, known: RefCell::default() }
    }

    /// `None` for a type that has no size, such as an image.
    pub(crate) fn layout(&self, ty: Type) -> Option<Layout> {
        if let Some(known) = self.known.borrow().get(&ty) {
            return known.clone();
        }
        let layout = self.work_out(ty).filter(|layout| layout.size < MAX_SIZE);
        self.known.borrow_mut().insert(ty, layout.clone());
        layout
    }

    pub(crate) fn size(&self, ty: Type) -> Option<u64> {
        Some(self.layout(ty)?.size)
    }

    /// The type of an element of a composite, and where it is.
    pub(crate) fn element(&self, composite: Type, index: i64) -> Option<(Type, i64)> {
        let ty = types::element(self.cx, composite, index as usize)?;
        match StructType::of(self.cx, composite) {
            Some(_) => Some((ty, *self.layout(composite)?.offsets.get(index as usize)? as i64)),
            None => Some((ty, index.wrapping_mul(self.size(ty)? as i64))),
        }
    }

    fn work_out(&self, ty: Type) -> Option<Layout> {
        let cx = self.cx;
        let plain = |size, alignment| Some(Layout { size, alignment, offsets: Rc::new([]) });
        if let Some(array) = ArrayType::of(cx, ty) {
            let element = self.layout(array.element())?;
            return plain(element.size.checked_mul(array.length()?)?, element.alignment);
        }
        if let Some(structure) = StructType::of(cx, ty) {
            return self.lay_out_members(structure);
        }
        let size = match lane_count(cx, ty) {
            Some(lanes) => self.size(ty.element(cx))? * lanes as u64,
            None if is_address(cx, ty) => self.size(self.address)?,
            None => ty.bit_width(cx)?.div_ceil(8).into(),
        };
        plain(size.next_power_of_two(), size.next_power_of_two())
    }

    fn lay_out_members(&self, structure: StructType) -> Option<Layout> {
        let is_packed = Decoration::CPacked.is_in(self.cx, structure.decorations());
        let mut offsets = Vec::new();
        let mut end = 0_u64;
        let mut alignment = 1;
        for member in structure.members() {
            let layout = self.layout(member.ty)?;
            let needed = if is_packed { 1 } else { layout.alignment };
            offsets.push(end.next_multiple_of(needed));
            end = Some(end.next_multiple_of(needed) + layout.size).filter(|&end| end < MAX_SIZE)?;
            alignment = alignment.max(needed);
        }
        Some(Layout { size: end.next_multiple_of(alignment), alignment, offsets: offsets.into() })
    }
}

pub(crate) fn addressing_model(module: &Rewriter) -> Option<AddressingModel> {
    let (outer, op) = module.owner()?;
    AddressingModel::of(module.cx(), outer.attr(op, "addressing_model")?)
}

/// Whether a value of this type becomes an integer as wide as a pointer. An event does, and is never looked at.
pub(crate) fn is_address(cx: &Context, ty: Type) -> bool {
    types::storage_class(cx, ty).is_some() || ty.params(cx, Mnemonic::named("spirv.event")).is_some()
}
