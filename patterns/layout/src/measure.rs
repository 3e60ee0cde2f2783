//! The arithmetic of explicit layout: sizes, alignments and offsets, after the Vulkan specification's "Offset and
//! Stride Assignment". What the input gives is kept, and checked only for overlap and scalar alignment.

use std::fmt::{self, Display};
use std::str::FromStr;

use rustc_hash::FxHashMap;
use spirula::{Context, Name, Type};
use spirula_spirv::{ArrayType, Decoration, MatrixType, Member, RuntimeArrayType, StorageClass, StructType, types};

/// How deeply a type that gets a layout may nest.
pub(crate) const MAX_DEPTH: u32 = 300;

/// A way to place the members of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum LayoutRules {
    /// Arrays, matrices and structs are aligned to 16 bytes at least.
    Std140,
    /// Vectors of three are aligned like vectors of four.
    Std430,
    /// Everything is aligned like its largest scalar.
    Scalar,
}

impl LayoutRules {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
        }
    }

    /// The alignment of an array, matrix or struct whose parts need `align`.
    fn aggregate(self, align: u64) -> u64 {
        if self == Self::Std140 { align.max(16) } else { align }
    }
}

impl FromStr for LayoutRules {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = [Self::Std140, Self::Std430, Self::Scalar].into_iter().find(|packing| packing.name() == text);
        found.ok_or("the choices are std140, std430 and scalar")
    }
}

/// All that a type's layout depends on, beside the type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Style {
    pub(crate) packing: LayoutRules,
    pub(crate) row_major: bool,
    pub(crate) matrix_stride: Option<u32>,
}

impl Style {
    pub(crate) fn new(packing: LayoutRules) -> Self {
        Self { packing, row_major: false, matrix_stride: None }
    }
}

/// Why a type has no layout, and in which member.
pub(crate) struct Fault {
    /// From the innermost member outward.
    path: Vec<String>,
    why: String,
}

impl Fault {
    pub(crate) fn new(why: impl Display) -> Self {
        Self { path: Vec::new(), why: why.to_string() }
    }

    pub(crate) fn too_deep() -> Self {
        Self::new(format_args!("nests more than {MAX_DEPTH} deep"))
    }

    pub(crate) fn within(mut self, cx: &Context, index: usize, member: Member) -> Self {
        self.path.push(label(cx, index, member));
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Vec::from_iter(self.path.iter().rev().map(String::as_str)).join(".") {
            path if path.is_empty() => write!(f, "it {}", self.why),
            path => write!(f, "member {path} {}", self.why),
        }
    }
}

fn label(cx: &Context, index: usize, member: Member) -> String {
    member.name(cx).filter(|name| !name.is_empty()).map_or_else(|| index.to_string(), str::to_owned)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Length {
    Fixed,
    /// It takes an operation on specialization constants to know.
    Computed,
    Runtime,
}

/// The room that a type takes.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// How far it pushes the next member.
    size: u64,
    /// Where its data surely ends. Given offsets may put the next member there.
    end: u64,
    align: u64,
    scalar_align: u64,
    length: Length,
}

impl Extent {
    fn scalar(size: u64) -> Self {
        Self { size, end: size, align: size, scalar_align: size, length: Length::Fixed }
    }

    /// That of `count` of these, `stride` apart.
    fn repeated(self, packing: LayoutRules, count: u64, stride: u64) -> Self {
        let up_to_last = stride.saturating_mul(count.saturating_sub(1));
        let last = if packing == LayoutRules::Scalar { self.size } else { stride };
        let (size, end) = (up_to_last.saturating_add(last), up_to_last.saturating_add(self.end));
        Self { size, end, align: packing.aggregate(self.align), ..self }
    }

    /// The stride of an array of these, or the fault of the one that is given.
    fn stride(self, packing: LayoutRules, given: Option<u32>, what: &str) -> Result<u32, Fault> {
        let Some(stride) = given else {
            return narrow(self.size.max(1).next_multiple_of(packing.aggregate(self.align)));
        };
        match u64::from(stride) {
            given if given < self.end => {
                Err(Fault::new(format_args!("has {what} {given}, so its parts of {} bytes overlap", self.end)))
            }
            given if given % self.scalar_align != 0 => {
                Err(Fault::new(format_args!("has {what} {given}, which is no multiple of {}", self.scalar_align)))
            }
            _ => Ok(stride),
        }
    }
}

fn narrow(bytes: u64) -> Result<u32, Fault> {
    bytes.try_into().map_err(|_| Fault::new("reaches past 4 GiB, which a 32-bit offset cannot"))
}

/// Where a member goes. Its style has a matrix stride if it is a matrix or an array of them.
pub(crate) struct Placement {
    pub(crate) offset: u32,
    pub(crate) style: Style,
}

