//! Chooses the array that each root becomes, declares it, and gives the roots their addresses.

use std::rc::Rc;

use spirula::{Attr, Body, Context, Name, NewOp, OpId, Result, Rewriter, Type, Value};
use spirula_legalize::buffer::semantics_of;
use spirula_spirv::{
    ArrayType, Decoration, MemorySemantics, PointerType, RuntimeArrayType, StorageClass, StructType, attrs, constant,
    keys, ops,
};

use super::access::{Access, Accesses};
use super::identities::{Identities, Identity};
use super::offsets::Sum;
use super::provenance::Provenance;
use super::roots::{Extent, Globals, Root, Roots};
use crate::build::{self, address_of, at_entry, binary, binary_with, int, resize, vector_of};
use crate::data::Data;
use crate::module::{Kernel, declare, spec_constant_op};
use crate::sizes::Sizes;

/// Every root's address is a multiple of this, as that of an OpenCL buffer is.
pub(super) const ROOT_ALIGNMENT: u64 = 128;
/// The room before each root, so that a pointer a little outside one still compares as it should.
pub(super) const GAP: u64 = 1 << 16;
/// The room for a `local` argument, which is far more than any device has.
const LOCAL_ROOM: u64 = 1 << 22;
/// The most bytes in a variable of fixed size, and in all of them together.
const MAX_BYTES: u64 = 1 << 31;

/// What a root becomes.
pub(super) struct Array {
    pub scalar: Type,
    pub scalar_size: u64,
    /// How many scalars an element has.
    pub lanes: usize,
    /// Whether it is the one member of a struct.
    pub is_block: bool,
    pub is_shared: bool,
    /// Its address in the function.
    pub variable: Option<Value>,
    data: Option<Rc<Data>>,
}

impl Array {
    /// The `size` bytes of a constant that are `index` such runs from its start.
    pub(super) fn known(&self, index: &Sum, size: u64) -> Option<&[u8]> {
        let data = self.data.as_ref()?;
        let start = usize::try_from(index.as_constant()?.checked_mul(size as i64)?).ok()?;
        data.bytes.get(start..).map(|rest| &rest[..rest.len().min(size as usize)])
    }

    fn element_size(&self) -> u64 {
        self.scalar_size * self.lanes as u64
    }
}

#[derive(Clone, Copy)]
enum Base {
    /// Its address is never compared with another's.
    Zero,
    Fixed(u64),
    /// It follows the buffers before it, whose sizes are known only at run time.
    AfterBuffers,
}

struct Placed<'a> {
    root: &'a Root,
    array: Array,
    reads: bool,
    writes: bool,
    is_volatile: bool,
    base: Base,
    /// The global variable that it becomes, and the type of that.
    global: Option<(Name, Type)>,
    /// Where its room starts.
    address: Option<Value>,
    /// The pointer to it: its address, or 0 for a null buffer.
    pointer: Option<Value>,
    identity: Option<Identity>,
}

pub(super) struct Storage<'a> {
    roots: &'a Roots,
    placed: Vec<Placed<'a>>,
    address: Type,
    /// The first address after the roots of known size.
    end: u64,
    /// Whether the kernel orders its accesses to buffers with those of other invocations.
    synchronizes: bool,
    variables: rustc_hash::FxHashSet<OpId>,
}

