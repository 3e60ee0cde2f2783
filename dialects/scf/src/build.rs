//! Builds loops and branches, with a closure for each body.
//!
//! Each function builds its op at the rewriter's point and leaves the point just after it. A closure is called with the
//! point inside its region, and what it returns is yielded. The function returns the op's results in the same form: see
//! [`Yield`].
//!
//! ```
//! use spirula::{Rewriter, Value};
//! use spirula_scf::build::{Bounds, for_loop};
//!
//! /// The last index that a loop reaches, or `none` if it does not run.
//! fn last_index(rw: &mut Rewriter, bounds: Bounds, none: Value) -> Value {
//!     for_loop(rw, bounds, &[none], |_, index, _carried| index)
//! }
//! ```

use spirula::{BlockId, NewOp, OpId, Point, Rewriter, Type, Value};

pub use crate::forall::{forall, forall_to_parallel};
use crate::{CONDITION, FOR, IF, INDEX_SWITCH, WHILE, YIELD};

/// What a body may return: `()`, a [`Value`], an array or `Vec` of values, or a `Result` of one of those.
///
/// If a body returns an error, the builder returns it at once and leaves its op unfinished.
pub trait Yield {
    /// The values to yield, or `None` for an error.
    fn values(&self) -> Option<&[Value]>;

    /// The results of the finished op, which are as many as the body yielded.
    fn from_results(results: Vec<Value>) -> Self;
}

impl Yield for () {
    fn values(&self) -> Option<&[Value]> {
        Some(&[])
    }

    fn from_results(_: Vec<Value>) {}
}

impl Yield for Value {
    fn values(&self) -> Option<&[Value]> {
        Some(std::slice::from_ref(self))
    }

    fn from_results(results: Vec<Value>) -> Self {
        results[0]
    }
}

impl<const N: usize> Yield for [Value; N] {
    fn values(&self) -> Option<&[Value]> {
        Some(self)
    }

    fn from_results(results: Vec<Value>) -> Self {
        std::array::from_fn(|index| results[index])
    }
}

impl Yield for Vec<Value> {
    fn values(&self) -> Option<&[Value]> {
        Some(self)
    }

    fn from_results(results: Vec<Value>) -> Self {
        results
    }
}

impl<Y: Yield, E> Yield for Result<Y, E> {
    fn values(&self) -> Option<&[Value]> {
        self.as_ref().ok()?.values()
    }

    fn from_results(results: Vec<Value>) -> Self {
        Ok(Y::from_results(results))
    }
}

/// The indices `lower`, `lower + step` and so on, while they are less than `upper`.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The first index.
    pub lower: Value,
    /// The end, which is not reached.
    pub upper: Value,
    /// A positive distance.
    pub step: Value,
}

/// An `scf.for`. `body` gets the index and the loop-carried values, which start as `initial`, and returns their next
/// values.
pub fn for_loop<'a, Y: Yield>(
    rw: &mut Rewriter<'a>,
    bounds: Bounds,
    initial: &[Value],
    body: impl FnOnce(&mut Rewriter<'a>, Value, &[Value]) -> Y,
) -> Y {
    loop_nest(rw, &[bounds], initial, |rw, indices, carried| body(rw, indices[0], carried))
}

/// An `scf.for` for each of `bounds`, the first outermost. Like [`for_loop`], but `body` gets all the indices.
pub fn loop_nest<'a, Y: Yield>(
    rw: &mut Rewriter<'a>,
    bounds: &[Bounds],
    initial: &[Value],
    body: impl FnOnce(&mut Rewriter<'a>, &[Value], &[Value]) -> Y,
) -> Y {
    let mut loops = Vec::new();
    let mut indices = Vec::new();
    let mut carried = initial.to_vec();
    for &Bounds { lower, upper, step } in bounds {
        let arg_types = rw.types_of([lower].into_iter().chain(carried.iter().copied()));
        let new = NewOp::new(FOR).operands(&[lower, upper, step]).operands(&carried).results(&arg_types[1..]);
        let (op, blocks) = with_regions(rw, new, &[&arg_types]);
        loops.push(op);
        indices.push(rw.args(blocks[0])[0]);
        carried = rw.args(blocks[0])[1..].to_vec();
        rw.at(Point::End(blocks[0]));
    }
    let next = body(rw, &indices, &carried);
    let Some(values) = next.values() else { return next };
    let mut values = values.to_vec();
    for op in loops.into_iter().rev() {
        rw.build(NewOp::new(YIELD).operands(&values));
        values = continue_after(rw, op);
    }
    Y::from_results(values)
}

