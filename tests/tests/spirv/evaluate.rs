//! What `evaluate` gives for the spirv ops is what a device gives.

use spirula::eval::{Datum, Interpreter};
use spirula::num::Int;
use spirula_opt::Compiler;
use spirula_tests::{glslang, opt_text};
use spirula_vulkan::Dispatch;

/// GLSL of the `uvec4`s `a` and `b`; `i` and `j` are those as signed, and `x` and `y` small floats.
#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "a + b", "a - b", "a * b", "a / (b | 1u)", "a % (b | 1u)", "i / (j >> 1 | 2)", "i % (j >> 1 | 2)", "-i", "~a & b | a ^ b",
    "a << (b & 31u)", "a >> (b & 31u)", "i >> (j & 31)", "bitfieldReverse(a)", "bitCount(a)", "findLSB(a)", "findMSB(a)",
    "findMSB(i)", "bitfieldExtract(a, j.x & 15, j.y & 15)", "bitfieldExtract(i, j.x & 15, j.y & 15)",
    "bitfieldInsert(a, b, j.x & 15, j.y & 15)", "abs(i) + sign(j)", "min(a, b) ^ max(i, j)", "min(i, j) ^ max(a, b)",
    "clamp(i, -5, 9) + clamp(a, 3u, 99u)", "lessThan(a, b)", "lessThanEqual(i, j)", "greaterThan(i, j)",
    "greaterThanEqual(a, b)", "mix(a, b.wzyx, equal(a, b.yxwz))", "any(lessThan(a, b)), all(notEqual(a, b)), 0, 0",
    "carry(a, b)", "high(a, b)", "packUnorm4x8(x / 7.3), packSnorm4x8(x / 7.3), packHalf2x16(x.xy), packSnorm2x16(y.xy / 64.0)",
    "ivec4(x)", "lessThan(x, y)", "notEqual(x, y)", "exponent(x)",
];

#[rustfmt::skip]
const FLOATS: &[&str] = &[
    "x + y", "x - y", "x * y", "x / y", "-x", "mod(x, y)", "fma(x, y, x)", "floor(x) + 3.0 * ceil(y)", "trunc(x) + 3.0 * roundEven(y)",
    "fract(x)", "abs(x) * sign(y)", "min(x, y) + 3.0 * max(x, y)", "clamp(x, -1.0, 2.0)", "mix(x, y, 0.25)", "step(x, y)",
    "smoothstep(-2.0, 3.0, x)", "radians(x) + degrees(y)", "sin(x) + 3.0 * cos(y)", "tan(x / 8.0)", "asin(x / 9.0) + 3.0 * acos(y / 9.0)",
    "atan(x) + atan(x, y)", "sinh(x / 4.0) + cosh(y / 4.0) + tanh(x)", "asinh(x) + acosh(abs(y) + 1.0) + atanh(x / 9.0)",
    "exp(x / 4.0) + exp2(y / 4.0)", "log(abs(y)) + 3.0 * log2(abs(y))", "pow(abs(y), x / 4.0)", "sqrt(abs(x)) + inversesqrt(abs(y))",
    "ldexp(x, j & 7)", "vec4(i >> 8) + vec4(a >> 8)", "unpackUnorm4x8(a.x) + 3.0 * unpackSnorm4x8(b.x)",
    "unpackUnorm2x16(a.x), unpackSnorm2x16(b.x)", "dot(x, y), length(x), distance(x, y), x[j.x & 3]", "normalize(y)", "cross(x.xyz, y.xyz), 0",
    "reflect(x, y)", "refract(normalize(y), normalize(x + 0.1), 0.5)", "faceforward(x, y, x.yzwx)", "mat2(x) * y.xy, y.zw * mat2(x)",
    "mat2(x) * mat2(y) * 2.0", "transpose(outerProduct(x.xy, y.xy))", "inverse(mat2(x) + mat2(20.0))",
    "determinant(mat3(x.xyz, y.xyz, x.wzy))", "inverse(mat3(x.xyz, y.xyz, x.wzy) + mat3(30.0))[1], 0",
];

