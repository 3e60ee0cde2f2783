//! Finds the memrefs that are whole buffers, and gives each a pointer.

use rustc_hash::FxHashSet;
use spirula::analysis::Dominance;
use spirula::{
    DYNAMIC, Error, Match, NewOp, OpId, Point, Refusal, Result, Rewriter, Type, TypeKind, Use, Value, builtin,
};
use spirula_arith as arith;
use spirula_gpu as gpu;
use spirula_memref as memref;
use spirula_spirv::{PointerType, RuntimeArrayType, StorageClass, attrs, build, keys, ops, types};
use spirula_vector as vector;

use super::runs::Twin;
use super::size::Size;
use super::storage::{Access, Storage, check_index_width, extent, storage_class};
use super::views::{Length, StridedView};
use super::windows::Window;
use super::{Added, Memory, atomics, globals, is_derived, is_memref, is_packing};
use crate::build::Build;
use crate::control::receivers;
use crate::functions::signature;
use crate::indices::known_int;

#[derive(Clone)]
pub(super) struct Buffer {
    pub(super) memref: Value,
    pub(super) ty: Type,
    pub(super) pointer: Value,
    pub(super) storage: Storage,
    /// Whether it stands for a global that all invocations share, of which each has only a copy.
    pub(super) is_shared_global: bool,
    /// For push constants, a variable that holds a copy of them. Vulkan lets push constants be indexed only by a number
    /// that is the same in all invocations, so any index that is computed goes to the copy.
    pub(super) private_copy: Option<Value>,
    /// The index of the kernel's argument that it is.
    pub(super) argument: Option<usize>,
    /// For a `memref.view`, where it lies in the buffer whose memref and pointer these are.
    pub(super) window: Option<Window>,
}

/// What is done with a memref and with the views of it.
#[derive(Default)]
struct Usage {
    /// The memrefs that may show its buffer.
    views: Vec<Value>,
    /// The block arguments through which control flow carries its buffer to a use.
    carriers: Vec<Value>,
    /// Whether control flow or a select may choose it.
    escapes: bool,
    access: Access,
    /// Whether a `memref.reinterpret_cast` may reach further than its type says.
    is_reinterpreted: bool,
    /// Whether vectors are loaded from it or stored to it.
    moves_vectors: bool,
    /// Whether some op needs it to be an array of scalars.
    needs_scalars: bool,
    /// Whether a `memref.view` shows its bytes.
    has_windows: bool,
}

impl Buffer {
    /// How many elements its array has, unless the host decides that.
    pub(super) fn extent(&self, rw: &Rewriter) -> Option<u128> {
        let cx = rw.cx();
        let array = types::element(cx, build::pointee(rw, self.pointer)?, 0)?;
        Some(types::element_count(cx, array)? as u128 * self.storage.parts_per_unit() as u128)
    }
}

fn is_allocation(rw: &Rewriter, op: OpId) -> bool {
    matches!(rw.kind(op), memref::ALLOC | memref::ALLOCA)
}

/// The type of a memref, with the sizes that its allocation is given in place of the dynamic ones.
fn allocated_type(rw: &Rewriter, memref: Value) -> Result<Type, Refusal> {
    let ty = rw.ty(memref);
    let allocation = rw.defining_op(memref).filter(|&op| is_allocation(rw, op));
    let mut kind = ty.kind(rw.cx()).clone();
    let (Some(op), TypeKind::MemRef { shape: Some(shape), .. }) = (allocation, &mut kind) else { return Ok(ty) };
    let mut given = rw.operands(op).iter().map(|&size| known_int(rw, size).filter(|&size| size >= 0));
    for size in shape.iter_mut().filter(|size| **size == DYNAMIC) {
        *size = given.next().flatten().ok_or("its size is not known before it runs, and a shader cannot allocate")?;
    }
    Ok(rw.cx().ty(kind))
}

/// Whether the memory of an earlier run of an allocation may still be in use when it runs again. Only a block argument
/// that dominates the allocation can bring it there.
fn outlives_iteration(rw: &Rewriter, allocation: OpId, usage: &Usage) -> bool {
    let around =
        || std::iter::successors(Some(allocation), |&op| rw.parent_op(op)).filter_map(|op| rw.parent_block(op));
    usage.carriers.iter().filter_map(|&carrier| rw.defining_block(carrier)).any(|home| {
        let beside = around().find(|&block| rw.block_region(block) == rw.block_region(home));
        beside.is_some_and(|block| rw.analysis::<Dominance>().dominates(home, block))
    })
}

