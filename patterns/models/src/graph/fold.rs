//! Computes, while compiling, each small tensor that depends only on constants, such as the scale of a batch norm.

use rustc_hash::FxHashMap;
use spirula::Type;
use spirula::eval::Datum;
use spirula::num::Int;
use spirula_tensor::tensor_type;

use super::{Formula, Graph, Source, loaded_tensors};
use crate::terms::{Node, TensorId, Term};

/// A tensor that takes more evaluations of ops than this is left to the device.
const MAX_EVALUATIONS: i64 = 1 << 16;

impl Graph<'_> {
    pub(crate) fn fold_constants(&mut self) {
        for (id, is_live) in self.ids().zip(self.liveness()) {
            if let Some(folded) = self.formula(id).filter(|_| is_live).and_then(|formula| self.folded(id, formula)) {
                self.tensors[id.0].source = folded;
            }
        }
    }

    fn folded(&self, id: TensorId, formula: &Formula) -> Option<Source> {
        let (terms, roots) = (self.terms, formula.roots());
        let shape = self.static_shape(id)?;
        let count = shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size)).filter(|&count| count > 0)?;
        // A view of weights stays one, so that they are not copied. A splat is cheaper as it is.
        if (formula.is_view(terms) && formula.checks.is_empty())
            || !loaded_tensors(terms, &roots).iter().all(|&source| self.is_constant(source))
        {
            return None;
        }
        let order = terms.reachable(&roots);
        if count.saturating_mul(order.len() as i64) > MAX_EVALUATIONS {
            return None;
        }

        let mut elements = Vec::new();
        let mut values = FxHashMap::default();
        for position in 0..count {
            values.clear();
            let mut rest = position;
            for (&index, &size) in formula.indices.iter().zip(&shape).rev() {
                values.insert(terms.var(index), Int::new(64, rest % size).into());
                rest /= size;
            }
            for &term in &order {
                if !values.contains_key(&term) {
                    values.insert(term, self.evaluate(term, &values)?);
                }
            }
            // An assertion that fails is left for the run to report.
            if !formula.checks.iter().all(|check| values[&check.condition].as_bool() == Some(true)) {
                return None;
            }
            elements.push(values[&formula.value].clone());
        }
        let element = self[id].element;
        Some(match Datum::list(elements) {
            list @ Datum::List(_) => {
                Source::Constant(list.to_attr(&terms.cx, tensor_type(&terms.cx, &shape, element))?)
            }
            splat => Source::Computed(Formula {
                value: terms.constant(&splat, element)?,
                checks: Vec::new(),
                ..formula.clone()
            }),
        })
    }

    /// The value of a term, given those of its operands. It is `None` for a loop, a dynamic size, or poison.
    fn evaluate(&self, term: Term, values: &FxHashMap<Term, Datum>) -> Option<Datum> {
        let terms = self.terms;
        let int = |operand: &Term| values.get(operand)?.as_int()?.to_i64();
        let index = match terms.node(term) {
            Node::Constant(_) => return terms.datum(term),
            &Node::Op { kind, attrs, ty, ref operands } => {
                let operand_values = Vec::from_iter(operands.iter().map(|operand| values[operand].clone()));
                let value = terms.evaluate(kind, attrs, ty, operands, &operand_values)?;
                return (value != Datum::Poison).then_some(value);
            }
            Node::Load { tensor, indices, .. } => {
                let mut sizes = indices.iter().zip(&self[*tensor].shape);
                let position = sizes.try_fold(0_i64, |at, (index, &size)| {
                    at.checked_mul(terms.as_int(size)?)?.checked_add(int(index)?)
                })?;
                return self.constant_element(*tensor, position);
            }
            Node::Sum(constant, parts) => parts
                .iter()
                .try_fold(*constant, |sum, (part, factor)| sum.checked_add(int(part)?.checked_mul(*factor)?)),
            Node::Product(factors) => {
                factors.iter().try_fold(1_i64, |product, factor| product.checked_mul(int(factor)?))
            }
            Node::Div(a, b) => int(a)?.checked_div(int(b)?),
            Node::Rem(a, b) => int(a)?.checked_rem(int(b)?),
            _ => None,
        };
        debug_assert!(index.is_none() || terms.ty(term) == Type::INDEX);
        Some(Int::new(64, index?).into())
    }
}