/// An `scf.if` whose results have the given types.
pub fn if_else<'a, Y: Yield>(
    rw: &mut Rewriter<'a>,
    condition: Value,
    types: &[Type],
    then: impl FnOnce(&mut Rewriter<'a>) -> Y,
    otherwise: impl FnOnce(&mut Rewriter<'a>) -> Y,
) -> Y {
    let (op, blocks) = with_regions(rw, NewOp::new(IF).operands(&[condition]).results(types), &[&[], &[]]);
    let filled = fill(rw, blocks[0], then).and_then(|()| fill(rw, blocks[1], otherwise));
    filled.err().unwrap_or_else(|| Y::from_results(continue_after(rw, op)))
}

/// An `scf.if` that gives what `then` returns if the condition holds, and else the values `otherwise`.
pub fn if_then<'a, Y: Yield>(
    rw: &mut Rewriter<'a>,
    condition: Value,
    otherwise: &[Value],
    then: impl FnOnce(&mut Rewriter<'a>) -> Y,
) -> Y {
    let types = rw.types_of(otherwise.iter().copied());
    if_else(rw, condition, &types, then, |_| Y::from_results(otherwise.to_vec()))
}

/// An `scf.index_switch`. `body` is called with `None` for the default, and then with each of `cases`.
pub fn index_switch<'a, Y: Yield>(
    rw: &mut Rewriter<'a>,
    selector: Value,
    cases: &[i64],
    types: &[Type],
    mut body: impl FnMut(&mut Rewriter<'a>, Option<i64>) -> Y,
) -> Y {
    let numbers = rw.cx().int_array_attr(Type::I64, cases.iter().copied());
    let new = NewOp::new(INDEX_SWITCH).operands(&[selector]).attr("cases", numbers).results(types);
    let (op, blocks) = with_regions(rw, new, &vec![&[][..]; cases.len() + 1]);
    let labels = [None].into_iter().chain(cases.iter().copied().map(Some));
    let filled = labels.zip(blocks).try_for_each(|(case, block)| fill(rw, block, |rw| body(rw, case)));
    filled.err().unwrap_or_else(|| Y::from_results(continue_after(rw, op)))
}

/// An `scf.while` that replaces the state by what `body` returns for as long as `condition` holds of it. Returns the
/// last state.
pub fn while_loop<'a, const N: usize>(
    rw: &mut Rewriter<'a>,
    initial: [Value; N],
    condition: impl FnOnce(&mut Rewriter<'a>, [Value; N]) -> Value,
    body: impl FnOnce(&mut Rewriter<'a>, [Value; N]) -> [Value; N],
) -> [Value; N] {
    two_part_loop(rw, initial, |rw, state| (condition(rw, state), state), body)
}

/// An `scf.while` whose body runs at least once. `body` returns whether to run again, and the next state. Returns the
/// last state.
pub fn do_while<'a, const N: usize>(
    rw: &mut Rewriter<'a>,
    initial: [Value; N],
    body: impl FnOnce(&mut Rewriter<'a>, [Value; N]) -> (Value, [Value; N]),
) -> [Value; N] {
    two_part_loop(rw, initial, body, |_, state| state)
}

fn two_part_loop<'a, const N: usize>(
    rw: &mut Rewriter<'a>,
    initial: [Value; N],
    before: impl FnOnce(&mut Rewriter<'a>, [Value; N]) -> (Value, [Value; N]),
    after: impl FnOnce(&mut Rewriter<'a>, [Value; N]) -> [Value; N],
) -> [Value; N] {
    let types = rw.types_of(initial);
    let (op, blocks) = with_regions(rw, NewOp::new(WHILE).operands(&initial).results(&types), &[&types, &types]);

    let state = Yield::from_results(rw.args(blocks[0]).to_vec());
    let (repeats, forwarded) = before(rw.at(Point::End(blocks[0])), state);
    rw.build(NewOp::new(CONDITION).operands(&[repeats]).operands(&forwarded));

    let state = Yield::from_results(rw.args(blocks[1]).to_vec());
    let next = after(rw.at(Point::End(blocks[1])), state);
    rw.build(NewOp::new(YIELD).operands(&next));
    Yield::from_results(continue_after(rw, op))
}

/// Builds an op with a region for each list of argument types, and returns the op and the regions' empty blocks.
pub(crate) fn with_regions(rw: &mut Rewriter, mut new: NewOp, arg_types: &[&[Type]]) -> (OpId, Vec<BlockId>) {
    let mut blocks = Vec::new();
    for types in arg_types {
        let region = rw.new_region();
        blocks.push(rw.append_block(region, types));
        new = new.region(region);
    }
    (rw.build(new), blocks)
}

/// Runs `body` in a block and yields its values. The error is what `body` returned, if that was an error.
fn fill<'a, Y: Yield>(
    rw: &mut Rewriter<'a>,
    block: BlockId,
    body: impl FnOnce(&mut Rewriter<'a>) -> Y,
) -> Result<(), Y> {
    let returned = body(rw.at(Point::End(block)));
    let Some(values) = returned.values() else { return Err(returned) };
    rw.build(NewOp::new(YIELD).operands(values));
    Ok(())
}

fn continue_after(rw: &mut Rewriter, op: OpId) -> Vec<Value> {
    rw.at(Point::After(op)).results(op).collect()
}

/// Replaces an `scf.parallel` by a nest of `scf.for` that runs its iterations in order. Returns the outermost loop.
pub fn parallel_to_for(rw: &mut Rewriter, op: OpId) -> OpId {
    let [lower, upper, step, initial] =
        ["lowerBound", "upperBound", "step", "initVals"].map(|group| rw.operand_group(op, group).to_vec());
    let along = |axis: usize| Bounds { lower: lower[axis], upper: upper[axis], step: step[axis] };
    let bounds: Vec<Bounds> = (0..lower.len()).map(along).collect();
    let (body, reduce) = block_and_terminator(rw, op, 0);
    let results = loop_nest(rw.before(op), &bounds, &initial, |rw, indices, carried| {
        let end = rw.point().expect("the rewriter is in the innermost loop");
        rw.inline_block(body, end, indices);
        inline_reductions(rw, reduce, carried)
    });
    let outermost = rw.prev_op(op).expect("an `scf.parallel` has a dimension");
    rw.replace(op, &results);
    outermost
}

/// Replaces an `scf.reduce` by the ops of its regions, which combine `accumulated` with its operands. Returns the
/// combined values.
pub fn inline_reductions(rw: &mut Rewriter, reduce: OpId, accumulated: &[Value]) -> Vec<Value> {
    let mut combined = Vec::new();
    for (index, &so_far) in accumulated.iter().enumerate() {
        let (block, terminator) = block_and_terminator(rw, reduce, index);
        let term = rw.operand(reduce, index);
        rw.inline_block(block, Point::Before(reduce), &[so_far, term]);
        combined.push(rw.operand(terminator, 0));
        rw.erase(terminator);
    }
    rw.erase(reduce);
    combined
}

pub(crate) fn block_and_terminator(rw: &Rewriter, op: OpId, region: usize) -> (BlockId, OpId) {
    let block = rw.entry(rw.regions(op)[region]).expect("the verifier has seen the block");
    (block, rw.last_op(block).expect("the verifier has seen the terminator"))
}
