//! Rewrites the ops that have no twin on memrefs, and so compute the elements of a buffer one by one.

use spirula::AffineExpr::{Dim, Symbol};
use spirula::shape::{Index, Slice};
use spirula::{AffineExpr, AffineMap, NewOp, OpId, OpKind, Result, Rewriter, Type, Value};
use spirula_affine::build::apply;
use spirula_arith::{self as arith, index_value};
use spirula_linalg::build::{self as linalg, Generic};
use spirula_linalg::{IteratorKind, Packing};
use spirula_memref::build::{dim, load, store, subview};

use crate::Buffers;
use crate::built_in::result_type;

fn rank(rw: &Rewriter, buffer: Value) -> usize {
    rw.ty(buffer).shape(rw.cx()).map_or(0, <[_]>::len)
}

/// A buffer for the op's result, whose dynamic sizes are its operands from `first` on.
pub(crate) fn new_result(rw: &mut Buffers, op: OpId, first: usize) -> Value {
    let sizes = rw.operands(op)[first..].to_vec();
    rw.alloc(result_type(rw, op), &sizes)
}

/// A `linalg.generic` over buffers of one shape. `body` gets the indices and the elements, and gives those of `outputs`.
fn for_each(
    rw: &mut Rewriter,
    inputs: &[Value],
    outputs: &[Value],
    body: impl FnOnce(&mut Rewriter, &[Value], &[Value]) -> Vec<Value>,
) {
    let all = [inputs, outputs].concat();
    let loops = all.iter().map(|&buffer| rank(rw, buffer)).max().unwrap_or(0);
    let maps = Vec::from_iter(all.iter().map(|&buffer| AffineMap::projection(loops, 0..rank(rw, buffer))));
    Generic { inputs, inits: outputs, maps: &maps, iterators: &vec![IteratorKind::Parallel; loops] }.build(
        rw,
        |rw, elements| {
            let indices = Vec::from_iter((0..loops).map(|dim| linalg::index(rw, dim)));
            body(rw, &indices, elements)
        },
    );
}

fn sum(rw: &mut Rewriter, terms: &[Index]) -> Index {
    let total = (0..terms.len() as u32).map(Symbol).fold(AffineExpr::Constant(0), |total, term| total + term);
    apply(rw, &AffineMap::new(0, terms.len(), [total]), terms)
}

/// Copies `part` into `whole` at these offsets.
fn place(rw: &mut Buffers, part: Value, whole: Value, offsets: Vec<Index>) {
    let sizes = Vec::from_iter((0..offsets.len()).map(|axis| dim(rw, part, axis)));
    let slice = Slice { strides: vec![Index::Static(1); sizes.len()], offsets, sizes };
    let target = subview(rw, whole, &slice, &[]);
    rw.copy(part, target);
}

/// An elementwise op, as one of this kind on each element.
pub(crate) fn lanewise(rw: &mut Buffers, op: OpId, kind: OpKind) -> Result<Vec<Value>> {
    let (cx, inputs, attrs, types) = (rw.cx(), rw.operands(op).to_vec(), rw.attrs(op), rw.types_of(rw.results(op)));
    let outputs: Vec<Value> = types.iter().map(|&ty| rw.alloc_like(inputs[0], ty)).collect::<Result<_>>()?;
    let elements = Vec::from_iter(types.iter().map(|ty| ty.element(cx)));
    let is_signless = |ty: Type| !matches!(ty.element(cx).kind(cx), spirula::TypeKind::Int(_, sign) if *sign != spirula::Signedness::Signless);
    let has_signs = kind == arith::BITCAST && !(is_signless(types[0]) && is_signless(rw.ty(inputs[0])));
    if has_signs {
        return Err(rw.error(op, "cannot be bufferized: `arith.bitcast` takes no signed or unsigned integers"));
    }
    for_each(rw, &inputs, &outputs, |rw, _, args| {
        let scalar = rw.build(NewOp::new(kind).operands(&args[..inputs.len()]).attrs(attrs).results(&elements));
        rw.results(scalar).collect()
    });
    Ok(outputs)
}

pub(crate) fn splat(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (element, buffer) = (rw.operand(op, 0), new_result(rw, op, 1));
    Ok(vec![linalg::fill(rw, element, buffer)])
}

