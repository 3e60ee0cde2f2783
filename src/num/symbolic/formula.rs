//! Terms of SMT-LIB's theories of bit-vectors and floats, as a graph in which equal terms are one node (hash-consing).
//! Invariant: a node comes after its operands, so the order of the handles is a topological one.

use std::num::NonZeroU32;
use std::ops::{BitAnd, BitOr, Not};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::with_formulas;
use crate::num::{FloatKind, Int};

/// A handle of a term in the current session.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Formula(NonZeroU32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Sort {
    Bool,
    Bits(u32),
    Float(FloatKind),
    Rounding,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Node {
    Truth(bool),
    /// An integer that is not symbolic.
    Constant(Int),
    Variable(u32),
    /// A function of SMT-LIB, its indices, as in `(_ extract 7 0)`, and its operands.
    Apply(&'static str, SmallVec<[u32; 2]>, SmallVec<[Formula; 3]>),
    /// Bits that encode a float. SMT-LIB has one NaN, so for that they may be those of any NaN.
    Encoding(Formula),
}

/// The functions whose operands are sorted, so that more equal terms become one node.
const COMMUTATIVE: &[&str] = &["=", "and", "or", "bvadd", "bvmul", "bvand", "bvor", "bvxor", "fp.eq"];

/// All the terms of one session.
#[derive(Default)]
pub(crate) struct Formulas {
    nodes: Vec<(Node, Sort)>,
    handles: FxHashMap<(Node, Sort), Formula>,
    variable_count: u32,
}

impl Formulas {
    pub(crate) fn node(&self, formula: Formula) -> &Node {
        &self.nodes[formula.0.get() as usize - 1].0
    }

    pub(crate) fn sort(&self, formula: Formula) -> Sort {
        self.nodes[formula.0.get() as usize - 1].1
    }

    fn intern(&mut self, node: Node, sort: Sort) -> Formula {
        *self.handles.entry((node, sort)).or_insert_with_key(|key| {
            self.nodes.push(key.clone());
            Formula(NonZeroU32::new(self.nodes.len() as u32).expect("a node was just pushed"))
        })
    }

    /// The constant that `bits` must be if `condition` holds, where that is plain to see.
    pub(super) fn value_given(&self, condition: Formula, bits: Formula) -> Option<Int> {
        let Node::Apply("=", _, sides) = self.node(condition) else { return None };
        let other = match sides[..] {
            [left, other] | [other, left] if left == bits => other,
            _ => return None,
        };
        if let Node::Constant(value) = self.node(other) { Some(value.clone()) } else { None }
    }
}

impl Formula {
    /// The handle as a number, for where only numbers can be kept.
    pub(crate) fn number(self) -> u32 {
        self.0.get()
    }

    pub(crate) fn from_number(number: u32) -> Option<Self> {
        NonZeroU32::new(number).map(Self)
    }

    pub(super) fn new(node: Node, sort: Sort) -> Self {
        with_formulas(|formulas| formulas.intern(node, sort))
    }

    /// A variable that differs from all earlier ones.
    pub(crate) fn variable(sort: Sort) -> Self {
        with_formulas(|formulas| {
            formulas.variable_count += 1;
            formulas.intern(Node::Variable(formulas.variable_count), sort)
        })
    }

    pub(crate) fn truth(holds: bool) -> Self {
        Self::new(Node::Truth(holds), Sort::Bool)
    }

    pub(super) fn apply(function: &'static str, operands: &[Formula], sort: Sort) -> Self {
        Self::apply_indexed(function, &[], operands, sort)
    }

    pub(super) fn apply_indexed(function: &'static str, indices: &[u32], operands: &[Formula], sort: Sort) -> Self {
        let mut operands = SmallVec::from_slice(operands);
        if COMMUTATIVE.contains(&function) {
            operands.sort_unstable();
        }
        Self::new(Node::Apply(function, SmallVec::from_slice(indices), operands), sort)
    }

    pub(super) fn node(self) -> Node {
        with_formulas(|formulas| formulas.node(self).clone())
    }

    pub(crate) fn sort(self) -> Sort {
        with_formulas(|formulas| formulas.sort(self))
    }

    /// The number of bits of a bit-vector.
    pub(super) fn width(self) -> u32 {
        let Sort::Bits(width) = self.sort() else { unreachable!("only a bit-vector is asked for its width") };
        width
    }

    pub(crate) fn as_truth(self) -> Option<bool> {
        with_formulas(|formulas| if let Node::Truth(holds) = *formulas.node(self) { Some(holds) } else { None })
    }

    pub(super) fn as_constant(self) -> Option<Int> {
        if let Node::Constant(value) = self.node() { Some(value) } else { None }
    }

    /// Equality of two terms of one sort. For floats, all NaNs are equal and the two zeros are not.
    pub(crate) fn equals(self, other: Self) -> Self {
        if self == other {
            return Self::truth(true);
        }
        let is_literal = |term: Self| matches!(term.node(), Node::Constant(_) | Node::Truth(_));
        if is_literal(self) && is_literal(other) {
            return Self::truth(false);
        }
        Self::apply("=", &[self, other], Sort::Bool)
    }

    /// `yes` if this condition holds, and else `no`.
    pub(crate) fn select(self, yes: Self, no: Self) -> Self {
        match self.as_truth() {
            Some(false) => no,
            Some(true) => yes,
            None if yes == no => yes,
            None => Self::apply("ite", &[self, yes, no], yes.sort()),
        }
    }

    pub(crate) fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::connect("and", true, conditions)
    }

    pub(crate) fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::connect("or", false, conditions)
    }

    /// The conditions that together make this one.
    pub(crate) fn conjuncts(self) -> SmallVec<[Self; 3]> {
        if let Node::Apply("and", _, operands) = self.node() { operands } else { SmallVec::from_slice(&[self]) }
    }

    fn connect(connective: &'static str, identity: bool, conditions: impl IntoIterator<Item = Self>) -> Self {
        let mut open = SmallVec::<[Self; 8]>::new();
        for condition in conditions {
            match condition.as_truth() {
                Some(known) if known != identity => return condition,
                None if !open.contains(&condition) => open.push(condition),
                _ => {}
            }
        }
        match open[..] {
            [] => Self::truth(identity),
            [only] => only,
            _ => Self::apply(connective, &open, Sort::Bool),
        }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self.node() {
            Node::Truth(holds) => Self::truth(!holds),
            Node::Apply("not", _, operands) => operands[0],
            _ => Self::apply("not", &[self], Sort::Bool),
        }
    }
}

impl BitAnd for Formula {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Formula {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}
