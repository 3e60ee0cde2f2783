//! A formula on its way to being a kernel: over flat buffers, and with its indices free to be regrouped.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use spirula::Type;

use crate::graph::{Formula, Graph};
use crate::kernel::{Kernel, Memory, Store};
use crate::terms::{Node, Reduce, TensorId, Term, Terms, Var};

pub(crate) struct Work<'g, 't> {
    pub(super) graph: &'g Graph<'t>,
    pub(super) terms: &'t Terms,
    /// The tensors that it loads from. Its terms name each by its position here, and have one flat index.
    pub(crate) sources: Vec<TensorId>,
    /// Those, and then the result, the flags of the assertions, and what a schedule adds.
    pub(super) memories: Vec<Memory>,
    /// The indices of the result that have more than one value.
    pub(super) indices: Vec<Var>,
    /// The position of an element in the result, its value, and the condition of each assertion.
    pub(super) roots: Vec<Term>,
}

/// The first two of the roots.
const POSITION: usize = 0;
const VALUE: usize = 1;

impl<'g, 't> Work<'g, 't> {
    pub(crate) fn new(graph: &'g Graph<'t>, id: TensorId, formula: &Formula) -> Self {
        let terms = graph.terms;
        let roots =
            [&[terms.linearize(&terms.vars(&formula.indices), &graph[id].shape)], &formula.roots()[..]].concat();
        let mut sources = Vec::new();
        for term in preorder(terms, &roots) {
            if let &Node::Load { tensor, .. } = terms.node(term)
                && !sources.contains(&tensor)
            {
                sources.push(tensor);
            }
        }
        let roots = terms.rewrite(&roots, &terms.reading_data(&roots), |_, new| match *terms.node(new) {
            Node::Load { tensor, ty, ref indices } => {
                let memory = sources.iter().position(|&source| source == tensor).expect("each source was listed");
                load(terms, memory, ty, terms.linearize(indices, &graph[tensor].shape))
            }
            _ => new,
        });
        let memory = |id: TensorId| (graph[id].element, terms.as_int(terms.product(graph[id].shape.iter().copied())));
        let mut memories =
            Vec::from_iter(sources.iter().enumerate().map(|(source, &id)| Memory::source(source, memory(id))));
        memories.extend([Memory::result(memory(id)), Memory::flags(formula.checks.len())]);
        let indices =
            formula.indices.iter().copied().filter(|&index| terms.as_int(terms.extent(index)) != Some(1)).collect();
        Self { graph, terms, sources, memories, indices, roots }
    }

    /// A text that is equal for two formulas only if one kernel serves both.
    pub(crate) fn signature(&self) -> String {
        let terms = self.terms;
        let order = preorder(terms, &self.roots);
        let numbers: FxHashMap<Term, usize> = order.iter().copied().zip(0..).collect();
        let mut vars: FxHashMap<Var, usize> = FxHashMap::default();
        let mut var = |var: Var| {
            let next = vars.len();
            *vars.entry(var).or_insert(next)
        };
        let indices = Vec::from_iter(self.indices.iter().map(|&index| (var(index), terms.extent(index))));
        let roots = Vec::from_iter(self.roots.iter().map(|root| numbers[root]));
        let constants = Vec::from_iter(self.sources.iter().map(|&source| self.graph.is_constant(source)));
        let mut text = format!("{indices:?} {roots:?} {constants:?} {:?}", self.memories);
        for term in order {
            let node = terms.node(term);
            let _ = match node {
                _ if terms.is_size(term) => write!(text, "\n{term:?}"),
                &Node::Var(own) => write!(text, "\nvar {}", var(own)),
                Node::Sum(constant, parts) => {
                    write!(text, "\nsum {constant} {:?}", Vec::from_iter(parts.iter().map(|part| part.1)))
                }
                Node::Op { kind, attrs, ty, .. } => write!(text, "\n{kind:?} {attrs:?} {ty:?}"),
                Node::Load { tensor, .. } => write!(text, "\n{tensor:?}"),
                Node::Reduce(reduce) => write!(
                    text,
                    "\n{:?} {:?}",
                    reduce.kind,
                    Vec::from_iter(reduce.indices.iter().map(|index| var(index.0)))
                ),
                Node::Loop(body) => write!(
                    text,
                    "\nloop {} {:?}",
                    var(body.index),
                    Vec::from_iter(body.carried.iter().map(|own| var(own.var)))
                ),
                &Node::Final(_, own) => write!(text, "\nfinal {}", var(own)),
                _ => write!(text, "\n{:?}", std::mem::discriminant(node)),
            };
            if !terms.is_size(term) {
                let _ = write!(text, "{:?}", Vec::from_iter(node.operands().iter().map(|operand| numbers[operand])));
            }
        }
        text
    }

    pub(super) fn loops(&self) -> Vec<Term> {
        self.terms.reading_data(&self.roots).into_iter().filter(|&term| self.terms.node(term).is_loop()).collect()
    }

    /// Puts `change(term)` in place of each term that reads data, operands first.
    pub(super) fn change(&mut self, mut change: impl FnMut(Term) -> Term) {
        self.roots = self.terms.rewrite(&self.roots, &self.terms.reading_data(&self.roots), |_, new| change(new));
    }

