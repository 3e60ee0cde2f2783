//! Evaluates expressions. `None` is a refusal. One that builds an op adds it to the plan and leaves the IR alone.

use smallvec::SmallVec;

use crate::num::symbolic;
use crate::rules::machine::Machine;
use crate::rules::natives::{Code, Native};
use crate::rules::program::{Def, Element, Expr, Map, MatchStep};
use crate::rules::prove;
use crate::rules::syntax::Operator;
use crate::rules::term::{List, Sort, Term};

impl<'a> Machine<'a> {
    /// The term that `expr` gives. If it builds an op, `wanted` lists the types that its results must have.
    #[inline(always)]
    pub(crate) fn evaluate(&mut self, expr: &'a Expr, wanted: Option<List>) -> Option<Term> {
        match expr {
            Expr::Register(register) => Some(self.get(*register)),
            Expr::Literal(term) => Some(term.clone()),
            _ => self.nested_compound(expr, wanted),
        }
    }

    #[inline(never)]
    fn nested_compound(&mut self, expr: &'a Expr, wanted: Option<List>) -> Option<Term> {
        self.nested(|machine| machine.compound(expr, wanted))
    }

    fn compound(&mut self, expr: &'a Expr, wanted: Option<List>) -> Option<Term> {
        match expr {
            Expr::Register(register) => Some(self.get(*register)),
            Expr::Literal(term) => Some(term.clone()),
            Expr::List(elements) => self.elements(elements, wanted).map(Term::List),
            Expr::Construct(construction) => self.construct(construction),
            Expr::Operator(operator, operands, def) => self.operate(*operator, operands, def.as_deref(), wanted),
            Expr::Native(native, arguments) => self.call_native(native, arguments, wanted),
            Expr::Call(def, arguments) => self.call_def(def.as_deref().or(self.def)?, arguments, wanted),
            Expr::AnyNumber(sample) => Some(prove::any_number(*sample)),
            Expr::Kept(pattern, arguments) => self.call_def(pattern, arguments, wanted),
            Expr::Guarded(steps, yes, no) => self.guarded(steps, yes, no.as_deref(), wanted),
            Expr::Map(map) => self.map(map),
            Expr::Index(parts) => self.index(&parts[0], &parts[1]),
            Expr::Result(op, index) => self.nth_result(op, *index),
            Expr::Successor(edge, arguments) => self.successor(*edge, arguments),
            Expr::Region(region) => self.region(region),
            Expr::Inline(region, arguments) => self.inline(region, arguments),
            Expr::Part(subject, part) => self.field(&self.get(*subject), part),
            Expr::Typed(parts) => self.typed(&parts[0], &parts[1]),
            Expr::Build(op) => self.build(op, wanted),
            Expr::Update(op, types) => self.update(op, types.as_deref()),
        }
    }

    /// The elements, with spread ones spliced in. As many as there are `wanted` types take one each.
    pub(crate) fn elements(&mut self, elements: &'a [Element], wanted: Option<List>) -> Option<List> {
        if !elements.iter().any(|element| element.spread) {
            let wanted = wanted.filter(|types| types.len as usize == elements.len());
            let own = move |index| wanted.map(|types| List { start: types.start + index as u32, len: 1 });
            return self
                .list_with(elements.len(), |machine, index| machine.evaluate(&elements[index].expr, own(index)));
        }
        let mut items = SmallVec::<[Term; 4]>::new();
        for element in elements {
            let term = self.evaluate(&element.expr, None)?;
            if element.spread {
                let list = self.expect_list(&term)?;
                self.spend(list.len as usize)?;
                items.extend(self.scratch.lists[list.range()].iter().cloned());
            } else {
                items.push(term);
            }
        }
        Some(self.list(items))
    }

    pub(super) fn expect_list(&mut self, term: &Term) -> Option<List> {
        if let Some(list) = self.as_list(term).or_else(|| self.dense_lanes(term)) {
            return Some(list);
        }
        if self.rule.options.converts && term.is_ir() {
            // A value that converts to one is a list of one.
            return Some(self.list([term.clone()]));
        }
        self.refuse(|machine| format!("{} is not a list", machine.show(term)))
    }

    fn nth_result(&mut self, op: &'a Expr, index: u32) -> Option<Term> {
        let op = self.evaluate(op, None)?;
        let results = self.results_of(&op).or_else(|| self.as_list(&op));
        match results.and_then(|results| results.range().nth(index as usize)) {
            Some(place) => Some(self.item(place)),
            None => self.refuse(|machine| format!("{} has no result {index}", machine.show(&op))),
        }
    }

