//! Symbols: finding an op of the root region by name, and the names that ops refer to.
//!
//! The table is built by the first lookup, and from then on each edit keeps it current.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, PROPERTIES};
use crate::{Attr, AttrKind, Context, Name, OpId, Param, RegionId, Traits};

impl Body {
    /// The symbol that an op defines.
    pub fn symbol_name(&self, op: OpId) -> Option<Name> {
        if !self.ops[op].traits.intersects(Traits::SYMBOL | Traits::UNREGISTERED) {
            return None;
        }
        let name = self.attr(op, "sym_name").or_else(|| self.attr(op, PROPERTIES)?.get(&self.cx, "sym_name"))?;
        if let AttrKind::String(name) = name.kind(&self.cx) { Some(*name) } else { None }
    }

    /// The op of the root region that defines a symbol. [`View::lookup`](crate::View::lookup) also looks outward.
    pub fn symbol(&self, name: Name) -> Option<OpId> {
        let build = || {
            let mut table = FxHashMap::default();
            for op in self.blocks(self.root()).flat_map(|block| self.ops(block)) {
                if let Some(name) = self.symbol_name(op) {
                    table.entry(name).or_insert(op);
                }
            }
            table
        };
        self.symbols.get_or_init(build).get(&name).copied()
    }

    /// `wanted`, or if a symbol of the root region has that name, `wanted_N` for an N that is free.
    pub fn fresh_symbol(&self, wanted: &str) -> Name {
        let is_free = |name: &Name| self.symbol(*name).is_none();
        let numbered = |n: usize| self.cx.name(&format!("{wanted}_{n}"));
        Some(self.cx.name(wanted)).filter(is_free).unwrap_or_else(|| {
            // Doubling and halving finds the end of a run of taken numbers without trying them all.
            let (mut taken, mut free) = (0, 1);
            while !is_free(&numbered(free - 1)) {
                (taken, free) = (free, free * 2);
            }
            while free - taken > 1 {
                let middle = taken.midpoint(free);
                *if is_free(&numbered(middle - 1)) { &mut free } else { &mut taken } = middle;
            }
            numbered(free - 1)
        })
    }

    /// The symbols that an op and all inside it refer to, from attributes and from within types, each once. Of a
    /// reference such as `@a::@b` it gives `a`. Nested symbol tables are not entered: their names are their own.
    pub fn referenced_symbols(&self, op: OpId) -> Vec<Name> {
        let mut found = Vec::new();
        Mentions::default().of_op(self, op, |name| found.push(name));
        found
    }

    #[inline]
    fn table_entry(&self, op: OpId) -> Option<Name> {
        self.symbols.get()?;
        self.symbol_name(op).filter(|_| self.parent_block(op).and_then(|b| self.block_region(b)) == Some(self.root()))
    }

    #[inline(always)]
    pub(super) fn remember_symbol(&mut self, op: OpId) {
        if self.symbols.get().is_some() {
            self.add_to_table(op);
        }
    }

    fn add_to_table(&mut self, op: OpId) {
        if let Some(name) = self.table_entry(op)
            && let Some(table) = self.symbols.get_mut()
        {
            // The newer wins, because an op's replacement is created before the op is erased.
            table.insert(name, op);
        }
    }

    #[inline]
    pub(super) fn forget_symbol(&mut self, op: OpId) {
        if let Some(name) = self.table_entry(op)
            && let Some(table) = self.symbols.get_mut()
            && table.get(&name) == Some(&op)
        {
            table.remove(&name);
        }
    }
}

/// Finds the symbols that ops refer to. It looks into each type and attribute once, however many ops have it.
#[derive(Default)]
pub(crate) struct Mentions {
    seen: FxHashSet<Param>,
    names: FxHashSet<Name>,
    pending: Vec<Param>,
}

impl Mentions {
    /// Gives `found` those of [`Body::referenced_symbols`] that no earlier call gave.
    pub(crate) fn of_op(&mut self, body: &Body, op: OpId, mut found: impl FnMut(Name)) {
        let mut bodies = Vec::new();
        for op in body.walk_op(op) {
            self.scan(body, op, &mut bodies, &mut found);
        }
        while let Some(body) = bodies.pop() {
            body.walk().for_each(|op| self.scan(body, op, &mut bodies, &mut found));
        }
    }

    fn scan<'b>(&mut self, body: &'b Body, op: OpId, bodies: &mut Vec<&'b Body>, found: &mut impl FnMut(Name)) {
        let cx = body.cx();
        self.note(body.attrs(op).into());
        body.results(op).for_each(|value| self.note(body.ty(value).into()));
        for &region in body.regions(op) {
            self.note_arguments(body, region);
        }
        if let Some(inner) = body.inner(op) {
            self.note_arguments(inner, inner.root());
            bodies.extend((!body.has(op, Traits::SYMBOL_TABLE)).then_some(inner));
        }
        while let Some(part) = self.pending.pop() {
            match part {
                Param::Type(ty) => ty.kind(cx).for_each_part(|part| self.note(part)),
                Param::Attr(attr) => match attr.kind(cx) {
                    &AttrKind::Symbol(name, _) if self.names.insert(name) => found(name),
                    kind => kind.for_each_part(|part| self.note(part)),
                },
                _ => {}
            }
        }
    }

    fn note_arguments(&mut self, body: &Body, region: RegionId) {
        body.blocks(region).flat_map(|block| body.args(block)).for_each(|&value| self.note(body.ty(value).into()));
    }

    #[inline]
    fn note(&mut self, part: Param) {
        if !matches!(part, Param::Attr(Attr::EMPTY_DICT) | Param::Int(_) | Param::Name(_)) && self.seen.insert(part) {
            self.pending.push(part);
        }
    }
}

/// Finds the references in attributes, looking into each distinct attribute once.
#[derive(Default)]
pub(crate) struct References {
    seen: FxHashSet<Attr>,
    pending: Vec<Attr>,
}

impl References {
    pub(crate) fn find(&mut self, cx: &Context, attr: Attr, mut found: impl FnMut(Name, &[Name])) {
        self.pending.extend((attr != Attr::EMPTY_DICT).then_some(attr));
        while let Some(attr) = self.pending.pop() {
            match attr.kind(cx) {
                _ if !self.seen.insert(attr) => {}
                AttrKind::Symbol(root, nested) => found(*root, nested),
                kind => kind.for_each_part(|part: Param| self.pending.extend(part.as_attr())),
            }
        }
    }
}
