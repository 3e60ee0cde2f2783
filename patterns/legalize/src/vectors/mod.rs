//! Splits the vectors that Vulkan lacks, in a dialect conversion.
//!
//! The conversion's type converter says which *pieces* stand for a vector: scalars, vectors of two to four lanes, or a
//! mix, in the order of the lanes. The functions here go between pieces and lanes, and repeat an op for each. They
//! work on ops of any dialect. The lowering of MLIR's `vector` dialect calls them from its own patterns, and
//! [`WideVectors`] does so for `spirv` ops.

mod wide;

use spirula::convert::Converter;
use spirula::{Context, Match, NewOp, OpId, Refusal, Rewriter, Type, Value, builtin};
use spirula_spirv::{StructType, build, ops};

pub use wide::WideVectors;
pub(crate) use wide::rules;

/// How finely [`split_elementwise`] splits an op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Granularity {
    /// One op for each lane.
    Lanes,
    /// One op for each piece.
    Pieces,
}

/// The converted lanes of each of these values in turn, in row-major order. A scalar is its own only lane.
pub fn lanes_of(cv: &mut Converter, values: &[Value]) -> Result<Vec<Value>, Refusal> {
    let mut lanes = Vec::new();
    for piece in cv.converted_all(values)? {
        let count = build::lane_count(cv.cx(), cv.ty(piece)).unwrap_or(1);
        lanes.extend((0..count).map(|lane| read_lane(cv, piece, lane)));
    }
    Ok(lanes)
}

/// One lane of a piece. Nothing is built if the piece is a scalar, or was put together from scalars.
fn read_lane(rw: &mut Rewriter, piece: Value, lane: usize) -> Value {
    let Some(count) = build::lane_count(rw.cx(), rw.ty(piece)) else { return piece };
    match rw.defining_op(piece).filter(|&op| rw.kind(op) == ops::COMPOSITE_CONSTRUCT) {
        Some(construct) if rw.operands(construct).len() == count => rw.operand(construct, lane),
        _ => build::extract(rw, piece, lane),
    }
}

/// The pieces of a value of the original type `ty` that has these lanes, which may be converted or not.
pub fn assemble(cv: &mut Converter, ty: Type, lanes: &[Value]) -> Result<Vec<Value>, Refusal> {
    let cx = cv.cx();
    let lanes = cv.converted_all(lanes)?;
    let mut rest = lanes.as_slice();
    let mut pieces = Vec::new();
    for piece in cv.types().convert(cx, &[ty])? {
        let count = build::lane_count(cx, piece);
        let own = rest.split_off(..count.unwrap_or(1)).ok_or("it has too few lanes")?;
        pieces.push(if count.is_some() { build::construct(cv, piece, own) } else { own[0] });
    }
    Ok(pieces)
}

/// Replaces an op that works lane by lane with copies of it on scalars or on pieces.
///
/// The copies have the original element types, so other patterns may convert them further. A scalar operand serves
/// every copy, and a scalar result is that of the first. A result may be a struct of vectors, as that of
/// `spirv.UMulExtended` is.
pub fn split_elementwise(cv: &mut Converter, op: OpId, granularity: Granularity) -> Match {
    let cx = cv.cx();
    let result_types = cv.types_of(cv.results(op));
    let first = result_types.first().and_then(|&ty| members(cx, ty).first().copied());
    let vector = first.filter(|ty| ty.shape(cx).is_some()).ok_or("it gives no vector")?;
    let operand_types = cv.types_of(cv.operands(op));
    if operand_types.iter().any(|ty| ty.shape(cx).is_some_and(|shape| Some(shape) != vector.shape(cx))) {
        return Err("its vectors differ in shape".into());
    }
    cv.types().convert(cx, &operand_types)?;
    cv.types().convert(cx, &result_types)?;

    // The number of lanes of each copy.
    let piece_types = cv.types().convert(cx, &[vector])?;
    let mut widths: Vec<usize> = piece_types.into_iter().map(|ty| build::lane_count(cx, ty).unwrap_or(1)).collect();
    if granularity == Granularity::Lanes {
        widths = vec![1; widths.iter().sum()];
    }
    let mut operands = Vec::new();
    for operand in cv.operands(op).to_vec() {
        operands.push(split_operand(cv, operand, granularity)?);
    }
    let mut copies = Vec::new();
    for (index, width) in widths.into_iter().enumerate() {
        let own: Vec<Value> = operands.iter().map(|parts| parts[index % parts.len()]).collect();
        let types: Vec<Type> = result_types.iter().map(|&ty| narrowed(cx, ty, width)).collect();
        let kind = if cv.kind(op) == ops::VECTOR_TIMES_SCALAR && width == 1 { ops::F_MUL } else { cv.kind(op) };
        let new = NewOp::new(kind).operands(&own).attrs(cv.attrs(op)).results(&types);
        copies.push(cv.build(new));
    }

    let mut groups = Vec::new();
    for (index, ty) in result_types.into_iter().enumerate() {
        let parts: Vec<Value> = copies.iter().map(|&copy| cv.result(copy, index)).collect();
        groups.push(join_result(cv, ty, &parts, granularity)?);
    }
    cv.substitute_groups(op, groups.iter().map(Vec::as_slice));
    Ok(())
}

/// The members of a struct, or else the type itself.
fn members(cx: &Context, ty: Type) -> Vec<Type> {
    match StructType::of(cx, ty) {
        Some(structure) => structure.members().map(|member| member.ty).collect(),
        None => vec![ty],
    }
}

/// A result's type with `width` lanes in each of its vectors.
fn narrowed(cx: &Context, ty: Type, width: usize) -> Type {
    let narrow = |ty: Type| if ty.shape(cx).is_some() { build::vector_of(cx, width, ty.element(cx)) } else { ty };
    match StructType::of(cx, ty) {
        Some(_) => StructType::literal(cx, &Vec::from_iter(members(cx, ty).into_iter().map(narrow))),
        None => narrow(ty),
    }
}

/// What each copy takes in place of an operand.
fn split_operand(cv: &mut Converter, operand: Value, granularity: Granularity) -> Result<Vec<Value>, Refusal> {
    let cx = cv.cx();
    let element = cv.ty(operand).element(cx);
    let mut parts = match granularity {
        Granularity::Lanes => lanes_of(cv, &[operand])?,
        Granularity::Pieces => cv.converted_all(&[operand])?,
    };
    for part in &mut parts {
        let original = cv.ty(*part).with_element(cx, element);
        *part = build::convert(cv, builtin::CAST, *part, original);
    }
    Ok(parts)
}

/// The pieces of a result of type `ty`, from what each copy gives for it.
fn join_result(cv: &mut Converter, ty: Type, parts: &[Value], granularity: Granularity) -> Result<Vec<Value>, Refusal> {
    let cx = cv.cx();
    if StructType::of(cx, ty).is_some() {
        let mut pieces = Vec::new();
        for (index, member) in members(cx, ty).into_iter().enumerate() {
            let parts: Vec<Value> = parts.iter().map(|&part| build::extract(cv, part, index)).collect();
            pieces.extend(join_result(cv, member, &parts, granularity)?);
        }
        return Ok(pieces);
    }
    let parts = if ty.shape(cx).is_some() { parts } else { &parts[..1] };
    match granularity {
        Granularity::Lanes => assemble(cv, ty, parts),
        Granularity::Pieces => cv.converted_all(parts),
    }
}