impl<'a> Storage<'a> {
    pub(super) fn plan(
        module: &Body,
        kernel: &Kernel,
        sizes: &Sizes,
        roots: &'a Roots,
        provenance: &Provenance,
        accesses: &Accesses,
    ) -> Result<Self> {
        let (cx, body) = (module.cx(), module.inner(kernel.function).expect("a kernel has a body"));
        let mut by_root = vec![Vec::new(); roots.all.len()];
        for (op, access) in body.walk().filter_map(|op| Some((op, accesses.get(&op)?))) {
            access.roots.iter().for_each(|&root| by_root[root].push((op, access)));
        }
        let compared = provenance.compared_roots(body, roots.all.len());
        let (mut placed, mut end) = (Vec::new(), GAP);
        for ((root, accesses), is_compared) in roots.all.iter().zip(by_root).zip(compared) {
            let array = choose_array(cx, root, &accesses).map_err(|(op, why)| kernel.refuse(body, op, why))?;
            let (base, size) = match root.extent {
                Extent::Bound => (Base::AfterBuffers, 0),
                Extent::Elements(..) => (Base::Fixed(end), LOCAL_ROOM),
                Extent::Bytes(size) => (Base::Fixed(end), size),
            };
            if is_compared {
                end = (end + size + GAP).next_multiple_of(ROOT_ALIGNMENT);
            }
            if end.max(size) >= MAX_BYTES {
                return Err(kernel.refuse(module, kernel.function, "has over 2 GiB of variables"));
            }
            let any = |test: fn(&Access) -> bool| accesses.iter().any(|(_, access)| test(access));
            let (reads, writes, is_volatile) = (any(|a| a.reads), any(|a| a.writes), any(|a| a.is_volatile));
            let base = if is_compared { base } else { Base::Zero };
            placed.push(Placed {
                root,
                array,
                reads,
                writes,
                is_volatile,
                base,
                global: None,
                address: None,
                pointer: None,
                identity: None,
            });
        }
        let synchronizes = body.walk().any(|op| semantics_of(body, op).contains(MemorySemantics::UniformMemory));
        Ok(Storage { roots, placed, address: sizes.address, end, synchronizes, variables: Default::default() })
    }

    /// Declares the module's variables.
    pub(super) fn declare(&mut self, module: &mut Rewriter, kernel: &Kernel, globals: &mut Globals) {
        let cx = module.cx();
        // Buffers that may overlap affect each other only if at least two are accessed, and one of those is written.
        let may_overlap = |placed: &Placed| placed.root.may_be_aliased(cx) && (placed.reads || placed.writes);
        let overlapping = || self.placed.iter().filter(|placed| may_overlap(placed));
        let overlap_matters = overlapping().count() > 1 && overlapping().any(|placed| placed.writes);
        for index in 0..self.placed.len() {
            let is_aliased = overlap_matters && may_overlap(&self.placed[index]);
            self.placed[index].array.data =
                self.placed[index].root.data.as_ref().map(|data| self.with_addresses(cx, data));
            let Placed { root, ref array, writes, is_volatile, .. } = self.placed[index];
            let Some(original) = root.global else { continue };
            let element = vector_of(cx, array.lanes, array.scalar);
            let elements = match root.extent {
                Extent::Bound => RuntimeArrayType::get(cx, element),
                Extent::Bytes(_) => sized_array(cx, root, array),
                Extent::Elements(count, size) => {
                    ArrayType::sized_by(cx, element, scaled_length(module, kernel, count, size, array.element_size()))
                }
            };
            let ty = PointerType::get(
                cx,
                if array.is_block { StructType::literal(cx, &[elements]) } else { elements },
                root.class,
            );
            let kept = root
                .attrs
                .entries(cx)
                .iter()
                .filter(|(key, _)| matches!(cx.str(*key), "sym_name" | "binding" | "descriptor_set" | keys::NAME));
            let is_buffer = root.class == StorageClass::StorageBuffer;
            // A barrier orders only coherent accesses: also two writes, and a read of what an alias has written.
            let is_coherent = is_volatile || self.synchronizes && (writes || is_aliased);
            let attrs = cx
                .dict_attr(kept.copied())
                .with(cx, keys::TYPE, cx.type_attr(ty))
                .with(cx, "initializer", array.data.as_ref().map(|data| initializer(cx, array, elements, &data.bytes)))
                .with(cx, Decoration::NonWritable.key(), (is_buffer && !writes).then_some(Attr::UNIT))
                .with(cx, Decoration::Aliased.key(), is_aliased.then_some(Attr::UNIT))
                .with(cx, Decoration::Coherent.key(), (is_buffer && is_coherent).then_some(Attr::UNIT));
            self.placed[index].global = Some((globals.declare(module, kernel, original, attrs), ty));
        }
    }

    /// Declares the constants by which the host says where the buffers lie that the kernel asks about.
    pub(super) fn declare_identities(&mut self, module: &mut Rewriter, kernel: &Kernel, identities: &mut Identities) {
        for placed in self.placed.iter_mut().filter(|placed| placed.root.is_located_by_host) {
            placed.identity = Some(identities.declare(module, kernel, placed.root));
        }
    }

