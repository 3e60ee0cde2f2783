//! `--spirv-structurizer` and `--lift-cf-to-scf`, judged by what their output computes.

mod graph;

use std::fmt::Write;

use graph::{Dialect, Graph, SLOTS};
use spirula::Module;
use spirula::eval::{Datum, Interpreter};
use spirula::num::Int;
use spirula_opt::{Compiler, Format};
use spirula_tests::{assert_valid, opt, opt_error, opt_text};
use spirula_vulkan::Dispatch;

fn call(module: &Module, function: &str, arguments: &[Int]) -> Option<u32> {
    let arguments: Vec<Datum> = arguments.iter().cloned().map(Datum::from).collect();
    let results = Interpreter::default().step_limit(3000).run(module, function, &arguments).ok()?;
    Some(results[0].as_int().expect("the result is not poison").to_u128()? as u32)
}

fn word(value: u32) -> Int {
    Int::from_u128(32, value.into())
}

fn function(graph: &Graph, dialect: Dialect) -> String {
    let constants = Graph::constants(dialect);
    match dialect {
        Dialect::Cf => format!(
            "func.func @f(%in0: i32) -> i32 {{\n{constants}{}}}",
            graph.blocks(dialect, "", |x| format!("return {x} : i32"))
        ),
        Dialect::Spirv => format!(
            r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {{
                 spirv.func @f(%in0: i32) -> i32 "None" {{ %slots = spirv.Variable : {SLOTS} {constants}{} }} }}"#,
            graph.blocks(dialect, "", |x| format!("spirv.ReturnValue {x} : i32"))
        ),
    }
}

/// Runs a pass on random graphs, interprets them before and after, and gives each result to `check`.
fn for_random_graphs(pass: &str, dialect: Dialect, count: u64, check: impl Fn(&Compiler, &Module, u64)) {
    let compiler = Compiler::new([pass]).unwrap();
    let tangled = (count..count + count / 5).map(|seed| (seed, Graph::tangled(seed)));
    for (seed, graph) in (0..count).map(|seed| (seed, Graph::random(seed, true))).chain(tangled) {
        let before = compiler.read("graph", function(&graph, dialect).as_bytes()).unwrap();
        let mut after = before.clone();
        compiler.run(&mut after).unwrap_or_else(|error| panic!("seed {seed}, {:?}: {error}", graph.targets));
        for input in (0..4).map(|index| fastrand::Rng::with_seed(seed * 4 + index).u32(..)) {
            assert_eq!(call(&before, "f", &[word(input)]), graph.evaluate(input), "seed {seed}, before");
            assert_eq!(call(&after, "f", &[word(input)]), graph.evaluate(input), "seed {seed}");
        }
        check(&compiler, &after, seed);
    }
}

fn text(compiler: &Compiler, module: &Module) -> String {
    String::from_utf8(compiler.emit(module, Format::Mlir).unwrap()).unwrap()
}

#[test]
fn random_graphs_are_structured_and_compute_the_same() {
    for_random_graphs("--spirv-structurizer", Dialect::Spirv, 150, |compiler, module, seed| {
        compiler.emit(module, Format::Spirv).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let (structured, mut again) = (text(compiler, module), module.clone());
        assert!(
            !structured.lines().any(|line| line.trim().starts_with('^') && line.contains("spirv.ptr")),
            "seed {seed}"
        );
        compiler.run(&mut again).unwrap();
        assert_eq!(text(compiler, &again), structured, "seed {seed}: a structured function stays as it is");
    });
}

#[test]
#[ignore = "needs spirv-val"]
fn random_graphs_become_valid() {
    for_random_graphs("--spirv-structurizer", Dialect::Spirv, 400, |compiler, module, seed| {
        let binary = compiler.emit(module, Format::Spirv).unwrap();
        spirula_tests::spirv_val(&binary, "spv1.3").unwrap_or_else(|said| panic!("seed {seed}: {said}"));
    });
}

#[test]
fn random_graphs_are_lifted_and_compute_the_same() {
    for_random_graphs("--lift-cf-to-scf", Dialect::Cf, 200, |compiler, module, seed| {
        assert!(!text(compiler, module).contains(" cf."), "seed {seed}");
    });
}

