//! Finds a kernel's loads, stores and atomics, and builds each from the elements of the array that its root becomes.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Context, NewOp, OpId, OpKind, Result, Rewriter, Type, Value};
use spirula_legalize::repack;
use spirula_spirv::{MemoryAccess, MemorySemantics, PointerType, Scope, StorageClass, constant, ops};

use super::offsets::Sum;
use super::provenance::{Origin, Provenance};
use super::roots::Roots;
use super::storage::Array;
use super::{is_atomic, is_cast, is_chain, is_pointer, memory_access};
use crate::build::{self, binary, binary_with, bitcast, from_lanes, int, lane_count, lanes, resize, vector_of};
use crate::module::Kernel;
use crate::sizes::{Sizes, is_address};

pub(super) type Accesses = FxHashMap<OpId, Access>;

pub(super) struct Access {
    pub pointer: Value,
    pub roots: Vec<usize>,
    /// A scalar or a vector of up to four. For a pointer it is the integer that stands for one.
    pub ty: Type,
    pub alignment: u64,
    pub reads: bool,
    pub writes: bool,
    pub is_atomic: bool,
    pub is_volatile: bool,
    /// Whether it only moves bytes.
    pub is_untyped: bool,
}

impl Access {
    /// How many bytes one lane has.
    fn lane_size(&self, cx: &Context) -> u64 {
        self.ty.element(cx).bit_width(cx).map_or(1, |width| width.div_ceil(8).into())
    }

    /// The size of the aligned pieces that each lane is made of.
    pub(super) fn grain(&self, cx: &Context) -> u64 {
        1 << (self.lane_size(cx) | self.alignment | 8).trailing_zeros()
    }

    /// How many lanes it has, if it is a vector of whole `size`-byte scalars that is aligned to its own size.
    pub(super) fn whole_lanes(&self, cx: &Context, size: u64) -> Option<usize> {
        let fits = |&lanes: &usize| lanes != 3 && self.alignment >= size * lanes as u64;
        lane_count(cx, self.ty).filter(fits).filter(|_| self.ty.element(cx).bit_width(cx) == Some(size as u32 * 8))
    }
}

pub(super) fn find(
    body: &Body,
    kernel: &Kernel,
    sizes: &Sizes,
    roots: &Roots,
    provenance: &Provenance,
    untyped: &FxHashSet<OpId>,
) -> Result<Accesses> {
    let (cx, mut accesses) = (body.cx(), Accesses::default());
    for op in body.walk() {
        let kind = body.kind(op);
        let refuse = |why: &str| Err(kernel.refuse(body, op, why));
        if !matches!(kind, ops::LOAD | ops::STORE) && !is_atomic(kind) {
            if body.operands(op).iter().any(|&operand| is_pointer(body, operand)) && !only_passes_pointers(body, op) {
                return refuse("takes a pointer, in a way that Vulkan cannot");
            }
            continue;
        }
        let pointer = body.operand(op, 0);
        if body
            .defining_op(pointer)
            .is_some_and(|source| body.kind(source) == ops::ADDRESS_OF && roots.at(source).is_none())
        {
            continue;
        }
        if provenance.origins(pointer).contains(&Origin::Unknown) {
            return refuse(
                "goes through a pointer that was read from a buffer or made from a number, and so has no known variable",
            );
        }
        let Some(value) = body.results(op).next().or(body.operands(op).get(1).copied()) else {
            return refuse("has no value");
        };
        let (reads, writes) =
            (!matches!(kind, ops::STORE | ops::ATOMIC_STORE), !matches!(kind, ops::LOAD | ops::ATOMIC_LOAD));
        let reached: Vec<usize> =
            provenance.roots(pointer).filter(|&root| !writes || roots.all[root].is_writable()).collect();
        if is_pointer(body, value) && writes && reached.iter().any(|&root| roots.all[root].is_external()) {
            return refuse("writes a pointer to a buffer, where it would mean nothing");
        }
        let ty = if is_address(cx, body.ty(value)) { sizes.address } else { body.ty(value) };
        let Some(natural) = sizes.layout(ty).filter(|_| ty.element(cx).bit_width(cx).is_some()) else {
            return refuse("keeps an image, a sampler or the like in memory");
        };
        let (is_atomic, (stated, is_volatile)) = (is_atomic(kind), memory_access(body, op));
        let alignment = stated.unwrap_or(natural.alignment);
        let is_untyped = untyped.contains(&op);
        accesses.insert(
            op,
            Access { pointer, roots: reached, ty, alignment, reads, writes, is_atomic, is_volatile, is_untyped },
        );
    }
    Ok(accesses)
}

