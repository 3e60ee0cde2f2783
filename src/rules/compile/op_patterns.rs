//! Compiles the patterns of ops: roots, the definitions of values, and the statements of regions.

use super::{Compiler, check_arity, check_region_count, is_spread, suggestion};
use crate::rules::groups;
use crate::rules::parts::{self, AttrSpec};
use crate::rules::program::{MatchStep, Part, ROOT, Register, Test};
use crate::rules::selector::{OpClass, OpSelector};
use crate::rules::syntax::{AnyOp, Node, NodeKind, OpParts, Parsed, Span};
use crate::rules::term::Sort;
use crate::{OpDef, Traits};

/// An op pattern with what may stand around it: `name @ op(...) : types`.
pub(super) struct OpPattern<'n, 's> {
    binding: Option<(&'s str, Span)>,
    head: Head<'n, 's>,
    parts: &'n OpParts<'s>,
    types: Option<&'n Node<'s>>,
    span: Span,
}

#[derive(Clone, Copy)]
enum Head<'n, 's> {
    Named(&'s str),
    Any(&'n AnyOp<'s>),
}

impl<'n, 's> OpPattern<'n, 's> {
    pub(super) fn of(node: &'n Node<'s>) -> Option<Self> {
        let bare = |head, parts| Some(Self { binding: None, head, parts, types: None, span: node.span });
        match &node.kind {
            NodeKind::Op(name, parts) => bare(Head::Named(name), parts),
            NodeKind::AnyOp(any, parts) => bare(Head::Any(any), parts),
            NodeKind::Typed(inner, types) => {
                let op = Self::of(inner).filter(|op| op.types.is_none())?;
                Some(Self { types: Some(types), ..op })
            }
            NodeKind::Bind(name, inner) => {
                let op = Self::of(inner).filter(|op| op.binding.is_none())?;
                Some(Self { binding: Some((name, node.span.start_of(name))), ..op })
            }
            _ => None,
        }
    }

    fn of_root(node: &'n Node<'s>) -> Parsed<Self> {
        let hint = "a pattern must start with one op, such as `arith.addi(x, y)`, or with a tuple of ops";
        Self::of(node).map_or_else(|| node.span.fault(hint), Ok)
    }

    /// Whether the pattern learns anything of what the op is applied to.
    fn looks_inside(&self) -> bool {
        let is_wildcard = |node: &Node| matches!(node.kind, NodeKind::Word("_") | NodeKind::Spread(None));
        let named = self.parts.named.iter().map(|entry| &entry.value);
        !self.parts.operands.iter().flatten().chain(named).chain(&self.parts.regions).all(is_wildcard)
    }
}

impl<'a, 's> Compiler<'a, 's> {
    fn selector(&self, op: &OpPattern) -> Parsed<OpSelector> {
        let any = match op.head {
            Head::Named(name) => return Ok(OpSelector::Kind(self.op_def(name, op.span)?.kind())),
            Head::Any(any) => any,
        };
        let mut class = OpClass::default();
        for &(word, span) in &any.class {
            if class.require(self.cx, word).is_none() {
                let hint = suggestion(word, OpClass::known_words(self.cx).iter().map(String::as_str));
                return span.fault(format!("`{word}` is no trait, interface or further dialect{hint}"));
            }
        }
        Ok(OpSelector::Class(class))
    }

    pub(super) fn def_of(&self, selector: &OpSelector) -> Option<&'a OpDef> {
        self.cx.op_def(selector.kind()?)
    }

    pub(super) fn root_pattern(&mut self, node: &Node<'s>, steps: &mut Vec<MatchStep>) -> Parsed<OpSelector> {
        let op = OpPattern::of_root(node)?;
        let selector = self.selector(&op)?;
        self.register(Sort::Op);
        self.root = Some(selector.clone());
        self.in_pattern = true;
        self.op_details(&op, &selector, ROOT, steps)?;
        self.in_pattern = false;
        Ok(selector)
    }

