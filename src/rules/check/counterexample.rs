//! Makes a failing case as small as it will go, and puts it into words.

use std::fmt::Write;

use super::numbers::show;
use super::sample::is_sink;
use super::trial::{Case, Rewrite, Trial, compare};
use crate::drivers::trace::{line, operand};
use crate::eval::Datum;
use crate::{Body, OpId, Traits, Value};

/// How many inputs a simpler sample gets, at random and if there are few enough to try all.
const SHARE: usize = 1000;
const EXHAUSTIVE: usize = 15_000;

impl Trial<'_> {
    /// Takes away lanes, bits and attributes, for as long as some case still fails.
    pub(super) fn shrink_sample(&mut self, mut case: Case) -> Case {
        loop {
            let mut simpler = case.sample.simpler(self.cx).into_iter();
            let failing = simpler.find_map(|sample| {
                self.witness(sample).and_then(|witness| self.find_failure(&witness, SHARE, &mut { EXHAUSTIVE }))
            });
            let Some(failing) = failing else { return case };
            case = failing;
        }
    }

    /// What is wrong in this case.
    fn failure(&self, case: &Case) -> Option<String> {
        failure(&mut self.rewrite(case)?, &case.inputs, case.noise)
    }

    /// Makes one number after another simpler, for as long as the case still fails.
    pub(super) fn shrink_numbers(&self, mut case: Case) -> Case {
        let types = case.sample.constant_types(self.cx).into_iter().chain(case.sample.input_types());
        let domains =
            self.domains(types.take(case.constants.len() + case.inputs.len()).collect(), true).unwrap_or_default();
        let simpler = |case: &Case| {
            let numbers = case.constants.iter().chain(&case.inputs).zip(&domains).enumerate();
            let changes = numbers.flat_map(|(place, (datum, domain))| {
                domain.simpler(datum).into_iter().map(move |datum| (place, datum))
            });
            let changed = changes.map(|(place, datum)| {
                let mut case = case.clone();
                case.constants
                    .iter_mut()
                    .chain(&mut case.inputs)
                    .skip(place)
                    .take(1)
                    .for_each(|old| *old = datum.clone());
                case
            });
            (case.noise != 0)
                .then(|| Case { noise: 0, ..case.clone() })
                .into_iter()
                .chain(changed)
                .find(|case| self.failure(case).is_some())
        };
        while let Some(next) = simpler(&case) {
            case = next;
        }
        case
    }

    pub(super) fn describe(&self, case: &Case) -> String {
        let described = self.rewrite(case).and_then(|rewrite| self.describe_run(rewrite, &case.inputs, case.noise));
        described.unwrap_or_else(|| "it does not give the same result twice".into())
    }

    /// What is wrong with a rewrite on these inputs, if anything, followed by the inputs and the ops.
    pub(super) fn describe_run(&self, mut rewrite: Rewrite, inputs: &[Datum], noise: u128) -> Option<String> {
        let mut text = failure(&mut rewrite, inputs, noise)?;
        let [before, after] = rewrite.instances;
        let types = arguments(&before.body).iter().map(|&argument| before.body.ty(argument));
        let typed = inputs.iter().zip(types).enumerate();
        let in_others = Vec::from_iter(inputs.iter().skip(arguments(&before.body).len()).map(show));
        let inputs = Vec::from_iter(
            typed.map(|(index, (input, ty))| format!("%{index} = {} : {}", show(input), self.cx.display(ty))),
        );
        if !inputs.is_empty() {
            _ = write!(
                text,
                "\n  for {}{}",
                inputs.join(", "),
                if noise == 0 { "" } else { ", with other bits than zeros to spare" }
            );
        }
        if !in_others.is_empty() {
            _ = write!(text, "\n  and %0 = {} in the other invocations", in_others.join(", "));
        }
        let is_flat = before.body.walk().all(|op| before.body.regions(op).is_empty());
        let is_new = |op: OpId| op.index() >= before.body.op_bound() || op == before.root;
        write_ops(&mut text, '-', &before.body, |_| true);
        // Ops that move between regions are not new, so with regions all are shown.
        write_ops(&mut text, '+', &after.body, |op| !is_flat || is_new(op));
        Some(text)
    }
}

fn arguments(body: &Body) -> &[Value] {
    body.entry(body.root()).map_or(&[], |block| body.args(block))
}

/// What is wrong with a rewrite on these inputs. Invalid IR is wrong without any.
fn failure(rewrite: &mut Rewrite, inputs: &[Datum], noise: u128) -> Option<String> {
    if let Some(fault) = &rewrite.fault {
        return Some(format!("it builds invalid IR: {fault}"));
    }
    if inputs.len() < arguments(&rewrite.instances[0].body).len() {
        return None;
    }
    compare(rewrite.programs.as_mut().ok()?, inputs, noise)?.err()
}

/// Writes the ops that `is_shown` picks, each after `sign`. If there are none, it writes the results.
fn write_ops(text: &mut String, sign: char, body: &Body, is_shown: impl Fn(OpId) -> bool) {
    let ops =
        Vec::from_iter(body.walk().filter(|&op| !body.has(op, Traits::CONSTANT) && !is_sink(body, op) && is_shown(op)));
    for &op in &ops {
        let depth = std::iter::successors(body.parent_op(op), |&op| body.parent_op(op)).count();
        _ = write!(text, "\n  {sign} {}{}", "  ".repeat(depth), line(body, op));
    }
    if let Some(sink) = body.walk().find(|&op| is_sink(body, op)).filter(|_| ops.is_empty()) {
        let results = Vec::from_iter(body.operands(sink).iter().map(|&value| operand(body, value)));
        _ = write!(text, "\n  {sign} {}", results.join(", "));
    }
}
