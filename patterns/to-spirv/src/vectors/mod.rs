//! The vector ops that `rules/vectors.rules` leaves to Rust. Vectorized kernels are full of them, and rules take about
//! twice as long, since they take steps for each lane.
//!
//! The dialect says which lanes each op means. `spirula_legalize::vectors` takes vectors apart and puts them together.

mod dot_products;
mod expand;
mod print;
mod reductions;
mod type_casts;

use std::ops::Range;

pub(crate) use expand::{ACCESSES, expand};
use spirula::convert::Converter;
use spirula::eval::Datum;
use spirula::{Context, DYNAMIC, Match, NewOp, OpId, Pattern, Refusal, Rewriter, Traits, Type, Value};
use spirula_arith as arith;
use spirula_gpu as gpu;
use spirula_legalize::vectors::{Granularity, assemble, lanes_of, split_elementwise};
use spirula_spirv::{build, ops};
use spirula_vector as vector;
use spirula_vector::{lane_at, positions};

use crate::build::{Build, integers};
use crate::features::{Features, is_short_vector, lane_count};

pub(crate) fn patterns(cx: &Context, features: Features) -> Vec<Pattern> {
    let bitcast = move |cv: &mut Converter, op| bitcast(cv, op, features);
    let mut patterns = vec![
        Pattern::convert("bitcast_lanes", vector::BITCAST, move |cv, op| replace_by(cv, op, bitcast)),
        Pattern::convert("shape_cast", vector::SHAPE_CAST, |cv, op| replace_by(cv, op, operand_lanes)),
        Pattern::convert("extract_lanes", vector::EXTRACT, |cv, op| replace_by(cv, op, extract)),
        Pattern::convert("insert_lanes", vector::INSERT, |cv, op| replace_by(cv, op, insert)),
        Pattern::convert("from_elements", vector::FROM_ELEMENTS, |cv, op| replace_by(cv, op, operand_lanes)),
        Pattern::convert("to_elements", vector::TO_ELEMENTS, to_elements),
        Pattern::new("print", vector::PRINT, move |rw, op| print::print(rw, op, features)),
        Pattern::new("scan", vector::SCAN, move |rw, op| reductions::scan(rw, op, features)),
    ];
    let rearranging = [
        vector::BROADCAST,
        vector::DEINTERLEAVE,
        vector::EXTRACT_STRIDED_SLICE,
        vector::INSERT_STRIDED_SLICE,
        vector::INTERLEAVE,
        vector::SHUFFLE,
        vector::TRANSPOSE,
    ];
    patterns.extend(rearranging.map(|kind| Pattern::convert("rearrange_lanes", kind, rearrange)));
    let reduce =
        move |rw: &mut Rewriter, op| reductions::reduce(rw, op, None, features).map(|result| rw.replace(op, &[result]));
    let reducing = [vector::CONTRACT, vector::MULTI_REDUCTION, vector::OUTER_PRODUCT, vector::REDUCTION];
    patterns.extend(reducing.map(|kind| Pattern::new("reduction", kind, reduce)));
    let elementwise =
        cx.op_defs().iter().filter(|def| def.has(Traits::ELEMENTWISE) && !def.name().starts_with("spirv."));
    for kind in elementwise.map(|def| def.kind()).chain([
        gpu::ROTATE,
        gpu::SHUFFLE,
        gpu::SUBGROUP_BROADCAST,
        gpu::SUBGROUP_REDUCE,
    ]) {
        patterns.push(Pattern::convert("unroll_long", kind, unroll_long).benefit(3));
        patterns.push(Pattern::convert("unroll_short", kind, unroll_short).benefit(0));
    }
    patterns
}

/// Scalars in row-major order, each either converted or of the original type.
type Lanes = Result<Vec<Value>, Refusal>;

