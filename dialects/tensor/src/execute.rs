//! What each op does in the interpreter. The elements of `tensor.empty` are poison.

use spirula::eval::{Array, Datum, Flow, Step, Stop};
use spirula::num::Float;
use spirula::shape::reassociation;
use spirula::{OpDef, Value};

use crate::*;

/// Gives an op its hook.
pub(crate) fn attach(def: OpDef) -> OpDef {
    let hook: fn(&mut Step) -> Result<Array, Stop> = match def.kind() {
        BITCAST => bitcast,
        CAST => |step| step.take_array(step.operands()[0]),
        COLLAPSE_SHAPE => collapse_shape,
        CONCAT => concat,
        EMPTY => |step| Array::tensor(&step.result_sizes(0)?, Datum::Poison),
        EXPAND_SHAPE => expand_shape,
        EXTRACT_SLICE => extract_slice,
        FROM_ELEMENTS => |step| Array::tensor(&step.result_sizes(0)?, Datum::List(step.values(step.operands()).into())),
        GATHER => gather,
        GENERATE => |step| generate(step, &step.result_sizes(0)?, |_| None),
        INSERT => insert,
        INSERT_SLICE => insert_slice,
        PAD => pad,
        RESHAPE => |step| reshaped(step, &step.array_operand(1)?.to_indices()?),
        SCATTER => scatter,
        SPLAT => splat,
        DIM => return def.execute(dim),
        EXTRACT => return def.execute(extract),
        PARALLEL_INSERT_SLICE => return def.execute(parallel_insert_slice),
        RANK => {
            return def.execute(|step| Ok(Flow::result(step.index_datum(step.array_operand(0)?.sizes().len() as i64))));
        }
        _ => return def,
    };
    def.execute(move |step| hook(step).map(Flow::result))
}

fn dim(step: &mut Step) -> Result<Flow, Stop> {
    let size = step.array_operand(0)?.size(step.index(step.operands()[1])?)?;
    Ok(Flow::result(step.index_datum(size)))
}

fn extract(step: &mut Step) -> Result<Flow, Stop> {
    step.array_operand(0)?.get(&step.indices(&step.operands()[1..])?).map(Flow::result)
}

fn insert(step: &mut Step) -> Result<Array, Stop> {
    let operands = step.operands();
    let mut tensor = step.take_array(operands[1])?;
    tensor.set(&step.indices(&operands[2..])?, step.value(operands[0]).clone())?;
    Ok(tensor)
}

fn splat(step: &mut Step) -> Result<Array, Stop> {
    let (sizes, element) = (step.result_sizes(1)?, step.value(step.operands()[0]).clone());
    if !matches!(element, Datum::List(_)) {
        return Array::tensor(&sizes, element);
    }
    let mut tensor = Array::tensor(&sizes, Datum::Poison)?;
    Array::each_index(&sizes, |index| tensor.set(index, element.clone()))?;
    Ok(tensor)
}

fn bitcast(step: &mut Step) -> Result<Array, Stop> {
    let (cx, source) = (step.op().0.cx(), step.array_operand(0)?);
    let kind = step.result_type().element(cx).float_kind(cx);
    let convert = |element: &Datum| -> Datum {
        let bits = element.as_int().cloned().or_else(|| element.as_float().map(Float::to_bit_pattern));
        bits.map(|bits| kind.map_or(Datum::Int(bits.clone()), |kind| Float::from_bit_pattern(kind, &bits).into()))
            .into()
    };
    match source.elements()? {
        Datum::List(elements) => Array::tensor(source.sizes(), Datum::List(elements.iter().map(convert).collect())),
        splat => Array::tensor(source.sizes(), convert(&splat)),
    }
}

/// The elements of the first operand in another shape.
fn reshaped(step: &mut Step, sizes: &[i64]) -> Result<Array, Stop> {
    let source = step.take_array(step.operands()[0])?;
    if Array::count(sizes)? != Array::count(source.sizes())? {
        return Err(Stop::Undefined("the numbers of elements differ"));
    }
    Array::tensor(sizes, source.elements()?)
}

fn collapsed(step: &Step, expanded: &[i64]) -> Result<Vec<i64>, Stop> {
    let (view, op) = step.op();
    reassociation(&view, op).into_iter().map(|group| Ok(Array::count(&expanded[group])? as i64)).collect()
}

