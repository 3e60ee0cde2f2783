//! Offsets, sizes and strides, with arithmetic that builds ops only for what is not known already.

use spirula::eval::{Datum, Inputs};
use spirula::num::Int;
use spirula::{Body, DYNAMIC, OpId, OpKind, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_gpu as gpu;
use spirula_memref as memref;

use crate::build::{Build, constant_int, integers};

/// How many ops deep [`foreseen`] looks.
pub(super) const FORESIGHT: u32 = 8;

/// The integer that a value is in every run: a constant, a static size of a memref or of the workgroup, or a
/// computation on those that is at most `depth` ops deep.
pub(super) fn foreseen(rw: &Rewriter, value: Value, depth: u32) -> Option<i64> {
    let (cx, op) = (rw.cx(), rw.defining_op(value)?);
    let operand = |&operand: &Value| foreseen(rw, operand, depth.checked_sub(1)?);
    match (rw.kind(op), rw.operands(op)) {
        (memref::DIM, [source, axis]) => {
            rw.ty(*source).shape(cx)?.get(usize::try_from(operand(axis)?).ok()?).copied().filter(|&n| n != DYNAMIC)
        }
        (gpu::BLOCK_DIM, _) => {
            let axis = gpu::DIMENSIONS.value(rw.keyword(op, "dimension")?)?;
            Some(crate::gpu::workgroup_size(rw.view()).ok()?[axis as usize].into())
        }
        (kind, operands) if rw.results(op).len() == 1 && operands.len() <= 3 => {
            let number =
                |value: &Value| Some(Int::new(rw.ty(*value).int_width(cx).unwrap_or(64), operand(value)?).into());
            let numbers: Vec<Datum> = operands.iter().map(number).collect::<Option<_>>()?;
            let (types, result) = (rw.types_of(operands.iter().copied()), [rw.ty(value)]);
            let inputs = Inputs::new(cx, kind, rw.attrs(op), &types, &result, &numbers);
            inputs.evaluate().ok()?.first()?.as_int()?.to_i64()
        }
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Known(i64),
    /// A value of type `index`.
    Computed(Value),
    /// What a buffer's length does not settle. Only its use is an error.
    Unknown,
}

impl Size {
    pub(super) fn of(body: &Body, value: Value) -> Self {
        constant_int(body, value).map_or(Self::Computed(value), Self::Known)
    }

    pub(super) fn each_of(body: &Body, values: &[Value]) -> Vec<Self> {
        values.iter().map(|&value| Self::of(body, value)).collect()
    }

    /// What a type says.
    pub(super) fn stated(number: i64) -> Self {
        if number == DYNAMIC { Self::Unknown } else { Self::Known(number) }
    }

    /// A list such as `[%a, 4]`, of which the attribute `static_NAME` has the numbers and the operands `NAME` the rest.
    pub(super) fn mixed(body: &Body, op: OpId, name: &str) -> Vec<Self> {
        let mut computed = body.operand_group(op, name).iter().map(|&value| Self::of(body, value));
        let numbers = integers(body, op, &format!("static_{name}")).into_iter();
        numbers.map(|n| if n == DYNAMIC { computed.next().unwrap_or(Self::Unknown) } else { Self::Known(n) }).collect()
    }

    /// This, unless a type states the number.
    pub(super) fn or_stated(self, number: i64) -> Self {
        if number == DYNAMIC { self } else { Self::Known(number) }
    }

    pub(super) fn value(self, rw: &mut Rewriter) -> Result<Value, Refusal> {
        match self {
            Self::Known(number) => Ok(rw.int(Type::INDEX, number)),
            Self::Computed(value) => Ok(value),
            Self::Unknown => Err("needs a size or stride of a memref argument that the length of its buffer does not \
                 settle; pass the number too, and use `memref.reinterpret_cast`"
                .into()),
        }
    }

    fn combine(self, rw: &mut Rewriter, kind: OpKind, other: Self, fold: fn(i64, i64) -> Option<i64>) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Known(a), Self::Known(b)) => Self::Known(fold(a, b).unwrap_or(0)),
            _ => match (self.value(rw), other.value(rw)) {
                (Ok(a), Ok(b)) => Self::Computed(rw.apply(kind, &[a, b])),
                _ => Self::Unknown,
            },
        }
    }

    pub(super) fn plus(self, rw: &mut Rewriter, other: Self) -> Self {
        match (self, other) {
            (Self::Known(0), same) | (same, Self::Known(0)) => same,
            _ => self.combine(rw, arith::ADDI, other, i64::checked_add),
        }
    }

    pub(super) fn times(self, rw: &mut Rewriter, other: Self) -> Self {
        match (self, other) {
            (Self::Known(0), _) | (_, Self::Known(0)) => Self::Known(0),
            (Self::Known(1), same) | (same, Self::Known(1)) => same,
            _ => self.combine(rw, arith::MULI, other, i64::checked_mul),
        }
    }

    /// Neither is negative.
    pub(super) fn over(self, rw: &mut Rewriter, divisor: Self) -> Self {
        match divisor {
            Self::Known(0) => divisor,
            Self::Known(1) => self,
            _ => self.combine(rw, arith::DIVUI, divisor, i64::checked_div),
        }
    }

    /// Neither is negative.
    pub(super) fn modulo(self, rw: &mut Rewriter, divisor: Self) -> Self {
        match divisor {
            Self::Known(0 | 1) => Self::Known(0),
            _ => self.combine(rw, arith::REMUI, divisor, i64::checked_rem),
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
