//! The tests of the `bits` dialect.

use std::path::Path;

use spirula::rules::Verdict;
use spirula_opt::FileTests;

#[test]
fn every_rule_is_right() -> spirula::Result<()> {
    for checker in crate::passes::checkers(&crate::tool().context())? {
        let report = checker.cases(5_000).run();
        assert!(report.verdicts().all(|(_, verdict)| verdict == Verdict::Passed), "{report}");
        assert!(report.warnings().is_empty(), "{report}");
    }
    Ok(())
}

#[test]
fn rotations_merge_and_lower() -> Result<(), String> {
    FileTests::new(crate::tool()).run_file(Path::new(env!("CARGO_MANIFEST_DIR")).join("tutorial/rotate.mlir"))
}

/// Each block of the page that follows a link to a file here is a part of that file.
#[test]
fn the_tutorial_shows_this_code() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("../docs/tutorial.md")).unwrap().replace('\r', "");
    let parts = Vec::from_iter(page.split("```"));
    let mut shown = 0;
    for (before, block) in parts.iter().zip(&parts[1..]).step_by(2) {
        let (language, code) = block.split_once('\n').unwrap();
        if ["rust", "rules", "mlir"].contains(&language) {
            let file = before.rsplit_once("](../examples/").expect("a link comes before the code").1.split(')').next();
            let text = std::fs::read_to_string(root.join(file.unwrap())).unwrap().replace('\r', "");
            assert!(text.contains(code), "{file:?} does not have this:\n{code}");
            shown += 1;
        }
    }
    assert!(shown >= 7);
}
