//! Reads what follows an op's name: `(operands) [successors] {attributes} regions`.

use super::expressions::{PARAMETER_LEVEL, RESERVED};
use super::lexer::{Cursor, Token, TokenKind};
use super::{AnyOp, AttrEntry, Node, NodeKind, OpParts, Parsed};

fn is_variable(token: Token) -> bool {
    token.kind == TokenKind::Word && !token.text.contains('.') && !RESERVED.contains(&token.text)
}

impl<'s> Cursor<'_, 's> {
    /// The `name<traits>` after a `?`.
    pub(super) fn any_op(&mut self) -> Parsed<AnyOp<'s>> {
        if !is_variable(self.peek()) {
            return self.expected("a variable for the op's name");
        }
        let Token { text: variable, span, .. } = self.next();
        let word = |cursor: &mut Self| {
            let Token { text, span, .. } = cursor.expect_kind(TokenKind::Word, "a trait, an interface or a dialect")?;
            Ok((text, span))
        };
        let class = if self.eat("<") { self.list(">", word)? } else { Vec::new() };
        Ok(AnyOp { variable, span, class })
    }

    pub(super) fn op_parts(&mut self) -> Parsed<Box<OpParts<'s>>> {
        let mut parts = Box::<OpParts>::default();
        if self.eat("(") {
            let mut operands = Vec::new();
            self.list(")", |cursor| cursor.operand(&mut operands, &mut parts.named))?;
            parts.operands = Some(operands);
            if self.eat("[") {
                parts.successors = Some(self.elements("]")?);
            }
        }
        if self.at_attributes() {
            self.next();
            self.list("}", |cursor| cursor.attr_entry(&mut parts))?;
        }
        while let Some(region) = self.region()? {
            parts.regions.push(region);
        }
        Ok(parts)
    }

    /// Reads `operand` or `name = operands`.
    fn operand(&mut self, positional: &mut Vec<Node<'s>>, named: &mut Vec<AttrEntry<'s>>) -> Parsed<()> {
        let Token { kind, text: key, span } = self.peek();
        if kind != TokenKind::Word || self.peek_second().text != "=" {
            positional.push(self.element(0, false)?);
            return if named.is_empty() { Ok(()) } else { span.fault("operands with names come last") };
        }
        if named.iter().any(|entry| entry.key == key) {
            return span.fault(format!("`{key}` is given twice"));
        }
        self.position += 2;
        named.push(AttrEntry { key, span, optional: false, value: self.expression()? });
        Ok(())
    }

    /// The parts after `with`, where successors need no operands before them.
    pub(super) fn changed_parts(&mut self) -> Parsed<Box<OpParts<'s>>> {
        if !self.eat("[") {
            return self.op_parts();
        }
        let successors = self.elements("]")?;
        let mut parts = self.op_parts()?;
        parts.successors = Some(successors);
        Ok(parts)
    }

    /// Whether the next token is a `{` that opens attributes, and not a region.
    fn at_attributes(&self) -> bool {
        let first = self.peek_at(1);
        let is_key = matches!(first.kind, TokenKind::Word | TokenKind::Text)
            && matches!((self.peek_at(2).text, self.peek_at(3).text), (":", _) | ("?", ":"));
        self.at("{") && (is_key || matches!(first.text, "}" | ".."))
    }

    /// Whether the next token is a `|` that opens a region's arguments, and not an operator.
    fn at_region_arguments(&self) -> bool {
        let first = self.peek_at(1);
        if !self.at("|") || !(is_variable(first) || first.text == "...") {
            return false;
        }
        let mut depth = 0;
        for offset in 1.. {
            let token = self.peek_at(offset);
            match token.text {
                "(" | "[" => depth += 1,
                ")" | "]" if depth > 0 => depth -= 1,
                "|" if depth == 0 => return self.peek_at(offset + 1).text == "{",
                ")" | "]" | "{" | "}" | ";" | "=" | "=>" | "" => break,
                _ => {}
            }
        }
        false
    }

    /// The next region of an op: `r`, `rs...`, `r @ { ... }` or `|a| { ... }`.
    fn region(&mut self) -> Parsed<Option<Node<'s>>> {
        let first = self.peek();
        if !is_variable(first) {
            let is_literal = self.at("{") || self.at_region_arguments();
            return if is_literal { self.region_literal().map(Some) } else { Ok(None) };
        }
        self.next();
        let variable = self.node(first.span, NodeKind::Word(first.text));
        let kind = if self.eat("@") {
            NodeKind::Bind(first.text, self.region_literal()?.into())
        } else if self.eat("...") {
            NodeKind::Spread(Some(variable.into()))
        } else {
            return Ok(Some(variable));
        };
        Ok(Some(self.node(first.span, kind)))
    }

    fn region_literal(&mut self) -> Parsed<Node<'s>> {
        let start = self.peek().span;
        let depth = self.depth;
        self.descend()?;
        let mut params = None;
        if self.eat("|") {
            params = Some(self.list("|", |cursor| cursor.element(PARAMETER_LEVEL + 1, false))?);
        }
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            statements.push(if self.at("let") { self.statement()? } else { self.element(0, false)? });
            if !self.eat(";") && !self.at("}") {
                return self.expected("`;` or `}`");
            }
        }
        self.depth = depth;
        Ok(self.node(start, NodeKind::Region { params, statements }))
    }

    fn attr_entry(&mut self, parts: &mut OpParts<'s>) -> Parsed<()> {
        if parts.base.is_none() && self.eat("..") {
            parts.base = Some(self.expression()?);
            return Ok(());
        }
        let Token { kind: TokenKind::Word | TokenKind::Text, text, span } = self.peek() else {
            return self.expected("an attribute's name");
        };
        let key = text.trim_matches('"');
        if parts.attrs.iter().any(|entry| entry.key == key) {
            return span.fault(format!("`{key}` is given twice"));
        }
        self.next();
        let optional = self.eat("?");
        self.expect(":")?;
        parts.attrs.push(AttrEntry { key, span, optional, value: self.expression()? });
        Ok(())
    }
}
