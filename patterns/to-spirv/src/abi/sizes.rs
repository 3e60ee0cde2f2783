//! How many bytes push constants and workgroup variables take, by the std430 rules.

use rustc_hash::FxHashMap;
use spirula::{Context, Type};
use spirula_spirv::{StructType, types};

#[derive(Clone, Copy)]
struct Room {
    size: u64,
    alignment: u64,
}

/// Measures types, each only once.
#[derive(Default)]
pub(super) struct Sizes(FxHashMap<Type, Room>);

impl Sizes {
    /// The offset of each of these types if they follow one another, and the offset at which the last one ends.
    pub(super) fn place(&mut self, cx: &Context, members: impl IntoIterator<Item = Type>) -> (Vec<u64>, u64) {
        let mut offsets = Vec::new();
        let mut end = 0;
        for ty in members {
            let room = self.room(cx, ty);
            let offset = round_up(end, room.alignment);
            offsets.push(offset);
            end = offset.saturating_add(room.size);
        }
        (offsets, end)
    }

    fn room(&mut self, cx: &Context, ty: Type) -> Room {
        if let Some(&room) = self.0.get(&ty) {
            return room;
        }
        let room = if let Some(structure) = StructType::of(cx, ty) {
            self.struct_room(cx, structure)
        } else if let Some(element) = types::element(cx, ty, 0) {
            let Room { size, alignment } = self.room(cx, element);
            let stride = types::stride(cx, ty).map_or(round_up(size, alignment), u64::from);
            let count = types::element_count(cx, ty).unwrap_or(1) as u64;
            let aligned_lanes = if ty.shape(cx).is_some() { count.next_power_of_two() } else { 1 };
            Room { size: stride.saturating_mul(count), alignment: alignment * aligned_lanes }
        } else {
            // Vulkan counts a boolean as a word. What is no number is a device address.
            let size = if ty == Type::I1 { 4 } else { ty.bit_width(cx).unwrap_or(64).div_ceil(8).max(1).into() };
            Room { size, alignment: size }
        };
        self.0.insert(ty, room);
        room
    }

    fn struct_room(&mut self, cx: &Context, structure: StructType) -> Room {
        let mut whole = Room { size: 0, alignment: 1 };
        for member in structure.members() {
            let room = self.room(cx, member.ty);
            let offset = member.offset(cx).map_or(round_up(whole.size, room.alignment), u64::from);
            whole.size = whole.size.max(offset.saturating_add(room.size));
            whole.alignment = whole.alignment.max(room.alignment);
        }
        Room { size: round_up(whole.size, whole.alignment), ..whole }
    }
}

fn round_up(bytes: u64, alignment: u64) -> u64 {
    bytes.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
