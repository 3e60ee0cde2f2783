//! The parts of a vector type.

use spirula::{Context, Type, TypeKind};

/// A dimension's size, and whether it is scalable.
pub(crate) type Dimension = (i64, bool);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape<'a> {
    pub sizes: &'a [i64],
    pub scalable: &'a [bool],
    pub element: Type,
}

impl<'a> Shape<'a> {
    pub(crate) fn of(cx: &'a Context, ty: Type) -> Option<Self> {
        let TypeKind::Vector { shape, scalable, element } = ty.kind(cx) else { return None };
        Some(Self { sizes: shape, scalable, element: *element })
    }

    /// Any type that is no vector counts as one of rank zero.
    pub(crate) fn or_scalar(cx: &'a Context, ty: Type) -> Self {
        Self::of(cx, ty).unwrap_or(Self { sizes: &[], scalable: &[], element: ty })
    }

    pub(crate) fn rank(self) -> usize {
        self.sizes.len()
    }

    pub(crate) fn dimensions(self) -> impl DoubleEndedIterator<Item = Dimension> + ExactSizeIterator {
        self.sizes.iter().copied().zip(self.scalable.iter().copied())
    }

    pub(crate) fn is_fixed(self) -> bool {
        !self.scalable.contains(&true)
    }

    /// The number of lanes at a scale of one; it saturates.
    pub(crate) fn lanes(self) -> i64 {
        self.sizes.iter().fold(1, |lanes, &size| lanes.saturating_mul(size))
    }
}

pub(crate) fn vector_type(cx: &Context, dimensions: impl IntoIterator<Item = Dimension>, element: Type) -> Type {
    let (shape, scalable): (Vec<_>, Vec<_>) = dimensions.into_iter().unzip();
    cx.ty(TypeKind::Vector { shape: shape.into(), scalable: scalable.into(), element })
}
