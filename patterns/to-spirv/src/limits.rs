//! Holds kernels to the limits of their target: those of `--target-profile`, or else its `#spirv.resource_limits`.
//! Where neither is stated, there are no limits.

use rustc_hash::FxHashSet;
use spirula::{Attr, Mnemonic, OpId, Result, Rewriter, Type, View};
use spirula_gpu::{self as gpu, MatrixType};
use spirula_spirv::{Device, PointerType, StorageClass, TargetEnv, abi};

use crate::indices::known_int;

/// The device that the pipeline was given.
fn given_device<'a>(view: View<'a>) -> Option<&'a Device> {
    view.setting::<TargetEnv>()?.device()
}

/// The `#spirv.resource_limits` of the nearest `spirv.target_env` on or around a function.
fn stated_limits(module: View, function: OpId) -> Option<Attr> {
    let mut around = [(module, function)].into_iter().chain(module.ancestors(function));
    let target = around.find_map(|(outer, op)| outer.attr(op, TargetEnv::KEY))?;
    target.params(module.cx(), Mnemonic::named(TargetEnv::KEY))?.get(1)?.as_attr()
}

/// The limits for a function. `--target-env` states none, so it leaves those of the nearest `spirv.target_env` in force.
fn device_of(module: View, function: OpId) -> Option<Device> {
    if let Some(device) = given_device(module) {
        return Some(device.clone());
    }
    let cx = module.cx();
    let limits = stated_limits(module, function)?;

    // The attribute leaves out a field that has its default. Those are Vulkan's, but for the size of a subgroup.
    let word = |attr: Attr| attr.as_int(cx).map(|number| u32::try_from(number).unwrap_or(0));
    let number = |name| abi::field(cx, limits, name).and_then(word);
    let mut device = Device::default();
    let sizes = abi::field(cx, limits, "max_compute_workgroup_size").and_then(|list| list.as_array(cx));
    for (limit, &stated) in device.max_workgroup_size.iter_mut().zip(sizes.unwrap_or_default()) {
        *limit = word(stated).unwrap_or(*limit);
    }
    device.max_workgroup_invocations =
        number("max_compute_workgroup_invocations").unwrap_or(device.max_workgroup_invocations);
    device.max_workgroup_memory = number("max_compute_shared_memory_size").unwrap_or(device.max_workgroup_memory);
    device.subgroup_size = number("subgroup_size").or(Some(32));
    device.min_subgroup_size = number("min_subgroup_size");
    device.max_subgroup_size = number("max_subgroup_size");
    Some(device)
}

/// The subgroup size that a function's `spirv.entry_point_abi` asks for.
fn required_subgroup_size(module: View, function: OpId) -> Option<i64> {
    let cx = module.cx();
    abi::field(cx, module.attr(function, abi::ENTRY_POINT_KEY)?, "subgroup_size")?.as_int(cx)
}

/// Refuses a function that has `amount` of something, if that is over the limit of this name.
fn check(module: View, function: OpId, amount: u64, what: &str, (name, limit): (&str, u32)) -> Result<()> {
    if amount <= limit.into() {
        return Ok(());
    }
    Err(module.error(function, format_args!("has {amount} {what}, but the target's {name} is {limit}")))
}

/// The bytes that a function's variables of these types take together.
fn bytes_of(module: View, function: OpId, types: &[Type]) -> Result<u64> {
    let (_, end) = spirula_layout::std430_offsets(module.cx(), types.iter().copied())
        .map_err(|why| module.error(function, format_args!("has a variable that the target cannot hold: {why}")))?;
    Ok(end)
}

/// Checks an entry point whose workgroups have this size, and variables of the types in `memory`.
pub(crate) fn check_entry_point(module: View, function: OpId, size: [u32; 3], memory: &[Type]) -> Result<()> {
    let Some(device) = device_of(module, function) else { return Ok(()) };
    let refuse = |what: String, name: &str, limit: u32| {
        Err(module.error(function, format_args!("{what}, but the target's {name} is {limit}")))
    };
    for ((axis, size), limit) in ["x", "y", "z"].into_iter().zip(size).zip(device.max_workgroup_size) {
        if size > limit {
            return refuse(format!("has workgroups of {size} along {axis}"), "max_compute_workgroup_size", limit);
        }
    }
    let invocations = size.iter().fold(1_u64, |count, &size| count.saturating_mul(size.into()));
    let limit = ("max_compute_workgroup_invocations", device.max_workgroup_invocations);
    check(module, function, invocations, "invocations in a workgroup", limit)?;
    let limit = ("max_compute_shared_memory_size", device.max_workgroup_memory);
    check(module, function, bytes_of(module, function, memory)?, "bytes of workgroup memory", limit)?;

    let Some(lanes) = required_subgroup_size(module, function) else { return Ok(()) };
    let what = format!("asks for subgroups of {lanes}");
    match (device.min_subgroup_size, device.max_subgroup_size) {
        (Some(least), _) if lanes < least.into() => refuse(what, "min_subgroup_size", least),
        (_, Some(most)) if lanes > most.into() => refuse(what, "max_subgroup_size", most),
        _ => Ok(()),
    }
}

/// Memory that the host gives an entry point.
pub(crate) struct Resource {
    pub(crate) pointer: PointerType,
    /// Its descriptor set and binding.
    pub(crate) slot: (u32, u32),
}

