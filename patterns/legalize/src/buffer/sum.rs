//! Offsets as sums of scaled indices. Dividing one by the size of an element often just changes its factors, so that
//! `p[i]` becomes an access chain with `i` in it.

use smallvec::SmallVec;
use spirula::{Rewriter, Type, Value};
use spirula_spirv::build::{binary, binary_with, convert, int, resize};
use spirula_spirv::ops;

/// A constant plus signed integers that each have a constant factor. The default is zero.
#[derive(Clone, Default, PartialEq)]
pub struct Sum {
    terms: SmallVec<[(Value, i64); 2]>,
    constant: i64,
}

impl Sum {
    /// The sum that is just this integer.
    pub fn of(value: Value) -> Self {
        Self::default().plus_term(value, 1)
    }

    /// Each integer, with its factor.
    pub fn terms(&self) -> &[(Value, i64)] {
        &self.terms
    }

    /// The constant that is added to the terms.
    pub fn constant(&self) -> i64 {
        self.constant
    }

    /// Its value, if it has no terms.
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// This plus a constant.
    pub fn plus(&self, number: i64) -> Self {
        Self { terms: self.terms.clone(), constant: self.constant.wrapping_add(number) }
    }

    /// This plus `factor` times `value`.
    pub fn plus_term(mut self, value: Value, factor: i64) -> Self {
        self.terms.push((value, factor));
        self
    }

    /// This plus another sum.
    pub fn plus_sum(mut self, other: &Sum) -> Self {
        self.terms.extend_from_slice(&other.terms);
        Self { constant: self.constant.wrapping_add(other.constant), ..self }
    }

    /// How many of its lowest bits are sure to be zero, where `known` tells that of each integer.
    pub fn trailing_zeros(&self, known: &dyn Fn(Value) -> u32) -> u32 {
        let terms = self.terms.iter().map(|&(index, factor)| known(index) + factor.trailing_zeros());
        terms.fold(self.constant.trailing_zeros(), u32::min)
    }

    /// Builds the sum as an integer of type `ty`, added to `start` if there is one.
    pub fn add_to(&self, rw: &mut Rewriter, mut start: Option<Value>, ty: Type) -> Value {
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

    fn has_factors_of(&self, divisor: u64) -> bool {
        self.terms.iter().all(|&(_, factor)| factor % divisor as i64 == 0)
    }

    /// The sum divided by a power of two, and rounded down. If it has to be added up first, that is done in type `ty`.
    pub fn divided(&self, rw: &mut Rewriter, divisor: u64, ty: Type) -> Sum {
        let shift = divisor.trailing_zeros();
        if self.has_factors_of(divisor) {
            let terms = self.terms.iter().map(|&(index, factor)| (index, factor >> shift)).collect();
            return Sum { terms, constant: self.constant >> shift };
        }
        let whole = self.add_to(rw, None, ty);
        Sum::of(binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, whole, shift.into()))
    }

    /// What [`divided`](Self::divided) leaves over, as an `i32`.
    pub fn remainder(&self, rw: &mut Rewriter, divisor: u64, ty: Type) -> Value {
        let mask = divisor as i64 - 1;
        if self.has_factors_of(divisor) {
            return int(rw, Type::I32, self.constant & mask);
        }
        let whole = self.add_to(rw, None, ty);
        let low = resize(rw, whole, Type::I32);
        binary_with(rw, ops::BITWISE_AND, low, mask)
    }
}
