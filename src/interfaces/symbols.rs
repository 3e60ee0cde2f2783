//! What a dialect says about its symbols, its debug information and the modes that its ops run in.

use crate::{OpId, Traits, View};

/// A symbol table that has its own idea of which symbols are visible outside it.
#[derive(Clone, Copy, Debug)]
pub struct Linkage {
    internal: fn(View) -> Vec<OpId>,
}

impl Linkage {
    /// `internal` lists the symbols in the table's body that may go once nothing in it refers to them.
    pub fn new(internal: fn(View) -> Vec<OpId>) -> Self {
        Self { internal }
    }

    /// For each op of a symbol table's body, by its index, whether it is private or internal.
    pub(crate) fn discardable(table: View) -> Vec<bool> {
        let mut discardable = vec![false; table.op_bound()];
        for op in table.blocks(table.root()).flat_map(|block| table.body().ops(block)) {
            let visibility = table.attr(op, "sym_visibility").and_then(|attr| attr.as_str(table.cx()));
            discardable[op.index()] = table.has(op, Traits::SYMBOL) && visibility == Some("private");
        }
        let linkage = table.owner().and_then(|(outer, op)| outer.def(op).interface::<Self>().copied());
        for op in linkage.map_or_else(Vec::new, |linkage| (linkage.internal)(table)) {
            discardable[op.index()] = true;
        }
        discardable
    }
}

/// On a [`Dialect`](crate::Dialect): says where its ops may not be folded although they can be evaluated, as under a
/// rounding mode that the module sets.
#[derive(Clone, Copy, Debug)]
pub struct Foldable {
    allows: fn(View, OpId) -> bool,
}

impl Foldable {
    /// `allows` is asked about an op whose operands are all constant.
    pub fn new(allows: fn(View, OpId) -> bool) -> Self {
        Self { allows }
    }

    /// Whether constants may take the place of the op's results.
    pub fn holds(view: View, op: OpId) -> bool {
        let hook = view.def(op).dialect(view.cx()).and_then(|dialect| dialect.interface::<Self>());
        hook.is_none_or(|hook| (hook.allows)(view, op))
    }
}

/// On a [`Dialect`](crate::Dialect): attributes, such as names and lines, that never change what its ops mean.
#[derive(Clone, Copy, Debug)]
pub struct DebugAttrs {
    pub(crate) keys: &'static [&'static str],
}

impl DebugAttrs {
    /// The attributes with these names.
    pub fn new(keys: &'static [&'static str]) -> Self {
        Self { keys }
    }
}
