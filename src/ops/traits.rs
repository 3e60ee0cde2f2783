//! The facts about an op that passes ask for, in place of its name.

use std::fmt;
use std::ops::{BitAnd, BitOr};

/// What is true of every op of one kind: a set, built with `|`. An op with no effect trait has unknown effects.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Traits(u32);

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident;)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }

        impl Traits {
            $($(#[$doc])* pub const $name: Self = Self(1 << Bit::$name as u32);)*

            /// Every trait.
            pub(crate) const ALL: Self = Self(0 $(| Self::$name.0)*);

            /// Each trait of the set, with its name.
            pub(crate) fn members(self) -> impl Iterator<Item = (&'static str, Self)> {
                [$((stringify!($name), Self::$name)),*].into_iter().filter(move |named| self.contains(named.1))
            }
        }
    };
}

traits! {
    /// Ends a block.
    TERMINATOR;
    /// A terminator that gives its operands to the op around it.
    YIELDS;
    /// Its one region uses no value from outside, and lives in a [`Body`](crate::Body) of its own.
    ISOLATED;
    /// An isolated op whose ops are found by name.
    SYMBOL_TABLE;
    /// Defines the symbol in its `sym_name` attribute.
    SYMBOL;
    /// An isolated op with a `function_type` attribute that matches its entry block. Function passes run on it.
    FUNCTION;
    /// Gives a constant.
    CONSTANT;
    /// Its first two operands may trade places.
    COMMUTATIVE;
    /// Works lane by lane on vectors and tensors.
    ELEMENTWISE;
    /// Its blocks need no terminator.
    NO_TERMINATOR;
    /// Each of its regions has at most one block.
    SINGLE_BLOCK;
    /// In its regions a use may come before its definition.
    GRAPH_REGION;
    /// Its successors only name blocks: it is no terminator, and control does not go there.
    LABELS;
    /// No dialect defines it.
    UNREGISTERED;
    /// The places of its blocks give them roles, so even one that control cannot reach must stay.
    FIXED_BLOCKS;
    /// The ops in its regions are part of what it says, so passes neither rewrite them nor share their results.
    VERBATIM;
    /// A terminator that leaves the function. Its operands are the results.
    RETURNS;
    /// Runs its regions any number of times, so that what does not vary in them may move in front of it. With
    /// [`LABELS`](Self::LABELS), it says that of the loop which the op's block heads.
    LOOP;
    /// Is a part of what the op around it gives, so it stays although nothing uses it and it touches no memory.
    PINNED;

    /// Touches no memory.
    NO_EFFECT;
    /// Reads memory.
    READS;
    /// Writes memory.
    WRITES;
    /// Its result is new memory.
    ALLOCATES;
    /// Frees memory.
    FREES;
    /// Its effects are those of the ops in its regions.
    RECURSIVE_EFFECTS;
    /// May run where it did not before: it ends, and has no undefined behaviour.
    SPECULATABLE;
    /// Depends on which other invocations run it too, so the control flow around it must stay.
    CONVERGENT;
}

impl Traits {
    /// Each trait with the word for it in dialect files and rules.
    pub(crate) fn words() -> impl Iterator<Item = (String, Self)> {
        let declarable = Self::ALL.members().filter(|(_, traits)| *traits != Self::UNREGISTERED);
        declarable.chain([("PURE", Self::PURE)]).map(|(name, traits)| (name.to_lowercase(), traits))
    }

    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Has no effect and is speculatable.
    pub const PURE: Self = Self::NO_EFFECT.union(Self::SPECULATABLE);

    /// Every way to touch memory.
    pub(crate) const MEMORY: Self = Self::READS.union(Self::WRITES).union(Self::ALLOCATES).union(Self::FREES);
    /// The mark of an op whose [effects](crate::OpDef::effects) are worked out op by op.
    pub(crate) const EFFECTS_VARY: Self = Self(1 << 30);
    /// A body's mark on an erased op.
    pub(crate) const ERASED: Self = Self(1 << 31);

    /// `self | other`, for a constant.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether this has all of `other`.
    #[inline(always)]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether this has any of `other`.
    #[inline(always)]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitAnd for Traits {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl fmt::Debug for Traits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.members().map(|named| named.0)).finish()
    }
}
