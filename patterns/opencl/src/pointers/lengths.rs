//! Gives `local` arrays lengths in place of those that clang drops.
//!
//! clang declares a variable that no load, store or index names with the type of whatever its address meets in a
//! select, a phi, a comparison or an async copy: one element, or another array. Such a variable is *doubtful*. It is
//! made as long as its writes can be shown to reach, since what lies beyond is undefined; or as long as its reads can,
//! with the writes beyond that led to a spare place. Otherwise it is refused.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::analysis::Dominance;
use spirula::{Attr, BlockId, Body, Name, OpId, Result, Rewriter, Type, Use, Value};
use spirula_spirv::{StorageClass, keys, ops};

use super::access::{Access, Accesses};
use super::offsets::{Offsets, Sum};
use super::provenance::Provenance;
use super::roots::{Extent, Root, Roots};
use super::{is_cast, is_chain, is_pointer};
use crate::build::{class_of, int_of, pointee};
use crate::module::{Kernel, ops_of};
use crate::sizes::Sizes;

/// The mark on a doubtful variable.
const DOUBTFUL: &str = "opencl.doubtful_length";

/// The size and alignment of the spare place, which is that of the widest access.
const SPARE: u64 = 32;

/// Marks the doubtful variables. This must see each function as clang wrote it, so before any is inlined.
pub(crate) fn mark_doubtful_lengths(module: &mut Rewriter) {
    let functions = module.isolated_ops().into_iter().filter_map(|function| module.inner(function));
    for name in functions.flat_map(doubtful_in).collect::<Vec<_>>() {
        if let Some(variable) = module.symbol(name) {
            module.set_attr(variable, DOUBTFUL, Attr::UNIT);
        }
    }
}

fn doubtful_in(body: &Body) -> Vec<Name> {
    let mut uncast = Vec::new();
    let mut named = FxHashSet::default();
    let is_bitcast = |&op: &OpId| body.kind(op) == ops::BITCAST;
    for op in ops_of(body, ops::ADDRESS_OF) {
        let address = body.result(op, 0);
        let name = body.attr(op, keys::VARIABLE);
        let (Some(name), Some(StorageClass::Workgroup)) =
            (name.and_then(|name| name.as_symbol(body.cx())), class_of(body, address))
        else {
            continue;
        };
        // An index in bytes tells clang nothing of the type.
        let names_type = |pointer, user| match body.kind(user) {
            ops::LOAD | ops::STORE => true,
            kind => is_chain(kind) && pointee(body, pointer) != Some(Type::I8),
        };
        let mut pointers = body.users(address).filter(is_bitcast).map(|cast| body.result(cast, 0)).chain([address]);
        if pointers.any(|pointer| body.users(pointer).any(|user| names_type(pointer, user))) {
            named.insert(name);
        } else if !body.users(address).all(|user| is_bitcast(&user)) {
            uncast.push(name);
        }
    }
    uncast.retain(|name| !named.contains(name));
    uncast
}

/// An access as a sum of indices from a pointer that is no chain.
struct Reach<'a> {
    op: OpId,
    access: &'a Access,
    base: Value,
    /// Sorted, and as they were before they were widened.
    terms: Vec<(Value, i64)>,
    /// Where it ends if the terms are zero.
    end: i64,
}

/// For a list of terms, the blocks that use them to access variables of known length, each with the most that they can
/// add up to if that access is to stay in bounds.
type Witnesses<'a> = FxHashMap<&'a [(Value, i64)], Vec<(BlockId, i64)>>;

pub(super) struct Lengths<'a> {
    pub body: &'a Body,
    pub sizes: &'a Sizes<'a>,
    pub offsets: &'a Offsets,
    pub provenance: &'a Provenance,
}