/// Refuses an op on numbers or vectors that the target cannot hold, before anything is built for it.
fn check_types(rw: &Rewriter, op: OpId, features: Features) -> Match {
    for ty in rw.types_of(rw.inputs(op).chain(rw.results(op))).into_iter().filter(|&ty| ty.is_vector(rw.cx())) {
        lane_count(rw.cx(), ty)?;
        features.scalar(rw.cx(), ty.element(rw.cx()))?;
    }
    features.scalar(rw.cx(), rw.results(op).next().map_or(Type::I1, |result| rw.ty(result).element(rw.cx()))).map(drop)
}

fn constant(rw: &mut Rewriter, number: Option<Datum>, ty: Type) -> Result<Value, Refusal> {
    let value = number.and_then(|number| number.to_attr(rw.cx(), ty)).ok_or("its lanes are no numbers")?;
    Ok(rw.value(NewOp::new(arith::CONSTANT).attr("value", value).result(ty)))
}

fn shape_of<'a>(cv: &Converter<'_, 'a>, value: Value) -> &'a [i64] {
    cv.ty(value).shape(cv.cx()).unwrap_or_default()
}

/// The lanes with the original element type, for `arith` ops to use.
fn original_lanes(cv: &mut Converter, value: Value) -> Lanes {
    let element = cv.ty(value).element(cv.cx());
    Ok(lanes_of(cv, &[value])?.into_iter().map(|lane| cv.cast(lane, element)).collect())
}

fn replace_by(cv: &mut Converter, op: OpId, build_lanes: impl FnOnce(&mut Converter, OpId) -> Lanes) -> Match {
    // An op with a type that cannot be converted is refused before anything is built for it.
    cv.types().convert(cv.cx(), &cv.types_of(cv.inputs(op).chain(cv.results(op))))?;
    let ty = cv.ty(cv.result(op, 0));
    let lanes = build_lanes(cv, op)?;
    let pieces = assemble(cv, ty, &lanes)?;
    cv.substitute_groups(op, [pieces.as_slice()].into_iter());
    Ok(())
}

/// Repeats an op on a vector that SPIR-V lacks for each lane, before any rule sees it.
fn unroll_long(cv: &mut Converter, op: OpId) -> Match {
    let ty = cv.ty(cv.result(op, 0));
    if !ty.is_vector(cv.cx()) || is_short_vector(cv.cx(), ty) {
        return Err("it has no vector that SPIR-V lacks".into());
    }
    split_elementwise(cv, op, Granularity::Lanes)
}

/// Repeats an op on a vector that SPIR-V has for each lane, when no rule takes the whole vector.
fn unroll_short(cv: &mut Converter, op: OpId) -> Match {
    if !is_short_vector(cv.cx(), cv.ty(cv.result(op, 0))) {
        return Err("it has no vector of 2 to 4 lanes".into());
    }
    split_elementwise(cv, op, Granularity::Lanes)
}

fn to_elements(cv: &mut Converter, op: OpId) -> Match {
    let lanes = operand_lanes(cv, op)?;
    cv.substitute(op, &lanes);
    Ok(())
}

fn operand_lanes(cv: &mut Converter, op: OpId) -> Lanes {
    let operands = cv.operands(op).to_vec();
    lanes_of(cv, &operands)
}

/// Converts an op that only moves lanes. Any lane serves for one that is poison.
fn rearrange(cv: &mut Converter, op: OpId) -> Match {
    cv.types().convert(cv.cx(), &cv.types_of(cv.inputs(op).chain(cv.results(op))))?;
    let picks = vector::picks(cv, op).ok_or("its lanes are not known")?;
    let mut sources = Vec::new();
    for operand in cv.operands(op).to_vec() {
        sources.push(lanes_of(cv, &[operand])?);
    }
    let lanes: Vec<Value> =
        picks.iter().map(|pick| pick.map_or(sources[0][0], |pick| sources[pick.operand][pick.lane])).collect();
    // Where there are two results, they have one type.
    let ty = cv.ty(cv.result(op, 0));
    let groups: Vec<_> =
        lanes.chunks(lane_count(cv.cx(), ty)?).map(|own| assemble(cv, ty, own)).collect::<Result<_, _>>()?;
    cv.substitute_groups(op, groups.iter().map(Vec::as_slice));
    Ok(())
}

