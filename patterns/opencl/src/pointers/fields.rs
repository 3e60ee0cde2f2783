//! Finds which fields of its root each pointer may point to.
//!
//! The analysis tells the members of a struct apart but not the elements of an array, after Pearce, Kelly and Hankin,
//! "Efficient Field-Sensitive Pointer Analysis of C" (2007). So an offset is *folded*: each array index in it is set
//! to 0. An index that varies is taken to stay within the array whose elements it steps over.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::{Body, Type, Use, Value};
use spirula_spirv::{StructType, ops, types};

use super::offsets::Sum;
use super::roots::Extent;
use super::{Analyses, is_atomic, is_cast, is_chain, is_pointer};

/// The most positions that are listed for one pointer. Any further ones count as [`Position::Anywhere`].
const MAX_POSITIONS: usize = 256;

/// Where in a root a pointer points.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Position {
    Exact(i64),
    /// At any offset that folds to this one.
    Folded(i64),
    Anywhere,
}

/// A pointer, or `None` for all those that are kept in memory or in composites.
type Holder = Option<Value>;

pub(super) struct Fields<'a> {
    known: &'a Analyses<'a>,
    /// The roots and positions of each holder. Buffers are left out.
    targets: FxHashMap<Holder, Vec<(usize, Position)>>,
    pending: Vec<(Holder, usize, Position)>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(known: &'a Analyses<'a>) -> Self {
        let body = known.body;
        let mut fields = Fields { known, targets: FxHashMap::default(), pending: Vec::new() };
        for (_, address) in known.roots.all.iter().flat_map(|root| &root.data).flat_map(|data| &data.addresses) {
            fields.add(None, known.roots.named(address.variable), Position::Exact(address.offset));
        }
        // The pointers that are read from memory or from a composite.
        let mut recovered = Vec::new();
        for op in body.walk() {
            let Some(pointer) = body.results(op).next().filter(|&result| is_pointer(body, result)) else { continue };
            let is_from_number = is_cast(body, op) && !is_pointer(body, body.operand(op, 0));
            if let Some((root, offset)) = known.offsets.in_root(pointer) {
                let position = offset.as_constant().map_or_else(|| fields.advance(*root, 0, offset), Position::Exact);
                fields.add(Some(pointer), *root, position);
            } else if is_from_number && known.numbers.contains_key(&body.operand(op, 0)) {
                known.provenance.roots(pointer).for_each(|root| fields.add(Some(pointer), root, Position::Anywhere));
            } else if is_from_number || matches!(body.kind(op), ops::LOAD | ops::COMPOSITE_EXTRACT) {
                recovered.push(pointer);
            }
        }
        while let Some((holder, root, position)) = fields.pending.pop() {
            match holder {
                Some(pointer) => body.uses(pointer).for_each(|at| fields.follow(body, at, root, position)),
                None => recovered.iter().for_each(|&pointer| fields.add(Some(pointer), root, position)),
            }
        }
        fields
    }

    /// The roots that a pointer may point into, other than buffers, and where.
    pub(super) fn targets(&self, pointer: Value) -> &[(usize, Position)] {
        self.targets.get(&Some(pointer)).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, holder: Holder, root: usize, position: Position) {
        let is_possible = holder.is_none_or(|pointer| self.known.provenance.roots(pointer).any(|own| own == root));
        if !is_possible || self.known.roots.all[root].is_external() {
            return;
        }
        let targets = self.targets.entry(holder).or_default();
        if targets.contains(&(root, position)) {
            return;
        }
        let is_full = targets.iter().filter(|target| target.0 == root).count() >= MAX_POSITIONS;
        let position = if is_full { Position::Anywhere } else { position };
        if !targets.contains(&(root, position)) {
            targets.push((root, position));
            self.pending.push((holder, root, position));
        }
    }

    fn follow(&mut self, body: &Body, at: Use, root: usize, position: Position) {
        if let Some(argument) = body.receiving_arg(at) {
            return self.add(Some(argument), root, position);
        }
        let op = body.user(at);
        let kind = body.kind(op);
        let is_access = matches!(kind, ops::LOAD | ops::STORE) || is_atomic(kind);
        match body.results(op).next() {
            _ if is_access && body.as_operand(at) == Some(0) => {}
            _ if matches!(kind, ops::STORE | ops::COMPOSITE_CONSTRUCT | ops::COMPOSITE_INSERT) => {
                self.add(None, root, position);
            }
            // A pointer that is a root plus a sum has its position already.
            Some(result) if is_pointer(body, result) && self.known.offsets.in_root(result).is_none() => {
                let moved = match position {
                    Position::Exact(start) | Position::Folded(start) if is_chain(kind) => {
                        self.advance(root, start, self.known.offsets.step(op))
                    }
                    _ => position,
                };
                self.add(Some(result), root, moved);
            }
            _ => {}
        }
    }

    /// Where a pointer is after `step` is added to the offset `start`.
    fn advance(&self, root: usize, start: i64, step: &Sum) -> Position {
        let (folded, strides) = self.fold_with_strides(root, start.wrapping_add(step.constant()));
        let steps_over_elements = |&(_, factor): &(Value, i64)| strides.iter().any(|stride| factor % stride == 0);
        if step.terms().iter().all(steps_over_elements) { Position::Folded(folded) } else { Position::Anywhere }
    }

    /// The offset of the same field in the first element of each array around it.
    pub(super) fn fold(&self, root: usize, offset: i64) -> i64 {
        self.fold_with_strides(root, offset).0
    }

    /// Also gives the strides of those arrays. The root itself counts as the first element of one.
    fn fold_with_strides(&self, root: usize, offset: i64) -> (i64, SmallVec<[i64; 4]>) {
        let cx = self.known.body.cx();
        let sizes = self.known.sizes;
        let root = &self.known.roots.all[root];
        // Of the elements of a `local` argument only the size is known.
        if let Extent::Elements(_, size) = root.extent {
            let size = size.max(1) as i64;
            return (offset.rem_euclid(size), [size].into_iter().collect());
        }
        let size_of = |ty: Type| sizes.size(ty).unwrap_or(1).max(1) as i64;
        let mut ty = root.content;
        let mut strides = SmallVec::from_elem(size_of(ty), 1);
        // The folded offset of the part that has the type `ty`, and the offset within that part.
        let mut start = 0;
        let mut rest = offset.rem_euclid(size_of(ty));
        while rest < size_of(ty) {
            let is_struct = StructType::of(cx, ty).is_some();
            let members = sizes.layout(ty).map(|layout| layout.offsets).unwrap_or_default();
            let index = members.partition_point(|&member| member as i64 <= rest).saturating_sub(1);
            let Some(part) = types::element(cx, ty, index) else { break };
            if is_struct {
                let member = members.get(index).map_or(0, |&member| member as i64);
                start += member;
                rest -= member;
            } else {
                strides.push(size_of(part));
                rest %= size_of(part);
            }
            ty = part;
        }
        (start + rest, strides)
    }
}
