//! Checks the ops that give another view of a buffer.

use spirula::shape::{check_index_list, check_reassociation, check_slice, may_agree, product, show, sum};
use spirula::{Attr, Context, DYNAMIC, OpId, Result, Type, TypeKind, View, ensure};

use crate::layout::{shapes_may_agree, strides};

/// A ranked memref type with a linear layout.
#[derive(Default)]
struct Strided<'a> {
    shape: &'a [i64],
    strides: Vec<i64>,
    offset: i64,
}

impl<'a> Strided<'a> {
    fn of(cx: &'a Context, ty: Type) -> Option<Self> {
        let (strides, offset) = strides(cx, ty)?;
        Some(Self { shape: ty.shape(cx)?, strides, offset })
    }
}

fn layout_and_space(cx: &Context, ty: Type) -> (Option<Attr>, Option<Attr>) {
    if let TypeKind::MemRef { layout, space, .. } = *ty.kind(cx) { (layout, space) } else { (None, None) }
}

fn types(view: View, op: OpId) -> [Type; 2] {
    [view.operand(op, 0), view.result(op, 0)].map(|value| view.ty(value))
}

/// The source and the result of a view, which hold the same elements in the same memory space.
fn sides(view: View<'_>, op: OpId) -> Result<[Strided<'_>; 2]> {
    let (cx, [source, result]) = (view.cx(), types(view, op));
    let both = || format!("source type '{}' and result memref type '{}'", cx.display(source), cx.display(result));
    let is_same_space = layout_and_space(cx, source).1 == layout_and_space(cx, result).1;
    ensure!(view, op, is_same_space, "different memory spaces specified for {}", both());
    ensure!(view, op, source.element(cx) == result.element(cx), "different element types specified for {}", both());
    Ok([source, result].map(|ty| Strided::of(cx, ty).unwrap_or_default()))
}

pub(crate) fn cast(view: View, op: OpId) -> Result<()> {
    let (cx, [from, to]) = (view.cx(), types(view, op));
    let [(from_layout, from_space), (to_layout, to_space)] = [from, to].map(|ty| layout_and_space(cx, ty));
    let layouts_may_agree = |(a, b): (Strided, Strided)| {
        let mut dimensions = a.shape.iter().zip(b.shape).zip(a.strides.iter().zip(&b.strides));
        may_agree(a.offset, b.offset)
            && dimensions.all(|(sizes, (&a, &b))| *sizes.0 == 1 || *sizes.1 == 1 || may_agree(a, b))
    };
    let is_compatible = match (from.shape(cx), to.shape(cx)) {
        (None, None) => false,
        (Some(_), Some(_)) if from_layout != to_layout => {
            Strided::of(cx, from).zip(Strided::of(cx, to)).is_some_and(layouts_may_agree)
        }
        _ => true,
    };
    let is_alike = from.element(cx) == to.element(cx) && from_space == to_space && shapes_may_agree(cx, from, to);
    ensure!(
        view,
        op,
        is_compatible && is_alike,
        "operand type '{}' and result type '{}' are cast incompatible",
        cx.display(from),
        cx.display(to)
    );
    Ok(())
}

pub(crate) fn reinterpret_cast(view: View, op: OpId) -> Result<()> {
    let [_, result] = sides(view, op)?;
    for (name, declared) in [("offsets", &[result.offset][..]), ("sizes", result.shape), ("strides", &result.strides)] {
        let given = check_index_list(view, op, name, declared.len())?;
        let fits = declared.iter().zip(&given).all(|(&declared, &given)| declared == DYNAMIC || declared == given);
        ensure!(
            view,
            op,
            fits,
            "expected result type with {name} = [{}] instead of [{}]",
            show(&given),
            show(declared)
        );
    }
    Ok(())
}

pub(crate) fn subview(view: View, op: OpId) -> Result<()> {
    let [source, result] = sides(view, op)?;
    let [offsets, sizes, steps] = check_slice(view, op, source.shape)?;
    let strides: Vec<i64> = source.strides.iter().zip(&steps).map(|(&stride, &step)| product(stride, step)).collect();
    let offset = source
        .strides
        .iter()
        .zip(&offsets)
        .fold(source.offset, |total, (&stride, &at)| sum(total, product(stride, at)));
    let mut kept = result.shape.iter().zip(&result.strides).peekable();
    let drops_only_ones =
        sizes.iter().zip(&strides).all(|dimension| kept.next_if_eq(&dimension).is_some() || *dimension.0 == 1);
    ensure!(
        view,
        op,
        drops_only_ones && kept.next().is_none() && offset == result.offset,
        "expected result type to have sizes [{}], strides [{}] and offset {}, or to be a rank-reduced version of that",
        show(&sizes),
        show(&strides),
        show(&[offset])
    );
    Ok(())
}

/// A reshape of a memref with the identity layout has that layout too, and any other has `strides`.
fn check_reshaped_layout(view: View, op: OpId, [source, result]: &[Strided; 2], strides: &[i64]) -> Result<()> {
    let [from, to] = types(view, op).map(|ty| layout_and_space(view.cx(), ty).0);
    match from {
        None => {
            ensure!(view, op, to.is_none(), "expected the result type to have the identity layout, as the source has")
        }
        Some(_) => ensure!(
            view,
            op,
            result.strides == strides && result.offset == source.offset,
            "expected the result type to have the layout strided<[{}], offset: {}>",
            show(strides),
            show(&[source.offset])
        ),
    }
    Ok(())
}

pub(crate) fn expand(view: View, op: OpId) -> Result<()> {
    let both @ [source, result] = &sides(view, op)?;
    let mut strides = vec![1; result.shape.len()];
    for (group, mut stride) in
        check_reassociation(view, op, source.shape, result.shape)?.into_iter().zip(source.strides.iter().copied())
    {
        for index in group.rev() {
            (strides[index], stride) = (stride, product(stride, result.shape[index]));
        }
    }
    check_reshaped_layout(view, op, both, &strides)?;
    let given = check_index_list(view, op, "output_shape", result.shape.len())?;
    let wrong = result.shape.iter().zip(given).position(|(&size, given)| size != DYNAMIC && size != given);
    wrong.map_or(Ok(()), |index| Err(view.error(op, format_args!("invalid output shape provided at pos {index}"))))
}

pub(crate) fn collapse(view: View, op: OpId) -> Result<()> {
    let both @ [source, result] = &sides(view, op)?;
    let mut strides = Vec::new();
    for group in check_reassociation(view, op, result.shape, source.shape)? {
        let last = group.clone().rfind(|&index| source.shape[index] != 1).unwrap_or(group.start);
        let mut stride =
            if source.shape[last] != DYNAMIC || last == group.start { source.strides[last] } else { DYNAMIC };
        strides.push(stride);
        for index in (group.start..group.end - 1).rev() {
            stride = product(stride, source.shape[index + 1]);
            let is_contiguous = source.shape[index] == 1 || may_agree(stride, source.strides[index]);
            ensure!(view, op, is_contiguous, "invalid source layout map or collapsing non-contiguous dims");
        }
    }
    check_reshaped_layout(view, op, both, &strides)
}
