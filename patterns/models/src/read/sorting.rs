//! Reads sorts, scans and scatters. Each becomes a few passes in which every element is computed on its own.

use spirula::{OpId, Result, Type};
use spirula_arith as arith;

use super::Reader;
use crate::terms::{Node, TensorId, Term};

/// A pass of a scan combines up to this many elements.
const SCAN_RADIX: i64 = 32;
/// A scatter of no more updates than this looks through all of them for each element.
const FEW_UPDATES: i64 = 64;
/// The longest line of a dynamic size that is sorted or scanned. The number of passes is fixed before its size is known.
const MAX_DYNAMIC_LENGTH: i64 = 1 << 20;

/// The indices `at`, with `index` along `axis`.
fn with(at: &[Term], axis: usize, index: Term) -> Vec<Term> {
    let mut indices = at.to_vec();
    indices[axis] = index;
    indices
}

/// How many halvings bring a range of `length` down to nothing.
fn search_steps(length: i64) -> i64 {
    (i64::BITS - length.leading_zeros()).into()
}

impl Reader<'_, '_> {
    /// The greatest length that a line of this size has.
    fn max_length(&mut self, size: Term) -> i64 {
        self.terms.as_int(size).unwrap_or_else(|| {
            let fits = self.terms.at_most(size, self.terms.int(MAX_DYNAMIC_LENGTH));
            self.require(fits, &format!("is limited to {MAX_DYNAMIC_LENGTH} elements along a dynamic size"));
            MAX_DYNAMIC_LENGTH
        })
    }

    /// The first position from `low` up to `high` at which `is_before` fails, by bisection.
    fn search(
        &mut self,
        [low, high]: [Term; 2],
        max_length: i64,
        is_before: impl FnOnce(&mut Self, Term) -> Result<Term>,
    ) -> Result<Term> {
        let terms = self.terms;
        let steps = terms.int(search_steps(max_length));
        let ends = self.in_loops(&[(terms.new_index(steps), steps)], &[low, high], |reader, ends| {
            let (low, high) = (ends[0], ends[1]);
            let middle = terms.div(terms.add(low, high), terms.int(2));
            let goes_up = terms.and(terms.less(low, high), is_before(reader, middle)?);
            Ok(vec![terms.select(goes_up, terms.offset(middle, 1), low), terms.select(goes_up, high, middle)])
        })?;
        Ok(ends[0])
    }

    /// An element of a tensor of positions.
    fn position(&self, order: TensorId, at: &[Term], axis: usize, index: Term) -> Term {
        let index = self.terms.clamp(index, self.graph[order].shape[axis]);
        self.terms.cast(arith::INDEX_CAST, self.graph.load(order, &with(at, axis, index)), Type::INDEX)
    }

    /// For each place along `axis`, the position that a stable sort takes its element from. `in_order` compares the
    /// elements at two sets of indices.
    ///
    /// It is a merge sort in which each element of a merged run finds its source by bisection, after Odeh and others,
    /// "Merge Path" (2012). It takes log n passes of n log n steps.
    fn sorted_order(
        &mut self,
        shape: &[Term],
        axis: usize,
        in_order: impl Fn(&mut Self, &[Term], &[Term]) -> Result<Term>,
    ) -> Result<TensorId> {
        let (terms, length) = (self.terms, shape[axis]);
        let max_length = self.max_length(length);
        let mut order = self.define(shape, |_, at| terms.cast(arith::INDEX_CAST, at[axis], Type::I32));
        for width in (0..).map(|pass| 1_i64 << pass).take_while(|&width| width < max_length) {
            let runs = order;
            order = self.try_define(shape, |reader, at| {
                let place = terms.div_rem(at[axis], terms.int(2 * width)).1;
                let left = terms.sub(at[axis], place);
                let right = terms.min(terms.offset(left, width), length);
                let end = terms.min(terms.offset(left, 2 * width), length);
                let goes_first = |reader: &mut Self, a: Term, b: Term| {
                    let [a, b] =
                        [a, b].map(|index| with(at, axis, terms.clamp(reader.position(runs, at, axis, index), length)));
                    in_order(reader, &a, &b)
                };
                // How many of the elements before this one come from the left run.
                let least = terms.max(terms.sub(place, terms.sub(end, right)), terms.int(0));
                let most = terms.min(place, terms.sub(right, left));
                let from_right = |taken| terms.add(right, terms.sub(place, taken));
                let taken = reader.search([least, most], width, |reader, taken| {
                    goes_first(reader, terms.add(left, taken), terms.offset(from_right(taken), -1))
                })?;
                let (a, b) = (terms.add(left, taken), from_right(taken));
                let takes_left =
                    terms.and(terms.less(a, right), terms.or(terms.at_most(end, b), goes_first(reader, a, b)?));
                Ok(reader.graph.load(runs, &with(at, axis, terms.clamp(terms.select(takes_left, a, b), length))))
            })?;
        }
        Ok(order)
    }

