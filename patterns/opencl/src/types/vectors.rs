//! Makes a vector of more than four lanes a struct of *pieces*, which have four, and one of one lane a scalar.
//!
//! Ops that work lane by lane are repeated for each piece, and those that move lanes go through scalars. The optimizer
//! then removes the structs, and regroups the lanes.

use rustc_hash::FxHashMap;
use spirula::{Attr, Context, NewOp, OpId, Point, Result, Rewriter, Type, TypeReplacer, Value};
use spirula_legalize::repack;
use spirula_spirv::{Member, StructType, Version, attrs, cfg, constant, keys, ops, types};

use super::{block_arguments, convert_constant};
use crate::build::{self, binary, extract, from_lanes, int, lane_count, vector_of};
use crate::foreign::MAX_LANES;
use crate::module::Kernel;

const PIECE: usize = 4;

/// What stands for a vector that Vulkan lacks.
pub(super) fn stand_in(cx: &Context, ty: Type) -> Option<Type> {
    let (lanes, scalar) =
        (lane_count(cx, ty).filter(|&lanes| lanes == 1 || lanes > PIECE && lanes <= MAX_LANES)?, ty.element(cx));
    let pieces: Vec<Member> = piece_lanes(lanes).map(|count| Member::new(vector_of(cx, count, scalar))).collect();
    let name = format!("vector{lanes}x{}", cx.display(scalar));
    Some(if lanes == 1 { scalar } else { StructType::get(cx, &name, &pieces, Attr::EMPTY_DICT) })
}

fn piece_lanes(lanes: usize) -> impl Iterator<Item = usize> {
    (0..lanes).step_by(PIECE).map(move |start| PIECE.min(lanes - start))
}

pub(super) fn lower(rw: &mut Rewriter, kernel: &Kernel) -> Result<()> {
    let cx = rw.cx();
    let spreads_conditions = Version::usable(rw.view()) < Version::V1_4;
    let mut splitter =
        Splitter { types: TypeReplacer::new(cx, |ty| stand_in(cx, ty)), old: FxHashMap::default(), spreads_conditions };
    let arguments = block_arguments(rw);
    for &argument in &arguments {
        splitter.retype(rw, argument);
    }
    for op in rw.ops_in_dominance_order() {
        let done = splitter.lower_op(rw.before(op), op);
        done.ok_or_else(|| kernel.refuse(rw, op, "cannot be split into vectors of at most four lanes"))?;
    }
    let mut wide = arguments;
    wide.retain(|&argument| splitter.is_wide(rw, argument));
    pass_pieces(rw, &wide);
    Ok(())
}

/// Gives a block an argument for each piece, in place of one for the struct.
fn pass_pieces(rw: &mut Rewriter, wide: &[Value]) {
    for &argument in wide {
        let Some((block, index)) = rw.as_arg(argument) else { continue };
        let (cx, ty) = (rw.cx(), rw.ty(argument));
        let members = StructType::of(cx, ty).into_iter().flat_map(StructType::members);
        let pieces: Vec<Value> = members.map(|member| rw.add_arg(block, member.ty, spirula::Loc::UNKNOWN)).collect();
        let whole = rw.at(Point::Start(block)).emit(ops::COMPOSITE_CONSTRUCT, &pieces, ty);
        rw.replace_uses(argument, whole);
        for edge in rw.incoming(block).collect::<Vec<_>>() {
            let (branch, passed) = (rw.edge_op(edge), rw.edge_args(edge)[index]);
            let end = rw.parent_block(branch).map_or(Point::Before(branch), |from| cfg::end_of(rw, from));
            rw.at(end);
            for piece in 0..pieces.len() {
                let piece = extract(rw, passed, piece);
                rw.push_edge_arg(edge, piece);
            }
        }
        rw.retain_args(block, |other| other != index);
    }
}