fn collapse_shape(step: &mut Step) -> Result<Array, Stop> {
    let sizes = collapsed(step, step.array_operand(0)?.sizes())?;
    reshaped(step, &sizes)
}

fn expand_shape(step: &mut Step) -> Result<Array, Stop> {
    let sizes = step.mixed("static_output_shape", "output_shape")?;
    if collapsed(step, &sizes)? != step.array_operand(0)?.sizes() {
        return Err(Stop::Undefined("the sizes of a group do not multiply to that of its dimension"));
    }
    reshaped(step, &sizes)
}

/// The sizes of the op's slice, without those that `part` lacks.
fn kept_sizes(step: &Step, sizes: &[i64], part: Value) -> Result<Vec<i64>, Stop> {
    let (view, op) = step.op();
    let stated = view.attr(op, "static_sizes").and_then(|sizes| sizes.as_int_array(view.cx()));
    let stated: Vec<i64> = stated.into_iter().flatten().collect();
    let dropped = view.ty(part).shape(view.cx()).and_then(|shape| spirula::shape::dropped_dims(&stated, shape));
    let dims = sizes.iter().zip(dropped.ok_or(Stop::Unknown)?);
    Ok(dims.filter_map(|(&size, is_dropped)| (!is_dropped).then_some(size)).collect())
}

fn extract_slice(step: &mut Step) -> Result<Array, Stop> {
    let ((view, op), [offsets, sizes, strides]) = (step.op(), step.slice()?);
    let elements = step.array_operand(0)?.slice(&offsets, &sizes, &strides)?.elements()?;
    Array::tensor(&kept_sizes(step, &sizes, view.result(op, 0))?, elements)
}

/// What writes the source of an op that inserts a slice into a tensor.
fn insertion(step: &Step) -> Result<impl FnOnce(&mut Array) -> Result<(), Stop> + use<>, Stop> {
    let (source, [offsets, sizes, strides]) = (step.array_operand(0)?, step.slice()?);
    if kept_sizes(step, &sizes, step.operands()[0])? != source.sizes() {
        return Err(Stop::Undefined("the sizes of the source are not those of the slice"));
    }
    Ok(move |dest: &mut Array| dest.write(&offsets, &sizes, &strides, &source.elements()?))
}

fn insert_slice(step: &mut Step) -> Result<Array, Stop> {
    let write = insertion(step)?;
    let mut dest = step.take_array(step.operands()[1])?;
    write(&mut dest).map(|()| dest)
}

fn parallel_insert_slice(step: &mut Step) -> Result<Flow, Stop> {
    step.update(step.operands()[1], insertion(step)?)?;
    Ok(Flow::Done(Vec::new()))
}

fn concat(step: &mut Step) -> Result<Array, Stop> {
    let (view, op) = step.op();
    let dim = view.int_attr(op, "dim").ok_or(Stop::Unknown)? as usize;
    let parts: Vec<Array> = step.operands().iter().map(|&part| step.array(part)).collect::<Result<_, _>>()?;
    let mut sizes = parts.first().ok_or(Stop::Unknown)?.sizes().to_vec();
    sizes[dim] = parts.iter().map(|part| part.sizes()[dim]).fold(0, i64::saturating_add);
    let mut whole = Array::tensor(&sizes, Datum::Poison)?;
    let (mut offsets, steps) = (vec![0; sizes.len()], vec![1; sizes.len()]);
    for part in parts {
        if (0..sizes.len()).any(|other| other != dim && part.sizes()[other] != sizes[other]) {
            return Err(Stop::Undefined("the sizes differ"));
        }
        whole.write(&offsets, part.sizes(), &steps, &part.elements()?)?;
        offsets[dim] += part.sizes()[dim];
    }
    Ok(whole)
}

/// A tensor of the elements that `known` gives, and elsewhere of those that the op's region computes.
fn generate(step: &mut Step, sizes: &[i64], mut known: impl FnMut(&[i64]) -> Option<Datum>) -> Result<Array, Stop> {
    let (view, op) = step.op();
    let mut tensor = Array::tensor(sizes, Datum::Poison)?;
    Array::each_index(sizes, |index| {
        if let Some(element) = known(index) {
            return tensor.set(index, element);
        }
        let args = index.iter().map(|&index| step.index_datum(index)).collect();
        tensor.set(index, step.run(view.regions(op)[0], args)?.pop().ok_or(Stop::Unknown)?)
    })?;
    Ok(tensor)
}

