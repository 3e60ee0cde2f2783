//! Runs one side of a rule, and says whether one result may take the place of another.

use smallvec::SmallVec;

use crate::eval::{Datum, Inputs, Stop};
use crate::num::{Float, Int, Sign};
use crate::rules::parts::AttrSpec;
use crate::{Attr, AttrKind, Body, Context, OpId, OpKind, Type, Value, builtin};

/// The greatest magnitude, and the inverse of the least, at which results that may round differently are compared.
const MODERATE: f64 = 1000.0;

/// What the fast-math flags of an op allow, under the keywords that LLVM gave them.
#[derive(Clone, Copy, Default)]
pub(super) struct FastMath {
    no_nans: bool,
    no_infinities: bool,
    any_zero: bool,
    any_rounding: bool,
}

impl FastMath {
    const ALL: Self = Self { no_nans: true, no_infinities: true, any_zero: true, any_rounding: true };

    fn of(body: &Body, op: OpId) -> Self {
        let cx = body.cx();
        let has = |keyword: &str| {
            body.attrs(op).entries(cx).iter().any(|&(key, attr)| {
                let held = if let AttrKind::Dialect(held) = attr.kind(cx) {
                    held.params().first().and_then(|param| param.as_int())
                } else {
                    attr.as_int(cx)
                };
                let flag = || AttrSpec::of_op(cx, body.def(op), cx.str(key))?.cases()?.value(keyword);
                held.is_some_and(|held| held != 0 && flag().is_some_and(|flag| held & flag != 0))
            })
        };
        let any_rounding = ["reassoc", "arcp", "contract", "afn"].into_iter().any(has);
        Self { no_nans: has("nnan"), no_infinities: has("ninf"), any_zero: has("nsz"), any_rounding }
    }

    fn rule_out(self, datum: &Datum) -> bool {
        floats(datum).any(|float| self.no_nans && float.is_nan() || self.no_infinities && float.is_infinite())
    }
}

struct CompiledOp {
    kind: OpKind,
    attrs: Attr,
    operands: SmallVec<[Value; 4]>,
    operand_types: SmallVec<[Type; 4]>,
    results: SmallVec<[Value; 2]>,
    result_types: SmallVec<[Type; 4]>,
    fast_math: FastMath,
}

/// The ops of an instance, ready to run on any number of inputs.
pub(super) struct Program<'a> {
    cx: &'a Context,
    index_width: u32,
    inputs: Vec<Value>,
    steps: Vec<CompiledOp>,
    outputs: Vec<Value>,
    /// By value, as the last run left them.
    values: Vec<Datum>,
}

impl<'a> Program<'a> {
    /// The error names an op that cannot be evaluated. If `is_inexact`, every op counts as having all fast-math flags.
    pub(super) fn new(cx: &'a Context, body: &Body, index_width: u32, is_inexact: bool) -> Result<Self, String> {
        let mut ops = Vec::from_iter(body.walk());
        let outputs = ops.pop().map_or(&[][..], |sink| body.operands(sink)).to_vec();
        let inputs = body.entry(body.root()).map_or(&[][..], |block| body.args(block)).to_vec();
        let mut program = Self {
            cx,
            index_width,
            inputs,
            steps: Vec::new(),
            outputs,
            values: vec![Datum::Poison; body.value_bound()],
        };
        for op in ops {
            let (kind, operands) = (body.kind(op), SmallVec::from_slice(body.operands(op)));
            if !body.def(op).can_evaluate()
                && (kind != builtin::CAST || operands.len() != 1 || body.results(op).len() != 1)
            {
                return Err(format!("`{}` cannot be evaluated", body.def(op).name()));
            }
            let types = |values: &[Value]| values.iter().map(|&value| body.ty(value)).collect();
            let results = SmallVec::from_iter(body.results(op));
            let fast_math = if is_inexact { FastMath::ALL } else { FastMath::of(body, op) };
            let step = CompiledOp {
                kind,
                attrs: body.attrs(op),
                operand_types: types(&operands),
                result_types: types(&results),
                operands,
                results,
                fast_math,
            };
            // A constant is worked out once.
            if !step.operands.is_empty() || program.step(&step, 0).is_err() {
                program.steps.push(step);
            }
        }
        Ok(program)
    }

    /// Runs on `inputs`. The bits that a conversion has to spare are taken from `noise`.
    pub(super) fn run(&mut self, inputs: &[Datum], noise: u128) -> Result<(), Stop> {
        self.inputs.iter().zip(inputs).for_each(|(value, input)| self.values[value.index()] = input.clone());
        let steps = std::mem::take(&mut self.steps);
        let outcome = steps.iter().try_for_each(|step| self.step(step, noise));
        self.steps = steps;
        outcome
    }

