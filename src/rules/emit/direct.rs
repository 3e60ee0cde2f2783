//! A short cut for the commonest `convert` rule, which puts one op in place of another: `a.add(x : i32, y) => b.Add(x, y)`.
//! Invariant: where it answers, it does what the machine would.

use smallvec::SmallVec;

use crate::convert::Converter;
use crate::rules::compile::parts::Form;
use crate::rules::compile::program::{Expr, Part, ROOT, Register, Rule, Test};
use crate::rules::interfaces::Inherit;
use crate::rules::machine::term::Term;
use crate::{Attr, Context, Name, NewOp, OpId, OpKind, Type, Value};

pub(crate) struct Direct {
    operand_count: usize,
    /// The types that operands must have, by position.
    types: Vec<(usize, Type)>,
    attrs: Vec<(Name, Attr)>,
    new: OpKind,
    /// The position of each operand of the new op among the old one's.
    sources: Vec<usize>,
}

impl Direct {
    /// The short cut for a rule that tests only its root's keywords and its operands' types, and builds one plain op.
    pub(crate) fn of(cx: &Context, rule: &Rule) -> Option<Self> {
        let (Expr::Build(new), mut steps) = (&rule.result, rule.steps.iter().map(|step| &step.test)) else {
            return None;
        };
        let mut operands = 0..0;
        let (mut types, mut attrs) = (Vec::new(), Vec::new());
        let position =
            |operands: &std::ops::Range<Register>, at| operands.contains(&at).then(|| (at - operands.start) as usize);
        while let Some(test) = steps.next() {
            match *test {
                Test::Operands { op: ROOT, into, .. } if into.rest.is_none() => {
                    operands = into.first..into.first + into.count
                }
                Test::Project { from, ref part, into } => match (part, steps.next()?) {
                    (Part::Type { original: true }, &Test::Literal(tested, Term::Type(ty))) if tested == into => {
                        types.push((position(&operands, from)?, ty));
                    }
                    (&Part::Attribute { key, slot, .. }, &Test::Literal(tested, Term::Word(word)))
                        if from == ROOT && tested == into && slot.default.is_none() =>
                    {
                        let Form::Keyword(ty, cases) = slot.form else { return None };
                        attrs.push((key, cx.int_attr(ty, cases.value(cx.str(word))?)));
                    }
                    _ => return None,
                },
                _ => return None,
            }
        }
        let source = |element: &crate::rules::compile::program::Element| match element.expr {
            Expr::Register(register) if !element.spread => position(&operands, register),
            _ => None,
        };
        let sources = new.operands.as_deref()?.iter().map(source).collect::<Option<Vec<_>>>()?;
        let is_plain = new.attrs.is_empty() && new.base.is_none() && new.successors.is_empty() && !sources.is_empty();
        let has_one_result = cx.op_def(new.kind)?.compiled(cx).result_ranges(1).is_some();
        (is_plain && has_one_result).then_some(Self {
            operand_count: operands.len(),
            types,
            attrs,
            new: new.kind,
            sources,
        })
    }

    /// Whether the rule applied. `None` leaves the question to the machine.
    pub(crate) fn apply(&self, converter: &mut Converter, op: OpId) -> Option<bool> {
        let (cx, old_attrs) = (converter.cx(), converter.attrs(op));
        if !self.attrs.iter().all(|wanted| old_attrs.entries(cx).contains(wanted)) {
            return Some(false);
        }
        let operands = converter.operands(op);
        if operands.len() != self.operand_count
            || converter.results(op).len() != 1
            || self.types.iter().any(|&(position, ty)| converter.ty(operands[position]) != ty)
        {
            return None;
        }
        let (old_result, mut values) = (converter.result(op, 0), SmallVec::<[Value; 4]>::new());
        let ty = converter.converted_type(converter.ty(old_result)).ok()?;
        for &position in &self.sources {
            let operand = Some(converter.operand(op, position)).filter(|&operand| operand != old_result)?;
            values.push(converter.converted(operand).ok()?);
        }
        let inherit = || cx.op_def(self.new)?.dialect(cx)?.interface::<Inherit>();
        let attrs = match (old_attrs != Attr::EMPTY_DICT).then(inherit).flatten() {
            Some(inherit) => (inherit.inherit)(cx, &[old_attrs], self.new, Attr::EMPTY_DICT, true),
            None => Attr::EMPTY_DICT,
        };
        let new = converter.value(NewOp::new(self.new).operands(&values).attrs(attrs).result(ty));
        converter.replace(op, &[new]);
        Some(true)
    }
}
