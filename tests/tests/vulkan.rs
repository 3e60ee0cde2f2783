//! The Vulkan harness passes every kind of resource, judged by a shader that glslang compiles.

use spirula_tests::glslang;
use spirula_vulkan::{Dispatch, Format, Image, Sampler};

#[test]
#[ignore = "needs glslang and Vulkan"]
fn every_kind_of_resource_reaches_the_shader() {
    let source = "#version 450
        layout(constant_id = 7) const uint K = 0;
        layout(push_constant) uniform P { uint pushed; };
        layout(binding = 0) buffer B { uint words[]; };
        layout(set = 1, binding = 0) uniform U { uint shared_word; };
        layout(binding = 1) uniform sampler2D combined;
        layout(binding = 2) uniform texture2D separate;
        layout(binding = 3) uniform sampler blend;
        layout(binding = 4, r32ui) uniform uimage1D written;
        void main() {
            uint i = gl_GlobalInvocationID.x;
            words[i] += K + pushed + shared_word + uint(textureLod(combined, vec2(0.75, 0.5), 0).x);
            imageStore(written, int(i), uvec4(i + uint(textureLod(sampler2D(separate, blend), vec2(0.5), 0).x)));
        }";
    let module = glslang(source, "comp", "vulkan1.1", &[]);
    let texels = Image::new(Format::R32F, &[2, 1], &[0.0f32, 10000.0]);
    let outputs = Dispatch::new(&module)
        .groups([2, 1, 1])
        .specialize(7, 10u32)
        .push_constants(&[100u32])
        .storage(0, &[1u32, 2])
        .combined_image_sampler(1, texels.clone(), Sampler::default())
        .sampled_image(2, texels)
        .sampler(3, Sampler { linear: true, ..Sampler::default() })
        .storage_image(4, Image::new(Format::R32U, &[2], &[0u32; 2]))
        .set(1)
        .uniform(0, &[1000u32])
        .run()
        .unwrap();
    assert_eq!(outputs.read::<u32>(0), [11111, 11112]);
    assert_eq!(outputs.read::<u32>(4), [5000, 5001]);
}