pub(crate) fn from_elements(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (ty, elements) = (result_type(rw, op), rw.operands(op).to_vec());
    let (buffer, shape) = (rw.alloc(ty, &[]), ty.shape(rw.cx()).unwrap_or_default());
    let longest = if elements.is_empty() { 0 } else { shape.iter().copied().max().unwrap_or(0) };
    let numbers = Vec::from_iter((0..longest).map(|number| index_value(rw, number.into())));
    let strides = spirula::eval::Array::row_major_strides(shape);
    for (position, element) in (0..).zip(elements) {
        let indices = Vec::from_iter(
            strides.iter().zip(shape).map(|(stride, size)| numbers[(position / stride % size) as usize]),
        );
        store(rw, element, buffer, &indices);
    }
    Ok(vec![buffer])
}

pub(crate) fn concat(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (parts, axis) = (rw.operands(op).to_vec(), rw.int_attr(op, "dim").unwrap_or(0) as usize);
    let mut starts = vec![Index::Static(0)];
    for &part in &parts {
        let terms = [starts[starts.len() - 1], dim(rw, part, axis)];
        starts.push(sum(rw, &terms));
    }
    let buffer =
        rw.alloc_with(
            result_type(rw, op),
            |rw, other| if other == axis { starts[parts.len()] } else { dim(rw, parts[0], other) },
        );
    for (&part, &start) in parts.iter().zip(&starts) {
        let mut offsets = vec![Index::Static(0); rank(rw, buffer)];
        offsets[axis] = start;
        place(rw, part, buffer, offsets);
    }
    Ok(vec![buffer])
}

/// Sets each element of `buffer` to what the op's region yields for its indices.
fn fill_from_region(rw: &mut Buffers, op: OpId, buffer: Value) {
    let block = rw.entry(rw.regions(op)[0]).expect("the region has a block");
    let end = rw.last_op(block).expect("the block has a terminator");
    let element = rw.operand(end, 0);
    if rw.first_op(block) == Some(end) && rw.defining_block(element) != Some(block) {
        linalg::fill(rw, element, buffer);
        return;
    }
    for_each(rw, &[], &[buffer], |rw, indices, _| {
        let point = rw.point().expect("the rewriter is in the new body");
        rw.inline_block(block, point, indices);
        let element = rw.operand(end, 0);
        rw.erase(end);
        vec![element]
    });
}

pub(crate) fn generate(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let buffer = new_result(rw, op, 0);
    fill_from_region(rw, op, buffer);
    Ok(vec![buffer])
}

pub(crate) fn pad(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (source, low, high) = (rw.operand(op, 0), rw.index_list(op, "low"), rw.index_list(op, "high"));
    let buffer = rw.alloc_with(result_type(rw, op), |rw, axis| {
        let terms = [low[axis], dim(rw, source, axis), high[axis]];
        sum(rw, &terms)
    });
    if low.iter().chain(&high).any(|width| width.folded(rw).as_static().is_some_and(|width| width < 0)) {
        return Err(rw.error(op, "cannot be bufferized: its padding is negative"));
    }
    fill_from_region(rw, op, buffer);
    place(rw, source, buffer, low);
    Ok(vec![buffer])
}

/// The indices into the whole tensor of a gather or a scatter, for these indices into its slices.
fn whole_indices(rw: &mut Rewriter, dims: &[i64], [whole, coordinates]: [Value; 2], indices: &[Value]) -> Vec<Value> {
    let (batch, inner) = indices.split_at(rank(rw, coordinates) - 1);
    let keeps_ones = inner.len() == rank(rw, whole);
    let mut rest = inner.iter().copied();
    let index = |axis: usize| {
        let Some(column) = dims.iter().position(|&dim| dim == axis as i64) else { return rest.next() };
        if keeps_ones {
            rest.next();
        }
        let column = index_value(rw, Index::Static(column as i64));
        let coordinate = load(rw, coordinates, &[batch, &[column]].concat());
        Some(if rw.ty(coordinate) == Type::INDEX {
            coordinate
        } else {
            rw.emit(arith::INDEX_CAST, &[coordinate], Type::INDEX)
        })
    };
    let count = if keeps_ones { inner.len() } else { inner.len() + dims.len() };
    (0..count).filter_map(index).collect()
}

fn numbers(rw: &Rewriter, op: OpId, name: &str) -> Vec<i64> {
    rw.attr(op, name).and_then(|attr| attr.as_int_array(rw.cx())).into_iter().flatten().collect()
}

