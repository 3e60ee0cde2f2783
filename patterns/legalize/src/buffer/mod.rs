//! Loads and stores at an offset into a variable that holds a flat array of scalars.
//!
//! Vulkan has no pointer arithmetic, so a lowering declares each buffer as such an array and computes indices into it.
//! What is narrower than a scalar is a [`BitField`] of one. Where the buffer itself is chosen at run time,
//! [`build::dispatch`] branches to an access for each candidate.

mod sum;

use spirula::{Body, NewOp, OpId, OpKind, Rewriter, Type, Value};
use spirula_spirv::build::{self, binary, binary_with};
use spirula_spirv::{MemoryAccess, MemorySemantics, Scope, StorageClass, ops, types};

pub use sum::Sum;

/// A variable that holds an array of scalars, or an array of rows of them.
#[derive(Clone, Copy)]
pub struct Array {
    /// The pointer to the variable.
    pub variable: Value,
    /// Whether the array is the only member of a struct.
    pub is_in_struct: bool,
    /// How many scalars each element has, as a vector or an inner array. It is a power of two, and 1 without rows.
    pub row_length: u64,
    /// How many bits of the buffer each scalar stands for.
    pub scalar_bits: u32,
    /// The integer type in which offsets are added up.
    pub offset_type: Type,
    /// The integer type of an index into the array.
    pub index_type: Type,
    /// Whether other invocations can reach the variable.
    pub is_shared: bool,
    /// Whether loads and stores are `Volatile`.
    pub is_volatile: bool,
}

/// The place of an access that lies within one scalar.
pub struct Position {
    /// Which scalar, counting from the first of the array.
    pub index: Sum,
    /// Which of its bits, unless the access takes them all.
    pub field: Option<BitField>,
}

/// Some adjacent bits of an integer.
#[derive(Clone, Copy)]
pub struct BitField {
    /// How many bits lie below it.
    shift: Value,
    width: u32,
}

impl BitField {
    /// `scalar`, shifted so that the field is its lowest bits. The bits above the field are not cleared.
    pub fn extract(self, rw: &mut Rewriter, scalar: Value) -> Value {
        binary(rw, ops::SHIFT_RIGHT_LOGICAL, scalar, self.shift)
    }

    /// `scalar`, with `bits` in the field. `bits` must be zero above the field's width.
    pub fn insert(self, rw: &mut Rewriter, scalar: Value, bits: Value) -> Value {
        let [keep, set] = self.masks(rw, rw.ty(scalar), bits);
        let kept = binary(rw, ops::BITWISE_AND, scalar, keep);
        binary(rw, ops::BITWISE_OR, kept, set)
    }

    /// The mask of the bits outside the field, and `bits` moved into the field, both of type `ty`.
    fn masks(self, rw: &mut Rewriter, ty: Type, bits: Value) -> [Value; 2] {
        let ones = build::int(rw, ty, (1 << self.width) - 1);
        let bits = build::resize(rw, bits, ty);
        let [own, set] = [ones, bits].map(|low| binary(rw, ops::SHIFT_LEFT_LOGICAL, low, self.shift));
        [rw.emit(ops::NOT, &[own], ty), set]
    }
}

impl Array {
    /// The position of the `width` bits that start at `offset` steps of `step` bits. All three sizes are powers of two,
    /// and neither `step` nor `width` is more than a scalar.
    pub fn locate(&self, rw: &mut Rewriter, offset: &Sum, step: u32, width: u32) -> Position {
        let steps_per_scalar = (self.scalar_bits / step).into();
        let field = (width < self.scalar_bits).then(|| {
            let steps = offset.remainder(rw, steps_per_scalar, self.offset_type);
            let shift = binary_with(rw, ops::SHIFT_LEFT_LOGICAL, steps, step.ilog2().into());
            BitField { shift, width }
        });
        Position { index: offset.divided(rw, steps_per_scalar, self.offset_type), field }
    }

    /// The pointer to a whole row.
    pub fn row_pointer(&self, rw: &mut Rewriter, row: &Sum) -> Value {
        self.chain(rw, row, None)
    }

