//! How the elements of a memref lie in a buffer: a struct that holds one array of *units*.
//!
//! A unit is an element where the target can store one. Otherwise it is a lane of an element, or an integer that holds
//! the bits of one or more lanes. The bytes are the same either way.

use spirula::{AffineExpr, Attr, AttrKind, Context, DYNAMIC, Mnemonic, Refusal, Type, TypeKind};
use spirula_gpu as gpu;
use spirula_memref as memref;
use spirula_spirv::{ArrayType, Capability, Member, PointerType, RuntimeArrayType, StorageClass, StructType, types};

use crate::features::{Features, is_short_vector, lane_count};
use crate::indices::USE_64_BITS;

const ADDRESS_SPACE: Mnemonic = Mnemonic::named("gpu.address_space");

/// The alignment of each element of an array in a uniform buffer, in bits.
const UNIFORM_ROW: u32 = 128;

pub(super) fn shape(cx: &Context, ty: Type) -> Result<&[i64], Refusal> {
    ty.shape(cx).ok_or_else(|| "Vulkan has no unranked memrefs, since a buffer does not tell its rank".into())
}

pub(super) fn strides_and_offset(cx: &Context, ty: Type) -> Result<(Vec<i64>, i64), Refusal> {
    shape(cx, ty)?;
    let strides = memref::strides(cx, ty).or_else(|| Some((permuted_strides(cx, ty)?, 0)));
    strides.ok_or_else(|| "the layout of a memref must have strides, or permute a static shape".into())
}

/// The strides of a layout such as `(i, j) -> (j, i)`.
fn permuted_strides(cx: &Context, ty: Type) -> Option<Vec<i64>> {
    let TypeKind::MemRef { shape: Some(shape), layout: Some(layout), .. } = ty.kind(cx) else { return None };
    let AttrKind::AffineMap(map) = layout.kind(cx) else { return None };
    let mut strides = vec![None; shape.len()];
    let mut stride = 1_i64;
    for result in map.results.iter().rev() {
        let &AffineExpr::Dim(axis) = result else { return None };
        let size = shape.get(axis as usize).filter(|&&size| size != DYNAMIC && strides[axis as usize].is_none())?;
        strides[axis as usize] = Some(stride);
        stride = stride.checked_mul(*size)?;
    }
    strides.into_iter().collect()
}

/// The storage class for a memref's memory space. The numbers mean what they do in MLIR, except that 1 is global
/// memory, as it is on GPUs.
pub(crate) fn storage_class(cx: &Context, ty: Type) -> Result<StorageClass, Refusal> {
    let &TypeKind::MemRef { space: Some(space), .. } = ty.kind(cx) else { return Ok(StorageClass::StorageBuffer) };
    let named =
        space.params(cx, ADDRESS_SPACE).and_then(|params| gpu::ADDRESS_SPACES.keyword(params.first()?.as_int()?));
    let class = match (space.as_int(cx), named) {
        (Some(0 | 1), _) | (_, Some("global")) => Some(StorageClass::StorageBuffer),
        (Some(3), _) | (_, Some("workgroup")) => Some(StorageClass::Workgroup),
        (Some(4), _) => Some(StorageClass::Uniform),
        (Some(5), _) | (_, Some("private")) => Some(StorageClass::Private),
        (Some(6), _) => Some(StorageClass::Function),
        (Some(7), _) => Some(StorageClass::PushConstant),
        (Some(_), _) => None,
        _ => StorageClass::of(cx, space)
            .filter(|&class| is_bound(class) || is_own(class) || class == StorageClass::Workgroup),
    };
    class.ok_or_else(|| format!("Vulkan has no buffers in the memory space {}", cx.display(space)).into())
}

/// Whether the host provides the memory, so that it has an explicit layout.
fn is_bound(class: StorageClass) -> bool {
    matches!(class, StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant)
}

