//! The standard natives for regions, successors and block arguments. A `def` may take the name of one.

use crate::rules::machine::Machine;
use crate::rules::machine::effects::runs_anywhere;
use crate::rules::machine::regions::{inlined_ops, is_defined_in, yielded};
use crate::rules::natives::{Code, Native};
use crate::rules::term::{List, Sort, Term};

natives! { m;
    "regions"(op: Op) -> List = { m.look_through(*op); Some(m.regions_of(*op)) };
    "successors"(op: Op) -> List = Some(m.successors_of(*op));
    "passed"(edge: Edge) -> List = Some(m.value_list(m.graph.view().edge_args(*edge)));
    "arguments"(of: Any) -> List = arguments(m, of);
    "yielded"(region: Region) -> List = m.only_block(*region).map(|block| m.value_list(yielded(&m.graph.view(), block)));
    "op_count"(region: Region) -> Number = Some(m.graph.view().walk_region(*region).count() as i128);
    "is_speculatable"(what: Any) -> Bool = is_speculatable(m, what);
    "is_defined_in"(x: Value, region: Region) -> Bool = Some(is_defined_in(&m.graph.view(), *x, *region));
    "replace_uses"(old: Value, new: Any) -> Op = m.plan_replace_uses(*old, new);
    "retype"(argument: Value, t: Type) -> Op = m.plan_retype(*argument, *t);
    "drop_argument"(argument: Value) -> Op = m.plan_drop_argument(*argument);
    "incoming"(argument: Value) -> List = m.incoming(*argument);
    "add_argument"(beside: Value, values: List, t: Type) -> Any = m.plan_add_argument(*beside, *values, *t);
}

/// The arguments of a region's first block, or of the block that a successor leads to.
fn arguments(machine: &mut Machine, of: &Term) -> Option<List> {
    let body = machine.graph.view().body();
    let block = match *of {
        Term::Region(region) => body.entry(region)?,
        Term::Edge(edge) => body.target(edge),
        _ => return None,
    };
    Some(machine.value_list(body.args(block)))
}

/// Whether an op, or all of a region, may run where it did not before.
fn is_speculatable(machine: &mut Machine, what: &Term) -> Option<bool> {
    let body = machine.graph.view().body();
    match *what {
        Term::Region(region) => {
            let has_branches = body.blocks(region).nth(1).is_some();
            let mut ops = body.entry(region).into_iter().flat_map(|block| inlined_ops(body, block));
            Some(!has_branches && ops.all(|op| runs_anywhere(body, op)))
        }
        Term::Op(op) => Some(runs_anywhere(body, op)),
        Term::Value(value) => Some(runs_anywhere(body, body.defining_op(value)?)),
        _ => None,
    }
}
