//! Hides the costly operations of a query from the solver.
//!
//! Most rules that touch a product, a quotient or a float operation only move it about. Each such term becomes a variable
//! of which the solver knows a few laws, and that equal operands give equal results (Ackermann's reduction). If the goal
//! cannot hold even so, it cannot hold at all. Otherwise the exact query is asked.

use crate::num::symbolic::{Formula, Formulas, Node, Sort};

/// Up to this width the exact query is cheap.
const CHEAP_WIDTH: u32 = 5;

/// The laws between two terms grow with the square of their number.
const MAX_HIDDEN: usize = 24;

/// A term that is hidden, by the names of it and its operands in the query.
pub(super) struct Hidden<'a> {
    pub function: &'static str,
    pub sort: Sort,
    pub name: &'a str,
    pub operands: Vec<&'a str>,
}

/// Those of the terms that are worth hiding.
pub(super) fn costly(formulas: &Formulas, terms: impl Iterator<Item = Formula>) -> Vec<Formula> {
    let is_variable = |&operand: &Formula| !matches!(formulas.node(operand), Node::Constant(_));
    let is_costly = |&term: &Formula| match (formulas.node(term), formulas.sort(term)) {
        (Node::Apply("bvmul", _, operands), Sort::Bits(width)) => {
            width > CHEAP_WIDTH && operands.iter().all(is_variable)
        }
        (Node::Apply("bvudiv" | "bvurem", _, operands), Sort::Bits(width)) => {
            width > CHEAP_WIDTH && is_variable(&operands[1])
        }
        (Node::Apply(function, ..), _) => {
            matches!(*function, "fp.add" | "fp.sub" | "fp.mul" | "fp.div" | "fp.fma" | "fp.sqrt")
        }
        _ => false,
    };
    let costly = Vec::from_iter(terms.filter(is_costly));
    if costly.len() > MAX_HIDDEN { Vec::new() } else { costly }
}

/// Whether a term is a wide product of two unknowns, a wide quotient or a root.
pub(super) fn is_product(formulas: &Formulas, term: Formula) -> bool {
    let is_constant = |bits: Formula| matches!(formulas.node(bits), Node::Constant(_));
    let is_unknown = |&operand: &Formula| match formulas.node(operand) {
        Node::Apply("to_fp", _, operands) => !matches!(operands[..], [bits] if is_constant(bits)),
        _ => !is_constant(operand),
    };
    let Node::Apply(function, _, operands) = formulas.node(term) else { return false };
    let is_wide = !matches!(formulas.sort(term), Sort::Bits(..=CHEAP_WIDTH));
    match *function {
        "bvmul" | "fp.mul" => is_wide && operands.iter().all(is_unknown),
        "bvudiv" | "bvurem" => {
            is_wide && !matches!(formulas.node(operands[1]), Node::Constant(divisor) if divisor.count_ones() == 1)
        }
        "fp.div" | "fp.fma" | "fp.sqrt" => is_wide,
        _ => false,
    }
}

/// What is true of these terms, in SMT-LIB.
pub(super) fn laws(terms: &[Hidden]) -> Vec<String> {
    let mut laws = Vec::new();
    for (index, term) in terms.iter().enumerate() {
        laws.extend(own_laws(term));
        for other in terms[..index].iter().filter(|other| other.function == term.function) {
            let (narrow, wide) = if bits(term) < bits(other) { (term, other) } else { (other, term) };
            let mut operands = wide.operands.clone();
            laws.extend(congruence(narrow, wide, &operands));
            // A float operation has its rounding mode first.
            match term.function {
                "bvmul" => operands.swap(0, 1),
                "fp.add" | "fp.mul" | "fp.fma" => operands.swap(1, 2),
                _ => continue,
            }
            laws.extend(congruence(narrow, wide, &operands));
        }
    }
    laws
}

fn bits(term: &Hidden) -> Option<u32> {
    if let Sort::Bits(width) = term.sort { Some(width) } else { None }
}

fn own_laws(term: &Hidden) -> Vec<String> {
    let (Some(width), &[a, b]) = (bits(term), &term.operands[..]) else { return Vec::new() };
    let result = term.name;
    let zero = format!("(_ bv0 {width})");
    let one = format!("(_ bv1 {width})");
    let divides = format!("(distinct {b} {zero})");
    match term.function {
        "bvmul" => vec![
            format!("(=> (or (= {a} {zero}) (= {b} {zero})) (= {result} {zero}))"),
            format!("(=> (= {a} {one}) (= {result} {b}))"),
            format!("(=> (= {b} {one}) (= {result} {a}))"),
        ],
        "bvudiv" => vec![
            format!("(=> {divides} (bvule {result} {a}))"),
            format!("(= (bvult {a} {b}) (= {result} {zero}))"),
            format!("(=> (and {divides} (= {a} {b})) (= {result} {one}))"),
            format!("(=> (= {b} {one}) (= {result} {a}))"),
        ],
        _ => vec![
            format!("(bvule {result} {a})"),
            format!("(=> {divides} (bvult {result} {b}))"),
            format!("(=> (bvult {a} {b}) (= {result} {a}))"),
            format!("(=> (= {a} {b}) (= {result} {zero}))"),
        ],
    }
}

/// That two terms agree if their operands do. Those of `wide` are given, perhaps in another order.
fn congruence(narrow: &Hidden, wide: &Hidden, operands: &[&str]) -> Option<String> {
    let mut conditions = Vec::new();
    // The functions that bring a narrow and a wide term to one sort.
    let (widen, narrow_down) = match (bits(narrow), bits(wide)) {
        _ if narrow.sort == wide.sort => (None, None),
        // The low bits of a product depend only on those of its factors.
        (Some(few), _) if narrow.function == "bvmul" => (None, Some(format!("(_ extract {} 0)", few - 1))),
        // A quotient by zero is all ones, and so differs between the widths.
        (Some(few), Some(many)) => {
            conditions.push(format!("(distinct {} (_ bv0 {few}))", narrow.operands[1]));
            (Some(format!("(_ zero_extend {})", many - few)), None)
        }
        _ => return None,
    };
    let apply = |function: &Option<String>, term: &str| match function {
        Some(function) => format!("({function} {term})"),
        None => term.into(),
    };
    let agree = |a: &str, b: &str| format!("(= {} {})", apply(&widen, a), apply(&narrow_down, b));
    conditions.extend(narrow.operands.iter().zip(operands).map(|(a, b)| agree(a, b)));
    Some(format!("(=> (and {}) {})", conditions.join(" "), agree(narrow.name, wide.name)))
}
