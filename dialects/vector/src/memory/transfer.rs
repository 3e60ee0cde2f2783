//! The syntax and checks of `vector.transfer_read` and `vector.transfer_write`.

use spirula::text::{Parser, Printer};
use spirula::{AffineExpr, AffineMap, Attr, Context, NewOp, OpId, Result, Type, View, ensure};

use crate::TRANSFER_READ;
use crate::shape::{Shape, vector_type};

/// The map that goes without saying: the vector lies along the last dimensions.
fn minor_identity(cx: &Context, base: Type, vector: Shape) -> Option<AffineMap> {
    let dims = base.shape(cx)?.len() as u32;
    let rank = vector.rank().checked_sub(Shape::or_scalar(cx, base.element(cx)).rank())? as u32;
    Some(AffineMap { dims, symbols: 0, results: (dims.checked_sub(rank)?..dims).map(AffineExpr::Dim).collect() })
}

/// The type of a transfer's mask: the vector's dimensions in the order of the base's, without those that are broadcast.
pub fn transfer_mask_type(cx: &Context, map: &AffineMap, vector: Shape) -> Type {
    let dim = |(expr, dimension): (&AffineExpr, _)| {
        if let AffineExpr::Dim(index) = *expr { Some((index, dimension)) } else { None }
    };
    let mut dimensions: Vec<_> = map.results.iter().zip(vector.dimensions()).filter_map(dim).collect();
    dimensions.sort_unstable();
    let lone = dimensions.is_empty().then_some((1, false));
    vector_type(cx, dimensions.into_iter().map(|entry| entry.1).chain(lone), Type::I1)
}

pub(crate) fn parse(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    let (cx, reads) = (p.cx(), p.op_def().kind() == TRANSFER_READ);
    let stored = (!reads).then(|| p.operand().and_then(|stored| p.expect(",").map(|()| stored))).transpose()?;
    let (base, indices) = (p.operand()?, p.list("[", "]", Parser::operand)?);
    let padding = reads.then(|| p.expect(",").and_then(|()| p.operand())).transpose()?;
    let (mask, attrs) = (p.eat(",").then(|| p.operand()).transpose()?, p.attr_dict()?);
    let (start, first) = (p.pos(), p.colon_type()?);
    let second = p.expect(",").and_then(|()| p.ty())?;
    let (base_type, ty) = if reads { (first, second) } else { (second, first) };
    let vector = Shape::of(cx, ty).ok_or_else(|| p.error_at(start, "requires vector type"))?;
    let map = match attrs.get(cx, "permutation_map") {
        Some(given) => given.as_map(cx).cloned(),
        None => minor_identity(cx, base_type, vector),
    };
    let map = map.ok_or_else(|| {
        p.error_at(start, "requires a ranked memref or tensor, and a permutation_map that fits its rank")
    })?;
    if let Some(stored) = stored {
        op = op.operand_group(&[p.resolve(stored, ty)?]);
    }
    op = op.operand_group(&[p.resolve(base, base_type)?]);
    op = op.operand_group(&p.resolve_all(&indices, &vec![Type::INDEX; indices.len()])?);
    if let Some(padding) = padding {
        op = op.operand_group(&[p.resolve(padding, base_type.element(cx))?]);
    }
    op = op
        .operand_group(mask.map(|mask| p.resolve(mask, transfer_mask_type(cx, &map, vector))).transpose()?.as_slice());
    let in_bounds = attrs.get(cx, "in_bounds").unwrap_or_else(|| cx.array_attr(&vec![Attr::FALSE; map.results.len()]));
    let result = if reads { Some(ty) } else { Some(base_type).filter(|&ty| ty.is_tensor(cx)) };
    op = op.attrs(attrs).attr("in_bounds", in_bounds).attr("permutation_map", cx.map_attr(map));
    Ok(op.results(result.as_slice()))
}

/// What the two ops have in common.
struct Transfer<'a> {
    reads: bool,
    base: Type,
    ty: Type,
    vector: Shape<'a>,
    map: &'a AffineMap,
    in_bounds: &'a [Attr],
}

impl<'a> Transfer<'a> {
    fn of(view: View<'a>, op: OpId) -> Option<Self> {
        let (cx, reads) = (view.cx(), view.kind(op) == TRANSFER_READ);
        let ty = view.ty(if reads { view.result(op, 0) } else { view.operand(op, 0) });
        Some(Self {
            reads,
            base: view.ty(view.operand(op, usize::from(!reads))),
            ty,
            vector: Shape::of(cx, ty)?,
            map: view.attr(op, "permutation_map")?.as_map(cx)?,
            in_bounds: view.attr(op, "in_bounds")?.as_array(cx)?,
        })
    }

