//! Plans the ops of a rule's result: gives literals their types, infers result types, and makes constants.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::ops::{Bindings, Group, Signature, TypeRule};
use crate::rules::interfaces::{inherited, may_match};
use crate::rules::machine::Machine;
use crate::rules::machine::plan::{Action, Effect};
use crate::rules::natives::Native;
use crate::rules::parts::Form;
use crate::rules::program::{Expr, OpExpr, ROOT, Test};
use crate::rules::term::{List, Sort, Term};
use crate::{Attr, Name, OpDef, OpKind, Type, eval};

/// How far back in a plan an equal constant is looked for.
const CONSTANT_WINDOW: usize = 64;

type Types = SmallVec<[Type; 4]>;

impl<'a> Machine<'a> {
    /// Evaluates the rule's result, and completes the plan.
    pub(crate) fn plan_result(&mut self) -> Option<()> {
        let (rule, root, graph) = (self.rule, self.root(), self.graph);
        let result_type =
            |machine: &mut Self, index| machine.type_of(&Term::Value(graph.result(root, index))).map(Term::Type);
        let types = self.list_with(graph.result_count(root), result_type)?;
        let result = self.evaluate(&rule.result, Some(types))?;
        let values = match result {
            Term::None => List::default(),
            Term::Op(_) | Term::NewOp(_) => self.as_list(&result)?,
            Term::List(values) if types.len != 1 || values.len == 1 => values,
            _ => self.list([result.clone()]),
        };
        if matches!(result, Term::None) {
            if !(0..types.len).all(|index| graph.is_unused(graph.result(root, index as usize))) {
                return self.refuse(|_| "the op cannot be erased while its result is used".into());
            }
        } else if values.len != types.len {
            return self.refuse(|_| format!("it gives {} values for {} results", values.len, types.len));
        }
        let replacement =
            |machine: &mut Self, index| machine.replacement(&machine.item(values.start as usize + index), types, index);
        self.scratch.plan.replacements = self.list_with(values.len as usize, replacement)?;
        self.check_root_is_unread()?;
        self.inherit()
    }

    fn replacement(&mut self, term: &Term, types: List, index: usize) -> Option<Term> {
        let ty = self.scratch.type_at(types, index as u32);
        let Some(value) = self.value_of(term) else { return self.materialize(term, ty, self.rule.root) };
        if self.type_of(&value)? == ty || self.rule.options.converts || self.scratch.plan.keeps_root() {
            return Some(value);
        }
        self.refuse(|machine| {
            format!("{} cannot replace a value of type {}", machine.show(&value), machine.cx.display(ty))
        })
    }

    /// Refuses a plan that reads a result of the op that it replaces.
    fn check_root_is_unread(&mut self) -> Option<()> {
        let (root, plan) = (self.root(), &self.scratch.plan);
        let lists = plan.actions.iter().map(|action| action.operands).chain([plan.replacements]);
        let is_root = |term: &Term| matches!(*term, Term::Value(value) if self.graph.is_result_of(value, root));
        if lists.flat_map(|list| self.scratch.items(list)).any(is_root) {
            return self.refuse(|_| "it uses the value that it replaces".into());
        }
        Some(())
    }

    /// Lets the dialects veto the match, and pass attributes from the matched ops to the new ones.
    fn inherit(&mut self) -> Option<()> {
        let (cx, rule) = (self.cx, self.rule);
        let nested = rule.steps.iter().filter_map(|step| match step.test {
            Test::Defined { kind, op, .. } => Some((kind, op)),
            _ => None,
        });
        let mut matched = SmallVec::<[Attr; 4]>::new();
        for (kind, register) in [(rule.root, ROOT)].into_iter().chain(nested) {
            let Some(attrs) = self.attrs_of(&self.get(register)) else { continue };
            let is_exempt = || rule.options.converts || register == ROOT && self.scratch.plan.keeps_root();
            if !may_match(cx, kind, attrs) && !is_exempt() {
                return self.refuse(|_| format!("its dialect keeps rules away from an op with {}", cx.display(attrs)));
            }
            matched.push(attrs);
        }
        if matched.iter().all(|&attrs| attrs == Attr::EMPTY_DICT) {
            return Some(());
        }
        for index in 0..self.scratch.plan.actions.len() {
            let gives = |value: &Term| matches!(*value, Term::NewValue(action, _) if action as usize == index);
            let replacements = self.scratch.items(self.scratch.plan.replacements);
            let is_outermost = replacements.iter().any(gives)
                || replacements.is_empty() && index + 1 == self.scratch.plan.actions.len();
            let action = &mut self.scratch.plan.actions[index];
            if let Effect::Build(kind) = action.effect {
                action.attrs = inherited(cx, &matched, kind, action.attrs, is_outermost);
            }
        }
        Some(())
    }

    fn push(&mut self, effect: Effect, operands: List, attrs: Attr, successors: List, types: List) -> Term {
        self.scratch.plan.actions.push(Action { effect, operands, attrs, successors, types });
        Term::NewOp(self.scratch.plan.actions.len() as u32 - 1)
    }

