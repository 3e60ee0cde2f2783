//! The one view through which passes see a structured op, named or generic.

use spirula::{AffineExpr, AffineMap, BlockId, Body, Context, DYNAMIC, OpId, Type, Value};

use crate::loops::Loops;
use crate::table::Row;

/// How the iterations of one loop relate.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IteratorKind {
    /// They may run in any order.
    Parallel,
    /// They update the same elements of the outputs.
    Reduction,
}

impl IteratorKind {
    pub(crate) fn reduction_if(is_reduction: bool) -> Self {
        if is_reduction { Self::Reduction } else { Self::Parallel }
    }
}

/// A structured op as a nest of loops, in which a block takes one element of each operand and yields one of each output.
///
/// It is a copy, which does not follow later edits of the op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Structured {
    /// The op. It has a result for each init that is a tensor.
    pub op: OpId,
    /// The `ins`: tensors, memrefs or scalars.
    pub inputs: Vec<Value>,
    /// The `outs`: the tensors that the results start from, or the memrefs that are written.
    pub inits: Vec<Value>,
    /// For each input and then each init, the map from the loops to its indices. A scalar's has no results.
    pub maps: Vec<AffineMap>,
    /// The kind of each loop.
    pub iterators: Vec<IteratorKind>,
    /// The body. It has an argument for each operand, and ends in `linalg.yield`.
    pub block: BlockId,
}

impl Structured {
    /// `None` if the op is not structured.
    pub fn of(body: &Body, op: OpId) -> Option<Self> {
        let row = row(body, op)?;
        let (maps, iterators) = row.loops.of(body, op)?;
        let (inputs, inits) = inputs_and_inits(body, op);
        let block = body.entry(*body.regions(op).first()?)?;
        Some(Self { op, inputs: inputs.to_vec(), inits: inits.to_vec(), maps, iterators, block })
    }

    /// The inputs and then the inits.
    pub fn operands(&self) -> impl Iterator<Item = Value> + Clone {
        self.inputs.iter().chain(&self.inits).copied()
    }

    /// The [shape](operand_shape) of each operand.
    pub fn shapes<'b>(&self, body: &'b Body) -> Vec<&'b [i64]> {
        self.operands().map(|operand| operand_shape(body.cx(), body.ty(operand))).collect()
    }

    /// The maps of the inits.
    pub fn init_maps(&self) -> &[AffineMap] {
        &self.maps[self.inputs.len()..]
    }

    /// Whether no loop is a reduction.
    pub fn is_parallel(&self) -> bool {
        !self.iterators.contains(&IteratorKind::Reduction)
    }

    /// Whether the op works on tensors, and not on memrefs.
    pub fn is_on_tensors(&self, body: &Body) -> bool {
        !self.operands().any(|value| body.ty(value).is_memref(body.cx()))
    }

    /// Whether the body uses the element of the operand with this index.
    pub fn reads(&self, body: &Body, operand: usize) -> bool {
        body.has_uses(body.args(self.block)[operand])
    }

    /// What the body yields for each init.
    pub fn yielded<'b>(&self, body: &'b Body) -> &'b [Value] {
        body.last_op(self.block).map_or(&[], |end| body.operands(end))
    }

    /// Each operand and dimension that this loop alone indexes, and whose size is thus the loop's trip count.
    pub fn loop_sources(&self, index: usize) -> impl Iterator<Item = (Value, usize)> {
        self.operands().zip(&self.maps).flat_map(move |(operand, map)| {
            let dims = map.results.iter().enumerate().filter(move |(_, expr)| **expr == AffineExpr::Dim(index as u32));
            dims.map(move |(dim, _)| (operand, dim))
        })
    }

    /// The trip count of each loop, or [`DYNAMIC`] where no operand's type tells it.
    pub fn static_sizes(&self, body: &Body) -> Vec<i64> {
        let size = |(operand, dim): (Value, usize)| operand_shape(body.cx(), body.ty(operand))[dim];
        let known = |index| self.loop_sources(index).map(size).find(|&size| size != DYNAMIC);
        (0..self.iterators.len()).map(|index| known(index).unwrap_or(DYNAMIC)).collect()
    }
}

pub(crate) fn row(body: &Body, op: OpId) -> Option<&'static Row> {
    body.def(op).interface::<&'static Row>().copied()
}

/// The operands of a structured op.
pub(crate) fn inputs_and_inits(body: &Body, op: OpId) -> (&[Value], &[Value]) {
    let operands = body.operands(op);
    let inits = match row(body, op).map(|row| row.loops) {
        Some(Loops::Reduce) => operands.len() / 2,
        _ => body.operand_group(op, "outputs").len(),
    };
    operands.split_at(operands.len() - inits)
}

/// The shape that the loops see in an operand of this type. Scalars and vectors are passed whole, and have none.
pub fn operand_shape(cx: &Context, ty: Type) -> &[i64] {
    ty.shape(cx).filter(|_| ty.is_tensor(cx) || ty.is_memref(cx)).unwrap_or_default()
}

/// The type of the block argument for an operand of this type.
pub(crate) fn argument_type(cx: &Context, ty: Type) -> Type {
    if ty.is_tensor(cx) || ty.is_memref(cx) { ty.element(cx) } else { ty }
}
