//! Multiplies staged slices as cooperative matrices.
//!
//! Four subgroups, two by two, each keep two by two matrices of sums. Vulkan does not say which invocation holds which
//! element of a matrix, so the sums go through workgroup memory to the invocations that finish and store them.

use spirula::Type;
use spirula_arith as arith;
use spirula_gpu::{self as gpu, MatrixRole, MatrixType};
use spirula_spirv::{Capability, TargetEnv};

use super::Work;
use super::staged::{Staged, Tiles};
use super::work::load;
use crate::kernel::{Kernel, Memory, Store};
use crate::terms::{Term, Terms, Var};

/// How many subgroups lie along a side of a tile, how many matrices each has along it, and how many are staged in depth.
const PAIR: i64 = 2;
const SUBGROUPS: i64 = PAIR * PAIR;
/// An invocation stores this many neighbouring elements.
const STORED_COLUMNS: i64 = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Matrices {
    /// M, N and K.
    sizes: [i64; 3],
    /// A device may choose smaller subgroups. A workgroup then has more than it needs, and those store no sums.
    max_subgroup_size: i64,
}

impl Matrices {
    /// The largest matrices that the target has, and has room for.
    pub(super) fn of(target: &TargetEnv) -> Option<Self> {
        let needed = [Capability::CooperativeMatrixKHR, Capability::VulkanMemoryModel, Capability::Float16];
        let device = target.device().filter(|_| needed.iter().all(|&capability| target.allows(capability)))?;
        let max_subgroup_size = device.max_subgroup_size.filter(|size| [4, 8, 16, 32, 64].contains(size))?.into();
        let usual = device.f16_matrix_sizes.iter().filter(|sizes| sizes.iter().all(|size| [8, 16].contains(size)));
        let fits = |own: &Self| {
            let (tiles, [rows, columns]) = (own.tiles(), own.tiles().lengths());
            let words = rows * columns + (rows + columns) * tiles.depth;
            let invocations = device.max_workgroup_invocations.min(device.max_workgroup_size[0]);
            4 * words <= device.max_workgroup_memory.into() && SUBGROUPS * max_subgroup_size <= invocations.into()
        };
        let offered = usual.map(|sizes| Self { sizes: sizes.map(i64::from), max_subgroup_size });
        offered.filter(fits).max_by_key(|own| own.sizes.iter().product::<i64>())
    }

    /// The numbers in `f16` that both operands are widened from, if they are.
    pub(super) fn factors(terms: &Terms, operands: [Term; 2]) -> Option<[Term; 2]> {
        let narrow = |operand| {
            let source = terms.as_op(operand, arith::EXTF)?[0];
            (terms.ty(source) == Type::F16 && terms.ty(operand) == Type::F32).then_some(source)
        };
        Some([narrow(operands[0])?, narrow(operands[1])?])
    }

    pub(super) fn tiles(self) -> Tiles {
        let [rows, columns] = [0, 1].map(|side| PAIR * PAIR * self.sizes[side]);
        let across = columns / STORED_COLUMNS;
        let down = SUBGROUPS * self.max_subgroup_size / across;
        Tiles { invocations: [down, across], elements: [rows / down, STORED_COLUMNS], depth: PAIR * self.sizes[2] }
    }

    /// Has the kernel multiply the slices, and gives `initial` plus the sum for the element at the staged `places`.
    pub(super) fn multiply(self, work: &mut Work, kernel: &mut Kernel, staged: &Staged, initial: Term) -> Term {
        let (terms, [m, n, k]) = (work.terms, self.sizes);
        let subgroup = terms.var(kernel.subgroup);
        let (row, column) = terms.div_rem(terms.min(subgroup, terms.int(SUBGROUPS - 1)), terms.int(PAIR));
        // Where each of the subgroup's matrices of sums starts in the tile.
        let start = |pair: Term, own: i64, size: i64| terms.sum(own * size, [(pair, PAIR * size)]);
        let corners = (0..PAIR * PAIR).map(|own| [start(row, own / PAIR, m), start(column, own % PAIR, n)]);
        let corners = Vec::from_iter(corners);

        let step = terms.new_index(terms.int(PAIR));
        let factor = |side: usize, place: Term| {
            let (shape, role) = [([m, k], MatrixRole::A), ([k, n], MatrixRole::B)][side];
            let position = terms.sum(0, [(terms.var(step), k * staged.lengths[side]), (place, 1)]);
            load(terms, staged.memories[side], MatrixType::get(&terms.cx, shape, Type::F16, role), position)
        };
        let ty = MatrixType::get(&terms.cx, [m, n], Type::F32, MatrixRole::C);
        let zeros = terms.plain(gpu::SUBGROUP_MMA_CONSTANT_MATRIX, ty, &[terms.number(Type::F32, 0.0)]);
        let sums = carry(terms, staged.round, &vec![zeros; corners.len()], |sums| {
            carry(terms, step, &sums, |sums| {
                let add_product = |(&[row, column], sum): (&[Term; 2], Term)| {
                    terms.plain(gpu::SUBGROUP_MMA_COMPUTE, ty, &[factor(0, row), factor(1, column), sum])
                };
                corners.iter().zip(sums).map(add_product).collect()
            })
        });

        let memory = work.memories.len();
        work.memories.push(Memory::shared(Type::F32, staged.lengths));
        let position = |[row, column]: [Term; 2]| terms.sum(0, [(row, staged.lengths[1]), (column, 1)]);
        let condition = terms.less(subgroup, terms.int(SUBGROUPS));
        let store = |(corner, value)| Store { memory, position: position(corner), value, condition };
        kernel.exchange = corners.into_iter().zip(sums).map(store).collect();
        kernel.matrices = Some([m, n, k, self.max_subgroup_size]);
        let sum = load(terms, memory, Type::F32, position(staged.places.map(|place| terms.var(place))));
        terms.apply(arith::ADDF, &[initial, sum])
    }
}

/// What one loop over `index` leaves in the values that it carries. `body` gives their next values.
fn carry(terms: &Terms, index: Var, initial: &[Term], body: impl FnOnce(Vec<Term>) -> Vec<Term>) -> Vec<Term> {
    let vars = Vec::from_iter(initial.iter().map(|&value| terms.new_carried(terms.ty(value))));
    let whole = terms.whole_loop((index, terms.extent(index)), &vars, initial, &body(terms.vars(&vars)));
    terms.finals(whole, &vars)
}
