//! Where control goes in each op: the ways that an analysis must consider, and the one that the interpreter takes.

use spirula::eval::{Datum, Flow, Step, Stop, scalar_constant};
use spirula::interfaces::Transfer;
use spirula::num::{Int, Sign};
use spirula::{Body, OpId, RegionId, Traits, Value, View};

/// How an `scf.for` reads its bounds and its step.
pub fn bound_sign(body: &Body, op: OpId) -> Sign {
    if body.attr(op, "unsignedCmp").is_some() { Sign::Unsigned } else { Sign::Signed }
}

/// Whether the last step of an `scf.for` may carry the induction variable past the end of its type, and so back below
/// the upper bound. An `index` has `index_width` bits.
pub fn may_wrap(body: &Body, op: OpId, index_width: u32) -> bool {
    let (sign, width) = (bound_sign(body, op), body.ty(body.operand(op, 2)).int_width(body.cx()));
    let constant = |operand| {
        Some(scalar_constant(body, body.operand(op, operand))?.as_int()?.resize(width.unwrap_or(index_width), sign))
    };
    match (constant(1), constant(2).map(|step| step.wrapping_sub(&Int::new(step.width(), 1)))) {
        (_, Some(excess)) if excess.is_zero() => false,
        (Some(upper), Some(excess)) => upper.checked_add(&excess, sign).is_none(),
        _ => true,
    }
}

/// The value of each case of an `scf.index_switch`, in the order of its regions after the default.
pub fn case_values(body: &Body, op: OpId) -> Vec<i64> {
    body.attr(op, "cases").and_then(|cases| cases.as_int_array(body.cx())).into_iter().flatten().collect()
}

/// The arguments of a region's first block.
pub(crate) fn region_args(body: &Body, region: RegionId) -> &[Value] {
    body.entry(region).map_or(&[], |entry| body.args(entry))
}

/// With a step of one, the loop is sure to end.
pub(crate) fn for_effects(body: &Body, op: OpId) -> Traits {
    let step = body.operands(op).get(2).and_then(|&step| scalar_constant(body, step));
    if matches!(step, Some(Datum::Int(step)) if step.is_one()) { Traits::SPECULATABLE } else { Traits::NONE }
}

/// Those of two ways that a condition leaves open.
fn either(condition: Option<bool>, if_true: Transfer, if_false: Transfer) -> Vec<Transfer> {
    condition.map_or(vec![if_true, if_false], |holds| vec![if holds { if_true } else { if_false }])
}

fn known_int(constants: &[Option<Datum>], index: usize) -> Option<&Int> {
    constants.get(index)?.as_ref()?.as_int()
}

pub(crate) fn for_transfers(view: View, op: OpId, from: Option<usize>, constants: &[Option<Datum>]) -> Vec<Transfer> {
    let (skipped, bounds) =
        if from.is_some() { (0, None) } else { (3, known_int(constants, 0).zip(known_int(constants, 1))) };
    let runs = bounds.map(|(lower, upper)| lower.compare(upper, bound_sign(&view, op)).is_lt());
    either(runs, Transfer::to_region(0).skipping(skipped, 1), Transfer::to_results().skipping(skipped, 0))
}

pub(crate) fn if_transfers(view: View, op: OpId, from: Option<usize>, constants: &[Option<Datum>]) -> Vec<Transfer> {
    if from.is_some() {
        return vec![Transfer::to_results()];
    }
    let otherwise = view.entry(view.regions(op)[1]).map_or(Transfer::to_results(), |_| Transfer::to_region(1));
    either(known_int(constants, 0).map(Int::is_one), Transfer::to_region(0).skipping(1, 0), otherwise.skipping(1, 0))
}

pub(crate) fn while_transfers(_: View, _: OpId, from: Option<usize>, constants: &[Option<Datum>]) -> Vec<Transfer> {
    if from != Some(0) {
        return vec![Transfer::to_region(0)];
    }
    let condition = known_int(constants, 0).map(Int::is_one);
    either(condition, Transfer::to_region(1).skipping(1, 0), Transfer::to_results().skipping(1, 0))
}

