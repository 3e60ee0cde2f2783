//! Checks the ops that give another view of a buffer.

use spirula::shape::{check_index_list, check_reassociation, check_slice, may_agree, product, show, sum};
use spirula::{AffineMap, Attr, Context, DYNAMIC, OpId, Result, Signedness, Type, TypeKind, View, ensure};

use crate::layout::{
    collapsed_type, expanded_type, has_layout, shapes_may_agree, strided_type, strides, transposed_type,
};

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

/// The layout and the memory space of a memref, where it has them.
pub fn layout_and_space(cx: &Context, ty: Type) -> (Option<Attr>, Option<Attr>) {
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

/// Whether a `memref.cast` may lead from one type to the other.
pub fn can_cast(cx: &Context, from: Type, to: Type) -> bool {
    are_cast_compatible(cx, from, to, UnitStrides::MustAgree)
}

/// Whether the strides of a dimension of size 1 count. They do in MLIR 22, so passes heed them, but input need not.
#[derive(Clone, Copy, PartialEq)]
enum UnitStrides {
    MustAgree,
    MayDiffer,
}

fn are_cast_compatible(cx: &Context, from: Type, to: Type, units: UnitStrides) -> bool {
    let is_free = |(&a, &b): (&i64, &i64)| units == UnitStrides::MayDiffer && (a == 1 || b == 1);
    let [(from_layout, from_space), (to_layout, to_space)] = [from, to].map(|ty| layout_and_space(cx, ty));
    let layouts_may_agree = |(a, b): (Strided, Strided)| {
        let mut dimensions = a.shape.iter().zip(b.shape).zip(a.strides.iter().zip(&b.strides));
        may_agree(a.offset, b.offset) && dimensions.all(|(sizes, (&a, &b))| is_free(sizes) || may_agree(a, b))
    };
    let is_compatible = match (from.shape(cx), to.shape(cx)) {
        (None, None) => false,
        (Some(_), Some(_)) if from_layout != to_layout => {
            Strided::of(cx, from).zip(Strided::of(cx, to)).is_some_and(layouts_may_agree)
        }
        _ => true,
    };
    let is_alike = from.element(cx) == to.element(cx) && from_space == to_space && shapes_may_agree(cx, from, to);
    is_compatible && is_alike
}

pub(crate) fn cast(view: View, op: OpId) -> Result<()> {
    let [from, to] = types(view, op);
    spirula::shape::check_cast(view, op, are_cast_compatible(view.cx(), from, to, UnitStrides::MayDiffer))
}

pub(crate) fn space_cast(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let [from, to] = types(view, op).map(|ty| (ty.shape(cx), ty.element(cx), layout_and_space(cx, ty).0));
    spirula::shape::check_cast(view, op, from == to)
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

/// A reshape of a memref with the identity layout has that layout too, and any other has the strides of `wanted`.
fn check_reshaped_layout(view: View, op: OpId, wanted: Option<Type>) -> Result<()> {
    let (cx, [source, result]) = (view.cx(), types(view, op));
    let wanted = wanted.and_then(|wanted| strides(cx, wanted));
    let wanted = wanted.ok_or_else(|| view.error(op, "invalid source layout map or collapsing non-contiguous dims"))?;
    if layout_and_space(cx, source).0.is_none() {
        ensure!(
            view,
            op,
            !has_layout(cx, result),
            "expected the result type to have the identity layout, as the source has"
        );
        return Ok(());
    }
    ensure!(
        view,
        op,
        strides(cx, result).as_ref() == Some(&wanted),
        "expected the result type to have the layout strided<[{}], offset: {}>",
        show(&wanted.0),
        show(&[wanted.1])
    );
    Ok(())
}

pub(crate) fn expand(view: View, op: OpId) -> Result<()> {
    let [source, result] = sides(view, op)?;
    let groups = check_reassociation(view, op, source.shape, result.shape)?;
    check_reshaped_layout(view, op, expanded_type(view.cx(), types(view, op)[0], &groups, result.shape))?;
    let given = check_index_list(view, op, "output_shape", result.shape.len())?;
    let wrong = result.shape.iter().zip(given).position(|(&size, given)| size != DYNAMIC && size != given);
    wrong.map_or(Ok(()), |index| Err(view.error(op, format_args!("invalid output shape provided at pos {index}"))))
}

pub(crate) fn collapse(view: View, op: OpId) -> Result<()> {
    let [source, result] = sides(view, op)?;
    let groups = check_reassociation(view, op, result.shape, source.shape)?;
    check_reshaped_layout(view, op, collapsed_type(view.cx(), types(view, op)[0], &groups))
}

pub(crate) fn transpose(view: View, op: OpId) -> Result<()> {
    let (cx, [source, result]) = (view.cx(), sides(view, op)?);
    let map = view.attr(op, "permutation").and_then(|map| map.as_map(cx)).filter(|map| map.is_permutation());
    let order = map.and_then(AffineMap::result_dims).ok_or_else(|| view.error(op, "expected a permutation map"))?;
    ensure!(view, op, order.len() == source.shape.len(), "expected a permutation map of same rank as the input");
    let [from, to] = types(view, op);
    let wanted = transposed_type(cx, from, &order).unwrap_or(from);
    ensure!(
        view,
        op,
        wanted.shape(cx) == Some(result.shape) && strides(cx, wanted) == strides(cx, to),
        "result type '{}' is not equivalent to the canonical transposed input type '{}'",
        cx.display(to),
        cx.display(wanted)
    );
    Ok(())
}

pub(crate) fn of_bytes(view: View, op: OpId) -> Result<()> {
    let (cx, [source, result]) = (view.cx(), types(view, op));
    let is_bytes = source.element(cx) == Type::I8 && source.shape(cx).is_some_and(|shape| shape.len() == 1);
    ensure!(view, op, is_bytes, "operand #0 must be 1D memref of 8-bit signless integer values");
    for (ty, role) in [(source, "base"), (result, "result")] {
        ensure!(view, op, !has_layout(cx, ty), "unsupported map for {role} memref type '{}'", cx.display(ty));
    }
    let is_same_space = layout_and_space(cx, source).1 == layout_and_space(cx, result).1;
    ensure!(view, op, is_same_space, "different memory spaces specified for the base and the view");
    let dynamic = result.shape(cx).into_iter().flatten().filter(|&&size| size == DYNAMIC).count();
    let given = view.operand_group(op, "sizes").len();
    ensure!(view, op, given == dynamic, "incorrect number of size operands for type '{}'", cx.display(result));
    Ok(())
}

pub(crate) fn reshape(view: View, op: OpId) -> Result<()> {
    let (cx, [source, result]) = (view.cx(), types(view, op));
    let sizes = view.ty(view.operand(op, 1));
    let holds_integers = matches!(sizes.element(cx).kind(cx), TypeKind::Index | TypeKind::Int(_, Signedness::Signless));
    let Some(&[length]) = sizes.shape(cx).filter(|_| holds_integers) else {
        return Err(view.error(op, "operand #1 must be 1D memref of signless integer or index values"));
    };
    let is_same_element = source.element(cx) == result.element(cx);
    ensure!(view, op, is_same_element, "element types of source and destination memref types should be the same");
    ensure!(view, op, !has_layout(cx, source), "source memref type should have identity affine map");
    ensure!(view, op, !has_layout(cx, result), "result memref type should have identity affine map");
    let Some(shape) = result.shape(cx) else { return Ok(()) };
    ensure!(
        view,
        op,
        length != DYNAMIC,
        "cannot use shape operand with dynamic length to reshape to statically-ranked memref type"
    );
    ensure!(view, op, length == shape.len() as i64, "length of shape operand differs from the result's memref rank");
    Ok(())
}

pub(crate) fn metadata(view: View, op: OpId) -> Result<()> {
    let (cx, [source, base]) = (view.cx(), types(view, op));
    let (wanted, count) = (strided_type(cx, source, &[], None), 2 + 2 * source.shape(cx).map_or(0, <[_]>::len));
    ensure!(view, op, base == wanted, "expected the base buffer to have the type '{}'", cx.display(wanted));
    let found = view.results(op).len();
    ensure!(view, op, found == count, "expected {count} results, but found {found}");
    Ok(())
}

/// Whether every buffer of type `from` is one of type `to`, so that a cast between them cannot fail.
pub fn always_casts(cx: &Context, from: Type, to: Type) -> bool {
    let (Some(found), Some(wanted)) = (Strided::of(cx, from), Strided::of(cx, to)) else { return from == to };
    // The dynamic strides of the identity layout are not free: they follow from the sizes.
    let (from_layout, to_layout) = (layout_and_space(cx, from).0, layout_and_space(cx, to).0);
    let fits = |(&found, &wanted): (&i64, &i64)| if wanted == DYNAMIC { to_layout.is_some() } else { found == wanted };
    let has_strides = fits((&found.offset, &wanted.offset)) && found.strides.iter().zip(&wanted.strides).all(fits);
    let has_sizes = found.shape.iter().zip(wanted.shape).all(|(&found, &wanted)| wanted == DYNAMIC || found == wanted);
    can_cast(cx, from, to) && has_sizes && (from_layout == to_layout || has_strides)
}
