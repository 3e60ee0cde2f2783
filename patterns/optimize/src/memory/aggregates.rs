//! Splits structs and arrays that are copied whole into the members that are used.
//!
//! The values and local variables that one aggregate flows through form a *web*. If nothing but single members ever
//! leaves a web, each member that does gets a flow of its own, and the whole copies die. This pays where few members
//! are used, and is needed where a member is an image or another resource.

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, Context, NewOp, OpId, Rewriter, Type, TypeKind, Value, View};
use spirula_spirv::{
    ArrayType, Decoration, MergeResources, StructType, accesses, attrs, build, is_access_chain, is_debug_info,
    literals, ops, types,
};

use super::members::{Members, member_address, origin};
use super::places::number;
use crate::hlsl::Resources;

/// An aggregate counts as large from this many members on. `--sroa` splits the variables of smaller ones anyway.
const LARGE: usize = 17;
/// The most members of a large aggregate that may be in use.
const FEW: usize = 100;

/// Splits one level of each web that can be, and tells whether there was any.
pub(crate) fn split_aggregates(rw: &mut Rewriter) -> bool {
    let cx = rw.cx();
    let must_split = rw.view().setting::<MergeResources>().is_some();
    let mut resources = Resources::new(rw.view());
    let mut seen = FxHashSet::default();
    let mut webs = Vec::new();
    for op in rw.walk() {
        let (start, ty) = match rw.kind(op) {
            ops::COMPOSITE_EXTRACT => (rw.operand(op, 0), rw.ty(rw.operand(op, 0))),
            ops::VARIABLE => (rw.result(op, 0), build::pointee(rw, rw.result(op, 0)).unwrap_or(Type::NONE)),
            _ => continue,
        };
        let Some(count) = member_count(cx, ty) else { continue };
        let is_needed = must_split && resources.is_in(ty);
        if (is_needed || count >= LARGE)
            && !seen.contains(&start)
            && let Some(web) = Web::around(rw.view(), start, &mut seen)
            && (is_needed || web.used.len() <= FEW.min(count / 4))
            && web
                .used
                .iter()
                .all(|&index| types::element(cx, ty, index as usize).is_some() && (index as usize) < count)
        {
            webs.push(web);
        }
    }
    let version = rw.version();
    webs.into_iter().for_each(|web| web.split(rw));
    rw.version() != version
}

fn member_count(cx: &Context, ty: Type) -> Option<usize> {
    let is_aggregate = matches!(ty.kind(cx), TypeKind::Dialect(_))
        && (StructType::of(cx, ty).is_some() || ArrayType::of(cx, ty).is_some());
    is_aggregate.then(|| types::element_count(cx, ty))?
}

/// Whether a load or store has no memory operands, which would have to be worked out for each member.
pub(super) fn is_bare(body: &Body, op: OpId) -> bool {
    body.attr(op, "memory_access").is_none()
}

#[derive(Default)]
struct Web {
    /// The members that leave it, in rising order.
    used: Vec<u32>,
    extracts: Vec<OpId>,
    /// The stores of the whole aggregate to its variables.
    stores: Vec<OpId>,
}

impl Web {
    /// The web of a value or of a variable's address, unless the whole aggregate is needed somewhere.
    fn around(view: View, start: Value, seen: &mut FxHashSet<Value>) -> Option<Self> {
        let mut web = Self::default();
        let mut is_closed = true;
        let mut pending = vec![start];
        while let Some(value) = pending.pop() {
            if seen.insert(value) {
                is_closed &= match build::pointee(&view, value) {
                    Some(_) => web.visit_variable(view, value, &mut pending),
                    None => web.visit_value(view, value, &mut pending),
                };
            }
        }
        web.used.sort_unstable();
        web.used.dedup();
        is_closed.then_some(web)
    }

