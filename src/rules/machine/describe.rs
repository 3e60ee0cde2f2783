//! Puts into words why a rule did not apply. None of this runs unless someone asks.

use crate::drivers::UNBUILDABLE;
use crate::rules::machine::plan::Effect;
use crate::rules::machine::{Explanation, Machine};
use crate::rules::program::{Elements, MatchStep, Part, Test};
use crate::rules::syntax::Span;
use crate::rules::term::{List, Term};
use crate::{OpDef, OpKind};

/// How many items of a list are shown.
const SHOWN_ITEMS: usize = 8;

impl<'a> Machine<'a> {
    pub(crate) fn show(&self, term: &Term) -> String {
        self.show_within(term, 3)
    }

    pub(crate) fn show_all(&self, list: List) -> String {
        self.show_items(list, 3)
    }

    fn show_items(&self, list: List, depth: u32) -> String {
        let limit = if depth == 0 { 0 } else { SHOWN_ITEMS };
        let items = self.scratch.items(list).iter().take(limit).map(|item| self.show_within(item, depth - 1));
        items.chain((list.len as usize > limit).then(|| "...".into())).collect::<Vec<_>>().join(", ")
    }

    fn show_within(&self, term: &Term, depth: u32) -> String {
        let cx = self.cx;
        match *term {
            Term::None => "none".into(),
            Term::Bool(bit) => bit.to_string(),
            Term::Number(number) => number.to_string(),
            Term::Symbolic(_) => "a symbolic number".into(),
            Term::Real(real) => format!("{real:?}"),
            Term::Int(ref int) if int.width() == 1 => int.is_one().to_string(),
            Term::Int(ref int) => format!("{int} : i{}", int.width()),
            Term::Float(float) => format!("{:?} : {}", float.to_f64(), float.kind().name()),
            Term::Word(word) => format!("{:?}", cx.str(word)),
            Term::Case(case, cases) => {
                cases.keyword(case).map_or_else(|| case.to_string(), |keyword| format!("{keyword:?}"))
            }
            Term::Type(ty) => cx.display(ty).to_string(),
            Term::Attr(attr) => cx.display(attr).to_string(),
            Term::List(list) => format!("[{}]", self.show_items(list, depth)),
            Term::Value(value) => self.graph.describe(value),
            Term::Op(op) => format!("`{}`", self.op_name(self.graph.kind(op))),
            Term::Definition(kind, _) => format!("`{}`", self.op_name(kind)),
            Term::OpName(kind) => format!("`{}`", self.op_name(kind)),
            Term::Edge(_) | Term::NewEdge(..) => "a successor".into(),
            Term::Region(_) => "a region".into(),
            Term::NewRegion { .. } => "a new region".into(),
            Term::Converted(value, index) => format!("part {index} of {}", self.graph.describe(value)),
            Term::NewOp(index) | Term::NewValue(index, _) => {
                let action = &self.scratch.plan.actions[index as usize];
                let name = match &action.effect {
                    Effect::Build(kind) => self.op_name(*kind),
                    Effect::Call(native) => native.name,
                    Effect::Update => self.root().map_or("op", |root| self.op_name(self.graph.kind(root))),
                    Effect::Inline(_) => "inline",
                    _ => "argument",
                };
                format!("the new `{name}` : {}", self.show_items(action.types, 1))
            }
        }
    }

    fn op_name(&self, kind: OpKind) -> &str {
        self.cx.op_def(kind).map_or("an unknown op", OpDef::name)
    }

    /// Notes that step `index` failed, if no attempt has got further. A step inside an expression only leaves a detail.
    pub(crate) fn explain_step(&mut self, steps: &'a [MatchStep], index: usize) {
        let step = &steps[index];
        let detail = self.explanation.as_mut().and_then(|explanation| explanation.detail.take());
        if std::ptr::eq(steps, &*self.rule.steps) {
            let reason = detail.unwrap_or_else(|| self.difference(step, true));
            self.note(index, step.span, reason);
        } else {
            self.refuse::<()>(|machine| detail.unwrap_or_else(|| machine.difference(step, false)));
        }
    }

