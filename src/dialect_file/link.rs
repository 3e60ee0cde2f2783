//! Compiles a dialect's rules and clauses, once its context exists.
//!
//! Each clause is made into an item of the rule language, by putting generated tokens around its own. The generated ones
//! bind the names that the clause uses. For `means arith.subi(0, x)` in the op `toy.neg`, the item is
//! `rule NAME: op @ toy.neg if let [x] = __values(op, "x") => arith.subi(0, x);`. All tokens have spans in the file, so
//! errors and explanations point at what the author wrote.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::clause::{Clause, ClauseKind, Owner};
use super::natives;
use super::requirements::Requirement;
use crate::ops::{Arity, Group, TypeSet};
use crate::rules::RuleSet;
use crate::rules::program::{Rule, SourceFile};
use crate::rules::syntax::lexer::{Token, TokenKind, tokenize};
use crate::rules::syntax::{Parsed, QUERY, Span};
use crate::text::parse_type;
use crate::{Context, Dialect, Error, OpKind, Result};

/// The types that a parameter of a type or an attribute may be. They are compiled when the dialect is registered.
pub(super) type ParamTypes = Arc<OnceLock<TypeSet>>;

/// What a file holds that needs a context. A range is one of the file's tokens.
pub(super) enum Item {
    /// An item of the rule language.
    Verbatim(Range<usize>),
    Clause(Clause, ClauseKind, Range<usize>),
    ParamTypes(ParamTypes, Span),
    Requirement(OpKind, Span, Requirement),
}

/// A dialect file, or a file of rules that belongs to a dialect.
pub(crate) struct RuleFile {
    source: Arc<SourceFile>,
    folder: Option<PathBuf>,
    /// Where a dialect file names its dialect. A file of rules has no such place.
    pub(super) name_span: Option<Span>,
    pub(super) items: Vec<Item>,
    rules: OnceLock<Vec<Arc<Rule>>>,
}

/// A run of the tokens that are given to the rule language.
enum Piece {
    FromFile(Range<usize>),
    /// Generated text, with the place in the file that it is for.
    Generated(String, Span),
    /// One word that no text can spell.
    Word(String, Span),
}

impl RuleFile {
    pub(super) fn new(source: Arc<SourceFile>, folder: Option<&Path>) -> Self {
        Self { source, folder: folder.map(PathBuf::from), name_span: None, items: Vec::new(), rules: OnceLock::new() }
    }

    pub(super) fn add_clause(&mut self, kind: ClauseKind, tokens: Range<usize>) -> Clause {
        let clause = Clause::default();
        self.items.push(Item::Clause(clause.clone(), kind, tokens));
        clause
    }

    pub(super) fn add_param_types(&mut self, span: Span) -> ParamTypes {
        let types = ParamTypes::default();
        self.items.push(Item::ParamTypes(types.clone(), span));
        types
    }

    /// The file's own rules, without its clauses.
    pub(super) fn rules(&self) -> &[Arc<Rule>] {
        self.rules.get().map_or(&[], Vec::as_slice)
    }

    /// The error for a dialect file whose dialect has the name of another, if this is such a file.
    pub(crate) fn name_clash(&self) -> Option<Error> {
        let span = self.name_span?;
        let message = format_args!("there is a dialect `{}` already", span.text(&self.source.text));
        Some(self.source.error(&Context::new([]), span, message))
    }

    /// Compiles the file, which belongs to `dialect`, a dialect of `cx`.
    pub(crate) fn link(&self, cx: &Context, dialect: &Dialect) -> Result<()> {
        let mut set = RuleSet::new(cx);
        let mut clauses = FxHashMap::default();
        if let Some(name_span) = self.name_span {
            natives::add_to(&mut set);
            let error = |fault: Box<_>| self.source.fault(cx, &fault);
            let tokens = tokenize(&self.source.text).map_err(error)?;
            let mut writer =
                Writer { cx, tokens: &tokens, pieces: vec![Piece::Generated(natives::PRELUDE.into(), name_span)] };
            for (index, item) in self.items.iter().enumerate() {
                self.check(cx, dialect, item).map_err(error)?;
                match item {
                    Item::Verbatim(range) => writer.pieces.push(Piece::FromFile(range.clone())),
                    Item::Clause(clause, kind, range) => {
                        let name = format!("clause {index} of {}", dialect.name());
                        writer.clause(&name, kind, range.clone()).map_err(error)?;
                        clauses.insert(name, clause);
                    }
                    Item::ParamTypes(..) | Item::Requirement(..) => {}
                }
            }
            set.load_tokens(&self.source, self.folder.as_deref(), &writer.finish().map_err(error)?)?;
        } else {
            set.load(&self.source.name, &self.source.text)?;
        }

        let mut rules = Vec::new();
        for rule in set.rules {
            match clauses.get(&rule.name) {
                Some(clause) => _ = clause.0.set(rule),
                None if rule.options.converts => {}
                None => rules.push(rule),
            }
        }
        _ = self.rules.set(rules);
        self.check_defaults(cx, dialect)
    }