impl Lengths<'_> {
    /// Lengthens the doubtful roots.
    pub(super) fn restore(&self, kernel: &Kernel, roots: &mut Roots, accesses: &Accesses) -> Result<()> {
        let body = self.body;
        let cx = self.body.cx();
        let is_doubtful = |root: &Root| root.attrs.get(cx, DOUBTFUL).is_some();
        if !roots.all.iter().any(is_doubtful) {
            return Ok(());
        }
        let reaches: Vec<Reach> = body.walk().filter_map(|op| Some(self.reach(op, accesses.get(&op)?))).collect();
        let mut witnesses = Witnesses::default();
        for reach in reaches.iter().filter(|reach| self.starts(reach.base).is_some_and(|[first, _]| first >= 0)) {
            let longest = reach.access.roots.iter().try_fold(0, |longest, &root| match roots.all[root].extent {
                Extent::Bytes(size) if !is_doubtful(&roots.all[root]) => Some(longest.max(size as i64)),
                _ => None,
            });
            if let (Some(longest @ 1..), Some(block)) = (longest, body.parent_block(reach.op)) {
                witnesses.entry(&reach.terms).or_default().push((block, longest.saturating_sub(reach.end)));
            }
        }
        let dominance = Dominance::new(body);
        for (index, root) in roots.all.iter_mut().enumerate().filter(|(_, root)| is_doubtful(root)) {
            let (Extent::Bytes(declared), Some(name)) = (root.extent, root.global) else { continue };
            let furthest = |counts: fn(&Access) -> bool| {
                let mut own =
                    reaches.iter().filter(|reach| counts(reach.access) && reach.access.roots.contains(&index));
                own.try_fold(declared, |far, reach| {
                    Ok(far.max(self.end(&dominance, &witnesses, reach).ok_or(reach.op)?))
                })
            };
            root.extent = Extent::Bytes(match (furthest(|access| access.writes), furthest(|access| access.reads)) {
                (Ok(end), _) => end,
                (Err(_), Ok(end)) => *root.spare.insert(end.next_multiple_of(SPARE)) + SPARE,
                (Err(write), Err(_)) => {
                    let (name, advice) = (cx.str(name), "also store to one of its elements by name");
                    let why = format!("indexes `{name}`, whose length clang has dropped; {advice}");
                    return Err(kernel.refuse(body, write, why));
                }
            });
        }
        Ok(())
    }

    /// The furthest that an access may end from the start of its root.
    fn end(&self, dominance: &Dominance, witnesses: &Witnesses, reach: &Reach) -> Option<u64> {
        let block = self.body.parent_block(reach.op)?;
        let alike = witnesses.get(&reach.terms[..]).into_iter().flatten();
        let witnessed = alike.filter(|&&(other, _)| dominance.dominates(other, block)).map(|&(_, room)| room);
        let sum = witnessed.chain(self.largest_sum(dominance, reach)).min()?;
        Some(sum.checked_add(self.starts(reach.base)?[1])?.checked_add(reach.end)?.max(0) as u64)
    }

    /// The pointer that chains and casts lead from, and what they add to it.
    fn split(&self, mut pointer: Value) -> (Value, Sum) {
        let body = self.body;
        let mut sum = Sum::default();
        while let Some(op) = body.defining_op(pointer) {
            if is_chain(body.kind(op)) {
                sum = sum.plus_sum(self.offsets.step(op));
            } else if !is_cast(body, op) || !is_pointer(body, body.operand(op, 0)) {
                break;
            }
            pointer = body.operand(op, 0);
        }
        (pointer, sum)
    }

    fn reach<'a>(&self, op: OpId, access: &'a Access) -> Reach<'a> {
        let (base, sum) = self.split(access.pointer);
        let mut terms = Vec::from_iter(sum.terms().iter().map(|&(index, factor)| (self.unwidened(index), factor)));
        terms.sort_unstable_by_key(|&(index, factor)| (index.index(), factor));
        let end = sum.constant().saturating_add(self.sizes.size(access.ty).unwrap_or(0) as i64);
        Reach { op, access, base, terms, end }
    }

    /// An index into `local` memory fits 32 bits, so it does not matter how it gets more.
    fn unwidened(&self, index: Value) -> Value {
        let body = self.body;
        let conversion = body.defining_op(index).filter(|&op| matches!(body.kind(op), ops::S_CONVERT | ops::U_CONVERT));
        let source = conversion.map(|op| body.operand(op, 0));
        source.filter(|&source| body.ty(source) == Type::I32 && body.ty(index) == Type::I64).unwrap_or(index)
    }

    /// The least and the greatest offset in its root that a pointer may have, if it is a choice among fixed ones.
    fn starts(&self, pointer: Value) -> Option<[i64; 2]> {
        let (body, mut range) = (self.body, None::<[i64; 2]>);
        let mut pending = vec![pointer];
        let mut seen = FxHashSet::default();
        while let Some(pointer) = pending.pop() {
            if !seen.insert(pointer) || self.provenance.roots(pointer).next().is_none() {
                continue;
            }
            if let Some((_, offset)) = self.offsets.in_root(pointer) {
                let offset = offset.as_constant()?;
                range = Some(range.map_or([offset; 2], |[low, high]| [low.min(offset), high.max(offset)]));
                continue;
            }
            let (base, step) = self.split(pointer);
            step.as_constant().filter(|&step| step == 0)?;
            match body.defining_op(base) {
                None => pending.extend(body.incoming_values(base)),
                Some(select) if body.kind(select) == ops::SELECT => pending.extend(&body.operands(select)[1..]),
                Some(_) => return None,
            }
        }
        range
    }

    /// The most that the terms of an access can add up to, going by masks and by the conditions around it.
    fn largest_sum(&self, dominance: &Dominance, reach: &Reach) -> Option<i64> {
        let body = self.body;
        let block = self.body.parent_block(reach.op)?;
        let limit = |op| int_of(body, *body.operands(op).get(1)?).filter(|&limit| limit >= 0);
        let is_guard = |branch: OpId| {
            let taken = (body.kind(branch) == ops::BRANCH_CONDITIONAL).then(|| body.target(body.edges(branch)[0]));
            taken.is_some_and(|taken| body.incoming(taken).nth(1).is_none() && dominance.dominates(taken, block))
        };
        let guarded = |at: Use| {
            let test =
                Some(body.user(at)).filter(|&op| matches!(body.kind(op), ops::U_LESS_THAN | ops::S_LESS_THAN))?;
            let tests = |at: Use| body.as_operand(at) == Some(0) && is_guard(body.user(at));
            body.uses(body.result(test, 0)).any(tests).then_some(limit(test)? - 1)
        };
        let largest = |index: Value| {
            let own = body.defining_op(index).and_then(|op| match body.kind(op) {
                ops::BITWISE_AND => limit(op),
                ops::U_MOD | ops::S_REM => Some(limit(op)? - 1),
                _ => None,
            });
            body.uses(index).filter_map(guarded).chain(own).min()
        };
        reach
            .terms
            .iter()
            .try_fold(0_i64, |sum, &(index, factor)| sum.checked_add(largest(index)?.checked_mul(factor)?))
    }
}
