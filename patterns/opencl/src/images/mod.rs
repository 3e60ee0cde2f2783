//! `--opencl-lower-images`: gives each image a texel type and a use, and makes resources of literal samplers.
//!
//! Vulkan cannot choose between descriptors. So a value that may be one of several images or samplers becomes the
//! number of the one that it is, and each use branches on that. `rules/images.rules` then converts the uses.

mod samplers;

use rustc_hash::FxHashMap;
use spirula::rules::RuleSet;
use spirula::{Body, Context, Mnemonic, NewOp, OpId, Result, Rewriter, Type, Value};
use spirula_legalize::LazyRules;
use spirula_spirv::{
    AccessQualifier, ExecutionModel, ImageDescription, ImageOperands, ImageType, SampledImageType, StorageClass, cfg,
    flatten_regions, ops, types,
};

use crate::Options;
use crate::build::{self, at_entry, dispatch, int, lane_count};
use crate::module::{Kernel, erase_unused, ops_of, retype_kernel};
use samplers::{LiteralSamplers, TEXEL_FILTER, needs_normalized_coordinates};

pub(crate) fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    rules.load("images.rules", include_str!("../../rules/images.rules"))?;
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
        module.enter(kernel.function, |rw| lower_kernel(rw, &kernel, &unnormalized, rules, options))?;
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

/// An op that reads, writes or measures an image.
struct Access {
    op: OpId,
    image: Value,
    sampler: Option<Value>,
}

/// `unnormalized` lists the literal samplers that take coordinates in texels.
fn lower_kernel(
    rw: &mut Rewriter,
    kernel: &Kernel,
    unnormalized: &[Value],
    rules: &LazyRules,
    options: &Options,
) -> Result<()> {
    let handles = Handles::find(rw);
    let accesses = find_accesses(rw, kernel, &handles)?;
    let mut holds_floats = vec![None; handles.sources.len()];
    for access in &accesses {
        let samplers = access.sampler.map_or(&[][..], |sampler| handles.choices(sampler));
        let may_be_unnormalized = samplers.iter().any(|&source| unnormalized.contains(&handles.sources[source]));
        if may_be_unnormalized && needs_normalized_coordinates(description(rw, access.image)) {
            let why = "samples a 3D or layered image with one of several samplers, and Vulkan cannot where that has unnormalized coordinates";
            return Err(kernel.refuse(rw, access.op, why));
        }
        let Some(texel) = texel(rw, access.op) else { continue };
        let component = rw.ty(texel).element(rw.cx());
        let lanes = lane_count(rw.cx(), rw.ty(texel));
        let is_float = matches!(component, Type::F16 | Type::F32);
        if !is_float && component.int_width(rw.cx()) != Some(32) || lanes.is_some_and(|lanes| lanes != 4) {
            return Err(kernel.refuse(
                rw,
                access.op,
                "has a texel that is not one or four of `half`, `float` or `int`",
            ));
        }
        for &source in handles.choices(access.image) {
            if *holds_floats[source].get_or_insert(is_float) != is_float {
                return Err(kernel.refuse(rw, access.op, "uses an image as both floats and integers"));
            }
        }
    }
    for (&source, holds_floats) in handles.sources.iter().zip(holds_floats) {
        let Some(old) = ImageType::of(rw.cx(), rw.ty(source)).map(ImageType::description) else { continue };
        let component =
            if holds_floats == Some(false) { types::integer(rw.cx(), 32, options.signed_images) } else { Type::F32 };
        let mut new = ImageDescription::new(component, old.dim);
        (new.arrayed, new.depth) = (old.arrayed, Some(old.depth == Some(true)));
        new.sampled = Some(old.access.map_or(old.sampled != Some(false), |access| access == AccessQualifier::ReadOnly));
        let ty = ImageType::get(rw.cx(), new);
        rw.set_type(source, ty);
    }

    let combined = ops_of(rw, ops::SAMPLED_IMAGE);
    let mut copies = Vec::new();
    for Access { op, image, sampler } in accesses {
        let ty = rw.results(op).next().map(|result| rw.ty(result));
        let mut copy_with = |rw: &mut Rewriter, handle| {
            let copy = copy_access(rw, op, handle);
            copies.push(copy);
            rw.results(copy).next()
        };
        let value = handles.with_source(rw.before(op), image, ty, &mut |rw, image| {
            let Some(sampler) = sampler else { return copy_with(rw, image) };
            handles.with_source(rw, sampler, ty, &mut |rw, sampler| {
                let ty = SampledImageType::get(rw.cx(), rw.ty(image));
                let combined = rw.emit(ops::SAMPLED_IMAGE, &[image, sampler], ty);
                copy_with(rw, combined)
            })
        });
        rw.replace(op, value.as_slice());
    }
    combined.into_iter().for_each(|op| rw.erase(op));
    rules.apply(rw, &copies)?;
    handles.number_choices(rw);
    flatten_regions(rw);
    for &source in &handles.sources {
        // The sources that are no parameters are the loads of literal samplers.
        let Some(load) = rw.defining_op(source) else { continue };
        load_at_each_use(rw, source, rw.operand(load, 0));
        rw.erase(load);
    }
    Ok(())
}

