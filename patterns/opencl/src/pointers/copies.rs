//! Breaks copies, fills and accesses of aggregates into loads and stores of scalars and of vectors that Vulkan has.

use rustc_hash::FxHashSet;
use spirula::{Body, NewOp, OpId, Point, Result, Rewriter, Type, Value, View};
use spirula_legalize::repack;
use spirula_spirv::{Decoration, StorageClass, keys, ops, types};

use super::offsets::chain_offset;
use super::{is_cast, is_chain, memory_access};
use crate::build::{
    aligned, binary, binary_with, class_of, element_at, extract, for_loop, from_lanes, int, int_of, lane_count, lanes,
    offset_by, pointee, vector_of,
};
use crate::functions::MEMSET;
use crate::module::{Kernel, named_by, ops_of};
use crate::sizes::Sizes;

/// The most pieces of a copy that are spelled out, which lets a private variable become values. More make a loop.
const MAX_UNROLLED: u64 = 64;
/// The most scalars and vectors that one load or store may be of.
const MAX_PARTS: usize = 1 << 16;
/// The base-2 logarithm of the widest piece.
const WIDEST: u32 = 4;

/// Gives the ops that copies and fills became. Their loads and stores only move bytes, and so say nothing of what the
/// memory holds.
pub(super) fn expand(rw: &mut Rewriter, kernel: &Kernel, sizes: &Sizes) -> Result<FxHashSet<OpId>> {
    for variable in ops_of(rw, ops::VARIABLE) {
        if let &[initial] = rw.operands(variable) {
            let store = NewOp::new(ops::STORE).operands(&[rw.result(variable, 0), initial]);
            rw.at(Point::After(variable)).build(store);
            rw.set_operands(variable, &[]);
        }
    }
    let moves: Vec<OpId> = rw.walk().filter(|&op| moves_bytes(rw, op)).collect();
    let zeros = if moves.is_empty() { Vec::new() } else { trailing_zeros(rw, sizes) };
    let mut untyped = FxHashSet::default();
    for op in moves {
        expand_move(rw.before(op), op, sizes, &zeros, &mut untyped)
            .ok_or_else(|| kernel.refuse(rw, op, "moves something of no known size"))?;
        rw.erase(op);
    }
    let accesses: Vec<OpId> = rw.walk().filter(|&op| matches!(rw.kind(op), ops::LOAD | ops::STORE)).collect();
    for op in accesses {
        let (stored, (alignment, is_volatile)) = (rw.operands(op).get(1).copied(), memory_access(rw, op));
        let Some(ty) = stored.or(rw.results(op).next()).map(|value| rw.ty(value)).filter(|&ty| is_aggregate(rw, ty))
        else {
            continue;
        };
        let alignment = alignment.or(sizes.layout(ty).map(|layout| layout.alignment)).unwrap_or(1);
        let mut splitter = Splitter { sizes, pointer: rw.operand(op, 0), alignment, is_volatile, budget: MAX_PARTS };
        let value = splitter.access(rw.before(op), ty, 0, stored);
        let value =
            value.ok_or_else(|| kernel.refuse(rw, op, "accesses a value that is too large, or of no known size"))?;
        rw.replace(op, value.as_slice());
    }
    Ok(untyped)
}

fn moves_bytes(body: &Body, op: OpId) -> bool {
    let callee = || Some(body.cx().str(body.attr(op, keys::CALLEE)?.as_symbol(body.cx())?));
    match body.kind(op) {
        ops::COPY_MEMORY | ops::COPY_MEMORY_SIZED => true,
        ops::FUNCTION_CALL => body.operands(op).len() >= 3 && callee().is_some_and(|name| name.starts_with(MEMSET)),
        _ => false,
    }
}

/// For each value, how many of its low bits are zero, up to [`WIDEST`]. A pointer's are those of its offset in its root.
/// A copy states the alignment of its target alone, and a fill none.
fn trailing_zeros(body: &Body, sizes: &Sizes) -> Vec<u32> {
    let mut zeros = vec![WIDEST; body.value_bound()];
    let results = body.ops_in_dominance_order().into_iter().flat_map(|op| body.results(op));
    let arguments = body.blocks(body.root()).flat_map(|block| body.args(block)).copied();
    let mut pending: Vec<Value> = results.chain(arguments).collect();
    pending.reverse();
    while let Some(value) = pending.pop() {
        let count = zeros_of(body, sizes, value, &|value| zeros[value.index()]);
        if count < zeros[value.index()] {
            zeros[value.index()] = count;
            for at in body.uses(value) {
                match body.receiving_arg(at) {
                    Some(argument) => pending.push(argument),
                    None => pending.extend(body.results(body.user(at))),
                }
            }
        }
    }
    zeros
}