pub(crate) fn gather(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (ty, dims, [source, coordinates]) =
        (result_type(rw, op), numbers(rw, op, "gather_dims"), [0, 1].map(|index| rw.operand(op, index)));
    let batch = rank(rw, coordinates) - 1;
    let keeps_ones = rank(rw, rw.result(op, 0)) == batch + rank(rw, source);
    let kept = Vec::from_iter((0..rank(rw, source)).filter(|&axis| keeps_ones || !dims.contains(&(axis as i64))));
    let buffer =
        rw.alloc_with(
            ty,
            |rw, axis| if axis < batch { dim(rw, coordinates, axis) } else { dim(rw, source, kept[axis - batch]) },
        );
    for_each(rw, &[], &[buffer], |rw, indices, _| {
        let indices = whole_indices(rw, &dims, [source, coordinates], indices);
        vec![load(rw, source, &indices)]
    });
    Ok(vec![buffer])
}

pub(crate) fn scatter(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (dims, [source, dest, coordinates]) =
        (numbers(rw, op, "scatter_dims"), [0, 1, 2].map(|index| rw.operand(op, index)));
    for_each(rw, &[source], &[], |rw, indices, elements| {
        let indices = whole_indices(rw, &dims, [dest, coordinates], indices);
        store(rw, elements[0], dest, &indices);
        Vec::new()
    });
    Ok(vec![dest])
}

/// `expr` of one dimension, an optional second one, and the size of a tile as its symbol.
fn tile_index(rw: &mut Rewriter, expr: AffineExpr, dims: &[Value], tile: Index) -> Value {
    let operands = Vec::from_iter(dims.iter().map(|&dim| Index::from(dim)).chain([tile]));
    let index = apply(rw, &AffineMap::new(dims.len(), 1, [expr]), &operands);
    index_value(rw, index)
}

pub(crate) fn pack(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (packing, tiles) = (Packing::of(rw, op).expect("the op is a pack"), rw.index_list(op, "inner_tiles"));
    let padding = rw.operand_group(op, "padding_value").first().copied();
    for_each(rw, &[], &[packing.tiled], |rw, indices, _| {
        let (outer, inner) = indices.split_at(packing.outer_dims.len());
        let mut plain = outer.to_vec();
        packing.outer_dims.iter().zip(outer).for_each(|(&axis, &index)| plain[axis] = index);
        let mut checks = Vec::new();
        for ((&axis, &tile), &within) in packing.inner_dims.iter().zip(&tiles).zip(inner) {
            plain[axis] = tile_index(rw, Dim(0) * Symbol(0) + Dim(1), &[plain[axis], within], tile);
            if padding.is_some() {
                // In the padding, the last element is read and dropped.
                let terms = [dim(rw, packing.plain, axis), Index::Static(-1)];
                let last = sum(rw, &terms);
                let last = index_value(rw, last);
                checks.push(arith::Predicate::Sle.build(rw, plain[axis], last));
                plain[axis] = rw.emit(arith::MINSI, &[plain[axis], last], Type::INDEX);
            }
        }
        let element = load(rw, packing.plain, &plain);
        let pick = |element, (is_inside, padding)| {
            rw.value(NewOp::new(arith::SELECT).operands(&[is_inside, element, padding]))
        };
        vec![checks.into_iter().zip(padding.into_iter().cycle()).fold(element, pick)]
    });
    Ok(vec![packing.tiled])
}

pub(crate) fn unpack(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (packing, tiles) = (Packing::of(rw, op).expect("the op is an unpack"), rw.index_list(op, "inner_tiles"));
    for_each(rw, &[], &[packing.plain], |rw, indices, _| {
        let (mut outer, mut inner) = (indices.to_vec(), Vec::new());
        for (&axis, &tile) in packing.inner_dims.iter().zip(&tiles) {
            outer[axis] = tile_index(rw, Dim(0).floor_div(Symbol(0)), &[indices[axis]], tile);
            inner.push(tile_index(rw, Dim(0) % Symbol(0), &[indices[axis]], tile));
        }
        let tiled = Vec::from_iter(packing.outer_dims.iter().map(|&axis| outer[axis]).chain(inner));
        vec![load(rw, packing.tiled, &tiled)]
    });
    Ok(vec![packing.plain])
}