    fn check(&self, cx: &Context, dialect: &Dialect, item: &Item) -> Parsed<()> {
        match item {
            Item::Requirement(op, span, requirement) => requirement.check(cx, *op).or_else(|why| span.fault(why)),
            Item::ParamTypes(types, span) => match TypeSet::parse(cx, dialect, span.text(&self.source.text)) {
                Ok(set) => Ok(_ = types.set(set)),
                Err(mistake) => Span { start: span.start + mistake.offset as u32, ..*span }.fault(mistake.message),
            },
            Item::Verbatim(_) | Item::Clause(..) => Ok(()),
        }
    }

    /// The defaults in signatures were read before the conditions on their parameters could run.
    fn check_defaults(&self, cx: &Context, dialect: &Dialect) -> Result<()> {
        let Some(span) = self.name_span else { return Ok(()) };
        for def in cx.op_defs().iter().filter(|def| def.dialect(cx).is_some_and(|own| std::ptr::eq(own, dialect))) {
            for default in def.compiled(cx).attrs.iter().filter_map(|decl| decl.default) {
                if let Err(why) = crate::verify::check_params(cx, default.into()) {
                    return Err(self.source.error(
                        cx,
                        span,
                        format_args!("a default of `{}` is invalid: {why}", def.name()),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Writes the items that the rule language compiles.
struct Writer<'a> {
    cx: &'a Context,
    tokens: &'a [Token<'a>],
    pieces: Vec<Piece>,
}

impl Writer<'_> {
    fn text(&mut self, text: impl Into<String>, span: Span) {
        self.pieces.push(Piece::Generated(text.into(), span));
    }

    fn clause(&mut self, name: &str, kind: &ClauseKind, range: Range<usize>) -> Parsed<()> {
        // The keyword before the clause, or else the `=` of a constraint.
        let span = self.tokens[range.start - 1].span;
        let is_meaning = matches!(kind, ClauseKind::Meaning(_));
        self.pieces.push(Piece::Word(if is_meaning { "rule" } else { QUERY }.into(), span));
        self.pieces.push(Piece::Word(name.into(), span));
        // A meaning states what the op does, so it needs no proof that it may look at the op's regions.
        self.text(if is_meaning { "[trusted]:" } else { ":" }, span);
        match kind {
            ClauseKind::OpCondition(op) | ClauseKind::Inference(op) | ClauseKind::Meaning(op) => {
                self.op_pattern(*op, !matches!(kind, ClauseKind::Inference(_)), &range, span)?;
            }
            ClauseKind::ParamCondition(owner) | ClauseKind::Holds(owner) => self.params_pattern(owner, &range, span)?,
            ClauseKind::Constraint(params) => {
                let names = Vec::from_iter(params.iter().map(|&param| self.tokens[param].text));
                self.text(format!("[{}] if true", names.join(", ")), span);
                for &param in params {
                    let Token { text: name, span, .. } = self.variable(self.tokens[param])?;
                    self.text(format!(", let {name} = type({name})"), span);
                }
            }
            ClauseKind::TypeFunction(param) => self.text(self.tokens[*param].text, span),
        }
        let is_condition =
            matches!(kind, ClauseKind::OpCondition(_) | ClauseKind::ParamCondition(_) | ClauseKind::Constraint(_));
        let end = self.tokens[range.end].span;
        self.text(if is_condition { "," } else { "=>" }, span);
        self.pieces.push(Piece::FromFile(range));
        self.text(if is_condition { "=> [];" } else { ";" }, end);
        Ok(())
    }

    /// The first place where a clause uses `name` as a variable.
    fn mention(&self, name: &str, range: &Range<usize>) -> Parsed<Option<Span>> {
        let is_mention = |&index: &usize| {
            let is_key = self.tokens[index + 1].text == ":" && matches!(self.tokens[index - 1].text, "{" | ",");
            let is_call = self.tokens[index + 1].text == "(";
            self.tokens[index].text == name && !is_call && !(is_key && self.is_in_braces(range.start..index))
        };
        range.clone().find(is_mention).map(|index| Ok(self.variable(self.tokens[index])?.span)).transpose()
    }

    /// Whether the innermost bracket that these tokens leave open is a `{` that follows an op, and so opens attributes.
    fn is_in_braces(&self, before: Range<usize>) -> bool {
        let mut depth = 0;
        for index in before.rev() {
            match self.tokens[index].text {
                ")" | "]" | "}" => depth += 1,
                "(" | "[" | "{" if depth > 0 => depth -= 1,
                "(" | "[" => return false,
                "{" => {
                    return matches!(self.tokens[index - 1].text, ")" | "]")
                        || self.tokens[index - 1].text.contains('.');
                }
                _ => {}
            }
        }
        false
    }

    /// Checks that a word can name a variable. As a pattern, the name of a type would match that type instead.
    fn variable<'s>(&self, word: Token<'s>) -> Parsed<Token<'s>> {
        if matches!(word.text, "true" | "false") || word.text.contains('.') || parse_type(self.cx, word.text).is_ok() {
            return word
                .span
                .fault(format!("`{}` has another meaning in expressions; declare it by another name", word.text));
        }
        Ok(word)
    }

    /// Writes a pattern for an op, and guards that bind the parts of it that the clause uses.
    fn op_pattern(&mut self, op: OpKind, has_results: bool, range: &Range<usize>, span: Span) -> Parsed<()> {
        let cx = self.cx;
        let def = cx.op_def(op).expect("an op is the file's own, or was required to exist");
        let signature = def.compiled(cx);
        self.text(format!("op @ {} if let __op = op", def.name()), span);
        for name in signature.attrs.iter().map(|decl| cx.str(decl.name)) {
            if let Some(span) = self.mention(name, range)? {
                self.text(format!(", let {name} = op.{name}"), span);
            }
        }
        let results: &[Group] = if has_results { &signature.results } else { &[] };
        let values = signature.operands.iter().chain(results).map(|group| (&group.name, group.arity, "__values"));
        let regions = signature.regions.iter().map(|slot| (&slot.name, slot.arity, "__regions"));
        for (name, arity, native) in values.chain(regions) {
            let Some(span) = self.mention(name, range)? else { continue };
            let all = format!("{native}(__op, \"{name}\")");
            let binding = match arity {
                Arity::One => format!(", let [{name}] = {all}"),
                Arity::Optional => format!(", let {name} = (if let [__only] = {all} then __only else none)"),
                Arity::Variadic => format!(", let {name} = {all}"),
            };
            self.text(binding, span);
        }
        for var in &signature.vars {
            if let Some(span) = self.mention(&var.name, range)? {
                self.text(format!(", let {0} = __variable(__op, \"{0}\")", var.name), span);
            }
        }
        Ok(())
    }

    /// Writes a pattern that binds the parameters of a type or an attribute that the clause uses.
    fn params_pattern(&mut self, owner: &Owner, range: &Range<usize>, span: Span) -> Parsed<()> {
        self.text(format!("{}{}<", if owner.is_type { "" } else { "#" }, owner.name), span);
        for (index, name) in owner.params.iter().enumerate() {
            let is_list = owner.ends_in_list && index + 1 == owner.params.len();
            match (self.mention(name, range)?, is_list) {
                (Some(span), true) => self.text(format!("{name}..."), span),
                (Some(span), false) => self.text(format!("{name},"), span),
                (None, true) => self.text("...", span),
                (None, false) => self.text("_,", span),
            }
        }
        self.text("> if true", span);
        Ok(())
    }

    fn finish(&self) -> Parsed<Vec<Token<'_>>> {
        let mut all = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::FromFile(range) => all.extend_from_slice(&self.tokens[range.clone()]),
                Piece::Word(text, span) => all.push(Token { kind: TokenKind::Word, text, span: *span }),
                Piece::Generated(text, span) => {
                    let tokens = tokenize(text).or_else(|fault| span.fault(fault.message))?;
                    let words = tokens.into_iter().filter(|token| token.kind != TokenKind::End);
                    all.extend(words.map(|token| Token { span: *span, ..token }));
                }
            }
        }
        all.extend(self.tokens.last());
        Ok(all)
    }
}
