//! Finds a kernel's loads, stores and atomics, and builds each from the elements of the array that its root becomes.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Context, NewOp, OpId, Result, Rewriter, Type, Value};
use spirula_legalize::buffer::{self, Position};
use spirula_legalize::repack;
use spirula_spirv::{constant, ops};

use super::offsets::Sum;
use super::provenance::{Origin, Provenance};
use super::roots::Roots;
use super::storage::Array;
use super::{is_atomic, is_cast, is_chain, is_pointer, memory_access};
use crate::build::{self, bitcast, from_lanes, int, lane_count, lanes, resize, vector_of};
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
                return refuse("takes a pointer, in a way that spirula does not lower");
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
                "goes through a pointer that was read from a buffer or made from a number, and spirula follows only those to known variables",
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
            return refuse("writes a pointer to a buffer, and spirula gives a pointer no real address");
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
        || matches!(kind, ops::PTR_EQUAL | ops::PTR_NOT_EQUAL | ops::PTR_DIFF | ops::GENERIC_CAST_TO_PTR_EXPLICIT)
        || matches!(kind, ops::SELECT | ops::COPY_OBJECT | ops::COMPOSITE_CONSTRUCT | ops::COMPOSITE_INSERT)
}

/// An access, and where it is in one of its roots.
pub(super) struct Place<'a> {
    pub array: &'a Array,
    /// In bytes.
    pub offset: Sum,
    pub access: &'a Access,
    /// The type of addresses.
    pub address: Type,
}

impl Place<'_> {
    fn buffer(&self) -> buffer::Array {
        buffer::Array {
            variable: self.array.variable.expect("the roots have been opened"),
            is_in_struct: self.array.is_block,
            row_length: self.array.lanes as u64,
            scalar_bits: self.array.scalar_size as u32 * 8,
            offset_type: self.address,
            index_type: Type::I32,
            is_shared: self.array.is_shared,
            is_volatile: self.access.is_volatile && self.array.is_shared,
        }
    }

    /// The access is made of pieces of this many bytes, each within one scalar of the array.
    fn piece_size(&self, cx: &Context) -> u64 {
        self.access.grain(cx).min(self.array.scalar_size)
    }

    fn piece_type(&self, cx: &Context) -> Type {
        let size = self.piece_size(cx);
        if size < self.array.scalar_size { cx.int_type(size as u32 * 8) } else { self.array.scalar }
    }

    /// Where the pieces of all the lanes are, in the order of memory.
    fn pieces(&self, rw: &mut Rewriter) -> Vec<Position> {
        let cx = rw.cx();
        let lane_size = self.access.lane_size(cx);
        let piece_size = self.piece_size(cx);
        let lanes = lane_count(cx, self.access.ty).unwrap_or(1) as u64;
        let starts = (0..lanes).map(|lane| lane * lane_size.next_power_of_two());
        let offsets = starts.flat_map(|start| (start..start + lane_size).step_by(piece_size as usize));
        if piece_size < self.array.scalar_size {
            let locate = |at: u64| self.buffer().locate(rw, &self.offset.plus(at as i64), 8, piece_size as u32 * 8);
            return offsets.map(locate).collect();
        }
        let first = self.offset.divided(rw, piece_size, self.address);
        offsets.map(|at| Position { index: first.plus((at / piece_size) as i64), field: None }).collect()
    }

    /// The pointer to a vector of the array, if that is the whole of the access.
    fn whole_element(&self, rw: &mut Rewriter) -> Option<Value> {
        let Array { scalar_size, lanes, .. } = *self.array;
        let is_constant = self.array.known(&self.offset, 1).is_some();
        if is_constant || self.access.whole_lanes(rw.cx(), scalar_size) != Some(lanes) {
            return None;
        }
        let row = self.offset.divided(rw, scalar_size * lanes as u64, self.address);
        Some(self.buffer().row_pointer(rw, &row))
    }

    fn load_scalar(&self, rw: &mut Rewriter, index: &Sum) -> Value {
        let Array { scalar, scalar_size, .. } = *self.array;
        let known = self.array.known(index, scalar_size).and_then(|bytes| constant::from_bytes(rw.cx(), scalar, bytes));
        if let Some(known) = known {
            return build::constant(rw, scalar, known);
        }
        let pointer = self.buffer().scalar_pointer(rw, index);
        self.buffer().load(rw, pointer)
    }

    pub(super) fn load(&self, rw: &mut Rewriter) -> Value {
        let cx = rw.cx();
        let ty = self.access.ty;
        if let Some(pointer) = self.whole_element(rw) {
            let loaded = self.buffer().load(rw, pointer);
            return bitcast(rw, loaded, ty);
        }
        let mut values = Vec::new();
        for Position { index, field } in self.pieces(rw) {
            let scalar = self.load_scalar(rw, &index);
            let bits = field.map_or(scalar, |field| field.extract(rw, scalar));
            values.push(resize(rw, bits, self.piece_type(cx)));
        }
        let per_lane = (self.access.lane_size(cx) / self.piece_size(cx)) as usize;
        let lanes: Vec<Value> = values.chunks(per_lane).map(|pieces| join(rw, pieces, ty.element(cx))).collect();
        from_lanes(rw, &lanes)
    }

    pub(super) fn store(&self, rw: &mut Rewriter, value: Value) {
        let cx = rw.cx();
        let buffer = self.buffer();
        if let Some(pointer) = self.whole_element(rw) {
            let value = bitcast(rw, value, vector_of(cx, self.array.lanes, self.array.scalar));
            return buffer.store(rw, pointer, None, value);
        }
        let piece = self.piece_type(cx);
        let parts: Vec<Value> = lanes(rw, value).into_iter().flat_map(|lane| repack(rw, &[lane], piece)).collect();
        for (Position { index, field }, part) in self.pieces(rw).into_iter().zip(parts) {
            let pointer = buffer.scalar_pointer(rw, &index);
            buffer.store(rw, pointer, field, part);
        }
    }

    /// Rebuilds an atomic op on the array, whose scalars were chosen to have the op's type.
    pub(super) fn atomic(&self, rw: &mut Rewriter, op: OpId) -> Option<Value> {
        let index = self.offset.divided(rw, self.array.scalar_size, self.address);
        let mut operands = rw.operands(op).to_vec();
        operands[0] = self.buffer().scalar_pointer(rw, &index);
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
