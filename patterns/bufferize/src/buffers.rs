//! The types of buffers, and how they are made, copied and converted.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use spirula::shape::Index;
use spirula::{Attr, Context, DYNAMIC, Error, Name, NewOp, Result, Rewriter, Type, TypeKind, Value};
use spirula_memref::{self as memref, always_casts, build, strided_type};

use crate::Layout;

/// A rewriter that also makes buffers as the pass's options ask. It derefs to the [`Rewriter`].
pub struct Buffers<'r, 'a> {
    pub(crate) rw: &'r mut Rewriter<'a>,
    pub(crate) alignment: Option<Attr>,
    /// The global for the value of each tensor constant.
    pub(crate) globals: &'r FxHashMap<Attr, Name>,
}

impl<'a> Deref for Buffers<'_, 'a> {
    type Target = Rewriter<'a>;

    fn deref(&self) -> &Rewriter<'a> {
        self.rw
    }
}

impl DerefMut for Buffers<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.rw
    }
}

impl Buffers<'_, '_> {
    /// A new buffer with the shape, the elements and any memory space of `like`, a ranked tensor or memref type. There is
    /// one of `sizes` for each dynamic dimension.
    pub fn alloc(&mut self, like: Type, sizes: &[Value]) -> Value {
        let ty = buffer_type(self.cx(), like, Layout::Identity);
        let new = NewOp::new(memref::ALLOC).operand_group(sizes).operand_group(&[]).attr("alignment", self.alignment);
        self.value(new.result(ty))
    }

    /// Like [`alloc`](Self::alloc), with a closure that gives the size of each dynamic dimension.
    pub fn alloc_with(&mut self, like: Type, mut size: impl FnMut(&mut Rewriter, usize) -> Index) -> Value {
        let shape = like.shape(self.cx()).unwrap_or_default();
        let mut sizes = Vec::new();
        for dim in (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC) {
            let size = size(self.rw, dim);
            sizes.push(spirula_arith::index_value(self.rw, size));
        }
        self.alloc(like, &sizes)
    }

    /// Copies the elements of one buffer to another.
    pub fn copy(&mut self, from: Value, to: Value) {
        self.build(NewOp::new(memref::COPY).operands(&[from, to]));
    }

    /// A new buffer of the type `like`, as large as `buffer`.
    pub(crate) fn alloc_like(&mut self, buffer: Value, like: Type) -> Result<Value> {
        if like.shape(self.cx()).is_none() {
            return Err(Error::at(self.cx(), self.value_loc(buffer), "a tensor of unknown rank cannot be copied"));
        }
        Ok(self.alloc_with(like, |rw, dim| build::dim(rw, buffer, dim)))
    }

    /// A new buffer of the type `like`, with the elements of `buffer`.
    pub(crate) fn duplicate(&mut self, buffer: Value, like: Type) -> Result<Value> {
        let new = self.alloc_like(buffer, like)?;
        self.copy(buffer, new);
        Ok(new)
    }

    /// The elements of `buffer` as a memref of type `ty`: the same buffer if it is sure to have that layout, else a copy.
    pub(crate) fn convert(&mut self, buffer: Value, ty: Type) -> Result<Value> {
        let cx = self.cx();
        let buffer = if always_casts(cx, self.ty(buffer), ty) { buffer } else { self.duplicate(buffer, ty)? };
        if !always_casts(cx, self.ty(buffer), ty) {
            let why = format!("no new buffer has the layout of '{}', which a tensor needs here", cx.display(ty));
            return Err(Error::at(cx, self.value_loc(buffer), why));
        }
        Ok(build::cast(self.rw, buffer, ty))
    }

    /// The elements of `buffer` in row-major order with no gaps.
    pub(crate) fn contiguous(&mut self, buffer: Value) -> Result<Value> {
        self.convert(buffer, buffer_type(self.cx(), self.ty(buffer), Layout::Identity))
    }

    /// A type that each of `buffers`, which have one shape, can be cast to.
    pub(crate) fn common_type(&self, buffers: &[Value]) -> Type {
        let first = self.ty(buffers[0]);
        let are_alike = buffers.iter().all(|&buffer| self.ty(buffer) == first);
        if are_alike { first } else { buffer_type(self.cx(), first, Layout::FullyDynamic) }
    }
}

/// The memref type with the shape and the elements of `like`, and this layout and memory space.
pub(crate) fn memref_type(cx: &Context, like: Type, (layout, space): (Option<Attr>, Option<Attr>)) -> Type {
    let shape = like.shape(cx).map(Box::from);
    cx.ty(TypeKind::MemRef { layout: layout.filter(|_| shape.is_some()), shape, element: like.element(cx), space })
}

/// The memref type with the shape, the elements and any memory space of `like`.
pub(crate) fn buffer_type(cx: &Context, like: Type, layout: Layout) -> Type {
    match like.shape(cx) {
        Some(shape) if layout != Layout::Identity => {
            strided_type(cx, like, shape, Some((&vec![DYNAMIC; shape.len()], DYNAMIC)))
        }
        _ => memref_type(cx, like, (None, spirula_memref::layout_and_space(cx, like).1)),
    }
}
