//! Refuses a kernel that stores a pointer and reads its bytes back as a number, through a union or a copy.
//!
//! Those bytes are a made-up address. They may be moved about, and become a pointer again, since that is how structs
//! with pointers are copied. So this is a taint analysis by bytes: it marks the bytes of memory and of values that may
//! be a part of an address, until nothing changes, and refuses any other use of a marked value.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{OpId, Result, Value};
use spirula_spirv::ops;

use super::access::Access;
use super::fields::{Fields, Position};
use super::{Analyses, is_cast, is_pointer};
use crate::build::{int_of, lane_count};
use crate::module::Kernel;

/// One bit for each byte of a value. No access has more than 32 bytes.
type Bytes = u32;

pub(super) fn check(known: &Analyses, kernel: &Kernel) -> Result<()> {
    let body = known.body;
    let stores_address = |&op: &OpId| body.kind(op) == ops::STORE && is_address(known, body.operand(op, 1));
    let has_table = known.roots.all.iter().flat_map(|root| &root.data).any(|data| !data.addresses.is_empty());
    if !has_table && !known.accesses.keys().any(stores_address) {
        return Ok(());
    }
    let fields = Fields::new(known);
    let memory = vec![MarkedBytes::default(); known.roots.all.len()];
    let mut taint = Taint { known, fields: &fields, memory, values: FxHashMap::default(), has_changed: true };
    taint.mark_tables();
    let order = body.ops_in_dominance_order();
    while std::mem::take(&mut taint.has_changed) {
        for &op in &order {
            taint.visit(op).map_err(|why| kernel.refuse(body, op, why))?;
        }
    }
    Ok(())
}

/// Whether a value is a pointer other than null.
fn is_address(known: &Analyses, value: Value) -> bool {
    is_pointer(known.body, value) && known.provenance.roots(value).next().is_some()
}

/// The bytes of one root that may be a part of an address.
#[derive(Clone, Default)]
struct MarkedBytes {
    positions: FxHashSet<Position>,
    /// The folded offsets of all the positions, the exact ones too.
    folded: FxHashSet<i64>,
}

struct Taint<'a> {
    known: &'a Analyses<'a>,
    fields: &'a Fields<'a>,
    /// By root.
    memory: Vec<MarkedBytes>,
    values: FxHashMap<Value, Bytes>,
    has_changed: bool,
}

