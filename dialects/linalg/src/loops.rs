//! The loops of each kind of structured op: their iterator kinds, and the map by which they index each operand.

use spirula::{AffineExpr, AffineMap, Attr, AttrKind, Body, Context, OpId, Param};

use crate::sizes::MAX_LOOPS;
use crate::structured::operand_shape;
use crate::{ITERATOR_TYPE, IteratorKind};

/// Where an op's loops come from. Strings are in the notation of the [table](crate::table).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loops {
    /// `indexing_maps` and `iterator_types`.
    Given,
    /// A parallel loop for each dimension of the output, which indexes all operands but scalars alike.
    Lanewise,
    /// The same, unless the op has `indexing_maps`.
    Elementwise,
    Reduce,
    Transpose,
    Broadcast,
    /// `indexing_maps`, of which the output's has the parallel loops.
    Contraction,
    Fixed(&'static str, &'static str),
    /// As `Fixed`, unless the op has `indexing_maps`.
    Matmul(&'static str, &'static str),
    /// As `Fixed`, with `strides` and `dilations`.
    Window(&'static str, &'static str),
}

impl Loops {
    /// `None` if the op's attributes do not make sense.
    pub(crate) fn of(self, body: &Body, op: OpId) -> Option<(Vec<AffineMap>, Vec<IteratorKind>)> {
        let (cx, operands) = (body.cx(), body.operands(op));
        let rank = |index: usize| Some(operand_shape(cx, body.ty(*operands.get(index)?)).len());
        let last_rank = || rank(operands.len().checked_sub(1)?);
        let given = || body.attr(op, "indexing_maps").and_then(|attr| maps_of_attr(cx, attr));
        let list = |name, limit: usize| -> Option<Vec<usize>> {
            let numbers = body.attr(op, name)?.as_int_array(cx)?;
            numbers.map(|number| usize::try_from(number).ok().filter(|&number| number < limit)).collect()
        };
        let parallel = |count| vec![IteratorKind::Parallel; count];
        Some(match self {
            Self::Given => (given()?, iterators_of_attr(cx, body.attr(op, "iterator_types")?)?),
            Self::Lanewise => {
                let count = last_rank()?;
                let map = |index| AffineMap::projection(count, 0..if rank(index) == Some(0) { 0 } else { count });
                ((0..operands.len()).map(map).collect(), parallel(count))
            }
            Self::Elementwise => {
                let count = last_rank()?;
                (given().unwrap_or_else(|| vec![AffineMap::identity(count); operands.len()]), parallel(count))
            }
            Self::Reduce => {
                let count = rank(0)?;
                let reduced = list("dimensions", count)?;
                let mut maps = vec![AffineMap::identity(count); operands.len() / 2];
                maps.resize(
                    operands.len(),
                    AffineMap::projection(count, (0..count).filter(|dim| !reduced.contains(dim))),
                );
                (maps, (0..count).map(|dim| IteratorKind::reduction_if(reduced.contains(&dim))).collect())
            }
            Self::Transpose => {
                let count = last_rank()?;
                let permutation = list("permutation", count)?;
                let inverse = (0..count).map(|dim| permutation.iter().position(|&source| source == dim));
                let inverse: Vec<usize> = inverse.collect::<Option<_>>()?;
                (vec![AffineMap::projection(count, inverse), AffineMap::identity(count)], parallel(count))
            }
            Self::Broadcast => {
                let count = last_rank()?;
                let added = list("dimensions", count)?;
                let input = AffineMap::projection(count, (0..count).filter(|dim| !added.contains(dim)));
                (vec![input, AffineMap::identity(count)], parallel(count))
            }
            Self::Contraction => {
                let maps = given()?;
                let output = maps.last().filter(|map| map.dims as usize <= MAX_LOOPS)?;
                let kind = |dim| IteratorKind::reduction_if(!output.results.contains(&AffineExpr::Dim(dim)));
                let iterators = (0..output.dims).map(kind).collect();
                (maps, iterators)
            }
            Self::Fixed(loops, operands) => (spelled_maps(loops, operands, &[], &[]), spelled_iterators(loops)),
            Self::Matmul(loops, operands) => {
                (given().unwrap_or_else(|| spelled_maps(loops, operands, &[], &[])), spelled_iterators(loops))
            }
            Self::Window(loops, operands) => {
                let count = window_count(operands);
                let (strides, dilations) = (steps(body, op, "strides", count)?, steps(body, op, "dilations", count)?);
                (spelled_maps(loops, operands, &strides, &dilations), spelled_iterators(loops))
            }
        })
    }
}

fn spelled_iterators(loops: &str) -> Vec<IteratorKind> {
    loops.bytes().map(|letter| IteratorKind::reduction_if(letter.is_ascii_uppercase())).collect()
}

/// A stride or dilation that the lists lack is one.
pub(crate) fn spelled_maps(loops: &str, operands: &str, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
    let dim = |letter: &str| AffineExpr::Dim(loops.find(letter).expect("a row indexes by its own loops") as u32);
    let map = |operand: &str| {
        let mut windows = 0..;
        let index = |word: &str| {
            let Some(inner) = word.get(1..2) else { return dim(word) };
            let window = windows.next().unwrap_or_default();
            let step = |steps: &[i64]| steps.get(window).copied().unwrap_or(1);
            dim(&word[..1]) * step(strides) + dim(inner) * step(dilations)
        };
        AffineMap::new(loops.len(), 0, operand.split_whitespace().map(index))
    };
    operands.split(',').map(map).collect()
}

pub(crate) fn window_count(operands: &str) -> usize {
    operands.split([',', ' ']).filter(|word| word.len() == 2).count()
}

/// The `count` numbers of `strides` or `dilations`.
pub(crate) fn steps(body: &Body, op: OpId, name: &str, count: usize) -> Option<Vec<i64>> {
    let cx = body.cx();
    let Some(attr) = body.attr(op, name) else { return Some(vec![1; count]) };
    let AttrKind::Dense(ty, bytes) = attr.kind(cx) else { return None };
    if ty.shape(cx)? != [count as i64] || ty.element(cx) != spirula::Type::I64 {
        return None;
    }
    let numbers = bytes.as_chunks::<8>().0.iter().map(|&chunk| i64::from_le_bytes(chunk));
    Some(numbers.cycle().take(count).collect())
}

pub(crate) fn maps_of_attr(cx: &Context, attr: Attr) -> Option<Vec<AffineMap>> {
    attr.as_array(cx)?.iter().map(|item| item.as_map(cx).cloned()).collect()
}

pub(crate) fn maps_attr(cx: &Context, maps: &[AffineMap]) -> Attr {
    let items: Vec<Attr> = maps.iter().map(|map| cx.map_attr(map.clone())).collect();
    cx.array_attr(&items)
}

pub(crate) fn iterators_of_attr(cx: &Context, attr: Attr) -> Option<Vec<IteratorKind>> {
    let kind = |item: &Attr| Some(IteratorKind::reduction_if(item.params(cx, ITERATOR_TYPE)?.first()?.as_int()? == 1));
    attr.as_array(cx)?.iter().map(kind).collect()
}

pub(crate) fn iterators_attr(cx: &Context, iterators: &[IteratorKind]) -> Attr {
    let items: Vec<Attr> =
        iterators.iter().map(|&kind| cx.dialect_attr(ITERATOR_TYPE, &[Param::Int(kind as i64)])).collect();
    cx.array_attr(&items)
}