#[test]
fn a_loop_with_two_entries_keeps_its_results() {
    let compiler = Compiler::new(["--lift-cf-to-scf"]).unwrap();
    let mut module = compiler.read("hop", include_bytes!("../../files/structurize/two_entry_loop.mlir")).unwrap();
    compiler.run(&mut module).unwrap();
    assert_eq!([1, 0].map(|odd| call(&module, "hop", &[word(5), Int::from_u128(1, odd)])), [Some(23), Some(32)]);
}

/// Blocks that each go on to the next, or to `other(block)`. The last returns.
fn ladder(dialect: Dialect, count: usize, other: impl Fn(usize) -> usize) -> String {
    let (mut text, fork, end) = match dialect {
        Dialect::Spirv => (
            "spirv.func @f(%c: i1) \"None\" {\nspirv.Branch ^b0\n".to_owned(),
            "spirv.BranchConditional",
            "spirv.Return",
        ),
        Dialect::Cf => ("func.func @f(%c: i1) {\ncf.br ^b0\n".to_owned(), "cf.cond_br", "return"),
    };
    (0..count).for_each(|block| _ = writeln!(text, "^b{block}: {fork} %c, ^b{}, ^b{}", block + 1, other(block)));
    text + &format!("^b{count}: {end}\n}}")
}

#[test]
fn deep_nests_need_no_deep_stack() {
    const COUNT: usize = 6000;
    // Each block of the first half skips to its mirror image, and each of the second half goes back to it.
    let branches = ladder(Dialect::Spirv, COUNT, |block| (COUNT - block).max(block + 1));
    let loops = ladder(Dialect::Spirv, COUNT, |block| if block < COUNT / 2 { block + 1 } else { COUNT - 1 - block });
    // The depth is known, and refused, only once the whole function is structured.
    for source in [branches, loops] {
        assert!(opt_error(&["--spirv-structurizer"], source).contains("limit of 1023 nested constructs"));
    }
    let loops = ladder(Dialect::Cf, COUNT, |block| if block < COUNT / 2 { block + 1 } else { COUNT - 1 - block });
    assert!(opt_error(&["--lift-cf-to-scf"], loops).contains("would be nested in more than 900 `scf` ops"));
}

#[test]
fn jumps_to_anywhere_do_not_multiply_the_code() {
    const COUNT: usize = 2000;
    let source = ladder(Dialect::Spirv, COUNT, |block| fastrand::Rng::with_seed(block as u64).usize(..COUNT));
    let structured = opt_text(&["--spirv-structurizer"], source);
    assert!(structured.matches("^bb").count() < 12 * COUNT);
}

const INVOCATIONS: usize = 32;

/// Twice over: every invocation takes its own way through a graph, adds up its subgroup, and reads its neighbour's
/// value across a barrier. Then those with an odd value go through a second graph, and add up again.
fn cooperating_shader(first: &Graph, second: &Graph) -> String {
    let (buffer, shared) = (
        "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>",
        "!spirv.ptr<!spirv.array<32 x i32>, Workgroup>",
    );
    let leave_to = |label: &'static str| move |x: &str| format!("spirv.Branch {label}({x} : i32)");
    let [first, second] =
        [first.blocks(Dialect::Spirv, "u", leave_to("^met")), second.blocks(Dialect::Spirv, "v", leave_to("^odd_met"))];
    let barrier = "spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>";
    format!(
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []> {{
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @size built_in("SubgroupSize") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @words bind(0, 0) : {buffer}
  spirv.GlobalVariable @sizes bind(0, 1) : {buffer}
  spirv.GlobalVariable @shared : {shared}
  spirv.EntryPoint "GLCompute" @main, @id, @size
  spirv.ExecutionMode @main "LocalSize", 32, 1, 1
  spirv.func @main() "None" {{
    %slots = spirv.Variable : {SLOTS}
    {constants}
    %id_at = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
    %size_at = spirv.mlir.addressof @size : !spirv.ptr<i32, Input>
    %words = spirv.mlir.addressof @words : {buffer}
    %sizes = spirv.mlir.addressof @sizes : {buffer}
    %shared = spirv.mlir.addressof @shared : {shared}
    %id = spirv.Load "Input" %id_at : i32
    %size = spirv.Load "Input" %size_at : i32
    %own_size = spirv.AccessChain %sizes[%c0, %id] : {buffer}, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %own_size, %size : i32
    %word = spirv.AccessChain %words[%c0, %id] : {buffer}, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %start = spirv.Load "StorageBuffer" %word : i32
    spirv.Branch ^round(%start, %c0 : i32, i32)
  ^round(%uin0: i32, %round: i32):
    {first}
  ^met(%x: i32):
    %sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    %own = spirv.AccessChain %shared[%id] : {shared}, i32 -> !spirv.ptr<i32, Workgroup>
    spirv.Store "Workgroup" %own, %x : i32
    {barrier}
    %mirror = spirv.ISub %c31, %id : i32
    %other = spirv.AccessChain %shared[%mirror] : {shared}, i32 -> !spirv.ptr<i32, Workgroup>
    %seen = spirv.Load "Workgroup" %other : i32
    {barrier}
    %vin0 = spirv.IAdd %sum, %seen : i32
    %low = spirv.BitwiseAnd %vin0, %c1 : i32
    %is_odd = spirv.IEqual %low, %c1 : i32
    spirv.BranchConditional %is_odd, ^odd, ^next(%vin0 : i32)
  ^odd:
    {second}
  ^odd_met(%y: i32):
    %odd_sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %y : i32 -> i32
    %mixed = spirv.BitwiseXor %odd_sum, %vin0 : i32
    spirv.Branch ^next(%mixed : i32)
  ^next(%z: i32):
    %again = spirv.IEqual %round, %c0 : i32
    spirv.BranchConditional %again, ^round(%z, %c1 : i32, i32), ^end
  ^end:
    spirv.Store "StorageBuffer" %word, %z : i32
    spirv.Return
  }}
}}"#,
        constants = Graph::constants(Dialect::Spirv)
    )
}

