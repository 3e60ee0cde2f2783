//! The parts of a vector type, and the numbering of its lanes, which is row-major.

use spirula::eval::{Datum, Inputs, Stop};
use spirula::{Context, Type, TypeKind, Value, View};

/// The most lanes, or products of lanes, that folding works through for one op.
const MAX_FOLDED_LANES: i64 = 1 << 12;
/// The same for the interpreter.
pub(crate) const MAX_LANES: i64 = 1 << 24;

/// A dimension's size, and whether it is scalable.
pub type Dimension = (i64, bool);

/// The parts of a vector type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Shape<'a> {
    /// The size of each dimension, at a scale of one.
    pub sizes: &'a [i64],
    /// Whether each dimension is scalable.
    pub scalable: &'a [bool],
    /// The type of a lane.
    pub element: Type,
}

impl<'a> Shape<'a> {
    /// The parts of a type, if it is a vector.
    pub fn of(cx: &'a Context, ty: Type) -> Option<Self> {
        let TypeKind::Vector { shape, scalable, element } = ty.kind(cx) else { return None };
        Some(Self { sizes: shape, scalable, element: *element })
    }

    /// Like [`Shape::of`], but any type that is no vector counts as one of rank zero.
    pub fn or_scalar(cx: &'a Context, ty: Type) -> Self {
        Self::of(cx, ty).unwrap_or(Self { sizes: &[], scalable: &[], element: ty })
    }

    /// The number of dimensions.
    pub fn rank(self) -> usize {
        self.sizes.len()
    }

    /// One dimension.
    pub fn dimension(self, index: usize) -> Dimension {
        (self.sizes[index], self.scalable[index])
    }

    /// All dimensions, the outermost first.
    pub fn dimensions(self) -> impl DoubleEndedIterator<Item = Dimension> + ExactSizeIterator + Clone {
        self.sizes.iter().copied().zip(self.scalable.iter().copied())
    }

    /// Whether no dimension is scalable.
    pub fn is_fixed(self) -> bool {
        !self.scalable.contains(&true)
    }

    /// The number of lanes at a scale of one; it saturates.
    pub fn lanes(self) -> i64 {
        product(self.sizes)
    }

    /// The bits in the last dimension.
    pub(crate) fn row_bits(self, cx: &Context) -> Option<i128> {
        let width = if self.element == Type::INDEX { 64 } else { self.element.bit_width(cx)? };
        Some(i128::from(width) * i128::from(*self.sizes.last().unwrap_or(&1)))
    }
}

pub(crate) fn shape_of<'a>(view: View<'a>, value: Value) -> Shape<'a> {
    Shape::or_scalar(view.cx(), view.ty(value))
}

/// The vector type with these dimensions.
pub fn vector_type(cx: &Context, dimensions: impl IntoIterator<Item = Dimension>, element: Type) -> Type {
    let (shape, scalable): (Vec<_>, Vec<_>) = dimensions.into_iter().unzip();
    cx.ty(TypeKind::Vector { shape: shape.into(), scalable: scalable.into(), element })
}

pub(crate) fn product(sizes: &[i64]) -> i64 {
    sizes.iter().fold(1, |lanes, &size| lanes.saturating_mul(size))
}

/// Every position in a shape, in the order of the lanes.
pub fn positions(sizes: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    (0..product(sizes)).map(move |mut lane| {
        let mut position = vec![0; sizes.len()];
        for (index, size) in position.iter_mut().zip(sizes).rev() {
            (lane, *index) = (lane / size, lane % size);
        }
        position
    })
}

/// The number of the lane at a position.
pub fn lane_at(sizes: &[i64], position: impl IntoIterator<Item = i64>) -> usize {
    sizes.iter().zip(position).fold(0, |lane, (size, index)| lane * size + index) as usize
}

/// How many lanes apart the neighbours along each dimension are.
pub(crate) fn strides(sizes: &[i64]) -> Vec<usize> {
    let mut strides = vec![1; sizes.len()];
    for index in (1..sizes.len()).rev() {
        strides[index - 1] = strides[index] * sizes[index] as usize;
    }
    strides
}

/// For each position in a box of `sizes`, the lane that steps of `strides` lead to from `start`.
pub(crate) fn strided_lanes(sizes: &[i64], start: usize, strides: &[usize]) -> Vec<usize> {
    let mut lanes = vec![start];
    for (&size, &stride) in sizes.iter().zip(strides).filter(|(size, _)| **size != 1) {
        lanes = lanes.iter().flat_map(|&first| (0..size as usize).map(move |index| first + index * stride)).collect();
    }
    lanes
}

/// Whether an op is being run, and not folded. Only a run knows its target, whose scale is one.
pub(crate) fn is_running(inputs: &Inputs) -> bool {
    inputs.index_width().is_some()
}

/// Refuses to work through more lanes than the limit.
pub(crate) fn check_count(inputs: &Inputs, count: i64) -> Result<(), Stop> {
    let limit = if is_running(inputs) { MAX_LANES } else { MAX_FOLDED_LANES };
    if count <= limit { Ok(()) } else { Err(Stop::Unknown) }
}

/// Refuses an op unless the lanes of its operands and results can be listed.
pub(crate) fn check_lanes(inputs: &Inputs) -> Result<(), Stop> {
    let is_unread =
        |(operand, &ty): (&Datum, &Type)| matches!(operand, Datum::Opaque(_)) && Shape::of(inputs.cx(), ty).is_some();
    if inputs.operands().iter().zip(inputs.operand_types()).any(is_unread) {
        return Err(Stop::Unknown);
    }
    for &ty in inputs.operand_types().iter().chain([&inputs.result_type(0)]) {
        let shape = Shape::or_scalar(inputs.cx(), ty);
        if !shape.is_fixed() && !is_running(inputs) {
            return Err(Stop::Unknown);
        }
        check_count(inputs, shape.lanes())?;
    }
    Ok(())
}
