//! Splits the `spirv` ops on vectors of one lane, or of more than four.
//!
//! Such a vector becomes pieces of four lanes and a shorter last one. An array or struct that holds one becomes the
//! pieces of all its members in a row. Ops that work lane by lane are repeated for each piece, and those that move
//! lanes go through scalars.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirula::convert::{Conversion, Converter, Target, TypeConverter};
use spirula::{
    Attr, Context, Match, NewOp, OpId, OpKind, Pattern, PatternRoot, Refusal, Rewriter, Traits, Type, Value, View,
    builtin,
};
use spirula_spirv::grammar::{self, Class};
use spirula_spirv::{StructType, Version, attrs, build, constant, keys, ops, types};

use super::{Granularity, assemble, lanes_of, split_elementwise};
use crate::convert::MAX_DEPTH;
use crate::{Unsupported, repack};

/// The most lanes that a vector of Vulkan has.
const PIECE: usize = 4;
/// The most pieces that may stand for one value.
const MAX_PIECES: usize = 1 << 16;

/// Makes a function use only the vectors that Vulkan has: splits those of one lane or of more than four, and spells
/// out the bitcasts and selects that SPIR-V lacks.
///
/// The function must have no region ops, and neither its signature nor its memory may have such vectors.
pub fn split_wide_vectors(function: &mut Rewriter) -> Result<(), Unsupported> {
    let refuse = |op| Unsupported::new(op, "cannot be split into vectors of at most four lanes");
    let mut pieces = PieceTypes::default();
    for op in function.walk() {
        for value in function.inputs(op).chain(function.results(op)) {
            pieces.add(function.cx(), function.ty(value), 0).ok_or_else(|| refuse(op))?;
        }
    }
    let types = TypeConverter::one_to_many(move |_, ty| Ok(pieces.split(ty).map_or(vec![ty], <[Type]>::to_vec)));
    let first_to_split =
        |rw: &Rewriter| rw.walk().find(|&op| rw.kind(op) != builtin::CAST && needs_splitting(rw.view(), &types, op));
    if let Some(first) = first_to_split(function) {
        let root = function.root();
        types.convert_region(function, root).map_err(|_| refuse(first))?;
        let pattern = Pattern::convert("split_wide_vectors", PatternRoot::matching(|_| true), split_op);
        let conversion = Conversion::new(Target::default(), types.clone(), [pattern]);
        conversion.partial(function).expect("no op is illegal, and none that is built is split again");
        if let Some(op) = first_to_split(function) {
            return Err(refuse(op));
        }
    }
    if Version::usable(function.view()) < Version::V1_4 {
        spread_conditions(function);
    }
    Ok(())
}

/// The types of the pieces of each type that has been looked at. It is `None` for a type that stays as it is.
#[derive(Default)]
struct PieceTypes(FxHashMap<Type, Option<Vec<Type>>>);

impl PieceTypes {
    fn split(&self, ty: Type) -> Option<&[Type]> {
        self.0.get(&ty)?.as_deref()
    }

    /// Works out the pieces of a type and of its members. Gives `None` if they are too many, or nest too deeply.
    fn add(&mut self, cx: &Context, ty: Type, depth: usize) -> Option<()> {
        if self.0.contains_key(&ty) {
            return Some(());
        }
        let pieces = match build::lane_count(cx, ty) {
            Some(2..=PIECE) => None,
            Some(lanes) if lanes > MAX_PIECES => return None,
            Some(lanes) => {
                let piece = |start: usize| build::vector_of(cx, PIECE.min(lanes - start), ty.element(cx));
                Some((0..lanes).step_by(PIECE).map(piece).collect())
            }
            None if depth > MAX_DEPTH => return None,
            None => self.of_aggregate(cx, ty, depth)?,
        };
        self.0.insert(ty, pieces);
        Some(())
    }