    /// A constant, with the addresses that it holds written into its bytes.
    fn with_addresses(&self, cx: &Context, data: &Rc<Data>) -> Rc<Data> {
        let (mut data, size) = (data.clone(), self.address.bit_width(cx).unwrap_or(0) as usize / 8);
        for (at, target) in data.addresses.clone() {
            let Base::Fixed(base) = self.placed[self.roots.named(target.variable)].base else { continue };
            let bytes = base.wrapping_add_signed(target.offset).to_le_bytes();
            Rc::make_mut(&mut data).bytes[at..at + size].copy_from_slice(&bytes[..size]);
        }
        data
    }

    /// Builds each root's variable and its address at the start of the function.
    pub(super) fn open(&mut self, rw: &mut Rewriter) {
        let cx = rw.cx();
        at_entry(rw);
        let mut next = int(rw, self.address, self.end as i64);
        for placed in &mut self.placed {
            let variable = match placed.global {
                Some((name, ty)) => address_of(rw, name, ty),
                None => build::variable(rw, sized_array(cx, placed.root, &placed.array)),
            };
            if let Some(op) = rw.defining_op(variable).filter(|_| placed.global.is_none()) {
                rw.set_attr(op, keys::NAME, placed.root.attrs.get(cx, keys::NAME));
                self.variables.insert(op);
            }
            placed.array.variable = Some(variable);
            placed.address = Some(match placed.base {
                Base::Zero => int(rw, self.address, 0),
                Base::Fixed(base) => int(rw, self.address, base as i64),
                Base::AfterBuffers => {
                    let new =
                        NewOp::new(ops::ARRAY_LENGTH).operands(&[variable]).attr("array_member", attrs::word(cx, 0));
                    let length = rw.value(new.result(Type::I32));
                    placed.pointer = placed.identity.map(|identity| identity.pointer(rw, next));
                    let length = resize(rw, length, self.address);
                    let size = binary_with(rw, ops::I_MUL, length, placed.array.element_size() as i64);
                    let padded = binary_with(rw, ops::I_ADD, size, GAP as i64);
                    let room = binary_with(rw, ops::BITWISE_AND, padded, -(ROOT_ALIGNMENT as i64));
                    let after = binary(rw, ops::I_ADD, next, room);
                    std::mem::replace(&mut next, after)
                }
            });
        }
    }

    /// Whether [`open`](Self::open) built this `spirv.Variable`.
    pub(super) fn owns(&self, op: OpId) -> bool {
        self.variables.contains(&op)
    }

    pub(super) fn array(&self, root: usize) -> &Array {
        &self.placed[root].array
    }

    pub(super) fn base(&self, root: usize) -> Value {
        self.placed[root].address.expect("the roots have been opened")
    }

    /// The value of the pointer to a root.
    pub(super) fn pointer(&self, root: usize) -> Value {
        self.placed[root].pointer.unwrap_or_else(|| self.base(root))
    }

    pub(super) fn identity(&self, root: usize) -> Option<Identity> {
        self.placed[root].identity
    }

    /// Sorts roots by their addresses.
    pub(super) fn rank(&self, root: usize) -> (bool, usize) {
        (matches!(self.placed[root].base, Base::AfterBuffers), root)
    }

    pub(super) fn offset_in(&self, rw: &mut Rewriter, root: usize, address: Value) -> Value {
        if matches!(self.placed[root].base, Base::Zero) {
            address
        } else {
            binary(rw, ops::I_SUB, address, self.base(root))
        }
    }
}

