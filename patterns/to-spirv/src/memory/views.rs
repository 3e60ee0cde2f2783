//! Which elements of which buffer each memref shows.

use spirula::{Context, DYNAMIC, Match, OpId, Refusal, Rewriter, Type, Value, builtin};
use spirula_arith as arith;
use spirula_memref as memref;
use spirula_ub as ub;

use super::Memory;
use super::size::Size;
use super::storage::{shape, strides_and_offset};
use crate::build::Build;

/// The element at some indices is at `offset` plus each index times its stride.
#[derive(Clone)]
pub(super) struct View {
    /// The memref's type.
    pub(super) ty: Type,
    /// An index into the function's buffers.
    pub(super) buffer: Size,
    /// The buffers that it may be, where that is not known.
    pub(super) candidates: Vec<i64>,
    offset: Size,
    pub(super) sizes: Vec<Size>,
    strides: Vec<Size>,
}

/// The strides of dimensions that leave no gaps, the last of which has the stride `innermost`.
fn dense_strides(rw: &mut Rewriter, sizes: &[Size], innermost: Size) -> Vec<Size> {
    let mut strides = vec![innermost; sizes.len()];
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = strides[axis].times(rw, sizes[axis]);
    }
    strides
}

/// The dimensions in each group of an op's `reassociation`.
fn groups(rw: &Rewriter, op: OpId) -> Vec<Vec<usize>> {
    let cx = rw.cx();
    let items = |attr: Option<spirula::Attr>| attr.and_then(|attr| attr.as_array(cx)).unwrap_or_default().iter();
    let axes = |&group| items(Some(group)).filter_map(|axis| usize::try_from(axis.as_int(cx)?).ok()).collect();
    items(rw.attr(op, "reassociation")).map(axes).collect()
}

impl View {
    /// All of a buffer of `length` elements, as a memref of type `ty`. A dynamic offset is taken to be `offset`.
    pub(super) fn whole(
        rw: &mut Rewriter,
        ty: Type,
        buffer: usize,
        length: Size,
        offset: Size,
    ) -> Result<Self, Refusal> {
        let (shape, (strides, stated_offset)) = (shape(rw.cx(), ty)?, strides_and_offset(rw.cx(), ty)?);
        let is_dense = matches!(ty.kind(rw.cx()), spirula::TypeKind::MemRef { layout: None, .. });
        let mut view = Self {
            ty,
            buffer: Size::Known(buffer as i64),
            candidates: Vec::new(),
            offset: offset.or_stated(stated_offset),
            sizes: shape.iter().copied().map(Size::stated).collect(),
            strides: strides.into_iter().map(Size::stated).collect(),
        };
        if let Some(axis) = shape.iter().position(|&size| size == DYNAMIC) {
            view.sizes[axis] = Size::Known(1);
            view.sizes[axis] = match is_dense {
                true => {
                    let others = Size::product(rw, view.sizes.iter().copied());
                    length.over(rw, others)
                }
                false => view.steps_within(rw, axis, length),
            };
        }
        if is_dense {
            view.strides = dense_strides(rw, &view.sizes, Size::Known(1));
        }
        Ok(view)
    }

    /// How long an axis, whose size is 1 for now, can be in a buffer of this length.
    fn steps_within(&self, rw: &mut Rewriter, axis: usize, length: Size) -> Size {
        let corner: Vec<Size> = self.sizes.iter().map(|size| size.plus(rw, Size::Known(-1))).collect();
        let taken = self.locate(rw, &corner).plus(rw, Size::Known(1)).times(rw, Size::Known(-1));
        let spare = self.strides[axis].plus(rw, taken);
        length.plus(rw, spare).over(rw, self.strides[axis])
    }

    /// The place of an element in the buffer.
    pub(super) fn locate(&self, rw: &mut Rewriter, indices: &[Size]) -> Size {
        indices.iter().zip(&self.strides).fold(self.offset, |sum, (index, &stride)| {
            let term = index.times(rw, stride);
            sum.plus(rw, term)
        })
    }

    pub(super) fn dim(&self, rw: &mut Rewriter, axis: Value) -> Result<Value, Refusal> {
        let mut size = self.sizes.first().copied().unwrap_or(Size::Known(0));
        for (other, &its_size) in (0..).zip(&self.sizes).skip(1) {
            size = match Size::of(rw, axis) {
                Size::Known(axis) if axis == other => its_size,
                Size::Known(_) => size,
                _ => {
                    let is_it = rw.compare_to("eq", axis, other);
                    its_size.if_else(rw, is_it, size)
                }
            };
        }
        size.value(rw)
    }

    /// How many integers stand for a memref of this rank.
    pub(super) fn part_count(rank: usize) -> usize {
        2 + 2 * rank
    }

    fn parts(&self) -> impl Iterator<Item = Size> {
        [self.buffer, self.offset].into_iter().chain(self.sizes.iter().chain(&self.strides).copied())
    }

