//! What each op does in the interpreter.

use spirula::eval::{Array, Datum, Flow, Step, Stop};
use spirula::num::{Rounding, Sign};
use spirula::{Attr, DYNAMIC, OpDef, TypeKind};

use crate::{execute_views as views, *};

const DONE: Result<Flow, Stop> = Ok(Flow::Done(Vec::new()));

/// Gives an op its hook.
pub(crate) fn attach(def: OpDef) -> OpDef {
    let hook: fn(&mut Step) -> Result<Flow, Stop> = match def.kind() {
        ALLOC => |step| Ok(Flow::result(allocate(step)?)),
        ALLOCA => alloca,
        ALLOCA_SCOPE => alloca_scope,
        ASSUME_ALIGNMENT | DISTINCT_OBJECTS | MEMORY_SPACE_CAST => pass_on,
        ATOMIC_RMW => atomic_rmw,
        CAST => views::cast,
        COLLAPSE_SHAPE => views::collapse_shape,
        COPY => |step| step.array_operand(1)?.copy_from(&step.array_operand(0)?).and(DONE),
        DEALLOC => |step| step.array_operand(0)?.free().and(DONE),
        DIM => dim,
        EXPAND_SHAPE => views::expand_shape,
        EXTRACT_ALIGNED_POINTER_AS_INDEX => address,
        EXTRACT_STRIDED_METADATA => views::metadata,
        GENERIC_ATOMIC_RMW => generic_atomic_rmw,
        GET_GLOBAL => get_global,
        LOAD => load,
        DMA_START => dma_start,
        DMA_WAIT | PREFETCH => |_| DONE,
        RANK => |step| Ok(Flow::result(step.index_datum(step.array_operand(0)?.sizes().len() as i64))),
        REALLOC => realloc,
        REINTERPRET_CAST => views::reinterpret_cast,
        RESHAPE => views::reshape,
        STORE => store,
        SUBVIEW => views::subview,
        TRANSPOSE => views::transpose,
        VIEW => views::view,
        _ => return def,
    };
    def.execute(hook)
}

/// The operands from `first` on, as indices.
fn indices(step: &Step, first: usize) -> Result<Vec<i64>, Stop> {
    step.indices(&step.operands()[first..])
}

fn pass_on(step: &mut Step) -> Result<Flow, Stop> {
    Ok(Flow::Done(step.values(step.operands())))
}

/// The elements are poison. Under a layout that is not linear they lie in row-major order, which no op can tell.
fn allocate(step: &Step) -> Result<Array, Stop> {
    let (view, op) = step.op();
    let (cx, ty, sizes) = (view.cx(), step.result_type(), step.result_sizes(0)?);
    let TypeKind::MemRef { layout: Some(layout), .. } = ty.kind(cx) else {
        return Array::buffer(&sizes, Datum::Poison);
    };
    let Some((strides, offset)) = strides(cx, ty) else { return Array::buffer(&sizes, Datum::Poison) };
    let is_static = offset != DYNAMIC && !strides.contains(&DYNAMIC);
    if !is_static && !matches!(layout.kind(cx), spirula::AttrKind::Strided(..)) {
        return Array::buffer(&sizes, Datum::Poison);
    }
    // The symbols of a strided layout are its dynamic offset and then its dynamic strides.
    let layout = step.filled_in([offset].into_iter().chain(strides), view.operand_group(op, "symbolOperands"))?;
    Array::strided_buffer(layout[0], &sizes, &layout[1..])
}

fn alloca(step: &mut Step) -> Result<Flow, Stop> {
    let buffer = allocate(step)?;
    step.put_on_stack(&buffer);
    Ok(Flow::result(buffer))
}

fn alloca_scope(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    step.run_scope(view.regions(op)[0], Vec::new()).map(Flow::Done)
}

fn realloc(step: &mut Step) -> Result<Flow, Stop> {
    let (old, sizes) = (step.array_operand(0)?, step.result_sizes(1)?);
    let mut new = Array::buffer(&sizes, Datum::Poison)?;
    let kept = [*sizes.iter().chain(old.sizes()).min().ok_or(Stop::Unknown)?];
    new.write(&[0], &kept, &[1], &old.slice(&[0], &kept, &[1])?.elements()?)?;
    old.free()?;
    Ok(Flow::result(new))
}