/// Checks the buffers and push constants of an entry point. Only a profile states limits for them.
pub(crate) fn check_resources(module: View, function: OpId, resources: &[Resource]) -> Result<()> {
    let Some(device) = given_device(module) else { return Ok(()) };
    let of_class =
        |class| resources.iter().filter(move |resource: &&Resource| resource.pointer.storage_class() == class);
    let least_bytes = |resource: &Resource| bytes_of(module, function, &[resource.pointer.pointee()]);
    for pushed in of_class(StorageClass::PushConstant) {
        let limit = ("maxPushConstantsSize", device.max_push_constant_bytes);
        check(module, function, least_bytes(pushed)?, "bytes of push constants", limit)?;
    }
    let kinds = [
        (StorageClass::StorageBuffer, "Storage", device.max_storage_buffers, device.max_storage_buffer_range),
        (StorageClass::Uniform, "Uniform", device.max_uniform_buffers, device.max_uniform_buffer_range),
    ];
    for (class, kind, max_count, max_range) in kinds {
        let count = of_class(class).map(|buffer| buffer.slot).collect::<FxHashSet<_>>().len() as u64;
        let what = format!("{} buffers", kind.to_lowercase());
        check(module, function, count, &what, (&format!("maxPerStageDescriptor{kind}Buffers"), max_count))?;
        for buffer in of_class(class) {
            let (set, binding) = buffer.slot;
            let what = format!("bytes in the buffer at binding {binding}");
            check(module, function, least_bytes(buffer)?, &what, (&format!("max{kind}BufferRange"), max_range))?;
            let limit = ("maxBoundDescriptorSets", device.max_descriptor_sets);
            check(module, function, u64::from(set) + 1, "descriptor sets", limit)?;
        }
    }
    Ok(())
}

/// Refuses the products of matrices that are not among those which the `spirv.target_env` lists, if it lists any.
pub(crate) fn check_matrix_products(rw: &Rewriter) -> Result<()> {
    let cx = rw.cx();
    let limits = rw.owner().and_then(|(module, function)| stated_limits(module, function));
    let listed = limits.and_then(|limits| abi::field(cx, limits, "cooperative_matrix_properties_khr")?.as_array(cx));
    let Some(listed) = listed else { return Ok(()) };
    for op in rw.walk().filter(|&op| rw.kind(op) == gpu::SUBGROUP_MMA_COMPUTE) {
        let matrix = |index| MatrixType::of(cx, rw.ty(rw.operand(op, index)));
        let (Some(a), Some(b), Some(c)) = (matrix(0), matrix(1), matrix(2)) else { continue };
        let sizes = [("m_size", c.rows), ("n_size", c.columns), ("k_size", a.columns)];
        let types = [("a_type", a.element), ("b_type", b.element), ("c_type", c.element), ("result_type", c.element)];
        // The list may leave out the sign of an integer.
        let is_like =
            |listed: Type, ty: Type| listed == ty || ty.int_width(cx).is_some_and(|bits| listed == cx.int_type(bits));
        let matches = |&row: &Attr| {
            let field = |name| abi::field(cx, row, name);
            sizes.iter().all(|&(name, size)| field(name).and_then(|size| size.as_int(cx)) == Some(size))
                && types
                    .iter()
                    .all(|&(name, ty)| field(name).and_then(|ty| ty.as_type(cx)).is_some_and(|it| is_like(it, ty)))
        };
        if !listed.iter().any(matches) {
            return Err(rw.error(op, "has sizes or types that the target's cooperative_matrix_properties_khr lack"));
        }
    }
    Ok(())
}

/// The fewest lanes that a function's subgroups may have, and what says so.
fn least_subgroup_size(module: View, function: OpId) -> Option<(i64, &'static str)> {
    if let Some(required) = required_subgroup_size(module, function) {
        return Some((required, "the kernel's subgroup_size"));
    }
    let device = device_of(module, function)?;
    Some(match device.min_subgroup_size {
        Some(least) => (least.into(), "the target's min_subgroup_size"),
        None => (device.subgroup_size?.into(), "the target's subgroup_size"),
    })
}

/// Whether the function whose body this is, or its target, says how many lanes a subgroup has.
pub(crate) fn states_subgroup_size(body: View) -> bool {
    body.owner().is_some_and(|(module, function)| least_subgroup_size(module, function).is_some())
}

/// Refuses the shuffles and clustered reductions of a function that span more lanes than its subgroups have.
pub(crate) fn check_subgroup_ops(rw: &Rewriter) -> Result<()> {
    let least = rw.owner().and_then(|(module, function)| least_subgroup_size(module, function));
    let Some((available, source)) = least else { return Ok(()) };
    for op in rw.walk() {
        let number = |name: &str| rw.int_attr(op, name);
        let spanned = match rw.kind(op) {
            gpu::SHUFFLE => known_int(rw, rw.named_operand(op, "width")),
            gpu::ROTATE => number("width"),
            gpu::SUBGROUP_REDUCE => number("cluster_size").map(|size| size * number("cluster_stride").unwrap_or(1)),
            _ => None,
        };
        if let Some(lanes) = spanned.filter(|&lanes| lanes > available) {
            return Err(rw.error(op, format_args!("spans {lanes} lanes, but {source} is {available}")));
        }
    }
    Ok(())
}
