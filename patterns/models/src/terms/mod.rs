//! Scalar expressions as a graph in which equal ones are one node (hash consing).
//!
//! A term says how to compute one element of a tensor from its indices. Fusion substitutes one term into another, and
//! tiling substitutes indices; since equal terms are the same term, what two elements share is computed once.
//! Invariant: a term's operands are older than it, so ascending order is a topological order.

mod index;
mod loops;
mod range;
mod rewrite;
mod scalar;
mod write;

use std::cell::RefCell;

pub(crate) use loops::{Carried, Loop, Reduce, identity};
pub(crate) use range::Range;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::{Attr, Context, OpKind, Type};
pub(crate) use write::{Target, Writer};

/// A node of the graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct Term(u32);

/// An index of a tensor or a loop, or a value that a loop carries.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct Var(u32);

/// A tensor of the model, by its position in the [`Graph`](crate::graph::Graph).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct TensorId(pub(crate) usize);

pub(crate) type Operands = SmallVec<[Term; 4]>;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Node {
    /// A number that is no `index`.
    Constant(Attr),
    Var(Var),
    /// A dynamic size of one of the model's inputs.
    Dim {
        input: usize,
        axis: usize,
    },
    /// An `index`: a constant plus multiples of terms that are no sums, in ascending order.
    Sum(i64, SmallVec<[(Term, i64); 3]>),
    /// Two or more factors that are neither sums nor products, in ascending order.
    Product(Operands),
    /// The quotient of two indices that are not negative.
    Div(Term, Term),
    /// Their remainder.
    Rem(Term, Term),
    /// Any other op without effects that has one result.
    Op {
        kind: OpKind,
        attrs: Attr,
        ty: Type,
        operands: Operands,
    },
    /// An element of a tensor. The indices are in bounds.
    Load {
        tensor: TensorId,
        ty: Type,
        indices: Operands,
    },
    Reduce(Box<Reduce>),
    Loop(Box<Loop>),
    /// The last value of a variable that a [`Loop`] carries.
    Final(Term, Var),
}

impl Node {
    /// The terms directly inside, those in the body of a loop included.
    pub(crate) fn operands(&self) -> Operands {
        match self {
            Self::Constant(_) | Self::Var(_) | Self::Dim { .. } => Operands::new(),
            Self::Sum(_, parts) => parts.iter().map(|&(part, _)| part).collect(),
            Self::Product(operands) | Self::Op { operands, .. } | Self::Load { indices: operands, .. } => {
                operands.clone()
            }
            &Self::Div(a, b) | &Self::Rem(a, b) => Operands::from_slice(&[a, b]),
            Self::Reduce(reduce) => {
                let counts = reduce.indices.iter().map(|&(_, count)| count);
                counts.chain([reduce.initial]).chain(reduce.values.iter().copied()).collect()
            }
            Self::Loop(body) => {
                let carried = body.carried.iter().flat_map(|carried| [carried.initial, carried.next]);
                std::iter::once(body.count).chain(carried).collect()
            }
            &Self::Final(body, _) => Operands::from_slice(&[body]),
        }
    }

    fn binds(&self, var: Var) -> bool {
        match self {
            Self::Reduce(reduce) => reduce.indices.iter().any(|&(index, _)| index == var),
            Self::Loop(body) => body.index == var || body.carried.iter().any(|carried| carried.var == var),
            _ => false,
        }
    }

    pub(crate) fn is_loop(&self) -> bool {
        matches!(self, Self::Reduce(_) | Self::Loop(_))
    }
}

struct Entry {
    node: Node,
    ty: Type,
    /// The variables that it uses and does not bind, in ascending order.
    free: SmallVec<[Var; 8]>,
    range: Range,
    reads_data: bool,
    /// The `index` that an `i64` equals, if it is computed from indices.
    as_index: Option<Term>,
}

struct VarInfo {
    ty: Type,
    /// For an index, a number that it stays below.
    extent: Option<Term>,
}

/// All terms of one model. Building takes `&self`, so that calls can nest as the expressions do.
pub(crate) struct Terms {
    pub(crate) cx: Context,
    entries: boxcar::Vec<Entry>,
    table: RefCell<FxHashMap<Node, Term>>,
    vars: boxcar::Vec<VarInfo>,
}

impl Terms {
    pub(crate) fn new(cx: &Context) -> Self {
        Self { cx: cx.clone(), entries: boxcar::Vec::new(), table: RefCell::default(), vars: boxcar::Vec::new() }
    }

