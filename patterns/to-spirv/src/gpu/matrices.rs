//! `gpu.subgroup_mma_*` as cooperative matrices. Their loads and stores are lowered with the rest of memory.

use spirula::convert::Converter;
use spirula::{Attr, Context, Match, NewOp, OpId, OpKind, Pattern, Refusal, Signedness, Type, TypeKind, Value};
use spirula_arith as arith;
use spirula_gpu::{self as gpu, MatrixRole, MatrixType};
use spirula_spirv::{
    Capability, CooperativeMatrixOperands, CooperativeMatrixType, CooperativeMatrixUse, Decoration, PointerType, Scope,
    StorageClass, build, ops,
};

use crate::build::Build;
use crate::features::Features;

pub(crate) const MATRIX_OPS: [OpKind; 5] = [
    gpu::SUBGROUP_MMA_COMPUTE,
    gpu::SUBGROUP_MMA_CONSTANT_MATRIX,
    gpu::SUBGROUP_MMA_ELEMENTWISE,
    gpu::SUBGROUP_MMA_LOAD_MATRIX,
    gpu::SUBGROUP_MMA_STORE_MATRIX,
];

/// The cooperative matrix for a `!gpu.mma_matrix`. The device computes with its numbers, so none is emulated.
pub(crate) fn matrix_type(cx: &Context, features: Features, matrix: MatrixType) -> Result<Type, Refusal> {
    features.require(Capability::CooperativeMatrixKHR)?;
    let element = match matrix.element {
        Type::I32 | Type::F32 => matrix.element,
        Type::F16 => features.require(Capability::Float16).map(|()| Type::F16)?,
        Type::F64 => features.require(Capability::Float64).map(|()| Type::F64)?,
        _ => features.require(Capability::Int8).map(|()| Type::I8)?,
    };
    let usage = match matrix.role {
        MatrixRole::A => CooperativeMatrixUse::MatrixAKHR,
        MatrixRole::B => CooperativeMatrixUse::MatrixBKHR,
        MatrixRole::C => CooperativeMatrixUse::MatrixAccumulatorKHR,
    };
    let size = |size| u32::try_from(size).ok().filter(|&size| size > 0).ok_or("no device has a matrix of that size");
    Ok(CooperativeMatrixType::get(cx, element, [size(matrix.rows)?, size(matrix.columns)?], Scope::Subgroup, usage))
}

pub(crate) fn patterns() -> [Pattern; 4] {
    [
        Pattern::convert("matrix_product", gpu::SUBGROUP_MMA_COMPUTE, product),
        Pattern::convert("splat_matrix", gpu::SUBGROUP_MMA_CONSTANT_MATRIX, |cv, op| {
            cv.rebuild(op, ops::COMPOSITE_CONSTRUCT).map(drop)
        }),
        Pattern::convert("matrix_elementwise", gpu::SUBGROUP_MMA_ELEMENTWISE, elementwise),
        Pattern::convert("select_matrix", arith::SELECT, select).benefit(2),
    ]
}

fn matrix_of(cv: &Converter, value: Value) -> Result<MatrixType, Refusal> {
    MatrixType::of(cv.cx(), cv.ty(value)).ok_or("it takes no matrix".into())
}

/// The converted operands and the converted type of the result.
fn converted(cv: &mut Converter, op: OpId) -> Result<(Vec<Value>, Type), Refusal> {
    let ty = cv.converted_type(cv.ty(cv.result(op, 0)))?;
    let operands = cv.operands(op).to_vec();
    Ok((cv.converted_all(&operands)?.to_vec(), ty))
}

/// The loads have already transposed what `a_transpose` and `b_transpose` speak of.
fn product(cv: &mut Converter, op: OpId) -> Match {
    use CooperativeMatrixOperands as Signed;
    let cx = cv.cx();
    let mut signs = Signed::NoneKHR;
    for (index, flag) in
        [Signed::MatrixASignedComponentsKHR, Signed::MatrixBSignedComponentsKHR].into_iter().enumerate()
    {
        if let TypeKind::Int(_, Signedness::Signed) = matrix_of(cv, cv.operand(op, index))?.element.kind(cx) {
            signs = signs | flag | Signed::MatrixCSignedComponentsKHR | Signed::MatrixResultSignedComponentsKHR;
        }
    }
    let (operands, ty) = converted(cv, op)?;
    let signs = (signs != Signed::NoneKHR).then(|| signs.attr(cx));
    let new = NewOp::new(ops::KHR_COOPERATIVE_MATRIX_MUL_ADD).operands(&operands).attr("matrix_operands", signs);
    let result = cv.value(new.result(ty));
    cv.substitute(op, &[result]);
    Ok(())
}