    fn of_aggregate(&mut self, cx: &Context, ty: Type, depth: usize) -> Option<Option<Vec<Type>>> {
        let count = types::element_count(cx, ty).unwrap_or(0);
        // The elements of an array are all alike, so one of them tells whether it is split.
        let distinct = if StructType::of(cx, ty).is_some() { count } else { count.min(1) };
        let mut is_split = false;
        for index in 0..distinct {
            let member = types::element(cx, ty, index)?;
            self.add(cx, member, depth + 1)?;
            is_split |= self.split(member).is_some();
        }
        if !is_split {
            return Some(None);
        }
        let mut pieces = Vec::new();
        for index in 0..count {
            let member = types::element(cx, ty, index)?;
            pieces.extend(self.split(member).unwrap_or(&[member]));
            if pieces.len() > MAX_PIECES {
                return None;
            }
        }
        Some(Some(pieces))
    }
}

fn needs_splitting(view: View, types: &TypeConverter, op: OpId) -> bool {
    let cx = view.cx();
    let is_boolean = |value| view.ty(value).element(cx) == Type::I1;
    let casts_booleans = view.kind(op) == ops::BITCAST && view.inputs(op).chain(view.results(op)).any(is_boolean);
    casts_booleans || types.check(view, op).is_err()
}

fn split_op(cv: &mut Converter, op: OpId) -> Match {
    if !needs_splitting(cv.view(), cv.types(), op) {
        return Err("Vulkan has all its types".into());
    }
    let cx = cv.cx();
    let result = cv.results(op).next().ok_or("it has no result")?;
    let ty = cv.ty(result);
    let operands = cv.operands(op).to_vec();
    let is_vector = ty.shape(cx).is_some();
    let pieces = match cv.kind(op) {
        ops::CONSTANT => constant_pieces(cv, cv.attr(op, keys::VALUE).ok_or("it has no value")?, ty)?,
        ops::UNDEF => cv.types().convert(cx, &[ty])?.into_iter().map(|piece| build::undef(cv, piece)).collect(),
        ops::COPY_OBJECT => cv.converted_all(&operands)?,
        ops::COMPOSITE_CONSTRUCT if !is_vector => cv.converted_all(&operands)?,
        ops::COMPOSITE_EXTRACT => extract(cv, op, operands[0])?,
        ops::COMPOSITE_INSERT => insert(cv, op, operands[0], operands[1])?,
        ops::SELECT if cv.ty(operands[0]) == Type::I1 => {
            let if_true = cv.converted_all(&operands[1..2])?;
            let if_false = cv.converted_all(&operands[2..])?;
            let condition = cv.converted(operands[0])?;
            let pairs = if_true.into_iter().zip(if_false);
            pairs.map(|(if_true, if_false)| build::select(cv, condition, if_true, if_false)).collect()
        }
        _ if is_elementwise(cv, op) => return split_elementwise(cv, op, Granularity::Pieces),
        _ => {
            let lanes = move_lanes(cv, op)?;
            assemble(cv, ty, &lanes)?
        }
    };
    cv.substitute_groups(op, [pieces.as_slice()].into_iter());
    Ok(())
}

fn is_elementwise(cv: &Converter, op: OpId) -> bool {
    let cx = cv.cx();
    match cv.kind(op) {
        ops::BITCAST => {
            let [from, to] = [cv.operand(op, 0), cv.result(op, 0)].map(|value| cv.ty(value));
            from.shape(cx) == to.shape(cx) && from.element(cx) != Type::I1
        }
        ops::DOT | ops::ANY | ops::ALL => false,
        ops::GL_FREXP_STRUCT | ops::GL_MODF_STRUCT | ops::GL_LDEXP => true,
        kind => {
            let class = grammar::instruction(kind).map(|row| row.class);
            cv.has(op, Traits::ELEMENTWISE)
                || matches!(
                    class,
                    Some(Class::Arithmetic | Class::Bit | Class::Conversion | Class::RelationalAndLogical)
                )
        }
    }
}