    fn from_parts(ty: Type, parts: &[Size]) -> Self {
        let (sizes, strides) = parts[2..].split_at(parts.len() / 2 - 1);
        let (buffer, offset) = (parts[0], parts[1]);
        Self { ty, buffer, candidates: Vec::new(), offset, sizes: sizes.into(), strides: strides.into() }
    }

    pub(super) fn pack(&self, rw: &mut Rewriter) -> Result<Vec<Value>, Refusal> {
        self.parts().map(|part| part.value(rw)).collect()
    }

    /// The same view as a memref of type `ty`, with the numbers that it states.
    fn typed(mut self, cx: &Context, ty: Type) -> Result<Self, Refusal> {
        let (strides, offset) = strides_and_offset(cx, ty)?;
        let stated = shape(cx, ty)?.iter().chain(&strides);
        self.sizes.iter_mut().chain(&mut self.strides).zip(stated).for_each(|(part, &n)| *part = part.or_stated(n));
        Ok(Self { ty, offset: self.offset.or_stated(offset), ..self })
    }

    fn subview(&self, rw: &mut Rewriter, op: OpId, shape: &[i64]) -> Self {
        let [offsets, sizes, steps] = ["offsets", "sizes", "strides"].map(|name| Size::mixed(rw, op, name));
        let mut view =
            Self { offset: self.locate(rw, &offsets), sizes: Vec::new(), strides: Vec::new(), ..self.clone() };
        // Of several dimensions of size 1 it does not matter which are dropped, since their index is always 0.
        for (axis, stated) in crate::build::integers(rw, op, "static_sizes").into_iter().enumerate() {
            if shape.get(view.sizes.len()) == Some(&stated) {
                view.sizes.push(sizes[axis]);
                view.strides.push(self.strides[axis].times(rw, steps[axis]));
            }
        }
        view
    }

    fn expanded(&self, rw: &mut Rewriter, op: OpId) -> Self {
        let sizes = Size::mixed(rw, op, "output_shape");
        let mut strides = Vec::new();
        for (group, &stride) in groups(rw, op).iter().zip(&self.strides) {
            strides.extend(dense_strides(rw, &sizes[strides.len()..][..group.len()], stride));
        }
        strides.resize(sizes.len(), Size::Known(1));
        Self { sizes, strides, ..self.clone() }
    }

    /// A group has the stride of its innermost dimension whose size is not 1.
    fn collapsed(&self, rw: &mut Rewriter, op: OpId) -> Self {
        let (mut sizes, mut strides) = (Vec::new(), Vec::new());
        for group in groups(rw, op) {
            sizes.push(Size::product(rw, group.iter().map(|&axis| self.sizes[axis])));
            strides.push(group.iter().skip(1).fold(self.strides[group[0]], |outer, &axis| match self.sizes[axis] {
                Size::Known(1) => outer,
                Size::Computed(size) => {
                    let is_unit = rw.compare_to("eq", size, 1);
                    outer.if_else(rw, is_unit, self.strides[axis])
                }
                _ => self.strides[axis],
            }));
        }
        Self { sizes, strides, ..self.clone() }
    }
}

impl Memory {
    pub(super) fn view(&self, memref: Value) -> Result<&View, Refusal> {
        self.views.get(&memref).ok_or_else(|| "takes no memref that a buffer stands behind".into())
    }

    /// Works out the view that an op gives.
    pub(super) fn derive(&mut self, rw: &mut Rewriter, op: OpId) -> Match {
        let (cx, result) = (rw.cx(), rw.result(op, 0));
        let (ty, operands) = (rw.ty(result), rw.operands(op).to_vec());
        let shape = shape(cx, ty)?;
        let view = match rw.kind(op) {
            builtin::CAST => View::from_parts(ty, &Size::each_of(rw, &operands)),
            ub::POISON => View::from_parts(ty, &vec![Size::Known(-1); View::part_count(shape.len())]),
            arith::SELECT => {
                let pairs = self.view(operands[1])?.parts().zip(self.view(operands[2])?.parts());
                View::from_parts(ty, &pairs.map(|(yes, no)| yes.if_else(rw, operands[0], no)).collect::<Vec<_>>())
            }
            memref::REINTERPRET_CAST => {
                let parts = ["offsets", "sizes", "strides"].map(|name| Size::mixed(rw, op, name)).concat();
                View::from_parts(ty, &[&[self.view(operands[0])?.buffer], &parts[..]].concat())
            }
            memref::SUBVIEW => self.view(operands[0])?.subview(rw, op, shape),
            memref::EXPAND_SHAPE => self.view(operands[0])?.expanded(rw, op),
            memref::COLLAPSE_SHAPE => self.view(operands[0])?.collapsed(rw, op),
            _ => self.view(operands[0])?.clone(),
        };
        let candidates = self.candidates.remove(&result).unwrap_or_default();
        self.views.insert(result, View { candidates, ..view.typed(cx, ty)? });
        Ok(())
    }
}
