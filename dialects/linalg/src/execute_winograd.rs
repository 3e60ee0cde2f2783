//! What the Winograd transforms compute, after Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2015).
//!
//! Each takes a tile `X` to `M X Mᵀ`, in `f64` with one rounding. The matrices are scaled as MLIR's are, so that the
//! values between the transforms agree too.

use spirula::eval::{Array, Datum, Flow, Step, Stop};
use spirula::num::Float;

use crate::execute::SIZES_DIFFER;

/// A divisor, and rows of whole numbers.
type Matrix = (f64, &'static [&'static [i8]]);

/// For a dimension that is not transformed.
const IDENTITY: Matrix = (1.0, &[&[1]]);

/// `G`, `Bᵀ` and `Aᵀ` for each value of `fmr`.
#[rustfmt::skip]
const MATRICES: [[Matrix; 3]; 3] = [
    [
        (2.0, &[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]]),
        (1.0, &[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]]),
        (1.0, &[&[1, 1, 1, 0], &[0, -1, 1, 1]]),
    ],
    [
        (12.0, &[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]]),
        (16.0, &[&[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
                 &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1]]),
        (0.25, &[&[1, 2, 2, 1, 1, 0], &[0, -2, 2, -2, 2, 0], &[0, 2, 2, 4, 4, 0], &[0, -2, 2, -8, 8, 4]]),
    ],
    [
        (60.0, &[&[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
                 &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60]]),
        (16.0, &[&[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
                 &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2]]),
        (0.125, &[&[1, 2, 2, 4, 2, 0], &[0, -2, 2, -2, 4, 1]]),
    ],
];

fn matrices(step: &Step) -> Result<[Matrix; 3], Stop> {
    let (view, op) = step.op();
    view.int_attr(op, "fmr").and_then(|fmr| MATRICES.get(fmr as usize)).copied().ok_or(Stop::Unknown)
}

/// `matrix` for each of two dimensions, unless its tiles have size one.
fn sides(matrix: Matrix, tile: &[i64]) -> [Matrix; 2] {
    [0, 1].map(|dim| if tile[dim] == 1 { IDENTITY } else { matrix })
}

/// The element of `left X rightᵀ` at `place`, where `element` reads `X`. It is `None` if one that it reads is poison.
fn transformed(
    [left, right]: [Matrix; 2],
    place: [i64; 2],
    element: impl Fn(i64, i64) -> Result<Datum, Stop>,
) -> Result<Option<f64>, Stop> {
    let rows = left.1.get(place[0] as usize).zip(right.1.get(place[1] as usize)).ok_or(SIZES_DIFFER)?;
    let mut sum = Some(0.0);
    for (row, &above) in (0..).zip(*rows.0) {
        for (column, &beside) in (0..).zip(*rows.1) {
            let term =
                element(row, column)?.as_float().map(|number| number.to_f64() * f64::from(above) * f64::from(beside));
            sum = sum.zip(term).map(|(sum, term)| sum + term);
        }
    }
    Ok(sum.map(|sum| sum / (left.0 * right.0)))
}

/// Sets each element of the output to what `compute` gives for its index and its old value.
fn fill(step: &mut Step, compute: impl Fn(&[i64], Datum) -> Result<Option<f64>, Stop>) -> Result<Flow, Stop> {
    let cx = step.op().0.cx();
    let kind = step.result_type().element(cx).float_kind(cx).ok_or(Stop::Unknown)?;
    let mut output = step.take_array(step.operands()[1])?;
    let sizes = output.sizes().to_vec();
    Array::each_index(&sizes, |index| {
        let number = compute(index, output.get(index)?)?;
        output.set(index, number.map(|number| Float::from_f64(kind, number)).into())
    })?;
    Ok(Flow::result(output))
}

/// From `[filter, height, width, channel]` to `[height, width, channel, filter]`.
pub(crate) fn filter(step: &mut Step) -> Result<Flow, Stop> {
    let filter = step.array_operand(0)?;
    let sides = sides(matrices(step)?[0], &filter.sizes()[1..]);
    fill(step, |at, _| transformed(sides, [at[0], at[1]], |row, column| filter.get(&[at[3], row, column, at[2]])))
}

/// From `[batch, height, width, channel]` to `[height, width, row of tiles, column of tiles, batch, channel]`.
pub(crate) fn input(step: &mut Step) -> Result<Flow, Stop> {
    let (input, [_, forward, back]) = (step.array_operand(0)?, matrices(step)?);
    let tile = step.array_operand(1)?.sizes().to_vec();
    let [down, across] = sides(back, &tile).map(|matrix| matrix.1.len() as i64);
    fill(step, |at, _| {
        let element = |row, column| input.get(&[at[4], at[2] * down + row, at[3] * across + column, at[5]]);
        transformed(sides(forward, &tile), [at[0], at[1]], element)
    })
}

/// From `[height, width, row of tiles, column of tiles, batch, filter]` to `[batch, height, width, filter]`.
pub(crate) fn output(step: &mut Step) -> Result<Flow, Stop> {
    let tiles = step.array_operand(0)?;
    let sides = sides(matrices(step)?[2], tiles.sizes());
    let [down, across] = sides.map(|matrix| matrix.1.len() as i64);
    fill(step, |at, old| {
        let element = |row, column| tiles.get(&[row, column, at[1] / down, at[2] / across, at[0], at[3]]);
        let number = transformed(sides, [at[1] % down, at[2] % across], element)?;
        Ok(number.zip(old.as_float()).map(|(number, old)| number + old.to_f64()))
    })
}
