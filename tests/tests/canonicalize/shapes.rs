//! Inputs that are large in one direction. The rules that fire, and their tries, must stay in proportion to them.

use std::fmt::Write;

use spirula::Observer;

use spirula_tests::interpreted::{assert_same, compile, compiler, parse};

/// A function around `size` copies of `part`, in which `#` is the number of the copy and `$` that of the one before.
/// Each copy defines `%x#`.
fn repeated(size: usize, part: &str) -> String {
    let mut text = String::from("func.func @f(%x0: i32, %c: i1) -> (i32, i64) {\n%log = log.new : none\n");
    text += "%zero = arith.constant 0 : i32\n%one = arith.constant 1 : i32\n%true = arith.constant true\n";
    for number in 1..=size {
        writeln!(text, "{}", part.replace('#', &number.to_string()).replace('$', &(number - 1).to_string())).unwrap();
    }
    text + &format!("%sum = log.sum %log : none\nreturn %x{size}, %sum : i32, i64\n}}")
}

const PARTS: [&str; 8] = [
    "%x# = arith.addi %x$, %zero : i32\nscf.if %c { log.add %log, %x# : none, i32 }",
    "%x# = arith.addi %x$, %one : i32",
    "%x# = scf.if %c -> i32 { log.add %log, %x$ : none, i32\n scf.yield %one : i32 } else { scf.yield %x$ : i32 }",
    "%x# = scf.for %i = %zero to %one step %one iter_args(%y = %x$) -> i32 : i32 {
       %z = arith.subi %one, %y : i32\n scf.yield %z : i32 }",
    "cf.br ^b#(%x$ : i32)\n^b#(%x#: i32):\nlog.add %log, %x# : none, i32",
    "cf.cond_br %true, ^a#, ^b#(%one : i32)\n^a#:\ncf.br ^b#(%x$ : i32)\n^b#(%x#: i32):",
    "cf.cond_br %c, ^a#, ^b#(%one : i32)\n^a#:\ncf.br ^b#(%x$ : i32)\n^b#(%x#: i32):",
    "%x# = scf.execute_region -> i32 { cf.cond_br %c, ^a, ^b\n^a:\nscf.yield %x$ : i32\n^b:\nscf.yield %one : i32 }",
];

#[test]
fn tries_grow_with_the_input() {
    for part in PARTS {
        let [few, many] = [30, 300].map(|size| {
            let (source, observer) = (repeated(size, part), Observer::new(|_| {}));
            let after = compile(compiler(&["--canonicalize"]).observe(observer.clone()), &source);
            assert_eq!(assert_same(&parse(&source), &[after], "f", &[vec![5, 0], vec![5, 1]]), 2);
            observer.counts().iter().map(|&(_, tries, _)| tries).sum::<u64>()
        });
        assert!(many <= 13 * few, "{few} tries became {many} on\n{part}");
    }
}

#[test]
fn a_deep_nest_needs_no_deep_stack() {
    const DEPTH: usize = 900;
    let open = "scf.if %c {\nlog.add %log, %x0 : none, i32\nscf.for %i# = %zero to %one step %one : i32 {\n";
    let nest: String = (0..DEPTH / 2).map(|level| open.replace('#', &level.to_string())).collect();
    let source = repeated(1, &format!("%x1 = arith.addi %x0, %one : i32\n{nest}{}", "}\n".repeat(DEPTH)));
    let after = ["--canonicalize", "--convert-scf-to-cf"].map(|pass| compile(&compiler(&[pass]), &source));
    assert_eq!(after[0].to_string().matches("scf.").count(), 1);
    assert_eq!(assert_same(&parse(&source), &after, "f", &[vec![5, 0], vec![5, 1]]), 2);
}
