//! What can be told of an item from its tokens, without parsing it.

use smallvec::SmallVec;

use super::items::balanced;
use super::lexer::{Cursor, Token, TokenKind};
use crate::OpKind;
use crate::drivers::Need;

/// A rule or a family of rules.
#[derive(Default)]
pub(in crate::rules) struct Outline<'s> {
    /// The names of the rules, without the entries of a family.
    pub names: SmallVec<[&'s str; 2]>,
    /// Every op that one of the rules may start with.
    pub roots: SmallVec<[OpKind; 2]>,
    pub converts: bool,
    /// Whether each rule is greedy, goes one way, and starts with one named op, and the item holds nothing else.
    pub is_plain: bool,
    /// Of a lone rule without options, its root and what that needs of an operand.
    pub lone_rule: Option<(OpKind, Option<Need>)>,
}

impl<'s> Outline<'s> {
    pub(in crate::rules) fn of(tokens: &[Token<'s>]) -> Self {
        let mut outline = Self { is_plain: true, ..Self::default() };
        let mut has_unknown_root = false;
        let mut start = 0;
        for statement in tokens.split_inclusive(|token| matches!(token.symbol(), b';' | b'{' | b'}')) {
            match statement[0].text {
                "rule" | "convert" => has_unknown_root |= outline.add_rule(&tokens[start..]).is_none(),
                "def" | "use" | "pub" | "legal" | "illegal" => outline.is_plain = false,
                _ => {}
            }
            start += statement.len();
        }
        outline.is_plain &= !tokens.iter().any(|token| matches!(token.text.as_bytes(), [b'?'] | [b'<', b'=', b'>']));
        if has_unknown_root {
            outline.roots = tokens.iter().filter_map(op_named).collect();
        }
        outline.is_plain &= !outline.roots.is_empty();
        if let [Token { text: "rule" | "convert", .. }, _, Token { text: ":", .. }, pattern @ ..] = tokens {
            outline.lone_rule = root_and_need(pattern);
        }
        outline
    }

    /// Adds the rule that `tokens` start with, and gives its root unless a table has that.
    fn add_rule(&mut self, tokens: &[Token<'s>]) -> Option<OpKind> {
        let converts = tokens[0].text == "convert";
        let colon = tokens.iter().position(|token| token.symbol() == b':').unwrap_or(0);
        let root = after_binding(&tokens[colon + 1..]).first();
        let is_rule = tokens.get(2).is_some_and(|token| matches!(token.text, ":" | "["));
        self.is_plain &= is_rule
            && (self.names.is_empty() || converts == self.converts)
            && tokens[..colon].iter().skip(2).all(|option| option.text != "saturate")
            && root.is_some_and(|root| root.kind == TokenKind::Placeholder || op_named(root).is_some());
        self.converts = converts;
        self.names.extend(tokens.get(1).map(|name| name.text));
        op_named(root?).inspect(|&kind| self.roots.push(kind))
    }
}

fn op_named(token: &Token) -> Option<OpKind> {
    (token.kind == TokenKind::Word && token.text.as_bytes().contains(&b'.')).then(|| OpKind::named(token.text))
}

/// A pattern without the `name @` before it.
fn after_binding<'t, 's>(tokens: &'t [Token<'s>]) -> &'t [Token<'s>] {
    match tokens {
        [_, Token { text: "@", .. }, rest @ ..] => rest,
        _ => tokens,
    }
}

/// The op that a pattern starts with, and something that must define one of its operands.
pub(in crate::rules) fn root_and_need(pattern: &[Token]) -> Option<(OpKind, Option<Need>)> {
    let cursor = &mut Cursor { tokens: after_binding(pattern), position: 0, depth: 0 };
    let root = op_named(&cursor.next())?;
    let mut need = None;
    let mut has_operand = cursor.eat("(") && !cursor.at(")");
    while has_operand {
        // An op is rarer than a constant.
        need = match (need, need_of(balanced(cursor, true).ok()?)) {
            (Some(Need::Op(_)), Some(Need::Constant)) | (_, None) => need,
            (_, next) => next,
        };
        has_operand = cursor.eat(",") && !cursor.at(")");
    }
    Some((root, need))
}

fn need_of(operand: &[Token]) -> Option<Need> {
    if operand.iter().any(|token| token.symbol() == b'|') || operand.last()?.text == "..." {
        return None;
    }
    match after_binding(operand) {
        [Token { text: "const", .. }, Token { text: "(", .. }, scalar, ..] if scalar.text != "[" => {
            Some(Need::Constant)
        }
        [Token { kind: TokenKind::Number, .. } | Token { text: "-" | "true" | "false", .. }, ..] => {
            Some(Need::Constant)
        }
        tokens => op_named(tokens.first()?).map(Need::Op),
    }
}
