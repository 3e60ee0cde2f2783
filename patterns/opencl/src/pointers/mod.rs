//! `--opencl-lower-pointers`: turns physical pointers into logical ones.
//!
//! Every pointer becomes an integer, the address that it would be if the kernel's variables, its *roots*, lay one after
//! another. So arithmetic, casts, comparisons, selects, phis and pointers held in memory need no cases of their own.
//! An analysis finds the roots that each access may reach, and the access branches on the address if there are several.
//! Each root becomes an array of one type, and an access of any other type is put together from its elements.
//!
//! The addresses are made up, so `numbers` and `punning` refuse a kernel whose result would show that, and
//! `comparisons` finds the questions that only the host can answer.

mod access;
mod comparisons;
mod copies;
mod fields;
mod identities;
mod numbers;
mod offsets;
mod provenance;
mod punning;
mod roots;
mod storage;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, Body, Context, OpId, OpKind, Result, Rewriter, Type, TypeKind, TypeReplacer, Value};
use spirula_spirv::{
    AddressingModel, Decoration, ExecutionModel, Member, MemoryAccess, StructType, attrs, flatten_regions, grammar,
    keys, ops,
};

use crate::Options;
use crate::build::{self, binary, binary_with, bitcast, class_of, convert, dispatch, pointee, resize};
use crate::data::expand_constant_addresses;
use crate::module::{Kernel, erase_unused};
use crate::sizes::{Sizes, addressing_model, is_address};
use identities::{Identities, Location};
use offsets::Offsets;
pub(crate) use offsets::chain_offset;
use provenance::Provenance;
use roots::{Globals, Roots};
use storage::Storage;

pub(crate) fn lower(outer: &mut Rewriter, op: OpId, options: &Options) -> Result<()> {
    let lowered = outer.enter(op, |module| -> Result<bool> {
        if !matches!(addressing_model(module), Some(AddressingModel::Physical32 | AddressingModel::Physical64)) {
            return Ok(false);
        }
        if let Some(kernel) = Kernel::all(module, ExecutionModel::Kernel)?.first() {
            return Err(kernel.refuse(module, kernel.function, "needs `--opencl-lower-arguments` first"));
        }
        let sizes = Sizes::new(module);
        let mut globals = Globals::default();
        let mut identities = options.host_locates_buffers.then(|| Identities::new(module, options));
        for kernel in Kernel::all(module, ExecutionModel::GLCompute)? {
            lower_kernel(module, &kernel, &sizes, &mut globals, identities.as_mut())?;
        }
        globals.replace_originals(module);
        // A shader cannot be linked, and the built-ins that were imported are no longer used.
        erase_unused(module, |module, op| module.attr(op, "linkage_attributes").is_some());
        Ok(true)
    })?;
    if lowered {
        let logical = AddressingModel::Logical.attr(outer.cx());
        outer.set_attr(op, "addressing_model", logical);
    }
    Ok(())
}

/// What the analyses have found out about a kernel.
struct Analyses<'a> {
    body: &'a Body,
    sizes: &'a Sizes<'a>,
    roots: &'a Roots,
    offsets: &'a Offsets,
    provenance: &'a Provenance,
    accesses: &'a access::Accesses,
    /// The integers that are made of addresses, with their weights.
    numbers: &'a FxHashMap<Value, i64>,
}

