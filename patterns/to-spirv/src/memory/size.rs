//! Offsets, sizes and strides, with arithmetic that builds ops only for what is not known already.

use spirula::{Body, DYNAMIC, OpId, OpKind, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;

use crate::build::{Build, constant_int, integers};

/// An offset, a size or a stride.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Known(i64),
    /// A value of type `index`.
    Computed(Value),
    /// A dynamic number that a function is not told. Only its use is an error.
    Unknown,
}

impl Size {
    pub(super) fn of(body: &Body, value: Value) -> Self {
        constant_int(body, value).map_or(Self::Computed(value), Self::Known)
    }

    pub(super) fn each_of(body: &Body, values: &[Value]) -> Vec<Self> {
        values.iter().map(|&value| Self::of(body, value)).collect()
    }

    /// A list such as `[%a, 4]`, of which the attribute `static_NAME` has the numbers and the operands `NAME` the rest.
    pub(super) fn mixed(body: &Body, op: OpId, name: &str) -> Vec<Self> {
        let mut computed = body.operand_group(op, name).iter().map(|&value| Self::of(body, value));
        let numbers = integers(body, op, &format!("static_{name}")).into_iter();
        numbers.map(|n| if n == DYNAMIC { computed.next().unwrap_or(Self::Unknown) } else { Self::Known(n) }).collect()
    }

    /// The number that a type states, or this size where the type has a `?`.
    pub(super) fn or_stated(self, number: i64) -> Self {
        if number == DYNAMIC { self } else { Self::Known(number) }
    }

    pub(super) fn value(self, rw: &mut Rewriter) -> Result<Value, Refusal> {
        match self {
            Self::Known(number) => Ok(rw.int(Type::INDEX, number)),
            Self::Computed(value) => Ok(value),
            Self::Unknown => Err("needs a dynamic size, stride or offset that only a kernel is told; \
                 --gpu-isolate-kernels inlines functions into kernels"
                .into()),
        }
    }

    fn combine(self, rw: &mut Rewriter, kind: OpKind, other: Self, fold: fn(i64, i64) -> i64) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Known(a), Self::Known(b)) => Self::Known(fold(a, b)),
            _ => match (self.value(rw), other.value(rw)) {
                (Ok(a), Ok(b)) => Self::Computed(rw.apply(kind, &[a, b])),
                _ => Self::Unknown,
            },
        }
    }

    pub(super) fn plus(self, rw: &mut Rewriter, other: Self) -> Self {
        match (self, other) {
            (Self::Known(0), same) | (same, Self::Known(0)) => same,
            _ => self.combine(rw, arith::ADDI, other, i64::saturating_add),
        }
    }

    pub(super) fn times(self, rw: &mut Rewriter, other: Self) -> Self {
        match (self, other) {
            (Self::Known(0), _) | (_, Self::Known(0)) => Self::Known(0),
            (Self::Known(1), same) | (same, Self::Known(1)) => same,
            _ => self.combine(rw, arith::MULI, other, i64::saturating_mul),
        }
    }

    /// The quotient, rounded down. Neither number may be negative.
    pub(super) fn divide(self, rw: &mut Rewriter, divisor: Self) -> Self {
        match divisor {
            Self::Known(0) => divisor,
            Self::Known(1) => self,
            _ => self.combine(rw, arith::DIVUI, divisor, i64::saturating_div),
        }
    }

    pub(super) fn product(rw: &mut Rewriter, factors: impl IntoIterator<Item = Self>) -> Self {
        factors.into_iter().fold(Self::Known(1), |product, factor| product.times(rw, factor))
    }

    /// This if the condition holds, and else `other`.
    pub(super) fn if_else(self, rw: &mut Rewriter, condition: Value, other: Self) -> Self {
        if self == other {
            return self;
        }
        match (self.value(rw), other.value(rw)) {
            (Ok(a), Ok(b)) => Self::Computed(rw.apply(arith::SELECT, &[condition, a, b])),
            _ => Self::Unknown,
        }
    }
}