fn shader() -> String {
    let integers = INTEGERS.iter().map(|code| format!("uvec4({code})"));
    let floats = FLOATS.iter().map(|code| format!("floatBitsToUint(vec4({code}))"));
    let (mut functions, mut calls) = (String::new(), String::new());
    for (index, code) in integers.chain(floats).enumerate() {
        functions += &format!("uvec4 f{index}(const uvec4 a, const uvec4 b) {{ NUMBERS return {code}; }}\n");
        calls += &format!(
            "results[at * {} + {index}] = f{index}(args[2 * at], args[2 * at + 1]);\n",
            INTEGERS.len() + FLOATS.len()
        );
    }
    format!(
        "#version 450
         #define NUMBERS ivec4 i = ivec4(a), j = ivec4(b); vec4 x = vec4(i >> 26) / 4.0, y = vec4(j >> 26 | 1) / 4.0;
         layout(binding = 0) buffer Args {{ uvec4 args[]; }};
         layout(binding = 1) buffer Results {{ uvec4 results[]; }};
         uvec4 carry(const uvec4 a, const uvec4 b) {{ uvec4 c, d; return uaddCarry(a, b, c) * usubBorrow(a, b, d) + c + 2 * d; }}
         uvec4 high(const uvec4 a, const uvec4 b) {{
             uvec4 h, l; ivec4 g, k; umulExtended(a, b, h, l); imulExtended(ivec4(a), ivec4(b), g, k); return h + 3 * g + l * k; }}
         ivec4 exponent(vec4 x) {{ ivec4 e; vec4 m = frexp(x, e); return e + ivec4(m * 1024.0); }}
         {functions}
         void main() {{ uint at = gl_GlobalInvocationID.x; {calls} }}"
    )
}

#[test]
#[ignore = "needs glslang and Vulkan"]
fn the_interpreter_agrees_with_a_device() {
    const SAMPLES: usize = 24;
    let (module, count) = (glslang(&shader(), "comp", "vulkan1.1", &[]), INTEGERS.len() + FLOATS.len());
    let mut random = fastrand::Rng::with_seed(5);
    let word = |_| [0, 1, u32::MAX, 1 << 31].get(random.usize(..12)).copied().unwrap_or_else(|| random.u32(..));
    let args: Vec<u32> = (0..8 * SAMPLES).map(word).collect();
    let dispatch = Dispatch::new(&module).storage(0, &args).storage(1, &vec![0_u32; 4 * count * SAMPLES]);
    let device = dispatch.groups([SAMPLES as u32, 1, 1]).run().unwrap().read::<u32>(1);
    let program = Compiler::new([""; 0]).unwrap().read("ops.spv", &module).unwrap();
    let vector =
        |words: &[u32]| Datum::list(words.iter().map(|&word| Int::from_u128(32, word.into()).into()).collect());
    for (index, code) in INTEGERS.iter().chain(FLOATS).enumerate() {
        let mut compared = 0;
        for (args, wanted) in args.chunks(8).zip(device.chunks(4).skip(index).step_by(count)) {
            let args = [vector(&args[..4]), vector(&args[4..])];
            let Ok(results) = Interpreter::default().run(&program, &format!("f{index}(vu4;vu4;"), &args) else {
                continue;
            };
            for (ours, &theirs) in results[0]
                .lanes(4)
                .zip(wanted)
                .filter_map(|(ours, theirs)| Some((ours.as_int()?.to_u64()? as u32, theirs)))
            {
                let [a, b] = [ours, theirs].map(f32::from_bits);
                let is_near = index >= INTEGERS.len() && (a - b).abs() <= 2e-3 * b.abs().max(1.0);
                assert!(
                    ours == theirs || is_near,
                    "{code} of {args:?}: {ours:#x} ({a}), but the device has {theirs:#x} ({b})"
                );
                compared += 1;
            }
        }
        assert!(compared >= SAMPLES, "{code} was compared only {compared} times");
    }
}

