//! What a host says when it launches a kernel: the workgroup size, the global offset and the number of dimensions.

use rustc_hash::FxHashMap;
use spirula::{Attr, Body, Name, NewOp, OpId, Point, Result, Rewriter, Type, Value};
use spirula_spirv::{BuiltIn, ExecutionMode, attrs, constant, keys, ops};

use super::values::{Block, load_from};
use crate::build::{self, at_entry, from_lanes, int, reference_of, vector_of};
use crate::builtins::built_in_at;
use crate::module::{Kernel, declare, ops_of};
use crate::reflection::{Fact, Reflection};
use crate::{GlobalOffset, Options};

/// The first specialization id after those of the workgroup size.
const FIRST_LOCAL_ID: u32 = 3;

pub(super) struct Launch {
    /// By function, its `reqd_work_group_size`.
    required_sizes: FxHashMap<Name, [u32; 3]>,
    global_offset: GlobalOffset,
    /// The first specialization id after those of every kernel's `local` arguments.
    first_free_id: u32,
    by_id: FxHashMap<u32, Name>,
    described: Vec<u32>,
}

impl Launch {
    /// Takes the execution modes that Vulkan lacks off the kernels, which have at most `locals` `local` arguments.
    pub(super) fn new(module: &mut Rewriter, kernels: &[Kernel], locals: u32, options: &Options) -> Self {
        let cx = module.cx();
        let mut required_sizes = FxHashMap::default();
        for op in ops_of(module, ops::EXECUTION_MODE).into_iter().filter(|_| !kernels.is_empty()) {
            match module.attr(op, "execution_mode").and_then(|mode| ExecutionMode::of(cx, mode)) {
                Some(ExecutionMode::LocalSize) => required_sizes.extend(required_size(module, op)),
                Some(mode) if spirula_spirv_math::is_float_control(mode) => {}
                _ => module.erase(op),
            }
        }
        let (by_id, described) = Default::default();
        Launch {
            required_sizes,
            global_offset: options.global_offset,
            first_free_id: FIRST_LOCAL_ID + locals,
            by_id,
            described,
        }
    }

    /// The specialization id and the constant for the length of a kernel's `index`th `local` argument.
    pub(super) fn local_length(&mut self, module: &mut Rewriter, kernel: &Kernel, index: u32) -> (u32, Name) {
        let id = FIRST_LOCAL_ID + index;
        (id, self.constant(module, kernel, id, &format!("local_length_{index}"), 1))
    }

    fn constant(&mut self, module: &mut Rewriter, kernel: &Kernel, id: u32, name: &str, default: u32) -> Name {
        let word = |number| attrs::word(module.cx(), number);
        let new = NewOp::new(ops::SPEC_CONSTANT).attr("default_value", word(default)).attr("spec_id", word(id));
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
        if !self.described.contains(&first) {
            self.described.push(first);
            reflection.add(module, fact, &[], &ids, None);
        }
        let axes = if defaults.len() == 1 { &[""][..] } else { &["_x", "_y", "_z"] };
        let parts = ids.into_iter().zip(axes).zip(defaults);
        parts
            .map(|((id, axis), &default)| self.constant(module, kernel, id, &format!("{name}{axis}"), default))
            .collect()
    }

