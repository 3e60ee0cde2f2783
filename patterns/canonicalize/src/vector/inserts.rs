//! What is known of chains of inserts, and of lists of extracted lanes.

use spirula::rules::RuleSet;
use spirula::{Body, Match, NewOp, OpId, Rewriter, Value, View};
use spirula_vector::{self as vector, Shape};

use super::MAX_CHAIN;
use super::shapes::{MAX_LISTED, position_of};

pub(super) fn add_natives(rules: &mut RuleSet) {
    rules.native("before_other_inserts", before_other_inserts);
    rules.native("corner_in_inserted", corner_in_inserted);
    rules.native("extracted_run", extracted_run);
    rules.native("has_equal_operands", |view: View, op: OpId| {
        view.operands(op).windows(2).all(|pair| pair[0] == pair[1])
    });
}

fn shape_of(body: &Body, value: Value) -> Shape<'_> {
    Shape::or_scalar(body.cx(), body.ty(value))
}

/// The box of lanes that an extract reads or an insert replaces.
struct Area {
    corner: Vec<i64>,
    sizes: Vec<i64>,
}

impl Area {
    /// There is none where the position is dynamic or poison.
    fn of(body: &Body, op: OpId) -> Option<Self> {
        let (whole, part, name) = match body.kind(op) {
            vector::EXTRACT => (body.operand(op, 0), body.result(op, 0), "static_position"),
            vector::INSERT => (body.result(op, 0), body.operand(op, 0), "static_position"),
            vector::EXTRACT_STRIDED_SLICE => (body.operand(op, 0), body.result(op, 0), "offsets"),
            vector::INSERT_STRIDED_SLICE => (body.result(op, 0), body.operand(op, 0), "offsets"),
            _ => return None,
        };
        let mut corner =
            vector::integers(body.cx(), body.attr(op, name)?).filter(|at| at.iter().all(|&index| index >= 0))?;
        let (rank, part) = (shape_of(body, whole).rank(), shape_of(body, part));
        corner.resize(rank, 0);
        let mut sizes = vec![1; rank.checked_sub(part.rank())?];
        sizes.extend(part.sizes);
        Some(Self { corner, sizes })
    }

    fn end(&self, axis: usize) -> i64 {
        self.corner[axis] + self.sizes[axis]
    }

    fn meets(&self, other: &Self) -> bool {
        (0..self.sizes.len()).all(|axis| self.corner[axis] < other.end(axis) && other.corner[axis] < self.end(axis))
    }

    fn holds(&self, other: &Self) -> bool {
        (0..self.sizes.len()).all(|axis| self.corner[axis] <= other.corner[axis] && other.end(axis) <= self.end(axis))
    }

    /// The number of its first lane in a vector of these sizes.
    fn first_lane(&self, sizes: &[i64]) -> usize {
        vector::lane_at(sizes, self.corner.iter().copied())
    }
}

/// The insert or the inserted slice that gives a value, if its place is known.
fn insert_of(body: &Body, value: Value) -> Option<(OpId, Area)> {
    let op =
        body.defining_op(value).filter(|&op| matches!(body.kind(op), vector::INSERT | vector::INSERT_STRIDED_SLICE))?;
    Some((op, Area::of(body, op)?))
}

/// Whether an op is an insert or an inserted slice that leaves the lanes of an area as they were.
fn leaves(body: &Body, op: OpId, area: &Area) -> bool {
    match body.kind(op) {
        // Long chains are made of these, so they are compared without making an area.
        vector::INSERT => {
            let position = body.attr(op, "static_position").and_then(|position| position.as_int_array(body.cx()));
            let is_beside =
                |(axis, index): (usize, i64)| index >= 0 && !(area.corner[axis]..area.end(axis)).contains(&index);
            position.is_some_and(|position| position.enumerate().any(is_beside))
        }
        vector::INSERT_STRIDED_SLICE => Area::of(body, op).is_some_and(|written| !written.meets(area)),
        _ => false,
    }
}

/// The source of an extract, as it was before the inserts that touch none of the lanes which are read. There is no
/// answer if they are too many, since going past them bit by bit would take quadratic time.
fn before_other_inserts(view: View, op: OpId) -> Option<Value> {
    let (read, mut source) = (Area::of(&view, op)?, view.operand(op, 0));
    for _ in 0..MAX_CHAIN {
        match view.defining_op(source).filter(|&insert| leaves(&view, insert, &read)) {
            Some(insert) => source = view.operand(insert, 1),
            None => return Some(source),
        }
    }
    None
}