    /// The pointer to a scalar, which `index` counts from the first of the array.
    pub fn scalar_pointer(&self, rw: &mut Rewriter, index: &Sum) -> Value {
        let column = (self.row_length > 1).then(|| index.remainder(rw, self.row_length, self.offset_type));
        let row = index.divided(rw, self.row_length, self.offset_type);
        self.chain(rw, &row, column)
    }

    fn chain(&self, rw: &mut Rewriter, row: &Sum, column: Option<Value>) -> Value {
        let mut indices = Vec::from_iter(self.is_in_struct.then(|| build::int(rw, Type::I32, 0)));
        indices.push(row.add_to(rw, None, self.index_type));
        indices.extend(column);
        build::access_chain(rw, self.variable, &indices)
    }

    /// Loads through a pointer into the array.
    pub fn load(&self, rw: &mut Rewriter, pointer: Value) -> Value {
        let ty = build::pointee(rw, pointer).expect("a load goes through a typed pointer");
        let load = self.memory_op(rw, ops::LOAD, &[pointer]);
        rw.value(load.result(ty))
    }

    /// Stores through a pointer into the array, to all that it points to or to one field. For a field, `value` is an
    /// integer that is zero above the field's width.
    pub fn store(&self, rw: &mut Rewriter, pointer: Value, field: Option<BitField>, value: Value) {
        let whole = match field {
            None => value,
            // Other invocations may be writing the other fields of the scalar, so only atomics leave those alone.
            Some(field) if self.is_shared => {
                let scalar = build::pointee(rw, pointer).expect("a store goes through a typed pointer");
                let [keep, set] = field.masks(rw, scalar, value);
                atomic(rw, ops::ATOMIC_AND, pointer, &[keep], MemorySemantics::None);
                atomic(rw, ops::ATOMIC_OR, pointer, &[set], MemorySemantics::None);
                return;
            }
            Some(field) => {
                let old = self.load(rw, pointer);
                field.insert(rw, old, value)
            }
        };
        let store = self.memory_op(rw, ops::STORE, &[pointer, whole]);
        rw.build(store);
    }

    fn memory_op(&self, rw: &Rewriter, kind: OpKind, operands: &[Value]) -> NewOp {
        let access = self.is_volatile.then(|| MemoryAccess::Volatile.attr(rw.cx()));
        NewOp::new(kind).operands(operands).attr("memory_access", access)
    }
}

/// An atomic instruction among all the invocations that can reach what `pointer` points to. It gives the old value.
///
/// `order` applies to the pointer's kind of memory. A comparison that fails orders nothing.
pub fn atomic(rw: &mut Rewriter, kind: OpKind, pointer: Value, operands: &[Value], order: MemorySemantics) -> Value {
    let cx = rw.cx();
    let (scope, memory) = match types::storage_class(cx, rw.ty(pointer)) {
        Some(StorageClass::Workgroup) => (Scope::Workgroup, MemorySemantics::WorkgroupMemory),
        _ => (Scope::Device, MemorySemantics::UniformMemory),
    };
    let semantics = if order == MemorySemantics::None { order } else { order | memory };
    let new = NewOp::new(kind).operands(&[pointer]).operands(operands).attr("memory_scope", scope.attr(cx));
    let new = match kind {
        ops::ATOMIC_COMPARE_EXCHANGE => {
            new.attr("equal_semantics", semantics.attr(cx)).attr("unequal_semantics", MemorySemantics::None.attr(cx))
        }
        _ => new.attr("semantics", semantics.attr(cx)),
    };
    let ty = build::pointee(rw, pointer).expect("an atomic op goes through a typed pointer");
    rw.value(new.result(ty))
}

/// The memory semantics of a barrier or an atomic op. Those that are no constant may be any, and so have every flag.
pub fn semantics_of(body: &Body, op: OpId) -> MemorySemantics {
    match ["memory_semantics", "semantics", "equal_semantics"].iter().find_map(|key| body.attr(op, key)) {
        Some(stated) => MemorySemantics::of(body.cx(), stated).unwrap_or(MemorySemantics(u32::MAX)),
        None => MemorySemantics::None,
    }
}
