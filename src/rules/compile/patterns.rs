//! Compiles patterns into steps. A variable is a name for the register that already holds its term.

use super::op_patterns::OpPattern;
use super::{Compiler, is_spread};
use crate::rules::parts;
use crate::rules::program::{Elements, MatchStep, Part, Register, Test};
use crate::rules::syntax::{Node, NodeKind, Operator, Parsed, Span};
use crate::rules::term::{Sort, Term};

impl<'s> Compiler<'_, 's> {
    pub(super) fn pattern(&mut self, node: &Node<'s>, subject: Register, steps: &mut Vec<MatchStep>) -> Parsed<()> {
        let span = node.span;
        if let Some((literal, sort)) = self.literal(node) {
            return self.literal_pattern(node, literal, sort, subject, steps);
        }
        if let Some(op) = OpPattern::of(node) {
            return self.defining_op(&op, None, subject, steps);
        }
        match &node.kind {
            NodeKind::Word(name) => self.variable_pattern(name, span, subject, steps),
            NodeKind::Bind(name, inner) => {
                self.variable_pattern(name, span.start_of(name), subject, steps)?;
                self.pattern(inner, subject, steps)
            }
            NodeKind::Result(op, index) if let Some(op) = OpPattern::of(op) => {
                self.defining_op(&op, Some(*index), subject, steps)
            }
            NodeKind::Typed(inner, ty) => {
                self.pattern(inner, subject, steps)?;
                let register = self.project(subject, Part::Type { original: self.in_pattern }, Sort::Type, span, steps);
                self.pattern(ty, register, steps)
            }
            NodeKind::Call("const", arguments) => {
                let [scalar] = &arguments[..] else { return span.fault("`const` takes one pattern") };
                let register = match scalar.kind {
                    NodeKind::List(_) => self.project(subject, Part::Lanes, Sort::List(&Sort::Constant), span, steps),
                    _ => self.project(subject, Part::Scalar, Sort::Constant, span, steps),
                };
                self.pattern(scalar, register, steps)
            }
            NodeKind::Symbol(definition) => self.definition(definition, subject, steps),
            NodeKind::Type(_, params) | NodeKind::Attr(_, params) => self.parameters(node, params, subject, steps),
            NodeKind::List(items) => {
                self.require(subject, Sort::LIST, span)?;
                self.list_pattern(items, subject, span, steps)
            }
            NodeKind::Binary(Operator::BitOr, first, second) => self.alternatives(first, second, subject, steps),
            NodeKind::Region { params, statements } => {
                self.region_pattern(params.as_deref(), statements, subject, span, steps)
            }
            NodeKind::Call(name, passed) if self.sort(subject) == Sort::Edge => {
                self.variable_pattern(name, span.start_of(name), subject, steps)?;
                let list = self.project(subject, Part::Passed, Sort::List(&Sort::Value), span, steps);
                self.list_pattern(passed, list, span, steps)
            }
            NodeKind::Call(name, _) => span.fault(format!(
                "`{name}(...)` is not a pattern; an op's name starts with its dialect, and a call belongs in a guard"
            )),
            _ => span.fault("this is not a pattern; bind a variable here and test it in a guard"),
        }
    }

    pub(super) fn require(&self, subject: Register, sort: Sort, span: Span) -> Parsed<()> {
        let found = self.sort(subject);
        if self.admits(sort, found) {
            Ok(())
        } else {
            span.fault(format!("this matches {sort}, but stands for {found}"))
        }
    }

    pub(super) fn project(
        &mut self,
        from: Register,
        part: Part,
        sort: Sort,
        span: Span,
        steps: &mut Vec<MatchStep>,
    ) -> Register {
        let into = self.register(sort);
        steps.push(MatchStep { test: Test::Project { from, part, into }, span });
        into
    }

    fn literal_pattern(
        &mut self,
        node: &Node,
        literal: Term,
        sort: Sort,
        subject: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        self.check_keyword(node, self.spec_of(subject))?;
        let found = self.sort(subject);
        let subject = match sort {
            Sort::Word | Sort::Type if found.is_ir() => {
                return node.span.fault(format!("this matches {sort}, but stands for {found}"));
            }
            _ if found.is_ir() => self.project(subject, Part::Scalar, Sort::Constant, node.span, steps),
            _ => subject,
        };
        steps.push(MatchStep { test: Test::Literal(subject, literal), span: node.span });
        Ok(())
    }

    pub(super) fn variable_pattern(
        &mut self,
        name: &'s str,
        span: Span,
        subject: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        if name == "erase" || self.constant_word(name).is_some() {
            return span.fault(format!("`{name}` already has a meaning, so it cannot name a variable"));
        }
        match self.variables[self.scope..].iter().rfind(|variable| variable.name == name) {
            Some(earlier) => {
                let was = self.sort(earlier.register);
                let is = self.sort(subject);
                if was.is_ir() != is.is_ir() && was != Sort::Any && is != Sort::Any {
                    return span.fault(format!("`{name}` is {is} here and {was} before"));
                }
                steps.push(MatchStep { test: Test::Same(subject, earlier.register), span });
            }
            None if name == "_" => {}
            None => self.bind(name, subject, span),
        }
        Ok(())
    }

    fn parameters(
        &mut self,
        node: &Node,
        params: &[Node<'s>],
        subject: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let constructor = self.constructor(node)?;
        if self.sort(subject).is_ir() {
            return node.span.fault("this matches a type or an attribute, but stands for a value; write `x : type`");
        }
        let (params, qualifiers) = super::split_qualifiers(constructor, params)?;
        let list = self.project(subject, Part::Parameters(constructor), Sort::LIST, node.span, steps);
        let into = self.element_registers(params, Sort::Any)?;
        for index in 0..into.rest.unwrap_or(into.count) {
            self.specs.push((into.first + index, parts::parameter(self.cx, constructor, index as usize)));
        }
        steps.push(MatchStep { test: Test::Elements { list, into }, span: node.span });
        self.element_patterns(params, into, steps)?;
        for &qualifier in constructor.qualifiers() {
            let held = self.project(subject, Part::Qualifier(qualifier), Sort::Any, node.span, steps);
            match qualifiers.iter().find(|given| given.0 == qualifier) {
                Some((_, pattern)) => self.pattern(pattern, held, steps)?,
                None => steps.push(MatchStep { test: Test::Unqualified(held, qualifier), span: node.span }),
            }
        }
        Ok(())
    }

    /// Matches the items of the list in `list`.
    pub(super) fn list_pattern(
        &mut self,
        items: &[Node<'s>],
        list: Register,
        span: Span,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let item = if let Sort::List(item) = self.sort(list) { *item } else { Sort::Any };
        let into = self.element_registers(items, item)?;
        steps.push(MatchStep { test: Test::Elements { list, into }, span });
        self.element_patterns(items, into, steps)
    }

    pub(super) fn element_registers(&mut self, items: &[Node], sort: Sort) -> Parsed<Elements> {
        let mut into = Elements { first: self.sorts.len() as Register, count: items.len() as u32, rest: None };
        for (index, item) in (0..).zip(items) {
            if is_spread(item) && into.rest.replace(index).is_some() {
                return item.span.fault("a list can hold only one `...`");
            }
            self.register(match sort {
                _ if !is_spread(item) => sort,
                Sort::Value => Sort::List(&Sort::Value),
                _ => Sort::LIST,
            });
        }
        Ok(into)
    }

    pub(super) fn element_patterns(
        &mut self,
        items: &[Node<'s>],
        into: Elements,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        for (register, item) in (into.first..).zip(items) {
            match &item.kind {
                NodeKind::Spread(None) => {}
                NodeKind::Spread(Some(rest)) => self.pattern(rest, register, steps)?,
                _ => self.pattern(item, register, steps)?,
            }
        }
        Ok(())
    }

    /// `first | second`. Each side copies what it binds into registers that both share.
    fn alternatives(
        &mut self,
        first: &Node<'s>,
        second: &Node<'s>,
        subject: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let known = self.variables.len();
        let fork = steps.len();
        steps.push(MatchStep { test: Test::Fork(0), span: first.span });
        self.pattern(first, subject, steps)?;
        let mut shared = self.variables.split_off(known);
        for variable in &mut shared {
            let into = self.register(self.sort(variable.register));
            let from = std::mem::replace(&mut variable.register, into);
            steps.push(MatchStep { test: Test::Copy { from, into }, span: first.span });
        }
        let jump = steps.len();
        steps.push(MatchStep { test: Test::Jump(0), span: first.span });
        steps[fork].test = Test::Fork(steps.len());

        self.pattern(second, subject, steps)?;
        let others = self.variables.split_off(known);
        for (these, those) in [(&shared, &others), (&others, &shared)] {
            if let Some(lone) = these.iter().find(|variable| those.iter().all(|other| other.name != variable.name)) {
                return lone.span.fault(format!("`{}` is bound on only one side of `|`", lone.name));
            }
        }
        for variable in &shared {
            for other in others.iter().filter(|other| other.name == variable.name) {
                if self.sort(other.register) != self.sort(variable.register) {
                    self.sorts[variable.register as usize] = Sort::Any;
                }
                steps.push(MatchStep {
                    test: Test::Copy { from: other.register, into: variable.register },
                    span: second.span,
                });
            }
        }
        steps[jump].test = Test::Jump(steps.len());
        self.variables.extend(shared);
        Ok(())
    }
}
