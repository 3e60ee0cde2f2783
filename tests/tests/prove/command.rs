//! `--prove-rules` on the command line: its exit status, its files, and solvers that misbehave.

use std::path::Path;

use spirula_opt::{Outcome, Tool};

const RIGHT: &str = "rule right: arith.subi(arith.addi(x : i8, y), y) => x;";
const WRONG: &str = "rule wrong: arith.subi(arith.addi(x : i8, y), y) => y;";

fn run(folder: &Path, rules: &str, flags: &[&str]) -> (Outcome, String) {
    let file = folder.join("test.rules");
    std::fs::write(&file, rules).unwrap();
    let own =
        [format!("--prove-rules={}", file.display()), format!("--proof-cache={}", folder.join("cache").display())];
    let outcome = Tool::default().run(own.iter().map(String::as_str).chain(flags.iter().copied()), b"");
    let said = String::from_utf8_lossy(&outcome.stdout).to_string() + &outcome.stderr;
    (outcome, said)
}

/// The flag for a solver that runs this shell command for each `(check-sat)`.
#[cfg(unix)]
fn mock_solver(folder: &Path, on_check: &str) -> String {
    let script = format!(
        r#"while read -r line; do case "$line" in
             "(get-info :name)") echo '(:name "mock")';;
             "(check-sat)") {on_check};;
             "(get-value"*) echo "$line" | sed 's/get-value//; s/\(t[0-9]*\)/(\1 #b0)/g';;
             "(echo"*) echo "end of answer";;
           esac; done"#
    );
    let path = folder.join("solver.sh");
    std::fs::write(&path, script).unwrap();
    format!("--solver=sh {}", path.display())
}

#[test]
fn without_a_solver_the_error_says_how_to_get_one() {
    let folder = tempfile::tempdir().unwrap();
    let missing = format!("--solver={}", folder.path().join("missing").display());
    let (outcome, said) = run(folder.path(), RIGHT, &[&missing]);
    assert_eq!(outcome.status, 2);
    assert!(said.contains("cannot be started") && said.contains("install z3"), "{said}");
}

#[test]
fn the_flags_of_proving_need_it() {
    let outcome = Tool::default().run(["--solver=z3"], b"");
    assert_eq!((outcome.status, &*outcome.stderr), (2, "error: `--solver` needs `--prove-rules`\n"));
}

#[test]
#[cfg(unix)]
fn only_a_plain_unsat_is_a_proof() {
    for (on_check, reason) in [
        ("echo unknown", "ran out of steps"),
        ("echo '(error \"no such sort\")'; echo unsat", "no such sort"),
        ("exit", "ended without an answer"),
        ("echo sat", "is not confirmed"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (outcome, said) = run(folder.path(), RIGHT, &[&mock_solver(folder.path(), on_check)]);
        assert_eq!(outcome.status, 1);
        assert!(said.contains("`right` is unknown") && said.contains(reason), "{said}");
    }
}

#[test]
#[cfg(unix)]
fn a_second_run_asks_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let status =
        |on_check: &str, rules: &str| run(folder.path(), rules, &[&mock_solver(folder.path(), on_check)]).0.status;
    assert_eq!(status("echo unsat", RIGHT), 0);
    assert_eq!(status("exit", &RIGHT.replace("right", "renamed")), 0);
    assert_eq!(status("exit", &RIGHT.replace("i8", "i16")), 1);
}

