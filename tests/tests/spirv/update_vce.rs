//! What `--spirv-update-vce` and `--target-env` make of real shaders.

use spirula_tests::{assert_valid, glslang, opt, opt_error, opt_text, spirv_as};

/// A stage, the extensions and declarations of a shader, its `main`, and a capability that it takes.
#[rustfmt::skip]
const SHADERS: &[(&str, &str, &str, &str, &str)] = &[
    ("comp", "GL_EXT_shader_16bit_storage", "layout(binding = 0) buffer B { float16_t h; float f; };", "f = float(h);", "StorageBuffer16BitAccess"),
    ("comp", "GL_EXT_shader_8bit_storage", "layout(push_constant) uniform P { uint8_t b; }; shared uint s;", "s = uint(b);", "StoragePushConstant8"),
    ("comp", "GL_KHR_shader_subgroup_clustered", "shared uint s;", "s = subgroupClusteredAdd(s, 4);", "GroupNonUniformClustered"),
    ("comp", "GL_KHR_shader_subgroup_arithmetic", "shared uint s;", "s = subgroupAdd(s); memoryBarrier();", "GroupNonUniformArithmetic"),
    ("comp", "GL_EXT_shader_atomic_float", "shared float s;", "atomicAdd(s, 1.0);", "AtomicFloat32AddEXT"),
    ("comp", "GL_EXT_buffer_reference", "layout(buffer_reference) buffer R { int i; }; layout(push_constant) uniform P { R r; };", "r.i = 1;", "PhysicalStorageBufferAddresses"),
    ("comp", "GL_EXT_debug_printf", "layout(binding = 0) writeonly uniform imageCubeArray i;", "imageStore(i, ivec3(0), vec4(1)); debugPrintfEXT(\"a\");", "StorageImageWriteWithoutFormat"),
    ("frag", "GL_EXT_demote_to_helper_invocation", "layout(location = 0) out vec4 c;", "c = dFdxFine(gl_FragCoord); demote;", "DemoteToHelperInvocation"),
    ("frag", "GL_EXT_nonuniform_qualifier", "layout(binding = 0) uniform sampler1D t[]; layout(location = 0) out vec4 c;", "c = texture(t[gl_SampleID], 0.5);", "RuntimeDescriptorArray"),
    ("vert", "GL_ARB_shader_viewport_layer_array", "", "gl_Position = vec4(0); gl_Layer = 1;", "ShaderViewportIndexLayerEXT"),
];

#[test]
#[ignore = "needs glslang and spirv-val"]
fn real_shaders_get_what_they_need() {
    for (stage, extension, declarations, main, capability) in SHADERS {
        let source =
            format!("#version 460\n#extension {extension} : require\n{declarations}\nvoid main() {{ {main} }}");
        let text = opt_text(&[], glslang(&source, stage, "vulkan1.2", &[]));
        let (before, rest) = text.split_once(" requires #spirv.vce<").unwrap();
        let bare = format!("{before}{}", rest.split_once('>').unwrap().1);
        let updated = opt_text(&["--spirv-update-vce", "--target-env=vulkan1.1"], bare);
        let triple = updated.lines().find(|line| line.contains("requires")).unwrap();
        assert!(triple.contains(capability) && !triple.contains("Distance"), "{triple}");
        assert_valid(&opt(&["--emit=spirv"], updated), "vulkan1.1");
    }
}

/// Compiles a compute shader or assembles a module of the folder `update_vce`, for a version of Vulkan.
fn module(file: &str, vulkan: &str) -> Vec<u8> {
    let path = format!("{}/tests/spirv/update_vce/{file}", env!("CARGO_MANIFEST_DIR"));
    let source = std::fs::read_to_string(path).unwrap();
    if file.ends_with(".comp") { glslang(&source, "comp", vulkan, &[]) } else { spirv_as(&source, vulkan) }
}

#[test]
#[ignore = "needs glslang, spirv-as and spirv-val"]
fn core_versions_are_preferred_and_meaning_is_kept() {
    let cases = [
        ("subgroup_barrier.comp", "vulkan1.1", "<v1.3, [Shader, GroupNonUniform], []>"),
        ("specialized_conversion.comp", "vulkan1.2", "<v1.4, [Shader, Int64], []>"),
        ("core_decorations.spvasm", "vulkan1.2", "<v1.4, [Shader], []>"),
        (
            "cooperative_matrix.comp",
            "vulkan1.3",
            "<v1.6, [Shader, VulkanMemoryModel, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>",
        ),
    ];
    for (file, vulkan, expected) in cases {
        let input = module(file, vulkan);
        let target = format!("--target-env={vulkan}");
        for flags in [&["--spirv-update-vce"][..], &["--spirv-update-vce", &target]] {
            let updated = opt_text(flags, &input);
            assert!(updated.contains(expected), "{file} with {flags:?}:\n{updated}");
            assert_valid(&opt(&["--emit=spirv"], updated), vulkan);
        }
    }
}

#[test]
#[ignore = "needs spirv-as"]
fn a_capability_that_no_vulkan_device_has_is_refused() {
    let input = module("capability_not_in_vulkan.spvasm", "vulkan1.3");
    let error = opt_error(&["--target-env=vulkan1.3", "--emit=spirv"], input);
    assert!(error.contains("the capability FunctionPointersINTEL, which the target vulkan1.3 lacks"), "{error}");
}