impl Memory {
    pub(super) fn find_buffers(&mut self, rw: &mut Rewriter, ops: &[OpId]) -> Result<()> {
        let Some(entry) = rw.entry(rw.root()) else { return Ok(()) };
        let regions = ops.iter().flat_map(|&op| rw.regions(op)).copied().chain([rw.root()]);
        let args = regions.flat_map(|region| rw.blocks(region)).flat_map(|block| rw.args(block)).copied();
        let results = ops.iter().filter(|&&op| !is_derived(rw, op)).flat_map(|&op| rw.results(op));
        let memrefs: Vec<Value> = args.chain(results).filter(|&value| is_memref(rw, value)).collect();
        let mut start = Point::Start(entry);
        for memref in memrefs {
            let usage = self.usage(rw, memref);
            let number = self.buffers.len() as i64;
            for &view in usage.views.iter().filter(|_| usage.escapes) {
                self.candidates.entry(view).or_default().push(number);
            }
            let allocation = rw.defining_op(memref).filter(|&op| is_allocation(rw, op));
            if allocation.is_some_and(|op| outlives_iteration(rw, op, &usage)) {
                let why = "it is in a loop that carries it on, so Vulkan cannot know how much memory it takes";
                return Err(blame(rw, memref, why));
            }
            let added = match rw.defining_op(memref).filter(|&op| rw.kind(op) == memref::VIEW) {
                Some(view) => self.add_window(rw, view, usage.escapes),
                None => self.add_buffer(rw, memref, &usage, &mut start),
            };
            added.map_err(|why| blame(rw, memref, &why))?;
        }
        Ok(())
    }

