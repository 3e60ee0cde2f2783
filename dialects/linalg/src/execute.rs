//! What each op does in the interpreter. All structured ops run alike, through [`Structured`].

use spirula::eval::{Array, Datum, Flow, Step, Stop};
use spirula::num::Float;
use spirula::{AffineExpr, OpDef, Value};

use crate::structured::argument_type;
use crate::*;

pub(crate) const SIZES_DIFFER: Stop = Stop::Undefined("the sizes of the operands disagree");

/// Gives an op its hook.
pub(crate) fn attach(def: OpDef) -> OpDef {
    let hook: fn(&mut Step) -> Result<Flow, Stop> = match def.kind() {
        YIELD => return def,
        // The structured op around it has set its result.
        INDEX => |_| Ok(Flow::Done(Vec::new())),
        PACK => pack,
        UNPACK => unpack,
        SOFTMAX => softmax,
        WINOGRAD_FILTER_TRANSFORM => execute_winograd::filter,
        WINOGRAD_INPUT_TRANSFORM => execute_winograd::input,
        WINOGRAD_OUTPUT_TRANSFORM => execute_winograd::output,
        _ => structured,
    };
    def.execute(hook)
}

/// An operand of a running structured op.
struct Operand<'a> {
    array: Array,
    exprs: &'a [AffineExpr],
    /// The index of its element at the current point.
    index: Vec<i64>,
    is_read: bool,
}

impl Operand<'_> {
    fn move_to(&mut self, point: &[i64]) -> Result<(), Stop> {
        let (index, mut dim) = (&mut *self.index, 0);
        while dim < index.len() {
            index[dim] = match &self.exprs[dim] {
                AffineExpr::Dim(source) => point[*source as usize],
                expr => expr.evaluate(point, &[]).ok_or(Stop::Undefined("an indexing map has no value"))?,
            };
            dim += 1;
        }
        Ok(())
    }
}

/// Visits the points in row-major order.
fn structured(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let nest = Structured::of(&view, op).ok_or(Stop::Unknown)?;
    let mut operands = Vec::new();
    for (position, (value, map)) in nest.operands().zip(&nest.maps).enumerate() {
        let is_whole = argument_type(view.cx(), view.ty(value)) == view.ty(value);
        let array = match is_whole {
            true => Array::tensor(&[], Datum::List([step.value(value).clone()].into()))?,
            false => step.take_array(value)?,
        };
        let index = vec![0; map.results.len()];
        operands.push(Operand { array, exprs: &map.results, index, is_read: nest.reads(&view, position) });
    }
    let index_ops = view.ops(nest.block).filter(|&inner| view.kind(inner) == INDEX);
    let indices: Vec<(Value, usize)> =
        index_ops.map(|inner| (view.result(inner, 0), view.int_attr(inner, "dim").unwrap_or(0) as usize)).collect();
    let (region, inputs) = (view.regions(op)[0], nest.inputs.len());
    Array::each_index(&trip_counts(&operands, nest.iterators.len())?, |point| {
        let mut args = Vec::with_capacity(operands.len());
        for operand in &mut operands {
            operand.move_to(point)?;
            args.push(if operand.is_read { operand.array.get(&operand.index)? } else { Datum::Poison });
        }
        for &(value, dim) in &indices {
            step.replace(value, step.index_datum(*point.get(dim).ok_or(Stop::Unknown)?));
        }
        for (init, element) in operands[inputs..].iter_mut().zip(step.run(region, args)?) {
            init.array.set(&init.index, element)?;
        }
        Ok(())
    })?;
    Ok(Flow::outputs(operands.drain(inputs..).map(|init| init.array)))
}

fn trip_counts(operands: &[Operand], loops: usize) -> Result<Vec<i64>, Stop> {
    let mut counts = vec![None; loops];
    for (expr, &size) in operands.iter().flat_map(|operand| operand.exprs.iter().zip(operand.array.sizes())) {
        if expr.as_dim().is_some_and(|dim| *counts[dim].get_or_insert(size) != size) {
            return Err(SIZES_DIFFER);
        }
    }
    counts.into_iter().collect::<Option<_>>().ok_or(Stop::Unknown)
}

/// Calls `visit` with each index of the tiled side of a pack or an unpack, and with the plain index that it stands for,
/// or `None` in the padding.
fn each_tiled_index(
    step: &Step,
    [plain, tiled]: [&[i64]; 2],
    mut visit: impl FnMut(&[i64], Option<&[i64]>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (view, op) = step.op();
    let mut packing = Packing::of(&view, op).ok_or(Stop::Unknown)?;
    packing.tiles = step.mixed("static_inner_tiles", "inner_tiles")?;
    if packing.tiles.iter().any(|&tile| tile <= 0) || packing.tiled_shape(plain) != tiled {
        return Err(SIZES_DIFFER);
    }
    let mut place = vec![0; plain.len()];
    Array::each_index(tiled, |index| {
        let (outer, inner) = index.split_at(plain.len());
        for (&dim, &index) in packing.outer_dims.iter().zip(outer) {
            place[dim] = index;
        }
        for ((&dim, &tile), &index) in packing.inner_dims.iter().zip(&packing.tiles).zip(inner) {
            place[dim] = place[dim] * tile + index;
        }
        let is_inside = place.iter().zip(plain).all(|(index, size)| index < size);
        visit(index, is_inside.then_some(&place))
    })
}

fn pack(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (source, mut dest) = (step.array_operand(0)?, step.take_array(step.operands()[1])?);
    let padding = step.values(view.operand_group(op, "padding_value")).pop();
    let tiled_sizes = dest.sizes().to_vec();
    each_tiled_index(step, [source.sizes(), &tiled_sizes], |tiled, plain| match plain {
        Some(plain) => dest.set(tiled, source.get(plain)?),
        None => dest.set(tiled, padding.clone().ok_or(Stop::Undefined("a tile is not full, and there is no padding"))?),
    })?;
    Ok(Flow::outputs([dest]))
}

fn unpack(step: &mut Step) -> Result<Flow, Stop> {
    let (source, mut dest) = (step.array_operand(0)?, step.take_array(step.operands()[1])?);
    let plain_sizes = dest.sizes().to_vec();
    each_tiled_index(step, [&plain_sizes, source.sizes()], |tiled, plain| {
        plain.map_or(Ok(()), |plain| dest.set(plain, source.get(tiled)?))
    })?;
    Ok(Flow::outputs([dest]))
}

/// Computes in `f64`, and rounds each result once.
fn softmax(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (input, mut output) = (step.array_operand(0)?, step.take_array(step.operands()[1])?);
    let kind = view.ty(step.operands()[1]).element(view.cx()).float_kind(view.cx()).ok_or(Stop::Unknown)?;
    if input.sizes() != output.sizes() {
        return Err(SIZES_DIFFER);
    }
    let dim = view.int_attr(op, "dimension").ok_or(Stop::Unknown)? as usize;
    Array::each_row(input.sizes(), dim, |start, sizes, steps| {
        let Some(row) = input.slice(start, sizes, steps)?.to_floats()? else {
            return output.write(start, sizes, steps, &Datum::Poison);
        };
        let greatest = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let powers: Vec<f64> = row.iter().map(|number| libm::exp(number - greatest)).collect();
        let sum: f64 = powers.iter().sum();
        let shares = powers.iter().map(|power| Float::from_f64(kind, power / sum).into());
        output.write(start, sizes, steps, &Datum::List(shares.collect()))
    })?;
    Ok(Flow::outputs([output]))
}
