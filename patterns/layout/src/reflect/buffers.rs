//! Buffers, and where each of their members is.

use std::fmt;

use spirula::num::FloatKind;
use spirula::{Attr, Context, OpId, Signedness, Type, TypeKind};
use spirula_spirv::{Decoration, MatrixType, PointerType, StorageClass, StructType, types};

use super::{Length, Reflector};

const UNLAID: &str = "has a part without a layout; run --decorate-spirv-composite-type-layout first";

/// A variable that a host fills.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Buffer {
    /// The variable's `OpName`.
    pub name: Option<String>,
    /// StorageBuffer, Uniform, PushConstant or ShaderRecordBufferKHR.
    pub storage_class: StorageClass,
    /// Its `DescriptorSet`.
    pub set: Option<u32>,
    /// Its `Binding`.
    pub binding: Option<u32>,
    /// The lengths of an array of descriptors, outermost first.
    pub descriptors: Vec<Length>,
    /// Whether it is a storage buffer that is declared as Uniform with `BufferBlock`.
    pub is_buffer_block: bool,
    /// What one descriptor holds.
    pub layout: Layout,
}

/// A type with its layout.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// What it is, inside any arrays.
    pub element: Element,
    /// The arrays around that, outermost first.
    pub arrays: Vec<Array>,
    /// The bytes up to the end of its last member. A runtime array counts as empty.
    pub size: u64,
}

/// One dimension of an array.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Array {
    /// How many elements it has.
    pub length: Length,
    /// The bytes from one element to the next.
    pub stride: u32,
}

/// What is no array.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Element {
    /// A scalar or a vector.
    Numbers(Numbers),
    /// A matrix.
    Matrix {
        /// Its scalars, rows and columns.
        numbers: Numbers,
        /// The bytes from one column to the next, or from one row if it is row-major.
        stride: u32,
        /// Whether the scalars of a row lie side by side.
        is_row_major: bool,
    },
    /// A struct.
    Struct(Struct),
    /// An address of eight bytes, with the index of what it points to in [`pointees`](super::Reflection::pointees).
    Pointer(Option<usize>),
}

/// A struct with its layout.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Struct {
    /// Its `OpName`.
    pub name: Option<String>,
    /// Its members, as they are declared.
    pub members: Vec<Member>,
}

/// A member of a struct.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Member {
    /// Its `OpMemberName`.
    pub name: Option<String>,
    /// The bytes from the start of the struct.
    pub offset: u32,
    /// Its type.
    pub layout: Layout,
}

/// The shape of a scalar, vector or matrix.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Numbers {
    /// The type of each number.
    pub scalar: Scalar,
    /// The lanes of a vector, or of a matrix's column.
    pub rows: Option<u32>,
    /// The columns of a matrix.
    pub columns: Option<u32>,
}

/// The type of one number. It prints as `bool`, `i16`, `u8` or `f32`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    /// A boolean, which no buffer holds.
    Bool,
    /// A signed integer of this many bits.
    Signed(u32),
    /// An unsigned integer of this many bits.
    Unsigned(u32),
    /// A float.
    Float(FloatKind),
}

impl Scalar {
    pub(super) fn of(cx: &Context, ty: Type) -> Option<Self> {
        Some(match *ty.kind(cx) {
            _ if ty == Type::I1 => Self::Bool,
            TypeKind::Int(width, Signedness::Signed) => Self::Signed(width),
            TypeKind::Int(width, _) => Self::Unsigned(width),
            TypeKind::Float(kind) => Self::Float(kind),
            _ => return None,
        })
    }

    /// How many bytes a host gives for it.
    pub fn size(self) -> u32 {
        match self {
            Self::Bool => 4,
            Self::Signed(width) | Self::Unsigned(width) => width.div_ceil(8),
            Self::Float(kind) => kind.width().div_ceil(8),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(width) => write!(f, "i{width}"),
            Self::Unsigned(width) => write!(f, "u{width}"),
            Self::Float(kind) => f.write_str(kind.name()),
        }
    }
}

impl Numbers {
    pub(super) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let matrix = MatrixType::of(cx, ty);
        let vector = matrix.map_or(ty, MatrixType::column);
        let rows = types::element_count(cx, vector).map(|rows| rows as u32);
        let scalar = if rows.is_some() { types::element(cx, vector, 0)? } else { vector };
        let is_struct = StructType::of(cx, ty).is_some();
        Some(Self {
            scalar: Scalar::of(cx, scalar).filter(|_| !is_struct)?,
            rows,
            columns: matrix.map(MatrixType::columns),
        })
    }
}