    /// Splits each index that a reshape divides by a constant into its two digits, so that the division goes away.
    pub(super) fn split_indices(&mut self) {
        let terms = self.terms;
        while let Some((index, base)) = self.divided_index() {
            let digits = [terms.div(terms.extent(index), terms.int(base)), terms.int(base)]
                .map(|extent| terms.new_index(extent));
            let value = [(index, terms.sum(0, [(terms.var(digits[0]), base), (terms.var(digits[1]), 1)]))];
            if let Some(position) = self.indices.iter().position(|&own| own == index) {
                self.indices.splice(position..=position, digits);
                self.roots = terms.substitute_all(&self.roots, &value);
                continue;
            }
            self.change(|term| {
                let Node::Reduce(reduce) = terms.node(term) else { return term };
                let Some(position) = reduce.indices.iter().position(|&(own, _)| own == index) else { return term };
                let mut indices = reduce.indices.clone();
                indices.splice(position..=position, digits.map(|digit| (digit, terms.extent(digit))));
                terms.reduction(Reduce { indices, values: terms.substitute_all(&reduce.values, &value), ..**reduce })
            });
        }
    }

    fn divided_index(&self) -> Option<(Var, i64)> {
        let (terms, all) = (self.terms, self.terms.reachable(&self.roots));
        let mut splittable = self.indices.clone();
        let mut others = Vec::new();
        for &term in &all {
            if let Node::Reduce(reduce) = terms.node(term) {
                for &(index, count) in &reduce.indices {
                    if count == terms.extent(index) { &mut splittable } else { &mut others }.push(index);
                }
            }
        }
        let split = |(part, factor): (Term, i64), divisor: i64| {
            let &Node::Var(index) = terms.node(part) else { return None };
            let base = Some(divisor / factor).filter(|&base| base > 1 && base * factor == divisor)?;
            let extent = (splittable.contains(&index) && !others.contains(&index)).then(|| terms.extent(index))?;
            (extent != terms.int(base)
                && extent != terms.int(0)
                && terms.div_rem(extent, terms.int(base)).1 == terms.int(0))
            .then_some((index, base))
        };
        all.iter().find_map(|&term| {
            let (&Node::Div(dividend, divisor) | &Node::Rem(dividend, divisor)) = terms.node(term) else { return None };
            let divisor = terms.as_int(divisor)?;
            terms.parts(dividend).1.into_iter().find_map(|part| split(part, divisor))
        })
    }

    /// The indices' extents, and how many points they make together.
    pub(super) fn extents(&self, indices: &[Var]) -> (Vec<Term>, Term) {
        let extents = Vec::from_iter(indices.iter().map(|&index| self.terms.extent(index)));
        let count = self.terms.product(extents.iter().copied());
        (extents, count)
    }

    /// The value of each index at a flat position among their points.
    pub(super) fn point(&self, indices: &[Var], position: Term) -> Vec<(Var, Term)> {
        indices.iter().copied().zip(self.terms.delinearize(position, &self.extents(indices).0)).collect()
    }

    /// The nearest point to a position that may be past the last, and whether it is not.
    pub(super) fn nearest_point(&self, indices: &[Var], position: Term) -> (Vec<(Var, Term)>, Term) {
        let (terms, count) = (self.terms, self.extents(indices).1);
        (self.point(indices, terms.min(position, terms.offset(count, -1))), terms.less(position, count))
    }

    /// Whether neighbouring values of `index` load neighbouring elements somewhere in `term`.
    pub(super) fn is_contiguous(&self, term: Term, index: Var) -> bool {
        let terms = self.terms;
        let has_unit_stride = |load| matches!(terms.node(load), Node::Load { indices, .. } if terms.parts(indices[0]).1.contains(&(terms.var(index), 1)));
        terms.reading_data(&[term]).into_iter().any(has_unit_stride)
    }

    /// A kernel with nothing to store yet, for this many workgroups. Also gives the number of the running one.
    pub(super) fn launch(
        &self,
        schedule: &super::Schedule,
        workgroups: Term,
        workgroup_size: i64,
    ) -> (Kernel<'t>, Term) {
        let terms = self.terms;
        // A grid too long for the device is folded into rows, and the last row may be too long.
        let grid = [
            terms.min(workgroups, terms.int(schedule.max_workgroups)),
            terms.div_ceil(workgroups, schedule.max_workgroups),
        ];
        let mut kernel = Kernel::new(terms, grid, workgroup_size);
        let [x, y] = kernel.workgroup.map(|index| terms.var(index));
        let number = terms.sum(0, [(x, 1), (y, schedule.max_workgroups)]);
        kernel.is_needed = terms.less(number, workgroups);
        (kernel, terms.min(number, terms.offset(workgroups, -1)))
    }

    /// Has the kernel store the element whose roots these are, and flag its failed assertions, if `condition` holds.
    pub(super) fn store(&self, kernel: &mut Kernel, roots: &[Term], condition: Term) {
        let (terms, result) = (self.terms, self.sources.len());
        let condition = terms.and(kernel.is_needed, condition);
        kernel.stores.push(Store { memory: result, position: roots[POSITION], value: roots[VALUE], condition });
        for (flag, &holds) in (0..).zip(&roots[VALUE + 1..]) {
            let (position, value) = (terms.int(flag), terms.integer(Type::I32, 1));
            kernel.stores.push(Store {
                memory: result + 1,
                position,
                value,
                condition: terms.and(condition, terms.not(holds)),
            });
        }
    }
}

/// The element at a flat position of a kernel's memory.
pub(super) fn load(terms: &Terms, memory: usize, ty: Type, position: Term) -> Term {
    terms.make(Node::Load { tensor: TensorId(memory), ty, indices: [position][..].into() })
}

/// The terms under `roots` in an order that depends on their shape, and not on when they were made.
fn preorder(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let mut order = Vec::new();
    terms.reachable_if(roots, |term| {
        order.push(term);
        !terms.is_size(term)
    });
    order
}
