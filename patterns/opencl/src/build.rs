//! Short ways to build the ops that the lowerings need, branches and loops among them.
//!
//! Branches and loops are built as region ops, so that no block is split while a pass walks it. A pass that builds
//! them ends with `flatten_regions`.

use spirula::{Attr, Body, Context, Name, NewOp, OpId, OpKind, Point, Rewriter, Type, Value};
use spirula_spirv::{
    LoopControl, MemoryAccess, PointerType, SelectionControl, StorageClass, attrs, constant, keys, ops, types,
};

pub(crate) fn constant(rw: &mut Rewriter, ty: Type, value: Attr) -> Value {
    rw.value(NewOp::new(ops::CONSTANT).attr(keys::VALUE, value).result(ty))
}

/// An integer, or a vector with that integer in each lane.
pub(crate) fn int(rw: &mut Rewriter, ty: Type, number: i64) -> Value {
    let cx = rw.cx();
    let scalar = cx.int_attr(ty.element(cx), number);
    let value = lane_count(cx, ty).map_or(scalar, |lanes| constant::composite(cx, ty, &vec![scalar; lanes]));
    constant(rw, ty, value)
}

/// The value of an integer constant, read as signed.
pub(crate) fn int_of(body: &Body, value: Value) -> Option<i64> {
    let op = body.defining_op(value).filter(|&op| body.kind(op) == ops::CONSTANT)?;
    body.ty(value).int_width(body.cx())?;
    attr_as_int(body.cx(), body.attr(op, keys::VALUE)?)
}

pub(crate) fn attr_as_int(cx: &Context, value: Attr) -> Option<i64> {
    if value == constant::null(cx) { Some(0) } else { value.as_int(cx) }
}

pub(crate) fn lane_count(cx: &Context, ty: Type) -> Option<usize> {
    ty.shape(cx)?.first().map(|&lanes| lanes as usize)
}

/// A vector of `lanes` scalars, or the scalar itself for one lane.
pub(crate) fn vector_of(cx: &Context, lanes: usize, scalar: Type) -> Type {
    if lanes == 1 { scalar } else { cx.vector_type(&[lanes as i64], scalar) }
}

pub(crate) fn pointee(body: &Body, pointer: Value) -> Option<Type> {
    PointerType::of(body.cx(), body.ty(pointer)).map(PointerType::pointee)
}

pub(crate) fn class_of(body: &Body, pointer: Value) -> Option<StorageClass> {
    types::storage_class(body.cx(), body.ty(pointer))
}

/// An op whose result has the type of its first operand.
pub(crate) fn binary(rw: &mut Rewriter, kind: OpKind, a: Value, b: Value) -> Value {
    rw.emit(kind, &[a, b], rw.ty(a))
}

/// As [`binary`] with a constant, which is left out if it would change nothing.
pub(crate) fn binary_with(rw: &mut Rewriter, kind: OpKind, a: Value, number: i64) -> Value {
    if let (ops::I_MUL, 1) | (ops::I_ADD | ops::SHIFT_LEFT_LOGICAL | ops::SHIFT_RIGHT_LOGICAL, 0) = (kind, number) {
        return a;
    }
    let b = int(rw, rw.ty(a), number);
    binary(rw, kind, a, b)
}

/// Applies a conversion, unless the value has that type already.
pub(crate) fn convert(rw: &mut Rewriter, kind: OpKind, value: Value, ty: Type) -> Value {
    if rw.ty(value) == ty { value } else { rw.emit(kind, &[value], ty) }
}

pub(crate) fn bitcast(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    convert(rw, ops::BITCAST, value, ty)
}

/// Truncates an integer, or extends it with zeros.
pub(crate) fn resize(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    convert(rw, ops::U_CONVERT, value, ty)
}

/// The integer of `width` bits that has the bits of `parts`, which are integers, the lowest first.
pub(crate) fn join_bits(rw: &mut Rewriter, parts: &[Value], width: u32) -> Value {
    let (ty, mut joined, mut shift) = (rw.cx().int_type(width), None, 0);
    for &part in parts {
        let wide = resize(rw, part, ty);
        let placed = binary_with(rw, ops::SHIFT_LEFT_LOGICAL, wide, shift);
        joined = Some(joined.map_or(placed, |low| binary(rw, ops::BITWISE_OR, low, placed)));
        shift += i64::from(rw.ty(part).bit_width(rw.cx()).unwrap_or(0));
    }
    joined.expect("an integer is joined from at least one part")
}