impl Taint<'_> {
    fn mark_tables(&mut self) {
        let known = self.known;
        let size = known.sizes.size(known.sizes.address).unwrap_or(0) as i64;
        for (index, root) in known.roots.all.iter().enumerate() {
            for &(start, _) in root.data.iter().flat_map(|data| &data.addresses) {
                (0..size).for_each(|byte| self.mark_memory(index, Position::Exact(start as i64), byte));
            }
        }
    }

    fn of(&self, value: Value) -> Bytes {
        self.values.get(&value).copied().unwrap_or(0)
    }

    fn mark_value(&mut self, value: Value, bytes: Bytes) {
        if bytes & !self.of(value) != 0 {
            *self.values.entry(value).or_default() |= bytes;
            self.has_changed = true;
        }
    }

    /// Marks the byte that lies `byte` after `start`.
    fn mark_memory(&mut self, root: usize, start: Position, byte: i64) {
        let position = self.byte_at(root, start, byte);
        let marked = &mut self.memory[root];
        self.has_changed |= marked.positions.insert(position);
        if let Position::Exact(offset) | Position::Folded(offset) = position {
            marked.folded.insert(self.fields.fold(root, offset));
        }
    }

    fn is_marked(&self, root: usize, start: Position, byte: i64) -> bool {
        let MarkedBytes { positions, folded } = &self.memory[root];
        if positions.is_empty() {
            return false;
        }
        match self.byte_at(root, start, byte) {
            _ if positions.contains(&Position::Anywhere) => true,
            Position::Anywhere => true,
            Position::Folded(offset) => folded.contains(&offset),
            exact @ Position::Exact(offset) => {
                positions.contains(&exact) || positions.contains(&Position::Folded(self.fields.fold(root, offset)))
            }
        }
    }

    fn byte_at(&self, root: usize, start: Position, byte: i64) -> Position {
        match start {
            Position::Exact(offset) => Position::Exact(offset.wrapping_add(byte)),
            Position::Folded(offset) => Position::Folded(self.fields.fold(root, offset + byte)),
            Position::Anywhere => Position::Anywhere,
        }
    }

    /// The size of a number, or of one lane of a vector.
    fn lane_size(&self, ty: spirula::Type) -> u32 {
        self.known.sizes.size(ty.element(self.known.body.cx())).unwrap_or(0) as u32
    }

    fn bytes_of(&self, access: &Access) -> std::ops::Range<u32> {
        let lanes = lane_count(self.known.body.cx(), access.ty).unwrap_or(1) as u32;
        0..(lanes * self.lane_size(access.ty)).min(Bytes::BITS)
    }

    fn visit(&mut self, op: OpId) -> Result<(), &'static str> {
        const AS_NUMBER: &str =
            "uses the bytes of a stored pointer as a number, and spirula gives a pointer no real address";
        let body = self.known.body;
        for (passed, argument) in body.passed_values(op) {
            self.mark_value(argument, self.of(passed));
        }
        let access = self.known.accesses.get(&op);
        match access {
            Some(access) if body.kind(op) == ops::STORE => return self.store(op, access).ok_or(AS_NUMBER),
            Some(access) if access.reads => self.load(op, access),
            _ => {}
        }
        if body.operands(op).iter().any(|&operand| self.of(operand) != 0) {
            let bytes = self.moved_bytes(op).ok_or(AS_NUMBER)?;
            self.mark_value(body.result(op, 0), bytes);
        }
        Ok(())
    }

    fn load(&mut self, op: OpId, access: &Access) {
        let loaded = self.known.body.result(op, 0);
        if is_pointer(self.known.body, loaded) {
            return;
        }
        for &(root, start) in self.fields.targets(access.pointer) {
            let marked = self.bytes_of(access).filter(|&byte| self.is_marked(root, start, byte.into()));
            let bytes = marked.fold(0, |bytes, byte| bytes | 1 << byte);
            self.mark_value(loaded, bytes);
        }
    }

    /// `None` if marked bytes go to a buffer.
    fn store(&mut self, op: OpId, access: &Access) -> Option<()> {
        let known = self.known;
        let value = known.body.operand(op, 1);
        let bytes = if is_address(known, value) { Bytes::MAX } else { self.of(value) };
        if bytes == 0 {
            return Some(());
        }
        if access.roots.iter().any(|&root| known.roots.all[root].is_external()) {
            return None;
        }
        if let Some((from, to)) = self.whole_copy(access, value) {
            for position in self.memory[from].positions.clone() {
                self.mark_memory(to, position, 0);
            }
            return Some(());
        }
        for &(root, start) in self.fields.targets(access.pointer) {
            for byte in self.bytes_of(access).filter(|byte| bytes & 1 << byte != 0) {
                self.mark_memory(root, start, byte.into());
            }
        }
        Some(())
    }

    /// The source and target of a loop that copies each piece to the same offset in a variable of the same type. Its
    /// index steps over all fields alike, so following it piece by piece would mark them all.
    fn whole_copy(&self, store: &Access, value: Value) -> Option<(usize, usize)> {
        let Analyses { body, roots, offsets, accesses, .. } = self.known;
        let load = accesses.get(&body.defining_op(value)?).filter(|load| load.is_untyped)?;
        let (from, read_at) = offsets.in_root(load.pointer)?;
        let (to, written_at) = offsets.in_root(store.pointer)?;
        let is_loop = read_at == written_at && read_at.as_constant().is_none();
        (is_loop && roots.all[*from].content == roots.all[*to].content).then_some((*from, *to))
    }

    /// The marked bytes of the result of an op that only moves bytes about. It is `None` for any other op.
    fn moved_bytes(&self, op: OpId) -> Option<Bytes> {
        let body = self.known.body;
        let cx = body.cx();
        let result = body.results(op).next()?;
        if is_cast(body, op) && is_pointer(body, result) {
            return Some(0);
        }
        let operands = body.operands(op);
        let marked = operands.iter().fold(0, |bytes, &operand| bytes | self.of(operand));
        let is_scalar = body.ty(result).bit_width(cx).is_some();
        let own_bytes = !Bytes::MAX.unbounded_shl(self.lane_size(body.ty(result)));
        let number = operands.get(1).and_then(|&operand| int_of(body, operand));
        let shift = number.and_then(|bits| u32::try_from(bits).ok()).filter(|bits| bits % 8 == 0).map(|bits| bits / 8);
        Some(match body.kind(op) {
            ops::SELECT | ops::COPY_OBJECT | ops::BITCAST | ops::BITWISE_OR => marked,
            // LLVM keeps a small struct in one integer, and gets at its members with these.
            ops::U_CONVERT if is_scalar => marked & own_bytes,
            ops::SHIFT_LEFT_LOGICAL => marked.unbounded_shl(shift?) & own_bytes,
            ops::SHIFT_RIGHT_LOGICAL => marked.unbounded_shr(shift?),
            ops::BITWISE_AND => {
                let mask = number?.to_le_bytes();
                (0..8).filter(|&byte| mask[byte] != 0).fold(0, |kept, byte| kept | marked & 1 << byte)
            }
            ops::COMPOSITE_EXTRACT if marked != Bytes::MAX => {
                let lane = body.attr(op, "indices")?.as_array(cx)?.first()?.as_int(cx)? as u32;
                marked.unbounded_shr(lane.saturating_mul(self.lane_size(body.ty(result)))) & own_bytes
            }
            ops::COMPOSITE_EXTRACT | ops::COMPOSITE_CONSTRUCT | ops::COMPOSITE_INSERT | ops::VECTOR_SHUFFLE => {
                Bytes::MAX
            }
            _ => return None,
        })
    }
}
