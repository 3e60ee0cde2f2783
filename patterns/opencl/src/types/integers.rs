//! Widens each integer of a width that Vulkan lacks to 32 or 64 bits.
//! Invariant: the bits above a value's own width are zero.

use rustc_hash::FxHashMap;
use spirula::{Attr, AttrKind, Context, OpId, Point, Result, Rewriter, Type, Value};
use spirula_spirv::{keys, ops};

use super::{block_arguments, convert_constant};
use crate::build::{binary_with, lane_count};
use crate::module::Kernel;
use crate::substitution::Substitution;

fn odd_width(cx: &Context, ty: Type) -> Option<u32> {
    ty.element(cx).int_width(cx).filter(|width| ![1, 8, 16, 32, 64].contains(width))
}

pub(super) fn widened(cx: &Context, ty: Type) -> Option<Type> {
    odd_width(cx, ty).map(|width| ty.with_element(cx, if width < 32 { Type::I32 } else { Type::I64 }))
}

pub(super) fn lower(rw: &mut Rewriter, kernel: &Kernel) -> Result<()> {
    let cx = rw.cx();
    let mut widener = Widener { types: Substitution::new(cx, |ty| widened(cx, ty)), widths: FxHashMap::default() };
    for argument in block_arguments(rw) {
        widener.retype(rw, argument);
    }
    for op in rw.ops_in_dominance_order() {
        let done = widener.lower_op(rw.before(op), op);
        done.ok_or_else(|| {
            kernel.refuse(rw, op, "works on integers of a width that Vulkan lacks, and cannot be widened")
        })?;
    }
    Ok(())
}

struct Widener<'a> {
    types: Substitution<'a>,
    /// The width that each widened scalar or vector had.
    widths: FxHashMap<Value, u32>,
}

impl Widener<'_> {
    fn retype(&mut self, rw: &mut Rewriter, value: Value) {
        let (old, new) = (rw.ty(value), self.types.apply(rw.ty(value)));
        if old != new {
            self.widths.extend(odd_width(rw.cx(), old).map(|width| (value, width)));
            rw.set_type(value, new);
        }
    }

    fn lower_op(&mut self, rw: &mut Rewriter, op: OpId) -> Option<()> {
        let (cx, kind, result) = (rw.cx(), rw.kind(op), rw.results(op).next());
        let types =
            result.map(|result| [rw.ty(result), self.types.apply(rw.ty(result))]).filter(|[old, new]| old != new);
        let first_width = rw.operands(op).iter().find_map(|operand| self.widths.get(operand)).copied();
        if types.is_none() && first_width.is_none() {
            return Some(());
        }
        let own_width = types.and_then(|[old, _]| odd_width(cx, old));
        (own_width.max(first_width) < Some(64)).then_some(())?;
        let widen = |value, types| convert_constant(cx, value, types, &|value, [_, new]| widen_number(cx, value, new));
        match kind {
            ops::CONSTANT => {
                let value = widen(rw.attr(op, keys::VALUE)?, types?)?;
                rw.set_attr(op, keys::VALUE, value);
            }
            ops::SWITCH if let Some(literals) = rw.attr(op, "literals") => {
                let old = literals.ty(cx)?;
                rw.set_attr(op, "literals", widen(literals, [old, widened(cx, old)?])?);
            }
            ops::BITCAST => return self.recast(rw, op),
            ops::U_MUL_EXTENDED | ops::S_MUL_EXTENDED | ops::I_ADD_CARRY | ops::I_SUB_BORROW | ops::BIT_REVERSE => {
                return None;
            }
            _ => {}
        }
        for index in 0..signed_operands(kind).min(rw.operands(op).len()) {
            let operand = rw.operand(op, index);
            let Some(&width) = self.widths.get(&operand) else { continue };
            let spare = i64::from(rw.ty(operand).element(cx).bit_width(cx)? - width);
            let raised = binary_with(rw, ops::SHIFT_LEFT_LOGICAL, operand, spare);
            let extended = binary_with(rw, ops::SHIFT_RIGHT_ARITHMETIC, raised, spare);
            rw.set_operand(op, index, extended);
        }
        let Some(result) = result else { return Some(()) };
        self.retype(rw, result);
        let is_idle = matches!(kind, ops::U_CONVERT | ops::S_CONVERT) && rw.ty(rw.operand(op, 0)) == rw.ty(result);
        let value = if is_idle { rw.emit(ops::COPY_OBJECT, &[rw.operand(op, 0)], rw.ty(result)) } else { result };
        if is_idle {
            rw.replace(op, &[value]);
        }
        if let Some(width) = own_width.filter(|_| kind != ops::CONSTANT) {
            let uses: Vec<_> = rw.uses(value).collect();
            let masked =
                binary_with(rw.at(Point::After(rw.defining_op(value)?)), ops::BITWISE_AND, value, (1 << width) - 1);
            uses.into_iter().for_each(|at| rw.set_use(at, masked));
            self.widths.insert(masked, width);
        }
        Some(())
    }

    /// A cast between an odd integer and a vector, as of three bytes. Its parts are lowered in turn.
    fn recast(&mut self, rw: &mut Rewriter, op: OpId) -> Option<()> {
        let (cx, source, ty) = (rw.cx(), rw.operand(op, 0), rw.ty(rw.result(op, 0)));
        let value = match (lane_count(cx, rw.ty(source)), lane_count(cx, ty)) {
            (Some(_), None) if !self.widths.contains_key(&source) => {
                let lanes = crate::build::lanes(rw, source);
                let joined = crate::build::join_bits(rw, &lanes, widened(cx, ty)?.bit_width(cx)?);
                self.widths.insert(joined, odd_width(cx, ty)?);
                joined
            }
            (None, Some(lanes)) if odd_width(cx, ty).is_none() => {
                let width = ty.element(cx).int_width(cx)?;
                let lanes: Vec<Value> =
                    (0..lanes).map(|lane| crate::build::take_bits(rw, source, lane, width)).collect();
                crate::build::from_lanes(rw, &lanes)
            }
            _ => return None,
        };
        rw.replace(op, &[value]);
        Some(())
    }
}

/// How many of an op's first operands it reads as signed.
fn signed_operands(kind: spirula::OpKind) -> usize {
    match kind {
        ops::SHIFT_RIGHT_ARITHMETIC | ops::S_CONVERT | ops::CONVERT_S_TO_F => 1,
        ops::S_DIV
        | ops::S_REM
        | ops::S_MOD
        | ops::GL_S_ABS
        | ops::GL_S_MIN
        | ops::GL_S_MAX
        | ops::GL_S_CLAMP
        | ops::S_LESS_THAN
        | ops::S_LESS_THAN_EQUAL
        | ops::S_GREATER_THAN
        | ops::S_GREATER_THAN_EQUAL => usize::MAX,
        _ => 0,
    }
}

fn widen_number(cx: &Context, value: Attr, new: Type) -> Option<Attr> {
    let AttrKind::Int(number, _) = value.kind(cx) else { return None };
    Some(cx.attr(AttrKind::Int(number.resize(new.int_width(cx)?, spirula::num::Sign::Unsigned), new)))
}
