//! Reads `linalg.softmax` and `tm_tensor.attention`. Floats narrower than `f32` are summed in `f32`.

use spirula::{OpId, Result, Type, Value};
use spirula_arith as arith;
use spirula_math as math;

use super::Reader;
use crate::terms::{TensorId, Term};

/// What a softmax gives for a row that is all minus infinity.
#[derive(Clone, Copy, PartialEq)]
enum MaskedRow {
    NotANumber,
    Zeros,
}

fn wide_type(ty: Type) -> Type {
    if ty == Type::F64 { ty } else { Type::F32 }
}

impl Reader<'_, '_> {
    fn widened(&self, value: Term, ty: Type) -> Term {
        let kind = if self.terms.ty(value) == Type::F64 { arith::TRUNCF } else { arith::EXTF };
        self.terms.cast(kind, value, ty)
    }

    fn softmax(&mut self, scores: TensorId, axis: usize, masked: MaskedRow) -> TensorId {
        let terms = self.terms;
        let (shape, ty) = (self.graph[scores].shape.clone(), self.graph[scores].element);
        let row = |at: &[Term]| [&at[..axis], &at[axis + 1..]].concat();
        let reduce_rows = |reader: &mut Self, source: TensorId, kind, initial: f64| {
            reader.define(&row(&shape), |reader, at| {
                let column = terms.new_index(shape[axis]);
                let element = reader.graph.load(source, &[&at[..axis], &[terms.var(column)], &at[axis..]].concat());
                terms.reduce(kind, &[column], terms.number(ty, initial), element)
            })
        };
        let greatest = reduce_rows(self, scores, arith::MAXIMUMF, f64::NEG_INFINITY);
        let powers = self.define(&shape, |reader, at| {
            let shifted =
                terms.apply(arith::SUBF, &[reader.graph.load(scores, at), reader.graph.load(greatest, &row(at))]);
            terms.apply(math::EXP, &[shifted])
        });
        let total = reduce_rows(self, powers, arith::ADDF, 0.0);
        self.define(&shape, |reader, at| {
            let share = terms.apply(arith::DIVF, &[reader.graph.load(powers, at), reader.graph.load(total, &row(at))]);
            let is_masked =
                terms.compare_floats("oeq", reader.graph.load(greatest, &row(at)), terms.number(ty, f64::NEG_INFINITY));
            if masked == MaskedRow::Zeros { terms.select(is_masked, terms.number(ty, 0.0), share) } else { share }
        })
    }

    pub(super) fn softmax_op(&mut self, op: OpId) -> TensorId {
        let (terms, input, ty) = (self.terms, self.body.operand(op, 0), self.element_type(op));
        let shape = self.shape(input);
        let scores = self.define(&shape, |reader, at| reader.widened(reader.element(input, at), wide_type(ty)));
        let shares =
            self.softmax(scores, self.body.int_attr(op, "dimension").unwrap_or(0) as usize, MaskedRow::NotANumber);
        self.define(&shape, |reader, at| terms.cast(arith::TRUNCF, reader.graph.load(shares, at), ty))
    }

    /// An element of an operand whose sizes of one are broadcast.
    fn broadcast_element(&self, operand: Value, at: &[Term]) -> Term {
        let (terms, shape) = (self.terms, self.shape(operand));
        let index =
            |(&index, &size): (&Term, &Term)| terms.select(terms.equal(size, terms.int(1)), terms.int(0), index);
        self.element(operand, &Vec::from_iter(at[at.len() - shape.len()..].iter().zip(&shape).map(index)))
    }

    pub(super) fn attention(&mut self, op: OpId) -> Result<TensorId> {
        let (body, terms) = (self.body, self.terms);
        let &[query, key, value, ref mask @ ..] = body.operand_group(op, "inputs") else {
            return Err(self.unsupported(op));
        };
        let (result_type, output_shape) = (self.element_type(op), self.shape(body.operand_group(op, "outputs")[0]));
        let (ty, rank) = (wide_type(result_type), output_shape.len());
        let (batch, rows, columns) = (&output_shape[..rank - 2], output_shape[rank - 2], output_shape[rank - 1]);
        let (keys, depth) = (self.shape(key)[rank - 2], self.shape(key)[rank - 1]);
        for (operand, sizes) in [(query, [rows, depth]), (key, [keys, depth]), (value, [keys, columns])] {
            self.require_shape(self.tensor(operand), &[batch, &sizes].concat());
        }
        let score_shape = [batch, &[rows, keys]].concat();
        for &mask in mask {
            for (own, &size) in self.shape(mask).into_iter().rev().zip(score_shape.iter().rev()) {
                self.require(
                    terms.or(terms.equal(own, terms.int(1)), terms.equal(own, size)),
                    "has a mask of the wrong shape",
                );
            }
        }
        let scale = match body.attr(op, "scale") {
            Some(scale) => self.widened(terms.make(crate::terms::Node::Constant(scale)), ty),
            None => {
                let depth = terms.cast(arith::SITOFP, terms.cast(arith::INDEX_CAST, depth, Type::I32), ty);
                terms.apply(arith::DIVF, &[terms.number(ty, 1.0), terms.apply(math::SQRT, &[depth])])
            }
        };
        let matrix_element = |reader: &Self, operand, at: &[Term], row, column| {
            reader.widened(reader.element(operand, &[&at[..rank - 2], &[row, column]].concat()), ty)
        };
        let dot =
            |index, a, b| terms.reduce(arith::ADDF, &[index], terms.number(ty, 0.0), terms.apply(arith::MULF, &[a, b]));

        let scores = self.define(&score_shape, |reader, at| {
            let index = terms.new_index(depth);
            let [a, b] = [(query, rank - 2), (key, rank - 1)]
                .map(|(operand, axis)| matrix_element(reader, operand, at, at[axis], terms.var(index)));
            let score = terms.apply(arith::MULF, &[dot(index, a, b), scale]);
            match mask.first().map(|&mask| reader.broadcast_element(mask, at)) {
                None => score,
                Some(keeps) if terms.ty(keeps) == Type::I1 => {
                    terms.select(keeps, score, terms.number(ty, f64::NEG_INFINITY))
                }
                Some(bias) => terms.apply(arith::ADDF, &[score, reader.widened(bias, ty)]),
            }
        });
        let weights = self.softmax(scores, rank - 1, MaskedRow::Zeros);
        Ok(self.define(&output_shape, |reader, at| {
            let index = terms.new_index(keys);
            let weight = reader.graph.load(weights, &[&at[..rank - 1], &[terms.var(index)]].concat());
            let sum = dot(index, weight, matrix_element(reader, value, at, terms.var(index), at[rank - 1]));
            terms.cast(arith::TRUNCF, sum, result_type)
        }))
    }
}
