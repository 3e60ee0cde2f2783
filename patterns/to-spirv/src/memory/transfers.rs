//! The loads, stores and transfers of vectors: in aligned runs where that is sure to be right, and else an element at a
//! time.

use rustc_hash::FxHashMap;
use spirula::{OpId, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_scf::build::if_then;
use spirula_vector::{self as vector, Access, lane_at, positions};

use super::Memory;
use super::runs::Runs;
use super::size::Size;
use super::views::StridedView;
use crate::build::Build;
use crate::features::lane_count;

struct VectorAccess<'a> {
    view: &'a StridedView,
    /// The indices of the first element.
    corner: Vec<Size>,
    /// The vector's shape, without the dimensions that belong to the memref's element type.
    shape: &'a [i64],
    /// For each dimension of `shape`, the dimension of the memref that it runs along. A broadcast has none.
    axes: Vec<Option<usize>>,
    in_bounds: Vec<bool>,
    /// For each position in `shape`, its lane of a mask. Positions with the same lane are the same element.
    mask_lanes: Vec<usize>,
    /// The lanes of the mask.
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
        let access = Access::of(rw, op).ok_or("is no access")?;
        let mask_lanes = positions(shape).map(|position| access.mask_lane(&position)).collect();
        let (corner, Access { axes, in_bounds, mask, .. }) = (Size::each_of(rw, access.corner), access);
        Ok(Self { view, corner, shape, axes, in_bounds, mask_lanes, mask: mask.map(|mask| rw.split_lanes(mask)) })
    }

    /// The indices for a position in the vector, and the condition under which they are accessed.
    fn reach(&self, rw: &mut Rewriter, position: &[i64]) -> Result<(Vec<Size>, Option<Value>), Refusal> {
        let mut indices = self.corner.clone();
        let mut conditions = Vec::new();
        for (own, axis) in self.axes.iter().enumerate().filter_map(|(own, &axis)| Some((own, axis?))) {
            indices[axis] = indices[axis].plus(rw, Size::Known(position[own]));
            if !self.in_bounds[own] {
                let index = indices[axis].value(rw)?;
                let size = self.view.sizes[axis].value(rw)?;
                conditions.push(rw.compare("ult", index, size));
            }
        }
        let mask_lane = self.mask_lanes[lane_at(self.shape, position.iter().copied())];
        conditions.extend(self.mask.as_ref().map(|mask| mask[mask_lane]));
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
        // An element that is broadcast is read once.
        let mut known: FxHashMap<usize, Value> = FxHashMap::default();
        for (position, &number) in positions(transfer.shape).zip(&transfer.mask_lanes) {
            if let Some(&element) = known.get(&number) {
                lanes.extend(rw.split_lanes(element));
                continue;
            }
            let (indices, condition) = transfer.reach(rw, &position)?;
            let read = |rw: &mut Rewriter| self.read(rw, view, &indices);
            let element = match condition {
                Some(condition) => {
                    let padding = rw.operand_group(op, "padding").to_vec();
                    if_then(rw, condition, &padding, read)?
                }
                None => read(rw)?,
            };
            known.insert(number, element);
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
