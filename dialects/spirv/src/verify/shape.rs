//! Scalars, vectors and cooperative matrices, as the checks on types see them.

use spirula::{Context, Mnemonic, Signedness, Type, TypeKind};

use crate::{CooperativeMatrixType, types};

/// The kind of a scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Bool,
    Signed,
    /// An integer of signedness 0, which is signless or unsigned in the IR.
    Unsigned,
    Float,
}

/// How many numbers a type holds. A count that specialization decides is `None`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lanes {
    Scalar,
    Vector(Option<u32>),
    Matrix,
}

/// A scalar, or a vector or cooperative matrix of scalars.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub class: Class,
    pub width: u32,
    pub lanes: Lanes,
    pub element: Type,
}

impl Shape {
    pub(crate) fn of(cx: &Context, ty: Type) -> Option<Self> {
        const VECTOR_ID: Mnemonic = Mnemonic::named("spirv.vector_id_ext");
        const MATRIX_NV: Mnemonic = Mnemonic::named("spirv.cooperative_matrix_nv");
        let (element, lanes) = match ty.kind(cx) {
            TypeKind::Vector { shape, scalable, element } => match (&**shape, &**scalable) {
                (&[count], [false]) => (*element, Lanes::Vector(Some(count.try_into().ok()?))),
                _ => return None,
            },
            TypeKind::Dialect(parametric) => (
                types::element(cx, ty, 0)?,
                match parametric.mnemonic() {
                    VECTOR_ID => Lanes::Vector(types::element_count(cx, ty).map(|count| count as u32)),
                    CooperativeMatrixType::MNEMONIC | MATRIX_NV => Lanes::Matrix,
                    _ => return None,
                },
            ),
            _ => (ty, Lanes::Scalar),
        };
        let (class, width) = match *element.kind(cx) {
            _ if element == Type::I1 => (Class::Bool, 1),
            TypeKind::Int(0, _) => return None,
            TypeKind::Int(width, Signedness::Signed) => (Class::Signed, width),
            TypeKind::Int(width, _) => (Class::Unsigned, width),
            TypeKind::Float(kind) => (Class::Float, kind.width()),
            _ => return None,
        };
        Some(Self { class, width, lanes, element })
    }

    /// How many components it has, if that is known.
    pub(crate) fn count(self) -> Option<u32> {
        match self.lanes {
            Lanes::Scalar => Some(1),
            Lanes::Vector(count) => count,
            Lanes::Matrix => None,
        }
    }

    /// Whether it may have `count` components, where 1 stands for a scalar.
    pub(crate) fn has_lanes(self, count: u32) -> bool {
        match self.lanes {
            Lanes::Scalar => count == 1,
            Lanes::Vector(lanes) => count > 1 && lanes.is_none_or(|lanes| lanes == count),
            Lanes::Matrix => false,
        }
    }

    pub(crate) fn is_vector(self) -> bool {
        matches!(self.lanes, Lanes::Vector(_))
    }

    pub(crate) fn is_matrix(self) -> bool {
        self.lanes == Lanes::Matrix
    }

    pub(crate) fn is_int(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned)
    }

    pub(crate) fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub(crate) fn is_number(self) -> bool {
        self.class != Class::Bool
    }
}
