//! `!gpu.mma_matrix`, a matrix that a subgroup holds together, and the checks of the ops on it.

use spirula::text::{Enum, Parser, Printer};
use spirula::{
    AttrKind, Context, Mnemonic, OpId, Param, ParametricDef, Result, Signedness, Type, TypeKind, View, ensure,
};

const MATRIX: Mnemonic = Mnemonic::named("gpu.mma_matrix");

/// The keywords of `#gpu<mma_element_wise addf>`.
#[rustfmt::skip]
pub(crate) static OPERATIONS: Enum = Enum::new(&[
    ("addf", 0), ("mulf", 1), ("subf", 2), ("maxf", 3), ("minf", 4), ("divf", 5), ("addi", 6), ("muli", 7), ("subi", 8),
    ("divs", 9), ("divu", 10), ("negatef", 11), ("negates", 12), ("extf", 13),
]);

/// The place of a matrix in `C + A * B`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MatrixRole {
    /// The left factor.
    A,
    /// The right factor.
    B,
    /// The sum.
    C,
}

const ROLES: [(&str, MatrixRole); 3] = [("AOp", MatrixRole::A), ("BOp", MatrixRole::B), ("COp", MatrixRole::C)];

/// The parameters of a `!gpu.mma_matrix<16x8xf16, "AOp">`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct MatrixType {
    /// The number of rows.
    pub rows: i64,
    /// The number of columns.
    pub columns: i64,
    /// The type of each number.
    pub element: Type,
    /// Which operand of a product it can be.
    pub role: MatrixRole,
}

impl MatrixType {
    /// The parameters of a type, if it is such a matrix.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        Self::from_params(cx, ty.params(cx, MATRIX)?)
    }

    /// The type of such a matrix.
    pub fn get(cx: &Context, [rows, columns]: [i64; 2], element: Type, role: MatrixRole) -> Type {
        let name = ROLES.iter().find(|row| row.1 == role).expect("each role has a name").0;
        cx.dialect_type(
            MATRIX,
            &[Param::Int(rows), Param::Int(columns), Param::Type(element), Param::Name(cx.name(name))],
        )
    }

    fn from_params(cx: &Context, params: &[Param]) -> Option<Self> {
        let &[Param::Int(rows), Param::Int(columns), Param::Type(element), Param::Name(role)] = params else {
            return None;
        };
        Some(Self { rows, columns, element, role: ROLES.iter().find(|row| row.0 == cx.str(role))?.1 })
    }
}

pub(crate) fn definition() -> ParametricDef {
    ParametricDef::new("gpu.mma_matrix").type_syntax(parse_type, print_type).verify(|cx, params| {
        let matrix = MatrixType::from_params(cx, params).ok_or("operand expected to be one of AOp, BOp or COp")?;
        let is_byte = matches!(matrix.element.kind(cx), TypeKind::Int(8, sign) if *sign != Signedness::Signless);
        if !is_byte && !matches!(matrix.element, Type::I32 | Type::F16 | Type::F32 | Type::F64) {
            return Err("MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64".into());
        }
        if matrix.rows.min(matrix.columns) < 0 { Err("its sizes must be static".into()) } else { Ok(()) }
    })
}

fn parse_type(p: &mut Parser<'_>) -> Result<Type> {
    p.expect("<")?;
    let start = p.pos();
    let mut params = Vec::new();
    while let Some(size) = p.dimension()? {
        params.push(Param::Int(size));
    }
    if params.len() != 2 {
        return Err(p.error_at(start, "MMAMatrixType must have exactly two dimensions"));
    }
    params.push(p.ty()?.into());
    p.expect(",")?;
    params.push(Param::Name(p.cx().name(&p.string()?)));
    p.expect(">")?;
    Ok(p.cx().dialect_type(MATRIX, &params))
}

fn print_type(p: &mut Printer<'_>, ty: Type) {
    let cx = p.cx();
    if let Some(&[Param::Int(rows), Param::Int(columns), Param::Type(element), Param::Name(role)]) =
        ty.params(cx, MATRIX)
    {
        p.text("<").integer(rows).text("x").integer(columns).text("x").ty(element);
        p.text(", ").string(cx.str(role)).text(">");
    }
}

/// Whether a memref holds what a matrix may be loaded from.
pub(crate) fn is_matrix_memory(cx: &Context, ty: Type) -> bool {
    let &TypeKind::MemRef { shape: Some(_), element, .. } = ty.kind(cx) else { return false };
    let is_flat = element.shape(cx).is_none_or(|shape| shape.len() == 1);
    is_flat && matches!(element.element(cx), Type::I8 | Type::I32 | Type::F16 | Type::F32 | Type::F64)
}

fn verify_memory(view: View, op: OpId, name: &str, what: &str) -> Result<()> {
    let cx = view.cx();
    let ty = view.ty(view.named_operand(op, name));
    let TypeKind::MemRef { shape: Some(shape), layout, .. } = ty.kind(cx) else { return Ok(()) };
    let has_unit_stride = match layout.map(|layout| layout.kind(cx)) {
        Some(AttrKind::Strided(strides, _)) => strides.last().is_none_or(|&stride| stride == 1),
        Some(AttrKind::AffineMap(map)) => {
            // One step along the last dimension, with the symbols at any value.
            let place = |step| {
                let inputs = (0..map.inputs()).map(|input| if input + 1 == shape.len() { step } else { 7 });
                map.evaluate(&Vec::from_iter(inputs))?.pop()
            };
            place(0).zip(place(1)).is_some_and(|(first, second)| second.checked_sub(first) == Some(1))
        }
        _ => true,
    };
    ensure!(view, op, has_unit_stride, "expected {what} memref most minor dim must have unit stride");
    Ok(())
}

pub(crate) fn verify_load(view: View, op: OpId) -> Result<()> {
    verify_memory(view, op, "srcMemref", "source")
}

pub(crate) fn verify_store(view: View, op: OpId) -> Result<()> {
    verify_memory(view, op, "dstMemref", "destination")?;
    let is_sum = MatrixType::of(view.cx(), view.ty(view.operand(op, 0))).is_some_and(|it| it.role == MatrixRole::C);
    ensure!(view, op, is_sum, "expected the operand matrix being stored to have 'COp' operand type");
    Ok(())
}

pub(crate) fn verify_compute(view: View, op: OpId) -> Result<()> {
    let matrix = |index| MatrixType::of(view.cx(), view.ty(view.operand(op, index)));
    let (Some(a), Some(b), Some(c)) = (matrix(0), matrix(1), matrix(2)) else { return Ok(()) };
    let is_ordered = [a.role, b.role, c.role] == ROLES.map(|row| row.1);
    ensure!(view, op, is_ordered, "operands must be in the order AOp, BOp, COp");
    let has_factors = a.element != Type::I32 && b.element != Type::I32 && c.element.int_width(view.cx()) != Some(8);
    ensure!(view, op, has_factors, "takes factors of bytes or floats, and a sum of 'i32' or floats");
    let fits = a.columns == b.rows && a.rows == c.rows && b.columns == c.columns;
    ensure!(view, op, fits, "operand shapes do not satisfy matmul constraints");
    Ok(())
}
