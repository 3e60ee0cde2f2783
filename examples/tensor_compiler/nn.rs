//! The `nn` dialect: ops on matrices, which are builtin tensors of `f32` with two known dimensions.

use spirula::eval::value_attr;
use spirula::{Context, Dialect, OpDef, OpId, Result, Traits, Type, TypeKind, View};

spirula::ops! {
    fn definitions;
    /// The matrix that has one number everywhere.
    SPLAT = "nn.splat": signature("{value: float} -> (result: matrix)")
        .format("$value attr-dict `to` type($result)").constant(value_attr);
    /// The sum, element by element.
    ADD = "nn.add": binary();
    /// The product, element by element.
    MUL = "nn.mul": binary();
    /// Zero in place of each negative element.
    RELU = "nn.relu": signature("(input: T) -> (result: T) where T: matrix")
        .format("$input attr-dict `:` type($input)").traits(Traits::PURE);
    /// Rows become columns.
    TRANSPOSE = "nn.transpose": signature("(input: T) -> (result: transposed(T)) where T: matrix")
        .format("$input attr-dict `:` type($input)").traits(Traits::PURE);
    /// The matrix product.
    MATMUL = "nn.matmul": signature("(lhs: matrix, rhs: matrix) -> (result: matrix)")
        .format("$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)")
        .traits(Traits::PURE).verify(verify_product);
    /// A matrix product plus a bias, and optionally a relu of that.
    DENSE = "nn.dense": signature("(lhs: matrix, rhs: matrix, bias: T) {relu: unit?} -> (result: T) where T: matrix")
        .format("$lhs `,` $rhs `,` $bias (`relu` $relu^)? attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)")
        .traits(Traits::PURE).verify(verify_product);
    /// The matrix in a buffer that nothing writes to.
    READ = "nn.read": signature("(buffer: memref) -> (result: matrix)")
        .format("$buffer attr-dict `:` type($buffer) `to` type($result)").traits(Traits::PURE);
    /// Stores a matrix in a buffer, with all invocations of a kernel together.
    WRITE = "nn.write": signature("(matrix: matrix, buffer: memref)")
        .format("$matrix `,` $buffer attr-dict `:` type($matrix) `to` type($buffer)").writes("buffer");
    /// One element of a matrix.
    ELEMENT = "nn.element": signature("(input: matrix, row: index, column: index) -> (result: f32)")
        .format("$input `[` $row `,` $column `]` attr-dict `:` type($input)").traits(Traits::NO_EFFECT);
}

pub(crate) fn dialect() -> Dialect {
    Dialect::new("nn")
        .ops(definitions())
        .type_constraint("matrix", "a tensor of f32 with two known dimensions", |cx, ty| size(cx, ty).is_some())
        .type_function("transposed", |cx, ty| size(cx, ty).map(|[rows, columns]| matrix(cx, [columns, rows])))
}

trait Families {
    fn binary(self) -> Self;
}

impl Families for OpDef {
    fn binary(self) -> Self {
        self.signature("(lhs: T, rhs: T) -> (result: T) where T: matrix")
            .format("$lhs `,` $rhs attr-dict `:` type($result)")
            .traits(Traits::PURE | Traits::COMMUTATIVE)
    }
}

/// The rows and columns of a matrix.
pub(crate) fn size(cx: &Context, ty: Type) -> Option<[i64; 2]> {
    let TypeKind::Tensor { shape: Some(shape), element: Type::F32, .. } = ty.kind(cx) else { return None };
    <[i64; 2]>::try_from(&**shape).ok().filter(|size| size.iter().all(|&count| count > 0))
}

fn matrix(cx: &Context, size: [i64; 2]) -> Type {
    cx.ty(TypeKind::Tensor { shape: Some(size.into()), element: Type::F32, encoding: None })
}

fn verify_product(view: View, op: OpId) -> Result<()> {
    let values = [view.operand(op, 0), view.operand(op, 1), view.result(op, 0)];
    let [[m, k], [depth, n], result] = values.map(|value| size(view.cx(), view.ty(value)).unwrap_or_default());
    if k == depth && result == [m, n] {
        return Ok(());
    }
    Err(view.error(op, format_args!("cannot multiply {m}x{k} by {depth}x{n} to give {}x{}", result[0], result[1])))
}
