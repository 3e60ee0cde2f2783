//! Each pattern that changes a loop or a branch, run before and after.
//!
//! The programs are in parts. A part names the pattern that must fire in it, or after `not` the one that must not, and
//! has a function `@f(%n, %a, %b)`. `%n` counts trips or picks a way, and the inputs give it zero and give `%a` and `%b`
//! one value.

use std::collections::BTreeSet;

use spirula::Observer;

use spirula_tests::interpreted::{assert_same, compile, compiler, parse};

const PROGRAMS: [&str; 3] = [
    include_str!("programs/branches.mlir"),
    include_str!("programs/conditionals.mlir"),
    include_str!("programs/loops.mlir"),
];

/// The heading and the source of each part. A part is only the function's body, which may use the names declared here.
fn parts() -> impl Iterator<Item = (&'static str, String)> {
    PROGRAMS.iter().flat_map(|text| text.split("\n// == ").skip(1)).map(|part| {
        let (heading, body) = part.split_once('\n').unwrap();
        let source = format!(
            "func.func @f(%n: i32, %a: i32, %b: i32) -> (i32, i32, i64) {{
               %log = log.new : none
               %c0 = arith.constant 0 : i32
               %c1 = arith.constant 1 : i32
               %c2 = arith.constant 2 : i32
               %i0 = arith.constant 0 : index
               %i1 = arith.constant 1 : index
               %i2 = arith.constant 2 : index
               %true = arith.constant true
               %false = arith.constant false
               %count = arith.index_cast %n : i32 to index
               %p = arith.trunci %n : i32 to i1
               %q = arith.cmpi slt, %a, %b : i32
               {body}
               %sum = log.sum %log : none
               return %x, %y, %sum : i32, i32, i64
             }}"
        );
        (heading, source)
    })
}

fn inputs() -> Vec<Vec<i64>> {
    [-1, 0, 1, 2, 3].into_iter().flat_map(|n| [[7, 7], [3, 40], [40, 3]].map(|[a, b]| vec![n, a, b])).collect()
}

#[test]
fn patterns_fire_and_keep_results() {
    let whole =
        [&["--canonicalize"][..], &["--convert-scf-to-cf"], &["--convert-scf-to-cf", "--canonicalize"]].map(compiler);
    for (heading, source) in parts() {
        let name = heading.strip_prefix("not ").unwrap_or(heading);
        let observer = Observer::new(|_| {});
        let mut alone = compiler(&[&format!("--canonicalize=enable-patterns={name}")]);
        alone.observe(observer.clone());
        let after: Vec<_> = [&alone].into_iter().chain(&whole).map(|compiler| compile(compiler, &source)).collect();
        let is_named = |counted: &str| counted == name || counted.split('[').next() == Some(name);
        let hits: u64 = observer.counts().iter().filter(|count| is_named(&count.0)).map(|count| count.2).sum();
        assert_eq!(hits > 0, heading == name, "`{name}` fired {hits} times in\n{source}");
        assert!(assert_same(&parse(&source), &after, "f", &inputs()) > 0, "{source} is never defined");
    }
}

#[test]
fn every_rust_pattern_has_a_program() {
    let (mut compiler, observer) = (compiler(&["--canonicalize"]), Observer::new(|_| {}));
    // This op loads every group that has patterns in Rust.
    let source = b"func.func @f() { scf.execute_region { scf.yield } return }";
    compiler.observe(observer.clone()).compile("all.mlir", source).unwrap();
    let rules = spirula_canonicalize::rules(compiler.cx()).unwrap();
    let known: BTreeSet<&str> = parts().map(|(heading, _)| heading).chain(rules.names()).collect();
    let loaded = Vec::from_iter(observer.counts().into_iter().map(|count| count.0).filter(|name| name != "fold"));
    assert!(parts().all(|(heading, _)| loaded.iter().any(|name| heading.ends_with(name))));
    let missing = Vec::from_iter(loaded.into_iter().filter(|name| !known.contains(&**name)));
    assert_eq!(missing, [""; 0]);
}
