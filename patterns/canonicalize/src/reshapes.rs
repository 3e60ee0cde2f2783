//! Finds the one reshape that does what two opposite ones in a row do. Tensors and memrefs share this.

use std::ops::Range;

use spirula::shape::{compose_reassociations, reassociation};
use spirula::{DYNAMIC, OpId, View};

type Groups = [Range<usize>];

/// The groups of dimensions that one reshape joins or splits to do what `first` and then `second` do.
pub(crate) fn direct_groups(view: View, first: OpId, second: OpId) -> Option<Vec<Vec<usize>>> {
    let values = [view.operand(first, 0), view.operand(second, 0), view.result(second, 0)];
    let [source, middle, result] = values.map(|value| view.ty(value).shape(view.cx()).unwrap_or_default());
    let (before, after) = (reassociation(&view, first), reassociation(&view, second));
    let expands = |op| matches!(view.kind(op), spirula_tensor::EXPAND_SHAPE | spirula_memref::EXPAND_SHAPE);
    let groups = match (expands(first), expands(second)) {
        (false, false) => composed(&after, &before),
        (true, true) => composed(&before, &after),
        (true, false) => expand_then_collapse(middle, &before, &after)?,
        (false, true) => collapse_then_expand(source, &before, &after, result)?,
    };
    Some(groups.into_iter().map(Vec::from_iter).collect())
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
fn composed(coarse: &[Range<usize>], fine: &[Range<usize>]) -> Vec<Range<usize>> {
    if fine.is_empty() { Vec::new() } else { compose_reassociations(coarse, fine) }
}

/// For a source that `split` expands to the shape `middle`, which `joined` then collapses.
fn expand_then_collapse(middle: &[i64], split: &Groups, joined: &Groups) -> Option<Vec<Range<usize>>> {
    let sizes =
        |groups: &Groups| groups.iter().map(|group| Size::of(&middle[group.clone()])).collect::<Option<Vec<_>>>();
    between(&sizes(split)?, &sizes(joined)?)
}

/// For a `source` that `joined` collapses, and that `split` then expands to `result`.
fn collapse_then_expand(source: &[i64], joined: &Groups, split: &Groups, result: &[i64]) -> Option<Vec<Range<usize>>> {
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

fn between(from: &[Size], to: &[Size]) -> Option<Vec<Range<usize>>> {
    match from.len().cmp(&to.len()) {
        std::cmp::Ordering::Equal => (from == to).then(|| (0..from.len()).map(|dim| dim..dim + 1).collect()),
        std::cmp::Ordering::Greater => regroup(from, to),
        std::cmp::Ordering::Less => regroup(to, from),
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
