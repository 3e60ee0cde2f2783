//! `--emit=layout`: the [reflection](crate::reflect) as JSON, with the arguments of the kernels that were lowered.

mod mlir_kernels;
mod opencl_kernels;

use serde_json::{Map, Value as Json, json};
use spirula::{Module, Result};

use crate::reflect::{
    Binding, Buffer, Element, EntryPoint, Layout, Length, Numbers, PushConstants, Reflection, SpecConstant, SpecValue,
    Stages, Variable, reflect_each,
};

/// Rises only if a field changes its meaning. New fields may appear at any time.
const FORMAT_VERSION: u32 = 1;

/// All that a host must know of every `spirv.module` in `module`. `docs/reflection.md` describes the fields.
pub fn report(module: &Module) -> Result<String> {
    let (mut buffers, mut kernels) = (Vec::new(), Vec::new());
    let reflection = reflect_each(module, |body, own_buffers| {
        let first_buffer = buffers.len();
        buffers.extend(own_buffers.iter().map(buffer));
        let reflected = opencl_kernels::describe_kernels(body);
        if reflected.is_empty() {
            kernels.extend(mlir_kernels::describe_kernels(body, &buffers[first_buffer..]));
        }
        kernels.extend(reflected);
    })?;
    let report = json!({
        "version": FORMAT_VERSION,
        "buffers": buffers,
        "pointees": each(&reflection.pointees, layout),
        "kernels": kernels,
        "bindings": each(&reflection.bindings, |item| binding(item, &reflection)),
        "push_constants": each(&reflection.push_constants, |item| push_constants(item, &reflection)),
        "entry_points": each(&reflection.entry_points, entry_point),
        "spec_constants": each(&reflection.spec_constants, spec_constant),
    });
    Ok(format!("{report:#}\n"))
}

type Object = Map<String, Json>;

/// Adds a field, if it has a value.
fn set(object: &mut Object, key: &str, value: Option<impl Into<Json>>) {
    object.extend(value.map(|value| (key.to_owned(), value.into())));
}

/// Adds a list, unless it is empty.
fn set_list(object: &mut Object, key: &str, items: impl IntoIterator<Item: Into<Json>>) {
    set(object, key, Some(Vec::from_iter(items)).filter(|items| !items.is_empty()));
}

fn each<T>(items: &[T], describe: impl Fn(&T) -> Object) -> Vec<Object> {
    items.iter().map(describe).collect()
}