fn pad(step: &mut Step) -> Result<Array, Stop> {
    let (source, low, high) =
        (step.array_operand(0)?, step.mixed("static_low", "low")?, step.mixed("static_high", "high")?);
    let padded = |dim: usize| source.sizes()[dim].saturating_add(low[dim]).saturating_add(high[dim]);
    let sizes: Vec<i64> = (0..low.len()).map(padded).collect();
    generate(step, &sizes, |index| {
        let inner: Vec<i64> = index.iter().zip(&low).map(|(index, &low)| index.saturating_sub(low)).collect();
        source.get(&inner).ok()
    })
}

/// The slices that a gather or a scatter names.
struct Slices {
    /// The dimensions that the coordinates index.
    dims: Vec<usize>,
    /// The coordinates of each slice in turn.
    coordinates: Vec<i64>,
    /// The sizes of one slice.
    sizes: Vec<i64>,
    /// The sizes of the tensor of coordinates, without its last.
    batch: Vec<i64>,
}

impl Slices {
    fn new(step: &Step, attr: &str, whole: &Array, indices: &Array) -> Result<Slices, Stop> {
        let (view, op) = step.op();
        let dims = view.attr(op, attr).and_then(|dims| dims.as_int_array(view.cx())).ok_or(Stop::Unknown)?;
        let dims: Vec<usize> = dims.map(|dim| dim as usize).collect();
        let mut sizes = whole.sizes().to_vec();
        dims.iter().for_each(|&dim| sizes[dim] = 1);
        let batch = indices.sizes().split_last().ok_or(Stop::Unknown)?.1.to_vec();
        Ok(Slices { dims, coordinates: indices.to_indices()?, sizes, batch })
    }

    fn offsets(&self) -> impl Iterator<Item = Vec<i64>> {
        self.coordinates.chunks(self.dims.len()).map(|coordinates| {
            let mut offsets = vec![0; self.sizes.len()];
            self.dims.iter().zip(coordinates).for_each(|(&dim, &coordinate)| offsets[dim] = coordinate);
            offsets
        })
    }

    /// The sizes of all the slices together, as a tensor of this rank.
    fn joined_sizes(&self, rank: usize) -> Vec<i64> {
        let keeps_ones = rank == self.batch.len() + self.sizes.len();
        let kept = (0..self.sizes.len()).filter(|dim| keeps_ones || !self.dims.contains(dim));
        self.batch.iter().copied().chain(kept.map(|dim| self.sizes[dim])).collect()
    }
}

fn gather(step: &mut Step) -> Result<Array, Stop> {
    let source = step.array_operand(0)?;
    let slices = Slices::new(step, "gather_dims", &source, &step.array_operand(1)?)?;
    let (count, steps) = (Array::count(&slices.sizes)? as i64, vec![1; slices.sizes.len()]);
    let mut rows = Array::tensor(&[Array::count(&slices.batch)? as i64, count], Datum::Poison)?;
    for (row, offsets) in (0..).zip(slices.offsets()) {
        rows.write(&[row, 0], &[1, count], &[1, 1], &source.slice(&offsets, &slices.sizes, &steps)?.elements()?)?;
    }
    let rank = step.result_type().shape(step.op().0.cx()).ok_or(Stop::Unknown)?.len();
    Array::tensor(&slices.joined_sizes(rank), rows.elements()?)
}

fn scatter(step: &mut Step) -> Result<Array, Stop> {
    let (source, indices) = (step.array_operand(0)?, step.array_operand(2)?);
    let mut dest = step.take_array(step.operands()[1])?;
    let slices = Slices::new(step, "scatter_dims", &dest, &indices)?;
    if source.sizes() != slices.joined_sizes(source.sizes().len()) {
        return Err(Stop::Undefined("the sizes of the source are not those of the slices"));
    }
    let (count, steps) = (Array::count(&slices.sizes)? as i64, vec![1; slices.sizes.len()]);
    let rows = Array::tensor(&[Array::count(&slices.batch)? as i64, count], source.elements()?)?;
    for (row, offsets) in (0..).zip(slices.offsets()) {
        dest.write(&offsets, &slices.sizes, &steps, &rows.slice(&[row, 0], &[1, count], &[1, 1])?.elements()?)?;
    }
    Ok(dest)
}