/// Whether only one invocation sees the memory.
pub(super) fn is_own(class: StorageClass) -> bool {
    matches!(class, StorageClass::Function | StorageClass::Private)
}

/// How many elements a memref of this type reaches, if the type tells.
pub(super) fn extent(cx: &Context, ty: Type) -> Result<Option<u128>, Refusal> {
    let (shape, (strides, offset)) = (shape(cx, ty)?, strides_and_offset(cx, ty)?);
    if shape.iter().chain(&strides).chain([&offset]).any(|&number| number == DYNAMIC) {
        return Ok(None);
    }
    Ok(Some(least_extent(shape, &strides, offset)))
}

/// How many elements a layout reaches at least, whatever its dynamic numbers are.
fn least_extent(shape: &[i64], strides: &[i64], offset: i64) -> u128 {
    let reach = |(&size, &stride): (&i64, &i64)| (size.max(1) - 1) as u128 * stride.max(0) as u128;
    shape.iter().zip(strides).map(reach).fold(offset.max(0) as u128 + 1, u128::saturating_add)
}

/// Refuses a memref type whose lanes a 32-bit `index` cannot count.
pub(super) fn check_index_width(cx: &Context, features: Features, ty: Type) -> Result<(), Refusal> {
    let (strides, offset) = strides_and_offset(cx, ty)?;
    let lanes =
        least_extent(shape(cx, ty)?, &strides, offset).saturating_mul(padded_lanes(cx, ty.element(cx))? as u128);
    if features.index == Type::I32 && lanes > i32::MAX as u128 {
        return Err(format!("its memory spans {lanes} numbers, but {USE_64_BITS}").into());
    }
    Ok(())
}

/// The type of pointer that a memref becomes in the signature of a function.
pub(crate) fn default_pointer(cx: &Context, features: Features, ty: Type) -> Result<Type, Refusal> {
    let storage = Storage::choose(cx, features, ty.element(cx), storage_class(cx, ty)?, Access::Write)?;
    check_index_width(cx, features, ty)?;
    storage.pointer(cx, extent(cx, ty)?)
}

/// The most demanding thing that is done with a buffer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    #[default]
    Read,
    Write,
    /// An atomic update that compares and swaps whole words, or a `memref.view`, which needs words too.
    Swap,
}

#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub(super) class: StorageClass,
    pub(super) unit: Type,
    /// The type, before conversion, of what is read or written at once: an element or a lane.
    pub(super) part: Type,
    /// How many parts an element takes.
    pub(super) parts: i64,
    /// How many bits a part takes in memory.
    pub(super) part_bits: u32,
    /// How many bits of memory a unit stands for.
    pub(super) unit_bits: u32,
    /// Whether a unit is simply a converted part.
    pub(super) is_plain: bool,
    /// If this is more than 1, the array holds rows of so many units. They are arrays in a table that is too long for
    /// one instruction. Elsewhere they are vectors: for whole accesses, or so that a uniform buffer has no gaps.
    pub(super) units_per_row: i64,
    /// Whether each unit is a 64-bit integer that the array holds as two words. Rows then count words.
    pub(super) is_split: bool,
}

/// The bits that a number takes in memory: a byte for `i1`, 2 or 4 if it has so many, and else a power of two in bytes.
fn stored_bits(cx: &Context, features: Features, ty: Type) -> u32 {
    match features.width(cx, ty) {
        width @ (2 | 4) => width,
        width => width.max(8).next_power_of_two(),
    }
}

fn is_split(cx: &Context, features: Features, converted: Type) -> bool {
    features.splits_int64() && converted.int_width(cx) == Some(64)
}

fn converted_lane(cx: &Context, features: Features, element: Type) -> Result<Type, Refusal> {
    lane_count(cx, element)?;
    features.scalar(cx, if element.is_vector(cx) { element.element(cx) } else { element })
}

