//! What a rule's steps ask of the IR, read back from them, with one side taken at each `|`.

use fastrand::Rng;

use crate::rules::program::{Elements, Expr, Part, Register, Rule, Test};
use crate::rules::term::Term;
use crate::{Name, OpKind};

/// What is asked of the term in one register, and in all those that must equal it.
#[derive(Clone, Default)]
pub(super) struct Demands {
    /// The op that defines it, which of its results it is, and the op's register.
    pub definition: Option<(OpKind, Option<u32>, Register)>,
    pub operands: Option<Elements>,
    /// The items of a list or an array.
    pub items: Option<Elements>,
    pub attrs: Vec<(Name, Register)>,
    /// The registers of its type and of its constant.
    pub ty: Option<Register>,
    pub scalar: Option<Register>,
    pub literal: Option<Term>,
}

pub(super) struct Outline {
    leaders: Vec<Register>,
    demands: Vec<Demands>,
}

impl Outline {
    pub(super) fn new(rule: &Rule, rng: &mut Rng) -> Self {
        let (mut taken, mut next) = (Vec::new(), 0);
        while let Some(step) = rule.steps.get(next) {
            next = match step.test {
                Test::Jump(target) => target,
                Test::Fork(other) if rng.u8(..3) == 0 => other,
                _ => next + 1,
            };
            taken.push(&step.test);
        }
        let mut outline =
            Self { leaders: (0..rule.registers).collect(), demands: vec![Demands::default(); rule.registers as usize] };
        for test in &taken {
            if let Test::Same(a, b)
            | Test::Copy { from: a, into: b }
            | Test::Let(Expr::Register(a), b)
            | Test::Defined { value: a, result: None, op: b, .. } = **test
            {
                let (a, b) = (outline.leader(a), outline.leader(b));
                outline.leaders[a.max(b) as usize] = a.min(b);
            }
        }
        taken.into_iter().for_each(|test| outline.note(test));
        outline
    }

    fn note(&mut self, test: &Test) {
        match *test {
            Test::Defined { value, kind, result, op } => {
                _ = self.of_mut(value).definition.get_or_insert((kind, result, op))
            }
            Test::Operands { op, into, .. } => _ = self.of_mut(op).operands.get_or_insert(into),
            Test::Elements { list, into } => _ = self.of_mut(list).items.get_or_insert(into),
            Test::Literal(register, ref literal) => self.of_mut(register).literal = Some(literal.clone()),
            Test::Project { from, part: Part::Type { .. }, into } => self.of_mut(from).ty = Some(into),
            Test::Project { from, part: Part::Scalar, into } => self.of_mut(from).scalar = Some(into),
            Test::Project { from, part: Part::Attribute { key, .. }, into } => {
                self.of_mut(from).attrs.push((key, into))
            }
            _ => {}
        }
    }

    /// The first of the registers that must equal this one.
    pub(super) fn leader(&self, mut register: Register) -> Register {
        while self.leaders[register as usize] != register {
            register = self.leaders[register as usize];
        }
        register
    }

    pub(super) fn of(&self, register: Register) -> &Demands {
        &self.demands[self.leader(register) as usize]
    }

    fn of_mut(&mut self, register: Register) -> &mut Demands {
        let leader = self.leader(register);
        &mut self.demands[leader as usize]
    }
}