fn lower_kernel(
    module: &mut Rewriter,
    kernel: &Kernel,
    sizes: &Sizes,
    globals: &mut Globals,
    identities: Option<&mut Identities>,
) -> Result<()> {
    let can_ask = identities.is_some();
    let (roots, offsets, provenance, accesses, asked) = module.enter(kernel.function, |rw| -> Result<_> {
        flatten_regions(rw);
        spirula_spirv::cfg::remove_unreachable_blocks(rw);
        expand_constant_addresses(rw, sizes);
        let untyped = copies::expand(rw, kernel, sizes)?;
        flatten_regions(rw);
        let mut roots = Roots::find(rw.view(), kernel, sizes, globals)?;
        let offsets = Offsets::new(rw, kernel, sizes, &roots)?;
        let provenance = Provenance::new(rw, sizes, &roots, &offsets);
        let numbers = numbers::check(rw, kernel, &provenance)?;
        let accesses = access::find(rw, kernel, sizes, &roots, &provenance, &untyped)?;
        let known = Analyses {
            body: rw,
            sizes,
            roots: &roots,
            offsets: &offsets,
            provenance: &provenance,
            accesses: &accesses,
            numbers: &numbers,
        };
        punning::check(&known, kernel)?;
        let questions = comparisons::check(&known, kernel, &untyped, can_ask)?;
        for root in questions.buffers {
            roots.all[root].is_located_by_host = true;
        }
        Ok((roots, offsets, provenance, accesses, questions.comparisons))
    })?;
    let mut storage = Storage::plan(module, kernel, sizes, &roots, &provenance, &accesses)?;
    storage.declare(module, kernel, globals);
    if let Some(identities) = identities {
        storage.declare_identities(module, kernel, identities);
    }
    module.enter(kernel.function, |rw| {
        let order = rw.ops_in_dominance_order();
        storage.open(rw);
        let mut rewrite = Rewrite {
            sizes,
            roots: &roots,
            offsets: &offsets,
            storage: &storage,
            provenance: &provenance,
            accesses,
            asked,
        };
        // Backwards, so that the operands of each op are still the values that were analysed.
        order.into_iter().rev().for_each(|op| rewrite.lower_op(rw.before(op), op));
        retype(rw, sizes, &storage);
        flatten_regions(rw);
    });
    Ok(())
}

pub(crate) fn is_chain(kind: OpKind) -> bool {
    matches!(
        kind,
        ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN | ops::PTR_ACCESS_CHAIN | ops::IN_BOUNDS_PTR_ACCESS_CHAIN
    )
}

/// Whether no op of this kind is left after the pass.
pub(crate) fn is_lowered(kind: OpKind) -> bool {
    is_chain(kind)
        || is_conversion(kind)
        || matches!(kind, ops::COPY_MEMORY_SIZED | ops::PTR_DIFF | ops::GENERIC_CAST_TO_PTR_EXPLICIT)
}

fn is_conversion(kind: OpKind) -> bool {
    matches!(kind, ops::PTR_CAST_TO_GENERIC | ops::GENERIC_CAST_TO_PTR | ops::CONVERT_PTR_TO_U | ops::CONVERT_U_TO_PTR)
}

/// Whether an op gives the address that its one operand is, which may be a pointer or a number.
fn is_cast(body: &Body, op: OpId) -> bool {
    match body.kind(op) {
        ops::BITCAST => is_pointer(body, body.operand(op, 0)) || is_pointer(body, body.result(op, 0)),
        kind => is_conversion(kind),
    }
}

fn is_pointer(body: &Body, value: Value) -> bool {
    class_of(body, value).is_some()
}

pub(crate) fn is_atomic(kind: OpKind) -> bool {
    grammar::instruction(kind).is_some_and(|row| row.class == grammar::Class::Atomic)
}

/// The alignment that a load, store or copy states, and whether it is volatile.
fn memory_access(body: &Body, op: OpId) -> (Option<u64>, bool) {
    let cx = body.cx();
    let alignment = body.attr(op, "alignment").and_then(|alignment| attrs::as_word(cx, alignment));
    let access = body.attr(op, "memory_access").and_then(|access| MemoryAccess::of(cx, access));
    let is_volatile = access.is_some_and(|access| access.contains(MemoryAccess::Volatile));
    (alignment.filter(|alignment| alignment.is_power_of_two()).map(u64::from), is_volatile)
}

