//! Compiles patterns into steps. A variable is a name for the register that already holds its term.

use super::{Compiler, check_arity, is_spread};
use crate::rules::parts::{self, AttrSpec};
use crate::rules::program::{Elements, MatchStep, Part, ROOT, Register, Test};
use crate::rules::syntax::{Node, NodeKind, OpParts, Operator, Parsed, Span};
use crate::rules::term::{Sort, Term};
use crate::{OpDef, Traits};

/// An op pattern with what may stand around it: `name @ op(...) : types`.
struct Decorated<'n, 's> {
    binding: Option<(&'s str, Span)>,
    name: &'s str,
    parts: &'n OpParts<'s>,
    types: Option<&'n Node<'s>>,
    span: Span,
}

impl<'n, 's> Decorated<'n, 's> {
    fn of(node: &'n Node<'s>) -> Option<Self> {
        match &node.kind {
            NodeKind::Op(name, parts) => Some(Self { binding: None, name, parts, types: None, span: node.span }),
            NodeKind::Typed(inner, types) => {
                Self::of(inner).filter(|op| op.types.is_none()).map(|op| Self { types: Some(types), ..op })
            }
            NodeKind::Bind(name, inner) => {
                let span = Span { end: node.span.end.min(node.span.start + name.len() as u32), ..node.span };
                Self::of(inner).filter(|op| op.binding.is_none()).map(|op| Self { binding: Some((name, span)), ..op })
            }
            _ => None,
        }
    }
}

impl<'a, 's> Compiler<'a, 's> {
    pub(super) fn root_pattern(&mut self, node: &Node<'s>, steps: &mut Vec<MatchStep>) -> Parsed<&'a OpDef> {
        let Some(op) = Decorated::of(node) else {
            return node
                .span
                .fault("a pattern must start with one op, such as `arith.addi(x, y)`; for several, use `for`");
        };
        let def = self.op_def(op.name, op.span)?;
        self.register(Sort::Op);
        self.root = Some(def);
        self.in_pattern = true;
        self.op_details(&op, def, ROOT, steps)?;
        self.in_pattern = false;
        Ok(def)
    }

    pub(super) fn pattern(&mut self, node: &Node<'s>, subject: Register, steps: &mut Vec<MatchStep>) -> Parsed<()> {
        let span = node.span;
        if let Some((literal, sort)) = self.literal(node) {
            return self.literal_pattern(node, literal, sort, subject, steps);
        }
        if let Some(op) = Decorated::of(node) {
            return self.defining_op(&op, None, subject, steps);
        }
        match &node.kind {
            NodeKind::Word(name) => self.variable_pattern(name, span, subject, steps),
            NodeKind::Bind(name, inner) => {
                let span = Span { end: span.end.min(span.start + name.len() as u32), ..span };
                self.variable_pattern(name, span, subject, steps)?;
                self.pattern(inner, subject, steps)
            }
            NodeKind::Result(op, index) if let Some(op) = Decorated::of(op) => {
                self.defining_op(&op, Some(*index), subject, steps)
            }
            NodeKind::Typed(inner, ty) => {
                self.pattern(inner, subject, steps)?;
                let register = self.project(subject, Part::Type { original: self.in_pattern }, Sort::Type, span, steps);
                self.pattern(ty, register, steps)
            }
            NodeKind::Call("const", arguments) => {
                let [scalar] = &arguments[..] else { return span.fault("`const` takes one pattern") };
                let register = self.project(subject, Part::Scalar, Sort::Constant, span, steps);
                self.pattern(scalar, register, steps)
            }
            NodeKind::Symbol(definition) => self.definition(definition, subject, steps),
            NodeKind::Type(_, params) | NodeKind::Attr(_, params) => self.parameters(node, params, subject, steps),
            NodeKind::List(items) => {
                self.require(subject, Sort::LIST, span)?;
                let item = if let Sort::List(item) = self.sort(subject) { *item } else { Sort::Any };
                let into = self.element_registers(items, item)?;
                steps.push(MatchStep { test: Test::Elements { list: subject, into }, span });
                self.element_patterns(items, into, steps)
            }
            NodeKind::Binary(Operator::BitOr, first, second) => self.alternatives(first, second, subject, steps),
            NodeKind::Call(name, _) => span.fault(format!(
                "`{name}(...)` is not a pattern; an op's name starts with its dialect, and a call belongs in a guard"
            )),
            _ => span.fault("this is not a pattern; bind a variable here and test it in a guard"),
        }
    }

    fn require(&self, subject: Register, sort: Sort, span: Span) -> Parsed<()> {
        let found = self.sort(subject);
        if sort.admits(found) { Ok(()) } else { span.fault(format!("this matches {sort}, but stands for {found}")) }
    }

    fn project(&mut self, from: Register, part: Part, sort: Sort, span: Span, steps: &mut Vec<MatchStep>) -> Register {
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

    fn variable_pattern(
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
                let (was, is) = (self.sort(earlier.register), self.sort(subject));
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

    fn defining_op(
        &mut self,
        op: &Decorated<'_, 's>,
        result: Option<u32>,
        value: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let def = self.op_def(op.name, op.span)?;
        if !Sort::Op.admits(self.sort(value)) {
            return op.span.fault(format!(
                "this matches a value, but stands for {}; to follow a symbol, write `@{}`",
                self.sort(value),
                op.name
            ));
        }
        let (least, most) = parts::counts(&def.compiled(self.cx).results);
        if most.is_some_and(|most| most <= result.unwrap_or(0) as usize) {
            return op.span.fault(format!("`{}` has no result {}", op.name, result.unwrap_or(0)));
        }
        if result.is_none() && least > 1 {
            return op.span.fault(format!("`{}` has {least} results; say which, as in `{0}(...)#0`", op.name));
        }
        let register = self.register(Sort::Op);
        steps.push(MatchStep { test: Test::Defined { value, kind: def.kind(), result, op: register }, span: op.span });
        self.op_details(op, def, register, steps)
    }

    fn definition(&mut self, node: &Node<'s>, symbol: Register, steps: &mut Vec<MatchStep>) -> Parsed<()> {
        let Some(op) = Decorated::of(node).filter(|op| op.parts.operands.is_none() && op.types.is_none()) else {
            return node.span.fault("after `@` comes an op's name, and then only its attributes");
        };
        let def = self.op_def(op.name, op.span)?;
        let register = self.project(symbol, Part::Definition(def.kind()), Sort::Any, op.span, steps);
        self.op_details(&op, def, register, steps)
    }

    fn op_details(
        &mut self,
        op: &Decorated<'_, 's>,
        def: &'a OpDef,
        register: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let span = op.span;
        self.ops.push((register, def));
        if let Some((name, span)) = op.binding {
            self.variable_pattern(name, span, register, steps)?;
        }
        if let Some(base) = &op.parts.base {
            return base.span.fault("a pattern ignores the attributes that it does not name, so it needs no `..`");
        }
        for entry in &op.parts.attrs {
            let spec = self.attribute_spec(def, entry.key, entry.span)?;
            let optional = entry.optional || matches!(entry.value.kind, NodeKind::Word("none"));
            let part = Part::Attribute { key: self.cx.name(entry.key), spec, optional };
            let attr = self.project(register, part, if optional { Sort::Any } else { Sort::Attr }, entry.span, steps);
            self.specs.push((attr, spec));
            self.pattern(&entry.value, attr, steps)?;
        }
        if let Some(operands) = &op.parts.operands {
            check_arity(self.cx, def, operands, span)?;
            let into = self.element_registers(operands, Sort::Value)?;
            let commutative = def.has(Traits::COMMUTATIVE) && into.count >= 2 && into.rest.is_none_or(|rest| rest >= 2);
            steps.push(MatchStep { test: Test::Operands { op: register, into, commutative }, span });
            self.element_patterns(operands, into, steps)?;
        }
        if let Some(successors) = &op.parts.successors {
            self.needs_ir = true;
            let list = self.project(register, Part::Successors, Sort::List(&Sort::Edge), span, steps);
            let into = self.element_registers(successors, Sort::Edge)?;
            steps.push(MatchStep { test: Test::Elements { list, into }, span });
            self.element_patterns(successors, into, steps)?;
        }
        let Some(types) = op.types else { return Ok(()) };
        let register = match types.kind {
            NodeKind::List(_) => self.project(register, Part::ResultTypes, Sort::List(&Sort::Type), types.span, steps),
            _ => self.project(register, Part::Type { original: self.in_pattern }, Sort::Type, types.span, steps),
        };
        self.pattern(types, register, steps)
    }

    /// The spec of an op's attribute. Any name is allowed, but for one that looks like a slip for a declared one.
    pub(super) fn attribute_spec(&self, def: &OpDef, key: &str, span: Span) -> Parsed<AttrSpec> {
        if let Some(spec) = AttrSpec::of_op(self.cx, def, key) {
            return Ok(spec);
        }
        match def
            .compiled(self.cx)
            .attrs
            .iter()
            .map(|attr| self.cx.str(attr.name))
            .find(|name| name.len() > 3 && strsim::damerau_levenshtein(key, name) <= 1)
        {
            Some(near) => span.fault(format!("`{}` has no attribute `{key}`; did you mean `{near}`?", def.name())),
            None => Ok(AttrSpec::FREE),
        }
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

    fn element_registers(&mut self, items: &[Node], sort: Sort) -> Parsed<Elements> {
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

    fn element_patterns(&mut self, items: &[Node<'s>], into: Elements, steps: &mut Vec<MatchStep>) -> Parsed<()> {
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
        let (known, fork) = (self.variables.len(), steps.len());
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
