//! Makes a transfer write straight into the slice where its result ends up, so that bufferization needs no copy.

use spirula::shape::{Index, Slice};
use spirula::{Attr, Body, Match, NewOp, OpId, OpKind, Rewriter, Value};
use spirula_tensor as tensor;
use spirula_vector as vector;

use super::transfers::overwrites_all;

/// The op of a kind that gives a value which has one use.
fn only_source(body: &Body, value: Value, kind: OpKind) -> Option<OpId> {
    body.only_use(value).and(body.defining_op(value)).filter(|&op| body.kind(op) == kind)
}

/// The write whose first elements an inserted slice is. It must set every element of its tensor.
fn sliced_write(body: &Body, insert: OpId) -> Option<OpId> {
    let extract = only_source(body, body.operand(insert, 0), tensor::EXTRACT_SLICE)?;
    let write = only_source(body, body.operand(extract, 0), vector::TRANSFER_WRITE)?;
    let [taken, placed] = [extract, insert].map(|op| Slice::of(body, op).folded(body));
    let all_are = |list: &[Index], number| list.iter().all(|&index| index == Index::Static(number));
    let keeps_rank = body.ty(body.operand(insert, 0)).shape(body.cx())?.len() == placed.sizes.len();
    let is_corner = all_are(&taken.offsets, 0) && all_are(&taken.strides, 1) && all_are(&placed.strides, 1);
    (keeps_rank && is_corner && taken.sizes == placed.sizes && overwrites_all(body, write)?).then_some(write)
}

pub(super) fn write_in_place(rw: &mut Rewriter, insert: OpId) -> Match {
    let write = sliced_write(rw, insert).ok_or("it inserts no corner of a tensor that a transfer has filled")?;
    let (cx, ty) = (rw.cx(), rw.ty(rw.operand(insert, 0)));
    let extract = NewOp::new(tensor::EXTRACT_SLICE).operand_group(&[rw.operand(insert, 1)]);
    let extract = Slice::of(rw, insert).add_to(cx, extract).result(ty);
    let place = rw.before(insert).value(extract);

    // The slice may be smaller than the vector.
    let mut operands = rw.operands(write).to_vec();
    operands[1] = place;
    let count = rw.attr(write, "in_bounds").and_then(|flags| flags.as_array(cx)).map_or(0, <[_]>::len);
    let attrs = rw.attrs(write).with(cx, "in_bounds", cx.array_attr(&vec![Attr::FALSE; count]));
    let written = rw.value(NewOp::new(vector::TRANSFER_WRITE).operands(&operands).attrs(attrs).result(ty));
    rw.set_operand(insert, 0, written);
    Ok(())
}
