//! Compiles the expressions that build or change ops, and their regions.

use super::expressions::Sorted;
use super::{Compiler, check_arity, check_region_count};
use crate::rules::groups;
use crate::rules::parts::{self, AttrSpec};
use crate::rules::program::{Expr, MatchStep, NewKind, OpExpr, ParamTypes, Part, ROOT, RegionExpr, RegionParam, Test};
use crate::rules::syntax::{AnyOp, AttrEntry, Node, NodeKind, OpParts, Parsed, Span};
use crate::rules::term::Sort;
use crate::{OpDef, Traits};

impl<'s> Compiler<'_, 's> {
    /// `op with ...`, or `op : types`.
    pub(super) fn update(&mut self, op: &Node<'s>, parts: &OpParts<'s>, types: Option<Expr>) -> Parsed<Sorted> {
        let Some(root) = self.root.as_ref().filter(|_| self.is_root(op)) else {
            return op
                .span
                .fault("only the one outermost op of a pattern can be changed in place; bind it with `name @`");
        };
        if let Some(region) = parts.regions.first() {
            return region.span.fault("`with` cannot change regions; build a new op, and give it the ones that stay");
        }
        let changes = self.op_expr(self.def_of(root), NewKind::In(ROOT), parts, op.span)?;
        Ok((Expr::Update(changes, types.map(Box::new)), Sort::Op))
    }

    /// `dialect.op(...)`, or `variable.attribute`.
    pub(super) fn op_or_attribute(
        &mut self,
        name: &str,
        parts: &OpParts<'s>,
        is_typed: bool,
        span: Span,
    ) -> Parsed<Sorted> {
        if parts.is_empty()
            && let Some((variable, key)) = name.split_once('.')
            && let Some(register) = self.variable(variable)
        {
            let spec = match self.ops.iter().find(|entry| entry.0 == register) {
                Some(&(_, Some(def))) if groups::find(self.cx, def, key).is_some() => AttrSpec::FREE,
                Some(&(_, def)) => self.attribute_spec(def, key, span)?,
                None => AttrSpec::FREE,
            };
            let part = Part::Attribute { key: self.cx.name(key), spec, optional: true };
            return Ok((Expr::Part(register, part), Sort::Any));
        }
        let def = self.op_def(name, span)?;
        if parts.operands.is_none() {
            check_arity(self.cx, def, parts, span)?;
        }
        if parts.regions.is_empty() && parts::has_regions(self.cx, def) && !def.has(Traits::ISOLATED) {
            return span.fault(format!("`{name}` has regions; write them after its operands and attributes"));
        }
        check_region_count(self.cx, def, &parts.regions, span)?;
        let is_yielded = !parts.regions.is_empty() && parts::gives_what_it_yields(self.cx, def);
        if !is_typed && !is_yielded && !def.can_infer_results(self.cx) {
            return span.fault(format!(
                "the result type of `{name}` does not follow from its operands; write `{name}(...) : type`"
            ));
        }
        let is_given = |key: &str| {
            let is_of_index_list = !parts.named.is_empty() && groups::holds_numbers(self.cx, def, key);
            is_of_index_list || parts.base.is_some() || parts.attrs.iter().any(|entry| entry.key == key)
        };
        if let Some(missing) = parts::missing_attribute(self.cx, def, is_given) {
            return span.fault(format!("`{name}` needs the attribute `{missing}`"));
        }
        for region in &parts.regions {
            self.check_terminator(def, region)?;
        }
        Ok((Expr::Build(self.op_expr(Some(def), NewKind::Fixed(def.kind()), parts, span)?), Sort::Op))
    }

    /// `?name(...)`
    pub(super) fn any_op(&mut self, any: &AnyOp, parts: &OpParts<'s>, span: Span) -> Parsed<Sorted> {
        if let Some(&(_, span)) = any.class.first() {
            return span.fault("traits belong in the pattern; here the variable has its op already");
        }
        let name = self.use_variable(any.variable, any.span)?;
        if !Sort::OpName.admits(self.sort(name)) && self.sort(name) != Sort::Op {
            return any.span.fault(format!("expected an op's name, found {}", self.sort(name)));
        }
        self.uses.real_ir = true;
        Ok((Expr::Build(self.op_expr(None, NewKind::In(name), parts, span)?), Sort::Op))
    }

    fn op_expr(&mut self, def: Option<&OpDef>, kind: NewKind, parts: &OpParts<'s>, span: Span) -> Parsed<Box<OpExpr>> {
        if let Some(def) = def.filter(|_| parts.operands.is_some()) {
            check_arity(self.cx, def, parts, span)?;
        }
        self.uses.real_ir |= parts.successors.is_some() || !parts.regions.is_empty() || !parts.named.is_empty();
        let operands = parts.operands.as_ref().map(|items| self.elements(items, Sort::Value, false)).transpose()?;
        let named = |entry: &AttrEntry<'s>| Ok((self.cx.name(entry.key), self.expression_of(&entry.value, Sort::Any)?));
        let named = parts.named.iter().map(named).collect::<Parsed<_>>()?;
        let successors = parts.successors.as_ref().map(|items| self.elements(items, Sort::Edge, false)).transpose()?;
        let base = parts.base.as_ref().map(|base| self.expression_of(base, Sort::Any)).transpose()?;
        let mut attrs = Vec::new();
        for entry in &parts.attrs {
            let spec = self.attribute_spec(def, entry.key, entry.span)?;
            self.check_keyword(&entry.value, Some(spec))?;
            attrs.push((self.cx.name(entry.key), spec, self.expression_of(&entry.value, Sort::Attr)?));
        }
        let regions = self.elements(&parts.regions, Sort::Region, false)?;
        Ok(Box::new(OpExpr { kind, operands, named, successors, base, attrs: attrs.into(), regions }))
    }

    /// Refuses a new region of `owner` that plainly does not end with a terminator.
    fn check_terminator(&self, owner: &OpDef, region: &Node) -> Parsed<()> {
        let NodeKind::Region { statements, .. } = &region.kind else { return Ok(()) };
        let Some(last) = statements.last().filter(|_| !owner.has(Traits::NO_TERMINATOR)) else { return Ok(()) };
        let may_end = match last.kind {
            NodeKind::Op(name, _) => self.op_def(name, last.span)?.has(Traits::TERMINATOR),
            NodeKind::Word(_) | NodeKind::Let(..) | NodeKind::Call("inline", _) => false,
            _ => true,
        };
        if may_end {
            Ok(())
        } else {
            last.span.fault(format!("a region of `{}` must end with a terminator", owner.name()))
        }
    }

    /// `|params| { statements }`
    pub(super) fn region(&mut self, params: &[Node<'s>], statements: &[Node<'s>]) -> Parsed<Sorted> {
        let known = self.variables.len();
        let mut compiled = Vec::new();
        let mut names = Vec::new();
        for param in params {
            let (param, name) = self.region_param(param, statements)?;
            compiled.push(param);
            names.push(name);
        }
        let mut steps = Vec::new();
        let outer_scope = std::mem::replace(&mut self.scope, known);
        for (param, name) in compiled.iter().zip(names) {
            self.pattern(name, param.register, &mut steps)?;
        }
        self.scope = outer_scope;
        if let Some(MatchStep { test: Test::Same(..), span }) = steps.first() {
            return span.fault("two arguments of a region cannot have one name");
        }
        for statement in statements {
            self.statement(statement, &mut steps)?;
        }
        self.variables.truncate(known);
        Ok((Expr::Region(Box::new(RegionExpr { params: compiled.into(), steps: steps.into() })), Sort::Region))
    }

    /// Compiles `x`, `x : type`, `xs...` or `xs : types...`, and gives the node of the name too.
    fn region_param<'n>(
        &mut self,
        param: &'n Node<'s>,
        statements: &[Node<'s>],
    ) -> Parsed<(RegionParam, &'n Node<'s>)> {
        let (typed, is_list) = match &param.kind {
            NodeKind::Spread(Some(inner)) => (&**inner, true),
            _ => (param, false),
        };
        let (node, types) = match &typed.kind {
            NodeKind::Typed(name, types) => (&**name, Some(types)),
            _ => (typed, None),
        };
        let NodeKind::Word(name) = node.kind else {
            return param
                .span
                .fault("an argument of a new region is written `x : type`, or `xs : types...` for several");
        };
        let types = match types {
            Some(types) => ParamTypes::Given(self.expression_of(types, Sort::Any)?),
            None => match statements
                .iter()
                .find_map(|statement| statement.find(&|node| self.passed_to_inline(node, name)))
            {
                Some(types) => types,
                None => return node.span.fault(format!("the type of `{name}` is not known; write `{name} : type`")),
            },
        };
        let register = self.register(if is_list { Sort::List(&Sort::Value) } else { Sort::Value });
        Ok((RegionParam { register, types, is_list }, node))
    }

    /// Where the variable `name` gets its type from, if `node` passes it to a matched region.
    fn passed_to_inline(&self, node: &Node, name: &str) -> Option<ParamTypes> {
        let NodeKind::Call("inline", arguments) = &node.kind else { return None };
        let (Node { kind: NodeKind::Word(region), .. }, arguments) = arguments.split_first()? else { return None };
        let is_name = |node: &Node| matches!(node.kind, NodeKind::Word(word) if word == name);
        for (index, argument) in arguments.iter().enumerate() {
            match &argument.kind {
                NodeKind::Spread(Some(list)) if is_name(list) && index + 1 == arguments.len() => {}
                NodeKind::Spread(_) => return None,
                _ if is_name(argument) => {}
                _ => continue,
            }
            return Some(ParamTypes::Like { region: self.variable(region)?, index });
        }
        None
    }

    /// `inline(region, arguments...)`
    pub(super) fn inline(&mut self, arguments: &[Node<'s>], span: Span) -> Parsed<Sorted> {
        let Some((region, arguments)) = arguments.split_first() else {
            return span.fault("`inline` takes a region, and then the values for its arguments");
        };
        self.uses.real_ir = true;
        let region = self.expression_of(region, Sort::Region)?;
        Ok((Expr::Inline(region.into(), self.elements(arguments, Sort::Value, false)?), Sort::Op))
    }
}
