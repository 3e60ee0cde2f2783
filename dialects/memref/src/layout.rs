//! Where a memref's elements lie: its strides and offset, any of which may be [`DYNAMIC`].

use std::ops::Range;

use spirula::shape::{Index, Slice, may_agree, product, sum};
use spirula::{AffineExpr, AffineOp, AttrKind, Body, Context, DYNAMIC, OpId, Type, TypeKind, Value};

use crate::{ALLOC, ALLOCA, REINTERPRET_CAST, SUBVIEW, VIEW};

/// The strides and the offset, in elements, of a ranked memref whose layout is linear.
///
/// ```
/// use spirula::text::parse_type;
/// use spirula::{Context, DYNAMIC};
///
/// let cx = Context::new([]);
/// let ty = parse_type(&cx, "memref<2x?x4xf32>")?;
/// assert_eq!(spirula_memref::strides(&cx, ty), Some((vec![DYNAMIC, 4, 1], 0)));
/// # Ok::<(), spirula::Error>(())
/// ```
pub fn strides(cx: &Context, ty: Type) -> Option<(Vec<i64>, i64)> {
    let TypeKind::MemRef { shape: Some(shape), layout, .. } = ty.kind(cx) else { return None };
    match layout.map(|layout| layout.kind(cx)) {
        None => Some((row_major(shape), 0)),
        Some(AttrKind::Strided(strides, offset)) => Some((strides.to_vec(), *offset)),
        Some(AttrKind::AffineMap(map)) => {
            let ([expr], mut found) = (&*map.results, (vec![0; shape.len()], 0)) else { return None };
            add_terms(expr, 1, &mut found).map(|()| found)
        }
        Some(_) => None,
    }
}

/// A memref with the element and the memory space of `like`, and this shape and layout. `None` is the identity.
pub fn strided_type(cx: &Context, like: Type, shape: &[i64], layout: Option<(&[i64], i64)>) -> Type {
    let space = if let TypeKind::MemRef { space, .. } = *like.kind(cx) { space } else { None };
    let layout = layout.map(|(strides, offset)| cx.attr(AttrKind::Strided(strides.into(), offset)));
    cx.ty(TypeKind::MemRef { shape: Some(shape.into()), element: like.element(cx), layout, space })
}

/// The type of a `memref.subview` that leaves out the dimensions whose flag in `dropped` is set.
pub fn subview_type(cx: &Context, source: Type, slice: &Slice, dropped: &[bool]) -> Option<Type> {
    let (source_strides, mut offset) = strides(cx, source)?;
    let (mut shape, mut strides) = (Vec::new(), Vec::new());
    for (dim, &stride) in source_strides.iter().enumerate() {
        offset = sum(offset, product(stride, slice.offsets.get(dim)?.or_dynamic()));
        if dropped.get(dim) != Some(&true) {
            shape.push(slice.sizes.get(dim)?.or_dynamic());
            strides.push(product(stride, slice.strides.get(dim)?.or_dynamic()));
        }
    }
    Some(strided_type(cx, source, &shape, Some((&strides, offset))))
}

/// Whether MLIR can tell from the types that a subview leaves out the dimensions in `dropped`. Of several of size 1 with
/// equal strides it takes the first to be dropped, and refuses the op if the strides that are then left differ.
pub fn has_clear_drops(cx: &Context, source: Type, slice: &Slice, dropped: &[bool]) -> bool {
    let strides_of =
        |dropped| subview_type(cx, source, slice, dropped).and_then(|ty| strides(cx, ty)).unwrap_or_default().0;
    let (all, kept) = (strides_of(&[]), strides_of(dropped));
    let mut to_drop =
        Vec::from_iter(all.iter().zip(dropped).filter_map(|(&stride, &is_dropped)| is_dropped.then_some(stride)));
    let is_left = |&(&stride, &size): &(&i64, &Index)| {
        let place = to_drop.iter().position(|&other| other == stride).filter(|_| size == Index::Static(1));
        place.map(|place| to_drop.swap_remove(place)).is_none()
    };
    all.iter().zip(&slice.sizes).filter(is_left).map(|(&stride, _)| stride).eq(kept)
}

/// Whether each dimension of the source is left out of the result of a verified `memref.subview`.
pub fn dropped_dims(body: &Body, op: OpId) -> Vec<bool> {
    let (cx, slice) = (body.cx(), Slice::of(body, op));
    let dimensions = |ty: Type| Some(ty.shape(cx)?.iter().copied().zip(strides(cx, ty)?.0));
    let whole = subview_type(cx, body.ty(body.operand(op, 0)), &slice, &[]).and_then(dimensions);
    let mut kept = dimensions(body.ty(body.result(op, 0))).into_iter().flatten().peekable();
    whole.into_iter().flatten().map(|dimension| kept.next_if_eq(&dimension).is_none()).collect()
}

