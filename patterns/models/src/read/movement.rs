//! Reads the ops that only move elements. Where an element has one of several sources, all are loaded at clamped
//! indices and one is selected.

use std::ops::Range;

use spirula::shape::{self, Slice};
use spirula::{OpId, Result, Type, Value};
use spirula_arith as arith;
use spirula_linalg::{self as linalg, Packing};
use spirula_tensor as tensor;

use super::Reader;
use crate::terms::{TensorId, Term};

/// A concatenation is a tree of formulas with this many operands each, which every device can bind beside a result.
const CONCAT_FAN_IN: usize = 3;

/// A slice of a tensor.
struct Window {
    offsets: Vec<Term>,
    sizes: Vec<Term>,
    strides: Vec<Term>,
    /// For each dimension, whether the slice's own tensor lacks it.
    is_dropped: Vec<bool>,
}

impl Reader<'_, '_> {
    pub(super) fn movement(&mut self, op: OpId) -> Result<TensorId> {
        let (body, terms) = (self.body, self.terms);
        let operands = body.operands(op);
        Ok(match body.kind(op) {
            tensor::EMPTY => {
                let zero = terms.number(self.element_type(op), 0.0);
                self.define(&self.result_shape(op, operands)?, |_, _| zero)
            }
            tensor::SPLAT => {
                self.define(&self.result_shape(op, &operands[1..])?, |reader, _| reader.scalars[&operands[0]])
            }
            tensor::CAST => self.tensor(operands[0]),
            tensor::BITCAST => {
                let ty = self.element_type(op);
                self.define(&self.shape(operands[0]), |reader, at| {
                    terms.cast(arith::BITCAST, reader.element(operands[0], at), ty)
                })
            }
            tensor::FROM_ELEMENTS => {
                let shape = self.result_shape(op, &[])?;
                let none = terms.number(self.element_type(op), 0.0);
                self.define(&shape, |reader, at| {
                    let position = terms.linearize(at, &shape);
                    let pick = |rest, (n, value)| {
                        terms.select(terms.equal(position, terms.int(n)), reader.scalars[value], rest)
                    };
                    (0..).zip(operands).fold(none, pick)
                })
            }
            tensor::INSERT => self.define(&self.shape(operands[1]), |reader, at| {
                let is_here = terms
                    .all(at.iter().zip(&operands[2..]).map(|(&own, index)| terms.equal(own, reader.scalars[index])));
                terms.select(is_here, reader.scalars[&operands[0]], reader.element(operands[1], at))
            }),
            tensor::COLLAPSE_SHAPE => {
                let (expanded, groups) = (self.shape(operands[0]), shape::reassociation(body, op));
                let size = |group: &Range<usize>| terms.product(expanded[group.clone()].iter().copied());
                self.define(&Vec::from_iter(groups.iter().map(size)), |reader, at| {
                    let split = at
                        .iter()
                        .zip(&groups)
                        .flat_map(|(&index, group)| terms.delinearize(index, &expanded[group.clone()]));
                    let mut indices = Vec::from_iter(split);
                    indices.resize(expanded.len(), terms.int(0));
                    reader.element(operands[0], &indices)
                })
            }
            tensor::EXPAND_SHAPE => {
                let (expanded, groups) =
                    (self.sizes(body.index_list(op, "output_shape"))?, shape::reassociation(body, op));
                let sizes = groups.iter().map(|group| terms.product(expanded[group.clone()].iter().copied()));
                self.require_shape(self.tensor(operands[0]), &Vec::from_iter(sizes));
                self.define(&expanded, |reader, at| {
                    let joined =
                        groups.iter().map(|group| terms.linearize(&at[group.clone()], &expanded[group.clone()]));
                    reader.element(operands[0], &Vec::from_iter(joined))
                })
            }
            tensor::RESHAPE => self.reshape(op)?,
            tensor::EXTRACT_SLICE => self.extract_slice(op)?,
            tensor::INSERT_SLICE => self.insert_slice(op)?,
            tensor::PAD => self.pad(op)?,
            tensor::CONCAT => {
                let axis = body.int_attr(op, "dim").unwrap_or(0) as usize;
                let mut parts = Vec::from_iter(operands.iter().map(|&operand| self.tensor(operand)));
                while parts.len() > 1 {
                    parts = parts.chunks(CONCAT_FAN_IN).map(|group| self.concat(group, axis)).collect();
                }
                parts[0]
            }
            linalg::PACK | linalg::UNPACK => self.packing(op),
            _ => return Err(self.unsupported(op)),
        })
    }

