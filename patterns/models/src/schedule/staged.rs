//! Tiles a contraction for a GPU.
//!
//! A workgroup computes a tile of the result. For each few steps of the sum, its invocations together copy both
//! operands' slices into workgroup memory, and each then multiplies out its own small tile from there.

use super::loops::unroll_reduction;
use super::matrices::Matrices;
use super::work::load;
use super::{Schedule, Work};
use crate::graph::{Contraction, element_count};
use crate::kernel::{Kernel, Memory, Store};
use crate::terms::{Node, Reduce, Term, Terms, Var};

/// Each pair is along the rows and then along the columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiles {
    /// The invocations of a workgroup.
    pub(super) invocations: [i64; 2],
    /// The most elements of one invocation.
    pub(super) elements: [i64; 2],
    /// How many steps of the sum are staged at a time.
    pub(super) depth: i64,
}

/// A side with fewer points than this shares too little to be worth staging.
const MIN_SIDE: f64 = 4.0;

/// The slices of both operands in workgroup memory. Each has a row for each step of the sum.
pub(super) struct Staged {
    pub(super) memories: [usize; 2],
    /// The lengths of their rows, which are the sides of the workgroup's tile.
    pub(super) lengths: [i64; 2],
    depth: i64,
    /// The index of the loop that stages them.
    pub(super) round: Var,
    /// Where an element of the result is in the tile.
    pub(super) places: [Var; 2],
}

impl Staged {
    /// The sum for one element, from the staged slices.
    fn sum(&self, terms: &Terms, whole: &Reduce) -> Reduce {
        let &Node::Op { kind: multiply, ty, .. } = terms.node(whole.values[0]) else {
            unreachable!("a contraction sums products")
        };
        let step = terms.new_index(terms.int(self.depth));
        let factors = [0, 1].map(|side| {
            let position = terms.sum(0, [(terms.var(step), self.lengths[side]), (terms.var(self.places[side]), 1)]);
            load(terms, self.memories[side], ty, position)
        });
        let indices = [self.round, step].map(|index| (index, terms.extent(index))).into();
        Reduce { indices, values: vec![terms.apply(multiply, &factors)], ..*whole }
    }
}

impl Tiles {
    /// The sides of a workgroup's tile.
    pub(super) fn lengths(self) -> [i64; 2] {
        [0, 1].map(|side| self.elements[side] * self.invocations[side])
    }

    /// With no more elements than a result of these sides needs.
    fn within(self, terms: &Terms, counts: [Term; 2]) -> Self {
        let needed = |side: usize| terms.range(terms.div_ceil(counts[side], self.invocations[side])).high;
        Self { elements: [0, 1].map(|side| needed(side).clamp(1, self.elements[side])), ..self }
    }

    pub(super) fn suit(self, work: &Work, sum: Term, contraction: &Contraction) -> bool {
        let Node::Reduce(reduce) = work.terms.node(sum) else { return false };
        let steps = work.terms.product(reduce.indices.iter().map(|&(_, count)| count));
        let is_wide = |side: &Vec<Var>| element_count(work.terms, work.extents(side).0) >= MIN_SIDE;
        work.terms.range(steps).high > self.depth && contraction.sides.iter().all(is_wide)
    }