fn zeros_of(body: &Body, sizes: &Sizes, value: Value, known: &dyn Fn(Value) -> u32) -> u32 {
    let Some(op) = body.defining_op(value) else { return body.incoming_values(value).map(known).min().unwrap_or(0) };
    let operand = |index| known(body.operand(op, index));
    match body.kind(op) {
        ops::VARIABLE | ops::ADDRESS_OF | ops::UNDEF => WIDEST,
        ops::CONSTANT if super::is_pointer(body, value) => WIDEST,
        ops::CONSTANT => int_of(body, value).map_or(0, i64::trailing_zeros),
        ops::I_ADD | ops::I_SUB | ops::BITWISE_OR | ops::GL_U_MIN | ops::GL_U_MAX | ops::GL_S_MIN | ops::GL_S_MAX => {
            operand(0).min(operand(1))
        }
        ops::BITWISE_AND => operand(0).max(operand(1)),
        ops::I_MUL => operand(0) + operand(1),
        ops::SHIFT_LEFT_LOGICAL => {
            operand(0) + int_of(body, body.operand(op, 1)).map_or(0, |by| by.clamp(0, 64) as u32)
        }
        ops::SELECT => operand(1).min(operand(2)),
        ops::U_CONVERT | ops::S_CONVERT | ops::COPY_OBJECT => operand(0),
        kind if is_chain(kind) => {
            chain_offset(body, sizes, op).map_or(0, |step| step.trailing_zeros(known).min(operand(0)))
        }
        _ if is_cast(body, op) => operand(0),
        _ => 0,
    }
}

fn expand_move(rw: &mut Rewriter, op: OpId, sizes: &Sizes, zeros: &[u32], untyped: &mut FxHashSet<OpId>) -> Option<()> {
    let cx = rw.cx();
    let target = rw.operand(op, 0);
    let source = rw.operand(op, 1);
    let (is_fill, (stated, is_volatile)) = (rw.kind(op) == ops::FUNCTION_CALL, memory_access(rw, op));
    let length = match rw.operands(op).get(2) {
        Some(&length) => length,
        None => int(rw, sizes.address, sizes.size(pointee(rw, target)?)? as i64),
    };
    let known = |value: Value| 1_u64 << zeros[value.index()];
    let fixed = int_of(rw, length).and_then(|length| u64::try_from(length).ok());
    let alignment = known(target).max(stated.unwrap_or(1)).min(if is_fill { 4 } else { known(source) });
    let size = alignment.min(fixed.map_or_else(|| known(length), |length| 1 << (length | 16).trailing_zeros()));
    let piece = if size == 16 { vector_of(cx, 4, Type::I32) } else { cx.int_type(size.min(4) as u32 * 8) };
    let size = sizes.size(piece)?;

    let pattern = is_fill.then(|| match int_of(rw, source) {
        Some(byte) => int(rw, piece, (byte & 0xff) * 0x0101_0101),
        None => repack(rw, &vec![source; size as usize], piece)[0],
    });
    let attrs = aligned(cx, size, is_volatile);
    // Reads all of these pieces before it writes any, since clang's `memmove` is a copy whose ends may overlap.
    let mut move_pieces = |rw: &mut Rewriter, indices: &[Value]| {
        let read = |&index: &Value| {
            pattern.unwrap_or_else(|| {
                let address = element_at(rw, source, piece, index);
                let load = rw.build(NewOp::new(ops::LOAD).operands(&[address]).attrs(attrs).result(piece));
                untyped.insert(load);
                rw.result(load, 0)
            })
        };
        let values: Vec<Value> = indices.iter().map(read).collect();
        for (&index, value) in indices.iter().zip(values) {
            let address = element_at(rw, target, piece, index);
            untyped.insert(rw.build(NewOp::new(ops::STORE).operands(&[address, value]).attrs(attrs)));
        }
    };
    let overlaps = !is_fill && may_overlap(rw, [target, source]);
    let mut direction_test = None;
    if let Some(count) = fixed.map(|length| length / size).filter(|&count| count <= MAX_UNROLLED) {
        let indices: Vec<Value> = (0..count).map(|index| int(rw, Type::I32, index as i64)).collect();
        let overlaps = overlaps || !is_fill && [target, source].iter().all(|&pointer| is_aliased(rw.view(), pointer));
        indices.chunks(if overlaps { MAX_UNROLLED as usize } else { 1 }).for_each(|run| move_pieces(rw, run));
    } else {
        let count = binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, length, size.trailing_zeros().into());
        let [start, step] = [0, 1].map(|number| int(rw, rw.ty(count), number));
        let backwards = overlaps.then(|| {
            let addresses = [source, target].map(|pointer| rw.emit(ops::CONVERT_PTR_TO_U, &[pointer], sizes.address));
            let is_backwards = rw.emit(ops::U_LESS_THAN, &addresses, Type::I1);
            direction_test = rw.defining_op(is_backwards);
            (is_backwards, binary(rw, ops::I_SUB, count, step))
        });
        for_loop(rw, start..count, step, &[], |rw, trip, _| {
            let index = backwards.map_or(trip, |(is_backwards, last)| {
                let mirrored = binary(rw, ops::I_SUB, last, trip);
                rw.emit(ops::SELECT, &[is_backwards, mirrored, trip], rw.ty(trip))
            });
            move_pieces(rw, &[index]);
            Vec::new()
        });
    }
    untyped.extend(direction_test);
    Some(())
}

