//! Checks the ops that compare or subtract addresses, since the host decides where buffer arguments lie.
//!
//! Two buffer arguments may be one buffer, or overlap, or be null, and a shader cannot find that out. So the host is
//! asked, as `identities` tells. The distance between two buffers has no answer, and is refused.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, OpId, Result, Type, Value};
use spirula_spirv::ops;

use super::provenance::Origin;
use super::{Analyses, is_pointer};
use crate::build::int_of;
use crate::module::Kernel;

/// How many pairs of values are followed back from one comparison, which bounds its cost.
const MAX_PAIRS: usize = 4096;

const NO_DISTANCE: &str = "computes with pointers into different buffer arguments, other than to compare them, \
                           and spirula gives a pointer no real address";
const NULL_UNTOLD: &str = "tests a buffer argument for null, and clvk does not tell a shader whether it is; \
                           if it never is, build with `-distinct-buffers`";
const OVERLAP_UNTOLD: &str = "compares pointers into different buffer arguments, and clvk does not tell a shader whether \
                              they overlap; if they never do, build with `-distinct-buffers`";

/// What a kernel needs to know from its host.
#[derive(Default)]
pub(super) struct Questions {
    /// The buffer arguments that it compares with null or with each other.
    pub buffers: FxHashSet<usize>,
    /// The ops that compare them with each other.
    pub comparisons: FxHashSet<OpId>,
}

struct Comparisons<'a> {
    known: &'a Analyses<'a>,
    body: &'a Body,
    /// The place of each op in dominance order.
    order: FxHashMap<OpId, usize>,
    written: FxHashSet<usize>,
}

/// The ops that copies were expanded to are passed over, since their comparisons only choose a direction.
pub(super) fn check(
    known: &Analyses,
    kernel: &Kernel,
    from_copies: &FxHashSet<OpId>,
    can_ask: bool,
) -> Result<Questions> {
    let body = known.body;
    let ops = body.ops_in_dominance_order();
    let writes = known.accesses.values().filter(|access| access.writes);
    let comparisons = Comparisons {
        known,
        body,
        order: ops.iter().enumerate().map(|(place, &op)| (op, place)).collect(),
        written: writes.flat_map(|access| &access.roots).copied().collect(),
    };
    let mut questions = Questions::default();
    for op in ops.into_iter().filter(|op| !from_copies.contains(op)) {
        let Some((lhs, rhs)) = comparisons.compared_by(op) else { continue };
        let is_test = body.ty(body.result(op, 0)) == Type::I1;
        for (address, other) in [(lhs, rhs), (rhs, lhs)] {
            if is_test && comparisons.may_be_null(other) {
                questions.buffers.extend(comparisons.buffers(address));
            }
        }
        if !can_ask && !questions.buffers.is_empty() {
            return Err(kernel.refuse(body, op, NULL_UNTOLD));
        }
        if !comparisons.is_address(lhs) || !comparisons.is_address(rhs) || comparisons.is_decidable(lhs, rhs) {
            continue;
        }
        if !is_test || !comparisons.is_whole_address(lhs) {
            return Err(kernel.refuse(body, op, NO_DISTANCE));
        }
        if !can_ask {
            return Err(kernel.refuse(body, op, OVERLAP_UNTOLD));
        }
        questions.buffers.extend(comparisons.buffers(lhs).chain(comparisons.buffers(rhs)));
        questions.comparisons.insert(op);
    }
    Ok(questions)
}

