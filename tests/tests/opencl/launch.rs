//! What a host does beside binding arguments: ranges with work-groups of two sizes, images' channels, and `printf`.

use serde_json::json;
use spirula_tests::opt_error;
use spirula_vulkan::{Dispatch, Format, Image};

use super::host::{Argument, Program, buffer, bytes, from_source, number, put};

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_range_is_dispatched_in_regions() {
    let source = "__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global int *all, int more) {
          global int *o = all + 8 * get_global_linear_id();
          *o++ = get_global_id(0) + more; *o++ = get_group_id(0); *o++ = get_local_size(0); *o++ = get_enqueued_local_size(0);
          *o++ = get_global_size(0); *o++ = get_num_groups(0); *o++ = get_global_offset(0); *o++ = work_group_reduce_add(1);
        }";
    let program = Program::of_source(source, &["-cl-std=CL3.0"], "non-uniform-work-groups global-offset=push-constant");
    let kernel = program.kernel("k");
    // Eleven work-items from 100 on: two groups of four, and one of three.
    let mut all = vec![0; 88];
    for (first, groups, size) in [(0, 2, 4), (8, 1, 3)] {
        let mut pushed = Vec::new();
        let vectors = [
            ("global_offset", [100, 0, 0]),
            ("enqueued_local_size", [4, 1, 1]),
            ("global_size", [11, 1, 1]),
            ("num_workgroups", [3, 1, 1]),
            ("region_offset", [100 + first, 0, 0]),
            ("region_group_offset", [first / 4, 0, 0]),
        ];
        for (name, vector) in vectors {
            put(&mut pushed, &kernel[format!("{name}_push_constant")], &bytes::<u32>(&vector));
        }
        put(&mut pushed, &kernel["arguments"][1], &bytes(&[1000]));
        let dispatch = Dispatch::new(&program.binary).entry("k").groups([groups, 1, 1]).push_constants(&pushed);
        let dispatch = dispatch.specialize(number(&kernel["workgroup_size_spec_ids"][0]), size);
        all = dispatch.storage(0, &all).run().unwrap().read::<i32>(0);
    }
    let expected = (0..11).flat_map(|item| {
        let size = if item < 8 { 4 } else { 3 };
        [1100 + item, item / 4, size, 4, 11, 3, 100, size]
    });
    assert_eq!(all, Vec::from_iter(expected));
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn the_host_tells_an_images_channels() {
    let source = "kernel void k(global int *o, read_only image2d_t a, read_only image2d_t b, int n) {
          o[0] = get_image_channel_order(a) == CLK_RGBA;
          o[1] = get_image_channel_data_type(b) == CLK_FLOAT;
          o[2] = n ? get_image_channel_order(b) : get_image_channel_order(a);
        }";
    from_source(source, |program| {
        let (places, mut pushed) = (&program.kernel("k")["arguments"], Vec::new());
        put(&mut pushed, &places[1]["channel_order_push_constant"], &bytes(&[0x10b5]));
        put(&mut pushed, &places[2]["channel_order_push_constant"], &bytes(&[0x10b0]));
        put(&mut pushed, &places[2]["channel_data_type_push_constant"], &bytes(&[0x10de]));
        put(&mut pushed, &places[3], &bytes(&[1]));
        let image = Image::new(Format::Rgba32F, &[1, 1], &[0_f32; 4]);
        let dispatch = Dispatch::new(&program.binary).entry("k").push_constants(&pushed).storage(0, &[0; 3]);
        let outputs = dispatch.sampled_image(1, image.clone()).sampled_image(2, image).run().unwrap();
        assert_eq!(outputs.read::<i32>(0), [1, 1, 0x10b0]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn printf_appends_records_until_the_buffer_is_full() {
    let source = r#"kernel void k(global int *o) {
          o[1] = printf("%s \"%f\" %v2hd %ld %%p\n", o[0] ? "yes" : "no", o[0] * 0.5f, (short2)(1, 2), -2L);
          o[2] = printf("%d %d", 5, 6);
        }"#;
    for flags in [&["-cl-std=CL1.2"][..], &["-cl-opt-disable"]] {
        let program = Program::of_source(source, flags, "printf-buffer-size=36");
        let kernel = program.kernel("k");
        assert_eq!(kernel["uses_printf"], true);
        assert_eq!(kernel["printf_buffer"], json!({"set": 1, "binding": 0, "size": 36}));
        let id = |text: &str, sizes: &[u32]| {
            let string =
                kernel["printf_strings"].as_array().unwrap().iter().find(|string| string["text"] == text).unwrap();
            assert_eq!(string["argument_sizes"], json!(sizes));
            number(&string["id"])
        };
        let dispatch = Dispatch::new(&program.binary).entry("k").storage(0, &[3, 9, 9]);
        let outputs = dispatch.set(1).storage(0, &[0; 10]).run().unwrap();
        assert_eq!(outputs.read_in_set::<i32>(0, 0), [3, 0, -1]);
        let first =
            [id("%s \"%f\" %v2hd %ld %%p\n", &[4, 4, 4, 8]), id("yes", &[]), 1.5_f32.to_bits(), 0x2_0001, !1, !0];
        assert_eq!(outputs.read_in_set::<u32>(1, 0), [&[9][..], &first, &[id("%d %d", &[4, 4]), 0, 0]].concat());
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn an_image_is_read_as_its_format_says() {
    let source = "kernel void k(read_only image2d_t image, global float *o) {
          int type = get_image_channel_data_type(image);
          *o = type == CLK_FLOAT ? read_imagef(image, (int2)0).x
             : type == CLK_SIGNED_INT32 ? read_imagei(image, (int2)0).x : (float)read_imageui(image, (int2)0).x;
        }";
    from_source(source, |program| {
        assert_eq!(program.kernel("k")["arguments"].as_array().unwrap().len(), 2);
        let run = |image: Image, data_type: u32| {
            let dispatch = Dispatch::new(&program.binary).entry("k").push_constants(&[data_type]);
            dispatch.sampled_image(0, image).storage(1, &[0]).run().unwrap().read::<f32>(1)
        };
        assert_eq!(run(Image::new(Format::Rgba32F, &[1, 1], &[0.5_f32; 4]), 0x10de), [0.5]);
        assert_eq!(run(Image::new(Format::Rgba32I, &[1, 1], &[-3; 4]), 0x10d9), [-3.0]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_kernel_chooses_among_images_and_literal_samplers() {
    let samplers = "const sampler_t NEAR = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST,
        BLEND = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;";
    let start = "kernel void k(global float *o, image2d_t a, image2d_t b) {";
    let rest = "int i = get_local_id(0);
        o[i] = read_imagef(a, i ? BLEND : NEAR, (float2)0.375f).x;
        o[2 + i] = i ? read_imagef(a, NEAR, (float2)0.75f).x : read_imagef(b, NEAR, (float2)0.75f).x; }";
    from_source(&format!("{start} {samplers} {rest}"), |program| {
        let image = |left: f32, right: f32| {
            Argument::Image(Image::new(Format::Rgba32F, &[2, 1], &[[left; 4], [right; 4]].concat()))
        };
        let results = program.run("k", &[buffer(&[0_f32; 4]), image(4.0, 8.0), image(1.0, 2.0)], 1, 2);
        assert_eq!(results.read::<f32>(0), [4.0, 5.0, 2.0, 8.0]);
    });
    for outside in [samplers, &samplers.replace("const", "constant")] {
        let said = opt_error(&["-cl-std=CL1.2", "--opencl-to-vulkan"], format!("{outside} {start} {rest}"));
        assert!(said.contains("whose value clang has dropped"), "{said}");
    }
}
