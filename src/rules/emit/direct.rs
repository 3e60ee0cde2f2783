//! A shortcut for the commonest `convert` rule, which puts one op in place of another:
//! `a.add(x : i32, y) => b.Add(x, y)`.
//! Invariant: where it answers, it does what the machine would.

use std::ops::Range;

use super::host::Values;
use crate::convert::Converter;
use crate::rules::interfaces::inherited;
use crate::rules::parts::Form;
use crate::rules::program::{Element, Expr, NewKind, Part, ROOT, Register, Rule, Test};
use crate::rules::term::Term;
use crate::{Attr, Context, Name, NewOp, OpId, OpKind, Type};

pub(crate) struct Direct {
    /// The registers that the rule puts the old op's operands in.
    operands: Range<Register>,
    /// The types that operands must have, by position.
    types: Vec<(usize, Type)>,
    /// The attributes that the old op must have.
    attrs: Vec<(Name, Attr)>,
    new: OpKind,
    /// The position of each operand of the new op among the old one's.
    positions: Vec<usize>,
}

pub(crate) enum Outcome {
    Applied,
    Refused,
    /// The machine has to decide.
    Undecided,
}

impl Direct {
    /// The shortcut for a rule that tests only its root's keywords and its operands' types, and builds one plain op.
    pub(crate) fn of(cx: &Context, rule: &Rule) -> Option<Self> {
        let Expr::Build(new) = &rule.result else { return None };
        let is_plain = new.attrs.is_empty() && new.base.is_none() && new.successors.is_none() && new.regions.is_empty();
        let NewKind::Fixed(kind) = new.kind else { return None };
        let has_one_result = cx.op_def(kind)?.compiled(cx).result_ranges(1).is_some();
        if !is_plain || !new.named.is_empty() || !has_one_result {
            return None;
        }
        let mut direct =
            Self { operands: 0..0, types: Vec::new(), attrs: Vec::new(), new: kind, positions: Vec::new() };
        direct.read_steps(cx, rule)?;
        for element in new.operands.as_deref().filter(|operands| !operands.is_empty())? {
            let Element { expr: Expr::Register(register), spread: false } = *element else { return None };
            direct.positions.push(direct.position(register)?);
        }
        Some(direct)
    }

    fn position(&self, register: Register) -> Option<usize> {
        self.operands.clone().position(|operand| operand == register)
    }

    /// Notes what the rule's steps test, or gives `None` if the shortcut cannot test one.
    fn read_steps(&mut self, cx: &Context, rule: &Rule) -> Option<()> {
        let mut tests = rule.steps.iter().map(|step| &step.test);
        while let Some(test) = tests.next() {
            match *test {
                Test::Operands { op: ROOT, into, .. } if into.rest.is_none() => {
                    self.operands = into.first..into.first + into.count;
                }
                Test::Project { from, ref part, into } => match tests.next()? {
                    Test::Literal(tested, literal) if *tested == into => self.read_literal(cx, from, part, literal)?,
                    _ => return None,
                },
                _ => return None,
            }
        }
        Some(())
    }

    fn read_literal(&mut self, cx: &Context, from: Register, part: &Part, literal: &Term) -> Option<()> {
        match (part, literal) {
            (Part::Type { original: true }, &Term::Type(ty)) => self.types.push((self.position(from)?, ty)),
            (&Part::Attribute { key, spec, .. }, &Term::Word(word)) if from == ROOT && spec.default.is_none() => {
                let Form::Keyword(ty, cases) = spec.form else { return None };
                self.attrs.push((key, cx.int_attr(ty, cases.value(cx.str(word))?)));
            }
            _ => return None,
        }
        Some(())
    }

    pub(crate) fn apply(&self, converter: &mut Converter, op: OpId) -> Outcome {
        let entries = converter.attrs(op).entries(converter.cx());
        if !self.attrs.iter().all(|wanted| entries.contains(wanted)) {
            return Outcome::Refused;
        }
        let Some(new) = self.new_op(converter, op) else { return Outcome::Undecided };
        let value = converter.value(new);
        converter.substitute(op, &[value]);
        Outcome::Applied
    }

    /// The op to build, if the operands match in the order that they are written, and each converts to one value.
    #[inline]
    fn new_op(&self, converter: &mut Converter, op: OpId) -> Option<NewOp> {
        let operands = converter.operands(op);
        if operands.len() != self.operands.len()
            || converter.results(op).len() != 1
            || self.types.iter().any(|&(position, ty)| converter.ty(operands[position]) != ty)
        {
            return None;
        }
        let old_result = converter.result(op, 0);
        let ty = converter.converted_type(converter.ty(old_result)).ok()?;
        let mut values = Values::new();
        for &position in &self.positions {
            let operand = converter.operand(op, position);
            if operand == old_result {
                return None;
            }
            values.push(converter.converted(operand).ok()?);
        }
        let attrs = inherited(converter.cx(), &[converter.attrs(op)], self.new, Attr::EMPTY_DICT, true);
        Some(NewOp::new(self.new).operands(&values).attrs(attrs).result(ty))
    }
}