/// The element of an array or runtime array.
pub(crate) fn array_element(cx: &Context, ty: Type) -> Option<Type> {
    ArrayType::of(cx, ty)
        .map(ArrayType::element)
        .or_else(|| RuntimeArrayType::of(cx, ty).map(RuntimeArrayType::element))
}

/// What is left of a type without the arrays around it.
pub(crate) fn innermost(cx: &Context, ty: Type) -> Type {
    std::iter::successors(Some(ty), |&ty| array_element(cx, ty)).last().unwrap_or(ty)
}

/// Measures the types of one module.
pub(crate) struct Ruler {
    cx: Context,
    /// The default value of each specialization constant.
    defaults: FxHashMap<Name, u64>,
    extents: FxHashMap<(Type, Style), Extent>,
}

impl Ruler {
    pub(crate) fn new(cx: &Context, defaults: FxHashMap<Name, u64>) -> Self {
        Self { cx: cx.clone(), defaults, extents: FxHashMap::default() }
    }

    /// The stride that an array of `element` gets.
    pub(crate) fn array_stride(&mut self, element: Type, style: Style) -> Result<u32, Fault> {
        self.stride_at(element, style, None, 0)
    }

    /// Where each member goes.
    pub(crate) fn place(&mut self, structure: StructType, style: Style) -> Result<Vec<Placement>, Fault> {
        self.place_at(structure, style, 0).map(|(placements, _)| placements)
    }

    /// How many elements an array has, unless specialization changes that.
    pub(crate) fn length(&self, array: Type) -> Option<u64> {
        let cx = &self.cx;
        let default = || self.defaults.get(&array.params(cx, ArrayType::MNEMONIC)?.get(1)?.as_attr()?.as_symbol(cx)?);
        ArrayType::of(cx, array)?.length().or_else(|| default().copied())
    }

    fn stride_at(&mut self, element: Type, style: Style, given: Option<u32>, depth: u32) -> Result<u32, Fault> {
        let extent = self.extent(element, style, depth + 1)?;
        match extent.length {
            Length::Runtime => Err(Fault::new("is an array whose elements hold a runtime array")),
            Length::Computed if given.is_none() => Err(needs_frozen_length()),
            _ => extent.stride(style.packing, given, "ArrayStride"),
        }
    }

    fn extent(&mut self, ty: Type, style: Style, depth: u32) -> Result<Extent, Fault> {
        if let Some(&extent) = self.extents.get(&(ty, style)) {
            return Ok(extent);
        }
        if depth > MAX_DEPTH {
            return Err(Fault::too_deep());
        }
        let cx = &self.cx.clone();
        let extent = if let Some(structure) = StructType::of(cx, ty) {
            self.place_at(structure, style, depth)?.1
        } else if let Some(element) = array_element(cx, ty) {
            self.array_extent(ty, element, style, depth)?
        } else if let Some(matrix) = MatrixType::of(cx, ty) {
            let (vector, count) = self.matrix_vectors(matrix, style)?;
            let stride = vector.stride(style.packing, style.matrix_stride, "MatrixStride")?;
            vector.repeated(style.packing, count.into(), stride.into())
        } else if let (Some(count), Some(element)) = (types::element_count(cx, ty), types::element(cx, ty, 0)) {
            self.vector_extent(element, count as u64, style.packing)?
        } else {
            self.scalar_extent(ty)?
        };
        narrow(extent.size)?;
        self.extents.insert((ty, style), extent);
        Ok(extent)
    }

    fn scalar_extent(&self, ty: Type) -> Result<Extent, Fault> {
        let cx = &self.cx;
        match ty.bit_width(cx) {
            Some(1) => Err(Fault::new("is a bool, which has no size in a buffer; store an integer")),
            Some(width @ (8 | 16 | 32 | 64)) => Ok(Extent::scalar(u64::from(width / 8))),
            _ if types::storage_class(cx, ty) == Some(StorageClass::PhysicalStorageBuffer) => Ok(Extent::scalar(8)),
            _ => Err(Fault::new(format_args!("is a '{}', which has no size in a buffer", cx.display(ty)))),
        }
    }

    fn vector_extent(&self, element: Type, count: u64, packing: LayoutRules) -> Result<Extent, Fault> {
        let scalar = self.scalar_extent(element)?;
        let size = scalar.size.saturating_mul(count);
        let lanes = if packing == LayoutRules::Scalar { 1 } else { count.min(4).next_power_of_two() };
        Ok(Extent { size, end: size, align: scalar.align * lanes, ..scalar })
    }

    /// The vectors that a matrix is stored as, and their number.
    fn matrix_vectors(&self, matrix: MatrixType, style: Style) -> Result<(Extent, u32), Fault> {
        let (lanes, count) =
            if style.row_major { (matrix.columns(), matrix.rows()) } else { (matrix.rows(), matrix.columns()) };
        Ok((self.vector_extent(matrix.column().element(&self.cx), lanes.into(), style.packing)?, count))
    }

