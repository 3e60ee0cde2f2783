//! What an op tells bufferization.

use spirula::{Body, NewOp, OpId, Result, Value};

use crate::Buffers;

/// What an op does with the buffer of one tensor operand. A number is the index of the result that has that buffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Access {
    /// It needs only the sizes.
    Shape,
    /// It reads elements.
    Read,
    /// The result is the operand, or a part of it, seen in another way.
    View(usize),
    /// It writes to the buffer, and reads it or leaves some elements as they were.
    Update(usize),
    /// It writes every element, and reads none.
    Overwrite(usize),
}

type Rewrite = fn(&mut Buffers, OpId) -> Result<Vec<Value>>;

/// The interface of an op that `--one-shot-bufferize` can move from tensors to memrefs.
///
/// ```
/// use spirula::OpDef;
/// use spirula_bufferize::{Access, Bufferizable};
///
/// // On tensors it gives the sum. On memrefs it has no result, and adds to `total`.
/// let accumulate = OpDef::new("toy.accumulate")
///     .signature("(term: tensor | memref, total: tensor | memref) -> (sum: tensor?)")
///     .with(Bufferizable::new(|_, _, operand| if operand == 0 { Access::Read } else { Access::Update(0) }));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Bufferizable {
    pub(crate) access: fn(&Body, OpId, usize) -> Access,
    rewrite: Option<Rewrite>,
}

impl Bufferizable {
    /// `access` is asked about each tensor operand, by its index.
    ///
    /// Without a [`rewrite`](Self::rewrite), the op is built again on memrefs and without its tensor results, each of
    /// which must then be an update of an operand.
    pub fn new(access: fn(&Body, OpId, usize) -> Access) -> Self {
        Self { access, rewrite: None }
    }

    /// Says what takes the op's place. `rewrite` is called with the point before the op, whose operands are memrefs by
    /// then, copied if need be. It gives a value for each result, and the op is erased. A tensor result that no
    /// [`Access`] names must get a [new buffer](Buffers::alloc).
    pub fn rewrite(self, rewrite: Rewrite) -> Self {
        Self { rewrite: Some(rewrite), ..self }
    }

    /// `accesses` are those of the operands that were tensors.
    pub(crate) fn apply(self, rw: &mut Buffers, op: OpId, accesses: &[(usize, Access)]) -> Result<Vec<Value>> {
        if let Some(rewrite) = self.rewrite {
            return rewrite(rw, op);
        }
        let mut kept = without_tensor_results(rw, op).into_iter();
        let replacement = |(index, result): (usize, Value)| {
            if !rw.ty(result).is_tensor(rw.cx()) {
                return kept.next();
            }
            let updates = [Access::Update(index), Access::Overwrite(index)];
            accesses.iter().find(|(_, access)| updates.contains(access)).map(|&(operand, _)| rw.operand(op, operand))
        };
        let values: Option<Vec<Value>> = rw.results(op).enumerate().map(replacement).collect();
        values.ok_or_else(|| {
            rw.error(op, "cannot be bufferized: a result is no update of an operand, and there is no rewrite")
        })
    }
}

/// Builds an op again just before it, with its regions but without its tensor results, and gives the new results.
pub(crate) fn without_tensor_results(rw: &mut Buffers, op: OpId) -> Vec<Value> {
    let mut types = rw.types_of(rw.results(op));
    types.retain(|&ty| !ty.is_tensor(rw.cx()));
    let mut new = NewOp::new(rw.kind(op)).operands(rw.operands(op)).attrs(rw.attrs(op)).results(&types);
    for old in rw.regions(op).to_vec() {
        let region = rw.new_region();
        rw.move_blocks(old, region, None);
        new = new.region(region);
    }
    let new = rw.before(op).build(new);
    rw.results(new).collect()
}
