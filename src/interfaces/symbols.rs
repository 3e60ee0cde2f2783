//! What a dialect says about its symbols, its debug information and the modes that its ops run in.

use crate::{Dialect, OpDef, OpId, Rewriter, Traits, View};

struct Linkage(fn(View) -> Vec<OpId>);

pub(crate) struct Globals(pub fn(&mut Rewriter));

impl OpDef {
    /// Gives a symbol table its own idea of what is visible outside it. `internal` lists the symbols in its body that
    /// may go once nothing there refers to them.
    pub fn internal_symbols(self, internal: fn(View) -> Vec<OpId>) -> Self {
        self.with(Linkage(internal))
    }

    /// Says that some variables of a symbol table can become [`Slot`](super::Slot)s of the functions that use them.
    /// `localize` does that, in the table's body.
    pub fn localize_globals(self, localize: fn(&mut Rewriter)) -> Self {
        self.with(Globals(localize))
    }
}

/// For each op of a symbol table's body, by its index, whether it is private or internal.
pub(crate) fn discardable(table: View) -> Vec<bool> {
    let mut discardable = vec![false; table.op_bound()];
    for op in table.blocks(table.root()).flat_map(|block| table.body().ops(block)) {
        let visibility = table.attr(op, "sym_visibility").and_then(|attr| attr.as_str(table.cx()));
        discardable[op.index()] = table.has(op, Traits::SYMBOL) && visibility == Some("private");
    }
    let linkage = table.owner().and_then(|(outer, op)| outer.body().def(op).interface::<Linkage>());
    for op in linkage.map_or_else(Vec::new, |linkage| linkage.0(table)) {
        discardable[op.index()] = true;
    }
    discardable
}

pub(crate) struct FoldIf(pub Box<dyn Fn(View, OpId) -> bool + Send + Sync>);

pub(crate) struct DebugAttrs(pub &'static [&'static str]);

impl Dialect {
    /// Keeps ops from being folded where `allows` refuses, as under a rounding mode that the module sets.
    pub fn fold_if(self, allows: impl Fn(View, OpId) -> bool + Send + Sync + 'static) -> Self {
        self.with(FoldIf(Box::new(allows)))
    }

    /// Names the attributes, such as names and lines, that never change what an op means.
    pub fn debug_attrs(self, keys: &'static [&'static str]) -> Self {
        self.with(DebugAttrs(keys))
    }
}
