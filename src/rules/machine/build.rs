//! Plans the ops that a rule builds or changes.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::rules::machine::Machine;
use crate::rules::machine::plan::{Action, Effect};
use crate::rules::natives::Native;
use crate::rules::parts::{self, Form};
use crate::rules::program::{Element, Expr, NewKind, OpExpr, Register};
use crate::rules::term::{List, Sort, Term};
use crate::{Attr, Name, OpDef, OpId, OpKind, Traits, Type};

impl<'a> Machine<'a> {
    /// Adds an action to the plan, in the region that is open, and gives it as a term.
    pub(crate) fn push(&mut self, action: Action) -> Term {
        self.scratch.plan.actions.push(Action { scope: self.open_region, ..action });
        Term::NewOp(self.scratch.plan.actions.len() as u32 - 1)
    }

    /// The kind of op that `term` is or names.
    pub(crate) fn kind_of(&mut self, term: &Term) -> Option<OpKind> {
        match self.opened(term) {
            Term::OpName(kind) | Term::Definition(kind, _) => Some(kind),
            Term::Op(op) => Some(self.graph.kind(op)),
            Term::Word(name) => Some(OpKind::named(self.cx.str(name))),
            _ => None,
        }
    }

    fn def_for(&mut self, kind: NewKind) -> Option<&'a OpDef> {
        let name = match kind {
            NewKind::Fixed(kind) => return self.cx.op_def(kind),
            NewKind::In(register) => self.get(register),
        };
        let def = self.kind_of(&name).and_then(|kind| self.cx.op_def(kind));
        def.or_else(|| self.refuse(|machine| format!("{} names no op", machine.show(&name))))
    }

    pub(crate) fn build(&mut self, op: &'a OpExpr, wanted: Option<List>) -> Option<Term> {
        let def = self.def_for(op.kind)?;
        let wanted = wanted.filter(|types| def.compiled(self.cx).counts.results.allow(types.len as usize));
        let given = self.elements(op.operands.as_deref().unwrap_or_default(), None)?;
        let successors = self.successors(op)?;
        let (given, attrs) = self.operands_and_attrs(op, def, given, None)?;
        let regions = if op.regions.is_empty() { List::default() } else { self.regions(def, &op.regions, wanted)? };
        if let NewKind::In(_) = op.kind {
            self.check_parts(def, attrs, successors, regions)?;
        }
        let (operands, operand_types) = self.typed_operands(def, given, attrs, wanted)?;
        let types = wanted.or_else(|| self.infer(def, &operand_types, attrs, regions))?;
        Some(self.push(Action {
            operands,
            attrs,
            successors,
            regions,
            types,
            ..Action::new(Effect::Build(def.kind()))
        }))
    }

    /// Checks of an op whose name is a variable what loading checks of the others.
    fn check_parts(&mut self, def: &OpDef, attrs: Attr, successors: List, regions: List) -> Option<()> {
        let name = def.name();
        if let Some(key) = parts::missing_attribute(self.cx, def, |key| attrs.get(self.cx, key).is_some()) {
            return self
                .refuse(|_| format!("`{name}` needs the attribute `{key}`; copy those of an op with `{{..op}}`"));
        }
        let counts = &def.compiled(self.cx).counts;
        if def.has(Traits::ISOLATED) || !counts.regions.allow(regions.len as usize) {
            return self.refuse(|_| format!("`{name}` cannot be built with {} regions", regions.len));
        }
        if !counts.successors.allow(successors.len as usize) {
            return self.refuse(|_| format!("`{name}` cannot be built with {} successors", successors.len));
        }
        Some(())
    }

    fn infer(&mut self, def: &OpDef, operands: &[Type], attrs: Attr, regions: List) -> Option<List> {
        if regions.len > 0
            && parts::gives_what_it_yields(self.cx, def)
            && let Some(types) = self.yielded_types(&self.item(regions.start as usize))
        {
            return Some(self.type_list(&types));
        }
        match def.infer_results(self.cx, operands, attrs) {
            Some(types) => Some(self.type_list(&types)),
            None => {
                self.refuse(|_| format!("the result type of `{0}` is not known; write `{0}(...) : type`", def.name()))
            }
        }
    }

    fn successors(&mut self, op: &'a OpExpr) -> Option<List> {
        let Some(elements) = &op.successors else { return Some(List::default()) };
        let successors = self.elements(elements, None)?;
        let is_wrong = |term: &&Term| !matches!(term, Term::Edge(_) | Term::NewEdge(..));
        match self.scratch.items(successors).iter().find(is_wrong).cloned() {
            Some(wrong) => self.refuse(|machine| format!("{} is no successor", machine.show(&wrong))),
            None => Some(successors),
        }
    }

    /// `edge(arguments)`: a successor that leads where a matched one does.
    pub(super) fn successor(&mut self, edge: Register, arguments: &'a [Element]) -> Option<Term> {
        let (Term::Edge(edge) | Term::NewEdge(edge, _)) = self.get(edge) else {
            return self.refuse(|machine| format!("{} is no successor", machine.show(&machine.get(edge))));
        };
        let view = self.graph.view();
        let types = view.types_of(view.args(view.target(edge)));
        let given = self.elements(arguments, None)?;
        Some(Term::NewEdge(edge, self.arguments(given, &types)?))
    }

    pub(crate) fn update(&mut self, op: &'a OpExpr, types: Option<&'a Expr>) -> Option<Term> {
        if self.open_region.is_some() {
            return self.refuse(|_| "the matched op cannot be changed from inside a new region".into());
        }
        let graph = self.graph;
        let root = self.root()?;
        let def = self.def_for(op.kind)?;
        let old_operands = self.operands(root);
        let old_types = self.result_types(root);
        let given = op.operands.as_deref().map_or(Some(old_operands), |operands| self.elements(operands, None))?;
        let successors = self.successors(op)?;
        if op.successors.is_some() && successors.len as usize != graph.view().edges(root).len() {
            return self.refuse(|_| "`with` cannot change the number of successors".into());
        }
        let (given, attrs) = self.operands_and_attrs(op, def, given, Some(root))?;
        for index in 0..old_types.len {
            self.remember_qualifiers(self.scratch.type_at(old_types, index));
        }
        let types = types.map_or(Some(old_types), |types| self.types(types))?;
        if types.len != old_types.len {
            return self.refuse(|_| format!("it gives {} types for {} results", types.len, old_types.len));
        }
        let (operands, operand_types) = self.typed_operands(def, given, attrs, Some(types))?;
        let keeps_type = |(old, &ty)| matches!(old, &Term::Value(old) if graph.ty(old) == ty);
        let keeps_successor =
            |(index, place)| self.same(&self.item(place), &Term::Edge(graph.view().edges(root)[index]));
        let is_same = successors.range().enumerate().all(keeps_successor)
            && attrs == graph.attrs(root)
            && self.scratch.items(old_operands).iter().zip(&operand_types).all(keeps_type)
            && self.same(&Term::List(operands), &Term::List(old_operands))
            && self.same(&Term::List(types), &Term::List(old_types));
        if is_same {
            return self.refuse(|_| "it would change nothing".into());
        }
        Some(self.push(Action { operands, attrs, successors, types, ..Action::new(Effect::Update) }))
    }

    pub(crate) fn plan_builder(&mut self, native: &Arc<Native>, given: List, wanted: Option<List>) -> Option<Term> {
        let arguments = self.list_with(given.len as usize, |machine, index| {
            let term = machine.item(given.start as usize + index);
            let sort = native.params[index];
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
        Some(self.push(Action { operands: arguments, types, ..Action::new(Effect::Call(native.clone())) }))
    }

    fn builder_argument(&mut self, term: &Term, sort: Sort) -> Option<Term> {
        match sort {
            Sort::Value if !term.is_ir() => self.type_of(term).and_then(|ty| self.materialize(term, ty, None)),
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

    /// The operands and the dictionary of a new op, or of the one that is `changed`. They start from those of `..base` if
    /// there is one.
    fn operands_and_attrs(
        &mut self,
        op: &'a OpExpr,
        def: &'a OpDef,
        positional: List,
        changed: Option<OpId>,
    ) -> Option<(List, Attr)> {
        let base = match &op.base {
            Some(base) => Some(self.evaluate(base, None)?),
            None => changed.map(Term::Op),
        };
        let attrs = base.as_ref().map_or(Some(Attr::EMPTY_DICT), |base| {
            self.attrs_of(base).or_else(|| self.refuse(|machine| format!("{} has no attributes", machine.show(base))))
        })?;
        let attrs = self.dictionary(op, def, attrs)?;
        if op.named.is_empty() {
            return Some((positional, attrs));
        }
        let model = if let Some(Term::Op(model)) = base { Some(model) } else { None };
        self.with_named_operands(def, op, positional, changed.or(model), attrs)
    }

    /// `attrs`, with those that the rule gives.
    fn dictionary(&mut self, op: &'a OpExpr, def: &OpDef, attrs: Attr) -> Option<Attr> {
        let cx = self.cx;
        if op.attrs.is_empty() {
            return Some(attrs);
        }
        let is_kept = |entry: &&(Name, Attr)| op.attrs.iter().all(|given| given.0 != entry.0);
        let mut entries: SmallVec<[(Name, Attr); 8]> = attrs.entries(cx).iter().filter(is_kept).copied().collect();
        for (key, spec, expr) in &op.attrs {
            let spec = spec.on(cx, || Some(def.kind()), *key);
            let term = self.evaluate(expr, None)?;
            if matches!((spec.form, &term), (_, Term::None) | (Form::Unit, Term::Bool(false))) {
                continue;
            }
            let attr = self.attribute(&term, spec).or_else(|| {
                self.refuse(|machine| format!("{} does not suit the attribute `{}`", machine.show(&term), cx.str(*key)))
            })?;
            if Some(attr) != spec.default {
                entries.push((*key, attr));
            }
        }
        Some(cx.dict_attr(entries))
    }
}