    pub(super) fn sort(&mut self, op: OpId) -> Result<Vec<TensorId>> {
        let (terms, operands) = (self.terms, self.body.operand_group(op, "outputs"));
        let (shape, axis) = (self.shape(operands[0]), self.body.int_attr(op, "dimension").unwrap_or(0) as usize);
        operands.iter().for_each(|&operand| self.require_shape(self.tensor(operand), &shape));
        let order = self.sorted_order(&shape, axis, |reader, a, b| {
            let pairs = Vec::from_iter(
                operands.iter().flat_map(|&operand| [reader.element(operand, a), reader.element(operand, b)]),
            );
            let in_order = reader.region(op, &pairs)?[0];
            Ok(reader.with_nan_greatest(in_order, pairs[0], pairs[1]))
        })?;
        let gather = |&operand| {
            self.define(&shape, |reader, at| {
                let source = terms.clamp(reader.position(order, at, axis, at[axis]), shape[axis]);
                reader.element(operand, &with(at, axis, source))
            })
        };
        Ok(operands.iter().map(gather).collect())
    }

    /// A comparison of floats leaves NaN unordered, and a merge would then lose elements. PyTorch sorts it last.
    fn with_nan_greatest(&self, in_order: Term, first: Term, second: Term) -> Term {
        let terms = self.terms;
        if !matches!(terms.node(in_order), Node::Op { kind: arith::CMPF, .. }) {
            return in_order;
        }
        let is_any = |predicates: [&str; 2]| {
            predicates.iter().any(|predicate| terms.compare_floats(predicate, first, second) == in_order)
        };
        match (is_any(["oge", "ogt"]), is_any(["ole", "olt"])) {
            (true, _) => terms.or(in_order, terms.compare_floats("uno", first, first)),
            (_, true) => terms.or(in_order, terms.compare_floats("uno", second, second)),
            _ => in_order,
        }
    }

    /// After a pass each element covers `SCAN_RADIX` times as many before it, as in the scan of Hillis and Steele.
    pub(super) fn scan(&mut self, op: OpId) -> Result<Vec<TensorId>> {
        let (body, terms) = (self.body, self.terms);
        let (input, start) = (body.operand_group(op, "inputs")[0], body.operand_group(op, "outputs")[1]);
        let (shape, axis) = (self.shape(input), body.int_attr(op, "dimension").unwrap_or(0) as usize);
        let without_axis = |at: &[Term]| [&at[..axis], &at[axis + 1..]].concat();
        self.require_shape(self.tensor(start), &without_axis(&shape));
        let mut scanned = self.tensor(input);
        if body.int_attr(op, "inclusive") == Some(0) {
            scanned = self.define(&shape, |reader, at| {
                let previous =
                    reader.element(input, &with(at, axis, terms.max(terms.offset(at[axis], -1), terms.int(0))));
                terms.select(terms.equal(at[axis], terms.int(0)), reader.element(start, &without_axis(at)), previous)
            });
        }
        let max_length = self.max_length(shape[axis]);
        for distance in (0..).map(|pass| SCAN_RADIX.pow(pass)).take_while(|&distance| distance < max_length) {
            let source = scanned;
            scanned = self.try_define(&shape, |reader, at| {
                let count = terms.min(terms.div(at[axis], terms.int(distance)), terms.int(SCAN_RADIX - 1));
                let first = terms.sum(0, [(at[axis], 1), (count, -distance)]);
                let step = terms.new_index(count);
                let next = terms.sum(distance, [(first, 1), (terms.var(step), distance)]);
                let [first, next] = [first, next]
                    .map(|index| reader.graph.load(source, &with(at, axis, terms.clamp(index, shape[axis]))));
                Ok(reader.in_loops(&[(step, count)], &[first], |reader, total| reader.region(op, &[total[0], next]))?
                    [0])
            })?;
        }
        let total = self.define(&without_axis(&shape), |reader, at| {
            let last = [&at[..axis], &[terms.offset(shape[axis], -1)], &at[axis..]].concat();
            terms.select(
                terms.less(terms.int(1), shape[axis]),
                reader.graph.load_clamped(scanned, &last),
                reader.element(start, at),
            )
        });
        Ok(vec![scanned, total])
    }

