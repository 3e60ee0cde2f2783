//! The state of one run of the interpreter. Calls and regions nest on the heap, so no program overflows the stack. Only
//! the regions that a hook runs itself nest on the stack, and those are counted.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use super::inputs::EvaluateFn;
use super::locals::{Code, Instruction, Locals};
use super::memory::Memory;
use super::{Array, Datum, Flow, Halt, Inputs, Step, Stop};
use crate::interfaces::{RegionBranch, callee_of, taken_successor};
use crate::{BlockId, Name, OpId, RegionId, Traits, Type, View};

const MAX_CALL_DEPTH: usize = 100_000;

/// What a run changes, apart from the values of its calls.
#[derive(Default)]
pub(super) struct State {
    step_limit: u64,
    steps: u64,
    /// `None` while folding, when the target is not known.
    pub(super) index_width: Option<u32>,
    pub(super) memory: RefCell<Memory>,
    pub(super) globals: FxHashMap<Name, Array>,
    code: FxHashMap<OpId, Rc<Code>>,
    /// How many regions that hooks run are open.
    pub(super) nesting: usize,
    /// What ended a region that a hook ran, on its way out through that hook.
    pub(super) halt: Option<Halt>,
    /// What the ops have printed.
    pub(super) printed: String,
}

impl State {
    pub(super) fn new(step_limit: u64, index_width: Option<u32>) -> Self {
        State { step_limit, index_width, ..State::default() }
    }
}

pub(super) struct Machine<'a> {
    /// The symbol table that holds every function of the run.
    pub(super) table: &'a View<'a>,
    pub(super) state: &'a mut State,
}

/// Where a call is.
struct Cursor {
    /// The op that runs next, or the call that is running. `None` after the last op of a block with no terminator.
    at: Option<OpId>,
    /// The ops whose regions are running, the innermost last, each with the state of its hook.
    open: Vec<(OpId, Vec<Datum>)>,
}

/// The call that is running.
struct Frame<'f> {
    view: View<'f>,
    locals: &'f mut Locals,
    cursor: &'f mut Cursor,
}

/// Where a run stops, if it does not return first. The operands of the op there are its results.
#[derive(Clone, Copy)]
pub(super) enum End {
    Return,
    At(OpId),
    /// At the terminator that leaves the region in which the run started.
    OfRegion,
}

