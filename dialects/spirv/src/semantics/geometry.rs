//! The ops on whole vectors and matrices of floats. The device chooses the order and precision of their sums, so all
//! but the scalings are worked out in `f64`.

use spirula::OpKind;
use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::{Float, FloatKind, Rounding};

use super::floats::{arithmetic, kept};
use super::{Evaluate, Outcome, lane_count};
use crate::ops::*;
use crate::{MatrixType, types};

type Vector = Vec<f64>;
/// The columns of a matrix. A vector or scalar is one column.
type Columns = Vec<Vector>;

#[rustfmt::skip]
pub(super) fn evaluator(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        VECTOR_TIMES_SCALAR => times_scalar,
        MATRIX_TIMES_SCALAR => |inputs| on_matrices(inputs, |[m, s]| Some(m.iter().map(|column| scaled(column, s[0][0])).collect())),
        MATRIX_TIMES_VECTOR | MATRIX_TIMES_MATRIX => |inputs| on_matrices(inputs, |[a, b]| Some(product(&a, &b))),
        VECTOR_TIMES_MATRIX => |inputs| on_matrices(inputs, |[v, m]| Some(product(&transposed(&m), &v))),
        OUTER_PRODUCT => |inputs| on_matrices(inputs, |[a, b]| Some(product(&a, &transposed(&b)))),
        TRANSPOSE => |inputs| on_matrices(inputs, |[m]| Some(transposed(&m))),
        GL_DETERMINANT => |inputs| on_matrices(inputs, |[m]| Some(vec![vec![determinant(&m)]])),
        GL_MATRIX_INVERSE => |inputs| on_matrices(inputs, |[m]| inverse(&m)),
        DOT => |inputs| on_vectors(inputs, |[a, b]| Some(vec![dot(&a, &b)])),
        GL_LENGTH | CL_LENGTH => |inputs| on_vectors(inputs, |[a]| Some(vec![length(&a)])),
        GL_DISTANCE | CL_DISTANCE => |inputs| on_vectors(inputs, |[a, b]| Some(vec![length(&less(&a, 1.0, &b))])),
        GL_NORMALIZE | CL_NORMALIZE => |inputs| on_vectors(inputs, |[a]| Some(normalized(&a))),
        GL_CROSS | CL_CROSS => |inputs| on_vectors(inputs, |[a, b]| cross(&a, &b)),
        GL_FACE_FORWARD => |inputs| on_vectors(inputs, |[n, i, other]| Some(scaled(&n, if dot(&other, &i) < 0.0 { 1.0 } else { -1.0 }))),
        GL_REFLECT => |inputs| on_vectors(inputs, |[i, n]| Some(less(&i, 2.0 * dot(&n, &i), &n))),
        GL_REFRACT => |inputs| on_vectors(inputs, |[i, n, eta]| Some(refract(&i, &n, eta[0]))),
        _ => return None,
    })
}

fn times_scalar(inputs: &Inputs<'_>) -> Outcome {
    arithmetic(inputs, |[a, b]| a.mul(b, Rounding::NearestEven))
}

fn columns_of(inputs: &Inputs<'_>, operand: usize) -> Result<Columns, Stop> {
    let (datum, ty) = (&inputs.operands()[operand], inputs.operand_types()[operand]);
    let number = |lane: &Datum| {
        let number = lane.as_float().filter(|number| number.is_finite() && FloatKind::F64.contains(number.kind()));
        Ok(kept(number.ok_or(Stop::Unknown)?)?.to_f64())
    };
    let column = |datum: &Datum, ty| datum.lanes(lane_count(inputs, ty)?).map(number).collect();
    match MatrixType::of(inputs.cx(), ty) {
        Some(matrix) => datum.lanes(lane_count(inputs, ty)?).map(|datum| column(datum, matrix.column())).collect(),
        None => Ok(vec![column(datum, ty)?]),
    }
}

