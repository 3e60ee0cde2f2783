//! `--clspv`, with the command lines that clvk gives its compiler.

use serde_json::json;
use spirula_opt::Tool;
use spirula_tests::opt_text;
use spirula_vulkan::{Addressing, Dispatch, Format, Image, Sampler};

use super::host::{Program, bytes, number, put};

/// What clvk passes for lavapipe.
const FLAGS: &str = "-cl-single-precision-constant -cl-kernel-arg-info -rounding-mode-rte=16,32,64 -rewrite-packed-structs \
    -std430-ubo-layout -decorate-nonuniform -arch=spir --use-native-builtins=fma,sqrt, -spv-version=1.6 \
    -max-pushconstant-size=256 -max-ubo-size=65536 -global-offset -long-vector -module-constants-in-storage-buffer \
    -denorm-preserve=16,64 -enable-printf -printf-buffer-size=1048576 -cl-arm-non-uniform-work-group-size";

/// Gives the output, or what was said.
fn clspv(inputs: &[&[u8]], flags: &[&str]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: String| folder.path().join(name).to_str().unwrap().to_owned();
    let files = Vec::from_iter((0..inputs.len()).map(|index| path(format!("source_{index}"))));
    files.iter().zip(inputs).for_each(|(file, input)| std::fs::write(file, input).unwrap());
    let output = path("compiled".into());
    let args = ["--clspv"].into_iter().chain(files.iter().map(String::as_str)).chain(FLAGS.split_whitespace());
    let outcome = Tool::default().run(args.chain(flags.iter().copied()).chain(["-o", &output]), &[]);
    if outcome.status == 0 { Ok(std::fs::read(output).unwrap()) } else { Err(outcome.stderr) }
}

