//! Patterns, whether rules or Rust closures, and the index that finds those worth trying on an op.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::convert::Converter;
use crate::{Body, OpId, OpKind, Rewriter};

/// Why a pattern does not apply. `"why".into()` and `option.ok_or("why")?` make one.
pub type Refusal = Cow<'static, str>;

/// What a pattern answers. One that refuses must have changed nothing.
pub type Match = Result<(), Refusal>;

/// The last argument says whether anyone will read the refusal, so that it is worth spelling out.
type RewriteFn = dyn Fn(&mut Rewriter, OpId, bool) -> Match + Send + Sync;
type ConvertFn = dyn Fn(&mut Converter, OpId, bool) -> Match + Send + Sync;

#[derive(Clone)]
pub(crate) enum Action {
    Rewrite(Arc<RewriteFn>),
    Convert(Arc<ConvertFn>),
}

/// A named rewrite of one kind of op. Rules compile to these; Rust is for what a rule cannot say.
#[derive(Clone)]
pub struct Pattern {
    name: Arc<str>,
    root: OpKind,
    benefit: i32,
    /// A kind of op that must define one of the root's operands.
    pub(crate) needs: Option<OpKind>,
    pub(crate) action: Action,
}

impl Pattern {
    /// A pattern for either driver. `rewrite` starts with the rewriter just before the op.
    pub fn new(
        name: &str,
        root: OpKind,
        rewrite: impl Fn(&mut Rewriter, OpId) -> Match + Send + Sync + 'static,
    ) -> Self {
        Self::from_action(name, root, Action::Rewrite(Arc::new(move |rw, op, _| rewrite(rw, op))))
    }

    /// A pattern for a [`Conversion`](crate::convert::Conversion), which can ask for converted values and types.
    pub fn convert(
        name: &str,
        root: OpKind,
        convert: impl Fn(&mut Converter, OpId) -> Match + Send + Sync + 'static,
    ) -> Self {
        Self::from_action(name, root, Action::Convert(Arc::new(move |converter, op, _| convert(converter, op))))
    }

    pub(crate) fn from_action(name: &str, root: OpKind, action: Action) -> Self {
        Self { name: name.into(), root, benefit: 1, needs: None, action }
    }

    /// Sets the benefit, which is 1 by default. Patterns of higher benefit are tried first.
    pub fn benefit(self, benefit: i32) -> Self {
        Self { benefit, ..self }
    }

    /// The name that traces and errors show.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The patterns for one op, in the order to try them.
pub(crate) type Candidates<'a> = SmallVec<[&'a Pattern; 16]>;

/// Patterns, indexed by their root and by the ops that they need among its operands.
#[derive(Clone, Default)]
pub struct PatternSet {
    patterns: Vec<Pattern>,
    by_root: FxHashMap<OpKind, Bucket>,
}

/// Each list holds indices of patterns, in the order to try them.
#[derive(Clone, Default)]
struct Bucket {
    general: Vec<u32>,
    by_operand: FxHashMap<OpKind, Vec<u32>>,
}

impl PatternSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern. Of those with equal benefit, the first added is tried first.
    pub fn add(&mut self, pattern: Pattern) -> &mut Self {
        let bucket = self.by_root.entry(pattern.root).or_default();
        let list = match pattern.needs {
            Some(kind) => bucket.by_operand.entry(kind).or_default(),
            None => &mut bucket.general,
        };
        let place = list.partition_point(|&other| self.patterns[other as usize].benefit >= pattern.benefit);
        list.insert(place, self.patterns.len() as u32);
        self.patterns.push(pattern);
        self
    }

    /// Adds the patterns that may match `op` to `found`.
    #[inline]
    pub(crate) fn candidates<'a>(&'a self, body: &Body, op: OpId, found: &mut Candidates<'a>) {
        let Some(bucket) = self.by_root.get(&body.kind(op)) else { return };
        let mut indices: SmallVec<[u32; 32]> = SmallVec::from_slice(&bucket.general);
        if !bucket.by_operand.is_empty() {
            let defs = body.operands(op).iter().filter_map(|&value| body.defining_op(value));
            defs.filter_map(|def| bucket.by_operand.get(&body.kind(def)))
                .for_each(|list| indices.extend_from_slice(list));
        }
        if indices.len() > bucket.general.len() {
            indices.sort_unstable_by_key(|&index| (std::cmp::Reverse(self.patterns[index as usize].benefit), index));
            indices.dedup();
        }
        found.extend(indices.iter().map(|&index| &self.patterns[index as usize]));
    }

    /// Every pattern with this root, whatever the operands.
    pub(crate) fn rooted_at(&self, root: OpKind) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().filter(move |pattern| pattern.root == root)
    }
}

impl Extend<Pattern> for PatternSet {
    fn extend<I: IntoIterator<Item = Pattern>>(&mut self, patterns: I) {
        patterns.into_iter().for_each(|pattern| _ = self.add(pattern));
    }
}

impl FromIterator<Pattern> for PatternSet {
    fn from_iter<I: IntoIterator<Item = Pattern>>(patterns: I) -> Self {
        let mut set = Self::new();
        set.extend(patterns);
        set
    }
}

impl IntoIterator for PatternSet {
    type Item = Pattern;
    type IntoIter = std::vec::IntoIter<Pattern>;

    fn into_iter(self) -> Self::IntoIter {
        self.patterns.into_iter()
    }
}