    fn reshape(&mut self, op: OpId) -> Result<TensorId> {
        let (terms, source) = (self.terms, self.body.operand(op, 0));
        let rank = self.body.ty(self.body.result(op, 0)).shape(self.body.cx()).unwrap_or_default().len();
        let size = |axis| {
            let size = self.size(self.element(self.body.operand(op, 1), &[terms.int(axis as i64)]))?;
            Ok(terms.cast(arith::INDEX_CAST, size, Type::INDEX))
        };
        let (old, new) = (self.shape(source), (0..rank).map(size).collect::<Result<Vec<_>>>()?);
        self.require_equal(terms.product(old.iter().copied()), terms.product(new.iter().copied()));
        Ok(self.define(&new, |reader, at| reader.element(source, &terms.delinearize(terms.linearize(at, &new), &old))))
    }

    /// The slice of `whole` that an op names. `part` is the tensor of the slice's own elements.
    fn window(&mut self, op: OpId, whole: Value, part: Value) -> Result<Window> {
        let (terms, slice) = (self.terms, Slice::of(self.body, op));
        let part_shape = self.body.ty(part).shape(self.body.cx()).unwrap_or_default();
        let mut window = Window {
            offsets: slice.offsets.iter().map(|&offset| self.index(offset)).collect(),
            sizes: self.sizes(slice.sizes.iter().copied())?,
            strides: slice.strides.iter().map(|&stride| self.index(stride)).collect(),
            is_dropped: shape::dropped_dims(&slice.shape(), part_shape)
                .expect("the verifier found the dropped dimensions"),
        };
        for (axis, limit) in self.shape(whole).into_iter().enumerate() {
            let (first, is_empty) = (window.offsets[axis], terms.equal(window.sizes[axis], terms.int(0)));
            let last = terms.add(first, terms.mul(terms.offset(window.sizes[axis], -1), window.strides[axis]));
            let starts_inside = terms.is_within(first, limit);
            let fits = terms.and(starts_inside, terms.is_within(last, limit));
            self.require(terms.or(is_empty, fits), "names a slice that is out of bounds with these inputs");
            // An empty slice may start anywhere, and a concatenation still loads its first element.
            window.offsets[axis] = terms.select(terms.and(is_empty, terms.not(starts_inside)), terms.int(0), first);
        }
        Ok(window)
    }

    fn extract_slice(&mut self, op: OpId) -> Result<TensorId> {
        let (terms, source) = (self.terms, self.body.operand(op, 0));
        let window = self.window(op, source, self.body.result(op, 0))?;
        let kept = window.sizes.iter().zip(&window.is_dropped).filter(|(_, is_dropped)| !**is_dropped);
        Ok(self.define(&Vec::from_iter(kept.map(|(&size, _)| size)), |reader, at| {
            let mut at = at.iter().copied();
            let index = |(axis, limit): (usize, Term)| {
                let own = if window.is_dropped[axis] { None } else { at.next() };
                let index =
                    terms.add(window.offsets[axis], terms.mul(own.unwrap_or(terms.int(0)), window.strides[axis]));
                if terms.reads_data(index) { terms.clamp(index, limit) } else { index }
            };
            reader.element(source, &Vec::from_iter(reader.shape(source).into_iter().enumerate().map(index)))
        }))
    }

    fn insert_slice(&mut self, op: OpId) -> Result<TensorId> {
        let (terms, part, whole) = (self.terms, self.body.operand(op, 0), self.body.operand(op, 1));
        let window = self.window(op, whole, part)?;
        if window.strides.iter().any(|&stride| terms.range(stride).high < 0) {
            return Err(self.refuse("has a negative stride"));
        }
        Ok(self.define(&self.shape(whole), |reader, at| {
            let mut is_inside = terms.truth(true);
            let mut indices = Vec::new();
            for (axis, &index) in at.iter().enumerate() {
                let distance = terms.sub(index, window.offsets[axis]);
                let (step, between) = match terms.as_int(window.strides[axis]) {
                    Some(1) => (distance, terms.int(0)),
                    _ => terms.div_rem(terms.max(distance, terms.int(0)), window.strides[axis]),
                };
                let conditions = [
                    terms.at_most(terms.int(0), distance),
                    terms.less(step, window.sizes[axis]),
                    terms.equal(between, terms.int(0)),
                ];
                is_inside = terms.and(is_inside, terms.all(conditions));
                indices.extend((!window.is_dropped[axis]).then_some(step));
            }
            terms.select(is_inside, reader.graph.load_clamped(reader.tensor(part), &indices), reader.element(whole, at))
        }))
    }

