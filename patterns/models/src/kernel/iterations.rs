//! Counts the iterations of an invocation's loops, which some drivers limit.

use rustc_hash::FxHashMap;

use super::Kernel;
use crate::terms::{Node, Term, Var};

/// The index and the count of each loop of a nest, the outermost first.
type Nest = Vec<(Var, Term)>;

impl Kernel<'_> {
    /// About how many all loops under `roots` make together. One whose count only the data tells counts as one.
    pub(super) fn iterations(&self, roots: &[Term]) -> Term {
        let terms = self.terms;
        // Each nest, with its stage. Jammed reductions are equal in both.
        let mut nests: Vec<(Nest, u32)> = Vec::from_iter(self.outer_loop.map(|only| (vec![only], 0)));
        // For each variable of a loop, the nest down to that loop. For each nest, the variables that it uses.
        let mut binders: FxHashMap<Var, Nest> = FxHashMap::from_iter(self.outer_loop.map(|only| (only.0, vec![only])));
        let mut uses: Vec<Vec<Var>> = vec![Vec::new(); nests.len()];
        for (term, stage) in terms.stages(terms.reading_data(roots), |_| true) {
            let (nest, carried) = match terms.node(term) {
                Node::Reduce(reduce) => (reduce.indices.clone(), &[][..]),
                Node::Loop(body) => (vec![(body.index, body.count)], &body.carried[..]),
                _ => continue,
            };
            binders.extend((0..nest.len()).map(|depth| (nest[depth].0, nest[..=depth].to_vec())));
            binders.extend(carried.iter().map(|carried| (carried.var, nest.clone())));
            let nest = (nest, stage);
            if !nests.contains(&nest) {
                nests.push(nest);
                uses.push(terms.free(term).to_vec());
            }
        }

        let count = |&(_, count): &(Var, Term)| terms.greatest(count).unwrap_or(terms.int(1));
        let total = |((nest, _), used): (&(Nest, u32), &Vec<Var>)| {
            let mut around = Vec::from_iter(used.iter().filter_map(|var| binders.get(var)).flatten());
            around.sort_unstable();
            around.dedup();
            // Each loop tests its end once more than it runs.
            let tests = |inner, own| terms.offset(terms.mul(count(own), terms.offset(inner, 1)), 1);
            let once = nest.iter().rev().fold(terms.int(0), tests);
            (terms.mul(once, terms.product(around.into_iter().map(count))), 1)
        };
        terms.sum(0, nests.iter().zip(&uses).map(total))
    }
}