#[test]
#[cfg(unix)]
fn with_a_record_only_the_rules_that_changed_are_proved() {
    let folder = tempfile::tempdir().unwrap();
    let record = format!("--proof-record={}", folder.path().join("proofs.tsv").display());
    let solver = mock_solver(folder.path(), "echo unsat");
    let proved_with = |rules: &str, flag: &str| {
        let said = run(folder.path(), rules, &[&record, &solver, flag]).1;
        Vec::from_iter(
            said.lines().filter_map(|line| Some(line.split_once("` is proved")?.0.split_once('`')?.1.to_owned())),
        )
    };
    let proved = |rules: &str| proved_with(rules, "--threads=1");
    let rules = "def same(x) = x;
        rule first: arith.subi(arith.addi(x : i8, y), y) => same(x);
        for ($name, $ty) in [(a, i8)] { rule second: arith.xori(arith.xori(x : $ty, y), y) => x; }";
    assert_eq!(proved_with(rules, "--prove-seconds=0"), [""; 0]);
    assert_eq!(proved(rules), ["first", "second[a]"]);
    assert_eq!(proved(&format!("// A comment.\n{rules}")), [""; 0]);
    let rules = rules.replace("= x;\n", "= arith.addi(x, 0);\n");
    assert_eq!(proved(&rules), ["first"]);
    assert_eq!(proved(&rules.replace("(a, i8)", "(a, i16)")), ["second[a]"]);

    // A wrong rule is never taken from the record.
    for _ in 0..2 {
        let (outcome, said) = run(folder.path(), WRONG, &[&record, &solver]);
        assert!(outcome.status == 1 && said.contains("`wrong` is wrong"), "{said}");
    }
}

#[test]
#[ignore = "needs z3"]
fn the_status_is_zero_only_if_all_are_proved() {
    let folder = tempfile::tempdir().unwrap();
    let queries = folder.path().join("queries");
    let both = format!("{RIGHT}\n{WRONG}");
    let (outcome, said) =
        run(folder.path(), &both, &["--prove-only=right", &format!("--write-queries={}", queries.display())]);
    assert_eq!(outcome.status, 0, "{said}");
    assert!(said.ends_with("rule `right` is proved for i8\n1 rule: 1 proved, 0 wrong, 0 unknown\n"), "{said}");
    let answer = std::process::Command::new("z3").arg(queries.join("1-right-1.smt2")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&answer.stdout), "unsat\n");

    let (outcome, said) = run(folder.path(), &both, &[]);
    assert_eq!(outcome.status, 1);
    assert!(said.contains("test.rules:2:6: error: rule `wrong` is wrong: it gives "), "{said}");
}

#[test]
#[ignore = "needs z3"]
fn the_tutorial_shows_what_proving_prints() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let page = std::fs::read_to_string(root.join("docs/tutorial.md")).unwrap().replace('\r', "");
    let session = page.split("```text\n$ spirula-opt --dialect bits.dialect --prove-rules=").nth(1).unwrap();
    let (file, shown) = session.split("```").next().unwrap().split_once('\n').unwrap();

    let folder = format!("{}/", root.join("examples/tutorial").display());
    let flags = [
        format!("--dialect={folder}bits.dialect"),
        format!("--prove-rules={folder}{file}"),
        "--proof-cache=none".into(),
    ];
    let printed = String::from_utf8(Tool::default().run(flags, b"").stdout).unwrap().replace(&folder, "");
    // Which counterexample is found is up to the solver.
    for line in shown.lines().filter(|line| !line.starts_with(' ')) {
        assert!(printed.contains(line.split("it gives").next().unwrap()), "{printed}");
    }
}

#[test]
#[ignore = "needs z3"]
fn the_record_says_what_each_rule_is_about() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("proofs.tsv");
    let rules = r#"
        rule numbers: arith.subi(x, x) => 0;
        rule product: arith.divui(arith.muli(x, y) {overflowFlags: "nuw"}, y) {isExact: none} => x;
        rule missed: arith.remf(x : f32, y) => arith.remf(x, math.absf(y));
        rule approximation [inexact]: arith.divf(x, 3.0) => arith.mulf(x, 0.3333333333333333);
        rule lanes: spirv.CompositeInsert(spirv.CompositeExtract(x) {indices: p}, x) {indices: p} => x;
        rule other: scf.if(true) { scf.yield(x : i8) } { scf.yield(_) } => x;"#;
    run(folder.path(), rules, &[&format!("--proof-record={}", path.display()), "--solver-steps=100000"]);
    let record = std::fs::read_to_string(path).unwrap();
    let kinds = Vec::from_iter(record.lines().map(|line| Vec::from_iter(line.split('\t').take(2)).join(" ")));
    let wanted = [
        "proved numbers",
        "partly product",
        "sampled numbers",
        "sampled approximation",
        "sampled lanes",
        "proved other",
    ];
    assert_eq!(kinds, wanted, "{record}");
}