    fn visit_variable(&mut self, view: View, address: Value, pending: &mut Vec<Value>) -> bool {
        let is_volatile =
            view.defining_op(address).is_some_and(|op| Decoration::Volatile.is_in(view.cx(), view.attrs(op)));
        let mut is_closed = !is_volatile;
        for user in view.users(address) {
            match view.kind(user) {
                ops::LOAD if is_bare(&view, user) => pending.push(view.result(user, 0)),
                ops::STORE if is_bare(&view, user) && view.operand(user, 1) != address => {
                    self.stores.push(user);
                    pending.push(view.operand(user, 1));
                }
                _ if is_access_chain(&view, user) => {
                    let index = view.operands(user).get(1).and_then(|&index| number(&view, index));
                    let index = index.and_then(|index| u32::try_from(index).ok());
                    let only_writes = |(op, at)| view.kind(op) == ops::STORE && view.operand(op, 1) != at;
                    let is_read = !accesses(&view, view.result(user, 0)).into_iter().all(only_writes);
                    self.used.extend(index.filter(|_| is_read));
                    is_closed &= index.is_some();
                }
                _ => is_closed &= is_debug_info(&view, user),
            }
        }
        is_closed
    }

    fn visit_value(&mut self, view: View, value: Value, pending: &mut Vec<Value>) -> bool {
        let is_variable = |address| view.defining_op(address).is_some_and(|op| view.kind(op) == ops::VARIABLE);
        pending.extend(view.incoming_values(value));
        if let Some(op) = view.defining_op(value) {
            match (view.kind(op), view.operands(op)) {
                // Webs may share a constant, which says nothing of any of them.
                (ops::CONSTANT | ops::UNDEF, _) => return true,
                (ops::LOAD, &[address]) if is_variable(address) => pending.push(address),
                (ops::COPY_OBJECT | ops::COPY_LOGICAL | ops::MLIR_DECORATE, &[source]) => pending.push(source),
                (ops::COMPOSITE_INSERT | ops::SELECT, [_, sources @ ..]) => pending.extend(sources),
                _ => {}
            }
        }
        let mut is_closed = true;
        for at in view.uses(value) {
            let user = view.user(at);
            match (view.kind(user), view.as_operand(at)) {
                (_, None) => match view.receiving_arg(at) {
                    Some(argument) => pending.push(argument),
                    None => is_closed = false,
                },
                (ops::COMPOSITE_EXTRACT, _) if let Some(index) = literals(&view, user, "indices").next() => {
                    self.used.push(index);
                    self.extracts.push(user);
                }
                (ops::COPY_OBJECT | ops::COPY_LOGICAL | ops::MLIR_DECORATE | ops::SELECT, _)
                | (ops::COMPOSITE_INSERT, Some(1)) => pending.push(view.result(user, 0)),
                (ops::STORE, _) if is_variable(view.operand(user, 0)) => pending.push(view.operand(user, 0)),
                _ => is_closed &= is_debug_info(&view, user),
            }
        }
        is_closed
    }

    fn split(self, rw: &mut Rewriter) {
        let mut members = Members::default();
        for store in self.stores {
            for &index in &self.used {
                let value = members.get(rw, rw.operand(store, 1), index);
                let address = member_address(rw.before(store), store, index);
                build::store(rw, address, value);
            }
            rw.erase(store);
        }
        let mut replacements = Vec::new();
        for op in self.extracts {
            let (whole, path) = (rw.operand(op, 0), Vec::from_iter(literals(rw, op, "indices")));
            if origin(rw.view(), whole, path[0]).is_some() {
                replacements.push((op, members.get(rw, whole, path[0]), path));
            }
        }
        members.finish(rw);
        // One extract may be the member that another is replaced by, so each is first made to use its own.
        for (op, member, _) in &replacements {
            rw.set_operand(*op, 0, *member);
        }
        for (op, _, path) in replacements {
            let member = rw.operand(op, 0);
            if path.len() > 1 {
                let rest = attrs::words(rw.cx(), &path[1..]);
                rw.set_attr(op, "indices", rest);
            } else {
                let member = keep_non_uniform(rw, op, member);
                rw.replace(op, &[member]);
            }
        }
    }
}

fn keep_non_uniform(rw: &mut Rewriter, op: OpId, value: Value) -> Value {
    if !Decoration::NonUniform.is_in(rw.cx(), rw.attrs(op)) {
        return value;
    }
    let copy = NewOp::new(ops::COPY_OBJECT).attr(Decoration::NonUniform.key(), Attr::UNIT);
    let copy = copy.operands(&[value]).result(rw.ty(value));
    rw.before(op).value(copy)
}