    pub(crate) fn build(&mut self, op: &'a OpExpr, wanted: Option<List>) -> Option<Term> {
        let given = self.elements(op.operands.as_deref().unwrap_or_default(), None)?;
        let successors = self.elements(&op.successors, None)?;
        let attrs = self.dictionary(op, Attr::EMPTY_DICT)?;
        let def = self.cx.op_def(op.kind)?;
        let wanted = wanted.filter(|types| def.compiled(self.cx).result_ranges(types.len as usize).is_some());
        let (operands, operand_types) = self.typed_operands(def, given, attrs, wanted)?;
        let types = wanted.or_else(|| self.infer(def, &operand_types, attrs))?;
        Some(self.push(Effect::Build(op.kind), operands, attrs, successors, types))
    }

    pub(crate) fn update(&mut self, op: &'a OpExpr, types: Option<&'a Expr>) -> Option<Term> {
        let (root, graph) = (self.root(), self.graph);
        let old_operands = self.operands(root);
        let old_types =
            self.list((0..graph.result_count(root)).map(|index| Term::Type(graph.ty(graph.result(root, index)))));
        let given = op.operands.as_deref().map_or(Some(old_operands), |operands| self.elements(operands, None))?;
        let attrs = self.dictionary(op, graph.attrs(root))?;
        for ty in self.scratch.types(old_types) {
            self.remember_qualifiers(ty);
        }
        let types = types.map_or(Some(old_types), |types| self.types(types))?;
        if types.len != old_types.len {
            return self.refuse(|_| format!("it gives {} types for {} results", types.len, old_types.len));
        }
        let (operands, operand_types) = self.typed_operands(self.cx.op_def(op.kind)?, given, attrs, Some(types))?;
        let keeps_type = |(old, &ty)| matches!(old, &Term::Value(old) if graph.ty(old) == ty);
        let is_same = attrs == graph.attrs(root)
            && self.scratch.items(old_operands).iter().zip(&operand_types).all(keeps_type)
            && self.same(&Term::List(operands), &Term::List(old_operands))
            && self.same(&Term::List(types), &Term::List(old_types));
        if is_same {
            return self.refuse(|_| "it would change nothing".into());
        }
        Some(self.push(Effect::Update, operands, attrs, List::default(), types))
    }

    pub(crate) fn plan_builder(&mut self, native: &Arc<Native>, given: List, wanted: Option<List>) -> Option<Term> {
        let arguments = self.list_with(given.len as usize, |machine, index| {
            let (term, sort) = (machine.item(given.start as usize + index), native.params[index]);
            machine.builder_argument(&term, sort).or_else(|| machine.refuse_argument(native, sort, &term))
        })?;
        let types = match wanted.filter(|types| types.len == 1) {
            _ if native.result != Sort::Value => List::default(),
            Some(types) => types,
            None => {
                return self.refuse(|_| {
                    format!("the type of what `{0}` builds is not known; write `{0}(...) : type`", native.name)
                });
            }
        };
        Some(self.push(Effect::Call(native.clone()), arguments, Attr::EMPTY_DICT, List::default(), types))
    }

    fn builder_argument(&mut self, term: &Term, sort: Sort) -> Option<Term> {
        match sort {
            Sort::Value if !term.is_ir() => {
                self.type_of(term).and_then(|ty| self.materialize(term, ty, self.rule.root))
            }
            Sort::Value => self.type_of(term).and(self.value_of(term)),
            Sort::List(item) => {
                let items = self.as_list(term)?;
                let argument = |machine: &mut Self, index| {
                    machine.builder_argument(&machine.item(items.start as usize + index), *item)
                };
                self.list_with(items.len as usize, argument).map(Term::List)
            }
            _ => self.coerce(term, sort),
        }
    }

    /// The dictionary of a new or changed op, which starts from `..base` if there is one and else from `attrs`.
    fn dictionary(&mut self, op: &'a OpExpr, mut attrs: Attr) -> Option<Attr> {
        let cx = self.cx;
        if let Some(base) = &op.base {
            let base = self.evaluate(base, None)?;
            attrs = self
                .attrs_of(&base)
                .or_else(|| self.refuse(|machine| format!("{} has no attributes", machine.show(&base))))?;
        }
        if op.attrs.is_empty() {
            return Some(attrs);
        }
        let is_kept = |entry: &&(Name, Attr)| op.attrs.iter().all(|given| given.0 != entry.0);
        let mut entries: SmallVec<[(Name, Attr); 8]> = attrs.entries(cx).iter().filter(is_kept).copied().collect();
        for (key, spec, expr) in &op.attrs {
            let term = self.evaluate(expr, None)?;
            if matches!((spec.form, &term), (_, Term::None) | (Form::Unit, Term::Bool(false))) {
                continue;
            }
            let attr = self.attribute(&term, *spec).or_else(|| {
                self.refuse(|machine| format!("{} does not suit the attribute `{}`", machine.show(&term), cx.str(*key)))
            })?;
            entries.extend((Some(attr) != spec.default).then_some((*key, attr)));
        }
        Some(cx.dict_attr(entries))
    }

