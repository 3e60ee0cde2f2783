//! Builds common `spirv` ops in one call each, at the rewriter's insertion point.
//!
//! A result's type is worked out from the operands wherever it can be. An op that would change nothing, such as a
//! bitcast to the same type, is left out. Any other op is built with [`Rewriter::emit`] or [`Rewriter::build`].
//!
//! Selections and loops are built as region ops, so no block is split while a pass walks it. The writer takes them as
//! they are, and [`flatten_regions`](crate::flatten_regions) turns them into blocks.
//!
//! ```
//! use spirula::{Context, Module, Type};
//! use spirula_spirv::{build, ops};
//!
//! let cx = Context::new([spirula_spirv::dialect()]);
//! let mut module = Module::new(&cx);
//! module.edit(|rw| {
//!     // Adds up the numbers from 0 to 9.
//!     let [zero, one, ten] = [0, 1, 10].map(|number| build::int(rw, Type::I32, number));
//!     let sums = build::for_loop(rw, zero..ten, one, &[zero], |rw, index, sums| {
//!         vec![build::binary(rw, ops::I_ADD, sums[0], index)]
//!     });
//!     let pair = build::from_lanes(rw, &[sums[0], ten]);
//!     assert_eq!(rw.ty(pair), cx.vector_type(&[2], Type::I32));
//! });
//! ```
//!
//! # Panics
//! A function that works out a type panics if its operands have none to give, as when [`load`] gets no pointer.

mod control;

use spirula::{Attr, Body, Context, Name, NewOp, OpId, OpKind, Point, Rewriter, Type, Value, View};

pub use control::{dispatch, for_loop, if_else, single_case_switch, while_loop};

use crate::{PointerType, StorageClass, StructType, attrs, constant, keys, ops, types};

/// Builds from now on at the start of the function.
pub fn at_entry(rw: &mut Rewriter) {
    let start = start_of_function(rw);
    rw.at(start);
}

fn start_of_function(body: &Body) -> Point {
    Point::Start(body.entry(body.root()).expect("a function that is edited has a block"))
}

/// The number of lanes of a vector type, or `None` for any other type.
pub fn lane_count(cx: &Context, ty: Type) -> Option<usize> {
    ty.shape(cx)?.first().map(|&lanes| lanes as usize)
}

/// The type of a vector of `lanes` scalars, or the scalar type itself for one lane.
pub fn vector_of(cx: &Context, lanes: usize, scalar: Type) -> Type {
    if lanes == 1 { scalar } else { cx.vector_type(&[lanes as i64], scalar) }
}

/// The type that a value points to, or `None` if it is no typed pointer.
pub fn pointee(body: &Body, pointer: Value) -> Option<Type> {
    PointerType::of(body.cx(), body.ty(pointer)).map(PointerType::pointee)
}

/// A `spirv.Constant`. The module [`constant`](mod@crate::constant) makes values for it.
pub fn constant(rw: &mut Rewriter, ty: Type, value: Attr) -> Value {
    rw.value(constant::op(value, ty))
}

/// A `spirv.Constant` at the start of the function, where it dominates every use.
pub fn constant_at_entry(body: &mut Body, ty: Type, value: Attr) -> Value {
    let op = body.create(start_of_function(body), constant::op(value, ty));
    body.result(op, 0)
}

/// An integer or boolean constant, or a vector with that number in each lane.
pub fn int(rw: &mut Rewriter, ty: Type, number: i64) -> Value {
    let cx = rw.cx();
    splat_constant(rw, ty, cx.int_attr(ty.element(cx), number))
}

/// The float constant that is nearest to `number`, or a vector with that in each lane.
pub fn float(rw: &mut Rewriter, ty: Type, number: f64) -> Value {
    let cx = rw.cx();
    let scalar = constant::float(cx, ty.element(cx), number).expect("a float constant has a float type");
    splat_constant(rw, ty, scalar)
}

fn splat_constant(rw: &mut Rewriter, ty: Type, scalar: Attr) -> Value {
    let value = match lane_count(rw.cx(), ty) {
        Some(lanes) => constant::composite(rw.cx(), ty, &vec![scalar; lanes]),
        None => scalar,
    };
    constant(rw, ty, value)
}

/// The constant of any type that is zero in all its parts.
pub fn null(rw: &mut Rewriter, ty: Type) -> Value {
    constant(rw, ty, constant::null(rw.cx()))
}

/// A `spirv.Undef`.
pub fn undef(rw: &mut Rewriter, ty: Type) -> Value {
    rw.emit(ops::UNDEF, &[], ty)
}

/// A `spirv.Undef` at the start of the function, where it dominates every use.
pub fn undef_at_entry(body: &mut Body, ty: Type) -> Value {
    let op = body.create(start_of_function(body), NewOp::new(ops::UNDEF).result(ty));
    body.result(op, 0)
}

