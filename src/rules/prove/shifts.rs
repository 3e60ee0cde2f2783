//! Spells out the amounts of wide shifts as cases.
//!
//! To show that two shifters agree, a SAT solver takes millions of steps. With each amount a constant, the solver's own
//! rewriting shows it in a few. The cases cover every value, so the query keeps its meaning.

use std::fmt::Write;

use crate::num::symbolic::{Formula, Formulas, Node, Sort};

/// Narrower shifts are cheap as they are.
const MIN_WIDTH: u32 = 32;

/// The cases multiply, so only so many amounts get them, and only the shifts up to this width.
const MAX_AMOUNTS: usize = 2;
const MAX_WIDTH: u32 = 128;

/// A variable of `width` bits by which a number of `bound` bits is shifted.
pub(super) struct Amount {
    variable: Formula,
    width: u32,
    bound: u32,
}

/// The amounts among these terms that are worth their cases.
pub(super) fn amounts(formulas: &Formulas, terms: &[Formula]) -> Vec<Amount> {
    let mut amounts = Vec::<Amount>::new();
    let mut shift_count = 0;
    for &term in terms {
        match (formulas.node(term), formulas.sort(term)) {
            // Each case would get a copy of the circuit.
            (Node::Apply("bvmul" | "bvudiv" | "bvurem", ..), _) | (_, Sort::Float(_)) => return Vec::new(),
            (Node::Apply("bvshl" | "bvlshr" | "bvashr", _, operands), Sort::Bits(bound @ MIN_WIDTH..=MAX_WIDTH)) => {
                let variable = before_resizing(formulas, operands[1]);
                shift_count += usize::from(!matches!(formulas.node(variable), Node::Constant(_)));
                if let (Node::Variable(_), Sort::Bits(width)) = (formulas.node(variable), formulas.sort(variable))
                    && amounts.iter().all(|amount| amount.variable != variable)
                {
                    amounts.push(Amount { variable, width, bound });
                }
            }
            _ => {}
        }
    }
    amounts.truncate(if shift_count > 1 { MAX_AMOUNTS } else { 0 });
    amounts
}

fn before_resizing(formulas: &Formulas, mut bits: Formula) -> Formula {
    while let Node::Apply("zero_extend" | "sign_extend" | "extract", _, operands) = formulas.node(bits) {
        bits = operands[0];
    }
    bits
}

/// Writes a function for each amount, which tries its values on `goal`, and gives the term that tries them all.
pub(super) fn define_cases<'n>(
    text: &mut String,
    goal: &str,
    amounts: &[Amount],
    name_of: impl Fn(Formula) -> &'n str,
) -> String {
    let mut body = goal.to_owned();
    // Writing to a string cannot fail.
    for (index, &Amount { variable, width, bound }) in amounts.iter().enumerate().rev() {
        let parameter = |amount: &Amount| format!("({} (_ BitVec {}))", name_of(amount.variable), amount.width);
        let parameters = String::from_iter(amounts[..=index].iter().map(parameter));
        _ = writeln!(text, "(define-fun cases{index} ({parameters}) Bool {body})");

        let name = name_of(variable);
        let earlier = String::from_iter(amounts[..index].iter().map(|amount| format!("{} ", name_of(amount.variable))));
        let last = (bound - 1).min(u32::MAX >> 32_u32.saturating_sub(width));
        body = format!("(or (and (bvugt {name} (_ bv{last} {width})) (cases{index} {earlier}{name}))");
        for value in 0..=last {
            _ = write!(body, " (and (= {name} (_ bv{value} {width})) (cases{index} {earlier}(_ bv{value} {width})))");
        }
        body.push(')');
    }
    body
}
