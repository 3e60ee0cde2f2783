//! Reads linalg's structured ops. The loops that an output lacks become a loop inside its formula.

use spirula::{AffineExpr, AffineMap, Result};
use spirula_linalg::Structured;

use super::{MAX_ELEMENTS, Reader, is_tensor};
use crate::terms::{TensorId, Term};

/// The loops that a map does not use.
fn absent_loops(map: &AffineMap) -> Vec<usize> {
    (0..map.dims as usize).filter(|&dim| !map.results.contains(&AffineExpr::Dim(dim as u32))).collect()
}

impl Reader<'_, '_> {
    pub(super) fn structured(&mut self, op: &Structured) -> Result<Vec<TensorId>> {
        let extents = self.loop_extents(op)?;
        if !op.init_maps().iter().all(AffineMap::is_projected_permutation_with_zeros) {
            return Err(self.refuse("must index each output by its loops, each used once and as it is"));
        }
        (0..op.inits.len()).map(|output| self.structured_output(op, output, &extents)).collect()
    }

    /// The size of each loop. The host checks that the operands agree on it.
    fn loop_extents(&mut self, op: &Structured) -> Result<Vec<Term>> {
        let terms = self.terms;
        let mut extents = Vec::new();
        for index in 0..op.iterators.len() {
            let sizes = Vec::from_iter(op.loop_sources(index).map(|(operand, axis)| self.shape(operand)[axis]));
            // Any static size is the best known, and else the output's, which later ops share.
            let extent = sizes.iter().find(|&&size| terms.as_int(size).is_some()).or(sizes.last());
            let &extent = extent.ok_or_else(|| self.refuse("has a loop whose size no operand gives"))?;
            sizes.iter().for_each(|&size| self.require_equal(size, extent));
            extents.push(extent);
        }
        // A window, as that of a convolution, must stay inside its operand.
        let last = Vec::from_iter(extents.iter().map(|&extent| terms.max(terms.offset(extent, -1), terms.int(0))));
        for (operand, map) in op.operands().zip(&op.maps).filter(|&(operand, _)| is_tensor(self.body, operand)) {
            for (expr, size) in map.results.iter().zip(self.shape(operand)).filter(|(expr, _)| expr.as_dim().is_none())
            {
                let fits = terms.less(self.affine(expr, &last, &[]), terms.max(size, terms.int(1)));
                self.require(fits, "reads past the end of an operand with these inputs");
            }
        }
        Ok(extents)
    }

    fn structured_output(&mut self, op: &Structured, output: usize, extents: &[Term]) -> Result<TensorId> {
        let inner = absent_loops(&op.init_maps()[output]);
        let terms = self.terms;
        let loops = self.new_indices(extents);
        let point = terms.vars(&loops);
        let element = |reader: &Self, operand, map: &AffineMap| {
            reader.element(operand, &Vec::from_iter(map.results.iter().map(|expr| reader.affine(expr, &point, &[]))))
        };
        let mut arguments =
            Vec::from_iter(op.operands().zip(&op.maps).map(|(operand, map)| element(self, operand, map)));
        let mut initial = arguments.split_off(op.inputs.len());
        // An output that other loops index is at no known step of its own, so nothing here may read it.
        let mut unknown = Vec::new();
        for (value, _) in initial.iter_mut().zip(op.init_maps()).filter(|(_, map)| absent_loops(map) != inner) {
            let var = terms.new_carried(terms.ty(*value));
            unknown.push(var);
            *value = terms.var(var);
        }
        let nest = Vec::from_iter(inner.iter().map(|&index| (loops[index], extents[index])));
        let steps = terms.product(nest.iter().map(|&(_, count)| count));
        self.require(
            terms.at_most(steps, terms.int(MAX_ELEMENTS)),
            "has more steps for one element than a kernel counts",
        );
        self.loop_indices = point.clone();
        let results =
            self.in_loops(&nest, &initial, |reader, carried| reader.block(op.block, &[&arguments, carried].concat()));
        self.loop_indices.clear();
        let mut value = results?[output];
        let mut roots = self.checks.iter().map(|check| check.condition).chain([value]);
        if roots.any(|root| unknown.iter().any(|&var| terms.uses(root, var))) {
            return Err(self.refuse("computes one output from another that different loops index"));
        }

        let init = op.inits[output];
        let index =
            |(expr, size): (&AffineExpr, Term)| expr.as_dim().map_or_else(|| terms.new_index(size), |dim| loops[dim]);
        let results = &op.init_maps()[output].results;
        let indices = Vec::from_iter(results.iter().zip(self.shape(init)).map(index));
        // Where the map has a constant, the other elements keep what the init holds.
        let fixed = results.iter().zip(&indices).filter(|(expr, _)| expr.as_dim().is_none());
        let is_written = terms.all(fixed.map(|(_, &index)| terms.equal(terms.var(index), terms.int(0))));
        value = terms.select(is_written, value, self.element(init, &terms.vars(&indices)));
        Ok(self.define_at(indices, value))
    }
}
