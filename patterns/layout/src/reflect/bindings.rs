//! Descriptors and push-constant ranges: what a pipeline layout is made of.

use spirula::{Attr, Context, OpId, Type};
use spirula_spirv::{
    Decoration, Dim, ImageFormat, ImageType, PlainType, SampledImageType, StorageClass, StructType, TensorType, types,
};

use super::{Element, Length, Reflection, Reflector, Scalar, Stages};

/// A variable that a descriptor, or an array of them, is bound to.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Binding {
    /// The variable's `OpName`.
    pub name: Option<String>,
    /// Its `DescriptorSet`, or 0 if it has none, as under OpenGL.
    pub set: u32,
    /// Its `Binding`.
    pub binding: u32,
    /// `None` if Vulkan has no descriptor for its type.
    pub descriptor_type: Option<DescriptorType>,
    /// How many descriptors it takes. The host chooses that for a runtime array.
    pub count: Length,
    /// What its declaration lets the shader do.
    pub access: Access,
    /// The image, of a descriptor that has one.
    pub image: Option<Image>,
    /// Its `InputAttachmentIndex`.
    pub input_attachment_index: Option<u32>,
    /// Its index in [`Reflection::buffers`], if it is a buffer.
    pub buffer: Option<usize>,
    /// The set and binding of the buffer that counts its elements, as for HLSL's `AppendStructuredBuffer`.
    pub counter: Option<(u32, u32)>,
    /// What HLSL calls its type, if the module has `UserTypeGOOGLE`.
    pub user_type: Option<String>,
    /// The indices of the [entry points](Reflection::entry_points) that use it.
    pub entry_points: Vec<usize>,
    /// The stages of those.
    pub stages: Stages,
}

/// Vulkan's `VkDescriptorType`, whose numbers `as i32` gives. Whether a buffer is dynamic is the host's choice.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "named as in Vulkan")]
pub enum DescriptorType {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    InputAttachment = 10,
    AccelerationStructure = 1_000_150_000,
    Tensor = 1_000_460_000,
}

/// What a shader may do with a resource, by `NonWritable` and `NonReadable`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Access {
    /// It may only ask for its size.
    None,
    /// It may read.
    ReadOnly,
    /// It may write.
    WriteOnly,
    /// It may do both.
    ReadWrite,
}

/// The image of a descriptor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Image {
    /// Its dimensionality.
    pub dim: Dim,
    /// The format that the shader states, or `Unknown`.
    pub format: ImageFormat,
    /// The type of the components that the shader sees.
    pub scalar: Option<Scalar>,
    /// Whether it is a depth image, if the shader says.
    pub is_depth: Option<bool>,
    /// Whether it has layers.
    pub is_arrayed: bool,
    /// Whether it has several samples for each texel.
    pub is_multisampled: bool,
}

/// A `VkPushConstantRange`.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct PushConstants {
    /// The variable's `OpName`.
    pub name: Option<String>,
    /// Where its first member starts, rounded down to a multiple of 4.
    pub offset: u32,
    /// The bytes from there to the end of its last member, rounded up to a multiple of 4.
    pub size: u64,
    /// Its index in [`Reflection::buffers`].
    pub buffer: usize,
    /// The indices of the [entry points](Reflection::entry_points) that use it.
    pub entry_points: Vec<usize>,
    /// The stages of those.
    pub stages: Stages,
}

