//! The `execute` hook: what an op does in the interpreter, where neither `evaluate` nor an interface says it.

use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::{Datum, Pointer, Stop};
use crate::{Name, OpDef, OpId, RegionId, Value, View};

/// What the interpreter does after an op's [`execute`](OpDef::execute) hook.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Flow {
    /// The op is done, with these results.
    Done(Vec<Datum>),
    /// Runs a region on these arguments, and then the hook again.
    Enter(RegionId, Vec<Datum>),
    /// Calls a function on these arguments. Its results are the op's.
    Call(Name, Vec<Datum>),
    /// Ends the run with this message.
    Abort(String),
}

/// The interface that [`OpDef::execute`] attaches.
pub(super) struct Execute(pub Box<ExecuteFn>);

type ExecuteFn = dyn Fn(&mut Step) -> Result<Flow, Stop> + Send + Sync;

impl OpDef {
    /// Tells the [`Interpreter`](super::Interpreter) how to run an op that touches memory or counts iterations.
    pub fn execute(self, hook: impl Fn(&mut Step) -> Result<Flow, Stop> + Send + Sync + 'static) -> Self {
        self.with(Execute(Box::new(hook)))
    }
}

/// An op that the interpreter has reached, or has come back to from a region.
pub struct Step<'a> {
    pub(super) view: View<'a>,
    pub(super) op: OpId,
    pub(super) values: &'a FxHashMap<Value, Datum>,
    pub(super) ended: Option<OpId>,
    pub(super) state: &'a mut Vec<Datum>,
    pub(super) memory: &'a mut Memory,
}

impl<'a> Step<'a> {
    /// The op, and the view that holds it.
    pub fn op(&self) -> (View<'a>, OpId) {
        (self.view, self.op)
    }

    /// What a value was last set to.
    pub fn value(&self, value: Value) -> &'a Datum {
        self.values.get(&value).unwrap_or(&Datum::Poison)
    }

    /// What each of `values` was last set to.
    pub fn values(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|&value| self.value(value).clone()).collect()
    }

    /// The terminator of the region that has just run; `None` when the op is first reached.
    pub fn ended(&self) -> Option<OpId> {
        self.ended
    }

    /// What the hook wants to remember while its regions run. It starts empty.
    pub fn state(&mut self) -> &mut Vec<Datum> {
        self.state
    }

    /// New memory that holds `content`.
    pub fn allocate(&mut self, content: Datum) -> Pointer {
        self.memory.allocate(content)
    }

    /// What `pointer` points to.
    pub fn load(&self, pointer: &Datum) -> Result<Datum, Stop> {
        self.memory.load(as_pointer(pointer)?)
    }

    /// Replaces what `pointer` points to.
    pub fn store(&mut self, pointer: &Datum, content: Datum) -> Result<(), Stop> {
        self.memory.store(as_pointer(pointer)?, content)
    }
}

fn as_pointer(datum: &Datum) -> Result<&Pointer, Stop> {
    match datum {
        Datum::Pointer(pointer) => Ok(pointer),
        Datum::Poison => Err(Stop::Undefined("the pointer is poison")),
        _ => Err(Stop::Unknown),
    }
}
