//! OpenCL C as the input: the command line, and each fault of clang's back end that the header or a flag avoids.

use spirula_opt::Tool;
use spirula_tests::{assert_valid, clang, opt, opt_error, opt_text};
use spirula_vulkan::{Format, Image};

use super::host::{Argument, Program, buffer, from_source, value};

macro_rules! kernel {
    ($name:literal) => {
        include_str!(concat!("source/", $name, ".cl"))
    };
}

/// Runs `k(out, input)` in one work-group, and compares the start of `out`.
fn check(source: &str, input: &[i32], work_items: u32, expected: &[i32]) {
    from_source(source, |program| {
        let out = program.run("k", &[buffer(&[0; 16]), buffer(input)], 1, work_items).read::<i32>(0);
        assert_eq!(out[..expected.len()], *expected, "{source}");
    });
}

fn lowered(source: &str) -> String {
    opt_text(&["-cl-std=CL3.0", "-cl-opt-disable", "--opencl-to-vulkan"], source)
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn kernels_that_clang_alone_gets_wrong() {
    let counting = [0, 1, 2, 3, 4, 5, 6, 7];
    check(kernel!("convert_sign"), &[-1, -1000], 1, &[-1, 255, -1, -128, -1, 255]);
    check(kernel!("dot_acc_sat"), &[0x0102_0304, 0x0101_0101, 5], 1, &[15]);
    check(kernel!("two_async_copies"), &counting, 4, &counting);
    check(kernel!("atomic_fetch_min"), &[-5], 1, &[-5]);
    check(kernel!("inline"), &[-1], 1, &[-2, -3, -4, -5]);
    check(kernel!("local_length"), &counting, 8, &[7, 6, 5, 4, 3, 2, 1, 0]);
    check(kernel!("to_local"), &[-1], 1, &[1]);
    check(kernel!("to_local"), &[1], 1, &[0]);
    from_source(kernel!("byte_loop"), |program| {
        let results = program.run("k", &[buffer(&[0_u8; 16]), buffer(&Vec::from_iter(0..16_u8)), value(16)], 1, 1);
        assert_eq!(results.read::<u8>(0), Vec::from_iter(1..=16));
    });
    from_source(kernel!("vloada_half3"), |program| {
        let halves: [u16; 8] = [0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700];
        assert_eq!(program.run("k", &[buffer(&[0_f32; 3]), buffer(&halves)], 1, 1).read::<f32>(0), [4.0, 5.0, 6.0]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn the_host_answers_for_null_and_equal_buffers() {
    from_source(kernel!("null_buffer"), |program| {
        let run = |extra| program.run("k", &[buffer(&[0]), extra], 1, 1).read::<i32>(0);
        assert_eq!([run(Argument::Null), run(buffer(&[3]))], [[7], [3]]);
    });
    from_source(kernel!("overlap"), |program| {
        let run = |b| program.run("k", &[buffer(&[9, 9]), b], 1, 1).read::<i32>(0)[1];
        assert_eq!([run(Argument::Same(0)), run(buffer(&[0]))], [1, 0]);
    });
    for level in ["-cl-std=CL1.2", "-cl-opt-disable"] {
        assert!(opt_error(&[level, "--opencl-to-vulkan"], kernel!("pointer_bytes")).contains("no real address"));
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_barrier_orders_the_memory_that_its_flags_name() {
    assert!(lowered(kernel!("barrier_flags")).contains("<Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>"));
    let varying = lowered("kernel void k(global int *o) { barrier(*o); }");
    assert!(varying.contains("<AcquireRelease|UniformMemory|WorkgroupMemory|ImageMemory>"), "{varying}");
    from_source(kernel!("barrier_flags"), |program| {
        assert_eq!(program.run("k", &[buffer(&[0; 64])], 1, 64).read::<i32>(0), Vec::from_iter((0..64).rev()));
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn each_image_has_its_own_sign() {
    let text = lowered(kernel!("image_sign"));
    let declares = |name: &str, ty: &str| text.lines().any(|line| line.contains(name) && line.contains(ty));
    assert!(declares("GlobalVariable @k.s ", "image<si32") && declares("GlobalVariable @k.u ", "image<i32"), "{text}");

    let source = "const sampler_t NEAR = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        kernel void k(read_only image2d_t in, write_only image2d_t out) {
          int4 sum = read_imagei(in, (int2)0) + read_imagei(in, NEAR, (int2)0) + read_imagei(in, NEAR, (float2)0.5f);
          write_imagei(out, (int2)0, sum);
        }";
    from_source(source, |program| {
        let image = Argument::Image(Image::new(Format::Rgba32I, &[1, 1], &[-1, -128, 127, 5]));
        assert_eq!(program.run("k", &[image.clone(), image], 1, 1).read::<i32>(1), [-3, -384, 381, 15]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn integer_dot_products() {
    let source = "kernel void k(global int *o, global int *in) {
          char4 s = as_char4(in[0]); uchar4 u = as_uchar4(in[1]);
          o[0] = dot(s, s); o[1] = dot(u, u); o[2] = dot(s, u); o[3] = dot(u, s);
          o[4] = dot_acc_sat(s, s, in[2]); o[5] = dot_acc_sat(u, u, (uint)in[3]);
          o[6] = dot_acc_sat(s, u, -in[2]); o[7] = dot_acc_sat(u, s, 4);
          o[8] = dot(convert_float4(s), convert_float4(u));
        }";
    let [signed, unsigned] = [[0xff, 0xfe, 3, 0], [200, 2, 0, 1]].map(i32::from_le_bytes);
    let expected = [14, 40005, -204, -204, i32::MAX, -1, i32::MIN, -200, -204];
    check(source, &[signed, unsigned, i32::MAX - 3, -9], 1, &expected);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn atomics_of_opencl_2() {
    let source = "kernel void k(global int *o, global int *in) {
          local atomic_int sum; local atomic_uint most; local atomic_float product; local atomic_flag flag;
          int i = get_local_id(0);
          if (i == 0) { atomic_init(&sum, 100); atomic_store(&most, 0); atomic_init(&product, 1); atomic_flag_clear(&flag); }
          work_group_barrier(CLK_LOCAL_MEM_FENCE);
          atomic_fetch_sub_explicit(&sum, i, memory_order_relaxed, memory_scope_work_group);
          atomic_fetch_max(&most, in[i]);
          atomic_fetch_max_explicit((global atomic_int *)o + 4, in[i], memory_order_relaxed);
          float seen = 0;
          while (!atomic_compare_exchange_weak(&product, &seen, seen * 2)) {}
          atomic_fetch_add((global atomic_int *)o + 3, !atomic_flag_test_and_set(&flag));
          atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
          work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
          if (i == 0) { o[0] = atomic_load(&sum); o[1] = atomic_exchange(&most, 0); o[2] = atomic_load(&product); }
        }";
    check(source, &[3, -2, 9, 1], 4, &[94, -2, 16, 1, 9]);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_generic_pointer_tells_its_address_space() {
    let source = "kernel void k(global int *o, global int *in) {
          local int shared[2]; int own[2]; int i = get_local_id(0);
          int *p = in[i] == 0 ? (int *)(o + 8) : in[i] == 1 ? (int *)shared : in[i] == 2 ? (int *)(own + 1) : (int *)0;
          if (p) *p = 1;
          o[i] = (to_global(p) ? *to_global(p) : 0) + (to_local(p) ? 2 * *to_local(p) : 0) + (to_private(p) ? 4 * own[1] : 0);
          o[4 + i] = get_fence(p) == CLK_LOCAL_MEM_FENCE;
        }";
    check(source, &[0, 1, 2, 3], 4, &[1, 2, 4, 0, 0, 1, 0, 0]);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn strided_copies_of_vectors() {
    let source = "kernel void k(global int *o, global int *in) {
          local int3 tile[2];
          event_t done[2] = {async_work_group_strided_copy(tile, (global int3 *)in, 2, 2, 0), 0};
          wait_group_events(1, done);
          done[1] = async_work_group_strided_copy((global int3 *)o, tile, 2, 3, 0);
          wait_group_events(2, done);
        }";
    check(source, &Vec::from_iter(1..=12), 2, &[1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 9, 10, 11, 12]);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_move_between_arguments_follows_their_overlap() {
    let source = "kernel void k(global int *a, global int *b, int n) { __builtin_memmove(b + 1, a, n * 4); }";
    from_source(source, |program| {
        let results = program.run("k", &[buffer(&[1, 2, 3, 4]), Argument::Same(0), value(3)], 1, 1);
        assert_eq!(results.read::<i32>(0), [1, 1, 2, 3]);
    });
}

#[test]
#[ignore = "needs clang"]
fn only_a_call_of_fma_is_exact() {
    let count = |body: &str| {
        let source = format!("#pragma OPENCL FP_CONTRACT ON\nkernel void k(global float *x) {{ *x = {body}; }}");
        opt_text(&["-cl-std=CL1.2", "--opencl-to-vulkan"], source).lines().count()
    };
    assert!(count("x[1] * x[2] + x[3]") + 50 < count("fma(x[1], x[2], x[3])"));
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn flags_reach_clang_and_its_messages_the_user() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    std::fs::create_dir(path("far away")).unwrap();
    let source = "\u{feff}#include \"near.h\"\r\n#include <far.h>\r\n#warning mind this\r\n\
                  kernel void k(global int *o) { *o = NEAR + FAR + A + B + sizeof 1.0 + __OPENCL_C_VERSION__; }";
    for (name, text) in [("k.cl", source), ("near.h", "#define NEAR 1"), ("far away/far.h", "#define FAR 2")] {
        std::fs::write(path(name), text).unwrap();
    }
    let (input, output, far) = (path("k.cl"), path("k.out"), path("far away"));
    let flags = ["-I", &far, "-DA=10", "-D", "B=20", "-cl-std=CL2.0", "-cl-single-precision-constant", "-o", &output];
    let outcome = Tool::default().run([&[&input, "--opencl-to-vulkan"][..], &flags].concat(), &[]);
    assert!(outcome.status == 0 && outcome.stderr.contains("k.cl:3:2: warning: mind this"), "{}", outcome.stderr);
    let program = Program::load(std::fs::read(output).unwrap());
    assert_eq!(program.run("k", &[buffer(&[0])], 1, 1).read::<i32>(0), [237]);

    assert_valid(&opt(&["-cl-std=CL1.2", "--emit=spirv"], kernel!("local_length")), "spv1.4");
    let said = opt_error(&["-cl-std=CL1.2"], "\nkernel void k() { nothing = 1; }");
    assert!(said.contains("<stdin>:2:19: error: use of undeclared identifier 'nothing'"), "{said}");
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn macros_tell_the_version_and_what_is_lacking() {
    let source = "#if defined(__opencl_c_pipes) || defined(__opencl_c_program_scope_global_variables)
        #error claimed
        #endif
        kernel void k(global int *o, global int *in) { *o = __OPENCL_VERSION__; }";
    check(source, &[0], 1, &[300]);
}

#[test]
#[ignore = "needs clang"]
fn the_other_build_options_of_opencl_are_taken() {
    let source = "#warning mind this\nkernel void k() {}";
    let outcome = Tool::default().run(["-w", "-cl-no-subgroup-ifp", "--opencl-to-vulkan"], source.as_bytes());
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    assert!(opt_error(&["-Werror"], source).contains("error: mind this"));
}

#[test]
#[ignore = "needs clang"]
fn a_call_that_passes_by_a_macro_of_the_header_is_refused() {
    let kernel = |call| format!("kernel void k(global int *o, global half *h, char4 c, float f) {{ *o = {call}; }}");
    for (name, call) in [("convert_int4", "(convert_int4)(c).x"), ("vloada_half3", "(vloada_half3)(1, h).x")] {
        assert!(opt_error(&["-cl-std=CL1.2"], kernel(call)).contains(&format!("calls `{name}` past the macro")));
    }
    opt(&["-cl-std=CL1.2"], kernel("(convert_int)(f) + (convert_float)(c.x)"));
}

#[test]
fn a_missing_clang_is_named() {
    let said = opt_error(&["-cl-std=CL1.2", "--clang=no-such-clang"], "kernel void k() {}");
    assert!(said.contains("cannot run `no-such-clang`") && said.contains("install it"), "{said}");
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_build_may_run_clang_itself() {
    let header = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&header, opt(&["--print-opencl-header"], "")).unwrap();
    let flags = opt_text(&["--print-opencl-flags", "-cl-std=CL3.0"], "");
    let flags = Vec::from_iter(flags.lines().chain(["-include", header.path().to_str().unwrap()]));
    let program = Program::load(opt(&["--opencl-to-vulkan", "--emit=spirv"], clang(kernel!("convert_sign"), &flags)));
    let out = program.run("k", &[buffer(&[0; 6]), buffer(&[-1, -1000])], 1, 1).read::<i32>(0);
    assert_eq!(out, [-1, 255, -1, -128, -1, 255]);
}

#[test]
#[ignore = "needs clang"]
fn the_header_suits_every_version_and_set_of_features() {
    let without_generic = "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
    let source = "kernel void dot(global int *barrier) { *barrier = convert_uchar_sat(*barrier); }";
    for version in ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"] {
        for features in ["-cl-ext=+all", "-cl-ext=-all", "-cl-ext=-cl_khr_3d_image_writes,-__opencl_c_3d_image_writes"]
        {
            opt(&[&format!("-cl-std={version}"), features], source);
        }
    }
    for version in ["-cl-std=CLC++1.0", "-cl-std=CLC++2021"] {
        opt(&[version, "--opencl-to-vulkan"], kernel!("convert_sign"));
    }
    let source = "kernel void k(global atomic_int *a, global int *b) { atomic_compare_exchange_strong(a, b, 1); }";
    assert!(opt_text(&["-cl-std=CL3.0", without_generic, "--opencl-to-vulkan"], source).contains("spirv.Store"));
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn idioms_that_llvm_turns_into_what_its_back_end_lacks() {
    let source = "kernel void k(global int *o, global int *in) {
          uchar v = in[0];
          v = v >> 4 | v << 4; v = (v & 0xcc) >> 2 | (v & 0x33) << 2; o[0] = (v & 0xaa) >> 1 | (v & 0x55) << 1;
          ulong squares = 0; for (ulong n = 0; n < in[0]; n++) squares += n * n; o[1] = squares;
          for (int i = 2; i < 4; i++) { long sum = (long)in[0] + in[i]; o[i] = sum > INT_MAX || sum < INT_MIN ? -7 : (int)sum; }
          o[4] = __builtin_sub_overflow(in[3], in[2], o + 5);
          char text[9] = \"abcdefgh\"; text[in[1]] = 0; int length = 0; while (text[length]) length++; o[6] = length;
          for (int i = 0; i < 4; i++) o[7 + i] = __builtin_mul_overflow(in[4 + 2 * i], in[5 + 2 * i], o + 15);
        }";
    let input = [3, 5, i32::MAX, -4, -3, 4, 50_000, 50_000, -1, i32::MIN, 0, -9];
    check(source, &input, 1, &[0xc0, 5, -7, -1, 1, i32::MAX - 2, 5, 0, 1, 1, 0]);
}