    fn pad(&mut self, op: OpId) -> Result<TensorId> {
        let (terms, source) = (self.terms, self.tensor(self.body.operand(op, 0)));
        let (low, high) = (self.sizes(self.body.index_list(op, "low"))?, self.sizes(self.body.index_list(op, "high"))?);
        let inner = self.graph[source].shape.clone();
        let shape = Vec::from_iter(
            (0..inner.len()).map(|axis| terms.sum(0, [(low[axis], 1), (inner[axis], 1), (high[axis], 1)])),
        );
        self.try_define(&shape, |reader, at| {
            let indices = Vec::from_iter(at.iter().zip(&low).map(|(&index, &low)| terms.sub(index, low)));
            let is_inside = terms.all(indices.iter().zip(&inner).map(|(&index, &size)| terms.is_within(index, size)));
            reader.condition = terms.not(is_inside);
            let padding = reader.region(op, at);
            reader.condition = terms.truth(true);
            Ok(terms.select(is_inside, reader.graph.load_clamped(source, &indices), padding?[0]))
        })
    }

    fn concat(&mut self, parts: &[TensorId], axis: usize) -> TensorId {
        let terms = self.terms;
        let mut shape = self.graph[parts[0]].shape.clone();
        let mut starts = Vec::new();
        let mut end = terms.int(0);
        for &part in parts {
            shape[axis] = self.graph[part].shape[axis];
            self.require_shape(part, &shape);
            starts.push(end);
            end = terms.add(end, shape[axis]);
        }
        shape[axis] = end;
        self.define(&shape, |reader, at| {
            let element = |(&part, &start): (&TensorId, &Term)| {
                let mut indices = at.to_vec();
                indices[axis] = terms.clamp(terms.sub(at[axis], start), reader.graph[part].shape[axis]);
                (start, reader.graph.load(part, &indices))
            };
            let mut elements = parts.iter().zip(&starts).map(element);
            let (_, first) = elements.next().expect("a concatenation has an operand");
            elements.fold(first, |earlier, (start, own)| terms.select(terms.less(at[axis], start), earlier, own))
        })
    }

    fn packing(&mut self, op: OpId) -> TensorId {
        let terms = self.terms;
        let packing = Packing::of(self.body, op).expect("the op packs or unpacks");
        let (plain_shape, tiled_shape) = (self.shape(packing.plain), self.shape(packing.tiled));
        let rank = plain_shape.len();
        let tiles = || packing.inner_dims.iter().copied().zip(rank..);
        if self.body.kind(op) == linalg::UNPACK {
            return self.define(&plain_shape, |reader, at| {
                let (mut outer, mut inner) = (at.to_vec(), Vec::new());
                for (axis, tile) in tiles() {
                    let (quotient, remainder) = terms.div_rem(at[axis], tiled_shape[tile]);
                    outer[axis] = quotient;
                    inner.push(remainder);
                }
                reader.element(
                    packing.tiled,
                    &Vec::from_iter(packing.outer_dims.iter().map(|&axis| outer[axis]).chain(inner)),
                )
            });
        }
        let padding = self.body.operand_group(op, "padding_value").first().map(|value| self.scalars[value]);
        self.define(&tiled_shape, |reader, at| {
            let mut indices = vec![terms.int(0); rank];
            packing.outer_dims.iter().zip(at).for_each(|(&axis, &index)| indices[axis] = index);
            tiles().for_each(|(axis, tile)| {
                indices[axis] = terms.add(terms.mul(indices[axis], tiled_shape[tile]), at[tile])
            });
            let is_inside = terms.all(indices.iter().zip(&plain_shape).map(|(&index, &size)| terms.less(index, size)));
            let element = reader.graph.load_clamped(reader.tensor(packing.plain), &indices);
            padding.map_or(element, |padding| terms.select(is_inside, element, padding))
        })
    }
}
