//! Byte offsets as sums of scaled indices, so that `p[i]` can become an access chain with `i` in it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::{Body, OpId, Result, Rewriter, Type, Value};
use spirula_spirv::{StructType, ops};

use super::roots::Roots;
use super::{is_cast, is_chain, is_pointer};
use crate::build::{binary, binary_with, convert, int, int_of, pointee, resize};
use crate::module::Kernel;
use crate::sizes::Sizes;

/// The most indices that are followed from a root. Beyond that, an access starts from its address.
const MAX_TERMS: usize = 6;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Sum {
    /// Signed integers, each with its factor.
    pub terms: SmallVec<[(Value, i64); 2]>,
    pub constant: i64,
}

impl Sum {
    pub(super) fn of(bytes: Value) -> Self {
        Sum { terms: [(bytes, 1)].into_iter().collect(), constant: 0 }
    }

    /// What an access chain adds to its base.
    pub(super) fn of_chain(body: &Body, sizes: &Sizes, chain: OpId) -> Option<Self> {
        let (&base, mut indices) = body.operands(chain).split_first()?;
        let (mut ty, mut sum) = (pointee(body, base)?, Sum::default());
        if matches!(body.kind(chain), ops::PTR_ACCESS_CHAIN | ops::IN_BOUNDS_PTR_ACCESS_CHAIN) {
            sum.add(body, *indices.split_off_first()?, sizes.size(ty)?)?;
        }
        for &index in indices {
            let is_struct = StructType::of(body.cx(), ty).is_some();
            let (element, offset) = sizes.element(ty, if is_struct { int_of(body, index)? } else { 0 })?;
            sum.constant = sum.constant.wrapping_add(offset);
            if !is_struct {
                sum.add(body, index, sizes.size(element)?)?;
            }
            ty = element;
        }
        Some(sum)
    }

    fn add(&mut self, body: &Body, index: Value, stride: u64) -> Option<()> {
        body.ty(index).int_width(body.cx())?;
        match int_of(body, index) {
            Some(index) => self.constant = self.constant.wrapping_add(index.wrapping_mul(stride as i64)),
            None => self.terms.push((index, stride as i64)),
        }
        Some(())
    }

    pub(super) fn plus(&self, bytes: u64) -> Self {
        Sum { terms: self.terms.clone(), constant: self.constant.wrapping_add(bytes as i64) }
    }

    pub(super) fn and(mut self, other: &Sum) -> Self {
        self.terms.extend_from_slice(&other.terms);
        Sum { constant: self.constant.wrapping_add(other.constant), ..self }
    }

    pub(super) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(super) fn trailing_zeros(&self, known: &dyn Fn(Value) -> u32) -> u32 {
        let terms = self.terms.iter().map(|&(index, factor)| known(index) + factor.trailing_zeros());
        terms.fold(self.constant.trailing_zeros(), u32::min)
    }

    /// The sum, plus `start`, as an integer of type `ty`.
    pub(super) fn add_to(&self, rw: &mut Rewriter, mut start: Option<Value>, ty: Type) -> Value {
        for &(index, factor) in &self.terms {
            let index = convert(rw, ops::S_CONVERT, index, ty);
            let term = binary_with(rw, ops::I_MUL, index, factor);
            start = Some(start.map_or(term, |start| binary(rw, ops::I_ADD, start, term)));
        }
        match start {
            Some(start) => binary_with(rw, ops::I_ADD, start, self.constant),
            None => int(rw, ty, self.constant),
        }
    }

    fn has_factors_of(&self, size: u64) -> bool {
        self.terms.iter().all(|&(_, factor)| factor % size as i64 == 0)
    }

    /// How many whole runs of `size` bytes, a power of two, the sum holds. `address` is the type to add it up in.
    pub(super) fn divided(&self, rw: &mut Rewriter, size: u64, address: Type) -> Sum {
        let shift = size.trailing_zeros();
        if self.has_factors_of(size) {
            let terms = self.terms.iter().map(|&(index, factor)| (index, factor >> shift)).collect();
            return Sum { terms, constant: self.constant >> shift };
        }
        let bytes = self.add_to(rw, None, address);
        Sum::of(binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, bytes, shift.into()))
    }

    /// What [`divided`](Self::divided) leaves over, as an `i32`.
    pub(super) fn remainder(&self, rw: &mut Rewriter, size: u64, address: Type) -> Value {
        if self.has_factors_of(size) {
            return int(rw, Type::I32, self.constant & (size as i64 - 1));
        }
        let whole = self.add_to(rw, None, address);
        let low = resize(rw, whole, Type::I32);
        binary_with(rw, ops::BITWISE_AND, low, size as i64 - 1)
    }
}

pub(super) struct Offsets {
    steps: FxHashMap<OpId, Sum>,
    /// The pointers that are a root plus a sum that does not wrap around.
    exact: FxHashMap<Value, (usize, Sum)>,
}

impl Offsets {
    pub(super) fn new(body: &Body, kernel: &Kernel, sizes: &Sizes, roots: &Roots) -> Result<Self> {
        let (mut steps, mut exact) = (FxHashMap::default(), FxHashMap::<Value, (usize, Sum)>::default());
        for op in body.ops_in_dominance_order() {
            let kind = body.kind(op);
            let base = body.operands(op).first().and_then(|base| exact.get(base));
            let found = if is_chain(kind) {
                let step = Sum::of_chain(body, sizes, op)
                    .ok_or_else(|| kernel.refuse(body, op, "indexes a type of no known layout"))?;
                let may_wrap =
                    matches!(kind, ops::PTR_ACCESS_CHAIN) && step.terms.iter().any(|&(_, factor)| factor != 1);
                let base = base.filter(|(_, base)| !may_wrap && base.terms.len() + step.terms.len() <= MAX_TERMS);
                let found = base.map(|(root, base)| (*root, base.clone().and(&step)));
                steps.insert(op, step);
                found
            } else if is_cast(body, op) && is_pointer(body, body.result(op, 0)) {
                base.cloned()
            } else {
                roots.at(op).map(|root| (root, Sum::default()))
            };
            exact.extend(found.map(|found| (body.result(op, 0), found)));
        }
        Ok(Offsets { steps, exact })
    }

    pub(super) fn step(&self, chain: OpId) -> &Sum {
        &self.steps[&chain]
    }

    pub(super) fn in_root(&self, pointer: Value) -> Option<&(usize, Sum)> {
        self.exact.get(&pointer)
    }
}
