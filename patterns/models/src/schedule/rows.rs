//! Schedules every formula that is no tiled contraction.
//!
//! The indices that its loops depend on pick a row, and the others a column. The loops run once for each row, and then
//! its columns are stored in turn, so a softmax or a layer norm is one kernel. Without loops every element is a row.

use super::loops::even_factor;
use super::{Schedule, Work};
use crate::graph::{MAX_COLUMNS, element_count};
use crate::kernel::Kernel;
use crate::terms::{Node, Term, Var};

/// With fewer rows than this a GPU is idle unless each row is shared, even if the loads are then scattered.
const FEW_ROWS: f64 = 1024.0;

impl Schedule {
    pub(super) fn rows<'t>(&self, work: Work<'_, 't>) -> Kernel<'t> {
        let (terms, loops) = (work.terms, work.loops());
        let picks_row = |index: &Var| loops.iter().any(|&term| terms.uses(term, *index));
        let (mut rows, mut columns): (Vec<Var>, Vec<Var>) = work.indices.iter().copied().partition(picks_row);
        if loops.is_empty() || element_count(terms, work.extents(&columns).0) > MAX_COLUMNS {
            (rows, columns) = (work.indices.clone(), Vec::new());
        }
        if self.shares_rows(&work, &loops, &rows) {
            self.row_per_workgroup(work, &rows, &columns)
        } else {
            self.row_per_invocation(work, &rows, &columns)
        }
    }

    fn shares_rows(&self, work: &Work, loops: &[Term], rows: &[Var]) -> bool {
        let (terms, Some(least)) = (work.terms, self.shares_rows_from) else { return false };
        let has_few_rows = element_count(terms, work.extents(rows).0) < FEW_ROWS;
        let suits = |&term: &Term| {
            let Node::Reduce(reduce) = terms.node(term) else { return false };
            let is_outermost = terms.free(term).iter().all(|var| rows.contains(var));
            let counts = reduce.indices.iter().map(|&(_, count)| count);
            let is_long =
                counts.clone().all(|count| terms.is_size(count)) && element_count(terms, counts) >= least as f64;
            is_outermost
                && is_long
                && (has_few_rows || work.is_contiguous(term, reduce.indices[reduce.indices.len() - 1].0))
        };
        !loops.is_empty() && loops.iter().all(suits)
    }

    /// How many neighbouring points of these indices an invocation takes at a time.
    fn width(&self, work: &Work, indices: &[Var]) -> i64 {
        let count = work.extents(indices).1;
        even_factor(work.terms, count, self.vector_width).filter(|&width| width == self.vector_width).unwrap_or(1)
    }

    fn row_per_invocation<'t>(&self, mut work: Work<'_, 't>, rows: &[Var], columns: &[Var]) -> Kernel<'t> {
        let (terms, has_loops) = (work.terms, !work.loops().is_empty());
        work.unroll_loops(self.unroll);
        work.jam_reductions(rows);
        let (width, size) =
            if has_loops { (1, self.row_workgroup_size) } else { (self.width(&work, rows), self.workgroup_size) };
        let invocations = terms.div(work.extents(rows).1, terms.int(width));
        let size = size.min(terms.range(invocations).high).max(1);
        let (mut kernel, workgroup) = work.launch(self, terms.div_ceil(invocations, size), size);
        let number = terms.sum(0, [(workgroup, size), (terms.var(kernel.invocation), 1)]);
        let (has_work, number) = (terms.less(number, invocations), terms.min(number, terms.offset(invocations, -1)));

        let column_width = self.width(&work, columns);
        let step = kernel.repeat(terms.div(work.extents(columns).1, terms.int(column_width)));
        for row in (0..width).map(|lane| terms.sum(lane, [(number, width)])) {
            let roots = terms.substitute_all(&work.roots, &work.point(rows, row));
            for column in (0..column_width).map(|lane| terms.sum(lane, [(step, column_width)])) {
                work.store(&mut kernel, &terms.substitute_all(&roots, &work.point(columns, column)), has_work);
            }
        }
        kernel.with_memories(work.memories)
    }

    fn row_per_workgroup<'t>(&self, mut work: Work<'_, 't>, rows: &[Var], columns: &[Var]) -> Kernel<'t> {
        let (terms, size) = (work.terms, self.workgroup_size);
        let (mut kernel, workgroup) = work.launch(self, work.extents(rows).1, size);
        let invocation = terms.var(kernel.invocation);
        work.share_reductions(invocation, size);
        work.jam_reductions(&[rows, &[kernel.invocation]].concat());
        let step = kernel.repeat(terms.div_ceil(work.extents(columns).1, size));
        let (column, exists) = work.nearest_point(columns, terms.sum(0, [(step, size), (invocation, 1)]));
        work.store(
            &mut kernel,
            &terms.substitute_all(&work.roots, &[work.point(rows, workgroup), column].concat()),
            exists,
        );
        kernel.with_memories(work.memories)
    }
}
