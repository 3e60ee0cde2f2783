//! What the lowerings need to know of the target, and the SPIR-V types that stand for values on it.

use spirula::convert::TypeConverter;
use spirula::num::FloatKind;
use spirula::{Context, Refusal, Rewriter, Type, TypeKind};
use spirula_gpu::MatrixType;
use spirula_spirv::{Capability, TargetEnv, Version};

use crate::gpu::matrix_type;
use crate::{Options, memory};

/// The most lanes that a vector may have, since each becomes a value.
const MAX_LANES: i64 = 1 << 14;

/// The name of an extension, and the version of SPIR-V that includes it.
type Extension = (&'static str, Option<Version>);

const DOT_PRODUCTS: Option<Extension> = Some(("SPV_KHR_integer_dot_product", Some(Version::V1_6)));

/// The optional capabilities that some lowering uses.
const OPTIONAL: [(Capability, Option<Extension>); 20] = [
    (Capability::DotProduct, DOT_PRODUCTS),
    (Capability::DotProductInput4x8Bit, DOT_PRODUCTS),
    (Capability::DotProductInput4x8BitPacked, DOT_PRODUCTS),
    (Capability::Int8, None),
    (Capability::Int16, None),
    (Capability::Int64, None),
    (Capability::Float16, None),
    (Capability::Float64, None),
    (Capability::Int64Atomics, None),
    (Capability::StorageBuffer8BitAccess, Some(("SPV_KHR_8bit_storage", Some(Version::V1_5)))),
    (Capability::StorageBuffer16BitAccess, Some(("SPV_KHR_16bit_storage", Some(Version::V1_3)))),
    (Capability::AtomicFloat32AddEXT, Some(("SPV_EXT_shader_atomic_float_add", None))),
    (Capability::GroupNonUniform, None),
    (Capability::GroupNonUniformArithmetic, None),
    (Capability::GroupNonUniformBallot, None),
    (Capability::GroupNonUniformClustered, None),
    (Capability::GroupNonUniformRotateKHR, Some(("SPV_KHR_subgroup_rotate", None))),
    (Capability::CooperativeMatrixKHR, Some(("SPV_KHR_cooperative_matrix", None))),
    (Capability::GroupNonUniformShuffle, None),
    (Capability::GroupNonUniformShuffleRelative, None),
];

/// The optional parts of Vulkan that may be used, and the type that stands for `index`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Features {
    /// By row of [`OPTIONAL`].
    offered: [bool; OPTIONAL.len()],
    pub(crate) index: Type,
    /// Whether 64-bit numbers that the target lacks are held in words. Only a whole kernel can be lowered so.
    emulates_64_bits: bool,
    narrows_f64: bool,
    pub(crate) has_debug_printf: bool,
}

impl Features {
    /// The features of the target for the rewriter's body. Where none is stated, all may be used.
    pub(crate) fn of(rw: &Rewriter, options: Options) -> Self {
        Self::new(TargetEnv::of(rw).as_ref(), options)
    }

    pub(crate) fn new(target: Option<&TargetEnv>, options: Options) -> Self {
        let offered = OPTIONAL.map(|(capability, extension)| {
            target.is_none_or(|target| {
                let is_core = |since: Option<Version>| since.is_some_and(|since| since <= target.version());
                target.allows(capability)
                    && extension.is_none_or(|(name, since)| is_core(since) || target.allows_extension(name))
            })
        });
        let has_debug_printf = target.is_none_or(|target| {
            target.version() >= Version::V1_6 || target.allows_extension("SPV_KHR_non_semantic_info")
        });
        let (index, narrows_f64) = (options.index_type(), options.narrows_f64);
        Self { offered, index, emulates_64_bits: false, narrows_f64, has_debug_printf }
    }

    pub(crate) fn emulating_64_bits(self, emulates_64_bits: bool) -> Self {
        Self { emulates_64_bits, ..self }
    }

    /// Whether the 64-bit integers that the lowering makes are then split into pairs of words.
    pub(crate) fn splits_int64(self) -> bool {
        self.emulates_64_bits && !self.has(Capability::Int64)
    }

    /// Refuses arithmetic on an `f64` that is held in an integer, unless it may be done in `f32`.
    pub(crate) fn require_narrowing(self) -> Result<(), Refusal> {
        let why = "the target lacks the capability Float64; the option narrow-f64 computes in f32 instead";
        if self.narrows_f64 { Ok(()) } else { Err(why.into()) }
    }

