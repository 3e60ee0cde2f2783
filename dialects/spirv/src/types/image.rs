//! Image types.

use spirula::{Context, Mnemonic, Param, Type};

use crate::{AccessQualifier, Dim, ImageFormat};

/// The operands of `OpTypeImage`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct ImageDescription {
    /// The type of a texel's components, or `none`.
    pub sampled_type: Type,
    /// Its dimensionality.
    pub dim: Dim,
    /// Whether it is a depth image, if that is known.
    pub depth: Option<bool>,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples for each texel.
    pub multisampled: bool,
    /// Whether it is used with a sampler or as a storage image, if that is known.
    pub sampled: Option<bool>,
    /// The format of a texel.
    pub format: ImageFormat,
    /// How a kernel may use it.
    pub access: Option<AccessQualifier>,
}

impl ImageDescription {
    /// A sampled image of unknown format, with no depth, layers or multisampling.
    pub fn new(sampled_type: Type, dim: Dim) -> Self {
        let depth = Some(false);
        let sampled = Some(true);
        let format = ImageFormat::Unknown;
        Self { sampled_type, dim, depth, arrayed: false, multisampled: false, sampled, format, access: None }
    }
}

/// `!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>`
#[derive(Clone, Copy, Debug)]
pub struct ImageType(ImageDescription);

impl ImageType {
    /// `spirv.image`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.image");

    /// The image type of this description.
    pub fn get(cx: &Context, image: ImageDescription) -> Type {
        let mut params = vec![
            image.sampled_type.into(),
            image.dim.attr(cx).into(),
            Param::Int(image.depth.map_or(2, i64::from)),
            Param::Int(image.arrayed.into()),
            Param::Int(image.multisampled.into()),
            Param::Int(image.sampled.map_or(0, |sampled| if sampled { 1 } else { 2 })),
            image.format.attr(cx).into(),
        ];
        params.extend(image.access.map(|access| Param::Attr(access.attr(cx))));
        cx.dialect_type(Self::MNEMONIC, &params)
    }

    /// The handle of `ty`, if it is an image.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let (params, _) = super::parts(cx, ty, Self::MNEMONIC)?;
        let number = |i: usize| params.get(i)?.as_int();
        let attr = |i: usize| params.get(i)?.as_attr();
        Some(Self(ImageDescription {
            sampled_type: params.first()?.as_type()?,
            dim: Dim::of(cx, attr(1)?)?,
            depth: number(2).map(|depth| (depth != 2).then_some(depth == 1))?,
            arrayed: number(3)? != 0,
            multisampled: number(4)? != 0,
            sampled: number(5).map(|sampled| (sampled != 0).then_some(sampled == 1))?,
            format: ImageFormat::of(cx, attr(6)?)?,
            access: attr(7).and_then(|access| AccessQualifier::of(cx, access)),
        }))
    }

    /// Its operands.
    pub fn description(self) -> ImageDescription {
        self.0
    }
}

/// `!spirv.sampled_image<image>`
#[derive(Clone, Copy, Debug)]
pub struct SampledImageType {
    image: Type,
}

impl SampledImageType {
    /// `spirv.sampled_image`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.sampled_image");

    /// The type of `image` combined with a sampler.
    pub fn get(cx: &Context, image: Type) -> Type {
        cx.dialect_type(Self::MNEMONIC, &[image.into()])
    }

    /// The handle of `ty`, if it is a sampled image.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        Some(Self { image: ty.params(cx, Self::MNEMONIC)?.first()?.as_type()? })
    }

    /// The type of its image.
    pub fn image(self) -> Type {
        self.image
    }
}
