//! `memref.atomic_rmw` and `memref.generic_atomic_rmw`: one instruction where the target has it, and else a loop that
//! compares and swaps a word.

use spirula::{Body, Mapping, OpId, OpKind, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_legalize::buffer::atomic;
use spirula_memref as memref;
use spirula_scf::build::do_while;
use spirula_spirv::{Capability, MemorySemantics, ops};

use super::Memory;
use super::access::Part;
use super::storage::is_own;
use crate::build::{Build, combiner};
use crate::features::Features;

const ORDER: MemorySemantics = MemorySemantics::AcquireRelease;

/// The `arith` op that combines the old value with the new. An assignment has none.
fn combiner_of(body: &Body, op: OpId) -> Option<OpKind> {
    combiner(body.cx(), body.keyword(op, "kind").unwrap_or_default(), body.ty(body.named_operand(op, "value")))
}

fn instruction(body: &Body, op: OpId, features: Features) -> Option<OpKind> {
    if body.kind(op) == memref::GENERIC_ATOMIC_RMW {
        return None;
    }
    let ty = body.ty(body.named_operand(op, "value"));
    Some(match combiner_of(body, op) {
        Some(arith::ADDF) if ty == Type::F32 && features.has(Capability::AtomicFloat32AddEXT) => ops::EXT_ATOMIC_F_ADD,
        _ if !matches!(ty.int_width(body.cx()), Some(32 | 64)) => return None,
        None => ops::ATOMIC_EXCHANGE,
        Some(arith::ADDI) => ops::ATOMIC_I_ADD,
        Some(arith::ANDI) => ops::ATOMIC_AND,
        Some(arith::ORI) => ops::ATOMIC_OR,
        Some(arith::XORI) => ops::ATOMIC_XOR,
        Some(arith::MINSI) => ops::ATOMIC_S_MIN,
        Some(arith::MINUI) => ops::ATOMIC_U_MIN,
        Some(arith::MAXSI) => ops::ATOMIC_S_MAX,
        Some(arith::MAXUI) => ops::ATOMIC_U_MAX,
        Some(_) => return None,
    })
}

/// Whether an op is an atomic one that has to swap words.
pub(super) fn needs_words(body: &Body, op: OpId, features: Features) -> bool {
    matches!(body.kind(op), memref::ATOMIC_RMW | memref::GENERIC_ATOMIC_RMW)
        && instruction(body, op, features).is_none()
}

/// The types of the elements that a body updates by swapping words, or that a `memref.view` needs in words.
pub(super) fn swapped_types(body: &Body, features: Features) -> impl Iterator<Item = Type> {
    body.walk().filter_map(move |op| match body.kind(op) {
        memref::VIEW => Some(Type::I8),
        _ => needs_words(body, op, features).then(|| body.ty(body.result(op, 0))),
    })
}

/// Builds the new value of an element from the old one.
fn updated(rw: &mut Rewriter, op: OpId, old: Value) -> Value {
    let Some(block) = rw.regions(op).first().and_then(|&region| rw.entry(region)) else {
        let value = rw.named_operand(op, "value");
        return combiner_of(rw, op).map_or(value, |kind| rw.apply(kind, &[old, value]));
    };
    let (mut mapping, mut ops) = (Mapping::default(), Vec::from_iter(rw.ops(block)));
    mapping.set_value(rw.args(block)[0], old);
    let end = ops.pop().expect("the verifier has seen the terminator");
    for inner in ops {
        let here = rw.point().expect("the rewriter is where the element is updated");
        let copy = rw.clone_op(None, inner, here, &mut mapping);
        rw.at(spirula::Point::After(copy));
    }
    mapping.value(rw.operand(end, 0))
}

/// Replaces a part by what `update` makes of it, in a compare-and-swap loop on its unit. Gives the old value.
fn swap(rw: &mut Rewriter, part: &Part, update: impl FnOnce(&mut Rewriter, Value) -> Value) -> Value {
    let first = atomic(rw, ops::ATOMIC_LOAD, part.pointer, &[], MemorySemantics::None);
    let [swapped] = do_while(rw, [first], |rw, [expected]| {
        let old = part.decode(rw, expected);
        let new = update(rw, old);
        let bits = part.encode(rw, new);
        let unit = part.field.map_or(bits, |field| field.insert(rw, expected, bits));
        let found = atomic(rw, ops::ATOMIC_COMPARE_EXCHANGE, part.pointer, &[unit, expected], ORDER);
        (rw.compare("ne", found, expected), [found])
    });
    part.decode(rw, swapped)
}

impl Memory {
    pub(super) fn atomic_rmw(&self, rw: &mut Rewriter, op: OpId) -> Result<Value, Refusal> {
        let (view, indices) = self.accessed(rw, op)?;
        let place = view.locate(rw, &indices);
        let instruction = instruction(rw, op, self.features);
        let update = |rw: &mut Rewriter, old| updated(rw, op, old);
        self.value_from_buffer(rw, view, rw.ty(rw.result(op, 0)), |rw, buffer| {
            buffer.check_writable()?;
            let storage = buffer.storage;
            let part = Part::new(rw, self.features, buffer, place)?;
            if is_own(storage.class) {
                let old = part.read(rw);
                let new = update(rw, old);
                part.write(rw, new);
                return Ok(old);
            }
            if part.pieces.is_some() {
                return Err(
                    "goes through a `memref.view` whose elements are wider than a word, or not known to be aligned"
                        .into(),
                );
            }
            if storage.unit_bits == 64 {
                self.features.require(Capability::Int64Atomics)?;
            }
            match instruction {
                Some(kind) if storage.is_plain => {
                    Ok(atomic(rw, kind, part.pointer, &[rw.named_operand(op, "value")], ORDER))
                }
                _ if matches!(storage.unit, Type::I32 | Type::I64) => Ok(swap(rw, &part, update)),
                _ => Err("has to swap whole words, which only a kernel's own buffers allow; inline it".into()),
            }
        })
    }
}
