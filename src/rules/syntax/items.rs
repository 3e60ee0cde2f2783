//! Reads the items of a rule file. A family is expanded by pasting each entry's tokens into its body.

use smallvec::SmallVec;

use super::expressions::{MAX_DEPTH, RESERVED};
use super::lexer::{Cursor, Token, TokenKind};
use super::{DefItem, DefName, Item, LegalityItem, Node, Operator, Options, Parsed, RuleItem, Span, UseItem};

/// The most tokens that the families of one file may expand to.
const MAX_EXPANSION: usize = 1 << 22;

/// Hands each item that the `tokens` of `source` spell to `sink`, in order.
pub(in crate::rules) fn parse<'s>(
    source: &'s str,
    tokens: &[Token<'s>],
    sink: &mut dyn FnMut(Item<'s>) -> Parsed<()>,
) -> Parsed<()> {
    Items { source, sink, unread: None, entries: Vec::new(), expanded: 0 }.read(tokens)
}

/// The rules that `tokens` spell, which hold nothing else, each read only up to its colon.
pub(in crate::rules) fn expand<'s>(source: &'s str, tokens: &[Token<'s>]) -> Parsed<Vec<UnreadRule<'s>>> {
    let sink = &mut |_| Span::default().fault("expected only rules");
    let mut items = Items { source, sink, unread: Some(Vec::new()), entries: Vec::new(), expanded: 0 };
    items.read(tokens).map(|()| items.unread.unwrap_or_default())
}

/// What stands before the colon of a rule.
#[derive(Clone)]
pub(in crate::rules) struct RuleHead {
    pub name: String,
    span: Span,
    pub options: Options,
}

/// A rule, or a member of a family with its entries pasted in.
pub(in crate::rules) struct UnreadRule<'s> {
    pub head: RuleHead,
    /// What follows the colon, and `End`.
    pub tokens: Vec<Token<'s>>,
}

impl<'s> UnreadRule<'s> {
    pub(in crate::rules) fn read(&self) -> Parsed<RuleItem<'s>> {
        let cursor = &mut Cursor { tokens: &self.tokens, position: 0, depth: 0 };
        let item = rule(self.head.clone(), cursor)?;
        cursor.expect_kind(TokenKind::End, "`;`").map(|_| item)
    }
}

struct Items<'a, 's> {
    source: &'s str,
    sink: &'a mut dyn FnMut(Item<'s>) -> Parsed<()>,
    /// Where rules go instead of to `sink`, if they are to be read later.
    unread: Option<Vec<UnreadRule<'s>>>,
    /// The text of the first column of each family being expanded.
    entries: Vec<&'s str>,
    expanded: usize,
}

