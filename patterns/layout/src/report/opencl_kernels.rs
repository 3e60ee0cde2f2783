//! The part of `--emit=layout` that tells where each argument of an OpenCL kernel went, from the module's
//! `NonSemantic.ClspvReflection` instructions.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use spirula::{Attr, Body, Name, OpId};
use spirula_spirv::{attrs, constant, keys, ops};

use super::Object;

const KERNEL: u32 = 1;
const REQUIRED_WORKGROUP_SIZE: u32 = 24;
const MAY_USE_PRINTF: u64 = 1;
/// The set of our own, whose one instruction names the constants that tell where a buffer lies.
const OWN_SET: &str = "NonSemantic.Spirula.OpenCL.";
const DESCRIPTOR: &[&str] = &["ordinal", "set", "binding"];
const IN_BUFFER: &[&str] = &["ordinal", "set", "binding", "offset", "size"];

/// The kind of argument that an instruction describes, and the names of its operands after the kernel.
fn argument_kind(instruction: u32) -> Option<(&'static str, &'static [&'static str])> {
    Some(match instruction {
        3 => ("storage_buffer", DESCRIPTOR),
        4 => ("uniform_buffer", DESCRIPTOR),
        5 => ("value_in_storage_buffer", IN_BUFFER),
        6 => ("value_in_uniform_buffer", IN_BUFFER),
        7 => ("push_constant", &["ordinal", "offset", "size"]),
        8 => ("sampled_image", DESCRIPTOR),
        9 => ("storage_image", DESCRIPTOR),
        10 => ("sampler", DESCRIPTOR),
        11 => ("local", &["ordinal", "spec_id", "element_size"]),
        34 => ("storage_texel_buffer", DESCRIPTOR),
        35 => ("uniform_texel_buffer", DESCRIPTOR),
        _ => return None,
    })
}

/// An object for each kernel of a `spirv.module`. What the instructions say of the whole module is said of each.
pub(super) fn describe_kernels(module: &Body) -> Vec<Object> {
    let cx = module.cx();
    let is_in = |op: OpId, wanted: &str| {
        let set = module.attr(op, "set").and_then(|set| set.as_str(cx));
        module.kind(op) == ops::GLOBAL_EXT_INST && set.is_some_and(|set| set.starts_with(wanted))
    };
    let is_reflection = |&op: &OpId| is_in(op, "NonSemantic.ClspvReflection.");
    let parts = |op| {
        Some((
            op,
            attrs::as_word(cx, module.attr(op, "instruction")?)?,
            module.attr(op, keys::ARGUMENTS)?.as_array(cx)?,
        ))
    };
    let instructions: Vec<_> = module.walk().filter(is_reflection).filter_map(parts).collect();

    let (mut kernels, mut indices) = (Vec::<(Object, Vec<Object>)>::new(), FxHashMap::<Name, usize>::default());
    for &(op, _, operands) in instructions.iter().filter(|instruction| instruction.1 == KERNEL) {
        indices.extend(module.symbol_name(op).map(|name| (name, kernels.len())));
        kernels.push((describe_kernel(module, operands), Vec::new()));
    }
    let mut shared = Object::new();
    // What is told of an argument apart from its own instruction, by the kernel's name and a field that picks it.
    let mut extras = FxHashMap::<(Json, &str, Json), Object>::default();
    for (.., operands) in module.walk().filter(|&op| is_in(op, OWN_SET)).filter_map(parts) {
        if let [kernel, binding, ids @ ..] = operands {
            let key = (literal(module, *kernel), "binding", literal(module, *binding));
            extras.entry(key).or_default().extend(fields(module, &["memory_spec_id", "offset_spec_id"], ids));
        }
    }
    for (_, instruction, operands) in instructions {
        let owner = operands.first().and_then(|first| indices.get(&first.as_symbol(cx)?));
        match (owner.map(|&index| &mut kernels[index]), argument_kind(instruction)) {
            (Some((_, arguments)), Some((kind, names))) => {
                arguments.push(describe_argument(module, kind, names, &operands[1..]))
            }
            (Some((kernel, _)), None) if instruction == REQUIRED_WORKGROUP_SIZE => {
                kernel.insert("required_workgroup_size".into(), list(module, &operands[1..]));
            }
            (Some((kernel, _)), None)
                if let (Some(told), [_, ordinal, place @ ..]) = (told_by(instruction), operands) =>
            {
                let key = (kernel.get("name").cloned().unwrap_or_default(), "ordinal", literal(module, *ordinal));
                extras.entry(key).or_default().insert(told.into(), fields(module, &["offset", "size"], place).into());
            }
            _ => describe_launch(module, instruction, operands, &mut shared),
        }
    }
    // A constant that is the `WorkgroupSize` overrides every kernel's own size.
    let sizes_vary = module
        .walk()
        .any(|op| module.kind(op) == ops::SPEC_CONSTANT_COMPOSITE && module.attr(op, "built_in").is_some());
    let finish = |(mut kernel, mut arguments): (Object, Vec<Object>)| {
        arguments.sort_by_key(|argument| argument.get("ordinal").and_then(Json::as_u64));
        let name = kernel.get("name").cloned().unwrap_or_default();
        for (argument, field) in (0..arguments.len()).flat_map(|index| [(index, "ordinal"), (index, "binding")]) {
            let key = arguments[argument].get(field).map(|value| (name.clone(), field, value.clone()));
            arguments[argument].extend(key.and_then(|key| extras.get(&key).cloned()).unwrap_or_default());
        }
        let is_fixed = kernel.contains_key("required_workgroup_size") && !sizes_vary;
        kernel.extend(shared.clone().into_iter().filter(|(key, _)| !is_fixed || key != "workgroup_size_spec_ids"));
        kernel.insert("arguments".into(), arguments.into());
        kernel
    };
    kernels.into_iter().map(finish).collect()
}

/// The name of the push constant that an instruction describes, if it tells something of one argument.
fn told_by(instruction: u32) -> Option<&'static str> {
    match instruction {
        30 => Some("channel_order_push_constant"),
        31 => Some("channel_data_type_push_constant"),
        41 => Some("sampler_mask_push_constant"),
        _ => None,
    }
}

