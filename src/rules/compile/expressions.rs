//! Compiles guards and results, and works out what sort of term each gives.

use super::{Compiler, count, suggestion};
use crate::rules::natives::Code;
use crate::rules::parts::{self, AttrSpec};
use crate::rules::program::{Accumulator, Construction, Element, Expr, Map};
use crate::rules::syntax::{Node, NodeKind, OpParts, Operator, Parsed, Span};
use crate::rules::term::{Sort, Term};

pub(super) type Sorted = (Expr, Sort);

impl<'a, 's> Compiler<'a, 's> {
    /// `is_typed` says whether an op that `node` builds may be told its result types from outside.
    pub(super) fn expression(&mut self, node: &Node<'s>, is_typed: bool) -> Parsed<Sorted> {
        let span = node.span;
        if let Some((term, sort)) = self.literal(node) {
            return Ok((Expr::Literal(term), sort));
        }
        match &node.kind {
            NodeKind::Word("erase") => Ok((Expr::Literal(Term::None), Sort::Op)),
            NodeKind::Word(name) => {
                self.use_variable(name, span).map(|register| (Expr::Register(register), self.sort(register)))
            }
            NodeKind::Call(name, arguments) => self.call(name, arguments, is_typed, span),
            NodeKind::Op(name, parts) => self.op_or_attribute(name, parts, is_typed, span),
            NodeKind::AnyOp(any, parts) => self.any_op(any, parts, span),
            NodeKind::Region { params, statements } => self.region(params.as_deref().unwrap_or_default(), statements),
            NodeKind::Type(_, params) | NodeKind::Attr(_, params) => self.construction(node, params),
            NodeKind::List(items) => Ok((Expr::List(self.elements(items, Sort::Any, is_typed)?), Sort::LIST)),
            NodeKind::Typed(inner, types) => self.typed(inner, types),
            NodeKind::With(op, parts) => self.update(op, parts, None),
            NodeKind::Result(op, index) => {
                Ok((Expr::Result(self.expression_of(op, Sort::Op)?.into(), *index), Sort::Value))
            }
            NodeKind::Index(list, index) => {
                let parts = [self.expression_of(list, Sort::LIST)?, self.expression_of(index, Sort::Number)?];
                Ok((Expr::Index(parts.into()), Sort::Any))
            }
            NodeKind::Unary(operator, operand) => self.operator(*operator, &[operand], span),
            NodeKind::Binary(operator, left, right) => self.operator(*operator, &[left, right], span),
            NodeKind::If(guards, yes, no) => self.conditional(guards, yes, no, is_typed),
            NodeKind::Block(statements, result) => self.block(statements, result, is_typed),
            NodeKind::Map { item, pattern, list, filter, accumulator } => {
                self.map(item, pattern, list, filter, accumulator.as_deref())
            }
            _ => span.fault("this can stand only in a pattern"),
        }
    }

    pub(super) fn expression_of(&mut self, node: &Node<'s>, wanted: Sort) -> Parsed<Expr> {
        let (expr, sort) = self.expression(node, false)?;
        if self.admits(wanted, sort) { Ok(expr) } else { node.span.fault(format!("expected {wanted}, found {sort}")) }
    }

    pub(super) fn use_variable(&self, name: &str, span: Span) -> Parsed<u32> {
        match self.variable(name) {
            Some(register) => Ok(register),
            None => span.fault(format!("`{name}` is not bound; match it in the pattern or add `if let {name} = ...`")),
        }
    }

    pub(super) fn elements(&mut self, items: &[Node<'s>], sort: Sort, is_typed: bool) -> Parsed<Box<[Element]>> {
        let element = |item: &Node<'s>| match &item.kind {
            NodeKind::Spread(Some(list)) => Ok(Element { expr: self.expression_of(list, Sort::LIST)?, spread: true }),
            _ if is_typed => Ok(Element { expr: self.expression(item, true)?.0, spread: false }),
            _ => Ok(Element { expr: self.expression_of(item, sort)?, spread: false }),
        };
        items.iter().map(element).collect()
    }

