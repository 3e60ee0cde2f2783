//! Runs one side of a rule on symbolic inputs. Each op's `evaluate` hook is explored, and its paths are merged again.

use rustc_hash::FxHashMap;

use super::freedoms::{Freedoms, flip_zeros};
use super::lanes::{Lanes, Scalar};
use super::regions::{Event, is_effect};
use crate::eval::{self, Datum, Inputs, Stop};
use crate::num::symbolic::{Formula, Sort, explore, give_up, known};
use crate::num::{Float, Int, Rounding, Sign};
use crate::rules::fast_math::FastMath;
use crate::{BlockId, Body, OpId, Traits, Type, Value, builtin};

/// The most paths through one op's hook.
const MAX_PATHS: usize = 1200;

/// The ops of an instance but the last, which only uses the results.
pub(super) fn computing_ops(body: &Body) -> Vec<OpId> {
    let mut ops = Vec::from_iter(body.walk());
    ops.pop();
    ops
}

fn types_of(body: &Body, values: impl IntoIterator<Item = Value>) -> Vec<Type> {
    values.into_iter().map(|value| body.ty(value)).collect()
}

pub(super) fn lane_count(body: &Body, ty: Type) -> usize {
    ty.shape(body.cx()).unwrap_or_default().iter().product::<i64>().try_into().unwrap_or(0)
}

/// Whether each lane of the op's results depends on that lane of its operands alone, and all do so in the same way.
pub(super) fn is_lanewise(body: &Body, op: OpId) -> bool {
    let operands = types_of(body, body.operands(op).iter().copied());
    let results = types_of(body, body.results(op));
    // The parts of a dialect's type are no lanes: even an elementwise op may mix them.
    let has_parts = operands.iter().chain(&results).any(|ty| ty.held(body.cx()).is_some());
    let branches_on_scalars = !body.regions(op).is_empty() && operands.iter().all(|ty| ty.shape(body.cx()).is_none());
    body.has(op, Traits::CONSTANT)
        || body.has(op, Traits::YIELDS)
        || branches_on_scalars
        || is_effect(body, op)
        || body.kind(op) == builtin::CAST
        || !has_parts && eval::is_lanewise(body.cx(), body.def(op), &operands, &results)
}

/// A finished run.
pub(super) struct Run<'a> {
    pub body: &'a Body,
    index_width: u32,
    freedoms: Freedoms<'a>,
    pub values: FxHashMap<Value, Lanes>,
    /// The condition under which the current op runs.
    pub reached: Formula,
    pub events: Vec<Event>,
    /// The conditions under which it meets undefined behaviour, and an op whose result is not known. It stops at either.
    pub undefined: Formula,
    pub unknown: Formula,
}

impl<'a> Run<'a> {
    pub(super) fn new(body: &'a Body, inputs: &[Lanes], index_width: u32, freedoms: Freedoms<'a>) -> Self {
        let entry = body.entry(body.root()).unwrap_or_else(|| give_up("it leaves no block"));
        let mut run = Self {
            body,
            index_width,
            freedoms,
            values: body.args(entry).iter().copied().zip(inputs.iter().cloned()).collect(),
            reached: Formula::truth(true),
            events: Vec::new(),
            undefined: Formula::truth(false),
            unknown: Formula::truth(false),
        };
        run.run_block(entry);
        run
    }

    /// Runs all ops of a block but the last.
    pub(super) fn run_block(&mut self, block: BlockId) {
        let body = self.body;
        for op in body.ops(block).filter(|&op| body.next_op(op).is_some()) {
            let results = self.results_of(op);
            for (value, mut result) in body.results(op).zip(results) {
                match self.freedoms {
                    Freedoms::These(taken) => {
                        for &(_, freedom) in taken.iter().filter(|entry| entry.0 == op) {
                            result = self.vary(op, freedom, &result);
                        }
                    }
                    Freedoms::AnyZeros if FastMath::of(body, op).contains(FastMath::NSZ) => {
                        result = flip_zeros(&result, || Formula::variable(Sort::Bool));
                    }
                    Freedoms::AnyZeros => {}
                }
                self.values.insert(value, result);
            }
        }
    }

    /// Notes the conditions under which the current op has undefined behaviour, and no known result.
    pub(super) fn stop(&mut self, undefined: Formula, unknown: Formula) {
        let undefined = self.reached & undefined & !self.unknown;
        let unknown = self.reached & unknown & !self.undefined;
        self.undefined = self.undefined | undefined;
        self.unknown = self.unknown | unknown;
    }

    pub(super) fn value(&self, value: Value) -> &Lanes {
        self.values.get(&value).unwrap_or_else(|| give_up("a value is used before it is defined"))
    }

    /// What stands for the results of the matched op.
    pub(super) fn outputs(&self) -> Vec<&Lanes> {
        let used = self.body.walk().last().map_or(&[][..], |sink| self.body.operands(sink));
        used.iter().map(|&value| self.value(value)).collect()
    }

    fn results_of(&mut self, op: OpId) -> Vec<Lanes> {
        let body = self.body;
        if body.kind(op) == builtin::CAST {
            return self.cast_of_parts(op).unwrap_or_else(|| vec![self.cast(op)]);
        }
        if !body.regions(op).is_empty() {
            return self.run_regions(op);
        }
        if is_effect(body, op) {
            self.events.push(Event { effect: body.attrs(op), condition: self.reached });
            return body.operands(op).iter().map(|&value| self.value(value).clone()).collect();
        }
        if !body.def(op).can_evaluate() {
            give_up(format!("`{}` cannot be evaluated", body.def(op).name()));
        }
        if body.has(op, Traits::CONSTANT) {
            return vec![self.constant(body.result(op, 0))];
        }
        let operands = Vec::from_iter(body.operands(op).iter().map(|&value| self.value(value).clone()));
        let length = operands.iter().find_map(Lanes::length).filter(|_| is_lanewise(body, op));
        let Some(length) = length else { return self.evaluate(op, &operands) };

        // Lane by lane, the paths add up. All at once they would multiply.
        let mut results = vec![Vec::new(); body.results(op).len()];
        for index in 0..length {
            let lane = Vec::from_iter(operands.iter().map(|operand| operand.lane(index).clone()));
            for (lanes, result) in results.iter_mut().zip(self.evaluate(op, &lane)) {
                lanes.push(result);
            }
        }
        results.into_iter().map(Lanes::List).collect()
    }

