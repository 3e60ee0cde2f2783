//! Which memory an op touches, operand by operand, and whether two values may name the same memory.

use smallvec::SmallVec;

use crate::{Attr, Body, OpDef, OpId, Traits, Value};

/// The operands through which an op touches memory, and how.
#[derive(Clone, Default)]
struct Accesses(Vec<(Box<str>, Traits)>);

/// Where the memory of an op's result comes from.
enum Source {
    Operand(Box<str>),
    Global(Box<str>),
}

impl OpDef {
    /// Says that the op reads the memory of this operand. It then reads no other, unless that is declared too.
    pub fn reads(self, operand: &str) -> Self {
        self.touches(operand, Traits::READS)
    }

    /// Says the same of writing.
    pub fn writes(self, operand: &str) -> Self {
        self.touches(operand, Traits::WRITES)
    }

    /// Says the same of freeing.
    pub fn frees(self, operand: &str) -> Self {
        self.touches(operand, Traits::FREES)
    }

    fn touches(self, operand: &str, kind: Traits) -> Self {
        let mut accesses = self.interface::<Accesses>().cloned().unwrap_or_default();
        accesses.0.push((operand.into(), kind));
        self.traits(kind).with(accesses)
    }

    /// Says that the op's result names the memory of this operand, or a part of it.
    pub fn view_of(self, operand: &str) -> Self {
        self.with(Source::Operand(operand.into()))
    }

    /// Says that the op's result names the memory of the symbol in this attribute, which no other symbol shares.
    pub fn address_of(self, attribute: &str) -> Self {
        self.with(Source::Global(attribute.into()))
    }
}

/// One way in which an op touches memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct MemoryEffect {
    /// [`Traits::READS`], [`Traits::WRITES`] or [`Traits::FREES`].
    pub kind: Traits,
    /// The operand whose memory it is; `None` if it may be any.
    pub memory: Option<Value>,
}

/// How an op itself touches memory, without what is in its regions. One with unknown effects touches any, in every way.
pub fn memory_effects(body: &Body, op: OpId) -> Vec<MemoryEffect> {
    let own = body.own_effects(op);
    let declared = body.def(op).interface::<Accesses>().map_or(&[][..], |accesses| &accesses.0);
    let mut effects = Vec::new();
    for kind in [Traits::READS, Traits::WRITES, Traits::FREES].into_iter().filter(|&kind| own.contains(kind)) {
        let names = SmallVec::<[_; 2]>::from_iter(declared.iter().filter(|access| access.1 == kind));
        if names.is_empty() {
            effects.push(MemoryEffect { kind, memory: None });
        }
        let operands = names.iter().flat_map(|(name, _)| body.operand_group(op, name));
        effects.extend(operands.map(|&operand| MemoryEffect { kind, memory: Some(operand) }));
    }
    effects
}

/// Whether an op, or any in its regions, may touch the memory of a value in one of the ways in `kinds`.
pub fn may_touch(body: &Body, op: OpId, memory: Value, kinds: Traits) -> bool {
    let is_hit = |effect: MemoryEffect| {
        kinds.contains(effect.kind) && effect.memory.is_none_or(|other| alias(body, memory, other) != Alias::No)
    };
    body.walk_op(op).any(|inner| memory_effects(body, inner).into_iter().any(is_hit))
}

/// Whether two values name the same memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Alias {
    /// They have no byte in common.
    No,
    /// They might.
    May,
    /// They are the same.
    Must,
}

/// Compares where two values' memory comes from. Allocations and globals are apart from each other, and an allocation
/// is apart from the function's arguments. Indices and offsets are not looked at.
pub fn alias(body: &Body, a: Value, b: Value) -> Alias {
    if a == b {
        return Alias::Must;
    }
    match (origin(body, a), origin(body, b)) {
        (Origin::Unknown, _) | (_, Origin::Unknown) => Alias::May,
        (Origin::Argument, Origin::Global(_)) | (Origin::Global(_), Origin::Argument) => Alias::May,
        (a, b) if a == b => Alias::May,
        _ => Alias::No,
    }
}

#[derive(PartialEq)]
enum Origin {
    Allocation(OpId),
    Global(Attr),
    /// Memory that was there before the body was entered.
    Argument,
    Unknown,
}

/// How many views deep the search goes, so that one question costs a bounded amount.
const MAX_VIEWS: usize = 64;

fn origin(body: &Body, mut value: Value) -> Origin {
    for _ in 0..MAX_VIEWS {
        let Some(op) = body.defining_op(value) else {
            let is_argument = body.defining_block(value) == body.entry(body.root());
            return if is_argument { Origin::Argument } else { Origin::Unknown };
        };
        match body.def(op).interface::<Source>() {
            Some(Source::Operand(name)) => value = body.named_operand(op, name),
            Some(Source::Global(name)) => return body.attr(op, name).map_or(Origin::Unknown, Origin::Global),
            None if body.has(op, Traits::ALLOCATES) && body.results(op).len() == 1 => return Origin::Allocation(op),
            None => break,
        }
    }
    Origin::Unknown
}