    fn guarded(
        &mut self,
        steps: &'a [MatchStep],
        yes: &'a Expr,
        no: Option<&'a Expr>,
        wanted: Option<List>,
    ) -> Option<Term> {
        if self.branch(steps, 0, &mut |_| true) {
            return self.evaluate(yes, wanted);
        }
        let no = no?;
        if let Some(explanation) = &mut self.explanation {
            explanation.detail = None;
        }
        self.evaluate(no, wanted)
    }

    fn map(&mut self, map: &'a Map) -> Option<Term> {
        let list = self.evaluate(&map.list, None)?;
        let list = self.expect_list(&list)?;
        self.spend(list.len as usize)?;
        let mut items = SmallVec::<[Term; 4]>::new();
        if let Some(accumulator) = &map.accumulator {
            let start = self.evaluate(&accumulator.start, None)?;
            self.set(accumulator.register, start);
        }
        for place in list.range() {
            self.set(map.element, self.item(place));
            let mut holds = |steps: &'a [MatchStep]| steps.is_empty() || self.branch(steps, 0, &mut |_| true);
            if !map.accumulator.iter().all(|accumulator| holds(&accumulator.steps)) || !holds(&map.steps) {
                return None;
            }
            if map.filter.is_empty() || self.branch(&map.filter, 0, &mut |_| true) {
                let item = self.evaluate(&map.item, None)?;
                match &map.accumulator {
                    Some(accumulator) => self.set(accumulator.register, item),
                    None => items.push(item),
                }
            } else if let Some(explanation) = &mut self.explanation {
                explanation.detail = None;
            }
        }
        Some(match &map.accumulator {
            Some(accumulator) => self.get(accumulator.register),
            None => Term::List(self.list(items)),
        })
    }

    fn index(&mut self, list: &'a Expr, index: &'a Expr) -> Option<Term> {
        let (list, index) = (self.evaluate(list, None)?, self.evaluate(index, None)?);
        let items = self.expect_list(&list)?;
        match self.number(&index).and_then(|index| items.range().nth(index.try_into().ok()?)) {
            Some(place) => Some(self.item(place)),
            None => self.refuse(|machine| format!("{} has no item {}", machine.show(&list), machine.show(&index))),
        }
    }

    /// An expression of the given type or types: an op gets them, a number becomes an attribute, a value is checked.
    fn typed(&mut self, expr: &'a Expr, types: &'a Expr) -> Option<Term> {
        let types = self.types(types)?;
        let term = self.evaluate(expr, Some(types))?;
        if types.len != 1 {
            return Some(term);
        }
        let ty = self.scratch.type_at(types, 0);
        if term.is_ir() && self.type_of(&term) != Some(ty) {
            return self.refuse(|machine| format!("{} is not of type {}", machine.show(&term), machine.cx.display(ty)));
        }
        if term.is_ir() { Some(term) } else { self.constant(&term, ty).map(Term::Attr) }
    }

    /// The type or the list of types that `expr` gives, as a list.
    pub(crate) fn types(&mut self, expr: &'a Expr) -> Option<List> {
        let term = self.evaluate(expr, None)?;
        self.types_in(&term)
    }

    /// The types that `term` is or has, as a flat list.
    pub(crate) fn types_in(&mut self, term: &Term) -> Option<List> {
        if let Term::Type(ty) = *term {
            return Some(self.type_list(&[ty]));
        }
        let items = if let Term::List(items) = *term { items } else { self.list([term.clone()]) };
        let items = Term::List(self.flatten(items)?);
        let types = self.coerce(&items, Sort::List(&Sort::Type)).and_then(|types| self.as_list(&types));
        types.or_else(|| self.refuse(|machine| format!("{} is not a type", machine.show(term))))
    }

    fn operate(
        &mut self,
        operator: Operator,
        operands: &'a [Expr],
        def: Option<&'a Def>,
        wanted: Option<List>,
    ) -> Option<Term> {
        let first = self.evaluate(&operands[0], None)?;
        if matches!(operator, Operator::And | Operator::Or)
            && !first.is_ir()
            && self.truth(&first)? == (operator == Operator::Or)
        {
            return Some(Term::Bool(operator == Operator::Or));
        }
        let second = match operands.get(1) {
            Some(second) => Some(self.evaluate(second, None)?),
            None => None,
        };
        if let Some(def) = def.filter(|_| first.is_ir() || second.as_ref().is_some_and(Term::is_ir)) {
            let frame = self.scratch.stack.len();
            self.scratch.stack.push(first);
            self.scratch.stack.extend(second);
            return self.enter(def, frame, wanted);
        }
        self.compute(operator, &first, second.as_ref())
    }

