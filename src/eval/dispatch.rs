//! Runs one op: by its hook, or else by its traits and its edges.

use super::inputs::EvaluateFn;
use super::locals::{Code, Instruction};
use super::machine::{Exit, Frame, Machine, bind, enter};
use super::{Array, Datum, Flow, Inputs, Step, Stop};
use crate::interfaces::{RegionBranch, callee_of, taken_successor};
use crate::{OpId, RegionId, Traits, Type, View};

impl Machine<'_> {
    pub(super) fn step(&mut self, frame: &mut Frame, op: OpId, code: &Code) -> Result<Option<Exit>, Stop> {
        let (view, body) = (frame.view, frame.view.body());
        let results = match code.instruction(body, op) {
            Instruction::Execute(_) | Instruction::RegionBranch => {
                return self.control(frame, op, code, Vec::new(), None);
            }
            Instruction::Other => return self.follow_traits(frame, op, code),
            Instruction::Evaluate { hook, operand_types, result_types } => {
                let operands = frame.locals.get_all(body.operands(op));
                self.evaluate(view, op, &**hook, [operand_types, result_types], operands)?
            }
            // Only a constant that has not been reached yet, or that has been moved away, must be read.
            Instruction::Constant => match frame.locals.get(body.result(op, 0)) {
                Datum::Poison => {
                    let types = [body.ty(body.result(op, 0))];
                    let values = self.inputs(view, op, [&[], &types], &[]).evaluate()?;
                    values.into_iter().map(|value| self.resolved(value)).collect::<Result<_, _>>()?
                }
                _ => Vec::new(),
            },
        };
        frame.finish(op, results).map(|()| None)
    }

    fn inputs<'i>(&self, view: View<'i>, op: OpId, types: [&'i [Type]; 2], operands: &'i [Datum]) -> Inputs<'i> {
        let body = view.body();
        let inputs = Inputs::new(body.cx(), body.kind(op), body.attrs(op), types[0], types[1], operands);
        match self.state.index_width {
            Some(width) => inputs.with_index_width(width),
            None => inputs,
        }
    }

    /// `evaluate` hooks know no dynamic sizes, so an elementwise op is given the elements alone.
    fn evaluate(
        &self,
        view: View,
        op: OpId,
        hook: &EvaluateFn,
        types: [&[Type]; 2],
        operands: Vec<Datum>,
    ) -> Result<Vec<Datum>, Stop> {
        let sizes = match operands.first() {
            Some(Datum::Array(array)) if !array.is_buffer() && view.has(op, Traits::ELEMENTWISE) => array.sizes(),
            _ => return hook(&self.inputs(view, op, types, &operands)),
        };
        let elements = |operand: &Datum| match operand {
            Datum::Array(array) if array.sizes() != sizes => Err(Stop::Undefined("the sizes differ")),
            Datum::Array(array) => array.elements(),
            other => Ok(other.clone()),
        };
        let elements: Vec<Datum> = operands.iter().map(elements).collect::<Result<_, _>>()?;
        let results = hook(&self.inputs(view, op, types, &elements))?;
        results.into_iter().map(|result| Array::tensor(sizes, result).map(Datum::from)).collect()
    }

    fn follow_traits(&mut self, frame: &mut Frame, op: OpId, code: &Code) -> Result<Option<Exit>, Stop> {
        let view = frame.view;
        let def = view.def(op);
        if def.has(Traits::RETURNS) {
            return Ok(Some(Exit::Return(frame.locals.get_all(view.operands(op)))));
        }
        if def.has(Traits::YIELDS) {
            let (owner, state) = frame.cursor.open.pop().ok_or(Stop::Unknown)?;
            frame.cursor.at = Some(owner);
            return self.control(frame, owner, code, state, Some(op));
        }
        if let Some(callee) = callee_of(view, op) {
            return Ok(Some(Exit::Call(op, callee, frame.locals.take_all(view, op, view.operands(op)))));
        }
        if def.has(Traits::LABELS) {
            return frame.finish(op, Vec::new()).map(|()| None);
        }
        let taken = match (view.edges(op), view.operands(op).first().map(|&selector| frame.locals.get(selector))) {
            ([_], None) if def.has(Traits::TERMINATOR) => 0,
            ([_, ..], Some(Datum::Poison)) => return Err(BRANCH_ON_POISON),
            ([_, ..], Some(selector)) => taken_successor(view, op, selector).ok_or(Stop::Unknown)?,
            _ => return Err(Stop::Unknown),
        };
        let edge = view.edges(op)[taken];
        let args = frame.locals.take_all(view, op, view.edge_args(edge));
        frame.cursor.at = Some(bind(view, frame.locals, view.target(edge), args)?.ok_or(Stop::Unknown)?);
        Ok(None)
    }

    /// Asks an op where to go, on reaching it or after the terminator `ended` of one of its regions.
    fn control(
        &mut self,
        frame: &mut Frame,
        op: OpId,
        code: &Code,
        mut state: Vec<Datum>,
        ended: Option<OpId>,
    ) -> Result<Option<Exit>, Stop> {
        let view = frame.view;
        let machine = Machine { table: self.table, state: self.state };
        let mut step = Step { view, op, ended, state: &mut state, locals: frame.locals, machine };
        let flow = match code.instruction(view.body(), op) {
            Instruction::Execute(hook) => hook(&mut step)?,
            _ => follow_transfer(&mut step)?,
        };
        match flow {
            Flow::Done(results) => frame.finish(op, results)?,
            Flow::Enter(region, args) => {
                frame.cursor.at = Some(enter(view, frame.locals, region, args)?.ok_or(Stop::Unknown)?);
                frame.cursor.open.push((op, state));
            }
            Flow::Call(name, args) => return Ok(Some(Exit::Call(op, name, args))),
            Flow::Abort(why) => return Ok(Some(Exit::Abort(op, why))),
        }
        Ok(None)
    }
}

const BRANCH_ON_POISON: Stop = Stop::Undefined("control flow depends on poison");

/// With every operand known, a [`RegionBranch`] op has one way to go.
fn follow_transfer(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let branch = view.def(op).interface::<RegionBranch>().ok_or(Stop::Unknown)?;
    let left: Option<RegionId> = step.ended().and_then(|ended| view.block_region(view.parent_block(ended)?));
    let from = view.regions(op).iter().position(|&region| Some(region) == left);
    let mut operands = step.take_all(view.operands(step.ended().unwrap_or(op)));
    let known: Vec<Option<Datum>> = operands.iter().cloned().map(Some).collect();
    let [transfer] = branch.0(view, op, from, &known)[..] else {
        return Err(if operands.first() == Some(&Datum::Poison) { BRANCH_ON_POISON } else { Stop::Unknown });
    };
    let passed = operands.split_off(transfer.first_operand.min(operands.len()));
    match transfer.region {
        _ if transfer.first_input > 0 => Err(Stop::Unknown),
        Some(index) => Ok(Flow::Enter(view.regions(op)[index], passed)),
        None => Ok(Flow::Done(passed)),
    }
}
