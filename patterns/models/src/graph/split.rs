//! Splits a long reduction with few results into one over chunks and one over their totals, so that it runs in parallel.

use super::{Contraction, Formula, Graph};
use crate::terms::{Node, Reduce, Term, Var, identity};

/// A reduction over more values than this is split.
const MAX_VALUES: i64 = 1 << 15;
/// How many values a chunk has.
const CHUNK: i64 = 1 << 11;

impl Graph<'_> {
    /// The value of a formula that is about to be added, split if it is such a reduction.
    pub(crate) fn split_long_reduction(&mut self, formula: &Formula) -> Term {
        let terms = self.terms;
        let Node::Reduce(reduce) = terms.node(formula.value) else { return formula.value };
        let counts = Vec::from_iter(reduce.indices.iter().map(|&(_, count)| count));
        let total = terms.product(counts.iter().copied());
        let is_long = match terms.as_int(total) {
            Some(total) => total > MAX_VALUES,
            // Several dynamic sizes soon multiply to that much, and a single result would leave the device idle.
            None => {
                let is_single = formula.indices.iter().all(|&index| terms.as_int(terms.extent(index)) == Some(1));
                let may_be_long = terms.is_size(total) && terms.range(total).high > MAX_VALUES;
                may_be_long
                    && (counts.len() > 1 || is_single)
                    && Contraction::of(terms, reduce, &formula.indices).is_none()
            }
        };
        let (true, &[value]) = (is_long, &reduce.values[..]) else { return formula.value };
        let neutral = identity(terms, reduce.kind, terms.ty(value)).expect("a reduction's op has an identity");

        // No reduction has more steps than 32 bits count, and that bound ends the splitting of a dynamic size.
        let chunks = terms
            .min(terms.div_ceil(total, CHUNK), terms.int(terms.range(total).high.min(i32::MAX.into()) / CHUNK + 1));
        let [chunk, step] = [chunks, terms.min(total, terms.int(CHUNK))].map(|extent| terms.new_index(extent));
        let position = terms.sum(0, [(terms.var(chunk), CHUNK), (terms.var(step), 1)]);
        let point = terms.delinearize(terms.clamp(position, total), &counts);
        let rows = Vec::from_iter(formula.indices.iter().map(|&index| terms.new_index(terms.extent(index))));
        let old = reduce.indices.iter().map(|&(index, _)| index).chain(formula.indices.iter().copied());
        let renamed: Vec<(Var, Term)> = old.zip(point.into_iter().chain(terms.vars(&rows))).collect();
        let share = terms.select(terms.less(position, total), terms.substitute(value, &renamed), neutral);
        let totals = self.add_formula(Formula {
            indices: [&rows[..], &[chunk]].concat(),
            value: terms.reduce(reduce.kind, &[step], neutral, share),
            checks: Vec::new(),
            locs: formula.locs.clone(),
        });

        let chunk = terms.new_index(chunks);
        let values = vec![self.load(totals, &terms.vars(&[&formula.indices[..], &[chunk]].concat()))];
        let value = terms.reduction(Reduce { indices: vec![(chunk, chunks)], values, ..**reduce });
        self.split_long_reduction(&Formula { value, ..formula.clone() })
    }
}
