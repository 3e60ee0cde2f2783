//! The loads, stores and transfers of vectors: in aligned runs where that is sure to be right, and else an element at a
//! time.

use spirula::{AffineExpr, Attr, AttrKind, OpId, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_scf::build::if_then;
use spirula_vector as vector;

use super::Memory;
use super::runs::Runs;
use super::size::Size;
use super::views::StridedView;
use crate::build::Build;
use crate::features::lane_count;
use crate::vectors::{lane_at, positions};

struct VectorAccess<'a> {
    view: &'a StridedView,
    /// The indices of the first element.
    corner: Vec<Size>,
    /// The vector's shape, without the dimensions that belong to the memref's element type.
    shape: &'a [i64],
    /// For each dimension of `shape`, the dimension of the memref that it runs along. A broadcast has none.
    axes: Vec<Option<usize>>,
    in_bounds: Vec<bool>,
    /// The lanes of the mask, whose dimensions are in the memref's order.
    mask: Option<Vec<Value>>,
}

impl<'a> VectorAccess<'a> {
    fn new<'r: 'a>(rw: &mut Rewriter<'r>, op: OpId, view: &'a StridedView, vector: Value) -> Result<Self, Refusal> {
        let cx = rw.cx();
        let ty = rw.ty(vector);
        lane_count(cx, ty)?;
        let shape = ty.shape(cx).unwrap_or_default();
        let element = view.ty.element(cx);
        let (shape, inner) = shape.split_at(shape.len().saturating_sub(element.shape(cx).map_or(0, <[_]>::len)));
        if ty.element(cx) != element.element(cx) || inner != element.shape(cx).unwrap_or_default() {
            return Err("takes a vector that is not made of the memref's elements".into());
        }
        let axes = match rw.attr(op, "permutation_map").map(|map| map.kind(cx)) {
            Some(AttrKind::AffineMap(map)) => map
                .results
                .iter()
                .map(|axis| if let AffineExpr::Dim(n) = axis { Some(*n as usize) } else { None })
                .collect(),
            _ => (0..shape.len()).map(|axis| (view.sizes.len() + axis).checked_sub(shape.len())).collect(),
        };
        let is_guarded = matches!(rw.kind(op), vector::TRANSFER_READ | vector::TRANSFER_WRITE);
        let promises = rw.attr(op, "in_bounds").and_then(|promises| promises.as_array(cx)).unwrap_or_default();
        let in_bounds = (0..shape.len()).map(|axis| !is_guarded || promises.get(axis) == Some(&Attr::TRUE)).collect();
        let mask = if is_guarded { rw.operand_group(op, "mask").first().copied() } else { None };
        let corner = Size::each_of(rw, rw.operand_group(op, "indices"));
        Ok(Self { view, corner, shape, axes, in_bounds, mask: mask.map(|mask| rw.split_lanes(mask)) })
    }

    /// The indices for a position in the vector, and the condition under which they are accessed.
    fn reach(&self, rw: &mut Rewriter, position: &[i64]) -> Result<(Vec<Size>, Option<Value>), Refusal> {
        let mut indices = self.corner.clone();
        let mut conditions = Vec::new();
        let mut runs: Vec<(usize, usize)> =
            self.axes.iter().zip(0..).filter_map(|(&axis, own)| Some((axis?, own))).collect();
        runs.sort_unstable();
        for &(axis, own) in &runs {
            indices[axis] = indices[axis].plus(rw, Size::Known(position[own]));
            if !self.in_bounds[own] {
                let index = indices[axis].value(rw)?;
                let size = self.view.sizes[axis].value(rw)?;
                conditions.push(rw.compare("ult", index, size));
            }
        }
        let (shape, position): (Vec<i64>, Vec<i64>) =
            runs.iter().map(|run| (self.shape[run.1], position[run.1])).unzip();
        conditions.extend(self.mask.as_ref().map(|mask| mask[lane_at(&shape, position)]));
        Ok((indices, conditions.into_iter().reduce(|all, condition| rw.apply(arith::ANDI, &[all, condition]))))
    }
}