fn find_accesses(body: &Body, kernel: &Kernel, handles: &Handles) -> Result<Vec<Access>> {
    let cx = body.cx();
    let mut accesses = Vec::new();
    for op in body.walk() {
        let is_opaque =
            |&value: &Value| is_handle(cx, body.ty(value)) || SampledImageType::of(cx, body.ty(value)).is_some();
        let Some(handle) = body.operands(op).iter().copied().find(is_opaque) else { continue };
        let combined = body.defining_op(handle).filter(|&op| body.kind(op) == ops::SAMPLED_IMAGE);
        let (image, sampler) = match (body.kind(op), combined) {
            (ops::SELECT | ops::COPY_OBJECT | ops::SAMPLED_IMAGE, None) => continue,
            (ops::IMAGE_SAMPLE_EXPLICIT_LOD, Some(combined)) => {
                (body.operand(combined, 0), Some(body.operand(combined, 1)))
            }
            (ops::IMAGE_READ | ops::IMAGE_WRITE | ops::IMAGE_QUERY_SIZE | ops::IMAGE_QUERY_SIZE_LOD, None) => {
                (handle, None)
            }
            (ops::IMAGE_QUERY_FORMAT | ops::IMAGE_QUERY_ORDER, _) => {
                return Err(kernel.refuse(
                    body,
                    op,
                    "asks for an image's channel order or data type, which Vulkan cannot tell",
                ));
            }
            _ => return Err(kernel.refuse(body, op, "uses an image or a sampler in a way that Vulkan cannot")),
        };
        let is_plain_image = ImageType::of(cx, body.ty(image)).is_some_and(|image| !image.description().multisampled);
        if !is_plain_image || [image].iter().chain(&sampler).any(|&handle| handles.choices(handle).is_empty()) {
            return Err(kernel.refuse(
                body,
                op,
                "uses an image or a sampler that is multisampled, or is no argument or literal",
            ));
        }
        accesses.push(Access { op, image, sampler });
    }
    Ok(accesses)
}

/// The texel that an op reads or writes.
fn texel(body: &Body, op: OpId) -> Option<Value> {
    match body.kind(op) {
        ops::IMAGE_READ | ops::IMAGE_SAMPLE_EXPLICIT_LOD => body.results(op).next(),
        ops::IMAGE_WRITE => body.operands(op).get(2).copied(),
        _ => None,
    }
}

fn description(body: &Body, image: Value) -> ImageDescription {
    ImageType::of(body.cx(), body.ty(image)).expect("an access has an image").description()
}

/// Builds a copy of an access that has another image, or sampled image.
///
/// Of its image operands the copy keeps `Lod` and `Grad`. The others that a kernel may have take no ids, and Vulkan
/// needs none.
fn copy_access(rw: &mut Rewriter, op: OpId, handle: Value) -> OpId {
    let cx = rw.cx();
    let given = rw.attr(op, "image_operands").and_then(|mask| ImageOperands::of(cx, mask)).map_or(0, |mask| mask.0);
    let kept = ImageOperands(given & (ImageOperands::Lod | ImageOperands::Grad).0);
    let new = NewOp::new(rw.kind(op))
        .operands(&[handle])
        .operands(&rw.operands(op)[1..])
        .attr("image_operands", (kept.0 != 0).then(|| kept.attr(cx)))
        .attr(TEXEL_FILTER, rw.attr(op, TEXEL_FILTER))
        .results(&rw.types_of(rw.results(op)));
    rw.build(new)
}
