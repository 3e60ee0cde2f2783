//! The part of `--emit=layout` that maps each `gpu.func` kernel to its entry point, and tells where its arguments went.
//!
//! It reads only debug names, so it works on a written binary too. `--spirv-lower-abi-attrs` names the variable of an
//! argument `KERNEL_arg_N`. Arguments that share a block are members of `KERNEL_push_constants` or `KERNEL_shapes`,
//! named `argN`, `argN.offset`, `argN.sizeD` or `argN.strideD`. Where a file had several `gpu.module`s, each function
//! is named `@module::@kernel`.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use spirula::{Body, OpId};
use spirula_spirv::{ExecutionMode, attrs, keys, ops};

use super::{Object, set};

#[derive(Default)]
struct Inputs {
    arguments: Vec<Object>,
    /// The dynamic sizes, strides and offsets of the arguments.
    shapes: Vec<Object>,
}

/// An object for each such kernel of a `spirv.module`, whose buffers are described already.
pub(super) fn describe_kernels(module: &Body, buffers: &[Object]) -> Vec<Object> {
    let cx = module.cx();
    let mut inputs: FxHashMap<&str, Inputs> = FxHashMap::default();
    for buffer in buffers {
        add_inputs(buffer, &mut inputs);
    }
    let function_of = |op: OpId| module.symbol(module.attr(op, keys::FN)?.as_symbol(cx)?);
    let is_local_size = |&op: &OpId| {
        module.attr(op, "execution_mode").and_then(|mode| ExecutionMode::of(cx, mode)) == Some(ExecutionMode::LocalSize)
    };
    let workgroup_size = |op: OpId| {
        let sizes = module.attr(op, "values")?.as_array(cx)?;
        Some((function_of(op)?, sizes.iter().map(|&size| attrs::as_word(cx, size)).collect()))
    };
    let mut sizes: FxHashMap<OpId, Json> = module.walk().filter(is_local_size).filter_map(workgroup_size).collect();

    let describe = |entry_point: OpId| {
        let function = function_of(entry_point)?;
        let symbol = cx.str(module.symbol_name(function)?);
        let text = |op: OpId, key: &str| module.attr(op, key).and_then(|text| text.as_str(cx)).unwrap_or(symbol);
        let name = text(entry_point, "name");
        let source = Some(text(function, keys::NAME)).filter(|source| source.starts_with('@'));
        let Inputs { mut arguments, shapes } = inputs.remove(name).or(source.map(|_| Inputs::default()))?;
        arguments.sort_by_key(|argument| argument["ordinal"].as_u64());
        // A buffer that is accessed both in scalars and in vectors has a variable for each.
        arguments.dedup();

        let mut kernel = Object::new();
        set(&mut kernel, "name", Some(name));
        set(&mut kernel, "source", Some(source.map_or_else(|| format!("@{name}"), str::to_owned)));
        set(&mut kernel, "required_workgroup_size", sizes.remove(&function));
        set(&mut kernel, "arguments", Some(arguments));
        set(&mut kernel, "shapes", Some(shapes));
        Some(kernel)
    };
    module.walk().filter(|&op| module.kind(op) == ops::ENTRY_POINT).filter_map(describe).collect()
}

/// Adds what a buffer holds to the inputs of the kernel that its name starts with.
fn add_inputs<'a>(buffer: &'a Object, inputs: &mut FxHashMap<&'a str, Inputs>) {
    let Some(name) = buffer["name"].as_str() else { return };
    if let Some((kernel, ordinal)) = name.rsplit_once("_arg_")
        && let Ok(ordinal) = ordinal.parse()
    {
        inputs.entry(kernel).or_default().arguments.push(describe_input(ordinal, buffer, None));
        return;
    }
    let Some(kernel) = name.strip_suffix("_push_constants").or(name.strip_suffix("_shapes")) else { return };
    for member in buffer.get("members").and_then(Json::as_array).into_iter().flatten() {
        let Some(name) = member["name"].as_str().and_then(|name| name.strip_prefix("arg")) else { continue };
        let (ordinal, part) = name.split_once('.').unwrap_or((name, ""));
        let Ok(ordinal) = ordinal.parse() else { continue };
        let mut input = describe_input(ordinal, buffer, Some(member));
        let inputs = inputs.entry(kernel).or_default();
        if part.is_empty() {
            inputs.arguments.push(input);
        } else {
            let (quantity, dimension) = part.split_at(part.find(|c: char| c.is_ascii_digit()).unwrap_or(part.len()));
            set(&mut input, "quantity", Some(quantity));
            set(&mut input, "dimension", dimension.parse::<u32>().ok());
            inputs.shapes.push(input);
        }
    }
}

/// Where the host puts an input that is a whole buffer, or one member of it.
fn describe_input(ordinal: u32, buffer: &Object, member: Option<&Json>) -> Object {
    let class = buffer["storage_class"].as_str();
    let is_pushed = class == Some("PushConstant");
    let kind = match class {
        _ if is_pushed => "push_constant",
        Some("Uniform") if !buffer.contains_key("buffer_block") => "uniform_buffer",
        _ if member.is_some() => "value_in_storage_buffer",
        _ => "storage_buffer",
    };
    let mut input = Object::from_iter([("kind".into(), json!(kind)), ("ordinal".into(), json!(ordinal))]);
    if !is_pushed {
        input.extend(["set", "binding"].map(|key| (key.into(), buffer[key].clone())));
    }
    match member {
        Some(member) => input.extend(["offset", "size"].map(|key| (key.into(), member[key].clone()))),
        None if is_pushed => input.extend([("offset".into(), json!(0)), ("size".into(), buffer["size"].clone())]),
        None => {}
    }
    input
}
