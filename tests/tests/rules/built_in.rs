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

/// The verdicts in `proofs.tsv`, by the name of the rule. Rules of one name are in the order in which they are checked.
fn recorded_verdicts(record: &str) -> BTreeMap<&str, VecDeque<&str>> {
    let mut verdicts = BTreeMap::<_, VecDeque<_>>::new();
    for line in record.lines() {
        let [verdict, _, _, _, name] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("no line of a record: {line}")
        };
        verdicts.entry(name).or_default().push_back(verdict);
    }
    verdicts
}

#[test]
fn the_docs_count_the_rules_and_name_those_that_are_not_checked() {
    let record = std::fs::read_to_string(tests_folder().join("proofs.tsv")).unwrap();
    let mut recorded = recorded_verdicts(&record);
    let (mut proved, mut partly, mut sampled) = (0, 0, 0);
    let mut families = BTreeMap::<&str, Vec<&str>>::new();
    for (name, verdict) in REPORT.verdicts() {
        match (recorded.get_mut(name).and_then(VecDeque::pop_front), verdict) {
            (Some("proved"), _) => proved += 1,
            (Some("partly"), _) => partly += 1,
            (Some("sampled"), _) | (_, Verdict::Passed) => sampled += 1,
            _ => {
                let family = name.split('[').next().unwrap();
                families.entry(family).or_default().push(&name[family.len()..]);
            }
        }
    }
    let all = REPORT.verdicts().len();
    let mut page = format!(
        "# The built-in rules\n\n\
         There are {all}, with each member of a family counted.\n\n\
         | Rules | Are |\n| --- | --- |\n\
         | {proved} | [Proved](proving.md) |\n\
         | {} | [Sampled](debugging-rules.md#checking). {partly} of these are also proved for some types, mostly the narrow ones. |\n\
         | {} | Neither. They concern images, other invocations, barriers, declarations or types that the checker does not make up. \
         Each fires in some test. |\n\n\
         `BLESS=1 cargo test --test rules` writes this page, from [the record of proofs](proving.md#the-built-in-rules).\n\n\
         | Neither proved nor sampled | Members |\n| --- | --- |\n",
        partly + sampled,
        all - proved - partly - sampled,
    );
    page.extend(
        families
            .iter()
            .map(|(family, members)| format!("| `{family}` | {} |\n", members.join(" ").trim().replace('|', "\\|"))),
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
