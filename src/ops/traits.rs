//! The facts about an op that passes ask for, in place of its name.

bitflags::bitflags! {
    /// What is true of every op of one kind. An op with none of the effect traits has unknown effects.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Traits: u32 {
        /// Ends a block.
        const TERMINATOR = 1;
        /// A terminator that gives its operands to the op around it.
        const RETURN = 1 << 1;
        /// Its one region uses no value from outside, and lives in a [`Body`](crate::Body) of its own.
        const ISOLATED = 1 << 2;
        /// An isolated op whose ops are found by name.
        const SYMBOL_TABLE = 1 << 3;
        /// Defines the symbol in its `sym_name` attribute.
        const SYMBOL = 1 << 4;
        /// An isolated op with a `function_type` attribute that matches its entry block. Function passes run on it.
        const FUNCTION = 1 << 5;
        /// Gives a constant.
        const CONSTANT = 1 << 6;
        /// Its first two operands may trade places.
        const COMMUTATIVE = 1 << 7;
        /// Works lane by lane on vectors and tensors.
        const ELEMENTWISE = 1 << 8;
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 9;
        /// Each of its regions has at most one block.
        const SINGLE_BLOCK = 1 << 10;
        /// In its regions a use may come before its definition.
        const GRAPH_REGION = 1 << 11;
        /// Its successors only name blocks: it is no terminator, and control does not go there.
        const LABELS = 1 << 12;
        /// No dialect defines it.
        const UNREGISTERED = 1 << 13;
        /// The places of its blocks give them roles, so even one that control cannot reach must stay.
        const FIXED_BLOCKS = 1 << 14;

        /// Touches no memory.
        const NO_EFFECT = 1 << 16;
        /// Reads memory.
        const READS = 1 << 17;
        /// Writes memory.
        const WRITES = 1 << 18;
        /// Its result is new memory.
        const ALLOCATES = 1 << 19;
        /// Frees memory.
        const FREES = 1 << 20;
        /// Its effects are those of the ops in its regions.
        const RECURSIVE_EFFECTS = 1 << 21;
        /// May run where it did not before: it ends, and has no undefined behaviour.
        const SPECULATABLE = 1 << 22;
        /// Depends on which other invocations run it too, so the control flow around it must stay.
        const CONVERGENT = 1 << 23;
        /// Has no effect and is speculatable.
        const PURE = Self::NO_EFFECT.bits() | Self::SPECULATABLE.bits();
    }
}

impl Traits {
    /// Every way to touch memory.
    pub(crate) const MEMORY: Self = Self::READS.union(Self::WRITES).union(Self::ALLOCATES).union(Self::FREES);
}
