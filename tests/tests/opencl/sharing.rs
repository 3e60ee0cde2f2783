//! Memory that a kernel shares with its host, between its arguments and between its invocations.

use spirula_tests::{clang, opt, opt_text};
use spirula_vulkan::{Dispatch, Format, Image};

use super::host::{Argument, Program, at_every_level, buffer, number, value};

/// Those of `Aliased` and `Coherent` that each binding has, as in `"0: aliased coherent, 1:"`.
fn decorations(source: &str, level: &str) -> String {
    let text = opt_text(&["--opencl-to-vulkan", "--emit=mlir"], clang(source, &[level, "-cl-std=CL2.0"]));
    let describe = |line: &str| {
        let binding = line.split_once("bind(0, ")?.1.split(')').next()?;
        let present = [" aliased", " coherent"].into_iter().filter(|word| line.contains(word.trim()));
        Some(format!("{binding}:{}", present.collect::<String>()))
    };
    text.lines().filter_map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
#[ignore = "needs clang"]
fn shared_variables_are_decorated() {
    let image = "(int2)(get_local_id(0), 0)";
    let cases = [
        ("global int *a, global int *b, constant int *c", "*a = *b + *c;".into(), "0: aliased, 1: aliased, 2: aliased"),
        ("global int *restrict a, global int *b, global int *c", "*a = *b + *c;".into(), "0:, 1:, 2:"),
        ("global int *a, global int *restrict b, global int *c", "*a = *b + *c;".into(), "0: aliased, 1:, 2: aliased"),
        ("global int *a, global int *unused", "a[0] = a[1];".into(), "0:"),
        (
            "global int *a, global int *b, global int *restrict c",
            "*a = 1; barrier(CLK_GLOBAL_MEM_FENCE); a[1] = *b + *c;".into(),
            "0: aliased coherent, 1: aliased coherent, 2:",
        ),
        (
            "read_write image2d_t image, global float4 *out",
            format!(
                "write_imagef(image, {image}, (float4)1); barrier(CLK_IMAGE_MEM_FENCE);
                 out[get_local_id(0)] = read_imagef(image, {image} ^ 63);"
            ),
            "0: coherent, 1:",
        ),
        (
            "read_write image2d_t from, read_write image2d_t to, read_only image2d_t other",
            format!("write_imagef(to, {image}, read_imagef(from, {image}) + read_imagef(other, {image}));"),
            "0: aliased, 1: aliased, 2:",
        ),
    ];
    for (parameters, body, expected) in cases {
        for level in ["-O0", "-O2"] {
            let source = format!("kernel void k({parameters}) {{ {body} }}");
            assert_eq!(decorations(&source, level), expected, "{source} at {level}");
        }
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn one_buffer_may_be_passed_twice() {
    let source = "kernel void k(global int *a, global int *b) {
          a[0] = 1; b[0] = 2; a[1] = a[0];
          __builtin_memmove(a + 3, b + 2, 12);
        }";
    at_every_level(source, |program| {
        let dispatch = Dispatch::new(&program.binary).entry("k").storage(0, &[0, 0, 7, 8, 9, 0]).alias(1, 0);
        assert_eq!(dispatch.run().unwrap().read::<i32>(0), [2, 2, 7, 7, 8, 9]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn the_host_tells_which_buffers_are_null() {
    let source = "kernel void k(global int *out, global const int *extra, global const int4 *other, int which) {
          global const int *chosen = which ? extra : (global const int *)other;
          out[0] = extra ? extra[0] : 7;
          out[1] = chosen ? *chosen : 8;
          out[2] = other ? other->y : 9;
        }";
    at_every_level(source, |program| {
        let run = |extra: &Argument, other: &Argument, which: i32| {
            program.run("k", &[buffer(&[0; 3]), extra.clone(), other.clone(), value(which)], 1, 1).read::<i32>(0)
        };
        let (null, extra, other) = (Argument::Null, buffer(&[1]), buffer(&[2, 3, 4, 5]));
        assert_eq!(run(&extra, &other, 1), [1, 1, 3]);
        assert_eq!(run(&null, &other, 1), [7, 8, 3]);
        assert_eq!(run(&null, &other, 0), [7, 2, 3]);
        assert_eq!(run(&extra, &null, 0), [1, 8, 9]);
        assert_eq!(run(&extra, &null, 1), [1, 1, 9]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_kernel_may_ask_which_buffer_it_chose() {
    let source = |qualifier: &str| {
        format!(
            "kernel void k(global int *{qualifier} a, global int *{qualifier} b, int rounds) {{
              global int *from = a, *to = b;
              for (int k = 0; k < rounds; k++) {{ *to = *from * 2; global int *swap = from; from = to; to = swap; }}
              if (from != a) *a = *from + 1;
            }}"
        )
    };
    for qualifier in ["restrict", ""] {
        at_every_level(&source(qualifier), |program| {
            let run =
                |b: Argument, rounds: i32| program.run("k", &[buffer(&[1]), b, value(rounds)], 1, 1).read::<i32>(0);
            assert_eq!([run(buffer(&[0]), 2), run(buffer(&[0]), 3)], [[4], [9]]);
            if qualifier.is_empty() {
                assert_eq!(run(Argument::Same(0), 3), [8]);
            } else {
                assert!(program.kernel("k")["arguments"][0].get("memory_spec_id").is_none());
            }
        });
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn the_host_tells_how_buffers_overlap() {
    let source = "kernel void k(global int *out, global int *a, global int *b, int n) {
          out[0] = a == b; out[1] = a + n == b; out[2] = a + n < b + 1; out[3] = b - 1 < a; out[4] = !b;
        }";
    at_every_level(source, |program| {
        // Each buffer's memory, and its offset there in bytes.
        let run = |a: [u32; 2], b: [u32; 2]| {
            let mut dispatch = Dispatch::new(&program.binary).entry("k").push_constants(&[2]);
            for (ordinal, [memory, offset]) in [(1, a), (2, b)] {
                let place = &program.kernel("k")["arguments"][ordinal];
                dispatch = dispatch.storage(ordinal as u32, &[0; 4]);
                dispatch = dispatch.specialize(number(&place["memory_spec_id"]), memory);
                dispatch = dispatch.specialize(number(&place["offset_spec_id"]), offset);
            }
            dispatch.storage(0, &[9; 5]).run().unwrap().read::<i32>(0)
        };
        assert_eq!(run([7, 0], [7, 0]), [1, 0, 0, 1, 0]);
        assert_eq!(run([7, 256], [7, 264]), [0, 1, 1, 0, 0]);
        assert_eq!(run([7, 0], [8, 8]), [0, 0, 1, 0, 0]);
        assert_eq!(run([8, 0], [7, 0]), [0, 0, 0, 1, 0]);
        let both_null = run([0, 0], [0, 0]);
        assert_eq!([both_null[0], both_null[4]], [1, 1]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_volume_is_sampled_with_normalized_coordinates() {
    let source = "const sampler_t NEAR = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        const sampler_t SMOOTH = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        kernel void k(read_only image3d_t volume, global float *out) {
          out[0] = read_imagef(volume, NEAR, (int4)(2, 1, 1, 0)).x;
          out[1] = read_imagef(volume, NEAR, (float4)(1.0f, 0.99f, 5.0f, 0)).x;
          out[2] = read_imagef(volume, SMOOTH, (float4)(1.0f, 1.5f, 0.5f, 0)).x;
        }";
    let texels: Vec<f32> = (0..3 * 2 * 2 * 4_u8).map(|index| (index / 4).into()).collect();
    let volume = Argument::Image(Image::new(Format::Rgba32F, &[3, 2, 2], &texels));
    for level in ["-O0", "-O2"] {
        let program = Program::new(source, &[level], "");
        let samplers = program.kernel("k")["literal_samplers"].as_array().unwrap();
        assert_eq!(Vec::from_iter(samplers.iter().map(|sampler| sampler["mask"].as_u64().unwrap() & 1)), [1, 1]);
        let out = program.run("k", &[volume.clone(), buffer(&[0.0_f32; 3])], 1, 1).read::<f32>(1);
        assert_eq!(out[..2], [11.0, 7.0]);
        assert!((out[2] - 3.5).abs() < 0.01, "{out:?}");
    }
}

#[test]
#[ignore = "needs clang"]
fn images_and_samplers_are_used_only_in_the_block_that_loads_them() {
    let source = "const sampler_t EDGE = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        kernel void k(read_only image2d_t in, sampler_t given, write_only image2d_t out, global int *a, global int *b) {
          for (int i = 0; i < *a; i++) {
            float4 texel = read_imagef(in, EDGE, (int2)i);
            if ((i & 1 ? a : b)[i]) write_imagef(out, (int2)i, texel + read_imagef(in, given, texel.xy));
          }
        }";
    let steps = "opencl-lower-functions inline mem2reg opencl-lower-builtins opencl-lower-images opencl-lower-constants \
                 opencl-lower-arguments opencl-lower-pointers opencl-lower-types";
    let steps: Vec<String> = steps.split_whitespace().map(|step| format!("--{step}")).collect();
    let steps: Vec<&str> = steps.iter().map(String::as_str).collect();
    let kernel = clang(source, &["-O2"]);
    let first = steps.iter().position(|&step| step == "--opencl-lower-images").unwrap();
    for flags in (first..steps.len()).map(|last| &steps[..=last]).chain([&["--opencl-to-vulkan"][..]]) {
        let text = String::from_utf8(opt(&[flags, &["--emit=mlir"]].concat(), &kernel)).unwrap();
        let blocks: Vec<&str> = text.split("\n  ^bb").flat_map(|part| part.split("\n    ^bb")).collect();
        let mut loads = 0;
        for (home, block) in blocks.iter().enumerate() {
            for line in block.lines().filter(|line| line.contains("spirv.Load \"UniformConstant\"")) {
                let name = line.split_whitespace().next().unwrap();
                let is_used_in = |block: &str| block.split([' ', ',', '(', ')', '\n']).any(|word| word == name);
                let users = Vec::from_iter((0..blocks.len()).filter(|&other| is_used_in(blocks[other])));
                assert_eq!(users, [home], "{name} after {flags:?}:\n{text}");
                loads += 1;
            }
        }
        assert!(loads > 0 && blocks.len() > 3, "after {flags:?}:\n{text}");
    }
}