/// Each run of lanes that an extract or insert may mean, and when it does; `None` stands for always.
fn places(cv: &mut Converter, op: OpId, shape: &[i64]) -> Vec<(Range<usize>, Option<Value>)> {
    let position = integers(cv, op, "static_position");
    let (outer, inner) = shape.split_at(position.len());
    let length = inner.iter().product::<i64>() as usize;
    let dynamic = cv.operand_group(op, "dynamic_position").to_vec();
    let choices: Vec<i64> = outer.iter().zip(&position).filter(|(_, at)| **at == DYNAMIC).map(|(&n, _)| n).collect();
    let place = |choice: Vec<i64>| {
        let tests: Vec<Value> = dynamic.iter().zip(&choice).map(|(&at, &n)| cv.compare_to("eq", at, n)).collect();
        let mut chosen = choice.into_iter();
        // Any lanes serve for a position that is poison.
        let known = position.iter().map(|&at| if at == DYNAMIC { chosen.next().unwrap_or(0) } else { at.max(0) });
        let start = lane_at(outer, known) * length;
        (start..start + length, tests.into_iter().reduce(|all, test| cv.apply(arith::ANDI, &[all, test])))
    };
    positions(&choices).map(place).collect()
}

/// Puts `new` in place of `old` if the condition holds. Both are converted.
fn overwrite(cv: &mut Converter, condition: Option<Value>, old: &mut [Value], new: &[Value]) {
    for (old, &new) in old.iter_mut().zip(new) {
        *old = condition.map_or(new, |condition| cv.apply(ops::SELECT, &[condition, new, *old]));
    }
}

fn extract(cv: &mut Converter, op: OpId) -> Lanes {
    let source = cv.operand(op, 0);
    let lanes = lanes_of(cv, &[source])?;
    let shape = shape_of(cv, source);
    let places = places(cv, op, shape);
    let mut result = lanes[places[0].0.clone()].to_vec();
    places.into_iter().skip(1).for_each(|(run, condition)| overwrite(cv, condition, &mut result, &lanes[run]));
    Ok(result)
}

fn insert(cv: &mut Converter, op: OpId) -> Lanes {
    let source = cv.operand(op, 0);
    let destination = cv.operand(op, 1);
    let new = lanes_of(cv, &[source])?;
    let mut lanes = lanes_of(cv, &[destination])?;
    let shape = shape_of(cv, destination);
    for (run, condition) in places(cv, op, shape) {
        overwrite(cv, condition, &mut lanes[run], &new);
    }
    Ok(lanes)
}

/// Lane 0 holds the lowest bits.
fn bitcast(cv: &mut Converter, op: OpId, features: Features) -> Lanes {
    let cx = cv.cx();
    let source = cv.operand(op, 0);
    let element = cv.ty(cv.result(op, 0)).element(cx);
    if [element, cv.ty(source).element(cx)].contains(&Type::INDEX) && cv.ty(source).element(cx) != element {
        return Err("the bits of an `index` depend on the target; use `arith.index_cast`".into());
    }
    let from_width = features.width(cx, cv.ty(source));
    let to_width = features.width(cx, element);
    let from_bits = cx.int_type(from_width);
    let to_bits = cx.int_type(to_width);
    let from_holder = cv.converted_type(from_bits)?;
    let to_holder = cv.converted_type(to_bits)?;

    let mut sources = Vec::new();
    for lane in original_lanes(cv, source)? {
        let bits = cv.reinterpret(lane, from_bits);
        let mut held = cv.converted_all(&[bits])?[0];
        // A number that is held in a wider integer may have anything above its own bits.
        if from_holder != from_bits {
            held = build::low_bits(cv, held, from_width);
        }
        sources.push(held);
    }
    let repacked = spirula_legalize::repack_bits(cv, &sources, from_width, to_holder, to_width);
    let as_element = |held| {
        let bits = cv.cast(held, to_bits);
        cv.reinterpret(bits, element)
    };
    Ok(repacked.into_iter().map(as_element).collect())
}
