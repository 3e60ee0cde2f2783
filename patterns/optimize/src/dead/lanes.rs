//! Dead lanes: the components of vectors, and the members of small composites, that nothing reads.

use spirula::{Body, OpId, Rewriter, Traits, Type, TypeKind, Value};
use spirula_spirv::{build, can_merge, cfg, has_invariant_output, is_debug_info, literals, ops, types};

/// A bit for each lane. A value that has none, or more than fit, is read whole or not at all.
type Lanes = u32;
const ALL: Lanes = Lanes::MAX;

pub(crate) fn remove_dead_lanes(rw: &mut Rewriter) {
    let is_builder = |op| matches!(rw.kind(op), ops::COMPOSITE_INSERT | ops::COMPOSITE_CONSTRUCT | ops::VECTOR_SHUFFLE);
    let builders: Vec<OpId> = rw.walk().filter(|&op| is_builder(op)).collect();
    // Which lanes are read depends on unrelated code, which the way to an `Invariant` output must not.
    if builders.is_empty() || has_invariant_output(rw.view()) {
        return;
    }
    let read = solve(rw);
    for op in builders {
        let result = rw.result(op, 0);
        let lanes = read[rw.result(op, 0).index()];
        if lanes == 0 || lanes == ALL || !can_merge(rw.view(), rw.ty(result)) {
            continue;
        }
        let mut unread = Vec::new();
        pass_on(rw, op, lanes, |index, lanes| unread.extend((lanes == 0).then_some(index)));
        for index in unread {
            let operand = rw.operand(op, index);
            if rw.kind(op) == ops::COMPOSITE_INSERT && index == 0 {
                let whole = rw.operand(op, 1);
                rw.replace(op, &[whole]);
                break;
            }
            let is_free = |def| cfg::is_global(rw, def);
            if !rw.defining_op(operand).is_some_and(is_free)
                && rw.operands(op).iter().filter(|&&v| v == operand).count() == 1
            {
                let ty = rw.ty(operand);
                let undefined = build::undef_at_entry(rw, ty);
                rw.set_operand(op, index, undefined);
            }
        }
    }
}

fn count(body: &Body, ty: Type) -> Option<u32> {
    types::element_count(body.cx(), ty).filter(|&count| count < Lanes::BITS as usize).map(|count| count as u32)
}

fn vector_size(body: &Body, value: Value) -> Option<u32> {
    count(body, body.ty(value)).filter(|_| matches!(body.ty(value).kind(body.cx()), TypeKind::Vector { .. }))
}

/// Whether the op reads of its operands only what is read of its result.
fn is_transparent(body: &Body, op: OpId) -> bool {
    let moves_lanes = matches!(
        body.kind(op),
        ops::COMPOSITE_EXTRACT
            | ops::COMPOSITE_INSERT
            | ops::COMPOSITE_CONSTRUCT
            | ops::VECTOR_SHUFFLE
            | ops::VECTOR_TIMES_SCALAR
            | ops::MLIR_DECORATE
    );
    // A division by an undefined lane would be undefined behaviour.
    moves_lanes
        || body.has(op, Traits::ELEMENTWISE | Traits::PURE)
            && body.results(op).len() == 1
            && vector_size(body, body.result(op, 0)).is_some()
}

/// Tells of each operand of a transparent op which lanes are read, given those of its result.
fn pass_on(body: &Body, op: OpId, lanes: Lanes, mut reads: impl FnMut(usize, Lanes)) {
    let operands = body.operands(op);
    let result = body.result(op, 0);
    let all_if = |lanes: Lanes| if lanes == 0 { 0 } else { ALL };
    match body.kind(op) {
        ops::COMPOSITE_EXTRACT if count(body, body.ty(operands[0])).is_some() => {
            reads(0, literals(body, op, "indices").next().map_or(ALL, |lane| 1 << lane));
        }
        ops::COMPOSITE_INSERT if count(body, body.ty(result)).is_some() => {
            let mut path = literals(body, op, "indices");
            let lane = path.next().map_or(ALL, |lane| 1 << lane);
            reads(0, all_if(lanes & lane));
            reads(1, if path.next().is_none() { lanes & !lane } else { lanes });
        }
        ops::COMPOSITE_CONSTRUCT if count(body, body.ty(result)).is_some() => {
            let mut rest = lanes;
            for (index, &part) in operands.iter().enumerate() {
                let size = vector_size(body, result).and(vector_size(body, part));
                reads(index, size.map_or(all_if(rest & 1), |size| rest & ((1 << size) - 1)));
                rest >>= size.unwrap_or(1);
            }
        }
        ops::VECTOR_SHUFFLE
            if let [Some(first), Some(_), Some(_)] =
                [operands[0], operands[1], result].map(|v| vector_size(body, v)) =>
        {
            let picks = literals(body, op, "components")
                .zip(0..)
                .filter(|&(pick, lane)| lanes >> lane & 1 == 1 && pick != u32::MAX);
            let picked = picks.fold(0_u64, |picked, (pick, _)| picked | 1 << pick);
            reads(0, picked as Lanes & ((1 << first) - 1));
            reads(1, (picked >> first) as Lanes);
        }
        ops::COMPOSITE_EXTRACT | ops::COMPOSITE_INSERT | ops::COMPOSITE_CONSTRUCT | ops::VECTOR_SHUFFLE => {
            (0..operands.len()).for_each(|index| reads(index, ALL));
        }
        _ => {
            let is_alike = |operand| {
                vector_size(body, result).is_some() && vector_size(body, operand) == vector_size(body, result)
            };
            operands
                .iter()
                .enumerate()
                .for_each(|(index, &operand)| reads(index, if is_alike(operand) { lanes } else { ALL }));
        }
    }
}

/// By value, the lanes that are read. Each value's set grows at most once for each lane.
fn solve(body: &Body) -> Vec<Lanes> {
    let (mut read, mut pending) = (vec![0; body.value_bound()], Vec::<(Value, Lanes)>::new());
    for op in body.walk().filter(|&op| !is_transparent(body, op) && !is_debug_info(body, op)) {
        pending.extend(body.operands(op).iter().map(|&value| (value, ALL)));
        while let Some((value, lanes)) = pending.pop() {
            let (old, lanes) = (read[value.index()], read[value.index()] | lanes);
            read[value.index()] = lanes;
            match (body.defining_op(value), body.as_arg(value)) {
                _ if old == lanes => {}
                (Some(def), _) if is_transparent(body, def) => {
                    pass_on(body, def, lanes, |index, lanes| pending.push((body.operand(def, index), lanes)));
                }
                (_, Some((block, index))) => {
                    pending.extend(
                        body.incoming(block).filter_map(|edge| Some((*body.edge_args(edge).get(index)?, lanes))),
                    );
                }
                _ => {}
            }
        }
    }
    read
}