    /// Follows a memref into its views, and through control flow, which carries the number of its buffer.
    fn usage(&self, rw: &Rewriter, memref: Value) -> Usage {
        let mut usage = Usage::default();
        let mut pending = vec![memref];
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            if is_memref(rw, value) {
                usage.views.push(value);
            } else if rw.as_arg(value).is_some() && rw.has_uses(value) {
                usage.carriers.push(value);
            }
            for at in rw.uses(value) {
                let user = rw.user(at);
                let is_packed = is_packing(rw, user);
                usage.escapes |= is_packed || rw.kind(user) == arith::SELECT;
                usage.is_reinterpreted |= rw.kind(user) == memref::REINTERPRET_CAST;
                usage.has_windows |= rw.kind(user) == memref::VIEW;
                if is_packed || is_derived(rw, user) {
                    pending.push(rw.result(user, 0));
                } else if is_memref(rw, value) {
                    usage.access = usage.access.max(self.access(rw, at));
                    match rw.kind(user) {
                        vector::LOAD | vector::STORE | vector::TRANSFER_READ | vector::TRANSFER_WRITE => {
                            usage.moves_vectors = true;
                        }
                        memref::LOAD | memref::STORE | memref::DIM | memref::DEALLOC => {}
                        _ => usage.needs_scalars = true,
                    }
                } else {
                    pending.extend(receivers(rw.view(), at));
                }
            }
        }
        usage
    }

    /// What the op that uses a memref does with it.
    fn access(&self, rw: &Rewriter, at: Use) -> Access {
        let user = rw.user(at);
        match rw.kind(user) {
            memref::VIEW => Access::Swap,
            memref::LOAD | memref::DIM | memref::RANK | vector::LOAD | vector::TRANSFER_READ => Access::Read,
            gpu::SUBGROUP_MMA_LOAD_MATRIX => Access::Read,
            memref::COPY if rw.as_operand(at) == Some(0) => Access::Read,
            _ if atomics::needs_words(rw, user, self.features) => Access::Swap,
            _ => Access::Write,
        }
    }

    /// Gives a memref its pointer. One that needs no operands is built at `start`, near the top of the function, so that
    /// it dominates every access that control flow may lead to it.
    fn add_buffer(&mut self, rw: &mut Rewriter, memref: Value, usage: &Usage, start: &mut Point) -> Match {
        let cx = rw.cx();
        let ty = allocated_type(rw, memref)?;
        let def = rw.defining_op(memref);
        let block = rw.defining_block(memref).ok_or("a memref has no definition")?;
        let is_first_block = Some(block) == rw.entry(rw.root());
        let is_hoisted = def.map_or(is_first_block, |op| is_allocation(rw, op) || rw.kind(op) == memref::GET_GLOBAL);
        if usage.escapes && !is_hoisted && def.is_none_or(|op| rw.kind(op) != builtin::CAST || !is_first_block) {
            return Err("control flow carries it on, and Vulkan cannot choose among pointers".into());
        }
        rw.located(rw.value_loc(memref)).at(if is_hoisted {
            *start
        } else {
            def.map_or(Point::Start(block), Point::After)
        });
        let (pointer, is_shared_global) = match def {
            Some(op) if rw.kind(op) == memref::GET_GLOBAL => globals::address_of(rw, op)?,
            _ => (self.pointer_for(rw, memref, ty, usage)?, false),
        };
        let mut storage = Storage::behind(cx, self.features, ty.element(cx), rw.ty(pointer));
        if usage.has_windows && is_own_variable(rw, pointer) {
            storage = Storage::in_words(cx, self.features, ty.element(cx), StorageClass::Function);
        }
        let storage = storage?;
        let private_copy = (storage.class == StorageClass::PushConstant).then(|| copy_to_variable(rw, pointer));
        let length = length(rw, pointer, storage.declared());
        let argument = rw.as_arg(memref).filter(|_| is_first_block && is_kernel(rw)).map(|(_, index)| index);
        let view = StridedView::whole(rw, ty, self.buffers.len(), length, |rw, name| {
            let Some(index) = argument else { return Size::Unknown };
            let loc = rw.value_loc(memref);
            let value = rw.add_arg(block, Type::INDEX, loc);
            self.shapes.push((value, format!("arg{index}.{name}")));
            Size::Computed(value)
        })?;
        self.views.insert(memref, view);
        let ty = rw.ty(memref);
        self.buffers.push(Buffer {
            memref,
            ty,
            pointer,
            storage,
            is_shared_global,
            private_copy,
            argument,
            window: None,
        });
        *start = rw.point().filter(|_| is_hoisted).unwrap_or(*start);
        Ok(())
    }

    fn pointer_for(&self, rw: &mut Rewriter, memref: Value, ty: Type, usage: &Usage) -> Result<Value, Refusal> {
        let cx = rw.cx();
        let def = rw.defining_op(memref);
        // The type of pointer is ours to choose unless a caller outside this function has to agree with it.
        let pointer = |class, is_ours: bool| {
            let is_open = is_ours && usage.is_reinterpreted && class == StorageClass::StorageBuffer;
            let access = if is_ours { usage.access } else { Access::Write };
            let mut storage = Storage::choose(cx, self.features, ty.element(cx), class, access)?;
            let holds_numbers = storage.is_plain && !storage.is_split && !ty.element(cx).is_vector(cx);
            if class == StorageClass::Workgroup && holds_numbers && usage.moves_vectors && !usage.needs_scalars {
                storage.units_per_row = 4;
            }
            check_index_width(cx, self.features, ty)?;
            storage.pointer(cx, extent(cx, ty)?.filter(|_| !is_open))
        };
        if let Some(&[source]) = def.filter(|&op| rw.kind(op) == builtin::CAST).map(|op| rw.operands(op))
            && PointerType::of(cx, rw.ty(source)).is_some()
        {
            return Ok(source);
        }
        let class = storage_class(cx, ty)?;
        let local = match def {
            Some(op) => is_allocation(rw, op).then_some(class),
            None => attribution_class(rw, memref),
        };
        Ok(match local {
            Some(class @ StorageClass::Workgroup) => {
                let function = rw.owner().and_then(|(outer, op)| outer.symbol_name(op)).map_or("", |name| cx.str(name));
                let name = format!("__workgroup_mem__{function}_{}", self.buffers.len());
                build::request_variable(rw, &name, pointer(class, true)?, None)
            }
            Some(_) => {
                let variable = NewOp::new(ops::VARIABLE).attr("storage_class", StorageClass::Function.attr(cx));
                let in_words = || Storage::in_words(cx, self.features, ty.element(cx), StorageClass::Function);
                rw.value(variable.result(match usage.has_windows {
                    true => in_words()?.pointer(cx, extent(cx, ty)?)?,
                    false => pointer(StorageClass::Function, false)?,
                }))
            }
            None => rw.cast(memref, pointer(class, is_kernel(rw))?),
        })
    }

    /// Erases what made the memrefs, and makes a kernel take pointers. An op that still uses one gets it by a cast.
    pub(super) fn replace_memrefs(&self, rw: &mut Rewriter) {
        for &Buffer { memref, ty, pointer, private_copy, .. } in
            self.buffers.iter().filter(|buffer| buffer.window.is_none())
        {
            if let Some(copy) = private_copy {
                erase_copy_if_unread(rw, copy);
            }
            let Some(source) = rw.defining_op(pointer).filter(|&op| !rw.is_erased(op)) else { continue };
            let def = rw.defining_op(memref);
            if rw.kind(source) != builtin::CAST {
                let cast = rw.at(Point::After(source)).emit(builtin::CAST, &[pointer], ty);
                rw.replace_uses(memref, cast);
                def.into_iter().for_each(|op| rw.erase(op));
            } else if is_kernel(rw) && rw.as_arg(memref).is_some() && rw.only_use(memref).is_some() {
                let ty = rw.ty(pointer);
                rw.replace(source, &[memref]);
                rw.set_type(memref, ty);
            }
        }
    }

    /// Removes the attributions from the arguments of a `gpu.func`, and describes the arguments that it gains.
    /// A kernel that needs one of its dynamic numbers takes them all, so that their order follows from its signature.
    pub(super) fn finish_arguments(mut self, rw: &mut Rewriter) -> Vec<Added> {
        let function = rw.owner().filter(|(outer, op)| outer.kind(*op) == gpu::FUNC);
        let (Some((outer, function)), Some(entry)) = (function, rw.entry(rw.root())) else { return Vec::new() };
        if !self.shapes.iter().any(|&(value, _)| rw.has_uses(value)) {
            self.shapes.clear();
        }
        let mut added: Vec<(Value, Added)> =
            self.shapes.into_iter().map(|(value, name)| (value, Added::Shape(name))).collect();
        for Twin { value, original } in self.twins.into_inner() {
            let argument = rw.args(entry)[original];
            if rw.has_uses(argument) {
                added.push((value, Added::Twin(original)));
            } else {
                // Nothing needs the scalars, so the twin takes their place.
                let ty = rw.ty(value);
                rw.set_type(argument, ty);
                rw.replace_uses(value, argument);
            }
        }
        let declared = signature(outer, function).0.len();
        let kept: FxHashSet<Value> = added.iter().map(|&(value, _)| value).collect();
        let args = rw.args(entry).to_vec();
        rw.retain_args(entry, |index| index < declared || kept.contains(&args[index]));
        added.into_iter().map(|(_, added)| added).collect()
    }
}

