//! Writes a formula as an SMT-LIB script. Names count up from the script's own start, so that equal questions have equal
//! text whichever rule asks them.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::abstraction::{self, Hidden};
use crate::num::Sign;
use crate::num::symbolic::{Formula, Formulas, Node, Sort};

/// A script that asks whether a formula can hold, without its options.
pub(super) struct Query {
    pub text: String,
    /// Each variable, and its name in the text.
    pub variables: Vec<(Formula, String)>,
}

impl Query {
    pub(super) fn new(formulas: &Formulas, goal: Formula) -> Self {
        Self::hiding(formulas, goal, &reachable(formulas, goal), &[])
    }

    /// The same question without its costly operations, if it has any. Only the answer no carries over.
    pub(super) fn abstracted(formulas: &Formulas, goal: Formula) -> Option<Self> {
        let used = reachable(formulas, goal);
        let hidden = abstraction::costly(formulas, used.iter().copied());
        (!hidden.is_empty()).then(|| Self::hiding(formulas, goal, &used, &hidden))
    }

    fn hiding(formulas: &Formulas, goal: Formula, used: &BTreeSet<Formula>, hidden: &[Formula]) -> Self {
        let has_floats = used.iter().any(|&formula| matches!(formulas.sort(formula), Sort::Float(_)));
        let mut text = format!("(set-logic {})\n", if has_floats { "QF_BVFP" } else { "QF_BV" });
        let mut variables = Vec::new();
        let mut names = FxHashMap::<Formula, String>::default();
        // Writing to a string cannot fail.
        for (number, &formula) in used.iter().enumerate() {
            let sort = sort_name(formulas.sort(formula));
            let mut name = format!("t{number}");
            match formulas.node(formula) {
                _ if hidden.contains(&formula) => _ = writeln!(text, "(declare-const {name} {sort})"),
                Node::Truth(holds) => name = holds.to_string(),
                Node::Constant(int) => name = format!("(_ bv{} {})", int.decimal(Sign::Unsigned), int.width()),
                Node::Apply(function, _, operands) if operands.is_empty() => name = function.to_string(),
                Node::Variable(_) => {
                    _ = writeln!(text, "(declare-const {name} {sort})");
                    variables.push((formula, name.clone()));
                }
                Node::Apply(function, indices, operands) => {
                    let operands = Vec::from_iter(operands.iter().map(|operand| &*names[operand])).join(" ");
                    _ = writeln!(text, "(define-fun {name} () {sort} ({} {operands}))", indexed(function, indices));
                }
                Node::Encoding(float) => {
                    let decode = sort_name(formulas.sort(*float)).replace("FloatingPoint", "to_fp");
                    _ = writeln!(
                        text,
                        "(declare-const {name} {sort})\n(assert (= ({decode} {name}) {}))",
                        names[float]
                    );
                }
            }
            names.insert(formula, name);
        }
        let described = |&term: &Formula| {
            let Node::Apply(function, _, operands) = formulas.node(term) else { return None };
            let operands = operands.iter().map(|operand| &*names[operand]).collect();
            Some(Hidden { function, sort: formulas.sort(term), name: &names[&term], operands })
        };
        for law in abstraction::laws(&Vec::from_iter(hidden.iter().filter_map(described))) {
            _ = writeln!(text, "(assert {law})");
        }
        _ = writeln!(text, "(assert {})\n(check-sat)", names[&goal]);
        Self { text, variables }
    }
}

/// The terms that `goal` is made of, each after its operands.
fn reachable(formulas: &Formulas, goal: Formula) -> BTreeSet<Formula> {
    let mut found = BTreeSet::new();
    let mut pending = vec![goal];
    while let Some(formula) = pending.pop() {
        if found.insert(formula) {
            match formulas.node(formula) {
                Node::Apply(_, _, operands) => pending.extend(operands),
                Node::Encoding(float) => pending.push(*float),
                _ => {}
            }
        }
    }
    found
}

fn indexed(function: &str, indices: &[u32]) -> String {
    if indices.is_empty() {
        return function.into();
    }
    format!("(_ {function} {})", Vec::from_iter(indices.iter().map(u32::to_string)).join(" "))
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::Bool => "Bool".into(),
        Sort::Rounding => "RoundingMode".into(),
        Sort::Bits(width) => indexed("BitVec", &[width]),
        Sort::Float(kind) => indexed("FloatingPoint", &[kind.width() - kind.precision(), kind.precision()]),
    }
}
