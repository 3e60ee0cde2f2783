//! Mutation testing: small changes to built-in rules. Each that sampling finds wrong must be refuted by the solver alone.

use std::path::Path;

use spirula::rules::{Proof, RuleSet, Verdict};
use spirula_opt::Tool;

use crate::{checker, prove};

/// What is replaced in a rule's result, and by what: operands are swapped, and operators, predicates and constants change.
const CHANGES: &[(&str, &str)] = &[
    ("(x, y)", "(y, x)"),
    ("(y, x)", "(x, y)"),
    ("(c, y, x)", "(c, x, y)"),
    (" + ", " - "),
    (" - ", " + "),
    ("\"sle\"", "\"slt\""),
    ("\"eq\"", "\"ne\""),
    ("predicate: p", "predicate: \"ult\""),
    ("0", "1"),
    ("1", "2"),
    ("false", "true"),
    ("(x, ", "(1, "),
    ("(c, ", "(true, "),
    (", y)", ", x)"),
    ("~", ""),
    ("x;", "y;"),
    ("y;", "x;"),
];

/// What many of the rules call.
const DEFS: &str = "def typed_as(x, r) = if type(x) == type(r) then x else spirv.Bitcast(x) : type(r);
    def possible_ones(x) = ~known_zeros(x);
    def may_be_one(x) = ~known_zeros(x);
";

/// The built-in rules that are no members of families, each on one line.
fn built_in_rules(folder: &Path, rules: &mut Vec<String>) {
    let mut paths = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    for path in paths {
        if path.is_dir() {
            built_in_rules(&path, rules);
        } else if path.extension().is_some_and(|extension| extension == "rules") {
            let text = std::fs::read_to_string(&path).unwrap();
            let items = text.split("\nrule ").skip(1).filter_map(|item| item.split_once(";\n")?.0.split_once(": "));
            let exact = items.filter(|(name, _)| !name.contains("inexact"));
            rules.extend(exact.map(|(_, body)| Vec::from_iter(body.split_whitespace()).join(" ") + ";"));
        }
    }
}

fn mutants_of(rule: &str) -> Vec<String> {
    let Some((left, result)) = rule.split_once(" => ") else { return Vec::new() };
    let changes = CHANGES.iter().filter(|change| result.contains(change.0));
    let mut mutants = Vec::from_iter(changes.map(|(old, new)| format!("{left} => {}", result.replacen(old, new, 1))));
    mutants.extend(left.split_once(" if ").map(|(pattern, _)| format!("{pattern} => {result}")));
    mutants
}

#[test]
#[ignore = "needs z3"]
fn each_mutant_that_sampling_catches_is_refuted() {
    let cx = Tool::default().context();
    let patterns = Path::new(env!("CARGO_MANIFEST_DIR")).join("../patterns");
    let mut originals = Vec::new();
    for family in ["algebra", "canonicalize", "saturate"] {
        built_in_rules(&patterns.join(family).join("rules"), &mut originals);
    }

    // A mutant that calls a native of its family, or has lost a variable, does not load.
    let load = |text: &str| {
        let mut rules = RuleSet::new(&cx);
        rules.load("mutants.rules", &format!("{DEFS}{text}")).map(|()| rules)
    };
    let mutants = originals.iter().flat_map(|rule| mutants_of(rule)).enumerate();
    let mutants = mutants.map(|(number, mutant)| format!("rule mutant{number}: {mutant}\n"));
    let mutants = Vec::from_iter(mutants.filter(|mutant| load(mutant).is_ok()));
    let sampled = checker(&cx, &load(&mutants.concat()).unwrap()).cases(2000).run();
    let caught = mutants.iter().zip(sampled.verdicts()).filter(|(_, (_, verdict))| *verdict == Verdict::Wrong);
    let caught = Vec::from_iter(caught.map(|(mutant, _)| mutant.as_str()));
    assert!(caught.len() >= 30, "only {} of {} mutants are wrong", caught.len(), mutants.len());

    let proofs = prove(checker(&cx, &load(&caught.concat()).unwrap()));
    println!("{} mutants, {} caught by sampling", mutants.len(), caught.len());
    let verdicts = caught.iter().zip(proofs.verdicts());
    let missed =
        Vec::from_iter(verdicts.filter(|(_, (_, verdict))| *verdict != Proof::Wrong).map(|(mutant, _)| *mutant));
    assert!(missed.is_empty(), "{}{proofs}", missed.concat());
}
