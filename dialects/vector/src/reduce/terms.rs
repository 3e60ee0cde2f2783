//! Which lanes the reductions, contractions, outer products and scans combine, and in what order.

use spirula::eval::Inputs;
use spirula::{Attr, Body, Context, OpId, OpKind, Type};

use super::{CONTRACT, CombiningKind, MULTI_REDUCTION, OUTER_PRODUCT, REDUCTION};
use crate::shape::{Dimension, Shape, product, strided_lanes, strides, vector_type};
use crate::{integers, with_inputs};

/// A reduction, a contraction or an outer product, as a nest of loops that combines one term into one lane of the result
/// at each step.
#[derive(Clone, Debug)]
pub struct Reduction {
    kind: CombiningKind,
    /// The size of each loop, the outermost first.
    loops: Vec<Dimension>,
    /// For each factor, the loop that each of its dimensions follows.
    factors: Vec<Vec<usize>>,
    /// The same for the result.
    result: Vec<usize>,
}

/// One step of a [`Reduction`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Term {
    /// The lane of the first operand.
    pub lhs: usize,
    /// The lane of the second operand by which that is multiplied, if the op multiplies.
    pub rhs: Option<usize>,
    /// The lane of the result.
    pub result: usize,
}

/// For each indexing map of a contraction, the loops that its results name.
pub(super) fn indexing(cx: &Context, maps: Attr) -> Option<Vec<Vec<usize>>> {
    let loops = |map: &Attr| map.as_map(cx)?.results.iter().map(|expr| expr.as_dim()).collect();
    maps.as_array(cx)?.iter().map(loops).collect()
}

impl Reduction {
    /// The loops of a verified op, if it is one of these.
    pub fn of(body: &Body, op: OpId) -> Option<Self> {
        with_inputs(body, op, &[], |inputs| Self::from_inputs(body.kind(op), &inputs))
    }

    pub(super) fn from_inputs(op: OpKind, inputs: &Inputs) -> Option<Self> {
        let cx = inputs.cx();
        let shape = |operand: usize| Some(Shape::or_scalar(cx, *inputs.operand_types().get(operand)?));
        let rank = shape(0)?.rank();
        let (factors, result) = match op {
            REDUCTION => (vec![(0..rank).collect()], Vec::new()),
            MULTI_REDUCTION => {
                let mut is_kept = vec![true; rank];
                for axis in integers(cx, inputs.attr("reduction_dims")?)? {
                    *is_kept.get_mut(usize::try_from(axis).ok()?)? = false;
                }
                (vec![(0..rank).collect()], (0..rank).filter(|&axis| is_kept[axis]).collect())
            }
            OUTER_PRODUCT if shape(1)?.rank() == 0 => (vec![vec![0], Vec::new()], vec![0]),
            OUTER_PRODUCT => (vec![vec![0], vec![1]], vec![0, 1]),
            CONTRACT => {
                let mut maps = indexing(cx, inputs.attr("indexing_maps")?)?;
                let result = maps.pop()?;
                (maps, result)
            }
            _ => return None,
        };
        let mut loops = vec![None; factors.iter().flatten().max().map_or(0, |last| last + 1)];
        for (operand, axes) in factors.iter().enumerate() {
            for (&axis, dimension) in axes.iter().zip(shape(operand)?.dimensions()) {
                loops[axis].get_or_insert(dimension);
            }
        }
        let loops = loops.into_iter().map(|size| size.unwrap_or((1, false))).collect();
        Some(Self { kind: CombiningKind::from_attr(cx, inputs.attr("kind")), loops, factors, result })
    }

    /// How the terms are combined.
    pub fn kind(&self) -> CombiningKind {
        self.kind
    }

    /// How many operands are multiplied for a term. The accumulator, if there is one, comes after them.
    pub fn factor_count(&self) -> usize {
        self.factors.len()
    }

    /// The type of a mask for the op, which has a lane for each term.
    pub fn mask_type(&self, cx: &Context) -> Type {
        vector_type(cx, self.loops.iter().copied(), Type::I1)
    }

    /// The number of terms at a scale of one; it saturates.
    pub fn term_count(&self) -> i64 {
        product(&self.sizes())
    }

    fn sizes(&self) -> Vec<i64> {
        self.loops.iter().map(|dimension| dimension.0).collect()
    }

    /// The terms at a scale of one, in the order in which they are combined. That is also the order of a mask's lanes.
    pub fn terms(&self) -> Vec<Term> {
        let sizes = self.sizes();
        let lanes = |axes: &Vec<usize>| {
            let own = strides(&axes.iter().map(|&axis| sizes[axis]).collect::<Vec<_>>());
            let mut steps = vec![0; sizes.len()];
            axes.iter().zip(own).for_each(|(&axis, stride)| steps[axis] = stride);
            strided_lanes(&sizes, 0, &steps)
        };
        let (lhs, rhs, result) = (lanes(&self.factors[0]), self.factors.get(1).map(lanes), lanes(&self.result));
        let term = |step: usize| Term { lhs: lhs[step], rhs: rhs.as_ref().map(|rhs| rhs[step]), result: result[step] };
        (0..result.len()).map(term).collect()
    }
}

/// The lanes of the two results of `vector.scan` along `axis` of `source`, whose shape is `sizes`. Only an exclusive scan
/// has `initial` lanes.
pub fn scan<T: Clone, E>(
    sizes: &[i64],
    axis: usize,
    source: &[T],
    initial: Option<&[T]>,
    mut combine: impl FnMut(&T, &T) -> Result<T, E>,
) -> Result<[Vec<T>; 2], E> {
    let (length, stride) = (sizes[axis] as usize, strides(sizes)[axis]);
    let (mut running, mut last): (Vec<T>, Vec<T>) = (Vec::new(), Vec::new());
    for lane in 0..source.len() {
        let (line, step) = (lane / (length * stride) * stride + lane % stride, lane / stride % length);
        running.push(match (step, initial) {
            (0, Some(initial)) => initial[line].clone(),
            (0, None) => source[lane].clone(),
            (_, Some(_)) => combine(&running[lane - stride], &source[lane - stride])?,
            (_, None) => combine(&running[lane - stride], &source[lane])?,
        });
        if step == length - 1 {
            last.push(running[lane].clone());
        }
    }
    Ok([running, last])
}