fn constant_pieces(cv: &mut Converter, value: Attr, ty: Type) -> Result<Vec<Value>, Refusal> {
    let cx = cv.cx();
    let piece_types = cv.types().convert(cx, &[ty])?;
    if piece_types == [ty] || value == constant::null(cx) || value == constant::undef(cx) {
        return Ok(piece_types.into_iter().map(|piece| build::constant(cv, piece, value)).collect());
    }
    let count = types::element_count(cx, ty).unwrap_or(0);
    let elements: Option<Vec<Attr>> = (0..count).map(|index| constant::element(cx, value, ty, index)).collect();
    let elements = elements.ok_or("its value has no elements")?;
    let mut pieces = Vec::new();
    if ty.shape(cx).is_some() {
        for (lanes, piece) in elements.chunks(PIECE).zip(piece_types) {
            let value = if let [only] = *lanes { only } else { constant::composite(cx, piece, lanes) };
            pieces.push(build::constant(cv, piece, value));
        }
    } else {
        for (index, element) in elements.into_iter().enumerate() {
            let member = types::element(cx, ty, index).ok_or("its type has no elements")?;
            pieces.extend(constant_pieces(cv, element, member)?);
        }
    }
    Ok(pieces)
}

/// Where the part that an extract or insert names lies among the pieces of the composite.
struct Place {
    pieces: Range<usize>,
    /// The indices that lead on into one piece. There are none if the part is made of whole pieces.
    path: Vec<u32>,
}

fn locate(cv: &Converter, op: OpId, composite: Value) -> Result<Place, Refusal> {
    let cx = cv.cx();
    let indices = cv.attr(op, "indices").and_then(|indices| indices.as_array(cx)).unwrap_or_default();
    let indices: Option<Vec<u32>> = indices.iter().map(|&index| attrs::as_word(cx, index)).collect();
    let indices = indices.ok_or("its indices are no numbers")?;
    let pieces_of = |ty| cv.types().convert(cx, &[ty]);
    let mut ty = cv.ty(composite);
    let mut start = 0;
    for (level, &index) in indices.iter().enumerate() {
        let index = index as usize;
        let pieces = pieces_of(ty)?;
        if pieces == [ty] {
            return Ok(Place { pieces: start..start + 1, path: indices[level..].to_vec() });
        }
        let member = |index| types::element(cx, ty, index).ok_or("an index is out of bounds");
        if types::element_count(cx, ty).is_none_or(|count| index >= count) {
            return Err("an index is out of bounds".into());
        }
        if ty.shape(cx).is_some() {
            start += index / PIECE;
            let is_scalar = pieces[index / PIECE].shape(cx).is_none();
            let path = if is_scalar { Vec::new() } else { vec![(index % PIECE) as u32] };
            return Ok(Place { pieces: start..start + 1, path });
        }
        for earlier in 0..index {
            start += pieces_of(member(earlier)?)?.len();
        }
        ty = member(index)?;
    }
    Ok(Place { pieces: start..start + pieces_of(ty)?.len(), path: Vec::new() })
}

fn extract(cv: &mut Converter, op: OpId, composite: Value) -> Result<Vec<Value>, Refusal> {
    let place = locate(cv, op, composite)?;
    let pieces = cv.converted_all(&[composite])?;
    if place.path.is_empty() {
        return Ok(pieces[place.pieces].to_vec());
    }
    Ok(vec![build::extract_nested(cv, pieces[place.pieces.start], &place.path)])
}

fn insert(cv: &mut Converter, op: OpId, part: Value, composite: Value) -> Result<Vec<Value>, Refusal> {
    let place = locate(cv, op, composite)?;
    let mut pieces = cv.converted_all(&[composite])?;
    let mut new = cv.converted_all(&[part])?;
    if !place.path.is_empty() {
        new = vec![build::insert(cv, new[0], pieces[place.pieces.start], &place.path)];
    }
    pieces.splice(place.pieces, new);
    Ok(pieces)
}

