//! A layout as a host sees it: vectors and matrices are arrays, and an address is an integer.

use crate::reflect::{Element, Layout, Scalar, Struct};

#[derive(Clone)]
pub(super) enum Shape<'a> {
    Scalar(Scalar),
    Struct(&'a Struct),
    /// A runtime array has no count.
    Array {
        count: Option<u64>,
        stride: u64,
        element: Box<Shape<'a>>,
    },
}

impl<'a> Shape<'a> {
    pub(super) fn of(layout: &'a Layout) -> Self {
        let vector = |scalar: Scalar, lanes: Option<u32>| match lanes {
            Some(lanes) => Self::Scalar(scalar).repeated(Some(lanes.into()), scalar.size()),
            None => Self::Scalar(scalar),
        };
        let element = match layout.element {
            Element::Numbers(numbers) => vector(numbers.scalar, numbers.rows),
            Element::Matrix { numbers, stride, is_row_major } => {
                let (lanes, count) =
                    if is_row_major { (numbers.columns, numbers.rows) } else { (numbers.rows, numbers.columns) };
                vector(numbers.scalar, lanes).repeated(count.map(u64::from), stride)
            }
            Element::Struct(ref structure) => Self::Struct(structure),
            Element::Pointer(_) => Self::Scalar(Scalar::Unsigned(64)),
        };
        layout.arrays.iter().rfold(element, |shape, array| shape.repeated(array.length.value, array.stride))
    }

    fn repeated(self, count: Option<u64>, stride: u32) -> Self {
        Self::Array { count, stride: stride.into(), element: Box::new(self) }
    }

    /// Its bytes, with a whole stride for each element of an array.
    pub(super) fn size(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.size().into(),
            Self::Struct(structure) => {
                let ends =
                    structure.members.iter().map(|member| member.layout.size.saturating_add(member.offset.into()));
                ends.max().unwrap_or(0)
            }
            Self::Array { count, stride, .. } => count.unwrap_or(0).saturating_mul(*stride),
        }
    }

    /// The size that a compiler for the host would round it up to.
    pub(super) fn aligned_size(&self) -> u64 {
        self.size().checked_next_multiple_of(self.largest_scalar()).unwrap_or(u64::MAX)
    }

    fn largest_scalar(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.size().into(),
            Self::Struct(structure) => {
                structure.members.iter().map(|member| Shape::of(&member.layout).largest_scalar()).max().unwrap_or(1)
            }
            Self::Array { element, .. } => element.largest_scalar(),
        }
    }

    /// A name for a struct that wraps it, such as `F32x3`.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Scalar(scalar) => scalar.to_string().to_uppercase(),
            Self::Struct(structure) => structure.name.clone().unwrap_or_default(),
            Self::Array { count, element, .. } => format!("{}x{}", element.name(), count.unwrap_or(0)),
        }
    }
}
