//! Names the values and blocks of a body as MLIR does: a whole region first, and then those inside it, last to first.
//! Each region goes on from the numbers of the one around it, and may not repeat its names.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sanitize;
use crate::{BlockId, Body, OpId, RegionId, Traits, Value};

/// The names in one body.
#[derive(Default)]
pub(super) struct Names {
    text: String,
    values: Vec<Label>,
    blocks: Vec<u32>,
    inner: FxHashMap<OpId, Inner>,
}

/// The name of a value, as a range of [`Names::text`].
#[derive(Clone, Copy, Default)]
struct Label {
    start: u32,
    end: u32,
    /// How many results share the name, if this is the first of them.
    group: u32,
}

/// The body of an isolated op is named when it is printed, unless its names depend on more than the counters.
enum Inner {
    Later(Counters),
    Named(Arc<Names>),
}

#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    args: u32,
    conflicts: u32,
}

impl Names {
    pub(super) fn of(body: &Body, is_generic: bool) -> Self {
        Namer { is_generic, ..Namer::default() }.body(body)
    }

    /// The names in `inner`, the body of `op`.
    pub(super) fn inside(&self, op: OpId, inner: &Body) -> Option<Arc<Names>> {
        Some(match self.inner.get(&op)? {
            Inner::Later(next) => Arc::new(Namer { next: *next, ..Namer::default() }.body(inner)),
            Inner::Named(names) => Arc::clone(names),
        })
    }

    #[inline]
    pub(super) fn value(&self, value: Value) -> &str {
        match self.values.get(value.index()) {
            Some(label) if label.end > 0 => &self.text[label.start as usize..label.end as usize],
            _ => "<<UNKNOWN SSA VALUE>>",
        }
    }

    /// How many results share the name of `value`, or zero if one before it has that name.
    #[inline]
    pub(super) fn group(&self, value: Value) -> u32 {
        self.values.get(value.index()).map_or(1, |label| label.group)
    }

    /// The block's place in its region.
    pub(super) fn block(&self, block: BlockId) -> u32 {
        self.blocks.get(block.index()).copied().unwrap_or(u32::MAX)
    }

    /// Gives `values` the name `%stem`, or if there are several, `%stem#0` and so on.
    #[inline]
    fn assign(&mut self, stem: &str, values: impl ExactSizeIterator<Item = Value>) {
        let count = values.len() as u32;
        for (value, index) in values.zip(0_u32..) {
            let start = self.text.len() as u32;
            self.text.push('%');
            self.text.push_str(stem);
            if count > 1 {
                self.text.push('#');
                self.text.push_str(itoa::Buffer::new().format(index));
            }
            self.values[value.index()] =
                Label { start, end: self.text.len() as u32, group: if index == 0 { count } else { 0 } };
        }
    }
}

/// The names that are taken, as a stack.
#[derive(Default)]
struct Taken {
    text: String,
    /// The hash of each name, and where it starts and ends in `text`.
    stack: Vec<(u64, usize, usize)>,
    /// Indices into `stack`.
    table: HashTable<u32>,
}

impl Taken {
    /// False if the name is taken already.
    #[inline]
    fn take(&mut self, name: &str) -> bool {
        let Self { text, stack, table } = self;
        let hash = FxBuildHasher.hash_one(name);
        let is_same =
            |&index: &u32| text.as_bytes()[stack[index as usize].1..stack[index as usize].2] == *name.as_bytes();
        let Entry::Vacant(entry) = table.entry(hash, is_same, |&index| stack[index as usize].0) else { return false };
        entry.insert(stack.len() as u32);
        stack.push((hash, text.len(), text.len() + name.len()));
        text.push_str(name);
        true
    }

    fn truncate(&mut self, count: usize) {
        while self.stack.len() > count
            && let Some((hash, start, _)) = self.stack.pop()
        {
            self.text.truncate(start);
            _ = self.table.find_entry(hash, |&index| index as usize == self.stack.len()).map(|entry| entry.remove());
        }
    }
}

