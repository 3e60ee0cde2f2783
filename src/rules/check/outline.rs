//! What a rule's steps ask of the IR, read back from them, with one side taken at each `|`.

use fastrand::Rng;

use crate::rules::program::{Elements, Expr, Part, Register, Rule, Test};
use crate::rules::selector::OpSelector;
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
    /// For a value whose op is known only by its class: which of its results it is, and the op's register.
    pub any_definition: Option<(Option<u32>, Register)>,
    /// For an op that is such a definition, a statement or a further root: what it may be, and the register of its name.
    pub selector: Option<OpSelector>,
    pub name: Option<Register>,
    /// Whether it is a constant that is read lane by lane.
    pub has_lanes: bool,
    /// The registers of lists: an op's regions and successors, what a successor passes, and a region's arguments and
    /// statements.
    pub regions: Option<Register>,
    pub successors: Option<Register>,
    pub passed: Option<Register>,
    pub arguments: Option<Register>,
    pub statements: Option<Register>,
}

impl Demands {
    fn note_part(&mut self, part: &Part, into: Register) {
        match *part {
            Part::Type { .. } => self.ty = Some(into),
            Part::Scalar => self.scalar = Some(into),
            Part::Attribute { key, .. } => self.attrs.push((key, into)),
            Part::DefiningOp(result) => self.any_definition = Some((result, into)),
            Part::OpName => self.name = Some(into),
            Part::Lanes => self.has_lanes = true,
            Part::Regions => self.regions = Some(into),
            Part::Successors => self.successors = Some(into),
            Part::Passed => self.passed = Some(into),
            Part::Arguments => self.arguments = Some(into),
            Part::Statements | Part::Terminator => self.statements = Some(into),
            _ => {}
        }
    }
}

pub(super) struct Outline {
    leaders: Vec<Register>,
    demands: Vec<Demands>,
}

impl Outline {
    pub(super) fn new(rule: &Rule, rng: &mut Rng) -> Self {
        let mut taken = Vec::new();
        let mut next = 0;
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
            | Test::Project { from: a, part: Part::DefiningOp(None), into: b }
            | Test::Defined { value: a, result: None, op: b, .. } = **test
            {
                let a = outline.leader(a);
                let b = outline.leader(b);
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
            Test::Is(op, ref selector) | Test::User { op, ref selector, .. } => {
                self.of_mut(op).selector = Some(selector.clone());
            }
            Test::Project { from, ref part, into } => self.of_mut(from).note_part(part, into),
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