    pub(crate) fn explain_result(&mut self) {
        if let Some(explanation) = &mut self.explanation {
            let detail = explanation.detail.take().unwrap_or_else(|| "a part of it has no value".into());
            self.note(self.rule.steps.len(), self.rule.result_span, format!("{UNBUILDABLE}{detail}"));
        }
    }

    fn note(&mut self, step: usize, span: Span, reason: String) {
        if let Some(explanation) = self.explanation.as_mut().filter(|explanation| explanation.step < Some(step)) {
            **explanation = Explanation { step: Some(step), span, reason, detail: None };
        }
    }

    /// What `step` found in place of what it wanted. Only the rule's own steps are sure to be in the rule's file.
    fn difference(&mut self, step: &MatchStep, is_own: bool) -> String {
        let words = || step.span.text(&self.rule.source.text).split_whitespace().collect::<Vec<_>>().join(" ");
        let text = if is_own { format!("`{}`", words()) } else { "a pattern".into() };
        let show = |register| self.show(&self.get(register));
        let wanted = |into: Elements| {
            if into.rest.is_some() { format!("at least {}", into.count - 1) } else { into.count.to_string() }
        };
        match step.test {
            Test::Defined { value, kind, result, .. } => {
                let result = result.map_or_else(|| "the result".into(), |index| format!("result {index}"));
                format!("expected {result} of `{}`, found {}", self.op_name(kind), show(value))
            }
            Test::Is(op, ref selector) => format!("expected {}, found {}", selector.describe(self.cx), show(op)),
            Test::User { ref shared, ref selector, .. } => {
                let shared = Vec::from_iter(shared.iter().map(|&value| show(value))).join(" and ");
                format!("expected {} in the same block to use {shared} too", selector.describe(self.cx))
            }
            Test::Operands { op, into, .. } => format!("{} does not have {} operands", show(op), wanted(into)),
            Test::Elements { list, into } => {
                let is_statements = matches!(self.get(list), Term::List(items) if matches!(self.scratch.items(items), [Term::Op(_), ..]));
                let what = if is_statements { "ops with effects, counting the terminator" } else { "items" };
                format!("expected {} {what}, found {}", wanted(into), show(list))
            }
            Test::Project { from, ref part, .. } => match *part {
                Part::Scalar => format!("expected a constant for {text}, found {}", show(from)),
                Part::Lanes => format!("expected a constant with lanes for {text}, found {}", show(from)),
                Part::DefiningOp(_) => format!("expected the result of an op, found {}", show(from)),
                Part::Attribute { key, .. } => format!("{} has no attribute `{}`", show(from), self.cx.str(key)),
                Part::Definition(kind) => format!("{} does not name a `{}`", show(from), self.op_name(kind)),
                Part::Type { .. } => format!("{} does not have one type", show(from)),
                _ => format!("expected {text}, found {}", show(from)),
            },
            Test::Same(here, before) => format!("{text} is {} here, but {} before", show(here), show(before)),
            Test::Literal(register, ref literal) => {
                format!("expected {}, found {}", self.show(literal), show(register))
            }
            Test::Unqualified(register, qualifier) => {
                let key = qualifier.key();
                format!("the type has `{key}: {}`, which {text} does not name", show(register))
            }
            Test::Check(_) if is_own => format!("{text} is false{}", self.values_in(step.span)),
            _ if is_own => format!("{text} has no value{}", self.values_in(step.span)),
            _ => "a guard does not hold".into(),
        }
    }

    /// ", where a = 1, b = 2", for the rule's variables that `span` mentions.
    fn values_in(&self, span: Span) -> String {
        let source = &self.rule.source.text;
        let words: Vec<&str> = span.text(source).split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
        let earlier = self.rule.variables.iter().filter(|(place, _)| place.start < span.start);
        let named =
            earlier.map(|&(place, register)| (place.text(source), register)).filter(|(name, _)| words.contains(name));
        let values: Vec<String> =
            named.map(|(name, register)| format!("{name} is {}", self.show(&self.get(register)))).collect();
        if values.is_empty() { String::new() } else { format!(", where {}", values.join(" and ")) }
    }
}