    fn construction(&mut self, node: &Node, params: &[Node<'s>]) -> Parsed<Sorted> {
        let constructor = self.constructor(node)?;
        let (params, qualifiers) = super::split_qualifiers(constructor, params)?;
        for (index, param) in params.iter().take_while(|param| !super::is_spread(param)).enumerate() {
            self.check_keyword(param, Some(parts::parameter(self.cx, constructor, index)))?;
        }
        let sort = if matches!(node.kind, NodeKind::Type(..)) { Sort::Type } else { Sort::Attr };
        let params = self.elements(params, Sort::Any, false)?;
        let qualifiers = qualifiers.into_iter().map(|(key, value)| Ok((key, self.expression_of(value, Sort::Attr)?)));
        let qualifiers = qualifiers.collect::<Parsed<_>>()?;
        Ok((Expr::Construct(Box::new(Construction { constructor, params, qualifiers })), sort))
    }

    fn call(&mut self, name: &str, arguments: &[Node<'s>], is_typed: bool, span: Span) -> Parsed<Sorted> {
        let check_count = |arity: usize| match arguments.len() {
            found if found == arity => Ok(()),
            found => span.fault(format!("`{name}` takes {}, not {found}", count(arity, "argument"))),
        };
        if name == "const" {
            check_count(1)?;
            let (expr, sort) = self.expression(&arguments[0], false)?;
            let is_constant = self.admits(Sort::Value, sort) && !sort.is_ir();
            return if is_constant {
                Ok((expr, sort))
            } else {
                span.fault(format!("`const` takes a number, not {sort}"))
            };
        }
        let file = self.file;
        let is_def = self.own.is_some_and(|own| own.0 == name) || file.defs.contains_key(name);
        if let Some(native) = file.natives.get(name).filter(|native| native.is_reserved || !is_def) {
            check_count(native.params.len())?;
            let is_builder = matches!(native.code, Code::Builder(_));
            if is_builder && native.result == Sort::Value && !is_typed {
                return span
                    .fault(format!("the type of what `{name}` builds is not known here; write `{name}(...) : type`"));
            }
            self.uses = self.uses.and(native.uses);
            if let ("has_flag", [flags, flag]) = (name, arguments) {
                self.check_keyword(flag, self.spec_behind(flags))?;
            }
            let arguments =
                arguments.iter().zip(native.params).map(|(argument, &sort)| self.expression_of(argument, sort));
            return Ok((Expr::Native(native.clone(), arguments.collect::<Parsed<_>>()?), native.result));
        }
        let (def, sort) = match (self.own, file.defs.get(name)) {
            (Some((own, arity)), _) if own == name => check_count(arity).map(|()| (None, Sort::Any))?,
            (_, Some(def)) => {
                let def = def.get().or_else(|error| span.fault(format!("`{name}` has a mistake: {error}")))?;
                check_count(def.arity).map(|()| (Some(self.use_def(def)), def.sort))?
            }
            _ if name == "inline" => return self.inline(arguments, span),
            _ if let Some(edge) = self.variable(name).filter(|&edge| Sort::Edge.admits(self.sort(edge))) => {
                self.uses.real_ir = true;
                return Ok((Expr::Successor(edge, self.elements(arguments, Sort::Value, false)?), Sort::Edge));
            }
            _ => {
                let known = file.natives.names().chain(file.defs.keys().map(|name| &**name));
                return span.fault(format!("no native or earlier def is called `{name}`{}", suggestion(name, known)));
            }
        };
        let arguments = arguments.iter().map(|argument| self.expression_of(argument, Sort::Any));
        Ok((Expr::Call(def, arguments.collect::<Parsed<_>>()?), sort))
    }

    fn use_def(&mut self, def: &std::sync::Arc<super::Def>) -> std::sync::Arc<super::Def> {
        self.uses = self.uses.and(def.uses);
        self.height = self.height.max(def.height);
        def.clone()
    }

    /// The spec of the attribute that `node` is a variable for.
    fn spec_behind(&self, node: &Node) -> Option<AttrSpec> {
        let NodeKind::Word(name) = node.kind else { return None };
        self.spec_of(self.variable(name)?)
    }

    fn operator(&mut self, operator: Operator, nodes: &[&Node<'s>], span: Span) -> Parsed<Sorted> {
        let (operands, sorts): (Vec<_>, Vec<_>) =
            nodes.iter().map(|node| self.expression(node, false)).collect::<Parsed<_>>()?;
        let any = |test: fn(&Sort) -> bool| sorts.iter().any(test);
        if let [left, right] = nodes {
            self.check_keyword(right, self.spec_behind(left))?;
        }
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        let def = self.file.operators.get(&operator).filter(|_| any(|sort| sort.is_ir() || *sort == Sort::Any));
        let def = def.map(|def| self.use_def(def));
        if def.is_none() && any(|sort| sort.is_ir()) && (!is_equality || any(|sort| sort.is_numeric())) {
            return span.fault(format!(
                "`{operator}` has no meaning for an IR value; build an op, match `const(c)`, or `def` the operator"
            ));
        }
        if !is_equality
            && let Some(sort) =
                sorts.iter().find(|sort| matches!(sort, Sort::Type | Sort::List(_) | Sort::Edge | Sort::Region))
        {
            return span.fault(format!("`{operator}` has no meaning for {sort}"));
        }
        let has_width = any(|sort| matches!(sort, Sort::Int | Sort::Constant));
        let is_integer =
            any(|sort| matches!(sort, Sort::Int | Sort::Number | Sort::Bounded { .. })) || operator == Operator::Shr;
        if operator.needs_sign() && has_width && is_integer && def.is_none() {
            return span.fault(format!(
                "`{operator}` must know the sign of an integer constant: write `signed(c)` or `unsigned(c)`, or for a float use a float literal"
            ));
        }
        let sort = match operator {
            _ if def.is_some() => {
                if any(|sort| sort.is_ir()) {
                    Sort::Value
                } else {
                    Sort::Any
                }
            }
            _ if operator.gives_bool() => Sort::Bool,
            _ if has_width => Sort::Constant,
            _ if sorts.iter().all(|sort| matches!(sort, Sort::Number | Sort::Bounded { .. })) => Sort::Number,
            _ => Sort::Any,
        };
        Ok((Expr::Operator(operator, operands.into(), def), sort))
    }

    fn typed(&mut self, inner: &Node<'s>, types: &Node<'s>) -> Parsed<Sorted> {
        let span = types.span;
        let (types, sort) = self.expression(types, false)?;
        if !Sort::Type.admits(sort) && !Sort::LIST.admits(sort) {
            return span.fault(format!("expected a type, found {sort}"));
        }
        match &inner.kind {
            NodeKind::With(op, parts) => self.update(op, parts, Some(types)),
            _ if self.is_root(inner) => self.update(inner, &OpParts::default(), Some(types)),
            _ => {
                let (expr, sort) = self.expression(inner, true)?;
                Ok((Expr::Typed([expr, types].into()), if sort.is_ir() { sort } else { Sort::Any }))
            }
        }
    }

    fn conditional(&mut self, guards: &[Node<'s>], yes: &Node<'s>, no: &Node<'s>, is_typed: bool) -> Parsed<Sorted> {
        let known = self.variables.len();
        let mut steps = Vec::new();
        self.guards(guards, &mut steps)?;
        let (yes, sort) = self.expression(yes, is_typed)?;
        self.variables.truncate(known);
        let (no, other) = self.expression(no, is_typed)?;
        Ok((Expr::Guarded(steps.into(), yes.into(), Some(no.into())), if sort == other { sort } else { Sort::Any }))
    }

    fn block(&mut self, statements: &[Node<'s>], result: &Node<'s>, is_typed: bool) -> Parsed<Sorted> {
        let known = self.variables.len();
        let mut steps = Vec::new();
        statements.iter().try_for_each(|statement| self.statement(statement, &mut steps))?;
        let (result, sort) = self.expression(result, is_typed)?;
        self.variables.truncate(known);
        Ok((Expr::Guarded(steps.into(), result.into(), None), sort))
    }

    fn map(
        &mut self,
        item: &Node<'s>,
        pattern: &Node<'s>,
        list: &Node<'s>,
        guards: &[Node<'s>],
        accumulator: Option<&[Node<'s>; 2]>,
    ) -> Parsed<Sorted> {
        let list = self.expression_of(list, Sort::LIST)?;
        let known = self.variables.len();
        let accumulator = accumulator.map(|[pattern, start]| self.accumulator(pattern, start)).transpose()?;
        let mut steps = Vec::new();
        let element = self.register(Sort::Any);
        self.fresh_pattern(pattern, element, &mut steps)?;
        let mut filter = Vec::new();
        self.guards(guards, &mut filter)?;
        let item = self.expression_of(item, Sort::Any)?;
        self.variables.truncate(known);
        let sort = if accumulator.is_some() { Sort::Any } else { Sort::LIST };
        let map = Map { list, element, steps: steps.into(), filter: filter.into(), item, accumulator };
        Ok((Expr::Map(Box::new(map)), sort))
    }

    fn accumulator(&mut self, pattern: &Node<'s>, start: &Node<'s>) -> Parsed<Accumulator> {
        let start = self.expression_of(start, Sort::Any)?;
        let register = self.register(Sort::Any);
        let mut steps = Vec::new();
        self.fresh_pattern(pattern, register, &mut steps)?;
        Ok(Accumulator { start, register, steps: steps.into() })
    }
}
