//! `spirv.Variable` as a slot, and the ops on its address, for `--sroa` and `--mem2reg`.

use smallvec::SmallVec;
use spirula::eval::scalar_constant;
use spirula::interfaces::{Access, Parts, Slot, SlotUser};
use spirula::{Attr, Body, NewOp, OpDef, OpId, Rewriter, Type, Value, View};

use super::debug;
use crate::analysis::{accesses, can_merge, is_debug_info, is_plain_access, stays_within};
use crate::build::{self, pointee};
use crate::{ArrayType, Decoration, PointerType, StorageClass, StructType, constant, keys, ops, types};

pub(super) fn attach(def: OpDef) -> OpDef {
    match def.kind() {
        ops::VARIABLE => {
            def.with(Slot::new(content, initial).can_merge(can_merge).merged(merged).parts(part_count, part))
        }
        ops::LOAD => def.with(SlotUser::new(load).split(split_load).loaded(loaded)),
        ops::STORE => def.with(SlotUser::new(store).split(split_store)),
        ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN => {
            def.with(SlotUser::new(chain).widen(can_widen, widen).split(split_chain))
        }
        ops::COPY_MEMORY => def.with(SlotUser::new(copy).widen(|_, _, _| true, widen_copy)),
        ops::LIFETIME_START | ops::LIFETIME_STOP => {
            def.with(SlotUser::new(|_, _, _| Some(Access::Note)).split(|rw, op, _, _| rw.erase(op)))
        }
        ops::EXT_INST => {
            let note = SlotUser::new(|view, op, _| is_debug_info(&view, op).then_some(Access::Note));
            def.with(note.split(debug::split).describe(debug::describe))
        }
        _ => def,
    }
}

fn has(body: &Body, op: OpId, decoration: Decoration) -> bool {
    body.attrs(op) != Attr::EMPTY_DICT && decoration.is_in(body.cx(), body.attrs(op))
}

fn content(view: View, op: OpId) -> Option<Type> {
    pointee(&view, view.result(op, 0)).filter(|_| !has(&view, op, Decoration::Volatile))
}

fn initial(rw: &mut Rewriter, op: OpId) -> Value {
    let ty = pointee(rw, rw.result(op, 0)).expect("a slot has content");
    rw.operands(op).first().copied().unwrap_or_else(|| rw.emit(ops::UNDEF, &[], ty))
}

/// A variable of relaxed precision becomes phis of relaxed precision.
fn merged(rw: &mut Rewriter, op: OpId, argument: Value) -> Value {
    if !has(rw, op, Decoration::RelaxedPrecision) {
        return argument;
    }
    let new = NewOp::new(ops::MLIR_DECORATE).attr(Decoration::RelaxedPrecision.key(), Attr::UNIT);
    let ty = rw.ty(argument);
    rw.value(new.operands(&[argument]).result(ty))
}

/// Vectors and matrices stay whole, since ops compute on them whole.
fn part_count(view: View, op: OpId) -> Option<usize> {
    let cx = view.cx();
    let ty = content(view, op)?;
    let count =
        types::element_count(cx, ty).filter(|_| ArrayType::of(cx, ty).is_some() || StructType::of(cx, ty).is_some());
    count.filter(|_| view.operands(op).is_empty() || initial_part(&view, op, 0).is_some())
}

fn initial_part(body: &Body, op: OpId, index: usize) -> Option<Attr> {
    let initializer = *body.operands(op).first()?;
    let value =
        body.attr(body.defining_op(initializer).filter(|&def| body.kind(def) == ops::CONSTANT)?, keys::VALUE)?;
    let names_symbol = |part: &Attr| part.as_symbol(body.cx()).is_some();
    // Checked once, for the first part.
    if index == 0 && value.as_array(body.cx()).is_some_and(|parts| parts.iter().any(names_symbol)) {
        return None;
    }
    constant::element(body.cx(), value, body.ty(initializer), index).filter(|part| !names_symbol(part))
}

