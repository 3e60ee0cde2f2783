//! Copy propagation of arrays and structs: a local that only holds a copy of constant memory is read from there.

use smallvec::SmallVec;
use spirula::analysis::Dominance;
use spirula::{Body, NewOp, OpId, Rewriter, Type, Value};
use spirula_spirv::{
    Decoration, PointerType, StorageClass, accesses, attrs, build, is_debug_info, literals, ops, types,
};

use super::places::{Memory, Sharing, indices, number};

/// How many ops a copy may be put together from.
const BUDGET: usize = 4096;
const DEPTH: usize = 16;

/// Some of what a load gave: its address, and the members taken of that.
#[derive(Clone, PartialEq)]
struct Source {
    load: OpId,
    members: SmallVec<[u32; 4]>,
}

pub(crate) fn propagate_copies(rw: &mut Rewriter) {
    let mut memory = Memory::default();
    for variable in rw.walk().filter(|&op| rw.kind(op) == ops::VARIABLE).collect::<Vec<_>>() {
        propagate(rw, &mut memory, variable);
    }
}

/// Gives `None` if the variable stays.
fn propagate(rw: &mut Rewriter, memory: &mut Memory, variable: OpId) -> Option<()> {
    let address = rw.result(variable, 0);
    if memory.root(rw.view(), address).sharing != Sharing::Local {
        return None;
    }
    let users = accesses(rw, address).into_iter().filter(|&(op, _)| !is_debug_info(rw, op));
    let (stores, loads): (Vec<_>, Vec<_>) = users.partition(|&(op, _)| rw.kind(op) == ops::STORE);
    let &[(store, to)] = &stores[..] else { return None };
    let source = source(rw, rw.operand(store, 1), &mut { BUDGET }, DEPTH).filter(|_| to == address)?;
    let root = memory.root_of_access(rw.view(), source.load);
    let original = rw.operand(source.load, 0);
    let picks_binding = root.is_binding_array && indices(rw, original).is_empty();
    if root.sharing != Sharing::Constant || picks_binding || is_non_uniform(rw, source.load) {
        return None;
    }
    let dominance = rw.analysis::<Dominance>();
    let follows_store = |op| match rw.parent_block(store).zip(rw.parent_block(op)) {
        Some((first, second)) if first != second => dominance.dominates(first, second),
        _ => rw.is_before(store, op),
    };
    // Vulkan lets push constants be indexed only by what is the same for every invocation.
    let is_pushed = types::storage_class(rw.cx(), rw.ty(original)) == Some(StorageClass::PushConstant);
    let fits = |&(op, from): &(OpId, Value)| {
        follows_store(op)
            && (!is_pushed || indices(rw, from).into_iter().all(|index| number(rw, index).is_some()))
            && rw.attr(op, "memory_access").is_none()
            && type_at(rw, &source, from) == Some(rw.ty(rw.result(op, 0)))
    };
    if !loads.iter().all(fits) {
        return None;
    }
    loads.into_iter().for_each(|(load, from)| redirect(rw, &source, load, from));
    rw.erase(store);
    Some(())
}

/// Whether the load may pick a descriptor that is not the same for all invocations.
fn is_non_uniform(body: &Body, load: OpId) -> bool {
    let derived = std::iter::successors(Some(load), |&op| body.defining_op(*body.operands(op).first()?));
    derived.take(DEPTH).any(|op| Decoration::NonUniform.is_in(body.cx(), body.attrs(op)))
}

/// The part of a load that a value equals, even if it was taken apart and put together again.
fn source(body: &Body, value: Value, budget: &mut usize, depth: usize) -> Option<Source> {
    let op = body.defining_op(value)?;
    let depth = depth.checked_sub(1)?;
    *budget = budget.checked_sub(1)?;
    match body.kind(op) {
        ops::LOAD => {
            Some(Source { load: op, members: SmallVec::new() }).filter(|_| body.attr(op, "memory_access").is_none())
        }
        ops::COPY_LOGICAL => source(body, body.operand(op, 0), budget, depth),
        ops::COMPOSITE_EXTRACT => {
            let mut whole = source(body, body.operand(op, 0), budget, depth)?;
            whole.members.extend(literals(body, op, "indices"));
            Some(whole)
        }
        ops::COMPOSITE_CONSTRUCT => {
            let mut whole: Option<Source> = None;
            for (&part, index) in body.operands(op).iter().zip(0..) {
                let mut part = source(body, part, budget, depth)?;
                part.members.pop().filter(|&member| member == index)?;
                if *whole.get_or_insert_with(|| part.clone()) != part {
                    return None;
                }
            }
            let count = |ty| types::element_count(body.cx(), ty);
            whole.filter(|whole| {
                member_type(body, whole).and_then(count) == Some(body.operands(op).len())
                    && count(body.ty(value)) == Some(body.operands(op).len())
            })
        }
        _ => None,
    }
}

fn member_type(body: &Body, source: &Source) -> Option<Type> {
    let loaded = body.ty(body.result(source.load, 0));
    source.members.iter().try_fold(loaded, |ty, &member| types::element(body.cx(), ty, member as usize))
}

/// The type of what the source has where the copy has the address `from`. They may differ in layout, or in kind.
fn type_at(body: &Body, source: &Source, from: Value) -> Option<Type> {
    let step = |ty, index| match number(body, index) {
        None if spirula_spirv::StructType::of(body.cx(), ty).is_some() => None,
        index => types::element(body.cx(), ty, index.unwrap_or(0) as usize),
    };
    indices(body, from).into_iter().try_fold(member_type(body, source)?, step)
}

fn redirect(rw: &mut Rewriter, source: &Source, load: OpId, from: Value) {
    let cx = rw.cx();
    let base = rw.operand(source.load, 0);
    let class = types::storage_class(cx, rw.ty(base)).expect("a load takes a pointer");
    let mut operands = vec![base];
    operands
        .extend(source.members.iter().map(|&member| build::constant_at_entry(rw, Type::I32, attrs::word(cx, member))));
    operands.extend(indices(rw, from));
    let ty = PointerType::get(cx, rw.ty(rw.result(load, 0)), class);
    let address = rw.before(load).value(NewOp::new(ops::ACCESS_CHAIN).operands(&operands).result(ty));
    rw.set_operand(load, 0, address);
}