    pub(crate) fn has(self, capability: Capability) -> bool {
        OPTIONAL.iter().zip(self.offered).any(|(row, offered)| row.0 == capability && offered)
    }

    pub(crate) fn require(self, capability: Capability) -> Result<(), Refusal> {
        if self.has(capability) { Ok(()) } else { Err(format!("the target lacks the capability {capability}").into()) }
    }

    pub(crate) fn type_converter(self) -> TypeConverter {
        TypeConverter::one_to_many(move |cx, ty| self.convert(cx, ty))
    }

    /// A vector that SPIR-V lacks becomes its lanes. A function is a number that a call switches on.
    fn convert(self, cx: &Context, ty: Type) -> Result<Vec<Type>, Refusal> {
        Ok(match ty.kind(cx) {
            TypeKind::Vector { element, .. } => {
                let count = lane_count(cx, ty)?;
                let lane = self.scalar(cx, *element)?;
                if is_short_vector(cx, ty) { vec![ty.with_element(cx, lane)] } else { vec![lane; count] }
            }
            TypeKind::MemRef { .. } => vec![memory::default_pointer(cx, self, ty)?],
            TypeKind::Function(..) => vec![self.scalar(cx, Type::INDEX)?],
            TypeKind::Dialect(_) if let Some(matrix) = MatrixType::of(cx, ty) => vec![matrix_type(cx, self, matrix)?],
            TypeKind::Dialect(_) if cx.display(ty).starts_with("!spirv.") => vec![ty],
            _ => vec![self.scalar(cx, ty)?],
        })
    }

    /// The type whose low bits hold a number of type `ty`.
    pub(crate) fn scalar(self, cx: &Context, ty: Type) -> Result<Type, Refusal> {
        match *ty.kind(cx) {
            _ if ty == Type::I1 => Ok(ty),
            TypeKind::Index if self.index == Type::I64 => self.require(Capability::Int64).map(|()| self.index),
            TypeKind::Index => Ok(self.index),
            TypeKind::Int(32, _) | TypeKind::Float(FloatKind::F32) => Ok(ty),
            TypeKind::Int(64, _) => self.integer(64).map(|_| ty),
            TypeKind::Int(width, _) => self.integer(width),
            TypeKind::Float(FloatKind::F64) if self.has(Capability::Float64) || !self.emulates_64_bits => {
                self.require(Capability::Float64).map(|()| ty)
            }
            TypeKind::Float(FloatKind::F16) if self.has(Capability::Float16) => Ok(ty),
            TypeKind::Float(kind) => self.integer(kind.width()),
            _ => Err("Vulkan has no such type".into()),
        }
    }

    fn integer(self, width: u32) -> Result<Type, Refusal> {
        match width {
            8 if self.has(Capability::Int8) => Ok(Type::I8),
            16 if self.has(Capability::Int16) => Ok(Type::I16),
            1..=32 => Ok(Type::I32),
            33..=64 if self.emulates_64_bits => Ok(Type::I64),
            33..=64 => self.require(Capability::Int64).map(|()| Type::I64),
            _ => Err("Vulkan's numbers have 1 to 64 bits".into()),
        }
    }

    /// The width of a number of type `ty`, or of its lanes.
    pub(crate) fn width(self, cx: &Context, ty: Type) -> u32 {
        let scalar = ty.element(cx);
        if scalar == Type::INDEX { self.index } else { scalar }.bit_width(cx).unwrap_or(0)
    }
}

/// Whether SPIR-V has vectors of this shape.
pub(crate) fn is_short_vector(cx: &Context, ty: Type) -> bool {
    matches!(ty.kind(cx), TypeKind::Vector { shape, scalable, .. } if matches!(**shape, [2..=4]) && !scalable[0])
}

/// The number of lanes in a vector. Any other type has one.
pub(crate) fn lane_count(cx: &Context, ty: Type) -> Result<usize, Refusal> {
    let TypeKind::Vector { shape, scalable, .. } = ty.kind(cx) else { return Ok(1) };
    if scalable.contains(&true) {
        return Err("Vulkan has no scalable vectors".into());
    }
    match shape.iter().fold(1_i64, |count, &size| count.saturating_mul(size)) {
        count @ 1..=MAX_LANES => Ok(count as usize),
        _ => Err(format!("a vector may have at most {MAX_LANES} lanes").into()),
    }
}
