//! The validation rules that input may break, but that a pass must not.
//!
//! Each test has a module that keeps a rule, and an edit of its text that breaks it. A pass that makes the edit must be
//! blamed, and one that is given the edited module must not.

use spirula::text::{ParseOptions, parse};
use spirula::{Context, Mapping, Pass, Pipeline, Point, Result};
use spirula_opt::spirv;

/// Runs a pass that turns the module `before` into the module `after`.
fn rewrite(before: &str, after: &str) -> Result<()> {
    let cx = Context::new([spirv::dialect()]);
    let read = |text| parse(&cx, text, "test.mlir", &ParseOptions::default()).unwrap_or_else(|error| panic!("{error}"));
    let after = read(after);
    after.verify().unwrap_or_else(|error| panic!("{error}"));
    let pass = Pass::on_root("rewrite", move |rw| {
        rw.isolated_ops().into_iter().for_each(|op| rw.erase(op));
        let end = Point::End(rw.entry(rw.root()).unwrap());
        for op in after.body().isolated_ops() {
            rw.clone_op(Some(after.body()), op, end, &mut Mapping::default());
        }
        Ok(())
    });
    Pipeline::new([pass]).run(&mut read(before))
}

#[track_caller]
fn assert_breaks(valid: &str, from: &str, to: &str, message: &str) {
    assert!(valid.contains(from), "there is no `{from}` to edit");
    let broken = valid.replace(from, to);
    let error = rewrite(valid, &broken).expect_err("the edit breaks a rule");
    let text = error.to_string();
    assert!(error.is_internal() && text.contains(message) && text.contains("after pass `rewrite`"), "{text}");
    for (before, after) in [(valid, valid), (&broken, &broken), (&broken, valid)] {
        rewrite(before, after).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// A shader with these globals, and with this code in its entry point.
fn shader(globals: &str, code: &str) -> String {
    format!(
        r#"!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
        !sampled = !spirv.sampled_image<!image>
        spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.3, [Shader, RayTracingNV], []> {{
          {globals}
          spirv.func @main() "None" {{
            %zero = spirv.Constant 0 : i32
            %any = spirv.IAdd %zero, %zero : i32
            %flag = spirv.IEqual %any, %zero : i32
            {code}
            spirv.Return
          }}
          spirv.EntryPoint "GLCompute" @main
        }}"#
    )
}

fn with_textures(code: &str) -> String {
    let load = r#"%all = spirv.mlir.addressof @textures : !spirv.ptr<!spirv.array<4 x !sampled>, UniformConstant>
        %one = spirv.AccessChain %all[%any] {non_uniform} : !spirv.ptr<!spirv.array<4 x !sampled>, UniformConstant>, i32 -> !spirv.ptr<!sampled, UniformConstant>
        %texture = spirv.Load "UniformConstant" %one {non_uniform} : !sampled
        %at = spirv.Constant dense<0.5> : vector<2xf32>"#;
    let global = "spirv.GlobalVariable @textures : !spirv.ptr<!spirv.array<4 x !sampled>, UniformConstant>";
    shader(global, &format!("{load}\n{code}"))
}

const GATHER: &str =
    r#"%texels = "spirv.ImageGather"(%texture, %at, %zero) : (!sampled, vector<2xf32>, i32) -> vector<4xf32>"#;

#[test]
fn images_are_not_chosen_between() {
    let valid = with_textures(GATHER);
    let gather_from = |definition: &str| format!("{definition}\n{}", GATHER.replace("%texture", "%other"));
    for definition in [
        "%other = spirv.Select %flag, %texture, %texture : i1, !sampled",
        "spirv.Branch ^next(%texture : !sampled)\n^next(%other: !sampled):",
        "%other = spirv.Undef : !sampled",
    ] {
        assert_breaks(&valid, GATHER, &gather_from(definition), "an image or sampler");
    }
}

#[test]
fn non_uniform_reaches_the_access() {
    assert_breaks(&with_textures(GATHER), "%one {non_uniform}", "%one", "must be NonUniform too");
}

#[test]
fn some_operands_stay_constants() {
    assert_breaks(&with_textures(GATHER), "%at, %zero)", "%at, %any)", "a constant as its component");

    let offset = r#"%fixed = spirv.Constant dense<1> : vector<2xi32>
        %computed = spirv.IAdd %fixed, %fixed : vector<2xi32>
        %bias = spirv.Constant 1.0 : f32
        %texel = "spirv.ImageSampleImplicitLod"(%texture, %at, %bias, %fixed) {image_operands = #spirv.image_operands<Bias|ConstOffset>}
          : (!sampled, vector<2xf32>, f32, vector<2xi32>) -> vector<4xf32>"#;
    assert_breaks(&with_textures(offset), "%bias, %fixed)", "%bias, %computed)", "a constant as its ConstOffset");

    let sum =
        "%sum = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %any cluster_size(%zero) : i32, i32 -> i32";
    assert_breaks(&shader("", sum), "size(%zero)", "size(%any)", "a constant as its cluster size");

    let broadcast = r#"%first = "spirv.GroupNonUniformBroadcast"(%any, %zero) {execution_scope = #spirv.scope<Subgroup>} : (i32, i32) -> i32"#;
    let broadcast = shader("", broadcast);
    assert_breaks(&broadcast, "(%any, %zero)", "(%any, %any)", "a constant as its id");
    let newer = broadcast.replace("v1.3", "v1.5");
    rewrite(&newer, &newer.replace("(%any, %zero)", "(%any, %any)")).unwrap();
}

#[test]
fn a_rounded_conversion_is_only_stored() {
    let code = r#"%wide = spirv.Constant 0.1 : f32
        %half = spirv.FConvert %wide {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
        %out = spirv.mlir.addressof @out : !spirv.ptr<f16, Output>
        spirv.Store "Output" %out, %half : f16"#;
    let valid = shader("spirv.GlobalVariable @out : !spirv.ptr<f16, Output>", code);
    assert_breaks(&valid, "spirv.Return", "%twice = spirv.FAdd %half, %half : f16\nspirv.Return", "rounding mode");
    assert_breaks(&valid, "Output", "Private", "rounding mode");
    let kernel = valid.replace("[Shader,", "[Kernel,");
    rewrite(&kernel, &kernel.replace("Output", "Private")).unwrap();
}

#[test]
fn logical_pointers_are_not_chosen_between_or_passed_in_part() {
    let callee = r#"spirv.func @callee(%p: !spirv.ptr<i32, Function>) "None" { spirv.Return }"#;
    let code = "%whole = spirv.Variable : !spirv.ptr<i32, Function>
        %pair = spirv.Variable : !spirv.ptr<vector<2xi32>, Function>
        %part = spirv.AccessChain %pair[%zero] : !spirv.ptr<vector<2xi32>, Function>, i32 -> !spirv.ptr<i32, Function>
        spirv.FunctionCall @callee(%whole) : (!spirv.ptr<i32, Function>) -> ()";
    let valid = shader(callee, code);
    assert_breaks(&valid, "@callee(%whole)", "@callee(%part)", "a part of a variable");
    let choice = "%either = spirv.Select %flag, %whole, %part : i1, !spirv.ptr<i32, Function>\nspirv.FunctionCall";
    assert_breaks(&valid, "spirv.FunctionCall", choice, "a pointer into Function");
}

#[test]
fn the_address_of_a_matrix_is_only_loaded_and_stored() {
    let matrix = "!spirv.matrix<2 x vector<2xf32>>";
    let block = format!("!spirv.ptr<!spirv.struct<({matrix} [0, MatrixStride=8, RowMajor])>, PhysicalStorageBuffer>");
    let address = format!("!spirv.ptr<{matrix}, PhysicalStorageBuffer>");
    let code = format!(
        "%block = spirv.Undef : {block}\n%matrix = spirv.AccessChain %block[%zero] : {block}, i32 -> {address}"
    );
    let choice = format!("%either = spirv.Select %flag, %matrix, %matrix : i1, {address}\nspirv.Return");
    assert_breaks(&shader("", &code), "spirv.Return", &choice, "the address of a matrix");
    assert_breaks(&shader("", &code), "spirv.Undef", "spirv.Constant #spirv.null", "a null pointer");
}

const PUSH_CONSTANTS: &str = "!spirv.ptr<!spirv.struct<(!spirv.array<4 x i32, stride=4> [0])>, PushConstant>";

#[test]
fn push_constants_are_indexed_uniformly() {
    let globals = format!(
        r#"spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
        spirv.GlobalVariable @push : {PUSH_CONSTANTS}"#
    );
    let code = format!(
        r#"%address = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
        %id = spirv.Load "Input" %address : i32
        %varying = spirv.IAdd %id, %any : i32
        %push = spirv.mlir.addressof @push : {PUSH_CONSTANTS}
        %element = spirv.AccessChain %push[%zero, %zero] : {PUSH_CONSTANTS}, i32, i32 -> !spirv.ptr<i32, PushConstant>"#
    );
    let valid = shader(&globals, &code);
    assert_breaks(&valid, "%zero, %zero]", "%zero, %varying]", "differs between invocations");
    // An index of unknown origin may be uniform, or it may be the same fault that a pass brings into view.
    let unknown = valid.replace("%zero, %zero]", "%zero, %any]");
    rewrite(&valid, &unknown).unwrap();
    rewrite(&unknown, &valid.replace("%zero, %zero]", "%zero, %varying]")).unwrap();
}

#[test]
fn an_entry_point_has_its_own_name_and_one_push_constant_block() {
    let read = |name| {
        format!(
            r#"%push = spirv.mlir.addressof @{name} : {PUSH_CONSTANTS}
            %element = spirv.AccessChain %push[%zero, %zero] : {PUSH_CONSTANTS}, i32, i32 -> !spirv.ptr<i32, PushConstant>"#
        )
    };
    let globals = format!(
        r#"spirv.GlobalVariable @first : {PUSH_CONSTANTS}
        spirv.GlobalVariable @second : {PUSH_CONSTANTS}
        spirv.func @empty() "None" {{ spirv.Return }}
        spirv.func @reads_second() "None" {{ %zero = spirv.Constant 0 : i32 {} spirv.Return }}
        spirv.func @other() "None" {{ spirv.FunctionCall @reads_second() : () -> () spirv.Return }}
        spirv.EntryPoint "GLCompute" @other {{name = "kernel"}}"#,
        read("second")
    );
    let valid = shader(&globals, &format!("{}\nspirv.FunctionCall @empty() : () -> ()", read("first")));
    assert_breaks(&valid, "FunctionCall @empty", "FunctionCall @reads_second", "two push-constant blocks");
    assert_breaks(&valid, r#""kernel""#, r#""main""#, "a second entry point named 'main'");
}

#[test]
fn a_payload_that_is_named_by_location_exists() {
    let payload = "spirv.GlobalVariable @data {location = 0 : i32} : !spirv.ptr<f32, CallableDataKHR>";
    let valid = shader(payload, r#""spirv.ExecuteCallableNV"(%any, %zero) : (i32, i32) -> ()"#);
    assert_breaks(&valid, payload, "", "names the location 0");
}

#[test]
fn nothing_is_empty_or_overlaps() {
    let globals = r#"spirv.GlobalConstant @length = 2 : i32
        spirv.GlobalVariable @buffer : !spirv.ptr<!spirv.struct<(!spirv.array<@length x f32, stride=4> [0], f32 [8])>, StorageBuffer>
        spirv.ExecutionMode @main "LocalSize", 8, 8, 1"#;
    let valid = shader(globals, "");
    assert_breaks(&valid, "8, 8, 1", "8, 0, 1", "a workgroup a size of 0");
    assert_breaks(&valid, "@length = 2", "@length = 0", "an array of length 0");
    assert_breaks(&valid, "@length = 2", "@length = 3", "member 0 ends at byte 12, but member 1 starts at byte 8");
    assert_breaks(&valid, "stride=4", "stride=2", "elements of 4 bytes that overlap");
}

/// Selections that nest this deep. Without `merge`, their branches are not structured.
fn nest(depth: usize, merge: bool) -> String {
    let mut code = String::new();
    for level in 0..depth {
        if merge {
            code += &format!(
                r#""spirv.SelectionMerge"()[^merge{level}] {{selection_control = #spirv.selection_control<None>}} : () -> ()"#
            );
        }
        code += &format!("\nspirv.BranchConditional %flag, ^then{level}, ^merge{level}\n^then{level}:\n");
    }
    for level in (0..depth).rev() {
        code += &format!("spirv.Branch ^merge{level}\n^merge{level}:\n");
    }
    shader("", &code)
}

#[test]
fn the_universal_limits_hold() {
    let error = rewrite(&nest(1023, true), &nest(1024, true)).unwrap_err();
    assert!(error.is_internal() && error.to_string().contains("limit of 1023 constructs"), "{error}");
    rewrite(&nest(1, true), &nest(1023, true)).unwrap();
    // Neither a structurizer nor a lowering chooses how deep its input nests.
    rewrite(&nest(1024, false), &nest(1024, true)).unwrap();
    rewrite("", &nest(1024, true)).unwrap();

    let parameters = Vec::from_iter((0..255).map(|index| format!("%p{index}: i32"))).join(", ");
    let valid = shader(&format!(r#"spirv.func @wide({parameters}) "None" {{ spirv.Return }}"#), "");
    assert_breaks(&valid, "@wide(", "@wide(%more: i32, ", "256 parameters");
}
