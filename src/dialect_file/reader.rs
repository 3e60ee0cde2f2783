//! Reads the items of a dialect file. Rules and expressions are only delimited here; `link` compiles them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clause::{Clause, ClauseKind};
use super::constants;
use super::link::{Item, RuleFile};
use crate::ops::{Quoted, Source};
use crate::rules::program::SourceFile;
use crate::rules::syntax::lexer::{Cursor, Token, TokenKind, tokenize};
use crate::rules::syntax::{Parsed, Span};
use crate::text::Enum;
use crate::{Context, Dialect, OpKind, Result};

/// The words that start a clause of a declaration, and so end the one before.
const CLAUSES: [&str; 6] = ["format", "verify", "infer", "means", "flow", "holds"];

/// Constraints and enums are found by a search, so this bounds the time that a file takes.
const MAX_DECLARATIONS: usize = 1 << 14;

pub(super) struct Reader<'t, 's> {
    pub cursor: Cursor<'t, 's>,
    pub source: &'s Arc<SourceFile>,
    /// The name of the dialect.
    pub dialect: &'s str,
    pub file: RuleFile,
    pub enums: FxHashMap<&'s str, &'static Enum>,
    pub constant_ops: Vec<OpKind>,
    /// The names that have been declared, each with the keyword of its declaration.
    declared: FxHashSet<(&'static str, &'s str)>,
}

pub(super) fn read(source: SourceFile, folder: Option<&Path>) -> Result<Dialect> {
    let source = Arc::new(source);
    let dialect = tokenize(&source.text).and_then(|tokens| {
        let reader = Reader {
            cursor: Cursor { tokens: &tokens, position: 0, depth: 0 },
            source: &source,
            dialect: "",
            file: RuleFile::new(source.clone(), folder),
            enums: FxHashMap::default(),
            constant_ops: Vec::new(),
            declared: FxHashSet::default(),
        };
        reader.whole_file()
    });
    // An error keeps its place as text, so any context serves to make one.
    dialect.map_err(|fault| source.fault(&Context::new([]), &fault))
}