fn describe_kernel(module: &Body, operands: &[Attr]) -> Object {
    let mut kernel = fields(module, &["name"], operands.get(1..).unwrap_or_default());
    let flags = operands.get(3).and_then(|&flags| literal(module, flags).as_u64());
    if flags.is_some_and(|flags| flags & MAY_USE_PRINTF != 0) {
        kernel.insert("uses_printf".into(), true.into());
    }
    let sub_group_size = || {
        let (_, rest) = operands.get(4)?.as_str(module.cx())?.split_once("intel_reqd_sub_group_size(")?;
        rest.split_once(')')?.0.parse::<u32>().ok()
    };
    kernel.extend(sub_group_size().map(|size| ("required_subgroup_size".into(), size.into())));
    kernel
}

fn describe_argument(module: &Body, kind: &str, names: &[&str], operands: &[Attr]) -> Object {
    let cx = module.cx();
    let info = operands.get(names.len()).and_then(|info| module.symbol(info.as_symbol(cx)?));
    let name = info.and_then(|info| module.attr(info, keys::ARGUMENTS)?.as_array(cx)?.first()?.as_str(cx));
    let mut argument = Object::from_iter([("name".into(), json!(name)), ("kind".into(), json!(kind))]);
    argument.extend(fields(module, names, operands));
    argument
}

fn describe_launch(module: &Body, instruction: u32, operands: &[Attr], shared: &mut Object) {
    let place = || fields(module, &["offset", "size"], operands).into();
    let (key, value) = match instruction {
        12 => ("workgroup_size_spec_ids", list(module, operands)),
        13 => ("global_offset_spec_ids", list(module, operands)),
        14 => ("work_dim_spec_id", operands.first().map_or(Json::Null, |&id| literal(module, id))),
        15 => ("global_offset_push_constant", place()),
        16 => ("enqueued_local_size_push_constant", place()),
        17 => ("global_size_push_constant", place()),
        18 => ("region_offset_push_constant", place()),
        19 => ("num_workgroups_push_constant", place()),
        20 => ("region_group_offset_push_constant", place()),
        21 => ("constant_data", json!([fields(module, &["set", "binding", "hex"], operands)])),
        23 => ("literal_samplers", json!([fields(module, &["set", "binding", "mask"], operands)])),
        38 => {
            let mut string = fields(module, &["id", "text"], operands);
            string.insert("argument_sizes".into(), list(module, operands.get(2..).unwrap_or_default()));
            ("printf_strings", json!([string]))
        }
        39 => ("printf_buffer", fields(module, &["set", "binding", "size"], operands).into()),
        _ => return,
    };
    match (shared.get_mut(key), value) {
        (Some(Json::Array(earlier)), Json::Array(more)) if more.iter().all(Json::is_object) => earlier.extend(more),
        (_, value) => _ = shared.insert(key.into(), value),
    }
}

fn fields(module: &Body, names: &[&str], operands: &[Attr]) -> Object {
    names.iter().zip(operands).map(|(&name, &operand)| (name.into(), literal(module, operand))).collect()
}

fn list(module: &Body, operands: &[Attr]) -> Json {
    operands.iter().map(|&operand| literal(module, operand)).collect()
}

/// A number or a string.
fn literal(module: &Body, operand: Attr) -> Json {
    let cx = module.cx();
    let is_null = constant::dereference(cx, operand).is_some_and(|(value, _)| value == constant::null(cx));
    attrs::as_word(cx, operand).or(is_null.then_some(0)).map_or_else(|| json!(operand.as_str(cx)), Json::from)
}
