//! The pattern set: a trie over the root's kind and then what defines an operand, an operand of that, and so on.
//! The patterns that the trie leads to are then tested by their [`Prefilter`](super::Prefilter).

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pattern::{Attempt, Editor, Explain, FactUse, Failure, Pattern};
use super::prefilter::Need;
use crate::{Body, OpDef, OpId, OpKind, Result, Traits, eval};

/// The patterns for one op, in the order to try them.
pub(crate) type Candidates<'a> = SmallVec<[&'a Pattern; 16]>;

type Indices = SmallVec<[u32; 32]>;

/// Patterns, indexed by their root and by the ops and constants that they need below it.
#[derive(Clone, Default)]
pub(crate) struct PatternSet {
    patterns: Vec<Pattern>,
    by_root: FxHashMap<OpKind, Node>,
    /// The patterns whose root is not one kind of op, which are looked at for every op.
    generic: Vec<u32>,
    /// Whether any pattern asks for facts.
    pub(super) reads_facts: bool,
}

#[derive(Clone, Default)]
struct Node {
    /// The patterns that need no more than the path to this node, in the order to try them.
    patterns: Vec<u32>,
    children: FxHashMap<Need, Node>,
    has_numbers: bool,
}

impl Node {
    fn collect(&self, body: &Body, op: OpId, found: &mut Indices) {
        found.extend_from_slice(&self.patterns);
        if self.children.is_empty() {
            return;
        }
        for &value in body.operands(op) {
            let Some(def) = body.defining_op(value) else { continue };
            let mut follow = |need| {
                if let Some(child) = self.children.get(&need) {
                    child.collect(body, def, found);
                }
            };
            follow(Need::Op(body.kind(def)));
            if !body.has(def, Traits::CONSTANT) {
                continue;
            }
            follow(Need::Constant);
            if self.has_numbers
                && let Some(eval::Datum::Int(int)) = eval::scalar_constant(body, value)
            {
                let unsigned = int.to_u64().filter(|_| int.is_negative()).and_then(|number| number.try_into().ok());
                int.to_i64().into_iter().chain(unsigned).map(Need::Number).for_each(follow);
            }
        }
    }
}

impl PatternSet {
    /// Of patterns with equal benefit, the first is tried first.
    pub(crate) fn new(patterns: impl IntoIterator<Item = Pattern>) -> Self {
        let mut set = Self::default();
        patterns.into_iter().for_each(|pattern| set.add(pattern));
        set
    }

    fn add(&mut self, pattern: Pattern) {
        self.reads_facts |= pattern.facts == FactUse::Reads;
        let list = match pattern.root.kind() {
            Some(kind) => {
                let mut node = self.by_root.entry(kind).or_default();
                for &need in &pattern.prefilter.needs {
                    node.has_numbers |= matches!(need, Need::Number(_));
                    node = node.children.entry(need).or_default();
                }
                &mut node.patterns
            }
            None => &mut self.generic,
        };
        let place = list.partition_point(|&other| self.patterns[other as usize].benefit >= pattern.benefit);
        list.insert(place, self.patterns.len() as u32);
        self.patterns.push(pattern);
    }

    /// Adds the patterns that may match `op` to `found`.
    #[inline]
    pub(crate) fn candidates<'a>(&'a self, body: &Body, op: OpId, found: &mut Candidates<'a>) {
        if !body.cx().shortcuts() {
            found.extend(self.rooted_at(body.def(op)));
            found.sort_by_key(|pattern| Reverse(pattern.benefit));
            return;
        }
        let mut indices = Indices::new();
        // How many of the indices come from one list, and so are in order already.
        let mut sorted = 0;
        if let Some(root) = self.by_root.get(&body.kind(op)) {
            root.collect(body, op, &mut indices);
            sorted = root.patterns.len();
        }
        for &index in &self.generic {
            if self.patterns[index as usize].root.admits(body.def(op)) {
                indices.push(index);
            }
        }
        if indices.len() > sorted {
            indices.sort_unstable_by_key(|&index| (Reverse(self.patterns[index as usize].benefit), index));
            indices.dedup();
        }
        for &index in &indices {
            let pattern = &self.patterns[index as usize];
            if pattern.prefilter.admits(body, op) {
                found.push(pattern);
            }
        }
    }

    /// Tries the candidates for `op` in turn, and gives the one that applied.
    #[inline]
    pub(crate) fn first_match<E: Editor>(
        &self,
        editor: &mut E,
        op: OpId,
        attempt: impl Fn(&Pattern, &mut E, OpId, Explain) -> Attempt,
    ) -> Result<Option<&Pattern>> {
        let mut candidates = Candidates::new();
        self.candidates(editor.body(), op, &mut candidates);
        for &pattern in &candidates {
            match attempt(pattern, editor, op, Explain::No) {
                Ok(()) => return Ok(Some(pattern)),
                Err(Failure::Refused(_)) => {}
                Err(Failure::Fatal(error)) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Every pattern for ops of this kind, whatever the operands.
    pub(crate) fn rooted_at<'a>(&'a self, def: &OpDef) -> Vec<&'a Pattern> {
        self.iter().filter(|pattern| pattern.root.admits(def)).collect()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter()
    }
}
