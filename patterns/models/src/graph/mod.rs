//! A model as a list of tensors, each an input, a constant, or a formula for one element.
//!
//! Every step reads a function into this form and writes it back as `tensor.generate` ops.
//! Invariant: a formula loads only from tensors that come before its own.

mod cost;
mod fold;
mod fuse;
mod split;
mod write;

pub(crate) use cost::{Contraction, element_count};
pub(crate) use fuse::MAX_COLUMNS;
use spirula::eval::Datum;
use spirula::{Attr, Loc, Type, View};
use spirula_arith as arith;
pub(crate) use write::FunctionWriter;

use crate::terms::{Node, TensorId, Term, Terms, Var};

pub(crate) struct Graph<'t> {
    pub(crate) terms: &'t Terms,
    /// The body around the function, through which the data of constants is found.
    pub(crate) module: View<'t>,
    pub(crate) tensors: Vec<Tensor>,
    pub(crate) results: Vec<TensorId>,
    /// The assertions that depend only on sizes.
    pub(crate) checks: Vec<Check>,
}

pub(crate) struct Tensor {
    pub(crate) element: Type,
    pub(crate) shape: Vec<Term>,
    pub(crate) source: Source,
}

pub(crate) enum Source {
    /// An argument of the function.
    Input(usize),
    /// A `dense` or `dense_resource` attribute that is no splat.
    Constant(Attr),
    Computed(Formula),
}

/// How to compute the element at `indices`.
#[derive(Clone)]
pub(crate) struct Formula {
    pub(crate) indices: Vec<Var>,
    pub(crate) value: Term,
    /// What must hold for every element.
    pub(crate) checks: Vec<Check>,
    /// The ops of the source that it stands for.
    pub(crate) locs: Vec<Loc>,
}

/// A `cf.assert`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Check {
    pub(crate) condition: Term,
    /// A string.
    pub(crate) message: Attr,
    pub(crate) loc: Loc,
}

impl Formula {
    /// The value, and then the condition of each check.
    pub(crate) fn roots(&self) -> Vec<Term> {
        std::iter::once(self.value).chain(self.checks.iter().map(|check| check.condition)).collect()
    }

    pub(crate) fn set_roots(&mut self, roots: &[Term]) {
        self.value = roots[0];
        self.checks.iter_mut().zip(&roots[1..]).for_each(|(check, &condition)| check.condition = condition);
    }

    /// Whether it only moves or widens the elements of another tensor, or is a splat. Storing that gains nothing.
    fn is_view(&self, terms: &Terms) -> bool {
        let widened = [arith::EXTF, arith::EXTSI, arith::EXTUI].iter().find_map(|&kind| terms.as_op(self.value, kind));
        match terms.node(widened.map_or(self.value, |operands| operands[0])) {
            Node::Load { indices, .. } => !indices.iter().any(|&index| terms.reads_data(index)),
            _ => terms.is_size(self.value),
        }
    }

    /// The element at these indices.
    pub(crate) fn at(&self, terms: &Terms, indices: &[Term]) -> Term {
        terms.substitute(self.value, &Vec::from_iter(self.indices.iter().copied().zip(indices.iter().copied())))
    }
}

/// The tensors that these terms load from, each once, in the order of their first loads.
pub(crate) fn loaded_tensors(terms: &Terms, roots: &[Term]) -> Vec<TensorId> {
    let mut tensors = Vec::new();
    for term in terms.reading_data(roots) {
        if let &Node::Load { tensor, .. } = terms.node(term)
            && !tensors.contains(&tensor)
        {
            tensors.push(tensor);
        }
    }
    tensors
}

impl std::ops::Index<TensorId> for Graph<'_> {
    type Output = Tensor;

    fn index(&self, id: TensorId) -> &Tensor {
        &self.tensors[id.0]
    }
}

impl<'t> Graph<'t> {
    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = TensorId> + use<> {
        (0..self.tensors.len()).map(TensorId)
    }

    pub(crate) fn add(&mut self, element: Type, shape: Vec<Term>, source: Source) -> TensorId {
        self.tensors.push(Tensor { element, shape, source });
        TensorId(self.tensors.len() - 1)
    }

