//! What one call holds: its values and its stack, and what has been worked out about the ops of its function.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use super::inputs::{Evaluate, EvaluateFn};
use super::last_use::is_last_use;
use super::step::{Execute, ExecuteFn};
use super::{Datum, Stop};
use crate::interfaces::RegionBranch;
use crate::{Body, DYNAMIC, OpId, Type, Value, View};

/// The ops of one body, each decoded when it is first reached. All calls of a function share this.
pub(super) struct Code {
    instructions: Vec<OnceCell<Instruction>>,
    last_uses: RefCell<FxHashMap<(OpId, Value), bool>>,
}

/// How an op is run.
pub(super) enum Instruction {
    Execute(Arc<ExecuteFn>),
    RegionBranch,
    Evaluate {
        hook: Arc<EvaluateFn>,
        operand_types: Vec<Type>,
        result_types: Vec<Type>,
    },
    Constant,
    /// By its traits and its edges.
    Other,
}

impl Code {
    pub(super) fn new(body: &Body) -> Rc<Code> {
        let instructions = (0..body.op_bound()).map(|_| OnceCell::new()).collect();
        Rc::new(Code { instructions, last_uses: RefCell::default() })
    }

    pub(super) fn instruction(&self, body: &Body, op: OpId) -> &Instruction {
        self.instructions[op.index()].get_or_init(|| {
            let def = body.def(op);
            match (def.interface(), def.interface()) {
                (Some(Execute(hook)), _) => Instruction::Execute(hook.clone()),
                _ if def.interface::<RegionBranch>().is_some() => Instruction::RegionBranch,
                (_, Some(Evaluate(hook))) => Instruction::Evaluate {
                    hook: hook.clone(),
                    operand_types: body.types_of(body.operands(op)),
                    result_types: body.types_of(body.results(op)),
                },
                _ if def.can_evaluate() => Instruction::Constant,
                _ => Instruction::Other,
            }
        })
    }
}

pub(super) struct Locals {
    pub(super) code: Rc<Code>,
    /// By the index of the value. What has not been set is poison.
    values: Vec<Datum>,
    /// The buffers that live until the call returns.
    pub(super) stack: Vec<Buffer>,
}

impl Locals {
    pub(super) fn new(code: Rc<Code>) -> Self {
        Locals { code, values: Vec::new(), stack: Vec::new() }
    }

    #[inline]
    pub(super) fn get(&self, value: Value) -> &Datum {
        let (values, index) = (&*self.values, value.index());
        if index < values.len() { &values[index] } else { &Datum::Poison }
    }

    pub(super) fn get_all(&self, values: &[Value]) -> Vec<Datum> {
        let mut data = Vec::with_capacity(values.len());
        for &value in values {
            data.push(self.get(value).clone());
        }
        data
    }

    pub(super) fn place(&mut self, value: Value) -> &mut Datum {
        let index = value.index();
        if index >= self.values.len() {
            self.values.resize(index + 1, Datum::Poison);
        }
        &mut self.values[index]
    }

    #[inline]
    pub(super) fn set(&mut self, body: &Body, value: Value, datum: Datum) -> Result<(), Stop> {
        *self.place(value) = if let Datum::Array(_) = datum { stored_form(body, value, datum)? } else { datum };
        Ok(())
    }

    /// What `value` holds, which is moved out if `user` is the last to need it.
    pub(super) fn take(&mut self, view: View, user: OpId, value: Value) -> Datum {
        let is_worth_moving = match self.get(value) {
            Datum::Array(array) => !array.is_buffer(),
            datum => matches!(datum, Datum::List(_)),
        };
        let is_last =
            || *self.code.last_uses.borrow_mut().entry((user, value)).or_insert_with(|| is_last_use(view, user, value));
        if is_worth_moving && is_last() {
            std::mem::replace(self.place(value), Datum::Poison)
        } else {
            self.get(value).clone()
        }
    }

    pub(super) fn take_all(&mut self, view: View, user: OpId, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|&value| self.take(view, user, value)).collect()
    }
}

/// Checks an array against the sizes that its type states. A tensor is kept in row-major order, and without its sizes if
/// the type has them all.
fn stored_form(body: &Body, value: Value, datum: Datum) -> Result<Datum, Stop> {
    let (Datum::Array(array), ty) = (&datum, body.ty(value)) else { return Ok(datum) };
    let (shape, sizes) = (ty.shape(body.cx()), array.sizes());
    let fits = |shape: &[i64]| {
        shape.len() == sizes.len()
            && shape.iter().zip(sizes).all(|(&stated, &size)| stated == DYNAMIC || stated == size)
    };
    if !shape.is_none_or(fits) {
        return Err(Stop::Undefined("the sizes are not those of the type"));
    }
    match shape {
        _ if ty.is_memref(body.cx()) => Ok(datum),
        Some(shape) if !shape.contains(&DYNAMIC) => array.elements(),
        _ => super::Array::tensor(sizes, array.elements()?).map(Datum::from),
    }
}