    fn step(&mut self, step: &CompiledOp, noise: u128) -> Result<(), Stop> {
        let operands: SmallVec<[Datum; 3]> =
            step.operands.iter().map(|value| self.values[value.index()].clone()).collect();
        if step.kind == builtin::CAST {
            let noise = noise.rotate_left(step.results[0].index() as u32 * 37);
            self.values[step.results[0].index()] =
                self.reinterpret(&operands[0], step.result_types[0].element(self.cx), noise).ok_or(Stop::Unknown)?;
            return Ok(());
        }
        let inputs = Inputs::new(self.cx, step.kind, step.attrs, &step.operand_types, &step.result_types, &operands);
        for (value, result) in step.results.iter().zip(inputs.with_index_width(self.index_width).evaluate()?) {
            self.values[value.index()] = result;
        }
        Ok(())
    }

    /// What a cast at the seam of a conversion gives: the same low bits, and noise above them.
    fn reinterpret(&self, datum: &Datum, to: Type, noise: u128) -> Option<Datum> {
        let (format, width) =
            (to.float_kind(self.cx), if to == Type::INDEX { self.index_width } else { to.bit_width(self.cx)? });
        let (bits, from) = match datum {
            Datum::List(lanes) => {
                return lanes
                    .iter()
                    .map(|lane| self.reinterpret(lane, to, noise))
                    .collect::<Option<_>>()
                    .map(Datum::list);
            }
            Datum::Poison => return Some(Datum::Poison),
            Datum::Float(float) if let Some(kind) = format => {
                return float.convert(kind, Default::default()).map(Datum::from);
            }
            Datum::Float(float) => (float.bits(), float.kind().width()),
            Datum::Int(int) => (int.resize(128, Sign::Unsigned).to_u128()?, int.width()),
            _ => return None,
        };
        let int = Int::from_u128(width, bits | noise.unbounded_shl(from));
        Some(if let Some(kind) = format { Float::from_bits(kind, int.to_u128()?).into() } else { int.into() })
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = &Datum> {
        self.outputs.iter().map(|value| &self.values[value.index()])
    }

    fn touched(&self, step: &'a CompiledOp) -> impl Iterator<Item = &Datum> {
        step.operands.iter().chain(&step.results).map(|value| &self.values[value.index()])
    }

    /// After a run: how near a replacement has to come, or `None` if the flags promise that such a run does not happen.
    pub(super) fn tolerance(&self) -> Option<Tolerance> {
        if self.steps.iter().any(|step| self.touched(step).any(|datum| step.fast_math.rule_out(datum))) {
            return None;
        }
        let mut tolerance = Tolerance { any_zero: self.steps.iter().any(|step| step.fast_math.any_zero), error: None };
        if self.steps.iter().any(|step| step.fast_math.any_rounding) {
            let (mut scale, mut precision) = (0_f64, u32::MAX);
            for float in self.steps.iter().flat_map(|step| self.touched(step)).flat_map(floats) {
                let bound = Float::largest(float.kind()).to_f64().powf(0.25).min(MODERATE);
                if !float.is_zero() && !(1.0 / bound..=bound).contains(&float.to_f64().abs()) {
                    return None;
                }
                (scale, precision) = (scale.max(float.to_f64().abs()), precision.min(float.kind().precision()));
            }
            tolerance.error = Some(scale * 0.5_f64.powi((precision / 2).min(20) as i32));
        }
        Some(tolerance)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    any_zero: bool,
    error: Option<f64>,
}

impl Tolerance {
    pub(super) fn accepts(self, new: &Datum, old: &Datum) -> bool {
        match (new, old) {
            _ if new.refines(old) => true,
            (Datum::List(lanes), _) | (_, Datum::List(lanes)) => {
                (0..lanes.len()).all(|lane| self.accepts(new.lane(lane), old.lane(lane)))
            }
            (Datum::Float(new), Datum::Float(old)) if new.is_zero() && old.is_zero() => self.any_zero,
            (Datum::Float(new), Datum::Float(old)) => {
                self.error.is_some_and(|error| (new.to_f64() - old.to_f64()).abs() <= error)
            }
            _ => false,
        }
    }
}

fn floats(datum: &Datum) -> impl Iterator<Item = Float> {
    let lanes = if let Datum::List(lanes) = datum { lanes } else { std::slice::from_ref(datum) };
    lanes.iter().filter_map(Datum::as_float)
}