    /// Checks the types that the custom syntax leaves out.
    fn check_implied_types(&self, view: View, op: OpId) -> Result<()> {
        let cx = view.cx();
        let all_are = |group, ty| view.operand_group(op, group).iter().all(|&value| view.ty(value) == ty);
        let mask = transfer_mask_type(cx, self.map, self.vector);
        ensure!(view, op, all_are("indices", Type::INDEX), "requires indices of type 'index'");
        ensure!(
            view,
            op,
            all_are("mask", mask),
            "inferred mask type ('{}') and mask operand type don't match",
            cx.display(mask)
        );
        if self.reads {
            ensure!(
                view,
                op,
                all_are("padding", self.base.element(cx)),
                "requires formal padding and source of the same elemental type"
            );
        } else {
            let wanted = Some(self.base).filter(|&ty| ty.is_tensor(cx));
            ensure!(
                view,
                op,
                view.results(op).map(|result| view.ty(result)).eq(wanted),
                "has a result if and only if its base is a tensor"
            );
        }
        Ok(())
    }
}

pub(crate) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let transfer @ Transfer { reads, base, ty, vector, map, in_bounds } = Transfer::of(view, op)?;
    transfer.check_implied_types(view, op).ok()?;
    let (before, rest) = view.operands(op).split_at(if reads { 1 } else { 2 });
    let (indices, after) = rest.split_at(view.operand_group(op, "indices").len());
    p.text(" ").values(before).text("[").values(indices).text(if after.is_empty() { "]" } else { "], " }).values(after);
    let mut elided = vec!["operandSegmentSizes"];
    elided.extend((minor_identity(view.cx(), base, vector).as_ref() == Some(map)).then_some("permutation_map"));
    elided.extend((in_bounds == vec![Attr::FALSE; map.results.len()]).then_some("in_bounds"));
    p.attr_dict(view.attrs(op), &elided).text(" : ").types(if reads { [base, ty] } else { [ty, base] });
    Some(())
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let Some(transfer @ Transfer { reads, base, vector, map, in_bounds, .. }) = Transfer::of(view, op) else {
        return Ok(());
    };
    let rank =
        base.shape(cx).ok_or_else(|| view.error(op, "requires source to be a memref or ranked tensor type"))?.len();
    ensure!(view, op, view.operand_group(op, "indices").len() == rank, "requires {rank} indices");
    let held = Shape::or_scalar(cx, base.element(cx));
    let row_bits = |shape: Shape| shape.row_bits(cx).filter(|&bits| bits > 0);
    let divides = row_bits(vector).zip(row_bits(held)).is_none_or(|(row, element)| row % element == 0);
    ensure!(
        view,
        op,
        divides,
        "requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the source element type"
    );
    ensure!(
        view,
        op,
        map.results.len() + held.rank() == vector.rank(),
        "requires a permutation_map with result dims of the same rank as the vector type"
    );
    ensure!(
        view,
        op,
        held.rank() == 0 || view.operand_group(op, "mask").is_empty(),
        "does not support masks with vector element type"
    );
    ensure!(view, op, map.symbols == 0, "requires permutation_map without symbols");
    ensure!(
        view,
        op,
        map.dims as usize == rank,
        "requires a permutation_map with input dims of the same rank as the source type"
    );
    let is_flag = |&flag: &Attr| flag == Attr::TRUE || flag == Attr::FALSE;
    let has_flags = in_bounds.len() == map.results.len() && in_bounds.iter().all(is_flag);
    ensure!(view, op, has_flags, "expects the in_bounds attr of same rank as permutation_map results");
    let mut seen = vec![false; rank];
    for expr in &map.results {
        match *expr {
            AffineExpr::Dim(index) if let Some(seen) = seen.get_mut(index as usize) => {
                ensure!(
                    view,
                    op,
                    !std::mem::replace(seen, true),
                    "requires a permutation_map that is a permutation (found one dim used more than once)"
                );
            }
            AffineExpr::Constant(0) => ensure!(view, op, reads, "should not have broadcast dimensions"),
            _ => return Err(view.error(
                op,
                "requires a projected permutation_map (at most one dim or the zero constant can appear in each result)",
            )),
        }
    }
    transfer.check_implied_types(view, op)
}
