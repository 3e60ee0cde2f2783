//! The layout pass, judged by spirv-val, glslang and a Vulkan driver.

mod blocks;
mod host;
mod reflection;
mod rules;

use std::fs;

use serde_json::{Value, json};
use spirula_tests::{assert_valid, glslang, opt, opt_error, opt_text, spirv_as, spirv_dis};
use spirula_vulkan::Dispatch;

const LAYOUT: &str = "--decorate-spirv-composite-type-layout";

fn file(name: &str) -> String {
    fs::read_to_string(format!("files/layout/{name}.mlir")).unwrap()
}

fn report(flags: &[&str], input: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(&opt(&[flags, &["--emit=layout"]].concat(), input)).unwrap()
}

fn offsets(structure: &Value) -> Vec<u64> {
    structure["members"].as_array().unwrap().iter().map(|member| member["offset"].as_u64().unwrap()).collect()
}

/// Every module of the file tests that the pass accepts.
fn modules() -> Vec<String> {
    let paths = fs::read_dir("files/layout").unwrap().map(|entry| entry.unwrap().path());
    let texts = paths.map(|path| fs::read_to_string(path).unwrap()).filter(|text| !text.contains("expected-error"));
    let modules = Vec::from_iter(texts.flat_map(|text| Vec::from_iter(text.split("// -----").map(String::from))));
    assert!(modules.len() > 10);
    modules
}

#[test]
fn a_second_run_changes_nothing() {
    for module in modules() {
        let once = opt_text(&[LAYOUT], &module);
        assert_eq!(once, opt_text(&[LAYOUT, LAYOUT], &module));
        assert_eq!(once, opt_text(&[LAYOUT], &once));
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn every_file_test_is_valid_for_vulkan() {
    for module in modules() {
        assert_valid(&opt(&[LAYOUT, "--emit=spirv"], module), "vulkan1.2");
    }
}

#[test]
fn the_report_tells_a_host_where_everything_is() {
    let buffer = &report(&[LAYOUT], file("two_row_matrix"))["buffers"][0];
    let matrix = json!({
        "name": null, "offset": 16, "type": "f32", "rows": 2, "columns": 4, "matrix_stride": 16, "row_major": false, "size": 64
    });
    assert_eq!([&buffer["set"], &buffer["binding"], &buffer["size"]], [0, 1, 84]);
    assert_eq!((offsets(buffer), &buffer["members"][1]), (vec![0, 16, 80], &matrix));

    let buffer = &report(&[LAYOUT], file("vec3_array"))["buffers"][0];
    assert_eq!(
        (offsets(buffer), &buffer["members"][0]["arrays"]),
        (vec![0, 48], &json!([{"length": 3, "stride": 16}]))
    );
    assert_eq!(offsets(&report(&[LAYOUT], file("physical_pointee"))["pointees"][0]), [0, 8, 16]);
}

#[test]
fn a_report_without_a_layout_names_the_pass() {
    assert!(opt_error(&["--emit=layout"], file("vec3_array")).contains(LAYOUT));
}

#[test]
#[ignore = "needs Vulkan"]
fn a_laid_out_shader_writes_the_right_words() {
    let module = opt(&[LAYOUT, "--emit=spirv"], file("vec3_array"));
    let words = Dispatch::new(&module).storage(0, &[0_u32; 16]).run().unwrap().read::<u32>(0);
    assert_eq!(words, Vec::from_iter((0..16).map(|index| if index == 12 { 77 } else { 0 })));
}

#[test]
#[ignore = "needs Vulkan"]
fn a_struct_crosses_from_std140_to_std430() {
    for module in file("variants").split("// -----").take(2) {
        let (module, source) = (opt(&[LAYOUT, "--emit=spirv"], module), Vec::from_iter(100..112_u32));
        let words = Dispatch::new(&module).uniform(0, &source).storage(1, &[0_u32; 4]).run().unwrap().read::<u32>(1);
        assert_eq!(words, [0, 100, 104, 108]);
    }
}

const DECLARATIONS: &str = "#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_scalar_block_layout : require
    #extension GL_EXT_buffer_reference : require
    struct Light { vec3 position; float range; mat3 basis; float weights[3]; };
    struct Tiny { uint8_t tag; f16vec3 tint; i16vec2 cell; };";

/// Each shader with the option that gives its packing.
const SHADERS: [(&str, &str); 5] = [
    (
        "layout(binding = 0) uniform Scene { float time; Light lights[2]; layout(row_major) mat2x3 skew; dvec3 far; } scene;
         layout(binding = 1) buffer Visible { uint count; Light lights[]; } visible;
         shared Light cached;
         Light dimmed(Light light) { light.range *= 0.5; return light; }
         void main() { cached = scene.lights[1]; visible.lights[visible.count] = dimmed(cached); }",
        "",
    ),
    (
        "layout(push_constant) uniform Push { Tiny tiny; uint64_t seed; f16mat4x3 frame; vec2 corners[2][3]; } push;
         layout(binding = 0) buffer Out { Tiny tiny[3]; int16_t last; } outputs[4];
         void main() { outputs[2].tiny[1] = push.tiny; }",
        "",
    ),
    (
        "layout(buffer_reference) buffer Node;
         layout(buffer_reference) buffer Node { uint8_t colour; Node children[2]; vec3 centre; Light light; };
         layout(push_constant) uniform Root { uint depth; Node node; } root;
         void main() { Node node = root.node; for (uint i = 0; i < root.depth; i++) node = node.children[i & 1]; node.centre.y = 1; }",
        "",
    ),
    (
        "layout(constant_id = 0) const int COUNT = 5;
         layout(binding = 0) buffer Sized { vec3 points[COUNT]; float after; } sized;
         void main() { sized.after = sized.points[COUNT - 1].z; }",
        "",
    ),
    (
        "layout(binding = 0, scalar) buffer Packed { Tiny tiny; vec3 a; dvec3 b; uint8_t c; Light lights[]; } tight;
         void main() { tight.lights[1] = tight.lights[0]; }",
        "=rules=scalar",
    ),
];

#[test]
#[ignore = "needs glslang and SPIRV-Tools"]
fn stripped_shaders_get_glslangs_layout_back() {
    for ((body, option), env) in SHADERS.into_iter().flat_map(|shader| [(shader, "vulkan1.1"), (shader, "vulkan1.3")]) {
        let original = glslang(&format!("{DECLARATIONS}\n{body}"), "comp", env, &[]);
        let is_layout = |line: &str| {
            let words = [" Offset ", " ArrayStride ", " MatrixStride ", " ColMajor"];
            line.contains("Decorate ") && words.iter().any(|word| line.contains(word))
        };
        let stripped =
            spirv_as(&Vec::from_iter(spirv_dis(&original).lines().filter(|line| !is_layout(line))).join("\n"), env);
        let restored = opt(&[&format!("{LAYOUT}{option}"), "--emit=spirv"], &stripped);
        if option.is_empty() {
            assert_valid(&restored, env);
        }
        assert_eq!(report(&[], &restored), report(&[], &original), "{body}");
        assert_eq!(opt(&[LAYOUT, "--emit=spirv"], &original), opt(&["--emit=spirv"], &original));
    }
}
