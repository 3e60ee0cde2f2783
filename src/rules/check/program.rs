//! Runs one side of a rule, and says whether one result may take the place of another.

use smallvec::SmallVec;

use super::casts::Cast;
use super::sample::is_sink;
use crate::eval::{AcrossSubgroup, Datum, Inputs, Stop, Subgroup, run_block};
use crate::interfaces::taken_successor;
use crate::num::Int;
use crate::rules::fast_math::{Allowances, FastMath, Tolerance};
use crate::{Attr, Body, Context, Name, OpId, OpKind, Traits, Type, Value, View, builtin};

/// How many ops one run of a sample with regions may take. A longer run tells nothing.
const MAX_STEPS: u64 = 1000;

/// How many invocations run a sample that has an op across a subgroup.
pub(super) const SUBGROUP_SIZE: usize = 4;

struct CompiledOp {
    across: Option<AcrossSubgroup>,
    kind: OpKind,
    attrs: Attr,
    operands: SmallVec<[Value; 4]>,
    operand_types: SmallVec<[Type; 4]>,
    results: SmallVec<[Value; 2]>,
    result_types: SmallVec<[Type; 4]>,
}

/// The ops of an instance, ready to run on any number of inputs.
pub(super) struct Program<'a> {
    cx: &'a Context,
    index_width: u32,
    inputs: Vec<Value>,
    steps: Vec<CompiledOp>,
    symbols: Vec<(Name, Attr)>,
    outputs: Vec<Value>,
    /// The last op of the first block, and the sink that the last run reached. They differ if that op is a branch.
    end: OpId,
    sink: OpId,
    /// The IR, if it has a branch or regions.
    body: Option<Body>,
    /// With regions there are no steps, and the interpreter runs the body.
    has_regions: bool,
    /// Whether a run on poison tells nothing if it has undefined behaviour.
    pub may_branch_on_poison: bool,
    /// Whether it or the other side has an op across a subgroup.
    pub runs_in_subgroup: bool,
    /// Whether its floats may be inexact by an amount that depends on values which the interpreter does not show.
    pub hides_inexact_floats: bool,
    allowances: Allowances,
    /// By value, as the last run left them.
    values: Vec<Datum>,
    /// The same for each further invocation, if the program runs in a subgroup.
    others: Vec<Vec<Datum>>,
}

impl<'a> Program<'a> {
    /// The error names an op that cannot be evaluated. If `is_inexact`, every op counts as having all fast-math flags.
    pub(super) fn new(cx: &'a Context, body: &Body, index_width: u32, is_inexact: bool) -> Result<Self, String> {
        let entry = body.entry(body.root()).ok_or("it leaves no block")?;
        let end = body.last_op(entry).ok_or("it leaves no op")?;
        let ops = Vec::from_iter(body.ops(entry).flat_map(|op| body.walk_op(op)).filter(|&op| op != end));
        let has_regions = ops.iter().any(|&op| !body.regions(op).is_empty());
        let is_branch = !body.edges(end).is_empty();
        if !is_branch && !is_sink(body, end) || is_branch && has_regions {
            return Err(format!("`{}` cannot be evaluated", body.def(end).name()));
        }
        let computing = Vec::from_iter(ops.iter().copied().filter(|&op| !body.operands(op).is_empty()));
        let mut program = Self {
            cx,
            index_width,
            inputs: body.args(entry).to_vec(),
            steps: Vec::new(),
            symbols: Vec::new(),
            outputs: body.operands(end).to_vec(),
            end,
            sink: end,
            body: (has_regions || is_branch).then(|| body.clone()),
            has_regions,
            may_branch_on_poison: false,
            runs_in_subgroup: false,
            hides_inexact_floats: false,
            allowances: Allowances::new(body, &computing, is_inexact),
            values: vec![Datum::Poison; body.value_bound()],
            others: Vec::new(),
        };
        for op in ops {
            if let Some(name) = body.symbol_name(op).filter(|_| !has_regions && body.results(op).len() == 0) {
                program.symbols.push((name, body.attrs(op)));
                continue;
            }
            let kind = body.kind(op);
            let operands = SmallVec::from_slice(body.operands(op));
            let is_control = has_regions && (!body.regions(op).is_empty() || body.has(op, Traits::TERMINATOR));
            let across = body.def(op).interface().copied().filter(|_| program.body.is_none());
            if !body.def(op).can_evaluate() && across.is_none() && kind != builtin::CAST && !is_control {
                return Err(format!("`{}` cannot be evaluated", body.def(op).name()));
            }
            let types = |values: &[Value]| values.iter().map(|&value| body.ty(value)).collect();
            let results = SmallVec::from_iter(body.results(op));
            if has_regions {
                program.hides_inexact_floats |= is_inexact || !FastMath::of(body, op).is_empty();
                continue;
            }
            let step = CompiledOp {
                across,
                kind,
                attrs: body.attrs(op),
                operand_types: types(&operands),
                result_types: types(&results),
                operands,
                results,
            };
            // A constant is worked out once.
            if !step.operands.is_empty() || program.step(&step, 0).is_err() {
                program.steps.push(step);
            }
        }
        program.runs_in_subgroup = program.steps.iter().any(|step| step.across.is_some());
        Ok(program)
    }