/// An op of two operands whose result has the type of the first, such as `spirv.IAdd`.
pub fn binary(rw: &mut Rewriter, kind: OpKind, lhs: Value, rhs: Value) -> Value {
    rw.emit(kind, &[lhs, rhs], rw.ty(lhs))
}

/// As [`binary`] with an integer constant on the right. Adding 0, shifting by 0 and multiplying by 1 build nothing.
pub fn binary_with(rw: &mut Rewriter, kind: OpKind, lhs: Value, number: i64) -> Value {
    let identity = match kind {
        ops::I_MUL => Some(1),
        ops::I_ADD | ops::I_SUB => Some(0),
        ops::SHIFT_LEFT_LOGICAL | ops::SHIFT_RIGHT_LOGICAL | ops::SHIFT_RIGHT_ARITHMETIC => Some(0),
        _ => None,
    };
    if identity == Some(number) {
        return lhs;
    }
    let rhs = int(rw, rw.ty(lhs), number);
    binary(rw, kind, lhs, rhs)
}

/// An integer with all but its lowest `width` bits cleared, in each lane.
pub fn low_bits(rw: &mut Rewriter, value: Value, width: u32) -> Value {
    binary_with(rw, ops::BITWISE_AND, value, !u64::MAX.unbounded_shl(width) as i64)
}

/// A comparison such as `spirv.ULessThan`, which gives a boolean for each lane.
pub fn compare(rw: &mut Rewriter, kind: OpKind, lhs: Value, rhs: Value) -> Value {
    let cx = rw.cx();
    let lanes = lane_count(cx, rw.ty(lhs)).unwrap_or(1);
    rw.emit(kind, &[lhs, rhs], vector_of(cx, lanes, Type::I1))
}

/// A `spirv.Select`.
pub fn select(rw: &mut Rewriter, condition: Value, if_true: Value, if_false: Value) -> Value {
    rw.emit(ops::SELECT, &[condition, if_true, if_false], rw.ty(if_true))
}

/// A conversion such as `spirv.SConvert`, unless the value has the type `ty` already.
pub fn convert(rw: &mut Rewriter, kind: OpKind, value: Value, ty: Type) -> Value {
    if rw.ty(value) == ty { value } else { rw.emit(kind, &[value], ty) }
}

/// A `spirv.Bitcast`, unless the value has the type `ty` already.
pub fn bitcast(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    convert(rw, ops::BITCAST, value, ty)
}

/// Truncates each lane of a number, or extends it with zeros, to the width of `ty`. A float counts as its bits.
pub fn resize(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    let cx = rw.cx();
    let as_unsigned = |ty: Type| {
        let width = ty.element(cx).bit_width(cx).expect("only numbers are resized");
        ty.with_element(cx, cx.int_type(width))
    };
    let from = as_unsigned(rw.ty(value));
    let to = as_unsigned(ty);
    if from == to {
        return bitcast(rw, value, ty);
    }
    let bits = bitcast(rw, value, from);
    let resized = rw.emit(ops::U_CONVERT, &[bits], to);
    bitcast(rw, resized, ty)
}

/// A `spirv.CompositeConstruct`.
pub fn construct(rw: &mut Rewriter, ty: Type, parts: &[Value]) -> Value {
    rw.emit(ops::COMPOSITE_CONSTRUCT, parts, ty)
}

/// One element of a vector, matrix, array or struct.
pub fn extract(rw: &mut Rewriter, composite: Value, index: usize) -> Value {
    extract_nested(rw, composite, &[index as u32])
}

/// The part of a composite that a path of indices leads to.
pub fn extract_nested(rw: &mut Rewriter, composite: Value, path: &[u32]) -> Value {
    let cx = rw.cx();
    let part = path.iter().try_fold(rw.ty(composite), |ty, &index| types::element(cx, ty, index as usize));
    let new = NewOp::new(ops::COMPOSITE_EXTRACT).operands(&[composite]).attr("indices", attrs::words(cx, path));
    rw.value(new.result(part.expect("only a composite's own parts are extracted")))
}

/// A copy of a composite that has `part` at a path of indices.
pub fn insert(rw: &mut Rewriter, part: Value, composite: Value, path: &[u32]) -> Value {
    let indices = attrs::words(rw.cx(), path);
    let new = NewOp::new(ops::COMPOSITE_INSERT).operands(&[part, composite]).attr("indices", indices);
    rw.value(new.result(rw.ty(composite)))
}

/// A `spirv.VectorShuffle`. The lanes of `second` are numbered after those of `first`.
pub fn shuffle(rw: &mut Rewriter, first: Value, second: Value, picks: &[u32]) -> Value {
    let cx = rw.cx();
    let ty = vector_of(cx, picks.len(), rw.ty(first).element(cx));
    let new = NewOp::new(ops::VECTOR_SHUFFLE).operands(&[first, second]).attr("components", attrs::words(cx, picks));
    rw.value(new.result(ty))
}