    /// Gives a kernel its workgroup size, and values in place of the built-in variables that Vulkan lacks.
    pub(super) fn apply(
        &mut self,
        module: &mut Rewriter,
        kernel: &Kernel,
        declaration: Attr,
        pushed_offset: Option<Block>,
        reflection: &mut Reflection,
    ) -> Result<()> {
        let size = match self.required_sizes.get(&kernel.symbol) {
            Some(size) => {
                reflection.add(module, Fact::PropertyRequiredWorkgroupSize, &[declaration], size, None);
                Source::Fixed(*size)
            }
            None => {
                let about = ("workgroup_size", Fact::SpecConstantWorkgroupSize);
                let constants = self.constants((module, kernel, reflection), about, 0, &[1; 3]);
                self.size_by_constants(module, kernel, &constants);
                Source::Constants(constants)
            }
        };
        let (offset, offset_ids) = match (self.global_offset, pushed_offset) {
            (GlobalOffset::SpecConstants, _) => {
                let about = ("global_offset", Fact::SpecConstantGlobalOffset);
                (Source::Constants(self.constants((module, kernel, reflection), about, self.first_free_id, &[0; 3])), 3)
            }
            (_, Some(block)) => {
                if !self.described.contains(&u32::MAX) {
                    self.described.push(u32::MAX);
                    reflection.add(module, Fact::PushConstantGlobalOffset, &[], &[0, 12], None);
                }
                (Source::Pushed(block), 0)
            }
            _ => (Source::Fixed([0; 3]), 0),
        };
        let uses = |rw: &mut Rewriter| {
            ops_of(rw, ops::LOAD).into_iter().filter_map(|op| Some((op, loaded_built_in(rw, op)?))).collect()
        };
        let loads: Vec<(OpId, BuiltIn)> = module.enter(kernel.function, uses);
        let dimensions = loads.iter().any(|&(_, built_in)| built_in == BuiltIn::WorkDim).then(|| {
            let about = ("work_dim", Fact::SpecConstantWorkDim);
            Source::Constants(self.constants(
                (module, kernel, reflection),
                about,
                self.first_free_id + offset_ids,
                &[3],
            ))
        });
        module.enter(kernel.function, |rw| {
            for (load, built_in) in loads {
                let source = match (built_in, &dimensions) {
                    (BuiltIn::WorkgroupSize, _) => &size,
                    (BuiltIn::GlobalOffset, _) => &offset,
                    (BuiltIn::WorkDim, Some(dimensions)) => dimensions,
                    _ => continue,
                };
                replace_load(rw, kernel, load, source)?;
            }
            Ok(())
        })
    }

    /// A `WorkgroupSize` constant would override the sizes that other kernels require. Where there are none it is
    /// used, since `LocalSizeId` needs Vulkan 1.3.
    fn size_by_constants(&mut self, module: &mut Rewriter, kernel: &Kernel, constants: &[Name]) {
        let cx = module.cx();
        let references = cx.array_attr(&constants.iter().map(|&name| cx.symbol_attr(name)).collect::<Vec<_>>());
        let (mode, values) = if self.required_sizes.is_empty() {
            let name = cx.string_attr("vulkan.workgroup_size");
            let composite =
                NewOp::new(ops::SPEC_CONSTANT_COMPOSITE).attr(keys::SYM_NAME, name).attr("constituents", references);
            let ty = cx.type_attr(vector_of(cx, 3, Type::I32));
            module.request_symbol(composite.attr(keys::TYPE, ty).attr("built_in", cx.string_attr("WorkgroupSize")));
            (ExecutionMode::LocalSize, attrs::words(cx, &[1; 3]))
        } else {
            (ExecutionMode::LocalSizeId, references)
        };
        let new = NewOp::new(ops::EXECUTION_MODE).attr(keys::FN, cx.symbol_attr(kernel.symbol));
        module
            .at(Point::After(kernel.entry_point))
            .build(new.attr("execution_mode", mode.attr(cx)).attr("values", values));
    }
}

fn required_size(module: &Body, mode: OpId) -> Option<(Name, [u32; 3])> {
    let cx = module.cx();
    let &[x, y, z] = module.attr(mode, "values")?.as_array(cx)? else { return None };
    let size = [attrs::as_word(cx, x)?, attrs::as_word(cx, y)?, attrs::as_word(cx, z)?];
    Some((module.attr(mode, keys::FN)?.as_symbol(cx)?, size))
}

fn loaded_built_in(rw: &Rewriter, load: OpId) -> Option<BuiltIn> {
    built_in_at(rw.view(), rw.defining_op(rw.operand(load, 0))?)
}

enum Source {
    Fixed([u32; 3]),
    Constants(Vec<Name>),
    Pushed(Block),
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
        Source::Pushed(block) => load_from(rw, *block, 0, ty),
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
