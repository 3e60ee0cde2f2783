//! The `execute` hook: what an op does in the interpreter, where neither `evaluate` nor an interface says it.

use std::sync::Arc;

use super::array::POISON_INDEX;
use super::buffer::Buffer;
use super::locals::Locals;
use super::machine::{End, Machine, enter};
use super::{Array, DEFAULT_INDEX_WIDTH, Datum, Pointer, Stop};
use crate::num::Int;
use crate::{Attr, DYNAMIC, Name, OpDef, OpId, RegionId, Type, Value, View};

/// How deep [`Step::run`] may nest, since it does so on the stack.
const MAX_NESTING: usize = 128;

const MAX_PRINTED: usize = 64 << 20;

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

impl Flow {
    /// The op is done, with this one result.
    pub fn result(result: impl Into<Datum>) -> Flow {
        Flow::Done(vec![result.into()])
    }

    /// The op is done, and its results are the tensors among these outputs. It has written the buffers.
    pub fn outputs(outputs: impl IntoIterator<Item = Array>) -> Flow {
        Flow::Done(outputs.into_iter().filter(|output| !output.is_buffer()).map(Datum::from).collect())
    }
}

/// The interface that [`OpDef::execute`] attaches.
pub(super) struct Execute(pub Arc<ExecuteFn>);

pub(super) type ExecuteFn = dyn Fn(&mut Step) -> Result<Flow, Stop> + Send + Sync;

impl OpDef {
    /// Tells the [`Interpreter`](super::Interpreter) how to run an op that touches memory or counts iterations.
    pub fn execute(self, hook: impl Fn(&mut Step) -> Result<Flow, Stop> + Send + Sync + 'static) -> Self {
        self.with(Execute(Arc::new(hook)))
    }
}

/// An op that the interpreter has reached, or has come back to from a region.
pub struct Step<'a> {
    pub(super) view: View<'a>,
    pub(super) op: OpId,
    pub(super) ended: Option<OpId>,
    pub(super) state: &'a mut Vec<Datum>,
    pub(super) locals: &'a mut Locals,
    pub(super) machine: Machine<'a>,
}

impl<'a> Step<'a> {
    /// The op, and the view that holds it.
    pub fn op(&self) -> (View<'a>, OpId) {
        (self.view, self.op)
    }