struct Rewrite<'a> {
    sizes: &'a Sizes<'a>,
    roots: &'a Roots,
    offsets: &'a Offsets,
    storage: &'a Storage<'a>,
    provenance: &'a Provenance,
    accesses: access::Accesses,
    /// The comparisons whose results depend on where the host has put the buffers.
    asked: FxHashSet<OpId>,
}

impl Rewrite<'_> {
    /// A pointer as the integer that it will be. [`retype`] later changes its type, and removes this copy.
    fn number(&self, rw: &mut Rewriter, value: Value) -> Value {
        if is_address(rw.cx(), rw.ty(value)) { rw.emit(ops::COPY_OBJECT, &[value], self.sizes.address) } else { value }
    }

    fn lower_op(&mut self, rw: &mut Rewriter, op: OpId) {
        if let Some(access) = self.accesses.remove(&op) {
            let value = self.lower_access(rw, op, &access);
            return rw.replace(op, value.as_slice());
        }
        let Some(result) = rw.results(op).next() else { return };
        if self.asked.contains(&op) {
            let locations = [0, 1].map(|index| self.locate(rw, rw.operand(op, index)));
            let operands = Location::comparable(rw, locations);
            rw.set_operands(op, &operands);
        }
        let value = match rw.kind(op) {
            _ if let Some(root) = self.roots.at(op) => self.storage.pointer(root),
            kind if is_chain(kind) => {
                let base = self.number(rw, rw.operand(op, 0));
                self.offsets.step(op).add_to(rw, Some(base), self.sizes.address)
            }
            _ if is_cast(rw, op) => {
                let source = self.number(rw, rw.operand(op, 0));
                let ty = if is_pointer(rw, result) { self.sizes.address } else { rw.ty(result) };
                if rw.kind(op) == ops::BITCAST { bitcast(rw, source, ty) } else { resize(rw, source, ty) }
            }
            kind @ (ops::PTR_EQUAL | ops::PTR_NOT_EQUAL) => {
                let operands = [rw.operand(op, 0), rw.operand(op, 1)];
                rw.emit(if kind == ops::PTR_EQUAL { ops::I_EQUAL } else { ops::I_NOT_EQUAL }, &operands, rw.ty(result))
            }
            ops::GENERIC_CAST_TO_PTR_EXPLICIT => self.in_address_space(rw, rw.operand(op, 0), result),
            ops::PTR_DIFF => {
                let size = pointee(rw, rw.operand(op, 0)).and_then(|ty| self.sizes.size(ty)).unwrap_or(1).max(1);
                let [a, b] = [0, 1].map(|index| self.number(rw, rw.operand(op, index)));
                let bytes = binary(rw, ops::I_SUB, a, b);
                let elements = binary_with(rw, ops::S_DIV, bytes, size as i64);
                convert(rw, ops::S_CONVERT, elements, rw.ty(result))
            }
            _ => return,
        };
        rw.replace(op, &[value]);
    }

    /// The roots that an address may lie in, in the order of their addresses.
    fn ranked_roots(&self, address: Value) -> Vec<usize> {
        let mut roots: Vec<usize> = self.provenance.roots(address).collect();
        roots.sort_by_key(|&root| self.storage.rank(root));
        roots
    }

    fn locate(&self, rw: &mut Rewriter, address: Value) -> Location {
        let identified = |root| Some((self.storage.identity(root)?, self.storage.base(root)));
        let buffers: Vec<_> = self.ranked_roots(address).into_iter().filter_map(identified).collect();
        let number = self.number(rw, address);
        let number = resize(rw, number, self.sizes.address);
        Location::of(rw, number, &buffers)
    }

    /// A generic pointer if it points into the address space of `result`, and else null.
    fn in_address_space(&self, rw: &mut Rewriter, pointer: Value, result: Value) -> Value {
        let space = class_of(rw, result);
        let address = self.number(rw, pointer);
        let null = build::int(rw, self.sizes.address, 0);
        let mut chosen = None;
        for root in self.ranked_roots(pointer) {
            let own = if space.is_some_and(|space| self.roots.all[root].is_in(space)) { address } else { null };
            chosen = Some(chosen.map_or(own, |earlier| {
                let is_here = identities::reaches(rw, address, self.storage.base(root));
                build::select(rw, is_here, own, earlier)
            }));
        }
        chosen.unwrap_or(null)
    }

    fn lower_access(&self, rw: &mut Rewriter, op: OpId, access: &access::Access) -> Option<Value> {
        let address = self.number(rw, access.pointer);
        let ty = rw.results(op).next().map(|_| access.ty);
        let precedes =
            |rw: &mut Rewriter, &root: &usize| rw.emit(ops::U_LESS_THAN, &[address, self.storage.base(root)], Type::I1);
        let mut roots = access.roots.clone();
        roots.sort_by_key(|&root| self.storage.rank(root));
        let stored = (rw.kind(op) == ops::STORE).then(|| self.number(rw, rw.operand(op, 1)));
        dispatch(rw, &roots, ty, &precedes, &mut |rw, &root| {
            let offset = match self.offsets.in_root(access.pointer) {
                Some((_, offset)) => offset.clone(),
                None => offsets::Sum::of(self.storage.offset_in(rw, root, address)),
            };
            let place = access::Place { array: self.storage.array(root), offset, access, address: self.sizes.address };
            match (rw.kind(op), stored) {
                (ops::LOAD, _) => Some(place.load(rw)),
                (_, Some(value)) => {
                    place.store(rw, value);
                    None
                }
                _ => place.atomic(rw, op),
            }
        })
    }
}