impl Comparisons<'_> {
    /// The operands of an op that compares pointers, or that computes with an address as a number.
    fn compared_by(&self, op: OpId) -> Option<(Value, Value)> {
        let &[lhs, rhs] = self.body.operands(op) else { return None };
        let compares_pointers = matches!(self.body.kind(op), ops::PTR_EQUAL | ops::PTR_NOT_EQUAL | ops::PTR_DIFF);
        let has_number = self.known.numbers.contains_key(&lhs) || self.known.numbers.contains_key(&rhs);
        let counts = compares_pointers || has_number;
        (counts && self.body.results(op).len() == 1).then_some((lhs, rhs))
    }

    fn is_address(&self, value: Value) -> bool {
        is_pointer(self.body, value) || self.known.numbers.contains_key(&value)
    }

    /// Whether a value is a pointer, or all the bits of one address.
    fn is_whole_address(&self, value: Value) -> bool {
        let width = |ty: Type| ty.bit_width(self.body.cx());
        let is_wide = width(self.body.ty(value)) >= width(self.known.sizes.address);
        is_pointer(self.body, value) || is_wide && self.known.numbers.get(&value) == Some(&1)
    }

    fn may_be_null(&self, value: Value) -> bool {
        int_of(self.body, value) == Some(0) || self.known.provenance.origins(value).contains(&Origin::Null)
    }

    /// The buffer arguments that an address may lie in.
    fn buffers(&self, address: Value) -> impl Iterator<Item = usize> + Clone {
        self.known.provenance.roots(address).filter(|&root| self.known.roots.all[root].is_buffer_argument())
    }

    /// Whether the result does not depend on how the host's buffers overlap.
    fn is_decidable(&self, lhs: Value, rhs: Value) -> bool {
        let cx = self.body.cx();
        let pairs = || self.buffers(lhs).flat_map(|left| self.buffers(rhs).map(move |right| [left, right]));
        let are_apart = |pair: [usize; 2]| {
            let is_restrict = pair.iter().any(|&root| !self.known.roots.all[root].may_be_aliased(cx));
            is_restrict && pair.iter().any(|root| self.written.contains(root))
        };
        // `p == a` asks which of several buffers `p` was set to, and `restrict` settles that. `a == b` asks whether
        // the host passed one buffer twice, which `restrict` allows if the kernel then uses only one of the two.
        let asks_which = pairs().any(|[left, right]| left == right);
        let is_settled = asks_which && pairs().all(|pair| pair[0] == pair[1] || are_apart(pair));
        is_settled || self.lie_in_one_buffer(lhs, rhs)
    }

    /// Whether two addresses never lie in different buffer arguments, as `p` and `p + n` do not, whatever `p` is.
    ///
    /// It follows both back to where they meet. The one that is defined later is taken apart first, so that both
    /// always belong to the same iteration of any loop. A pair that comes round again adds nothing new.
    fn lie_in_one_buffer(&self, lhs: Value, rhs: Value) -> bool {
        let mut pending = vec![(lhs, rhs)];
        let mut seen = FxHashSet::default();
        while let Some((lhs, rhs)) = pending.pop() {
            let may_differ = self.buffers(lhs).any(|left| self.buffers(rhs).any(|right| left != right));
            if lhs == rhs || !may_differ || !seen.insert((lhs, rhs)) {
                continue;
            }
            let is_lhs_later = self.place_of(lhs) > self.place_of(rhs);
            let (later, earlier) = if is_lhs_later { (lhs, rhs) } else { (rhs, lhs) };
            let sources = self.sources(later);
            if sources.is_empty() || seen.len() > MAX_PAIRS {
                return false;
            }
            if self.are_chosen_together(later, earlier) {
                pending.extend(sources.into_iter().zip(self.sources(earlier)));
            } else {
                pending.extend(sources.into_iter().map(|source| (source, earlier)));
            }
        }
        true
    }

    /// Orders values so that each comes after those that dominate it.
    fn place_of(&self, value: Value) -> (Option<usize>, bool) {
        let body = self.body;
        let defining_op = body.defining_op(value);
        let op = defining_op.or_else(|| body.first_op(body.defining_block(value)?));
        (op.and_then(|op| self.order.get(&op).copied()), defining_op.is_some())
    }

    /// The values that an address may be derived from. There are none if it comes from memory, or is a root's own.
    fn sources(&self, address: Value) -> Vec<Value> {
        let body = self.body;
        let Some(op) = body.defining_op(address) else { return body.incoming_values(address).collect() };
        match body.kind(op) {
            ops::LOAD => Vec::new(),
            ops::SELECT => body.operands(op)[1..].to_vec(),
            _ => body.operands(op).iter().copied().filter(|&operand| self.is_address(operand)).collect(),
        }
    }

    /// Whether two values are arguments of one block, or selects on one condition.
    fn are_chosen_together(&self, first: Value, second: Value) -> bool {
        let body = self.body;
        let block = |value| body.as_arg(value).map(|(block, _)| block);
        let condition = |value| {
            let select = body.defining_op(value).filter(|&op| body.kind(op) == ops::SELECT)?;
            Some(body.operand(select, 0))
        };
        let share_block = block(first).is_some() && block(first) == block(second);
        let share_condition = condition(first).is_some() && condition(first) == condition(second);
        share_block || share_condition
    }
}
