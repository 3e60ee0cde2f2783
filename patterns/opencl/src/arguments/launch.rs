//! What a host says when it launches a kernel: the workgroup size, the global offset, the number of dimensions, and
//! where the dispatch lies in a range whose work-groups differ in size.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, Body, Name, NewOp, OpId, Point, Result, Rewriter, Type, Value};
use spirula_spirv::{BuiltIn, ExecutionMode, attrs, constant, keys, ops};

use super::slots::give_slots;
use super::values::{Block, load_from};
use crate::build::{self, at_entry, from_lanes, int, reference_of, vector_of};
use crate::builtins::built_in_at;
use crate::module::{Kernel, declare, named_by, ops_of, spec_constant};
use crate::reflection::{Fact, Reflection};
use crate::{GlobalOffset, Options};

/// On a variable that stands for a push constant, its name in [`PUSHED_VECTORS`].
pub(crate) const PUSHED: &str = "opencl.pushed";

/// The vectors that the host may push, in order.
const PUSHED_VECTORS: [(&str, Fact); 6] = [
    ("GlobalOffset", Fact::PushConstantGlobalOffset),
    ("EnqueuedWorkgroupSize", Fact::PushConstantEnqueuedLocalSize),
    ("GlobalSize", Fact::PushConstantGlobalSize),
    ("RegionOffset", Fact::PushConstantRegionOffset),
    ("NumWorkgroups", Fact::PushConstantNumWorkgroups),
    ("RegionGroupOffset", Fact::PushConstantRegionGroupOffset),
];
/// What each takes, with its padding.
const VECTOR_BYTES: u64 = 16;

/// The first specialization id after those of the workgroup size.
const FIRST_LOCAL_ID: u32 = 3;

pub(super) struct Launch {
    /// By function, its `reqd_work_group_size`, `work_group_size_hint` and `intel_reqd_sub_group_size`.
    stated: FxHashMap<(Name, ExecutionMode), Vec<u32>>,
    /// Whether any kernel has its required size as its `LocalSize`.
    has_fixed_sizes: bool,
    global_offset: GlobalOffset,
    /// The vectors that some kernel needs.
    pushed: Vec<(&'static str, Fact)>,
    /// The first specialization id after those of every kernel's `local` arguments.
    first_free_id: u32,
    by_id: FxHashMap<u32, Name>,
    described: Vec<Fact>,
}

impl Launch {
    /// Takes the execution modes that Vulkan lacks off the kernels, which have at most `locals` `local` arguments.
    pub(super) fn new(module: &mut Rewriter, kernels: &[Kernel], locals: u32, options: &Options) -> Self {
        let cx = module.cx();
        // The work-groups at the edge of a range may be smaller than a kernel requires.
        let sizes_vary = options.non_uniform_work_groups || options.clvk;
        let mut stated = FxHashMap::default();
        let mut has_fixed_sizes = false;
        for op in ops_of(module, ops::EXECUTION_MODE).into_iter().filter(|_| !kernels.is_empty()) {
            let mode = module.attr(op, "execution_mode").and_then(|mode| ExecutionMode::of(cx, mode));
            if let Some((mode, (function, values))) = mode.zip(stated_numbers(module, op)) {
                stated.insert((function, mode), values);
            }
            match mode {
                Some(ExecutionMode::LocalSize) if !sizes_vary => has_fixed_sizes = true,
                Some(mode) if spirula_spirv_math::is_float_control(mode) => {}
                _ => module.erase(op),
            }
        }
        let mut needed: FxHashSet<&str> = module.walk().filter_map(|op| module.attr(op, PUSHED)?.as_str(cx)).collect();
        needed.extend((options.global_offset == GlobalOffset::PushConstant).then_some("GlobalOffset"));
        Launch {
            stated,
            has_fixed_sizes,
            global_offset: options.global_offset,
            pushed: PUSHED_VECTORS.into_iter().filter(|(name, _)| needed.contains(name)).collect(),
            first_free_id: FIRST_LOCAL_ID + locals,
            by_id: FxHashMap::default(),
            described: Vec::new(),
        }
    }

    /// How many bytes of every kernel's push constants the launch takes.
    pub(super) fn pushed_bytes(&self) -> u64 {
        self.pushed.len() as u64 * VECTOR_BYTES
    }

    pub(super) fn requires_sub_group_size(&self, kernel: &Kernel) -> bool {
        self.stated.contains_key(&(kernel.symbol, ExecutionMode::SubgroupSize))
    }