#[derive(Default)]
struct Namer {
    /// In generic form no two values of a file have one name, and ops do not choose them.
    is_generic: bool,
    next: Counters,
    taken: Taken,
    stem: String,
}

#[derive(Clone, Copy)]
enum Nested {
    Region(RegionId),
    Isolated(OpId),
}

impl Namer {
    fn body(&mut self, body: &Body) -> Names {
        let mut names = Names {
            text: String::with_capacity(8 * body.value_bound()),
            values: vec![Label::default(); body.value_bound()],
            blocks: vec![u32::MAX; body.block_bound()],
            inner: FxHashMap::default(),
        };
        self.taken.table.reserve(body.op_count().min(1024) / 2, |&index| self.taken.stack[index as usize].0);
        let mut pending = vec![(Nested::Region(body.root()), self.next, self.taken.stack.len())];
        let mut nested = Vec::new();
        while let Some((place, next, taken)) = pending.pop() {
            self.taken.truncate(taken);
            if !self.is_generic {
                self.next = next;
            }
            match place {
                Nested::Region(region) => self.region(body, region, &mut names, &mut nested),
                Nested::Isolated(op) => {
                    let inner = match body.inner(op).filter(|_| self.is_generic || taken > 0) {
                        Some(inner) => Inner::Named(Arc::new(self.body(inner))),
                        None => Inner::Later(next),
                    };
                    names.inner.insert(op, inner);
                }
            }
            pending.extend(nested.drain(..).map(|place| (place, self.next, self.taken.stack.len())));
        }
        names
    }

    fn region(&mut self, body: &Body, region: RegionId, names: &mut Names, nested: &mut Vec<Nested>) {
        let owner = body.region_owner(region).filter(|_| !self.is_generic);
        let naming = owner.and_then(|owner| Some((owner, body.def(owner).declared().syntax.argument_names?)));
        for (block, place) in body.blocks(region).zip(0..) {
            names.blocks[block.index()] = place;
            for (index, &arg) in body.args(block).iter().enumerate() {
                self.stem.clear();
                if let Some((owner, name)) = naming.filter(|_| place == 0) {
                    self.stem.push_str(name(body, owner, index));
                } else if place == 0 {
                    self.stem.push_str("arg");
                    self.stem.push_str(itoa::Buffer::new().format(self.next.args));
                    self.next.args += 1;
                }
                self.name(names, std::iter::once(arg));
            }
            for op in body.ops(block) {
                self.results(body, op, names);
                nested.extend(body.regions(op).iter().map(|&region| Nested::Region(region)));
                if body.has(op, Traits::ISOLATED) {
                    nested.push(Nested::Isolated(op));
                }
            }
        }
    }

    #[inline]
    fn results(&mut self, body: &Body, op: OpId, names: &mut Names) {
        let results = body.results(op);
        let count = results.len();
        if count == 0 {
            return;
        }
        self.stem.clear();
        let mut first = 0;
        if let Some(hook) = body.def(op).declared().syntax.result_names.as_ref().filter(|_| !self.is_generic) {
            hook(body, op, 0, &mut self.stem);
            for index in 1..count {
                let mut next = String::new();
                hook(body, op, index, &mut next);
                if !next.is_empty() {
                    self.name(names, results.clone().take(index).skip(first));
                    (first, self.stem) = (index, next);
                }
            }
        }
        self.name(names, results.skip(first));
    }

    /// Names `values` after `stem`, or numbers them if that is empty.
    #[inline]
    fn name(&mut self, names: &mut Names, values: impl ExactSizeIterator<Item = Value>) {
        let mut digits = itoa::Buffer::new();
        if self.stem.is_empty() {
            self.next.values += 1;
            return names.assign(digits.format(self.next.values - 1), values);
        }
        if let std::borrow::Cow::Owned(clean) = sanitize(&self.stem) {
            self.stem = clean;
        }
        let length = self.stem.len();
        while !self.taken.take(&self.stem) {
            self.stem.truncate(length);
            self.stem.push('_');
            self.stem.push_str(digits.format(self.next.conflicts));
            self.next.conflicts += 1;
        }
        names.assign(&self.stem, values);
    }
}