impl Reflector<'_> {
    /// Adds a variable's descriptor or push constants, if it has any. `users` are the entry points that use it.
    pub(super) fn add_resource(&self, op: OpId, buffer: Option<usize>, users: &[usize], reflection: &mut Reflection) {
        let (cx, attrs) = (self.cx, self.body.attrs(op));
        let Some((class, content)) = self.variable(op) else { return };
        let (name, entry_points) = (self.name(op), users.to_vec());
        let stages = Stages(users.iter().fold(0, |bits, &index| bits | reflection.entry_points[index].stage.0));
        if let (StorageClass::PushConstant, Some(buffer)) = (class, buffer) {
            let layout = &reflection.buffers[buffer].layout;
            let start = match &layout.element {
                Element::Struct(block) => block.members.iter().map(|member| member.offset).min(),
                _ => None,
            };
            let offset = start.unwrap_or(0) / 4 * 4;
            let size = (layout.size - u64::from(offset)).saturating_add(3) / 4 * 4;
            reflection.push_constants.push(PushConstants { name, offset, size, buffer, entry_points, stages });
            return;
        }
        let Some((set, binding)) = set_and_binding(cx, attrs) else { return };
        let resource = types::without_arrays(cx, content);
        let descriptor_type = descriptor_type(cx, class, resource);
        let is_plain_array = buffer.is_some() && StructType::of(cx, resource).is_none();
        let counter =
            self.body.symbol_attr(op, Decoration::CounterBuffer.key()).and_then(|name| self.body.symbol(name));
        reflection.bindings.push(Binding {
            name,
            set,
            binding,
            descriptor_type,
            count: if is_plain_array { Length::fixed(1) } else { Length::product(&self.lengths(content)) },
            access: access(cx, attrs, resource, descriptor_type),
            image: image(cx, resource),
            input_attachment_index: Decoration::InputAttachmentIndex.word_in(cx, attrs),
            buffer,
            counter: counter.and_then(|counter| set_and_binding(cx, self.body.attrs(counter))),
            user_type: self.body.string_attr(op, Decoration::UserTypeGOOGLE.key()).map(String::from),
            entry_points,
            stages,
        });
    }
}

fn set_and_binding(cx: &Context, attrs: Attr) -> Option<(u32, u32)> {
    Some((Decoration::DescriptorSet.word_in(cx, attrs).unwrap_or(0), Decoration::Binding.word_in(cx, attrs)?))
}

fn image_type(cx: &Context, resource: Type) -> Option<ImageType> {
    ImageType::of(cx, SampledImageType::of(cx, resource).map_or(resource, SampledImageType::image))
}

/// After the Vulkan specification's table "Shader Resource and Descriptor Type Correspondence".
fn descriptor_type(cx: &Context, class: StorageClass, resource: Type) -> Option<DescriptorType> {
    use DescriptorType::*;
    if let Some(image) = image_type(cx, resource).map(ImageType::description) {
        let is_storage = image.sampled == Some(false);
        return Some(match image.dim {
            Dim::SubpassData => InputAttachment,
            Dim::Buffer if is_storage => StorageTexelBuffer,
            Dim::Buffer => UniformTexelBuffer,
            _ if SampledImageType::of(cx, resource).is_some() => CombinedImageSampler,
            _ if is_storage => StorageImage,
            _ => SampledImage,
        });
    }
    let is_buffer_block = Decoration::BufferBlock.is_in(cx, spirula_spirv::types::decorations(cx, resource));
    match (class, PlainType::of(cx, resource)) {
        (StorageClass::Uniform, _) if !is_buffer_block => Some(UniformBuffer),
        (StorageClass::Uniform | StorageClass::StorageBuffer, _) => Some(StorageBuffer),
        (_, Some(PlainType::Sampler)) => Some(Sampler),
        (_, Some(PlainType::AccelerationStructure)) => Some(AccelerationStructure),
        _ => TensorType::of(cx, resource).map(|_| Tensor),
    }
}

fn access(cx: &Context, variable: Attr, resource: Type, descriptor_type: Option<DescriptorType>) -> Access {
    use DescriptorType::*;
    // A block has the decoration if each of its members does.
    let has = |decoration: Decoration| {
        let members = StructType::of(cx, resource).map(StructType::members).filter(|members| members.len() > 0);
        decoration.is_in(cx, variable)
            || members.is_some_and(|mut members| members.all(|member| decoration.is_in(cx, member.decorations)))
    };
    let is_storage = matches!(descriptor_type, Some(StorageBuffer | StorageImage | StorageTexelBuffer | Tensor) | None);
    let may_read = !has(Decoration::NonReadable);
    let may_write = is_storage && !has(Decoration::NonWritable);
    match (may_read, may_write) {
        (true, true) => Access::ReadWrite,
        (true, false) => Access::ReadOnly,
        (false, true) => Access::WriteOnly,
        (false, false) => Access::None,
    }
}

fn image(cx: &Context, resource: Type) -> Option<Image> {
    let image = image_type(cx, resource)?.description();
    Some(Image {
        dim: image.dim,
        format: image.format,
        scalar: Scalar::of(cx, image.sampled_type),
        is_depth: image.depth,
        is_arrayed: image.arrayed,
        is_multisampled: image.multisampled,
    })
}
