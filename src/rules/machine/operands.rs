//! Makes values of the terms that a new op is given: flattens groups, finds types for literals, and plans constants.

use smallvec::SmallVec;

use crate::ops::{Arity, Bindings, Group, Signature, TypeRule};
use crate::rules::machine::Machine;
use crate::rules::machine::plan::{Action, Effect, Types};
use crate::rules::parts;
use crate::rules::term::{List, Term};
use crate::{Attr, OpDef, OpKind, Traits, Type};

/// How far back in a plan an equal constant is looked for.
const CONSTANT_WINDOW: usize = 64;

type Terms = SmallVec<[Term; 4]>;

impl Machine<'_> {
    /// The values that `term` stands for, if that is not one: those of a value that converts to several, the results of
    /// an op, or a list with values in it. A list of numbers is not a group, since it may be the lanes of a constant.
    fn as_group(&mut self, term: &Term) -> Option<List> {
        match *term {
            Term::List(items) => {
                let holds_values = items.len == 0 || self.scratch.items(items).iter().any(Term::is_ir);
                holds_values.then_some(items)
            }
            Term::Value(value) => self.converted_parts(value),
            Term::Op(_) | Term::NewOp(_) => match self.value_of(term) {
                Some(value) => self.as_group(&value),
                None => self.results_of(term),
            },
            _ => None,
        }
    }

    fn flatten_into(&mut self, term: Term, flat: &mut Terms) -> Option<()> {
        let Some(group) = self.as_group(&term) else {
            flat.push(term);
            return Some(());
        };
        self.spend(group.len as usize)?;
        group.range().try_for_each(|place| self.nested(|machine| machine.flatten_into(machine.item(place), flat)))
    }

    /// `list` with each group replaced by its values.
    pub(crate) fn flatten(&mut self, list: List) -> Option<List> {
        let mut flat = Terms::new();
        for place in list.range() {
            self.flatten_into(self.item(place), &mut flat)?;
        }
        Some(self.list(flat))
    }

    /// Flattens the groups that stand where an op takes any number of operands.
    fn flatten_variadic(&mut self, signature: &Signature, given: List, attrs: Attr) -> Option<List> {
        if signature.segmented || signature.counts.operands.1 != usize::MAX {
            return Some(given);
        }
        let Some(ranges) = signature.operand_ranges(self.cx, attrs, given.len as usize) else { return Some(given) };
        let mut flat = Terms::new();
        for (group, range) in signature.operands.iter().zip(ranges) {
            for index in range {
                let term = self.item(given.start as usize + index);
                if group.arity == Arity::Variadic {
                    self.flatten_into(term, &mut flat)?;
                } else {
                    flat.push(term);
                }
            }
        }
        Some(self.list(flat))
    }

    /// The values for a block's arguments, which have these types.
    pub(super) fn arguments(&mut self, given: List, types: &[Type]) -> Option<List> {
        let given = self.flatten(given)?;
        if given.len as usize != types.len() {
            return self.refuse(|_| format!("it gives {} values for {} arguments", given.len, types.len()));
        }
        self.list_with(types.len(), |machine, index| {
            let term = machine.item(given.start as usize + index);
            machine.value_of(&term).or_else(|| machine.materialize(&term, types[index], None))
        })
    }

    /// The operands as values, with constants planned for the numbers among them, and their types.
    pub(super) fn typed_operands(
        &mut self,
        def: &OpDef,
        given: List,
        attrs: Attr,
        results: Option<List>,
    ) -> Option<(List, Types)> {
        let signature = def.compiled(self.cx);
        let given = self.flatten_variadic(signature, given, attrs)?;
        let Some(ranges) = signature.operand_ranges(self.cx, attrs, given.len as usize) else {
            return self.refuse(|_| format!("`{}` cannot take {} operands", def.name(), given.len));
        };
        let groups = signature.operands.iter().zip(ranges).flat_map(|(group, range)| range.map(move |_| group));
        let mut known = SmallVec::<[(&Group, Option<Type>); 4]>::new();
        for (group, place) in groups.zip(given.range()) {
            let term = self.item(place);
            let has_type = term.is_ir() || matches!(term, Term::Attr(_));
            known.push((group, if has_type { Some(self.operand_type(&term)?) } else { None }));
        }
        if known.iter().any(|operand| operand.1.is_none())
            && let Some(expected) = self.expected_types(def, attrs, known.len())
        {
            for (operand, ty) in known.iter_mut().zip(expected) {
                operand.1.get_or_insert(ty);
            }
        }
        let results = results.map_or_else(Types::new, |results| self.scratch.types(results));
        let mut types = Types::new();
        let operands = self.list_with(known.len(), |machine, index| {
            let term = machine.item(given.start as usize + index);
            let ty =
                known[index].1.or_else(|| machine.literal_type(&term, signature, &known, index, &results, attrs))?;
            types.push(ty);
            machine.value_of(&term).or_else(|| machine.materialize(&term, ty, Some(def.kind())))
        })?;
        Some((operands, types))
    }

    fn operand_type(&mut self, term: &Term) -> Option<Type> {
        self.type_of(term).or_else(|| self.refuse(|machine| format!("{} is not one value", machine.show(term))))
    }

    /// The types of the `count` operands of a call, a return or a yield, which other ops dictate.
    fn expected_types(&mut self, def: &OpDef, attrs: Attr, count: usize) -> Option<Types> {
        let cx = self.cx;
        let view = self.graph.view();
        let function_type = |attrs: Attr| attrs.get(cx, "function_type")?.as_type(cx)?.as_function(cx);
        let types = if def.is_call() {
            let (table, callee) = attrs.entries(cx).iter().find_map(|entry| view.resolve(entry.1))?;
            function_type(table.attrs(callee))?.0.into()
        } else if !def.has(Traits::TERMINATOR) {
            return None;
        } else if self.open_region.is_some() {
            let passes_all_on = def.compiled(cx).operands.len() == 1;
            self.scratch.types(self.yield_types.filter(|_| passes_all_on)?)
        } else if def.has(Traits::RETURNS) {
            let (outer, function) = view.owner()?;
            function_type(outer.attrs(function))?.1.into()
        } else {
            let root = self.root().filter(|&root| def.has(Traits::YIELDS) && self.graph.kind(root) == def.kind())?;
            self.converted_types_of(view.operands(root))?
        };
        Some(types).filter(|types: &Types| types.len() == count)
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
        signature.unpack(cx, &mut bindings);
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
        let last_resort = own.or(matches!(literal, Term::Number(_) | Term::Symbolic(_)).then_some(Type::I32));
        let found = candidates
            .chain([last_resort])
            .flatten()
            .find(|&ty| is_allowed(ty) && self.number_of_type(literal, ty).is_some());
        found.or_else(|| {
            self.refuse(|machine| format!("the type of {0} is not known; write `{0} : type`", machine.show(literal)))
        })
    }

    /// Plans a constant of type `ty`, for an op of kind `user`, or else for the root.
    pub(crate) fn materialize(&mut self, term: &Term, ty: Type, user: Option<OpKind>) -> Option<Term> {
        let cx = self.cx;
        let root = self.graph.kind(self.root()?);
        let constant = self.number_of_type(term, ty);
        let op = constant.and_then(|constant| parts::constant_op(cx, user.unwrap_or(root), root, &constant, ty));
        let (kind, attrs) = op.or_else(|| self.refuse_constant(term, ty))?;
        let is_equal = |action: &Action| {
            let is_in_reach = action.scope.is_none() || action.scope == self.open_region;
            matches!(action.effect, Effect::Build(other) if other == kind)
                && action.attrs == attrs
                && self.scratch.types(action.types)[..] == [ty]
                && is_in_reach
        };
        let mut recent = self.scratch.plan.actions.iter().enumerate().rev().take(CONSTANT_WINDOW);
        if let Some((index, _)) = recent.find(|(_, action)| is_equal(action)) {
            return Some(Term::NewValue(index as u32, 0));
        }
        let types = self.type_list(&[ty]);
        let op = self.push(Action { attrs, types, ..Action::new(Effect::Build(kind)) });
        self.value_of(&op)
    }
}