/// The op that gives the pointer from which chains and casts lead to this one.
fn origin(body: &Body, pointer: Value) -> Option<OpId> {
    let base = |&op: &OpId| {
        let is_derived = is_chain(body.kind(op)) || is_cast(body, op);
        if is_derived { body.defining_op(body.operand(op, 0)) } else { None }
    };
    std::iter::successors(body.defining_op(pointer), base).last()
}

/// Whether a pointer is into a buffer argument that may overlap another.
fn is_aliased(view: View, pointer: Value) -> bool {
    let variable = origin(&view, pointer).and_then(|op| named_by(view, op, keys::VARIABLE));
    variable.is_some_and(|(module, variable)| Decoration::Aliased.is_in(view.cx(), module.attrs(variable)))
}

/// Whether two pointers may point into one variable.
fn may_overlap(body: &Body, pointers: [Value; 2]) -> bool {
    let variable = |pointer| {
        let first = origin(body, pointer)?;
        match body.kind(first) {
            ops::VARIABLE => Some((Some(first), None)),
            ops::ADDRESS_OF => Some((None, body.attr(first, keys::VARIABLE))),
            _ => None,
        }
    };
    if let [Some(a), Some(b)] = pointers.map(variable) {
        return a == b;
    }
    let [a, b] = pointers.map(|pointer| class_of(body, pointer));
    a == b || [a, b].contains(&Some(StorageClass::Generic))
}

fn is_aggregate(body: &Body, ty: Type) -> bool {
    let cx = body.cx();
    lane_count(cx, ty).map_or_else(|| types::element_count(cx, ty).is_some(), |lanes| !(2..=4).contains(&lanes))
}

struct Splitter<'a> {
    sizes: &'a Sizes<'a>,
    pointer: Value,
    alignment: u64,
    is_volatile: bool,
    budget: usize,
}

impl Splitter<'_> {
    /// Stores `stored` at `offset`, or else loads a `ty` from there and gives it.
    fn access(&mut self, rw: &mut Rewriter, ty: Type, offset: i64, stored: Option<Value>) -> Option<Option<Value>> {
        let cx = rw.cx();
        self.budget = self.budget.checked_sub(1)?;
        if !is_aggregate(rw, ty) {
            let address = offset_by(rw, self.pointer, offset, ty);
            let attrs = aligned(cx, 1 << (offset as u64 | self.alignment).trailing_zeros(), self.is_volatile);
            let new = match stored {
                Some(value) => NewOp::new(ops::STORE).operands(&[address, value]),
                None => NewOp::new(ops::LOAD).operands(&[address]).result(ty),
            };
            let op = rw.build(new.attrs(attrs));
            return Some(rw.results(op).next());
        }
        let count = types::element_count(cx, ty)?;
        let step = if lane_count(cx, ty).is_some() { 4 } else { 1 };
        let stored_lanes = stored.filter(|_| step > 1).map(|vector| lanes(rw, vector));
        let mut parts = Vec::new();
        for index in (0..count).step_by(step) {
            let (element, at) = self.sizes.element(ty, index as i64)?;
            let run = index..count.min(index + step);
            let part = match &stored_lanes {
                Some(lanes) => Some(from_lanes(rw, &lanes[run.clone()])),
                None => stored.map(|whole| extract(rw, whole, index)),
            };
            parts.extend(self.access(rw, vector_of(cx, run.len(), element), offset + at, part)?);
        }
        Some(stored.is_none().then(|| rw.emit(ops::COMPOSITE_CONSTRUCT, &parts, ty)))
    }
}
