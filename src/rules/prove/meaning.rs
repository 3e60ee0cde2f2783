//! Runs one side of a rule on symbolic inputs. Each op's hook is [explored](super::hooks), and its paths are merged again.

use rustc_hash::FxHashMap;

use super::freedoms::{Freedoms, flip_zeros};
use super::hooks::{self, Outcome};
use super::lanes::Lanes;
use super::promises::is_marker;
use super::regions::{Event, is_effect};
use crate::eval::{self, Datum, Inputs, SpreadsPoison};
use crate::num::symbolic::{Formula, Sort, give_up, known};
use crate::num::{Float, Int};
use crate::rules::check::Cast;
use crate::rules::fast_math::FastMath;
use crate::{BlockId, Body, OpId, Traits, Type, Value, builtin};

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
    let counts = Vec::from_iter(operands.iter().chain(&results).map(|&ty| lane_count(body, ty)));
    body.has(op, Traits::CONSTANT)
        || body.has(op, Traits::YIELDS)
        || branches_on_scalars
        || is_effect(body, op)
        || is_marker(body, op)
        || body.kind(op) == builtin::CAST && counts.iter().all(|&count| count == counts[0])
        || !has_parts && eval::is_lanewise(body.cx(), body.def(op), &operands, &results)
}

/// A finished run.
pub(super) struct Run<'a> {
    pub body: &'a Body,
    pub index_width: u32,
    freedoms: Freedoms<'a>,
    pub values: FxHashMap<Value, Lanes>,
    /// The condition under which the current op runs.
    pub reached: Formula,
    pub events: Vec<Event>,
    /// The conditions under which it meets undefined behaviour, and an op whose result is not known. It stops at either.
    pub undefined: Formula,
    pub unknown: Formula,
    /// What the [promises](super::promises) of defs say of its values.
    pub assumed: Formula,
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
            assumed: Formula::truth(true),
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
        let is_cast = body.kind(op) == builtin::CAST;
        if is_cast && let Some(results) = self.cast_of_parts(op) {
            return results;
        }
        if !body.regions(op).is_empty() {
            return self.run_regions(op);
        }
        if is_marker(body, op) {
            return self.run_marker(op);
        }
        if is_effect(body, op) {
            self.events.push(Event { effect: body.attrs(op), condition: self.reached });
            return body.operands(op).iter().map(|&value| self.value(value).clone()).collect();
        }
        if !body.def(op).can_evaluate() && !is_cast {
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
        let is_cast = body.kind(op) == builtin::CAST;
        let mut operand_types = types_of(body, body.operands(op).iter().copied());
        let mut result_types = types_of(body, body.results(op));
        // An elementwise op takes a lane for a splat. Another lanewise one is shown the op on vectors of one lane.
        let has_one_lane = !body.has(op, Traits::ELEMENTWISE) && is_lanewise(body, op);
        for ty in operand_types.iter_mut().chain(&mut result_types).filter(|ty| has_one_lane && ty.shape(cx).is_some())
        {
            *ty = if is_cast { ty.element(cx) } else { cx.vector_type(&[1], ty.element(cx)) };
        }
        let index_width = self.index_width;
        let hook = |operands: &[Datum]| {
            if is_cast {
                // The bits that a wider type has to spare may hold anything.
                let cast = Cast { cx, index_width, noise: &Int::variable };
                let results = cast.apply(operands, &operand_types, &result_types);
                return Ok(results.unwrap_or_else(|| give_up("there is no telling how its types correspond")));
            }
            let inputs = Inputs::new(cx, body.kind(op), body.attrs(op), &operand_types, &result_types, operands);
            inputs.with_index_width(index_width).evaluate()
        };
        let spreads_poison = is_cast || body.def(op).interface::<SpreadsPoison>().is_some();
        let explore = if spreads_poison { hooks::explore_lane_by_lane } else { hooks::explore_all };
        let Outcome { results, undefined, unknown } = explore(&hook, operands, result_types.len())
            .unwrap_or_else(|why| give_up(format!("`{}` has no formula: {why}", body.def(op).name())));
        self.stop(undefined, unknown);

        let only_lane = |(result, ty): (Lanes, &Type)| match has_one_lane && ty.shape(cx).is_some() {
            true => result.lane(0).clone(),
            false => result,
        };
        results.into_iter().zip(&result_types).map(only_lane).collect()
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
}