    /// The op's operands.
    pub fn operands(&self) -> &'a [Value] {
        self.view.body().operands(self.op)
    }

    /// What a value was last set to.
    pub fn value(&self, value: Value) -> &Datum {
        self.locals.get(value)
    }

    /// What each of `values` was last set to.
    pub fn values(&self, values: &[Value]) -> Vec<Datum> {
        self.locals.get_all(values)
    }

    /// Like [`value`](Self::value), for an operand of the op or of [`ended`](Self::ended) that the hook will not read
    /// again. At its last use a tensor is moved, so that it can be updated without a copy.
    pub fn take(&mut self, value: Value) -> Datum {
        self.locals.take(self.view, self.ended.unwrap_or(self.op), value)
    }

    /// [`take`](Self::take) of each of `values`.
    pub fn take_all(&mut self, values: &[Value]) -> Vec<Datum> {
        self.locals.take_all(self.view, self.ended.unwrap_or(self.op), values)
    }

    /// Sets a value, and gives what it held.
    pub fn replace(&mut self, value: Value, datum: Datum) -> Datum {
        std::mem::replace(self.locals.place(value), datum)
    }

    /// An integer or `index` value, read as signed. Poison is undefined behaviour.
    pub fn index(&self, value: Value) -> Result<i64, Stop> {
        match self.value(value) {
            Datum::Int(int) => int.to_i64().ok_or(Stop::Unknown),
            _ => Err(POISON_INDEX),
        }
    }

    /// [`index`](Self::index) of each of `values`.
    pub fn indices(&self, values: &[Value]) -> Result<Vec<i64>, Stop> {
        let mut indices = Vec::with_capacity(values.len());
        for &value in values {
            indices.push(self.index(value)?);
        }
        Ok(indices)
    }

    /// `numbers`, with the next of `values` in the place of each that is [`DYNAMIC`].
    pub fn filled_in(&self, numbers: impl IntoIterator<Item = i64>, values: &[Value]) -> Result<Vec<i64>, Stop> {
        let mut values = values.iter();
        let fill =
            |number| if number == DYNAMIC { self.index(*values.next().ok_or(Stop::Unknown)?) } else { Ok(number) };
        numbers.into_iter().map(fill).collect()
    }

    /// The op's array attribute `attr`, [`filled_in`](Self::filled_in) from its group of operands `group`.
    pub fn mixed(&self, attr: &str, group: &str) -> Result<Vec<i64>, Stop> {
        let (view, op) = self.op();
        let numbers = view.attr(op, attr).and_then(|attr| attr.as_int_array(view.cx()));
        self.filled_in(numbers.into_iter().flatten(), view.operand_group(op, group))
    }

    /// The [`mixed`](Self::mixed) lists `offsets`, `sizes` and `strides`.
    pub fn slice(&self) -> Result<[Vec<i64>; 3], Stop> {
        let offsets = self.mixed("static_offsets", "offsets")?;
        Ok([offsets, self.mixed("static_sizes", "sizes")?, self.mixed("static_strides", "strides")?])
    }

    /// The type of the op's first result.
    pub fn result_type(&self) -> Type {
        self.view.ty(self.view.result(self.op, 0))
    }

    /// The sizes of the op's first result, whose dynamic ones are the operands from `first` on.
    pub fn result_sizes(&self, first: usize) -> Result<Vec<i64>, Stop> {
        let shape = self.result_type().shape(self.view.cx()).ok_or(Stop::Unknown)?;
        self.filled_in(shape.iter().copied(), &self.operands()[first..])
    }

    /// Adds to the text that the run [prints](super::Interpreter::run_printing).
    pub fn print(&mut self, text: &str) -> Result<(), Stop> {
        let printed = &mut self.machine.state.printed;
        if printed.len() + text.len() > MAX_PRINTED {
            return Err(Stop::Limit("prints more than 64 MiB"));
        }
        printed.push_str(text);
        Ok(())
    }

    /// A value of type `index`.
    pub fn index_datum(&self, index: i64) -> Datum {
        Datum::Int(Int::new(self.machine.state.index_width.unwrap_or(DEFAULT_INDEX_WIDTH), index))
    }

    /// The value of a typed attribute, as a constant op would give it.
    pub fn constant(&self, attr: Attr) -> Result<Datum, Stop> {
        let cx = self.view.cx();
        let value = self.machine.at_index_width(attr.ty(cx).unwrap_or(Type::NONE), Datum::from_attr(cx, attr));
        self.machine.resolved(value)
    }

    /// A tensor, a memref or a vector.
    pub fn array(&self, value: Value) -> Result<Array, Stop> {
        self.as_array(value, self.value(value).clone())
    }

    /// The [`array`](Self::array) that is operand `index` of the op.
    pub fn array_operand(&self, index: usize) -> Result<Array, Stop> {
        self.array(self.operands()[index])
    }

    /// Like [`array`](Self::array), by [`take`](Self::take).
    pub fn take_array(&mut self, value: Value) -> Result<Array, Stop> {
        let datum = self.take(value);
        self.as_array(value, datum)
    }

    /// Updates a tensor in the value that holds it, as an op in a parallel terminator does.
    pub fn update(&mut self, value: Value, edit: impl FnOnce(&mut Array) -> Result<(), Stop>) -> Result<(), Stop> {
        let datum = self.replace(value, Datum::Poison);
        let mut array = self.as_array(value, datum)?;
        edit(&mut array)?;
        self.locals.set(self.view.body(), value, array.into())
    }

    fn as_array(&self, value: Value, datum: Datum) -> Result<Array, Stop> {
        if let Datum::Array(array) = datum {
            return Ok(Arc::unwrap_or_clone(array));
        }
        let (cx, ty) = (self.view.cx(), self.view.ty(value));
        let is_memref = ty.is_memref(cx);
        match ty.shape(cx).filter(|shape| !is_memref && !shape.contains(&DYNAMIC)) {
            Some(shape) => Array::tensor(shape, datum),
            None if datum == Datum::Poison => Err(Stop::Undefined("a memref, or the size of a tensor, is poison")),
            None => Err(Stop::Unknown),
        }
    }

    /// Runs a region on `args`, and gives the operands of the terminator that leaves it, which itself is not run. The
    /// hook must pass an error on.
    pub fn run(&mut self, region: RegionId, args: Vec<Datum>) -> Result<Vec<Datum>, Stop> {
        if self.machine.state.nesting == MAX_NESTING {
            return Err(Stop::Limit("is inside more than 128 ops that run their regions themselves"));
        }
        let start = enter(self.view, self.locals, region, args)?;
        self.machine.state.nesting += 1;
        let results = self.machine.run(self.view, self.locals, start, End::OfRegion);
        self.machine.state.nesting -= 1;
        results.map_err(|halt| {
            self.machine.state.halt = Some(halt);
            Stop::Unknown
        })
    }

    /// Like [`run`](Self::run), but what the region puts [on the stack](Self::put_on_stack) is freed at its end.
    pub fn run_scope(&mut self, region: RegionId, args: Vec<Datum>) -> Result<Vec<Datum>, Stop> {
        let height = self.locals.stack.len();
        let results = self.run(region, args);
        self.locals.stack.drain(height..).for_each(|buffer| buffer.expire());
        results
    }

    /// Has a buffer freed when the function returns, and not before.
    pub fn put_on_stack(&mut self, array: &Array) {
        self.locals.stack.extend(array.shared().inspect(|buffer| buffer.pin()).cloned());
    }

    /// The buffer of the global `name`, which `make` gives the first time that a run asks for it.
    pub fn global(&mut self, name: Name, make: impl FnOnce(&Self) -> Result<Array, Stop>) -> Result<Array, Stop> {
        if let Some(array) = self.machine.state.globals.get(&name) {
            return Ok(array.clone());
        }
        let array = make(self)?;
        array.shared().into_iter().for_each(Buffer::pin);
        self.machine.state.globals.insert(name, array.clone());
        Ok(array)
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
    pub fn allocate(&self, content: Datum) -> Pointer {
        self.machine.state.memory.borrow_mut().allocate(content)
    }

    /// What `pointer` points to.
    pub fn load(&self, pointer: &Datum) -> Result<Datum, Stop> {
        self.machine.state.memory.borrow().load(as_pointer(pointer)?)
    }

    /// Replaces what `pointer` points to.
    pub fn store(&self, pointer: &Datum, content: Datum) -> Result<(), Stop> {
        self.machine.state.memory.borrow_mut().store(as_pointer(pointer)?, content)
    }
}

fn as_pointer(datum: &Datum) -> Result<&Pointer, Stop> {
    match datum {
        Datum::Pointer(pointer) => Ok(pointer),
        Datum::Poison => Err(Stop::Undefined("the pointer is poison")),
        _ => Err(Stop::Unknown),
    }
}