    fn entry(&self, term: Term) -> &Entry {
        &self.entries[term.0 as usize]
    }

    pub(crate) fn node(&self, term: Term) -> &Node {
        &self.entry(term).node
    }

    pub(crate) fn ty(&self, term: Term) -> Type {
        self.entry(term).ty
    }

    pub(crate) fn free(&self, term: Term) -> &[Var] {
        &self.entry(term).free
    }

    pub(crate) fn uses(&self, term: Term, var: Var) -> bool {
        self.free(term).contains(&var)
    }

    /// The values that an integer may have, read as signed; but a truth value is 0 or 1.
    pub(crate) fn range(&self, term: Term) -> Range {
        self.entry(term).range
    }

    /// Whether it depends on the elements of a tensor, or on what a loop carries.
    pub(crate) fn reads_data(&self, term: Term) -> bool {
        self.entry(term).reads_data
    }

    /// Whether it follows from the shapes of the inputs alone, so that the host knows it before a run.
    pub(crate) fn is_size(&self, term: Term) -> bool {
        self.free(term).is_empty() && !self.reads_data(term)
    }

    /// A new index that runs from 0 to below `extent`.
    pub(crate) fn new_index(&self, extent: Term) -> Var {
        let extent = if self.is_size(extent) { extent } else { self.int(self.range(extent).high.min(i32::MAX.into())) };
        Var(self.vars.push(VarInfo { ty: Type::INDEX, extent: Some(extent) }) as u32)
    }

    /// A new variable for a loop to carry.
    pub(crate) fn new_carried(&self, ty: Type) -> Var {
        Var(self.vars.push(VarInfo { ty, extent: None }) as u32)
    }

    /// The number that an index stays below. That of a tensor's index is the size of its dimension.
    pub(crate) fn extent(&self, index: Var) -> Term {
        self.vars[index.0 as usize].extent.expect("an index has an extent")
    }

    pub(crate) fn var(&self, var: Var) -> Term {
        self.make(Node::Var(var))
    }

    pub(crate) fn vars(&self, vars: &[Var]) -> Vec<Term> {
        vars.iter().map(|&var| self.var(var)).collect()
    }

    /// The term for a node, as it stands; but an integer that can have only one value is that constant.
    pub(crate) fn make(&self, node: Node) -> Term {
        if let Some(&term) = self.table.borrow().get(&node) {
            return term;
        }
        let ty = self.type_of(&node);
        let range = self.range_of(&node, ty);
        let is_constant =
            matches!(&node, Node::Constant(_)) || matches!(&node, Node::Sum(_, parts) if parts.is_empty());
        let term = if range.low == range.high && !is_constant {
            self.integer(ty, range.low)
        } else {
            self.add_entry(&node, ty, range)
        };
        self.table.borrow_mut().insert(node, term);
        term
    }

    fn add_entry(&self, node: &Node, ty: Type, range: Range) -> Term {
        let operands = node.operands();
        let mut free: SmallVec<[Var; 8]> = operands.iter().flat_map(|&operand| self.free(operand)).copied().collect();
        free.retain(|var| !node.binds(*var));
        free.sort_unstable();
        free.dedup();
        let mut reads_data = operands.iter().any(|&operand| self.reads_data(operand));
        match *node {
            Node::Var(var) => {
                free.push(var);
                reads_data = self.vars[var.0 as usize].extent.is_none();
            }
            Node::Load { .. } | Node::Reduce(_) | Node::Loop(_) => reads_data = true,
            _ => {}
        }
        let as_index = if ty == Type::I64 { self.index_of(node) } else { None };
        Term(self.entries.push(Entry { node: node.clone(), ty, free, range, reads_data, as_index }) as u32)
    }

    fn type_of(&self, node: &Node) -> Type {
        match *node {
            Node::Constant(value) => value.ty(&self.cx).expect("a number has a type"),
            Node::Var(var) | Node::Final(_, var) => self.vars[var.0 as usize].ty,
            Node::Dim { .. } | Node::Sum(..) | Node::Product(_) | Node::Div(..) | Node::Rem(..) => Type::INDEX,
            Node::Op { ty, .. } | Node::Load { ty, .. } => ty,
            Node::Reduce(ref reduce) => self.ty(reduce.initial),
            Node::Loop(_) => Type::NONE,
        }
    }
}
