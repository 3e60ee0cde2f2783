//! The casts at the seams between converted and unconverted code: making them, and cancelling them.

use smallvec::SmallVec;

use crate::{Body, NewOp, OpId, Pass, PassDef, Point, Type, Value, builtin};

pub(super) type Group = SmallVec<[Value; 4]>;

fn has_types(body: &Body, values: &[Value], types: impl ExactSizeIterator<Item = Type>) -> bool {
    values.len() == types.len() && values.iter().zip(types).all(|(&value, ty)| body.ty(value) == ty)
}

/// `value` as `types`: itself, what it was cast from, or a new cast just after its definition.
pub(super) fn cast_from(body: &mut Body, value: Value, types: &[Type]) -> Group {
    if types == [body.ty(value)] {
        return Group::from_slice(&[value]);
    }
    let def = body.defining_op(value);
    if let Some(cast) = def.filter(|&def| body.kind(def) == builtin::CAST && body.results(def).len() == 1)
        && has_types(body, body.operands(cast), types.iter().copied())
    {
        return body.operands(cast).into();
    }
    if types.is_empty() {
        return Group::new();
    }
    let start = || Point::Start(body.defining_block(value).expect("a value that is converted has a definition"));
    let at = def.map_or_else(start, Point::After);
    let cast = body.create(at, NewOp::new(builtin::CAST).operands(&[value]).results(types).loc(body.value_loc(value)));
    body.results(cast).collect()
}

/// Makes the users of `old` use `new` instead, through a cast at `at` unless the type is the same.
pub(super) fn cast_back(body: &mut Body, old: Value, new: &[Value], at: Point) {
    let ty = body.ty(old);
    let loc = body.value_loc(old);
    match *new {
        _ if !body.has_uses(old) => {}
        [new] if body.ty(new) == ty => body.replace_uses(old, new),
        _ => {
            let cast = body.create(at, NewOp::new(builtin::CAST).operands(new).result(ty).loc(loc));
            body.replace_uses(old, body.result(cast, 0));
        }
    }
}

/// A chain of casts that is longer than this is not followed to its start.
const LONGEST_CHAIN: usize = 32;

/// The values further up a chain of casts that have the types of this cast's results.
fn origin(body: &Body, cast: OpId) -> Option<Group> {
    let feeder = |&op: &OpId| {
        let def = body.defining_op(*body.operands(op).first()?).filter(|&def| body.kind(def) == builtin::CAST)?;
        body.results(def).eq(body.operands(op).iter().copied()).then_some(def)
    };
    let mut inputs = std::iter::successors(Some(cast), feeder).take(LONGEST_CHAIN).map(|op| body.operands(op));
    let found = inputs.find(|values| has_types(body, values, body.results(cast).map(|value| body.ty(value))))?;
    found.iter().all(|&value| body.defining_op(value) != Some(cast)).then(|| found.into())
}

/// Removes each `unrealized_conversion_cast` of a body that is unused or that leads back to the types it came from.
pub fn reconcile_casts(body: &mut Body) {
    let mut casts: Vec<OpId> = body.walk().filter(|&op| body.kind(op) == builtin::CAST).collect();
    let mut pending: Vec<OpId> = casts.iter().rev().copied().collect();
    while let Some(cast) = pending.pop() {
        if let Some(values) = origin(body, cast).filter(|_| !body.is_erased(cast)) {
            let users = body.results(cast).flat_map(|value| body.users(value));
            pending.extend(users.filter(|&user| body.kind(user) == builtin::CAST));
            casts.extend(body.operands(cast).iter().filter_map(|&value| body.defining_op(value)));
            body.replace(cast, &values);
        }
    }
    while let Some(cast) = casts.pop() {
        if body.kind(cast) == builtin::CAST && !body.is_erased(cast) && body.is_dead(cast) {
            casts.extend(body.operands(cast).iter().filter_map(|&value| body.defining_op(value)));
            body.erase(cast);
        }
    }
}

/// `--reconcile-unrealized-casts`
pub(crate) fn reconcile_pass() -> PassDef {
    const NAME: &str = "reconcile-unrealized-casts";
    PassDef::new(NAME, "Removes the casts that conversions left and that cancel", |_, _| {
        Ok(Pass::on_bodies(NAME, |rw| {
            reconcile_casts(rw);
            Ok(())
        }))
    })
}