    /// A kernel's attributes, as `CL_KERNEL_ATTRIBUTES` has them.
    pub(super) fn attributes(&self, kernel: &Kernel) -> String {
        let known = [
            (ExecutionMode::LocalSize, "reqd_work_group_size"),
            (ExecutionMode::LocalSizeHint, "work_group_size_hint"),
            (ExecutionMode::SubgroupSize, "intel_reqd_sub_group_size"),
        ];
        let spelled = known.into_iter().filter_map(|(mode, name)| {
            let values: Vec<String> = self.stated.get(&(kernel.symbol, mode))?.iter().map(u32::to_string).collect();
            Some(format!("{name}({})", values.join(",")))
        });
        spelled.collect::<Vec<_>>().join(" ")
    }

    /// The specialization id and the constant for the length of a kernel's `index`th `local` argument.
    pub(super) fn local_length(&mut self, module: &mut Rewriter, kernel: &Kernel, index: u32) -> (u32, Name) {
        let id = FIRST_LOCAL_ID + index;
        (id, self.constant(module, kernel, id, &format!("local_length_{index}"), 1))
    }

    fn constant(&mut self, module: &mut Rewriter, kernel: &Kernel, id: u32, name: &str, default: u32) -> Name {
        let new = spec_constant(module.cx(), id, default);
        *self.by_id.entry(id).or_insert_with(|| declare(module, kernel.function, name, new))
    }

    /// The constants of a vector or a scalar, whose ids start at `first`. The reflection tells of them once.
    fn constants(
        &mut self,
        (module, kernel, reflection): (&mut Rewriter, &Kernel, &mut Reflection),
        (name, fact): (&str, Fact),
        first: u32,
        defaults: &[u32],
    ) -> Vec<Name> {
        let ids: Vec<u32> = (first..).take(defaults.len()).collect();
        self.describe_once(module, reflection, fact, &ids);
        let axes = if defaults.len() == 1 { &[""][..] } else { &["_x", "_y", "_z"] };
        let parts = ids.into_iter().zip(axes).zip(defaults);
        parts
            .map(|((id, axis), &default)| self.constant(module, kernel, id, &format!("{name}{axis}"), default))
            .collect()
    }

    fn describe_once(&mut self, module: &mut Rewriter, reflection: &mut Reflection, fact: Fact, numbers: &[u32]) {
        if !self.described.contains(&fact) {
            self.described.push(fact);
            reflection.add(module, fact, &[], numbers, None);
        }
    }

    /// Gives a kernel its workgroup size, and values in place of the built-in variables that Vulkan lacks.
    pub(super) fn apply(
        &mut self,
        module: &mut Rewriter,
        kernel: &Kernel,
        declaration: Attr,
        push_constants: Option<Block>,
        reflection: &mut Reflection,
    ) -> Result<()> {
        let required = self.stated.get(&(kernel.symbol, ExecutionMode::LocalSize));
        let required = required.and_then(|size| <[u32; 3]>::try_from(&size[..]).ok());
        if let Some(size) = &required {
            reflection.add(module, Fact::PropertyRequiredWorkgroupSize, &[declaration], size, None);
        }
        let size = match required.filter(|_| self.has_fixed_sizes) {
            Some(size) => Source::Fixed(size),
            None => {
                let about = ("workgroup_size", Fact::SpecConstantWorkgroupSize);
                let constants = self.constants((module, kernel, reflection), about, 0, &[1; 3]);
                self.size_by_constants(module, kernel, &constants);
                Source::Constants(constants)
            }
        };
        give_slots(module, kernel, &size);

        let mut sources = FxHashMap::from_iter([("WorkgroupSize", size), ("GlobalOffset", Source::Fixed([0; 3]))]);
        let mut free_id = self.first_free_id;
        if self.global_offset == GlobalOffset::SpecConstants {
            let about = ("global_offset", Fact::SpecConstantGlobalOffset);
            let constants = self.constants((module, kernel, reflection), about, free_id, &[0; 3]);
            sources.insert("GlobalOffset", Source::Constants(constants));
            free_id += 3;
        }
        for ((name, fact), offset) in self.pushed.clone().into_iter().zip((0..).step_by(VECTOR_BYTES as usize)) {
            self.describe_once(module, reflection, fact, &[offset, 12]);
            sources.extend(push_constants.map(|block| (name, Source::Pushed(block, offset.into()))));
        }
        let loads: Vec<(OpId, &str)> = module.enter(kernel.function, |rw| {
            ops_of(rw, ops::LOAD).into_iter().filter_map(|op| Some((op, loaded_from_launch(rw, op)?))).collect()
        });
        if loads.iter().any(|&(_, name)| name == "WorkDim") {
            let about = ("work_dim", Fact::SpecConstantWorkDim);
            let constants = self.constants((module, kernel, reflection), about, free_id, &[3]);
            sources.insert("WorkDim", Source::Constants(constants));
        }
        module.enter(kernel.function, |rw| {
            let mut known = loads.into_iter().filter_map(|(load, name)| Some((load, sources.get(name)?)));
            known.try_for_each(|(load, source)| replace_load(rw, kernel, load, source))
        })
    }

