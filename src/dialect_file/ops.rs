//! Reads the declaration of an op: its signature and its clauses.

use std::sync::Arc;

use super::clause::{Clause, ClauseKind};
use super::flow::Flow;
use super::link::Item;
use super::reader::{Reader, ends_clause};
use super::requirements::Requirement;
use super::traits::Subject;
use super::{constants, meaning};
use crate::ops::Inference;
use crate::rules::syntax::lexer::TokenKind;
use crate::rules::syntax::{Parsed, Span};
use crate::{Dialect, OpDef, OpId, OpKind, Result, Traits, View, ensure};

/// The attributes of a function whose signature declares nothing.
const FUNCTION_SIGNATURE: &str = "{sym_name: string, function_type: function_type, sym_visibility: string?, arg_attrs: array?, res_attrs: array?} \
     regions(body)";

/// What the verifier of a declared op checks besides its signature.
#[derive(Default)]
struct Checks {
    conditions: Vec<(Clause, String)>,
    flow: Option<Arc<Flow>>,
    is_constant: bool,
}

impl Checks {
    fn run(&self, view: View, op: OpId) -> Result<()> {
        if self.is_constant {
            constants::verify(view, op)?;
        }
        if let Some(flow) = &self.flow {
            flow.verify(view, op)?;
        }
        for (condition, message) in &self.conditions {
            ensure!(view, op, condition.holds_for_op(view, op), "{message}");
        }
        Ok(())
    }
}

impl Reader<'_, '_> {
    pub(super) fn op(&mut self) -> Parsed<OpDef> {
        let summary = self.summary();
        let name = self.declaration("op")?;
        let mut def = OpDef::new(self.qualified(name.text)).summary(summary);
        let signature = self.skip_until(|token| token.text == "[" || ends_clause(token))?;
        if !signature.is_empty() {
            let span = self.span_of(&signature);
            def.declared_mut().signature = self.quoted(span, span.text(&self.source.text).into());
        }
        for edit in self.traits(def.kind(), Subject::OwnOp)? {
            def = edit(def);
        }
        if def.has(Traits::FUNCTION) {
            def = def.function_syntax();
            if signature.is_empty() {
                def = def.signature(FUNCTION_SIGNATURE);
            }
        }
        self.op_clauses(def, name.span)
    }

    /// Reads `extend dialect.op [traits] means term;`, which tells more of an op of another dialect.
    pub(super) fn extension(&mut self, dialect: Dialect) -> Parsed<Dialect> {
        let name = self.declaration("extension")?;
        let kind = OpKind::named(name.text);
        self.require(kind, name.span, Requirement::Op(name.text.into()));
        let mut edits = self.traits(kind, Subject::Extension)?;
        if self.cursor.at("means") {
            let keyword = self.cursor.next();
            self.require(kind, keyword.span, Requirement::Replaceable);
            let clause = self.expression(ClauseKind::Meaning(kind))?;
            edits.push(Box::new(move |def| meaning::attach(def, clause)));
        }
        self.cursor.expect(";")?;
        Ok(dialect.extend(kind, move |def| edits.into_iter().fold(def, |def, edit| edit(def))))
    }

    pub(super) fn require(&mut self, op: OpKind, span: Span, requirement: Requirement) {
        self.file.items.push(Item::Requirement(op, span, requirement));
    }

    fn op_clauses(&mut self, mut def: OpDef, name: Span) -> Parsed<OpDef> {
        let kind = def.kind();
        let mut checks = Checks { is_constant: def.has(Traits::CONSTANT), ..Checks::default() };
        let mut seen = Vec::new();
        while !self.cursor.eat(";") {
            let keyword = self.cursor.peek();
            if !matches!(keyword.text, "format" | "verify" | "infer" | "flow" | "means") {
                return self.cursor.expected("`format`, `verify`, `infer`, `flow`, `means` or `;`");
            }
            if keyword.text != "verify" && seen.contains(&keyword.text) {
                return keyword.span.fault(format!("this op has a `{}` clause already", keyword.text));
            }
            seen.push(self.cursor.next().text);
            match keyword.text {
                "format" => {
                    let (span, text) = self.format()?;
                    def.declared_mut().syntax.format = Some(self.quoted(span, text));
                }
                "verify" => checks.conditions.push(self.condition(ClauseKind::OpCondition(kind))?),
                "infer" => {
                    let clause = self.expression(ClauseKind::Inference(kind))?;
                    let hook = move |cx: &_, operands: &_, attrs| clause.infer(cx, kind, operands, attrs);
                    def = def.with(Inference { hook: Box::new(hook), is_exact: true });
                }
                "flow" => {
                    let flow = Arc::new(self.flow(kind)?);
                    checks.flow = Some(flow.clone());
                    def = flow.attach(def);
                }
                _ => {
                    self.require(kind, keyword.span, Requirement::Replaceable);
                    def = meaning::attach(def, self.expression(ClauseKind::Meaning(kind))?);
                }
            }
        }
        if def.has(Traits::SYMBOL) && !def.has(Traits::SYMBOL_TABLE) {
            self.require(kind, name, Requirement::Attr("sym_name".into()));
        }
        if def.has(Traits::FUNCTION) {
            self.require(kind, name, Requirement::Attr("function_type".into()));
        }
        let has_checks = checks.is_constant || checks.flow.is_some() || !checks.conditions.is_empty();
        Ok(if has_checks { def.verify(move |view, op| checks.run(view, op)) } else { def })
    }

    /// Reads one or more strings. Gives their span, and its text with the quotes blanked, so that offsets are kept.
    pub(super) fn format(&mut self) -> Parsed<(Span, String)> {
        let start = self.cursor.expect_kind(TokenKind::Text, "a format in quotes")?.span;
        while self.cursor.peek().kind == TokenKind::Text {
            self.cursor.next();
        }
        let span = self.cursor.since(start);
        Ok((span, span.text(&self.source.text).replace('"', " ")))
    }
}
