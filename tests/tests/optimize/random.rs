//! Seeded random modules through random sequences of passes.

use fastrand::Rng;
use spirula::Context;
use spirula::eval::{Datum, Interpreter};
use spirula::num::Int;
use spirula::text::{ParseOptions, parse};
use spirula_tests::{opt, opt_text, spirv_val};

use crate::generate;

const PASSES: [&str; 17] = [
    "--inline",
    "--sroa",
    "--mem2reg",
    "--cse",
    "--sccp",
    "--loop-invariant-code-motion",
    "--symbol-dce",
    "--spirv-algebra",
    "--spirv-dead-branches",
    "--spirv-dead-code",
    "--spirv-dead-globals",
    "--spirv-dead-stores",
    "--spirv-forward-memory",
    "--spirv-if-conversion",
    "--spirv-merge-blocks",
    "--spirv-propagate-copies",
    "--spirv-unroll",
];

/// `SPIRULA_SEEDS=1000..9000` tries other and more seeds.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let given = std::env::var("SPIRULA_SEEDS").ok();
    let range = given.as_deref().and_then(|range| range.split_once(".."));
    range.map_or(0..count, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

/// `-O` on the module as it is, and some passes in any order on it in SSA form or not.
fn pipelines(seed: u64) -> [Vec<&'static str>; 2] {
    let mut rng = Rng::with_seed(seed);
    let start = rng.bool().then_some("--mem2reg");
    let end = (rng.u32(..4) == 0).then_some("-O");
    [vec!["-O"], start.into_iter().chain((0..8).map(|_| PASSES[rng.usize(..PASSES.len())])).chain(end).collect()]
}

fn results(cx: &Context, text: &str, seed: u64) -> Vec<Vec<Datum>> {
    let (module, mut rng) = (parse(cx, text, "random.mlir", &ParseOptions::default()).unwrap(), Rng::with_seed(seed));
    let mut run = |limit| {
        let args = [(); 2].map(|()| Datum::Int(Int::from_u128(32, rng.u64(..limit).into())));
        Interpreter::default().run(&module, "main", &args).unwrap_or_else(|halt| panic!("seed {seed}: {halt}\n{text}"))
    };
    [4, 4, 8, 8, 300, 1 << 32].map(&mut run).into()
}

#[test]
fn passes_keep_results_and_structure() {
    let cx = Context::new([spirula_opt::spirv::dialect()]);
    for seed in seeds(100) {
        let before = generate::module(seed);
        let expected = results(&cx, &before, seed);
        for passes in pipelines(seed) {
            println!("seed {seed}: {}", passes.join(" "));
            let after = opt_text(&passes, &before);
            assert_eq!(results(&cx, &after, seed), expected, "{before}\n{after}");
            // The writer refuses control flow that is not structured.
            opt(&["--emit=spirv"], &after);
        }
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn passes_keep_modules_valid() {
    for seed in seeds(100) {
        let before = generate::module(seed);
        for passes in [vec![]].into_iter().chain(pipelines(seed)) {
            let binary = opt(&[&passes[..], &["--emit=spirv"]].concat(), &before);
            spirv_val(&binary, "spv1.5")
                .unwrap_or_else(|said| panic!("seed {seed}: {}: {said}\n{before}", passes.join(" ")));
        }
    }
}

#[test]
fn a_tree_of_calls_is_inlined_only_up_to_the_limit() {
    let mut text = "func.func private @f0(%x: i32) -> i32 { %0 = arith.muli %x, %x : i32  return %0 : i32 }".to_owned();
    for depth in 1..=64 {
        let (visibility, call) = (if depth < 64 { "private" } else { "" }, format!("call @f{}", depth - 1));
        text += &format!(
            "\nfunc.func {visibility} @f{depth}(%x: i32) -> i32 {{
               %0 = {call}(%x) : (i32) -> i32  %1 = {call}(%0) : (i32) -> i32  return %1 : i32
             }}"
        );
    }
    let lines = opt_text(&["--inline=size-limit=100"], text).lines().count();
    assert!((100..5000).contains(&lines), "{lines} lines");
}

#[test]
fn output_is_the_same_at_any_number_of_threads() {
    // Enough functions that threads are used, in modules of their own.
    let before: String = (0..6).map(generate::module).collect();
    for pass in PASSES.into_iter().chain(["-O"]) {
        let [one, two, eight] =
            ["--threads=1", "--threads=2", "--threads=8"].map(|threads| opt(&[threads, "--mem2reg", pass], &before));
        assert!(one == two && one == eight, "{pass}");
    }
}