/// Where a lane is within an element in memory. Each row of a vector is padded to a power of two of lanes.
pub(super) fn padded_lane(cx: &Context, element: Type, lane: i64) -> i64 {
    let row = element.shape(cx).and_then(|shape| shape.last().copied()).unwrap_or(1);
    let padded_row = (row as u64).next_power_of_two() as i64;
    lane / row * padded_row + lane % row
}

/// How many lanes an element takes in memory.
pub(super) fn padded_lanes(cx: &Context, element: Type) -> Result<i64, Refusal> {
    Ok(padded_lane(cx, element, lane_count(cx, element)? as i64))
}

/// How many bits an element takes in memory.
pub(crate) fn element_bits(cx: &Context, features: Features, element: Type) -> Result<i64, Refusal> {
    Ok(padded_lanes(cx, element)? * i64::from(stored_bits(cx, features, element)))
}

impl Storage {
    /// The storage for elements of a type.
    pub(super) fn choose(
        cx: &Context,
        features: Features,
        element: Type,
        class: StorageClass,
        access: Access,
    ) -> Result<Self, Refusal> {
        let in_words = access == Access::Swap;
        let converted = converted_lane(cx, features, element)?;
        let bits = stored_bits(cx, features, element);
        let has_narrow_access = match (class, bits) {
            // A store to part of a byte must be atomic, and Vulkan has no atomics on bytes.
            (StorageClass::StorageBuffer, 2 | 4) if access != Access::Read => false,
            (StorageClass::StorageBuffer, 2 | 4 | 8) => features.has(Capability::StorageBuffer8BitAccess),
            (StorageClass::StorageBuffer, 16) => features.has(Capability::StorageBuffer16BitAccess),
            (StorageClass::Workgroup, _) => converted.bit_width(cx) == Some(bits),
            _ => false,
        };
        let is_exact = converted.bit_width(cx) == Some(bits) && features.width(cx, element) == bits;
        let lane = if is_own(class) {
            converted
        } else if in_words || bits < 32 && !has_narrow_access {
            features.scalar(cx, cx.int_type(bits.max(32)))?
        } else if is_exact {
            converted
        } else {
            cx.int_type(bits.max(8))
        };
        let may_be_vector = is_short_vector(cx, element)
            && class != StorageClass::Uniform
            && !in_words
            && !is_split(cx, features, converted);
        let is_vector = may_be_vector && (is_own(class) || is_exact && bits >= 32);
        let unit = if is_vector { element.with_element(cx, lane) } else { lane };
        Self::new(cx, features, element, class, unit)
    }

    /// The storage in which elements are packed into words, whatever the target could store. A lane may be wider.
    pub(super) fn in_words(
        cx: &Context,
        features: Features,
        element: Type,
        class: StorageClass,
    ) -> Result<Self, Refusal> {
        let is_plain = converted_lane(cx, features, element)? == Type::I32 && features.width(cx, element) == 32;
        let (part, parts, part_bits) =
            (element.element(cx), padded_lanes(cx, element)?, stored_bits(cx, features, element));
        let (unit, unit_bits) = (Type::I32, 32);
        Ok(Self { class, unit, part, parts, part_bits, unit_bits, is_plain, units_per_row: 1, is_split: false })
    }

    /// The storage that a pointer type describes. This is the inverse of [`Self::pointer`].
    pub(super) fn behind(cx: &Context, features: Features, element: Type, pointer: Type) -> Result<Self, Refusal> {
        let parts = PointerType::of(cx, pointer).and_then(|pointer| {
            Some((pointer.storage_class(), types::element(cx, types::element(cx, pointer.pointee(), 0)?, 0)?))
        });
        let (class, unit) =
            parts.ok_or("a memref stands for a pointer to something other than a struct of an array")?;
        if let Some(row) = ArrayType::of(cx, unit).filter(|_| class == StorageClass::Private) {
            let units_per_row = row.length().unwrap_or(1) as i64;
            return Ok(Self { units_per_row, ..Self::new(cx, features, element, class, row.element())? });
        }
        let has_rows = class == StorageClass::Uniform || !element.is_vector(cx);
        if let Some(&[units_per_row]) = unit.shape(cx).filter(|_| has_rows) {
            return Ok(Self { units_per_row, ..Self::new(cx, features, element, class, unit.element(cx))? });
        }
        Self::new(cx, features, element, class, unit)
    }

