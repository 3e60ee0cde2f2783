//! The tests of the `bits` dialect.

use std::path::Path;

use spirula::rules::{Checker, RuleSet, Verdict};
use spirula_opt::FileTests;

#[test]
fn every_rule_is_right() -> spirula::Result<()> {
    let mut rules = RuleSet::new(&crate::tool().context());
    rules.load("simplify.rules", include_str!("simplify.rules"))?;
    rules.load("lower.rules", include_str!("lower.rules"))?;
    let report = Checker::new(&rules).cases(500).run();
    assert!(report.verdicts().all(|(_, verdict)| verdict == Verdict::Passed), "{report}");
    assert!(report.warnings().is_empty(), "{report}");
    Ok(())
}

#[test]
fn rotations_merge_and_lower() -> Result<(), String> {
    FileTests::new(crate::tool()).run_file(Path::new(env!("CARGO_MANIFEST_DIR")).join("tutorial/rotate.mlir"))
}

/// Each code block of the tutorial, with the prose before it and its language.
fn blocks() -> Vec<(String, String, String)> {
    let page = std::fs::read_to_string("../docs/tutorial.md").unwrap().replace('\r', "");
    let parts = Vec::from_iter(page.split("```"));
    let block = |pair: &[&str]| {
        let (language, code) = pair[1].split_once('\n').unwrap();
        (pair[0].to_owned(), language.to_owned(), code.to_owned())
    };
    parts.chunks_exact(2).map(block).collect()
}

/// Each block of the page that follows a link to a file here is a part of that file.
#[test]
fn the_tutorial_shows_this_code() {
    let mut shown = 0;
    for (before, language, code) in blocks() {
        if ["rust", "rules", "mlir"].contains(&&*language) {
            let file = before.rsplit_once("](../examples/").expect("a link comes before the code").1.split(')').next();
            let text = std::fs::read_to_string(file.unwrap()).unwrap().replace('\r', "");
            assert!(text.contains(&code), "{file:?} does not have this:\n{code}");
            shown += 1;
        }
    }
    assert!(shown >= 7);
}

/// The output of each command on the page has the lines that the page shows under it.
#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let sessions = blocks().into_iter().filter(|(_, language, _)| language == "console");
    let text = String::from_iter(sessions.map(|(.., code)| code));
    let commands = Vec::from_iter(text.split("$ spirula-opt ").skip(1));
    assert!(commands.len() >= 6);
    for command in commands {
        let (line, expected) = command.split_once('\n').unwrap();
        let in_folder = |word: &str| match word.split_once('=') {
            Some((flag, file)) => format!("{flag}=tutorial/{file}"),
            None if word.contains('.') => format!("tutorial/{word}"),
            None => word.to_owned(),
        };
        let outcome = spirula_opt::Tool::default().run(line.split(' ').map(in_folder), b"");
        let printed = (String::from_utf8(outcome.stdout).unwrap() + &outcome.stderr).replace("tutorial/", "");
        assert!(printed.contains(expected), "`{line}` prints:\n{printed}");
    }
}
