//! Decorates the variables whose memory a kernel shares: between its arguments, or between its invocations.
//!
//! A shader may assume that different variables do not overlap, unless they are `Aliased`. And a barrier makes one
//! invocation's writes visible to another only in variables that are `Coherent`. OpenCL promises both by default.

use spirula::Body;
use spirula_legalize::buffer::semantics_of;
use spirula_spirv::{Decoration, FunctionParameterAttribute, MemorySemantics, ops};

use super::{Argument, Kind};
use crate::module::{Kernel, has_attribute, parameter_attrs};
use crate::reflection::Fact;

/// What one kernel does with its storage images.
pub(super) struct Sharing {
    images_may_overlap: bool,
    images_cross_barrier: bool,
}

impl Sharing {
    pub(super) fn new(module: &Body, kernel: &Kernel, arguments: &[Argument]) -> Self {
        let body = module.inner(kernel.function).expect("a kernel has a body");
        let images = || arguments.iter().filter(|image| is_storage_image(image) && body.has_uses(image.value));
        let is_any_written = images().any(|image| body.users(image.value).any(|op| body.kind(op) == ops::IMAGE_WRITE));
        let orders_images = |op| semantics_of(body, op).contains(MemorySemantics::ImageMemory);
        Sharing {
            images_may_overlap: is_any_written && images().count() > 1,
            images_cross_barrier: is_any_written && body.walk().any(orders_images),
        }
    }

    /// The decorations of an argument's variable. Every buffer that may overlap another is marked `Aliased` here.
    /// `--opencl-lower-pointers`, which knows how buffers are accessed, keeps that mark only where it matters.
    pub(super) fn decorations(&self, module: &Body, kernel: &Kernel, argument: &Argument) -> Vec<Decoration> {
        let attrs = parameter_attrs(module, kernel.function, argument.ordinal as usize);
        let is_restrict = has_attribute(module.cx(), attrs, FunctionParameterAttribute::NoAlias);
        let is_plain_buffer = matches!(argument.kind, Kind::Buffer) && !is_restrict;
        let mut decorations = Vec::new();
        if is_plain_buffer || is_storage_image(argument) && self.images_may_overlap {
            decorations.push(Decoration::Aliased);
        }
        if is_storage_image(argument) && self.images_cross_barrier {
            decorations.push(Decoration::Coherent);
        }
        decorations
    }
}

fn is_storage_image(argument: &Argument) -> bool {
    matches!(argument.kind, Kind::Handle(Fact::ArgumentStorageImage | Fact::ArgumentStorageTexelBuffer))
}
