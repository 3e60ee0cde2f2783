//! Every built-in rule is checked and fires somewhere, and `docs/built-in-rules.md` says which could not be checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use spirula::rules::{Report, Verdict};
use spirula_opt::Tool;
use spirula_tests::file_tests::{all_files, calls_in};

/// Enough to meet each rule at a few types in a debug build. `--check-rules` runs many more.
const CASES: usize = 200;

static REPORT: LazyLock<Report> = LazyLock::new(|| {
    let (tool, mut report) = (Tool::default(), Report::default());
    tool.checkers(&tool.context()).unwrap().into_iter().for_each(|checker| report.merge(checker.cases(CASES).run()));
    report
});

fn tests_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn no_rule_is_wrong_or_in_the_way_of_another() {
    assert!(REPORT.is_ok() && REPORT.warnings().is_empty(), "{}", *REPORT);
}

/// The rules that fire when the first command of each of a file test's `RUN` lines is run.
fn fired_by(path: &Path) -> Vec<String> {
    let input = std::fs::read(path).unwrap();
    let mut fired = Vec::new();
    for flags in calls_in(path) {
        let table = Tool::default().run(flags.into_iter().chain(["--rule-stats".into()]), &input).stderr;
        let rows = table.lines().filter_map(|row| Some((row.get(..8)?.trim().parse::<u64>().ok()?, row.get(20..)?)));
        fired.extend(rows.filter(|&(hits, _)| hits > 0).map(|(_, name)| name.to_owned()));
    }
    fired
}

#[test]
fn every_rule_fires_in_the_checker_or_in_a_file_test() {
    let mut unfired =
        BTreeSet::from_iter(REPORT.verdicts().filter(|rule| rule.1 == Verdict::NeverApplied).map(|rule| rule.0));
    for path in all_files() {
        fired_by(&path).iter().for_each(|name| _ = unfired.remove(name.as_str()));
    }
    assert!(unfired.is_empty(), "no test makes these fire: {unfired:#?}");
}

#[test]
fn the_docs_name_the_rules_that_are_not_checked() {
    let mut families = BTreeMap::<&str, Vec<&str>>::new();
    for (name, _) in REPORT.verdicts().filter(|rule| rule.1 != Verdict::Passed) {
        let family = name.split('[').next().unwrap();
        families.entry(family).or_default().push(&name[family.len()..]);
    }
    let (all, unchecked) = (REPORT.verdicts().len(), families.values().map(Vec::len).sum::<usize>());
    let mut page = format!(
        "# The built-in rules\n\n\
         Of {all} rules, with each member of a family counted, `cargo test` [checks](debugging-rules.md#checking) {}.\n\
         The other {unchecked} match or build ops that have no `evaluate`, or need types or surroundings that the checker\n\
         does not make up. Each of those fires in some test.\n\n\
         `BLESS=1 cargo test --test rules` writes this page.\n\n\
         | Not checked | Members |\n| --- | --- |\n",
        all - unchecked
    );
    page.extend(
        families
            .iter()
            .map(|(family, members)| format!("| `{family}` | {} |\n", members.join(" ").trim().replace('|', "\\|"))),
    );

    let path = tests_folder().join("../docs/built-in-rules.md");
    if std::env::var_os("BLESS").is_some_and(|value| value == "1") {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap().replace('\r', "") == page, "run `BLESS=1 cargo test --test rules`");
}
