//! Checks softmax and the Winograd transforms, which stand for several nests of loops.

use spirula::shape::shapes_may_agree;
use spirula::text::Enum;
use spirula::{DYNAMIC, OpId, Result, View, ensure};

use crate::verify::destinations;
use crate::{WINOGRAD_FILTER_TRANSFORM, WINOGRAD_INPUT_TRANSFORM};

/// F(m, r) computes `m` outputs at a time with a filter of size `r`.
pub(crate) static WINOGRAD_SIZES: Enum = Enum::new(&[("F_2_3", 0), ("F_4_3", 1), ("F_2_5", 2)]);

fn shapes<'a>(view: View<'a>, op: OpId) -> Result<[&'a [i64]; 2]> {
    let cx = view.cx();
    let [input, output] = [0, 1].map(|index| view.ty(view.operand(op, index)));
    ensure!(
        view,
        op,
        input.element(cx) == output.element(cx),
        "expected input and output to have the same element type"
    );
    destinations(view, op, &view.operands(op)[1..])?;
    Ok([input, output].map(|ty| ty.shape(cx).unwrap_or_default()))
}

fn check_output(view: View, op: OpId, wanted: &[i64], output: &[i64]) -> Result<()> {
    let fits = shapes_may_agree(wanted, output);
    ensure!(view, op, fits, "has an output whose shape does not follow from that of the input");
    Ok(())
}

pub(crate) fn softmax(view: View, op: OpId) -> Result<()> {
    let [input, output] = shapes(view, op)?;
    check_output(view, op, input, output)?;
    let dim = view.int_attr(op, "dimension").unwrap_or_default();
    ensure!(
        view,
        op,
        (0..input.len() as i64).contains(&dim),
        "expected 'dimension' to be in the range [0, {})",
        input.len()
    );
    Ok(())
}

/// A dimension of size one is not transformed.
pub(crate) fn winograd(view: View, op: OpId) -> Result<()> {
    let [input, output] = shapes(view, op)?;
    let (m, r) = match view.int_attr(op, "fmr") {
        Some(0) => (2, 3),
        Some(1) => (4, 3),
        Some(2) => (2, 5),
        _ => return Err(view.error(op, "expected 'fmr' to be F_2_3, F_4_3 or F_2_5")),
    };
    let tile = m + r - 1;
    let wanted = match (view.kind(op), input) {
        (WINOGRAD_FILTER_TRANSFORM, &[filters, height, width, channels]) => {
            let fits = [height, width].iter().all(|&size| size == r || size == 1) && (height, width) != (1, 1);
            ensure!(view, op, fits, "expected the filter's height and width to be {r}, or one of them 1");
            let [height, width] = [height, width].map(|size| if size == r { tile } else { 1 });
            vec![height, width, channels, filters]
        }
        (WINOGRAD_INPUT_TRANSFORM, &[batch, height, width, channels]) => {
            let split = |size: i64, written: Option<&i64>| match size {
                DYNAMIC => (tile, DYNAMIC),
                _ if written == Some(&1) => (1, size),
                _ => (tile, (size - (r - 1)) / m),
            };
            let (rows, columns) = (split(height, output.first()), split(width, output.get(1)));
            vec![rows.0, columns.0, rows.1, columns.1, batch, channels]
        }
        (WINOGRAD_FILTER_TRANSFORM | WINOGRAD_INPUT_TRANSFORM, _) => {
            return Err(view.error(op, "expected an input of rank 4"));
        }
        (_, &[height, width, rows, columns, batch, filters]) => {
            let fits = [height, width].iter().all(|size| [tile, 1, DYNAMIC].contains(size));
            ensure!(view, op, fits, "expected the input's height and width to be the tile size {tile}, or 1");
            let join = |size: i64, count: i64| match (size, count) {
                (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
                (1, _) => count,
                _ => count.saturating_mul(m),
            };
            vec![batch, join(height, rows), join(width, columns), filters]
        }
        _ => return Err(view.error(op, "expected an input of rank 6")),
    };
    check_output(view, op, &wanted, output)
}
