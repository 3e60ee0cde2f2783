//! Splits the `spirv` ops on vectors of one lane, or of more than four.
//!
//! Such a vector becomes pieces of four lanes and a shorter last one. An array or struct that holds one becomes the
//! pieces of all its members in a row. Ops that work lane by lane are repeated for each piece, and those that move
//! lanes go through scalars, mostly by `rules/wide_vectors.rules`.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use spirula::convert::{Conversion, Converter, Target, TypeConverter};
use spirula::rules::RuleSet;
use spirula::{
    Attr, Context, Match, OpId, Pattern, PatternRoot, Refusal, Rewriter, Traits, Type, Value, View, builtin,
};
use spirula_spirv::grammar::{self, Class};
use spirula_spirv::{StructType, Version, attrs, build, constant, keys, ops, types};

use super::{Granularity, assemble, lanes_of, read_lane, split_elementwise};
use crate::convert::MAX_DEPTH;
use crate::{Unsupported, repack};

/// The most lanes that a vector of Vulkan has.
const PIECE: usize = 4;
/// The most pieces that may stand for one value.
const MAX_PIECES: usize = 1 << 16;

/// Makes functions use only the vectors that Vulkan has. Its rules are loaded when the first other vector is met.
#[derive(Default)]
pub struct WideVectors(OnceLock<Vec<Pattern>>);

impl WideVectors {
    /// Splits the vectors of one lane or of more than four, and spells out the bitcasts and selects that SPIR-V lacks.
    ///
    /// The function must have no region ops, and neither its signature nor its memory may have such vectors.
    pub fn split(&self, function: &mut Rewriter) -> Result<(), Unsupported> {
        let cx = function.cx();
        let refuse = |op| Unsupported::new(op, "cannot be split into vectors of at most four lanes");
        let mut pieces = PieceTypes::default();
        for op in function.walk() {
            for value in function.inputs(op).chain(function.results(op)) {
                pieces.add(cx, function.ty(value), 0).ok_or_else(|| refuse(op))?;
            }
        }
        let types = TypeConverter::one_to_many(move |_, ty| Ok(pieces.split(ty).map_or(vec![ty], <[Type]>::to_vec)));
        let first_to_split = |rw: &Rewriter| rw.walk().find(|&op| check_is_split(rw.view(), &types, op).is_err());
        if let Some(first) = first_to_split(function) {
            let root = function.root();
            types.convert_region(function, root).map_err(|_| refuse(first))?;
            let own_types = types.clone();
            let target = Target::default().others_legal_if(move |view, op| check_is_split(view, &own_types, op));
            let patterns = self.0.get_or_init(|| patterns(cx)).iter().cloned();
            if Conversion::new(target, types.clone(), patterns).partial(function).is_err() {
                return Err(refuse(first_to_split(function).unwrap_or(first)));
            }
        }
        Ok(())
    }
}

pub(crate) fn rules(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    rules.builder("read_lane", read_lane);
    rules
        .load_lazily("wide_vectors.rules", include_str!("../../rules/wide_vectors.rules"))
        .expect("the rules are valid");
    rules
}

fn patterns(cx: &Context) -> Vec<Pattern> {
    let mut patterns = rules(cx).patterns();
    patterns.push(Pattern::convert("split_wide_vectors", PatternRoot::matching(|_| true), split_op).benefit(0));
    patterns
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

/// Refuses an op that has a type which is to be split, and the bitcasts and selects that SPIR-V lacks.
fn check_is_split(view: View, types: &TypeConverter, op: OpId) -> Match {
    let is_boolean = |value| view.ty(value).element(view.cx()) == Type::I1;
    match view.kind(op) {
        builtin::CAST => Ok(()),
        ops::BITCAST if view.inputs(op).chain(view.results(op)).any(is_boolean) => Err("it casts booleans".into()),
        ops::SELECT if selects_whole_vector(view, op) && Version::usable(view) < Version::V1_4 => {
            Err("it needs a condition for each lane".into())
        }
        _ => types.check(view, op),
    }
}

fn selects_whole_vector(view: View, select: OpId) -> bool {
    view.ty(view.operand(select, 0)) == Type::I1 && view.ty(view.result(select, 0)).shape(view.cx()).is_some()
}

fn split_op(cv: &mut Converter, op: OpId) -> Match {
    let result = cv.results(op).next().ok_or("it has no result")?;
    let ty = cv.ty(result);
    let operands = cv.operands(op).to_vec();
    let pieces = match cv.kind(op) {
        ops::CONSTANT => constant_pieces(cv, cv.attr(op, keys::VALUE).ok_or("it has no value")?, ty)?,
        ops::COMPOSITE_EXTRACT => extract(cv, op, operands[0])?,
        ops::COMPOSITE_INSERT => insert(cv, op, operands[0], operands[1])?,
        _ if is_elementwise(cv, op) => return split_elementwise(cv, op, Granularity::Pieces),
        ops::COMPOSITE_CONSTRUCT | ops::BITCAST => regroup(cv, &operands, ty)?,
        _ => return Err("how it treats lanes is not known".into()),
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

/// The pieces of a value of type `ty` that has the bits of all of `operands`, one after another.
fn regroup(cv: &mut Converter, operands: &[Value], ty: Type) -> Result<Vec<Value>, Refusal> {
    let cx = cv.cx();
    if cv.types_of(operands).into_iter().chain([ty]).any(|ty| ty.element(cx).bit_width(cx).is_none()) {
        return Err("it does not work on numbers".into());
    }
    let lanes = lanes_of(cv, operands)?;
    let lanes = repack(cv, &lanes, ty.element(cx));
    assemble(cv, ty, &lanes)
}