/// What `op` folds to, where `%a` and `%b` are these constants.
fn folded(a: &str, b: &str, op: &str, ty: &str) -> Option<String> {
    let source = format!(
        "spirv.func @f() -> {ty} \"None\" {{
           %a = spirv.Constant {a}
           %b = spirv.Constant {b}
           %r = spirv.{op}
           spirv.ReturnValue %r : {ty}
         }}"
    );
    let text = opt_text(&["--canonicalize"], source);
    let lines: Vec<_> = text.lines().filter_map(|line| Some(line.split_once(" = spirv.")?.1)).collect();
    if let [only] = lines[..] { only.strip_prefix("Constant ").map(String::from) } else { None }
}

#[test]
#[rustfmt::skip]
fn constants_fold_as_the_specifications_say() {
    let pair = "!spirv.struct<(i8, i8)>";
    let long = "dense<7> : tensor<1000xi32> : !spirv.array<1000 x i32>";
    let cases = [
        ("-7 : i32", "2 : i32", "SRem %a, %b : i32", "i32", Some("-1 : i32")),
        ("-7 : i32", "2 : i32", "SMod %a, %b : i32", "i32", Some("1 : i32")),
        ("7 : i32", "-2 : i32", "SMod %a, %b : i32", "i32", Some("-1 : i32")),
        ("-7.5 : f32", "2.0 : f32", "FMod %a, %b : f32", "f32", Some("5.000000e-01 : f32")),
        ("-7.5 : f32", "2.0 : f32", "FRem %a, %b : f32", "f32", Some("-1.500000e+00 : f32")),
        ("-1 : si32", "3 : i32", "IAdd %a, %b : (si32, i32) -> si32", "si32", Some("2 : si32")),
        ("200 : i8", "100 : i8", &format!("IAddCarry %a, %b : {pair}"), pair, Some(&*format!("[44 : i8, 1 : i8] : {pair}"))),
        ("100 : i8", "100 : i8", "CL.s_add_sat %a, %b : i8", "i8", Some("127 : i8")),
        ("1 : i8", "2 : i8", "CL.u_sub_sat %a, %b : i8", "i8", Some("0 : i8")),
        ("129 : i8", "9 : i8", "CL.rotate %a, %b : i8", "i8", Some("3 : i8")),
        ("0x01FF0203 : i32", "0x04050607 : i32", "SDot %a, %b, <PackedVectorFormat4x8Bit> : i32 -> i32", "i32", Some("32 : i32")),
        ("dense<[1, 2]> : vector<2xi16>", "true", "Bitcast %a : vector<2xi16> to i32", "i32", Some("131073 : i32")),
        ("2.5 : f32", "true", "ConvertFToS %a {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : f32 to i32", "i32", Some("3 : i32")),
        ("300.0 : f32", "true", "ConvertFToU %a {saturated_conversion} : f32 to i8", "i8", Some("-1 : i8")),
        ("#spirv.null : !spirv.struct<(f32, vector<2xi32>)>", "true", "CompositeExtract %a[1 : i32] : !spirv.struct<(f32, vector<2xi32>)>", "vector<2xi32>", Some("dense<0> : vector<2xi32>")),
        (long, "true", "CompositeExtract %a[999 : i32] : !spirv.array<1000 x i32>", "i32", Some("7 : i32")),
        // What is undefined, or up to the device, stays.
        ("1 : i32", "0 : i32", "UDiv %a, %b : i32", "i32", None),
        ("-2147483648 : i32", "-1 : i32", "SRem %a, %b : i32", "i32", None),
        ("3 : i32", "32 : i32", "ShiftLeftLogical %a, %b : i32, i32", "i32", None),
        ("3.0e10 : f32", "true", "ConvertFToS %a : f32 to i32", "i32", None),
        ("2.5 : f32", "true", "GL.Round %a : f32", "f32", None),
        ("-2.0 : f32", "3.0 : f32", "GL.Pow %a, %b : f32", "f32", None),
        ("1.0e-30 : f32", "1.0e-10 : f32", "FMul %a, %b : f32", "f32", None),
    ];
    for (a, b, op, ty, wanted) in cases {
        assert_eq!(folded(a, b, op, ty).as_deref(), wanted, "{op} of {a} and {b}");
    }
}
