//! The arithmetic of explicit layout: sizes, alignments and offsets, after the Vulkan specification's "Offset and
//! Stride Assignment".
//!
//! Offsets and strides that the input gives are never changed. They are checked for overlap and scalar alignment, and a
//! *strict* ruler also checks them against the rules that it lays out by.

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
    /// How far after its start the rules put the next member, before that is aligned.
    size: u64,
    /// Where its data ends, without the padding after it. A given offset may put the next member there.
    end: u64,
    align: u64,
    /// The size of its largest scalar, which is the least alignment that any rules allow.
    scalar_align: u64,
    length: Length,
}

impl Extent {
    fn scalar(size: u64) -> Self {
        Self { size, end: size, align: size, scalar_align: size, length: Length::Fixed }
    }

    /// The extent of `count` of these that lie `stride` apart.
    fn repeated(self, packing: LayoutRules, count: u64, stride: u64) -> Self {
        let up_to_last = stride.saturating_mul(count.saturating_sub(1));
        let last = if packing == LayoutRules::Scalar { self.size } else { stride };
        let size = up_to_last.saturating_add(last);
        let end = up_to_last.saturating_add(self.end);
        Self { size, end, align: packing.aggregate(self.align), ..self }
    }

    /// The same with the padding after it, in which the rules of `packing` allow no other member.
    fn padded(self, packing: LayoutRules) -> Self {
        if packing == LayoutRules::Scalar {
            return self;
        }
        Self { end: self.end.checked_next_multiple_of(self.align).unwrap_or(u64::MAX), ..self }
    }
}

/// A size or offset as the 32-bit number that a decoration holds.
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
    is_strict: bool,
}

impl Ruler {
    pub(crate) fn new(cx: &Context, defaults: FxHashMap<Name, u64>) -> Self {
        Self { cx: cx.clone(), defaults, extents: FxHashMap::default(), is_strict: false }
    }

    /// Chooses whether given offsets and strides must keep to the rules that the rest is laid out by.
    pub(crate) fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Checks the stride of a pointer, or of an array that a pointer leads to, if the ruler is strict.
    pub(crate) fn check_stride(&mut self, element: Type, style: Style, stride: u32) -> Result<(), Fault> {
        // How a matrix is stored is stated on a member around it, and so is checked there.
        let is_matrix = MatrixType::of(&self.cx, innermost(&self.cx, element)).is_some();
        if !self.is_strict || is_matrix {
            return Ok(());
        }
        let extent = self.extent(element, style, 0)?;
        self.check_alignment("ArrayStride", stride.into(), extent, style.packing.aggregate(extent.align), style)
    }

    /// Checks an offset or stride that is given for parts of this extent. The rules align it to `align`.
    fn check_alignment(&self, what: &str, given: u64, extent: Extent, align: u64, style: Style) -> Result<(), Fault> {
        if !given.is_multiple_of(extent.scalar_align) {
            return Err(Fault::new(format_args!(
                "has {what} {given}, which is no multiple of {}",
                extent.scalar_align
            )));
        }
        if self.is_strict && !given.is_multiple_of(align) {
            let rules = style.packing.name();
            return Err(Fault::new(format_args!("has {what} {given}, but {rules} needs a multiple of {align}")));
        }
        Ok(())
    }