    fn compute(&mut self, operator: Operator, first: &Term, second: Option<&Term>) -> Option<Term> {
        let result = match second {
            _ if symbolic::is_active()
                && let Some(answer) = prove::operate(self, operator, first, second) =>
            {
                answer
            }
            None => self.unary(operator, first),
            Some(second) if matches!(operator, Operator::And | Operator::Or) => self.truth(second).map(Term::Bool),
            Some(second) => self.binary(operator, first, second),
        };
        result.or_else(|| {
            self.refuse(|machine| {
                let operands: Vec<_> = [first].into_iter().chain(second).map(|operand| machine.show(operand)).collect();
                format!("`{operator}` has no answer for {}", operands.join(" and "))
            })
        })
    }

    fn call_def(&mut self, def: &'a Def, arguments: &'a [Expr], wanted: Option<List>) -> Option<Term> {
        let frame = self.scratch.stack.len();
        for argument in arguments {
            let Some(term) = self.evaluate(argument, None) else {
                self.scratch.stack.truncate(frame);
                return None;
            };
            self.scratch.stack.push(term);
        }
        if let Some(promise) = def.promise.as_ref().filter(|_| prove::relies_on_promises()) {
            return Some(prove::promised_result(self, promise, frame));
        }
        self.enter(def, frame, wanted)
    }

    /// Runs `def`, whose arguments are on the stack from `frame` on.
    pub(crate) fn enter(&mut self, def: &'a Def, frame: usize, wanted: Option<List>) -> Option<Term> {
        self.scratch.stack.resize_with(frame + def.registers as usize, Term::default);
        let caller = (self.def.replace(def), std::mem::replace(&mut self.frame, frame));
        let result = self.evaluate(&def.body, wanted);
        (self.def, self.frame) = caller;
        self.scratch.stack.truncate(frame);
        result
    }

    fn call_native(
        &mut self,
        native: &'a std::sync::Arc<Native>,
        arguments: &'a [Expr],
        wanted: Option<List>,
    ) -> Option<Term> {
        let given = self.list_with(arguments.len(), |machine, index| machine.evaluate(&arguments[index], None))?;
        if matches!(native.code, Code::Builder(_)) {
            return self.plan_builder(native, given, wanted);
        }
        self.apply(native, given)
    }

    fn apply(&mut self, native: &Native, given: List) -> Option<Term> {
        if symbolic::is_active()
            && let Some(answer) = prove::call_native(self, native, given)
        {
            return answer;
        }
        let is_standard = matches!(native.code, Code::Standard(_));
        let mut arguments = SmallVec::<[Term; 6]>::new();
        for (place, &sort) in given.range().zip(native.params) {
            let term = self.item(place);
            if is_standard && sort.is_form_of(&term) {
                arguments.push(term);
                continue;
            }
            let coerced = self
                .coerce(&term, sort)
                .and_then(|coerced| if sort.holds_ir() { self.matched(native, &coerced) } else { Some(coerced) });
            arguments.push(coerced.or_else(|| self.refuse_argument(native, sort, &term))?);
        }
        let answer = match &native.code {
            Code::Standard(function) => function(self, &arguments).ok_or(None),
            Code::Function(function) => function(self.graph.view(), &arguments, &mut self.scratch.lists),
            Code::Builder(_) => unreachable!("a builder is planned, not called"),
        };
        answer.map(Some).unwrap_or_else(|reason| {
            self.refuse(|machine| {
                let arguments = machine.show_all(given);
                reason.unwrap_or_else(|| format!("`{}({arguments})` has no answer", native.name))
            })
        })
    }

    pub(crate) fn refuse_argument<T>(&mut self, native: &Native, sort: Sort, term: &Term) -> Option<T> {
        self.refuse(|machine| format!("`{}` takes {sort}, not {}", native.name, machine.show(term)))
    }

    /// The values or ops in `term` as `native` must be given them. Those that are only planned do not exist yet.
    fn matched(&mut self, native: &Native, term: &Term) -> Option<Term> {
        match *term {
            Term::List(list) => {
                let item =
                    |machine: &mut Self, index| machine.matched(native, &machine.item(list.start as usize + index));
                self.list_with(list.len as usize, item).map(Term::List)
            }
            Term::NewOp(_) | Term::NewValue(..) | Term::Converted(..) => None,
            _ if matches!(native.code, Code::Standard(_)) => Some(term.clone()),
            _ => self.graph.in_ir(term),
        }
    }
}
