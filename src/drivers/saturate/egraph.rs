//! The language and the analyses of the e-graph: ops as nodes, and constants and known bits as facts about classes.

use egg::{Analysis, DidMerge, Id, Language};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Bits;
use crate::analysis::known_bits::KnownBits;
use crate::eval::{Datum, Inputs};
use crate::{Attr, Context, OpDef, OpKind, Traits, Type, Value};

pub(super) type EGraph<'c> = egg::EGraph<Node, Labels<'c>>;

pub(super) type Children = SmallVec<[Id; 4]>;

/// All that sets an op with one result apart, but for its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Label {
    pub kind: OpKind,
    pub attrs: Attr,
    pub ty: Type,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct Node {
    pub head: Head,
    pub children: Children,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Head {
    /// A value whose definition is not looked at.
    Leaf(Value),
    /// An index into [`Labels`]. They count up in the order of first use, which interning order cannot change.
    Op(u32),
}

impl Language for Node {
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

/// What holds of a class wherever it is not poison.
#[derive(Clone, Debug)]
pub(super) struct Facts {
    pub ty: Type,
    pub constant: Option<Datum>,
    pub bits: Option<KnownBits>,
}

impl Facts {
    pub(super) fn new(cx: &Context, ty: Type, constant: Option<Datum>, bits: Option<KnownBits>) -> Self {
        let bits = match constant.as_ref().and_then(Datum::as_int) {
            Some(int) => KnownBits::unknown(cx, ty).map(|unknown| unknown.exactly(int)),
            None => bits,
        };
        let spelt_out = || bits.filter(|bits| bits.value().is_some()).map(|bits| Datum::Int(bits.ones()));
        Self { ty, constant: constant.or_else(spelt_out), bits }
    }
}

/// The labels of one e-graph's nodes, and the analysis that reads them.
pub(super) struct Labels<'c> {
    cx: &'c Context,
    all: Vec<(Label, &'c OpDef)>,
    indices: FxHashMap<Label, u32>,
    /// The facts about the leaf that is being added.
    leaf: Option<Facts>,
}

impl<'c> Labels<'c> {
    pub(super) fn new(cx: &'c Context) -> Self {
        Self { cx, all: Vec::new(), indices: FxHashMap::default(), leaf: None }
    }

    pub(super) fn get(&self, index: u32) -> (Label, &'c OpDef) {
        self.all[index as usize]
    }
}

pub(super) fn add_leaf(egraph: &mut EGraph, value: Value, facts: Facts) -> Id {
    egraph.analysis.leaf = Some(facts);
    egraph.add(Node { head: Head::Leaf(value), children: Children::new() })
}

/// Adds an op. The operands of a commutative one are put in order, since rules match it either way round.
pub(super) fn add_op<'c>(egraph: &mut EGraph<'c>, def: &'c OpDef, label: Label, mut children: Children) -> Id {
    let Labels { all, indices, .. } = &mut egraph.analysis;
    let index = *indices.entry(label).or_insert_with(|| {
        all.push((label, def));
        all.len() as u32 - 1
    });
    if def.has(Traits::COMMUTATIVE) && children.len() >= 2 && egraph.find(children[0]) > egraph.find(children[1]) {
        children.swap(0, 1);
    }
    egraph.add(Node { head: Head::Op(index), children })
}

impl Analysis<Node> for Labels<'_> {
    type Data = Facts;

    fn make(egraph: &mut egg::EGraph<Node, Self>, node: &Node, _: Id) -> Facts {
        let Head::Op(index) = node.head else {
            return egraph.analysis.leaf.take().expect("a leaf comes with its facts");
        };
        let (cx, (label, def)) = (egraph.analysis.cx, egraph.analysis.get(index));
        let operands: SmallVec<[&Facts; 3]> = node.children.iter().map(|&child| &egraph[child].data).collect();
        let bits = KnownBits::unknown(cx, label.ty).map(|unknown| match def.interface::<Bits>() {
            Some(&effect) => {
                unknown.after(effect, &operands.iter().map(|facts| facts.bits).collect::<SmallVec<[_; 3]>>())
            }
            None => unknown,
        });
        Facts::new(cx, label.ty, fold(cx, label, &operands), bits)
    }

    fn merge(&mut self, into: &mut Facts, other: Facts) -> DidMerge {
        let bits = into.bits.zip(other.bits).map(|(a, b)| a.and(b));
        let constant = into.constant.clone().or_else(|| other.constant.clone());
        let merged = Facts::new(self.cx, into.ty, constant, bits);
        let learns = |old: &Facts| old.constant.is_some() != merged.constant.is_some() || old.bits != merged.bits;
        let did_merge = DidMerge(learns(into), learns(&other));
        // Facts about a class that is always poison may disagree, and the first constant then stays for good.
        if into.constant.is_some() {
            return DidMerge(false, did_merge.1);
        }
        *into = merged;
        did_merge
    }
}

/// What an op gives, if its operands are constant and no part of that is poison.
fn fold(cx: &Context, label: Label, operands: &[&Facts]) -> Option<Datum> {
    let values: SmallVec<[Datum; 3]> = operands.iter().map(|facts| facts.constant.clone()).collect::<Option<_>>()?;
    let types: SmallVec<[Type; 4]> = operands.iter().map(|facts| facts.ty).collect();
    let result = Inputs::new(cx, label.kind, label.attrs, &types, &[label.ty], &values).evaluate().ok()?.pop()?;
    match &result {
        Datum::Poison => None,
        Datum::List(lanes) if lanes.contains(&Datum::Poison) => None,
        _ => Some(result),
    }
}
