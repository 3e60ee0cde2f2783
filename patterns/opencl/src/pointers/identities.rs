//! Lets the host say where the buffers lie that a kernel compares with null or with each other.
//!
//! Each such buffer has two specialization constants: its *memory*, a number that is 0 for null and is the same for
//! buffers in one allocation, and its offset there. By default none is null and no two share their memory.

use spirula::{Name, Rewriter, Type, Value};
use spirula_spirv::{Decoration, ops};

use super::roots::Root;
use super::storage::GAP;
use crate::Options;
use crate::build::{binary, binary_with, compare, int, reference_of, resize, select};
use crate::module::{Kernel, declare, spec_constant};
use crate::reflection::Reflection;

/// The ids below this are those of the workgroup size.
const FIRST_FREE_ID: u32 = 3;

/// The constants of one buffer.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    memory: Name,
    offset: Name,
}

pub(super) struct Identities {
    next_id: u32,
    reflection: Reflection,
}

impl Identities {
    pub(super) fn new(module: &Rewriter, options: &Options) -> Self {
        let ids = module.walk().filter_map(|op| Decoration::SpecId.word_in(module.cx(), module.attrs(op)));
        let next_id = ids.map(|id| id.saturating_add(1)).fold(FIRST_FREE_ID, u32::max);
        Identities { next_id, reflection: Reflection::new(options) }
    }

    pub(super) fn declare(&mut self, module: &mut Rewriter, kernel: &Kernel, buffer: &Root) -> Identity {
        let cx = module.cx();
        let binding = Decoration::Binding.word_in(cx, buffer.attrs).unwrap_or(0);
        let ids = [self.next_id, self.next_id.wrapping_add(1)];
        self.next_id = self.next_id.wrapping_add(2);
        self.reflection.add_buffer_identity(module, kernel, binding, ids);
        let name = buffer.global.map_or("", |name| cx.str(name));
        let mut constant = |part: &str, id, default| {
            declare(module, kernel.function, &format!("{name}.{part}"), spec_constant(cx, id, default))
        };
        Identity {
            memory: constant("memory", ids[0], binding.saturating_add(1)),
            offset: constant("offset", ids[1], 0),
        }
    }
}

impl Identity {
    /// The value of the pointer to the buffer: `address`, or 0 if it is null.
    pub(super) fn pointer(self, rw: &mut Rewriter, address: Value) -> Value {
        let memory = reference_of(rw, self.memory, Type::I32);
        let [none, null] = [Type::I32, rw.ty(address)].map(|ty| int(rw, ty, 0));
        let is_null = compare(rw, ops::I_EQUAL, memory, none);
        select(rw, is_null, null, address)
    }
}

/// Whether a made-up address belongs to the root at `base` or to a later one.
pub(super) fn reaches(rw: &mut Rewriter, address: Value, base: Value) -> Value {
    let start = binary_with(rw, ops::I_SUB, base, GAP as i64 / 2);
    compare(rw, ops::U_GREATER_THAN_EQUAL, address, start)
}

/// Where an address truly is. What lies in no buffer has the memory 0, and its made-up address as its offset.
pub(super) struct Location {
    memory: Value,
    offset: Value,
}

impl Location {
    /// `buffers` has the identity and the base of each buffer that the address may lie in, in the order of the bases.
    pub(super) fn of(rw: &mut Rewriter, address: Value, buffers: &[(Identity, Value)]) -> Self {
        let ty = rw.ty(address);
        let mut location = Location { memory: int(rw, ty, 0), offset: address };
        for &(identity, base) in buffers {
            let [memory, start] = [identity.memory, identity.offset].map(|name| {
                let value = reference_of(rw, name, Type::I32);
                resize(rw, value, ty)
            });
            // With the gap, a pointer a little before its buffer does not wrap around.
            let start = binary_with(rw, ops::I_ADD, start, GAP as i64);
            let within = binary(rw, ops::I_SUB, address, base);
            let offset = binary(rw, ops::I_ADD, start, within);
            let is_here = reaches(rw, address, base);
            location.memory = select(rw, is_here, memory, location.memory);
            location.offset = select(rw, is_here, offset, location.offset);
        }
        location
    }

    /// Two numbers that compare as two addresses do: by their offsets in one memory, and else by their memories.
    pub(super) fn comparable(rw: &mut Rewriter, both: [Location; 2]) -> [Value; 2] {
        let share_memory = compare(rw, ops::I_EQUAL, both[0].memory, both[1].memory);
        both.map(|location| select(rw, share_memory, location.offset, location.memory))
    }
}
