//! The types whose values a program only passes on: samplers, events, pipes, untyped pointers and their kin.

use spirula::{Context, Mnemonic, Param, Type};

use crate::{AccessQualifier, StorageClass};

macro_rules! plain_types {
    ($($variant:ident = $name:literal;)*) => {
        /// A type that has no parameters.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum PlainType { $(#[doc = concat!("`!", $name, "`")] $variant),* }

        const PLAIN_TYPES: &[(PlainType, Mnemonic)] = &[$((PlainType::$variant, Mnemonic::named($name))),*];
    };
}

plain_types! {
    Sampler = "spirv.sampler";
    AccelerationStructure = "spirv.acceleration_structure_khr";
    RayQuery = "spirv.ray_query_khr";
    HitObject = "spirv.hit_object_ext";
    Event = "spirv.event";
    DeviceEvent = "spirv.device_event";
    ReserveId = "spirv.reserve_id";
    Queue = "spirv.queue";
    PipeStorage = "spirv.pipe_storage";
    NamedBarrier = "spirv.named_barrier";
}

impl PlainType {
    /// The type itself.
    pub fn get(self, cx: &Context) -> Type {
        cx.dialect_type(PLAIN_TYPES[self as usize].1, &[])
    }

    /// Which of these `ty` is, if any.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        PLAIN_TYPES.iter().find(|plain| ty.params(cx, plain.1).is_some()).map(|plain| plain.0)
    }
}

/// `!spirv.untyped_pointer_khr<StorageBuffer>`
#[derive(Clone, Copy, Debug)]
pub struct UntypedPointerType(StorageClass);

impl UntypedPointerType {
    /// `spirv.untyped_pointer_khr`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.untyped_pointer_khr");

    /// The pointer into this storage class.
    pub fn get(cx: &Context, storage_class: StorageClass) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[storage_class.attr(cx).into()])
    }

    /// The handle of `ty`, if it is an untyped pointer.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        StorageClass::of(cx, ty.params(cx, Self::MNEMONIC)?.first()?.as_attr()?).map(Self)
    }

    /// Where it points.
    pub fn storage_class(self) -> StorageClass {
        self.0
    }
}

/// `!spirv.pipe<ReadOnly>`
#[derive(Clone, Copy, Debug)]
pub struct PipeType(AccessQualifier);

impl PipeType {
    /// `spirv.pipe`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.pipe");

    /// The pipe that a kernel may use in this way.
    pub fn get(cx: &Context, access: AccessQualifier) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[access.attr(cx).into()])
    }

    /// The handle of `ty`, if it is a pipe.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        AccessQualifier::of(cx, ty.params(cx, Self::MNEMONIC)?.first()?.as_attr()?).map(Self)
    }

    /// How a kernel may use it.
    pub fn access(self) -> AccessQualifier {
        self.0
    }
}

/// `!spirv.arm.tensor<2x?xf32>`
#[derive(Clone, Copy, Debug)]
pub struct TensorType<'a> {
    element: Type,
    dimensions: &'a [Param],
}

impl<'a> TensorType<'a> {
    /// The tensor of this shape, where `None` is an unknown size. With no dimensions, the rank is unknown.
    pub fn get(cx: &Context, element: Type, shape: &[Option<u32>]) -> Type {
        let sizes = shape.iter().map(|size| Param::Int(size.map_or(-1, i64::from)));
        cx.dialect_type(super::TENSOR, &[element.into()].into_iter().chain(sizes).collect::<Vec<_>>())
    }

    /// The handle of `ty`, if it is a tensor.
    pub fn of(cx: &'a Context, ty: Type) -> Option<Self> {
        let (&[Param::Type(element), ref dimensions @ ..], _) = super::parts(cx, ty, super::TENSOR)? else {
            return None;
        };
        Some(Self { element, dimensions })
    }

    /// The type of an element.
    pub fn element(self) -> Type {
        self.element
    }

    /// The size of each dimension, where it is known.
    pub fn shape(self) -> impl ExactSizeIterator<Item = Option<u32>> + 'a {
        self.dimensions.iter().map(|size| size.as_int()?.try_into().ok().filter(|&size| size > 0))
    }
}