/// Where the lanes that an extract reads start within those that its source has just had inserted, if they lie there.
fn corner_in_inserted(view: View, op: OpId) -> Option<Vec<i64>> {
    let (read, (_, written)) = (Area::of(&view, op)?, insert_of(&view, view.operand(op, 0))?);
    written.holds(&read).then(|| read.corner.iter().zip(&written.corner).map(|(own, first)| own - first).collect())
}

/// The vector that a scalar was taken from, and the number of the lane.
fn lane_source(body: &Body, scalar: Value) -> Option<(Value, usize)> {
    let (op, index) = body.as_result(scalar)?;
    let source = *body.operands(op).first()?;
    let shape = shape_of(body, source);
    match body.kind(op) {
        _ if !shape.is_fixed() || shape.lanes() == i64::MAX => None,
        vector::TO_ELEMENTS => Some((source, index)),
        vector::EXTRACT => Some((source, Area::of(body, op)?.first_lane(shape.sizes))),
        _ => None,
    }
}

/// If the operands of a `vector.from_elements` are, in order, all the lanes at one position of a vector: that position.
fn extracted_run(view: View, op: OpId) -> Option<Vec<i64>> {
    let lanes = view.operands(op);
    let (source, start) = lane_source(&view, *lanes.first()?)?;
    if !lanes.iter().zip(start..).all(|(&scalar, lane)| lane_source(&view, scalar) == Some((source, lane))) {
        return None;
    }
    let (sizes, count) = (shape_of(&view, source).sizes, lanes.len() as i64);
    let inner = |axis: usize| sizes[axis..].iter().product::<i64>();
    if inner(0) == count {
        return Some(Vec::new());
    }
    let outer = (1..sizes.len()).rfind(|&axis| inner(axis) == count).filter(|_| start as i64 % count == 0)?;
    position_of(&sizes[..outer], start as i64 / count)
}

/// Replaces a chain of inserts that sets every lane by the list of those lanes.
pub(super) fn to_elements(rw: &mut Rewriter, op: OpId) -> Match {
    let result = rw.result(op, 0);
    let shape = Shape::or_scalar(rw.cx(), rw.ty(result));
    if !shape.is_fixed() || shape.lanes() > MAX_LISTED {
        return Err("its lanes cannot be listed".into());
    }
    // Only the last insert starts a search, so a chain is walked once.
    if rw.users(result).any(|user| rw.kind(user) == vector::INSERT && rw.operand(user, 1) == result) {
        return Err("the chain goes on".into());
    }
    let mut chain = Vec::new();
    let mut link = result;
    while let Some((insert, area)) = insert_of(rw, link).filter(|(insert, _)| rw.kind(*insert) == vector::INSERT) {
        let start = area.first_lane(shape.sizes);
        chain.push((rw.operand(insert, 0), start..start + area.sizes.iter().product::<i64>() as usize));
        link = rw.operand(insert, 1);
        if rw.only_use(link).is_none() {
            break;
        }
    }
    let count = shape.lanes() as usize;
    if chain.iter().map(|(_, run)| run.len()).sum::<usize>() < count {
        return Err("the chain has too few lanes".into());
    }
    // For each lane, the last insert that sets it.
    let mut setters = vec![None; count];
    for (index, (_, run)) in chain.iter().enumerate() {
        setters[run.clone()].iter_mut().for_each(|setter| _ = setter.get_or_insert(index));
    }
    let setters: Vec<usize> = setters.into_iter().collect::<Option<_>>().ok_or("the chain leaves a lane as it was")?;

    rw.before(op);
    let mut parts: Vec<Option<Vec<Value>>> = vec![None; chain.len()];
    let mut lanes = Vec::new();
    for (lane, index) in setters.into_iter().enumerate() {
        let (part, run) = &chain[index];
        let scalars = parts[index].get_or_insert_with(|| {
            if rw.ty(*part) == shape.element {
                return vec![*part];
            }
            let split =
                rw.build(NewOp::new(vector::TO_ELEMENTS).operands(&[*part]).results(&vec![shape.element; run.len()]));
            rw.results(split).collect()
        });
        lanes.push(scalars[lane - run.start]);
    }
    let ty = rw.ty(result);
    let whole = rw.emit(vector::FROM_ELEMENTS, &lanes, ty);
    rw.replace(op, &[whole]);
    Ok(())
}