/// The type of a `memref.transpose` whose result has the source's dimension `order[i]` in the place `i`.
pub fn transposed_type(cx: &Context, source: Type, order: &[usize]) -> Option<Type> {
    let (strides, offset) = strides(cx, source)?;
    let permuted = |numbers: &[i64]| Vec::from_iter(order.iter().map(|&dim| numbers[dim]));
    Some(strided_type(cx, source, &permuted(source.shape(cx)?), Some((&permuted(&strides), offset))))
}

/// The type of a `memref.expand_shape` to `shape`.
pub fn expanded_type(cx: &Context, source: Type, groups: &[Range<usize>], shape: &[i64]) -> Option<Type> {
    let (source_strides, offset) = strides(cx, source)?;
    let mut strides = vec![1; shape.len()];
    for (group, mut stride) in groups.iter().zip(source_strides) {
        for index in group.clone().rev() {
            (strides[index], stride) = (stride, product(stride, shape[index]));
        }
    }
    Some(strided_type(cx, source, shape, has_layout(cx, source).then_some((&strides, offset))))
}

/// The type of a `memref.collapse_shape`; `None` if the dimensions of a group are known not to be contiguous.
pub fn collapsed_type(cx: &Context, source: Type, groups: &[Range<usize>]) -> Option<Type> {
    let ((source_strides, offset), sizes) = (strides(cx, source)?, source.shape(cx)?);
    let (mut shape, mut strides) = (Vec::new(), Vec::new());
    for group in groups {
        let own = &sizes[group.clone()];
        shape.push(if own.contains(&DYNAMIC) { DYNAMIC } else { own.iter().copied().fold(1, product) });
        let last = group.clone().rfind(|&index| sizes[index] != 1).unwrap_or(group.start);
        let mut stride = if sizes[last] != DYNAMIC || last == group.start { source_strides[last] } else { DYNAMIC };
        strides.push(stride);
        for index in (group.start..group.end - 1).rev() {
            stride = product(stride, sizes[index + 1]);
            let is_contiguous = sizes[index] == 1 || may_agree(stride, source_strides[index]);
            if !is_contiguous {
                return None;
            }
        }
    }
    Some(strided_type(cx, source, &shape, has_layout(cx, source).then_some((&strides, offset))))
}

/// Whether a type is a memref whose layout is not the identity. As in MLIR, `strided<[1]>` counts as the identity.
pub(crate) fn has_layout(cx: &Context, ty: Type) -> bool {
    let TypeKind::MemRef { layout: Some(layout), .. } = ty.kind(cx) else { return false };
    !matches!(layout.kind(cx), AttrKind::Strided(strides, 0) if **strides == [1])
}

fn row_major(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![1; shape.len()];
    for index in (1..shape.len()).rev() {
        strides[index - 1] = if shape[index] > 0 { product(strides[index], shape[index]) } else { DYNAMIC };
    }
    strides
}

/// Adds `expr * factor` to the strides and the offset.
fn add_terms(expr: &AffineExpr, factor: i64, found: &mut (Vec<i64>, i64)) -> Option<()> {
    match expr {
        AffineExpr::Dim(index) => found.0.get_mut(*index as usize).map(|stride| *stride = sum(*stride, factor)),
        AffineExpr::Binary(AffineOp::Add, terms) => terms.iter().try_for_each(|term| add_terms(term, factor, found)),
        AffineExpr::Binary(AffineOp::Mul, terms) if let Some(scale) = symbolic(&terms[1]) => {
            add_terms(&terms[0], product(factor, scale), found)
        }
        _ => symbolic(expr).map(|value| found.1 = sum(found.1, product(value, factor))),
    }
}

/// The value of an expression in which no dimension occurs.
fn symbolic(expr: &AffineExpr) -> Option<i64> {
    match expr {
        AffineExpr::Dim(_) => None,
        AffineExpr::Constant(value) => Some(*value),
        AffineExpr::Symbol(_) => Some(DYNAMIC),
        AffineExpr::Binary(_, terms) => terms.iter().all(|term| symbolic(term).is_some()).then_some(DYNAMIC),
    }
}

/// Whether two memrefs can have the same shape at run time.
pub(crate) fn shapes_may_agree(cx: &Context, a: Type, b: Type) -> bool {
    a.shape(cx).zip(b.shape(cx)).is_none_or(|(a, b)| spirula::shape::shapes_may_agree(a, b))
}

/// The size of a dimension, as the op that allocates a memref or takes a view of one was given it.
pub fn given_size(body: &Body, memref: Value, axis: usize) -> Option<Index> {
    let (op, shape) = (body.defining_op(memref)?, body.ty(memref).shape(body.cx())?);
    let sizes = match body.kind(op) {
        ALLOC | ALLOCA => Index::merge(shape.iter().copied(), body.operand_group(op, "dynamicSizes")),
        VIEW => Index::merge(shape.iter().copied(), body.operand_group(op, "sizes")),
        REINTERPRET_CAST => body.index_list(op, "sizes"),
        SUBVIEW => {
            let sizes = body.index_list(op, "sizes").into_iter().zip(dropped_dims(body, op));
            sizes.filter_map(|(size, is_dropped)| (!is_dropped).then_some(size)).collect()
        }
        _ => return None,
    };
    sizes.get(axis).copied()
}