fn compile(source: &str) -> Program {
    Program::load(clspv(&[source.as_bytes()], &[]).unwrap())
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn sets_are_numbered_without_gaps() {
    let program = compile(
        r#"constant sampler_t NEAR = CLK_FILTER_NEAREST | CLK_ADDRESS_NONE | CLK_NORMALIZED_COORDS_FALSE;
        kernel void a(read_only image2d_t in) { printf("%f", read_imagef(in, NEAR, (int2)0).x); }
        kernel void b(int n) { printf("%d", n); }"#,
    );
    let (a, b) = (program.kernel("a"), program.kernel("b"));
    assert_eq!([&a["literal_samplers"][0]["set"], &a["arguments"][0]["set"], &a["printf_buffer"]["set"]], [0, 1, 2]);
    assert_eq!([&b["arguments"][0]["kind"], &b["arguments"][0]["set"]], [&json!("value_in_uniform_buffer"), &json!(1)]);
    assert_eq!(compile(r#"kernel void k() { printf("."); }"#).kernel("k")["printf_buffer"]["set"], 0);
    assert_eq!(compile("kernel void k(global int *o) { *o = 1; }").kernel("k")["arguments"][0]["set"], 0);
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn the_module_says_what_clvk_reads() {
    let program = compile(
        "__attribute__((reqd_work_group_size(8, 1, 1)))
        kernel void k(global const uchar *restrict in, global short *out, global double *d) {
          local float tile[8];
          tile[*in] = *d; barrier(CLK_LOCAL_MEM_FENCE); *out = tile[0]; *d *= tile[1];
        }",
    );
    let text = opt_text(&["--emit=spvasm"], &program.binary);
    for wanted in ["\"uchar*\"", "\"reqd_work_group_size(8,1,1)\"", "DenormPreserve 64", "OpCapability Int8"] {
        assert!(text.contains(wanted), "{wanted} is not in {text}");
    }
    for refused in ["BitAccess", "SignedZeroInfNanPreserve", "DenormPreserve 16", "LocalSizeId"] {
        assert!(!text.contains(refused), "{refused} is in {text}");
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn programs_are_compiled_apart_and_linked() {
    let object = |source: &str| clspv(&[source.as_bytes()], &["-D", "N=21", "--output-format=bc"]).unwrap();
    let shared = "inline int same(int x) { return x; }";
    let user = object(&format!("{shared} int twice(int); kernel void k(global int *o) {{ *o = twice(same(N)); }}"));
    let helper = object(&format!("{shared} int twice(int x) {{ return 2 * same(x); }}"));
    let library = clspv(&[&helper], &["-x", "ir", "--output-format=bc"]).unwrap();
    let program = Program::load(clspv(&[&library, &user], &["-x", "ir"]).unwrap());
    let dispatch = Dispatch::new(&program.binary).entry("k").push_constants(&[0; 4]).storage(0, &[0]);
    assert_eq!(dispatch.run().unwrap().read::<i32>(0), [42]);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_sampler_argument_for_a_volume_is_bound_normalized() {
    let program = compile(
        "kernel void k(global float *o, read_only image3d_t volume, sampler_t s, float4 at) { *o = read_imagef(volume, s, at).x; }",
    );
    let places = &program.kernel("k")["arguments"];
    let texels: Vec<f32> = (0..4 * 2 * 2 * 4_u8).map(|index| (index / 4).into()).collect();
    let run = |mask: u32, at: [f32; 4]| {
        let mut pushed = Vec::new();
        put(&mut pushed, &places[2]["sampler_mask_push_constant"], &bytes(&[mask]));
        put(&mut pushed, &places[3], &bytes(&at));
        let dispatch = Dispatch::new(&program.binary).entry("k").push_constants(&pushed).storage(0, &[0_f32]);
        let dispatch = dispatch.sampled_image(1, Image::new(Format::Rgba32F, &[4, 2, 2], &texels));
        let sampler = Sampler { linear: false, unnormalized: false, addressing: Addressing::ClampToEdge };
        dispatch.sampler(2, sampler).run().unwrap().read::<f32>(0)[0]
    };
    assert_eq!([run(0x12, [2.0, 0.5, 1.0, 0.0]), run(0x13, [0.3, 0.9, 0.1, 0.0])], [10.0, 5.0]);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn plain_text_is_printed_as_a_string() {
    let program = compile(r#"kernel void k() { printf("plain"); }"#);
    let strings = program.kernel("k")["printf_strings"].as_array().unwrap();
    let id = |text: &str| number(&strings.iter().find(|string| string["text"] == text).unwrap()["id"]);
    let dispatch = Dispatch::new(&program.binary).entry("k").push_constants(&[0; 4]).storage(0, &[0; 3]);
    assert_eq!(dispatch.run().unwrap().read::<u32>(0), [2, id("%s"), id("plain")]);
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn a_program_may_have_no_kernel() {
    assert!(compile("int unused(void) { return 1; }").layout["kernels"].as_array().is_none_or(Vec::is_empty));
}

#[test]
#[ignore = "needs clang"]
fn what_clvk_cannot_do_is_refused() {
    let said = |source: &str, flags: &[&str]| clspv(&[source.as_bytes()], flags).unwrap_err();
    assert!(said("kernel void k(global int *a, global int *b) { *a = b ? *b : 0; }", &[]).contains("for null"));
    assert!(said("kernel void k(global int *a, global int *b) { *a = a == b; }", &[]).contains("whether they overlap"));
    assert!(clspv(&[b"kernel void k(global int *a, global int *b) { *a = !b; }"], &["-distinct-buffers"]).is_ok());
    assert!(said("", &["-cl-fp32-correctly-rounded-divide-sqrt"]).contains("that spirula lacks"));
    assert!(said("", &["-physical-storage-buffers"]).contains("which spirula lacks"));
    assert!(said("", &["-no-such-flag"]).contains("does not take `-no-such-flag`"));
    assert!(said("kernel void k(global double *d) { *d = 1; }", &["-fp64=0"]).contains("cl_khr_fp64"));
}