impl<'s> Items<'_, 's> {
    fn read(&mut self, tokens: &[Token<'s>]) -> Parsed<()> {
        let cursor = &mut Cursor { tokens, position: 0, depth: 0 };
        while cursor.peek().kind != TokenKind::End {
            let item = match cursor.peek().text {
                "convert" if !matches!(cursor.peek_at(2).text, ":" | "[") && cursor.peek_second().text == "type" => {
                    Item::TypeRule(type_rule(cursor)?)
                }
                "convert" if (cursor.peek_second().text, cursor.peek_at(2).text) == ("types", "in") => {
                    cursor.position += 3;
                    Item::ConvertTypesIn(subjects(cursor)?)
                }
                "legal" | "illegal" => Item::Legality(legality(cursor)?),
                "rule" | "convert" => {
                    let head = self.rule_head(cursor)?;
                    if let Some(unread) = &mut self.unread {
                        unread.push(UnreadRule { head, tokens: rest_of_item(cursor)? });
                        continue;
                    }
                    Item::Rule(rule(head, cursor)?)
                }
                super::QUERY => Item::Query(rule(self.rule_head(cursor)?, cursor)?),
                "def" => Item::Def(def(cursor)?),
                "use" | "pub" => Item::Use(use_item(cursor)?),
                "for" => {
                    self.family(cursor)?;
                    continue;
                }
                _ => return cursor.expected("`rule`, `convert`, `def`, `use`, `legal`, `illegal` or `for`"),
            };
            cursor.expect(";")?;
            (self.sink)(item)?;
        }
        Ok(())
    }

    fn rule_head(&self, cursor: &mut Cursor<'_, 's>) -> Parsed<RuleHead> {
        let converts = cursor.next().text == "convert";
        let Token { text, span, .. } = cursor.expect_kind(TokenKind::Word, "the rule's name")?;
        let mut options = Options { benefit: 1, converts, greedy: true, saturates: !converts, ..Options::default() };
        if cursor.eat("[") {
            cursor.list("]", |cursor| option(cursor, &mut options))?;
        }
        cursor.expect(":")?;
        let mut name = String::with_capacity(64);
        name.push_str(text);
        for (index, entry) in self.entries.iter().enumerate() {
            name.push(if index == 0 { '[' } else { ',' });
            name.push_str(entry);
        }
        name.extend((!self.entries.is_empty()).then_some(']'));
        Ok(RuleHead { name, span, options })
    }

    fn family(&mut self, cursor: &mut Cursor<'_, 's>) -> Parsed<()> {
        let start = cursor.next().span;
        if self.entries.len() == MAX_DEPTH {
            return start.fault(format!("families nest more than {MAX_DEPTH} deep"));
        }
        let placeholder = |cursor: &mut Cursor<'_, 's>| Ok(cursor.expect_kind(TokenKind::Placeholder, "`$name`")?.text);
        let has_tuples = cursor.eat("(");
        let names = if has_tuples { cursor.list(")", placeholder)? } else { vec![placeholder(cursor)?] };
        cursor.expect("in")?;
        cursor.expect("[")?;
        let rows = cursor.list("]", |cursor| {
            if !has_tuples {
                return Ok(vec![balanced(cursor, true)?]);
            }
            let start = cursor.peek().span;
            cursor.expect("(")?;
            let row = cursor.list(")", |cursor| balanced(cursor, true))?;
            if row.len() != names.len() || row.is_empty() {
                return cursor.since(start).fault(format!(
                    "expected {} entries, found {}",
                    names.len().max(1),
                    row.len()
                ));
            }
            Ok(row)
        })?;
        cursor.expect("{")?;
        let body = balanced(cursor, false)?;
        let end = Token { kind: TokenKind::End, text: "", span: cursor.peek().span };
        cursor.expect("}")?;

        let column_of = |token: &Token| names.iter().position(|&name| name == token.text);
        let placeholders = body.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Placeholder);
        let holes = Vec::from_iter(placeholders.filter_map(|(place, token)| Some((place, column_of(token)?))));
        let mut pasted = Vec::with_capacity(body.len() + 1);
        for row in rows {
            let room = MAX_EXPANSION.saturating_sub(self.expanded);
            if body.len() + holes.iter().map(|&(_, column)| row[column].len() - 1).sum::<usize>() > room {
                return start.fault(format!("the families of this file expand to over {MAX_EXPANSION} tokens"));
            }
            pasted.clear();
            let mut copied = 0;
            for &(place, column) in &holes {
                pasted.extend_from_slice(&body[copied..place]);
                paste(row[column], body[place].span, &mut pasted);
                copied = place + 1;
            }
            pasted.extend_from_slice(&body[copied..]);
            pasted.push(end);
            self.expanded += pasted.len();
            let first = row[0];
            let label = if let [only] = first {
                only.text
            } else {
                first[0].span.to(first[first.len() - 1].span).text(self.source)
            };
            self.entries.push(label.trim_matches('"'));
            self.read(&pasted).map_err(|mut fault| {
                fault.message += &format!(" (for {label})");
                fault
            })?;
            self.entries.pop();
        }
        Ok(())
    }
}

fn rule<'s>(head: RuleHead, cursor: &mut Cursor<'_, 's>) -> Parsed<RuleItem<'s>> {
    let RuleHead { name, span, mut options } = head;
    let left = cursor.expression()?;
    let guards = guards(cursor)?;
    options.two_way = cursor.eat("<=>");
    if !options.two_way && !cursor.eat("=>") {
        return cursor.expected(if guards.is_empty() { "`if` or `=>`" } else { "`,` or `=>`" });
    }
    if !options.saturates && (options.two_way || !options.greedy) {
        return span
            .fault("a `convert` or `greedy` rule takes no part in saturation, so it cannot have `<=>` or `saturate`");
    }
    Ok(RuleItem { name, span, options, left, guards, right: cursor.expression()? })
}

/// Reads up to the end of an item, and gives the tokens with `End` in place of the `;`.
fn rest_of_item<'s>(cursor: &mut Cursor<'_, 's>) -> Parsed<Vec<Token<'s>>> {
    let (start, mut depth) = (cursor.position, 0);
    let is_inside = |token: &&Token| {
        depth += i32::from(token.symbol() == b'{') - i32::from(token.symbol() == b'}');
        token.kind != TokenKind::End && !(depth == 0 && token.symbol() == b';')
    };
    cursor.position += cursor.tokens[start..].iter().take_while(is_inside).count();
    let end = Token { kind: TokenKind::End, text: "", span: cursor.peek().span };
    let tokens = [&cursor.tokens[start..cursor.position], &[end]].concat();
    cursor.expect(";").map(|()| tokens)
}

/// Appends a family's entry in place of a placeholder at `span`, in parentheses if it has an operator.
fn paste<'s>(entry: &[Token<'s>], span: Span, output: &mut Vec<Token<'s>>) {
    let parenthesis = |text| Token { kind: TokenKind::Punctuation, text, span };
    let is_operator = |token: &Token| token.kind == TokenKind::Punctuation && Operator::binary(token.text).is_some();
    let needs_parentheses = entry[1..].iter().any(|token| is_operator(token) && token.text != ">");
    let tokens = entry.iter().map(|&token| Token { span, ..token });
    if needs_parentheses {
        output.push(parenthesis("("));
        output.extend(tokens);
        output.push(parenthesis(")"));
    } else {
        output.extend(tokens);
    }
}