impl Reflector<'_> {
    /// Describes a variable, if it is a buffer.
    pub(super) fn buffer(
        &mut self,
        op: OpId,
        class: StorageClass,
        content: Type,
    ) -> Result<Option<Buffer>, &'static str> {
        use StorageClass as Class;
        if ![Class::StorageBuffer, Class::Uniform, Class::PushConstant, Class::ShaderRecordBufferKHR].contains(&class) {
            return Ok(None);
        }
        let (cx, attrs) = (self.cx, self.body.attrs(op));
        let block = Some(types::without_arrays(cx, content)).filter(|&ty| StructType::of(cx, ty).is_some());
        Ok(Some(Buffer {
            name: self.name(op),
            storage_class: class,
            set: Decoration::DescriptorSet.word_in(cx, attrs),
            binding: Decoration::Binding.word_in(cx, attrs),
            descriptors: if block.is_some() { self.lengths(content) } else { Vec::new() },
            is_buffer_block: block.is_some_and(|ty| Decoration::BufferBlock.is_in(cx, types::decorations(cx, ty))),
            layout: self.outermost_layout(block.unwrap_or(content))?,
        }))
    }

    pub(super) fn pointee_index(&mut self, pointer: Type) -> Option<usize> {
        let pointer = PointerType::of(self.cx, pointer)?;
        let pointee = (pointer.storage_class() == StorageClass::PhysicalStorageBuffer).then(|| pointer.pointee())?;
        Some(*self.pointee_indices.entry(pointee).or_insert_with(|| {
            self.pointees.push(pointee);
            self.first_pointee + self.pointees.len() - 1
        }))
    }

    pub(super) fn outermost_layout(&mut self, ty: Type) -> Result<Layout, &'static str> {
        self.layout(ty, Attr::EMPTY_DICT, 0)
    }

    /// `decorations` are those of the member that has the type.
    fn layout(&mut self, ty: Type, decorations: Attr, depth: u32) -> Result<Layout, &'static str> {
        self.count_member(depth)?;
        let (cx, inner) = (self.cx, types::without_arrays(self.cx, ty));
        let (element, size) = if let Some(structure) = StructType::of(cx, inner) {
            let members = structure.members().map(|member| self.member(member, depth));
            let members: Vec<Member> = members.collect::<Result<_, _>>()?;
            let end = members.iter().map(|member| member.layout.size.saturating_add(member.offset.into())).max();
            (Element::Struct(Struct { name: structure.name(cx).map(String::from), members }), end.unwrap_or(0))
        } else if types::storage_class(cx, inner).is_some() {
            (Element::Pointer(self.pointee_index(inner)), 8)
        } else {
            laid_out_numbers(cx, inner, decorations).ok_or(UNLAID)?
        };
        let array =
            |array| Some(Array { length: self.specialization.length(array), stride: types::stride(cx, array)? });
        let arrays: Vec<Array> = self.arrays(ty).into_iter().map(array).collect::<Option<_>>().ok_or(UNLAID)?;
        let outermost = arrays.first().map(|array| array.length.value.unwrap_or(0).saturating_mul(array.stride.into()));
        Ok(Layout { element, size: outermost.unwrap_or(size), arrays })
    }

    fn member(&mut self, member: spirula_spirv::Member, depth: u32) -> Result<Member, &'static str> {
        Ok(Member {
            name: member.name(self.cx).map(String::from),
            offset: member.offset(self.cx).ok_or(UNLAID)?,
            layout: self.layout(member.ty, member.decorations, depth + 1)?,
        })
    }
}

/// A scalar, vector or matrix, and its size.
fn laid_out_numbers(cx: &Context, ty: Type, decorations: Attr) -> Option<(Element, u64)> {
    let numbers = Numbers::of(cx, ty).filter(|numbers| numbers.scalar != Scalar::Bool)?;
    let rows = numbers.rows.unwrap_or(1);
    let Some(columns) = numbers.columns else {
        return Some((Element::Numbers(numbers), u64::from(numbers.scalar.size()) * u64::from(rows)));
    };
    let stride = Decoration::MatrixStride.word_in(cx, decorations)?;
    let is_row_major = Decoration::RowMajor.is_in(cx, decorations);
    let size = u64::from(stride) * u64::from(if is_row_major { rows } else { columns });
    Some((Element::Matrix { numbers, stride, is_row_major }, size))
}