    /// Each element applies the updates that land on it, in their order. Many updates are first sorted by their place.
    pub(super) fn scatter(&mut self, op: OpId) -> Result<TensorId> {
        let (body, terms) = (self.body, self.terms);
        let (&[updates, indices], &[original]) = (body.operand_group(op, "inputs"), body.operand_group(op, "outputs"))
        else {
            return Err(self.unsupported(op));
        };
        let map =
            body.attr(op, "dimension_map").and_then(|map| map.as_int_array(body.cx())).expect("a scatter has a map");
        let indexed = Vec::from_iter(map.map(|axis| axis as usize));
        let (shape, update_shape) = (self.shape(original), self.shape(updates));
        let (count, first_sliced) = (update_shape[0], shape.len() + 1 - update_shape.len());
        let slice = [&vec![terms.int(1); first_sliced], &update_shape[1..]].concat();
        self.require_equal(count, self.shape(indices)[0]);
        // Where an update's slice starts.
        let start = |reader: &Self, update: Term| {
            let mut start = vec![terms.int(0); shape.len()];
            for (column, &axis) in (0..).zip(&indexed) {
                start[axis] =
                    terms.cast(arith::INDEX_CAST, reader.element(indices, &[update, terms.int(column)]), Type::INDEX);
            }
            start
        };
        let place = |at: &[Term]| {
            let pick = |list: &[Term]| Vec::from_iter(indexed.iter().map(|&axis| list[axis]));
            terms.linearize(&pick(at), &pick(&shape))
        };
        let places = self.define(&[count], |reader, at| {
            let start = start(reader, at[0]);
            let fits = |axis: usize| terms.is_within(start[axis], terms.offset(terms.sub(shape[axis], slice[axis]), 1));
            reader.require(terms.all((0..shape.len()).map(fits)), "has an index that is out of range");
            terms.cast(arith::INDEX_CAST, place(&start), Type::I32)
        });

        let is_few = terms.as_int(count).is_some_and(|count| count <= FEW_UPDATES);
        let order = if is_few || indexed.iter().any(|&axis| slice[axis] != terms.int(1)) {
            None
        } else {
            let in_order = |reader: &mut Self, a: &[Term], b: &[Term]| {
                Ok(terms.at_most(reader.graph.load(places, a), reader.graph.load(places, b)))
            };
            let order = self.sorted_order(&[count], 0, in_order)?;
            let sorted = self.define(&[count], |reader, at| {
                reader.graph.load_clamped(places, &[reader.position(order, at, 0, at[0])])
            });
            Some((order, sorted, self.max_length(count)))
        };
        self.try_define(&shape, |reader, at| {
            let [first, end] = match order {
                None => [terms.int(0), count],
                Some((_, sorted, max_length)) => {
                    let mut first_from = |wanted: Term| {
                        let is_before = |reader: &mut Self, index| {
                            Ok(terms.less(reader.position(sorted, &at[..1], 0, index), wanted))
                        };
                        reader.search([terms.int(0), count], max_length, is_before)
                    };
                    [first_from(place(at))?, first_from(terms.offset(place(at), 1))?]
                }
            };
            let steps = terms.sub(end, first);
            let step = terms.new_index(steps);
            let update = terms.add(first, terms.var(step));
            let update =
                order.map_or(update, |(order, ..)| terms.clamp(reader.position(order, &at[..1], 0, update), count));
            let mut inside =
                Vec::from_iter(at.iter().zip(start(reader, update)).map(|(&index, start)| terms.sub(index, start)));
            if order.is_some() {
                indexed.iter().for_each(|&axis| inside[axis] = terms.int(0));
            }
            let lands = terms.all(inside.iter().zip(&slice).map(|(&index, &size)| terms.is_within(index, size)));
            let value =
                reader.graph.load_clamped(reader.tensor(updates), &[&[update], &inside[first_sliced..]].concat());
            let combine = |reader: &mut Self, old: &[Term]| {
                Ok(vec![terms.select(lands, reader.region(op, &[value, old[0]])?[0], old[0])])
            };
            let old = reader.element(original, at);
            Ok(reader.in_loops(&[(step, steps)], &[old], combine)?[0])
        })
    }
}