fn part(rw: &mut Rewriter, op: OpId, index: usize) -> Value {
    let cx = rw.cx();
    let whole = pointee(rw, rw.result(op, 0)).expect("a slot has content");
    let ty = types::element(cx, whole, index).expect("a part is in range");
    let mut attrs = rw.attrs(op).with(cx, keys::NAME, None).with(cx, Decoration::Alignment.key(), None);
    let member = StructType::of(cx, whole).and_then(|structure| structure.member(index));
    if member.is_some_and(|member| Decoration::RelaxedPrecision.is_in(cx, member.decorations)) {
        attrs = attrs.with(cx, Decoration::RelaxedPrecision.key(), Attr::UNIT);
    }
    let innermost = std::iter::successors(Some(ty), |&ty| Some(ArrayType::of(cx, ty)?.element())).last();
    let holds_address =
        innermost.and_then(|ty| types::storage_class(cx, ty)) == Some(StorageClass::PhysicalStorageBuffer);
    if holds_address && !has(rw, op, Decoration::RestrictPointer) {
        attrs = attrs.with(cx, Decoration::AliasedPointer.key(), Attr::UNIT);
    }
    let initializer = initial_part(rw, op, index).filter(|&value| value != constant::undef(cx));
    let initializer = initializer.map(|value| build::constant_at_entry(rw, ty, value));
    let pointer = PointerType::get(cx, ty, StorageClass::Function);
    rw.value(NewOp::new(ops::VARIABLE).attrs(attrs).operands(initializer.as_slice()).result(pointer))
}

fn load(view: View, op: OpId, _: Value) -> Option<Access> {
    is_plain_access(&view, op).then_some(Access::Load)
}

/// `NonUniform` says something of the value, so it outlives the load.
fn loaded(rw: &mut Rewriter, op: OpId, value: Value) -> Value {
    let is_marked = |def| rw.kind(def) == ops::CONSTANT || has(rw, def, Decoration::NonUniform);
    if !has(rw, op, Decoration::NonUniform) || rw.defining_op(value).is_some_and(is_marked) {
        return value;
    }
    let ty = rw.ty(value);
    rw.value(NewOp::new(ops::COPY_OBJECT).attr(Decoration::NonUniform.key(), Attr::UNIT).operands(&[value]).result(ty))
}

fn count_parts(body: &Body, address: Value) -> usize {
    pointee(body, address).and_then(|whole| types::element_count(body.cx(), whole)).unwrap_or(0)
}

fn split_load(rw: &mut Rewriter, op: OpId, address: Value, parts: Parts) {
    let mut values = Vec::new();
    for index in 0..count_parts(rw, address) {
        let part = parts(rw, index);
        values.push(build::load(rw, part));
    }
    let whole = rw.emit(ops::COMPOSITE_CONSTRUCT, &values, rw.ty(rw.result(op, 0)));
    let whole = loaded(rw, op, whole);
    rw.replace(op, &[whole]);
}

fn store(view: View, op: OpId, address: Value) -> Option<Access> {
    let value = view.operand(op, 1);
    (value != address && is_plain_access(&view, op)).then_some(Access::Store(value))
}

fn extract(rw: &mut Rewriter, whole: Value, path: &[u32]) -> Value {
    if path.is_empty() { whole } else { build::extract_nested(rw, whole, path) }
}

fn split_store(rw: &mut Rewriter, op: OpId, address: Value, parts: Parts) {
    let whole = rw.operand(op, 1);
    for index in 0..count_parts(rw, address) {
        let part = parts(rw, index);
        let value = build::extract(rw, whole, index);
        build::store(rw, part, value);
    }
    rw.erase(op);
}

fn copy(view: View, op: OpId, _: Value) -> Option<Access> {
    let [to, from] = [0, 1].map(|index| pointee(&view, view.operand(op, index)));
    let is_bare = view.attr(op, "memory_access").is_none() && view.attr(op, "source_memory_access").is_none();
    (is_bare && to.is_some() && to == from).then_some(Access::Within)
}