/// `spirv.Select` takes no matrix, so a branch chooses.
fn select(cv: &mut Converter, op: OpId) -> Match {
    matrix_of(cv, cv.result(op, 0))?;
    let (operands, ty) = converted(cv, op)?;
    let chosen = build::if_else(cv, operands[0], &[ty], |_, holds| vec![operands[if holds { 1 } else { 2 }]]);
    cv.substitute(op, &chosen);
    Ok(())
}

/// How an elementwise operation is done.
enum Way {
    /// By this instruction, on whole matrices.
    Whole(OpKind),
    /// By this op of `arith`, on each element that the invocation holds.
    ByElement(OpKind),
}

fn elementwise(cv: &mut Converter, op: OpId) -> Match {
    let cx = cv.cx();
    let name = cv.keyword(op, "opType").unwrap_or_default();
    let (way, arity) = match name {
        "addf" => (Way::Whole(ops::F_ADD), 2),
        "subf" => (Way::Whole(ops::F_SUB), 2),
        "mulf" => (Way::Whole(ops::F_MUL), 2),
        "divf" => (Way::ByElement(arith::DIVF), 2),
        "maxf" => (Way::ByElement(arith::MAXIMUMF), 2),
        "minf" => (Way::ByElement(arith::MINIMUMF), 2),
        "addi" => (Way::Whole(ops::I_ADD), 2),
        "subi" => (Way::Whole(ops::I_SUB), 2),
        "muli" => (Way::Whole(ops::I_MUL), 2),
        "divs" => (Way::Whole(ops::S_DIV), 2),
        "divu" => (Way::Whole(ops::U_DIV), 2),
        "negatef" => (Way::Whole(ops::F_NEGATE), 1),
        "negates" => (Way::Whole(ops::S_NEGATE), 1),
        _ => (Way::Whole(ops::F_CONVERT), 1),
    };
    let result = matrix_of(cv, cv.result(op, 0))?;
    let is_float = name.ends_with('f');
    let fits = |source: MatrixType| {
        let has_shape = (source.rows, source.columns, source.role) == (result.rows, result.columns, result.role);
        let is_wider = source.element.bit_width(cx) < result.element.bit_width(cx);
        let has_kind = [source, result].iter().all(|matrix| matrix.element.float_kind(cx).is_some() == is_float);
        has_shape && has_kind && if name == "extf" { is_wider } else { source == result }
    };
    let operands = cv.operands(op);
    if operands.len() != arity || !operands.iter().all(|&operand| matrix_of(cv, operand).is_ok_and(fits)) {
        return Err(format!("its operands and its result do not suit `{name}`").into());
    }
    let (operands, ty) = converted(cv, op)?;
    let value = match way {
        Way::Whole(kind) => {
            let exact = (is_float && kind != ops::F_NEGATE).then_some(Attr::UNIT);
            cv.value(NewOp::new(kind).operands(&operands).attr(Decoration::NoContraction.key(), exact).result(ty))
        }
        Way::ByElement(kind) => by_element(cv, kind, [operands[0], operands[1]], result.element),
    };
    cv.substitute(op, &[value]);
    Ok(())
}

/// Only the device knows how many elements an invocation holds, so a loop goes through copies in variables.
fn by_element(cv: &mut Converter, kind: OpKind, matrices: [Value; 2], element: Type) -> Value {
    let cx = cv.cx();
    let ty = cv.ty(matrices[0]);
    let variables = matrices.map(|matrix| {
        let variable = build::variable(cv, ty);
        build::store(cv, variable, matrix);
        variable
    });
    let length = NewOp::new(ops::KHR_COOPERATIVE_MATRIX_LENGTH).attr("cooperative_matrix_type", cx.type_attr(ty));
    let length = cv.value(length.result(Type::I32));
    let zero = build::int(cv, Type::I32, 0);
    let pointer = PointerType::get(cx, element, StorageClass::Function);
    let goes_on = |rw: &mut spirula::Rewriter, index: &[Value]| build::compare(rw, ops::U_LESS_THAN, index[0], length);
    build::while_loop(cv, &[zero], goes_on, |rw, index| {
        let places = variables.map(|variable| rw.emit(ops::ACCESS_CHAIN, &[variable, index[0]], pointer));
        let numbers = places.map(|place| build::load(rw, place));
        let combined = rw.apply(kind, &numbers);
        build::store(rw, places[0], combined);
        vec![build::binary_with(rw, ops::I_ADD, index[0], 1)]
    });
    build::load(cv, variables[0])
}
