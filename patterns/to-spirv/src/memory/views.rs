//! Which elements of which buffer each memref shows.

use spirula::{Context, DYNAMIC, Match, OpId, Refusal, Rewriter, Type, TypeKind, Value, builtin};
use spirula_arith as arith;
use spirula_memref as memref;
use spirula_ub as ub;

use super::Memory;
use super::size::Size;
use super::storage::{check_index_width, shape, strides_and_offset};
use crate::build::Build;

/// The element at some indices is at `offset` plus each index times its stride.
#[derive(Clone)]
pub(super) struct StridedView {
    /// The memref's type.
    pub(super) ty: Type,
    /// An index into the function's buffers.
    pub(super) buffer: Size,
    /// The buffers that it may be, where that is not known.
    pub(super) candidates: Vec<i64>,
    offset: Size,
    pub(super) sizes: Vec<Size>,
    pub(super) strides: Vec<Size>,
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

/// How long a buffer is, by the range that the host bound.
#[derive(Clone, Copy)]
pub(super) struct Length {
    pub(super) elements: Size,
    /// A range holds whole units, so it may overstate the elements by less than this number.
    pub(super) granularity: i64,
}

impl Length {
    /// The one dynamic size of a memref of type `ty`, if the length tells it exactly.
    ///
    /// That needs one more step along the dynamic dimension to add more elements than rounding the range does. In a
    /// strided layout the dimension must also be the outermost, with the other dimensions inside each of its steps.
    fn dynamic_size(self, rw: &mut Rewriter, ty: Type) -> Option<Size> {
        let cx = rw.cx();
        let shape = ty.shape(cx)?;
        let static_sizes: Vec<i64> = shape.iter().copied().filter(|&size| size != DYNAMIC).collect();
        if static_sizes.len() + 1 != shape.len() || static_sizes.contains(&0) {
            return None;
        }
        if is_dense(cx, ty) {
            let step = static_sizes.into_iter().fold(1, i64::saturating_mul);
            return (step >= self.granularity).then(|| self.elements.divide(rw, Size::Known(step)));
        }
        let (strides, offset) = strides_and_offset(cx, ty).ok()?;
        // `DYNAMIC` is negative too.
        if shape[0] != DYNAMIC || offset < 0 || strides.iter().any(|&stride| stride < 0) {
            return None;
        }
        let reaches = static_sizes.iter().zip(&strides[1..]).map(|(size, &stride)| (size - 1).saturating_mul(stride));
        let row = reaches.fold(1, i64::saturating_add);
        if row < self.granularity || strides[0] < row {
            return None;
        }
        // The range may end before the gap that follows the last row.
        let gap = strides[0] - row;
        Some(self.elements.plus(rw, Size::Known(gap - offset)).divide(rw, Size::Known(strides[0])))
    }
}

fn is_dense(cx: &Context, ty: Type) -> bool {
    matches!(ty.kind(cx), TypeKind::MemRef { layout: None, .. })
}

impl StridedView {
    /// All of a buffer, as a memref of type `ty`. `ask` is given the name of each dynamic number that `length` does not
    /// tell: first the offset, then the sizes, then the strides.
    pub(super) fn whole(
        rw: &mut Rewriter,
        ty: Type,
        buffer: usize,
        length: Option<Length>,
        mut ask: impl FnMut(&mut Rewriter, String) -> Size,
    ) -> Result<Self, Refusal> {
        let cx = rw.cx();
        let (stated_strides, stated_offset) = strides_and_offset(cx, ty)?;
        let from_length = length.and_then(|length| length.dynamic_size(rw, ty));
        let mut resolve = |rw: &mut Rewriter, stated: i64, name: String| match stated {
            DYNAMIC => ask(rw, name),
            _ => Size::Known(stated),
        };
        let offset = resolve(rw, stated_offset, "offset".into());
        let mut sizes = Vec::new();
        for (axis, &stated) in shape(cx, ty)?.iter().enumerate() {
            let told = from_length.filter(|_| stated == DYNAMIC);
            sizes.push(told.unwrap_or_else(|| resolve(rw, stated, format!("size{axis}"))));
        }
        let strides = if is_dense(cx, ty) {
            dense_strides(rw, &sizes, Size::Known(1))
        } else {
            let stride = |(axis, stated)| resolve(rw, stated, format!("stride{axis}"));
            stated_strides.into_iter().enumerate().map(stride).collect()
        };
        Ok(Self { ty, buffer: Size::Known(buffer as i64), candidates: Vec::new(), offset, sizes, strides })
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
        let buffer = parts[0];
        let offset = parts[1];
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

    /// Puts the offset, the sizes and the strides in the place of those results of `op`, and gives the base buffer.
    fn take_apart(&self, rw: &mut Rewriter, op: OpId) -> Result<Self, Refusal> {
        for (result, part) in rw.results(op).zip(self.parts()).skip(1) {
            if rw.has_uses(result) {
                let value = part.value(rw)?;
                rw.replace_uses(result, value);
            }
        }
        Ok(Self::from_parts(self.ty, &[self.buffer, Size::Known(0)]))
    }

    fn transposed(&self, rw: &Rewriter, op: OpId) -> Self {
        let order = rw.attr(op, "permutation").and_then(|map| map.as_map(rw.cx())?.result_dims()).unwrap_or_default();
        let [sizes, strides] = [&self.sizes, &self.strides].map(|list| order.iter().map(|&axis| list[axis]).collect());
        Self { sizes, strides, ..self.clone() }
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
        let mut sizes = Vec::new();
        let mut strides = Vec::new();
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
    pub(super) fn view(&self, memref: Value) -> Result<&StridedView, Refusal> {
        self.views.get(&memref).ok_or_else(|| "takes no memref that a buffer stands behind".into())
    }

    /// Works out the view that an op gives.
    pub(super) fn derive(&mut self, rw: &mut Rewriter, op: OpId) -> Match {
        let cx = rw.cx();
        let result = rw.result(op, 0);
        let ty = rw.ty(result);
        let operands = rw.operands(op).to_vec();
        let shape = shape(cx, ty)?;
        check_index_width(cx, self.features, ty)?;
        let view = match rw.kind(op) {
            builtin::CAST => StridedView::from_parts(ty, &Size::each_of(rw, &operands)),
            ub::POISON => StridedView::from_parts(ty, &vec![Size::Known(-1); StridedView::part_count(shape.len())]),
            arith::SELECT => {
                let pairs = self.view(operands[1])?.parts().zip(self.view(operands[2])?.parts());
                StridedView::from_parts(
                    ty,
                    &pairs.map(|(yes, no)| yes.if_else(rw, operands[0], no)).collect::<Vec<_>>(),
                )
            }
            memref::REINTERPRET_CAST => {
                let parts = ["offsets", "sizes", "strides"].map(|name| Size::mixed(rw, op, name)).concat();
                StridedView::from_parts(ty, &[&[self.view(operands[0])?.buffer], &parts[..]].concat())
            }
            memref::EXTRACT_STRIDED_METADATA => self.view(operands[0])?.take_apart(rw, op)?,
            memref::TRANSPOSE => self.view(operands[0])?.transposed(rw, op),
            memref::SUBVIEW => self.view(operands[0])?.subview(rw, op, shape),
            memref::EXPAND_SHAPE => self.view(operands[0])?.expanded(rw, op),
            memref::COLLAPSE_SHAPE => self.view(operands[0])?.collapsed(rw, op),
            _ => self.view(operands[0])?.clone(),
        };
        let candidates = self.candidates.remove(&result).unwrap_or_default();
        self.views.insert(result, StridedView { candidates, ..view.typed(cx, ty)? });
        Ok(())
    }
}