/// Whether an op does the same with a pointer as with its address, or is turned into one that does.
fn only_passes_pointers(body: &Body, op: OpId) -> bool {
    let kind = body.kind(op);
    is_chain(kind)
        || is_cast(body, op)
        || matches!(kind, ops::PTR_EQUAL | ops::PTR_NOT_EQUAL | ops::PTR_DIFF)
        || matches!(kind, ops::SELECT | ops::COPY_OBJECT | ops::COMPOSITE_CONSTRUCT | ops::COMPOSITE_INSERT)
}

/// An access, and where it is in one of its roots.
pub(super) struct Place<'a> {
    pub array: &'a Array,
    pub offset: Sum,
    pub access: &'a Access,
    /// The type of addresses.
    pub address: Type,
}

/// A part of an access that lies within one scalar of the array.
struct Piece {
    /// Which scalar, counting from the array's first.
    index: Sum,
    /// For a piece that is narrower than the scalar, how many bits lie below it.
    shift: Option<Value>,
}

impl Place<'_> {
    fn piece_size(&self, cx: &Context) -> u64 {
        self.access.grain(cx).min(self.array.scalar_size)
    }

    /// The pieces of all the lanes, in the order of memory.
    fn pieces(&self, rw: &mut Rewriter) -> Vec<Piece> {
        let cx = rw.cx();
        let (lane_size, scalar_size) = (self.access.lane_size(cx), self.array.scalar_size);
        let starts =
            (0..lane_count(cx, self.access.ty).unwrap_or(1) as u64).map(|lane| lane * lane_size.next_power_of_two());
        let is_narrow = self.piece_size(cx) < scalar_size;
        let first = (!is_narrow).then(|| self.offset.divided(rw, scalar_size, self.address));
        let offsets = starts.flat_map(|start| (start..start + lane_size).step_by(self.piece_size(cx) as usize));
        let piece = |at: u64| match &first {
            Some(first) => Piece { index: first.plus(at / scalar_size), shift: None },
            None => {
                let offset = self.offset.plus(at);
                let bytes = offset.remainder(rw, scalar_size, self.address);
                let shift = Some(binary_with(rw, ops::SHIFT_LEFT_LOGICAL, bytes, 3));
                Piece { index: offset.divided(rw, scalar_size, self.address), shift }
            }
        };
        offsets.map(piece).collect()
    }

    /// The pointer to an element of the array, or to a lane of one.
    fn chain(&self, rw: &mut Rewriter, element: &Sum, lane: Option<Value>, content: Type) -> Value {
        let member = self.array.is_block.then(|| int(rw, Type::I32, 0));
        let indices = member.into_iter().chain([element.add_to(rw, None, Type::I32)]).chain(lane);
        let operands: Vec<Value> = self.array.variable.into_iter().chain(indices).collect();
        rw.emit(ops::ACCESS_CHAIN, &operands, PointerType::get(rw.cx(), content, self.array.class))
    }

    fn scalar_at(&self, rw: &mut Rewriter, index: &Sum) -> Value {
        let lanes = self.array.lanes as u64;
        let lane = (lanes > 1).then(|| index.remainder(rw, lanes, self.address));
        let element = index.divided(rw, lanes, self.address);
        self.chain(rw, &element, lane, self.array.scalar)
    }

    /// The pointer to an element of the array that is the whole of the access.
    fn whole_element(&self, rw: &mut Rewriter) -> Option<(Value, Type)> {
        let Array { scalar, scalar_size, lanes, .. } = *self.array;
        self.access
            .whole_lanes(rw.cx(), scalar_size)
            .filter(|&own| own == lanes && self.array.known(&self.offset, 1).is_none())?;
        let (index, ty) =
            (self.offset.divided(rw, scalar_size * lanes as u64, self.address), vector_of(rw.cx(), lanes, scalar));
        Some((self.chain(rw, &index, None, ty), ty))
    }

    fn memory_op(&self, cx: &Context, kind: OpKind, operands: &[Value]) -> NewOp {
        let is_volatile = self.access.is_volatile && self.array.is_shared;
        NewOp::new(kind).operands(operands).attr("memory_access", is_volatile.then(|| MemoryAccess::Volatile.attr(cx)))
    }

    fn load_scalar(&self, rw: &mut Rewriter, index: &Sum) -> Value {
        let Array { scalar, scalar_size, .. } = *self.array;
        let known = self.array.known(index, scalar_size).and_then(|bytes| constant::from_bytes(rw.cx(), scalar, bytes));
        match known {
            Some(known) => build::constant(rw, scalar, known),
            None => {
                let pointer = self.scalar_at(rw, index);
                rw.value(self.memory_op(rw.cx(), ops::LOAD, &[pointer]).result(scalar))
            }
        }
    }

    pub(super) fn load(&self, rw: &mut Rewriter) -> Value {
        let (cx, ty) = (rw.cx(), self.access.ty);
        if let Some((pointer, element)) = self.whole_element(rw) {
            let loaded = rw.value(self.memory_op(cx, ops::LOAD, &[pointer]).result(element));
            return bitcast(rw, loaded, ty);
        }
        let mut values = Vec::new();
        for Piece { index, shift } in self.pieces(rw) {
            let scalar = self.load_scalar(rw, &index);
            values.push(shift.map_or(scalar, |shift| {
                let shifted = binary(rw, ops::SHIFT_RIGHT_LOGICAL, scalar, shift);
                resize(rw, shifted, cx.int_type(self.piece_size(cx) as u32 * 8))
            }));
        }
        let per_lane = (self.access.lane_size(cx) / self.piece_size(cx)) as usize;
        let lanes: Vec<Value> = values.chunks(per_lane).map(|pieces| join(rw, pieces, ty.element(cx))).collect();
        from_lanes(rw, &lanes)
    }

    pub(super) fn store(&self, rw: &mut Rewriter, value: Value) {
        let cx = rw.cx();
        if let Some((pointer, element)) = self.whole_element(rw) {
            let value = bitcast(rw, value, element);
            rw.build(self.memory_op(cx, ops::STORE, &[pointer, value]));
            return;
        }
        let is_narrow = self.piece_size(cx) < self.array.scalar_size;
        let piece = if is_narrow { cx.int_type(self.piece_size(cx) as u32 * 8) } else { self.array.scalar };
        let parts: Vec<Value> = lanes(rw, value).into_iter().flat_map(|lane| repack(rw, &[lane], piece)).collect();
        for (Piece { index, shift }, part) in self.pieces(rw).into_iter().zip(parts) {
            let pointer = self.scalar_at(rw, &index);
            match shift {
                Some(shift) => self.store_narrow(rw, pointer, part, shift),
                None => _ = rw.build(self.memory_op(cx, ops::STORE, &[pointer, part])),
            }
        }
    }

    /// Changes some bits of a scalar. Other invocations may change its other bits meanwhile, if they share it.
    fn store_narrow(&self, rw: &mut Rewriter, pointer: Value, part: Value, shift: Value) {
        let (cx, scalar, width) = (rw.cx(), self.array.scalar, self.piece_size(rw.cx()) as u32 * 8);
        let [mask, bits] = [int(rw, scalar, (1 << width) - 1), resize(rw, part, scalar)]
            .map(|low| binary(rw, ops::SHIFT_LEFT_LOGICAL, low, shift));
        let others = rw.emit(ops::NOT, &[mask], scalar);
        if self.array.is_shared {
            let scope = if self.array.class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device };
            for (kind, operand) in [(ops::ATOMIC_AND, others), (ops::ATOMIC_OR, bits)] {
                let new = NewOp::new(kind).operands(&[pointer, operand]).attr("memory_scope", scope.attr(cx));
                rw.build(new.attr("semantics", MemorySemantics::Relaxed.attr(cx)).result(scalar));
            }
        } else {
            let old = rw.emit(ops::LOAD, &[pointer], scalar);
            let kept = binary(rw, ops::BITWISE_AND, old, others);
            let new = binary(rw, ops::BITWISE_OR, kept, bits);
            rw.build(NewOp::new(ops::STORE).operands(&[pointer, new]));
        }
    }

    /// The array's scalars have the type of the atomics on it.
    pub(super) fn atomic(&self, rw: &mut Rewriter, op: OpId) -> Option<Value> {
        let index = self.offset.divided(rw, self.array.scalar_size, self.address);
        let mut operands = rw.operands(op).to_vec();
        operands[0] = self.scalar_at(rw, &index);
        let result = rw.results(op).next().map(|_| self.access.ty);
        let new = NewOp::new(rw.kind(op)).operands(&operands).attrs(rw.attrs(op)).results(result.as_slice());
        let atomic = rw.build(new);
        rw.results(atomic).next()
    }
}

/// The scalar of type `ty` that lies in memory as `pieces`. A boolean is a byte, and true unless that is zero.
fn join(rw: &mut Rewriter, pieces: &[Value], ty: Type) -> Value {
    if ty == Type::I1 {
        let zero = int(rw, rw.ty(pieces[0]), 0);
        return build::compare(rw, ops::I_NOT_EQUAL, pieces[0], zero);
    }
    // An integer such as `i20` does not fill its last piece. The bits that are left over make a second lane.
    repack(rw, pieces, ty)[0]
}
