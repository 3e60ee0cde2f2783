//! How the shapes of a structured op's operands bound its loops.

use spirula::shape::may_agree;
use spirula::{AffineExpr, AffineMap, DYNAMIC};

/// The most loops that an op may have, and the greatest rank of its operands.
pub(crate) const MAX_LOOPS: usize = 256;

/// Each loop that alone indexes a dimension, with that dimension's size.
fn bounds<'a>(maps: &'a [AffineMap], shapes: &'a [&[i64]]) -> impl Iterator<Item = (usize, i64)> + 'a {
    let dims = maps.iter().zip(shapes).flat_map(|(map, shape)| map.results.iter().zip(*shape));
    dims.filter_map(|(expr, &size)| Some((expr.as_dim()?, size)))
}

/// The trip count of each loop of an op with these maps and operand shapes, or [`DYNAMIC`].
///
/// It is `None` if no operand bounds some loop, or if the shapes contradict each other. A pass asks this before it
/// gives an op other maps or more static shapes.
pub fn loop_sizes(maps: &[AffineMap], shapes: &[&[i64]]) -> Option<Vec<i64>> {
    let mut sizes = vec![None; maps.first().map_or(0, |map| map.dims as usize)];
    for (index, size) in bounds(maps, shapes) {
        let known = sizes[index].unwrap_or(DYNAMIC);
        if !may_agree(known, size) {
            return None;
        }
        sizes[index] = Some(if known == DYNAMIC { size } else { known });
    }
    if sizes.len() > MAX_LOOPS || shapes.iter().any(|shape| shape.len() > MAX_LOOPS) {
        return None;
    }
    let sizes = sizes.into_iter().collect::<Option<_>>()?;
    check_sizes(maps, shapes).ok().map(|()| sizes)
}

/// As in MLIR, sizes are compared only if the first operand that bounds each loop has a static size there.
pub(crate) fn check_sizes(maps: &[AffineMap], shapes: &[&[i64]]) -> Result<(), String> {
    let mut sizes = vec![None; maps.first().map_or(0, |map| map.dims as usize)];
    bounds(maps, shapes).for_each(|(index, size)| _ = sizes[index].get_or_insert(size));
    let last_index = |size: Option<i64>| size.filter(|&size| size != DYNAMIC).map(|size| size - 1);
    let Some(last) = sizes.into_iter().map(last_index).collect::<Option<Vec<i64>>>() else { return Ok(()) };
    let first = vec![0; last.len()];
    for (index, (map, shape)) in maps.iter().zip(shapes).enumerate() {
        for (dim, (expr, &size)) in map.results.iter().zip(*shape).enumerate() {
            if size == DYNAMIC || size == 0 {
                continue;
            }
            let ends = expr.evaluate(&first, &[]).zip(expr.evaluate(&last, &[]));
            let (start, end) = ends.ok_or_else(|| format!("cannot evaluate indexing_map #{index}"))?;
            let needed = start.max(end).saturating_add(1);
            let is_exact = matches!(expr, AffineExpr::Dim(_));
            if start.min(end) < 0 && !is_exact {
                return Err(format!("has a negative index at dimension #{dim} of operand #{index}"));
            } else if size < needed || (is_exact && size != end + 1) {
                let (bound, needed) = if is_exact { ("", end + 1) } else { ("at least ", needed) };
                return Err(format!(
                    "expected dimension #{dim} of operand #{index} to be {bound}{needed}, but found {size}"
                ));
            }
        }
    }
    Ok(())
}
