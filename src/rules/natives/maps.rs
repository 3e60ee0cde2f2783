//! The standard natives for affine maps. A `def` may take the name of one.

use super::{Native, NativeFn};
use crate::{AffineMap, Attr, View};

/// The most dimensions of a map that a rule builds from a number.
const MAX_DIMS: usize = 1 << 16;

pub(super) fn natives() -> impl Iterator<Item = Native> {
    [
        compose.into_native("compose_maps"),
        (|view: View, map: Attr| attr(view, read(view, map)?.invert()?)).into_native("invert_map"),
        (|view: View, map: Attr| attr(view, read(view, map)?.simplify())).into_native("simplify_map"),
        evaluate.into_native("evaluate_map"),
        identity.into_native("identity_map"),
        permutation.into_native("permutation_map"),
        (|view: View, map: Attr| Some(read(view, map)?.is_identity())).into_native("is_identity_map"),
        (|view: View, map: Attr| Some(read(view, map)?.is_permutation())).into_native("is_permutation_map"),
        (|view: View, map: Attr| read(view, map).map(|map| vec![map.dims, map.symbols])).into_native("map_inputs"),
        results.into_native("map_results"),
        (|view: View, map: Attr| read(view, map)?.result_dims()).into_native("map_dims"),
    ]
    .into_iter()
}

fn read(view: View<'_>, map: Attr) -> Option<&AffineMap> {
    map.as_map(view.cx())
}

fn attr(view: View, map: AffineMap) -> Option<Attr> {
    map.is_well_formed().then(|| view.cx().map_attr(map))
}

fn compose(view: View, outer: Attr, inner: Attr) -> Option<Attr> {
    let (outer, inner) = (read(view, outer)?, read(view, inner)?);
    if outer.dims as usize != inner.results.len() {
        return None;
    }
    attr(view, outer.compose(inner))
}

fn evaluate(view: View, map: Attr, inputs: Vec<i64>) -> Option<Vec<i64>> {
    read(view, map).filter(|map| map.inputs() == inputs.len())?.evaluate(&inputs)
}

fn identity(view: View, dims: usize) -> Option<Attr> {
    (dims <= MAX_DIMS).then(|| view.cx().map_attr(AffineMap::identity(dims)))
}

fn permutation(view: View, order: Vec<usize>) -> Option<Attr> {
    if order.iter().any(|&dim| dim >= order.len()) {
        return None;
    }
    attr(view, Some(AffineMap::permutation(&order)).filter(AffineMap::is_permutation)?)
}

fn results(view: View, map: Attr) -> Option<Vec<Attr>> {
    let map = read(view, map)?;
    Some(map.results.iter().map(|result| view.cx().map_attr(map.with_results([result.clone()]))).collect())
}
