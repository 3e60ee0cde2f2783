//! What the ops that give another view of a buffer do in the interpreter.

use spirula::eval::{Array, Datum, Flow, Step, Stop};
use spirula::shape::reassociation;
use spirula::{AffineExpr, AttrKind, DYNAMIC, TypeKind};

use crate::strides;

/// A cast promises that the buffer has the layout of the result type. The interpreter checks the sizes of every result.
pub(crate) fn cast(step: &mut Step) -> Result<Flow, Stop> {
    let (cx, buffer, ty) = (step.op().0.cx(), step.array_operand(0)?, step.result_type());
    let has_layout = match (ty.kind(cx), strides(cx, ty)) {
        _ if buffer.sizes().contains(&0) => true,
        (TypeKind::MemRef { layout: None, shape: Some(_), .. }, _) => buffer.offset() == 0 && buffer.is_row_major(),
        (_, Some((strides, offset))) => {
            let mut dims = strides.iter().zip(buffer.strides()).zip(buffer.sizes());
            (offset == DYNAMIC || offset == buffer.offset())
                && dims.all(|((&stated, &stride), &size)| size == 1 || stated == DYNAMIC || stated == stride)
        }
        _ => true,
    };
    if has_layout { Ok(Flow::result(buffer)) } else { Err(Stop::Undefined("the layout is not that of the type")) }
}

pub(crate) fn subview(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let [offsets, sizes, steps] = step.slice()?;
    let slice = step.array_operand(0)?.slice(&offsets, &sizes, &steps)?;
    let (cx, ty) = (view.cx(), step.result_type());
    let shape = ty.shape(cx).ok_or(Stop::Unknown)?;
    if shape.len() == sizes.len() {
        return Ok(Flow::result(slice));
    }
    // Which of several dimensions of size one is dropped only shows in their strides, which the type then states.
    let stated_sizes = view.attr(op, "static_sizes").and_then(|sizes| sizes.as_int_array(cx)).ok_or(Stop::Unknown)?;
    let mut wanted = shape.iter().peekable();
    let kept = stated_sizes.enumerate().filter(|(_, size)| wanted.next_if_eq(&size).is_some());
    let (sizes, mut kept_strides): (Vec<i64>, Vec<i64>) =
        kept.map(|(dim, _)| (sizes[dim], slice.strides()[dim])).unzip();
    for ((stride, stated), &size) in kept_strides.iter_mut().zip(strides(cx, ty).ok_or(Stop::Unknown)?.0).zip(&sizes) {
        if size == 1 && stated != DYNAMIC {
            *stride = stated;
        }
    }
    Ok(Flow::result(slice.with_layout(slice.offset(), &sizes, &kept_strides)?))
}

pub(crate) fn reinterpret_cast(step: &mut Step) -> Result<Flow, Stop> {
    let [offsets, sizes, strides] = step.slice()?;
    Ok(Flow::result(step.array_operand(0)?.with_layout(*offsets.first().ok_or(Stop::Unknown)?, &sizes, &strides)?))
}

pub(crate) fn expand_shape(step: &mut Step) -> Result<Flow, Stop> {
    let (source, sizes) = (step.array_operand(0)?, step.mixed("static_output_shape", "output_shape")?);
    let mut strides = vec![1; sizes.len()];
    for ((group, &size), &outer) in
        reassociation(&step.op().0, step.op().1).into_iter().zip(source.sizes()).zip(source.strides())
    {
        if Array::count(&sizes[group.clone()])? as i64 != size {
            return Err(Stop::Undefined("the sizes of a group do not multiply to that of its dimension"));
        }
        for (dim, inner) in group.clone().zip(Array::row_major_strides(&sizes[group])) {
            strides[dim] = inner.wrapping_mul(outer);
        }
    }
    Ok(Flow::result(source.with_layout(source.offset(), &sizes, &strides)?))
}

pub(crate) fn collapse_shape(step: &mut Step) -> Result<Flow, Stop> {
    let source = step.array_operand(0)?;
    let (mut sizes, mut strides) = (Vec::new(), Vec::new());
    for group in reassociation(&step.op().0, step.op().1) {
        let (group_sizes, group_strides) = (&source.sizes()[group.clone()], &source.strides()[group]);
        let stride = group_strides[group_sizes.iter().rposition(|&size| size != 1).unwrap_or(0)];
        let mut dims = group_sizes.iter().zip(group_strides).zip(Array::row_major_strides(group_sizes));
        let is_contiguous = dims.all(|((&size, &found), inner)| size == 1 || found == inner.wrapping_mul(stride));
        if !is_contiguous && !source.sizes().contains(&0) {
            return Err(Stop::Undefined("the dimensions of a group are not contiguous"));
        }
        sizes.push(Array::count(group_sizes)? as i64);
        strides.push(stride);
    }
    Ok(Flow::result(source.with_layout(source.offset(), &sizes, &strides)?))
}

pub(crate) fn reshape(step: &mut Step) -> Result<Flow, Stop> {
    let (source, sizes) = (step.array_operand(0)?, step.array_operand(1)?.to_indices()?);
    if Array::count(&sizes)? != Array::count(source.sizes())? {
        return Err(Stop::Undefined("the numbers of elements differ"));
    }
    Ok(Flow::result(source.with_layout(source.offset(), &sizes, &Array::row_major_strides(&sizes))?))
}

pub(crate) fn transpose(step: &mut Step) -> Result<Flow, Stop> {
    let ((view, op), source) = (step.op(), step.array_operand(0)?);
    let Some(AttrKind::AffineMap(map)) = view.attr(op, "permutation").map(|map| map.kind(view.cx())) else {
        return Err(Stop::Unknown);
    };
    let dims =
        map.results.iter().filter_map(|expr| if let AffineExpr::Dim(dim) = expr { Some(*dim as usize) } else { None });
    let (sizes, strides): (Vec<i64>, Vec<i64>) = dims.map(|dim| (source.sizes()[dim], source.strides()[dim])).unzip();
    Ok(Flow::result(source.with_layout(source.offset(), &sizes, &strides)?))
}

pub(crate) fn view(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (cx, shift, sizes) = (view.cx(), step.index(view.operand(op, 1))?, step.result_sizes(2)?);
    let element = step.result_type().element(cx);
    let zero = match element.element(cx) {
        spirula::Type::INDEX => step.index_datum(0),
        _ => Datum::zero(cx, element).ok_or(Stop::Unknown)?,
    };
    let lanes = element.shape(cx).map(Array::count).transpose()?;
    Ok(Flow::result(step.array_operand(0)?.from_bytes(shift, &sizes, zero, lanes)?))
}

/// The start of the buffer, the offset, the sizes and the strides.
pub(crate) fn metadata(step: &mut Step) -> Result<Flow, Stop> {
    let source = step.array_operand(0)?;
    let numbers = [source.offset()].into_iter().chain(source.sizes().iter().chain(source.strides()).copied());
    let base = Datum::from(source.with_layout(0, &[], &[])?);
    Ok(Flow::Done([base].into_iter().chain(numbers.map(|number| step.index_datum(number))).collect()))
}