impl Memory {
    pub(super) fn transfer(&self, rw: &mut Rewriter, op: OpId) -> Result<Vec<Value>, Refusal> {
        match rw.kind(op) {
            vector::LOAD | vector::TRANSFER_READ => Ok(vec![self.read_vector(rw, op)?]),
            _ => self.write_vector(rw, op).map(|()| Vec::new()),
        }
    }

    /// The runs in which all of a vector can be accessed.
    fn runs_of(&self, rw: &mut Rewriter, access: &VectorAccess) -> Option<Runs> {
        let is_guarded = access.mask.is_some() || access.in_bounds.contains(&false);
        if is_guarded || access.axes.last()?.is_none() {
            return None;
        }
        let dimensions = access.axes.iter().zip(access.shape);
        let block: Vec<(usize, i64)> = dimensions.filter_map(|(&axis, &count)| Some((axis?, count))).collect();
        self.runs_for(rw, access.view, &access.corner, &block)
    }

    fn read_runs(&self, rw: &mut Rewriter, access: &VectorAccess, runs: Runs, ty: Type) -> Result<Value, Refusal> {
        let mut lanes = Vec::new();
        for position in positions(access.shape).step_by(runs.length) {
            let (indices, _) = access.reach(rw, &position)?;
            let run = self.read_run(rw, runs, access.view, &indices)?;
            if rw.ty(run) == ty {
                return Ok(run);
            }
            lanes.extend(rw.split_lanes(run));
        }
        Ok(rw.join_lanes(&lanes, ty))
    }

    fn write_runs(&self, rw: &mut Rewriter, access: &VectorAccess, runs: Runs, source: Value) -> Result<(), Refusal> {
        let cx = rw.cx();
        let ty = cx.vector_type(&[runs.length as i64], rw.ty(source).element(cx));
        let mut pieces = vec![source];
        if rw.ty(source) != ty {
            pieces = rw.split_lanes(source).chunks(runs.length).map(|lanes| rw.join_lanes(lanes, ty)).collect();
        }
        for (position, run) in positions(access.shape).step_by(runs.length).zip(pieces) {
            let (indices, _) = access.reach(rw, &position)?;
            self.write_run(rw, runs, access.view, &indices, run)?;
        }
        Ok(())
    }

    fn read_vector(&self, rw: &mut Rewriter, op: OpId) -> Result<Value, Refusal> {
        let view = self.view(rw.named_operand(op, "base"))?;
        let result = rw.result(op, 0);
        let transfer = VectorAccess::new(rw, op, view, result)?;
        if let Some(runs) = self.runs_of(rw, &transfer) {
            let ty = rw.ty(result);
            return self.read_runs(rw, &transfer, runs, ty);
        }
        let mut lanes = Vec::new();
        for position in positions(transfer.shape) {
            let (indices, condition) = transfer.reach(rw, &position)?;
            let read = |rw: &mut Rewriter| self.read(rw, view, &indices);
            let element = match condition {
                Some(condition) => {
                    let padding = rw.operand_group(op, "padding").to_vec();
                    if_then(rw, condition, &padding, read)?
                }
                None => read(rw)?,
            };
            lanes.extend(rw.split_lanes(element));
        }
        let ty = rw.ty(result);
        Ok(rw.join_lanes(&lanes, ty))
    }

    fn write_vector(&self, rw: &mut Rewriter, op: OpId) -> Result<(), Refusal> {
        let source = rw.named_operand(op, "valueToStore");
        let view = self.view(rw.named_operand(op, "base"))?;
        let transfer = VectorAccess::new(rw, op, view, source)?;
        if let Some(runs) = self.runs_of(rw, &transfer) {
            return self.write_runs(rw, &transfer, runs, source);
        }
        let element = view.ty.element(rw.cx());
        let lanes = rw.split_lanes(source);
        for (position, lanes) in positions(transfer.shape).zip(lanes.chunks(lane_count(rw.cx(), element)?)) {
            let (indices, condition) = transfer.reach(rw, &position)?;
            let value = rw.join_lanes(lanes, element);
            let write = |rw: &mut Rewriter| self.write(rw, view, &indices, value);
            match condition {
                Some(condition) => if_then(rw, condition, &[], write)?,
                None => write(rw)?,
            };
        }
        Ok(())
    }
}