/// Why a frame gives control back.
enum Exit {
    Call(OpId, Name, Vec<Datum>),
    Return(Vec<Datum>),
    Abort(OpId, String),
}

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, function: OpId, args: Vec<Datum>) -> Result<Vec<Datum>, Halt> {
        let table = self.table;
        let view = table.enter(function).filter(|view| view.entry(view.root()).is_some());
        let view = view.ok_or_else(|| no_body(*table, function))?;
        let mut locals = Locals::new(Code::new(&view));
        let start = enter(view, &mut locals, view.root(), args).map_err(|stop| self.halt(*table, function, stop))?;
        let results = self.run(view, &mut locals, start, End::Return);
        locals.stack.iter().for_each(Buffer::expire);
        results
    }

    /// Runs from the op `start` on, with all the calls that this leads to.
    pub(super) fn run(
        &mut self,
        view: View,
        locals: &mut Locals,
        start: Option<OpId>,
        end: End,
    ) -> Result<Vec<Datum>, Halt> {
        let mut cursor = Cursor { at: start, open: Vec::new() };
        let mut calls: Vec<(View<'a>, Locals, Cursor)> = Vec::new();
        let mut returned = None;
        loop {
            let depth = calls.len();
            let (mut frame, end) = match calls.last_mut() {
                Some((view, locals, cursor)) => (Frame { view: *view, locals, cursor }, End::Return),
                None => (Frame { view, locals, cursor: &mut cursor }, end),
            };
            let exit = self.resume(&mut frame, returned.take(), end)?;
            let view = frame.view;
            match exit {
                Exit::Abort(op, why) => return Err(Halt::Aborted(view.error(op, why))),
                Exit::Return(results) => {
                    let Some((_, locals, _)) = calls.pop() else { return Ok(results) };
                    locals.stack.iter().for_each(Buffer::expire);
                    returned = Some(results);
                }
                Exit::Call(op, ..) if depth == MAX_CALL_DEPTH => {
                    return Err(Halt::Limit(
                        view.error(op, format_args!("nests calls more than {MAX_CALL_DEPTH} deep")),
                    ));
                }
                Exit::Call(op, name, args) => {
                    let callee = self.new_call(view, op, name, args)?;
                    calls.push(callee);
                }
            }
        }
    }

    fn new_call(
        &mut self,
        view: View,
        op: OpId,
        name: Name,
        args: Vec<Datum>,
    ) -> Result<(View<'a>, Locals, Cursor), Halt> {
        let table = self.table;
        let callee = table.symbol(name).and_then(|function| Some((function, table.enter(function)?)));
        let callee = callee.filter(|(_, callee)| callee.entry(callee.root()).is_some());
        let (function, callee) = callee.ok_or_else(|| no_body(view, op))?;
        let mut locals = Locals::new(self.state.code.entry(function).or_insert_with(|| Code::new(&callee)).clone());
        let at = enter(callee, &mut locals, callee.root(), args).map_err(|stop| self.halt(view, op, stop))?;
        Ok((callee, locals, Cursor { at, open: Vec::new() }))
    }

    /// Runs a frame until it calls or ends. `returned` are the results of the call that it was waiting for.
    fn resume(&mut self, frame: &mut Frame, returned: Option<Vec<Datum>>, end: End) -> Result<Exit, Halt> {
        let (view, code) = (frame.view, frame.locals.code.clone());
        if let (Some(results), Some(call)) = (returned, frame.cursor.at) {
            frame.finish(call, results).map_err(|stop| self.halt(view, call, stop))?;
        }
        let body = view.body();
        let mut last = None;
        while let Some(op) = frame.cursor.at {
            if self.state.steps == self.state.step_limit {
                let why = format!("was reached at the limit of {} steps", self.state.step_limit);
                return Err(Halt::Limit(view.error(op, why)));
            }
            self.state.steps += 1;
            let is_end = match end {
                End::Return => false,
                End::At(end) => op == end,
                End::OfRegion => {
                    frame.cursor.open.is_empty() && body.has(op, Traits::TERMINATOR) && body.edges(op).is_empty()
                }
            };
            if is_end {
                return Ok(Exit::Return(frame.locals.take_all(view, op, body.operands(op))));
            }
            match self.step(frame, op, &code) {
                Ok(None) => last = Some(op),
                Ok(Some(exit)) => return Ok(exit),
                Err(stop) => return Err(self.halt(view, frame.cursor.at.unwrap_or(op), stop)),
            }
        }
        let is_region_done = matches!(end, End::OfRegion) && frame.cursor.open.is_empty();
        match last.filter(|_| !is_region_done) {
            Some(op) => Err(self.halt(view, op, Stop::Unknown)),
            None => Ok(Exit::Return(Vec::new())),
        }
    }

    fn step(&mut self, frame: &mut Frame, op: OpId, code: &Code) -> Result<Option<Exit>, Stop> {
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

    fn halt(&mut self, view: View, op: OpId, stop: Stop) -> Halt {
        self.state.halt.take().unwrap_or_else(|| halt(view, op, stop))
    }
}

pub(super) fn halt(view: View, op: OpId, stop: Stop) -> Halt {
    match stop {
        Stop::Undefined(_) => Halt::Undefined(view.error(op, format_args!("has {stop}"))),
        Stop::Limit(why) => Halt::Limit(view.error(op, why)),
        Stop::Unknown => Halt::Unsupported(view.error(op, "cannot be run by the interpreter")),
    }
}

fn no_body(view: View, op: OpId) -> Halt {
    Halt::Unsupported(view.error(op, "cannot be run: the function has no body"))
}

/// Sets the arguments of a region, and gives its first op.
pub(super) fn enter(view: View, locals: &mut Locals, region: RegionId, args: Vec<Datum>) -> Result<Option<OpId>, Stop> {
    bind(view, locals, view.body().entry(region).ok_or(Stop::Unknown)?, args)
}

fn bind(view: View, locals: &mut Locals, block: BlockId, args: Vec<Datum>) -> Result<Option<OpId>, Stop> {
    let body = view.body();
    for (&value, datum) in body.args(block).iter().zip(args) {
        locals.set(body, value, datum)?;
    }
    Ok(body.first_op(block))
}

/// Runs a body that is no function, from its start up to the op `end`, and gives that op's operands.
pub(crate) fn run_block(
    view: View,
    args: Vec<Datum>,
    end: OpId,
    index_width: Option<u32>,
    step_limit: u64,
) -> Result<Vec<Datum>, Stop> {
    let mut locals = Locals::new(Code::new(&view));
    let start = enter(view, &mut locals, view.root(), args)?.ok_or(Stop::Unknown)?;
    let mut machine = Machine { table: &view, state: &mut State::new(step_limit, index_width) };
    machine.run(view, &mut locals, Some(start), End::At(end)).map_err(|halt| match halt {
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

impl Frame<'_> {
    fn finish(&mut self, op: OpId, results: Vec<Datum>) -> Result<(), Stop> {
        let body = self.view.body();
        for (value, datum) in body.results(op).zip(results) {
            self.locals.set(body, value, datum)?;
        }
        self.cursor.at = body.next_op(op);
        Ok(())
    }
}
