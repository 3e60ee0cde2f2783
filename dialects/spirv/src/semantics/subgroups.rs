//! What the ops that trade or combine values across a subgroup compute, and what the built-in inputs hold.
//!
//! Sums and products of floats are left out, since a device may take the invocations in any order.

use spirula::eval::{AcrossSubgroup, Datum, Stop, Subgroup};
use spirula::num::Int;
use spirula::{OpDef, OpKind};

use super::Outcome;
use crate::ops::*;
use crate::{BuiltIn, GroupOperation, Scope, StorageClass, keys, types};

pub(super) fn attach(def: OpDef) -> OpDef {
    let hook: fn(&Subgroup) -> Outcome = match def.kind() {
        GROUP_NON_UNIFORM_BROADCAST_FIRST => |group| take(group, Some(0)),
        GROUP_BROADCAST | GROUP_NON_UNIFORM_BROADCAST => {
            |group| take(group, group.is_uniform(1).then_some(scalar_number(group, 1)?))
        }
        GROUP_NON_UNIFORM_SHUFFLE => |group| take(group, Some(group.number(1)?)),
        GROUP_NON_UNIFORM_SHUFFLE_XOR => |group| take(group, Some(group.own() ^ group.number(1)?)),
        GROUP_NON_UNIFORM_SHUFFLE_UP => |group| take(group, group.own().checked_sub(group.number(1)?)),
        GROUP_NON_UNIFORM_SHUFFLE_DOWN => |group| take(group, group.own().checked_add(group.number(1)?)),
        GROUP_NON_UNIFORM_ROTATE_KHR => rotate,
        GROUP_ALL | GROUP_NON_UNIFORM_ALL => |group| vote(group, LOGICAL_AND),
        GROUP_ANY | GROUP_NON_UNIFORM_ANY => |group| vote(group, LOGICAL_OR),
        GROUP_I_ADD | GROUP_NON_UNIFORM_I_ADD => |group| combine(group, I_ADD),
        GROUP_NON_UNIFORM_I_MUL => |group| combine(group, I_MUL),
        GROUP_S_MIN | GROUP_NON_UNIFORM_S_MIN => |group| combine(group, GL_S_MIN),
        GROUP_U_MIN | GROUP_NON_UNIFORM_U_MIN => |group| combine(group, GL_U_MIN),
        GROUP_S_MAX | GROUP_NON_UNIFORM_S_MAX => |group| combine(group, GL_S_MAX),
        GROUP_U_MAX | GROUP_NON_UNIFORM_U_MAX => |group| combine(group, GL_U_MAX),
        GROUP_NON_UNIFORM_F_MIN => |group| extreme(group, GL_N_MIN),
        GROUP_NON_UNIFORM_F_MAX => |group| extreme(group, GL_N_MAX),
        GROUP_NON_UNIFORM_BITWISE_AND => |group| combine(group, BITWISE_AND),
        GROUP_NON_UNIFORM_BITWISE_OR => |group| combine(group, BITWISE_OR),
        GROUP_NON_UNIFORM_BITWISE_XOR => |group| combine(group, BITWISE_XOR),
        GROUP_NON_UNIFORM_LOGICAL_AND => |group| combine(group, LOGICAL_AND),
        GROUP_NON_UNIFORM_LOGICAL_OR => |group| combine(group, LOGICAL_OR),
        GROUP_NON_UNIFORM_LOGICAL_XOR => |group| combine(group, LOGICAL_NOT_EQUAL),
        ADDRESS_OF => built_in,
        LOAD => load_built_in,
        _ => return def,
    };
    def.with(AcrossSubgroup(hook))
}

