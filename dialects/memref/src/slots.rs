//! Lets `--sroa` split a small `memref.alloca` into its elements, and `--mem2reg` turn one element into a value.

use spirula::interfaces::{Access, Parts, Slot, SlotUser};
use spirula::shape::product;
use spirula::{Body, Context, NewOp, OpId, OpKind, Rewriter, Type, TypeKind, Value, View, eval};

use crate::{ALLOCA, STORE};

const POISON: OpKind = OpKind::named("ub.poison");
const MAX_PARTS: usize = 16;

pub(crate) fn constant_index(body: &Body, value: Value) -> Option<usize> {
    eval::scalar_constant(body, value)?.as_int()?.to_u64()?.try_into().ok()
}

/// The shape of a memref whose elements are known to be apart, and how many they are.
fn plain_shape(cx: &Context, ty: Type) -> Option<(&[i64], usize)> {
    let TypeKind::MemRef { shape: Some(shape), layout: None, .. } = ty.kind(cx) else { return None };
    Some((shape, shape.iter().copied().fold(1, product).try_into().ok()?))
}

pub(crate) fn slot() -> Slot {
    let content = |view: View, op| {
        let (cx, ty) = (view.cx(), view.ty(view.result(op, 0)));
        (plain_shape(cx, ty)?.1 == 1 && cx.op_def(POISON).is_some()).then(|| ty.element(cx))
    };
    let initial = |rw: &mut Rewriter, op| {
        let element = rw.ty(rw.result(op, 0)).element(rw.cx());
        rw.emit(POISON, &[], element)
    };
    let count = |view: View, op| {
        Some(plain_shape(view.cx(), view.ty(view.result(op, 0)))?.1).filter(|count| (2..=MAX_PARTS).contains(count))
    };
    Slot::new(content, initial).parts(count, part)
}

fn part(rw: &mut Rewriter, op: OpId, _: usize) -> Value {
    let mut kind = rw.ty(rw.result(op, 0)).kind(rw.cx()).clone();
    if let TypeKind::MemRef { shape, .. } = &mut kind {
        *shape = Some(Box::default());
    }
    let ty = rw.cx().ty(kind);
    rw.value(NewOp::new(ALLOCA).operand_group(&[]).operand_group(&[]).result(ty))
}

pub(crate) fn user() -> SlotUser {
    SlotUser::new(access).split(split)
}

/// The operands of a load or a store: what it stores, its memref, and its indices.
fn parts(body: &Body, op: OpId) -> Option<(&[Value], Value, &[Value])> {
    let (stored, rest) = body.operands(op).split_at_checked(usize::from(body.kind(op) == STORE))?;
    Some((stored, *rest.first()?, &rest[1..]))
}

fn access(view: View, op: OpId, address: Value) -> Option<Access> {
    let (stored, memref, indices) = parts(&view, op).filter(|parts| parts.1 == address && parts.0 != [address])?;
    let (shape, count) = plain_shape(view.cx(), view.ty(memref))?;
    if count == 1 {
        return Some(stored.first().map_or(Access::Load, |&value| Access::Store(value)));
    }
    let step = |place: usize, (&size, &index): (&i64, &Value)| {
        Some(place * size as usize + constant_index(&view, index).filter(|&index| index < size as usize)?)
    };
    shape.iter().zip(indices).try_fold(0, step).map(Access::Part)
}

fn split(rw: &mut Rewriter, op: OpId, address: Value, part: Parts) {
    let (Some(Access::Part(index)), Some((stored, ..))) = (access(rw.view(), op, address), parts(rw, op)) else {
        return;
    };
    let mut operands = stored.to_vec();
    operands.push(part(rw, index));
    rw.set_operands(op, &operands);
}
