//! Types: small handles to [`TypeKind`]s that a [`Context`] interns, so that equal types have equal handles.

use crate::num::FloatKind;
use crate::{Attr, Context, Mnemonic, Name, Param, Parametric};

/// A handle to an interned type. It has no order, so that no output can depend on which type was made first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(crate) u32);

macro_rules! common_types {
    ($($(#[$doc:meta])* $index:literal $name:ident = $kind:expr;)*) => {
        impl Type {
            $($(#[$doc])* pub const $name: Type = Type($index);)*

            /// The kinds of the constants above, in the order of their handles.
            pub(crate) fn common() -> Vec<TypeKind> {
                vec![$($kind),*]
            }
        }
    };
}

common_types! {
    /// `i1`
    0 I1 = TypeKind::Int(1, Signedness::Signless);
    /// `i8`
    1 I8 = TypeKind::Int(8, Signedness::Signless);
    /// `i16`
    2 I16 = TypeKind::Int(16, Signedness::Signless);
    /// `i32`
    3 I32 = TypeKind::Int(32, Signedness::Signless);
    /// `i64`
    4 I64 = TypeKind::Int(64, Signedness::Signless);
    /// `index`
    5 INDEX = TypeKind::Index;
    /// `f16`
    6 F16 = TypeKind::Float(FloatKind::F16);
    /// `bf16`
    7 BF16 = TypeKind::Float(FloatKind::BF16);
    /// `f32`
    8 F32 = TypeKind::Float(FloatKind::F32);
    /// `f64`
    9 F64 = TypeKind::Float(FloatKind::F64);
    /// `none`
    10 NONE = TypeKind::None;
}

/// The size of a dimension, or a stride or offset, that is known only at run time: `?` in the text.
pub const DYNAMIC: i64 = i64::MIN;

/// Whether an integer type says how its top bit is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: the op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// What a [`Type`] stands for.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum TypeKind {
    /// An integer of that many bits.
    Int(u32, Signedness),
    /// `index`
    Index,
    /// `f32` and its kin.
    Float(FloatKind),
    /// `none`
    None,
    /// `(inputs) -> (results)`
    Function(Box<[Type]>, Box<[Type]>),
    /// `tuple<...>`
    Tuple(Box<[Type]>),
    /// `complex<f32>`
    Complex(Type),
    /// `vector<2x[4]xf32>`
    Vector {
        /// The size of each dimension.
        shape: Box<[i64]>,
        /// For each dimension, whether it is scalable.
        scalable: Box<[bool]>,
        /// The type of a lane.
        element: Type,
    },
    /// `tensor<2x?xf32>`
    Tensor {
        /// The size of each dimension; `None` if the rank is unknown.
        shape: Option<Box<[i64]>>,
        /// The type of an element.
        element: Type,
        /// The encoding, if there is one.
        encoding: Option<Attr>,
    },
    /// `memref<2x?xf32, layout, space>`
    MemRef {
        /// The size of each dimension; `None` if the rank is unknown.
        shape: Option<Box<[i64]>>,
        /// The type of an element.
        element: Type,
        /// The layout; `None` for the identity.
        layout: Option<Attr>,
        /// The memory space; `None` for the default.
        space: Option<Attr>,
    },
    /// A type that a registered dialect defines.
    Dialect(Parametric),
    /// A type that no registered dialect defines: the dialect's name, the text after it, and the aliases in that text,
    /// each of which a NUL stands for.
    Opaque(Name, Box<str>, Box<[Param]>),
}

impl TypeKind {
    /// Calls `visit` on each type, attribute and name directly inside this type.
    pub(crate) fn for_each_part(&self, mut visit: impl FnMut(Param)) {
        match self {
            Self::Int(..) | Self::Index | Self::Float(_) | Self::None => {}
            Self::Opaque(_, _, parts) => parts.iter().copied().for_each(visit),
            Self::Function(inputs, results) => inputs.iter().chain(results).for_each(|&t| visit(t.into())),
            Self::Tuple(types) => types.iter().for_each(|&t| visit(t.into())),
            Self::Complex(element) | Self::Vector { element, .. } => visit((*element).into()),
            Self::Tensor { element, encoding, .. } => {
                visit((*element).into());
                encoding.iter().for_each(|&a| visit(a.into()));
            }
            Self::MemRef { element, layout, space, .. } => {
                visit((*element).into());
                layout.iter().chain(space).for_each(|&a| visit(a.into()));
            }
            Self::Dialect(parametric) => parametric.params().iter().copied().for_each(visit),
        }
    }
}

impl Context {
    /// The signless integer type of `width` bits.
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.ty(TypeKind::Int(width, Signedness::Signless)),
        }
    }

    /// A vector type with no scalable dimension.
    pub fn vector_type(&self, shape: &[i64], element: Type) -> Type {
        self.ty(TypeKind::Vector { shape: shape.into(), scalable: vec![false; shape.len()].into(), element })
    }

    /// The type `(inputs) -> (results)`.
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.ty(TypeKind::Function(inputs.into(), results.into()))
    }

    /// A dialect's type with these parameters.
    pub fn dialect_type(&self, mnemonic: Mnemonic, params: &[Param]) -> Type {
        self.ty(TypeKind::Dialect(Parametric::new(mnemonic, params)))
    }
}