    /// A `WorkgroupSize` constant would override the sizes that other kernels require. Where there are none it is
    /// used, since `LocalSizeId` needs Vulkan 1.3.
    fn size_by_constants(&mut self, module: &mut Rewriter, kernel: &Kernel, constants: &[Name]) {
        let cx = module.cx();
        let references = cx.array_attr(&constants.iter().map(|&name| cx.symbol_attr(name)).collect::<Vec<_>>());
        let (mode, values) = if self.has_fixed_sizes {
            (ExecutionMode::LocalSizeId, references)
        } else {
            let name = cx.string_attr("vulkan.workgroup_size");
            let composite =
                NewOp::new(ops::SPEC_CONSTANT_COMPOSITE).attr(keys::SYM_NAME, name).attr("constituents", references);
            let ty = cx.type_attr(vector_of(cx, 3, Type::I32));
            module.request_symbol(composite.attr(keys::TYPE, ty).attr("built_in", cx.string_attr("WorkgroupSize")));
            (ExecutionMode::LocalSize, attrs::words(cx, &[1; 3]))
        };
        let new = NewOp::new(ops::EXECUTION_MODE).attr(keys::FN, cx.symbol_attr(kernel.symbol));
        module
            .at(Point::After(kernel.entry_point))
            .build(new.attr("execution_mode", mode.attr(cx)).attr("values", values));
    }
}

/// The function that an execution mode is of, and its operands if they are numbers.
fn stated_numbers(module: &Body, mode: OpId) -> Option<(Name, Vec<u32>)> {
    let cx = module.cx();
    let values = module.attr(mode, "values")?.as_array(cx)?.iter().map(|&value| attrs::as_word(cx, value));
    Some((module.attr(mode, keys::FN)?.as_symbol(cx)?, values.collect::<Option<_>>()?))
}

/// The name of the value that a load reads, if the host gives that value.
fn loaded_from_launch(rw: &Rewriter, load: OpId) -> Option<&'static str> {
    let address = rw.defining_op(rw.operand(load, 0))?;
    match built_in_at(rw.view(), address) {
        Some(BuiltIn::WorkgroupSize) => Some("WorkgroupSize"),
        Some(BuiltIn::GlobalOffset) => Some("GlobalOffset"),
        Some(BuiltIn::WorkDim) => Some("WorkDim"),
        _ => {
            let (module, variable) = named_by(rw.view(), address, keys::VARIABLE)?;
            let name = module.attr(variable, PUSHED)?.as_str(rw.cx())?;
            PUSHED_VECTORS.iter().map(|&(known, _)| known).find(|&known| known == name)
        }
    }
}

pub(super) enum Source {
    Fixed([u32; 3]),
    Constants(Vec<Name>),
    /// At this offset in the push constants.
    Pushed(Block, u64),
}

fn replace_load(rw: &mut Rewriter, kernel: &Kernel, load: OpId, source: &Source) -> Result<()> {
    let cx = rw.cx();
    let ty = vector_of(rw.cx(), 3, Type::I32);
    at_entry(rw);
    let value = match source {
        Source::Fixed([0, 0, 0]) => int(rw, ty, 0),
        Source::Fixed(lanes) => {
            build::constant(rw, ty, constant::composite(cx, ty, &lanes.map(|lane| attrs::word(cx, lane))))
        }
        Source::Pushed(block, offset) => load_from(rw, *block, *offset, ty),
        Source::Constants(names) => {
            let lanes: Vec<Value> = names.iter().map(|&name| reference_of(rw, name, Type::I32)).collect();
            from_lanes(rw, &lanes)
        }
    };
    if rw.ty(value) != rw.ty(rw.result(load, 0)) {
        return Err(kernel.refuse(
            rw,
            load,
            "reads a built-in variable as OpenCL has it; run `--opencl-lower-builtins` first",
        ));
    }
    let address = rw.defining_op(rw.operand(load, 0));
    rw.replace(load, &[value]);
    address.filter(|&address| rw.is_dead(address)).into_iter().for_each(|address| rw.erase(address));
    Ok(())
}
