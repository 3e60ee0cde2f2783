//! Pointers, arrays and matrices.

use spirula::{Attr, Context, Mnemonic, Param, Type};

use super::{constant_of, element_count, id_param, parts};
use crate::{CooperativeMatrixUse, Decoration, Scope, StorageClass};

/// `!spirv.ptr<pointee, StorageClass>`
#[derive(Clone, Copy, Debug)]
pub struct PointerType {
    pointee: Type,
    storage_class: StorageClass,
}

impl PointerType {
    /// `spirv.ptr`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.ptr");

    /// The pointer to `pointee`.
    pub fn get(cx: &Context, pointee: Type, storage_class: StorageClass) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[pointee.into(), storage_class.attr(cx).into()])
    }

    /// The handle of `ty`, if it is a pointer.
    #[inline]
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let &[Param::Type(pointee), Param::Attr(class), ..] = ty.params(cx, Self::MNEMONIC)? else { return None };
        Some(Self { pointee, storage_class: StorageClass::of(cx, class)? })
    }

    /// What it points to.
    pub fn pointee(self) -> Type {
        self.pointee
    }

    /// Where it points.
    pub fn storage_class(self) -> StorageClass {
        self.storage_class
    }
}

/// `!spirv.array<4 x element>`
#[derive(Clone, Copy, Debug)]
pub struct ArrayType {
    element: Type,
    length: Option<u64>,
    stride: Option<u32>,
}

impl ArrayType {
    /// `spirv.array`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.array");

    /// The array of `length` elements. [`with_stride`](super::with_stride) gives it a layout.
    pub fn get(cx: &Context, element: Type, length: u32) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[element.into(), Param::Int(length.into())])
    }

    /// The array whose length is a reference, such as the symbol of a specialization constant.
    pub fn sized_by(cx: &Context, element: Type, length: Attr) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[element.into(), id_param(cx, length)])
    }

    /// The handle of `ty`, if it is an array.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let (&[Param::Type(element), length], decorations) = parts(cx, ty, Self::MNEMONIC)? else { return None };
        let length = constant_of(cx, length).map(|length| length as u64);
        Some(Self { element, length, stride: Decoration::ArrayStride.word_in(cx, decorations) })
    }

    /// The type of an element.
    pub fn element(self) -> Type {
        self.element
    }

    /// The number of elements, unless a symbol gives it. That symbol is the type's second parameter.
    pub fn length(self) -> Option<u64> {
        self.length
    }

    /// Its `ArrayStride`.
    pub fn stride(self) -> Option<u32> {
        self.stride
    }
}

/// `!spirv.rtarray<element>`
#[derive(Clone, Copy, Debug)]
pub struct RuntimeArrayType {
    element: Type,
    stride: Option<u32>,
}

impl RuntimeArrayType {
    /// `spirv.rtarray`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.rtarray");

    /// The runtime array of `element`. [`with_stride`](super::with_stride) gives it a layout.
    pub fn get(cx: &Context, element: Type) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[element.into()])
    }

    /// The handle of `ty`, if it is a runtime array.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let (&[Param::Type(element)], decorations) = parts(cx, ty, Self::MNEMONIC)? else { return None };
        Some(Self { element, stride: Decoration::ArrayStride.word_in(cx, decorations) })
    }

    /// The type of an element.
    pub fn element(self) -> Type {
        self.element
    }

    /// Its `ArrayStride`.
    pub fn stride(self) -> Option<u32> {
        self.stride
    }
}

/// `!spirv.matrix<4 x vector<3xf32>>`
#[derive(Clone, Copy, Debug)]
pub struct MatrixType {
    column: Type,
    columns: u32,
    rows: u32,
}

impl MatrixType {
    /// `spirv.matrix`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.matrix");

    /// The matrix of `columns` vectors.
    pub fn get(cx: &Context, column: Type, columns: u32) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[column.into(), Param::Int(columns.into())])
    }

    /// The handle of `ty`, if it is a matrix.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let &[Param::Type(column), Param::Int(columns), ..] = ty.params(cx, Self::MNEMONIC)? else { return None };
        Some(Self { column, columns: columns.try_into().ok()?, rows: element_count(cx, column)?.try_into().ok()? })
    }

    /// The vector type of a column.
    pub fn column(self) -> Type {
        self.column
    }

    /// The number of columns.
    pub fn columns(self) -> u32 {
        self.columns
    }

    /// The number of rows.
    pub fn rows(self) -> u32 {
        self.rows
    }
}

/// `!spirv.coopmatrix<8x16xf16, Subgroup, MatrixA>`
#[derive(Clone, Copy, Debug)]
pub struct CooperativeMatrixType {
    element: Type,
    numbers: [Option<u32>; 4],
}

impl CooperativeMatrixType {
    /// `spirv.coopmatrix`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.coopmatrix");

    /// The cooperative matrix of `[rows, columns]` elements.
    pub fn get(cx: &Context, element: Type, shape: [u32; 2], scope: Scope, usage: CooperativeMatrixUse) -> Type {
        let [scope, rows, columns, usage] = [scope.0, shape[0], shape[1], usage.0].map(|n| Param::Int(n.into()));
        cx.dialect_type(Self::MNEMONIC, &[element.into(), scope, rows, columns, usage])
    }

    /// The handle of `ty`, if it is a cooperative matrix. Where a symbol gives a number, its accessor has `None`.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let &[Param::Type(element), scope, rows, columns, usage, ..] = ty.params(cx, Self::MNEMONIC)? else {
            return None;
        };
        Some(Self { element, numbers: [scope, rows, columns, usage].map(|p| constant_of(cx, p).map(|n| n as u32)) })
    }

    /// The type of an element.
    pub fn element(self) -> Type {
        self.element
    }

    /// The invocations that share it.
    pub fn scope(self) -> Option<Scope> {
        self.numbers[0].map(Scope)
    }

    /// The number of rows.
    pub fn rows(self) -> Option<u32> {
        self.numbers[1]
    }

    /// The number of columns.
    pub fn columns(self) -> Option<u32> {
        self.numbers[2]
    }

    /// Its part in a multiplication.
    pub fn usage(self) -> Option<CooperativeMatrixUse> {
        self.numbers[3].map(CooperativeMatrixUse)
    }
}