    /// The operands as values, with constants planned for the numbers among them, and their types.
    fn typed_operands(
        &mut self,
        def: &OpDef,
        given: List,
        attrs: Attr,
        results: Option<List>,
    ) -> Option<(List, Types)> {
        let signature = def.compiled(self.cx);
        let Some(ranges) = signature.operand_ranges(self.cx, attrs, given.len as usize) else {
            return self.refuse(|_| format!("`{}` cannot take {} operands", def.name(), given.len));
        };
        let groups = signature.operands.iter().zip(ranges).flat_map(|(group, range)| range.map(move |_| group));
        let mut known = SmallVec::<[(&Group, Option<Type>); 4]>::new();
        for (group, place) in groups.zip(given.range()) {
            let term = self.item(place);
            known.push((
                group,
                if term.is_ir() || matches!(term, Term::Attr(_)) { Some(self.operand_type(&term)?) } else { None },
            ));
        }
        let results = results.map_or_else(Types::new, |results| self.scratch.types(results));
        let mut types = Types::new();
        let operands = self.list_with(known.len(), |machine, index| {
            let term = machine.item(given.start as usize + index);
            let ty =
                known[index].1.or_else(|| machine.literal_type(&term, signature, &known, index, &results, attrs))?;
            types.push(ty);
            machine.value_of(&term).or_else(|| machine.materialize(&term, ty, def.kind()))
        })?;
        Some((operands, types))
    }

    fn operand_type(&mut self, term: &Term) -> Option<Type> {
        self.type_of(term).or_else(|| self.refuse(|machine| format!("{} is not one value", machine.show(term))))
    }

    /// The type of the number at `index` among an op's operands.
    fn literal_type(
        &mut self,
        literal: &Term,
        signature: &Signature,
        operands: &[(&Group, Option<Type>)],
        index: usize,
        results: &[Type],
        attrs: Attr,
    ) -> Option<Type> {
        let cx = self.cx;
        let mut bindings = Bindings::default();
        let result_groups = signature.results.iter().zip(results.iter().map(|&ty| Some(ty)));
        for (group, ty) in operands.iter().copied().chain(result_groups) {
            if let (TypeRule::Var(var), Some(ty)) = (&group.rule, ty) {
                bindings[*var].get_or_insert(ty);
            }
        }
        let rule = &operands[index].0.rule;
        if let Some(ty) = signature.resolve(cx, rule, &bindings, attrs) {
            return Some(ty);
        }
        let is_allowed = |ty| match rule {
            TypeRule::In(set) => set.contains(cx, ty),
            TypeRule::Var(var) => signature.vars[*var].set.contains(cx, ty),
            _ => true,
        };
        let (before, after) = operands.split_at(index);
        let neighbours =
            before.iter().rev().chain(after).filter_map(|operand| operand.1).chain(results.iter().copied());
        let is_number = |ty: &Type| matches!(literal, Term::Bool(_)) || ty.element(cx) != Type::I1;
        let own = self.type_of(literal);
        let candidates = neighbours
            .filter(is_number)
            .flat_map(|ty| [Some(ty), own.map(|own| ty.with_element(cx, own)), Some(ty.element(cx))]);
        // A float has no default format, since a wrong guess would lose precision without a word.
        let last_resort = own.or(matches!(literal, Term::Number(_)).then_some(Type::I32));
        let found = candidates
            .chain([last_resort])
            .flatten()
            .find(|&ty| is_allowed(ty) && self.number_of_type(literal, ty).is_some());
        found.or_else(|| {
            self.refuse(|machine| format!("the type of {0} is not known; write `{0} : type`", machine.show(literal)))
        })
    }

    fn infer(&mut self, def: &OpDef, operands: &[Type], attrs: Attr) -> Option<List> {
        let cx = self.cx;
        match def.infer_results(cx, operands, attrs) {
            Some(types) => Some(self.list(types.into_iter().map(Term::Type))),
            None => {
                self.refuse(|_| format!("the result type of `{0}` is not known; write `{0}(...) : type`", def.name()))
            }
        }
    }

    /// Plans a constant of type `ty`, for an op of kind `user`.
    fn materialize(&mut self, term: &Term, ty: Type, user: OpKind) -> Option<Term> {
        let cx = self.cx;
        let op = self.number_of_type(term, ty).and_then(|constant| eval::constant_op(cx, user, &constant, ty));
        let (kind, attrs) = op.or_else(|| self.refuse_constant(term, ty))?;
        let actions = self.scratch.plan.actions.iter().enumerate().rev().take(CONSTANT_WINDOW);
        let earlier = actions.filter(|(_, action)| {
            action.attrs == attrs && matches!(action.effect, Effect::Build(other) if other == kind)
        });
        if let Some((index, _)) = { earlier }.find(|(_, action)| self.scratch.type_at(action.types, 0) == ty) {
            return Some(Term::NewValue(index as u32, 0));
        }
        let types = self.list([Term::Type(ty)]);
        let op = self.push(Effect::Build(kind), List::default(), attrs, List::default(), types);
        self.value_of(&op)
    }
}
