//! `--opencl-lower-images`: gives each image a texel type and a use, and makes resources of literal samplers.
//!
//! Vulkan cannot choose between descriptors. So a value that may be one of several images or samplers becomes the
//! number of the one that it is, and each use branches on that. `rules/images.rules` then converts the uses.

mod accesses;
mod samplers;
mod told;

use rustc_hash::FxHashMap;
use spirula::rules::RuleSet;
use spirula::{Body, Context, Mnemonic, OpId, Result, Rewriter, Type, Value};
use spirula_legalize::LazyRules;
use spirula_spirv::{
    AccessQualifier, ExecutionModel, ImageDescription, ImageOperands, ImageType, StorageClass, cfg, flatten_regions,
    ops, types,
};

use crate::Options;
use crate::build::{self, at_entry, dispatch, int};
use crate::module::{Kernel, erase_unused, ops_of, retype_kernel};
use crate::reflection::Fact;
use accesses::{Access, copy_access, copy_scaled_by_mask, description, find_accesses, image_operands, texel};
pub(crate) use samplers::refuse_dropped_samplers;
use samplers::{LiteralSamplers, needs_normalized_coordinates};
use told::Told;

pub(crate) fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    rules.load_lazily("images.rules", include_str!("../../rules/images.rules"))?;
    Ok(rules)
}

pub(crate) fn is_sampler(cx: &Context, ty: Type) -> bool {
    ty.params(cx, Mnemonic::named("spirv.sampler")).is_some()
}

fn is_handle(cx: &Context, ty: Type) -> bool {
    is_sampler(cx, ty) || ImageType::of(cx, ty).is_some()
}

pub(crate) fn lower(module: &mut Rewriter, rules: &LazyRules, options: &Options) -> Result<()> {
    let mut literals = LiteralSamplers::new(options);
    for kernel in Kernel::all(module, ExecutionModel::Kernel)? {
        let unnormalized = literals.bind(module, &kernel);
        let told = module.enter(kernel.function, |rw| lower_kernel(rw, &kernel, &unnormalized, rules, options))?;
        told.mark(module, &kernel);
        retype_kernel(module, kernel.function);
    }
    erase_unused(module, |module, op| module.kind(op) == ops::CONSTANT_SAMPLER);
    Ok(())
}

/// Gives each use of an image or sampler a load of its own from `address`. SPIR-V lets only the block that loads one
/// use it, and a load right before its use stays in that block however blocks are split later.
pub(crate) fn load_at_each_use(rw: &mut Rewriter, handle: Value, address: Value) {
    for at in rw.uses(handle).collect::<Vec<_>>() {
        let user = rw.user(at);
        rw.before(user);
        if let Some(block) = rw.parent_block(user).filter(|_| rw.as_edge_arg(at).is_some()) {
            let end = cfg::end_of(rw, block);
            rw.at(end);
        }
        let loaded = build::load(rw, address);
        rw.set_use(at, loaded);
    }
}

/// The images and samplers of one kernel.
struct Handles {
    /// The parameters and the literal samplers.
    sources: Vec<Value>,
    /// For each value, the sources that it may be, in order.
    choices: FxHashMap<Value, Vec<usize>>,
}

impl Handles {
    fn find(body: &Body) -> Self {
        let parameters = body.parameters().iter().copied();
        let is_literal = |&op: &OpId| build::class_of(body, body.operand(op, 0)) == Some(StorageClass::UniformConstant);
        let literals = ops_of(body, ops::LOAD).into_iter().filter(is_literal).map(|op| body.result(op, 0));
        let sources: Vec<Value> =
            parameters.chain(literals).filter(|&value| is_handle(body.cx(), body.ty(value))).collect();
        let mut choices = FxHashMap::<Value, Vec<usize>>::default();
        for (index, &source) in sources.iter().enumerate() {
            let mut pending = vec![source];
            while let Some(value) = pending.pop() {
                let known = choices.entry(value).or_default();
                if known.last() != Some(&index) {
                    known.push(index);
                    pending.extend(body.uses(value).filter_map(|at| forwarded_to(body, at)));
                }
            }
        }
        Handles { sources, choices }
    }

    fn choices(&self, value: Value) -> &[usize] {
        self.choices.get(&value).map_or(&[], Vec::as_slice)
    }

    /// Branches on which source `value` is, and runs `build` with that source in each branch.
    fn with_source(
        &self,
        rw: &mut Rewriter,
        value: Value,
        ty: Option<Type>,
        build: &mut dyn FnMut(&mut Rewriter, Value) -> Option<Value>,
    ) -> Option<Value> {
        let precedes = |rw: &mut Rewriter, &source: &usize| {
            let number = int(rw, Type::I32, source as i64);
            rw.emit(ops::U_LESS_THAN, &[value, number], Type::I1)
        };
        dispatch(rw, self.choices(value), ty, &precedes, &mut |rw, &source| build(rw, self.sources[source]))
    }

    /// Makes the selects and block arguments that chose between sources choose between their numbers.
    fn number_choices(&self, rw: &mut Rewriter) {
        at_entry(rw);
        for (index, &source) in self.sources.iter().enumerate() {
            let forwarded: Vec<_> = rw.uses(source).filter(|&at| forwarded_to(rw, at).is_some()).collect();
            if !forwarded.is_empty() {
                let number = int(rw, Type::I32, index as i64);
                forwarded.into_iter().for_each(|at| rw.set_use(at, number));
            }
        }
        let undefined = ops_of(rw, ops::UNDEF).into_iter().map(|op| rw.result(op, 0));
        let undefined: Vec<Value> = undefined.filter(|&value| is_handle(rw.cx(), rw.ty(value))).collect();
        let chosen = self.choices.iter().filter(|&(&value, choices)| self.sources[choices[0]] != value);
        chosen.map(|(&value, _)| value).chain(undefined).for_each(|value| rw.set_type(value, Type::I32));
    }
}

