//! The choice of rules, and laying out afresh what a compiler has laid out.

use serde_json::{Value, json};
use spirula_opt::Tool;
use spirula_tests::{glslang, opt, opt_error, spirv_dis, tool};

use crate::blocks::{FLOAT, Ty, declare_all};
use crate::{LAYOUT, offsets, report};

const MEMBERS: &str = "(f32, vector<3xf32>, f32, vector<4xf32>, !spirv.array<2 x f32>, f32, \
    !spirv.matrix<2 x vector<3xf32>>, f32, !spirv.struct<(f64, f32)>, f32)";

fn module() -> String {
    format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Float64, Linkage], []> {{
           spirv.GlobalVariable @u bind(0, 0) : !spirv.ptr<!spirv.struct<{MEMBERS}>, Uniform>
           spirv.GlobalVariable @s bind(0, 1) : !spirv.ptr<!spirv.struct<{MEMBERS}>, StorageBuffer>
         }}"
    )
}

fn offsets_under(options: &[&str]) -> [Vec<u64>; 2] {
    let flags = Vec::from_iter(options.iter().map(|options| format!("{LAYOUT}={options}")));
    let described = report(&Vec::from_iter(flags.iter().map(String::as_str)), module());
    [0, 1].map(|index| offsets(&described["buffers"][index]))
}

const STD430: [u64; 10] = [0, 16, 28, 32, 48, 56, 64, 96, 104, 120];
const SCALAR: [u64; 10] = [0, 4, 16, 20, 36, 44, 48, 72, 80, 92];
const CONSTANTS: [u64; 10] = [0, 4, 16, 32, 48, 68, 80, 108, 112, 124];

#[test]
fn each_storage_class_has_its_rules() {
    let relaxed = [[0, 4, 16, 32, 48, 80, 96, 128, 144, 160], [0, 4, 16, 32, 48, 56, 64, 96, 104, 120]];
    assert_eq!(offsets_under(&["rules=relaxed"]), relaxed);
    assert_eq!(offsets_under(&["rules=hlsl"]), [CONSTANTS, [0, 4, 16, 20, 36, 44, 48, 72, 80, 96]]);
    assert_eq!(offsets_under(&["rules=Uniform:hlsl"]), [CONSTANTS, STD430]);
    assert_eq!(offsets_under(&["rules=scalar,Uniform:std430"]), [STD430, SCALAR]);
    // What the rules gave passes their own check.
    for rules in ["rules=relaxed", "rules=hlsl"] {
        assert_eq!(offsets_under(&[rules, rules]), offsets_under(&[rules]));
    }
    let said = opt_error(&[&format!("{LAYOUT}=rules=scalar"), &format!("{LAYOUT}=rules=relaxed")], module());
    assert!(said.contains("straddles 16 bytes"), "{said}");
}

#[test]
fn afresh_replaces_the_layout_of_the_classes_that_have_rules() {
    assert_eq!(offsets_under(&["rules=std430", "afresh rules=scalar"]), [SCALAR, SCALAR]);
    assert_eq!(offsets_under(&["rules=std430", "afresh rules=Uniform:hlsl"]), [CONSTANTS, STD430]);
    assert_eq!(offsets_under(&["rules=scalar", "afresh"]), offsets_under(&[""]));
}

#[test]
#[ignore = "needs glslang"]
fn rules_that_change_nothing_say_so() {
    let module = glslang(include_str!("shaders/layout_rules_ignored.comp"), "comp", "vulkan1.0", &[]);
    let said = |rules: &str| Tool::default().run([format!("{LAYOUT}={rules}")], &module).stderr;
    assert!(said("rules=scalar").contains("warning: nothing was laid out"), "{}", said("rules=scalar"));
    assert_eq!([said("rules=std430"), said("rules=scalar afresh")], ["", ""]);
    let fresh = report(&[&format!("{LAYOUT}=rules=scalar afresh")], &module);
    assert_eq!(fresh["buffers"][0]["members"][0]["arrays"], json!([{"length": null, "stride": 12}]));
}

#[test]
#[ignore = "needs glslang and SPIRV-Tools"]
fn what_code_assumes_of_the_memory_behind_an_address_is_mended_or_refused() {
    let shader = |statement| {
        let source = format!(
            "#version 460\n#extension GL_EXT_buffer_reference2 : require
             layout(buffer_reference, buffer_reference_align = 16) buffer Node {{ float weight; vec4 colour; }};
             layout(push_constant) uniform Root {{ Node node; }};
             void main() {{ {statement} }}"
        );
        glslang(&source, "comp", "vulkan1.2", &[])
    };
    let flags = [&format!("{LAYOUT}=rules=scalar afresh"), "--emit=spirv"];
    let before = shader("node.colour = vec4(1);");
    let after = opt(&flags, &before);
    tool("spirv-val", &["--target-env", "vulkan1.2", "--scalar-block-layout", "-"], &after).unwrap();
    assert!(spirv_dis(&before).contains("Aligned 16") && spirv_dis(&after).contains("Aligned 4"));
    assert!(opt_error(&flags, shader("node[3].colour = vec4(1);")).contains("turns a pointer into a number"));
}

/// The members of a struct, without what depends on the size of a struct among them. glslang takes that size from
/// std140, and DXC from where the last member ends.
fn comparable(structure: &Value) -> Vec<Value> {
    let mut follows_struct = false;
    let mut members = structure["members"].as_array().unwrap().clone();
    for member in &mut members {
        let is_struct = member["type"] == "struct";
        if is_struct {
            *member = json!({"offset": member["offset"], "members": comparable(member)});
        }
        if follows_struct {
            member["offset"].take();
        }
        follows_struct |= is_struct;
    }
    members
}

#[test]
#[ignore = "needs glslang"]
fn constant_buffers_are_packed_as_by_glslangs_hlsl_front_end() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let members = Ty::members(&mut rng, &[FLOAT, ("int", "i"), ("uint", "u")], 2);
        let mut structs = Vec::new();
        let members = declare_all(&members, true, &mut structs);
        let structs = structs.concat();
        let source = format!(
            "#pragma pack_matrix({})\n{structs} cbuffer Data {{ {members} float last; }};
             float4 main() : SV_Target {{ return last; }}",
            if rng.bool() { "row_major" } else { "column_major" },
        );
        let module = glslang(&source, "frag", "vulkan1.1", &["-D", "-Od", "-e", "main", "--amb"]);
        let ours = report(&[&format!("{LAYOUT}=afresh rules=hlsl")], &module);
        assert_eq!(comparable(&ours["buffers"][0]), comparable(&report(&[], &module)["buffers"][0]), "{source}");
    }
}
