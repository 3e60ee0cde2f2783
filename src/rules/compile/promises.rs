//! Compiles the [`Promise`] of a def, and makes a rule of each case in which it must hold.
//!
//! No driver applies these rules. They are there to be checked and proved, as the steps of an induction.

use std::sync::Arc;

use super::{Compiler, FileScope};
use crate::rules::program::{Def, Expr, MatchStep, Promise, Register, Rule, Test};
use crate::rules::syntax::{DefItem, DefName, Node, NodeKind, Parsed};
use crate::rules::term::Sort;

/// A def's result has the type of its first parameter, or else the call refuses. A caller's proof relies on that.
fn typed_like(result: Expr, first: Register) -> Expr {
    Expr::Typed(Box::new([result, Expr::Register(first)]))
}

impl FileScope<'_> {
    pub(super) fn with_promise(&self, def: Def, item: &DefItem, pattern: &Node) -> Parsed<Def> {
        let mut compiler = Compiler::new(self, None);
        compiler.root_pattern(pattern, &mut Vec::new())?;
        let sorts = Vec::from_iter(item.params.iter().map(|name| Some(compiler.sort(compiler.variable(name)?))));
        match (item.name, &sorts[..]) {
            (DefName::Word(_), [Some(Sort::Value), others @ ..])
                if others.iter().flatten().all(|&sort| sort == Sort::Constant) => {}
            _ => {
                let needs =
                    "a def with a name, whose first parameter is a value here, and any other a `const` or absent";
                return pattern.span.fault(format!("`keeps` needs {needs}"));
            }
        }
        let pattern = Arc::new(self.def_with_body(item, pattern)?);
        let promise = Promise { pattern, is_bound: sorts.iter().map(Option::is_some).collect() };
        Ok(Def { body: typed_like(def.body, 0), sort: Sort::Any, promise: Some(promise), ..def })
    }

    /// A rule for each branch of `if .. then .. else if ..`. None relies on the failure of the conditions before it.
    pub(in crate::rules) fn cases(&self, item: &DefItem, promise: &Promise) -> Parsed<Vec<Rule>> {
        let (DefName::Word(name), Some(pattern)) = (item.name, &item.keeps) else { return Ok(Vec::new()) };
        let mut branches = Vec::new();
        let mut rest = &item.body;
        while let NodeKind::If(guards, yes, no) = &rest.kind {
            branches.push((&guards[..], &**yes));
            rest = no;
        }
        branches.push((&[], rest));
        let case = |(index, (guards, result))| {
            let rule = self.case(item, pattern, promise, guards, result)?;
            let root = rule.root.describe(self.cx).replace('`', "");
            Ok(Rule { name: format!("{name}[{root},case {}]", index + 1), ..rule })
        };
        branches.into_iter().enumerate().map(case).collect()
    }

    fn case<'s>(
        &self,
        item: &DefItem<'s>,
        pattern: &Node<'s>,
        promise: &Promise,
        mut guards: &[Node<'s>],
        result: &Node<'s>,
    ) -> Parsed<Rule> {
        let mut compiler = Compiler::new(self, None);
        let mut steps = Vec::new();
        let root = compiler.root_pattern(pattern, &mut steps)?;
        let mut numbers = Vec::new();
        let mut registers = Vec::new();
        for &name in &item.params {
            registers.push(compiler.variable(name).unwrap_or_else(|| {
                let register = compiler.register(Sort::Number);
                compiler.bind(name, register, item.span);
                numbers.push(register);
                register
            }));
        }
        // What the case asks of the first parameter joins the pattern, from which instances are made.
        if let [Node { kind: NodeKind::Let(wanted, subject), .. }, others @ ..] = guards
            && matches!(subject.kind, NodeKind::Word(name) if name == item.params[0])
        {
            compiler.fresh_pattern(wanted, registers[0], &mut steps)?;
            guards = others;
        }
        let first_guard = steps.len();
        for register in numbers {
            // A sample tries 1, and 0 if the case refuses that, since such a number mostly counts down.
            let [one, zero] = [1, 0].map(|sample| Test::Let(Expr::AnyNumber(sample), register));
            let tests = [Test::Fork(steps.len() + 3), one, Test::Jump(steps.len() + 4), zero];
            steps.extend(tests.map(|test| MatchStep { test, span: item.span }));
        }
        compiler.guards(guards, &mut steps)?;
        let matched_ops = std::mem::take(&mut compiler.matched_ops).into();
        let replacement = typed_like(compiler.expression_of(result, Sort::Value)?, registers[0]);
        let arguments = [replacement].into_iter().chain(registers[1..].iter().copied().map(Expr::Register));
        let rule = compiler.finish("", result.span, root, steps, first_guard);
        Ok(Rule { matched_ops, result: Expr::Kept(promise.pattern.clone(), arguments.collect()), ..rule })
    }
}