    /// Matches several roots. The one at `start` is given, and each other is found among the users of a value that is
    /// bound by then.
    pub(super) fn tuple_pattern(
        &mut self,
        roots: &[Node<'s>],
        start: usize,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<OpSelector> {
        let first = self.root_pattern(&roots[start], steps)?;
        self.root = None;
        self.uses.real_ir = true;
        self.tuple = vec![ROOT; roots.len()];
        for (index, node) in roots.iter().enumerate().filter(|&(index, _)| index != start) {
            let op = OpPattern::of_root(node)?;
            let selector = self.selector(&op)?;
            let shared: Box<[Register]> =
                op.parts.operands.iter().flatten().filter_map(|operand| self.bound_value(operand)).collect();
            if shared.is_empty() {
                return op.span.fault("one operand of this root must be a variable that an earlier root binds");
            }
            let register = self.register(Sort::Op);
            self.tuple[index] = register;
            let test = Test::User { shared, selector: selector.clone(), op: register };
            steps.push(MatchStep { test, span: op.span });
            self.op_details(&op, &selector, register, steps)?;
        }
        Ok(first)
    }

    /// The register of the value that `node` names, if it is a variable that is bound already.
    fn bound_value(&self, node: &Node) -> Option<Register> {
        match &node.kind {
            NodeKind::Word(name) | NodeKind::Bind(name, _) => {
                self.variable(name).filter(|&register| self.sort(register).is_ir())
            }
            NodeKind::Typed(inner, _) => self.bound_value(inner),
            _ => None,
        }
    }

    /// Matches the op that defines `value`, as its only result or as the one given.
    pub(super) fn defining_op(
        &mut self,
        op: &OpPattern<'_, 's>,
        result: Option<u32>,
        value: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let selector = self.selector(op)?;
        if !Sort::Op.admits(self.sort(value)) {
            let name = if let Head::Named(name) = op.head { name } else { "dialect.op" };
            let found = self.sort(value);
            return op
                .span
                .fault(format!("this matches a value, but stands for {found}; to follow a symbol, write `@{name}`"));
        }
        let Some(def) = self.def_of(&selector) else {
            let register = self.project(value, Part::DefiningOp(result), Sort::Op, op.span, steps);
            return self.known_op(op, selector, register, steps);
        };
        let name = def.name();
        let (least, most) = parts::counts(&def.compiled(self.cx).results);
        if most.is_some_and(|most| most <= result.unwrap_or(0) as usize) {
            return op.span.fault(format!("`{name}` has no result {}", result.unwrap_or(0)));
        }
        if result.is_none() && least > 1 {
            return op.span.fault(format!("`{name}` has {least} results; say which, as in `{name}(...)#0`"));
        }
        let register = self.register(Sort::Op);
        steps.push(MatchStep { test: Test::Defined { value, kind: def.kind(), result, op: register }, span: op.span });
        self.inner_op(op, &selector, register, steps)
    }

    /// Matches the op that is in `register` already.
    fn known_op(
        &mut self,
        op: &OpPattern<'_, 's>,
        selector: OpSelector,
        register: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        steps.push(MatchStep { test: Test::Is(register, selector.clone()), span: op.span });
        self.inner_op(op, &selector, register, steps)
    }

    /// Matches the parts of an op that is not a root, and so ran at another time.
    fn inner_op(
        &mut self,
        op: &OpPattern<'_, 's>,
        selector: &OpSelector,
        register: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let is_timeless = self.def_of(selector).is_some_and(|def| {
            def.has(Traits::NO_EFFECT) && !def.has(Traits::CONVERGENT) && def.declared().effects.is_none()
        });
        if !is_timeless && op.looks_inside() {
            steps.push(MatchStep { test: Test::LooksThrough(register), span: op.span });
        }
        self.op_details(op, selector, register, steps)
    }

    /// `@dialect.op {a: b}`
    pub(super) fn definition(&mut self, node: &Node<'s>, symbol: Register, steps: &mut Vec<MatchStep>) -> Parsed<()> {
        let has_only_attrs =
            |op: &OpPattern| op.parts.operands.is_none() && op.parts.regions.is_empty() && op.types.is_none();
        let Some(op @ OpPattern { head: Head::Named(name), .. }) = OpPattern::of(node).filter(has_only_attrs) else {
            return node.span.fault("after `@` comes an op's name, and then only its attributes");
        };
        let kind = self.op_def(name, op.span)?.kind();
        let register = self.project(symbol, Part::Definition(kind), Sort::Any, op.span, steps);
        self.op_details(&op, &OpSelector::Kind(kind), register, steps)
    }

    fn op_details(
        &mut self,
        op: &OpPattern<'_, 's>,
        selector: &OpSelector,
        register: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let span = op.span;
        let def = self.def_of(selector);
        self.ops.push((register, def));
        if self.sort(register) == Sort::Op {
            self.matched_ops.push(register);
        }
        if let Some((name, span)) = op.binding {
            self.variable_pattern(name, span, register, steps)?;
        }
        if let Head::Any(any) = op.head {
            self.uses.real_ir = true;
            let name = self.project(register, Part::OpName, Sort::OpName, span, steps);
            self.variable_pattern(any.variable, any.span, name, steps)?;
        }
        self.attribute_patterns(op.parts, def, register, steps)?;
        if let Some(operands) = &op.parts.operands {
            def.map_or(Ok(()), |def| check_arity(self.cx, def, op.parts, span))?;
            let mut into = self.element_registers(operands, Sort::Value)?;
            // Beside operands that are matched by name, there may be any others.
            if !op.parts.named.is_empty() && into.rest.is_none() {
                into.rest = Some(into.count);
                into.count += 1;
                self.register(Sort::LIST);
            }
            let has_two_fixed = into.count >= 2 && into.rest.is_none_or(|rest| rest >= 2);
            let commutative = has_two_fixed && selector.implies(self.cx, Traits::COMMUTATIVE);
            steps.push(MatchStep { test: Test::Operands { op: register, into, commutative }, span });
            self.element_patterns(operands, into, steps)?;
        }
        for entry in &op.parts.named {
            self.uses.real_ir = true;
            let sort = def.and_then(|def| groups::sort(self.cx, def, entry.key)).unwrap_or(Sort::Any);
            let group = self.project(register, Part::Operands(self.cx.name(entry.key)), sort, entry.span, steps);
            self.pattern(&entry.value, group, steps)?;
        }
        if let Some(successors) = &op.parts.successors {
            self.uses.real_ir = true;
            let list = self.project(register, Part::Successors, Sort::List(&Sort::Edge), span, steps);
            self.list_pattern(successors, list, span, steps)?;
        }
        if !op.parts.regions.is_empty() {
            def.map_or(Ok(()), |def| check_region_count(self.cx, def, &op.parts.regions, span))?;
            self.uses.real_ir = true;
            let list = self.project(register, Part::Regions, Sort::List(&Sort::Region), span, steps);
            self.list_pattern(&op.parts.regions, list, span, steps)?;
        }
        let Some(types) = op.types else { return Ok(()) };
        let register = match types.kind {
            NodeKind::List(_) => self.project(register, Part::ResultTypes, Sort::List(&Sort::Type), types.span, steps),
            _ => self.project(register, Part::Type { original: self.in_pattern }, Sort::Type, types.span, steps),
        };
        self.pattern(types, register, steps)
    }

    fn attribute_patterns(
        &mut self,
        parts: &OpParts<'s>,
        def: Option<&OpDef>,
        op: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        if let Some(base) = &parts.base {
            return base.span.fault("a pattern ignores the attributes that it does not name, so it needs no `..`");
        }
        for entry in &parts.attrs {
            let spec = self.attribute_spec(def, entry.key, entry.span)?;
            let optional = entry.optional || matches!(entry.value.kind, NodeKind::Word("none"));
            let part = Part::Attribute { key: self.cx.name(entry.key), spec, optional };
            let attr = self.project(op, part, if optional { Sort::Any } else { Sort::Attr }, entry.span, steps);
            self.specs.push((attr, spec));
            self.pattern(&entry.value, attr, steps)?;
        }
        Ok(())
    }

    /// `|params| { statements }`. The statements stand for all the ops that have effects, and for the terminator.
    pub(super) fn region_pattern(
        &mut self,
        params: Option<&[Node<'s>]>,
        statements: &[Node<'s>],
        region: Register,
        span: Span,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        if let Some(params) = params {
            let list = self.project(region, Part::Arguments, Sort::List(&Sort::Value), span, steps);
            self.list_pattern(params, list, span, steps)?;
        }
        let (part, statements) = match statements {
            [Node { kind: NodeKind::Spread(None), .. }] => return Ok(()),
            [Node { kind: NodeKind::Spread(None), .. }, last] if self.is_terminator(last) => {
                (Part::Terminator, &statements[1..])
            }
            _ => (Part::Statements, statements),
        };
        let list = self.project(region, part, Sort::List(&Sort::Op), span, steps);
        let into = self.element_registers(statements, Sort::Op)?;
        steps.push(MatchStep { test: Test::Elements { list, into }, span });
        for (register, statement) in (into.first..).zip(statements) {
            match (&statement.kind, OpPattern::of(statement)) {
                (_, Some(op)) => self.statement_pattern(&op, register, steps)?,
                (NodeKind::Spread(None), _) => {}
                (NodeKind::Spread(Some(rest)), _) => self.pattern(rest, register, steps)?,
                (NodeKind::Word(name), _) => self.variable_pattern(name, statement.span, register, steps)?,
                _ => {
                    return statement.span.fault("a region's pattern lists ops with effects, `...` and the terminator");
                }
            }
        }
        Ok(())
    }

    fn is_terminator(&self, node: &Node) -> bool {
        let selector = OpPattern::of(node).and_then(|op| self.selector(&op).ok());
        !is_spread(node) && selector.is_some_and(|selector| selector.implies(self.cx, Traits::TERMINATOR))
    }

    fn statement_pattern(
        &mut self,
        op: &OpPattern<'_, 's>,
        register: Register,
        steps: &mut Vec<MatchStep>,
    ) -> Parsed<()> {
        let selector = self.selector(op)?;
        if let Some(def) =
            self.def_of(&selector).filter(|def| def.has(Traits::NO_EFFECT) && !def.has(Traits::TERMINATOR))
        {
            let name = def.name();
            return op.span.fault(format!("`{name}` has no effect, so it is no statement; match it where it is used"));
        }
        steps.push(MatchStep { test: Test::Is(register, selector.clone()), span: op.span });
        self.op_details(op, &selector, register, steps)
    }

    /// The spec of an op's attribute. Any name is allowed, but for one that looks like a slip for a declared one.
    pub(super) fn attribute_spec(&self, def: Option<&OpDef>, key: &str, span: Span) -> Parsed<AttrSpec> {
        let Some(def) = def else { return Ok(AttrSpec::DEFERRED) };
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
}
