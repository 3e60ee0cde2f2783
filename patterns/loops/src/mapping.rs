//! `--gpu-map-parallel-loops`: gives each nest of `scf.parallel` the workgroups, and then the invocations of one.

use std::str::FromStr;

use spirula::{Attr, OpId, Rewriter};
use spirula_gpu::LoopMapping;
use spirula_scf as scf;

/// The attribute that has a [`LoopMapping`] for each dimension of a loop.
pub(crate) const MAPPING: &str = "mapping";

/// Which dimension of a loop runs along x.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum MappingPolicy {
    /// The first.
    #[default]
    OutermostFirst,
    /// The last, so that neighbouring invocations reach neighbouring elements.
    InnermostFirst,
}

impl FromStr for MappingPolicy {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "outermost-first" => Ok(Self::OutermostFirst),
            "innermost-first" => Ok(Self::InnermostFirst),
            _ => Err("it is `outermost-first` or `innermost-first`"),
        }
    }
}

/// The `scf.parallel` ops of a body that are in no other.
pub(crate) fn outermost_loops(rw: &Rewriter) -> Vec<OpId> {
    let mut loops = Vec::new();
    let ops_in = |region| rw.blocks(region).flat_map(|block| rw.ops(block));
    let mut pending: Vec<OpId> = ops_in(rw.root()).collect();
    while let Some(op) = pending.pop() {
        if rw.kind(op) == scf::PARALLEL {
            loops.push(op);
        } else {
            pending.extend(rw.regions(op).iter().flat_map(|&region| ops_in(region)));
        }
    }
    loops.reverse();
    loops
}

/// Maps the first three dimensions of each outermost loop to the grid, and those of a loop directly inside it to the
/// workgroup. All others are sequential. A loop that has a mapping keeps it, and so do those inside it.
pub fn map_parallel_loops(rw: &mut Rewriter, policy: MappingPolicy) {
    let cx = rw.cx();
    let mut pending: Vec<(OpId, usize)> = outermost_loops(rw).into_iter().map(|op| (op, 0)).collect();
    while let Some((op, level)) = pending.pop() {
        if rw.attr(op, MAPPING).is_some() {
            continue;
        }
        let count = rw.operand_group(op, "step").len();
        let mapping = |dimension: usize| {
            let axis = match policy {
                MappingPolicy::OutermostFirst => dimension,
                MappingPolicy::InnermostFirst => count.min(3).wrapping_sub(dimension + 1),
            };
            LoopMapping::new((level < 2 && axis < 3).then(|| 3 * level + axis)).attr(cx)
        };
        let mappings: Vec<Attr> = (0..count).map(mapping).collect();
        rw.set_attr(op, MAPPING, cx.array_attr(&mappings));
        let inner = rw.blocks(rw.regions(op)[0]).flat_map(|block| rw.ops(block));
        pending.extend(inner.filter(|&inner| rw.kind(inner) == scf::PARALLEL).map(|inner| (inner, level + 1)));
    }
}