/// The lanes of the result of an op that moves data between lanes.
fn move_lanes(cv: &mut Converter, op: OpId) -> Result<Vec<Value>, Refusal> {
    let cx = cv.cx();
    let scalar = cv.ty(cv.result(op, 0)).element(cx);
    let operands = cv.operands(op).to_vec();
    if operands.iter().map(|&operand| cv.ty(operand)).chain([scalar]).any(|ty| ty.element(cx).bit_width(cx).is_none()) {
        return Err("it does not work on numbers".into());
    }
    let lanes_of_all = |cv: &mut Converter| -> Result<Vec<Value>, Refusal> {
        let each: Result<Vec<Vec<Value>>, Refusal> = operands.iter().map(|&operand| lanes_of(cv, operand)).collect();
        Ok(each?.concat())
    };
    Ok(match (cv.kind(op), operands.as_slice()) {
        (ops::COMPOSITE_CONSTRUCT, _) => lanes_of_all(cv)?,
        (ops::VECTOR_SHUFFLE, _) => {
            let picks = cv.attr(op, "components").and_then(|picks| picks.as_array(cx)).unwrap_or_default();
            let lanes = lanes_of_all(cv)?;
            let picked = picks.iter().map(|&pick| lanes.get(attrs::as_word(cx, pick)? as usize).copied());
            picked.map(|lane| lane.unwrap_or_else(|| build::undef(cv, scalar))).collect()
        }
        (ops::BITCAST, _) => {
            let lanes = lanes_of_all(cv)?;
            repack(cv, &lanes, scalar)
        }
        (ops::VECTOR_EXTRACT_DYNAMIC, &[vector, index]) => {
            let lanes = lanes_of(cv, vector)?;
            let mut chosen = lanes[0];
            for (lane, &value) in lanes.iter().enumerate().skip(1) {
                chosen = select_if_at(cv, index, lane, value, chosen)?;
            }
            vec![chosen]
        }
        (ops::VECTOR_INSERT_DYNAMIC, &[vector, new, index]) => {
            let new = cv.converted(new)?;
            let mut lanes = lanes_of(cv, vector)?;
            for (lane, value) in lanes.iter_mut().enumerate() {
                *value = select_if_at(cv, index, lane, new, *value)?;
            }
            lanes
        }
        (kind @ (ops::ANY | ops::ALL), _) => {
            let lanes = lanes_of_all(cv)?;
            reduce(cv, op, if kind == ops::ANY { ops::LOGICAL_OR } else { ops::LOGICAL_AND }, lanes)
        }
        (ops::DOT, &[lhs, rhs]) => {
            let pairs = lanes_of(cv, lhs)?.into_iter().zip(lanes_of(cv, rhs)?);
            let products = pairs.map(|(lhs, rhs)| binary_like(cv, op, ops::F_MUL, lhs, rhs)).collect();
            reduce(cv, op, ops::F_ADD, products)
        }
        _ => return Err("how it treats lanes is not known".into()),
    })
}

/// `chosen` if `index` is `lane`, and else `other`.
fn select_if_at(cv: &mut Converter, index: Value, lane: usize, chosen: Value, other: Value) -> Result<Value, Refusal> {
    let index = cv.converted(index)?;
    let ty = cv.ty(index);
    let lane = build::int(cv, ty, lane as i64);
    let is_at = build::compare(cv, ops::I_EQUAL, index, lane);
    Ok(build::select(cv, is_at, chosen, other))
}

/// A binary op that has the decorations of `model`, such as `NoContraction`.
fn binary_like(rw: &mut Rewriter, model: OpId, kind: OpKind, lhs: Value, rhs: Value) -> Value {
    rw.value(NewOp::new(kind).operands(&[lhs, rhs]).attrs(rw.attrs(model)).result(rw.ty(lhs)))
}

fn reduce(rw: &mut Rewriter, model: OpId, kind: OpKind, lanes: Vec<Value>) -> Vec<Value> {
    Vec::from_iter(lanes.into_iter().reduce(|sum, lane| binary_like(rw, model, kind, sum, lane)))
}

/// Before SPIR-V 1.4, a select of vectors needs a condition for each lane.
fn spread_conditions(rw: &mut Rewriter) {
    let selects: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == ops::SELECT).collect();
    for select in selects {
        let condition = rw.operand(select, 0);
        let lanes = build::lane_count(rw.cx(), rw.ty(rw.result(select, 0)));
        if let Some(lanes) = lanes.filter(|_| rw.ty(condition) == Type::I1) {
            let spread = build::from_lanes(rw.before(select), &vec![condition; lanes]);
            rw.set_operand(select, 0, spread);
        }
    }
}