    fn constant(&self, value: Value) -> Lanes {
        let datum = eval::constant(self.body, value).unwrap_or_else(|| give_up("a constant has no value"));
        // A constant that the pattern or a guard has pinned down makes for smaller formulas.
        let datum = match &datum {
            Datum::Int(int) if let Some(int) = known(int.formula()) => int.into(),
            Datum::Float(float) if let Some(bits) = known(float.to_bit_pattern().formula()) => {
                Float::from_bit_pattern(float.kind(), &bits).into()
            }
            _ => datum,
        };
        let is_index = self.body.ty(value).element(self.body.cx()) == Type::INDEX;
        Lanes::of(&if is_index { datum.resize_ints(self.index_width) } else { datum })
    }

    fn evaluate(&mut self, op: OpId, operands: &[Lanes]) -> Vec<Lanes> {
        let body = self.body;
        let cx = body.cx();
        let mut operand_types = types_of(body, body.operands(op).iter().copied());
        let mut result_types = types_of(body, body.results(op));
        // An elementwise op takes a lane for a splat. Another lanewise one is shown the op on scalars.
        if !body.has(op, Traits::ELEMENTWISE) && is_lanewise(body, op) {
            operand_types.iter_mut().chain(&mut result_types).for_each(|ty| *ty = ty.element(cx));
        }
        let paths = explore(MAX_PATHS, || {
            let operands = Vec::from_iter(operands.iter().map(Lanes::decided));
            let inputs = Inputs::new(cx, body.kind(op), body.attrs(op), &operand_types, &result_types, &operands);
            inputs.with_index_width(self.index_width).evaluate()
        });
        let paths = paths.unwrap_or_else(|why| give_up(format!("`{}` has no formula: {why}", body.def(op).name())));

        let stops = |is_wanted: fn(Stop) -> bool| {
            let stopping = paths.iter().filter(|path| matches!(path.outcome, Err(stop) if is_wanted(stop)));
            Formula::any(stopping.map(|path| path.condition))
        };
        self.stop(stops(|stop| stop != Stop::Unknown), stops(|stop| stop == Stop::Unknown));

        let result = |index: usize| {
            let cases = paths.iter().filter_map(|path| Some((path.condition, path.outcome.as_ref().ok()?.get(index))));
            let cases =
                cases.map(|(condition, datum)| (condition, datum.unwrap_or_else(|| give_up("a result is missing"))));
            Lanes::merge(&Vec::from_iter(cases))
        };
        (0..result_types.len()).map(result).collect()
    }

    /// The results of a cast that puts a value of a dialect's type together, or takes one apart.
    fn cast_of_parts(&self, op: OpId) -> Option<Vec<Lanes>> {
        let body = self.body;
        let cx = body.cx();
        let from = types_of(body, body.operands(op).iter().copied());
        let to = types_of(body, body.results(op));
        let operand = |index| self.value(body.operand(op, index));
        match (&from[..], &to[..]) {
            (_, [whole]) if whole.held(cx).as_ref() == Some(&from) => {
                Some(vec![Lanes::List((0..from.len()).map(operand).cloned().collect())])
            }
            ([whole], _) if let Some(parts) = whole.held(cx) => {
                if parts != to {
                    give_up(format!("{} converts to other types than it holds", cx.display(*whole)));
                }
                Some((0..to.len()).map(|index| operand(0).lane(index).clone()).collect())
            }
            _ => None,
        }
    }

    /// A cast at the seam of a conversion keeps the low bits, and any bits above them may hold anything.
    fn cast(&self, op: OpId) -> Lanes {
        let body = self.body;
        let cx = body.cx();
        let (&[operand], 1) = (body.operands(op), body.results(op).len()) else {
            give_up("a value converts to several, or to none");
        };
        let ty = body.ty(body.result(op, 0));
        let element = ty.element(cx);
        let width = if element == Type::INDEX { Some(self.index_width) } else { element.bit_width(cx) };
        let Some(width) = width.filter(|_| lane_count(body, ty) == lane_count(body, body.ty(operand))) else {
            give_up(format!("a value converts to {}", cx.display(ty)));
        };
        let format = element.float_kind(cx);
        Lanes::zip(&[self.value(operand)], &mut |scalars| {
            let Scalar { poison, number } = scalars[0].clone();
            let bits = match (&number, format) {
                (Datum::Float(float), Some(kind)) => {
                    let converted = float.convert(kind, Rounding::NearestEven);
                    return Scalar {
                        poison,
                        number: converted.unwrap_or_else(|| give_up("a float has no counterpart")).into(),
                    };
                }
                (Datum::Float(float), None) => float.to_bit_pattern(),
                (Datum::Int(int), _) => int.clone(),
                _ => return Scalar { poison, number },
            };
            let mut resized = bits.resize(width, Sign::Unsigned);
            if width > bits.width() {
                resized = resized.or(&Int::variable(width).shift_left(bits.width()));
            }
            let number = match format {
                Some(kind) => Float::from_bit_pattern(kind, &resized).into(),
                None => resized.into(),
            };
            Scalar { poison, number }
        })
    }
}