/// The lanes of a vector. A scalar is its own only lane.
pub fn lanes(rw: &mut Rewriter, value: Value) -> Vec<Value> {
    match lane_count(rw.cx(), rw.ty(value)) {
        Some(count) => (0..count).map(|lane| extract(rw, value, lane)).collect(),
        None => vec![value],
    }
}

/// The vector that has these lanes, or the only lane itself. It is the inverse of [`lanes`].
pub fn from_lanes(rw: &mut Rewriter, lanes: &[Value]) -> Value {
    match *lanes {
        [only] => only,
        _ => construct(rw, vector_of(rw.cx(), lanes.len(), rw.ty(lanes[0])), lanes),
    }
}

/// A `Function` variable that holds a `content`.
pub fn variable(rw: &mut Rewriter, content: Type) -> Value {
    let cx = rw.cx();
    let class = StorageClass::Function;
    let pointer = PointerType::get(cx, content, class);
    rw.value(NewOp::new(ops::VARIABLE).attr("storage_class", class.attr(cx)).result(pointer))
}

/// The address of a global variable, whose pointer type is `ty`.
pub fn address_of(rw: &mut Rewriter, global: Name, ty: Type) -> Value {
    rw.value(NewOp::new(ops::ADDRESS_OF).attr(keys::VARIABLE, rw.cx().symbol_attr(global)).result(ty))
}

/// The address of a global variable that is added to the module, unless another op has asked for it already. If another
/// symbol has the name `symbol`, the variable gets a similar one.
pub fn request_variable(rw: &mut Rewriter, symbol: &str, pointer: Type, built_in: Option<Attr>) -> Value {
    let cx = rw.cx();
    let name = match rw.view().lookup(cx.name(symbol)) {
        Some((table, op)) if built_in.is_none() || table.attr(op, "built_in") != built_in => table.fresh_symbol(symbol),
        _ => cx.name(symbol),
    };
    let variable = NewOp::new(ops::GLOBAL_VARIABLE).attr(keys::SYM_NAME, cx.string_attr(cx.str(name)));
    rw.request_symbol(variable.attr(keys::TYPE, cx.type_attr(pointer)).attr("built_in", built_in));
    address_of(rw, name, pointer)
}

/// Reads a built-in input of type `ty`, such as `"WorkgroupId"`, from a variable that is named like `symbol`.
pub fn load_built_in(rw: &mut Rewriter, symbol: &str, built_in: &str, ty: Type) -> Value {
    let cx = rw.cx();
    let pointer = PointerType::get(cx, ty, StorageClass::Input);
    let address = request_variable(rw, symbol, pointer, Some(cx.string_attr(built_in)));
    load(rw, address)
}

/// The value of a specialization constant or another module-level constant of type `ty`.
pub fn reference_of(rw: &mut Rewriter, constant: Name, ty: Type) -> Value {
    rw.value(NewOp::new(ops::REFERENCE_OF).attr(keys::SPEC_CONST, rw.cx().symbol_attr(constant)).result(ty))
}

/// The type of the part that an access chain from `base` leads to, or `None` if the indices select no part.
pub fn indexed_type(view: View, base: Value, indices: &[Value]) -> Option<Type> {
    let cx = view.cx();
    indices.iter().try_fold(pointee(&view, base)?, |ty, &index| {
        // All elements have one type except in a struct, so the number matters only there.
        let member = if StructType::of(cx, ty).is_some() { constant::index(view, index)? } else { 0 };
        types::element(cx, ty, member as usize)
    })
}

/// A `spirv.AccessChain`, or `base` itself if there are no indices. An index into a struct must be a constant.
pub fn access_chain(rw: &mut Rewriter, base: Value, indices: &[Value]) -> Value {
    if indices.is_empty() {
        return base;
    }
    let cx = rw.cx();
    let class = types::storage_class(cx, rw.ty(base)).expect("an access chain starts from a pointer");
    let part = indexed_type(rw.view(), base, indices).expect("an access chain selects parts of a composite");
    let ty = PointerType::get(cx, part, class);
    rw.value(NewOp::new(ops::ACCESS_CHAIN).operands(&[base]).operands(indices).result(ty))
}

/// A plain `spirv.Load`.
pub fn load(rw: &mut Rewriter, pointer: Value) -> Value {
    let ty = pointee(rw, pointer).expect("a load goes through a typed pointer");
    rw.emit(ops::LOAD, &[pointer], ty)
}

/// A plain `spirv.Store`.
pub fn store(rw: &mut Rewriter, pointer: Value, value: Value) -> OpId {
    rw.build(NewOp::new(ops::STORE).operands(&[pointer, value]))
}