    pub(super) fn kernel<'t>(
        self,
        schedule: &Schedule,
        mut work: Work<'_, 't>,
        sum: Term,
        contraction: Contraction,
    ) -> Kernel<'t> {
        let (terms, Contraction { mut sides, batch }) = (work.terms, contraction);
        let Node::Reduce(reduce) = terms.node(sum) else { unreachable!("a contraction is a reduction") };
        let mut operands = Contraction::operands(terms, reduce).expect("a contraction has two operands");
        // The columns are the side along which the result is contiguous.
        if work.indices.last().is_some_and(|last| sides[0].contains(last)) {
            sides.swap(0, 1);
            operands.swap(0, 1);
        }
        let counts = sides.each_ref().map(|side| work.extents(side).1);
        let matrices = schedule.matrices.zip(Matrices::factors(terms, operands));
        let own = match matrices {
            Some((matrices, factors)) => {
                operands = factors;
                matrices.tiles()
            }
            None => self.within(terms, counts),
        };
        let Self { invocations, elements, depth } = own;
        let lengths = own.lengths();
        let tiles = [0, 1].map(|side| terms.new_index(terms.div_ceil(counts[side], lengths[side])));

        let size = invocations[0] * invocations[1];
        let grid = [&batch[..], &tiles].concat();
        let (mut kernel, workgroup) = work.launch(schedule, work.extents(&grid).1, size);
        let (tile, invocation) = (work.point(&grid, workgroup), terms.var(kernel.invocation));
        let position = |side: usize, place: Term| {
            terms.substitute(terms.sum(0, [(terms.var(tiles[side]), lengths[side]), (place, 1)]), &tile)
        };

        let (steps, step_counts): (Vec<Var>, Vec<Term>) = reduce.indices.iter().copied().unzip();
        let step_count = terms.product(step_counts.iter().copied());
        let round = terms.new_index(terms.div_ceil(step_count, depth));
        let mut copies = Vec::new();
        let first_memory = work.memories.len();
        for (side, &operand) in operands.iter().enumerate() {
            let (ty, length) = (terms.ty(operand), lengths[side]);
            work.memories.push(Memory::shared(ty, [depth, length]));
            // Neighbouring invocations load neighbouring elements.
            let runs_along_sum = work.is_contiguous(operand, steps[steps.len() - 1]);
            for number in (0..length * depth / size).map(|pass| terms.offset(invocation, pass * size)) {
                let (high, low) = terms.div_rem(number, terms.int(if runs_along_sum { depth } else { length }));
                let (place, own_step) = if runs_along_sum { (high, low) } else { (low, high) };
                let whole_step = terms.sum(0, [(terms.var(round), depth), (own_step, 1)]);
                let along_sum = terms.delinearize(terms.min(whole_step, terms.offset(step_count, -1)), &step_counts);
                let mut point = work.nearest_point(&sides[side], position(side, place)).0;
                point.extend(steps.iter().copied().zip(along_sum).chain(tile.iter().copied()));
                let value = terms.select(
                    terms.less(whole_step, step_count),
                    terms.substitute(operand, &point),
                    terms.number(ty, 0.0),
                );
                let position = terms.sum(0, [(own_step, length), (place, 1)]);
                copies.push(Store { memory: first_memory + side, position, value, condition: terms.truth(true) });
            }
        }
        kernel.staging = Some((round, copies));

        let places = lengths.map(|length| terms.new_index(terms.int(length)));
        let staged = Staged { memories: [first_memory, first_memory + 1], lengths, depth, round, places };
        let tiled = match matrices {
            Some((matrices, _)) => matrices.multiply(&mut work, &mut kernel, &staged, reduce.initial),
            None => unroll_reduction(terms, &staged.sum(terms, reduce), schedule.unroll),
        };
        work.change(|term| if term == sum { tiled } else { term });

        let (row, column) = terms.div_rem(invocation, terms.int(invocations[1]));
        let at = |side: usize, element: i64| {
            let place = terms.sum(element, [([row, column][side], elements[side])]);
            let (mut point, exists) = work.nearest_point(&sides[side], position(side, place));
            point.push((places[side], place));
            (point, exists)
        };
        let roots = terms.substitute_all(&work.roots, &tile);
        for (row, has_row) in (0..elements[0]).map(|element| at(0, element)) {
            let roots = terms.substitute_all(&roots, &row);
            for (column, has_column) in (0..elements[1]).map(|element| at(1, element)) {
                work.store(&mut kernel, &terms.substitute_all(&roots, &column), terms.and(has_row, has_column));
            }
        }
        kernel.with_memories(work.memories)
    }
}
