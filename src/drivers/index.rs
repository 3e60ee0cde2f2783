//! The pattern set: a trie over the root's kind and then what defines an operand, an operand of that, and so on.
//! The patterns that the trie leads to are then tested by their [`Prefilter`](super::Prefilter).
//!
//! A trie takes every rule for its root compiled. So the first ops of each kind are looked up in a list instead, and a
//! rule is compiled only if such an op has an operand that the rule needs.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pattern::{Action, Attempt, Editor, Explain, FactUse, Failure, Pattern};
use super::prefilter::Need;
use crate::{Body, OpDef, OpId, OpKind, Result, Traits, eval};

/// The patterns for one op, in the order to try them.
pub(crate) type Candidates<'a> = SmallVec<[&'a Pattern; 16]>;

type Indices = SmallVec<[u32; 32]>;

/// After this many lookups in the list for a root, its trie costs less than more of them.
const WORTH_A_TRIE: u32 = 512;

/// Patterns, indexed by their root and by the ops and constants that they need below it.
#[derive(Clone)]
pub(crate) struct PatternSet {
    patterns: Arc<[Pattern]>,
    /// The place in `roots` of each kind that a pattern names as its root.
    by_kind: FxHashMap<OpKind, u32>,
    roots: Arc<[Root]>,
    /// The patterns whose root is not one kind of op, which are looked at for every op.
    generic: Vec<u32>,
    /// Whether any pattern asks for facts.
    pub(super) reads_facts: bool,
}

#[derive(Default)]
struct Root {
    /// The patterns that name this root, in the order that they were given.
    sources: SmallVec<[u32; 4]>,
    lookups: AtomicU32,
    /// In the order to try them.
    list: OnceLock<Box<[Listed]>>,
    trie: OnceLock<Box<Trie>>,
}

/// A pattern, or a member of it if it is a family.
struct Listed {
    pattern: u32,
    member: u32,
    need: Option<Need>,
    benefit: i32,
}

struct Trie {
    /// All for this root, the generic ones too, in the order that they were given.
    patterns: Vec<Pattern>,
    /// The indices of those, in the order to try them. Nodes hold places in this.
    ranking: Vec<u32>,
    top: Node,
}

/// How many ranks of a trie are kept as bits. Few roots have more patterns.
const LOW_RANKS: u32 = u64::BITS;

#[derive(Default)]
struct Node {
    /// The ranks of the patterns that need no more than the path to this node: the low ones as bits, and the others.
    low_ranks: u64,
    high_ranks: Vec<u32>,
    has_children: bool,
    /// The children, by what they need of an operand.
    ops: FxHashMap<OpKind, Node>,
    /// The [bit](OpKind::bit) of each of `ops`.
    op_bits: u64,
    constant: Option<Box<Node>>,
    numbers: FxHashMap<i64, Node>,
}

impl Node {
    fn child(&mut self, need: Need) -> &mut Node {
        self.has_children = true;
        match need {
            Need::Op(kind) => {
                self.op_bits |= kind.bit();
                self.ops.entry(kind).or_default()
            }
            Need::Constant => self.constant.get_or_insert_default(),
            Need::Number(number) => self.numbers.entry(number).or_default(),
        }
    }

    /// Gives the low ranks that `op` leads to from here, and adds the others to `high`.
    #[inline(always)]
    fn collect(&self, body: &Body, op: OpId, high: &mut Vec<u32>) -> u64 {
        if !self.high_ranks.is_empty() {
            high.extend(&self.high_ranks);
        }
        self.low_ranks | if self.has_children { self.collect_below(body, op, high) } else { 0 }
    }