fn fields<const N: usize>(pairs: [(&str, Json); N]) -> Object {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The name of an enum's variant, as `storage_image` is of `StorageImage`.
fn snake_case(variant: impl std::fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !text.is_empty() {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

fn buffer(buffer: &Buffer) -> Object {
    let mut object = fields([
        ("name", json!(buffer.name)),
        ("storage_class", json!(buffer.storage_class.to_string())),
        ("set", json!(buffer.set)),
        ("binding", json!(buffer.binding)),
    ]);
    set_list(&mut object, "descriptors", buffer.descriptors.iter().map(|length| length.value));
    set(&mut object, "buffer_block", buffer.is_buffer_block.then_some(true));
    object.extend(layout(&buffer.layout));
    object
}

fn array(length: &Length, stride: Option<u32>) -> Object {
    let mut object = fields([("length", json!(length.value))]);
    set(&mut object, "stride", stride);
    set_list(&mut object, "spec_constants", length.spec_constants.iter().copied());
    object
}

fn numbers(numbers: Numbers) -> Object {
    let mut object = fields([("type", json!(numbers.scalar.to_string()))]);
    set(&mut object, "rows", numbers.rows);
    set(&mut object, "columns", numbers.columns);
    object
}

fn layout(described: &Layout) -> Object {
    let mut object = Object::new();
    match &described.element {
        &Element::Numbers(shape) => object = numbers(shape),
        &Element::Matrix { numbers: shape, stride, is_row_major } => {
            object = numbers(shape);
            object.extend(fields([("matrix_stride", json!(stride)), ("row_major", json!(is_row_major))]));
        }
        Element::Struct(structure) => {
            set(&mut object, "type", Some("struct"));
            set(&mut object, "struct", structure.name.as_deref());
        }
        &Element::Pointer(pointee) => {
            set(&mut object, "type", Some("pointer"));
            set(&mut object, "pointee", pointee);
        }
    }
    set_list(&mut object, "arrays", described.arrays.iter().map(|item| array(&item.length, Some(item.stride))));
    set(&mut object, "size", Some(described.size));
    if let Element::Struct(structure) = &described.element {
        let members = each(&structure.members, |member| {
            let mut object = fields([("name", json!(member.name)), ("offset", json!(member.offset))]);
            object.extend(layout(&member.layout));
            object
        });
        set(&mut object, "members", Some(members));
    }
    object
}

fn users(entry_points: &[usize], stages: Stages, reflection: &Reflection) -> Object {
    let names = Vec::from_iter(entry_points.iter().map(|&index| &reflection.entry_points[index].name));
    fields([("entry_points", json!(names)), ("stages", json!(Vec::from_iter(stages.names())))])
}

fn binding(binding: &Binding, reflection: &Reflection) -> Object {
    let mut object = fields([
        ("name", json!(binding.name)),
        ("set", json!(binding.set)),
        ("binding", json!(binding.binding)),
        ("descriptor_type", json!(binding.descriptor_type.map(snake_case))),
        ("count", json!(binding.count.value)),
        ("access", json!(snake_case(binding.access))),
    ]);
    set_list(&mut object, "count_spec_constants", binding.count.spec_constants.iter().copied());
    let image = binding.image.map(|image| {
        json!({
            "dim": image.dim.to_string(),
            "format": image.format.to_string(),
            "type": image.scalar.map(|scalar| scalar.to_string()),
            "depth": image.is_depth,
            "arrayed": image.is_arrayed,
            "multisampled": image.is_multisampled,
        })
    });
    set(&mut object, "image", image);
    set(&mut object, "input_attachment_index", binding.input_attachment_index);
    set(&mut object, "buffer", binding.buffer);
    set(&mut object, "counter", binding.counter.map(|(set, binding)| json!({"set": set, "binding": binding})));
    set(&mut object, "user_type", binding.user_type.as_deref());
    object.extend(users(&binding.entry_points, binding.stages, reflection));
    object
}

fn push_constants(range: &PushConstants, reflection: &Reflection) -> Object {
    let mut object = fields([
        ("name", json!(range.name)),
        ("offset", json!(range.offset)),
        ("size", json!(range.size)),
        ("buffer", json!(range.buffer)),
    ]);
    object.extend(users(&range.entry_points, range.stages, reflection));
    object
}

fn entry_point(entry: &EntryPoint) -> Object {
    let values = |lengths: &[Length]| json!(Vec::from_iter(lengths.iter().map(|length| length.value)));
    let mut object = fields([
        ("name", json!(entry.name)),
        ("stage", json!(entry.stage.names().next())),
        ("execution_model", json!(entry.model.to_string())),
    ]);
    if let Some(sizes) = &entry.workgroup_size {
        set(&mut object, "workgroup_size", Some(values(sizes)));
        let ids = Vec::from_iter(sizes.iter().map(|size| size.spec_constants.clone()));
        set(
            &mut object,
            "workgroup_size_spec_constants",
            Some(ids).filter(|ids| ids.iter().any(|ids| !ids.is_empty())),
        );
    }
    let modes = entry.modes.iter().map(|(mode, numbers)| json!({"mode": mode.to_string(), "values": values(numbers)}));
    set(&mut object, "modes", Some(Vec::from_iter(modes)));
    set(&mut object, "inputs", Some(each(&entry.inputs, variable)));
    set(&mut object, "outputs", Some(each(&entry.outputs, variable)));
    object
}

fn variable(described: &Variable) -> Object {
    let mut object = fields([("name", json!(described.name))]);
    set(&mut object, "location", described.location);
    set(&mut object, "component", described.component);
    set(&mut object, "index", described.index);
    set(&mut object, "built_in", described.built_in.map(|built_in| built_in.to_string()));
    set(&mut object, "semantic", described.semantic.as_deref());
    set_list(&mut object, "qualifiers", described.qualifiers.iter().map(ToString::to_string));
    object.extend(described.numbers.map(numbers).unwrap_or_default());
    set(&mut object, "type", (!described.members.is_empty()).then_some("struct"));
    set(&mut object, "format", described.format());
    set_list(&mut object, "arrays", described.arrays.iter().map(|length| array(length, None)));
    set_list(&mut object, "members", described.members.iter().map(variable));
    object
}

fn spec_constant(constant: &SpecConstant) -> Object {
    let default = match constant.default {
        SpecValue::Bool(value) => json!(value),
        SpecValue::Signed(value) => json!(value),
        SpecValue::Unsigned(value) => json!(value),
        SpecValue::Float(value) if value.is_finite() => json!(value),
        // JSON has no such numbers.
        SpecValue::Float(value) => json!(value.to_string()),
    };
    fields([
        ("id", json!(constant.id)),
        ("name", json!(constant.name)),
        ("type", json!(constant.scalar.to_string())),
        ("size", json!(constant.scalar.size())),
        ("default", default),
    ])
}