fn widen_copy(rw: &mut Rewriter, op: OpId, _: Value) {
    let value = build::load(rw, rw.operand(op, 1));
    build::store(rw, rw.operand(op, 0), value);
    rw.erase(op);
}

fn index_of(body: &Body, index: Value) -> Option<u32> {
    scalar_constant(body, index)?.as_int()?.to_u64()?.try_into().ok()
}

fn chain(view: View, op: OpId, _: Value) -> Option<Access> {
    let first = view.operands(op).get(1).and_then(|&index| index_of(&view, index));
    let access = first.map_or(Access::Within, |index| Access::Part(index as usize));
    stays_within(&view, view.result(op, 0)).then_some(access)
}

fn split_chain(rw: &mut Rewriter, op: OpId, _: Value, parts: Parts) {
    let index = index_of(rw, rw.operand(op, 1)).expect("a chain that is split starts with a constant");
    let operands = [&[parts(rw, index as usize)], &rw.operands(op)[2..]].concat();
    if operands.len() == 1 { rw.replace(op, &operands) } else { rw.set_operands(op, &operands) }
}

/// The way from a slot to an address inside it: constants, and perhaps a lane of a vector that is picked at run time.
struct Path {
    constants: SmallVec<[u32; 4]>,
    /// What the constants lead to.
    ty: Type,
    lane: Option<Value>,
}

fn path(body: &Body, slot: Value, mut address: Value) -> Option<Path> {
    let (cx, mut indices) = (body.cx(), SmallVec::<[Value; 4]>::new());
    while address != slot {
        let (&base, rest) = body.operands(body.defining_op(address)?).split_first()?;
        indices.extend(rest.iter().rev().copied());
        address = base;
    }
    let mut path = Path { constants: SmallVec::new(), ty: pointee(body, slot)?, lane: None };
    for &index in indices.iter().rev() {
        let count = types::element_count(cx, path.ty)?;
        match index_of(body, index) {
            Some(index) if (index as usize) < count => {
                path.constants.push(index);
                path.ty = types::element(cx, path.ty, index as usize)?;
            }
            None if path.ty.is_vector(cx) => path.lane = Some(index),
            _ => return None,
        }
    }
    Some(path)
}

fn can_widen(view: View, op: OpId, slot: Value) -> bool {
    accesses(&view, view.result(op, 0)).into_iter().all(|(user, address)| {
        matches!(view.kind(user), ops::LOAD | ops::STORE)
            && is_plain_access(&view, user)
            && path(&view, slot, address).is_some()
    })
}

fn widen(rw: &mut Rewriter, op: OpId, slot: Value) {
    for (user, address) in accesses(rw, rw.result(op, 0)) {
        let path = path(rw, slot, address).expect("an access that is widened has a path");
        let whole = build::load(rw.before(user), slot);
        if rw.kind(user) == ops::LOAD {
            let mut value = extract(rw, whole, &path.constants);
            let wanted = rw.ty(rw.result(user, 0));
            if let Some(lane) = path.lane {
                value = rw.emit(ops::VECTOR_EXTRACT_DYNAMIC, &[value, lane], wanted);
            }
            let value = loaded(rw, user, value);
            rw.replace(user, &[value]);
            continue;
        }
        let mut value = rw.operand(user, 1);
        if let Some(lane) = path.lane {
            let vector = extract(rw, whole, &path.constants);
            value = rw.emit(ops::VECTOR_INSERT_DYNAMIC, &[vector, value, lane], path.ty);
        }
        if !path.constants.is_empty() {
            value = build::insert(rw, value, whole, &path.constants);
        }
        build::store(rw, slot, value);
        rw.erase(user);
    }
    let mut chains = vec![op];
    while let Some(chain) = chains.pop() {
        chains.extend(rw.users(rw.result(chain, 0)));
        rw.erase(chain);
    }
}
