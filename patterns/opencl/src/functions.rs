//! `--opencl-lower-functions`: readies the functions to be inlined, and their pointer slots to be promoted.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, NewOp, OpId, Result, Rewriter, Value};
use spirula_spirv::{ExecutionModel, FunctionControl, LinkageType, attrs, flatten_regions, is_debug_info, keys, ops};

use crate::build::{at_entry, bitcast, class_of, pointee, private_copy};
use crate::foreign::{Stage, refuse_types};
use crate::module::{Kernel, is_by_value, is_defined, named_by, ops_of, parameter_attrs, stated_alignment, symbol_of};
use crate::sizes::Sizes;

/// How the names of clang's `memset` functions start. Their bodies store single bytes, so only the calls are kept.
pub(crate) const MEMSET: &str = "spirv.llvm_memset";

pub(crate) fn lower(module: &mut Rewriter) -> Result<()> {
    let kernels = Kernel::all(module, ExecutionModel::Kernel)?;
    if kernels.is_empty()
        && let Some((outer, op)) = module.owner()
    {
        return Err(outer.error(op, "has no `Kernel` entry point"));
    }
    let lowered: FxHashSet<OpId> = kernels.iter().map(|kernel| kernel.entry_point).collect();
    if let Some(other) = ops_of(module, ops::ENTRY_POINT).into_iter().find(|op| !lowered.contains(op)) {
        return Err(module.error(other, "is not of the `Kernel` model, as the others are"));
    }
    if let Some(&stray) = ops_of(module, ops::ADDRESS_OF).first() {
        return Err(module.error(stray, "must be in a function"));
    }
    let callers = called_functions(module, &kernels)?;
    crate::lengths::refuse_doubtful(module, &callers)?;
    let cx = module.cx();
    let sizes = Sizes::new(module);
    for kernel in &kernels {
        module.set_attr(kernel.entry_point, "interface", cx.array_attr(&[]));
    }
    let is_kernel: FxHashSet<OpId> = kernels.iter().map(|kernel| kernel.function).collect();
    let names_kernel = |mode| named_by(module.view(), mode, keys::FN).is_some_and(|(_, op)| is_kernel.contains(&op));
    if let Some(mode) = ops_of(module, ops::EXECUTION_MODE).into_iter().find(|&mode| !names_kernel(mode)) {
        return Err(module.error(mode, "names no `Kernel` entry point"));
    }
    let handed_over = handed_over_structs(module, &kernels, &callers);
    for op in module.walk().collect::<Vec<_>>() {
        // These describe types and constants that the lowering replaces.
        let describes = is_debug_info(module, op) || matches!(module.kind(op), ops::NAME | ops::DECORATE);
        if describes || module.kind(op) == ops::FUNC && !callers.contains_key(&op) {
            module.erase(op);
        } else if module.kind(op) == ops::GLOBAL_VARIABLE && module.attr(op, "initializer").is_some() {
            module.set_attr(op, "linkage_attributes", None);
        } else if module.kind(op) == ops::FUNC && symbol_of(module, op).starts_with(MEMSET) {
            let name = cx.name(symbol_of(module, op));
            let import =
                cx.dialect_attr(attrs::LINKAGE_ATTRIBUTES, &[name.into(), LinkageType::Import.attr(cx).into()]);
            module.take_inner(op);
            module.set_attr(op, "linkage_attributes", import);
        } else if is_defined(module, op) {
            module.set_attr(op, "linkage_attributes", None);
            module.set_attr(op, "function_control", FunctionControl::None.attr(cx));
            module.enter(op, tidy);
            module.enter(op, |function| crate::images::refuse_dropped_samplers(function))?;
            if !is_kernel.contains(&op) {
                copy_by_value_parameters(module, op, &sizes, |index| handed_over.contains(&(op, index)))?;
            }
        }
    }
    refuse_types(module, Stage::Source)
}

fn callee(module: &Body, body: &Body, call: OpId) -> Option<OpId> {
    module.symbol(body.symbol_attr(call, keys::CALLEE)?)
}

/// How many calls lead to each function that the kernels reach. A depth-first search, which refuses recursion.
fn called_functions(module: &Body, kernels: &[Kernel]) -> Result<FxHashMap<OpId, usize>> {
    let mut counts = FxHashMap::default();
    let mut open = FxHashSet::default();
    let calls_in = |function| module.inner(function).map_or_else(Vec::new, |body| ops_of(body, ops::FUNCTION_CALL));
    for kernel in kernels {
        if counts.insert(kernel.function, 0).is_some() {
            return Err(kernel.refuse(
                module,
                kernel.function,
                "is an entry point, and is also called or entered otherwise",
            ));
        }
    }
    for kernel in kernels {
        let mut path = vec![(kernel.function, calls_in(kernel.function))];
        open.insert(kernel.function);
        while let Some((function, calls)) = path.last_mut() {
            let (Some(call), Some(body)) = (calls.pop(), module.inner(*function)) else {
                open.remove(function);
                path.pop();
                continue;
            };
            let Some(called) = callee(module, body, call) else { continue };
            if open.contains(&called) {
                let name = symbol_of(module, called);
                return Err(kernel.refuse(
                    body,
                    call,
                    format_args!("calls `{name}` recursively, and Vulkan has no recursion"),
                ));
            }
            match counts.get_mut(&called) {
                Some(0) => return Err(kernel.refuse(body, call, "calls an entry point")),
                Some(count) => *count += 1,
                None => {
                    counts.insert(called, 1);
                    open.insert(called);
                    path.push((called, calls_in(called)));
                }
            }
        }
    }
    Ok(counts)
}

