//! The loads and stores of cooperative matrices.

use spirula::{NewOp, OpId, Refusal, Rewriter, Type, Value};
use spirula_gpu::{self as gpu, MatrixType};
use spirula_spirv::{CooperativeMatrixLayout, StorageClass, build, ops};

use super::Memory;
use super::access::Part;
use super::buffers::Buffer;
use super::size::Size;
use crate::build::Build;
use crate::gpu::matrix_type;

/// Vulkan wants each row to start at a multiple of this many bits, or of its own length if that is less.
const ROW_ALIGNMENT: i64 = 128;

impl Memory {
    /// Lowers a `gpu.subgroup_mma_load_matrix` or a `gpu.subgroup_mma_store_matrix`.
    pub(super) fn move_matrix(&self, rw: &mut Rewriter, op: OpId) -> Result<Vec<Value>, Refusal> {
        let cx = rw.cx();
        let is_load = rw.kind(op) == gpu::SUBGROUP_MMA_LOAD_MATRIX;
        let (value, memref) =
            if is_load { (rw.result(op, 0), rw.operand(op, 0)) } else { (rw.operand(op, 0), rw.operand(op, 1)) };
        let ty = rw.ty(value);
        let matrix = MatrixType::of(cx, ty).ok_or("moves no matrix")?;
        let lowered = matrix_type(cx, self.features, matrix).map_err(|why| format!("cannot be lowered: {why}"))?;
        let view = self.view(memref)?;
        let indices = Size::each_of(rw, rw.operand_group(op, "indices"));
        if indices.len() != view.sizes.len() {
            return Err("needs an index for each dimension of its memref".into());
        }
        let place = view.locate(rw, &indices);
        let (layout, row) = match rw.attr(op, "transpose") {
            Some(_) => (CooperativeMatrixLayout::ColumnMajorKHR, matrix.rows),
            None => (CooperativeMatrixLayout::RowMajorKHR, matrix.columns),
        };
        let row_bits = row * i64::from(matrix.element.bit_width(cx).unwrap_or(0));
        let lead = rw.int_attr(op, "leadDimension").unwrap_or(0);

        let access = |rw: &mut Rewriter, buffer: &Buffer| {
            let stride = stride_in_units(buffer, place, lead, row_bits)?;
            let stride = build::int(rw, Type::I32, stride);
            let first = place.times(rw, Size::Known(buffer.storage.parts));
            let pointer = Part::new(rw, self.features, buffer, first)?.pointer;
            let new = |kind| NewOp::new(kind).attr("matrix_layout", layout.attr(cx));
            if is_load {
                let loaded =
                    rw.value(new(ops::KHR_COOPERATIVE_MATRIX_LOAD).operands(&[pointer, stride]).result(lowered));
                return Ok(Some(rw.cast(loaded, ty)));
            }
            buffer.check_writable()?;
            let stored = rw.cast(value, lowered);
            rw.build(new(ops::KHR_COOPERATIVE_MATRIX_STORE).operands(&[pointer, stored, stride]));
            Ok(None)
        };
        Ok(Vec::from_iter(self.in_buffer(rw, view, is_load.then_some(ty), access)?))
    }
}

/// How many units of a buffer lie between the starts of two rows that are `lead` elements apart.
fn stride_in_units(buffer: &Buffer, place: Size, lead: i64, row_bits: i64) -> Result<i64, Refusal> {
    let storage = buffer.storage.declared();
    if !matches!(storage.class, StorageClass::StorageBuffer | StorageClass::Workgroup) {
        return Err(format!("takes {} memory, and a matrix needs a buffer or workgroup memory", storage.class).into());
    }
    let element_bits = storage.parts * i64::from(storage.part_bits);
    let alignment = row_bits.min(ROW_ALIGNMENT).max(storage.unit_bits.into());
    let stride = i32::try_from(lead).ok().filter(|&lead| lead >= 0).map(|_| lead * element_bits);
    let stride = stride.ok_or("has a `leadDimension` that is out of range")?;
    let start = match (place, buffer.window.map_or(Size::Known(0), |window| window.bytes)) {
        (Size::Known(place), Size::Known(bytes)) => {
            place.wrapping_mul(element_bits).wrapping_add(bytes.wrapping_mul(8))
        }
        _ => 0,
    };
    if stride % alignment != 0 || start % alignment != 0 {
        return Err(
            format!("has rows that do not start at multiples of {} bytes, as Vulkan needs", alignment / 8).into()
        );
    }
    Ok(stride / i64::from(storage.unit_bits))
}
