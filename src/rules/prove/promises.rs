//! Uses the [`Promise`] of a def in place of its body, which may recurse or look at any number of ops.
//!
//! The def's result becomes an [`ANY`] op, and an [`ASSUME`] op says what is known of it. The promise itself is proved
//! by its cases, which use it for the calls inside them. That is an induction, since a call that gives a result ends.

use super::facts;
use super::lanes::Lanes;
use super::meaning::{Run, computing_ops, is_lanewise, lane_count};
use super::obligation::Variable;
use super::typings::is_always_tried;
use crate::num::Int;
use crate::num::symbolic::{self, give_up};
use crate::rules::machine::Machine;
use crate::rules::machine::plan::{Action, Effect};
use crate::rules::program::Promise;
use crate::rules::term::Term;
use crate::{Body, OpId};

/// An op that gives any value of its operand's type. No dialect defines it.
const ANY: &str = "check.any";
/// An op whose first operand refines its second.
const ASSUME: &str = "check.assume";

pub(crate) fn relies_on_promises() -> bool {
    symbolic::is_active() && facts::is_gathering()
}

pub(crate) fn any_number(sample: i128) -> Term {
    if relies_on_promises() { Term::Symbolic(Int::variable(i128::BITS)) } else { Term::Number(sample) }
}

/// Stands for a call whose arguments are on the stack from `frame` on.
pub(crate) fn promised_result<'a>(machine: &mut Machine<'a>, promise: &'a Promise, frame: usize) -> Term {
    let arguments = machine.scratch.stack.split_off(frame);
    let result = plan(machine, promise, &arguments);
    result.unwrap_or_else(|| give_up("a def is called with arguments or at a type that its `keeps` does not cover"))
}

fn plan<'a>(machine: &mut Machine<'a>, promise: &'a Promise, arguments: &[Term]) -> Option<Term> {
    let cx = machine.cx;
    let value @ Term::Value(matched) = machine.value_of(&arguments[0])? else { return None };
    let ty = machine.graph.ty(matched);
    is_always_tried(cx, ty).then_some(())?;
    let width = machine.width(ty);
    let is_covered = |(argument, &is_bound): (&Term, &bool)| match argument {
        Term::Int(int) => is_bound && Some(int.width()) == width,
        Term::Number(_) | Term::Symbolic(_) => !is_bound,
        _ => false,
    };
    arguments.iter().zip(&promise.is_bound).skip(1).all(is_covered).then_some(())?;

    let marker = |name| Action::new(Effect::Build(cx.op_kind(name)));
    let operands = machine.list([value.clone()]);
    let types = machine.type_list(&[ty]);
    let result = machine.push(Action { operands, types, ..marker(ANY) });
    let mut pattern_of = |first: &Term| {
        let frame = machine.scratch.stack.len();
        machine.scratch.stack.extend([first].into_iter().chain(&arguments[1..]).cloned());
        let built = machine.enter(&promise.pattern, frame, None)?;
        machine.value_of(&built)
    };
    let compared = [pattern_of(&result)?, pattern_of(&value)?];
    let operands = machine.list(compared);
    machine.push(Action { operands, ..marker(ASSUME) });
    Some(result)
}

pub(super) fn is_marker(body: &Body, op: OpId) -> bool {
    matches!(body.def(op).name(), ANY | ASSUME)
}

impl Run<'_> {
    /// The results of an op that [is a marker](is_marker).
    pub(super) fn run_marker(&mut self, op: OpId) -> Vec<Lanes> {
        let body = self.body;
        let first = body.operand(op, 0);
        if body.def(op).name() == ASSUME {
            self.assumed = self.assumed & (!self.reached | self.value(first).refines(self.value(body.operand(op, 1))));
            return Vec::new();
        }
        // Where no lanes are told apart, one stands for all.
        let has_lanes = self.values.values().any(|value| value.length().is_some())
            || !computing_ops(body).into_iter().all(|op| is_lanewise(body, op));
        let count = if has_lanes { lane_count(body, body.ty(first)) } else { 1 };
        vec![Variable::input(body.cx(), body.ty(first), count, self.index_width).1]
    }
}