struct Splitter<'a> {
    types: TypeReplacer<'a>,
    /// The types that values had, where those have changed. A scalar serves as a vector of one lane as it is.
    old: FxHashMap<Value, Type>,
    spreads_conditions: bool,
}

impl Splitter<'_> {
    fn retype(&mut self, rw: &mut Rewriter, value: Value) {
        let (old, new) = (rw.ty(value), self.types.ty(rw.ty(value)));
        if old != new {
            rw.set_type(value, new);
            self.old.insert(value, old);
        }
    }

    fn old_type(&self, rw: &Rewriter, value: Value) -> Type {
        self.old.get(&value).copied().unwrap_or(rw.ty(value))
    }

    fn is_wide(&self, rw: &Rewriter, value: Value) -> bool {
        lane_count(rw.cx(), self.old_type(rw, value)).is_some_and(|lanes| lanes > PIECE)
    }

    fn lanes(&self, rw: &mut Rewriter, value: Value) -> Vec<Value> {
        if !self.is_wide(rw, value) {
            return build::lanes(rw, value);
        }
        let pieces = 0..types::element_count(rw.cx(), rw.ty(value)).unwrap_or(0);
        let pieces: Vec<Value> = pieces.map(|piece| extract(rw, value, piece)).collect();
        pieces.into_iter().flat_map(|piece| build::lanes(rw, piece)).collect()
    }

    /// The value that stands for one of type `old` and has these pieces.
    fn assemble(&mut self, rw: &mut Rewriter, pieces: &[Value], old: Type) -> Value {
        let &[only] = pieces else {
            let whole = rw.emit(ops::COMPOSITE_CONSTRUCT, pieces, self.types.ty(old));
            self.old.insert(whole, old);
            return whole;
        };
        only
    }

    fn gather(&mut self, rw: &mut Rewriter, lanes: &[Value], old: Type) -> Option<Value> {
        (lanes.len() == lane_count(rw.cx(), old).unwrap_or(1)).then_some(())?;
        let pieces: Vec<Value> = lanes.chunks(PIECE).map(|piece| from_lanes(rw, piece)).collect();
        Some(self.assemble(rw, &pieces, old))
    }

    fn lower_op(&mut self, rw: &mut Rewriter, op: OpId) -> Option<()> {
        let (cx, kind, operands) = (rw.cx(), rw.kind(op), rw.operands(op).to_vec());
        let has_changed_operand = operands.iter().any(|operand| self.old.contains_key(operand));
        let Some(result) = rw.results(op).next() else { return (!has_changed_operand).then_some(()) };
        let (ty, new) = (rw.ty(result), self.types.ty(rw.ty(result)));
        if kind == ops::SELECT
            && self.spreads_conditions
            && rw.ty(operands[0]) == Type::I1
            && let Some(lanes @ 2..) = lane_count(cx, ty)
        {
            let spread = self.gather(rw, &vec![operands[0]; lanes], vector_of(cx, lanes, Type::I1))?;
            rw.set_operand(op, 0, spread);
            return self.lower_op(rw, op);
        }
        let casts_booleans =
            kind == ops::BITCAST && [ty, rw.ty(operands[0])].iter().any(|ty| ty.element(cx) == Type::I1);
        // The scalar that stands for a vector of one lane may be any value, so that an op on it shows no change.
        let takes_one_lane = matches!(
            kind,
            ops::COMPOSITE_EXTRACT
                | ops::VECTOR_SHUFFLE
                | ops::VECTOR_EXTRACT_DYNAMIC
                | ops::BITCAST
                | ops::ANY
                | ops::ALL
        ) && operands
            .iter()
            .take(if kind == ops::VECTOR_SHUFFLE { 2 } else { 1 })
            .any(|&operand| rw.ty(operand).bit_width(cx).is_some())
            && (kind != ops::BITCAST || rw.ty(operands[0]) == ty);
        if ty == new && !has_changed_operand && !casts_booleans && !takes_one_lane {
            return Some(());
        }
        let is_vector = lane_count(cx, ty).is_some();
        let value = match kind {
            ops::CONSTANT => {
                let value = convert_constant(cx, rw.attr(op, keys::VALUE)?, [ty, new], &|value, types| {
                    split_constant(cx, value, types)
                })?;
                rw.set_attr(op, keys::VALUE, value);
                result
            }
            ops::COMPOSITE_EXTRACT | ops::COMPOSITE_INSERT => self.index(rw, op)?,
            ops::UNDEF | ops::COPY_OBJECT => result,
            ops::COMPOSITE_CONSTRUCT | ops::SELECT if !is_vector => result,
            ops::COMPOSITE_CONSTRUCT
            | ops::VECTOR_SHUFFLE
            | ops::VECTOR_EXTRACT_DYNAMIC
            | ops::VECTOR_INSERT_DYNAMIC
            | ops::ANY
            | ops::ALL
            | ops::DOT => {
                let lanes = self.move_lanes(rw, op)?;
                self.gather(rw, &lanes, ty)?
            }
            ops::BITCAST if casts_booleans || lane_count(cx, self.old_type(rw, operands[0])) != lane_count(cx, ty) => {
                ty.element(cx).bit_width(cx).and(self.old_type(rw, operands[0]).element(cx).bit_width(cx))?;
                let lanes = self.lanes(rw, operands[0]);
                let lanes = repack(rw, &lanes, ty.element(cx));
                self.gather(rw, &lanes, ty)?
            }
            _ => self.repeat_for_pieces(rw, op)?,
        };
        if value == result {
            self.retype(rw, result)
        } else {
            rw.replace(op, &[value])
        };
        Some(())
    }

    /// Makes the path of an extract or insert lead through pieces. Gives what stands for its result.
    fn index(&mut self, rw: &mut Rewriter, op: OpId) -> Option<Value> {
        let (cx, mut path) = (rw.cx(), Vec::new());
        let mut ty = self.old_type(rw, *rw.operands(op).last()?);
        for &index in rw.attr(op, "indices")?.as_array(cx)? {
            let (index, piece) = (attrs::as_word(cx, index)?, PIECE as u32);
            match lane_count(cx, ty).map(|lanes| lanes as u32).or(ty.bit_width(cx).map(|_| 1)) {
                Some(1) => break,
                Some(lanes) if lanes > piece && index + 1 == lanes && index % piece == 0 => path.push(index / piece),
                Some(lanes) if lanes > piece => path.extend([index / piece, index % piece]),
                _ => path.push(index),
            }
            ty = types::element(cx, ty, index as usize)?;
        }
        rw.set_attr(op, "indices", attrs::words(cx, &path));
        Some(if path.is_empty() { rw.operand(op, 0) } else { rw.result(op, 0) })
    }

    /// The lanes of the result of an op that is not lane by lane.
    fn move_lanes(&mut self, rw: &mut Rewriter, op: OpId) -> Option<Vec<Value>> {
        let (cx, operands) = (rw.cx(), rw.operands(op).to_vec());
        let mut lanes: Vec<Vec<Value>> = operands.iter().map(|&operand| self.lanes(rw, operand)).collect();
        let is_at = |rw: &mut Rewriter, lane: usize| {
            let index = operands[operands.len() - 1];
            let lane = int(rw, rw.ty(index), lane as i64);
            rw.emit(ops::I_EQUAL, &[index, lane], Type::I1)
        };
        let choose = |rw: &mut Rewriter, lane, chosen: Value, other| {
            let condition = is_at(rw, lane);
            rw.emit(ops::SELECT, &[condition, chosen, other], rw.ty(chosen))
        };
        let fold = |rw: &mut Rewriter, kind, lanes: Vec<Value>| {
            Some(vec![lanes.into_iter().reduce(|a, b| binary(rw, kind, a, b))?])
        };
        match rw.kind(op) {
            ops::COMPOSITE_CONSTRUCT => Some(lanes.concat()),
            ops::VECTOR_SHUFFLE => {
                let (all, scalar) = (lanes.concat(), rw.ty(*lanes.first()?.first()?));
                let picks = rw
                    .attr(op, "components")?
                    .as_array(cx)?
                    .iter()
                    .map(|&pick| all.get(attrs::as_word(cx, pick)? as usize).copied());
                Some(picks.map(|lane| lane.unwrap_or_else(|| rw.emit(ops::UNDEF, &[], scalar))).collect())
            }
            ops::VECTOR_EXTRACT_DYNAMIC => {
                let (&first, rest) = lanes[0].split_first()?;
                Some(vec![
                    rest.iter().enumerate().fold(first, |other, (lane, &value)| choose(rw, lane + 1, value, other)),
                ])
            }
            ops::VECTOR_INSERT_DYNAMIC => {
                Some(lanes[0].iter().enumerate().map(|(lane, &old)| choose(rw, lane, operands[1], old)).collect())
            }
            ops::ANY => fold(rw, ops::LOGICAL_OR, lanes.pop()?),
            ops::ALL => fold(rw, ops::LOGICAL_AND, lanes.pop()?),
            _ => {
                let products =
                    lanes.pop()?.into_iter().zip(lanes.pop()?).map(|(a, b)| binary(rw, ops::F_MUL, a, b)).collect();
                fold(rw, ops::F_ADD, products)
            }
        }
    }

    /// The result is a vector, or a struct of vectors, as that of `OpUMulExtended` is.
    fn repeat_for_pieces(&mut self, rw: &mut Rewriter, op: OpId) -> Option<Value> {
        let (cx, ty) = (rw.cx(), rw.ty(rw.result(op, 0)));
        let structure = StructType::of(cx, ty);
        let vectors: Vec<Type> =
            structure.map_or(vec![ty], |structure| structure.members().map(|member| member.ty).collect());
        let mut pieces = vec![Vec::new(); vectors.len()];
        for (index, lanes) in piece_lanes(lane_count(cx, *vectors.first()?)?).enumerate() {
            let mut operands = rw.operands(op).to_vec();
            for operand in &mut operands {
                *operand = if self.is_wide(rw, *operand) { extract(rw, *operand, index) } else { *operand };
            }
            let types: Vec<Type> = vectors.iter().map(|vector| vector_of(cx, lanes, vector.element(cx))).collect();
            let kind = if lanes == 1 && rw.kind(op) == ops::VECTOR_TIMES_SCALAR { ops::F_MUL } else { rw.kind(op) };
            let new = NewOp::new(kind).operands(&operands).attrs(rw.attrs(op));
            let value =
                rw.value(new.result(if structure.is_some() { StructType::literal(cx, &types) } else { types[0] }));
            for (member, pieces) in pieces.iter_mut().enumerate() {
                pieces.push(if structure.is_some() { extract(rw, value, member) } else { value });
            }
        }
        let members: Vec<Value> =
            pieces.iter().zip(vectors).map(|(pieces, old)| self.assemble(rw, pieces, old)).collect();
        Some(self.assemble(rw, &members, ty))
    }
}

fn split_constant(cx: &Context, value: Attr, [old, new]: [Type; 2]) -> Option<Attr> {
    let lanes =
        (0..lane_count(cx, old)?).map(|lane| constant::element(cx, value, old, lane)).collect::<Option<Vec<_>>>()?;
    let piece = |lanes: &[Attr]| match *lanes {
        [only] => only,
        _ => constant::composite(cx, vector_of(cx, lanes.len(), old.element(cx)), lanes),
    };
    let pieces: Vec<Attr> = lanes.chunks(PIECE).map(piece).collect();
    Some(if lanes.len() == 1 { pieces[0] } else { constant::composite(cx, new, &pieces) })
}
