//! Schedules: how the elements of a formula are shared out among workgroups and invocations.
//!
//! A [`Schedule`] is a table of numbers for a kind of device. With it, a formula becomes a [`Kernel`]: the stores that
//! one invocation makes, as terms of its place in the grid.

mod loops;
mod matrices;
mod registers;
mod rows;
mod staged;
mod work;

use matrices::Matrices;
use spirula_spirv::{Capability, Device, DeviceKind, TargetEnv};
pub(crate) use work::Work;

use crate::Options;
use crate::graph::Contraction;
use crate::kernel::Kernel;
use crate::terms::Node;

/// The kind of device that kernels are shaped for. Either gives the same results on any device.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Processor {
    /// Many invocations, workgroup memory and subgroups.
    Gpu,
    /// A driver such as lavapipe or SwiftShader, which runs a subgroup as the lanes of a vector.
    Cpu,
}

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    /// The invocations of a workgroup that each compute their own elements.
    workgroup_size: i64,
    /// Those of a workgroup in which each has a row to itself.
    row_workgroup_size: i64,
    /// How many neighbouring elements an invocation computes.
    vector_width: i64,
    /// How many steps of a reduction an iteration makes.
    unroll: i64,
    /// A whole workgroup shares a row whose reduction has at least this many steps.
    shares_rows_from: Option<i64>,
    tiling: Tiling,
    /// For a staged contraction of `f16`.
    matrices: Option<Matrices>,
    /// Whether a workgroup combines its values through subgroups first.
    pub(crate) uses_subgroups: bool,
    max_workgroups: i64,
    pub(crate) max_buffers: usize,
    pub(crate) max_push_constants: usize,
    /// The most bytes that one binding covers. It is a power of two.
    pub(crate) max_range: i64,
}

/// How a contraction is tiled.
#[derive(Clone, Copy, Debug)]
enum Tiling {
    Registers(registers::Tiles),
    Staged(staged::Tiles),
}

/// Without a device to ask: more than Vulkan promises, but no current device has fewer. The host checks it.
const USUAL_MAX_BUFFERS: u32 = 16;

impl Schedule {
    pub(crate) fn new(target: Option<&TargetEnv>, options: Options) -> Self {
        let known = target.and_then(TargetEnv::device);
        let device = known.cloned().unwrap_or_else(Device::default);
        let own = if device.kind == DeviceKind::Cpu { Processor::Cpu } else { Processor::Gpu };
        let gpu = Self {
            workgroup_size: 128,
            row_workgroup_size: 64,
            vector_width: 4,
            unroll: 4,
            shares_rows_from: Some(128),
            tiling: Tiling::Staged(staged::Tiles { invocations: [8, 16], elements: [8, 4], depth: 16 }),
            matrices: target.and_then(Matrices::of),
            uses_subgroups: target.is_none_or(|target| target.allows(Capability::GroupNonUniformArithmetic)),
            max_workgroups: device.max_workgroup_count[0].min(1 << 20).into(),
            max_buffers: known.map_or(USUAL_MAX_BUFFERS, |device| device.max_storage_buffers.min(32)) as usize,
            max_push_constants: device.max_push_constant_bytes as usize / 4,
            max_range: 1 << device.max_storage_buffer_range.max(1 << 8).ilog2(),
        };
        let lanes = device.subgroup_size.filter(|_| own == Processor::Cpu).map_or(8, |size| size.clamp(4, 16).into());
        match options.processor.unwrap_or(own) {
            Processor::Gpu => gpu,
            Processor::Cpu => Self {
                row_workgroup_size: lanes,
                shares_rows_from: None,
                tiling: Tiling::Registers(registers::Tiles {
                    lanes,
                    max_accumulators: 64,
                    max_products: 256,
                    gather_cost: 18.0,
                    broadcast_cost: 2.0,
                    min_workgroups: 16.0,
                }),
                ..gpu
            },
        }
    }

    pub(crate) fn kernel<'t>(&self, mut work: Work<'_, 't>) -> Kernel<'t> {
        work.split_indices();
        let terms = work.terms;
        let contraction = match work.loops()[..] {
            [only] if let Node::Reduce(reduce) = terms.node(only) => {
                let is_per_element = work.indices.iter().all(|&index| terms.uses(only, index));
                Contraction::of(terms, reduce, &work.indices).filter(|_| is_per_element).map(|found| (only, found))
            }
            _ => None,
        };
        match (contraction, self.tiling) {
            (Some((sum, found)), Tiling::Registers(tiles)) => tiles.kernel(self, work, sum, found),
            (Some((sum, found)), Tiling::Staged(tiles)) if tiles.suit(&work, sum, &found) => {
                tiles.kernel(self, work, sum, found)
            }
            _ => self.rows(work),
        }
    }
}
