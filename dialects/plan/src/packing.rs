//! The order that `plan.pack` puts elements in.

use spirula::{Body, Context, NewOp, OpId, Result, Type, View};

/// The size of an axis, and how far apart its elements are in the source.
type Axis = (i64, i64);

/// A strided view of a flat source, whose `tiled` axes are flattened and cut into tiles.
///
/// The result is indexed by the `outer` axes, the tile, the `inner` axes, and last the place in the tile. Zeros fill
/// up the last tile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packing {
    /// The position of the view's first element.
    pub offset: i64,
    /// The axes outside a tile.
    pub outer: Vec<Axis>,
    /// The axes that are cut into tiles.
    pub tiled: Vec<Axis>,
    /// The axes that a tile is read along.
    pub inner: Vec<Axis>,
    /// How many points of the `tiled` axes a tile has.
    pub tile: i64,
}

fn count(axes: &[Axis]) -> Option<i64> {
    axes.iter().try_fold(1_i64, |count, &(size, _)| count.checked_mul(size).filter(|_| size > 0))
}

/// The distance of each point of the axes from the first, in row-major order.
fn distances(axes: &[Axis]) -> Vec<i64> {
    let along = |earlier: Vec<i64>, &(size, stride): &Axis| {
        earlier.iter().flat_map(|&start| (0..size).map(move |index| start + index * stride)).collect()
    };
    axes.iter().fold(vec![0], along)
}

impl Packing {
    /// What a `plan.pack` states.
    pub fn of(body: &Body, op: OpId) -> Option<Self> {
        let axes = |name| {
            let numbers = Vec::from_iter(body.attr(op, name)?.as_int_array(body.cx())?);
            let (pairs, rest) = numbers.as_chunks();
            rest.is_empty().then(|| pairs.iter().map(|&[size, stride]| (size, stride)).collect())
        };
        let (offset, tile) = (body.int_attr(op, "offset")?, body.int_attr(op, "tile")?);
        Some(Self { offset, outer: axes("outer")?, tiled: axes("tiled")?, inner: axes("inner")?, tile })
    }

    /// A `plan.pack` that lacks its operand and result.
    pub fn op(&self, cx: &Context) -> NewOp {
        let axes = |axes: &[Axis]| cx.int_array_attr(Type::I64, axes.iter().flat_map(|&(size, stride)| [size, stride]));
        NewOp::new(crate::PACK)
            .attr("offset", cx.int_attr(Type::I64, self.offset))
            .attr("outer", axes(&self.outer))
            .attr("tiled", axes(&self.tiled))
            .attr("inner", axes(&self.inner))
            .attr("tile", cx.int_attr(Type::I64, self.tile))
    }

    /// How many elements the result has, unless a size is not positive or they overflow.
    pub fn length(&self) -> Option<i64> {
        let tiles = (count(&self.tiled)? - 1).checked_div(self.tile).filter(|_| self.tile > 0)? + 1;
        [count(&self.outer)?, tiles, count(&self.inner)?].into_iter().try_fold(self.tile, i64::checked_mul)
    }

    /// Whether the view lies inside a source of this many elements.
    fn fits(&self, elements: i64) -> bool {
        let reach = |pick: fn(i128, i128) -> i128| {
            let axes = self.outer.iter().chain(&self.tiled).chain(&self.inner);
            axes.fold(i128::from(self.offset), |end, &(size, stride)| {
                end.saturating_add(pick(0, i128::from(size - 1) * i128::from(stride)))
            })
        };
        reach(i128::min) >= 0 && reach(i128::max) < elements.into()
    }

    /// Writes the result of a verified op over zeros.
    pub fn apply<T: Copy>(&self, source: &[T], result: &mut [T]) {
        let [outer, tiled, inner] = [&self.outer, &self.tiled, &self.inner].map(|axes| distances(axes));
        let tile_size = self.tile as usize;
        let tiles =
            outer.iter().flat_map(|&start| tiled.chunks(tile_size).map(move |tile| (self.offset + start, tile)));
        for ((start, tile), panel) in tiles.zip(result.chunks_mut(tile_size * inner.len())) {
            for (step, row) in inner.iter().zip(panel.chunks_mut(tile_size)) {
                row.iter_mut()
                    .zip(tile)
                    .for_each(|(element, place)| *element = source[(start + step + place) as usize]);
            }
        }
    }
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let elements = |value| {
        view.ty(value)
            .shape(view.cx())?
            .iter()
            .try_fold(1_i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0))
    };
    let Some((packing, length)) =
        Packing::of(&view, op).and_then(|packing| packing.length().map(|length| (packing, length)))
    else {
        return Err(view.error(op, "needs a positive tile, and a positive size and a stride for each axis"));
    };
    if !elements(view.operand(op, 0)).is_some_and(|elements| packing.fits(elements)) {
        return Err(view.error(op, "reads outside its source"));
    }
    if elements(view.result(op, 0)) != Some(length) {
        return Err(view.error(op, format_args!("gives {length} elements, which its type must have")));
    }
    Ok(())
}