/// The tokens up to the first bracket that they do not open, or for an entry up to a comma outside brackets.
pub(super) fn balanced<'t, 's>(cursor: &mut Cursor<'t, 's>, is_entry: bool) -> Parsed<&'t [Token<'s>]> {
    let start = cursor.position;
    let mut open = SmallVec::<[TokenKind; 16]>::new();
    loop {
        let token = cursor.peek();
        match token.symbol() {
            _ if token.kind == TokenKind::End => break,
            b'(' | b'[' | b'{' => open.push(token.kind),
            b'<' if is_entry && token.kind == TokenKind::OpenAngle => open.push(token.kind),
            b'>' if open.last() == Some(&TokenKind::OpenAngle) => drop(open.pop()),
            b')' | b']' | b'}' if open.pop().is_none() => break,
            b',' if is_entry && open.is_empty() => break,
            _ => {}
        }
        cursor.next();
    }
    if is_entry && cursor.position == start {
        return cursor.expected("an entry");
    }
    Ok(&cursor.tokens[start..cursor.position])
}

fn option(cursor: &mut Cursor, options: &mut Options) -> Parsed<()> {
    if cursor.eat("saturate") {
        options.greedy = false;
    } else if cursor.eat("greedy") {
        options.saturates = false;
    } else if cursor.eat("inexact") {
        options.inexact = true;
    } else if cursor.eat("trusted") {
        options.trusted = true;
    } else if cursor.eat("benefit") {
        options.benefit = cursor.small_number()?;
    } else if cursor.eat("effort") {
        options.effort = cursor.small_number()?;
    } else {
        return cursor.expected("`benefit N`, `effort N`, `saturate`, `greedy`, `inexact` or `trusted`");
    }
    Ok(())
}

fn guards<'s>(cursor: &mut Cursor<'_, 's>) -> Parsed<Vec<Node<'s>>> {
    if cursor.eat("if") { cursor.guards() } else { Ok(Vec::new()) }
}

fn type_rule<'s>(cursor: &mut Cursor<'_, 's>) -> Parsed<RuleItem<'s>> {
    cursor.expect("convert")?;
    let span = cursor.next().span;
    let left = cursor.expression()?;
    let guards = guards(cursor)?;
    cursor.expect("=>")?;
    let options = Options { converts: true, ..Options::default() };
    Ok(RuleItem { name: "convert type".into(), span, options, left, guards, right: cursor.expression()? })
}

fn legality<'s>(cursor: &mut Cursor<'_, 's>) -> Parsed<LegalityItem<'s>> {
    let is_legal = cursor.next().text == "legal";
    let subjects = subjects(cursor)?;
    Ok(LegalityItem { is_legal, subjects, guards: guards(cursor)? })
}

/// One or more dialects or op patterns, with commas between them.
fn subjects<'s>(cursor: &mut Cursor<'_, 's>) -> Parsed<Vec<Node<'s>>> {
    let mut subjects = vec![cursor.expression()?];
    while cursor.eat(",") {
        subjects.push(cursor.expression()?);
    }
    Ok(subjects)
}

fn use_item<'s>(cursor: &mut Cursor<'_, 's>) -> Parsed<UseItem<'s>> {
    let is_public = cursor.eat("pub");
    cursor.expect("use")?;
    let Token { text, span, .. } = cursor.expect_kind(TokenKind::Text, "the name of a file or a library, in quotes")?;
    Ok(UseItem { name: text.trim_matches('"'), span, is_public })
}

fn def<'s>(cursor: &mut Cursor<'_, 's>) -> Parsed<DefItem<'s>> {
    cursor.next();
    let start = cursor.peek().span;
    let word = |cursor: &mut Cursor<'_, 's>| match cursor.peek() {
        Token { kind: TokenKind::Word, text, .. } if !RESERVED.contains(&text) && !text.contains('.') => {
            Ok(cursor.next().text)
        }
        _ => cursor.expected("a name"),
    };
    let (name, params) = if let Some(operator) = Operator::unary(cursor.peek().text) {
        cursor.next();
        (DefName::Operator(operator), vec![word(cursor)?])
    } else {
        let first = word(cursor)?;
        if cursor.eat("(") {
            (DefName::Word(first), cursor.list(")", word)?)
        } else if let Some(operator) = cursor.binary_operator(0) {
            (DefName::Operator(operator.0), vec![first, word(cursor)?])
        } else {
            return cursor.expected("`(` or an operator");
        }
    };
    let span = cursor.since(start);
    let keeps = cursor.eat("keeps").then(|| cursor.expression()).transpose()?;
    cursor.expect("=")?;
    Ok(DefItem { name, span, params, keeps, body: cursor.expression()? })
}
