//! The offsets, sizes and strides of ops such as `memref.subview` and `tensor.extract_slice`.

use super::{Index, check_index_list, product, sum};
use crate::{Body, Context, DYNAMIC, NewOp, OpId, Result, View};

/// A part of a tensor or a memref. Each list has an index for each dimension of the whole.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Slice {
    /// Where the part starts.
    pub offsets: Vec<Index>,
    /// How many elements it has.
    pub sizes: Vec<Index>,
    /// How far apart they are.
    pub strides: Vec<Index>,
}

impl Slice {
    /// The slice of an op that has the [lists](Body::index_list) `offsets`, `sizes` and `strides`.
    pub fn of(body: &Body, op: OpId) -> Self {
        let [offsets, sizes, strides] = ["offsets", "sizes", "strides"].map(|name| body.index_list(op, name));
        Self { offsets, sizes, strides }
    }

    /// Adds the three lists to an op, whose earlier operands were given as [groups](NewOp::operand_group).
    pub fn add_to(&self, cx: &Context, new: NewOp) -> NewOp {
        new.index_list(cx, "static_offsets", &self.offsets).index_list(cx, "static_sizes", &self.sizes).index_list(
            cx,
            "static_strides",
            &self.strides,
        )
    }

    /// The same slice, in which constants are static. Negative offsets and sizes stay, as no op may have them static.
    pub fn folded(&self, body: &Body) -> Self {
        let fold = |list: &[Index], least: i64| {
            let fold = |&index: &Index| match index.folded(body) {
                Index::Static(number) if number < least => index,
                folded => folded,
            };
            list.iter().map(fold).collect()
        };
        Self { offsets: fold(&self.offsets, 0), sizes: fold(&self.sizes, 0), strides: fold(&self.strides, i64::MIN) }
    }

    /// The sizes, as a shape has them.
    pub fn shape(&self) -> Vec<i64> {
        self.sizes.iter().map(|size| size.or_dynamic()).collect()
    }

    /// Why the slice is known to reach outside `shape`, if it is.
    pub fn out_of_bounds(&self, shape: &[i64]) -> Option<String> {
        for (index, &extent) in shape.iter().enumerate().filter(|(_, extent)| **extent != DYNAMIC) {
            let [first, size, step] = [&self.offsets, &self.sizes, &self.strides].map(|list| list[index].or_dynamic());
            if first >= extent {
                return Some(format!("offset {index} is out-of-bounds: {first} >= {extent}"));
            }
            let last = sum(first, product(sum(size, -1), step));
            if last >= extent {
                return Some(format!("slice along dimension {index} runs out-of-bounds: {last} >= {extent}"));
            }
        }
        None
    }
}

/// Verifies that an op's [`Slice`] fits a whole of this shape, and gives the numbers of its offsets, sizes and strides.
pub fn check_slice(view: View, op: OpId, shape: &[i64]) -> Result<[Vec<i64>; 3]> {
    let list = |name| check_index_list(view, op, name, shape.len());
    let lists = [list("offsets")?, list("sizes")?, list("strides")?];
    Slice::of(&view, op).out_of_bounds(shape).map_or(Ok(lists), |message| Err(view.error(op, message)))
}

/// Whether each of `sizes` is left out of `reduced`, or `None` if that is not `sizes` less some ones. Of several ones
/// in a row, the first are kept.
///
/// ```
/// assert_eq!(spirula::shape::dropped_dims(&[1, 4, 1, 1], &[4, 1]), Some(vec![true, false, false, true]));
/// assert_eq!(spirula::shape::dropped_dims(&[2, 4], &[4]), None);
/// ```
pub fn dropped_dims(sizes: &[i64], reduced: &[i64]) -> Option<Vec<bool>> {
    let mut kept = reduced.iter().peekable();
    let is_dropped =
        |size: &i64| if kept.next_if_eq(&size).is_some() { Some(false) } else { (*size == 1).then_some(true) };
    let dropped: Option<Vec<bool>> = sizes.iter().map(is_dropped).collect();
    dropped.filter(|_| kept.next().is_none())
}
