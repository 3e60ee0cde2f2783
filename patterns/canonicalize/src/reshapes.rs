//! Finds the one reshape that does what two opposite ones in a row do. Tensors and memrefs share this.

use std::ops::Range;

use spirula::shape::{Index, compose_reassociations};
use spirula::{DYNAMIC, Rewriter, Type};

type Groups = [Range<usize>];

/// A reshape, with the groups of dimensions that it joins or splits.
pub(crate) enum Reshape {
    Same,
    Collapse(Vec<Range<usize>>),
    Expand(Vec<Range<usize>>),
}

/// A size as a number times some unknown sizes. Those come in one order on both sides, so counting them is enough.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Size {
    factor: i64,
    unknowns: usize,
}

impl Size {
    const ONE: Self = Self { factor: 1, unknowns: 0 };

    /// `None` if a size is zero, since equal products then say nothing of their factors.
    fn of(sizes: &[i64]) -> Option<Self> {
        sizes.iter().try_fold(Self::ONE, |total, &size| match size {
            0 => None,
            DYNAMIC => total.times(Self { factor: 1, unknowns: 1 }),
            _ => total.times(Self { factor: size, unknowns: 0 }),
        })
    }

    fn each(sizes: &[i64]) -> Option<Vec<Self>> {
        sizes.chunks(1).map(Self::of).collect()
    }

    fn times(self, other: Self) -> Option<Self> {
        Some(Self { factor: self.factor.checked_mul(other.factor)?, unknowns: self.unknowns + other.unknowns })
    }
}

/// The groups of two reshapes in one direction. There are none if a side has rank 0.
pub(crate) fn composed(coarse: &[Range<usize>], fine: &[Range<usize>]) -> Vec<Range<usize>> {
    if fine.is_empty() { Vec::new() } else { compose_reassociations(coarse, fine) }
}

/// For a source that `split` expands to the shape `middle`, which `joined` then collapses.
pub(crate) fn expand_then_collapse(middle: &[i64], split: &Groups, joined: &Groups) -> Option<Reshape> {
    let sizes =
        |groups: &Groups| groups.iter().map(|group| Size::of(&middle[group.clone()])).collect::<Option<Vec<_>>>();
    between(&sizes(split)?, &sizes(joined)?)
}

/// For a `source` that `joined` collapses, and that `split` then expands to `result`.
pub(crate) fn collapse_then_expand(source: &[i64], joined: &Groups, split: &Groups, result: &[i64]) -> Option<Reshape> {
    if joined.is_empty() {
        return between(&Size::each(source)?, &Size::each(result)?);
    }
    let (mut from, mut to) = (Vec::new(), Vec::new());
    for (before, after) in joined.iter().zip(split) {
        let (before, after) = (&source[before.clone()], &result[after.clone()]);
        let (total, other) = (Size::of(before)?, Size::of(after)?);
        // With one unknown on each side and equal factors, the unknowns are equal.
        let is_known = total == other && total.unknowns <= 1;
        if before.len() > 1 && after.len() > 1 && !is_known {
            return None;
        }
        from.extend(if before.len() == 1 { vec![other] } else { Size::each(before)? });
        to.extend(if after.len() == 1 && before.len() > 1 { vec![total] } else { Size::each(after)? });
    }
    between(&from, &to)
}

fn between(from: &[Size], to: &[Size]) -> Option<Reshape> {
    match from.len().cmp(&to.len()) {
        std::cmp::Ordering::Equal => (from == to).then_some(Reshape::Same),
        std::cmp::Ordering::Greater => regroup(from, to).map(Reshape::Collapse),
        std::cmp::Ordering::Less => regroup(to, from).map(Reshape::Expand),
    }
}

/// The run of `fine` whose product is each of `coarse`. Ones at the end join the last run.
fn regroup(fine: &[Size], coarse: &[Size]) -> Option<Vec<Range<usize>>> {
    let (mut groups, mut end) = (Vec::new(), 0);
    for &wanted in coarse {
        let (start, mut total) = (end, Size::ONE);
        while end == start || total != wanted {
            total = total.times(*fine.get(end)?)?;
            end += 1;
        }
        groups.push(start..end);
    }
    if let Some(last) = groups.last_mut() {
        last.end = fine.len();
    }
    fine[end..].iter().all(|&size| size == Size::ONE).then_some(groups)
}

/// Builds the size of a group from the sizes in it.
pub(crate) fn group_size(rw: &mut Rewriter, sizes: &[Index]) -> Index {
    let (numbers, mut factors) = Index::split(sizes);
    let number = numbers.into_iter().filter(|&size| size != DYNAMIC).fold(1, i64::saturating_mul);
    if number != 1 && !factors.is_empty() {
        factors.push(spirula_arith::int_constant(rw, Type::INDEX, number));
    }
    let total = factors.into_iter().reduce(|a, b| rw.emit(spirula_arith::MULI, &[a, b], Type::INDEX));
    total.map_or(Index::Static(number), Index::Dynamic)
}
