//! Derives from a rule's steps the [`Prefilter`] by which the index rules out most ops without running the machine.

use smallvec::SmallVec;

use crate::drivers::{Need, Prefilter, ShapeCheck};
use crate::rules::program::{MatchStep, Part, ROOT, Register, Rule, Test};
use crate::rules::term::Term;

/// How many ops below the root the index looks at.
const INDEX_DEPTH: usize = 3;

/// What a prefilter's register holds once the checks so far have passed.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Unknown,
    Op,
    Value,
}

impl Rule {
    pub(crate) fn prefilter(&self) -> Prefilter {
        let mut contents = [Content::Unknown; Prefilter::REGISTERS];
        contents[ROOT as usize] = Content::Op;
        let checks = self.certain_steps().filter_map(|step| shape_check(&step.test, &mut contents));
        Prefilter::new(self.needs(), checks.collect())
    }

    /// The steps of the pattern that every match takes: those outside any `|`.
    fn certain_steps(&self) -> impl Iterator<Item = &MatchStep> {
        let mut alternatives_end = 0;
        self.steps[..self.first_guard].iter().enumerate().filter_map(move |(index, step)| {
            if let Test::Fork(target) | Test::Jump(target) = step.test {
                alternatives_end = alternatives_end.max(target);
            }
            (index >= alternatives_end).then_some(step)
        })
    }

    /// The rule's path in the index.
    pub(crate) fn needs(&self) -> SmallVec<[Need; 2]> {
        self.needs_below(ROOT, INDEX_DEPTH)
    }

    /// Of the chains of definitions below the op in `register`, the one that the fewest ops are likely to have.
    fn needs_below(&self, register: Register, depth: usize) -> SmallVec<[Need; 2]> {
        let operands = self.certain_steps().find_map(|step| match step.test {
            Test::Operands { op, into, .. } if op == register && depth > 0 => Some(into.first..into.first + into.count),
            _ => None,
        });
        let Some(operands) = operands else { return SmallVec::new() };
        let number_in = |scalar| {
            self.certain_steps().find_map(|step| match step.test {
                Test::Literal(subject, Term::Number(number)) if subject == scalar => number.try_into().ok(),
                _ => None,
            })
        };
        let chains = self.certain_steps().filter_map(|step| match step.test {
            Test::Defined { value, kind, op, .. } if operands.contains(&value) => {
                Some([Need::Op(kind)].into_iter().chain(self.needs_below(op, depth - 1)).collect())
            }
            Test::Project { from, part: Part::Scalar, into } if operands.contains(&from) => {
                Some(SmallVec::from_elem(number_in(into).map_or(Need::Constant, Need::Number), 1))
            }
            _ => None,
        });
        let rarity = |need: &Need| if *need == Need::Constant { 1 } else { 2 };
        chains.max_by_key(|chain: &SmallVec<_>| chain.iter().map(rarity).sum::<u32>()).unwrap_or_default()
    }
}

/// The check for a step, if it reads only registers that earlier checks have filled.
fn shape_check(test: &Test, contents: &mut [Content]) -> Option<ShapeCheck> {
    let holding = |register: Register, content| {
        let holds = contents.get(register as usize) == Some(&content);
        holds.then_some(register as u8)
    };
    match *test {
        Test::Operands { op, into, commutative } if into.rest.is_none() => {
            let op = holding(op, Content::Op)?;
            contents.get_mut(into.first as usize..(into.first + into.count) as usize)?.fill(Content::Value);
            Some(ShapeCheck::Operands { op, first: into.first as u8, count: into.count as u8, commutative })
        }
        Test::Defined { value, kind, op, .. } => {
            let value = holding(value, Content::Value)?;
            *contents.get_mut(op as usize)? = Content::Op;
            Some(ShapeCheck::Defined { value, kind, op: op as u8 })
        }
        Test::Project { from, part: Part::Scalar, .. } => Some(ShapeCheck::Constant(holding(from, Content::Value)?)),
        Test::Same(a, b) => Some(ShapeCheck::Same(holding(a, Content::Value)?, holding(b, Content::Value)?)),
        _ => None,
    }
}
