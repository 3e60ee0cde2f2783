//! Writes a formula as an SMT-LIB script. Names count up from the script's own start, so that equal questions have equal
//! text whichever rule asks them.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::abstraction::{self, Hidden};
use super::shifts::{self, Amount};
use crate::num::Sign;
use crate::num::symbolic::{BY_BITS, Formula, Formulas, Node, Sort, has_theory};

/// A script that asks whether a formula can hold, without its options.
pub(super) struct Query {
    pub text: String,
    /// Each variable, and its name in the text.
    pub variables: Vec<(Formula, String)>,
    /// Whether the solver has to look into a wide product, quotient or root.
    pub has_product: bool,
}

impl Query {
    pub(super) fn new(formulas: &Formulas, goal: Formula) -> Self {
        Self::write(formulas, goal, &reachable(formulas, goal), &[], &[])
    }

    /// The same question without its costly operations, if it has any. Only the answer no carries over.
    pub(super) fn abstracted(formulas: &Formulas, goal: Formula) -> Option<Self> {
        let used = reachable(formulas, goal);
        let hidden = abstraction::costly(formulas, used.iter().copied());
        (!hidden.is_empty()).then(|| Self::write(formulas, goal, &used, &hidden, &[]))
    }

    /// The same question with the amounts of its [shifts] spelt out, if it has any that are worth that.
    pub(super) fn by_cases(formulas: &Formulas, goal: Formula) -> Option<Self> {
        let used = reachable(formulas, goal);
        let amounts = shifts::amounts(formulas, &used);
        (!amounts.is_empty()).then(|| Self::write(formulas, goal, &used, &[], &amounts))
    }

    fn write(formulas: &Formulas, goal: Formula, used: &[Formula], hidden: &[Formula], amounts: &[Amount]) -> Self {
        let has_floats =
            used.iter().any(|&formula| matches!(formulas.sort(formula), Sort::Float(kind) if has_theory(kind)));
        let mut text = format!("(set-logic {})\n", if has_floats { "QF_BVFP" } else { "QF_BV" });
        let mut variables = Vec::new();
        let mut names = FxHashMap::<Formula, String>::default();
        let has_product = used.iter().any(|term| !hidden.contains(term) && abstraction::is_product(formulas, *term));
        // With amounts to try, the terms are local to a function of those.
        let mut bindings = Vec::new();
        // Writing to a string cannot fail.
        for (number, &formula) in used.iter().enumerate() {
            let sort = sort_name(formulas.sort(formula));
            let mut name = format!("t{number}");
            match formulas.node(formula) {
                _ if hidden.contains(&formula) => _ = writeln!(text, "(declare-const {name} {sort})"),
                Node::Truth(holds) => name = holds.to_string(),
                Node::Constant(int) => name = format!("(_ bv{} {})", int.decimal(Sign::Unsigned), int.width()),
                Node::Apply(function, _, operands) if operands.is_empty() => name = function.to_string(),
                Node::Apply(BY_BITS, _, operands) => name = names[&operands[0]].clone(),
                Node::Variable(_) => {
                    _ = writeln!(text, "(declare-const {name} {sort})");
                    variables.push((formula, name.clone()));
                }
                Node::Apply(function, indices, operands) => {
                    let operands = Vec::from_iter(operands.iter().map(|operand| &*names[operand])).join(" ");
                    let term = format!("({} {operands})", indexed(function, indices));
                    match amounts.is_empty() {
                        true => _ = writeln!(text, "(define-fun {name} () {sort} {term})"),
                        false => bindings.push(format!("(let (({name} {term}))\n")),
                    }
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
        let mut asserted = format!("{}{}{}", bindings.concat(), names[&goal], ")".repeat(bindings.len()));
        if !amounts.is_empty() {
            asserted = shifts::define_cases(&mut text, &asserted, amounts, |amount| &names[&amount]);
        }
        _ = writeln!(text, "(assert {asserted})\n(check-sat)");
        Self { text, variables, has_product }
    }
}

/// The terms that `goal` is made of, each after its operands. The order depends on its structure alone.
fn reachable(formulas: &Formulas, goal: Formula) -> Vec<Formula> {
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    let mut pending = vec![(goal, false)];
    while let Some((formula, is_expanded)) = pending.pop() {
        if is_expanded {
            found.push(formula);
        } else if seen.insert(formula) {
            pending.push((formula, true));
            match formulas.node(formula) {
                Node::Apply(_, _, operands) => pending.extend(operands.iter().rev().map(|&operand| (operand, false))),
                Node::Encoding(float) => pending.push((*float, false)),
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
        Sort::Float(kind) if !has_theory(kind) => indexed("BitVec", &[kind.width()]),
        Sort::Float(kind) => indexed("FloatingPoint", &[kind.width() - kind.precision(), kind.precision()]),
    }
}
