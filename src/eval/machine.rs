//! The state of one run of the interpreter. Calls and regions nest on the heap, so no program overflows the stack. Only
//! the regions that a hook runs itself nest on the stack, and those are counted.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use super::locals::{Code, Locals};
use super::memory::Memory;
use super::{Array, Datum, Halt, Stop};
use crate::{BlockId, Name, OpId, RegionId, Traits, View};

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
pub(super) struct Cursor {
    /// The op that runs next, or the call that is running. `None` after the last op of a block with no terminator.
    pub(super) at: Option<OpId>,
    /// The ops whose regions are running, the innermost last, each with the state of its hook.
    pub(super) open: Vec<(OpId, Vec<Datum>)>,
}

/// The call that is running.
pub(super) struct Frame<'f> {
    pub(super) view: View<'f>,
    pub(super) locals: &'f mut Locals,
    pub(super) cursor: &'f mut Cursor,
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
pub(super) enum Exit {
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

pub(super) fn bind(view: View, locals: &mut Locals, block: BlockId, args: Vec<Datum>) -> Result<Option<OpId>, Stop> {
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

impl Frame<'_> {
    pub(super) fn finish(&mut self, op: OpId, results: Vec<Datum>) -> Result<(), Stop> {
        let body = self.view.body();
        for (value, datum) in body.results(op).zip(results) {
            self.locals.set(body, value, datum)?;
        }
        self.cursor.at = body.next_op(op);
        Ok(())
    }
}
