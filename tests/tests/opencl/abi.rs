//! Each kind of argument, and each option that moves one.

use serde_json::json;
use spirula_vulkan::{Addressing, Format, Image, Sampler};

use super::host::{Argument, Program, assert_close, at_every_level, buffer, bytes, floats, value};

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn arguments_are_where_the_abi_says() {
    let source = "typedef struct { char c; short s; } Small;
        kernel void k(char a, global long *out, float3 b, local float4 *tile, global int *unused, Small c, constant int *in,
                      local short *more, long d, uchar3 e) {
          tile[1] = b.xyzz; more[2] = c.s;
          barrier(CLK_LOCAL_MEM_FENCE);
          long all[] = {a, tile[1].z, c.c, more[2], *in, d, e.z};
          for (int i = 0; i < 7; i++) out[i] = all[i];
        }";
    at_every_level(source, |program| {
        let pushed = |ordinal, offset, size| json!({"name": null, "kind": "push_constant", "ordinal": ordinal, "offset": offset, "size": size});
        let bound = |ordinal, binding| json!({"name": null, "kind": "storage_buffer", "ordinal": ordinal, "set": 0, "binding": binding});
        let local = |ordinal, id, size| json!({"name": null, "kind": "local", "ordinal": ordinal, "spec_id": id, "element_size": size});
        let arguments = [
            pushed(0, 0, 1),
            bound(1, 0),
            pushed(2, 16, 16),
            local(3, 3, 16),
            bound(4, 1),
            pushed(5, 32, 4),
            bound(6, 2),
            local(7, 4, 2),
            pushed(8, 40, 8),
            pushed(9, 48, 4),
        ];
        let mut kernel = program.kernel("k").clone();
        // clang alone drops the names.
        for (argument, name) in ["a", "out", "b", "tile", "unused", "c", "in", "more", "d", "e"].iter().enumerate() {
            let given = kernel["arguments"][argument]["name"].take();
            assert!(given.is_null() || given == *name, "{given} for {name}");
        }
        assert_eq!(kernel, json!({"name": "k", "workgroup_size_spec_ids": [0, 1, 2], "arguments": arguments}));
        let arguments = [
            value(-3_i8),
            buffer(&[0_i64; 7]),
            Argument::Value(bytes(&[1_f32, 2.0, 7.0, 0.0])),
            Argument::Local(32),
            buffer(&[0]),
            Argument::Value(bytes(&[5_i16, -900])),
            buffer(&[11]),
            Argument::Local(6),
            value(-1_i64 << 40),
            Argument::Value(vec![1, 2, 200, 0]),
        ];
        assert_eq!(program.run("k", &arguments, 1, 1).read::<i64>(1), [-3, 7, 5, -900, 11, -1 << 40, 200]);
    });
    let named = Program::new(source, &["-O2", "-fno-discard-value-names"], "");
    assert_eq!(named.kernel("k")["arguments"][3]["name"], "tile");
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn large_values_go_in_a_buffer() {
    let source = "typedef struct { float4 rows[10]; float scale; } Rows;
        typedef struct { float all[44]; } Numbers;
        kernel void rows(global float *out, int shift, Rows r) {
          int i = get_global_id(0);
          out[i] = r.rows[i + shift].y * r.scale;
        }
        kernel void numbers(global float *out, int shift, Numbers n) {
          int i = get_global_id(0);
          n.all[i * 4 + 5] *= n.all[40];
          out[i] = n.all[(i + shift) * 4 + 1];
        }";
    let numbers = floats(1, 44);
    let expected: Vec<f32> = (0..8).map(|i| numbers[i * 4 + 5] * numbers[40]).collect();
    let arguments = [buffer(&[0_f32; 8]), value(1), Argument::Value(bytes(&numbers))];
    at_every_level(source, |program| {
        for (name, kind, offset) in [("rows", "value_in_uniform_buffer", 16), ("numbers", "value_in_storage_buffer", 4)]
        {
            let place = &program.kernel(name)["arguments"][2];
            assert_eq!(
                [&place["kind"], &place["binding"], &place["offset"]],
                [&json!(kind), &json!(1), &json!(offset)]
            );
            assert_close(&program.run(name, &arguments, 1, 8).read(0), &expected);
        }
    });
    let roomy = Program::new(source, &["-O2"], "max-push-constant-size=256");
    assert_eq!(roomy.kernel("rows")["arguments"][2]["kind"], "push_constant");
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn kernels_of_one_module_keep_their_own_sizes() {
    let source = "constant uint TABLE[4] = {0x04030201, 0x08070605, 9, 10};
        kernel void open(global uint *out) { out[get_global_id(0)] = get_local_size(0) * 100 + TABLE[get_local_id(0)] % 16; }
        __attribute__((reqd_work_group_size(2, 1, 1)))
        kernel void fixed(global uint *out) { out[get_global_id(0)] = get_local_size(0) * 100 + ((constant uchar *)TABLE)[get_global_id(0)]; }
        kernel void caller(global uint *out) { open(out); out[get_global_id(0)] += 1000; }";
    let check = |program: &Program| {
        let run = |name, groups, size| program.run(name, &[buffer(&[0; 4])], groups, size).read::<u32>(0);
        assert_eq!(run("open", 1, 4), [401, 405, 409, 410]);
        assert_eq!(run("fixed", 2, 2), [201, 202, 203, 204]);
        assert_eq!(run("caller", 2, 2), [1201, 1205, 1201, 1205]);
        assert_eq!(program.kernel("fixed")["required_workgroup_size"], json!([2, 1, 1]));
    };
    at_every_level(source, check);
    for level in ["-O0", "-O2"] {
        let uploaded = Program::new(source, &[level], "constants-in-storage-buffer");
        assert_eq!(
            uploaded.kernel("open")["constant_data"],
            json!([{"set": 1, "binding": 0, "hex": "0102030405060708090000000a000000"}])
        );
        check(&uploaded);
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn the_global_offset_comes_from_where_it_is_asked_to() {
    let source = "kernel void k(global uint4 *out, local int *unused, int axis) {
          out[get_local_id(1)] = (uint4)(get_global_id(1), get_global_offset(axis), get_work_dim(), get_global_size(axis + 1));
        }";
    for (option, offset) in [("zero", [0; 3]), ("spec-constants", [5, 6, 7]), ("push-constant", [5, 6, 7])] {
        let mut program = Program::new(source, &["-O2"], &format!("global-offset={option}"));
        program.global_offset = offset;
        let results = program.run_3d("k", &[buffer(&[0; 8]), Argument::Local(4), value(2)], [1; 3], [1, 2, 1]);
        assert_eq!(results.read::<u32>(0), [offset[1], offset[2], 2, 1, offset[1] + 1, offset[2], 2, 1], "{option}");
        assert_eq!(program.kernel("k")["work_dim_spec_id"], if option == "spec-constants" { 7 } else { 4 });
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn images_are_read_sampled_and_written() {
    let source = "const sampler_t EDGE = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        const sampler_t BORDER = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        float4 beside(read_only image2d_t image, sampler_t sampler, int2 at) { return read_imagef(image, sampler, at + (int2)(1, 0)); }
        kernel void k(read_only image2d_t a, read_only image2d_t b, sampler_t smooth, write_only image2d_t out) {
          int2 at = (int2)(get_global_id(0), get_global_id(1));
          float4 chosen;
          if (at.y) chosen = beside(a, EDGE, at); else chosen = beside(b, BORDER, at);
          float2 between = (float2)(at.x + 1.0f, at.y + 0.5f) / convert_float2(get_image_dim(a));
          write_imagef(out, at, (float4)(read_imagef(a, at).x, chosen.y, read_imagef(a, smooth, between).z, get_image_width(out)));
        }";
    let [a, b] = [1, 2].map(|seed| floats(seed, 4 * 2 * 4));
    let texel = |index: usize| {
        let (x, y) = (index % 4, index / 4);
        let beside = if y == 1 {
            a[(4 + (x + 1).min(3)) * 4 + 1]
        } else if x < 3 {
            b[(x + 1) * 4 + 1]
        } else {
            0.0
        };
        [a[index * 4], beside, (a[index * 4 + 2] + a[(y * 4 + (x + 1) % 4) * 4 + 2]) / 2.0, 4.0]
    };
    let image = |texels: &[f32]| Argument::Image(Image::new(Format::Rgba32F, &[4, 2], texels));
    let smooth = Argument::Sampler(Sampler { linear: true, unnormalized: false, addressing: Addressing::Repeat });
    at_every_level(source, |program| {
        let results = program.run_3d("k", &[image(&a), image(&b), smooth.clone(), image(&b)], [1; 3], [4, 2, 1]);
        assert_close(&results.read(3), &(0..8).flat_map(texel).collect::<Vec<_>>());
        assert_eq!(program.kernel("k")["literal_samplers"][1]["set"], 1);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn images_of_integers_and_of_other_dimensions() {
    let source = "kernel void k(read_only image3d_t volume, write_only image1d_t line) {
          int i = get_global_id(0);
          write_imagei(line, i, read_imagei(volume, (int4)(1, 0, i, 0)) * get_image_depth(volume));
        }";
    let texels: Vec<i32> = (0..2 * 3 * 4).map(|n| n - 12).collect();
    let expected: Vec<i32> = (0..12).map(|n| texels[n / 4 * 8 + 4 + n % 4] * 3).collect();
    for (options, format) in [("signed-images", Format::Rgba32I), ("", Format::Rgba32U)] {
        let arguments =
            [Image::new(format, &[2, 1, 3], &texels), Image::new(format, &[3], &[0; 12])].map(Argument::Image);
        assert_eq!(Program::new(source, &["-O2"], options).run("k", &arguments, 1, 3).read::<i32>(1), expected);
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn async_copies_and_fences() {
    let source = "kernel void k(global const int3 *in, global short *out, local int3 *tile, local short *sums) {
          prefetch(in, 20);
          event_t events[2];
          events[0] = async_work_group_copy(tile, in, 10, 0);
          events[1] = async_work_group_strided_copy(tile + 10, in + 1, 10, 2, events[0]);
          wait_group_events(2, events);
          for (int i = get_local_id(1) * 2 + get_local_id(0); i < 10; i += 6) sums[i] = tile[i].x + tile[i + 10].z;
          mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
          barrier(CLK_LOCAL_MEM_FENCE);
          event_t done = async_work_group_strided_copy(out, sums, 10, 3, events[1]);
          wait_group_events(1, &done);
        }";
    let input: Vec<i32> = (0..80).collect();
    let expected: Vec<i16> = (0..10).flat_map(|i| [i * 4 + (i * 2 + 1) * 4 + 2, -1, -1]).collect();
    at_every_level(source, |program| {
        let arguments = [buffer(&input), buffer(&[-1_i16; 30]), Argument::Local(320), Argument::Local(20)];
        assert_eq!(program.run_3d("k", &arguments, [1; 3], [2, 3, 1]).read::<i16>(1), expected);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn every_atomic() {
    let source = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
        kernel void k(global int *s, global long *wide) {
          local uint count;
          global uint *u = (global uint *)s;
          int i = get_global_id(0);
          if (i == 0) count = 0;
          barrier(CLK_LOCAL_MEM_FENCE);
          atomic_add(s, i); atomic_sub(s + 1, i); atomic_inc(s + 2); atom_dec(s + 3);
          atomic_min(s + 4, i - 3); atomic_min(u + 5, i - 3); atom_max(s + 6, i - 3); atomic_max(u + 7, i - 3);
          atomic_and(s + 8, ~(1 << i)); atomic_or(s + 9, 2 << i); atomic_xor(s + 10, i + 1);
          atomic_xchg(s + 11, 7); atomic_xchg((global float *)s + 12, 1.0f); atomic_cmpxchg(s + 13, 1, 9);
          atom_add(wide, 1L << 32); atom_min(wide + 1, -(long)i << 32);
          atomic_inc(&count);
          barrier(CLK_LOCAL_MEM_FENCE);
          s[14] = count;
        }";
    at_every_level(source, |program| {
        let results = program.run("k", &[buffer(&[1; 15]), buffer(&[1_i64; 2])], 1, 8);
        assert_eq!(results.read::<i32>(0), [29, -27, 9, -7, -3, 0, 4, -1, 0, 511, 9, 7, 0x3f80_0000, 9, 8]);
        assert_eq!(results.read::<i64>(1), [(8 << 32) + 1, -7 << 32]);
    });
}