    fn array_extent(&mut self, array: Type, element: Type, style: Style, depth: u32) -> Result<Extent, Fault> {
        let stride = self.stride_at(element, style, types::stride(&self.cx, array), depth)?;
        let one = self.extent(element, style, depth + 1)?;
        let all = one.repeated(style.packing, self.length(array).unwrap_or(1), stride.into());
        Ok(match ArrayType::of(&self.cx, array).map(ArrayType::length) {
            Some(Some(_)) => all,
            Some(None) if self.length(array).is_some() => Extent { end: one.end, ..all },
            Some(None) => Extent { length: Length::Computed, ..all },
            None => Extent { length: Length::Runtime, ..all },
        })
    }

    fn member_style(&self, member: Member, outer: Style) -> Result<Style, Fault> {
        let cx = &self.cx;
        let has = |decoration: Decoration| decoration.is_in(cx, member.decorations);
        let row_major = has(Decoration::RowMajor) || outer.row_major && !has(Decoration::ColMajor);
        let style = Style { row_major, ..Style::new(outer.packing) };
        let inner = innermost(cx, member.ty);
        let Some(matrix) = MatrixType::of(cx, inner) else {
            return Ok(Style { row_major: row_major && StructType::of(cx, inner).is_some(), ..style });
        };
        let given = Decoration::MatrixStride.word_in(cx, member.decorations);
        let stride = self.matrix_vectors(matrix, style)?.0.stride(style.packing, given, "MatrixStride")?;
        Ok(Style { matrix_stride: Some(stride), ..style })
    }

    fn place_at(&mut self, structure: StructType, outer: Style, depth: u32) -> Result<(Vec<Placement>, Extent), Fault> {
        let (cx, count) = (&self.cx.clone(), structure.members().len());
        let mut whole = Extent { align: outer.packing.aggregate(1), scalar_align: 1, ..Extent::scalar(0) };
        let (mut placements, mut spans) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut next, mut previous) = (0_u64, Length::Fixed);
        for (index, member) in structure.members().enumerate() {
            let mut place = || {
                let style = self.member_style(member, outer)?;
                let extent = self.extent(member.ty, style, depth + 1)?;
                if extent.length == Length::Runtime
                    && (index + 1 < count || RuntimeArrayType::of(cx, member.ty).is_none())
                {
                    return Err(Fault::new("holds a runtime array, which only the last member of a block may be"));
                }
                let offset = match member.offset(cx).map(u64::from) {
                    Some(given) if given % extent.scalar_align != 0 => {
                        return Err(Fault::new(format_args!(
                            "has Offset {given}, which is no multiple of {}",
                            extent.scalar_align
                        )));
                    }
                    Some(given) => given,
                    None if previous == Length::Computed => return Err(needs_frozen_length()),
                    None => next.next_multiple_of(extent.align),
                };
                narrow(offset + extent.size)?;
                Ok((Placement { offset: offset as u32, style }, extent))
            };
            let (placement, extent) = place().map_err(|fault| fault.within(cx, index, member))?;
            let offset = u64::from(placement.offset);
            (next, previous) = (offset + extent.size, extent.length);
            whole = Extent {
                size: whole.size.max(next),
                end: whole.end.max(offset + extent.end),
                align: whole.align.max(extent.align),
                scalar_align: whole.scalar_align.max(extent.scalar_align),
                length: if extent.length == Length::Fixed { whole.length } else { extent.length },
            };
            spans.push((
                offset,
                if extent.length == Length::Runtime { u64::MAX } else { offset + extent.end },
                index,
                member,
            ));
            placements.push(placement);
        }
        check_overlap(cx, spans)?;
        if outer.packing != LayoutRules::Scalar {
            whole.size = whole.size.next_multiple_of(whole.align);
        }
        Ok((placements, whole))
    }
}

/// Each span is a member's start and end, its index, and the member.
fn check_overlap(cx: &Context, mut spans: Vec<(u64, u64, usize, Member)>) -> Result<(), Fault> {
    spans.sort_unstable_by_key(|&(start, end, index, _)| (start, end, index));
    match spans.array_windows().find(|[first, second]| second.0 < first.1) {
        Some(&[(start, _, first, earlier), (offset, _, second, later)]) => {
            let why = format!("at offset {offset} overlaps member {} at offset {start}", label(cx, first, earlier));
            Err(Fault::new(why).within(cx, second, later))
        }
        None => Ok(()),
    }
}

fn needs_frozen_length() -> Fault {
    Fault::new("depends on an array length that is computed from specialization constants; give its offset or stride")
}
