//! Where a memref's elements lie: its strides and offset, any of which may be [`DYNAMIC`].

use spirula::shape::{may_agree, product, sum};
use spirula::{AffineExpr, AffineOp, AttrKind, Context, DYNAMIC, Type, TypeKind};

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
    let agree = |(a, b): (&[i64], &[i64])| a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_agree(a, b));
    a.shape(cx).zip(b.shape(cx)).is_none_or(agree)
}