    /// Runs on `inputs`. The bits that a conversion has to spare are taken from `noise`.
    ///
    /// Each input to spare starts another invocation, which has it as its first input and shares the rest.
    pub(super) fn run(&mut self, inputs: &[Datum], noise: u128) -> Result<(), Stop> {
        if let Some(body) = self.body.as_ref().filter(|_| self.has_regions) {
            let has_poison = |input: &Datum| match input {
                Datum::List(lanes) => lanes.contains(&Datum::Poison),
                scalar => *scalar == Datum::Poison,
            };
            let results = match run_block(View::new(body), inputs.to_vec(), self.end, Some(self.index_width), MAX_STEPS)
            {
                Err(Stop::Undefined(_)) if self.may_branch_on_poison && inputs.iter().any(has_poison) => {
                    Err(Stop::Unknown)
                }
                Err(Stop::Undefined(_)) => Err(Stop::Undefined("an op traps, or control flow depends on poison")),
                outcome => outcome,
            }?;
            self.outputs.iter().zip(results).for_each(|(value, result)| self.values[value.index()] = result);
            return Ok(());
        }
        self.inputs.iter().zip(inputs).for_each(|(value, input)| self.values[value.index()] = input.clone());
        self.others.clear();
        for input in inputs.iter().skip(self.inputs.len()) {
            let mut values = self.values.clone();
            values[self.inputs[0].index()] = input.clone();
            self.others.push(values);
        }
        if self.inputs.is_empty() && self.runs_in_subgroup {
            self.others = vec![self.values.clone(); SUBGROUP_SIZE - 1];
        }
        let steps = std::mem::take(&mut self.steps);
        let outcome = steps.iter().try_for_each(|step| match step.across {
            Some(across) => self.step_together(step, across),
            None => self.step_each(step, noise),
        });
        self.steps = steps;
        outcome.and_then(|()| self.follow_branch())
    }

    fn step_each(&mut self, step: &CompiledOp, noise: u128) -> Result<(), Stop> {
        for invocation in 0..self.others.len() {
            std::mem::swap(&mut self.values, &mut self.others[invocation]);
            let outcome = self.step(step, noise.rotate_left(11 * (invocation as u32 + 1)));
            std::mem::swap(&mut self.values, &mut self.others[invocation]);
            outcome?;
        }
        self.step(step, noise)
    }

    fn step_together(&mut self, step: &CompiledOp, AcrossSubgroup(hook): AcrossSubgroup) -> Result<(), Stop> {
        // An invocation that is alone could not tell a sum from a product.
        if self.others.is_empty() {
            return Err(Stop::Unknown);
        }
        let operands_in =
            |values: &Vec<Datum>| Vec::from_iter(step.operands.iter().map(|value| values[value.index()].clone()));
        let operands = Vec::from_iter(std::iter::once(&self.values).chain(&self.others).map(operands_in));
        let op = Inputs::new(self.cx, step.kind, step.attrs, &step.operand_types, &step.result_types, &[]);
        let all = Vec::from_iter(operands.iter().map(|own| op.with_operands(own).with_index_width(self.index_width)));
        for (own, values) in std::iter::once(&mut self.values).chain(&mut self.others).enumerate() {
            for (value, result) in step.results.iter().zip(hook(&Subgroup { all: &all, own, symbols: &self.symbols })?)
            {
                values[value.index()] = result;
            }
        }
        Ok(())
    }

    fn step(&mut self, step: &CompiledOp, noise: u128) -> Result<(), Stop> {
        let operands: SmallVec<[Datum; 3]> =
            step.operands.iter().map(|value| self.values[value.index()].clone()).collect();
        if step.kind == builtin::CAST {
            let noise = noise.rotate_left(step.results[0].index() as u32 * 37);
            let cast =
                Cast { cx: self.cx, index_width: self.index_width, noise: &|width| Int::from_u128(width, noise) };
            let results = cast.apply(&operands, &step.operand_types, &step.result_types).ok_or(Stop::Unknown)?;
            step.results.iter().zip(results).for_each(|(value, result)| self.values[value.index()] = result);
            return Ok(());
        }
        let inputs = Inputs::new(self.cx, step.kind, step.attrs, &step.operand_types, &step.result_types, &operands);
        for (value, result) in step.results.iter().zip(inputs.with_index_width(self.index_width).evaluate()?) {
            self.values[value.index()] = result;
        }
        Ok(())
    }

    /// Follows the branch that ends the first block, to the sink of the block that it takes.
    fn follow_branch(&mut self) -> Result<(), Stop> {
        let Some(body) = &self.body else { return Ok(()) };
        let edges = body.edges(self.end);
        let taken = match body.operands(self.end).first().map(|selector| &self.values[selector.index()]) {
            _ if edges.is_empty() => return Ok(()),
            None if edges.len() == 1 => Some(0),
            None => None,
            Some(Datum::Poison) => return Err(Stop::Undefined("control flow depends on poison")),
            Some(selector) => taken_successor(View::new(body), self.end, selector),
        };
        let edge = edges[taken.ok_or(Stop::Unknown)?];
        let block = body.target(edge);
        for (argument, passed) in body.args(block).iter().zip(body.edge_args(edge)) {
            self.values[argument.index()] = self.values[passed.index()].clone();
        }
        self.sink = body.first_op(block).filter(|&op| is_sink(body, op)).ok_or(Stop::Unknown)?;
        self.outputs = body.operands(self.sink).to_vec();
        Ok(())
    }

    /// Where the last run ended.
    pub(super) fn sink(&self) -> OpId {
        self.sink
    }

    /// The results of one invocation after another.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &Datum> {
        let invocations = std::iter::once(&self.values).chain(&self.others);
        invocations.flat_map(|values| self.outputs.iter().map(|value| &values[value.index()]))
    }

    /// After a run: how near a replacement has to come, or `None` if the flags leave the result of such a run open.
    pub(super) fn tolerance(&self) -> Option<Tolerance> {
        self.allowances.tolerance(|value| &self.values[value.index()])
    }
}