/// A built-in input never changes, so a pointer to one stands for its value.
fn built_in(group: &Subgroup) -> Outcome {
    let cx = group.inputs().cx();
    let variable = group.inputs().attr(keys::VARIABLE).and_then(|name| group.symbol(name.as_symbol(cx)?));
    let built_in = variable.and_then(|attrs| BuiltIn::of_decoration(cx, attrs.get(cx, "built_in")?));
    let place = group.place();
    let word = |number: usize| Datum::Int(Int::new(32, number as i64));
    let vector = |numbers: [usize; 3]| Datum::list(numbers.map(word).into());
    Ok(vec![match built_in.ok_or(Stop::Unknown)? {
        BuiltIn::LocalInvocationId => vector(place.local),
        BuiltIn::GlobalInvocationId => vector(place.global),
        BuiltIn::WorkgroupId => vector(place.workgroup),
        BuiltIn::NumWorkgroups => vector(place.workgroup_count),
        BuiltIn::SubgroupLocalInvocationId => word(group.own()),
        BuiltIn::SubgroupSize => word(group.size()),
        BuiltIn::SubgroupId => word(place.subgroup),
        BuiltIn::NumSubgroups => word(place.subgroup_count),
        _ => return Err(Stop::Unknown),
    }])
}

fn load_built_in(group: &Subgroup) -> Outcome {
    let inputs = group.inputs();
    let is_input = types::storage_class(inputs.cx(), inputs.operand_types()[0]) == Some(StorageClass::Input);
    if is_input { Ok(inputs.operands().to_vec()) } else { Err(Stop::Unknown) }
}

fn require_subgroup_scope(group: &Subgroup) -> Result<(), Stop> {
    let inputs = group.inputs();
    let scope = inputs.attr("execution_scope").and_then(|attr| Scope::of(inputs.cx(), attr));
    if scope == Some(Scope::Subgroup) { Ok(()) } else { Err(Stop::Unknown) }
}

/// An operand that names an invocation by one number. A vector would name it by its place in the workgroup.
fn scalar_number(group: &Subgroup, operand: usize) -> Result<usize, Stop> {
    let inputs = group.inputs();
    let is_vector = inputs.operand_types().get(operand).is_some_and(|ty| ty.shape(inputs.cx()).is_some());
    if is_vector { Err(Stop::Unknown) } else { group.number(operand) }
}

fn take(group: &Subgroup, source: Option<usize>) -> Outcome {
    require_subgroup_scope(group)?;
    Ok(vec![group.value_in(source)])
}

/// The invocations of this one's cluster, whose size is an operand.
fn cluster(group: &Subgroup, operand: usize) -> Result<std::ops::Range<usize>, Stop> {
    let size = scalar_number(group, operand)?;
    if !size.is_power_of_two() || size > group.size() {
        return Err(Stop::Unknown);
    }
    let first = group.own() / size * size;
    Ok(first..first + size)
}

fn rotate(group: &Subgroup) -> Outcome {
    let has_clusters = group.inputs().operands().len() > 2;
    let ring = if has_clusters { cluster(group, 2)? } else { 0..group.size() };
    take(group, Some(ring.start + group.own().wrapping_add(group.number(1)?) % ring.len()))
}

fn vote(group: &Subgroup, kind: OpKind) -> Outcome {
    require_subgroup_scope(group)?;
    Ok(vec![group.reduce(0..group.size(), kind)?])
}

fn combine(group: &Subgroup, kind: OpKind) -> Outcome {
    require_subgroup_scope(group)?;
    let inputs = group.inputs();
    let invocations = match inputs.attr("group_operation").and_then(|attr| GroupOperation::of(inputs.cx(), attr)) {
        Some(GroupOperation::Reduce) => 0..group.size(),
        Some(GroupOperation::InclusiveScan) => 0..group.own() + 1,
        Some(GroupOperation::ClusteredReduce) => cluster(group, 1)?,
        _ => return Err(Stop::Unknown),
    };
    Ok(vec![group.reduce(invocations, kind)?])
}

/// NaNs are skipped, and the result is undefined if there is nothing else.
fn extreme(group: &Subgroup, kind: OpKind) -> Outcome {
    let combined = combine(group, kind)?;
    let inputs = group.inputs().with_operands(&combined);
    inputs.map_floats(|[float]| Ok(if float.is_nan() { Datum::Poison } else { float.into() }))
}
