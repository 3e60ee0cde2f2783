//! The vocabulary of the type rules: what an instruction wants of one operand or result.

use std::fmt::Write;

use spirula::{Context, Mnemonic, Signedness, Type, TypeKind};

use super::Typing;
use crate::{CooperativeMatrixType, PointerType, types};

/// An operand by its index, or [`RESULT`].
pub(super) type Slot = usize;
pub(super) const RESULT: Slot = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Any,
    Number(Number),
    Same(Slot),
    /// The element type of the vector or matrix in that slot.
    ElementOf(Slot),
    /// What the pointer in that slot points to; anything, if it is untyped.
    PointeeOf(Slot),
    PointerTo(&'static Want),
    /// A type of the dialect, by its name.
    Named(&'static str),
}

/// A set of scalar and vector types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Number {
    classes: u8,
    count: Count,
    width: Width,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Count {
    /// A scalar or a vector.
    Any,
    /// A scalar, a vector or a cooperative matrix.
    AnyOrMatrix,
    Vector,
    /// 1 stands for a scalar.
    Exactly(u32),
    As(Slot),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    Any,
    Exactly(u32),
    AtMost(u32),
    As(Slot),
}

const BOOLEAN: u8 = 1;
const SIGNED: u8 = 2;
const NOT_SIGNED: u8 = 4;
const FLOATING: u8 = 8;

const fn number(classes: u8) -> Want {
    Want::Number(Number { classes, count: Count::Any, width: Width::Any })
}

pub(super) const BOOL: Want = number(BOOLEAN);
pub(super) const INT: Want = number(SIGNED | NOT_SIGNED);
pub(super) const UNSIGNED: Want = number(NOT_SIGNED);
pub(super) const FLOAT: Want = number(FLOATING);
pub(super) const NUMERIC: Want = number(SIGNED | NOT_SIGNED | FLOATING);
pub(super) const NUMERIC_OR_BOOL: Want = number(SIGNED | NOT_SIGNED | FLOATING | BOOLEAN);

impl Want {
    const fn narrow(self, count: Option<Count>, width: Option<Width>) -> Self {
        let Self::Number(mut number) = self else { panic!("only a number has a count and a width") };
        if let Some(count) = count {
            number.count = count;
        }
        if let Some(width) = width {
            number.width = width;
        }
        Self::Number(number)
    }

    pub(super) const fn scalar(self) -> Self {
        self.lanes(1)
    }

    pub(super) const fn vector(self) -> Self {
        self.narrow(Some(Count::Vector), None)
    }

    pub(super) const fn lanes(self, count: u32) -> Self {
        self.narrow(Some(Count::Exactly(count)), None)
    }

    pub(super) const fn lanes_as(self, slot: Slot) -> Self {
        self.narrow(Some(Count::As(slot)), None)
    }

    pub(super) const fn or_matrix(self) -> Self {
        self.narrow(Some(Count::AnyOrMatrix), None)
    }

    pub(super) const fn bits(self, width: u32) -> Self {
        self.narrow(None, Some(Width::Exactly(width)))
    }

    pub(super) const fn bits_at_most(self, width: u32) -> Self {
        self.narrow(None, Some(Width::AtMost(width)))
    }

    /// With the count and the width of another slot.
    pub(super) const fn like(self, slot: Slot) -> Self {
        self.narrow(Some(Count::As(slot)), Some(Width::As(slot)))
    }

    /// The slot whose type this is, but for signedness.
    pub(super) fn model(&self) -> Option<Slot> {
        match *self {
            Self::Same(slot) | Self::Number(Number { width: Width::As(slot), .. }) => Some(slot),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn accepts(&self, op: &Typing<'_>, ty: Type) -> bool {
        match self {
            Self::Any => true,
            Self::Same(slot) => ty == op.ty(*slot),
            Self::Number(number) => number.accepts(op, ty),
            _ => self.accepts_by_parts(op, ty),
        }
    }

    fn accepts_by_parts(&self, op: &Typing<'_>, ty: Type) -> bool {
        let cx = op.cx;
        match *self {
            Self::Any | Self::Same(_) | Self::Number(_) => self.accepts(op, ty),
            Self::ElementOf(slot) => types::element(cx, op.ty(slot), 0) == Some(ty),
            Self::PointeeOf(slot) => PointerType::of(cx, op.ty(slot)).is_none_or(|pointer| pointer.pointee() == ty),
            Self::PointerTo(pointee) => match PointerType::of(cx, ty) {
                Some(pointer) => pointee.accepts(op, pointer.pointee()),
                None => types::storage_class(cx, ty).is_some(),
            },
            Self::Named(name) => ty.params(cx, Mnemonic::named(name)).is_some(),
        }
    }

    /// Completes "must be ...".
    #[cold]
    pub(super) fn describe(&self, op: &Typing<'_>) -> String {
        let related = |relation, slot| format!("{relation} of {}, '{}'", op.name_of(slot), op.cx.display(op.ty(slot)));
        match *self {
            Self::Any => "any type".into(),
            Self::Number(number) => number.describe(op),
            Self::Same(slot) => related("of the type", slot),
            Self::ElementOf(slot) => related("of the element type", slot),
            Self::PointeeOf(slot) => related("of the pointee type", slot),
            Self::PointerTo(Self::Any) => "a pointer".into(),
            Self::PointerTo(pointee) => format!("a pointer to a value that is {}", pointee.describe(op)),
            Self::Named(name) => format!("a !{name}"),
        }
    }
}

/// How many numbers a type holds. A count that specialization decides is `None`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lanes {
    Scalar,
    Vector(Option<u32>),
    Matrix,
}

/// A scalar, or a vector or cooperative matrix of scalars.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    class: u8,
    pub width: u32,
    pub lanes: Lanes,
    pub element: Type,
}

impl Shape {
    #[inline(always)]
    pub(super) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let (class, width) = match ty {
            Type::I1 => (BOOLEAN, 1),
            Type::I32 => (NOT_SIGNED, 32),
            Type::F32 => (FLOATING, 32),
            _ => return Self::look_up(cx, ty),
        };
        Some(Self { class, width, lanes: Lanes::Scalar, element: ty })
    }

    fn look_up(cx: &Context, ty: Type) -> Option<Self> {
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
        let (class, width) = match element {
            Type::I1 => (BOOLEAN, 1),
            Type::I32 => (NOT_SIGNED, 32),
            Type::F32 => (FLOATING, 32),
            _ => match *element.kind(cx) {
                TypeKind::Int(0, _) => return None,
                TypeKind::Int(width, Signedness::Signed) => (SIGNED, width),
                TypeKind::Int(width, _) => (NOT_SIGNED, width),
                TypeKind::Float(kind) => (FLOATING, kind.width()),
                _ => return None,
            },
        };
        Some(Self { class, width, lanes, element })
    }

    /// How many components it has, if that is known.
    pub(super) fn count(self) -> Option<u32> {
        match self.lanes {
            Lanes::Scalar => Some(1),
            Lanes::Vector(count) => count,
            Lanes::Matrix => None,
        }
    }

    pub(super) fn has_lanes_of(self, other: Self) -> bool {
        match (self.lanes, other.lanes) {
            (Lanes::Vector(None), Lanes::Vector(_)) | (Lanes::Vector(_), Lanes::Vector(None)) => true,
            (ours, theirs) => ours == theirs,
        }
    }
}

