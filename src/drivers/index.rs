//! The pattern set: a trie over the root's kind and then what defines an operand, an operand of that, and so on.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Pattern;
use crate::{Body, OpId, OpKind, Traits, eval};

/// What must define one of an op's operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Op(OpKind),
    Constant,
    /// An integer constant that is this number, read as signed or as unsigned.
    Number(i64),
}

/// The patterns for one op, in the order to try them.
pub(crate) type Candidates<'a> = SmallVec<[&'a Pattern; 16]>;

type Indices = SmallVec<[u32; 32]>;

/// Patterns, indexed by their root and by the ops and constants that they need below it.
#[derive(Clone, Default)]
pub(crate) struct PatternSet {
    patterns: Vec<Pattern>,
    by_root: FxHashMap<OpKind, Node>,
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
            let mut follow =
                |need| self.children.get(&need).into_iter().for_each(|child| child.collect(body, def, found));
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
        let mut node = self.by_root.entry(pattern.root).or_default();
        for &need in &pattern.needs {
            node.has_numbers |= matches!(need, Need::Number(_));
            node = node.children.entry(need).or_default();
        }
        let place = node.patterns.partition_point(|&other| self.patterns[other as usize].benefit >= pattern.benefit);
        node.patterns.insert(place, self.patterns.len() as u32);
        self.patterns.push(pattern);
    }

    /// Adds the patterns that may match `op` to `found`.
    #[inline]
    pub(crate) fn candidates<'a>(&'a self, body: &Body, op: OpId, found: &mut Candidates<'a>) {
        let Some(root) = self.by_root.get(&body.kind(op)) else { return };
        let mut indices = Indices::new();
        root.collect(body, op, &mut indices);
        if indices.len() > root.patterns.len() {
            indices.sort_unstable_by_key(|&index| (std::cmp::Reverse(self.patterns[index as usize].benefit), index));
            indices.dedup();
        }
        found.extend(indices.iter().map(|&index| &self.patterns[index as usize]));
    }

    /// Every pattern with this root, whatever the operands.
    pub(crate) fn rooted_at(&self, root: OpKind) -> impl Iterator<Item = &Pattern> {
        self.iter().filter(move |pattern| pattern.root == root)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter()
    }
}
