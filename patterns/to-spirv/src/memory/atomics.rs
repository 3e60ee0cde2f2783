//! `memref.atomic_rmw`: one instruction where the target has it, and else a loop that compares and swaps a word.

use spirula::{Body, NewOp, OpId, OpKind, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_memref as memref;
use spirula_scf::build::do_while;
use spirula_spirv::{Capability, MemorySemantics, Scope, StorageClass, ops};

use super::Memory;
use super::access::Slot;
use super::size::Size;
use super::storage::is_own;
use crate::build::{Build, combiner};
use crate::features::Features;

/// The `arith` op that combines the old value with the new. An assignment has none.
fn combiner_of(body: &Body, op: OpId) -> Option<OpKind> {
    combiner(body, body.keyword(op, "kind").unwrap_or_default(), body.ty(body.operand(op, 0)))
}

fn instruction(body: &Body, op: OpId, features: Features) -> Option<OpKind> {
    let ty = body.ty(body.operand(op, 0));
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
    body.kind(op) == memref::ATOMIC_RMW && instruction(body, op, features).is_none()
}

/// The types of the elements that a body updates by swapping words.
pub(super) fn swapped_types(body: &Body, features: Features) -> impl Iterator<Item = Type> {
    body.walk().filter(move |&op| needs_words(body, op, features)).map(|op| body.ty(body.operand(op, 0)))
}

impl Slot {
    /// An atomic instruction on the unit.
    pub(super) fn atomic(&self, rw: &mut Rewriter, kind: OpKind, operands: &[Value], order: MemorySemantics) -> Value {
        let (scope, memory) = match self.storage.class {
            StorageClass::Workgroup => (Scope::Workgroup, MemorySemantics::WorkgroupMemory),
            _ => (Scope::Device, MemorySemantics::UniformMemory),
        };
        let (cx, semantics) = (rw.cx(), if order == MemorySemantics::None { order } else { order | memory });
        let new = NewOp::new(kind).operands(&[self.pointer]).operands(operands).attr("memory_scope", scope.attr(cx));
        let new = match kind {
            ops::ATOMIC_COMPARE_EXCHANGE => new
                .attr("equal_semantics", semantics.attr(cx))
                .attr("unequal_semantics", MemorySemantics::None.attr(cx)),
            _ => new.attr("semantics", semantics.attr(cx)),
        };
        rw.value(new.result(self.storage.unit))
    }

    /// Replaces the part by what `update` makes of it, and gives the old part.
    fn swap(&self, rw: &mut Rewriter, update: impl FnOnce(&mut Rewriter, Value) -> Value) -> Value {
        let (neighbours, first) = (self.neighbours(rw), self.atomic(rw, ops::ATOMIC_LOAD, &[], MemorySemantics::None));
        let [swapped] = do_while(rw, [first], |rw, [expected]| {
            let old = self.decode(rw, expected);
            let new = update(rw, old);
            let mut unit = self.encode(rw, new);
            if let Some(neighbours) = neighbours {
                let kept = rw.apply(arith::ANDI, &[expected, neighbours]);
                unit = rw.apply(arith::ORI, &[kept, unit]);
            }
            let found =
                self.atomic(rw, ops::ATOMIC_COMPARE_EXCHANGE, &[unit, expected], MemorySemantics::AcquireRelease);
            (rw.compare("ne", found, expected), [found])
        });
        self.decode(rw, swapped)
    }
}

impl Memory {
    pub(super) fn atomic_rmw(&self, rw: &mut Rewriter, op: OpId) -> Result<Vec<Value>, Refusal> {
        let (value, view) = (rw.operand(op, 0), self.view(rw.operand(op, 1))?);
        let (ty, indices) = (rw.ty(value), Size::each_of(rw, &rw.operands(op)[2..]));
        let (place, combiner, instruction) =
            (view.locate(rw, &indices), combiner_of(rw, op), instruction(rw, op, self.features));
        let update = |rw: &mut Rewriter, old| combiner.map_or(value, |kind| rw.apply(kind, &[old, value]));
        self.in_buffer(rw, view, &[ty], |rw, buffer| {
            buffer.check_writable()?;
            let (slot, storage) = (Slot::new(rw, self.features, buffer, place)?, buffer.storage);
            if storage.bits[1] == 64 && !is_own(storage.class) {
                self.features.require(Capability::Int64Atomics)?;
            }
            Ok(vec![match instruction {
                _ if is_own(storage.class) => {
                    let old = slot.read(rw);
                    let new = update(rw, old);
                    slot.write(rw, new);
                    old
                }
                Some(kind) if storage.is_plain => slot.atomic(rw, kind, &[value], MemorySemantics::AcquireRelease),
                _ if matches!(storage.unit, Type::I32 | Type::I64) => slot.swap(rw, update),
                _ => return Err("has to swap whole words, which only a kernel's own buffers allow; inline it".into()),
            }])
        })
    }
}
