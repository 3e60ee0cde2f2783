//! The output of an HLSL front end, made valid and run.

use spirula_tests::{assert_valid, glslang, opt, opt_error, spirv_dis, spirv_val};
use spirula_vulkan::{Dispatch, Format, Image};

const HEAD: &str = "RWStructuredBuffer<float> data : register(u0);
    Texture2D<float4> day : register(t1);
    Texture2D<float4> night : register(t2);
    float at(Texture2D<float4> image, int x) { return image.Load(int3(x, 0, 0)).x; }\n";

fn compile(declarations: &str, main: &str, flags: &[&str]) -> Vec<u8> {
    let source = format!("{HEAD}{declarations}\n[numthreads(1, 1, 1)] void main() {{ {main} }}");
    glslang(&source, "comp", "vulkan1.1", &[&["-D", "-Od", "-e", "main"], flags].concat())
}

/// `data` starts as 0, 1, 2, 3. The texel `x` is `10 + x` by day and `20 + x` by night.
fn assert_result(declarations: &str, main: &str, expected: f32) {
    let image =
        |first: u8| Image::new(Format::Rgba32F, &[4, 1], &Vec::from_iter((0..16).map(|i| f32::from(first + i / 4))));
    let ways = [
        (&["-O"][..], &[][..]),
        (&["--strip-debug", "--legalize-hlsl"], &[]),
        (&["-Os"], &["-gV"]),
        (&["-O"], &["-g0"]),
    ];
    for (flags, debug) in ways {
        let before = compile(declarations, main, debug);
        assert!(spirv_val(&before, "vulkan1.1").is_err(), "the shader needs no legalization");
        let after = opt(&[flags, &["--emit=spirv"]].concat(), before);
        assert_valid(&after, "vulkan1.1");
        let shader = Dispatch::new(&after).storage(0, &[0_f32, 1.0, 2.0, 3.0]);
        let outputs = shader.sampled_image(1, image(10)).sampled_image(2, image(20)).run().unwrap();
        assert_eq!(outputs.read::<f32>(0)[0], expected, "{flags:?}");
    }
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn a_texture_comes_back_through_several_returns() {
    let declarations = "struct Layer { Texture2D<float4> image; float gain; };
        Layer find(int from) {
          Layer layer;
          for (int i = from; i < 4; i++) if (data[i] > 1.5) { layer.image = night; layer.gain = i; return layer; }
          layer.image = night; layer.gain = 7; return layer;
        }";
    assert_result(declarations, "Layer layer = find(data[1]); data[0] = at(layer.image, 1) * layer.gain;", 42.0);
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn a_struct_with_a_texture_is_split_at_any_size_and_depth() {
    let numbers = String::from_iter((0..300).map(|index| format!("float k{index}; ")));
    let declarations = format!(
        "struct Inner {{ {numbers} float table[4]; Texture2D<float4> image; }};
         struct Outer {{ Inner inner; Texture2D<float4> other; }};
         static Outer current;
         void prepare() {{ Outer outer; outer.inner.image = day; outer.other = night; outer.inner.k9 = 2; current = outer; }}"
    );
    let main = "prepare(); Outer copy = current;
        for (int i = 0; i < data[3]; i++) copy.inner.table[i] = i + 5;
        if (data[1] > 0) { Inner inner = copy.inner; inner.k9 += 1; copy.inner = inner; }
        data[0] = at(copy.inner.image, 0) * copy.inner.k9 + at(copy.other, 3) + copy.inner.table[int(data[2])];";
    assert_result(&declarations, main, 30.0 + 23.0 + 7.0);
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn loops_are_unrolled_for_offsets_and_for_arrays_of_textures() {
    let main =
        "float sum = 0; for (int i = 0; i < 3; i++) sum += day.Load(int3(1, 0, 0), int2(i, 0)).x; data[0] = sum;";
    assert_result("", main, 36.0);
    let main = "Texture2D<float4> both[2]; both[0] = day; both[1] = night; float sum = 0;
        [unroll] for (int i = 0; i < 2; i++) sum += at(both[i], i); data[0] = sum;";
    assert_result("", main, 31.0);
}

#[test]
#[ignore = "needs glslang, SPIRV-Tools and Vulkan"]
fn a_loop_that_must_go_is_unrolled_whatever_its_hint_and_however_early_it_may_end() {
    let add = "sum += day.Load(int3(0, 0, 0), int2(i, 0)).x;";
    let loops = [
        (format!("[loop] for (i = 0; i < 3; i++) {add}"), 33.0 + 300.0),
        (format!("for (i = 0; i < 4 && i < data[2]; i++) {add}"), 21.0 + 200.0),
        (format!("for (i = 0; i < 2 && i < data[3]; i++) {add}"), 21.0 + 200.0),
        (format!("do {{ {add} }} while (++i < 4 && sum < 30 * data[1]);"), 33.0 + 300.0),
        (format!("for (;; i++) {{ if (i > 3 || sum > data[1]) break; {add} }}"), 10.0 + 100.0),
    ];
    for (statement, expected) in loops {
        assert_result("", &format!("float sum = 0; int i = 0; {statement} data[0] = sum + 100 * i;"), expected);
    }
    let main =
        "Texture2D<float4> many[40]; for (int i = 0; i < 40; i++) if (i < 39) many[i] = day; else many[i] = night;
        data[0] = at(many[38], 0) + at(many[39], 1);";
    assert_result("", main, 31.0);
}

#[test]
#[ignore = "needs glslang and SPIRV-Tools"]
fn a_function_that_discards_is_inlined_into_the_condition_of_a_loop() {
    let source = "Texture2D<float4> mask;
        float alpha(Texture2D<float4> image, int x) { float a = image.Load(int3(x, 0, 0)).a; clip(a - 0.5); return a; }
        float4 main() : SV_Target { int x = 0; do x++; while (alpha(mask, x) < 1); return x; }";
    for env in ["vulkan1.1", "vulkan1.3"] {
        let after = opt(&["-O", "--emit=spirv"], glslang(source, "frag", env, &["-D", "-Od", "-e", "main", "--amb"]));
        assert_valid(&after, env);
        let assembly = spirv_dis(&after);
        assert!(!assembly.contains("%alpha"), "{assembly}");
        assert!(["OpKill", "OpDemote", "OpTerminate"].iter().any(|end| assembly.contains(end)), "{assembly}");
    }
}

#[test]
#[ignore = "needs glslang and SPIRV-Tools"]
fn what_stays_illegal_is_an_error() {
    let chosen =
        compile("", "Texture2D<float4> image = day; if (data[1] > 0) image = night; data[0] = at(image, 0);", &[]);
    assert!(opt_error(&["-O"], chosen).contains("depends on values at run time"));
    let main = "data[0] = day.Load(int3(1, 0, 0), int2(data[1], 0)).x;";
    assert!(opt_error(&["-O"], compile("", main, &["-gV"])).contains("has an offset that is no constant"));
    let shifted = compile("", main, &[]);
    assert!(opt_error(&["--legalize-hlsl"], &shifted).contains("has an offset that is no constant"));
    assert!(spirv_dis(&opt(&["-O=variable-offsets", "--emit=spirv"], shifted)).contains("|Offset"));
}

#[test]
#[ignore = "needs glslang and SPIRV-Tools"]
fn interpolation_and_image_atomics_get_the_variable_itself() {
    let source = "RWTexture2D<uint> counts;
        void count(RWTexture2D<uint> image, uint2 at) { InterlockedAdd(image[at], 1); }
        float4 main(float4 colour : COLOR, float2 uv : TEXCOORD0) : SV_Target {
          count(counts, uv);
          float sum = 0;
          [unroll] for (int i = 0; i < 2; i++) sum += EvaluateAttributeAtSample(uv.y, i);
          return EvaluateAttributeAtCentroid(colour) + sum;
        }";
    let before = glslang(source, "frag", "vulkan1.1", &["-D", "-Od", "-e", "main", "--amb"]);
    for flags in [&["--legalize-hlsl"][..], &["-O", "--skip-validation"]] {
        let after = opt(&[flags, &["--emit=spirv"]].concat(), &before);
        assert_valid(&after, "vulkan1.1");
        let assembly = spirv_dis(&after);
        assert!(assembly.contains("InterpolateAtCentroid %colour") && assembly.contains(" %counts %"), "{assembly}");
        assert_eq!(assembly.matches("InterpolateAtSample").count(), 2);
    }
}
