//! Makes a resource of each distinct literal sampler.
//!
//! Vulkan samples 3D and layered images only with normalized coordinates. Where a kernel samples one with a literal
//! sampler that counts in texels, it gets that sampler's normalized twin, and the coordinates are divided by the size.

use rustc_hash::FxHashMap;
use spirula::{Body, Name, OpId, Result, Rewriter, Type, Value};
use spirula_spirv::{Dim, EnumKind, ImageDescription, ImageType, StorageClass, attrs, keys, ops};

use crate::Options;
use crate::build;
use crate::module::{Kernel, bound, declare, global_variable, named_by, ops_of};
use crate::reflection::{Fact, Reflection};

/// Marks an op whose coordinates the rules are to normalize. It holds the sampler's filter, `nearest` or `linear`.
pub(super) const TEXEL_FILTER: &str = "opencl.texel_filter";

// The bits of a sampler's value in OpenCL C. Those in between hold the addressing mode.
pub(super) const NORMALIZED: u32 = 0x01;
pub(super) const NEAREST: u32 = 0x10;
const LINEAR: u32 = 0x20;

pub(super) struct LiteralSamplers {
    /// The variable for each value, and the type of its address.
    by_mask: FxHashMap<u32, (Name, Type)>,
    set: u32,
    reflection: Reflection,
}

impl LiteralSamplers {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            by_mask: FxHashMap::default(),
            set: if options.clvk { 0 } else { 1 },
            reflection: Reflection::new(options),
        }
    }

    /// Replaces a kernel's literal samplers by loads. Gives those whose coordinates are unnormalized.
    pub(super) fn bind(&mut self, module: &mut Rewriter, kernel: &Kernel) -> Vec<Value> {
        let mut unnormalized = Vec::new();
        for (literal, ty, mask) in module.enter(kernel.function, find_literals) {
            let (name, pointer) = self.variable(module, kernel, ty, mask);
            module.enter(kernel.function, |rw| {
                build::at_entry(rw);
                let address = build::address_of(rw, name, pointer);
                let sampler = build::load(rw, address);
                rw.replace(literal, &[sampler]);
                if mask & NORMALIZED == 0 {
                    unnormalized.push(sampler);
                }
            });
        }
        unnormalized
    }

    fn variable(&mut self, module: &mut Rewriter, kernel: &Kernel, ty: Type, mask: u32) -> (Name, Type) {
        let cx = module.cx();
        let binding = self.by_mask.len() as u32;
        *self.by_mask.entry(mask).or_insert_with(|| {
            self.reflection.add(module, Fact::LiteralSampler, &[], &[self.set, binding, mask], None);
            let (variable, pointer) = global_variable(cx, ty, StorageClass::UniformConstant);
            let variable = bound(cx, variable, [self.set, binding]);
            (declare(module, kernel.function, "literal_sampler", variable), pointer)
        })
    }
}

/// Where a program-scope sampler is an operand of `?:`, clang reads it from a variable that it imports and never defines.
pub(crate) fn refuse_dropped_samplers(function: &Body) -> Result<()> {
    let is_import = |&op: &OpId| match function.kind(op) {
        ops::ADDRESS_OF => true,
        ops::VARIABLE => function.attr(op, "linkage_attributes").is_some(),
        _ => false,
    };
    for op in function.walk().filter(is_import) {
        let address = function.result(op, 0);
        let holds_sampler = build::pointee(function, address).is_some_and(|ty| super::is_sampler(function.cx(), ty));
        if holds_sampler && function.has_uses(address) {
            let why = "names a program-scope sampler whose value clang has dropped; declare it in the kernel";
            return Err(function.error(op, why));
        }
    }
    Ok(())
}

pub(super) fn needs_normalized_coordinates(image: ImageDescription) -> bool {
    image.arrayed || image.dim == Dim::Dim3D
}

/// Each op that stands for a literal sampler, with its type and value. Marks the ops whose coordinates must be normalized.
fn find_literals(rw: &mut Rewriter) -> Vec<(OpId, Type, u32)> {
    let mut literals = Vec::new();
    for op in ops_of(rw, ops::REFERENCE_OF) {
        let named = named_by(rw.view(), op, keys::SPEC_CONST);
        let Some(mask) = named.and_then(|(module, named)| sampler_mask(module, named)) else { continue };
        let sampler = rw.result(op, 0);
        let ty = rw.ty(sampler);
        let users: Vec<OpId> = rw.users(sampler).filter(|&user| rw.kind(user) == ops::SAMPLED_IMAGE).collect();
        let mut is_replaced = false;
        for combined in users {
            let image = ImageType::of(rw.cx(), rw.ty(rw.operand(combined, 0))).map(ImageType::description);
            if mask & NORMALIZED == 0 && image.is_some_and(needs_normalized_coordinates) {
                let filter = rw.cx().string_attr(if mask & NEAREST != 0 { "nearest" } else { "linear" });
                for sample in Vec::from_iter(rw.users(rw.result(combined, 0))) {
                    rw.set_attr(sample, TEXEL_FILTER, filter);
                }
                let twin = build::undef(rw.before(combined), ty);
                rw.set_operand(combined, 1, twin);
                literals.extend(rw.defining_op(twin).map(|placeholder| (placeholder, ty, mask | NORMALIZED)));
                is_replaced = true;
            }
        }
        if is_replaced && !rw.has_uses(sampler) {
            rw.erase(op);
        } else {
            literals.push((op, ty, mask));
        }
    }
    literals
}

/// The value that a `spirv.ConstantSampler` has in OpenCL C.
fn sampler_mask(module: &Body, op: OpId) -> Option<u32> {
    if module.kind(op) != ops::CONSTANT_SAMPLER {
        return None;
    }
    let cx = module.cx();
    let &[addressing, normalized, filter] = module.attr(op, keys::ARGUMENTS)?.as_array(cx)? else { return None };
    let normalized = attrs::as_word(cx, normalized)? & NORMALIZED;
    let addressing = EnumKind::SamplerAddressingMode.value(cx, addressing)? & 7;
    let filter = if EnumKind::SamplerFilterMode.value(cx, filter)? == 0 { NEAREST } else { LINEAR };
    Some(normalized | addressing << 1 | filter)
}