/// The select's result or the block argument that a use may become.
fn forwarded_to(body: &Body, at: spirula::Use) -> Option<Value> {
    let user = body.user(at);
    if matches!(body.kind(user), ops::SELECT | ops::COPY_OBJECT) {
        Some(body.result(user, 0))
    } else {
        body.receiving_arg(at)
    }
}

/// `unnormalized` lists the literal samplers that take coordinates in texels.
fn lower_kernel(
    rw: &mut Rewriter,
    kernel: &Kernel,
    unnormalized: &[Value],
    rules: &LazyRules,
    options: &Options,
) -> Result<Told> {
    let handles = Handles::find(rw);
    let accesses = find_accesses(rw, kernel, &handles)?;
    // The sampler arguments that clvk is to bind with normalized coordinates, whichever they have.
    let mut masked = Vec::new();
    for access in accesses.iter().filter(|access| needs_normalized_coordinates(description(rw, access.image))) {
        let choices = access.sampler.map_or(&[][..], |sampler| handles.choices(sampler));
        let samplers = choices.iter().map(|&source| handles.sources[source]);
        if samplers.clone().any(|sampler| unnormalized.contains(&sampler)) {
            let why = "samples a 3D or layered image with one of several samplers, which spirula does not lower where that has unnormalized coordinates";
            return Err(kernel.refuse(rw, access.op, why));
        }
        masked.extend(samplers.filter(|&sampler| options.clvk && rw.as_arg(sampler).is_some()));
    }
    let mut told = Told::default();
    let views = give_types(rw, &handles, &accesses, &mut told, options);

    let combined = ops_of(rw, ops::SAMPLED_IMAGE);
    let mut copies = Vec::new();
    for Access { op, image, sampler } in accesses {
        let ty = rw.results(op).next().map(|result| rw.ty(result));
        let component = component(rw, op, options);
        let view = |image| component.and_then(|component| views.get(&(image, component))).copied().unwrap_or(image);
        let value = handles.with_source(rw.before(op), image, ty, &mut |rw, image| match (rw.kind(op), sampler) {
            (ops::IMAGE_QUERY_ORDER, _) => Some(told.value(rw, Fact::ImageArgumentInfoChannelOrderPushConstant, image)),
            (ops::IMAGE_QUERY_FORMAT, _) => {
                Some(told.value(rw, Fact::ImageArgumentInfoChannelDataTypePushConstant, image))
            }
            (_, None) => copy_access(rw, op, [view(image)], &mut copies),
            (_, Some(sampler)) => handles.with_source(rw, sampler, ty, &mut |rw, sampler| {
                if !masked.contains(&sampler) {
                    return copy_access(rw, op, [view(image), sampler], &mut copies);
                }
                let mask = told.value(rw, Fact::NormalizedSamplerMaskPushConstant, sampler);
                Some(copy_scaled_by_mask(rw, op, [view(image), sampler], mask, &mut copies))
            }),
        });
        rw.replace(op, value.as_slice());
    }
    combined.into_iter().for_each(|op| rw.erase(op));
    rules.apply(rw, &copies)?;
    handles.number_choices(rw);
    for &source in &handles.sources {
        // The sources that are no parameters are the loads of literal samplers.
        let Some(load) = rw.defining_op(source) else { continue };
        load_at_each_use(rw, source, rw.operand(load, 0));
        rw.erase(load);
    }
    flatten_regions(rw);
    Ok(told)
}

/// By image argument and component type, the parameter that has been added for that type.
type Views = FxHashMap<(Value, Type), Value>;

/// The type of the components that an op reads or writes, as Vulkan has it.
fn component(body: &Body, op: OpId, options: &Options) -> Option<Type> {
    let cx = body.cx();
    let is_float = body.ty(texel(body, op)?).element(cx).float_kind(cx).is_some();
    let is_signed = options.signed_images || image_operands(body, op).contains(ImageOperands::SignExtend);
    Some(if is_float { Type::F32 } else { types::integer(cx, 32, is_signed) })
}

/// Gives each image argument the type of the texels that are read from it or written to it.
///
/// A kernel may choose that type by the image's format. The image then gets one more parameter for each other type.
fn give_types(rw: &mut Rewriter, handles: &Handles, accesses: &[Access], told: &mut Told, options: &Options) -> Views {
    let cx = rw.cx();
    let mut components = vec![Vec::new(); handles.sources.len()];
    for access in accesses {
        let Some(component) = component(rw, access.op, options) else { continue };
        for &source in handles.choices(access.image) {
            if !components[source].contains(&component) {
                components[source].push(component);
            }
        }
    }
    let mut views = Views::default();
    for (&source, components) in handles.sources.iter().zip(components) {
        let Some(old) = ImageType::of(cx, rw.ty(source)).map(ImageType::description) else { continue };
        let image_of = |component| {
            let mut new = ImageDescription::new(component, old.dim);
            (new.arrayed, new.depth) = (old.arrayed, Some(old.depth == Some(true)));
            new.sampled =
                Some(old.access.map_or(old.sampled != Some(false), |access| access == AccessQualifier::ReadOnly));
            ImageType::get(cx, new)
        };
        rw.set_type(source, image_of(components.first().copied().unwrap_or(Type::F32)));
        for &other in components.iter().skip(1) {
            views.insert((source, other), told.view(rw, source, image_of(other)));
        }
    }
    views
}