impl Type {
    /// What this type stands for.
    #[inline]
    pub fn kind(self, cx: &Context) -> &TypeKind {
        cx.type_kind(self)
    }

    /// Whether this is a `vector`.
    #[inline]
    pub fn is_vector(self, cx: &Context) -> bool {
        matches!(self.kind(cx), TypeKind::Vector { .. })
    }

    /// Whether this is a `tensor`, ranked or not.
    #[inline]
    pub fn is_tensor(self, cx: &Context) -> bool {
        matches!(self.kind(cx), TypeKind::Tensor { .. })
    }

    /// Whether this is a `memref`, ranked or not.
    #[inline]
    pub fn is_memref(self, cx: &Context) -> bool {
        matches!(self.kind(cx), TypeKind::MemRef { .. })
    }

    /// The width of an integer type. `index` has none.
    #[inline]
    pub fn int_width(self, cx: &Context) -> Option<u32> {
        if let TypeKind::Int(width, _) = self.kind(cx) { Some(*width) } else { None }
    }

    /// The format of a float type.
    #[inline]
    pub fn float_kind(self, cx: &Context) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind(cx) { Some(*kind) } else { None }
    }

    /// The width of an integer or float type.
    pub fn bit_width(self, cx: &Context) -> Option<u32> {
        self.int_width(cx).or_else(|| self.float_kind(cx).map(FloatKind::width))
    }

    /// The dimensions of a vector, or of a ranked tensor or memref.
    pub fn shape(self, cx: &Context) -> Option<&[i64]> {
        match self.kind(cx) {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape.as_deref(),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref; any other type is its own element.
    #[inline]
    pub fn element(self, cx: &Context) -> Type {
        // None of the types that have constants is shaped.
        if self.0 <= Self::NONE.0 {
            return self;
        }

        match self.kind(cx) {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => {
                *element
            }
            _ => self,
        }
    }

    /// The same vector, tensor or memref with other elements; for any other type, `new` itself.
    pub fn with_element(self, cx: &Context, new: Type) -> Type {
        if self.element(cx) == self {
            return new;
        }
        let mut kind = self.kind(cx).clone();
        if let TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } =
            &mut kind
        {
            *element = new;
        }
        cx.ty(kind)
    }

    /// The inputs and results of a function type.
    pub fn as_function(self, cx: &Context) -> Option<(&[Type], &[Type])> {
        if let TypeKind::Function(inputs, results) = self.kind(cx) { Some((inputs, results)) } else { None }
    }

    /// The parameters of this type, if it is the dialect type `mnemonic`.
    #[inline]
    pub fn params(self, cx: &Context, mnemonic: Mnemonic) -> Option<&[Param]> {
        match self.kind(cx) {
            TypeKind::Dialect(parametric) if parametric.mnemonic() == mnemonic => Some(parametric.params()),
            _ => None,
        }
    }
}
