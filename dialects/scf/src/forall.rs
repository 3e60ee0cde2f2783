//! Reads, builds and runs `scf.forall`.

use spirula::eval::{Array, Datum, Flow, Step, Stop};
use spirula::shape::Index;
use spirula::{BlockId, Body, Context, NewOp, OpId, Point, Rewriter, Type, Value};
use spirula_arith::index_value;

use crate::build::{block_and_terminator, with_regions};
use crate::{FORALL, IN_PARALLEL, PARALLEL, REDUCE};

pub(crate) const STATIC_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];
pub(crate) const DYNAMIC_BOUNDS: [&str; 3] = ["dynamicLowerBound", "dynamicUpperBound", "dynamicStep"];

/// The operands of an `scf.forall`. The arguments of its body are an index for each dimension, and then the outputs.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Forall {
    /// The first index of each dimension.
    pub lower: Vec<Index>,
    /// The end of each, which is not reached.
    pub upper: Vec<Index>,
    /// The distance between its indices.
    pub step: Vec<Index>,
    /// The tensors that the results start as.
    pub outputs: Vec<Value>,
}

pub(crate) fn numbers(body: &Body, op: OpId, attr: &str) -> Vec<i64> {
    body.attr(op, attr).and_then(|numbers| numbers.as_int_array(body.cx())).into_iter().flatten().collect()
}

impl Forall {
    /// The operands of a verified op.
    pub fn of(body: &Body, op: OpId) -> Self {
        let list = |part: usize| {
            Index::merge(numbers(body, op, STATIC_BOUNDS[part]), body.operand_group(op, DYNAMIC_BOUNDS[part]))
        };
        Self { lower: list(0), upper: list(1), step: list(2), outputs: body.operand_group(op, "outputs").to_vec() }
    }

    /// A grid that counts from zero in steps of one, with no outputs.
    pub fn normalized(upper: Vec<Index>) -> Self {
        let [lower, step] = [0, 1].map(|number| vec![Index::Static(number); upper.len()]);
        Self { lower, upper, step, outputs: Vec::new() }
    }

    /// Whether each dimension counts from zero in steps of one.
    pub fn is_normalized(&self, body: &Body) -> bool {
        let are_all = |list: &[Index], number| list.iter().all(|index| index.folded(body) == Index::Static(number));
        are_all(&self.lower, 0) && are_all(&self.step, 1)
    }

    /// An op with these operands, which still needs its results and its region.
    pub fn new_op(&self, cx: &Context) -> NewOp {
        let lists = STATIC_BOUNDS.into_iter().zip([&self.lower, &self.upper, &self.step]);
        lists.fold(NewOp::new(FORALL), |new, (attr, list)| new.index_list(cx, attr, list)).operand_group(&self.outputs)
    }
}

/// An `scf.forall`. `body` gets the indices, the shared outputs, and the block of the `scf.forall.in_parallel`, in which
/// it builds the ops that fill them. The rewriter is just before that terminator.
pub fn forall<'a>(
    rw: &mut Rewriter<'a>,
    operands: &Forall,
    body: impl FnOnce(&mut Rewriter<'a>, &[Value], &[Value], BlockId),
) -> OpId {
    let (rank, types) = (operands.upper.len(), rw.types_of(&operands.outputs));
    let arg_types = [vec![Type::INDEX; rank], types.clone()].concat();
    let (op, blocks) = with_regions(rw, operands.new_op(rw.cx()).results(&types), &[&arg_types]);
    let (end, inner) = with_regions(rw.at(Point::End(blocks[0])), NewOp::new(IN_PARALLEL), &[&[]]);
    let args = rw.args(blocks[0]).to_vec();
    body(rw.at(Point::Before(end)), &args[..rank], &args[rank..], inner[0]);
    rw.at(Point::After(op));
    op
}

/// Replaces an `scf.forall` by an `scf.parallel` with the same `mapping`, and gives that. One that has no dimension is
/// replaced by its body.
///
/// # Panics
/// If the op has outputs.
pub fn forall_to_parallel(rw: &mut Rewriter, op: OpId) -> Option<OpId> {
    let Forall { lower, upper, step, outputs } = Forall::of(rw, op);
    assert!(outputs.is_empty(), "only an `scf.forall` without outputs is an `scf.parallel`");
    let (block, end) = block_and_terminator(rw, op, 0);
    if upper.is_empty() {
        rw.erase(end);
        rw.inline_block(block, Point::Before(op), &[]);
        rw.erase(op);
        return None;
    }
    rw.before(end).build(NewOp::new(REDUCE));
    rw.erase(end);
    rw.before(op);
    let mut new = NewOp::new(PARALLEL).attr("mapping", rw.attr(op, "mapping"));
    for list in [lower, upper, step] {
        new = new.operand_group(&Vec::from_iter(list.into_iter().map(|index| index_value(rw, index))));
    }
    let region = rw.new_region();
    rw.move_block(block, region, None);
    let parallel = rw.build(new.operand_group(&[]).region(region));
    rw.erase(op);
    rw.at(Point::After(parallel));
    Some(parallel)
}

/// Runs the points in row-major order. Each sees the outputs as the ones before it left them.
pub(crate) fn run(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let list = |part: usize| step.mixed(STATIC_BOUNDS[part], DYNAMIC_BOUNDS[part]);
    let (lower, upper, by) = (list(0)?, list(1)?, list(2)?);
    let count = |dim: usize| match by[dim] {
        _ if lower[dim] >= upper[dim] => Ok(0),
        ..=0 => Err(Stop::Undefined("the step is not positive")),
        by => Ok(upper[dim].abs_diff(lower[dim]).div_ceil(by as u64).try_into().unwrap_or(i64::MAX)),
    };
    let trips: Vec<i64> = (0..by.len()).map(count).collect::<Result<_, _>>()?;
    let block = view.entry(view.regions(op)[0]).ok_or(Stop::Unknown)?;
    let insertions = view.regions(view.terminator(block).ok_or(Stop::Unknown)?)[0];
    let mut outputs = step.take_all(view.body().operand_group(op, "outputs"));
    Array::each_index(&trips, |trip| {
        let index = |dim: usize| step.index_datum(lower[dim].wrapping_add(trip[dim].wrapping_mul(by[dim])));
        let args = (0..trip.len()).map(index).chain(outputs.drain(..)).collect();
        step.run(view.regions(op)[0], args)?;
        if view.walk_region(insertions).next().is_some() {
            step.run(insertions, Vec::new())?;
        }
        outputs.extend(view.args(block)[trip.len()..].iter().map(|&shared| step.replace(shared, Datum::Poison)));
        Ok(())
    })?;
    Ok(Flow::Done(outputs))
}