fn on_matrices<const N: usize>(inputs: &Inputs<'_>, compute: impl Fn([Columns; N]) -> Option<Columns>) -> Outcome {
    let (cx, ty) = (inputs.cx(), inputs.result_type(0));
    // Each product and each sum of an exact op is rounded, which `f64` does not show.
    if inputs.attr("no_contraction").is_some() {
        return Err(Stop::Unknown);
    }
    let operands: Vec<_> =
        (0..inputs.operands().len()).map(|operand| columns_of(inputs, operand)).collect::<Result<_, _>>()?;
    let columns = operands.try_into().ok().and_then(compute).ok_or(Stop::Unknown)?;
    let kind = types::element(cx, ty, 0).unwrap_or(ty).element(cx).float_kind(cx).ok_or(Stop::Unknown)?;
    let round = |wide: f64| Some(Float::from_f64(kind, wide)).filter(|number| number.is_finite()).ok_or(Stop::Unknown);
    let column = |column: Vector| column.into_iter().map(|wide| Ok(kept(round(wide)?)?.into())).collect();
    let columns =
        columns.into_iter().map(|numbers| Result::map(column(numbers), Datum::list)).collect::<Result<_, Stop>>()?;
    Ok(if MatrixType::of(cx, ty).is_some() { vec![Datum::list(columns)] } else { columns })
}

fn on_vectors<const N: usize>(inputs: &Inputs<'_>, compute: fn([Vector; N]) -> Option<Vector>) -> Outcome {
    on_matrices(inputs, |operands: [Columns; N]| Some(vec![compute(operands.map(|columns| columns.concat()))?]))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A power of two, and the vector in units of it, whose squares neither overflow nor all underflow.
fn in_units(a: &[f64]) -> (f64, Vector) {
    let largest = a.iter().fold(f64::MIN_POSITIVE, |largest, a| largest.max(a.abs()));
    let unit = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    (unit, a.iter().map(|a| a / unit).collect())
}

fn length(a: &[f64]) -> f64 {
    let (unit, a) = in_units(a);
    dot(&a, &a).sqrt() * unit
}

fn normalized(a: &[f64]) -> Vector {
    let (_, a) = in_units(a);
    a.iter().map(|x| x / length(&a)).collect()
}

fn scaled(a: &[f64], factor: f64) -> Vector {
    a.iter().map(|a| a * factor).collect()
}

/// `a - factor * b`
fn less(a: &[f64], factor: f64, b: &[f64]) -> Vector {
    a.iter().zip(b).map(|(a, b)| a - factor * b).collect()
}

fn cross(a: &[f64], b: &[f64]) -> Option<Vector> {
    let (&[ax, ay, az], &[bx, by, bz]) = (a, b) else { return None };
    Some(vec![ay * bz - by * az, az * bx - bz * ax, ax * by - bx * ay])
}

fn refract(incident: &[f64], normal: &[f64], eta: f64) -> Vector {
    let cosine = dot(normal, incident);
    let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
    if k < 0.0 { vec![0.0; incident.len()] } else { less(&scaled(incident, eta), eta * cosine + k.sqrt(), normal) }
}

fn transposed(matrix: &[Vector]) -> Columns {
    (0..matrix[0].len()).map(|row| matrix.iter().map(|column| column[row]).collect()).collect()
}

fn product(left: &[Vector], right: &[Vector]) -> Columns {
    let rows = transposed(left);
    right.iter().map(|column| rows.iter().map(|row| dot(row, column)).collect()).collect()
}

fn cofactor(matrix: &[Vector], column: usize, row: usize) -> f64 {
    let mut minor = matrix.to_vec();
    minor.remove(column);
    minor.iter_mut().for_each(|column| _ = column.remove(row));
    determinant(&minor) * if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// By Laplace expansion, since a matrix has at most four columns.
fn determinant(matrix: &[Vector]) -> f64 {
    matrix.first().map_or(1.0, |first| first.iter().enumerate().map(|(row, a)| a * cofactor(matrix, 0, row)).sum())
}

fn inverse(matrix: &[Vector]) -> Option<Columns> {
    let (size, whole) = (matrix.len(), determinant(matrix));
    let column = |column| (0..size).map(|row| cofactor(matrix, row, column) / whole).collect();
    whole.is_normal().then(|| (0..size).map(column).collect())
}