    pub(super) fn new(
        cx: &Context,
        features: Features,
        element: Type,
        class: StorageClass,
        unit: Type,
    ) -> Result<Self, Refusal> {
        let converted = converted_lane(cx, features, element)?;
        let is_split = is_split(cx, features, converted);
        let unit = if is_split { converted } else { unit };
        let scalar = element.element(cx);
        let bits = stored_bits(cx, features, element);
        let lanes = padded_lanes(cx, element)?;
        if unit.is_vector(cx) {
            let unit_bits = bits * lanes as u32;
            return Ok(Self {
                class,
                unit,
                part: element,
                parts: 1,
                part_bits: unit_bits,
                unit_bits,
                is_plain: true,
                units_per_row: 1,
                is_split,
            });
        }
        let unit_bits = if is_own(class) { bits } else { unit.bit_width(cx).unwrap_or(0) };
        let is_plain = unit == converted && (is_own(class) || unit_bits == bits && features.width(cx, scalar) == bits);
        if !is_plain && (unit.int_width(cx).is_none() || unit_bits < bits || is_own(class)) {
            return Err(format!("a buffer of '{}' cannot hold '{}'", cx.display(unit), cx.display(element)).into());
        }
        let scalar_bits = if is_split { 32 } else { unit_bits };
        let units_per_row = if class == StorageClass::Uniform { (UNIFORM_ROW / scalar_bits).into() } else { 1 };
        let (part, parts, part_bits) = (scalar, lanes, bits);
        Ok(Self { class, unit, part, parts, part_bits, unit_bits, is_plain, units_per_row, is_split })
    }

    /// The storage as the array is declared: with words as its units and parts, if it is split.
    pub(super) fn declared(self) -> Self {
        if !self.is_split {
            return self;
        }
        let (unit, part, parts) = (Type::I32, Type::I32, 2 * self.parts);
        Self { unit, part, parts, part_bits: 32, unit_bits: 32, is_plain: true, is_split: false, ..self }
    }

    pub(super) fn parts_per_unit(self) -> i64 {
        (self.unit_bits / self.part_bits).into()
    }

    /// The pointer to a buffer that holds so many elements, or as many as the host gives it.
    pub(super) fn pointer(self, cx: &Context, extent: Option<u128>) -> Result<Type, Refusal> {
        if self.is_split {
            return self.declared().pointer(cx, extent);
        }
        let per_row = self.units_per_row;
        let row = match self.class {
            _ if per_row == 1 => self.unit,
            StorageClass::Private => ArrayType::get(cx, self.unit, per_row as u32),
            _ => cx.vector_type(&[per_row], self.unit),
        };
        let array = match extent {
            None if self.class == StorageClass::StorageBuffer => RuntimeArrayType::get(cx, row),
            None => return Err(format!("Vulkan needs to know the size of {} memory before it runs", self.class).into()),
            Some(elements) => {
                let parts = u32::try_from(elements.saturating_mul(self.parts as u128));
                let parts = parts.map_err(|_| "Vulkan has no buffer of 2^32 elements or more")?;
                ArrayType::get(cx, row, parts.div_ceil((self.parts_per_unit() * per_row) as u32))
            }
        };
        let member = match is_bound(self.class) {
            true => Member::new(types::with_stride(cx, array, Some(self.unit_bits / 8 * per_row as u32))).at(cx, 0),
            false => Member::new(array),
        };
        Ok(PointerType::get(cx, StructType::get(cx, "", &[member], Attr::EMPTY_DICT), self.class))
    }
}
