//! The arithmetic of explicit layout: sizes, alignments and offsets, after the Vulkan specification's "Offset and
//! Stride Assignment".
//!
//! [`Given`] says what becomes of the offsets and strides that the input has.

use rustc_hash::FxHashMap;
use spirula::{Context, Name, Type};
use spirula_spirv::{ArrayType, Decoration, MatrixType, Member, RuntimeArrayType, StorageClass, StructType, types};

use crate::LayoutRules;
use crate::fault::{Fault, label};

/// How deeply a type that gets a layout may nest.
pub(crate) const MAX_DEPTH: u32 = 300;

/// What becomes of the offsets and strides that the input gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Given {
    /// They stay, if they are free of overlap and aligned like their scalars.
    Keep,
    /// They stay, and must also keep to the rules.
    Check,
    /// The rules' own take their place.
    Replace,
}

/// All that a type's layout depends on, beside the type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Style {
    pub(crate) packing: LayoutRules,
    pub(crate) given: Given,
    pub(crate) row_major: bool,
    pub(crate) matrix_stride: Option<u32>,
}

impl Style {
    pub(crate) fn new(packing: LayoutRules, given: Given) -> Self {
        Self { packing, given, row_major: false, matrix_stride: None }
    }

    /// A given offset or stride, if it is to stay.
    pub(crate) fn kept(self, given: Option<u32>) -> Option<u32> {
        given.filter(|_| self.given != Given::Replace)
    }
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
        let last = if packing.pads_ends() { stride } else { self.size };
        let size = up_to_last.saturating_add(last);
        let end = up_to_last.saturating_add(self.end);
        Self { size, end, align: packing.aggregate(self.align), ..self }
    }

    /// The same with the padding after it, in which the rules of `packing` allow no other member.
    fn padded(self, packing: LayoutRules) -> Self {
        if !packing.pads_ends() {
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

/// Measures the types of one module.
pub(crate) struct Ruler {
    cx: Context,
    /// The default value of each specialization constant.
    defaults: FxHashMap<Name, u64>,
    extents: FxHashMap<(Type, Style), Extent>,
    /// Whether a bool has a size, which it lacks in a buffer.
    has_bools: bool,
}

/// The offset that std430 gives each of these types if they follow one another, and the offset at which the last ends.
///
/// Offsets and strides inside them stay. A bool counts as a word, as Vulkan counts one in workgroup memory, and a runtime
/// array as one element. The error says why a type has no size.
pub fn std430_offsets(cx: &Context, types: impl IntoIterator<Item = Type>) -> Result<(Vec<u64>, u64), String> {
    let style = Style::new(LayoutRules::Std430, Given::Keep);
    let mut ruler = Ruler { has_bools: true, ..Ruler::new(cx, FxHashMap::default()) };
    let (mut offsets, mut end) = (Vec::new(), 0_u64);
    for ty in types {
        let extent = ruler.extent(ty, style, 0).map_err(|fault| fault.to_string())?;
        let offset = end.next_multiple_of(extent.align);
        offsets.push(offset);
        end = offset + extent.size;
    }
    Ok((offsets, end))
}

impl Ruler {
    pub(crate) fn new(cx: &Context, defaults: FxHashMap<Name, u64>) -> Self {
        Self { cx: cx.clone(), defaults, extents: FxHashMap::default(), has_bools: false }
    }

    /// The least alignment that any rules give a type: the size of its largest scalar.
    pub(crate) fn scalar_alignment(&mut self, ty: Type) -> Option<u64> {
        let extent = self.extent(ty, Style::new(LayoutRules::Scalar, Given::Replace), 0);
        extent.ok().map(|extent| extent.scalar_align)
    }

    /// Checks the stride of a pointer, or of an array that a pointer leads to, against the rules.
    pub(crate) fn check_stride(&mut self, element: Type, style: Style, stride: u32) -> Result<(), Fault> {
        // How a matrix is stored is stated on a member around it, and so is checked there.
        let is_matrix = MatrixType::of(&self.cx, types::without_arrays(&self.cx, element)).is_some();
        if style.given != Given::Check || is_matrix {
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
        if style.given == Given::Check && !given.is_multiple_of(align) {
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
        } else if let Some(element) = types::array_element(cx, ty) {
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
            Some(1) if self.has_bools => Ok(Extent::scalar(4)),
            Some(1) => Err(Fault::new("is a bool, which has no size in a buffer; store an integer")),
            Some(width @ (8 | 16 | 32 | 64)) => Ok(Extent::scalar(u64::from(width / 8))),
            _ if types::storage_class(cx, ty) == Some(StorageClass::PhysicalStorageBuffer) => Ok(Extent::scalar(8)),
            _ => Err(Fault::new(format_args!("is a '{}', which has no size in a buffer", cx.display(ty)))),
        }
    }

    fn vector_extent(&self, element: Type, count: u64, packing: LayoutRules) -> Result<Extent, Fault> {
        let scalar = self.scalar_extent(element)?;
        let size = scalar.size.saturating_mul(count);
        let lanes = if packing.aligns_vectors_like_scalars() { 1 } else { count.min(4).next_power_of_two() };
        Ok(Extent { size, end: size, align: scalar.align * lanes, ..scalar })
    }

    /// The vectors that a matrix is stored as, and their number.
    fn matrix_vectors(&self, matrix: MatrixType, style: Style) -> Result<(Extent, u32), Fault> {
        let (lanes, count) =
            if style.row_major { (matrix.columns(), matrix.rows()) } else { (matrix.rows(), matrix.columns()) };
        // In a constant buffer only a vector by itself is aligned like its scalars.
        let packing = if style.packing == LayoutRules::HlslConstants { LayoutRules::Std140 } else { style.packing };
        Ok((self.vector_extent(matrix.column().element(&self.cx), lanes.into(), packing)?, count))
    }

    fn array_extent(&mut self, array: Type, element: Type, style: Style, depth: u32) -> Result<Extent, Fault> {
        let stride = self.stride_at(element, style, style.kept(types::stride(&self.cx, array)), depth)?;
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
        let style = Style { row_major, ..Style::new(outer.packing, outer.given) };
        let inner = types::without_arrays(cx, member.ty);
        let Some(matrix) = MatrixType::of(cx, inner) else {
            return Ok(Style { row_major: row_major && StructType::of(cx, inner).is_some(), ..style });
        };
        let given = style.kept(Decoration::MatrixStride.word_in(cx, member.decorations));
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
            let is_padded = outer.given == Given::Check && member.ty.shape(cx).is_none();
            let padded_end = if is_padded { end.max(start + extent.padded(outer.packing).end) } else { end };
            spans.push(Span { start, end, padded_end, index, member });
            placements.push(placement);
        }
        check_overlap(cx, spans, outer.packing)?;
        if outer.packing.pads_ends() {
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
        let is_relaxed = style.packing.relaxes_vectors() && member.ty.shape(&self.cx).is_some();
        let offset = match style.kept(member.offset(&self.cx)).map(u64::from) {
            Some(given) if is_relaxed && style.given == Given::Check && straddles(given, extent.size) => {
                let rules = style.packing.name();
                return Err(Fault::new(format_args!(
                    "has Offset {given}, where it straddles 16 bytes, which {rules} forbids"
                )));
            }
            Some(given) => {
                let align = if is_relaxed { extent.scalar_align } else { extent.align };
                self.check_alignment("Offset", given, extent, align, style)?;
                given
            }
            None if is_relaxed => place_relaxed_vector(next.ok_or_else(needs_frozen_length)?, extent),
            None => next.ok_or_else(needs_frozen_length)?.next_multiple_of(extent.align),
        };
        narrow(offset + extent.size)?;
        Ok((Placement { offset: offset as u32, style }, extent))
    }
}

/// Whether a vector at this offset touches more 16-byte rows than it must, or is large and starts inside one.
fn straddles(offset: u64, size: u64) -> bool {
    offset % 16 + size.min(16) > 16
}

/// The first offset from `next` on for a vector under relaxed rules. As in DXC, those of 64-bit scalars gain nothing.
fn place_relaxed_vector(next: u64, vector: Extent) -> u64 {
    let offset = next.next_multiple_of(if vector.scalar_align <= 4 { vector.scalar_align } else { vector.align });
    if straddles(offset, vector.size) { offset.next_multiple_of(16) } else { offset }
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
