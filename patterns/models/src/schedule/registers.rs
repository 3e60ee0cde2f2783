//! Tiles a contraction for a driver that runs on the CPU.
//!
//! Such a driver runs a subgroup as the lanes of a vector. A load whose address differs among the lanes is a gather,
//! which is slow, while one that they share is a broadcast. So a workgroup is one subgroup, its lanes spread over one
//! side of the contraction only, and each keeps a tile of sums that uses every gathered value many times.

use super::loops::{even_factor, unroll_reduction};
use super::work::load;
use super::{Schedule, Work};
use crate::graph::{Contraction, element_count};
use crate::kernel::{Kernel, Memory, Packing};
use crate::terms::{Node, Reduce, TensorId, Term, Var};

/// Costs are in units of one multiplication and addition of vectors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiles {
    pub(super) lanes: i64,
    /// The most sums that an invocation keeps.
    pub(super) max_accumulators: i64,
    /// The most products in the body of the loop, which unrolling fills up to.
    pub(super) max_products: i64,
    pub(super) gather_cost: f64,
    pub(super) broadcast_cost: f64,
    /// Fewer workgroups than this leave cores idle.
    pub(super) min_workgroups: f64,
}

const MAX_UNROLL: i64 = 8;
/// What one iteration gathers should stay in registers.
const MAX_GATHERS: i64 = 4;
/// A product in the body of the loop should be computed this often, by all invocations together.
const RUNS_OF_EACH_PRODUCT: f64 = 16_384.0;
const MIN_PRODUCTS: i64 = 8;

/// One side of a tile.
struct Side {
    indices: Vec<Var>,
    /// How many of their points a tile has.
    length: i64,
    /// The number of a tile along this side, and the place in it, as packed weights are addressed.
    tile: Var,
    place: Var,
}

impl Tiles {
    /// With less code for a small contraction, which the driver would take longer to compile than to run many times.
    fn for_products(self, products: f64) -> Self {
        let max_products = ((products / RUNS_OF_EACH_PRODUCT) as i64).clamp(MIN_PRODUCTS, self.max_products);
        Self { max_products, max_accumulators: self.max_accumulators.min(max_products / 2), ..self }
    }

    /// The side that the lanes take, and the sums of an invocation along that and along the other.
    fn choose(self, [first, second]: [f64; 2], batch: f64) -> (usize, i64, i64) {
        let cost = |&(side, gathers, broadcasts): &(usize, i64, i64)| {
            let (spread, shared) = if side == 0 { (first, second) } else { (second, first) };
            let tiles = batch * (spread / (gathers * self.lanes) as f64).ceil() * (shared / broadcasts as f64).ceil();
            let step = (gathers * broadcasts) as f64
                + gathers as f64 * self.gather_cost
                + broadcasts as f64 * self.broadcast_cost;
            (tiles * tiles.max(self.min_workgroups)).sqrt() * step
        };
        let shapes = (1..=MAX_GATHERS)
            .flat_map(|gathers| (1..=self.max_accumulators / gathers).map(move |broadcasts| (gathers, broadcasts)));
        let choices = shapes.flat_map(|(gathers, broadcasts)| [1, 0].map(|side| (side, gathers, broadcasts)));
        choices.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there is a tile of one element")
    }

