//! The `evaluate` hook: what an op computes from its operands, stated once for folding, the interpreter and the rule
//! checker. It needs no IR.

use std::sync::Arc;

use super::{DEFAULT_INDEX_WIDTH, Datum};
use crate::num::{Float, FloatKind, Int};
use crate::{Attr, Context, OpDef, OpKind, Type};

/// Why an op has no result.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// Running the op on these operands is undefined behaviour, for this reason.
    #[error("undefined behaviour: {0}")]
    Undefined(&'static str),
    /// The op is past a limit of the interpreter. The text follows the op's name in the error.
    #[error("{0}")]
    Limit(&'static str),
    /// The result cannot be worked out here.
    #[error("the result cannot be worked out")]
    Unknown,
}

pub(super) type EvaluateFn = dyn Fn(&Inputs<'_>) -> Result<Vec<Datum>, Stop> + Send + Sync;

/// The interface that [`OpDef::evaluate`] attaches.
pub(super) struct Evaluate(pub Arc<EvaluateFn>);

impl OpDef {
    /// Says what the op computes: one value for each result. The op must have no other effect.
    ///
    /// Rules about the op can be [proved](crate::rules::Prover) if the hook computes with the operations of [`Int`] and
    /// [`Float`], and does not take their bits out.
    pub fn evaluate(self, hook: impl Fn(&Inputs<'_>) -> Result<Vec<Datum>, Stop> + Send + Sync + 'static) -> Self {
        self.with(Evaluate(Arc::new(hook)))
    }

    /// Whether [`Inputs::evaluate`] can work on this op.
    pub(crate) fn can_evaluate(&self) -> bool {
        self.interface::<Evaluate>().is_some() || self.interface::<super::constants::Constant>().is_some()
    }
}

/// An op and the values of its operands.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    cx: &'a Context,
    kind: OpKind,
    attrs: Attr,
    operand_types: &'a [Type],
    result_types: &'a [Type],
    operands: &'a [Datum],
    index_width: Option<u32>,
    checks_flags: bool,
}

impl<'a> Inputs<'a> {
    /// The op `kind` with the dictionary `attrs`. It must be one that its verifier accepts.
    pub fn new(
        cx: &'a Context,
        kind: OpKind,
        attrs: Attr,
        operand_types: &'a [Type],
        result_types: &'a [Type],
        operands: &'a [Datum],
    ) -> Self {
        Inputs { cx, kind, attrs, operand_types, result_types, operands, index_width: None, checks_flags: true }
    }

    /// Fixes the width of `index`, which operands of that type must then have.
    ///
    /// Without it they have 64 bits, and an op that promises to serve any target may decline to answer.
    pub fn with_index_width(self, width: u32) -> Self {
        Inputs { index_width: Some(width), ..self }
    }

    /// Lets an op give its plain result where a flag would make that poison, which any value may stand for.
    pub(super) fn ignoring_flags(self) -> Self {
        Inputs { checks_flags: false, ..self }
    }

    /// The same op on other operands.
    pub fn with_operands(self, operands: &'a [Datum]) -> Self {
        Inputs { operands, ..self }
    }

    /// The values of the op's results.
    pub fn evaluate(&self) -> Result<Vec<Datum>, Stop> {
        let def = self.cx.op_def(self.kind).ok_or(Stop::Unknown)?;
        if let Some(Evaluate(hook)) = def.interface() {
            return hook(self);
        }
        let ty = self.result_type(0);
        let value = def.constant_value(self.cx, self.attrs, ty).ok_or(Stop::Unknown)?;
        Ok(vec![if ty.element(self.cx) == Type::INDEX { value.resize_ints(self.index_bits()) } else { value }])
    }

    /// The context.
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    pub(crate) fn kind(&self) -> OpKind {
        self.kind
    }

    /// The op's dictionary.
    pub(crate) fn attrs(&self) -> Attr {
        self.attrs
    }

    pub(crate) fn result_types(&self) -> &'a [Type] {
        self.result_types
    }

    /// The attribute `name`.
    pub fn attr(&self, name: &str) -> Option<Attr> {
        self.attrs.get(self.cx, name)
    }

    /// The attribute `name`, for one that only makes more results poison. Folding does not see such flags.
    pub fn flag(&self, name: &str) -> Option<Attr> {
        self.attr(name).filter(|_| self.checks_flags)
    }

    /// The values of the operands.
    pub fn operands(&self) -> &'a [Datum] {
        self.operands
    }

    /// The types of the operands.
    pub fn operand_types(&self) -> &'a [Type] {
        self.operand_types
    }

    /// The type of result `index`; `none` if there is no such result.
    pub fn result_type(&self, index: usize) -> Type {
        self.result_types.get(index).copied().unwrap_or(Type::NONE)
    }

    /// The width of `index` on the target, if that is known. Otherwise operands of that type have 64 bits.
    pub fn index_width(&self) -> Option<u32> {
        self.index_width
    }

    fn index_bits(&self) -> u32 {
        self.index_width.unwrap_or(DEFAULT_INDEX_WIDTH)
    }

    /// The width of the integer or `index` elements of the first result.
    pub fn result_width(&self) -> Result<u32, Stop> {
        match self.result_type(0).element(self.cx) {
            Type::INDEX => Ok(self.index_bits()),
            element => element.int_width(self.cx).ok_or(Stop::Unknown),
        }
    }

    /// The format of the float elements of the first result.
    pub fn result_float_kind(&self) -> Result<FloatKind, Stop> {
        self.result_type(0).element(self.cx).float_kind(self.cx).ok_or(Stop::Unknown)
    }

    /// The one result of an elementwise op on `N` operands, from the result for each lane. `lane` sees poison too.
    /// If all operands are splats, it runs once.
    pub fn map_lanes<const N: usize, T: Into<Datum>>(
        &self,
        mut lane: impl FnMut([&Datum; N]) -> Result<T, Stop>,
    ) -> Result<Vec<Datum>, Stop> {
        let operands: &[Datum; N] = self.operands.try_into().map_err(|_| Stop::Unknown)?;
        let length = |operand: &Datum| if let Datum::List(list) = operand { Some(list.len()) } else { None };
        let count = operands.iter().find_map(length);
        let mut results = Vec::with_capacity(count.unwrap_or(1));
        for index in 0..count.unwrap_or(1) {
            results.push(lane(std::array::from_fn(|operand| operands[operand].lane(index)))?.into());
        }
        Ok(if count.is_some() { vec![Datum::list(results)] } else { results })
    }

    /// Like [`Inputs::map_lanes`], for integer operands. A lane with a poison operand is poison.
    pub fn map_ints<const N: usize, T: Into<Datum>>(
        &self,
        mut lane: impl FnMut([&Int; N]) -> Result<T, Stop>,
    ) -> Result<Vec<Datum>, Stop> {
        self.map_lanes(|lanes: [&Datum; N]| match all_of(lanes, Datum::as_int)? {
            Some(ints) => lane(ints).map(Into::into),
            None => Ok(Datum::Poison),
        })
    }

    /// Like [`Inputs::map_ints`], for a division. A divisor that is zero or poison is undefined behaviour, and so is an
    /// overflow, for which `lane` gives `None`.
    pub fn map_divisions<T: Into<Datum>>(&self, lane: impl Fn(&Int, &Int) -> Option<T>) -> Result<Vec<Datum>, Stop> {
        self.map_lanes(|lanes| match lanes {
            [_, Datum::Poison] => Err(Stop::Undefined("the divisor is poison")),
            [_, Datum::Int(divisor)] if divisor.is_zero() => Err(Stop::Undefined("division by zero")),
            [Datum::Poison, Datum::Int(_)] => Ok(Datum::Poison),
            [Datum::Int(a), Datum::Int(b)] => {
                lane(a, b).map(Into::into).ok_or(Stop::Undefined("the quotient overflows"))
            }
            _ => Err(Stop::Unknown),
        })
    }

    /// Like [`Inputs::map_lanes`], for float operands. A lane with a poison operand is poison.
    pub fn map_floats<const N: usize, T: Into<Datum>>(
        &self,
        mut lane: impl FnMut([Float; N]) -> Result<T, Stop>,
    ) -> Result<Vec<Datum>, Stop> {
        self.map_lanes(|lanes: [&Datum; N]| match all_of(lanes, Datum::as_float)? {
            Some(floats) => lane(floats).map(Into::into),
            None => Ok(Datum::Poison),
        })
    }
}

/// What `read` finds in each lane, or `None` if one is poison.
#[inline(always)]
fn all_of<'a, const N: usize, T: Copy>(
    lanes: [&'a Datum; N],
    read: impl Fn(&'a Datum) -> Option<T>,
) -> Result<Option<[T; N]>, Stop> {
    let values: [_; N] = std::array::from_fn(|index| read(lanes[index]));
    if values.iter().all(Option::is_some) {
        return Ok(Some(std::array::from_fn(|index| values[index].expect("every lane was read"))));
    }
    if lanes.iter().any(|lane| matches!(lane, Datum::Poison)) { Ok(None) } else { Err(Stop::Unknown) }
}
