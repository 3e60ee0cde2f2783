//! Runs one compute shader on buffers and images, as tests and examples do.

mod run;

use crate::{Device, Error};

/// A number that a buffer can hold.
pub trait Scalar: Copy {
    /// Appends the number's bytes.
    fn write(self, bytes: &mut Vec<u8>);
    /// The number that `bytes` spell; they are exactly as many as it has.
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! scalars {
    ($($scalar:ty)*) => {$(
        impl Scalar for $scalar {
            fn write(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_ne_bytes());
            }
            fn read(bytes: &[u8]) -> Self {
                Self::from_ne_bytes(bytes.try_into().expect("one scalar's bytes"))
            }
        }
    )*};
}
scalars!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

fn to_bytes<T: Scalar>(data: &[T]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_of_val(data));
    data.iter().for_each(|scalar| scalar.write(&mut bytes));
    bytes
}

/// The type of an image's texels.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// Four `f32`.
    Rgba32F,
    /// Four `i32`.
    Rgba32I,
    /// Four `u32`.
    Rgba32U,
    /// Four bytes that read as 0.0 to 1.0.
    Rgba8Unorm,
    /// One `f32`.
    R32F,
    /// One `u32`.
    R32U,
}

/// An image and its texels, x fastest.
#[derive(Clone, Debug)]
pub struct Image {
    format: Format,
    extent: Vec<u32>,
    texels: Vec<u8>,
}

impl Image {
    /// An image of as many dimensions, one to three, as `extent` has entries.
    pub fn new<T: Scalar>(format: Format, extent: &[u32], texels: &[T]) -> Self {
        let texel_size = match format {
            Format::Rgba32F | Format::Rgba32I | Format::Rgba32U => 16,
            Format::Rgba8Unorm | Format::R32F | Format::R32U => 4,
        };
        assert!((1..=3).contains(&extent.len()), "an image has one to three dimensions");
        assert_eq!(extent.iter().product::<u32>() as usize * texel_size, size_of_val(texels), "bytes of texels");
        Self { format, extent: extent.to_vec(), texels: to_bytes(texels) }
    }
}

/// What a sampler reads outside the image.
#[derive(Clone, Copy, Debug, Default)]
pub enum Addressing {
    /// The nearest texel.
    #[default]
    ClampToEdge,
    /// Transparent black.
    ClampToBorder,
    /// The image, tiled.
    Repeat,
    /// The image, tiled with every other copy flipped.
    MirroredRepeat,
}

/// How an image is sampled. The default takes the nearest texel at normalized coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// Interpolates between texels.
    pub linear: bool,
    /// Coordinates count texels.
    pub unnormalized: bool,
    /// What lies outside the image.
    pub addressing: Addressing,
}

#[derive(Clone, Debug)]
enum Resource {
    Storage(Vec<u8>),
    /// The storage buffer of an earlier binding of the same set.
    Alias(u32),
    Uniform(Vec<u8>),
    StorageImage(Image),
    SampledImage(Image),
    Sampler(Sampler),
    Combined(Image, Sampler),
}

/// A descriptor set and a binding in it.
type Slot = (u32, u32);

/// One run of a compute shader. By default it is one workgroup of `main`.
///
/// ```no_run
/// # let module = Vec::new();
/// use spirula_vulkan::Dispatch;
/// let buffers = Dispatch::new(&module).storage(0, &[1u32, 2, 3]).groups([3, 1, 1]).run()?;
/// assert_eq!(buffers.read::<u32>(0), [2, 4, 6]);
/// # Ok::<(), spirula_vulkan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dispatch<'a> {
    module: &'a [u8],
    entry: &'a str,
    groups: [u32; 3],
    push_constants: Vec<u8>,
    specializations: Vec<(u32, Vec<u8>)>,
    resources: Vec<(Slot, Resource)>,
    set: u32,
}

impl<'a> Dispatch<'a> {
    /// A run of a SPIR-V binary, which must be valid: drivers do not check.
    pub fn new(module: &'a [u8]) -> Self {
        let (push_constants, specializations, resources) = Default::default();
        Self { module, entry: "main", groups: [1; 3], push_constants, specializations, resources, set: 0 }
    }

    /// Picks the entry point.
    pub fn entry(self, entry: &'a str) -> Self {
        Self { entry, ..self }
    }

    /// Sets the number of workgroups.
    pub fn groups(self, groups: [u32; 3]) -> Self {
        Self { groups, ..self }
    }

    /// Appends to the push constants.
    pub fn push_constants<T: Scalar>(mut self, data: &[T]) -> Self {
        self.push_constants.extend(to_bytes(data));
        self
    }

    /// Sets a specialization constant. A boolean one is a `u32`.
    pub fn specialize<T: Scalar>(mut self, id: u32, value: T) -> Self {
        self.specializations.push((id, to_bytes(&[value])));
        self
    }

    /// Puts the bindings that follow into another descriptor set than 0.
    pub fn set(self, set: u32) -> Self {
        Self { set, ..self }
    }

    /// Binds a storage buffer, which can be read back.
    pub fn storage<T: Scalar>(self, binding: u32, data: &[T]) -> Self {
        self.bind(binding, Resource::Storage(to_bytes(data)))
    }

    /// Binds again the storage buffer that `earlier` has.
    pub fn alias(self, binding: u32, earlier: u32) -> Self {
        self.bind(binding, Resource::Alias(earlier))
    }

    /// Binds a uniform buffer.
    pub fn uniform<T: Scalar>(self, binding: u32, data: &[T]) -> Self {
        self.bind(binding, Resource::Uniform(to_bytes(data)))
    }

    /// Binds a storage image, which can be read back.
    pub fn storage_image(self, binding: u32, image: Image) -> Self {
        self.bind(binding, Resource::StorageImage(image))
    }

    /// Binds an image to be read through a separate sampler, or fetched from.
    pub fn sampled_image(self, binding: u32, image: Image) -> Self {
        self.bind(binding, Resource::SampledImage(image))
    }

    /// Binds a sampler.
    pub fn sampler(self, binding: u32, sampler: Sampler) -> Self {
        self.bind(binding, Resource::Sampler(sampler))
    }

    /// Binds an image together with its sampler, as GLSL's `sampler2D`.
    pub fn combined_image_sampler(self, binding: u32, image: Image, sampler: Sampler) -> Self {
        self.bind(binding, Resource::Combined(image, sampler))
    }

    fn bind(mut self, binding: u32, resource: Resource) -> Self {
        self.resources.push(((self.set, binding), resource));
        self
    }

    /// Runs the shader to its end.
    pub fn run(&self) -> Result<Outputs, Error> {
        run::run(&Device::shared()?.0, self).map(Outputs)
    }
}

/// What the buffers and images hold after a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outputs(Vec<(Slot, Vec<u8>)>);

impl Outputs {
    /// The contents of a binding of set 0. Panics if it is no buffer or image.
    pub fn read<T: Scalar>(&self, binding: u32) -> Vec<T> {
        self.read_in_set(0, binding)
    }

    /// The contents of a binding of any set. Panics if it is no buffer or image.
    pub fn read_in_set<T: Scalar>(&self, set: u32, binding: u32) -> Vec<T> {
        let (_, bytes) = self.0.iter().find(|(slot, _)| *slot == (set, binding)).expect("a bound buffer or image");
        bytes.chunks_exact(size_of::<T>()).map(T::read).collect()
    }
}
