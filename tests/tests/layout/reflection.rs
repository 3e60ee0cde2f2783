//! What the report and the typed reflection tell of descriptors, entry points and specialization constants.

use serde_json::{Value, json};
use spirula_opt::Compiler;
use spirula_opt::layout::reflect::{Access, DescriptorType, Stages, reflect};
use spirula_tests::glslang;

use crate::report;

const TWO_STAGES: &str = include_str!("shaders/two_stages.spvasm");

/// Some fields of each item of a list.
fn table(items: &Value, keys: &[&str]) -> Value {
    items.as_array().unwrap().iter().map(|item| Value::from_iter(keys.iter().map(|key| item[key].clone()))).collect()
}

#[test]
fn each_resource_has_the_entry_points_that_use_it() {
    let described = report(&[], TWO_STAGES);
    assert_eq!(
        table(&described["bindings"], &["name", "count", "count_spec_constants", "entry_points", "stages"]),
        json!([["samplers", 6, [7], ["shade"], ["fragment"]], ["unused", 1, null, [], []]])
    );
    assert_eq!(
        table(&described["push_constants"], &["offset", "size", "entry_points"]),
        json!([[64, 8, ["place", "shade"]]])
    );
    let compiler = Compiler::new([""; 0]).unwrap();
    let typed = reflect(&compiler.read("in.spvasm", TWO_STAGES.as_bytes()).unwrap()).unwrap();
    assert_eq!(typed.push_constants[0].stages, Stages(0x11));
    let samplers = &typed.bindings[0];
    assert_eq!((samplers.descriptor_type, samplers.access), (Some(DescriptorType::Sampler), Access::ReadOnly));
}

#[test]
#[ignore = "needs glslang"]
fn a_fragment_shader_has_every_kind_of_descriptor() {
    let source = "#version 460
        #extension GL_EXT_ray_query : require
        layout(binding = 0) uniform sampler2DArrayShadow shadows[2][3];
        layout(binding = 1) uniform texture2D textures[4];
        layout(binding = 2, r32ui) uniform writeonly uimage3D volume;
        layout(binding = 3) uniform samplerBuffer texels;
        layout(binding = 4, rgba8) uniform imageBuffer written;
        layout(binding = 5, input_attachment_index = 2) uniform subpassInput before;
        layout(binding = 6) uniform accelerationStructureEXT scene;
        layout(set = 1, binding = 0) uniform Frame { float time; };
        layout(set = 1, binding = 1) readonly buffer Lights { vec4 lights[]; };
        layout(location = 1, component = 2) flat in ivec2 cell;
        layout(location = 0) out vec4 colour;
        void main() { colour = gl_FragCoord + lights[cell.x]; }";
    let described = report(&[], glslang(source, "frag", "vulkan1.2", &[]));
    let mut bindings = table(&described["bindings"], &["set", "binding", "descriptor_type", "count", "access"]);
    bindings.as_array_mut().unwrap().sort_by_key(Value::to_string);
    let expected = json!([
        [0, 0, "combined_image_sampler", 6, "read_only"],
        [0, 1, "sampled_image", 4, "read_only"],
        [0, 2, "storage_image", 1, "write_only"],
        [0, 3, "uniform_texel_buffer", 1, "read_only"],
        [0, 4, "storage_texel_buffer", 1, "read_write"],
        [0, 5, "input_attachment", 1, "read_only"],
        [0, 6, "acceleration_structure", 1, "read_only"],
        [1, 0, "uniform_buffer", 1, "read_only"],
        [1, 1, "storage_buffer", 1, "read_only"],
    ]);
    assert_eq!(bindings, expected);
    let volume = described["bindings"].as_array().unwrap().iter().find(|binding| binding["name"] == "volume").unwrap();
    assert_eq!([&volume["image"]["dim"], &volume["image"]["format"], &volume["image"]["type"]], ["3D", "R32ui", "u32"]);
    assert_eq!(
        table(&described["entry_points"][0]["inputs"], &["built_in", "location", "component", "format", "qualifiers"]),
        json!([["FragCoord", null, null, "r32g32b32a32_sfloat", null], [null, 1, 2, "r32g32_sint", ["Flat"]]])
    );
}

#[test]
#[ignore = "needs glslang"]
fn sizes_name_the_specialization_constants_that_they_depend_on() {
    let source = "#version 460
        layout(local_size_x = 8, local_size_x_id = 3, local_size_y = 2) in;
        layout(constant_id = 0) const int count = 5;
        layout(constant_id = 1) const float scale = -0.5;
        layout(binding = 0) buffer Data { float first; float values[2 * count + 1]; };
        void main() { first = values[1] * scale; }";
    for env in ["vulkan1.1", "vulkan1.3"] {
        let described = report(&[], glslang(source, "comp", env, &[]));
        let entry = &described["entry_points"][0];
        assert_eq!(entry["workgroup_size"], json!([8, 2, 1]));
        assert_eq!(entry["workgroup_size_spec_constants"], json!([[3], [], []]));
        let array = json!([{"length": 11, "stride": 4, "spec_constants": [0]}]);
        assert_eq!(described["buffers"][0]["members"][1]["arrays"], array);
        let mut constants = table(&described["spec_constants"], &["id", "type", "default"]);
        constants.as_array_mut().unwrap().sort_by_key(Value::to_string);
        assert_eq!(constants, json!([[0, "i32", 5], [1, "f32", -0.5], [3, "u32", 8]]));
    }
}