/// A struct that is `CPacked` or recursive, as one that is neither. Vulkan has no use for these in a value.
fn plain_struct(cx: &Context, ty: Type) -> Option<Type> {
    let structure = StructType::of(cx, ty)?;
    let is_recursive = matches!(ty.kind(cx), TypeKind::Dialect(parametric) if parametric.is_declared());
    if !is_recursive && !Decoration::CPacked.is_in(cx, structure.decorations()) {
        return None;
    }
    let members: Vec<Member> = structure.members().map(|member| Member::new(member.ty)).collect();
    Some(StructType::get(cx, structure.identifier(cx), &members, Attr::EMPTY_DICT))
}

/// Gives integer types to the block arguments, selects, composites and constants that still hold pointers.
fn retype(rw: &mut Rewriter, sizes: &Sizes, storage: &Storage) {
    let cx = rw.cx();
    let address = sizes.address;
    let numbered = TypeReplacer::new(cx, |ty| if is_address(cx, ty) { Some(address) } else { plain_struct(cx, ty) });
    let is_logical = |op| matches!(rw.kind(op), ops::ADDRESS_OF | ops::ACCESS_CHAIN) || storage.owns(op);
    let results = rw.walk().filter(|&op| !is_logical(op)).flat_map(|op| rw.results(op));
    let values: Vec<Value> = rw.blocks(rw.root()).flat_map(|block| rw.args(block)).copied().chain(results).collect();
    for value in values {
        // The members of a recursive struct are replaced only once it is a plain one, so this may take two rounds.
        while let Some(ty) = Some(numbered.ty(rw.ty(value))).filter(|&ty| ty != rw.ty(value)) {
            rw.set_type(value, ty);
        }
    }
    for op in rw.ops_in_dominance_order().into_iter().rev() {
        match rw.kind(op) {
            _ if rw.is_dead(op) => rw.erase(op),
            ops::COPY_OBJECT => {
                let source = rw.operand(op, 0);
                rw.replace(op, &[source]);
            }
            ops::CONSTANT
                if rw.ty(rw.result(op, 0)) == sizes.address && build::int_of(rw, rw.result(op, 0)) == Some(0) =>
            {
                rw.set_attr(op, keys::VALUE, cx.int_attr(sizes.address, 0));
            }
            _ => {}
        }
    }
}
