//! The passes that change a shader's descriptors, structs and indices, judged by what it then computes.

use spirula_tests::{assert_valid, glslang, opt, opt_error, spirv_dis};
use spirula_vulkan::{Dispatch, Format, Image, Sampler};

const ENVS: [&str; 2] = ["vulkan1.0", "vulkan1.3"];

fn compile(source: &str, env: &str) -> Vec<u8> {
    glslang(&format!("#version 450\nlayout(binding = 0) buffer Data {{ uint d[]; }};\n{source}"), "comp", env, &[])
}

fn after(flags: &[&str], module: &[u8], env: &str) -> Vec<u8> {
    let module = opt(&[flags, &["--emit=spirv"]].concat(), module);
    assert_valid(&module, env);
    module
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn only_the_used_members_of_a_large_struct_are_loaded_and_carried() {
    for env in ENVS {
        let module = after(&["-O"], &glslang(include_str!("shaders/large_struct_copy.comp"), "comp", env, &[]), env);
        let assembly = spirv_dis(&module);
        assert_eq!(["OpLoad %v4float", "OpPhi %P", "OpLoad %P"].map(|text| assembly.matches(text).count()), [3, 0, 0]);
        let floats = Vec::from_iter((0..720_u16).map(f32::from));
        let outputs =
            Dispatch::new(&module).storage(0, &Vec::from_iter(1..=512_u32)).uniform(1, &floats).run().unwrap();
        assert_eq!(outputs.read::<u32>(0)[0], 1562);
    }
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn each_used_descriptor_of_an_array_gets_its_own_binding() {
    let declaration = "layout(binding = 3) buffer Part { uint value; } parts[2][3];";
    for env in ENVS {
        let before = compile(
            &format!("{declaration} void main() {{ d[0] = parts[0][1].value * 10 + parts[1][2].value; }}"),
            env,
        );
        let module = after(&["--descriptor-scalar-replacement"], &before, env);
        assert!(spirv_dis(&module).contains("\"parts[1][2]\""));
        let outputs = Dispatch::new(&module).storage(0, &[0_u32]).storage(4, &[4_u32]).storage(8, &[2_u32]).run();
        assert_eq!(outputs.unwrap().read::<u32>(0), [42]);
        let varying = compile(&format!("{declaration} void main() {{ d[0] = parts[d[1]][0].value; }}"), env);
        assert!(opt_error(&["--descriptor-scalar-replacement"], varying).contains("by a constant"));
    }
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn a_combined_sampler_becomes_an_image_and_a_sampler() {
    let source = "layout(binding = 1) uniform sampler2D picture;
        layout(binding = 2) buffer Gain { uint gain; };
        float red(sampler2D from) { return textureLod(from, vec2(0.5), 0).x; }
        void main() { d[0] = uint(red(picture) + texelFetch(picture, ivec2(0), 0).y) * gain; }";
    for env in ENVS {
        let module =
            after(&["--split-combined-image-sampler", "--resolve-binding-conflicts"], &compile(source, env), env);
        let image = Image::new(Format::Rgba32F, &[1, 1], &[3_f32, 4.0, 0.0, 0.0]);
        let shader = Dispatch::new(&module).storage(0, &[0_u32]).sampled_image(1, image).sampler(2, Sampler::default());
        assert_eq!(shader.storage(3, &[6_u32]).run().unwrap().read::<u32>(0), [42]);
    }
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn members_that_stay_keep_their_offsets() {
    let source = "struct Light { uvec4 unused; uint range; uint colour; };
        layout(binding = 1) uniform Scene { uvec4 skipped; Light lights[2]; uint spare; uint last; };
        struct Pair { uint ignored; uint kept; };
        void main() { Pair pair = Pair(d[0], lights[1].colour); d[0] = pair.kept * 100 + last; }";
    for env in ENVS {
        let module = after(&["--eliminate-dead-members"], &compile(source, env), env);
        let assembly = spirv_dis(&module);
        assert!(
            ["unused", "range", "skipped", "spare", "ignored"].iter().all(|name| !assembly.contains(name)),
            "{assembly}"
        );
        let outputs = Dispatch::new(&module).storage(0, &[0_u32]).uniform(1, &Vec::from_iter(0..24_u32)).run();
        assert_eq!(outputs.unwrap().read::<u32>(0), [1721]);
    }
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn indices_out_of_bounds_are_clamped() {
    let source = "layout(constant_id = 0) const int count = 2;
        shared uint sized[count];
        void main() {
          uint table[3] = {10, 20, 30};
          uvec2 pair = uvec2(40, 50);
          sized[count - 1] = 60;
          int high = int(d[0]), low = int(d[1]);
          d[0] = table[high]; d[1] = table[low]; d[2] = pair[high]; d[3] = sized[high]; d[high] = 70;
        }";
    for env in ENVS {
        let module = after(&["--graphics-robust-access"], &compile(source, env), env);
        let outputs = Dispatch::new(&module).specialize(0, 5).storage(0, &[1000, -7, 0, 0, 0, 0]).run().unwrap();
        assert_eq!(outputs.read::<i32>(0), [30, 10, 50, 60, 0, 70]);
    }
}

#[test]
#[ignore = "needs glslang and SPIRV-Tools"]
fn debug_information_does_not_change_the_code() {
    let private = "#version 450
        layout(binding = 0) buffer Data { uint d[]; };
        layout(binding = 1) uniform Unused { uint spare; };
        uint state, table[2];
        void step() { state = state * 3 + table[1]; }
        void main() { state = d[0]; table[1] = 4; for (int i = 0; i < 2; i++) step(); d[1] = state; }";
    let sources = [
        private,
        include_str!("shaders/floats.comp"),
        include_str!("shaders/images.comp"),
        include_str!("shaders/large_struct_copy.comp"),
        include_str!("shaders/matrices.comp"),
        include_str!("shaders/shared.comp"),
    ];
    for source in sources {
        let opcodes = |debug: &[&str]| {
            let optimized = after(&["-O"], &glslang(source, "comp", "vulkan1.3", debug), "vulkan1.3");
            let assembly = spirv_dis(&after(&["--strip-debug", "--strip-nonsemantic"], &optimized, "vulkan1.3"));
            let code = assembly.split_once("OpFunction ").unwrap().1.split_whitespace();
            Vec::from_iter(code.filter(|word| word.starts_with("Op")).map(String::from)).join(" ")
        };
        assert_eq!(opcodes(&["-g"]), opcodes(&[]), "{source}");
        assert_eq!(opcodes(&["-gVS"]), opcodes(&[]), "{source}");
    }
}
