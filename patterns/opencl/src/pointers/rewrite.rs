//! Replaces each op on pointers by one on the integers that stand for them, once the analyses are done.

use rustc_hash::FxHashSet;
use spirula::{Attr, Context, OpId, Rewriter, Type, TypeKind, TypeReplacer, Value};
use spirula_spirv::{Decoration, Member, StructType, flatten_regions, keys, ops};

use super::identities::{self, Location};
use super::offsets::{self, Offsets};
use super::provenance::Provenance;
use super::roots::Roots;
use super::storage::Storage;
use super::{access, is_cast, is_chain, is_pointer};
use crate::build::{self, binary, binary_with, bitcast, class_of, convert, dispatch, pointee, resize};
use crate::sizes::{Sizes, is_address};

pub(super) struct Rewrite<'a> {
    pub sizes: &'a Sizes<'a>,
    pub roots: &'a Roots,
    pub offsets: &'a Offsets,
    pub storage: &'a Storage<'a>,
    pub provenance: &'a Provenance,
    pub accesses: access::Accesses,
    /// The comparisons whose results depend on where the host has put the buffers.
    pub asked: FxHashSet<OpId>,
}

impl Rewrite<'_> {
    /// `order` has the ops that were analysed, in dominance order.
    pub(super) fn run(mut self, rw: &mut Rewriter, order: Vec<OpId>) {
        // Backwards, so that the operands of each op are still the values that were analysed.
        order.into_iter().rev().for_each(|op| self.lower_op(rw.before(op), op));
        retype(rw, self.sizes, self.storage);
        flatten_regions(rw);
    }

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
