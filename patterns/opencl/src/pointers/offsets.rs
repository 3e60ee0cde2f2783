//! The offset of each pointer from its root, in bytes, as a sum of scaled indices.

use rustc_hash::FxHashMap;
use spirula::{Body, OpId, Result, Value};
pub(super) use spirula_legalize::buffer::Sum;
use spirula_spirv::{StructType, ops};

use super::roots::Roots;
use super::{is_cast, is_chain, is_pointer};
use crate::build::{int_of, pointee};
use crate::module::Kernel;
use crate::sizes::Sizes;

/// The most indices that are followed from a root. Beyond that, an access starts from its address.
const MAX_TERMS: usize = 6;

/// The bytes that an access chain adds to its base.
pub(crate) fn chain_offset(body: &Body, sizes: &Sizes, chain: OpId) -> Option<Sum> {
    let plus_index = |sum: Sum, index: Value, stride: u64| {
        body.ty(index).int_width(body.cx())?;
        Some(match int_of(body, index) {
            Some(index) => sum.plus(index.wrapping_mul(stride as i64)),
            None => sum.plus_term(index, stride as i64),
        })
    };
    let (&base, mut indices) = body.operands(chain).split_first()?;
    let mut ty = pointee(body, base)?;
    let mut sum = Sum::default();
    if matches!(body.kind(chain), ops::PTR_ACCESS_CHAIN | ops::IN_BOUNDS_PTR_ACCESS_CHAIN) {
        sum = plus_index(sum, *indices.split_off_first()?, sizes.size(ty)?)?;
    }
    for &index in indices {
        let is_struct = StructType::of(body.cx(), ty).is_some();
        let (element, offset) = sizes.element(ty, if is_struct { int_of(body, index)? } else { 0 })?;
        sum = sum.plus(offset);
        if !is_struct {
            sum = plus_index(sum, index, sizes.size(element)?)?;
        }
        ty = element;
    }
    Some(sum)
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
                let step = chain_offset(body, sizes, op)
                    .ok_or_else(|| kernel.refuse(body, op, "indexes a type of no known layout"))?;
                let may_wrap =
                    matches!(kind, ops::PTR_ACCESS_CHAIN) && step.terms().iter().any(|&(_, factor)| factor != 1);
                let base = base.filter(|(_, base)| !may_wrap && base.terms().len() + step.terms().len() <= MAX_TERMS);
                let found = base.map(|(root, base)| (*root, base.clone().plus_sum(&step)));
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