fn get_global(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let name = view.symbol_attr(op, "name").ok_or(Stop::Unknown)?;
    let buffer = step.global(name, |step| {
        let (table, global) = view.lookup(name).ok_or(Stop::Unknown)?;
        let elements = match table.attr(global, "initial_value").ok_or(Stop::Unknown)? {
            Attr::UNIT => Datum::Poison,
            value => step.constant(value)?,
        };
        let buffer = Array::tensor(&step.result_sizes(0)?, elements)?.to_buffer(view.cx(), step.result_type())?;
        if table.attr(global, "constant").is_some() {
            buffer.freeze();
        }
        Ok(buffer)
    });
    Ok(Flow::result(buffer?))
}

fn dim(step: &mut Step) -> Result<Flow, Stop> {
    Ok(Flow::result(step.index_datum(step.array_operand(0)?.size(indices(step, 1)?[0])?)))
}

fn address(step: &mut Step) -> Result<Flow, Stop> {
    Ok(Flow::result(step.index_datum(step.array_operand(0)?.address().ok_or(Stop::Unknown)? as i64)))
}

fn load(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let indices = indices(step, 1)?;
    match step.value(view.body().operand(op, 0)) {
        Datum::Array(buffer) => Ok(Flow::result(buffer.get(&indices)?)),
        _ => Err(Stop::Undefined("the memref is poison")),
    }
}

fn store(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    step.array_operand(1)?.set(&indices(step, 2)?, step.value(view.body().operand(op, 0)).clone()).and(DONE)
}

fn atomic_rmw(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (mut buffer, index) = (step.array_operand(1)?, indices(step, 2)?);
    let (old, value) = (buffer.get(&index)?, step.value(view.operand(op, 0)));
    let new = combined(view.keyword(op, "kind").ok_or(Stop::Unknown)?, &old, value).ok_or(Stop::Unknown)?;
    buffer.set(&index, new)?;
    Ok(Flow::result(old))
}

fn combined(kind: &str, old: &Datum, value: &Datum) -> Option<Datum> {
    Some(match (old, value) {
        _ if kind == "assign" => value.clone(),
        (Datum::Int(a), Datum::Int(b)) => Datum::Int(match kind {
            "addi" => a.wrapping_add(b),
            "muli" => a.wrapping_mul(b),
            "andi" => a.and(b),
            "ori" => a.or(b),
            "xori" => a.xor(b),
            "maxs" => a.max(b, Sign::Signed),
            "maxu" => a.max(b, Sign::Unsigned),
            "mins" => a.min(b, Sign::Signed),
            "minu" => a.min(b, Sign::Unsigned),
            _ => return None,
        }),
        (&Datum::Float(a), &Datum::Float(b)) => Datum::Float(match kind {
            "addf" => a.add(b, Rounding::NearestEven)?,
            "mulf" => a.mul(b, Rounding::NearestEven)?,
            "maximumf" => a.maximum(b),
            "minimumf" => a.minimum(b),
            "maxnumf" => a.max_num(b),
            "minnumf" => a.min_num(b),
            _ => return None,
        }),
        (Datum::Poison, _) | (_, Datum::Poison) => Datum::Poison,
        _ => return None,
    })
}

/// The result is the element's old value, as that of `memref.atomic_rmw` is.
fn generic_atomic_rmw(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (mut buffer, index) = (step.array_operand(0)?, indices(step, 1)?);
    let old = buffer.get(&index)?;
    let new = step.run(view.regions(op)[0], vec![old.clone()])?.pop().ok_or(Stop::Unknown)?;
    buffer.set(&index, new)?;
    Ok(Flow::result(old))
}

/// The copy is done at once. One with a stride is not run.
fn dma_start(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let dma = crate::verify::dma_parts(view, op).ok().filter(|dma| dma.stride.is_empty()).ok_or(Stop::Unknown)?;
    let place = |operands: &[spirula::Value]| Ok((step.array(operands[0])?, step.indices(&operands[1..])?));
    copy_run(place(dma.source)?, place(dma.target)?, step.index(dma.count)?).and(DONE)
}

/// What a DMA does in the interpreter: copies `count` elements that lie side by side in memory. Each place is a buffer
/// and the indices of the first element.
pub fn copy_run(source: (Array, Vec<i64>), target: (Array, Vec<i64>), count: i64) -> Result<(), Stop> {
    let run = |(buffer, first): (Array, Vec<i64>)| {
        let ones = vec![1; first.len()];
        buffer.with_layout(buffer.slice(&first, &ones, &ones)?.offset(), &[count], &[1])
    };
    run(target)?.copy_from(&run(source)?)
}