/// The `index`th run of `width` bits in an integer.
pub(crate) fn take_bits(rw: &mut Rewriter, value: Value, index: usize, width: u32) -> Value {
    let shifted = binary_with(rw, ops::SHIFT_RIGHT_LOGICAL, value, index as i64 * i64::from(width));
    resize(rw, shifted, rw.cx().int_type(width))
}

pub(crate) fn extract(rw: &mut Rewriter, composite: Value, index: usize) -> Value {
    let cx = rw.cx();
    let ty = types::element(cx, rw.ty(composite), index).expect("only a composite's own elements are extracted");
    let indices = attrs::words(cx, &[index as u32]);
    rw.value(NewOp::new(ops::COMPOSITE_EXTRACT).operands(&[composite]).attr("indices", indices).result(ty))
}

/// The lanes of a vector. A scalar is its own only lane.
pub(crate) fn lanes(rw: &mut Rewriter, value: Value) -> Vec<Value> {
    match lane_count(rw.cx(), rw.ty(value)) {
        Some(count) => (0..count).map(|lane| extract(rw, value, lane)).collect(),
        None => vec![value],
    }
}

/// The inverse of [`lanes`].
pub(crate) fn from_lanes(rw: &mut Rewriter, lanes: &[Value]) -> Value {
    match *lanes {
        [only] => only,
        _ => rw.emit(ops::COMPOSITE_CONSTRUCT, lanes, vector_of(rw.cx(), lanes.len(), rw.ty(lanes[0]))),
    }
}

/// The attributes of a memory access with this alignment.
pub(crate) fn aligned(cx: &Context, alignment: u64, is_volatile: bool) -> Attr {
    let access = MemoryAccess::Aligned | if is_volatile { MemoryAccess::Volatile } else { MemoryAccess::None };
    Attr::EMPTY_DICT.with(cx, "memory_access", access.attr(cx)).with(cx, "alignment", attrs::word(cx, alignment as u32))
}

/// The same address as a pointer to another type.
pub(crate) fn point_to(rw: &mut Rewriter, pointer: Value, pointee: Type) -> Value {
    let class = class_of(rw, pointer).unwrap_or(StorageClass::Generic);
    bitcast(rw, pointer, PointerType::get(rw.cx(), pointee, class))
}

/// The address of the `index`th `element` from `pointer` on.
pub(crate) fn element_at(rw: &mut Rewriter, pointer: Value, element: Type, index: Value) -> Value {
    let first = point_to(rw, pointer, element);
    binary(rw, ops::IN_BOUNDS_PTR_ACCESS_CHAIN, first, index)
}

/// The address of a `pointee` that lies `bytes` after `pointer`.
pub(crate) fn offset_by(rw: &mut Rewriter, mut pointer: Value, bytes: i64, pointee: Type) -> Value {
    if bytes != 0 {
        let index = int(rw, if i32::try_from(bytes).is_ok() { Type::I32 } else { Type::I64 }, bytes);
        pointer = element_at(rw, pointer, Type::I8, index);
    }
    point_to(rw, pointer, pointee)
}

/// Copies `size` bytes to a new `Function` variable for a `content`, and gives that.
pub(crate) fn private_copy(rw: &mut Rewriter, source: Value, content: Type, size: u64, alignment: u64) -> Value {
    let (copy, size) = (variable(rw, content), int(rw, Type::I32, size as i64));
    rw.build(NewOp::new(ops::COPY_MEMORY_SIZED).operands(&[copy, source, size]).attrs(aligned(
        rw.cx(),
        alignment,
        false,
    )));
    copy
}

pub(crate) fn variable(rw: &mut Rewriter, content: Type) -> Value {
    let (cx, class) = (rw.cx(), StorageClass::Function);
    rw.value(
        NewOp::new(ops::VARIABLE).attr("storage_class", class.attr(cx)).result(PointerType::get(cx, content, class)),
    )
}

pub(crate) fn address_of(rw: &mut Rewriter, global: Name, ty: Type) -> Value {
    rw.value(NewOp::new(ops::ADDRESS_OF).attr(keys::VARIABLE, rw.cx().symbol_attr(global)).result(ty))
}

