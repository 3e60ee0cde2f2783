//! The library `linalg/natives.rules`: what rules may ask of the ops, and builders for those whose region is implied.

use spirula::rules::{Library, RuleSet, Sizes};
use spirula::{OpId, Rewriter, Value, View};

use crate::{Packing, Structured, build};

pub(crate) const LIBRARIES: [Library; 1] = [Library::new("linalg/natives.rules", "").natives(add_natives)];

fn add_natives(rules: &mut RuleSet) {
    rules
        .native("loop_sizes", |view: View, op: OpId| Some(Sizes(Structured::of(&view, op)?.static_sizes(&view))))
        .native("indexing_maps", |view: View, op: OpId| {
            Some(Vec::from_iter(Structured::of(&view, op)?.maps.into_iter().map(|map| view.cx().map_attr(map))))
        })
        .native("packed_shape", |view: View, op: OpId, Sizes(plain): Sizes| {
            let packing = Packing::of(&view, op).filter(|packing| packing.outer_dims.len() == plain.len())?;
            Some(Sizes(packing.tiled_shape(&plain)))
        })
        .builder("fill", |rw: &mut Rewriter, value: Value, init: Value| build::fill(rw, value, init))
        .builder("transpose", |rw: &mut Rewriter, input: Value, init: Value, order: Vec<usize>| {
            build::transpose(rw, input, init, &order)
        })
        .builder("broadcast", |rw: &mut Rewriter, input: Value, init: Value, added: Vec<usize>| {
            build::broadcast(rw, input, init, &added)
        });
}