#[test]
#[ignore = "needs Vulkan and spirv-val"]
fn invocations_meet_again_for_barriers_and_subgroup_sums() {
    for seed in 0..40 {
        let [first, second] = [0, 1].map(|which| Graph::random(seed * 2 + which, false));
        let binary = opt(&["--spirv-structurizer", "--emit=spirv"], cooperating_shader(&first, &second));
        assert_valid(&binary, "vulkan1.1");
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut words: Vec<u32> = (0..INVOCATIONS).map(|_| rng.u32(..)).collect();
        let outputs = Dispatch::new(&binary).storage(0, &words).storage(1, &[0_u32; INVOCATIONS]).run().unwrap();
        let size = outputs.read::<u32>(1)[0] as usize;
        let subgroup_sum = |values: &[u32], id: usize| {
            values.iter().skip(id / size * size).take(size).fold(0, |a: u32, &b| a.wrapping_add(b))
        };
        for _ in 0..2 {
            let xs: Vec<u32> = words.iter().map(|&word| first.evaluate(word).unwrap()).collect();
            let mixed: Vec<u32> =
                (0..INVOCATIONS).map(|id| subgroup_sum(&xs, id).wrapping_add(xs[INVOCATIONS - 1 - id])).collect();
            let ys: Vec<u32> =
                mixed.iter().map(|&x| if x % 2 == 1 { second.evaluate(x).unwrap() } else { 0 }).collect();
            words = (0..INVOCATIONS)
                .map(|id| mixed[id] ^ if mixed[id] % 2 == 1 { subgroup_sum(&ys, id) } else { 0 })
                .collect();
        }
        assert_eq!(outputs.read::<u32>(0), words, "seed {seed}");
    }
}

/// Ifs that each lie inside the one before, since each has a join of its own.
fn nested_ifs(depth: usize) -> String {
    let open = |n: usize| format!("^if{n}:\nspirv.BranchConditional %c, ^if{}, ^join{n}\n", n + 1);
    let close = |n: usize| format!("^join{}:\nspirv.Branch ^join{n}\n", n + 1);
    let (opened, closed) = (String::from_iter((0..depth).map(open)), String::from_iter((0..depth).rev().map(close)));
    format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {{
           spirv.func @f(%c: i1) \"None\" {{
             spirv.Branch ^if0\n{opened}^if{depth}:\nspirv.Branch ^join{depth}\n{closed}^join0:\nspirv.Return
           }}
         }}"
    )
}

#[test]
fn nesting_past_the_limit_of_spirv_is_refused() {
    let structured = opt_text(&["--spirv-structurizer"], nested_ifs(1023));
    assert_eq!(structured.matches("spirv.SelectionMerge").count(), 1023);
    let error = opt_error(&["--spirv-structurizer"], nested_ifs(1024));
    assert!(error.contains("limit of 1023 nested constructs"), "{error}");
}