pub(crate) fn reference_of(rw: &mut Rewriter, constant: Name, ty: Type) -> Value {
    rw.value(NewOp::new(ops::REFERENCE_OF).attr(keys::SPEC_CONST, rw.cx().symbol_attr(constant)).result(ty))
}

/// Builds from now on at the start of the function.
pub(crate) fn at_entry(rw: &mut Rewriter) {
    let entry = rw.entry(rw.root()).expect("a function that is lowered has a body");
    rw.at(Point::Start(entry));
}

/// Builds a region op, and its blocks through `fill`. Building then goes on after the op.
fn region_op(rw: &mut Rewriter, new: NewOp, fill: impl FnOnce(&mut Rewriter, spirula::RegionId)) -> OpId {
    let region = rw.new_region();
    let op = rw.build(new.region(region));
    let after = rw.point().expect("an op was just built");
    fill(rw, region);
    rw.at(after);
    op
}

/// Runs `build` for one of `cases`, and gives its value of type `ty`. `precedes` builds the test that tells the cases
/// before its argument from the rest.
pub(crate) fn dispatch<Case>(
    rw: &mut Rewriter,
    cases: &[Case],
    ty: Option<Type>,
    precedes: &impl Fn(&mut Rewriter, &Case) -> Value,
    build: &mut dyn FnMut(&mut Rewriter, &Case) -> Option<Value>,
) -> Option<Value> {
    let (early, late) = match cases {
        [] => return ty.map(|ty| rw.emit(ops::UNDEF, &[], ty)),
        [only] => return build(rw, only),
        _ => cases.split_at(cases.len() / 2),
    };
    let condition = precedes(rw, &late[0]);
    let new = NewOp::new(ops::SELECTION).attr("selection_control", SelectionControl::None.attr(rw.cx()));
    let selection = region_op(rw, new.results(ty.as_slice()), |rw, region| {
        let [header, yes, no] = [(); 3].map(|()| rw.append_block(region, &[]));
        let merge = rw.append_block(region, ty.as_slice());
        rw.at(Point::End(header))
            .build(NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[condition]).edge(yes, &[]).edge(no, &[]));
        for (block, cases) in [(yes, early), (no, late)] {
            let value = dispatch(rw.at(Point::End(block)), cases, ty, precedes, build);
            rw.build(NewOp::new(ops::BRANCH).edge(merge, value.as_slice()));
        }
        let end = NewOp::new(ops::MERGE).operands(rw.args(merge));
        rw.at(Point::End(merge)).build(end);
    });
    rw.results(selection).next()
}

/// Runs `body` for each index from `start`, in steps of `step`, that is below `end`. It takes the index and the values
/// that are carried, at first `initial`, and gives the next. Gives the last.
pub(crate) fn for_each(
    rw: &mut Rewriter,
    [start, end, step]: [Value; 3],
    initial: &[Value],
    body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let initial = [&[start], initial].concat();
    let types: Vec<Type> = initial.iter().map(|&value| rw.ty(value)).collect();
    let new = NewOp::new(ops::LOOP).attr("loop_control", LoopControl::None.attr(rw.cx())).results(&types[1..]);
    let op = region_op(rw, new, |rw, region| {
        let [entry, header, work, latch, merge] =
            [&[][..], &types, &[], &[], &[]].map(|args| rw.append_block(region, args));
        let (index, carried) = (rw.args(header)[0], rw.args(header)[1..].to_vec());
        rw.at(Point::End(entry)).build(NewOp::new(ops::BRANCH).edge(header, &initial));
        let goes_on = rw.at(Point::End(header)).emit(ops::U_LESS_THAN, &[index, end], Type::I1);
        rw.build(NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[goes_on]).edge(work, &[]).edge(merge, &[]));
        let mut next = body(rw.at(Point::End(work)), index, &carried);
        rw.build(NewOp::new(ops::BRANCH).edge(latch, &[]));
        next.insert(0, binary(rw.at(Point::End(latch)), ops::I_ADD, index, step));
        rw.build(NewOp::new(ops::BRANCH).edge(header, &next));
        rw.at(Point::End(merge)).build(NewOp::new(ops::MERGE).operands(&carried));
    });
    rw.results(op).collect()
}
