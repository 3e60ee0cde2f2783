//! The state of one run of the interpreter. Calls and regions nest on the heap, so no program overflows the stack.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::Memory;
use super::step::Execute;
use super::{Datum, Flow, Halt, Inputs, Interpreter, Step, Stop};
use crate::interfaces::{RegionBranch, callee_of, taken_successor};
use crate::{BlockId, OpId, RegionId, Traits, Type, Value, View};

const MAX_CALL_DEPTH: usize = 100_000;

pub(super) struct Machine<'a> {
    step_limit: u64,
    /// `None` while folding, when the target is not known.
    index_width: Option<u32>,
    /// The symbol table that holds every function of the run.
    table: &'a View<'a>,
    memory: Memory,
}

/// One call.
struct Frame<'a> {
    view: View<'a>,
    /// The op that runs next, or the call that is running.
    at: OpId,
    values: FxHashMap<Value, Datum>,
    /// The ops whose regions are running, the innermost last, each with the state of its hook.
    open: Vec<(OpId, Vec<Datum>)>,
}

/// What a frame asks of the machine.
enum Action {
    Flow(Flow),
    Jump(BlockId, Vec<Datum>),
    Return(Vec<Datum>),
}

impl<'a> Machine<'a> {
    pub(super) fn new(options: &Interpreter, table: &'a View<'a>) -> Self {
        Self {
            step_limit: options.step_limit,
            index_width: Some(options.index_width),
            table,
            memory: Memory::default(),
        }
    }

    pub(super) fn run(self, function: OpId, args: Vec<Datum>) -> Result<Vec<Datum>, Halt> {
        let frame = self.table.enter(function).and_then(|view| Frame::new(view, args));
        let frame = frame.ok_or_else(|| no_body(*self.table, function))?;
        self.run_until(frame, None)
    }

    /// Runs `frame` until it returns, or until it reaches the op `end`, whose operands are then the results.
    fn run_until(mut self, mut frame: Frame<'a>, end: Option<OpId>) -> Result<Vec<Datum>, Halt> {
        let mut callers: Vec<Frame> = Vec::new();
        for _ in 0..self.step_limit {
            if Some(frame.at) == end && callers.is_empty() {
                return Ok(frame.read(frame.view.operands(frame.at)));
            }
            match self.step(&mut frame).map_err(|stop| frame.halt(stop))? {
                Action::Flow(Flow::Done(results)) => frame.finish(results)?,
                Action::Flow(Flow::Enter(region, args)) => frame.jump(frame.view.entry(region), args)?,
                Action::Jump(block, args) => frame.jump(Some(block), args)?,
                Action::Flow(Flow::Abort(why)) => return Err(Halt::Aborted(frame.view.error(frame.at, why))),
                Action::Flow(Flow::Call(..)) if callers.len() == MAX_CALL_DEPTH => {
                    let why = format!("nests calls more than {MAX_CALL_DEPTH} deep");
                    return Err(Halt::Limit(frame.view.error(frame.at, why)));
                }
                Action::Flow(Flow::Call(name, args)) => {
                    let callee = self.table.symbol(name).and_then(|callee| Frame::new(self.table.enter(callee)?, args));
                    let callee = callee.ok_or_else(|| no_body(frame.view, frame.at))?;
                    callers.push(std::mem::replace(&mut frame, callee));
                }
                Action::Return(results) => {
                    let Some(caller) = callers.pop() else { return Ok(results) };
                    frame = caller;
                    frame.finish(results)?;
                }
            }
        }
        let why = format!("was reached at the limit of {} steps", self.step_limit);
        Err(Halt::Limit(frame.view.error(frame.at, why)))
    }

    fn step(&mut self, frame: &mut Frame) -> Result<Action, Stop> {
        let (view, op) = (frame.view, frame.at);
        let def = view.def(op);
        if def.interface::<Execute>().is_some() || def.interface::<RegionBranch>().is_some() {
            return self.control(frame, Vec::new(), None).map(Action::Flow);
        }
        let operands = frame.read(view.operands(op));
        if def.can_evaluate() {
            return self.evaluate(view, op, &operands).map(|results| Action::Flow(Flow::Done(results)));
        }
        if let Some(callee) = callee_of(view, op) {
            return Ok(Action::Flow(Flow::Call(callee, operands)));
        }
        if def.has(Traits::RETURNS) {
            return Ok(Action::Return(operands));
        }
        if def.has(Traits::LABELS) {
            return Ok(Action::Flow(Flow::Done(Vec::new())));
        }
        if def.has(Traits::YIELDS) {
            let (owner, state) = frame.open.pop().ok_or(Stop::Unknown)?;
            frame.at = owner;
            return self.control(frame, state, Some(op)).map(Action::Flow);
        }
        let taken = match (view.edges(op), operands.first()) {
            ([_], None) if def.has(Traits::TERMINATOR) => 0,
            ([_, ..], Some(Datum::Poison)) => return Err(BRANCH_ON_POISON),
            ([_, ..], Some(selector)) => taken_successor(view, op, selector).ok_or(Stop::Unknown)?,
            _ => return Err(Stop::Unknown),
        };
        let edge = view.edges(op)[taken];
        Ok(Action::Jump(view.target(edge), frame.read(view.edge_args(edge))))
    }