    pub(super) fn kernel<'t>(
        self,
        schedule: &Schedule,
        mut work: Work<'_, 't>,
        sum: Term,
        contraction: Contraction,
    ) -> Kernel<'t> {
        let (terms, Contraction { mut sides, batch }) = (work.terms, contraction);
        let count = |indices: &[Var]| element_count(terms, work.extents(indices).0).max(1.0);
        let Node::Reduce(reduce) = terms.node(sum) else { unreachable!("a contraction is a reduction") };
        let steps = element_count(terms, reduce.indices.iter().map(|&(_, count)| count));
        let own = self.for_products(count(&work.indices) * steps);
        let (spread, gathers, broadcasts) = own.choose([count(&sides[0]), count(&sides[1])], count(&batch));
        let [spread, shared] = [(spread, gathers * self.lanes), (1 - spread, broadcasts)].map(|(side, length)| {
            let indices = std::mem::take(&mut sides[side]);
            let tiles = terms.div_ceil(work.extents(&indices).1, length);
            Side { indices, length, tile: terms.new_index(tiles), place: terms.new_index(terms.int(length)) }
        });

        let mut reduce = (**reduce).clone();
        // The longest loop goes inside, where it is unrolled.
        reduce.indices.sort_by_key(|&(_, count)| terms.range(count).high);
        for side in [&spread, &shared] {
            reduce.values = pack_weights(&mut work, &reduce, side, &batch);
        }
        let wanted = (own.max_products / (gathers * broadcasts)).clamp(1, MAX_UNROLL);
        let innermost = reduce.indices[reduce.indices.len() - 1].1;
        let unrolled = unroll_reduction(terms, &reduce, even_factor(terms, innermost, wanted).unwrap_or(1));
        work.change(|term| if term == sum { unrolled } else { term });

        // Neighbouring workgroups share what they gather.
        let grid = [&batch[..], &[spread.tile, shared.tile]].concat();
        let (mut kernel, workgroup) = work.launch(schedule, work.extents(&grid).1, self.lanes);
        let tile = work.point(&grid, workgroup);
        let at = |side: &Side, place: Term| {
            let position = terms.substitute(terms.sum(0, [(terms.var(side.tile), side.length), (place, 1)]), &tile);
            let (mut point, exists) = work.nearest_point(&side.indices, position);
            point.push((side.place, place));
            (point, exists)
        };
        let lane = terms.var(kernel.invocation);
        let roots = terms.substitute_all(&work.roots, &tile);
        for (column, has_column) in (0..gathers).map(|gather| at(&spread, terms.offset(lane, gather * self.lanes))) {
            let roots = terms.substitute_all(&roots, &column);
            for (row, has_row) in (0..broadcasts).map(|row| at(&shared, terms.int(row))) {
                work.store(&mut kernel, &terms.substitute_all(&roots, &row), terms.and(has_column, has_row));
            }
        }
        kernel.with_memories(work.memories)
    }
}

/// Has the loads from weights along this side read a copy that is laid out in the order in which a tile reads them.
fn pack_weights(work: &mut Work, reduce: &Reduce, side: &Side, batch: &[Var]) -> Vec<Term> {
    let terms = work.terms;
    let steps = Vec::from_iter(reduce.indices.iter().map(|&(index, _)| index));
    let mut packed = |tensor: TensorId, ty, position: Term| {
        let source = *work.sources.get(tensor.0).filter(|&&source| work.graph.is_constant(source))?;
        let (offset, parts) = terms.parts(position);
        let used =
            |indices: &[Var]| Vec::from_iter(indices.iter().copied().filter(|&index| terms.uses(position, index)));
        let groups = [used(batch), side.indices.clone(), used(&steps)];
        let axis = |&index: &Var| {
            Some((terms.as_int(terms.extent(index))?, parts.iter().find(|part| part.0 == terms.var(index))?.1))
        };
        let axes = groups.each_ref().map(|group| group.iter().map(axis).collect::<Option<Vec<_>>>());
        let [Some(outer), Some(tiled), Some(inner)] = axes else { return None };
        let is_strided = outer.len() + tiled.len() + inner.len() == parts.len();
        if !is_strided || tiled.is_empty() || inner.is_empty() {
            return None;
        }
        let packing = Packing { offset, outer, tiled, inner, tile: side.length };
        let elements: i64 = work.graph.static_shape(source)?.iter().product();
        // A window or a broadcast would repeat the weights.
        let length = packing.length().filter(|&length| length <= elements.saturating_mul(2))?;
        let indices = [&groups[0][..], &[side.tile], &groups[2], &[side.place]].concat();
        let position = terms.linearize(&terms.vars(&indices), &work.extents(&indices).0);
        work.memories.push(Memory::packed(tensor.0, packing, (ty, Some(length))));
        Some(load(terms, work.memories.len() - 1, ty, position))
    };
    terms.rewrite(&reduce.values, &terms.reading_data(&reduce.values), |_, new| match *terms.node(new) {
        Node::Load { tensor, ty, ref indices } => packed(tensor, ty, indices[0]).unwrap_or(new),
        _ => new,
    })
}
