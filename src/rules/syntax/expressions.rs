//! Reads patterns and expressions, by precedence climbing.

use super::lexer::{Cursor, Token, TokenKind};
use super::{Node, NodeKind, Operator, Parsed, Span};

/// How deep a pattern or an expression may nest.
pub(super) const MAX_DEPTH: usize = 100;

pub(super) const RESERVED: [&str; 7] = ["if", "then", "else", "let", "for", "in", "with"];

/// Operators that bind more loosely than this cannot stand between `<` and `>`.
pub(super) const PARAMETER_LEVEL: u8 = 4;

impl<'s> Cursor<'_, 's> {
    pub(super) fn expression(&mut self) -> Parsed<Node<'s>> {
        self.operators(0, false)
    }

    pub(super) fn guards(&mut self) -> Parsed<Vec<Node<'s>>> {
        let mut guards = vec![self.statement()?];
        while self.eat(",") {
            guards.push(self.statement()?);
        }
        Ok(guards)
    }

    pub(crate) fn small_number(&mut self) -> Parsed<u32> {
        let Token { text, span, .. } = self.expect_kind(TokenKind::Number, "a number")?;
        text.parse().or_else(|_| span.fault("expected a whole number that fits 32 bits"))
    }

    /// Reads a binary operator that binds at least as tightly as `level`.
    pub(super) fn binary_operator(&mut self, level: u8) -> Option<(Operator, u8)> {
        let is_shift = self.at(">") && self.peek_second().text == ">";
        let found =
            Operator::binary(if is_shift { ">>" } else { self.peek().text }).filter(|found| found.1 >= level)?;
        self.position += 1 + usize::from(is_shift);
        Some(found)
    }

    pub(super) fn node(&self, start: Span, kind: NodeKind<'s>) -> Node<'s> {
        Node { kind, span: self.since(start) }
    }

    pub(super) fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self
                .peek()
                .span
                .fault(format!("this nests more than {MAX_DEPTH} deep; name a part of it with `let` or `def`"));
        }
        Ok(())
    }

    pub(super) fn statement(&mut self) -> Parsed<Node<'s>> {
        let start = self.peek().span;
        if !self.eat("let") {
            return self.expression();
        }
        let pattern = self.expression()?.into();
        self.expect("=")?;
        let value = self.expression()?.into();
        Ok(self.node(start, NodeKind::Let(pattern, value)))
    }

    pub(super) fn operators(&mut self, level: u8, in_angles: bool) -> Parsed<Node<'s>> {
        let depth = self.depth;
        let mut left = self.prefixed()?;
        while !(in_angles && self.at(">"))
            && let Some((operator, found)) = self.binary_operator(level)
        {
            self.descend()?;
            let right = self.operators(found + 1, in_angles)?;
            left = self.node(left.span, NodeKind::Binary(operator, left.into(), right.into()));
        }
        self.depth = depth;
        Ok(left)
    }

    fn prefixed(&mut self) -> Parsed<Node<'s>> {
        let depth = self.depth;
        self.descend()?;
        let first = self.peek();
        let second = self.peek_second();
        let is_negative_number = first.text == "-" && second.kind == TokenKind::Number;
        let node = if first.kind == TokenKind::Word && second.text == "@" {
            self.position += 2;
            let pattern = self.prefixed()?.into();
            self.node(first.span, NodeKind::Bind(first.text, pattern))
        } else if self.eat("@") {
            let definition = self.prefixed()?.into();
            self.node(first.span, NodeKind::Symbol(definition))
        } else if !is_negative_number && let Some(operator) = Operator::unary(first.text) {
            self.next();
            let operand = self.prefixed()?.into();
            self.node(first.span, NodeKind::Unary(operator, operand))
        } else {
            self.suffixed()?
        };
        self.depth = depth;
        Ok(node)
    }

    fn suffixed(&mut self) -> Parsed<Node<'s>> {
        let mut node = self.primary()?;
        loop {
            let start = node.span;
            let kind = if self.eat(":") {
                NodeKind::Typed(node.into(), self.ascribed()?.into())
            } else if self.eat("#") {
                NodeKind::Result(node.into(), self.small_number()?)
            } else if self.eat("with") {
                NodeKind::With(node.into(), self.changed_parts()?)
            } else if self.eat("[") {
                let index = self.expression()?.into();
                self.expect("]")?;
                NodeKind::Index(node.into(), index)
            } else {
                return Ok(node);
            };
            self.descend()?;
            node = self.node(start, kind);
        }
    }

    /// The type after a colon.
    fn ascribed(&mut self) -> Parsed<Node<'s>> {
        if self.peek_second().text == "@" { self.prefixed() } else { self.primary() }
    }

    fn primary(&mut self) -> Parsed<Node<'s>> {
        let Token { kind, text, span } = self.peek();
        let starts_expression = match kind {
            TokenKind::Word => text == "if" || !RESERVED.contains(&text),
            TokenKind::Punctuation => matches!(text, "(" | "[" | "{" | "#" | "-" | "?"),
            _ => matches!(kind, TokenKind::Number | TokenKind::Text),
        };
        if !starts_expression {
            return self.expected("a pattern or an expression");
        }
        self.next();
        let kind = match (kind, text) {
            (TokenKind::Number, _) => number(text, span, false)?,
            (TokenKind::Text, _) => NodeKind::Text(&text[1..text.len() - 1]),
            (_, "-") => number(self.expect_kind(TokenKind::Number, "a number")?.text, span, true)?,
            (_, "(") => self.parenthesized()?,
            (_, "[") => self.bracketed()?,
            (_, "{") => self.block()?,
            (_, "if") => self.conditional()?,
            (_, "?") => NodeKind::AnyOp(self.any_op()?, self.op_parts()?),
            (_, "#") => {
                NodeKind::Attr(self.expect_kind(TokenKind::Word, "an attribute's name")?.text, self.parameters()?)
            }
            _ => self.named(text)?,
        };
        Ok(self.node(span, kind))
    }

    fn named(&mut self, name: &'s str) -> Parsed<NodeKind<'s>> {
        Ok(if self.peek().kind == TokenKind::OpenAngle {
            NodeKind::Type(name, self.parameters()?)
        } else if name.contains('.') {
            NodeKind::Op(name, self.op_parts()?)
        } else if self.eat("(") {
            self.call(name)?
        } else {
            NodeKind::Word(name)
        })
    }

    /// What follows `name(`. Only the `=` tells a fold from a call of a def that is named `fold`.
    fn call(&mut self, name: &'s str) -> Parsed<NodeKind<'s>> {
        if name != "fold" || self.at(")") {
            return Ok(NodeKind::Call(name, self.elements(")")?));
        }
        let first = self.element(0, false)?;
        if !self.eat("=") {
            return Ok(NodeKind::Call(name, self.elements_after(first, ")")?));
        }
        let start = self.expression()?;
        self.expect(",")?;
        let item = self.expression()?;
        self.comprehension(item, Some(Box::new([first, start])), ")")
    }

    fn parameters(&mut self) -> Parsed<Vec<Node<'s>>> {
        self.expect("<")?;
        self.list(">", |cursor| cursor.element(PARAMETER_LEVEL, true))
    }

    pub(super) fn elements(&mut self, close: &str) -> Parsed<Vec<Node<'s>>> {
        self.list(close, |cursor| cursor.element(0, false))
    }

    /// An item of a list, whose operators bind at least as tightly as `level`.
    pub(super) fn element(&mut self, level: u8, in_angles: bool) -> Parsed<Node<'s>> {
        let start = self.peek().span;
        if self.eat("...") {
            return Ok(self.node(start, NodeKind::Spread(None)));
        }
        let node = self.operators(level, in_angles)?;
        Ok(if self.eat("...") { self.node(start, NodeKind::Spread(Some(node.into()))) } else { node })
    }

    fn parenthesized(&mut self) -> Parsed<NodeKind<'s>> {
        let mut elements = self.elements(")")?;
        let has_comma = self.tokens[self.position - 2].text == ",";
        Ok(match &elements[..] {
            [only] if !has_comma && !matches!(only.kind, NodeKind::Spread(_)) => elements.remove(0).kind,
            _ => NodeKind::List(elements),
        })
    }

    fn bracketed(&mut self) -> Parsed<NodeKind<'s>> {
        if self.eat("]") {
            return Ok(NodeKind::List(Vec::new()));
        }
        let first = self.element(0, false)?;
        if self.at("for") {
            return self.comprehension(first, None, "]");
        }
        Ok(NodeKind::List(self.elements_after(first, "]")?))
    }

    /// A list whose first element has been read.
    fn elements_after(&mut self, first: Node<'s>, close: &str) -> Parsed<Vec<Node<'s>>> {
        if !self.eat(",") && !self.at(close) {
            return self.expected(&format!("`,` or `{close}`"));
        }
        let mut elements = self.elements(close)?;
        elements.insert(0, first);
        Ok(elements)
    }

    /// `for pattern in list if filter`, up to the closing bracket.
    fn comprehension(
        &mut self,
        item: Node<'s>,
        accumulator: Option<Box<[Node<'s>; 2]>>,
        close: &str,
    ) -> Parsed<NodeKind<'s>> {
        self.expect("for")?;
        let pattern = self.expression()?.into();
        self.expect("in")?;
        let list = self.expression()?.into();
        let filter = if self.eat("if") { self.guards()? } else { Vec::new() };
        self.expect(close)?;
        Ok(NodeKind::Map { item: item.into(), pattern, list, filter, accumulator })
    }

    fn block(&mut self) -> Parsed<NodeKind<'s>> {
        let mut statements = Vec::new();
        loop {
            let statement = self.statement()?;
            if !matches!(statement.kind, NodeKind::Let(..)) && self.eat("}") {
                return Ok(NodeKind::Block(statements, statement.into()));
            }
            self.expect(";")?;
            statements.push(statement);
        }
    }

    fn conditional(&mut self) -> Parsed<NodeKind<'s>> {
        let guards = self.guards()?;
        self.expect("then")?;
        let yes = self.expression()?.into();
        self.expect("else")?;
        Ok(NodeKind::If(guards, yes, self.expression()?.into()))
    }
}

fn number<'s>(text: &str, span: Span, is_negative: bool) -> Parsed<NodeKind<'s>> {
    let digits = text.replace('_', "");
    let int = |digits, radix| {
        i128::from_str_radix(digits, radix).ok().map(|value| NodeKind::Int(if is_negative { -value } else { value }))
    };
    let kind = match digits.split_at_checked(2) {
        Some(("0x", digits)) => int(digits, 16),
        Some(("0b", digits)) => int(digits, 2),
        _ if !digits.contains(['.', 'e', 'E']) => int(&digits, 10),
        _ => {
            let value = digits.parse::<f64>().ok().filter(|value| value.is_finite());
            value.map(|value| NodeKind::Float(if is_negative { -value } else { value }))
        }
    };
    kind.map_or_else(|| span.fault(format!("`{text}` is not a number, or is too large")), Ok)
}