    fn evaluate(&self, view: View, op: OpId, operands: &[Datum]) -> Result<Vec<Datum>, Stop> {
        let operand_types: SmallVec<[Type; 4]> = view.operands(op).iter().map(|&value| view.ty(value)).collect();
        let result_types: SmallVec<[Type; 4]> = view.results(op).map(|value| view.ty(value)).collect();
        let inputs = Inputs::new(view.cx(), view.kind(op), view.attrs(op), &operand_types, &result_types, operands);
        self.index_width.map_or(inputs, |width| inputs.with_index_width(width)).evaluate()
    }

    /// Asks the frame's op where to go, on reaching it or after the terminator `ended` of one of its regions.
    fn control(&mut self, frame: &mut Frame, mut state: Vec<Datum>, ended: Option<OpId>) -> Result<Flow, Stop> {
        let (view, op) = (frame.view, frame.at);
        let mut step = Step { view, op, values: &frame.values, ended, state: &mut state, memory: &mut self.memory };
        let flow = match view.def(op).interface() {
            Some(Execute(hook)) => hook(&mut step)?,
            None => follow_transfer(&mut step)?,
        };
        if let Flow::Enter(..) = flow {
            frame.open.push((op, state));
        }
        Ok(flow)
    }
}

fn no_body(view: View, op: OpId) -> Halt {
    Halt::Unsupported(view.error(op, "cannot be run: the function has no body"))
}

/// Runs a body that is no function, from its start up to the op `end`, and gives that op's operands.
pub(crate) fn run_block(
    view: View,
    args: Vec<Datum>,
    end: OpId,
    index_width: Option<u32>,
    step_limit: u64,
) -> Result<Vec<Datum>, Stop> {
    let frame = Frame::new(view, args).ok_or(Stop::Unknown)?;
    let machine = Machine { step_limit, index_width, table: &view, memory: Memory::default() };
    machine.run_until(frame, Some(end)).map_err(|halt| match halt {
        Halt::Undefined(_) => Stop::Undefined("an op in its meaning has it"),
        _ => Stop::Unknown,
    })
}

const BRANCH_ON_POISON: Stop = Stop::Undefined("control flow depends on poison");

/// With every operand known, a [`RegionBranch`] op has one way to go.
fn follow_transfer(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let branch = view.def(op).interface::<RegionBranch>().ok_or(Stop::Unknown)?;
    let left: Option<RegionId> = step.ended().and_then(|ended| view.block_region(view.parent_block(ended)?));
    let from = view.regions(op).iter().position(|&region| Some(region) == left);
    let mut operands = step.values(view.operands(step.ended().unwrap_or(op)));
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

impl<'a> Frame<'a> {
    fn new(view: View<'a>, args: Vec<Datum>) -> Option<Self> {
        let entry = view.entry(view.root())?;
        let values = view.args(entry).iter().copied().zip(args).collect();
        Some(Frame { view, at: view.first_op(entry)?, values, open: Vec::new() })
    }

    fn read(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|value| self.values.get(value).cloned().unwrap_or(Datum::Poison)).collect()
    }

    fn finish(&mut self, results: Vec<Datum>) -> Result<(), Halt> {
        self.values.extend(self.view.results(self.at).zip(results));
        self.at = self.view.next_op(self.at).ok_or_else(|| self.halt(Stop::Unknown))?;
        Ok(())
    }

    fn jump(&mut self, block: Option<BlockId>, args: Vec<Datum>) -> Result<(), Halt> {
        let start = block.and_then(|block| Some((block, self.view.first_op(block)?)));
        let (block, first) = start.ok_or_else(|| self.halt(Stop::Unknown))?;
        self.values.extend(self.view.args(block).iter().copied().zip(args));
        self.at = first;
        Ok(())
    }

    fn halt(&self, stop: Stop) -> Halt {
        match stop {
            Stop::Undefined(_) => Halt::Undefined(self.view.error(self.at, format_args!("has {stop}"))),
            Stop::Unknown => Halt::Unsupported(self.view.error(self.at, "cannot be run by the interpreter")),
        }
    }
}
