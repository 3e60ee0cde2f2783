//! Vectorization: a structured op becomes transfers and vector ops, with one lane for each point of its loops.

mod build;
mod plan;

use spirula::{Match, OpId, Pass, PassDef, Rewriter};

use crate::extents::{require_dialects, structured_ops};

const NAME: &str = "linalg-vectorize";
const DEFAULT_MAX_LANES: usize = 4096;

pub(crate) fn definition() -> PassDef {
    PassDef::new(NAME, "Turns small structured ops into vector ops", |cx, options| {
        require_dialects(cx, NAME, &["arith", "memref", "tensor", "vector"])?;
        let max_lanes = options.get("max-lanes")?.unwrap_or(DEFAULT_MAX_LANES);
        let is_required = options.flag("require-all")?;
        Ok(Pass::on_bodies(NAME, move |rw| {
            // From the last to the first, since the sizes of a tensor are found through the ops that make it.
            for op in structured_ops(rw) {
                match vectorize(rw, op, max_lanes) {
                    Err(why) if is_required => return Err(rw.error(op, format_args!("cannot be vectorized: {why}"))),
                    _ => {}
                }
            }
            Ok(())
        }))
    })
    .option("max-lanes", "the most points that the loops of an op may have; the default is 4096")
    .option("require-all", "an op that cannot be vectorized is an error that says why")
}

/// Replaces a structured op, on tensors or memrefs, by vector ops. A refusal says why, and leaves the IR as it was.
///
/// Each loop needs a static size, or a static bound such as [`tile`](crate::tile) leaves, and together they may have at
/// most `max_lanes` points. A sum of products becomes a `vector.contract`.
pub fn vectorize(rw: &mut Rewriter, op: OpId, max_lanes: usize) -> Match {
    let plan = plan::Plan::new(rw, op, max_lanes)?;
    build::replace(rw, &plan);
    Ok(())
}