impl<'s> Reader<'_, 's> {
    fn whole_file(mut self) -> Parsed<Dialect> {
        let mut dialect = self.imports_and_header()?;
        while !self.cursor.eat("}") {
            dialect = self.item(dialect)?;
        }
        while self.cursor.peek().kind != TokenKind::End {
            dialect = self.rule_item(dialect, "`rule`, `def`, `use` or `for`, since a file declares one dialect")?;
        }
        dialect.rule_files.push(self.file);
        Ok(constants::attach(dialect, self.constant_ops))
    }

    fn imports_and_header(&mut self) -> Parsed<Dialect> {
        while self.cursor.at("use") {
            self.delimit_rule_item()?;
        }
        if !self.cursor.eat("dialect") {
            return self.cursor.expected("`use` or `dialect`");
        }
        let name = self.cursor.expect_kind(TokenKind::Word, "the dialect's name")?;
        if name.text.contains('.') {
            return name.span.fault("the name of a dialect cannot hold a dot");
        }
        self.dialect = name.text;
        self.file.name_span = Some(name.span);
        self.cursor.expect("{")?;
        Ok(Dialect::new(name.text.to_owned()))
    }

    fn item(&mut self, dialect: Dialect) -> Parsed<Dialect> {
        let dialect = match self.cursor.peek().text {
            "op" => dialect.ops([self.op()?]),
            "type" => dialect.types([self.parametric("type")?]),
            "attr" => dialect.attrs([self.parametric("attr")?]),
            "enum" | "flags" => dialect.attrs([self.enumeration()?]),
            "extend" => self.extension(dialect)?,
            "constraint" => self.constraint(dialect)?,
            _ => {
                let items =
                    "`op`, `type`, `attr`, `enum`, `flags`, `constraint`, `extend`, `rule`, `def`, `use`, `for` or `}`";
                return self.rule_item(dialect, items);
            }
        };
        Ok(dialect)
    }

    /// Reads an item of the rule language. A def of one parameter also serves signatures as a type function.
    fn rule_item(&mut self, dialect: Dialect, expected: &str) -> Parsed<Dialect> {
        match self.cursor.peek().text {
            "rule" | "def" | "use" | "for" => {}
            "convert" => {
                return self.cursor.peek().span.fault("a conversion belongs in a file of its own, for `--rules`");
            }
            _ => return self.cursor.expected(expected),
        }
        let range = self.delimit_rule_item()?;
        let [keyword, name, open, _, close, ..] = self.cursor.tokens[range.clone()] else { return Ok(dialect) };
        if [keyword.text, open.text, close.text] != ["def", "(", ")"] {
            return Ok(dialect);
        }
        // The def's own `name(parameter)` is the call.
        let call = range.start + 1..range.start + 5;
        let function = self.clause(ClauseKind::TypeFunction(range.start + 3), call);
        Ok(dialect.type_function(name.text.to_owned(), move |cx, ty| function.type_for(cx, ty)))
    }

    /// Passes over an item of the rule language, and notes its tokens for `link`.
    fn delimit_rule_item(&mut self) -> Parsed<Range<usize>> {
        let start = self.cursor.position;
        if self.cursor.at("for") {
            self.skip_until(|token| token.text == "{")?;
            self.cursor.expect("{")?;
            self.skip_until(|_| false)?;
            self.cursor.expect("}")?;
        } else {
            self.skip_until(|token| token.text == ";")?;
            self.cursor.expect(";")?;
        }
        self.file.items.push(Item::Verbatim(start..self.cursor.position));
        Ok(start..self.cursor.position)
    }

    /// Reads `constraint name(t) "description" = condition;`. With two parameters it declares a relation.
    fn constraint(&mut self, dialect: Dialect) -> Parsed<Dialect> {
        let name = self.declaration("constraint")?.text.to_owned();
        let start = self.cursor.peek().span;
        self.cursor.expect("(")?;
        let params = self
            .cursor
            .list(")", |cursor| cursor.expect_kind(TokenKind::Word, "a name").map(|_| cursor.position - 1))?;
        if !matches!(params.len(), 1 | 2) {
            return self.cursor.since(start).fault("a constraint takes one type, or two if it is a relation");
        }
        let description = self.string("a description for errors, which completes \"must be\"")?.to_owned();
        self.cursor.expect("=")?;
        let is_relation = params.len() == 2;
        let condition = self.expression(ClauseKind::Constraint(params))?;
        self.cursor.expect(";")?;
        Ok(if is_relation {
            dialect.type_relation(name, description, move |cx, ty, other| condition.holds_for_types(cx, &[ty, other]))
        } else {
            dialect.type_constraint(name, description, move |cx, ty| condition.holds_for_types(cx, &[ty]))
        })
    }

    /// Reads the keyword of a declaration and the name that it declares, which must be new among those of `kind`.
    pub(super) fn declaration(&mut self, kind: &'static str) -> Parsed<Token<'s>> {
        self.cursor.next();
        let name = self.cursor.expect_kind(TokenKind::Word, "a name")?;
        if !self.declared.insert((kind, name.text)) {
            return name.span.fault(format!("the {kind} `{}` is declared twice", name.text));
        }
        if self.declared.len() > MAX_DECLARATIONS {
            return name.span.fault(format!("a file may have at most {MAX_DECLARATIONS} declarations"));
        }
        Ok(name)
    }

    /// The name with the dialect's prefix.
    pub(super) fn qualified(&self, name: &str) -> String {
        format!("{}.{name}", self.dialect)
    }

    /// The first line of the `///` comment before the next token.
    pub(super) fn summary(&self) -> String {
        let Cursor { tokens, position, .. } = self.cursor;
        let gap = &self.source.text[tokens[position - 1].span.end as usize..tokens[position].span.start as usize];
        gap.lines().find_map(|line| line.trim().strip_prefix("///")).unwrap_or_default().trim().to_owned()
    }

    /// Reads a string, and gives it without its quotes.
    pub(super) fn string(&mut self, what: &str) -> Parsed<&'s str> {
        Ok(self.cursor.expect_kind(TokenKind::Text, what)?.text.trim_matches('"'))
    }

    /// The part of the file at `span`, for the compiler of signatures or of formats.
    pub(super) fn quoted(&self, span: Span, text: String) -> Source {
        Source::InFile(Box::new(Quoted { text, file: self.source.clone(), offset: span.start as usize }))
    }

    /// Skips tokens until one outside all brackets passes `is_end`, closes a bracket or ends the file.
    pub(super) fn skip_until(&mut self, is_end: impl Fn(Token) -> bool) -> Parsed<Range<usize>> {
        let start = self.cursor.position;
        let mut open: Vec<Token> = Vec::new();
        loop {
            let token = self.cursor.peek();
            let closes = matches!(token.text, ")" | "]" | "}") || token.kind == TokenKind::End;
            match open.last() {
                None if closes || is_end(token) => return Ok(start..self.cursor.position),
                Some(last) if closes && !matches!((last.text, token.text), ("(", ")") | ("[", "]") | ("{", "}")) => {
                    return last.span.fault(format!("this `{}` is not closed", last.text));
                }
                _ if closes => _ = open.pop(),
                _ if matches!(token.text, "(" | "[" | "{") => open.push(token),
                _ => {}
            }
            self.cursor.next();
        }
    }

    /// Skips to the end of the current clause.
    fn rest_of_clause(&mut self) -> Parsed<Range<usize>> {
        let tokens = self.skip_until(ends_clause)?;
        if tokens.is_empty() { self.cursor.expected("an expression") } else { Ok(tokens) }
    }

    /// The span of some tokens, of which there is at least one.
    pub(super) fn span_of(&self, tokens: &Range<usize>) -> Span {
        self.cursor.tokens[tokens.start].span.to(self.cursor.tokens[tokens.end - 1].span)
    }

    /// Reads an expression up to the end of the clause.
    pub(super) fn expression(&mut self, kind: ClauseKind) -> Parsed<Clause> {
        let tokens = self.rest_of_clause()?;
        Ok(self.clause(kind, tokens))
    }

    /// Reads what follows `verify`: conditions, and perhaps `else "message"`. Gives them and the message.
    pub(super) fn condition(&mut self, kind: ClauseKind) -> Parsed<(Clause, String)> {
        let mut range = self.rest_of_clause()?;
        let tokens = &self.cursor.tokens[range.clone()];
        let count = |word: &str| tokens.iter().filter(|token| token.text == word).count();
        // An `if` has an `else` of its own.
        let message = match tokens {
            [_, .., word, message]
                if word.text == "else" && message.kind == TokenKind::Text && count("else") > count("then") =>
            {
                range.end -= 2;
                message.text.trim_matches('"').to_owned()
            }
            _ => {
                let words: Vec<&str> = self.span_of(&range).text(&self.source.text).split_whitespace().collect();
                format!("failed to verify that `{}`", words.join(" "))
            }
        };
        Ok((self.clause(kind, range), message))
    }

    fn clause(&mut self, kind: ClauseKind, tokens: Range<usize>) -> Clause {
        self.file.add_clause(kind, tokens)
    }
}

pub(super) fn ends_clause(token: Token) -> bool {
    token.text == ";" || CLAUSES.contains(&token.text)
}
