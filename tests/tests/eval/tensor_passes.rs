//! Random programs on tensors compute the same before and after each pass, and the same as under mlir-runner.
//!
//! `SEEDS=N` tries more programs.

use std::ops::Range;

use spirula::Module;
use spirula::eval::{Datum, Interpreter};
use spirula_tests::interpreted::{compile, compiler, parse};
use spirula_tests::{mlir_opt, tool};

use crate::linalg_programs::program;

const BUFFERIZE: &str = "--one-shot-bufferize=bufferize-function-boundaries";
const BUFFERIZE_DENSE: &str =
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map";
const TILE: &str = "--linalg-tile=tile-sizes=2,3,2 fuse";
const TILE_IN_PARALLEL: &str = "--linalg-tile=tile-sizes=3,1,1,2 fuse loop-type=forall";

fn seeds(count: u64) -> Range<u64> {
    0..std::env::var("SEEDS").map_or(count, |count| count.parse().unwrap())
}

fn hash(module: &Module, seed: u64) -> Result<Vec<Datum>, String> {
    Interpreter::default().run(module, &format!("main{seed}"), &[]).map_err(|halt| halt.to_string())
}

/// Each pipeline keeps what the programs compute, and leaves the text that is paired with it in some of them.
#[track_caller]
fn assert_kept(count: u64, pipelines: &[(&[&str], &str)]) {
    let compilers = Vec::from_iter(pipelines.iter().map(|(flags, _)| compiler(flags)));
    let mut is_seen = vec![false; pipelines.len()];
    for seed in seeds(count) {
        let source = program(seed);
        let expected = hash(&parse(&source), seed);
        assert!(matches!(expected.as_deref(), Ok([Datum::Int(_)])), "seed {seed} gives {expected:?}\n{source}");
        for (index, (flags, sign)) in pipelines.iter().enumerate() {
            let after = compile(&compilers[index], &source);
            assert!(
                hash(&after, seed) == expected,
                "seed {seed} gives {:?} after {flags:?}\n{source}\n{after}",
                hash(&after, seed)
            );
            is_seen[index] = is_seen[index] || after.to_string().contains(sign);
        }
    }
    assert_eq!(is_seen, vec![true; pipelines.len()]);
}

#[test]
fn bufferization_keeps_results() {
    assert_kept(
        24,
        &[
            (&[BUFFERIZE], "memref.subview"),
            (&[BUFFERIZE_DENSE, "--convert-linalg-to-loops"], "memref.store"),
            (&["--one-shot-bufferize"], "bufferization.to_tensor"),
            (&["--one-shot-bufferize=copy-before-write unknown-type-conversion=identity-layout-map"], "memref.copy"),
            (&["--cse", "--convert-scf-to-cf", BUFFERIZE, "--convert-linalg-to-parallel-loops"], "scf.parallel"),
            (&["--one-shot-bufferize=dialect-filter=linalg,tensor", BUFFERIZE], "memref.copy"),
        ],
    );
}

#[test]
fn tiling_and_vectorization_keep_results() {
    assert_kept(
        16,
        &[
            (&[TILE], "affine.min"),
            (&[TILE_IN_PARALLEL], "scf.forall"),
            (&["--linalg-vectorize"], "vector.contract"),
            (&[TILE, "--linalg-vectorize", "--cse", BUFFERIZE], "vector.mask"),
            (&[TILE_IN_PARALLEL, "--cse", BUFFERIZE], "scf.forall"),
            (&[BUFFERIZE, TILE, "--linalg-vectorize"], "vector.transfer_write"),
        ],
    );
}

#[test]
fn simplification_keeps_results() {
    assert_kept(
        10,
        &[
            (&["--linalg-generalize-named-ops"], "linalg.generic"),
            (&["--linalg-fuse-elementwise-ops"], "linalg.generic"),
            (&["--linalg-fold-unit-extent-dims"], "tensor.collapse_shape"),
            (&["--canonicalize"], "linalg.generic"),
            (
                &[
                    TILE_IN_PARALLEL,
                    "--canonicalize",
                    "--linalg-vectorize",
                    "--canonicalize",
                    BUFFERIZE,
                    "--canonicalize",
                ],
                "vector.transfer_read",
            ),
        ],
    );
}

#[test]
fn passes_on_loops_and_values_keep_results() {
    let to_loops = [TILE_IN_PARALLEL, BUFFERIZE, "--convert-linalg-to-loops"];
    let lowered = [&to_loops[..], &["--fold-memref-alias-ops", "--lower-affine", "--scf-forall-to-parallel"]].concat();
    let cleaned = ["--int-range-optimizations", "--control-flow-sink", "--remove-dead-values", "--arith-expand"];
    let fused = ["--linalg-generalize-named-ops", "--linalg-fold-unit-extent-dims", "--linalg-fuse-elementwise-ops"];
    assert_kept(8, &[(&lowered, "scf.parallel"), (&cleaned, "arith.select"), (&fused, "linalg.generic")]);
}

/// What mlir-runner gives for the function `main`, once mlir-opt has lowered the module.
fn run_natively(source: &str) -> String {
    let passes = [
        // With `copy-before-write`, mlir-opt 22 crashes on a call that takes tensors.
        "--inline=default-pipeline=",
        "--one-shot-bufferize=bufferize-function-boundaries copy-before-write allow-return-allocs-from-loops",
        "--convert-bufferization-to-memref",
        "--convert-linalg-to-loops",
        "--expand-strided-metadata",
        "--lower-affine",
        "--convert-scf-to-cf",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    ];
    let folder = tool("llvm-config", &["--libdir"], "").map(String::from_utf8).unwrap().unwrap();
    let library = format!("--shared-libs={}/libmlir_c_runner_utils.so.22.1", folder.trim());
    let output = tool("mlir-runner", &["--entry-point-result=i64", &library], mlir_opt(&passes, source));
    String::from_utf8(output.unwrap_or_else(|said| panic!("{said}"))).unwrap().trim().to_owned()
}

#[test]
#[ignore = "needs mlir-opt, mlir-runner and llvm-config"]
fn results_are_those_of_mlir_runner() {
    let bufferize = compiler(&[TILE, BUFFERIZE]);
    for seed in seeds(20) {
        let source = program(seed).replace(&format!("@main{seed}"), "@main");
        let results = Interpreter::default().run(&parse(&source), "main", &[]).unwrap();
        let expected = results[0].as_int().unwrap().to_string();
        assert_eq!(run_natively(&source), expected, "seed {seed}\n{source}");
        assert_eq!(
            run_natively(&compile(&bufferize, &source).to_string()),
            expected,
            "seed {seed}, bufferized\n{source}"
        );
    }
}