    /// Adds a tensor, whose shape is the extents of the formula's indices.
    pub(crate) fn add_formula(&mut self, formula: Formula) -> TensorId {
        let shape = formula.indices.iter().map(|&index| self.terms.extent(index)).collect();
        self.add(self.terms.ty(formula.value), shape, Source::Computed(formula))
    }

    pub(crate) fn formula(&self, id: TensorId) -> Option<&Formula> {
        if let Source::Computed(formula) = &self[id].source { Some(formula) } else { None }
    }

    pub(crate) fn is_constant(&self, id: TensorId) -> bool {
        matches!(self[id].source, Source::Constant(_))
    }

    /// The shape of a tensor, if it is static.
    pub(crate) fn static_shape(&self, id: TensorId) -> Option<Vec<i64>> {
        self[id].shape.iter().map(|&size| self.terms.as_int(size)).collect()
    }

    /// An element of a tensor, whose indices are in bounds.
    pub(crate) fn load(&self, tensor: TensorId, indices: &[Term]) -> Term {
        let (terms, ty) = (self.terms, self[tensor].element);
        if self[tensor].shape.contains(&terms.int(0)) {
            // No run reads this, but it may stand in a branch of a `select`.
            return terms.number(ty, 0.0);
        }
        let known = || {
            let position = terms.as_int(terms.linearize(indices, &self[tensor].shape))?;
            terms.constant(&self.constant_element(tensor, position)?, ty)
        };
        let is_fixed = indices.iter().all(|&index| terms.as_int(index).is_some());
        is_fixed.then(known).flatten().unwrap_or_else(|| terms.make(Node::Load { tensor, ty, indices: indices.into() }))
    }

    /// The nearest element to indices that may be out of bounds.
    pub(crate) fn load_clamped(&self, tensor: TensorId, indices: &[Term]) -> Term {
        let clamped = indices.iter().zip(&self[tensor].shape).map(|(&index, &size)| self.terms.clamp(index, size));
        self.load(tensor, &Vec::from_iter(clamped))
    }

    /// The element of a constant at a position in row-major order.
    pub(crate) fn constant_element(&self, tensor: TensorId, position: i64) -> Option<Datum> {
        let Source::Constant(attr) = self[tensor].source else { return None };
        let size = crate::element_bytes(&self.terms.cx, self[tensor].element) as usize;
        let bytes = self.module.elements(attr)?.get(usize::try_from(position).ok()? * size..)?.get(..size)?;
        Datum::from_bytes(&self.terms.cx, self[tensor].element, bytes, 1)
    }

    /// Puts the formula of `producer` in place of each load from it.
    pub(crate) fn inline(&self, roots: &[Term], producer: TensorId) -> Vec<Term> {
        let terms = self.terms;
        let formula = self.formula(producer).expect("only a formula is inlined");
        terms.rewrite(roots, &terms.reading_data(roots), |_, new| match terms.node(new) {
            Node::Load { tensor, indices, .. } if *tensor == producer => formula.at(terms, indices),
            _ => new,
        })
    }

    /// The formulas that a result or an assertion needs, in order.
    pub(crate) fn live_formulas(&self) -> impl Iterator<Item = (TensorId, &Formula)> {
        let live = self.ids().zip(self.liveness()).filter(|&(_, is_live)| is_live);
        live.filter_map(|(id, _)| Some((id, self.formula(id)?)))
    }

    /// For each tensor, whether a result or an assertion needs it.
    fn liveness(&self) -> Vec<bool> {
        let mut is_live = vec![false; self.tensors.len()];
        self.results.iter().for_each(|result| is_live[result.0] = true);
        for id in self.ids().rev() {
            let Some(formula) = self.formula(id).filter(|formula| is_live[id.0] || !formula.checks.is_empty()) else {
                continue;
            };
            is_live[id.0] = true;
            loaded_tensors(self.terms, &formula.roots()).iter().for_each(|source| is_live[source.0] = true);
        }
        is_live
    }
}
