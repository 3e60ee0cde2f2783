//! Every built-in rule is checked and fires somewhere, and `docs/built-in-rules.md` says how many are proved.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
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

/// The verdict and the topic in each line of `proofs.tsv`, by the name of the rule. Rules of one name are in the order in
/// which they are checked.
fn recorded_verdicts(record: &str) -> BTreeMap<&str, VecDeque<[&str; 2]>> {
    let mut verdicts = BTreeMap::<_, VecDeque<_>>::new();
    for line in record.lines() {
        let [verdict, topic, _, _, _, name] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("no line of a record: {line}")
        };
        verdicts.entry(name).or_default().push_back([verdict, topic]);
    }
    verdicts
}

/// A rule as the page counts it.
struct Counted<'a> {
    name: &'a str,
    verdict: &'a str,
    topic: &'a str,
}

type Filter = fn(&Counted) -> bool;

/// The rows of the page's table: which rules each counts, and what it says of them.
const ROWS: [(Filter, &str); 8] = [
    (|rule| rule.topic == "numbers" && rule.verdict == "proved", "Integers, booleans and exact floats"),
    (|rule| rule.topic == "product", "The same, where a wide product, quotient or root is past the solver"),
    (is_missed, "The same, [with no proof for another reason](#missing-proofs)"),
    (|rule| rule.topic == "approximation", "Approximations, which are marked `inexact`"),
    (|rule| rule.topic == "lanes", "Ops that move or combine lanes and members"),
    (
        |rule| rule.topic == "other",
        "Memory, tensors, control flow, calls, other invocations, and the types of constants and pointers",
    ),
    (|rule| rule.topic.is_empty(), "Not in the record yet"),
    (|_| true, "**All**"),
];

fn is_missed(rule: &Counted) -> bool {
    rule.topic == "numbers" && rule.verdict != "proved"
}

/// A table of rules, with a row for each family.
fn listed<'a>(rules: impl Iterator<Item = &'a Counted<'a>>) -> String {
    let mut families = BTreeMap::<&str, Vec<&str>>::new();
    for Counted { name, .. } in rules {
        let family = name.split('[').next().unwrap();
        families.entry(family).or_default().push(&name[family.len()..]);
    }
    let row = |(family, members): (&str, Vec<&str>)| {
        format!("| `{family}` | {} |\n", members.join(" ").trim().replace('|', "\\|"))
    };
    format!("| Rule | Members |\n| --- | --- |\n{}", String::from_iter(families.into_iter().map(row)))
}

#[test]
fn the_docs_count_the_rules_and_name_those_that_are_not_checked() {
    let record = std::fs::read_to_string(tests_folder().join("proofs.tsv")).unwrap();
    let mut recorded = recorded_verdicts(&record);
    let rules = Vec::from_iter(REPORT.verdicts().map(|(name, sampled)| {
        let [verdict, topic] = recorded.get_mut(name).and_then(VecDeque::pop_front).unwrap_or(["neither", ""]);
        Counted {
            name,
            verdict: if verdict == "neither" && sampled == Verdict::Passed { "sampled" } else { verdict },
            topic,
        }
    }));
    let mut table = String::new();
    for (is_in_row, about) in ROWS.into_iter().filter(|row| rules.iter().any(row.0)) {
        let count = |verdict| rules.iter().filter(|rule| is_in_row(rule) && rule.verdict == verdict).count();
        let [proved, partly, sampled, neither] = ["proved", "partly", "sampled", "neither"].map(count);
        table += &format!("| {about} | {proved} | {} | {partly} | {neither} |\n", partly + sampled);
    }
    let unchecked = || rules.iter().filter(|rule| rule.verdict == "neither");
    assert!(unchecked().count() < 100, "{}", listed(unchecked()));
    let page = format!(
        "# The built-in rules\n\n\
         There are {}, with each member of a family counted. `BLESS=1 cargo test --test rules` writes this page, from\n\
         [the record of proofs](proving.md#the-built-in-rules).\n\n\
         | The pattern is about | [Proved](proving.md) | [Sampled](debugging-rules.md#checking) | Of those, proved for some types | Neither |\n\
         | --- | --- | --- | --- | --- |\n{table}\n\
         ## Missing proofs\n\n\
         [The prover's page](proving.md#the-built-in-rules) gives the reasons.\n\n{}\n\
         ## Neither proved nor sampled\n\n\
         They concern images, barriers, whole workgroups, declarations or types that the checker does not make up. Each fires in some\n\
         test.\n\n{}",
        rules.len(),
        listed(rules.iter().filter(|rule| is_missed(rule))),
        listed(unchecked()),
    );

    assert_is_current("../docs/built-in-rules.md", &page);
}

#[test]
fn the_index_of_the_spirv_algebra_is_current() {
    let rules = spirula_algebra::spirv::rules(&Tool::default().context()).unwrap();
    assert_is_current("../patterns/algebra/rules/spirv/index.tsv", &rules.index());
}

#[track_caller]
fn assert_is_current(file: &str, text: &str) {
    let path = tests_folder().join(file);
    if std::env::var_os("BLESS").is_some_and(|value| value == "1") {
        std::fs::write(&path, text).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap().replace('\r', "") == text, "run `BLESS=1 cargo test --test rules`");
}