    /// The stride of a run of parts of this extent: the one that is given, once it is checked, or else the rules' own.
    fn stride(&self, what: &str, given: Option<u32>, extent: Extent, style: Style) -> Result<u32, Fault> {
        let align = style.packing.aggregate(extent.align);
        let Some(given) = given else { return narrow(extent.size.max(1).next_multiple_of(align)) };
        if u64::from(given) < extent.end {
            return Err(Fault::new(format_args!("has {what} {given}, so its parts of {} bytes overlap", extent.end)));
        }
        self.check_alignment(what, given.into(), extent, align, style)?;
        Ok(given)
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
            _ => self.stride("ArrayStride", given, extent, style),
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
            let stride = self.stride("MatrixStride", style.matrix_stride, vector, style)?;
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
        let Some(sized) = ArrayType::of(&self.cx, array) else { return Ok(Extent { length: Length::Runtime, ..all }) };
        Ok(if sized.length().is_some() {
            all
        } else if self.length(array).is_some() {
            // Specialization may make the array shorter than its default, so only its first element is certain.
            Extent { end: one.end, ..all }
        } else {
            Extent { length: Length::Computed, ..all }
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
        let (vector, _) = self.matrix_vectors(matrix, style)?;
        let stride = self.stride("MatrixStride", given, vector, style)?;
        Ok(Style { matrix_stride: Some(stride), ..style })
    }

    fn place_at(&mut self, structure: StructType, outer: Style, depth: u32) -> Result<(Vec<Placement>, Extent), Fault> {
        let cx = &self.cx.clone();
        let count = structure.members().len();
        let mut whole = Extent { align: outer.packing.aggregate(1), scalar_align: 1, ..Extent::scalar(0) };
        let mut placements = Vec::with_capacity(count);
        let mut spans = Vec::with_capacity(count);
        // Where the previous member ends, unless that is known only after specialization.
        let mut next = Some(0);
        for (index, member) in structure.members().enumerate() {
            let placed = self.place_member(member, next, index + 1 == count, outer, depth);
            let (placement, extent) = placed.map_err(|fault| fault.within(cx, index, member))?;
            let start = u64::from(placement.offset);
            next = (extent.length != Length::Computed).then_some(start + extent.size);
            whole = Extent {
                size: whole.size.max(start + extent.size),
                end: whole.end.max(start + extent.end),
                align: whole.align.max(extent.align),
                scalar_align: whole.scalar_align.max(extent.scalar_align),
                length: if extent.length == Length::Fixed { whole.length } else { extent.length },
            };
            let end = if extent.length == Length::Runtime { u64::MAX } else { start + extent.end };
            // A vector is the only part that may be followed closely though it is aligned to more than its size.
            let is_padded = self.is_strict && member.ty.shape(cx).is_none();
            let padded_end = if is_padded { end.max(start + extent.padded(outer.packing).end) } else { end };
            spans.push(Span { start, end, padded_end, index, member });
            placements.push(placement);
        }
        check_overlap(cx, spans, outer.packing)?;
        if outer.packing != LayoutRules::Scalar {
            whole.size = whole.size.next_multiple_of(whole.align);
        }
        Ok((placements, whole))
    }

    /// Places one member: where the input says, or else at the first aligned offset from `next` on.
    fn place_member(
        &mut self,
        member: Member,
        next: Option<u64>,
        is_last: bool,
        outer: Style,
        depth: u32,
    ) -> Result<(Placement, Extent), Fault> {
        let style = self.member_style(member, outer)?;
        let extent = self.extent(member.ty, style, depth + 1)?;
        let may_be_unsized = is_last && RuntimeArrayType::of(&self.cx, member.ty).is_some();
        if extent.length == Length::Runtime && !may_be_unsized {
            return Err(Fault::new("holds a runtime array, which only the last member of a block may be"));
        }
        let offset = match member.offset(&self.cx).map(u64::from) {
            Some(given) => {
                self.check_alignment("Offset", given, extent, extent.align, style)?;
                given
            }
            None => next.ok_or_else(needs_frozen_length)?.next_multiple_of(extent.align),
        };
        narrow(offset + extent.size)?;
        Ok((Placement { offset: offset as u32, style }, extent))
    }
}

/// The bytes that a member takes.
struct Span {
    start: u64,
    end: u64,
    /// Where the next member may start.
    padded_end: u64,
    index: usize,
    member: Member,
}

fn check_overlap(cx: &Context, mut spans: Vec<Span>, packing: LayoutRules) -> Result<(), Fault> {
    spans.sort_unstable_by_key(|span| (span.start, span.end, span.index));
    let Some([earlier, later]) = spans.array_windows().find(|[earlier, later]| later.start < earlier.padded_end) else {
        return Ok(());
    };
    let other = label(cx, earlier.index, earlier.member);
    let why = if later.start < earlier.end {
        format!("at offset {} overlaps member {other} at offset {}", later.start, earlier.start)
    } else {
        format!("at offset {} lies in the padding that {} puts after member {other}", later.start, packing.name())
    };
    Err(Fault::new(why).within(cx, later.index, later.member))
}

fn needs_frozen_length() -> Fault {
    Fault::new("depends on an array length that is computed from specialization constants; give its offset or stride")
}