fn is_own_variable(rw: &Rewriter, pointer: Value) -> bool {
    rw.defining_op(pointer).is_some_and(|op| rw.kind(op) == ops::VARIABLE)
}

fn copy_to_variable(rw: &mut Rewriter, pointer: Value) -> Value {
    let content = build::load(rw, pointer);
    let variable = build::variable(rw, rw.ty(content));
    build::store(rw, variable, content);
    variable
}

fn erase_copy_if_unread(rw: &mut Rewriter, variable: Value) {
    let Some(store) = rw.only_use(variable).map(|at| rw.user(at)) else { return };
    let sources = [variable, rw.operand(store, 1)].map(|value| rw.defining_op(value));
    rw.erase(store);
    for op in sources.into_iter().flatten() {
        rw.erase(op);
    }
}

fn is_kernel(rw: &Rewriter) -> bool {
    rw.owner().is_some_and(|(outer, function)| crate::gpu::is_kernel(&outer, function))
}

/// The storage class of a `gpu.func`'s argument that is an attribution.
fn attribution_class(rw: &Rewriter, memref: Value) -> Option<StorageClass> {
    let (outer, function) = rw.owner().filter(|(outer, op)| outer.kind(*op) == gpu::FUNC)?;
    let (_, index) = rw.as_arg(memref).filter(|&(block, _)| Some(block) == rw.entry(rw.root()))?;
    let index = index.checked_sub(signature(outer, function).0.len())?;
    let shared = outer.attr(function, "workgroup_attributions").and_then(|count| count.as_int(rw.cx())).unwrap_or(0);
    Some(if (index as i64) < shared { StorageClass::Workgroup } else { StorageClass::Function })
}

/// The length of a buffer that is as long as the range that the host binds.
fn length(rw: &mut Rewriter, pointer: Value, storage: Storage) -> Option<Length> {
    let cx = rw.cx();
    let array = types::element(cx, build::pointee(rw, pointer)?, 0)?;
    RuntimeArrayType::of(cx, array)?;
    let new = NewOp::new(ops::ARRAY_LENGTH).operands(&[pointer]).attr("array_member", attrs::word(cx, 0));
    let units = rw.value(new.result(Type::I32));
    let parts = Size::Computed(rw.resize(units, Type::INDEX)).times(rw, Size::Known(storage.parts_per_unit()));
    let granularity = (storage.parts_per_unit() + storage.parts - 1) / storage.parts;
    Some(Length { elements: parts.divide(rw, Size::Known(storage.parts)), granularity })
}

fn blame(rw: &Rewriter, memref: Value, why: &str) -> Error {
    let ty = rw.cx().display(rw.ty(memref));
    match (rw.defining_op(memref), rw.owner()) {
        (Some(op), _) => rw.error(op, format_args!("cannot be lowered for '{ty}': {why}")),
        (None, Some((outer, op))) if outer.attr(op, keys::FUNCTION_TYPE).is_some() => {
            outer.error(op, format_args!("cannot take '{ty}': {why}"))
        }
        _ => Error::at(rw.cx(), rw.value_loc(memref), why),
    }
}
