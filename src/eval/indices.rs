//! Counts and visits the indices of an array in row-major order.

use super::array::{MAX_ELEMENTS, TOO_LARGE};
use super::{Array, Stop};

impl Array {
    /// The strides of elements that lie in row-major order with no gaps.
    pub fn row_major_strides(sizes: &[i64]) -> Vec<i64> {
        let mut strides = vec![1_i64; sizes.len()];
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = strides[dim].wrapping_mul(sizes[dim]);
        }
        strides
    }

    /// The number of elements in an array of these sizes.
    pub fn count(sizes: &[i64]) -> Result<usize, Stop> {
        let mut count = 1_i64;
        for &size in sizes {
            if size < 0 {
                return Err(Stop::Undefined("a size is negative"));
            }
            count = count.checked_mul(size).ok_or(TOO_LARGE)?;
        }
        usize::try_from(count).map_err(|_| TOO_LARGE)
    }

    /// Calls `visit` with each index into an array of these sizes, in row-major order.
    pub fn each_index(sizes: &[i64], mut visit: impl FnMut(&[i64]) -> Result<(), Stop>) -> Result<(), Stop> {
        if sizes.iter().any(|&size| size <= 0) {
            return Ok(());
        }
        let mut index = vec![0; sizes.len()];
        loop {
            visit(&index)?;
            let mut dim = sizes.len();
            loop {
                if dim == 0 {
                    return Ok(());
                }
                dim -= 1;
                index[dim] += 1;
                if index[dim] < sizes[dim] {
                    break;
                }
                index[dim] = 0;
            }
        }
    }

    /// Calls `visit` with the offsets, the sizes and the steps of each [slice](Self::slice) that runs along `dim` alone.
    pub fn each_row(
        sizes: &[i64],
        dim: usize,
        mut visit: impl FnMut(&[i64], &[i64], &[i64]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if Array::count(sizes)? > MAX_ELEMENTS {
            return Err(TOO_LARGE);
        }
        let (mut starts, steps) = (sizes.to_vec(), vec![1; sizes.len()]);
        let mut row = steps.clone();
        (starts[dim], row[dim]) = (sizes[dim].min(1), sizes[dim]);
        Array::each_index(&starts, |start| visit(start, &row, &steps))
    }
}