/// The scalar is as small as the smallest access, so that no store touches another invocation's bytes, and no load
/// reaches past the end of a buffer. Atomics fix it; and where nothing is shared, words serve for smaller accesses too.
fn choose_array(cx: &Context, root: &Root, accesses: &[(OpId, &Access)]) -> Result<Array, (OpId, &'static str)> {
    let mut atomics = accesses.iter().filter(|(_, access)| access.is_atomic);
    let is_odd = |ty: Type| ty.bit_width(cx).is_some_and(|width| !matches!(width, 8 | 16 | 32 | 64));
    if let Some(&(op, _)) = atomics.clone().find(|(_, access)| is_odd(access.ty)) {
        return Err((op, "is atomic on a number that has not 8, 16, 32 or 64 bits"));
    }
    let atomic = atomics.next().map(|(_, access)| access.ty);
    if let Some(&(op, _)) = atomics.find(|(_, access)| Some(access.ty) != atomic) {
        return Err((op, "is of another type than the other atomics on its variable"));
    }
    let grains = || accesses.iter().map(|(_, access)| access.grain(cx));
    let finest = grains().min().unwrap_or(4);
    let coarsest = grains().max().unwrap_or(4);
    let is_arguments = matches!(root.class, StorageClass::PushConstant | StorageClass::Uniform);
    let scalar_size = match atomic {
        Some(ty) => ty.bit_width(cx).unwrap_or(32) as u64 / 8,
        None if is_arguments => 4,
        None if root.is_unshared() => finest.max(coarsest.min(4)),
        None => finest,
    };
    let integer = cx.int_type(scalar_size as u32 * 8);
    // Bytes that are only moved may pass through a private variable as floats, but not from one buffer to another.
    let telling = accesses.iter().filter(|(_, access)| !access.is_untyped || root.is_external());
    let mut scalars = telling.map(|(_, access)| access.ty.element(cx));
    let shared =
        scalars.next().filter(|&first| scalars.all(|other| other == first) && finest == scalar_size && !is_arguments);
    let scalar = atomic.or(shared.filter(|ty| ty.bit_width(cx) == integer.bit_width(cx))).unwrap_or(integer);

    let mut lanes = accesses.iter().map(|(_, access)| access.whole_lanes(cx, scalar_size));
    let lanes = match root.class {
        StorageClass::Uniform => 4,
        StorageClass::PushConstant => 1,
        _ => lanes.next().flatten().filter(|&first| lanes.all(|other| other == Some(first))).unwrap_or(1),
    };
    let is_block = root.is_external();
    let is_shared = !root.is_unshared();
    Ok(Array { scalar, scalar_size, lanes, is_block, is_shared, variable: None, data: None })
}

fn sized_array(cx: &Context, root: &Root, array: &Array) -> Type {
    let size = if let Extent::Bytes(size) = root.extent { size } else { 0 };
    ArrayType::get(cx, vector_of(cx, array.lanes, array.scalar), size.div_ceil(array.element_size()).max(1) as u32)
}

/// A reference to the number of `new_size` elements that hold `count` elements of `size` bytes.
fn scaled_length(module: &mut Rewriter, kernel: &Kernel, count: Name, size: u64, new_size: u64) -> Attr {
    let cx = module.cx();
    let steps = match (size / new_size, size % new_size) {
        (1, 0) => vec![],
        (factor, 0) => vec![(ops::I_MUL, factor)],
        _ => vec![(ops::I_MUL, size), (ops::I_ADD, new_size - 1), (ops::U_DIV, new_size)],
    };
    steps.into_iter().fold(cx.symbol_attr(count), |operand, (kind, number)| {
        let new = spec_constant_op(cx, kind, [operand, attrs::word(cx, number as u32)]);
        cx.symbol_attr(declare(module, kernel.function, &format!("{}.scaled", cx.str(count)), new))
    })
}

fn initializer(cx: &Context, array: &Array, ty: Type, bytes: &[u8]) -> Attr {
    if bytes.iter().all(|&byte| byte == 0) {
        return constant::reference(cx, constant::null(cx), ty);
    }
    let element = |bytes: &[u8]| {
        let lane = |lane: usize| {
            constant::from_bytes(cx, array.scalar, bytes.get(lane * array.scalar_size as usize..).unwrap_or(&[]))
        };
        let lanes: Vec<Attr> = (0..array.lanes).filter_map(lane).collect();
        if let [scalar] = lanes[..] {
            scalar
        } else {
            constant::composite(cx, vector_of(cx, array.lanes, array.scalar), &lanes)
        }
    };
    let elements: Vec<Attr> = bytes.chunks(array.element_size() as usize).map(element).collect();
    constant::reference(cx, constant::composite(cx, ty, &elements), ty)
}