pub(crate) fn switch_transfers(
    view: View,
    op: OpId,
    from: Option<usize>,
    constants: &[Option<Datum>],
) -> Vec<Transfer> {
    let enter = |region| Transfer::to_region(region).skipping(1, 0);
    match known_int(constants, 0) {
        _ if from.is_some() => vec![Transfer::to_results()],
        Some(arg) => {
            let case = case_values(&view, op).into_iter().position(|case| Int::new(arg.width(), case) == *arg);
            vec![enter(case.map_or(0, |index| index + 1))]
        }
        None => (0..view.regions(op).len()).map(enter).collect(),
    }
}

/// One dimension of a running loop.
struct Range<'a> {
    lower: &'a Int,
    upper: &'a Int,
    step: &'a Int,
    sign: Sign,
}

fn int<'a>(step: &'a Step, value: Value) -> Result<&'a Int, Stop> {
    step.value(value).as_int().ok_or(Stop::Undefined("a bound or the step is poison"))
}

impl<'a> Range<'a> {
    fn new(step: &'a Step, [lower, upper, by]: [Value; 3], sign: Sign) -> Result<Self, Stop> {
        let range = Range { lower: int(step, lower)?, upper: int(step, upper)?, step: int(step, by)?, sign };
        if range.first().is_some() && range.step.compare(&Int::zero(range.step.width()), sign).is_le() {
            return Err(Stop::Undefined("the step is not positive"));
        }
        Ok(range)
    }

    fn first(&self) -> Option<Int> {
        self.lower.compare(self.upper, self.sign).is_lt().then(|| self.lower.clone())
    }

    /// A sum that overflows is past the upper bound.
    fn after(&self, index: &Int) -> Option<Int> {
        index.checked_add(self.step, self.sign).filter(|next| next.compare(self.upper, self.sign).is_lt())
    }
}

pub(crate) fn run_for(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (&bounds, inits) = view.operands(op).split_first_chunk().ok_or(Stop::Unknown)?;
    let (range, region) = (Range::new(step, bounds, bound_sign(&view, op))?, view.regions(op)[0]);
    let (index, carried) = match step.ended() {
        None => (range.first(), inits),
        Some(end) => (range.after(int(step, region_args(&view, region)[0])?), view.operands(end)),
    };
    let mut carried = step.take_all(carried);
    let Some(index) = index else { return Ok(Flow::Done(carried)) };
    carried.insert(0, index.into());
    Ok(Flow::Enter(region, carried))
}

/// Visits the points in row-major order. The state is the value so far of each reduction.
pub(crate) fn run_parallel(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let region = view.regions(op)[0];
    let (indices, operands) = (region_args(&view, region), view.operands(op));
    let count = indices.len();
    let bounds = |dim: usize| [0, 1, 2].map(|group| operands[group * count + dim]);
    let Some(end) = step.ended() else {
        *step.state() = step.values(view.operand_group(op, "initVals"));
        let ranges: Vec<Range> =
            (0..count).map(|dim| Range::new(step, bounds(dim), Sign::Signed)).collect::<Result<_, _>>()?;
        let first: Option<Vec<Datum>> = ranges.iter().map(|range| range.first().map(Datum::Int)).collect();
        return Ok(first.map_or_else(|| Flow::Done(step.state().clone()), |point| Flow::Enter(region, point)));
    };
    let reduce = view.parent_op(end).filter(|&parent| parent != op).unwrap_or(end);
    let left = view.parent_block(end).and_then(|block| view.block_region(block));
    let finished = view.regions(reduce).iter().position(|&region| Some(region) == left);
    if let Some(index) = finished {
        step.state()[index] = step.value(view.operand(end, 0)).clone();
    }
    let next = finished.map_or(0, |index| index + 1);
    if let Some(&reduction) = view.regions(reduce).get(next) {
        return Ok(Flow::Enter(
            reduction,
            vec![step.state()[next].clone(), step.value(view.operand(reduce, next)).clone()],
        ));
    }
    let mut point = step.values(indices);
    for dim in (0..count).rev() {
        let range = Range::new(step, bounds(dim), Sign::Signed)?;
        if let Some(index) = range.after(int(step, indices[dim])?) {
            point[dim] = index.into();
            return Ok(Flow::Enter(region, point));
        }
        point[dim] = range.lower.clone().into();
    }
    Ok(Flow::Done(step.state().clone()))
}
