//! Symbols: finding an op of the root region by name, and the names that ops refer to.
//!
//! The table is built by the first lookup, and from then on each edit keeps it current.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, PROPERTIES};
use crate::{Attr, AttrKind, Context, Name, OpId, Param, Traits};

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
        let (cx, mut found, mut seen) = (&self.cx, Vec::new(), FxHashSet::default());
        let mut pending: Vec<Param> = Vec::new();
        let (mut bodies, mut names) = (Vec::new(), FxHashSet::default());
        let mut note = |part: Param, list: &mut Vec<Param>| list.extend(seen.insert(part).then_some(part));
        let mut scan = |body: &Body, op: OpId, pending: &mut Vec<Param>| {
            note(body.attrs(op).into(), pending);
            body.results(op).for_each(|value| note(body.ty(value).into(), pending));
            let inner_blocks = body.inner(op).into_iter().map(|inner| (inner, inner.root()));
            for (body, region) in body.regions(op).iter().map(|&region| (body, region)).chain(inner_blocks) {
                let args = body.blocks(region).flat_map(|block| body.args(block));
                args.for_each(|&value| note(body.ty(value).into(), pending));
            }
            while let Some(part) = pending.pop() {
                match part {
                    Param::Type(ty) => ty.kind(cx).for_each_part(|part| note(part, pending)),
                    Param::Attr(attr) => match attr.kind(cx) {
                        AttrKind::Symbol(name, _) => found.extend(names.insert(*name).then_some(*name)),
                        kind => kind.for_each_part(|part| note(part, pending)),
                    },
                    _ => {}
                }
            }
        };
        for op in self.walk_op(op) {
            scan(self, op, &mut pending);
            bodies.extend(self.inner(op).filter(|_| !self.has(op, Traits::SYMBOL_TABLE)));
        }
        while let Some(body) = bodies.pop() {
            for op in body.walk() {
                scan(body, op, &mut pending);
                bodies.extend(body.inner(op).filter(|_| !body.has(op, Traits::SYMBOL_TABLE)));
            }
        }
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