/// The by-value parameters that need no copy, because their one caller is a kernel that has no other use for its own.
fn handed_over_structs(
    module: &Body,
    kernels: &[Kernel],
    callers: &FxHashMap<OpId, usize>,
) -> FxHashSet<(OpId, usize)> {
    let mut found = FxHashSet::default();
    for kernel in kernels {
        let Some((body, entry)) = module.inner(kernel.function).and_then(|b| Some((b, b.entry(b.root())?))) else {
            continue;
        };
        let handed_over = |&parameter: &Value| {
            let at = body.only_use(parameter).filter(|&at| body.parent_block(body.user(at)) == Some(entry))?;
            let called = callee(module, body, body.user(at)).filter(|called| callers.get(called) == Some(&1))?;
            Some((called, body.as_operand(at)?))
        };
        found.extend(body.args(entry).iter().filter_map(handed_over));
    }
    found
}

/// Makes a function copy each struct that it takes by value, since inlining passes only the pointer. `is_own` picks
/// the parameters that need no copy.
fn copy_by_value_parameters(
    module: &mut Rewriter,
    function: OpId,
    sizes: &Sizes,
    is_own: impl Fn(usize) -> bool,
) -> Result<()> {
    module.enter(function, |rw| -> Result<()> {
        let (outer, _) = rw.owner().expect("a function is in a module");
        let parameters = rw.parameters().to_vec();
        for (index, parameter) in parameters.into_iter().enumerate() {
            let attrs = parameter_attrs(&outer, function, index);
            let Some(content) = pointee(rw, parameter).filter(|_| is_by_value(rw.cx(), attrs) && !is_own(index)) else {
                continue;
            };
            let layout =
                sizes.layout(content).ok_or_else(|| outer.error(function, "takes a struct of no known size"))?;
            let uses: Vec<_> = rw.uses(parameter).collect();
            at_entry(rw);
            let alignment = stated_alignment(rw.cx(), attrs).unwrap_or(layout.alignment);
            let copy = private_copy(rw, parameter, content, layout.size, alignment);
            uses.into_iter().for_each(|at| rw.set_use(at, copy));
        }
        Ok(())
    })?;
    module.set_attr(function, keys::ARG_ATTRS, None);
    Ok(())
}

/// Removes the hints that Vulkan lacks, and the casts that would keep `--mem2reg` from promoting a pointer variable.
fn tidy(rw: &mut Rewriter) {
    flatten_regions(rw);
    spirula_spirv::cfg::remove_unreachable_blocks(rw);
    for op in rw.walk().collect::<Vec<_>>().into_iter().rev() {
        match rw.kind(op) {
            ops::LIFETIME_START | ops::LIFETIME_STOP | ops::KHR_ASSUME_TRUE | ops::NOP => rw.erase(op),
            ops::LOAD | ops::STORE => access_slot_directly(rw, op),
            ops::BITCAST if rw.is_dead(op) => rw.erase(op),
            _ if is_debug_info(rw, op) => rw.erase(op),
            _ => {}
        }
    }
}

/// Where a variable that holds a pointer is accessed through casts, casts that pointer instead.
fn access_slot_directly(rw: &mut Rewriter, access: OpId) {
    let defined_by = |value, kind| rw.defining_op(value).filter(|&op| rw.kind(op) == kind);
    let Some(cast) = defined_by(rw.operand(access, 0), ops::BITCAST) else { return };
    let mut slot = rw.operand(cast, 0);
    // At -O0, clang casts the variable to another type and back.
    while let Some(inner) = defined_by(slot, ops::BITCAST) {
        slot = rw.operand(inner, 0);
    }
    let stored = rw.operands(access).get(1).copied();
    let Some(value) = stored.or(rw.results(access).next()) else { return };
    let Some(held) = defined_by(slot, ops::VARIABLE).and(pointee(rw, slot)) else { return };
    if class_of(rw, value).is_none() || class_of(rw, value) != spirula_spirv::types::storage_class(rw.cx(), held) {
        return;
    }
    rw.before(access);
    if stored.is_some() {
        let value = bitcast(rw, value, held);
        rw.set_operands(access, &[slot, value]);
    } else {
        let load = NewOp::new(ops::LOAD).operands(&[slot]).attrs(rw.attrs(access)).result(held);
        let loaded = rw.value(load);
        let ty = rw.ty(value);
        let value = bitcast(rw, loaded, ty);
        rw.replace(access, &[value]);
    }
}
