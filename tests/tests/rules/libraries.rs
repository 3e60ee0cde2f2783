//! `use` takes other files and libraries.

use std::path::Path;

use spirula::Result;
use spirula::rules::{Checker, RuleSet, Verdict};

use crate::load;

/// Writes `files` to a folder, and loads the first.
fn load_files(files: &[(&str, &str)]) -> Result<RuleSet> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let mut rules = load("")?;
    rules.load_file(folder.path().join(files[0].0)).map(|()| rules)
}

#[test]
fn a_file_that_is_used_twice_gives_its_rules_once() {
    let rules = load_files(&[
        ("main.rules", r#"use "lib/a.rules"; use "lib/b.rules"; rule main: arith.muli(x, 2) => twice(x);"#),
        ("lib/a.rules", r#"use "../lib/b.rules"; rule a: arith.addi(x, 0) => x;"#),
        ("lib/b.rules", "def twice(x) = arith.addi(x, x); rule b: arith.subi(x, 0) => x;"),
    ]);
    assert_eq!(Vec::from_iter(rules.unwrap().names()), ["b", "a", "main"]);
}

#[test]
fn only_a_public_use_passes_operators_on() {
    let main = ("main.rules", r#"use "inner.rules"; rule twice: arith.muli(x, 2) => x + x;"#);
    assert!(load_files(&[main, ("inner.rules", r#"pub use "arith/integers.rules";"#)]).is_ok());
    let error = load_files(&[main, ("inner.rules", r#"use "arith/integers.rules";"#)]).err().unwrap();
    assert!(error.to_string().contains("`+` has no meaning for an IR value"), "{error}");
}

#[test]
fn mistakes_in_used_files_are_shown_there() {
    let error = |files: &[(&str, &str)]| load_files(files).err().unwrap().to_string();
    let nested = error(&[("main.rules", "\nuse \"a.rules\";"), ("a.rules", "rule a: x => x;")]);
    assert!(
        nested.contains("a.rules:1:9: error") && nested.contains("main.rules:2:5: note: it is used here"),
        "{nested}"
    );
    let circle = error(&[("a.rules", r#"use "b.rules";"#), ("b.rules", r#"use "a.rules";"#)]);
    assert!(circle.contains("uses itself"), "{circle}");
    let missing = error(&[("a.rules", r#"use "arith/float.rules";"#)]);
    assert!(missing.contains("did you mean `arith/floats.rules`?"), "{missing}");
}

#[test]
fn text_from_memory_cannot_use_files() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("files/rules/Inputs/shift.rules");
    let error = load(&format!("use \"{}\";", path.display().to_string().replace('\\', "/"))).err().unwrap();
    assert!(error.to_string().contains("there is no library called"), "{error}");
}

/// Each operator of one dialect's library is checked against the op of the other dialect that should mean the same.
#[test]
fn the_operators_of_arith_and_spirv_agree() {
    let integers = r#"(arith.addi(x, y), x + y), (arith.subi(x, y), x + -y), (arith.subi(x, y), x - y),
        (arith.muli(x, y), x * y), (arith.andi(x, y), ~(~x | ~y)), (arith.xori(x, y), x ^ y), (arith.andi(x, y), x & y),
        (arith.shli(x, y), x << y), (arith.cmpi(x, y) {predicate: "eq"}, x == y && !(x != y) || false)"#;
    let by_sign = |s: &str| {
        format!(
            r#"{integers}, (arith.div{s}i(x, y), x / y), (arith.rem{s}i(x, y), x % y), (arith.shr{s}i(x, y), x >> y),
            (arith.cmpi(x, y) {{predicate: "{s}lt"}}, x < y && y > x), (arith.cmpi(x, y) {{predicate: "{s}le"}}, x <= y && y >= x)"#
        )
    };
    let floats = r#"(arith.addf(x, y), x + y), (arith.subf(x, y), x + -y), (arith.subf(x, y), x - y),
        (arith.mulf(x, y), x * y), (arith.divf(x, y), x / y),
        (arith.cmpf(x, y) {predicate: "oeq"}, x == y), (arith.cmpf(x, y) {predicate: "une"}, x != y),
        (arith.cmpf(x, y) {predicate: "olt"}, x < y && y > x), (arith.cmpf(x, y) {predicate: "ole"}, x <= y && y >= x)"#;
    for dialect in ["arith", "spirv"] {
        for (library, ty, rows) in
            [("signed", "i32", by_sign("s")), ("unsigned", "i32", by_sign("u")), ("floats", "f32", floats.into())]
        {
            let text = format!(
                "use \"{dialect}/{library}.rules\";
                 for ($old, $new) in [{rows}] {{ convert same: $old if type(x) == {ty} => $new; }}"
            );
            let report = Checker::new(&load(&text).unwrap()).cases(400).run();
            assert!(report.verdicts().all(|(_, verdict)| verdict == Verdict::Passed), "{dialect}: {report}");
        }
    }
}