    fn collect_below(&self, body: &Body, op: OpId, high: &mut Vec<u32>) -> u64 {
        let mut low = 0;
        for &value in body.operands(op) {
            let Some(def) = body.defining_op(value) else { continue };
            let kind = body.kind(def);
            if self.op_bits & kind.bit() != 0
                && let Some(child) = self.ops.get(&kind)
            {
                low |= child.collect(body, def, high);
            }
            if !body.has(def, Traits::CONSTANT) {
                continue;
            }
            if let Some(child) = &self.constant {
                low |= child.collect(body, def, high);
            }
            if !self.numbers.is_empty()
                && let Some(eval::Datum::Int(int)) = eval::scalar_constant(body, value)
            {
                let unsigned =
                    if int.is_negative() { int.to_u64().and_then(|bits| bits.try_into().ok()) } else { None };
                for number in [int.to_i64(), unsigned] {
                    if let Some(child) = number.and_then(|number| self.numbers.get(&number)) {
                        low |= child.collect(body, def, high);
                    }
                }
            }
        }
        low
    }
}

impl Trie {
    fn new(patterns: Vec<Pattern>) -> Self {
        let mut ranking = Vec::from_iter(0..patterns.len() as u32);
        ranking.sort_by_key(|&index| Reverse(patterns[index as usize].benefit));
        let mut top = Node::default();
        for (&index, rank) in ranking.iter().zip(0..) {
            let node = patterns[index as usize].prefilter.needs.iter().fold(&mut top, |node, &need| node.child(need));
            if rank < LOW_RANKS {
                node.low_ranks |= 1 << rank;
            } else {
                node.high_ranks.push(rank);
            }
        }
        Self { patterns, ranking, top }
    }

    #[inline(always)]
    fn candidates<'a>(&'a self, body: &Body, op: OpId, found: &mut Candidates<'a>) {
        let mut high = Vec::new();
        let mut low = self.top.collect(body, op, &mut high);
        let mut consider = |rank: u32| {
            let pattern = &self.patterns[self.ranking[rank as usize] as usize];
            if pattern.prefilter.admits(body, op) {
                found.push(pattern);
            }
        };
        while low != 0 {
            consider(low.trailing_zeros());
            low &= low - 1;
        }
        if !high.is_empty() {
            high.sort_unstable();
            high.dedup();
            high.into_iter().for_each(consider);
        }
    }
}

impl PatternSet {
    /// Of patterns with equal benefit, the first is tried first.
    pub(crate) fn new(patterns: impl IntoIterator<Item = Pattern>) -> Self {
        let patterns: Arc<[Pattern]> = patterns.into_iter().collect();
        let (mut by_kind, mut roots, mut generic) = (FxHashMap::default(), Vec::<Root>::new(), Vec::new());
        for (pattern, index) in patterns.iter().zip(0..) {
            let kind = pattern.root.kind();
            let kinds = if let Action::Family(family, _) = &pattern.action { family.roots() } else { kind.as_slice() };
            if kinds.is_empty() {
                generic.push(index);
            }
            for &kind in kinds {
                let place = *by_kind.entry(kind).or_insert(roots.len() as u32) as usize;
                roots.resize_with(roots.len().max(place + 1), Root::default);
                if roots[place].sources.last() != Some(&index) {
                    roots[place].sources.push(index);
                }
            }
        }
        let reads_facts = patterns.iter().any(|pattern| pattern.facts == FactUse::Reads);
        Self { patterns, by_kind, roots: roots.into(), generic, reads_facts }
    }

    #[inline]
    fn root(&self, kind: OpKind) -> Option<&Root> {
        self.by_kind.get(&kind).map(|&place| &self.roots[place as usize])
    }

    #[inline]
    fn generic_for(&self, def: &OpDef) -> impl Iterator<Item = u32> {
        self.generic.iter().copied().filter(move |&index| self.patterns[index as usize].root.admits(def))
    }

    /// The indices of the patterns for `def`, in order.
    fn sources(&self, root: &Root, def: &OpDef) -> Indices {
        let mut sources = Indices::from_iter(root.sources.iter().copied().chain(self.generic_for(def)));
        sources.sort_unstable();
        sources
    }

