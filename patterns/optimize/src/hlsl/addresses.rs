//! The instructions that want the address of an input or of an image, but are given a copy: interpolation, and the
//! texel pointer of an atomic.
//!
//! Each gets a variable of its own for the copy. All the other variables can then be promoted, which shows where the
//! copy was loaded from.

use spirula::{Body, OpId, Rewriter, Type, Value};
use spirula_spirv::{StorageClass, build, literals, ops, types};

fn wants_address(body: &Body, op: OpId) -> bool {
    matches!(
        body.kind(op),
        ops::GL_INTERPOLATE_AT_CENTROID
            | ops::GL_INTERPOLATE_AT_SAMPLE
            | ops::GL_INTERPOLATE_AT_OFFSET
            | ops::IMAGE_TEXEL_POINTER
    ) && !body.operands(op).is_empty()
}

fn class_of(body: &Body, pointer: Value) -> Option<StorageClass> {
    types::storage_class(body.cx(), body.ty(pointer))
}

/// Whether the op is such an instruction, and has the address of a copy.
pub(super) fn addresses_copy(body: &Body, op: OpId) -> bool {
    wants_address(body, op)
        && matches!(class_of(body, body.operand(op, 0)), Some(StorageClass::Function | StorageClass::Private))
}

fn give_own_copy(rw: &mut Rewriter, op: OpId, value: Value) {
    let ty = rw.ty(value);
    build::at_entry(rw);
    let variable = build::variable(rw, ty);
    build::store(rw.before(op), variable, value);
    rw.set_operand(op, 0, variable);
}

/// Mends the types where glslang has given such an instruction the value itself.
pub(super) fn store_values(rw: &mut Rewriter) {
    for op in Vec::from_iter(rw.walk().filter(|&op| wants_address(rw, op) && class_of(rw, rw.operand(op, 0)).is_none()))
    {
        give_own_copy(rw, op, rw.operand(op, 0));
    }
}

pub(super) fn isolate_copies(rw: &mut Rewriter) {
    for op in Vec::from_iter(rw.walk().filter(|&op| addresses_copy(rw, op))) {
        let address = rw.operand(op, 0);
        if build::pointee(rw, address).is_some() {
            let value = build::load(rw.before(op), address);
            give_own_copy(rw, op, value);
        }
    }
}

/// Gives each instruction the address that its copy was loaded from, where that can be seen by now.
pub(crate) fn resolve_addresses(rw: &mut Rewriter) {
    for op in Vec::from_iter(rw.walk().filter(|&op| addresses_copy(rw, op))) {
        let copy = rw.operand(op, 0);
        // Unrolling repeats the store with the instruction, and nothing else writes the variable.
        let earlier = std::iter::successors(rw.prev_op(op), |&op| rw.prev_op(op));
        let store = earlier.take(SEARCHED_OPS).find(|&op| rw.kind(op) == ops::STORE && rw.operand(op, 0) == copy);
        let Some((base, path)) = store.and_then(|store| loaded_from(rw, rw.operand(store, 1))) else { continue };
        let indices = Vec::from_iter(path.into_iter().map(|index| build::int(rw.before(op), Type::I32, index.into())));
        let address = build::access_chain(rw.before(op), base, &indices);
        rw.set_operand(op, 0, address);
    }
}

/// How far before an instruction its store is looked for. It is put directly before it.
const SEARCHED_OPS: usize = 64;

/// The address of the input or descriptor that a value is a part of, and the way to that part.
fn loaded_from(body: &Body, mut value: Value) -> Option<(Value, Vec<u32>)> {
    let mut path = Vec::new();
    loop {
        let op = body.defining_op(value)?;
        match body.kind(op) {
            ops::LOAD => {
                let address = body.operand(op, 0);
                let is_fixed = matches!(class_of(body, address)?, StorageClass::Input | StorageClass::UniformConstant);
                return (is_fixed && build::pointee(body, address).is_some()).then_some((address, path));
            }
            ops::COMPOSITE_EXTRACT => path = literals(body, op, "indices").chain(path).collect(),
            ops::COPY_OBJECT => {}
            _ => return None,
        }
        value = body.operand(op, 0);
    }
}