impl Number {
    fn accepts(&self, op: &Typing<'_>, ty: Type) -> bool {
        let Some(shape) = Shape::of(op.cx, ty) else { return false };
        let agrees = |slot, test: fn(Shape, Shape) -> bool| {
            op.ty(slot) == ty || Shape::of(op.cx, op.ty(slot)).is_some_and(|other| test(shape, other))
        };
        shape.class & self.classes != 0
            && match self.count {
                Count::Any => shape.lanes != Lanes::Matrix,
                Count::AnyOrMatrix => true,
                Count::Vector => matches!(shape.lanes, Lanes::Vector(_)),
                Count::Exactly(1) => shape.lanes == Lanes::Scalar,
                Count::Exactly(count) => {
                    matches!(shape.lanes, Lanes::Vector(lanes) if lanes.is_none_or(|n| n == count))
                }
                Count::As(slot) => agrees(slot, Shape::has_lanes_of),
            }
            && match self.width {
                Width::Any => true,
                Width::Exactly(width) => shape.width == width,
                Width::AtMost(width) => shape.width <= width,
                Width::As(slot) => agrees(slot, |shape, other| shape.width == other.width),
            }
    }

    fn describe(self, op: &Typing<'_>) -> String {
        let mut text = match self.count {
            Count::Exactly(1) => "a scalar of type ".to_owned(),
            Count::Exactly(count) => format!("a vector of {count} of "),
            Count::Vector => "a vector of ".into(),
            Count::AnyOrMatrix => "a scalar, vector or cooperative matrix of ".into(),
            Count::Any | Count::As(_) => "a scalar or vector of ".into(),
        };
        _ = match self.width {
            Width::Exactly(width) => write!(text, "{width}-bit "),
            Width::AtMost(width) => write!(text, "at most {width}-bit "),
            Width::Any | Width::As(_) => Ok(()),
        };
        let integer = if self.classes & SIGNED == 0 { "unsigned integer" } else { "integer" };
        let names = [(NOT_SIGNED, integer), (FLOATING, "float"), (BOOLEAN, "bool")];
        text += &Vec::from_iter(names.iter().filter(|name| name.0 & self.classes != 0).map(|name| name.1)).join(" or ");
        if let Count::As(slot) = self.count {
            let what = if matches!(self.width, Width::As(_)) { "width and component count" } else { "component count" };
            _ = write!(text, " with the {what} of {}, '{}'", op.name_of(slot), op.cx.display(op.ty(slot)));
        }
        text
    }
}