    fn trie<'a>(&self, root: &'a Root, def: &OpDef) -> &'a Trie {
        root.trie.get_or_init(|| {
            let members = |index| self.patterns[index as usize].members_where(|member| member.root == def.kind());
            Box::new(Trie::new(self.sources(root, def).into_iter().flat_map(members).collect()))
        })
    }

    fn list(&self, root: &Root, def: &OpDef) -> Box<[Listed]> {
        let mut list = Vec::new();
        for index in self.sources(root, def) {
            let pattern = &self.patterns[index as usize];
            let Action::Family(family, benefit) = &pattern.action else {
                let need = pattern.prefilter.needs.first().copied();
                list.push(Listed { pattern: index, member: 0, need, benefit: pattern.benefit });
                continue;
            };
            for (known, member) in family.members().iter().zip(0..).filter(|(known, _)| known.root == def.kind()) {
                let benefit = benefit.unwrap_or(known.benefit);
                list.push(Listed { pattern: index, member, need: known.need, benefit });
            }
        }
        list.sort_by_key(|listed| Reverse(listed.benefit));
        list.into()
    }

    #[inline(never)]
    fn listed_candidates<'a>(&'a self, root: &'a Root, body: &Body, op: OpId, found: &mut Candidates<'a>) {
        let list = root.list.get_or_init(|| self.list(root, body.def(op)));
        let definitions = body.operands(op).iter().filter_map(|&value| body.defining_op(value));
        let has_constant = definitions.clone().any(|def| body.has(def, Traits::CONSTANT));
        let kinds = SmallVec::<[OpKind; 4]>::from_iter(definitions.map(|def| body.kind(def)));
        let may_meet = |need| if let Need::Op(kind) = need { kinds.contains(&kind) } else { has_constant };
        for listed in list.iter().filter(|listed| listed.need.is_none_or(may_meet)) {
            let mut pattern = &self.patterns[listed.pattern as usize];
            if let Action::Family(family, _) = &pattern.action {
                pattern = family.pattern(listed.member as usize);
            }
            if pattern.prefilter.admits(body, op) {
                found.push(pattern);
            }
        }
    }

    #[cold]
    fn new_trie_candidates<'a>(&'a self, root: &'a Root, body: &Body, op: OpId, found: &mut Candidates<'a>) {
        self.trie(root, body.def(op)).candidates(body, op, found);
    }

    /// Whether some pattern may be for ops of this kind.
    #[inline]
    pub(crate) fn may_have_root(&self, kind: OpKind) -> bool {
        !self.generic.is_empty() || self.root(kind).is_some()
    }

    /// Adds the patterns that may match `op` to `found`.
    #[inline]
    pub(crate) fn candidates<'a>(&'a self, body: &Body, op: OpId, found: &mut Candidates<'a>) {
        match self.root(body.kind(op)).filter(|_| body.cx().shortcuts()) {
            Some(root) if let Some(trie) = root.trie.get() => trie.candidates(body, op, found),
            Some(root) if root.lookups.fetch_add(1, Ordering::Relaxed) < WORTH_A_TRIE => {
                self.listed_candidates(root, body, op, found);
            }
            Some(root) => self.new_trie_candidates(root, body, op, found),
            None if self.generic.is_empty() && body.cx().shortcuts() => {}
            None => {
                self.push_rooted_at(body.def(op), found);
                found.sort_by_key(|pattern| Reverse(pattern.benefit));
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

    /// Every pattern for ops of this kind, whatever the operands. From now on, those are looked up in the trie.
    pub(crate) fn rooted_at<'a>(&'a self, def: &OpDef) -> Candidates<'a> {
        let mut found = Candidates::new();
        self.push_rooted_at(def, &mut found);
        found
    }

    fn push_rooted_at<'a>(&'a self, def: &OpDef, found: &mut Candidates<'a>) {
        match self.root(def.kind()) {
            Some(root) => found.extend(&self.trie(root, def).patterns),
            None => found.extend(self.generic_for(def).map(|index| &self.patterns[index as usize])),
        }
    }

    /// The name of each pattern, and of each member of a family.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().flat_map(|pattern| match &pattern.action {
            Action::Family(family, _) => {
                (0..family.members().len()).map(|index| family.pattern(index).name()).collect()
            }
            _ => SmallVec::<[&str; 1]>::from_buf([pattern.name()]),
        })
    }
}
