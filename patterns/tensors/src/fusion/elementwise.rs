//! Fuses one producer into one consumer: the consumer's body computes each element of the producer where it reads it.

use spirula::shape::Index;
use spirula::{AffineMap, Body, Mapping, OpId, Point, Rewriter, Traits};
use spirula_linalg::{self as linalg, Structured, operand_shape};

use crate::edit::{Operand, bound_all_loops, keeps_bounds, operands, set_operands};

struct Plan {
    producer: Structured,
    /// Which of the producer's results the consumer reads.
    result: usize,
    /// From the consumer's loops to the producer's.
    loops: AffineMap,
    /// What the producer reads, with maps from the consumer's loops.
    inputs: Vec<Operand>,
}

fn plan(body: &Body, consumer: OpId, input: usize) -> Option<Plan> {
    let consumer = Structured::of(body, consumer)?;
    let (producer, result) = body.as_result(*consumer.inputs.get(input)?)?;
    // In a graph region, or in a block that never runs, an op may use its own result.
    if std::iter::successors(Some(consumer.op), |&op| body.parent_op(op)).any(|op| op == producer) {
        return None;
    }
    let producer = Structured::of(body, producer).filter(Structured::is_parallel)?;
    let result_map = &producer.init_maps()[result];
    // The producer's body will run later, in another order, and more or less often.
    let is_movable = body.effects(producer.op).contains(Traits::NO_EFFECT)
        && !body.effects(producer.op).contains(Traits::CONVERGENT);
    if !result_map.is_permutation() || !is_movable {
        return None;
    }
    let loops = result_map.invert()?.compose(&consumer.maps[input]);
    let [mut inputs, mut inits] = operands(body, &producer);
    inits.retain(|init| body.has_uses(init.element));
    // An element of an init that is visited twice holds, the second time, what the body made of it.
    if !inits.iter().all(|init| init.map.is_permutation()) {
        return None;
    }
    inputs.append(&mut inits);
    let sizes = consumer.static_sizes(body);
    for operand in &mut inputs {
        let map = operand.map.compose(&loops);
        let shape = operand_shape(body.cx(), body.ty(operand.value));
        let was_loop =
            |dim: usize| operand.map.results[dim].as_dim().is_some_and(|own| loops.results[own].as_dim().is_some());
        let is_sound = (0..shape.len()).all(|dim| was_loop(dim) || keeps_bounds(&map.results[dim], shape[dim], &sizes));
        if !is_sound || !map.is_well_formed() {
            return None;
        }
        operand.map = map;
    }
    let [own, inits] = operands(body, &consumer);
    let fits = |inputs: &[Operand]| {
        bound_all_loops(body, own[..input].iter().chain(inputs).chain(&own[input + 1..]).chain(&inits))
    };
    let element = body.args(producer.block)[producer.inputs.len() + result];
    if !fits(&inputs) && !body.has_uses(element) {
        // Only the producer's result gave some loop its size. Its init has the same shape.
        inputs.push(Operand { value: producer.inits[result], map: consumer.maps[input].clone(), element });
    }
    fits(&inputs).then_some(Plan { producer, result, loops, inputs })
}

/// Whether [`fuse_elementwise`] would fuse.
pub fn can_fuse_elementwise(body: &Body, consumer: OpId, input: usize) -> bool {
    plan(body, consumer, input).is_some()
}

/// Fuses the op that gives the input with this index into a structured op, and gives the fused `linalg.generic`.
///
/// The producer must be a structured op on tensors without reductions or effects, which writes each element of that
/// result once. Both may be named ops. The producer is erased if nothing else uses it, and else its work is done twice:
/// whether that pays is the caller's to decide.
pub fn fuse_elementwise(rw: &mut Rewriter, consumer: OpId, input: usize) -> Option<OpId> {
    let Plan { producer, result, loops, mut inputs } = plan(rw, consumer, input)?;
    let fused = crate::generalize(rw, consumer);
    let consumer = Structured::of(rw, fused)?;
    let [mut own, inits] = operands(rw, &consumer);
    let first = rw.first_op(consumer.block)?;

    let mut mapping = Mapping::default();
    for operand in &mut inputs {
        let (ty, loc) = (rw.ty(operand.element), rw.value_loc(operand.element));
        let argument = rw.add_arg(consumer.block, ty, loc);
        mapping.set_value(std::mem::replace(&mut operand.element, argument), argument);
    }
    let copied: Vec<OpId> = rw.ops(producer.block).filter(|&op| rw.kind(op) != linalg::YIELD).collect();
    for op in copied {
        if rw.kind(op) == linalg::INDEX {
            let (dim, old) = (rw.int_attr(op, "dim").unwrap_or_default() as usize, rw.result(op, 0));
            let new = producer_index(rw.before(first), &loops.drop_results(|index| index != dim));
            mapping.set_value(old, spirula_arith::index_value(rw, new));
        } else {
            rw.clone_op(None, op, Point::Before(first), &mut mapping);
        }
    }
    let computed = mapping.value(producer.yielded(rw)[result]);
    rw.replace_uses(own[input].element, computed);
    own.splice(input..=input, inputs);
    set_operands(rw, &consumer, &own, &inits);
    if rw.is_dead(producer.op) {
        rw.erase(producer.op);
    }
    rw.before(fused);
    Some(fused)
}

/// The one result of a map from the loops of the op that is being built in.
fn producer_index(rw: &mut Rewriter, map: &AffineMap) -> Index {
    let index = |(dim, is_used)| if is_used { linalg::build::index(rw, dim).into() } else { Index::Static(0) };
    let indices: Vec<Index> = map.used_inputs().into_iter().enumerate().map(index).collect();
    spirula_affine::build::apply(rw, map, &indices)
}
